/* SPDX-License-Identifier: MIT */
/* Polling an mlx5 CQ on which tags are matched, or whose QPs use keys with signatures. */
#ifndef WQE_MLX5_EVENT_H
#define WQE_MLX5_EVENT_H

#include "cq.h"

/**
 * wqe_mlx5_poll_events() - take the completions that are ready, with what they say of tags and keys
 * @cq: the completion queue.
 * @done: the caller's room for @most completions.
 * @events: the caller's room for as many events, one for each completion.
 * @most: how many to take at most.
 *
 * Poll the CQ of a tag-matching SRQ only so: the other polls take a match for an ordinary receive.
 * A completion without WQE_COMPLETION_OTHER is retired as usual. With it, one for an operation on
 * the list goes to wqe_mlx5_tag_retire(), and a match or a signature error retires nothing.
 *
 * Return: as wqe_mlx5_poll_many().
 */
WQE_API int wqe_mlx5_poll_events(struct wqe_mlx5_cq *cq, struct wqe_completion *done,
				 struct wqe_event *events, uint32_t most)
{
	wqe_mlx5_poll_prepare(&cq->core);
	for (uint32_t i = 0; i < most; i++) {
		const uint8_t *cqe;
		const int found = wqe_mlx5_cq_next(cq, NULL, &cqe, &done[i]);

		if (found <= 0)
			return wqe_mlx5_cq_finish(cq, i, found);
		wqe_mlx5_read_event(cqe, &done[i], &events[i]);
		cq->core.held |= done[i].payload != NULL;
		wqe_mlx5_cq_consume(cq, cqe);
	}
	return wqe_mlx5_cq_finish(cq, most, 0);
}

/**
 * wqe_mlx5_tag_retire() - free what the completion of an operation on a list of tags covers
 * @sq: the send queue that the SRQ's operations are posted to, and nothing else.
 * @done: a completion from wqe_mlx5_poll_events(); it gets id, first and count.
 *
 * Such a CQE names no WQE: it belongs to the oldest operation that asked for one. Otherwise this is
 * wqe_mlx5_sq_retire(), which takes the completions of operations that failed.
 *
 * Return: 0, or WQE_ERR_BAD_COMPLETION if that operation is of another kind, or there is none.
 */
WQE_API int wqe_mlx5_tag_retire(struct wqe_mlx5_sq *sq, struct wqe_completion *done)
{
	/* By WQE_MLX5_TAG_OPCODE */
	const enum wqe_op ops[] = { WQE_OP_TAG_SYNC, WQE_OP_TAG_ADD, WQE_OP_TAG_REMOVE };
	struct wqe_sq *core = &sq->core;

	for (uint32_t at = core->tail; at != core->head; at++) {
		const uint8_t *wqe = wqe_mlx5_block(sq, at);
		const uint32_t opcode = (uint32_t)wqe_get(wqe + WQE_UNIT, WQE_MLX5_TAG_OPCODE);
		struct wqe_completion named = WQE_ZEROED;
		int err;

		if (wqe_get(wqe, WQE_MLX5_CTRL_OPCODE) != WQE_MLX5_OPCODE_TAG_MATCHING)
			break;
		if (!wqe_get(wqe + WQE_UNIT, WQE_MLX5_TAG_SIGNALED))
			continue;
		if (opcode > WQE_MLX5_TAG_REMOVE || ops[opcode] != done->op ||
		    !(done->flags & WQE_COMPLETION_OTHER))
			break;
		named.qpn = core->qpn;
		named.wqe_index = (uint16_t)at;
		err = wqe_mlx5_sq_retire(sq, &named);
		done->id = named.id;
		done->first = named.first;
		done->count = named.count;
		return err;
	}
	return WQE_ERR_BAD_COMPLETION;
}

#endif
