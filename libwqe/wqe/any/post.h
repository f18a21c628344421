/* SPDX-License-Identifier: MIT */
/* Part of <wqe/wqe.h>: posting requests that are given as data, and ringing for them. */
#ifndef WQE_ANY_POST_H
#define WQE_ANY_POST_H

#include "../internal/any/call.h"

/**
 * wqe_any_post() - check a send or a receive and write its WQE
 * @qp: from wqe_any_adopt().
 * @wr: the request, which is not kept. WQE_OP_RECV goes to the receive queue, and all else to the
 *	send queue. The memory that its gather entries name is the adapter's until it completes.
 *
 * Return: 0; WQE_ERR_NOT_ADOPTED if the QP has no such queue, as one with an SRQ has none to
 * receive on; WQE_ERR_BAD_OPCODE or WQE_ERR_BAD_FLAGS on mlx4 for what only mlx5 has; or an error
 * of wqe_mlx5_post() or wqe_mlx5_post_recv().
 */
WQE_HOST_API int wqe_any_post(struct wqe_any_qp *qp, const struct wqe_wr *wr)
{
	if (wr->op == WQE_OP_RECV)
		return WQE_ANY_CALL(&qp->rq, post_recv, wr);
	return WQE_ANY_CALL(&qp->sq, post, wr);
}

/**
 * wqe_any_post_sequence() - post several of mlx5's requests that send nothing, or none of them
 * @qp: from wqe_any_adopt().
 * @wrs: the requests, which are not kept.
 * @count: how many they are.
 *
 * Return: 0; WQE_ERR_NOT_ADOPTED; WQE_ERR_BAD_OPCODE on mlx4; or an error of
 * wqe_mlx5_post_sequence().
 */
WQE_HOST_API int wqe_any_post_sequence(struct wqe_any_qp *qp, const struct wqe_wr *wrs,
				       uint32_t count)
{
	return WQE_ANY_CALL_MLX5(&qp->sq, post_sequence, wrs, count);
}

/**
 * wqe_any_configure_key() - configure an indirect key of mlx5, and start its running signatures
 * @qp: an RC QP from wqe_any_adopt().
 * @config: the configuration. It and all that it points to are read now and not kept.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: as for wqe_mlx5_configure_key().
 *
 * Return: 0; WQE_ERR_NOT_ADOPTED; WQE_ERR_BAD_OPCODE on mlx4; or an error of
 * wqe_mlx5_configure_key().
 */
WQE_HOST_API int wqe_any_configure_key(struct wqe_any_qp *qp, const struct wqe_key_config *config,
				       uint64_t id, uint32_t flags)
{
	return WQE_ANY_CALL_MLX5(&qp->sq, configure_key, config, id, flags);
}

/**
 * wqe_any_burst() - post many requests of one shape, whole or not at all
 * @qp: from wqe_any_adopt().
 * @burst: the requests. It is not kept.
 *
 * Return: 0, WQE_ERR_NOT_ADOPTED, or an error of wqe_mlx5_burst().
 */
WQE_HOST_API int wqe_any_burst(struct wqe_any_qp *qp, const struct wqe_burst *burst)
{
	return WQE_ANY_CALL(&qp->sq, burst, burst);
}

/**
 * wqe_any_send_frames() - send as many Ethernet frames of an array as fit
 * @qp: from wqe_any_adopt().
 * @burst: the frames. It is not kept; a frame's buffer is the adapter's until a completion has the
 *	frame's id or a later one.
 *
 * Return: how many frames it took; WQE_ERR_NOT_ADOPTED; or an error of wqe_mlx5_send_frames().
 */
WQE_HOST_API int wqe_any_send_frames(struct wqe_any_qp *qp, const struct wqe_frames *burst)
{
	return WQE_ANY_CALL(&qp->sq, send_frames, burst);
}

/**
 * wqe_any_post_raw() - post a send WQE that is given as bytes
 * @qp: from wqe_any_adopt().
 * @wqe: a WQE of the card's family, which is copied.
 * @size: its size, which must be DS x 16.
 * @id: what its completion will carry.
 *
 * Return: 0, WQE_ERR_NOT_ADOPTED, or an error of wqe_mlx5_post_raw().
 */
