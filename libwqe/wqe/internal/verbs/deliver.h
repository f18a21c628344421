/* SPDX-License-Identifier: MIT */
/* Private: finding the buffers of a finished mlx5 request in its WQE, and filling them. */
#ifndef WQE_INTERNAL_VERBS_DELIVER_H
#define WQE_INTERNAL_VERBS_DELIVER_H

#include "../../mlx5.h"

/* Data segments in a ring, from `first` on. */
struct wqe_scatter_list {
	struct wqe_mlx5_cursor first;
	uint32_t count;
};

/* The entries come after an SRQ's link or a signature, and may fill the rest of the slot. */
WQE_HOST_INLINE struct wqe_scatter_list wqe_scatter_list_of_recv(const struct wqe_rq *rq,
								 uint32_t index)
{
	struct wqe_scatter_list list = { { wqe_rq_slot(rq, index), rq->first_entry,
					   rq->stride - 1 },
					 (rq->stride - rq->first_entry) / WQE_UNIT };

	return list;
}

/* The bytes between the control segment and the remote address: an XRC segment or a DC address. */
WQE_HOST_INLINE uint32_t wqe_transport_size_of(const struct wqe_mlx5_sq *sq,
					       const struct wqe_mlx5_cursor *wqe)
{
	if (sq->core.transport != WQE_TRANSPORT_DC)
		return sq->core.transport == WQE_TRANSPORT_XRC ? WQE_UNIT : 0;
	if (wqe_get(wqe_mlx5_at(wqe, WQE_UNIT), WQE_MLX5_AV_EXTENDED))
		return WQE_MLX5_AV_SIZE;
	return WQE_MLX5_COMPACT_AV_SIZE;
}

/* A cursor at the WQE. If the ring is in pages, it is at a copy of the WQE in `copy`. */
WQE_HOST_INLINE struct wqe_mlx5_cursor wqe_posted_wqe(const struct wqe_mlx5_sq *sq, uint32_t index,
						      uint8_t *copy)
{
	uint32_t size;

	if (WQE_LIKELY(!sq->core.pages.list))
		return wqe_mlx5_cursor_at(sq, index);
	size = wqe_max((uint32_t)wqe_get(wqe_mlx5_block(sq, index), WQE_CTRL_DS), 1) * WQE_UNIT;
	for (uint32_t at = 0; at < size; at += WQE_BLOCK)
		WQE_MEMCPY(copy + at, wqe_mlx5_block(sq, index++), WQE_BLOCK);
	return wqe_mlx5_flat(copy, 0);
}

/* A READ's entries follow its remote address. An atomic's one entry ends its WQE. */
WQE_HOST_INLINE struct wqe_scatter_list wqe_scatter_list_of_send(const struct wqe_mlx5_sq *sq,
								 struct wqe_mlx5_cursor wqe)
{
	struct wqe_scatter_list list = { wqe, 0 };
	const uint8_t *ctrl = wqe_mlx5_at(&list.first, 0);
	const uint64_t opcode = wqe_get(ctrl, WQE_MLX5_CTRL_OPCODE);
	const uint32_t units = (uint32_t)wqe_get(ctrl, WQE_CTRL_DS);
	uint32_t before = units;

	if (opcode == WQE_OPCODE_RDMA_READ)
		before = 2 + wqe_transport_size_of(sq, &list.first) / WQE_UNIT;
	else if (opcode >= WQE_OPCODE_ATOMIC_CS && opcode <= WQE_OPCODE_MASKED_ATOMIC_FA)
		before = units - 1;
	list.first.offset += (size_t)before * WQE_UNIT;
	list.count = units > before ? units - before : 0;
	return list;
}

/* Returns the bytes that found no room. With NULL `bytes` it only measures. */
WQE_HOST_INLINE uint32_t wqe_scatter(const struct wqe_scatter_list *list, const uint8_t *bytes,
				     uint32_t length, uint32_t null_lkey)
{
	uint32_t copied = 0;

	for (size_t i = 0; i < list->count && copied < length; i++) {
		const uint8_t *seg = wqe_mlx5_at(&list->first, i * WQE_UNIT);
		const uint32_t room = (uint32_t)wqe_get(seg, WQE_DATA_BYTE_COUNT);
		const uint64_t lkey = wqe_get(seg, WQE_DATA_LKEY);
		/* A byte count of 0 stands for 2 GiB. */
		const uint32_t share = room ? wqe_min(room, length - copied) : length - copied;

		if (lkey == WQE_END_OF_LIST_LKEY)
			break;
		if (bytes && lkey != null_lkey)
			WQE_MEMCPY((void *)(uintptr_t)wqe_get(seg, WQE_DATA_ADDR), bytes + copied,
				   share);
		copied += share;
	}
	return length - copied;
}

/* Copies all of the payload of the request at `index`, or none. */
WQE_HOST_OUTLINE int wqe_deliver(const struct wqe_mlx5_sq *sq, const struct wqe_rq *rq,
				 uint32_t index, const void *payload, uint32_t length,
				 uint32_t null_lkey)
{
	uint8_t copy[(WQE_MAX_DS + 1) * WQE_UNIT];
	struct wqe_scatter_list list;

	if (!sq && !rq)
		return WQE_ERR_BAD_COMPLETION;
	list = rq ? wqe_scatter_list_of_recv(rq, index) :
		    wqe_scatter_list_of_send(sq, wqe_posted_wqe(sq, index, copy));
	if (wqe_scatter(&list, NULL, length, null_lkey))
		return WQE_ERR_NO_SPACE;
	wqe_scatter(&list, (const uint8_t *)payload, length, null_lkey);
	return 0;
}

#endif
