# --enable-offload: the flags that make the compiler build OpenMP target regions for a device.
# Sets the conditional OFFLOAD, and OFFLOAD_CPPFLAGS, OFFLOAD_CFLAGS and OFFLOAD_LDFLAGS.

AC_DEFUN([PW_OFFLOAD], [
AC_ARG_ENABLE([offload],
    [AS_HELP_STRING([--enable-offload=host|nvidia|amd],
        [run projections on accelerators; host is LLVM's stand-in for testing])],
    [], [enable_offload=no])
AC_ARG_VAR([OFFLOAD_ARCH], [the GPU's architecture (default sm_80 or gfx90a)])
AC_ARG_VAR([OFFLOAD_CFLAGS], [compiler flags for offloading, overriding those that configure tries])

# Each argument is one compiler's spelling: clang from 15, clang 14, gcc.
AS_CASE([$enable_offload],
    [no], [],
    [host], [
        pw_hint="clang-14 libomp-14-dev"
        set -- "-fopenmp-targets=$host_cpu-pc-linux-gnu"],
    [nvidia], [
        pw_arch=${OFFLOAD_ARCH:-sm_80} pw_hint="clang-14 libomp-14-dev nvidia-cuda-toolkit"
        # clang warns of any toolkit that is newer than itself.
        pw_any=-Wno-unknown-cuda-version
        set -- "--offload-arch=$pw_arch -foffload-lto $pw_any" \
            "-fopenmp-targets=nvptx64-nvidia-cuda -Xopenmp-target -march=$pw_arch $pw_any" \
            "-foffload=nvptx-none -foffload-options=nvptx-none=-misa=$pw_arch -foffload-options=-lm"],
    [amd], [
        pw_arch=${OFFLOAD_ARCH:-gfx90a} pw_hint="clang-14 libomp-14-dev rocm-device-libs"
        set -- "--offload-arch=$pw_arch" \
            "-fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target -march=$pw_arch" \
            "-foffload=amdgcn-amdhsa -foffload-options=amdgcn-amdhsa=-march=$pw_arch -foffload-options=-lm"],
    [AC_MSG_ERROR([--enable-offload takes host, nvidia or amd])])

AS_IF([test "$enable_offload" != no], [
    AS_IF([test -n "$OFFLOAD_CFLAGS"], [set -- "$OFFLOAD_CFLAGS"])
    AC_MSG_CHECKING([for flags that offload to $enable_offload])
    OFFLOAD_CFLAGS=
    # clang only warns of a flag that it ignores, and would leave everything on the host.
    pw_unused_is_error=-Werror=unused-command-line-argument
    PW_LINKS([$pw_unused_is_error], [], [], [], [], [pw_unused_is_error=])
    for pw_flags; do
        PW_LINKS([$OPENMP_CFLAGS $pw_flags $pw_unused_is_error], [-lm], [#include <omp.h>], [
            int on_host = 1;
            _Pragma("omp target map(from : on_host)")
            on_host = omp_is_initial_device();
            return on_host;], [OFFLOAD_CFLAGS=$pw_flags; break])
    done
    AC_MSG_RESULT([${OFFLOAD_CFLAGS:-none}])
    AS_IF([test -z "$OFFLOAD_CFLAGS"],
        [PW_MISSING([a compiler that offloads to $enable_offload (set CC=clang-14)], [$pw_hint])])
    # libtool drops the flags that it does not know when it links.
    for pw_flag in $OFFLOAD_CFLAGS; do
        OFFLOAD_LDFLAGS="$OFFLOAD_LDFLAGS -Wc,$pw_flag"
    done
    AS_IF([test "$enable_offload" = host],
        [AC_DEFINE([PW_OFFLOAD_TO_HOST], [1], [Define if the devices are the host's own CPUs.])])
    # The OpenMP optimiser of clang 14 drops some of the kernels' stores. As a preprocessor flag,
    # this is kept from libtool's link, which would take it apart.
    PW_LINKS([], [], [], [
        #if !defined __clang__ || __clang_major__ > 14
        #error
        #endif], [AC_SUBST([OFFLOAD_CPPFLAGS], ["-mllvm -openmp-opt-disable"])])
    # LLVM's libomp passes omp_get_num_devices on to the next library that has it, which is libgomp
    # if OpenBLAS brought that in. Naming libomptarget first binds the call there directly.
    PW_LINKS([$OPENMP_CFLAGS $OFFLOAD_CFLAGS], [-lomptarget], [], [
        #ifndef __clang__
        #error
        #endif], [OFFLOAD_LDFLAGS="$OFFLOAD_LDFLAGS -Wl,-lomptarget"])
    PW_LINKS([$OPENMP_CFLAGS $OFFLOAD_CFLAGS], [], [void llvm_omp_target_free_host(void *, int);],
        [llvm_omp_target_free_host(0, 0);],
        [AC_DEFINE([HAVE_LLVM_OMP_TARGET_FREE_HOST], [1], [Define if LLVM can pin memory.])])])
AC_SUBST([enable_offload])
AC_SUBST([OFFLOAD_LDFLAGS])
AM_CONDITIONAL([OFFLOAD], [test "$enable_offload" != no])])
