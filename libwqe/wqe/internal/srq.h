/* SPDX-License-Identifier: MIT */
/*
 * Shared receive queues, alike in both families. Their receives complete in any order, so the free
 * slots form a list, linked through the ring, which the adapter follows too.
 *
 * On mlx5's cyclic SRQ each slot stays linked to the next. Posting is the same, but a slot that has
 * completed is free only once all before it are.
 */
#ifndef WQE_INTERNAL_SRQ_H
#define WQE_INTERNAL_SRQ_H

#include "rq.h"

struct wqe_srq_slots {
	uint32_t free_first;
	uint32_t free_last;   /* never posted, so that the list is never empty */
	uint32_t usual_depth; /* the depth; 0 if it is cyclic or in pages, which saves a test */
	bool cyclic;
	uint32_t posted[WQE_MAX_DEPTH / 32]; /* a bit for each slot that the adapter holds */
};

WQE_INLINE int wqe_srq_init(struct wqe_rq *rq, struct wqe_srq_slots *slots,
			    const struct wqe_rq_attr *attr, uint32_t known_flags)
{
	const int err =
		attr->depth < 2 ? WQE_ERR_GEOMETRY : wqe_rq_init(rq, attr, known_flags, WQE_UNIT);

	if (err)
		return err;
	WQE_MEMSET(slots, 0, sizeof(*slots));
	slots->cyclic = attr->flags & WQE_QUEUE_CYCLIC;
	slots->usual_depth = slots->cyclic || attr->page_size ? 0 : attr->depth;
	if (!slots->cyclic)
		rq->max_wr = wqe_min(rq->max_wr, rq->mask);
	rq->limit = rq->tail + rq->max_wr;
	rq->qpn = 0; /* it completes for many QPs */
	slots->free_first = attr->index & rq->mask;
	slots->free_last = (attr->index - 1) & rq->mask;
	for (uint32_t i = 0; i <= rq->mask; i++) {
		uint8_t *slot = wqe_rq_slot(rq, i);

		wqe_store_zero(slot, WQE_UNIT);
		wqe_store_field(slot, WQE_SRQ_NEXT_INDEX, (i + 1) & rq->mask);
		/* mlx4 reads on past the end of a short list, so no entry may start as zeros. */
		for (uint32_t at = WQE_UNIT; at < rq->stride; at += WQE_UNIT)
			wqe_set_end_of_list(slot + at);
	}
	return 0;
}

/* Writes a checked receive to the first free slot. */
WQE_INLINE void wqe_srq_put(struct wqe_rq *rq, struct wqe_srq_slots *slots,
			    const struct wqe_receive *receive)
{
	const uint32_t index = slots->free_first & rq->mask;

	slots->posted[index / 32] |= 1U << index % 32;
	slots->free_first =
		(uint32_t)wqe_get(wqe_rq_slot_for(rq, index, receive), WQE_SRQ_NEXT_INDEX);
	wqe_rq_put(rq, index, WQE_UNIT, receive);
}

WQE_INLINE int wqe_srq_post(struct wqe_rq *rq, struct wqe_srq_slots *slots,
			    const struct wqe_receive *receive)
{
	struct wqe_receive usual;
	int err;

	if (wqe_receive_is_usual(rq, receive, &usual)) {
		wqe_srq_put(rq, slots, &usual);
		return 0;
	}
	err = wqe_rq_check(rq, receive);
	if (!err)
		wqe_srq_put(rq, slots, receive);
	return err;
}

/*
 * A cyclic SRQ's record is UCX's: the number of the newest receive, which is one less than their
 * count. Before the first there is no such number, and the record stays as init left it.
 */
WQE_INLINE void wqe_srq_doorbell(const struct wqe_rq *rq, const struct wqe_srq_slots *slots)
{
	if (WQE_LIKELY(!slots->cyclic))
		wqe_rq_publish(rq, rq->head);
	else if (rq->head != rq->tail)
		wqe_rq_publish(rq, rq->head - 1);
}

WQE_INLINE bool wqe_srq_is_posted(const struct wqe_srq_slots *slots, uint32_t index)
{
	return slots->posted[index / 32] & 1U << index % 32;
}

/* Takes a slot back from the adapter. Returns false if that does not hold it. */
WQE_INLINE bool wqe_srq_take_back(struct wqe_srq_slots *slots, uint32_t index)
{
	if (WQE_UNLIKELY(!wqe_srq_is_posted(slots, index)))
		return false;
	slots->posted[index / 32] ^= 1U << index % 32;
	return true;
}

/* Puts a slot at the end of the free list, which is now at `last`. */
WQE_INLINE void wqe_srq_append(struct wqe_rq *rq, struct wqe_srq_slots *slots, uint8_t *last,
			       uint32_t index)
{
	rq->limit++;
	wqe_store_field(last, WQE_SRQ_NEXT_INDEX, index);
	slots->free_last = index;
}

/* Frees the unbroken run of completed slots that starts with the oldest, if there is one. */
WQE_INLINE void wqe_srq_free_run(struct wqe_rq *rq, const struct wqe_srq_slots *slots)
{
	while (rq->tail != rq->head && !wqe_srq_is_posted(slots, rq->tail & rq->mask))
		rq->tail++;
	rq->limit = rq->tail + rq->max_wr;
}

/* For a list in one piece. On any other SRQ it fails, and changes nothing. */
WQE_INLINE int wqe_srq_retire_usual(struct wqe_rq *rq, struct wqe_srq_slots *slots,
				    struct wqe_completion *done)
{
	const uint32_t index = done->wqe_index;

	if (WQE_UNLIKELY(!(done->flags & WQE_COMPLETION_RECV)) ||
	    WQE_UNLIKELY(index >= slots->usual_depth) || !wqe_srq_take_back(slots, index))
		return WQE_ERR_BAD_COMPLETION;
	wqe_rq_identify(rq, done, index, rq->tail++);
	wqe_srq_append(rq, slots, rq->ring + (size_t)slots->free_last * rq->stride, index);
	return 0;
}

/* For an SRQ of any kind. */
WQE_INLINE int wqe_srq_retire(struct wqe_rq *rq, struct wqe_srq_slots *slots,
			      struct wqe_completion *done)
{
	const uint32_t index = done->wqe_index;
	const uint32_t distance = slots->cyclic ? wqe_rq_distance(rq, index) : 0;
	const bool possible = slots->cyclic ? distance < rq->head - rq->tail : index <= rq->mask;

	if (!(done->flags & WQE_COMPLETION_RECV) || !possible ||
	    !wqe_srq_take_back(slots, index & rq->mask))
		return WQE_ERR_BAD_COMPLETION;
	if (slots->cyclic) {
		wqe_rq_identify(rq, done, index & rq->mask, rq->tail + distance);
		wqe_srq_free_run(rq, slots);
	} else {
		wqe_rq_identify(rq, done, index, rq->tail++);
		wqe_srq_append(rq, slots, wqe_rq_slot(rq, slots->free_last), index);
	}
	return 0;
}

#endif
