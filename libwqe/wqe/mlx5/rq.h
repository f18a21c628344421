/* SPDX-License-Identifier: MIT */
/* mlx5's receive queues and SRQs. */
#ifndef WQE_MLX5_RQ_H
#define WQE_MLX5_RQ_H

#include "../internal/mlx5/rq.h"

/* Their members are private. */
struct wqe_mlx5_rq;
struct wqe_mlx5_srq;

/**
 * wqe_mlx5_rq_init() - set up a receive queue on the caller's ring
 * @rq: the caller's memory for the receive queue.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It sets the doorbell record to attr->index and leaves the ring as it is. With
 * WQE_QUEUE_SIGNATURE the first 16 bytes of each slot hold the signature.
 *
 * A striding queue has slots of 32 bytes or more, and no signatures. Each of its receives is one
 * buffer that holds all the strides; a shorter one is refused with WQE_ERR_NO_SPACE.
 *
 * With attr->page_size, attr->ring is an array of pointers to pages that are aligned to 16 bytes.
 *
 * Return: 0; WQE_ERR_INVALID without a ring, a page or a record, or for an unknown mode;
 * WQE_ERR_GEOMETRY; WQE_ERR_MISALIGNED; WQE_ERR_BAD_FLAGS; WQE_ERR_RANGE; WQE_ERR_RESERVED.
 */
WQE_API int wqe_mlx5_rq_init(struct wqe_mlx5_rq *rq, const struct wqe_rq_attr *attr)
{
	const int err = wqe_mlx5_check_mode(&attr->mode);

	if (err)
		return err;
	if (wqe_is_striding(&attr->mode))
		return wqe_mlx5_striding_init(&rq->core, attr);
	return wqe_rq_init(&rq->core, attr, WQE_QUEUE_SIGNATURE,
			   attr->flags & WQE_QUEUE_SIGNATURE ? WQE_UNIT : 0);
}

/**
 * wqe_mlx5_rq_reset() - empty a receive queue whose QP has gone to RESET
 * @rq: the receive queue.
 *
 * The counters and the doorbell record return to 0.
 */
WQE_API void wqe_mlx5_rq_reset(struct wqe_mlx5_rq *rq)
{
	wqe_rq_restart(&rq->core, 0);
}

/**
 * wqe_mlx5_rq_room() - how much more a receive queue takes
 * @rq: the receive queue.
 *
 * Return: the number of receives that can be posted now.
 */
WQE_API uint32_t wqe_mlx5_rq_room(const struct wqe_mlx5_rq *rq)
{
	return wqe_rq_room(&rq->core);
}

/**
 * wqe_mlx5_recv() - give a receive queue a buffer for one message
 * @rq: the queue.
 * @buffer: from wqe_buffer(), or from wqe_gather() for a scatter list, whose empty entries are
 *	left out. The memory is the adapter's until the receive has completed.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * The adapter learns of it at wqe_mlx5_rq_doorbell().
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_TOO_MANY_SGE; WQE_ERR_RANGE for an entry of 2 GiB or
 * more; WQE_ERR_BAD_INLINE. After an error nothing has changed.
 */
WQE_API int wqe_mlx5_recv(struct wqe_mlx5_rq *rq, struct wqe_payload buffer, uint64_t id)
{
	const struct wqe_receive receive = wqe_receive_into(&buffer, id);

	return wqe_mlx5_rq_post(&rq->core, &receive);
}

/**
 * wqe_mlx5_recv_many() - give a receive queue a buffer for each of many messages
 * @rq: the queue.
 * @buffers: one for each receive. The array is not kept; the memory that it describes is the
 *	adapter's until each receive has completed.
 * @ids: the id of each receive, or NULL for 0.
 * @count: how many there are.
 *
 * The ring gets the same bytes as from wqe_mlx5_recv(). A batch is posted whole or not at all.
 * It uses SIMD where the CPU has it. A multiple of four that ends before the ring costs least.
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_RANGE for a buffer of 2 GiB or more; WQE_ERR_INVALID
 * without @buffers.
 */
