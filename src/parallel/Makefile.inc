libinternal_la_SOURCES += \
	%D%/exchange.c \
	%D%/exchange.h \
	%D%/partition.c \
	%D%/partition.h \
	%D%/proxy.c \
	%D%/proxy.h \
	%D%/threads.c \
	%D%/threads.h

check_PROGRAMS += tests/parallel/partition
TESTS += tests/parallel/partition
tests_parallel_partition_SOURCES = tests/parallel/partition.c
tests_parallel_partition_LDADD = $(TEST_LIBS)

# Run under the launcher by tests/cli/test_same_bits.py.
check_PROGRAMS += tests/parallel/digests
tests_parallel_digests_SOURCES = tests/parallel/digests.c
tests_parallel_digests_LDADD = libinternal.la
EXTRA_DIST += tests/cli/random_graphs.py tests/parallel/medley.yaml
