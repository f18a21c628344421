# SPDX-License-Identifier: MIT
AC_PREREQ([2.69])
AC_INIT([libwqe], [0.2])
AC_CONFIG_SRCDIR([libwqe/wqe/wr.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_AWK
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([harness],
	[AS_HELP_STRING([--disable-harness], [build the library alone, without the wqe command])],
	[], [enable_harness=yes])
AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])

WQE_WARNINGS

AS_IF([test "$enable_harness" = yes], [
	WQE_REQUIRE([VERBS], [libibverbs libmlx4 libmlx5 >= 1.21], [libibverbs-dev 37 or later])
	WQE_REQUIRE([PCAP], [libpcap], [libpcap-dev])
	WQE_REQUIRE([JANSSON], [jansson], [libjansson-dev])
	WQE_REQUIRE([ZLIB], [zlib], [zlib1g-dev])
])
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])
AM_CONDITIONAL([HARNESS], [test "$enable_harness" = yes])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_VAR([NVCC], [NVIDIA's CUDA compiler, for "make check-cuda"; optional])
AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])

AC_SUBST([FUZZ_LDFLAGS], [-fsanitize=fuzzer])

AC_CONFIG_FILES([Makefile libwqe/libwqe.pc])
AC_OUTPUT
