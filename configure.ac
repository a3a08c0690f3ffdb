AC_INIT([Pinwheel], [0.1.0], [], [pinwheel])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}"
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
AC_OPENMP

PKG_CHECK_MODULES([DEPS], [glib-2.0 gmodule-2.0 yaml-0.1 muparser libxxhash openblas fftw3 cairo
                           gdk-pixbuf-2.0 jansson hdf5-openmpi ompi-c])
DEPS_CFLAGS=`echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g'`
PKG_CHECK_MODULES([CRITERION], [criterion])

AC_PATH_PROGS([MPIEXEC], [mpiexec.openmpi mpiexec])
AC_SUBST([PYTHON], [/usr/bin/python3])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_SUBST([CLI_TESTS], ['$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/cli/test_*.py))'])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_FILES([tests/mpiexec], [chmod +x tests/mpiexec])
AC_OUTPUT
