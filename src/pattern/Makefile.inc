libinternal_la_SOURCES += \
	%D%/assets.c \
	%D%/assets.h \
	%D%/classes.c \
	%D%/classes.h \
	%D%/flat.c \
	%D%/gaussian.c \
	%D%/grating.c \
	%D%/outline.c \
	%D%/pattern.h \
	%D%/tree.h
pkginclude_HEADERS += include/pinwheel/pattern.h
