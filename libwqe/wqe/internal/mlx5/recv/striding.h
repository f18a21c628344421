/* SPDX-License-Identifier: MIT */
/*
 * Striding receive queues. Each buffer is cut into equal strides, and a packet takes as many in a
 * row as it needs. No CQE marks a buffer's end: it is finished once all of its strides are used up.
 */
#ifndef WQE_INTERNAL_MLX5_RECV_STRIDING_H
#define WQE_INTERNAL_MLX5_RECV_STRIDING_H

#include "../../../mlx5/layout.h"
#include "../../rq.h"

WQE_INLINE bool wqe_log_is_within(uint32_t log, uint32_t least, uint32_t most)
{
	return log >= wqe_log2(least) && log <= wqe_log2(most);
}

WQE_INLINE int wqe_mlx5_check_mode(const struct wqe_recv_mode *mode)
{
	if (mode->reserved[0] | mode->reserved[1] | mode->reserved[2])
		return WQE_ERR_RESERVED;
	if (mode->compression > WQE_COMPRESSION_ENHANCED ||
	    mode->mini_cqe > WQE_MINI_CQE_HEADER_STRIDE || (mode->mini_cqe && !mode->compression))
		return WQE_ERR_INVALID;
	if (!mode->log_strides && !mode->log_stride_size && !mode->two_byte_shift)
		return 0;
	if (!wqe_log_is_within(mode->log_strides, WQE_MLX5_MIN_STRIDES, WQE_MLX5_MAX_STRIDES) ||
	    !wqe_log_is_within(mode->log_stride_size, WQE_MLX5_MIN_STRIDE_SIZE,
			       WQE_MLX5_MAX_STRIDE_SIZE))
		return WQE_ERR_GEOMETRY;
	return 0;
}

/* A slot starts with the link of an SRQ, which a cyclic queue does not use. */
WQE_INLINE int wqe_mlx5_striding_init(struct wqe_rq *rq, const struct wqe_rq_attr *attr)
{
	const int err = wqe_rq_init(rq, attr, 0, WQE_UNIT);

	if (err)
		return err;
	rq->max_sge = 1;
	rq->longest = 0;
	return 0;
}

/*
 * Corrects a receive's completion that was read as a plain one. Returns false if the packet would
 * not lie within its strides, or those within the buffer.
 */
WQE_INLINE bool wqe_mlx5_cqe_strides(const struct wqe_recv_mode *mode, const uint8_t *cqe,
				     struct wqe_completion *done)
{
	const uint32_t strides = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_STRIDES);

	done->wqe_index = (uint16_t)wqe_get(cqe, WQE_MLX5_CQE_STRIDING_WQE);
	done->strides = (uint16_t)strides;
	done->byte_len = 0;
	done->imm = 0;
	if (done->status)
		return true;
	if (!strides || strides > wqe_strides(mode) || done->payload)
		return false;
	if (wqe_get(cqe, WQE_MLX5_CQE_FILLER)) {
		done->flags = WQE_COMPLETION_RECV | WQE_COMPLETION_FILLER;
		return true;
	}
	done->byte_len = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_STRIDING_BYTES);
	done->stride_index = (uint16_t)wqe_get(cqe, WQE_MLX5_CQE_STRIDE_INDEX);
	done->offset =
		((uint32_t)done->stride_index << mode->log_stride_size) + wqe_stride_shift(mode);
	return done->stride_index + strides <= wqe_strides(mode) &&
	       wqe_stride_shift(mode) + done->byte_len <= strides << mode->log_stride_size;
}

/* For a decoder, which knows no geometry: it leaves out the offset, and allows the largest. */
WQE_INLINE bool wqe_mlx5_cqe_any_strides(const uint8_t *cqe, struct wqe_completion *done)
{
	struct wqe_recv_mode largest = WQE_ZEROED;
	bool possible;

	largest.log_stride_size = (uint8_t)wqe_log2(WQE_MLX5_MAX_STRIDE_SIZE);
	largest.log_strides = (uint8_t)wqe_log2(WQE_MLX5_MAX_STRIDES);
	possible = wqe_mlx5_cqe_strides(&largest, cqe, done);
	done->offset = 0;
	return possible;
}

/* A buffer must hold all the strides. */
WQE_INLINE int wqe_mlx5_check_striding_buffer(const struct wqe_rq *rq, const struct wqe_sge *sg,
					      uint32_t num_sge)
{
	if (!wqe_is_striding(&rq->mode))
		return 0;
	return num_sge && sg->length >= wqe_striding_buffer_size(&rq->mode) ? 0 : WQE_ERR_NO_SPACE;
}

/* Whether a success fits what is left of the oldest buffer. */
WQE_INLINE bool wqe_mlx5_strides_fit(const struct wqe_rq *rq, const struct wqe_completion *done)
{
	if (!done->strides || done->strides > wqe_strides(&rq->mode) - rq->strides_used)
		return false;
	return done->flags & WQE_COMPLETION_FILLER ||
	       (done->stride_index == rq->strides_used &&
		done->offset + done->byte_len <= wqe_striding_buffer_size(&rq->mode));
}

/* Buffers are filled in the ring's order, so every completion is for the oldest. */
WQE_INLINE int wqe_mlx5_retire_strides(struct wqe_rq *rq, struct wqe_completion *done)
{
	const bool gives_up_buffer = done->status == WQE_STATUS_FLUSHED || !done->strides;

	if (!wqe_rq_may_own(rq, done) || (!done->status && !wqe_mlx5_strides_fit(rq, done)))
		return WQE_ERR_BAD_COMPLETION;
	done->wqe_index = (uint16_t)rq->tail;
	rq->strides_used += done->strides;
	if (gives_up_buffer || rq->strides_used >= wqe_strides(&rq->mode)) {
		rq->strides_used = 0;
		return wqe_rq_retire_oldest(rq, done);
	}
	wqe_rq_identify(rq, done, rq->tail & rq->mask, rq->tail);
	done->flags |= WQE_COMPLETION_MORE;
	return 0;
}

#endif
