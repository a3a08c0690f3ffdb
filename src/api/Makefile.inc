lib_LTLIBRARIES = libpinwheel.la
libpinwheel_la_SOURCES = \
	%D%/api.h \
	%D%/check.c \
	%D%/files.c \
	%D%/frames.c \
	%D%/library.c \
	%D%/maps.c \
	%D%/model.c \
	%D%/read.c \
	%D%/simulation.c \
	%D%/spec.c \
	%D%/summary.c \
	%D%/world.c
libpinwheel_la_LIBADD = libinternal.la
# Raise the first number with any change to a public function or structure. The Python package
# names it too, in _native.py.
libpinwheel_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 -export-symbols-regex '^pw_'

pkginclude_HEADERS += \
	include/pinwheel/array.h \
	include/pinwheel/files.h \
	include/pinwheel/library.h \
	include/pinwheel/maps.h \
	include/pinwheel/model.h \
	include/pinwheel/mpi.h \
	include/pinwheel/pinwheel.h \
	include/pinwheel/simulation.h \
	include/pinwheel/spec.h \
	include/pinwheel/world.h
