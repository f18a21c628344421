/* SPDX-License-Identifier: MIT */
/* Setting a send queue up from the caller's description, and sizing one from a wish. */
#ifndef WQE_INTERNAL_SEND_SETUP_H
#define WQE_INTERNAL_SEND_SETUP_H

#include "../simd.h"
#include "check.h"

/* What both families demand of a send queue's description. */
WQE_INLINE int wqe_sq_check_attr(const struct wqe_sq_attr *attr, uint32_t known_flags)
{
	if (attr->reserved_end[0] | attr->reserved[2] | attr->reserved[3])
		return WQE_ERR_RESERVED;
	if ((uint32_t)attr->type > WQE_QP_GSI || (uint32_t)attr->link > WQE_LINK_ETHERNET ||
	    !attr->doorbell || (attr->page_offset && !attr->pages))
		return WQE_ERR_INVALID;
	if (attr->flags & ~(known_flags | WQE_QUEUE_SIGNAL_ALL | WQE_QUEUE_NO_SIMD))
		return WQE_ERR_BAD_FLAGS;
	if (attr->qpn > WQE_MAX_QPN || attr->max_copy > WQE_MAX_MESSAGE)
		return WQE_ERR_RANGE;
	if ((uintptr_t)attr->ring % WQE_BLOCK)
		return WQE_ERR_MISALIGNED;
	if (!wqe_is_power_of_2(attr->depth) || attr->depth > WQE_MAX_DEPTH)
		return WQE_ERR_GEOMETRY;
	return 0;
}

/* For a description that has passed wqe_sq_check_attr(). */
WQE_INLINE int wqe_sq_check_pages(const struct wqe_sq_attr *attr, uint32_t stride)
{
	if (!attr->pages)
		return 0;
	return wqe_check_pages(attr->pages, attr->page_size, attr->page_offset, attr->depth, stride,
			       WQE_BLOCK);
}

/* What a QP type means to a family. */
struct wqe_sq_kind {
	enum wqe_transport transport;
	uint32_t ops;
};

/* What a family adds to a struct wqe_sq_attr. */
struct wqe_sq_shape {
	struct wqe_sq_kind kind;
	uint32_t stride;
	uint32_t capacity;
	uint32_t max_wqe_size;
	uint32_t mode_flags;
};

/* *sq starts as zeros. */
WQE_INLINE void wqe_sq_setup(struct wqe_sq *sq, const struct wqe_sq_attr *attr,
			     const struct wqe_sq_shape *shape)
{
	sq->ring = (uint8_t *)attr->ring;
	sq->pages = wqe_pages_of(attr->pages, attr->page_size, attr->page_offset, shape->stride);
	sq->ids = attr->ids;
	sq->mask = attr->depth - 1;
	sq->qpn = attr->qpn;
	sq->signal = attr->flags & WQE_QUEUE_SIGNAL_ALL ? WQE_SIGNALED : 0;
	sq->stride = shape->stride;
	sq->stride_shift = wqe_log2(shape->stride);
	sq->capacity = shape->capacity;
	sq->transport = shape->kind.transport;
	sq->ops = shape->kind.ops;
	sq->max_wr = wqe_limit_or(attr->max_wr, shape->capacity);
	sq->max_sge = wqe_min(attr->max_sge, 1 << 24); /* so that no size overflows */
	sq->max_inline = wqe_min(attr->max_inline, WQE_MAX_SIZE);
	sq->max_tso_header = wqe_min(attr->max_tso_header, WQE_MAX_SIZE);
	sq->max_wqe_size =
		wqe_limit_or(attr->max_wqe_size, wqe_min(shape->max_wqe_size, WQE_MAX_SIZE));
	sq->max_message = wqe_limit_or(attr->max_message, WQE_MAX_MESSAGE);
	sq->max_copy = wqe_limit_or((uint32_t)attr->max_copy, WQE_MAX_MESSAGE);
	sq->mode_flags = shape->mode_flags;
	sq->caps = attr->caps;
	sq->flags = attr->flags;
	sq->simd = attr->flags & WQE_QUEUE_NO_SIMD ? WQE_SIMD_NONE : wqe_simd_detect();
	sq->doorbell = attr->doorbell;
	for (int op = 0; op < WQE_USUAL_OPS; op++)
		if (sq->max_sge && !wqe_check_op(sq, (enum wqe_op)op))
			sq->longest[sq->transport][op] =
				wqe_min(sq->max_message, WQE_FIELD_MAX(WQE_DATA_BYTE_COUNT));
}

/* What both families demand of a wish; afterwards no sum of its sizes can overflow. */
WQE_INLINE int wqe_sq_check_wish(const struct wqe_sq_wish *wish)
{
	if (wish->reserved[0] | wish->reserved[1])
		return WQE_ERR_RESERVED;
	if ((uint32_t)wish->type > WQE_QP_GSI)
		return WQE_ERR_INVALID;
	if (wish->max_sge > WQE_MAX_DS || wish->max_inline > WQE_MAX_SIZE ||
	    wish->max_tso_header > WQE_MAX_SIZE)
		return WQE_ERR_WQE_TOO_LARGE;
	return wish->max_wr && wish->max_wr <= WQE_MAX_DEPTH ? 0 : WQE_ERR_GEOMETRY;
}

/* Passes on what sizing leaves as it was wished. */
WQE_INLINE void wqe_sq_grant(const struct wqe_sq_wish *wish, struct wqe_sq_attr *attr)
{
	attr->type = wish->type;
	attr->flags = wish->flags & ~(uint32_t)WQE_QUEUE_SHRINKING;
	attr->caps = wish->caps;
	attr->max_sge = wish->max_sge;
	attr->max_tso_header = wish->max_tso_header;
}

#endif
