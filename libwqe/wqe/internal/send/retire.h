/* SPDX-License-Identifier: MIT */
/*
 * Retiring send requests. A CQE names only the slot at which the completed WQE starts; from that,
 * this finds how many requests and how many slots the completion frees.
 */
#ifndef WQE_INTERNAL_SEND_RETIRE_H
#define WQE_INTERNAL_SEND_RETIRE_H

#include "sq.h"

struct wqe_span {
	uint32_t requests; /* 0 if no request starts at the slot that was named */
	uint32_t slots;
};

/* Whether every outstanding WQE has sq->wide slots. None since wide_since can have more. */
WQE_INLINE bool wqe_sq_is_uniform(const struct wqe_sq *sq)
{
	const uint32_t slots = sq->head - sq->tail;

	return slots <= sq->head - sq->wide_since &&
	       slots == wqe_sq_outstanding_requests(sq) * sq->wide;
}

/* wqe_sq_measure() for WQEs that differ in size. Only the ring still has those sizes. */
WQE_INLINE struct wqe_span wqe_sq_walk(const struct wqe_sq *sq, uint32_t distance,
				       uint32_t stride_shift, uint32_t padding, bool in_pages)
{
	struct wqe_span span = { 0, 0 };
	uint32_t start;
	bool is_request;

	do {
		const uint32_t slot = (sq->tail + span.slots) & sq->mask;
		const uint8_t *wqe = in_pages ? wqe_pages_slot(&sq->pages, slot, sq->stride) :
						sq->ring + ((size_t)slot << stride_shift);
		/* A size of 0 cannot be; taking it for 64 units keeps the walk finite. */
		const uint32_t last_unit =
			((uint32_t)wqe_get(wqe, WQE_CTRL_DS_BYTE) - 1) & WQE_MAX_DS;

		start = span.slots;
		is_request = !(wqe_get(wqe, WQE_BYTES(0, 4)) & padding);
		span.slots += (last_unit * WQE_UNIT >> stride_shift) + 1;
		span.requests += is_request;
	} while (span.slots <= distance);
	if (start != distance || !is_request || span.slots > sq->head - sq->tail)
		span.requests = 0;
	return span;
}

/* A ring in pages is never padded. */
WQE_OUTLINE struct wqe_span wqe_sq_walk_pages(const struct wqe_sq *sq, uint32_t distance)
{
	return wqe_sq_walk(sq, distance, sq->stride_shift, 0, true);
}

/*
 * The span from the tail through the WQE that starts `distance` slots after it, where some WQEs
 * take several slots. `padding` marks, in word 0, a WQE that is no request.
 */
WQE_INLINE struct wqe_span wqe_sq_measure(const struct wqe_sq *sq, uint32_t distance,
					  uint32_t stride_shift, uint32_t padding)
{
	if (wqe_sq_is_uniform(sq)) {
		const struct wqe_span span = { distance % sq->wide ? 0 : distance / sq->wide + 1,
					       distance + sq->wide };

		return span;
	}
	if (WQE_UNLIKELY(sq->pages.list))
		return wqe_sq_walk_pages(sq, distance);
	return wqe_sq_walk(sq, distance, stride_shift, padding, false);
}

/* `measure` is the family's wqe_sq_measure(), out of line. */
WQE_INLINE int wqe_sq_retire(struct wqe_sq *sq, struct wqe_completion *done,
			     struct wqe_span (*measure)(const struct wqe_sq *sq, uint32_t distance))
{
	const uint32_t tail = sq->tail, first = tail - sq->tail_skipped;
	const uint32_t distance = (uint16_t)(done->wqe_index - tail);
	struct wqe_span span = { distance + 1, distance + 1 };

	if (WQE_UNLIKELY(done->qpn != sq->qpn) || WQE_UNLIKELY(distance >= sq->head - tail) ||
	    WQE_UNLIKELY(done->flags & (WQE_COMPLETION_RECV | WQE_COMPLETION_OTHER)))
		return WQE_ERR_BAD_COMPLETION;
	/* Slots and requests differ only while a WQE of several slots is outstanding. */
	if (WQE_UNLIKELY(sq->skipped != sq->tail_skipped)) {
		span = measure(sq, distance);
		if (WQE_UNLIKELY(!span.requests))
			return WQE_ERR_BAD_COMPLETION;
		sq->tail_skipped += span.slots - span.requests;
	}
	sq->tail = tail + span.slots;
	done->id = wqe_sq_id(sq, first + span.requests - 1);
	done->first = first;
	done->count = span.requests;
	return 0;
}

#endif
