/* SPDX-License-Identifier: MIT */
/*
 * An mlx5 send ring. Every post is wqe_mlx5_begin(), the segments, and wqe_mlx5_end(). The adapter
 * reads nothing before the doorbell record tells it to, so the order of the stores is free.
 *
 * Three things make a WQE more than its bytes: it runs off the ring's end, it follows a UMR and
 * needs a fence, or it is signed. Those two functions see to them, so that no encoder has to: a WQE
 * that would wrap is built in a spare buffer and copied.
 */
#ifndef WQE_INTERNAL_MLX5_RING_H
#define WQE_INTERNAL_MLX5_RING_H

#include "../../mlx5/seg.h"
#include "../send/check.h"
#include "../send/retire.h"

enum { WQE_MLX5_MAX_INLINE_HEADER = 256 };

struct wqe_mlx5_sq {
	struct wqe_sq core;
	uint64_t qpn_bits;
	void *record;
	uint8_t *last;		/* the newest WQE, in the ring */
	uint8_t *building;	/* where an unusual WQE is being built: at last, or in spare */
	uint32_t pending_fence; /* what the next WQE inherits */
	uint32_t inline_header;
	uint32_t reg_fence;
	uint32_t multi_frames; /* the most that a burst puts into one WQE; 0 without such WQEs */
	uint32_t plain_frame_flags; /* the checksums that a frame may ask for without parser offsets
				     */
	uint64_t spare[WQE_MAX_SIZE / 8];
	uint8_t frame_start[WQE_MLX5_MAX_INLINE_HEADER]; /* for wqe_frame_start() */
};

WQE_INLINE uint8_t *wqe_mlx5_block(const struct wqe_mlx5_sq *sq, size_t slot)
{
	return sq->core.ring + slot * WQE_BLOCK;
}

WQE_INLINE struct wqe_mlx5_cursor wqe_mlx5_cursor_at(const struct wqe_mlx5_sq *sq, uint32_t counter)
{
	struct wqe_mlx5_cursor cursor = { sq->core.ring,
					  (size_t)(counter & sq->core.mask) * WQE_BLOCK,
					  (size_t)sq->core.mask * WQE_BLOCK + WQE_BLOCK - 1 };

	return cursor;
}

WQE_INLINE uint32_t wqe_mlx5_blocks(uint32_t size)
{
	return (size + WQE_BLOCK - 1) / WQE_BLOCK;
}

WQE_INLINE struct wqe_mlx5_cursor wqe_mlx5_cursor_at_last(const struct wqe_mlx5_sq *sq)
{
	return wqe_mlx5_cursor_at(sq, (uint32_t)((size_t)(sq->last - sq->core.ring) / WQE_BLOCK));
}

WQE_INLINE void wqe_mlx5_set_limit(struct wqe_mlx5_sq *sq)
{
	sq->core.detour = sq->pending_fence || sq->core.flags & WQE_QUEUE_SIGNATURE ||
			  sq->core.max_wqe_size < WQE_BLOCK;
	wqe_sq_set_limit(&sq->core);
}

WQE_INLINE int wqe_mlx5_check_room(const struct wqe_mlx5_sq *sq, uint32_t size)
{
	if (size > sq->core.max_wqe_size)
		return WQE_ERR_WQE_TOO_LARGE;
	return wqe_sq_has_room(&sq->core, wqe_mlx5_blocks(size)) ? 0 : WQE_ERR_QUEUE_FULL;
}

/* Counts the request, and writes its control segment to `wqe`. The queue completes *ctrl. */
WQE_INLINE void wqe_mlx5_take_blocks(struct wqe_mlx5_sq *sq, uint8_t *wqe,
				     struct wqe_mlx5_ctrl *ctrl, uint32_t blocks, uint64_t id)
{
	ctrl->index = sq->core.head;
	ctrl->fm_ce_se |= sq->core.signal;
	wqe_sq_advance(&sq->core, id, blocks);
	wqe_mlx5_put_ctrl(wqe, ctrl, sq->qpn_bits);
}

/* The fence bits of the next WQE. The caller's fence includes a pending small one. */
WQE_INLINE uint32_t wqe_mlx5_with_fence(const struct wqe_mlx5_sq *sq, uint32_t fm_ce_se)
{
	uint32_t fence = fm_ce_se & WQE_FIELD_MASK32(WQE_MLX5_CTRL_FENCE);

	if (fence == WQE_MLX5_FENCE_PLAIN && sq->pending_fence)
		return fm_ce_se ^ WQE_MLX5_FENCE_PLAIN ^ WQE_MLX5_FENCE_SMALL_AND_PLAIN;
	return fence ? fm_ce_se : fm_ce_se | sq->pending_fence;
}