WQE_API int wqe_mlx5_recv_many(struct wqe_mlx5_rq *rq, const struct wqe_sge *buffers,
			       const uint64_t *ids, uint32_t count)
{
	if (WQE_LIKELY(wqe_rq_post_row(&rq->core, buffers, ids, count)))
		return 0;
	return wqe_mlx5_rq_post_each(&rq->core, buffers, ids, count);
}

/**
 * wqe_mlx5_post_recv() - check a receive and write its WQE
 * @rq: the receive queue.
 * @wr: the receive. It and its list are read now and not kept; the memory that the list describes
 *	is the adapter's until the receive has completed.
 *
 * @wr has the opcode WQE_OP_RECV, an id and a scatter list, whose empty entries are left out.
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_TOO_MANY_SGE; WQE_ERR_RANGE for an entry of 2 GiB or
 * more; WQE_ERR_BAD_OPCODE, WQE_ERR_BAD_FLAGS or WQE_ERR_BAD_INLINE for what only sends have.
 */
WQE_API int wqe_mlx5_post_recv(struct wqe_mlx5_rq *rq, const struct wqe_wr *wr)
{
	const struct wqe_receive receive = wqe_receive_of(wr);

	return wqe_mlx5_rq_post(&rq->core, &receive);
}

/**
 * wqe_mlx5_rq_doorbell() - let the adapter use the receives posted so far
 * @rq: the receive queue.
 *
 * It stores the doorbell record; no register is involved. On a raw QP, wait until RTR.
 */
WQE_API void wqe_mlx5_rq_doorbell(struct wqe_mlx5_rq *rq)
{
	wqe_rq_doorbell(&rq->core);
}

/**
 * wqe_mlx5_rq_retire() - free the slot of a completed receive
 * @rq: the receive queue.
 * @done: a completion as it was polled; it gets id, first and count.
 *
 * Sets done->id. It goes by the CQE's index, so it is right in out-of-order mode too; there a
 * slot is free only once all before it are, since slots are reused in turn. An index below the
 * depth is taken for a slot on any lap, so such a completion, given twice, may retire its
 * successor.
 *
 * On a striding queue, retire every completion, fillers too, in order. Each gets the id of the
 * buffer that it lies in, and WQE_COMPLETION_MORE unless that buffer is now the caller's again.
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION, which changes nothing: for a send's completion, for a
 * receive that is not outstanding, for another QP's if the queue was given its QP's number, or
 * for strides that are used up already.
 */
WQE_API int wqe_mlx5_rq_retire(struct wqe_mlx5_rq *rq, struct wqe_completion *done)
{
	return wqe_mlx5_rq_retire_named(&rq->core, done);
}

/**
 * wqe_mlx5_srq_init() - set up an SRQ on the caller's ring
 * @srq: the caller's memory for the SRQ.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It links all slots into the free list, so call it before the first receive is posted. The
 * SRQ holds one receive fewer than it has slots.
 *
 * With WQE_QUEUE_CYCLIC the links never change: the slots are filled in the ring's order, and all
 * of them can be. That suits an SRQ that was created as a cyclic one, and one created as a list.
 *
 * Return: as wqe_mlx5_rq_init(); WQE_ERR_UNSUPPORTED for a striding mode.
 */
WQE_API int wqe_mlx5_srq_init(struct wqe_mlx5_srq *srq, const struct wqe_rq_attr *attr)
{
	const int err = wqe_mlx5_check_mode(&attr->mode);

	if (err || wqe_is_striding(&attr->mode))
		return err ? err : (int)WQE_ERR_UNSUPPORTED;
	return wqe_srq_init(&srq->core, &srq->slots, attr, WQE_QUEUE_CYCLIC);
}

/**
 * wqe_mlx5_srq_room() - how much more an SRQ takes
 * @srq: the SRQ.
 *
 * Return: the number of receives that can be posted now.
 */
