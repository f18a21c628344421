/* SPDX-License-Identifier: MIT */
/*
 * Posting to a shared queue: check, reserve, write, mark. The checks and the encoder are those of
 * the typed posts. Start reading at wqe_mlx5_shared_submit().
 */
#ifndef WQE_INTERNAL_MLX5_SHARED_POST_H
#define WQE_INTERNAL_MLX5_SHARED_POST_H

#include "../../send/request.h"
#include "../local/stateless.h"
#include "../message.h"
#include "wait.h"

/* Blocks from `start` on that are the caller's, unless there is a failure. */
struct wqe_mlx5_run {
	uint64_t start;
	uint64_t failure;
};

WQE_INLINE bool wqe_mlx5_shared_has_room(const struct wqe_mlx5_shared *q, uint64_t end)
{
	return end <= wqe_sync_load(&q->done) + q->core.capacity;
}

WQE_INLINE bool wqe_mlx5_is_pending(uint64_t failure)
{
	return failure == wqe_mlx5_failure(WQE_ERR_PENDING, WQE_STATUS_SUCCESS, 0);
}

/* Takes the blocks first, and then waits until the adapter has finished with them. */
WQE_INLINE struct wqe_mlx5_run
wqe_mlx5_shared_reserve(struct wqe_mlx5_shared *q, const struct wqe_producer *me, uint32_t blocks)
{
	struct wqe_mlx5_run run = { wqe_sync_take(&q->reserved, blocks), 0 };

	if (WQE_LIKELY(wqe_mlx5_shared_has_room(q, run.start + blocks)))
		return run;
	run.failure = wqe_mlx5_shared_await(q, run.start + blocks, q->core.capacity, me->wait,
					    me->context);
	/* Blocks cannot be given back, and nothing behind the hole could ever be rung. */
	if (wqe_mlx5_is_pending(run.failure)) {
		run.failure = wqe_mlx5_failure(WQE_ERR_FAILED, WQE_STATUS_GENERAL, 0);
		wqe_mlx5_shared_fail(q, run.failure);
	}
	return run;
}

/* Takes the blocks only if they are free. */
WQE_INLINE struct wqe_mlx5_run wqe_mlx5_shared_try_reserve(struct wqe_mlx5_shared *q,
							   uint32_t blocks)
{
	struct wqe_mlx5_run run = { 0, 0 };
	uint64_t seen = wqe_sync_load(&q->reserved);

	do {
		run.start = seen;
		if (WQE_UNLIKELY(!wqe_mlx5_shared_has_room(q, run.start + blocks)))
			run.failure = wqe_mlx5_shared_await(q, run.start + blocks, q->core.capacity,
							    NULL, NULL);
		if (WQE_UNLIKELY(run.failure))
			break;
		seen = wqe_sync_replace(&q->reserved, run.start, run.start + blocks);
	} while (seen != run.start);
	if (wqe_mlx5_is_pending(run.failure))
		run.failure = wqe_mlx5_failure(WQE_ERR_QUEUE_FULL, WQE_STATUS_SUCCESS, 0);
	return run;
}

/* One reservation for all of me->lanes, which the first of them makes. */
WQE_INLINE struct wqe_mlx5_run wqe_mlx5_shared_reserve_together(struct wqe_mlx5_shared *q,
								const struct wqe_producer *me,
								uint32_t blocks)
{
	struct wqe_mlx5_run run = { 0, 0 };

	if (WQE_UNLIKELY(blocks > q->core.capacity / 2))
		run.failure = wqe_mlx5_failure(WQE_ERR_GEOMETRY, WQE_STATUS_SUCCESS, 0);
	else if (wqe_lanes_lead(me->lanes))
		run = me->wait ? wqe_mlx5_shared_reserve(q, me, blocks) :
				 wqe_mlx5_shared_try_reserve(q, blocks);
	wqe_lanes_meet(me->lanes);
	run.start = wqe_lanes_share(me->lanes, run.start);
	run.failure = wqe_lanes_share(me->lanes, run.failure);
	return run;
}

/* Writes the WQE of a checked message, of `size` bytes, from block `start` on. */
WQE_INLINE void wqe_mlx5_shared_put(const struct wqe_mlx5_shared *q, const struct wqe_message *m,
				    uint32_t size, uint64_t start)
{
	const uint64_t end = start + wqe_mlx5_blocks(size);
	struct wqe_mlx5_cursor cursor = { q->core.ring, (size_t)start * WQE_BLOCK,
					  (size_t)q->core.mask * WQE_BLOCK + WQE_BLOCK - 1 };
	struct wqe_mlx5_ctrl ctrl = wqe_mlx5_ctrl_of(m);

	if (size <= WQE_BLOCK)
		cursor = wqe_mlx5_flat(wqe_mlx5_shared_block(q, start), 0);
	if (!wqe_is_message(m->op))
		wqe_mlx5_name_local(&ctrl, m->op);
	if (WQE_UNLIKELY(m->flags & WQE_MODE_FLAGS))
		ctrl.fm_ce_se = wqe_mlx5_modes(m->flags);
	ctrl.index = (uint32_t)start;
	ctrl.ds = size / WQE_UNIT;
	/* No producer knows what the others signal, yet only a CQE makes room. */
	ctrl.fm_ce_se |=
		(start ^ end) >= q->signal_interval ? (uint32_t)WQE_SIGNALED : q->core.signal;
	wqe_mlx5_put_ctrl((uint8_t *)wqe_mlx5_next(&cursor), &ctrl, q->bell.qpn_bits);
	if (!wqe_is_message(m->op)) {
		wqe_mlx5_put_stateless(&cursor, m);
		return;
	}
	wqe_mlx5_put_destination(&cursor, m);
	wqe_mlx5_put_operands(&cursor, m);
}

