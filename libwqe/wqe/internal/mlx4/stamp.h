/* SPDX-License-Identifier: MIT */
/*
 * An mlx4 send ring and its stamps. The adapter reads the ring unasked, up to 2 KiB past the last
 * valid WQE. So that much always stays free, and each chunk in it starts with a stamp, a word that
 * tells the adapter to throw away what it has prefetched.
 */
#ifndef WQE_INTERNAL_MLX4_STAMP_H
#define WQE_INTERNAL_MLX4_STAMP_H

#include "../../mlx4/seg.h"
#include "../send/check.h"

struct wqe_mlx4_sq {
	struct wqe_sq core;
	struct wqe_register *blueflame;
	uint8_t *eager; /* a WQE since the last doorbell that would gain by BlueFlame, or NULL */
	uint64_t blueflame_qpn; /* control bytes 0 to 7 with only the QP number, big-endian */
	/* Control bytes 8 to 15, big-endian, by a request's WQE_SOLICITED and WQE_SIGNALED */
	uint64_t ctrl_flags[(WQE_SOLICITED | WQE_SIGNALED) + 1];
	uint32_t headroom;	  /* slots that stay free and stamped */
	uint32_t headroom_size;	  /* the same in bytes */
	uint32_t offset_mask;	  /* the ring's size in bytes - 1 */
	uint32_t doorbell_word;	  /* big-endian */
	uint32_t blueflame_units; /* the largest DS that may go by BlueFlame */
	uint32_t max_slots;	  /* of one WQE; more than 1 on a shrinking ring */
	uint32_t owner; /* the owner bit of the slots up to core.limit, in word 0, big-endian */
	bool is_qp0;
	uint8_t port;
	uint32_t pd;
	uint32_t qkey;
};

WQE_INLINE uint8_t *wqe_mlx4_slot(const struct wqe_mlx4_sq *sq, uint32_t position)
{
	const uint32_t slot = position & sq->core.mask, offset = slot * sq->core.stride;

	if (WQE_LIKELY(sq->core.ring))
		return sq->core.ring + offset;
	return wqe_pages_slot(&sq->core.pages, slot, sq->core.stride);
}

/* The owner bit that makes the WQE at this position valid: 0 on the first lap. */
WQE_INLINE bool wqe_mlx4_owner(const struct wqe_mlx4_sq *sq, uint32_t position)
{
	return position & (sq->core.mask + 1);
}

WQE_INLINE bool wqe_mlx4_shrinks(const struct wqe_mlx4_sq *sq)
{
	return sq->max_slots > 1;
}

/*
 * Fixed-size slots: only the chunks that the slot's last WQE used have lost their stamps.
 * `second` stamps the second chunk unasked, which is cheaper where WQEs usually reach it.
 */
WQE_INLINE void wqe_mlx4_stamp_used(uint8_t *slot, bool second)
{
	enum { UNROLLED = 4 };
	const size_t first = 1 + second;
	size_t ds;

	if (second)
		wqe_publish32(slot + WQE_BLOCK, WQE_MLX4_STAMP);
	/* The byte also holds the fence bit, which at worst makes this test miss. */
	if (WQE_LIKELY(slot[WQE_FIELD_OFFSET(WQE_CTRL_DS)] <= first * WQE_UNITS_PER_BLOCK))
		return;
	/* Or GCC loads the byte ahead of that test. */
	WQE_HIDE_ORIGIN(slot);
	ds = (size_t)wqe_get(slot, WQE_CTRL_DS);
	/* A row of tests and stores takes half the instructions of a loop. */
	WQE_UNROLL
	for (size_t chunk = first; chunk < UNROLLED; chunk++) {
		if (ds <= chunk * WQE_UNITS_PER_BLOCK)
			return;
		wqe_publish32(slot + chunk * WQE_BLOCK, WQE_MLX4_STAMP);
	}
	for (size_t chunk = UNROLLED; WQE_UNLIKELY(ds > chunk * WQE_UNITS_PER_BLOCK); chunk++)
		wqe_publish32(slot + chunk * WQE_BLOCK, WQE_MLX4_STAMP);
}

/* Shrinking rings: a WQE may start in any slot, so the stamp must also be the wrong owner. */
WQE_INLINE void wqe_mlx4_stamp_all(const struct wqe_mlx4_sq *sq, uint32_t position, uint32_t slots)
{
	for (; slots--; position++) {
		uint32_t stamp =
			WQE_MLX4_STAMP ^ wqe_mlx4_owner_word(0, wqe_mlx4_owner(sq, position));

		for (uint32_t at = 0; at < sq->core.stride; at += WQE_BLOCK)
			wqe_publish32(wqe_mlx4_slot(sq, position) + at, stamp);
	}
}

/* Makes every slot the software's, whatever the ring held. */
WQE_INLINE void wqe_mlx4_clear_ring(const struct wqe_mlx4_sq *sq)
{
	const struct wqe_sq *core = &sq->core;

	if (wqe_mlx4_shrinks(sq)) {
		wqe_mlx4_stamp_all(sq, core->head, core->mask + 1);
		return;
	}
	for (uint32_t i = 0; i <= core->mask; i++) {
		uint8_t *slot = wqe_mlx4_slot(sq, core->head + i);

		wqe_publish32(slot, wqe_mlx4_owner_word(0, !wqe_mlx4_owner(sq, core->head + i)));
		wqe_store32(slot + 4, wqe_min(core->stride / WQE_UNIT, WQE_MAX_DS));
		for (uint32_t at = WQE_BLOCK; at < core->stride; at += WQE_BLOCK)
			wqe_publish32(slot + at, WQE_MLX4_STAMP);
	}
}

#endif
