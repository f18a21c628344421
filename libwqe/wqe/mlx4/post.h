/* SPDX-License-Identifier: MIT */
/* Posting a request that is given as a struct wqe_wr to an mlx4 send queue. */
#ifndef WQE_MLX4_POST_H
#define WQE_MLX4_POST_H

#include "../internal/mlx4/stored.h"
#include "sq.h"

/**
 * wqe_mlx4_post() - check a request and write its WQE to a send queue
 * @sq: the send queue.
 * @wr: the request. It and the lists that it points to are read now and not kept. Inline pieces
 *	are copied. The buffers of its gather entries are never followed, and must not be reused
 *	until the request has completed.
 *
 * The adapter may execute it at once, and is sure to after wqe_mlx4_doorbell().
 *
 * It picks the request's shape and runs the same code as the typed posts. A request that the
 * compiler can see, such as a compound literal, costs about as little as they do; one that lies in
 * memory is posted out of line.
 *
 * Return: 0, or an enum wqe_error that says what is wrong with the request; then no byte of the
 * ring or the queue has changed. WQE_ERR_QUEUE_FULL means that a retry can succeed.
 */
WQE_API int wqe_mlx4_post(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr)
{
	return WQE_IS_LITERAL(wr) ? wqe_mlx4_post_literal(sq, wr) : wqe_mlx4_post_stored(sq, wr);
}

#endif
