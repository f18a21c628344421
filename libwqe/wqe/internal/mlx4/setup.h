/* SPDX-License-Identifier: MIT */
/* What each QP type means to an mlx4 send queue, which rings are possible, and how a queue starts.
 */
#ifndef WQE_INTERNAL_MLX4_SETUP_H
#define WQE_INTERNAL_MLX4_SETUP_H

#include "../send/setup.h"
#include "ring.h"

enum { WQE_MLX4_MAX_STRIDE = 2048 };

WQE_INLINE struct wqe_sq_kind wqe_mlx4_kind(enum wqe_qp_type type)
{
	/* In the order of enum wqe_qp_type */
	static const struct wqe_sq_kind kinds[] = {
		{ WQE_TRANSPORT_CONNECTED, WQE_OPS_RC },
		{ WQE_TRANSPORT_CONNECTED, WQE_OPS_UC },
		{ WQE_TRANSPORT_UD, WQE_OPS_DATAGRAM | WQE_OP_BIT(TSO) | WQE_OP_BIT(NOP) },
		{ WQE_TRANSPORT_XRC, WQE_OPS_RC },
		{ WQE_TRANSPORT_RAW, WQE_OP_BIT(SEND) | WQE_OP_BIT(TSO) },
		{ WQE_TRANSPORT_DC, 0 },
		{ WQE_TRANSPORT_MLX, WQE_OPS_DATAGRAM },
		{ WQE_TRANSPORT_MLX, WQE_OPS_DATAGRAM },
	};

	return kinds[type];
}

WQE_INLINE uint32_t wqe_mlx4_transport_size(enum wqe_transport transport)
{
	return transport == WQE_TRANSPORT_UD ? WQE_MLX4_DATAGRAM_SIZE : 0;
}

WQE_INLINE uint32_t wqe_mlx4_headroom(uint32_t stride, uint32_t max_slots)
{
	return WQE_MLX4_PREFETCH / stride + max_slots;
}

/* The largest WQE must fit between the padding before it and the padding after it. */
WQE_INLINE uint32_t wqe_mlx4_least_depth(uint32_t stride, uint32_t max_slots)
{
	return wqe_mlx4_headroom(stride, max_slots) + 3 * max_slots - 2;
}

/* Shrinking needs NOPs and a contiguous ring; Linux also used it only where all is signalled. */
WQE_INLINE bool wqe_mlx4_may_shrink(enum wqe_qp_type type, uint32_t flags, bool paged)
{
	return flags & WQE_QUEUE_SIGNAL_ALL && !paged && wqe_mlx4_kind(type).ops & WQE_OP_BIT(NOP);
}

WQE_INLINE uint32_t wqe_mlx4_max_slots(const struct wqe_sq_attr *attr)
{
	if (!(attr->flags & WQE_QUEUE_SHRINKING))
		return 1;
	return (wqe_limit_or(attr->max_wqe_size, WQE_MAX_SIZE) + attr->stride - 1) / attr->stride;
}

WQE_INLINE int wqe_mlx4_check_attr(const struct wqe_sq_attr *attr)
{
	int err = wqe_sq_check_attr(attr, WQE_QUEUE_SHRINKING | WQE_QUEUE_CTRL_VLAN);
	uint32_t max_slots;

	if (err)
		return err;
	if (attr->type == WQE_QP_DCI || attr->page_offset)
		return WQE_ERR_UNSUPPORTED;
	if (!attr->ring == !attr->pages)
		return WQE_ERR_INVALID;
	if (attr->flags & WQE_QUEUE_SHRINKING &&
	    !wqe_mlx4_may_shrink(attr->type, attr->flags, attr->pages))
		return WQE_ERR_BAD_FLAGS;
	if (!wqe_fits(WQE_MLX4_AV_PD, attr->pd) || !wqe_fits(WQE_MLX4_AV_PORT, attr->port) ||
	    attr->max_tso_header > WQE_MLX4_MAX_LSO_HEADER)
		return WQE_ERR_RANGE;
	if (!wqe_is_power_of_2(attr->stride) || attr->stride < WQE_BLOCK ||
	    attr->stride > WQE_MLX4_MAX_STRIDE)
		return WQE_ERR_GEOMETRY;
	max_slots = wqe_mlx4_max_slots(attr);
	if (attr->depth < wqe_mlx4_least_depth(attr->stride, max_slots) ||
	    attr->depth - attr->index % attr->depth < max_slots)
		return WQE_ERR_GEOMETRY;
	return wqe_sq_check_pages(attr, attr->stride);
}

WQE_INLINE uint32_t wqe_mlx4_blueflame_units(const struct wqe_mlx4_sq *sq)
{
	/* BlueFlame puts the QP number where a raw QP reads its VLAN flags. */
	if (sq->core.transport == WQE_TRANSPORT_RAW && sq->core.qpn & WQE_MLX4_VLAN_QPN_BITS)
		return 0;
	/* An MLX QP has its priority there, and no driver is known to mix it with shrinking. */
	if (!sq->blueflame || sq->core.transport == WQE_TRANSPORT_MLX || wqe_mlx4_shrinks(sq))
		return 0;
	return (uint32_t)sq->blueflame->half_size / WQE_UNIT;
}

WQE_INLINE void wqe_mlx4_setup_ctrl_flags(struct wqe_mlx4_sq *sq)
{
	for (uint32_t flags = 0; flags <= (WQE_SOLICITED | WQE_SIGNALED); flags++)
		sq->ctrl_flags[flags] =
			wqe_swapped(WQE_MLX4_CTRL_SRCRB_FLAGS, wqe_mlx4_srcrb_flags(sq, flags));
}

WQE_INLINE void wqe_mlx4_sq_restart(struct wqe_mlx4_sq *sq, uint32_t index)
{
	wqe_sq_restart(&sq->core, index);
	wqe_mlx4_set_limit(sq);
	sq->eager = NULL;
	wqe_mlx4_clear_ring(sq);
}

#endif
