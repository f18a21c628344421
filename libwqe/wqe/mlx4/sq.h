/* SPDX-License-Identifier: MIT */
/* An mlx4 send queue, from init to retire. typed.h and post.h put requests on it. */
#ifndef WQE_MLX4_SQ_H
#define WQE_MLX4_SQ_H

#include "../internal/mlx4/setup.h"

/* Its members are private. */
struct wqe_mlx4_sq;

/**
 * wqe_mlx4_sq_init() - set up a send queue on the caller's ring
 * @sq: the caller's memory for the send queue.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It marks and stamps every slot, so call it before the QP reaches RTS or while nothing has
 * been posted. With WQE_QUEUE_SHRINKING, attr->max_wqe_size decides how many slots a WQE may
 * take. The caller serialises all calls on one queue.
 *
 * Return: 0; WQE_ERR_INVALID without a register, or without exactly one of ring and pages;
 * WQE_ERR_MISALIGNED; WQE_ERR_GEOMETRY, also for a ring too small for its 2 KiB of headroom;
 * WQE_ERR_BAD_FLAGS for a flag of mlx5's, or shrinking where it cannot work; WQE_ERR_RANGE;
 * WQE_ERR_UNSUPPORTED for DC; WQE_ERR_RESERVED.
 */
WQE_API int wqe_mlx4_sq_init(struct wqe_mlx4_sq *sq, const struct wqe_sq_attr *attr)
{
	int err = wqe_mlx4_check_attr(attr);
	struct wqe_sq_shape shape;

	if (err)
		return err;
	WQE_MEMSET(sq, 0, sizeof(*sq));
	sq->max_slots = wqe_mlx4_max_slots(attr);
	sq->headroom = wqe_mlx4_headroom(attr->stride, sq->max_slots);
	shape.kind = wqe_mlx4_kind(attr->type);
	shape.stride = attr->stride;
	shape.capacity = attr->depth - sq->headroom;
	shape.max_wqe_size = attr->stride * sq->max_slots;
	shape.mode_flags = 0;
	wqe_sq_setup(&sq->core, attr, &shape);
	/* The adapter finds IP headers in raw frames and in IP over InfiniBand, but not in RoCE. */
	if (attr->type != WQE_QP_RAW &&
	    (attr->type != WQE_QP_UD || attr->link == WQE_LINK_ETHERNET))
		sq->core.caps &= ~(uint32_t)WQE_CAP_CSUM;
	sq->core.detour = !attr->ring || wqe_mlx4_shrinks(sq) || sq->core.max_wqe_size < WQE_BLOCK;
	/* A usual datagram has no tag in its control segment, and stamps a second chunk. */
	if (sq->core.transport == WQE_TRANSPORT_UD)
		sq->core.detour |= attr->flags & WQE_QUEUE_CTRL_VLAN || attr->stride == WQE_BLOCK;
	wqe_mlx4_setup_ctrl_flags(sq);
	sq->headroom_size = sq->headroom * attr->stride;
	sq->offset_mask = attr->depth * attr->stride - 1;
	sq->doorbell_word = WQE_BE32(wqe_bits32(WQE_MLX4_DOORBELL_QPN, attr->qpn));

	sq->blueflame = attr->blueflame;
	sq->blueflame_qpn = WQE_BE64((uint64_t)wqe_bits32(WQE_MLX4_CTRL_BF_QPN, attr->qpn));
	sq->blueflame_units = wqe_mlx4_blueflame_units(sq);
	sq->is_qp0 = attr->type == WQE_QP_SMI;
	sq->port = (uint8_t)attr->port;
	sq->pd = attr->pd;
	sq->qkey = attr->qkey;
	wqe_mlx4_sq_restart(sq, attr->index);
	return 0;
}

