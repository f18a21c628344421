/* SPDX-License-Identifier: MIT */
/* What mlx5 adds to receive queues: signatures, and completions that come out of order. */
#ifndef WQE_INTERNAL_MLX5_RQ_H
#define WQE_INTERNAL_MLX5_RQ_H

#include "../batch.h"
#include "recv/striding.h"

struct wqe_mlx5_rq {
	struct wqe_rq core;
};

struct wqe_mlx5_srq {
	struct wqe_rq core;
	struct wqe_srq_slots slots;
};

/*
 * Signs the newest receive, for which the caller gave `num_sge` entries. The rule is rdma-core's.
 * Linux computes another, so what the adapter checks is not known.
 */
WQE_COLD void wqe_mlx5_sign_receive(const struct wqe_rq *rq, uint32_t num_sge)
{
	const uint64_t numbers = (uint64_t)rq->qpn << 16 | (uint16_t)(rq->head - 1);
	uint8_t *slot = wqe_rq_slot(rq, rq->head - 1);

	wqe_store_field(slot, WQE_MLX5_RECV_SIGNATURE,
			(uint8_t) ~(wqe_xor_bytes(slot, ((size_t)num_sge + 1) * WQE_UNIT) ^
				    wqe_xor_bytes(&numbers, sizeof(numbers))));
}

WQE_INLINE void wqe_mlx5_rq_put(struct wqe_rq *rq, const struct wqe_receive *receive)
{
	if (WQE_LIKELY(!rq->first_entry)) {
		wqe_rq_put(rq, rq->head, 0, receive);
		return;
	}
	wqe_store_zero(wqe_rq_slot(rq, rq->head), rq->stride);
	wqe_rq_put(rq, rq->head, WQE_UNIT, receive);
	if (!wqe_is_striding(&rq->mode))
		wqe_mlx5_sign_receive(rq, receive->num_sge);
}

WQE_INLINE int wqe_mlx5_rq_post(struct wqe_rq *rq, const struct wqe_receive *receive)
{
	struct wqe_receive usual;
	int err;

	if (wqe_receive_is_usual(rq, receive, &usual)) {
		wqe_rq_put(rq, rq->head, 0, &usual);
		return 0;
	}
	err = wqe_rq_check(rq, receive);
	if (!err)
		err = wqe_mlx5_check_striding_buffer(rq, receive->sg, receive->num_sge);
	if (!err)
		wqe_mlx5_rq_put(rq, receive);
	return err;
}

WQE_OUTLINE int wqe_mlx5_rq_post_each(struct wqe_rq *rq, const struct wqe_sge *buffers,
				      const uint64_t *ids, uint32_t count)
{
	int err = wqe_rq_check_batch(rq, buffers, count);

	for (uint32_t i = 0; !err && i < count; i++)
		err = wqe_mlx5_check_striding_buffer(rq, &buffers[i], 1);
	for (uint32_t i = 0; !err && i < count; i++) {
		const struct wqe_receive receive = wqe_receive_in_batch(buffers, ids, i);

		wqe_mlx5_rq_put(rq, &receive);
	}
	return err;
}

/*
 * Retires the receive `distance` after the oldest. Its slot is not free until those before it are,
 * so meanwhile its first entry is marked, with a bit that no posted receive has.
 */
WQE_COLD bool wqe_mlx5_rq_retire_out_of_order(struct wqe_rq *rq, uint32_t distance)
{
	uint8_t *entry = wqe_rq_slot(rq, rq->tail + distance) + rq->first_entry;

	if (distance >= rq->head - rq->tail || wqe_get(entry, WQE_DATA_INLINE))
		return false;
	if (distance) {
		wqe_store_field(entry, WQE_DATA_INLINE, 1);
		rq->early++;
		return true;
	}
	for (rq->tail++;
	     rq->early && wqe_get(wqe_rq_slot(rq, rq->tail) + rq->first_entry, WQE_DATA_INLINE);
	     rq->tail++)
		rq->early--;
	rq->limit = rq->tail + rq->max_wr;
	return true;
}

WQE_INLINE int wqe_mlx5_rq_retire_named(struct wqe_rq *rq, struct wqe_completion *done)
{
	const uint32_t tail = rq->tail;
	uint32_t distance;

	if (WQE_LIKELY(done->wqe_index == (uint16_t)tail) && WQE_LIKELY(!rq->early))
		return wqe_rq_retire_oldest(rq, done);
	if (wqe_is_striding(&rq->mode))
		return wqe_mlx5_retire_strides(rq, done);
	distance = wqe_rq_distance(rq, done->wqe_index);
	if (!wqe_rq_may_own(rq, done) || !wqe_mlx5_rq_retire_out_of_order(rq, distance))
		return WQE_ERR_BAD_COMPLETION;
	wqe_rq_identify(rq, done, (tail + distance) & rq->mask, tail + distance);
	return 0;
}

WQE_OUTLINE int wqe_mlx5_srq_retire_any(struct wqe_mlx5_srq *srq, struct wqe_completion *done)
{
	return wqe_srq_retire(&srq->core, &srq->slots, done);
}

#endif
