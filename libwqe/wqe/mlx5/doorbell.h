/* SPDX-License-Identifier: MIT */
/* Telling an mlx5 adapter of new send WQEs. */
#ifndef WQE_MLX5_DOORBELL_H
#define WQE_MLX5_DOORBELL_H

#include "../internal/mlx5/doorbell.h"
#include "sq.h"

/**
 * wqe_mlx5_doorbell_plain() - ring for all that was posted, never by BlueFlame
 * @sq: the send queue.
 *
 * Return: as wqe_mlx5_doorbell().
 */
WQE_API int wqe_mlx5_doorbell_plain(struct wqe_mlx5_sq *sq)
{
	if (WQE_UNLIKELY(sq->core.head == sq->core.rung))
		return 0;
	return wqe_mlx5_ring(sq, WQE_MLX5_DOORBELL_SIZE);
}

/**
 * wqe_mlx5_doorbell() - ring for all that was posted since the last doorbell
 * @sq: the send queue.
 *
 * Updates the doorbell record and writes the register. A lone WQE that fits half the register
 * is copied there whole (BlueFlame), which saves the adapter fetching it. Queues that share a
 * register must ring under one lock.
 *
 * Return: 0, also if nothing was posted; or WQE_ERR_REGISTER, after which the requests stay
 * posted and the call may be repeated.
 */
WQE_API int wqe_mlx5_doorbell(struct wqe_mlx5_sq *sq)
{
	const uint32_t size = wqe_mlx5_blueflame_size(sq);

	if (size == WQE_BLOCK)
		return wqe_mlx5_ring(sq, WQE_BLOCK);
	return size ? wqe_mlx5_ring_long(sq, size) : wqe_mlx5_doorbell_plain(sq);
}

/**
 * wqe_mlx5_uses_blueflame() - tell how the next doorbell will go
 * @sq: the send queue.
 *
 * Return: true if wqe_mlx5_doorbell() would now copy a WQE to the register.
 */
WQE_API bool wqe_mlx5_uses_blueflame(const struct wqe_mlx5_sq *sq)
{
	return wqe_mlx5_blueflame_size(sq) != 0;
}

#endif
