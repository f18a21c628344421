/* SPDX-License-Identifier: MIT */
/* mlx4's receive queues and SRQs. */
#ifndef WQE_MLX4_RQ_H
#define WQE_MLX4_RQ_H

#include "../internal/mlx4/rq.h"

/* Their members are private. */
struct wqe_mlx4_rq;
struct wqe_mlx4_srq;

/**
 * wqe_mlx4_rq_init() - set up a receive queue on the caller's ring
 * @rq: the caller's memory for the receive queue.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It sets the doorbell record to attr->index and leaves the ring as it is.
 *
 * Return: 0; WQE_ERR_INVALID without a ring or a record; WQE_ERR_GEOMETRY; WQE_ERR_MISALIGNED;
 * WQE_ERR_BAD_FLAGS; WQE_ERR_RANGE; WQE_ERR_RESERVED; WQE_ERR_UNSUPPORTED for any attr->mode, or
 * for pages.
 */
WQE_API int wqe_mlx4_rq_init(struct wqe_mlx4_rq *rq, const struct wqe_rq_attr *attr)
{
	if (!wqe_mode_is_plain(&attr->mode) || attr->page_size)
		return WQE_ERR_UNSUPPORTED;
	return wqe_rq_init(&rq->core, attr, 0, 0);
}

/**
 * wqe_mlx4_rq_reset() - empty a receive queue whose QP has gone to RESET
 * @rq: the receive queue.
 *
 * The counters and the doorbell record return to 0.
 */
WQE_API void wqe_mlx4_rq_reset(struct wqe_mlx4_rq *rq)
{
	wqe_rq_restart(&rq->core, 0);
}

/**
 * wqe_mlx4_rq_room() - how much more a receive queue takes
 * @rq: the receive queue.
 *
 * Return: the number of receives that can be posted now.
 */
WQE_API uint32_t wqe_mlx4_rq_room(const struct wqe_mlx4_rq *rq)
{
	return wqe_rq_room(&rq->core);
}

/**
 * wqe_mlx4_recv() - give a receive queue a buffer for one message
 * @rq: the queue.
 * @buffer: from wqe_buffer(), or from wqe_gather() for a scatter list, whose empty entries are
 *	left out. The memory is the adapter's until the receive has completed.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * The adapter learns of it at wqe_mlx4_rq_doorbell().
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_TOO_MANY_SGE; WQE_ERR_RANGE for an entry of 2 GiB or
 * more; WQE_ERR_BAD_INLINE. After an error nothing has changed.
 */
WQE_API int wqe_mlx4_recv(struct wqe_mlx4_rq *rq, struct wqe_payload buffer, uint64_t id)
{
	const struct wqe_receive receive = wqe_receive_into(&buffer, id);

	return wqe_mlx4_rq_post(&rq->core, &receive);
}

/**
 * wqe_mlx4_recv_many() - give a receive queue a buffer for each of many messages
 * @rq: the queue.
 * @buffers: one for each receive. The array is not kept; the memory that it describes is the
 *	adapter's until each receive has completed.
 * @ids: the id of each receive, or NULL for 0.
 * @count: how many there are.
 *
 * The ring gets the same bytes as from wqe_mlx4_recv(). A batch is posted whole or not at all.
 * It uses SIMD where the CPU has it. A multiple of four that ends before the ring costs least.
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_RANGE for a buffer of 2 GiB or more; WQE_ERR_INVALID
 * without @buffers.
 */
WQE_API int wqe_mlx4_recv_many(struct wqe_mlx4_rq *rq, const struct wqe_sge *buffers,
			       const uint64_t *ids, uint32_t count)
{
	if (WQE_LIKELY(wqe_rq_post_row(&rq->core, buffers, ids, count)))
		return 0;
	return wqe_mlx4_rq_post_each(&rq->core, buffers, ids, count);
}

/**
 * wqe_mlx4_post_recv() - check a receive and write its WQE
 * @rq: the receive queue.
 * @wr: the receive. It and its list are read now and not kept; the memory that the list describes
 *	is the adapter's until the receive has completed.
 *
 * @wr has the opcode WQE_OP_RECV, an id and a scatter list, whose empty entries are left out.
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_TOO_MANY_SGE; WQE_ERR_RANGE for an entry of 2 GiB or
 * more; WQE_ERR_BAD_OPCODE, WQE_ERR_BAD_FLAGS or WQE_ERR_BAD_INLINE for what only sends have.
 */
WQE_API int wqe_mlx4_post_recv(struct wqe_mlx4_rq *rq, const struct wqe_wr *wr)
{
	const struct wqe_receive receive = wqe_receive_of(wr);

	return wqe_mlx4_rq_post(&rq->core, &receive);
}

/**
 * wqe_mlx4_rq_doorbell() - let the adapter use the receives posted so far
 * @rq: the receive queue.
 *
 * It stores the doorbell record; no register is involved.
 */