/* Marks the run of me->lanes as ready. */
WQE_INLINE void wqe_mlx5_shared_publish(struct wqe_mlx5_shared *q, const struct wqe_producer *me,
					uint64_t start, uint64_t end)
{
	/* Another thread may ring for these WQEs, and its barrier would not cover them. */
	WQE_BARRIER_TO_DEVICE();
	wqe_lanes_meet(me->lanes);
	if (wqe_lanes_lead(me->lanes))
		wqe_sync_store(wqe_mlx5_shared_mark(q, start), end);
	/* Or a lane that rings next might come before the mark. */
	wqe_lanes_meet(me->lanes);
}

/*
 * Posts a message of `size` bytes, in which the checks have found `err`. A lane whose message is
 * refused still goes through here, with no blocks, since the other lanes wait for it.
 */
WQE_INLINE int wqe_mlx5_shared_submit(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				      const struct wqe_message *m, uint32_t size, int err)
{
	const uint32_t blocks = err ? 0 : wqe_mlx5_blocks(size);
	uint32_t before;
	const uint32_t total = wqe_lanes_sum(me->lanes, blocks, &before);
	struct wqe_mlx5_run run;

	if (WQE_UNLIKELY(!total))
		return err;
	run = wqe_mlx5_shared_reserve_together(q, me, total);
	if (WQE_UNLIKELY(run.failure))
		return err ? err : wqe_mlx5_tell_failure(me, run.failure);
	if (WQE_LIKELY(!err)) {
		wqe_mlx5_shared_put(q, m, size, run.start + before);
		me->ticket = run.start + before + blocks;
	}
	wqe_mlx5_shared_publish(q, me, run.start, run.start + total);
	return err;
}

/* The checks of the typed posts. Sets *size, the WQE's. */
WQE_INLINE int wqe_mlx5_shared_check(const struct wqe_sq *core, struct wqe_message *m,
				     uint32_t *size)
{
	int err = wqe_check_message(core, m);

	if (WQE_LIKELY(!err))
		err = wqe_mlx5_size_message(core, m, size);
	if (WQE_LIKELY(!err) && WQE_UNLIKELY(*size > core->max_wqe_size))
		err = WQE_ERR_WQE_TOO_LARGE;
	return WQE_UNLIKELY(err) ? wqe_refusal(core, m->op, err) : 0;
}

/* The same for a request, which it reads into *m. */
WQE_INLINE int wqe_mlx5_shared_read_request(const struct wqe_sq *core, const struct wqe_wr *wr,
					    struct wqe_message *m, uint32_t *size)
{
	int err;

	*size = 0;
	if (!wqe_is_message(wr->op)) {
		err = wqe_read_local(core, wr, m);
		if (err)
			return err;
		*size = wqe_mlx5_local_form(m->op).ds * WQE_UNIT;
		return *size > core->max_wqe_size ? WQE_ERR_WQE_TOO_LARGE :
						    wqe_mlx5_check_stateless(core, m);
	}
	*m = wqe_message_of(wr, wr->op, core->transport);
	err = wqe_check_request(wr, m);
	return WQE_UNLIKELY(err) ? err : wqe_mlx5_shared_check(core, m, size);
}

/*
 * The same for a usual WRITE or READ of one buffer, so that the other branches of the checks and of
 * the encoder fold. It is false for any other request, good or bad.
 */
WQE_INLINE bool wqe_mlx5_shared_read_usual(const struct wqe_sq *core, const struct wqe_wr *wr,
					   struct wqe_message *m, uint32_t *size)
{
	*size = 0;
	if ((wr->op != WQE_OP_WRITE && wr->op != WQE_OP_READ) || !wqe_has_lists(wr, 0, 1))
		return false;
	*m = wqe_message_with(wr, wqe_write_or_read(wr), WQE_TRANSPORT_CONNECTED, 0, 1);
	m->usual = true;
	return !wqe_check_request(wr, m) && !wqe_mlx5_shared_check(core, m, size);
}

/* Checks a request, and sets *size. */
WQE_INLINE int wqe_mlx5_shared_size_request(const struct wqe_sq *core, const struct wqe_wr *wr,
					    uint32_t *size)
{
	struct wqe_message m;

	if (WQE_LIKELY(wqe_mlx5_shared_read_usual(core, wr, &m, size)))
		return 0;
	return wqe_mlx5_shared_read_request(core, wr, &m, size);
}

/* Writes the WQE of a request that has passed that, from block `start` on. Returns its end. */
WQE_INLINE uint64_t wqe_mlx5_shared_put_request(const struct wqe_mlx5_shared *q,
						const struct wqe_wr *wr, uint64_t start)
{
	struct wqe_message m;
	uint32_t size;

	/* Each branch has its own call of the encoder, so that the first folds for its shape. */
	if (WQE_LIKELY(wqe_mlx5_shared_read_usual(&q->core, wr, &m, &size))) {
		wqe_mlx5_shared_put(q, &m, size, start);
	} else {
		wqe_mlx5_shared_read_request(&q->core, wr, &m, &size);
		wqe_mlx5_shared_put(q, &m, size, start);
	}
	return start + wqe_mlx5_blocks(size);
}

WQE_INLINE int wqe_mlx5_shared_post_message(struct wqe_mlx5_shared *q, struct wqe_producer *me,
					    struct wqe_message *m)
{
	uint32_t size = 0;
	const int err = wqe_mlx5_shared_check(&q->core, m, &size);

	return wqe_mlx5_shared_submit(q, me, m, size, err);
}

#endif