WQE_HOST_API int wqe_any_post_raw(struct wqe_any_qp *qp, const void *wqe, size_t size, uint64_t id)
{
	return WQE_ANY_CALL(&qp->sq, post_raw, wqe, size, id);
}

/**
 * wqe_any_doorbell() - ring for all the sends and receives that were posted to a QP
 * @qp: from wqe_any_adopt().
 *
 * The receives go first, so they are in place for any reply to the sends. QPs that share a
 * BlueFlame register must ring under one lock. On a raw QP, wait until RTR.
 *
 * Return: 0, also if nothing was posted; WQE_ERR_NOT_ADOPTED; or WQE_ERR_REGISTER, after which the
 * sends stay posted and the call may be repeated.
 */
WQE_HOST_API int wqe_any_doorbell(struct wqe_any_qp *qp)
{
	WQE_ANY_CALL_ALONE(&qp->rq, rq_doorbell, (void)0);
	return WQE_ANY_CALL_ALONE(&qp->sq, doorbell, qp->verbs ? 0 : (int)WQE_ERR_NOT_ADOPTED);
}

/**
 * wqe_any_doorbell_plain() - ring for all that was posted to a QP, never by BlueFlame
 * @qp: from wqe_any_adopt().
 *
 * Return: as wqe_any_doorbell().
 */
WQE_HOST_API int wqe_any_doorbell_plain(struct wqe_any_qp *qp)
{
	WQE_ANY_CALL_ALONE(&qp->rq, rq_doorbell, (void)0);
	return WQE_ANY_CALL_ALONE(&qp->sq, doorbell_plain,
				  qp->verbs ? 0 : (int)WQE_ERR_NOT_ADOPTED);
}

/**
 * wqe_any_uses_blueflame() - tell how the next doorbell will go
 * @qp: from wqe_any_adopt().
 *
 * Return: true if wqe_any_doorbell() would now copy a WQE to the register.
 */
WQE_HOST_API bool wqe_any_uses_blueflame(const struct wqe_any_qp *qp)
{
	return WQE_ANY_CALL_ALONE(&qp->sq, uses_blueflame, false);
}

/**
 * wqe_any_send_room() - how much more a QP's send queue takes
 * @qp: from wqe_any_adopt().
 *
 * Return: the number of sends that can be posted now, if each takes one slot.
 */
WQE_HOST_API uint32_t wqe_any_send_room(const struct wqe_any_qp *qp)
{
	return WQE_ANY_CALL_ALONE(&qp->sq, sq_room, 0U);
}

/**
 * wqe_any_recv_room() - how much more a QP's own receive queue takes
 * @qp: from wqe_any_adopt().
 *
 * Return: the number of receives that can be posted now.
 */
WQE_HOST_API uint32_t wqe_any_recv_room(const struct wqe_any_qp *qp)
{
	return WQE_ANY_CALL_ALONE(&qp->rq, rq_room, 0U);
}

/**
 * wqe_any_srq_post() - check a receive and write its WQE to an SRQ
 * @srq: from wqe_any_srq_adopt().
 * @wr: a request with the opcode WQE_OP_RECV, which is not kept. The memory that its entries name
 *	is the adapter's until it completes.
 *
 * Return: 0, WQE_ERR_NOT_ADOPTED, or an error of wqe_mlx5_post_srq_recv().
 */
WQE_HOST_API int wqe_any_srq_post(struct wqe_any_srq *srq, const struct wqe_wr *wr)
{
	return WQE_ANY_CALL(srq, post_srq_recv, wr);
}

/**
 * wqe_any_srq_doorbell() - let the adapter use the receives posted to an SRQ so far
 * @srq: from wqe_any_srq_adopt().
 */
WQE_HOST_API void wqe_any_srq_doorbell(struct wqe_any_srq *srq)
{
	WQE_ANY_CALL_ALONE(srq, srq_doorbell, (void)0);
}

/**
 * wqe_any_srq_room() - how much more an SRQ takes
 * @srq: from wqe_any_srq_adopt().
 *
 * Return: the number of receives that can be posted now.
 */
WQE_HOST_API uint32_t wqe_any_srq_room(const struct wqe_any_srq *srq)
{
	return WQE_ANY_CALL_ALONE(srq, srq_room, 0U);
}

#endif
