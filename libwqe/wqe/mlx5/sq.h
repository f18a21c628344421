/* SPDX-License-Identifier: MIT */
/* An mlx5 send queue, from init to retire. typed.h and post.h put requests on it. */
#ifndef WQE_MLX5_SQ_H
#define WQE_MLX5_SQ_H

#include "../internal/mlx5/setup.h"

/* Its members are private. */
struct wqe_mlx5_sq;

/**
 * wqe_mlx5_sq_init() - set up a send queue on the caller's ring
 * @sq: the caller's memory for the send queue.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It sets the doorbell record to attr->index and leaves the ring as it is. The caller
 * serialises all calls on one queue.
 *
 * Without attr->ring, the ring is in attr->pages. It starts attr->page_offset bytes into the first
 * page, which is a multiple of 64 below attr->page_size.
 *
 * Return: 0; WQE_ERR_INVALID without a ring, a page, a record or a register; WQE_ERR_MISALIGNED;
 * WQE_ERR_GEOMETRY; WQE_ERR_RANGE; WQE_ERR_BAD_FLAGS for a flag of mlx4's, or for WQE_QUEUE_IPOIB
 * on a QP that is not UD on InfiniBand; WQE_ERR_RESERVED.
 */
WQE_API int wqe_mlx5_sq_init(struct wqe_mlx5_sq *sq, const struct wqe_sq_attr *attr)
{
	const bool may_be_ipoib = attr->type == WQE_QP_UD && attr->link == WQE_LINK_INFINIBAND;
	int err =
		wqe_sq_check_attr(attr, WQE_QUEUE_SIGNATURE | (may_be_ipoib ? WQE_QUEUE_IPOIB : 0));
	struct wqe_sq_shape shape;

	if (err)
		return err;
	if ((attr->ring ? attr->page_offset : !attr->pages) || !attr->record ||
	    attr->reg_fence > WQE_REG_FENCE_NONE)
		return WQE_ERR_INVALID;
	if (attr->stride && attr->stride != WQE_BLOCK)
		return WQE_ERR_GEOMETRY;
	if (attr->inline_header && (attr->inline_header < WQE_ETH_HEADER_SIZE ||
				    attr->inline_header > WQE_MLX5_MAX_INLINE_HEADER))
		return WQE_ERR_RANGE;
	err = attr->ring ? 0 : wqe_sq_check_pages(attr, WQE_BLOCK);
	if (err)
		return err;

	shape = wqe_mlx5_shape(attr->type);
	shape.capacity = attr->depth;
	shape.max_wqe_size = attr->depth * WQE_BLOCK;
	WQE_MEMSET(sq, 0, sizeof(*sq));
	wqe_sq_setup(&sq->core, attr, &shape);
	if (attr->ring)
		sq->core.pages.list = NULL;
	sq->qpn_bits = wqe_mlx5_qpn_bits(attr->qpn);
	sq->record = attr->record;
	sq->inline_header = attr->inline_header;
	sq->reg_fence = attr->reg_fence;
	wqe_mlx5_setup_offloads(sq);
	wqe_mlx5_sq_restart(sq, attr->index);
	return 0;
}

/**
 * wqe_mlx5_sq_reset() - empty a send queue whose QP has gone to RESET
 * @sq: the send queue.
 *
 * The counters and the doorbell record return to 0. Purge the QP's completions first, with
 * wqe_mlx5_cq_purge().
 */
WQE_API void wqe_mlx5_sq_reset(struct wqe_mlx5_sq *sq)
{
	wqe_mlx5_sq_restart(sq, 0);
}

/**
 * wqe_mlx5_sq_index() - the producer counter
 * @sq: the send queue.
 *
 * Return: the blocks posted so far, modulo 2^32.
 */
WQE_API uint32_t wqe_mlx5_sq_index(const struct wqe_mlx5_sq *sq)
{
	return sq->core.head;
}

/**
 * wqe_mlx5_sq_room() - how much more the queue takes
 * @sq: the send queue.
 *
 * Return: the number of one-block requests that can be posted now.
 */
WQE_API uint32_t wqe_mlx5_sq_room(const struct wqe_mlx5_sq *sq)
{
	return wqe_sq_room(&sq->core);
}

/**
 * wqe_mlx5_sq_retire() - free what a send completion covers
 * @sq: the send queue.
 * @done: a completion as it was polled; it gets id, first and count.
 *
 * A completion also stands for the unsignalled requests before it. This sets done->id to the
 * id of the completed request, done->count to how many it stands for, and done->first for
 * wqe_mlx5_sq_id(). Pass completions in the order polled, failed ones too.
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION if it names no outstanding request of this queue.
 */
WQE_API int wqe_mlx5_sq_retire(struct wqe_mlx5_sq *sq, struct wqe_completion *done)
{
	return wqe_sq_retire(&sq->core, done, wqe_mlx5_measure);
}

/**
 * wqe_mlx5_sq_id() - the id of a retired request
 * @sq: the send queue.
 * @request: a handle that retiring gave.
 *
 * @request is done->first for the oldest that a completion stood for, done->first + 1 for the
 * next, and so on. Ask before the next post.
 *
 * Return: the id; 0 if the queue keeps none.
 */
WQE_API uint64_t wqe_mlx5_sq_id(const struct wqe_mlx5_sq *sq, uint32_t request)
{
	return wqe_sq_id(&sq->core, request);
}

