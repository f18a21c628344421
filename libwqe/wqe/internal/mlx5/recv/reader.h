/* SPDX-License-Identifier: MIT */
/*
 * Reading an mlx5 CQ one completion at a time, in any mode. Looking at the next one and taking it
 * are two steps, so that a caller may leave one that it cannot use.
 */
#ifndef WQE_INTERNAL_MLX5_RECV_READER_H
#define WQE_INTERNAL_MLX5_RECV_READER_H

#include "../../purge.h"
#include "session.h"
#include "striding.h"

struct wqe_mlx5_cq {
	struct wqe_cq core;
	struct wqe_mlx5_session session;
	uint32_t lap_shift; /* from the consumer index to the count of laps */
	uint32_t rewritten; /* the next entries are what a purge left, and so no titles */
};

WQE_INLINE void wqe_mlx5_cq_start(struct wqe_mlx5_cq *cq, struct wqe_recv_mode mode)
{
	WQE_MEMSET(&cq->session, 0, sizeof(cq->session));
	cq->session.mode = mode;
	cq->lap_shift = wqe_log2(cq->core.mask + 1);
	cq->rewritten = 0;
}

WQE_INLINE uint32_t wqe_mlx5_cq_ready(const struct wqe_cq *cq, uint32_t most)
{
	return wqe_cq_ready(cq, most, WQE_MLX5_CQE_OWNER,
			    wqe_bits32(WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_INVALID));
}

WQE_INLINE bool wqe_mlx5_cq_is_enhanced(const struct wqe_mlx5_cq *cq)
{
	return cq->session.mode.compression == WQE_COMPRESSION_ENHANCED;
}

WQE_INLINE uint8_t wqe_mlx5_cq_laps(const struct wqe_mlx5_cq *cq, uint32_t index)
{
	return (uint8_t)(index >> cq->lap_shift);
}

/* Whether the adapter has written the consumer's entry. */
WQE_INLINE bool wqe_mlx5_cq_has_entry(const struct wqe_mlx5_cq *cq, const uint8_t *cqe)
{
	const uint32_t owner =
		wqe_bits32(WQE_MLX5_CQE_OWNER, wqe_cq_lap(&cq->core, cq->core.index));

	if (!wqe_mlx5_cq_is_enhanced(cq))
		return wqe_cqe_is_written(cqe, WQE_MLX5_CQE_OWNER, owner,
					  wqe_bits32(WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_INVALID));
	return *(const volatile uint8_t *)(cqe + WQE_FIELD_OFFSET(WQE_MLX5_CQE_LAP)) ==
	       wqe_mlx5_cq_laps(cq, cq->core.index);
}

/* Copies out the array of mini CQEs that starts with the completion at `index`, if one does. */
WQE_INLINE void wqe_mlx5_cq_fetch_minis(struct wqe_mlx5_cq *cq, uint32_t index)
{
	uint32_t distance;

	if (wqe_mlx5_session_needs_minis(&cq->session, &distance))
		WQE_MEMCPY(cq->session.minis, wqe_cq_entry(&cq->core, index + distance),
			   WQE_MLX5_CQE_SIZE);
}

/*
 * Sets *cqe to the full CQE of the next completion, until the next call. Returns 1, 0 if there is
 * none, or an error. A session may not count more than `most`.
 */
WQE_OUTLINE int wqe_mlx5_cq_peek(struct wqe_mlx5_cq *cq, uint32_t most, const uint8_t **cqe)
{
	struct wqe_mlx5_session *session = &cq->session;

	*cqe = wqe_cq_entry(&cq->core, cq->core.index);
	if (!wqe_mlx5_session_is_open(session)) {
		if (!wqe_mlx5_cq_has_entry(cq, *cqe))
			return 0;
		WQE_BARRIER_FROM_DEVICE();
		if (!wqe_mlx5_cqe_is_compressed(*cqe) || !session->mode.compression)
			return 1;
		if (!wqe_mlx5_session_open(session, *cqe, most))
			return WQE_ERR_MALFORMED;
	}
	wqe_mlx5_cq_fetch_minis(cq, cq->core.index);
	*cqe = wqe_mlx5_session_expand(session);
	return 1;
}

/* Moves past the completion that wqe_mlx5_cq_peek() gave, without a store to the ring. */
WQE_INLINE void wqe_mlx5_cq_step(struct wqe_mlx5_cq *cq, const uint8_t *cqe)
{
	if (wqe_mlx5_session_is_open(&cq->session))
		wqe_mlx5_session_step(&cq->session);
	else if (cq->rewritten)
		cq->rewritten--;
	else if (wqe_mlx5_cq_is_enhanced(cq))
		wqe_mlx5_session_keep_title(&cq->session, cqe);
	cq->core.index++;
}

/*
 * A session's slots after its first hold mini CQEs or old bytes, and must not look new on the next
 * lap. With enhanced compression that is a danger only after 255 laps without a write.
 */
WQE_INLINE void wqe_mlx5_cq_void(const struct wqe_mlx5_cq *cq, uint32_t index)
{
	uint8_t *slot = wqe_cq_entry(&cq->core, index);
	const uint8_t laps = wqe_mlx5_cq_laps(cq, index);

	if (!wqe_mlx5_cq_is_enhanced(cq))
		wqe_store_field(slot, WQE_MLX5_CQE_OP_OWN,
				wqe_bits32(WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_INVALID));
	else if (wqe_get(slot, WQE_MLX5_CQE_LAP) == (uint8_t)(laps + 1))
		wqe_store_field(slot, WQE_MLX5_CQE_LAP, laps);
}

