/* SPDX-License-Identifier: MIT */
/* An mlx5 completion queue. */
#ifndef WQE_MLX5_CQ_H
#define WQE_MLX5_CQ_H

#include "../internal/mlx5/cq.h"

/* Its members are private. */
struct wqe_mlx5_cq;

/**
 * wqe_mlx5_cq_init() - set up a completion queue on the caller's ring
 * @cq: the caller's memory for the completion queue.
 * @attr: the queue's description. It is not kept, but all that it points to stays the caller's, and
 *	must outlive the queue.
 *
 * It touches neither the ring nor the record, so it suits a CQ that exists already. The caller
 * serialises all calls on one CQ.
 *
 * attr->mode must be the one that the CQ and its receive queues were created with. A compressed CQ
 * must start at an entry that is no part of a session.
 *
 * With attr->page_size, attr->ring is an array of pointers to pages that are aligned to 16 bytes.
 *
 * Return: 0; WQE_ERR_INVALID without a ring, a page or a record, or for an unknown mode;
 * WQE_ERR_GEOMETRY; WQE_ERR_MISALIGNED; WQE_ERR_BAD_FLAGS; WQE_ERR_RANGE; WQE_ERR_RESERVED.
 */
WQE_API int wqe_mlx5_cq_init(struct wqe_mlx5_cq *cq, const struct wqe_cq_attr *attr)
{
	int err = wqe_mlx5_check_mode(&attr->mode);

	if (!err)
		err = wqe_cq_init(&cq->core, attr, wqe_mlx5_cqe_offset(attr->entry_size));
	if (!err)
		wqe_mlx5_cq_start(cq, attr->mode);
	return err;
}

/**
 * wqe_mlx5_cq_clear() - mark every entry of a new ring as empty
 * @cq: the completion queue.
 *
 * Zeroed memory reads as a full CQ. Call this before the ring is given to the adapter.
 */
WQE_API void wqe_mlx5_cq_clear(struct wqe_mlx5_cq *cq)
{
	for (uint32_t i = 0; i <= cq->core.mask; i++)
		wqe_store_field(wqe_cq_entry(&cq->core, i), WQE_MLX5_CQE_OPCODE,
				WQE_MLX5_CQE_INVALID);
	for (uint32_t i = 0; wqe_mlx5_cq_is_enhanced(cq) && i <= cq->core.mask; i++)
		wqe_store_field(wqe_cq_entry(&cq->core, cq->core.index + i), WQE_MLX5_CQE_LAP,
				wqe_mlx5_cq_laps(cq, cq->core.index + i) - 1U);
	wqe_mlx5_cq_start(cq, cq->session.mode);
	wqe_cq_clear(&cq->core, WQE_MLX5_CQE_OWNER);
}

/**
 * wqe_mlx5_poll_many() - take the completions that are ready
 * @cq: the completion queue.
 * @done: the caller's room for @most completions.
 * @most: how many to take at most.
 *
 * Fills up to @most elements of @done, behind one barrier. Pass each to the retire function of
 * its queue. The entries go back to the adapter at once, unless one carries payload: the
 * adapter has then not written the request's buffers, and done->payload stays valid until the
 * next poll, purge or wqe_mlx5_cq_release().
 *
 * A compressed CQ gives one completion for each mini CQE, with a timestamp of 0.
 *
 * Return: the number taken, which may be 0; WQE_ERR_COMPRESSED for a compressed CQE on a CQ without
 * that mode; or WQE_ERR_MALFORMED for a session with an impossible count or title, or strides
 * outside their buffer. An error takes nothing, so each later poll gives it again.
 */
WQE_API int wqe_mlx5_poll_many(struct wqe_mlx5_cq *cq, struct wqe_completion *done, uint32_t most)
{
	const uint8_t *cqe;
	uint32_t count;

	if (wqe_mlx5_poll_prepare(&cq->core))
		return wqe_mlx5_poll_each(cq, done, NULL, most);
	cqe = wqe_cq_flat_entry(&cq->core, cq->core.index);
	count = wqe_mlx5_poll_begin(&cq->core, most);
	for (uint32_t left = count; left; left--, cqe = wqe_cq_next(&cq->core, cqe)) {
		const int err = wqe_mlx5_take(&cq->core, cqe, done++);

		if (WQE_UNLIKELY(err))
			return wqe_mlx5_poll_end(&cq->core, count - left, err);
	}
	return wqe_mlx5_poll_end(&cq->core, count, 0);
}

/**
 * wqe_mlx5_poll() - take one completion, if there is one
 * @cq: the completion queue.
 * @done: gets the completion.
 *
 * Return: as wqe_mlx5_poll_many() with room for one.
 */
WQE_API int wqe_mlx5_poll(struct wqe_mlx5_cq *cq, struct wqe_completion *done)
{
	return wqe_mlx5_poll_many(cq, done, 1);
}