/* Fences and signs the newest WQE, which is whole and in the ring. */
WQE_OUTLINE void wqe_mlx5_seal(struct wqe_mlx5_sq *sq)
{
	const struct wqe_mlx5_cursor wqe = wqe_mlx5_cursor_at_last(sq);
	const uint32_t fm_ce_se = (uint32_t)wqe_get(sq->last, WQE_MLX5_CTRL_FM_CE_SE);
	const uint32_t opcode = (uint32_t)wqe_get(sq->last, WQE_MLX5_CTRL_OPCODE);
	const bool changes_key = opcode == WQE_MLX5_OPCODE_UMR || opcode == WQE_MLX5_OPCODE_SET_PSV;

	wqe_store_field(sq->last, WQE_MLX5_CTRL_FM_CE_SE, wqe_mlx5_with_fence(sq, fm_ce_se));
	if (sq->core.flags & WQE_QUEUE_SIGNATURE)
		wqe_mlx5_sign(&wqe);
	/* The next WQE may use the key, so it has to wait until the adapter has changed it. */
	sq->pending_fence = changes_key ? WQE_MLX5_FENCE_SMALL : 0;
	wqe_mlx5_set_limit(sq);
}

/* wqe_mlx5_begin() for any WQE. Sets sq->building. */
WQE_OUTLINE int wqe_mlx5_begin_any(struct wqe_mlx5_sq *sq, struct wqe_mlx5_ctrl *ctrl, uint64_t id)
{
	const uint32_t size = ctrl->ds * WQE_UNIT, blocks = wqe_mlx5_blocks(size);
	const int err = wqe_mlx5_check_room(sq, size);

	if (err)
		return err;
	wqe_sq_set_limit(&sq->core);
	sq->last = wqe_mlx5_block(sq, sq->core.head & sq->core.mask);
	sq->building = blocks > wqe_sq_slots_to_end(&sq->core) ? (uint8_t *)sq->spare : sq->last;
	wqe_mlx5_take_blocks(sq, sq->building, ctrl, blocks, id);
	return 0;
}

WQE_OUTLINE int wqe_mlx5_end_any(struct wqe_mlx5_sq *sq)
{
	if (WQE_UNLIKELY(sq->building != sq->last)) {
		struct wqe_mlx5_cursor cursor = wqe_mlx5_cursor_at_last(sq);
		const size_t size = (size_t)wqe_get(sq->spare, WQE_CTRL_DS) * WQE_UNIT;

		for (size_t at = 0; at < size; at += WQE_UNIT)
			wqe_store_fixed(wqe_mlx5_next(&cursor), sq->building + at, WQE_UNIT);
	}
	wqe_mlx5_seal(sq);
	return 0;
}

/*
 * Takes the room for a WQE of `size` bytes, and writes its control segment. After this the post
 * cannot fail. *cursor is where the other segments go, and never wraps.
 */
WQE_INLINE int wqe_mlx5_begin(struct wqe_mlx5_sq *sq, const struct wqe_message *m,
			      struct wqe_mlx5_ctrl *ctrl, uint32_t size,
			      struct wqe_mlx5_cursor *cursor)
{
	struct wqe_sq *core = &sq->core;
	const uint32_t blocks = size <= WQE_BLOCK ? 1 : wqe_mlx5_blocks(size);
	int err;

	ctrl->ds = size / WQE_UNIT;
	if (!m->usual) {
		err = wqe_mlx5_begin_any(sq, ctrl, m->id);
		*cursor = wqe_mlx5_flat(sq->building, WQE_UNIT);
		return err;
	}
	if (WQE_UNLIKELY(!wqe_sq_is_within_limit(core, size, blocks)) &&
	    !wqe_sq_raise_limit(core, size, blocks))
		return WQE_UNUSUAL;
	*cursor = wqe_mlx5_flat(wqe_mlx5_block(sq, core->head & core->mask), WQE_UNIT);
	sq->last = cursor->ring;
	wqe_mlx5_take_blocks(sq, cursor->ring, ctrl, blocks, m->id);
	return 0;
}

/* Returns 0, so that an encoder can end in a jump to it. */
WQE_INLINE int wqe_mlx5_end(struct wqe_mlx5_sq *sq, const struct wqe_message *m)
{
	return m->usual ? 0 : wqe_mlx5_end_any(sq);
}

WQE_OUTLINE struct wqe_span wqe_mlx5_measure(const struct wqe_sq *sq, uint32_t distance)
{
	return wqe_sq_measure(sq, distance, __builtin_ctz(WQE_BLOCK), 0);
}

#endif
