/* SPDX-License-Identifier: MIT */
/*
 * An mlx5 send ring. Every post is wqe_mlx5_begin(), the segments, and wqe_mlx5_end(). The adapter
 * reads nothing before the doorbell record tells it to, so the order of the stores is free.
 *
 * Three things make a WQE more than its bytes: it runs off the ring's end, it follows a UMR and
 * needs a fence, or it is signed. Those two functions see to them, so that no encoder has to: a WQE
 * that would wrap is built in a spare buffer and copied.
 *
 * In a ring of pages, each page's end is like the ring's. The limit stops there, and core.ring is
 * moved so that up to the limit the usual post finds its block as in a ring of one piece.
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

/* The head's block, while the head is below the limit. */
WQE_INLINE uint8_t *wqe_mlx5_head_block(const struct wqe_mlx5_sq *sq)
{
	return sq->core.ring + (size_t)(sq->core.head & sq->core.mask) * WQE_BLOCK;
}

/* Any block. */
WQE_INLINE uint8_t *wqe_mlx5_block(const struct wqe_mlx5_sq *sq, uint32_t counter)
{
	const uint32_t slot = counter & sq->core.mask;

	if (WQE_UNLIKELY(sq->core.pages.list))
		return wqe_pages_slot(&sq->core.pages, slot, WQE_BLOCK);
	return sq->core.ring + (size_t)slot * WQE_BLOCK;
}

/* How many blocks lie in a row from this one on: up to the end of the ring, or of a page. */
WQE_INLINE uint32_t wqe_mlx5_blocks_in_row(const struct wqe_mlx5_sq *sq, uint32_t counter)
{
	const uint32_t slot = counter & sq->core.mask, to_end = sq->core.mask + 1 - slot;

	if (WQE_UNLIKELY(sq->core.pages.list))
		return wqe_min(to_end, wqe_pages_to_end(&sq->core.pages, slot));
	return to_end;
}

/* Only for a ring in one piece: a cursor cannot follow pages. */
WQE_INLINE struct wqe_mlx5_cursor wqe_mlx5_cursor_at(const struct wqe_mlx5_sq *sq, uint32_t counter)
{
	struct wqe_mlx5_cursor cursor = { sq->core.ring,
					  (size_t)(counter & sq->core.mask) * WQE_BLOCK,
					  (size_t)sq->core.mask * WQE_BLOCK + WQE_BLOCK - 1 };

	return cursor;
}

/* Where the caller builds the next WQE. The spare buffer is no part of the queue's state. */
WQE_INLINE struct wqe_mlx5_cursor wqe_mlx5_reserved(const struct wqe_mlx5_sq *sq)
{
	if (WQE_UNLIKELY(sq->core.pages.list))
		return wqe_mlx5_flat((uint8_t *)(uintptr_t)sq->spare, 0);
	return wqe_mlx5_cursor_at(sq, sq->core.head);
}

WQE_INLINE uint32_t wqe_mlx5_blocks(uint32_t size)
{
	return (size + WQE_BLOCK - 1) / WQE_BLOCK;
}

/*
 * Confines the limit to the head's page. The detour keeps the usual post from raising it, so the
 * first post that it stops comes back here.
 */
WQE_OUTLINE void wqe_mlx5_enter_page(struct wqe_sq *core)
{
	const uint32_t slot = core->head & core->mask;

	core->ring = wqe_pages_base(&core->pages, slot, WQE_BLOCK);
	core->limit = core->head +
		      wqe_min(core->limit - core->head, wqe_pages_to_end(&core->pages, slot));
	core->detour = true;
}

WQE_INLINE void wqe_mlx5_set_limit(struct wqe_mlx5_sq *sq)
{
	sq->core.detour = sq->pending_fence || sq->core.flags & WQE_QUEUE_SIGNATURE ||
			  sq->core.max_wqe_size < WQE_BLOCK;
	wqe_sq_set_limit(&sq->core);
	if (WQE_UNLIKELY(sq->core.pages.list))
		wqe_mlx5_enter_page(&sq->core);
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

/* Copies the newest WQE from the spare buffer to its blocks. */
WQE_OUTLINE void wqe_mlx5_copy_spare(struct wqe_mlx5_sq *sq)
{
	const uint32_t size = (uint32_t)wqe_get(sq->spare, WQE_CTRL_DS) * WQE_UNIT;
	const uint32_t start = sq->core.head - wqe_mlx5_blocks(size);

	for (uint32_t at = 0; at < size; at += WQE_UNIT)
		wqe_store_fixed(wqe_mlx5_block(sq, start + at / WQE_BLOCK) + at % WQE_BLOCK,
				(const uint8_t *)sq->spare + at, WQE_UNIT);
}

/* Fences and signs the newest WQE, which is whole at *wqe, and sees that it is in the ring. */
WQE_OUTLINE void wqe_mlx5_seal(struct wqe_mlx5_sq *sq, const struct wqe_mlx5_cursor *wqe)
{
	uint8_t *ctrl = wqe_mlx5_at(wqe, 0);
	const uint32_t fm_ce_se = (uint32_t)wqe_get(ctrl, WQE_MLX5_CTRL_FM_CE_SE);
	const uint32_t opcode = (uint32_t)wqe_get(ctrl, WQE_MLX5_CTRL_OPCODE);
	const bool changes_key = opcode == WQE_MLX5_OPCODE_UMR || opcode == WQE_MLX5_OPCODE_SET_PSV;

	wqe_store_field(ctrl, WQE_MLX5_CTRL_FM_CE_SE, wqe_mlx5_with_fence(sq, fm_ce_se));
	if (sq->core.flags & WQE_QUEUE_SIGNATURE)
		wqe_mlx5_sign(wqe);
	if (WQE_UNLIKELY(ctrl != sq->last))
		wqe_mlx5_copy_spare(sq);
	/* The next WQE may use the key, so it has to wait until the adapter has changed it. */
	sq->pending_fence = changes_key ? WQE_MLX5_FENCE_SMALL : 0;
	wqe_mlx5_set_limit(sq);
}

/* wqe_mlx5_begin() for any WQE. ctrl->fm_ce_se may have any flags. Sets sq->building. */
WQE_OUTLINE int wqe_mlx5_begin_any(struct wqe_mlx5_sq *sq, struct wqe_mlx5_ctrl *ctrl, uint64_t id)
{
	const uint32_t size = ctrl->ds * WQE_UNIT, blocks = wqe_mlx5_blocks(size);
	const int err = wqe_mlx5_check_room(sq, size);

	if (err)
		return err;
	wqe_sq_set_limit(&sq->core);
	sq->last = wqe_mlx5_block(sq, sq->core.head);
	sq->building = blocks > wqe_mlx5_blocks_in_row(sq, sq->core.head) ? (uint8_t *)sq->spare :
									    sq->last;
	if (WQE_UNLIKELY(ctrl->fm_ce_se & WQE_MODE_FLAGS))
		ctrl->fm_ce_se = wqe_mlx5_modes(ctrl->fm_ce_se | sq->core.signal);
	wqe_mlx5_take_blocks(sq, sq->building, ctrl, blocks, id);
	return 0;
}

WQE_OUTLINE int wqe_mlx5_end_any(struct wqe_mlx5_sq *sq)
{
	const struct wqe_mlx5_cursor wqe = wqe_mlx5_flat(sq->building, 0);

	wqe_mlx5_seal(sq, &wqe);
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
	*cursor = wqe_mlx5_flat(wqe_mlx5_head_block(sq), WQE_UNIT);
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
