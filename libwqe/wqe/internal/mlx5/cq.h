/* SPDX-License-Identifier: MIT */
/* The steps that the ways of polling and purging an mlx5 CQ share. */
#ifndef WQE_INTERNAL_MLX5_CQ_H
#define WQE_INTERNAL_MLX5_CQ_H

#include "../../mlx5/cqe.h"
#include "../../mlx5/rq.h"
#include "../../mlx5/sq.h"
#include "recv/event.h"
#include "recv/packet.h"
#include "recv/reader.h"
#include "row.h"

/* Gives back what the last poll held. Returns whether the CQ must be read one entry at a time. */
WQE_INLINE bool wqe_mlx5_poll_prepare(struct wqe_cq *cq)
{
	if (WQE_LIKELY(!wqe_cq_is_unusual(cq)))
		return false;
	if (cq->held)
		wqe_cq_release(cq);
	return cq->singly;
}

/* Starts a poll. Returns how many entries may be read, after the barrier that makes them whole. */
WQE_INLINE uint32_t wqe_mlx5_poll_begin(const struct wqe_cq *cq, uint32_t most)
{
	const uint32_t count = wqe_mlx5_cq_ready(cq, most);

	if (count)
		WQE_BARRIER_FROM_DEVICE();
	return count;
}

/* Ends a poll that took `taken` entries, and stopped at one that gave `err`. */
WQE_INLINE int wqe_mlx5_poll_end(struct wqe_cq *cq, uint32_t taken, int err)
{
	if (!taken)
		return err;
	cq->index += taken;
	if (WQE_LIKELY(!cq->held))
		wqe_cq_give_back(cq);
	return (int)taken;
}

WQE_INLINE int wqe_mlx5_take(struct wqe_cq *cq, const uint8_t *cqe, struct wqe_completion *done)
{
	if (wqe_mlx5_cqe_is_plain_send(cqe)) {
		wqe_completion_clear(done);
		wqe_mlx5_cqe_send(cqe, done);
	} else if (WQE_LIKELY(wqe_mlx5_cqe_is_plain_recv(cqe))) {
		wqe_completion_clear(done);
		wqe_mlx5_cqe_recv(cqe, done);
	} else {
		const int err = wqe_mlx5_cqe_read(cqe, cq->cqe_offset, done);

		/* An entry with payload is kept from the adapter until the caller has had it. */
		cq->held |= !err && done->payload;
		return err;
	}
	return 0;
}

/* Retires a completion on the queue that it belongs to, and gives its result. */
WQE_INLINE int wqe_mlx5_retire_on(struct wqe_mlx5_sq *sq, struct wqe_mlx5_rq *rq,
				  struct wqe_mlx5_srq *srq, struct wqe_completion *done,
				  struct wqe_result *result)
{
	int err = WQE_ERR_BAD_COMPLETION;

	if (!(done->flags & WQE_COMPLETION_RECV))
		err = sq ? wqe_mlx5_sq_retire(sq, done) : err;
	else if (rq || srq)
		err = rq ? wqe_mlx5_rq_retire(rq, done) : wqe_mlx5_srq_retire(srq, done);
	if (WQE_LIKELY(!err))
		wqe_result_of(done, result);
	return err;
}

WQE_OUTLINE int wqe_mlx5_take_and_retire_any(struct wqe_cq *cq, const uint8_t *cqe,
					     struct wqe_mlx5_sq *sq, struct wqe_mlx5_rq *rq,
					     struct wqe_mlx5_srq *srq, struct wqe_result *result)
{
	struct wqe_completion done;
	int err = wqe_mlx5_cqe_read(cqe, cq->cqe_offset, &done);

	if (!err)
		err = wqe_mlx5_retire_on(sq, rq, srq, &done, result);
	cq->held |= !err && done.payload;
	return err;
}

/* A plain receive on an SRQ that may be cyclic, or in pages. */
WQE_OUTLINE int wqe_mlx5_take_from_any_srq(const uint8_t *cqe, struct wqe_mlx5_srq *srq,
					   struct wqe_result *result)
{
	struct wqe_completion done = WQE_ZEROED;

	wqe_mlx5_cqe_recv(cqe, &done);
	done.flags = WQE_COMPLETION_RECV;
	if (wqe_srq_retire(&srq->core, &srq->slots, &done))
		return WQE_ERR_BAD_COMPLETION;
	wqe_result_of(&done, result);
	return 0;
}

