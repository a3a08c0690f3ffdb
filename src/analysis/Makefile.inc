libinternal_la_SOURCES += \
	%D%/analyse.c \
	%D%/analyse.h \
	%D%/batch.c \
	%D%/batch.h \
	%D%/centre_of_gravity.c \
	%D%/decode.c \
	%D%/field.h \
	%D%/import.c \
	%D%/map.c \
	%D%/map.h \
	%D%/maps_file.c \
	%D%/measure.c \
	%D%/measure.h \
	%D%/peaks.c \
	%D%/protocol.c \
	%D%/protocol.h \
	%D%/readout.h \
	%D%/receptive_fields.c \
	%D%/record.c \
	%D%/results.c \
	%D%/results.h \
	%D%/series.c \
	%D%/series.h \
	%D%/spectrum.c \
	%D%/stage.c \
	%D%/value.h

check_PROGRAMS += tests/analysis/test_analysis
TESTS += tests/analysis/test_analysis
tests_analysis_test_analysis_SOURCES = tests/analysis/test_map.c
tests_analysis_test_analysis_LDADD = $(TEST_LIBS)
EXTRA_DIST += examples/paper.py examples/sweep.sh