/* Takes the completion that wqe_mlx5_cq_peek() gave. */
WQE_INLINE void wqe_mlx5_cq_consume(struct wqe_mlx5_cq *cq, const uint8_t *cqe)
{
	if (wqe_mlx5_session_is_open(&cq->session) && cq->session.taken)
		wqe_mlx5_cq_void(cq, cq->core.index);
	wqe_mlx5_cq_step(cq, cqe);
}

/* The most that a session can count. `rq` is the one queue that completes on the CQ, or NULL. */
WQE_INLINE uint32_t wqe_mlx5_longest_session(const struct wqe_mlx5_cq *cq, const struct wqe_rq *rq)
{
	uint64_t posted;

	if (!rq)
		return cq->core.mask + 1;
	/* A plain queue's buffer counts as one stride. */
	posted = ((uint64_t)(rq->head - rq->tail) << rq->mode.log_strides) - rq->strides_used;
	return posted <= cq->core.mask ? (uint32_t)posted : cq->core.mask + 1;
}

/* wqe_mlx5_cq_peek(), which also reads the completion. `rq` is as above. */
WQE_INLINE int wqe_mlx5_cq_next(struct wqe_mlx5_cq *cq, const struct wqe_rq *rq,
				const uint8_t **cqe, struct wqe_completion *done)
{
	const struct wqe_recv_mode *mode = &cq->session.mode;
	const int found = wqe_mlx5_cq_peek(cq, wqe_mlx5_longest_session(cq, rq), cqe);
	int err;

	if (found <= 0)
		return found;
	err = wqe_mlx5_cqe_read(*cqe, cq->core.cqe_offset, done);
	if (err)
		return err;
	if (wqe_is_striding(mode) && done->flags & WQE_COMPLETION_RECV &&
	    !wqe_mlx5_cqe_strides(mode, *cqe, done))
		return WQE_ERR_MALFORMED;
	return 1;
}

/* Ends a poll that consumed `taken` completions, and stopped at `err`. */
WQE_INLINE int wqe_mlx5_cq_finish(struct wqe_mlx5_cq *cq, uint32_t taken, int err)
{
	if (!taken)
		return err;
	/* A slot must be voided before the adapter may write it again. */
	WQE_BARRIER_TO_DEVICE();
	if (!cq->core.held)
		wqe_cq_give_back(&cq->core);
	return (int)taken;
}

/* How many completions are ready, or an error. It walks a copy, and so takes none. */
WQE_INLINE int wqe_mlx5_cq_count(const struct wqe_mlx5_cq *cq)
{
	const uint32_t depth = cq->core.mask + 1;
	struct wqe_mlx5_cq walk = *cq;
	uint32_t count = 0;

	for (; count < depth; count++) {
		const uint8_t *cqe;
		const int found = wqe_mlx5_cq_peek(&walk, depth - count, &cqe);

		if (found <= 0)
			return found ? found : (int)count;
		wqe_mlx5_cq_step(&walk, cqe);
	}
	return (int)count;
}

/* Gives each of the `ready` completions a full CQE in its own slot. They stay to be polled. */
WQE_INLINE void wqe_mlx5_cq_rewrite(struct wqe_mlx5_cq *cq, uint32_t ready)
{
	for (uint32_t i = 0; i < ready; i++) {
		uint8_t *slot = wqe_cq_entry(&cq->core, cq->core.index);
		const uint8_t *cqe;

		wqe_mlx5_cq_peek(cq, ready - i, &cqe);
		if (cqe != slot) {
			wqe_store_fixed(slot, cqe, WQE_MLX5_CQE_SIZE);
			wqe_store_field(slot, WQE_MLX5_CQE_OWNER,
					wqe_cq_lap(&cq->core, cq->core.index));
			wqe_store_field(slot, WQE_MLX5_CQE_LAP,
					wqe_mlx5_cq_laps(cq, cq->core.index));
		}
		wqe_mlx5_cq_step(cq, cqe);
	}
	cq->core.index -= ready;
}

/* For any CQ. A session cannot lose one of its completions, so this first undoes all compression.
 */
WQE_COLD int wqe_mlx5_cq_purge_any(struct wqe_mlx5_cq *cq, const struct wqe_purge *purge)
{
	const int ready = wqe_mlx5_cq_count(cq);
	int removed;

	if (ready < 0)
		return ready;
	wqe_mlx5_cq_rewrite(cq, (uint32_t)ready);
	removed = wqe_cq_purge(&cq->core, (uint32_t)ready, purge);
	if (!wqe_mlx5_cq_is_enhanced(cq))
		return removed;
	cq->rewritten = (uint32_t)(ready - removed);
	/* Like the owner bit, the count of laps belongs to the place. */
	for (uint32_t at = cq->core.index; at != cq->core.index + cq->rewritten; at++)
		wqe_store_field(wqe_cq_entry(&cq->core, at), WQE_MLX5_CQE_LAP,
				wqe_mlx5_cq_laps(cq, at));
	return removed;
}

#endif