/* ---- WQEs that the caller makes ---- */

/**
 * wqe_mlx5_reserve() - find room for a WQE that the caller builds from segments
 * @sq: the send queue.
 * @ds: the WQE's size in units of 16 bytes, with its control segment.
 * @cursor: gets the place after the control segment.
 *
 * Sets @cursor to the place after the control segment of a WQE of @ds units. Write the other
 * segments there, then call wqe_mlx5_commit(). The queue itself does not change, so the WQE
 * may be abandoned.
 *
 * A cursor cannot follow a list of pages. On such a ring it points to a buffer in @sq, which
 * wqe_mlx5_commit() copies to the ring.
 *
 * Return: 0, WQE_ERR_QUEUE_FULL, WQE_ERR_WQE_TOO_LARGE, or WQE_ERR_MALFORMED for a @ds of 0.
 */
WQE_API int wqe_mlx5_reserve(const struct wqe_mlx5_sq *sq, uint32_t ds,
			     struct wqe_mlx5_cursor *cursor)
{
	int err = ds ? wqe_mlx5_check_room(sq, wqe_min(ds, WQE_MAX_DS + 1) * WQE_UNIT) :
		       WQE_ERR_MALFORMED;

	if (err)
		return err;
	*cursor = wqe_mlx5_reserved(sq);
	cursor->offset += WQE_UNIT;
	return 0;
}

/**
 * wqe_mlx5_commit() - post the WQE that was built after wqe_mlx5_reserve()
 * @sq: the send queue.
 * @ctrl: the control segment. It is read now and not kept.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * Writes the control segment. The queue supplies its index and QP number, whatever @ctrl holds
 * there, and adds a pending fence, its own signalling and the signature.
 *
 * Return: 0, an error of wqe_mlx5_reserve(), or WQE_ERR_RANGE for a value too wide for its field.
 */
WQE_API int wqe_mlx5_commit(struct wqe_mlx5_sq *sq, const struct wqe_mlx5_ctrl *ctrl, uint64_t id)
{
	struct wqe_mlx5_ctrl whole = *ctrl;
	struct wqe_mlx5_cursor wqe;
	int err = wqe_mlx5_reserve(sq, ctrl->ds, &wqe);

	if (err)
		return err;
	if (!wqe_fits(WQE_MLX5_CTRL_OPCODE, ctrl->opcode) ||
	    !wqe_fits(WQE_MLX5_CTRL_OPMOD, ctrl->opmod) ||
	    !wqe_fits(WQE_MLX5_CTRL_FM_CE_SE, ctrl->fm_ce_se) ||
	    !wqe_fits(WQE_MLX5_CTRL_STREAM, ctrl->stream))
		return WQE_ERR_RANGE;
	/* The queue's signal replaces this mode: the two bits together would ask for an event. */
	if (sq->core.signal && !(whole.fm_ce_se & WQE_MLX5_SIGNALED))
		whole.fm_ce_se &= ~(uint32_t)WQE_MLX5_FIRST_ERROR;
	wqe_sq_set_limit(&sq->core);
	wqe.offset -= WQE_UNIT;
	sq->last = wqe_mlx5_block(sq, sq->core.head);
	wqe_mlx5_take_blocks(sq, wqe_mlx5_at(&wqe, 0), &whole, wqe_mlx5_blocks(whole.ds * WQE_UNIT),
			     id);
	wqe_mlx5_seal(sq, &wqe);
	return 0;
}

/**
 * wqe_mlx5_post_raw() - post a WQE that is given as bytes
 * @sq: the send queue.
 * @wqe: the WQE, which is copied.
 * @size: its bytes.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * @size must be DS x 16. The control segment is completed as by wqe_mlx5_commit(); the other
 * bytes are copied unjudged.
 *
 * Return: 0, an error of wqe_mlx5_reserve(), or WQE_ERR_MALFORMED if DS and @size disagree.
 */
WQE_API int wqe_mlx5_post_raw(struct wqe_mlx5_sq *sq, const void *wqe, size_t size, uint64_t id)
{
	struct wqe_mlx5_cursor cursor;
	struct wqe_mlx5_ctrl ctrl;
	int err = wqe_check_raw(&sq->core, wqe, size);

	if (!err)
		err = wqe_mlx5_reserve(sq, (uint32_t)size / WQE_UNIT, &cursor);
	if (err)
		return err;
	WQE_MEMSET(&ctrl, 0, sizeof(ctrl));
	ctrl.opcode = (uint32_t)wqe_get(wqe, WQE_MLX5_CTRL_OPCODE);
	ctrl.opmod = (uint32_t)wqe_get(wqe, WQE_MLX5_CTRL_OPMOD);
	ctrl.ds = (uint32_t)size / WQE_UNIT;
	ctrl.fm_ce_se = (uint32_t)wqe_get(wqe, WQE_MLX5_CTRL_FM_CE_SE);
	ctrl.stream = (uint32_t)wqe_get(wqe, WQE_MLX5_CTRL_STREAM);
	ctrl.imm = (uint32_t)wqe_get(wqe, WQE_CTRL_IMM);
	wqe_mlx5_append(&cursor, (const uint8_t *)wqe + WQE_UNIT, (uint32_t)size - WQE_UNIT);
	return wqe_mlx5_commit(sq, &ctrl, id);
}

#endif