WQE_API uint32_t wqe_mlx5_srq_room(const struct wqe_mlx5_srq *srq)
{
	return wqe_rq_room(&srq->core);
}

/**
 * wqe_mlx5_srq_recv() - give an SRQ a buffer for one message
 * @srq: the queue.
 * @buffer: from wqe_buffer(), or from wqe_gather() for a scatter list, whose empty entries are
 *	left out. The memory is the adapter's until the receive has completed.
 * @id: any value; the completion gives it back if the queue keeps ids.
 *
 * The adapter learns of it at wqe_mlx5_srq_doorbell().
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_TOO_MANY_SGE; WQE_ERR_RANGE for an entry of 2 GiB or
 * more; WQE_ERR_BAD_INLINE. After an error nothing has changed.
 */
WQE_API int wqe_mlx5_srq_recv(struct wqe_mlx5_srq *srq, struct wqe_payload buffer, uint64_t id)
{
	const struct wqe_receive receive = wqe_receive_into(&buffer, id);

	return wqe_srq_post(&srq->core, &srq->slots, &receive);
}

/**
 * wqe_mlx5_srq_recv_many() - give an SRQ a buffer for each of many messages
 * @srq: the queue.
 * @buffers: one for each receive. The array is not kept; the memory that it describes is the
 *	adapter's until each receive has completed.
 * @ids: the id of each receive, or NULL for 0.
 * @count: how many there are.
 *
 * The ring gets the same bytes as from wqe_mlx5_srq_recv(). A batch is posted whole or not at all.
 *
 * Return: 0; WQE_ERR_QUEUE_FULL; WQE_ERR_RANGE for a buffer of 2 GiB or more; WQE_ERR_INVALID
 * without @buffers.
 */
WQE_API int wqe_mlx5_srq_recv_many(struct wqe_mlx5_srq *srq, const struct wqe_sge *buffers,
				   const uint64_t *ids, uint32_t count)
{
	return wqe_srq_post_batch(&srq->core, &srq->slots, buffers, ids, count);
}

/**
 * wqe_mlx5_post_srq_recv() - check a receive and write its WQE to an SRQ
 * @srq: the SRQ.
 * @wr: the receive. It and its list are read now and not kept; the memory that the list describes
 *	is the adapter's until the receive has completed.
 *
 * Return: as wqe_mlx5_post_recv().
 */
WQE_API int wqe_mlx5_post_srq_recv(struct wqe_mlx5_srq *srq, const struct wqe_wr *wr)
{
	const struct wqe_receive receive = wqe_receive_of(wr);

	return wqe_srq_post(&srq->core, &srq->slots, &receive);
}

/**
 * wqe_mlx5_srq_doorbell() - let the adapter use the receives posted to an SRQ so far
 * @srq: the SRQ.
 *
 * It stores the doorbell record; no register is involved. On a cyclic SRQ the record is one less
 * than the count of receives, so expect the newest to be used only after another has followed it.
 */
WQE_API void wqe_mlx5_srq_doorbell(struct wqe_mlx5_srq *srq)
{
	wqe_srq_doorbell(&srq->core, &srq->slots);
}

/**
 * wqe_mlx5_srq_retire() - free the slot of a completed receive of an SRQ
 * @srq: the SRQ.
 * @done: a completion as it was polled; it gets id, first and count.
 *
 * Sets done->id. An SRQ's receives may complete in any order. On a cyclic SRQ a slot is free only
 * once all before it are. There an index below the depth is taken for a slot on any lap, as by
 * wqe_mlx5_rq_retire().
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION if it names no outstanding receive of this SRQ; then
 * nothing has changed.
 */
WQE_API int wqe_mlx5_srq_retire(struct wqe_mlx5_srq *srq, struct wqe_completion *done)
{
	if (WQE_LIKELY(!wqe_srq_retire_usual(&srq->core, &srq->slots, done)))
		return 0;
	return wqe_mlx5_srq_retire_any(srq, done);
}

#endif
