/* SPDX-License-Identifier: MIT */
/* The bookkeeping of a send queue, for both families: counters, room and request ids. */
#ifndef WQE_INTERNAL_SEND_SQ_H
#define WQE_INTERNAL_SEND_SQ_H

#include "../../completion.h"
#include "../../queue.h"
#include "../pages.h"
#include "../store.h"
#include "message.h"

/*
 * Slots are counted as the adapter counts them, modulo 2^32. Requests have numbers of their own,
 * since a WQE may take several slots: a request's number is its slot's less those skipped so far.
 *
 * All that could stop a post from simply filling the next slot (a full queue, the ring's end, a
 * detour) is folded into `limit`, so that the usual post tests one word. Retiring leaves the
 * limit low; the first post that it stops raises it.
 */
struct wqe_sq {
	uint8_t *ring; /* in pages: on mlx4 NULL, on mlx5 right only for the slots up to limit */
	uint64_t *ids; /* by the request's number */
	uintptr_t id_base; /* up to limit, slot i's request has its id at id_base + 8 i; or 0 */
	uint32_t head;	   /* the next slot */
	uint32_t limit;	   /* up to this slot, posts need ask nothing more */
	uint32_t mask;	   /* depth - 1 */
	uint32_t skipped;  /* slots before head at which no request starts */
	uint32_t signal;   /* WQE_SIGNALED if every request is */
	uint32_t qpn;
	uint32_t rung;	       /* head at the last doorbell */
	uint32_t tail;	       /* the oldest slot that is not retired */
	uint32_t tail_skipped; /* slots before tail at which no request starts */
	uint32_t wide;	       /* the slots of the newest WQE that took more than one */
	uint32_t wide_since;   /* from this slot on, all that took more than one took so many */
	uint32_t capacity;     /* slots that may be outstanding */
	uint32_t max_wr;
	uint32_t max_wqe_size;
	bool detour; /* the next WQE needs more than its bytes in a slot; the family says what */

	/* By transport and operation, the longest usual payload; 0 where nothing is usual. */
	uint32_t longest[WQE_TRANSPORT_MLX + 1][WQE_USUAL_OPS];

	uint32_t max_inline;
	uint32_t max_sge;
	uint32_t max_message;
	uint32_t max_tso_header;
	uint32_t ops; /* those legal on this kind of queue */
	uint32_t caps;
	uint32_t flags;
	enum wqe_transport transport;
	enum wqe_simd simd;
	uint32_t stride;
	uint32_t stride_shift;
	struct wqe_register *doorbell;
	uint32_t max_copy;
	uint32_t mode_flags; /* those of WQE_MODE_FLAGS that the queue takes */
	struct wqe_pages pages;
};

WQE_INLINE uint32_t wqe_sq_outstanding_requests(const struct wqe_sq *sq)
{
	return (sq->head - sq->skipped) - (sq->tail - sq->tail_skipped);
}

WQE_INLINE uint32_t wqe_sq_free_requests(const struct wqe_sq *sq)
{
	return sq->max_wr - wqe_sq_outstanding_requests(sq);
}

WQE_INLINE uint32_t wqe_sq_free_slots(const struct wqe_sq *sq)
{
	return sq->capacity - (sq->head - sq->tail);
}

WQE_INLINE uint32_t wqe_sq_slots_to_end(const struct wqe_sq *sq)
{
	return sq->mask + 1 - (sq->head & sq->mask);
}

/* How many more one-slot requests fit. */
WQE_INLINE uint32_t wqe_sq_room(const struct wqe_sq *sq)
{
	return wqe_min(wqe_sq_free_slots(sq), wqe_sq_free_requests(sq));
}

WQE_INLINE bool wqe_sq_has_room(const struct wqe_sq *sq, uint32_t slots)
{
	return wqe_sq_free_requests(sq) && slots <= wqe_sq_free_slots(sq);
}

/* It stays on the safe side: it counts a request for each slot, though one may take several. */
WQE_INLINE void wqe_sq_set_limit(struct wqe_sq *sq)
{
	const uint32_t slot = sq->head & sq->mask, request = (sq->head - sq->skipped) & sq->mask;
	const uint32_t in_a_row = sq->mask + 1 - wqe_max(slot, request);

	sq->limit = sq->head + (sq->detour ? 0 : wqe_min(wqe_sq_room(sq), in_a_row));
	sq->id_base = sq->ids ? (uintptr_t)(sq->ids + request) - slot * sizeof(*sq->ids) : 0;
}

/* Whether a WQE of `size` bytes may simply go into the next `slots` slots. */
WQE_INLINE bool wqe_sq_is_within_limit(const struct wqe_sq *sq, uint32_t size, uint32_t slots)
{
	/* A queue whose largest WQE is less than a block has a detour for good. */
	if (size > WQE_BLOCK && WQE_UNLIKELY(size > sq->max_wqe_size))
		return false;
	return WQE_LIKELY(slots == 1 ? sq->head != sq->limit : slots <= sq->limit - sq->head);
}

/*
 * If the limit has stopped a WQE that could simply go into the next slots, raises it. A post that
 * gets true cannot fail any more.
 */
WQE_INLINE bool wqe_sq_raise_limit(struct wqe_sq *sq, uint32_t size, uint32_t slots)
{
	if (sq->detour || size > sq->max_wqe_size || !wqe_sq_has_room(sq, slots) ||
	    slots > wqe_sq_slots_to_end(sq))
		return false;
	wqe_sq_set_limit(sq);
	if (slots > 1)
		sq->limit = sq->head + wqe_max(sq->limit - sq->head, slots);
	return true;
}

WQE_INLINE uint64_t wqe_sq_id(const struct wqe_sq *sq, uint32_t request)
{
	return WQE_LIKELY(sq->ids) ? sq->ids[request & sq->mask] : 0;
}

/* Counts a request of `slots` slots. Beyond the limit, set that anew before and after. */
WQE_INLINE void wqe_sq_advance(struct wqe_sq *sq, uint64_t id, uint32_t slots)
{
	const uint32_t head = sq->head;
	const uintptr_t id_base = sq->id_base;

	if (WQE_LIKELY(id_base)) {
		*(uint64_t *)(id_base + (head & sq->mask) * sizeof(id)) = id;
		if (slots > 1)
			sq->id_base = id_base - (slots - 1) * sizeof(id);
	}
	sq->head = head + slots;
	if (slots == 1)
		return;
	sq->skipped += slots - 1;
	if (WQE_UNLIKELY(slots != sq->wide)) {
		sq->wide = slots;
		sq->wide_since = head;
	}
}

/* Empties the queue, with `index` as its next slot. The family sets the limit afterwards. */
WQE_INLINE void wqe_sq_restart(struct wqe_sq *sq, uint32_t index)
{
	sq->head = sq->rung = sq->tail = sq->wide_since = index;
	sq->skipped = sq->tail_skipped = sq->wide = 0;
}

#endif
