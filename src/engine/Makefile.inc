libinternal_la_SOURCES += \
	%D%/arrays.c \
	%D%/backends.c \
	%D%/by_hand.c \
	%D%/by_hand.h \
	%D%/connection.c \
	%D%/counters.c \
	%D%/decomposition.c \
	%D%/decomposition.h \
	%D%/engine.c \
	%D%/engine.h \
	%D%/eval_context.c \
	%D%/eval_context.h \
	%D%/failure.c \
	%D%/firing.c \
	%D%/firing.h \
	%D%/forecast.c \
	%D%/forecast.h \
	%D%/internal.h \
	%D%/learning.c \
	%D%/memory_check.c \
	%D%/memory_check.h \
	%D%/options.h \
	%D%/pruning.c \
	%D%/pruning.h \
	%D%/replica.c \
	%D%/replica.h \
	%D%/response.c \
	%D%/response.h \
	%D%/run.c \
	%D%/schedule.c \
	%D%/sheet_instance.c \
	%D%/source_delays.c \
	%D%/source_delays.h \
	%D%/state.h \
	%D%/superstep.c \
	%D%/timeline.c \
	%D%/timeline.h \
	%D%/timetable.c \
	%D%/timetable.h \
	%D%/timing_analysis.c \
	%D%/timing_analysis.h \
	%D%/timing_checks.c \
	%D%/timing_checks.h \
	%D%/twins.c \
	%D%/twins.h \
	%D%/transfer_chain.c

check_PROGRAMS += tests/engine/engine
TESTS += tests/engine/engine
tests_engine_engine_SOURCES = tests/engine/engine.c
tests_engine_engine_LDADD = $(TEST_LIBS)
