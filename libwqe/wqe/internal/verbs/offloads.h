/* SPDX-License-Identifier: MIT */
/*
 * Private: asking the mlx5 provider about copies, signatures and encryption.
 *
 * Their members of struct mlx5dv_context came with rdma-core 36 and 37, and no macro tells whether
 * a header has them. That structure only grows at its end, so its end is stated here, and these
 * headers still build with an older rdma-core. An older provider leaves the members as zeros.
 */
#ifndef WQE_INTERNAL_VERBS_OFFLOADS_H
#define WQE_INTERNAL_VERBS_OFFLOADS_H

#include <infiniband/mlx5dv.h>

#include "device.h"

enum {
	WQE_MLX5_DV_ASK_SIGNATURES = 1 << 10,
	WQE_MLX5_DV_ASK_COPY = 1 << 12,
	WQE_MLX5_DV_ASK_CRYPTO = 1 << 13,
};

/* The lowest bit is how providers before rdma-core 44 tell of single blocks. */
enum { WQE_MLX5_DV_XTS_ONE_BLOCK = 1 << 0 | 1 << 1, WQE_MLX5_DV_XTS_MANY_BLOCKS = 1 << 2 };

struct wqe_mlx5_dv_offloads {
	uint8_t earlier[offsetof(struct mlx5dv_context, hca_core_clock)];
	void *hca_core_clock;
	uint8_t num_lag_ports;
	struct {
		uint64_t block_sizes;
		uint32_t kinds;
		uint16_t t10dif_guards, crcs;
	} signatures;
	uint8_t dci_streams[2];
	size_t max_copy;
	struct {
		uint16_t failed_selftests;
		uint8_t engines, import_methods, log_max_deks;
		uint32_t flags;
	} crypto;
};

/* The provider asks the firmware through DEVX. Where that is not allowed, it tells of none. */
WQE_HOST_INLINE int wqe_mlx5_learn_offloads(struct wqe_device *device)
{
	union {
		struct mlx5dv_context dv;
		struct wqe_mlx5_dv_offloads told;
	} answer;
	const struct wqe_mlx5_dv_offloads *told = &answer.told;
	int result;

	WQE_MEMSET(&answer, 0, sizeof(answer));
	answer.dv.comp_mask =
		WQE_MLX5_DV_ASK_SIGNATURES | WQE_MLX5_DV_ASK_COPY | WQE_MLX5_DV_ASK_CRYPTO;
	result = mlx5dv_query_device(device->context, &answer.dv);
	if (result)
		return wqe_verbs_failure(result);
	if (told->signatures.kinds)
		device->caps |= WQE_CAP_BLOCK_SIGNATURE;
	if (told->crypto.engines & WQE_MLX5_DV_XTS_MANY_BLOCKS)
		device->caps |= WQE_CAP_CRYPTO;
	else if (told->crypto.engines & WQE_MLX5_DV_XTS_ONE_BLOCK)
		device->caps |= WQE_CAP_CRYPTO_ONE_BLOCK;
	device->max_copy =
		told->max_copy < WQE_MAX_MESSAGE ? (uint32_t)told->max_copy : WQE_MAX_MESSAGE;
	return 0;
}

/*
 * A card may copy only on a QP that was created with MLX5DV_QP_EX_WITH_MEMCPY. Verbs tells no more
 * of that than whether the QP was created with a list of operations.
 */
WQE_HOST_INLINE void wqe_mlx5_learn_copy(struct wqe_sq_attr *attr, const struct wqe_device *device,
					 struct ibv_qp *qp)
{
	attr->max_copy = device->max_copy;
	if (device->max_copy && ibv_qp_to_qp_ex(qp))
		attr->caps |= WQE_CAP_COPY;
}

#endif
