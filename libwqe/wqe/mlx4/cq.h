/* SPDX-License-Identifier: MIT */
/* An mlx4 completion queue. */
#ifndef WQE_MLX4_CQ_H
#define WQE_MLX4_CQ_H

#include "../internal/mlx4/cq.h"

/* Its members are private. */
struct wqe_mlx4_cq;

/**
 * wqe_mlx4_cq_init() - set up a completion queue on the caller's ring
 * @cq: the caller's memory for the completion queue.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It touches neither the ring nor the record, so it suits a CQ that exists already. The caller
 * serialises all calls on one CQ.
 *
 * Return: 0; WQE_ERR_INVALID without a ring or a record; WQE_ERR_GEOMETRY; WQE_ERR_MISALIGNED;
 * WQE_ERR_BAD_FLAGS; WQE_ERR_RANGE; WQE_ERR_RESERVED; WQE_ERR_UNSUPPORTED for any attr->mode, or
 * for pages.
 */
WQE_API int wqe_mlx4_cq_init(struct wqe_mlx4_cq *cq, const struct wqe_cq_attr *attr)
{
	int err;

	if (!wqe_mode_is_plain(&attr->mode) || attr->page_size)
		return WQE_ERR_UNSUPPORTED;
	err = wqe_cq_init(&cq->core, attr, wqe_mlx4_cqe_offset(attr->entry_size));
	if (!err)
		cq->core.arm_sequence = 1;
	return err;
}

/**
 * wqe_mlx4_cq_clear() - mark every entry of a new ring as empty
 * @cq: the completion queue.
 *
 * Zeroed memory reads as a full CQ. Call this before the ring is given to the adapter.
 */
WQE_API void wqe_mlx4_cq_clear(struct wqe_mlx4_cq *cq)
{
	wqe_cq_clear(&cq->core, WQE_MLX4_CQE_OWNER);
}

/**
 * wqe_mlx4_poll_many() - take the completions that are ready
 * @cq: the completion queue.
 * @done: the caller's room for @most completions.
 * @most: how many to take at most.
 *
 * Fills up to @most elements of @done, behind one barrier. Pass each to the retire function of
 * its queue. The entries go back to the adapter at once.
 *
 * Return: the number taken, which may be 0.
 */
WQE_API int wqe_mlx4_poll_many(struct wqe_mlx4_cq *cq, struct wqe_completion *done, uint32_t most)
{
	const uint8_t *cqe = wqe_cq_flat_entry(&cq->core, cq->core.index);
	const uint32_t count = wqe_mlx4_poll_begin(&cq->core, most);

	for (uint32_t left = count; left; left--, done++, cqe = wqe_cq_next(&cq->core, cqe)) {
		wqe_completion_clear(done);
		wqe_mlx4_cqe_read(cqe, cq->core.timestamps, cq->core.ethernet, done);
	}
	return wqe_mlx4_poll_end(&cq->core, count, 0);
}

/**
 * wqe_mlx4_poll() - take one completion, if there is one
 * @cq: the completion queue.
 * @done: gets the completion.
 *
 * Return: as wqe_mlx4_poll_many() with room for one.
 */
WQE_API int wqe_mlx4_poll(struct wqe_mlx4_cq *cq, struct wqe_completion *done)
{
	return wqe_mlx4_poll_many(cq, done, 1);
}

/**
 * wqe_mlx4_poll_retire() - take the completions that are ready, and free what they cover
 * @cq: the completion queue.
 * @sq: the send queue that completes on it, or NULL.
 * @rq: the receive queue that completes on it, or NULL.
 * @srq: the SRQ that completes on it if there is no @rq; otherwise NULL.
 * @results: the caller's room for @most results.
 * @most: how many to take at most.
 *
 * It is wqe_mlx4_poll_many() and the queues' retire functions in one pass, and reads only what a
 * struct wqe_result holds. A failed request is retired like any other: look at each status.
 *
 * It stops before another QP's send, and leaves that for wqe_mlx4_poll(). A CQE does not always
 * tell whose receive it is, so every receive on the CQ must be of @rq or @srq.
 *
 * Return: the number taken, which may be 0; or, if it stopped at the first entry,
 * WQE_ERR_BAD_COMPLETION.
 */
WQE_API int wqe_mlx4_poll_retire(struct wqe_mlx4_cq *cq, struct wqe_mlx4_sq *sq,
				 struct wqe_mlx4_rq *rq, struct wqe_mlx4_srq *srq,
				 struct wqe_result *results, uint32_t most)
{
	const uint8_t *cqe = wqe_cq_flat_entry(&cq->core, cq->core.index);
	const uint32_t count = wqe_mlx4_poll_begin(&cq->core, most);

	for (uint32_t left = count; left; left--, cqe = wqe_cq_next(&cq->core, cqe)) {
		const int err = wqe_mlx4_take_and_retire(&cq->core, cqe, sq, rq, srq, results++);

		if (WQE_UNLIKELY(err))
			return wqe_mlx4_poll_end(&cq->core, count - left, err);
	}
	return wqe_mlx4_poll_end(&cq->core, count, 0);
}

/**
 * wqe_mlx4_cq_arm() - ask for an event at the next completion
 * @cq: the completion queue.
 * @solicited_only: whether only a solicited or failed completion is to cause the event.
 *
 * With @solicited_only, at the next solicited or failed one. Poll once more afterwards.
 *
 * Return: 0, WQE_ERR_INVALID if the CQ has no UAR page, or WQE_ERR_REGISTER.
 */
WQE_API int wqe_mlx4_cq_arm(struct wqe_mlx4_cq *cq, bool solicited_only)
{
	uint32_t bits = wqe_cq_arm_bits(&cq->core,
					solicited_only ? WQE_MLX4_ARM_SOLICITED : WQE_MLX4_ARM_ANY);
	uint32_t index = wqe_cq_record_index(&cq->core);

	return wqe_cq_arm(&cq->core, bits | index, bits | cq->core.cqn, index);
}

/**
 * wqe_mlx4_cq_event() - tell the CQ that its event has arrived
 * @cq: the completion queue.
 *
 * Call it once for each event. The adapter ignores an arming that repeats the last sequence number.
 */
WQE_API void wqe_mlx4_cq_event(struct wqe_mlx4_cq *cq)
{
	cq->core.arm_sequence++;
}

/**
 * wqe_mlx4_cq_purge() - remove the completions of a QP that was reset or destroyed
 * @cq: the completion queue.
 * @qpn: the QP's number.
 * @srq: the SRQ that the QP received from, or NULL.
 *
 * The others keep their order. If the QP received from an SRQ, pass it as @srq, and the slots of
 * the removed receives are freed; otherwise NULL.
 *
 * Return: the number removed.
 */
WQE_API int wqe_mlx4_cq_purge(struct wqe_mlx4_cq *cq, uint32_t qpn, struct wqe_mlx4_srq *srq)
{
	const struct wqe_purge purge = {
		wqe_mlx4_cq_parse,	 WQE_MLX4_CQE_OWNER,	  qpn, false,
		srq ? &srq->core : NULL, srq ? &srq->slots : NULL
	};

	return wqe_cq_purge(&cq->core, wqe_mlx4_cq_ready(&cq->core, cq->core.mask + 1), &purge);
}

#endif
