/* SPDX-License-Identifier: MIT */
/* What each QP type means to an mlx5 send queue, and how such a queue starts. */
#ifndef WQE_INTERNAL_MLX5_SETUP_H
#define WQE_INTERNAL_MLX5_SETUP_H

#include "../send/setup.h"
#include "ring.h"

/* The room after the control segment that the transport takes, at its usual size. */
WQE_INLINE uint32_t wqe_mlx5_transport_size(enum wqe_transport transport)
{
	if (transport == WQE_TRANSPORT_UD || transport == WQE_TRANSPORT_DC)
		return WQE_MLX5_AV_SIZE;
	if (transport == WQE_TRANSPORT_RAW)
		return 2 * WQE_UNIT;
	return transport == WQE_TRANSPORT_XRC ? WQE_UNIT : 0;
}

WQE_INLINE struct wqe_sq_shape wqe_mlx5_shape(enum wqe_qp_type type)
{
	enum {
		UD = WQE_OPS_DATAGRAM | WQE_OP_BIT(NOP),
		RAW = WQE_OP_BIT(SEND) | WQE_OP_BIT(TSO) | WQE_OP_BIT(SEND_MULTI) |
		      (WQE_OPS_STATELESS & ~WQE_OP_BIT(COPY)),
		DC = WQE_OPS_RC | WQE_OP_BIT(DUMP) | WQE_OP_BIT(COPY),
		RC = WQE_OPS_RC | WQE_OPS_STATELESS | WQE_OPS_CONFIGURE | WQE_OPS_TAG,
	};
	/* In the order of enum wqe_qp_type */
	static const struct wqe_sq_kind kinds[] = {
		{ WQE_TRANSPORT_CONNECTED, RC }, { WQE_TRANSPORT_CONNECTED, WQE_OPS_UC },
		{ WQE_TRANSPORT_UD, UD },	 { WQE_TRANSPORT_XRC, WQE_OPS_RC },
		{ WQE_TRANSPORT_RAW, RAW },	 { WQE_TRANSPORT_DC, DC },
		{ WQE_TRANSPORT_UD, UD },	 { WQE_TRANSPORT_UD, UD },
	};
	struct wqe_sq_shape shape = { kinds[type], WQE_BLOCK, 0, 0, WQE_MODE_FLAGS };

	return shape;
}

enum {
	WQE_MLX5_MULTI_HEAD_SIZE = 2 * WQE_UNIT, /* the control and Ethernet segments */
	WQE_MLX5_MULTI_FRAMES = 32,		 /* the most that DPDK puts in one WQE */
};

/* The bytes of the queue's largest multi-packet WQE. */
WQE_INLINE uint32_t wqe_mlx5_largest_multi(const struct wqe_mlx5_sq *sq)
{
	return wqe_min(sq->core.max_wqe_size, (uint32_t)WQE_MLX5_MAX_MULTI_PACKET_DS * WQE_UNIT);
}

/* Settles what the queue's kind and capabilities mean for Ethernet frames and for IPoIB. */
WQE_INLINE void wqe_mlx5_setup_offloads(struct wqe_mlx5_sq *sq)
{
	struct wqe_sq *core = &sq->core;

	if (core->flags & WQE_QUEUE_IPOIB) {
		core->ops |= WQE_OP_BIT(TSO);
		core->caps &= ~(uint32_t)WQE_CAP_COMPACT_AV;
		WQE_MEMSET(core->longest, 0, sizeof(core->longest));
	} else if (core->transport != WQE_TRANSPORT_RAW) {
		core->caps &= ~(uint32_t)WQE_CAP_CSUM;
	}
	if (core->caps & WQE_CAP_CSUM)
		sq->plain_frame_flags = core->caps & WQE_CAP_TUNNELS ?
						(uint32_t)WQE_CSUM_FLAGS :
						(uint32_t)(WQE_CSUM | WQE_CSUM_L3 | WQE_CSUM_L4);
	/* All its frames share one Ethernet segment, which therefore cannot hold their headers. */
	if (core->caps & WQE_CAP_MULTI_PACKET && !sq->inline_header &&
	    core->max_wqe_size >= WQE_BLOCK)
		sq->multi_frames =
			wqe_min((wqe_mlx5_largest_multi(sq) - WQE_MLX5_MULTI_HEAD_SIZE) / WQE_UNIT,
				WQE_MLX5_MULTI_FRAMES);
}

WQE_INLINE void wqe_mlx5_sq_restart(struct wqe_mlx5_sq *sq, uint32_t index)
{
	wqe_sq_restart(&sq->core, index);
	sq->pending_fence = 0;
	sq->last = wqe_mlx5_block(sq, 0);
	wqe_mlx5_set_limit(sq);
	wqe_publish32(sq->record, (uint16_t)index);
}

#endif
