/* SPDX-License-Identifier: MIT */
/*
 * Many receives of one buffer each, behind one check for room. A row of them that does not wrap is
 * written with the best instruction set that the CPU has.
 */
#ifndef WQE_INTERNAL_BATCH_H
#define WQE_INTERNAL_BATCH_H

#include "srq.h"
#include "vector.h"

/* Receives that have room in a row of slots, on a queue that has usual ones. */
struct wqe_row {
	const struct wqe_sge *buffers;
	const uint64_t *ids; /* NULL if there are none to copy */
	uint64_t *kept_ids;
	uint8_t *slots;
	size_t stride;
	size_t count;
};

WQE_INLINE struct wqe_row wqe_row_at_head(const struct wqe_rq *rq, const struct wqe_sge *buffers,
					  const uint64_t *ids, uint32_t count)
{
	const struct wqe_row row = { buffers,
				     rq->ids ? ids : NULL,
				     rq->ids ? rq->ids + (rq->head & rq->mask) : NULL,
				     wqe_rq_flat_slot(rq, rq->head),
				     rq->stride,
				     count };

	return row;
}

/* Whether no buffer is empty, or of 2 GiB or more. */
WQE_INLINE bool wqe_buffers_are_plain(const struct wqe_sge *buffers, size_t count)
{
	WQE_FOR_EACH(i, count, if (WQE_UNLIKELY((int32_t)buffers[i].length <= 0)) return false);
	return true;
}

/* wqe_set_data() for a buffer that is in memory, where one load fetches its length and its key. */
WQE_INLINE void wqe_row_set_data(uint8_t *seg, const struct wqe_sge *buffer)
{
	uint64_t both;

	WQE_MEMCPY(&both, (const uint8_t *)buffer + offsetof(struct wqe_sge, length), sizeof(both));
	wqe_store64(seg + WQE_FIELD_OFFSET(WQE_DATA_ADDR), buffer->addr);
	wqe_store64(seg, WQE_LITTLE_ENDIAN ? both << 32 | both >> 32 : both);
}

/* Keeps the ids, and ends each list where a slot has room for more than one entry. */
WQE_INLINE void wqe_row_finish(const struct wqe_row *row)
{
	if (row->ids)
		WQE_FOR_EACH(i, row->count, row->kept_ids[i] = row->ids[i]);
	if (row->stride != WQE_UNIT)
		WQE_FOR_EACH(i, row->count,
			     wqe_set_end_of_list(row->slots + i * row->stride + WQE_UNIT));
}

/* Each of these writes a row at the head, or returns false if a buffer is not plain. */

WQE_OUTLINE bool wqe_row_scalar(const struct wqe_rq *rq, const struct wqe_sge *buffers,
				const uint64_t *ids, uint32_t count)
{
	const struct wqe_row row = wqe_row_at_head(rq, buffers, ids, count);

	if (!wqe_buffers_are_plain(buffers, count))
		return false;
	WQE_FOR_EACH(i, row.count, wqe_row_set_data(row.slots + i * row.stride, &buffers[i]));
	wqe_row_finish(&row);
	return true;
}

#if WQE_SIMD
WQE_TARGET_16 WQE_OUTLINE bool wqe_row_16(const struct wqe_rq *rq, const struct wqe_sge *buffers,
					  const uint64_t *ids, uint32_t count)
{
	const struct wqe_row row = wqe_row_at_head(rq, buffers, ids, count);
	const wqe_bytes16 data = { WQE_ORDER_DATA };

	if (!wqe_buffers_are_plain(buffers, count))
		return false;
	WQE_FOR_EACH(i, row.count,
		     wqe_store16(row.slots + i * row.stride, wqe_load16(&buffers[i]), data));
	wqe_row_finish(&row);
	return true;
}
#endif

#if WQE_SIMD_WIDE
/* Where a slot holds one entry, four receives fill two vectors, and their ids a third. */
enum { WQE_ROW_GROUP = 4 };

