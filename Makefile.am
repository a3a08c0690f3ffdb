ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src $(DEPS_CFLAGS)
# Fusing is written out in the source; the compiler may do none of its own.
AM_CFLAGS = -std=c11 -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-fvisibility=hidden $(OPENMP_CFLAGS)

# Tests link this archive, to reach what the shared library hides.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES =
libinternal_la_LIBADD = $(DEPS_LIBS) -lm

pkginclude_HEADERS =
bin_PROGRAMS =
check_PROGRAMS =
noinst_PROGRAMS =
TESTS =
EXTRA_DIST =
CLEANFILES =

TEST_LIBS = libinternal.la $(CRITERION_LIBS)
AM_TESTS_ENVIRONMENT = export PINWHEEL_SOURCE='$(abs_srcdir)' PINWHEEL_BUILD='$(abs_builddir)' \
	PINWHEEL_SHARED="$${PINWHEEL_SHARED:-$(abs_srcdir)/../shared}";

include src/core/Makefile.inc
include src/expr/Makefile.inc
include src/comm/Makefile.inc
include src/store/Makefile.inc
include src/pattern/Makefile.inc
include src/kernel/Makefile.inc
include src/projection/Makefile.inc
include src/sheet/Makefile.inc
include src/device/Makefile.inc
include src/parallel/Makefile.inc
include src/model/Makefile.inc
include src/engine/Makefile.inc
include src/io/Makefile.inc
include src/analysis/Makefile.inc
include src/plot/Makefile.inc
include src/api/Makefile.inc
include src/cli/Makefile.inc
EXTRA_DIST += tests/support/support.h