/**
 * wqe_mlx5_poll_retire() - take the completions that are ready, and free what they cover
 * @cq: the completion queue.
 * @sq: the send queue that completes on it, or NULL.
 * @rq: the receive queue that completes on it, or NULL.
 * @srq: the SRQ that completes on it if there is no @rq; otherwise NULL.
 * @results: the caller's room for @most results.
 * @most: how many to take at most.
 *
 * It is wqe_mlx5_poll_many() and the queues' retire functions in one pass, and reads only what a
 * struct wqe_result holds. A failed request is retired like any other: look at each status. If a
 * result has a payload, the adapter has not written the request's buffers: copy it from there
 * before the next poll, purge or wqe_mlx5_cq_release().
 *
 * It stops before another QP's send, and leaves that for wqe_mlx5_poll(). A CQE does not always
 * tell whose receive it is, so every receive on the CQ must be of @rq or @srq.
 *
 * Return: the number taken, which may be 0; or, if it stopped at the first entry,
 * WQE_ERR_BAD_COMPLETION or an error of wqe_mlx5_poll_many().
 */
WQE_API int wqe_mlx5_poll_retire(struct wqe_mlx5_cq *cq, struct wqe_mlx5_sq *sq,
				 struct wqe_mlx5_rq *rq, struct wqe_mlx5_srq *srq,
				 struct wqe_result *results, uint32_t most)
{
	struct wqe_cq *core = &cq->core;
	uint32_t count, taken = 0;

	if (wqe_mlx5_poll_prepare(core))
		return wqe_mlx5_poll_retire_each(cq, sq, rq, srq, results, most);
	count = wqe_mlx5_poll_begin(core, most);
	if (most > 1 && count && rq)
		taken = wqe_mlx5_retire_receives(core, count, &rq->core, results);
	if (most > 1 && count && sq && !taken)
		taken = wqe_mlx5_retire_sends(core, count, &sq->core, results);
	for (const uint8_t *cqe = wqe_cq_flat_entry(core, core->index + taken); taken < count;
	     taken++, cqe = wqe_cq_next(core, cqe)) {
		const int err = wqe_mlx5_take_and_retire(core, cqe, sq, rq, srq, results + taken);

		if (WQE_UNLIKELY(err))
			return wqe_mlx5_poll_end(core, taken, err);
	}
	return wqe_mlx5_poll_end(core, count, 0);
}

/**
 * wqe_mlx5_cq_release() - give back entries whose payload has been read
 * @cq: the completion queue.
 *
 * The next poll does so too. Call this first if you post more before then.
 */
WQE_API void wqe_mlx5_cq_release(struct wqe_mlx5_cq *cq)
{
	wqe_cq_release(&cq->core);
}

/**
 * wqe_mlx5_cq_arm() - ask for an event at the next completion
 * @cq: the completion queue.
 * @solicited_only: whether only a solicited or failed completion is to cause the event.
 *
 * With @solicited_only, at the next solicited or failed one. Poll once more afterwards.
 *
 * Return: 0, WQE_ERR_INVALID if the CQ has no UAR page, or WQE_ERR_REGISTER.
 */
WQE_API int wqe_mlx5_cq_arm(struct wqe_mlx5_cq *cq, bool solicited_only)
{
	uint32_t bits = wqe_cq_arm_bits(&cq->core,
					solicited_only ? WQE_MLX5_ARM_SOLICITED : WQE_MLX5_ARM_ANY);
	uint32_t index = wqe_cq_record_index(&cq->core);

	return wqe_cq_arm(&cq->core, bits | index, bits | index, cq->core.cqn);
}

/**
 * wqe_mlx5_cq_event() - tell the CQ that its event has arrived
 * @cq: the completion queue.
 *
 * Call it once for each event. The adapter ignores an arming that repeats the last sequence number.
 */
WQE_API void wqe_mlx5_cq_event(struct wqe_mlx5_cq *cq)
{
	cq->core.arm_sequence++;
}

/**
 * wqe_mlx5_cq_purge() - remove the completions of a QP that was reset or destroyed
 * @cq: the completion queue.
 * @qpn: the QP's number.
 * @srq: the SRQ that the QP received from, or NULL.
 *
 * The others keep their order. If the QP received from an SRQ, pass it as @srq, and the slots of
 * the removed receives are freed; otherwise NULL.
 *
 * Return: the number removed; or, with none removed, WQE_ERR_COMPRESSED, or WQE_ERR_MALFORMED for
 * an impossible session.
 */
WQE_API int wqe_mlx5_cq_purge(struct wqe_mlx5_cq *cq, uint32_t qpn, struct wqe_mlx5_srq *srq)
{
	return wqe_mlx5_cq_purge_by(cq, false, qpn, srq);
}

/**
 * wqe_mlx5_cq_purge_user_index() - remove the completions that have a user index
 * @cq: the completion queue.
 * @user_index: the user index that the QP was created with.
 * @srq: the SRQ that the QP received from, or NULL.
 *
 * For a raw QP's receives, whose CQEs hold a flow tag in place of the QP number.
 *
 * Return: as wqe_mlx5_cq_purge().
 */
WQE_API int wqe_mlx5_cq_purge_user_index(struct wqe_mlx5_cq *cq, uint32_t user_index,
					 struct wqe_mlx5_srq *srq)
{
	return wqe_mlx5_cq_purge_by(cq, true, user_index, srq);
}

#endif
