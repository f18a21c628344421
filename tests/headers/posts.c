// SPDX-License-Identifier: MIT
/* Posts whose lengths and counts only the caller knows, so that an optimiser might warn. */
#include <string.h>
#include <wqe/mlx5/shared.h>
#include <wqe/wqe.h>

#define DEFINE_SEND(family)                                                                        \
	int family##_send(struct wqe_##family##_sq *sq, size_t length);                            \
	int family##_send(struct wqe_##family##_sq *sq, size_t length)                             \
	{                                                                                          \
		const char text[4] = "hi";                                                         \
		const struct wqe_piece piece = { text, length };                                   \
		struct wqe_wr wr;                                                                  \
                                                                                                   \
		memset(&wr, 0, sizeof(wr));                                                        \
		wr.op = WQE_OP_SEND;                                                               \
		wr.pieces = &piece;                                                                \
		wr.num_pieces = 1;                                                                 \
		if (wqe_##family##_write(sq, wqe_inline(text, length), wqe_remote_at(8, 1), 0, 0)) \
			return -1;                                                                 \
		return wqe_##family##_post(sq, &wr);                                               \
	}

#define DEFINE_GATHER(family)                                                             \
	int family##_gather(struct wqe_##family##_sq *sq, uint64_t addr, uint32_t count); \
	int family##_gather(struct wqe_##family##_sq *sq, uint64_t addr, uint32_t count)  \
	{                                                                                 \
		const struct wqe_sge two[] = { { addr, 8, 1 }, { addr + 64, 8, 1 } };     \
		struct wqe_wr wr;                                                         \
                                                                                          \
		memset(&wr, 0, sizeof(wr));                                               \
		wr.op = WQE_OP_SEND;                                                      \
		wr.sg = two;                                                              \
		wr.num_sge = count;                                                       \
		if (wqe_##family##_send(sq, wqe_gather(two, count), 0, 0))                \
			return -1;                                                        \
		return wqe_##family##_post(sq, &wr);                                      \
	}

DEFINE_SEND(mlx4)
DEFINE_SEND(mlx5)
DEFINE_GATHER(mlx4)
DEFINE_GATHER(mlx5)

int shared_many(struct wqe_mlx5_shared *q, struct wqe_producer *me, const struct wqe_wr *wrs,
		uint32_t count);
int shared_many(struct wqe_mlx5_shared *q, struct wqe_producer *me, const struct wqe_wr *wrs,
		uint32_t count)
{
	return wqe_mlx5_shared_post_many(q, me, wrs, count);
}
