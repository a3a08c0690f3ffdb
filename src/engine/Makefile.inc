libinternal_la_SOURCES += \
	%D%/admission.c \
	%D%/admission.h \
	%D%/arrays.c \
	%D%/blueprint.c \
	%D%/blueprint.h \
	%D%/connection.c \
	%D%/counters.c \
	%D%/engine.c \
	%D%/engine.h \
	%D%/forecast.c \
	%D%/forecast.h \
	%D%/homes.c \
	%D%/moment.c \
	%D%/moment.h \
	%D%/options.h \
	%D%/parts.h \
	%D%/rhythm.c \
	%D%/rhythm.h \
	%D%/run.c \
	%D%/schedule.c \
	%D%/site.c \
	%D%/state.h \
	%D%/superstep.c \
	%D%/timeline.c \
	%D%/timeline.h

check_PROGRAMS += tests/engine/engine
TESTS += tests/engine/engine
tests_engine_engine_SOURCES = tests/engine/engine.c
tests_engine_engine_LDADD = $(TEST_LIBS)
