libinternal_la_SOURCES += \
	%D%/assets.c \
	%D%/assets.h \
	%D%/classes.c \
	%D%/classes.h \
	%D%/crossing_line.c \
	%D%/flat.c \
	%D%/gaussian.c \
	%D%/grating.c \
	%D%/outline.c \
	%D%/pattern.h \
	%D%/raster.c \
	%D%/whiskers.c \
	%D%/tree.h
pkginclude_HEADERS += include/pinwheel/pattern.h
