libinternal_la_SOURCES += \
	%D%/field.c \
	%D%/field.h \
	%D%/field_draw.c \
	%D%/field_learn.c \
	%D%/field_tiles.c \
	%D%/field_weights.c \
	%D%/fields.c \
	%D%/fields.h \
	%D%/normalise.c \
	%D%/projection.h \
	%D%/rule/bcm.c \
	%D%/rule/covariance.c \
	%D%/rule/cpca.c \
	%D%/rule/delta.c \
	%D%/rule/hebbian.c \
	%D%/rule/kohonen.c \
	%D%/rule/oja.c \
	%D%/rule/trace.c \
	%D%/rules.c \
	%D%/rules.h \
	%D%/tally.c
pkginclude_HEADERS += include/pinwheel/rule.h

check_PROGRAMS += tests/projection/projection
TESTS += tests/projection/projection
tests_projection_projection_SOURCES = \
	tests/device/emulated.c \
	tests/projection/conformance.c \
	tests/projection/emulated_avx512.c \
	tests/projection/deal.c \
	tests/projection/normalise.c \
	tests/projection/homes.c \
	tests/projection/homes.h \
	tests/projection/oracle.c \
	tests/projection/oracle.h \
	tests/projection/packs.c
tests_projection_projection_LDADD = $(TEST_LIBS)
tests_projection_projection_CFLAGS = $(AM_CFLAGS) -Wno-psabi
