/* SPDX-License-Identifier: MIT */
/* Entries written out in hex for a test, and views of them. */
#ifndef TESTS_DECODE_SAMPLE_H
#define TESTS_DECODE_SAMPLE_H

#include <wqe/decode.h>

#include "support/suite.h"

/* Segments that many samples share. */
#define ZEROS "00000000 00000000 00000000 00000000 "
#define RADDR "01020304 05060708 aabbccdd 00000000 "
#define DATA "00000200 11223344 00007f00 00001000 "
#define REPLY "00000008 11223344 00007f00 00001000 "
#define MLX4_IB_AV \
	"01000007 00000012 00000000 30000000 " ZEROS "00000123 00004567 00000000 00000000 "
#define MLX5_IB_AV "00004567 00000000 80000123 03000012 " ZEROS ZEROS

/* An LRH, a BTH and a DETH for QP1 with 512 bytes of payload, as one inline segment. */
#define MLX_HEADERS "8000001c 20320012 00880001 6440ffff 00000001 00000009 80010000 00000001 "
#define ICRC "80000004 00000000 00000000 00000000 "

/* An mlx5 UMR for key 0x1234, up to the end of its context. `state` is the context's first word. */
#define UMR_START(ds, modes, flags, units, mask, state, pd, range)                       \
	"00000025 000048" ds " 000000" modes " 00001234 " flags "000000 " units " " mask \
	" " ZEROS ZEROS state " ffffff34 00000000 " pd " " range " " ZEROS               \
	"00000000 00000000 0000000c 00000000 "

#define MLX4(type) .family = WQE_MLX4, .qp_type = WQE_QP_##type
#define MLX5(type) .family = WQE_MLX5, .qp_type = WQE_QP_##type

/*
 * Returns `view` with the bytes of `hex`, in which spaces are ignored. They end at an unmapped
 * page, so that a read past them kills the test, and last until the next call.
 */
struct wqe_view sample(struct wqe_view view, const char *hex);
struct wqe_view sample_bytes(struct wqe_view view, const void *bytes, size_t length);

#define SAMPLE(hex, ...) sample((struct wqe_view){ __VA_ARGS__ }, hex)

#endif
