/* SPDX-License-Identifier: MIT */
/* The two steps of an mlx5 doorbell, and when a WQE may go with it by BlueFlame. */
#ifndef WQE_INTERNAL_MLX5_DOORBELL_H
#define WQE_INTERNAL_MLX5_DOORBELL_H

#include "ring.h"

enum { WQE_MLX5_DOORBELL_SIZE = 8 };

/* Whether the `blocks` since the last doorbell are one WQE, with more than a control segment. */
WQE_INLINE bool wqe_mlx5_is_lone(const struct wqe_mlx5_sq *sq, uint32_t blocks)
{
	/* The two bits above DS are zero. */
	uint32_t ds = sq->last[WQE_FIELD_OFFSET(WQE_CTRL_DS)];

	return ds > (blocks == 1 ? 1 : (blocks - 1) * WQE_UNITS_PER_BLOCK);
}

/* The bytes that BlueFlame would copy, or 0 if this doorbell must be a plain one. */
WQE_INLINE uint32_t wqe_mlx5_blueflame_size(const struct wqe_mlx5_sq *sq)
{
	uint32_t blocks = sq->core.head - sq->core.rung;

	if (blocks - 1 >= sq->core.doorbell->half_size / WQE_BLOCK || !wqe_mlx5_is_lone(sq, blocks))
		return 0;
	return blocks * WQE_BLOCK;
}

/* First the record tells the adapter how far the ring is filled. */
WQE_INLINE void wqe_mlx5_ring_begin(const struct wqe_mlx5_sq *sq, uint32_t head)
{
	/* The adapter may act on the record alone, and may fetch a WQE that came by BlueFlame. */
	WQE_BARRIER_TO_DEVICE();
	wqe_publish32(sq->record, (uint16_t)head);
	WQE_BARRIER_WC();
}

/* Follows the writes to `half` of the register, which gave `err`. */
WQE_INLINE int wqe_mlx5_ring_end(struct wqe_mlx5_sq *sq, struct wqe_register *reg, size_t half,
				 uint32_t head, int err)
{
	WQE_BARRIER_WC();
	if (WQE_UNLIKELY(err))
		return err;
	reg->half = half ^ reg->half_size;
	sq->core.rung = head;
	return 0;
}

/*
 * After the record, a write to the register wakes the adapter: the newest WQE's first 8 bytes, or
 * by BlueFlame all `size` bytes of it, which lie in a row.
 */
WQE_INLINE int wqe_mlx5_ring(struct wqe_mlx5_sq *sq, uint32_t size)
{
	struct wqe_register *reg = sq->core.doorbell;
	const uint32_t head = sq->core.head;
	const size_t half = reg->half;
	const uint8_t *wqe = sq->last;

	wqe_mlx5_ring_begin(sq, head);
	return wqe_mlx5_ring_end(sq, reg, half, head, wqe_register_write(reg, half, wqe, size));
}

/* BlueFlame for a WQE that crosses the end of the ring or of a page. */
WQE_OUTLINE int wqe_mlx5_ring_in_parts(struct wqe_mlx5_sq *sq)
{
	struct wqe_register *reg = sq->core.doorbell;
	const uint32_t start = sq->core.rung, head = sq->core.head;
	const size_t half = reg->half;
	int err = 0;

	wqe_mlx5_ring_begin(sq, head);
	for (uint32_t at = start, blocks; !err && at != head; at += blocks) {
		blocks = wqe_min(head - at, wqe_mlx5_blocks_in_row(sq, at));
		WQE_ASSUME(blocks);
		err = wqe_register_write(reg, half + (size_t)(at - start) * WQE_BLOCK,
					 wqe_mlx5_block(sq, at), (size_t)blocks * WQE_BLOCK);
	}
	return wqe_mlx5_ring_end(sq, reg, half, head, err);
}

/* BlueFlame for a WQE of several blocks. */
WQE_OUTLINE int wqe_mlx5_ring_long(struct wqe_mlx5_sq *sq, uint32_t size)
{
	if (WQE_UNLIKELY(size / WQE_BLOCK > wqe_mlx5_blocks_in_row(sq, sq->core.rung)))
		return wqe_mlx5_ring_in_parts(sq);
	WQE_ASSUME(size >= WQE_BLOCK);
	return wqe_mlx5_ring(sq, size);
}

#endif
