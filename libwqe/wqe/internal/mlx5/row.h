/* SPDX-License-Identifier: MIT */
/*
 * The shortcut of the poll that retires. A busy queue mostly gets a row of completions that are its
 * own, successes, and each for the very next request. The last 8 bytes of such a CQE are known
 * beforehand. So one comparison stands for all that retiring would check, and the queue's counters
 * move once for the whole row.
 */
#ifndef WQE_INTERNAL_MLX5_ROW_H
#define WQE_INTERNAL_MLX5_ROW_H

#include "../cq.h"
#include "../rq.h"
#include "cqe.h"
#include "ring.h"

/* The oldest requests of a queue, each of which takes one slot. */
struct wqe_mlx5_oldest {
	const uint64_t *ids;
	uint32_t mask;
	uint32_t number; /* of the first */
	uint32_t slot;	 /* likewise */
	uint32_t count;
	uint32_t qpn;
	bool are_receives;
};

/* A field of a CQE's last 8 bytes, in its place in their host-order word. */
WQE_INLINE uint64_t wqe_mlx5_end_bits(uint32_t field, uint32_t value)
{
	return (value & WQE_FIELD_MAX(field)) << WQE_FIELD_SHIFT(field, 64);
}

/*
 * Gives the results of as many of the `ready` entries as form such a row, and returns how many
 * that are. The row ends with the CQ's ring and with the queue's, so the index cannot carry.
 */
WQE_INLINE uint32_t wqe_mlx5_take_row(const struct wqe_cq *cq, uint32_t ready,
				      const struct wqe_mlx5_oldest *oldest,
				      struct wqe_result *results)
{
	/* Of receives it takes SENDs, whose two opcodes differ in the lowest bit. */
	const uint32_t opcode = oldest->are_receives ? WQE_MLX5_CQE_RESP_SEND : WQE_MLX5_CQE_REQ;
	const uint64_t known =
		wqe_mlx5_end_bits(WQE_MLX5_CQE_QPN, ~0U) |
		wqe_mlx5_end_bits(WQE_MLX5_CQE_WQE_INDEX, ~0U) |
		wqe_mlx5_end_bits(WQE_MLX5_CQE_FORMAT, ~0U) |
		wqe_mlx5_end_bits(WQE_MLX5_CQE_OPCODE, ~(uint32_t)oldest->are_receives);
	uint64_t expected = wqe_mlx5_end_bits(WQE_MLX5_CQE_QPN, oldest->qpn) |
			    wqe_mlx5_end_bits(WQE_MLX5_CQE_WQE_INDEX, oldest->slot) |
			    wqe_mlx5_end_bits(WQE_MLX5_CQE_OPCODE, opcode);
	const uint32_t to_end = oldest->mask + 1 -
				wqe_max(oldest->number & oldest->mask, oldest->slot & oldest->mask);
	const size_t most = wqe_min(wqe_min(ready, cq->mask + 1 - (cq->index & cq->mask)),
				    wqe_min(oldest->count, to_end));
	const uint64_t *ids = oldest->ids + (oldest->number & oldest->mask);
	const uint8_t *cqe = wqe_cq_flat_entry(cq, cq->index);
	const size_t step = cq->entry_size;
	size_t i = 0;

	for (; i < most;
	     i++, cqe += step, expected += wqe_mlx5_end_bits(WQE_MLX5_CQE_WQE_INDEX, 1)) {
		struct wqe_completion done = WQE_ZEROED;

		if (WQE_UNLIKELY((wqe_get(cqe, WQE_MLX5_CQE_END) ^ expected) & known))
			break;
		if (oldest->are_receives)
			wqe_mlx5_cqe_recv(cqe, &done);
		else
			wqe_mlx5_cqe_send(cqe, &done);
		done.flags = oldest->are_receives ? WQE_COMPLETION_RECV : 0;
		done.id = ids[i];
		done.first = oldest->number + (uint32_t)i;
		done.count = 1;
		wqe_result_of(&done, results++);
	}
	return (uint32_t)i;
}

WQE_INLINE uint32_t wqe_mlx5_retire_sends(const struct wqe_cq *cq, uint32_t ready,
					  struct wqe_sq *sq, struct wqe_result *results)
{
	const struct wqe_mlx5_oldest oldest = {
		sq->ids, sq->mask, sq->tail - sq->skipped, sq->tail, sq->head - sq->tail,
		sq->qpn, false
	};
	const uint32_t taken = sq->ids && sq->skipped == sq->tail_skipped ?
				       wqe_mlx5_take_row(cq, ready, &oldest, results) :
				       0;

	sq->tail += taken;
	return taken;
}

WQE_INLINE uint32_t wqe_mlx5_retire_receives(const struct wqe_cq *cq, uint32_t ready,
					     struct wqe_rq *rq, struct wqe_result *results)
{
	const struct wqe_mlx5_oldest oldest = {
		rq->ids, rq->mask, rq->tail, rq->tail, rq->head - rq->tail, rq->qpn, true
	};
	const uint32_t taken =
		rq->ids && !rq->early ? wqe_mlx5_take_row(cq, ready, &oldest, results) : 0;

	rq->tail += taken;
	rq->limit += taken;
	return taken;
}

#endif
