# What only `make check` needs. A plain build goes ahead without it; TESTS_LACK names the packages.

AC_DEFUN([PW_TESTS], [
AC_ARG_VAR([PYTHON], [a Python 3 with pytest, NumPy and h5py, for the tests])
PKG_CHECK_MODULES([CRITERION], [criterion >= 2.3], [], [TESTS_LACK=libcriterion-dev])

AC_MSG_CHECKING([for a Python with pytest, NumPy and h5py])
pw_python=no
for pw_candidate in ${PYTHON:-/usr/bin/python3 python3}; do
    AS_IF([$pw_candidate -c 'import pytest, numpy, h5py' 2>&AS_MESSAGE_LOG_FD],
        [pw_python=`command -v $pw_candidate`; break])
done
AC_MSG_RESULT([$pw_python])
AS_IF([test $pw_python = no],
    [TESTS_LACK="$TESTS_LACK python3-pytest python3-numpy python3-h5py"], [PYTHON=$pw_python])
AS_IF([test -z "$MPIEXEC"], [TESTS_LACK="$TESTS_LACK openmpi-bin"])
AC_SUBST([TESTS_LACK])
AM_CONDITIONAL([YIELD_FOR_MPICH], [test $pw_mpi = mpich && test -z "$SANITIZER_FLAGS"])

# SIMDe lets the source of a kernel run on a processor that lacks its instructions.
AC_CHECK_HEADER([simde/simde-common.h],
    [AC_DEFINE([HAVE_SIMDE], [1], [Define if SIMDe is there for the tests.])], [], [ ])
AM_CONDITIONAL([HAVE_SIMDE], [test $ac_cv_header_simde_simde_common_h = yes])

AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([tests/mpiexec], [chmod +x tests/mpiexec])])
