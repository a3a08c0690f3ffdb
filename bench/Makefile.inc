noinst_PROGRAMS += bench/machine
bench_machine_SOURCES = bench/machine.c
bench_machine_LDADD = libinternal.la
EXTRA_DIST += bench/harness.py bench/run.py bench/size.py bench/speed.py
