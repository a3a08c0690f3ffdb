noinst_PROGRAMS += bench/floor bench/machine
bench_floor_SOURCES = bench/floor.c bench/loads.h
bench_floor_LDADD = libinternal.la
bench_machine_SOURCES = bench/machine.c bench/loads.h
bench_machine_LDADD = libinternal.la
EXTRA_DIST += bench/harness.py bench/run.py bench/size.py bench/speed.py
