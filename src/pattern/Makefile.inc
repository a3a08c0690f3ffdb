libinternal_la_SOURCES += \
	%D%/assets.c \
	%D%/assets.h \
	%D%/classes.c \
	%D%/classes.h \
	%D%/copies.c \
	%D%/copies.h \
	%D%/crossing_line.c \
	%D%/evaluate.c \
	%D%/evaluated.h \
	%D%/flat.c \
	%D%/formula.c \
	%D%/formula.h \
	%D%/gaussian.c \
	%D%/gaussian.h \
	%D%/gaussian_max.c \
	%D%/gaussian_max.h \
	%D%/grating.c \
	%D%/outline.c \
	%D%/part.h \
	%D%/pattern.h \
	%D%/raster.c \
	%D%/reach.h \
	%D%/render.c \
	%D%/tree.c \
	%D%/tree.h \
	%D%/whiskers.c
pkginclude_HEADERS += include/pinwheel/pattern.h

check_PROGRAMS += tests/pattern/pattern
TESTS += tests/pattern/pattern
tests_pattern_pattern_SOURCES = \
	tests/pattern/draw.c \
	tests/pattern/part.c \
	tests/pattern/recorded.c \
	tests/pattern/render.c \
	tests/pattern/shortcuts.c \
	tests/pattern/show.h
tests_pattern_pattern_LDADD = $(TEST_LIBS)
