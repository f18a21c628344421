/* SPDX-License-Identifier: MIT */
/* Waiting on a shared queue. Each waiter does the work that it waits for: it rings, and it polls.
 */
#ifndef WQE_INTERNAL_MLX5_SHARED_WAIT_H
#define WQE_INTERNAL_MLX5_SHARED_WAIT_H

#include "doorbell.h"

/* A CQE's last 4 bytes, which the adapter writes at once: the WQE's index and the outcome. */
WQE_INLINE uint32_t wqe_mlx5_cqe_tail(const uint8_t *cqe)
{
	const uint8_t *tail = cqe + WQE_FIELD_OFFSET(WQE_MLX5_CQE_WQE_INDEX);

	return WQE_BE32(*(const volatile wqe_word32 *)(const void *)tail);
}

WQE_INLINE uint32_t wqe_mlx5_tail_field(uint32_t tail, uint32_t field)
{
	return (tail & WQE_FIELD_MASK32(field)) >> WQE_FIELD_SHIFT(field, 32);
}

/* Moves *done past what a CQE completes. Returns 0, or the failure that it shows. */
WQE_INLINE uint64_t wqe_mlx5_shared_take(struct wqe_mlx5_shared *q, const uint8_t *cqe,
					 uint32_t tail, uint64_t *done)
{
	const uint32_t opcode = wqe_mlx5_tail_field(tail, WQE_MLX5_CQE_OPCODE);
	const uint32_t index = wqe_mlx5_tail_field(tail, WQE_MLX5_CQE_WQE_INDEX);
	const uint64_t start = *done + (uint16_t)(index - *done), rung = wqe_sync_load(&q->rung);
	const bool is_ours = q->collapsed || wqe_get(cqe, WQE_MLX5_CQE_QPN) == q->core.qpn;
	uint64_t end;

	if (opcode == WQE_MLX5_CQE_REQ_ERR && is_ours) {
		const uint8_t syndrome = (uint8_t)wqe_get(cqe, WQE_MLX5_CQE_SYNDROME);

		/* In a collapsed CQ it may have replaced the error of an earlier request. */
		if (!q->collapsed && start < rung)
			*done = start;
		return wqe_mlx5_failure(WQE_ERR_FAILED, wqe_status_from_syndrome(syndrome),
					(uint8_t)wqe_get(cqe, WQE_MLX5_CQE_VENDOR_ERR));
	}
	/* A collapsed CQ goes on showing the completion that was taken last. */
	if (opcode == WQE_MLX5_CQE_REQ && q->collapsed && start >= rung)
		return 0;
	if (opcode != WQE_MLX5_CQE_REQ || !is_ours || start >= rung)
		return wqe_mlx5_failure(WQE_ERR_BAD_COMPLETION, WQE_STATUS_GENERAL, 0);
	/* The reply to a READ or an atomic is in the CQE, and nobody would copy it out. */
	if (wqe_mlx5_tail_field(tail, WQE_MLX5_CQE_FORMAT))
		return wqe_mlx5_failure(WQE_ERR_UNSUPPORTED, WQE_STATUS_GENERAL, 0);
	end = start +
	      wqe_mlx5_blocks((uint32_t)wqe_get(wqe_mlx5_shared_block(q, start), WQE_CTRL_DS) *
			      WQE_UNIT);
	*done = end < rung ? end : rung;
	return 0;
}

WQE_INLINE uint64_t wqe_mlx5_shared_read_collapsed(struct wqe_mlx5_shared *q, uint64_t *done)
{
	const uint32_t tail = wqe_mlx5_cqe_tail(q->cq.cqes);

	if (wqe_mlx5_tail_field(tail, WQE_MLX5_CQE_OPCODE) == WQE_MLX5_CQE_INVALID)
		return 0;
	WQE_BARRIER_FROM_DEVICE();
	return wqe_mlx5_shared_take(q, q->cq.cqes, tail, done);
}

WQE_INLINE uint64_t wqe_mlx5_shared_read_cq(struct wqe_mlx5_shared *q, uint64_t *done)
{
	uint32_t count = wqe_cq_ready(&q->cq, q->core.capacity, WQE_MLX5_CQE_OWNER,
				      wqe_bits32(WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_INVALID));
	uint64_t failure = 0;

	if (!count)
		return 0;
	WQE_BARRIER_FROM_DEVICE();
	for (; count && !failure; count--) {
		const uint8_t *cqe = wqe_cq_flat_entry(&q->cq, q->cq.index++);

		failure = wqe_mlx5_shared_take(q, cqe, wqe_mlx5_cqe_tail(cqe), done);
	}
	wqe_cq_release(&q->cq);
	return failure;
}

/* Reads the CQ, unless another thread is at it. */
WQE_INLINE void wqe_mlx5_shared_poll(struct wqe_mlx5_shared *q)
{
	if (wqe_sync_load(&q->polling) || wqe_sync_replace(&q->polling, 0, 1))
		return;
	if (!wqe_sync_load(&q->failure)) {
		const uint64_t before = wqe_sync_load(&q->done);
		uint64_t done = before;
		const uint64_t failure = q->collapsed ? wqe_mlx5_shared_read_collapsed(q, &done) :
							wqe_mlx5_shared_read_cq(q, &done);

		if (done != before)
			wqe_sync_store(&q->done, done);
		if (failure)
			wqe_mlx5_shared_fail(q, failure);
	}
	wqe_sync_store(&q->polling, 0);
}

/*
 * Waits until done + `slack` has reached `target`, calling wait() between its tries. Returns 0, the
 * queue's failure, or that for WQE_ERR_PENDING if there is no wait() or that says to stop.
 */
WQE_OUTLINE uint64_t wqe_mlx5_shared_await(struct wqe_mlx5_shared *q, uint64_t target,
					   uint32_t slack, bool (*wait)(void *), void *context)
{
	do {
		const uint64_t rung = wqe_sync_load(&q->rung);
		uint64_t failure;

		if (wqe_sync_load(wqe_mlx5_shared_mark(q, rung)) > rung &&
		    !wqe_sync_load(&q->ringers))
			wqe_mlx5_shared_ring(q);
		wqe_mlx5_shared_poll(q);
		/* In this order, or a request that succeeded before the failure might seem not to.
		 */
		failure = wqe_sync_load(&q->failure);
		if (wqe_sync_load(&q->done) + slack >= target)
			return 0;
		if (failure)
			return failure;
	} while (wait && wait(context));
	return wqe_mlx5_failure(WQE_ERR_PENDING, WQE_STATUS_SUCCESS, 0);
}

#endif