WQE_API void wqe_mlx4_rq_doorbell(struct wqe_mlx4_rq *rq)
{
	wqe_rq_doorbell(&rq->core);
}

/**
 * wqe_mlx4_rq_retire() - free the slot of a completed receive
 * @rq: the receive queue.
 * @done: a completion as it was polled; it gets id, first and count.
 *
 * Sets done->id. Receives complete in the order posted; the CQE does not name them.
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION, which changes nothing: for a send's completion, for a
 * receive that is not outstanding, or for another QP's if the queue was given its QP's number.
 */
WQE_API int wqe_mlx4_rq_retire(struct wqe_mlx4_rq *rq, struct wqe_completion *done)
{
	return wqe_rq_retire_oldest(&rq->core, done);
}

/**
 * wqe_mlx4_srq_init() - set up an SRQ on the caller's ring
 * @srq: the caller's memory for the SRQ.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It links all slots into the free list, so call it before the first receive is posted. The
 * SRQ holds one receive fewer than it has slots.
 *
 * Return: as wqe_mlx4_rq_init().
 */
WQE_API int wqe_mlx4_srq_init(struct wqe_mlx4_srq *srq, const struct wqe_rq_attr *attr)
{
	if (!wqe_mode_is_plain(&attr->mode) || attr->page_size)
		return WQE_ERR_UNSUPPORTED;
	return wqe_srq_init(&srq->core, &srq->slots, attr, 0);
}

/**
 * wqe_mlx4_srq_room() - how much more an SRQ takes
 * @srq: the SRQ.
 *
 * Return: the number of receives that can be posted now.
 */
WQE_API uint32_t wqe_mlx4_srq_room(const struct wqe_mlx4_srq *srq)
{
	return wqe_rq_room(&srq->core);
}

/**
 * wqe_mlx4_srq_recv() - give an SRQ a buffer for one message
 * @srq: the queue.
 * @buffer: from wqe_buffer(), or from wqe_gather() for a scatter list, whose empty entries are
 *	left out. The memory is the adapter's until the receive has completed.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * The adapter learns of it at wqe_mlx4_srq_doorbell().
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_TOO_MANY_SGE; WQE_ERR_RANGE for an entry of 2 GiB or
 * more; WQE_ERR_BAD_INLINE. After an error nothing has changed.
 */
WQE_API int wqe_mlx4_srq_recv(struct wqe_mlx4_srq *srq, struct wqe_payload buffer, uint64_t id)
{
	const struct wqe_receive receive = wqe_receive_into(&buffer, id);

	return wqe_srq_post(&srq->core, &srq->slots, &receive);
}

/**
 * wqe_mlx4_srq_recv_many() - give an SRQ a buffer for each of many messages
 * @srq: the queue.
 * @buffers: one for each receive. The array is not kept; the memory that it describes is the
 *	adapter's until each receive has completed.
 * @ids: the id of each receive, or NULL for 0.
 * @count: how many there are.
 *
 * The ring gets the same bytes as from wqe_mlx4_srq_recv(). A batch is posted whole or not at all.
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_RANGE for a buffer of 2 GiB or more; WQE_ERR_INVALID
 * without @buffers.
 */
WQE_API int wqe_mlx4_srq_recv_many(struct wqe_mlx4_srq *srq, const struct wqe_sge *buffers,
				   const uint64_t *ids, uint32_t count)
{
	return wqe_srq_post_batch(&srq->core, &srq->slots, buffers, ids, count);
}

/**
 * wqe_mlx4_post_srq_recv() - check a receive and write its WQE to an SRQ
 * @srq: the SRQ.
 * @wr: the receive. It and its list are read now and not kept; the memory that the list describes
 *	is the adapter's until the receive has completed.
 *
 * Return: as wqe_mlx4_post_recv().
 */
WQE_API int wqe_mlx4_post_srq_recv(struct wqe_mlx4_srq *srq, const struct wqe_wr *wr)
{
	const struct wqe_receive receive = wqe_receive_of(wr);

	return wqe_srq_post(&srq->core, &srq->slots, &receive);
}

/**
 * wqe_mlx4_srq_doorbell() - let the adapter use the receives posted to an SRQ so far
 * @srq: the SRQ.
 *
 * It stores the doorbell record; no register is involved.
 */
WQE_API void wqe_mlx4_srq_doorbell(struct wqe_mlx4_srq *srq)
{
	wqe_rq_doorbell(&srq->core);
}

/**
 * wqe_mlx4_srq_retire() - put the slot of a completed receive back on the free list
 * @srq: the SRQ.
 * @done: a completion as it was polled; it gets id, first and count.
 *
 * Sets done->id. An SRQ's receives may complete in any order.
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION if it names no outstanding receive of this SRQ; then
 * nothing has changed.
 */
WQE_API int wqe_mlx4_srq_retire(struct wqe_mlx4_srq *srq, struct wqe_completion *done)
{
	return wqe_srq_retire_usual(&srq->core, &srq->slots, done);
}

#endif
