/* SPDX-License-Identifier: MIT */
/* What mlx5 adds to a burst: each control segment holds its own index. */
#ifndef WQE_INTERNAL_MLX5_BURST_H
#define WQE_INTERNAL_MLX5_BURST_H

#include "../../mlx5/sq.h"
#include "../send/burst.h"
#include "typed.h"

/* The core is the queue's first member. */
WQE_INLINE struct wqe_mlx5_sq *wqe_mlx5_sq_of(struct wqe_sq *core)
{
	return (struct wqe_mlx5_sq *)(void *)core;
}

/* Posts a plain burst that wqe_sq_run_room() allows. */
WQE_INLINE void wqe_mlx5_post_run(struct wqe_sq *core, const struct wqe_burst *burst)
{
	struct wqe_mlx5_sq *sq = wqe_mlx5_sq_of(core);
	const uint32_t head = core->head, flags = burst->flags | core->signal;
	struct wqe_run run;

	wqe_run_init(&run, core, burst);
	run.ctrl[0] = sq->qpn_bits;
	wqe_put(run.ctrl, WQE_MLX5_CTRL_INDEX, (uint16_t)head);
	wqe_put(run.ctrl, WQE_MLX5_CTRL_OPCODE, wqe_common_opcode(burst->op));
	wqe_put(run.ctrl, WQE_CTRL_DS, wqe_burst_ds(burst->op));
	wqe_put(run.ctrl, WQE_MLX5_CTRL_FM_CE_SE, flags);
	/* The index cannot carry into the opcode modifier, since a run ends with the ring. */
	wqe_put(&run.step, WQE_MLX5_CTRL_INDEX, 1);
	run.wqe = wqe_mlx5_head_block(sq);
	run.stride = WQE_BLOCK;
	sq->last = run.wqe + (size_t)(run.count - 1) * WQE_BLOCK;
	core->head = head + run.count;
	wqe_run_write(core->simd, &run);
	wqe_store_field(sq->last, WQE_MLX5_CTRL_FM_CE_SE, flags | burst->last_flags);
}

WQE_OUTLINE void wqe_mlx5_post_part(struct wqe_sq *core, const struct wqe_burst *part)
{
	wqe_mlx5_post_run(core, part);
}

WQE_OUTLINE int wqe_mlx5_post_first(struct wqe_sq *core, const struct wqe_burst *burst)
{
	struct wqe_atomic atomic;
	struct wqe_message m = wqe_burst_message(burst, &atomic);

	return wqe_mlx5_post_message(wqe_mlx5_sq_of(core), &m);
}

WQE_OUTLINE void wqe_mlx5_burst_set_limit(struct wqe_sq *core)
{
	wqe_mlx5_set_limit(wqe_mlx5_sq_of(core));
}

WQE_OUTLINE int wqe_mlx5_burst_in_parts(struct wqe_mlx5_sq *sq, const struct wqe_burst *burst)
{
	static const struct wqe_burst_ops ops = { wqe_mlx5_burst_set_limit, wqe_mlx5_post_part,
						  wqe_mlx5_post_first };

	return wqe_burst_in_parts(&sq->core, burst, wqe_mlx5_sq_room(sq), &ops);
}

#endif
