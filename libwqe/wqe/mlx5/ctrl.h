/* SPDX-License-Identifier: MIT */
/* What mlx5's control segment says, in host order. It opens every send WQE. */
#ifndef WQE_MLX5_CTRL_H
#define WQE_MLX5_CTRL_H

#include "../wr.h"
#include "layout.h"

struct wqe_mlx5_ctrl {
	uint32_t opcode;
	uint32_t opmod;
	uint32_t index; /* the producer counter; 16 bits of it are used */
	uint32_t qpn;
	uint32_t ds;
	uint32_t fm_ce_se; /* from wqe_mlx5_modes() */
	uint32_t stream;   /* DC */
	uint32_t imm;
};

/**
 * wqe_mlx5_modes() - the control segment's byte for a request's fences and completion
 * @flags: any enum wqe_flags. Those that the byte has no place for are ignored.
 *
 * The byte holds two numbers, so its values cannot be combined as the flags can.
 *
 * Return: the value for struct wqe_mlx5_ctrl's fm_ce_se.
 */
WQE_API uint32_t wqe_mlx5_modes(uint32_t flags)
{
	const uint32_t both = WQE_FENCE_SMALL | WQE_FENCE_READS;
	uint32_t fence = flags & both, completion = flags & WQE_FIRST_ERROR;

	if (flags & WQE_FENCE_STRONG)
		fence = WQE_MLX5_FENCE_STRONG;
	else if (flags & WQE_FENCE || fence == both)
		fence = WQE_MLX5_FENCE_SMALL_AND_PLAIN;
	if (flags & WQE_RAISE_EVENT)
		completion = WQE_MLX5_SIGNALED_WITH_EVENT;
	else if (flags & WQE_SIGNALED)
		completion = WQE_MLX5_SIGNALED;
	return fence | completion | (flags & WQE_SOLICITED);
}

#endif
