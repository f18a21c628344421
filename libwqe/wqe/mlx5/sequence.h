/* SPDX-License-Identifier: MIT */
/* mlx5 requests that belong together, and are posted whole or not at all. */
#ifndef WQE_MLX5_SEQUENCE_H
#define WQE_MLX5_SEQUENCE_H

#include "../internal/mlx5/local/post.h"
#include "sq.h"

/**
 * wqe_mlx5_post_sequence() - post several requests that send nothing, or none of them
 * @sq: the send queue.
 * @wrs: the requests, as for wqe_mlx5_post(). They must not change during the call.
 * @count: how many they are.
 *
 * For a WAIT and the SEND_ENABLE behind it, say, or the pieces of a key's new pages. Each stays a
 * request of its own, with its own id.
 *
 * Return: as wqe_mlx5_post(), for the first request that is refused; WQE_ERR_BAD_OPCODE for one
 * that sends; WQE_ERR_GEOMETRY if even an empty queue could not hold them all.
 */
WQE_API int wqe_mlx5_post_sequence(struct wqe_mlx5_sq *sq, const struct wqe_wr *wrs, uint32_t count)
{
	return count && !wrs ? WQE_ERR_INVALID : wqe_mlx5_post_locals(sq, wrs, count);
}

/**
 * wqe_mlx5_configure_key() - configure an indirect key, and start its running signatures
 * @sq: the send queue of an RC QP.
 * @config: the configuration. It and all that it points to are read now and not kept.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: as for wqe_mlx5_send(). Every WQE gets the fences, and only the last a CQE.
 *
 * Posts WQE_OP_CONFIGURE_KEY, and then a WQE_OP_SET_PSV for each side of config->signature that
 * has a guard: up to three requests, all with @id. A queue that signals everything does so for
 * each SET_PSV. The next request waits until the key is ready.
 *
 * Return: as wqe_mlx5_post_sequence().
 */
WQE_API int wqe_mlx5_configure_key(struct wqe_mlx5_sq *sq, const struct wqe_key_config *config,
				   uint64_t id, uint32_t flags)
{
	return wqe_mlx5_post_key(sq, config, id, flags);
}

#endif
