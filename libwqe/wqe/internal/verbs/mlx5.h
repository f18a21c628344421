/* SPDX-License-Identifier: MIT */
/* Private: what the mlx5 provider tells about its device and queues. */
#ifndef WQE_INTERNAL_VERBS_MLX5_H
#define WQE_INTERNAL_VERBS_MLX5_H

#include <stdlib.h>

#include <infiniband/mlx5dv.h>

#include "../../mlx5.h"
#include "adopt.h"
#include "offloads.h"
#include "probe.h"

WQE_HOST_INLINE int wqe_mlx5_query_dv(struct ibv_context *context, uint64_t wanted,
				      struct mlx5dv_context *attr)
{
	int result;

	WQE_MEMSET(attr, 0, sizeof(*attr));
	attr->comp_mask = wanted;
	result = mlx5dv_query_device(context, attr);
	return result ? wqe_verbs_failure(result) : 0;
}

/* The enum wqe_caps for raw Ethernet. What the provider does not know, it leaves as zeros. */
WQE_HOST_INLINE uint32_t wqe_mlx5_ethernet_caps(const struct mlx5dv_context *dv)
{
	const uint32_t parser = dv->sw_parsing_caps.sw_parsing_offloads;
	uint32_t caps = dv->tunnel_offloads_caps ? WQE_CAP_TUNNELS : 0;

	if (dv->flags & MLX5DV_CONTEXT_FLAGS_ENHANCED_MPW)
		caps |= WQE_CAP_MULTI_PACKET;
	if (parser & MLX5DV_SW_PARSING && parser & MLX5DV_SW_PARSING_CSUM)
		caps |= WQE_CAP_PARSER;
	if (parser & MLX5DV_SW_PARSING && parser & MLX5DV_SW_PARSING_LSO)
		caps |= WQE_CAP_PARSER_TSO;
	return caps;
}

WQE_HOST_INLINE int wqe_mlx5_dv_init(struct mlx5dv_obj *object, uint64_t type)
{
	int result = mlx5dv_init_obj(object, type);

	return result ? wqe_verbs_failure(result) : 0;
}

WQE_HOST_INLINE int wqe_mlx5_dv_qp(struct mlx5dv_qp *dv, struct ibv_qp *qp)
{
	struct mlx5dv_obj object;

	WQE_MEMSET(dv, 0, sizeof(*dv));
	object.qp.in = qp;
	object.qp.out = dv;
	return wqe_mlx5_dv_init(&object, MLX5DV_OBJ_QP);
}

/* All null regions of a device have one key. Making one involves no system call. */
WQE_HOST_INLINE void wqe_mlx5_learn_null_lkey(struct wqe_device *device, struct ibv_pd *pd)
{
	struct ibv_mr *mr = pd ? ibv_alloc_null_mr(pd) : NULL;

	if (mr) {
		device->null_lkey = mr->lkey;
		ibv_dereg_mr(mr);
	}
}

/* The provider creates a signed QP exactly when this variable exists. */
WQE_HOST_INLINE uint32_t wqe_mlx5_verbs_signature(void)
{
	return getenv("MLX5_QP_SIGNATURE") ? WQE_QUEUE_SIGNATURE : 0;
}

/* The format's bit in a device's capabilities; 0 for those that verbs cannot ask for. */
WQE_HOST_INLINE uint32_t wqe_mlx5_dv_mini_cqe(uint32_t format)
{
	if (format == WQE_MINI_CQE_HASH)
		return MLX5DV_CQE_RES_FORMAT_HASH;
	if (format == WQE_MINI_CQE_CHECKSUM)
		return MLX5DV_CQE_RES_FORMAT_CSUM;
	return format == WQE_MINI_CQE_CHECKSUM_STRIDE ? MLX5DV_CQE_RES_FORMAT_CSUM_STRIDX : 0;
}

/* Refuses a mode that verbs cannot have given a queue on this device. */
WQE_HOST_INLINE int wqe_mlx5_verbs_check_mode(struct ibv_context *context,
					      const struct wqe_recv_mode *mode)
{
	const uint64_t wanted =
		MLX5DV_CONTEXT_MASK_CQE_COMPRESION | MLX5DV_CONTEXT_MASK_STRIDING_RQ;
	struct mlx5dv_context dv;
	const struct mlx5dv_striding_rq_caps *caps = &dv.striding_rq_caps;
	int error = wqe_mlx5_check_mode(mode);

	if (error || wqe_mode_is_plain(mode))
		return error;
	error = wqe_mlx5_query_dv(context, wanted, &dv);
	if (error)
		return error;
	if (mode->compression == WQE_COMPRESSION_ENHANCED ||
	    (mode->compression &&
	     !(dv.cqe_comp_caps.supported_format & wqe_mlx5_dv_mini_cqe(mode->mini_cqe))))
		return WQE_ERR_UNSUPPORTED;
	if (wqe_is_striding(mode) &&
	    (mode->log_stride_size < caps->min_single_stride_log_num_of_bytes ||
	     mode->log_stride_size > caps->max_single_stride_log_num_of_bytes ||
	     mode->log_strides < caps->min_single_wqe_log_num_of_strides ||
	     mode->log_strides > caps->max_single_wqe_log_num_of_strides))
		return WQE_ERR_UNSUPPORTED;
	return 0;
}

/* Newer providers refuse a send before RTS without writing any of it. */
WQE_HOST_INLINE bool wqe_mlx5_probe_start(struct ibv_qp *qp, uint8_t port)
{
	struct ibv_qp_attr attr;

	WQE_MEMSET(&attr, 0, sizeof(attr));
	attr.port_num = port;
	attr.qp_state = IBV_QPS_INIT;
	if (ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT))
		return false;
	attr.qp_state = IBV_QPS_RTR;
	if (ibv_modify_qp(qp, &attr, IBV_QP_STATE))
		return false;
	attr.qp_state = IBV_QPS_RTS;
	return !ibv_modify_qp(qp, &attr, IBV_QP_STATE);
}

/* How much of a frame the provider inlines. When in doubt the most, which every adapter takes. */
WQE_HOST_INLINE uint32_t wqe_mlx5_probe_inline_header(struct ibv_pd *pd, uint8_t port)
{
	struct ibv_qp *qp = wqe_probe_create(pd, IBV_QPT_RAW_PACKET);
	uint32_t length = WQE_VERBS_FRAME_HEAD;
	struct mlx5dv_qp dv;

	if (!qp)
		return length;
	if (wqe_mlx5_probe_start(qp, port) && !wqe_mlx5_dv_qp(&dv, qp) &&
	    wqe_probe_post(qp, NULL)) {
		const uint8_t *wqe = (const uint8_t *)dv.sq.buf;
		bool written = wqe_get(wqe, WQE_MLX5_CTRL_FM_CE_SE) != 0;

		if (written && !wqe_get(wqe + WQE_UNIT, WQE_MLX5_ETH_HEADER_LENGTH))
			length = 0;
	}
	wqe_probe_destroy(qp, qp->send_cq);
	return length;
}

/*
 * Verbs does not tell the device's largest WQE. It is a power of two that holds one request's
 * share of the ring, so the share rounded up to one is safe.
 */
WQE_HOST_INLINE uint32_t wqe_mlx5_verbs_max_wqe_size(const struct wqe_sq_attr *attr)
{
	uint32_t size = attr->stride;

	while (size < WQE_MAX_SIZE && (uint64_t)size * attr->max_wr < attr->depth * attr->stride)
		size *= 2;
	return size < WQE_MAX_SIZE ? size : (uint32_t)WQE_MAX_SIZE;
}

#endif
