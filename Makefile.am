# SPDX-License-Identifier: MIT
# One non-recursive Makefile. Each folder's Makemodule.am adds to the lists below.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/libwqe -I$(top_srcdir)/harness -I$(top_srcdir)/tests \
	-DWQE_INLINE=WQE_MAY_INLINE
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARN_CFLAGS) \
	$(VERBS_CFLAGS) $(PCAP_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(CHECK_CFLAGS)

# Forced inlining makes each post slow to compile. Only the library, its own suite and the
# benchmarks get it, as a user's program does.
ALL_INLINES = $(AM_CPPFLAGS) -UWQE_INLINE

# A convenience library holds only the position-independent objects, so the others are not built.
if SHARED
AM_LIBTOOLFLAGS = --tag=disable-static
endif

bin_PROGRAMS =
check_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
noinst_LIBRARIES =
check_LIBRARIES =
TESTS =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = bootstrap packages.txt $(wildcard $(srcdir)/docs/*.*)
DISTCLEANFILES =

# Targets that "make bench" runs, one after another.
BENCHMARKS =

# Other targets that name no file.
PHONY_TARGETS =

include libwqe/Makemodule.am
include libwqe/src/Makemodule.am
include docs/man/Makemodule.am
include docs/layouts/Makemodule.am
include tests/Makemodule.am
include tests/lib/Makemodule.am
include tests/order/Makemodule.am
include tests/rings/Makemodule.am
include tests/shared/Makemodule.am
include tests/cuda/Makemodule.am
include tests/ship/Makemodule.am
include tests/fuzz/Makemodule.am
include tests/verbs/Makemodule.am
include libwqe/examples/Makemodule.am

if HARNESS
# From the top layer down, which is the order that the linker needs.
include harness/cli/Makemodule.am
include harness/rig/Makemodule.am
include harness/dump/Makemodule.am
include harness/emu/Makemodule.am
include harness/flows/Makemodule.am
include harness/verify/Makemodule.am
include harness/wire/Makemodule.am
include harness/cases/Makemodule.am
include harness/util/Makemodule.am
include vectors/Makemodule.am
# The tests start in this order, so the slowest come first. The rig's add to a list of vm's.
include tests/vm/Makemodule.am
include tests/rig/Makemodule.am
include tests/emu/Makemodule.am
include tests/cases/Makemodule.am
include tests/receive/Makemodule.am
include tests/cross/Makemodule.am
include tests/dump/Makemodule.am
include tests/provider/Makemodule.am
include tests/linux/Makemodule.am
include tests/bench/Makemodule.am
include tests/flows/Makemodule.am
include tests/verify/Makemodule.am
include tests/wire/Makemodule.am
endif

# After the harness, whose vector reader it uses if that is built.
include tests/decode/Makemodule.am

bench:
	@for target in $(BENCHMARKS); do $(MAKE) -s $(AM_MAKEFLAGS) $$target || exit; done

.PHONY: bench $(BENCHMARKS) $(PHONY_TARGETS)