/* For whole groups, with ids, in such slots. */
WQE_TARGET_32 WQE_OUTLINE bool wqe_row_32(const struct wqe_rq *rq, const struct wqe_sge *buffers,
					  const uint64_t *ids, uint32_t count)
{
	enum { LENGTH = offsetof(struct wqe_sge, length) / 4, NEXT = sizeof(*buffers) / 4 };
	const wqe_bytes32 data = { WQE_ORDER_DATA, WQE_ORDER_DATA };
	const size_t first = rq->head & rq->mask;
	uint8_t *slots = rq->ring + first * WQE_UNIT;
	uint64_t *kept_ids = rq->ids + first;
	wqe_words8 worst = { 0 };

	for (size_t i = 0; i != count; i += WQE_ROW_GROUP) {
		worst = wqe_max_words(worst, (wqe_words8)wqe_load32(&buffers[i]) - 1);
		worst = wqe_max_words(worst, (wqe_words8)wqe_load32(&buffers[i + 2]) - 1);
	}
	if (wqe_max(worst[(int)LENGTH], worst[NEXT + LENGTH]) >= WQE_FIELD_MAX(WQE_DATA_BYTE_COUNT))
		return false;
	for (size_t i = 0; i != count; i += WQE_ROW_GROUP) {
		const wqe_bytes32 four_ids = wqe_load32(&ids[i]);

		wqe_store_pair(slots + i * WQE_UNIT, wqe_load32(&buffers[i]), data);
		wqe_store_pair(slots + (i + 2) * WQE_UNIT, wqe_load32(&buffers[i + 2]), data);
		WQE_MEMCPY(&kept_ids[i], &four_ids, sizeof(four_ids));
	}
	return true;
}
#endif

WQE_INLINE bool wqe_row_write(const struct wqe_rq *rq, const struct wqe_sge *buffers,
			      const uint64_t *ids, uint32_t count)
{
#if WQE_SIMD_WIDE
	if (WQE_LIKELY(rq->simd == WQE_SIMD_AVX2 && count % WQE_ROW_GROUP == 0 &&
		       rq->stride == WQE_UNIT && rq->ids))
		return wqe_row_32(rq, buffers, ids, count);
#endif
#if WQE_SIMD
	if (rq->simd != WQE_SIMD_NONE)
		return wqe_row_16(rq, buffers, ids, count);
#endif
	return wqe_row_scalar(rq, buffers, ids, count);
}

/* Posts the batch as one row if it can be one; otherwise returns false, having changed nothing. */
WQE_INLINE bool wqe_rq_post_row(struct wqe_rq *rq, const struct wqe_sge *buffers,
				const uint64_t *ids, uint32_t count)
{
	const uint32_t to_end = rq->mask + 1 - (rq->head & rq->mask);

	if (WQE_UNLIKELY(count > wqe_min(wqe_rq_room(rq), to_end)) || WQE_UNLIKELY(!buffers) ||
	    WQE_UNLIKELY(!rq->longest) || WQE_UNLIKELY(!ids && rq->ids) ||
	    WQE_UNLIKELY(!wqe_row_write(rq, buffers, ids, count)))
		return false;
	rq->head += count;
	return true;
}

/* For a batch that goes one by one: whether all of it will be taken. */
WQE_INLINE int wqe_rq_check_batch(const struct wqe_rq *rq, const struct wqe_sge *buffers,
				  uint32_t count)
{
	const int err = wqe_check_scatter_list(buffers, count);

	return !err && count > wqe_rq_room(rq) ? WQE_ERR_QUEUE_FULL : err;
}

WQE_INLINE struct wqe_receive wqe_receive_in_batch(const struct wqe_sge *buffers,
						   const uint64_t *ids, uint32_t i)
{
	const struct wqe_receive receive = { false, &buffers[i], 1, ids ? ids[i] : 0, 0 };

	return receive;
}

WQE_OUTLINE int wqe_srq_post_each(struct wqe_rq *rq, struct wqe_srq_slots *slots,
				  const struct wqe_sge *buffers, const uint64_t *ids,
				  uint32_t count)
{
	const int err = wqe_rq_check_batch(rq, buffers, count);

	WQE_ASSUME(err || !count || buffers);
	for (uint32_t i = 0; !err && i < count; i++) {
		const struct wqe_receive receive = wqe_receive_in_batch(buffers, ids, i);

		wqe_srq_put(rq, slots, &receive);
	}
	return err;
}

WQE_OUTLINE int wqe_srq_post_batch(struct wqe_rq *rq, struct wqe_srq_slots *slots,
				   const struct wqe_sge *buffers, const uint64_t *ids,
				   uint32_t count)
{
	struct wqe_rq local;

	if (WQE_UNLIKELY(!buffers || !rq->longest || count > wqe_rq_room(rq) ||
			 !wqe_buffers_are_plain(buffers, count)))
		return wqe_srq_post_each(rq, slots, buffers, ids, count);
	local = *rq; /* which no store to the ring can seem to change */
	for (uint32_t i = 0; i < count; i++) {
		struct wqe_receive receive = wqe_receive_in_batch(buffers, ids, i);

		receive.usual = true;
		wqe_srq_put(&local, slots, &receive);
	}
	rq->head = local.head;
	return 0;
}

#endif