/**
 * wqe_mlx4_sq_reset() - empty a send queue whose QP has gone to RESET
 * @sq: the send queue.
 *
 * The counters return to 0, and every slot is marked and stamped again, or the old WQEs would
 * run once more. Purge the QP's completions first, with wqe_mlx4_cq_purge().
 */
WQE_API void wqe_mlx4_sq_reset(struct wqe_mlx4_sq *sq)
{
	wqe_mlx4_sq_restart(sq, 0);
}

/**
 * wqe_mlx4_sq_index() - the producer counter
 * @sq: the send queue.
 *
 * Return: the slots posted so far, modulo 2^32.
 */
WQE_API uint32_t wqe_mlx4_sq_index(const struct wqe_mlx4_sq *sq)
{
	return sq->core.head;
}

/**
 * wqe_mlx4_sq_room() - how much more the queue takes
 * @sq: the send queue.
 *
 * Return: the number of one-slot requests that can be posted now.
 */
WQE_API uint32_t wqe_mlx4_sq_room(const struct wqe_mlx4_sq *sq)
{
	const struct wqe_sq *core = &sq->core;
	uint32_t slots = wqe_sq_free_slots(core), padding = sq->max_slots - 1;
	uint32_t before_padding = wqe_sq_slots_to_end(core) - padding;

	if (slots >= before_padding)
		slots = slots >= before_padding + padding ? slots - padding : before_padding - 1;
	return wqe_min(slots, wqe_sq_room(core));
}

/**
 * wqe_mlx4_sq_retire() - free what a send completion covers
 * @sq: the send queue.
 * @done: a completion as it was polled; it gets id, first and count.
 *
 * A completion also stands for the unsignalled requests before it. This sets done->id to the
 * id of the completed request, done->count to how many it stands for, and done->first for
 * wqe_mlx4_sq_id(). Pass completions in the order polled, failed ones too.
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION if it names no outstanding request of this queue.
 */
WQE_API int wqe_mlx4_sq_retire(struct wqe_mlx4_sq *sq, struct wqe_completion *done)
{
	return wqe_sq_retire(&sq->core, done, wqe_mlx4_measure);
}

/**
 * wqe_mlx4_sq_id() - the id of a retired request
 * @sq: the send queue.
 * @request: a handle that retiring gave.
 *
 * @request is done->first for the oldest that a completion stood for, done->first + 1 for the
 * next, and so on. Ask before the next post.
 *
 * Return: the id; 0 if the queue keeps none.
 */
WQE_API uint64_t wqe_mlx4_sq_id(const struct wqe_mlx4_sq *sq, uint32_t request)
{
	return wqe_sq_id(&sq->core, request);
}

/* ---- WQEs that the caller makes ---- */

/**
 * wqe_mlx4_reserve() - find room for a WQE that the caller builds from segments
 * @sq: the send queue.
 * @ds: the WQE's size in units of 16 bytes, with its control segment.
 * @wqe: gets the start of the WQE.
 *
 * Sets *@wqe to the start of a WQE of @ds units. Write the segments after the control segment,
 * last to first, then call wqe_mlx4_commit() with the same @ds. Writing removes stamps, so a
 * WQE that has been begun must be committed, as a NOP if need be.
 *
 * Return: 0, WQE_ERR_QUEUE_FULL, WQE_ERR_WQE_TOO_LARGE, or WQE_ERR_MALFORMED for a @ds of 0.
 */
WQE_API int wqe_mlx4_reserve(const struct wqe_mlx4_sq *sq, uint32_t ds, void **wqe)
{
	int err = ds ? wqe_mlx4_check_room(sq, wqe_min(ds, WQE_MAX_DS + 1) * WQE_UNIT) :
		       WQE_ERR_MALFORMED;

	if (err)
		return err;
	*wqe = wqe_mlx4_slot(sq, sq->core.head);
	return 0;
}

