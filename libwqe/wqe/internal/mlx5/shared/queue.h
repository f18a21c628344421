/* SPDX-License-Identifier: MIT */
/*
 * The state of a shared mlx5 send queue. Its counters count blocks and never wrap:
 *
 *	done <= rung <= reserved <= done + capacity + (what waiting producers have reserved)
 *
 * A producer takes a run of blocks from `reserved`, fills it, and leaves a mark. Whoever rings
 * follows the marks from `rung` as far as they reach, so requests are published in order and yet
 * no producer waits for another. Whoever waits reads the CQ and raises `done`.
 */
#ifndef WQE_INTERNAL_MLX5_SHARED_QUEUE_H
#define WQE_INTERNAL_MLX5_SHARED_QUEUE_H

#include "../../../mlx5/producer.h"
#include "../../cq.h"
#include "../../port/sync.h"
#include "../setup.h"

/* All that a doorbell takes. */
struct wqe_mlx5_bell {
	struct wqe_register reg;
	void *record; /* or NULL */
	uint64_t qpn_bits;
};

/* Keeps counters that different threads write in different cache lines. */
enum { WQE_SHARED_GAP = 128 };

/* The marks follow it in memory, one for each block. */
struct wqe_mlx5_shared {
	struct wqe_sq core; /* only its limits and its ring: nothing in it changes */
	struct wqe_mlx5_bell bell;
	wqe_sync64 *proxy; /* or NULL */
	uint32_t signal_interval;
	bool collapsed;
	uint8_t gap_1[WQE_SHARED_GAP];

	wqe_sync64 reserved;
	uint8_t gap_2[WQE_SHARED_GAP];

	wqe_sync64 ringers; /* threads that have asked for a doorbell; the first rings for all */
	wqe_sync64 rung;
	uint8_t gap_3[WQE_SHARED_GAP];

	wqe_sync64 done;
	wqe_sync64 failure; /* 0, or from wqe_mlx5_failure() */
	uint8_t gap_4[WQE_SHARED_GAP];

	wqe_sync64 polling; /* 1 while a thread reads the CQ */
	struct wqe_cq cq;
	uint8_t gap_5[WQE_SHARED_GAP];
};

/*
 * The mark of the run that starts at `counter`. Once the run is written it holds the run's end.
 * Until then it holds an end from an earlier lap, which is not above `counter`.
 */
WQE_INLINE wqe_sync64 *wqe_mlx5_shared_mark(struct wqe_mlx5_shared *q, uint64_t counter)
{
	return (wqe_sync64 *)(void *)(q + 1) + (counter & q->core.mask);
}

WQE_INLINE uint8_t *wqe_mlx5_shared_block(const struct wqe_mlx5_shared *q, uint64_t counter)
{
	return q->core.ring + (size_t)(counter & q->core.mask) * WQE_BLOCK;
}

/* An error and what the CQE said of it, in one word, so that a reader gets all or nothing. */
WQE_INLINE uint64_t wqe_mlx5_failure(int error, enum wqe_status status, uint8_t vendor_err)
{
	return (uint32_t)-error << 16 | (uint32_t)status << 8 | vendor_err;
}

/* Tells a producer of a failure, and returns its error. */
WQE_INLINE int wqe_mlx5_tell_failure(struct wqe_producer *me, uint64_t failure)
{
	me->status = (enum wqe_status)(uint8_t)(failure >> 8);
	me->vendor_err = (uint8_t)failure;
	return -(int)(failure >> 16);
}

/* Stops the queue for good. The first failure is the one that everybody learns of. */
WQE_INLINE void wqe_mlx5_shared_fail(struct wqe_mlx5_shared *q, uint64_t failure)
{
	wqe_sync_replace(&q->failure, 0, failure);
}

WQE_INLINE int wqe_mlx5_bell_init(struct wqe_mlx5_bell *bell, const struct wqe_sq_attr *attr)
{
	if (!attr->doorbell)
		return WQE_ERR_INVALID;
	if (attr->qpn > WQE_MAX_QPN)
		return WQE_ERR_RANGE;
	bell->reg = *attr->doorbell;
	bell->record = attr->record;
	bell->qpn_bits = wqe_mlx5_qpn_bits(attr->qpn);
	return 0;
}

WQE_INLINE int wqe_mlx5_shared_check_attr(const struct wqe_sq_attr *sq, const struct wqe_cq *cq,
					  const struct wqe_shared_options *options)
{
	const int err = wqe_sq_check_attr(sq, WQE_QUEUE_SIGNATURE | WQE_QUEUE_IPOIB);

	if (err)
		return err;
	if (options->reserved[0] | options->reserved[1])
		return WQE_ERR_RESERVED;
	if (options->flags & ~(uint32_t)(WQE_SHARED_COLLAPSED_CQ | WQE_SHARED_NO_RECORD))
		return WQE_ERR_BAD_FLAGS;
	if (sq->pages)
		return WQE_ERR_UNSUPPORTED;
	if (!sq->ring || !sq->record != !!(options->flags & WQE_SHARED_NO_RECORD))
		return WQE_ERR_INVALID;
	if (sq->type == WQE_QP_RAW || sq->flags & (WQE_QUEUE_SIGNATURE | WQE_QUEUE_IPOIB) ||
	    cq->singly)
		return WQE_ERR_UNSUPPORTED;
	if ((uintptr_t)options->proxy % sizeof(*options->proxy))
		return WQE_ERR_MISALIGNED;
	if ((sq->stride && sq->stride != WQE_BLOCK) || sq->depth < 2 ||
	    (!cq->mask && !(options->flags & WQE_SHARED_COLLAPSED_CQ)))
		return WQE_ERR_GEOMETRY;
	return 0;
}

#endif