/* The completion is a local here, so what the result leaves out is never read from the CQE. */
WQE_INLINE int wqe_mlx5_take_and_retire(struct wqe_cq *cq, const uint8_t *cqe,
					struct wqe_mlx5_sq *sq, struct wqe_mlx5_rq *rq,
					struct wqe_mlx5_srq *srq, struct wqe_result *result)
{
	struct wqe_completion done = WQE_ZEROED;

	if (sq && WQE_LIKELY(wqe_mlx5_cqe_is_plain_send(cqe))) {
		wqe_mlx5_cqe_send(cqe, &done);
		return wqe_mlx5_retire_on(sq, NULL, NULL, &done, result);
	}
	if ((rq || srq) && WQE_LIKELY(wqe_mlx5_cqe_is_plain_recv(cqe))) {
		wqe_mlx5_cqe_recv(cqe, &done);
		done.flags = WQE_COMPLETION_RECV;
		if (rq)
			return wqe_mlx5_retire_on(NULL, rq, NULL, &done, result);
		if (WQE_UNLIKELY(wqe_srq_retire_usual(&srq->core, &srq->slots, &done)))
			return wqe_mlx5_take_from_any_srq(cqe, srq, result);
		wqe_result_of(&done, result);
		return 0;
	}
	return wqe_mlx5_take_and_retire_any(cq, cqe, sq, rq, srq, result);
}

/* The poll for a CQ in any mode, or in pages. `infos` may be NULL. */
WQE_OUTLINE int wqe_mlx5_poll_each(struct wqe_mlx5_cq *cq, struct wqe_completion *done,
				   struct wqe_packet_info *infos, uint32_t most)
{
	for (uint32_t i = 0; i < most; i++) {
		const uint8_t *cqe;
		const int found = wqe_mlx5_cq_next(cq, NULL, &cqe, &done[i]);

		if (found <= 0)
			return wqe_mlx5_cq_finish(cq, i, found);
		if (infos)
			wqe_mlx5_packet_info(cqe, &done[i], &infos[i]);
		cq->core.held |= done[i].payload != NULL;
		wqe_mlx5_cq_consume(cq, cqe);
	}
	return wqe_mlx5_cq_finish(cq, most, 0);
}

/* Likewise the poll that retires. */
WQE_OUTLINE int wqe_mlx5_poll_retire_each(struct wqe_mlx5_cq *cq, struct wqe_mlx5_sq *sq,
					  struct wqe_mlx5_rq *rq, struct wqe_mlx5_srq *srq,
					  struct wqe_result *results, uint32_t most)
{
	for (uint32_t i = 0; i < most; i++) {
		struct wqe_completion done;
		const uint8_t *cqe;
		const int found = wqe_mlx5_cq_next(cq, rq && !sq ? &rq->core : NULL, &cqe, &done);

		if (found <= 0)
			return wqe_mlx5_cq_finish(cq, i, found);
		if (wqe_mlx5_retire_on(sq, rq, srq, &done, &results[i]))
			return wqe_mlx5_cq_finish(cq, i, WQE_ERR_BAD_COMPLETION);
		results[i].flags |= done.flags & (WQE_COMPLETION_FILLER | WQE_COMPLETION_MORE);
		if (done.strides)
			results[i].offset = done.offset;
		cq->core.held |= done.payload != NULL;
		wqe_mlx5_cq_consume(cq, cqe);
	}
	return wqe_mlx5_cq_finish(cq, most, 0);
}

WQE_COLD int wqe_mlx5_cq_parse(const struct wqe_cq *cq, const uint8_t *cqe,
			       struct wqe_completion *done)
{
	const int err = wqe_mlx5_cqe_parse(cqe - cq->cqe_offset, cq->entry_size, done);

	/* Such a message went to the tag's buffer, and has no slot of the SRQ to free. */
	if (!err && wqe_mlx5_is_match(wqe_mlx5_tag_event(cqe)))
		done->flags &= ~(uint32_t)WQE_COMPLETION_RECV;
	return err;
}

WQE_INLINE int wqe_mlx5_cq_purge_by(struct wqe_mlx5_cq *cq, bool by_user_index, uint32_t number,
				    struct wqe_mlx5_srq *srq)
{
	const struct wqe_purge purge = {
		wqe_mlx5_cq_parse, WQE_MLX5_CQE_OWNER,	    number,
		by_user_index,	   srq ? &srq->core : NULL, srq ? &srq->slots : NULL
	};

	if (cq->core.singly)
		return wqe_mlx5_cq_purge_any(cq, &purge);
	return wqe_cq_purge(&cq->core, wqe_mlx5_cq_ready(&cq->core, cq->core.mask + 1), &purge);
}

#endif