/**
 * wqe_mlx4_commit() - post the WQE that was built after wqe_mlx4_reserve()
 * @sq: the send queue.
 * @ctrl: the control segment. It is read now and not kept.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * Writes the control segment. The queue supplies the owner bit, adds its own signalling, and
 * stamps. Such a WQE goes by plain doorbell.
 *
 * Return: 0, an error of wqe_mlx4_reserve(), WQE_ERR_RANGE for stray bits in the opcode, or
 * WQE_ERR_BAD_FLAGS for NEC on a shrinking ring.
 */
WQE_API int wqe_mlx4_commit(struct wqe_mlx4_sq *sq, const struct wqe_mlx4_ctrl *ctrl, uint64_t id)
{
	struct wqe_mlx4_ctrl whole = *ctrl;
	void *unused;
	int err = wqe_mlx4_check_opcode(sq, ctrl->opcode);

	if (!err)
		err = wqe_mlx4_reserve(sq, ctrl->ds, &unused);
	if (err)
		return err;
	return wqe_mlx4_hand_over(sq, &whole, 0, id);
}

/**
 * wqe_mlx4_post_raw() - post a WQE that is given as bytes
 * @sq: the send queue.
 * @wqe: the WQE, which is copied.
 * @size: its bytes.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * @size must be DS x 16. The control segment is completed as by wqe_mlx4_commit(); the other
 * bytes are copied unjudged, in a safe order. What BlueFlame left is dropped: the index in
 * word 0, and the QP number in bytes 4 to 6. Those bytes are kept only without such an index, and
 * on a queue that has a use for them: raw, QP0, QP1, or with WQE_QUEUE_CTRL_VLAN.
 *
 * Return: 0, an error of wqe_mlx4_commit(), or WQE_ERR_MALFORMED if DS and @size disagree.
 */
WQE_API int wqe_mlx4_post_raw(struct wqe_mlx4_sq *sq, const void *wqe, size_t size, uint64_t id)
{
	int err = wqe_check_raw(&sq->core, wqe, size);
	struct wqe_mlx4_ctrl ctrl;
	void *slot;

	if (err)
		return err;
	WQE_MEMSET(&ctrl, 0, sizeof(ctrl));
	ctrl.opcode =
		(uint32_t)wqe_get(wqe, WQE_BYTES(0, 4)) &
		~(WQE_FIELD_MASK32(WQE_MLX4_CTRL_OWNER) | WQE_FIELD_MASK32(WQE_MLX4_CTRL_BF_INDEX));
	ctrl.ds = (uint32_t)size / WQE_UNIT;
	ctrl.srcrb_flags = (uint32_t)wqe_get(wqe, WQE_BYTES(8, 4));
	ctrl.imm = (uint32_t)wqe_get(wqe, WQE_CTRL_IMM);
	ctrl.fence = wqe_get(wqe, WQE_MLX4_CTRL_FENCE);
	/* A BlueFlame index may be 0 too. */
	if (!wqe_get(wqe, WQE_MLX4_CTRL_BF_INDEX) &&
	    (sq->core.transport >= WQE_TRANSPORT_RAW || sq->core.flags & WQE_QUEUE_CTRL_VLAN)) {
		ctrl.vlan_tag = (uint16_t)wqe_get(wqe, WQE_MLX4_CTRL_VLAN_TAG);
		ctrl.insert_8021q = wqe_get(wqe, WQE_MLX4_CTRL_INSERT_8021Q);
		ctrl.insert_8021ad = wqe_get(wqe, WQE_MLX4_CTRL_INSERT_8021AD);
	}
	err = wqe_mlx4_check_opcode(sq, ctrl.opcode);
	if (!err)
		err = wqe_mlx4_reserve(sq, ctrl.ds, &slot);
	if (err)
		return err;
	wqe_mlx4_put_bytes((uint8_t *)slot, WQE_UNIT, (const uint8_t *)wqe + WQE_UNIT,
			   (uint32_t)size - WQE_UNIT);
	return wqe_mlx4_commit(sq, &ctrl, id);
}

#endif
