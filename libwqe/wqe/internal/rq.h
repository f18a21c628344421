/* SPDX-License-Identifier: MIT */
/*
 * Receive queues, which are alike in both families but for mlx5's signature. The adapter fills
 * their slots in turn.
 */
#ifndef WQE_INTERNAL_RQ_H
#define WQE_INTERNAL_RQ_H

#include "../completion.h"
#include "../payload.h"
#include "../queue.h"
#include "mode.h"
#include "pages.h"
#include "seg.h"
#include "simd.h"

struct wqe_rq {
	uint8_t *ring; /* NULL if it is in pages */
	uint64_t *ids;
	void *record;
	uint32_t head;	/* receives posted */
	uint32_t limit; /* tail + max_wr */
	uint32_t mask;
	uint32_t tail; /* the oldest receive that is not retired; on an SRQ, receives retired */
	uint32_t stride;
	uint32_t first_entry; /* its offset in a slot */
	uint32_t longest; /* of a usual receive's one buffer; 0 if signed, striding or in pages */
	uint32_t max_sge;
	uint32_t max_wr;
	/*
	 * Receives after the oldest that are retired already. It is always 1 on a striding queue,
	 * so that one test keeps both kinds off the usual route.
	 */
	uint32_t early;
	uint32_t qpn;
	enum wqe_simd simd;
	struct wqe_recv_mode mode;
	uint32_t strides_used; /* of the oldest buffer */
	struct wqe_pages pages;
};

/* For the usual routes, which a ring in pages never takes. */
WQE_INLINE uint8_t *wqe_rq_flat_slot(const struct wqe_rq *rq, uint32_t index)
{
	return rq->ring + (size_t)(index & rq->mask) * rq->stride;
}

WQE_INLINE uint8_t *wqe_rq_slot(const struct wqe_rq *rq, uint32_t index)
{
	if (WQE_UNLIKELY(rq->pages.list))
		return wqe_pages_slot(&rq->pages, index & rq->mask, rq->stride);
	return wqe_rq_flat_slot(rq, index);
}

WQE_INLINE void wqe_rq_restart(struct wqe_rq *rq, uint32_t index)
{
	rq->head = rq->tail = index;
	rq->limit = index + rq->max_wr;
	rq->early = wqe_is_striding(&rq->mode);
	rq->strides_used = 0;
	wqe_publish32(rq->record, (uint16_t)index);
}

WQE_INLINE int wqe_rq_check_attr(const struct wqe_rq_attr *attr, uint32_t known_flags,
				 uint32_t first_entry)
{
	if (attr->reserved_end[0] | attr->reserved_end[1])
		return WQE_ERR_RESERVED;
	if (!attr->ring || !attr->record)
		return WQE_ERR_INVALID;
	if (attr->flags & ~(known_flags | WQE_QUEUE_NO_SIMD))
		return WQE_ERR_BAD_FLAGS;
	if (!attr->page_size && (uintptr_t)attr->ring % WQE_UNIT)
		return WQE_ERR_MISALIGNED;
	if (!wqe_is_power_of_2(attr->depth) || attr->depth > WQE_MAX_DEPTH ||
	    !wqe_is_power_of_2(attr->stride) || attr->stride < first_entry + WQE_UNIT)
		return WQE_ERR_GEOMETRY;
	if (attr->qpn > WQE_MAX_QPN)
		return WQE_ERR_RANGE;
	if (!attr->page_size)
		return 0;
	return wqe_check_pages((void *const *)attr->ring, attr->page_size, 0, attr->depth,
			       attr->stride, WQE_UNIT);
}

WQE_INLINE int wqe_rq_init(struct wqe_rq *rq, const struct wqe_rq_attr *attr, uint32_t known_flags,
			   uint32_t first_entry)
{
	const int err = wqe_rq_check_attr(attr, known_flags, first_entry);

	if (err)
		return err;
	WQE_MEMSET(rq, 0, sizeof(*rq));
	if (attr->page_size)
		rq->pages =
			wqe_pages_of((void *const *)attr->ring, attr->page_size, 0, attr->stride);
	else
		rq->ring = (uint8_t *)attr->ring;
	rq->ids = attr->ids;
	rq->record = attr->record;
	rq->mask = attr->depth - 1;
	rq->stride = attr->stride;
	rq->first_entry = first_entry;
	rq->max_sge = wqe_limit_or(attr->max_sge, (attr->stride - first_entry) / WQE_UNIT);
	rq->max_wr = wqe_limit_or(attr->max_wr, attr->depth);
	if (!(attr->flags & WQE_QUEUE_SIGNATURE) && !attr->page_size)
		rq->longest = WQE_FIELD_MAX(WQE_DATA_BYTE_COUNT);
	rq->qpn = attr->qpn;
	rq->mode = attr->mode;
	rq->simd = attr->flags & WQE_QUEUE_NO_SIMD ? WQE_SIMD_NONE : wqe_simd_detect();
	wqe_rq_restart(rq, attr->index);
	return 0;
}

WQE_INLINE uint32_t wqe_rq_room(const struct wqe_rq *rq)
{
	return rq->limit - rq->head;
}

/* A receive: what a typed post and a struct wqe_wr both come down to. */
struct wqe_receive {
	bool usual; /* known to have one entry, which is not empty, and a ring in one piece */
	const struct wqe_sge *sg;
	uint32_t num_sge;
	uint64_t id;
	int err; /* what was wrong with the rest of the request, or 0 */
};

WQE_INLINE struct wqe_receive wqe_receive_into(const struct wqe_payload *payload, uint64_t id)
{
	const struct wqe_receive receive = { false,
					     payload->has_list ? payload->list : &payload->buffer,
					     payload->num_sge, id,
					     payload->has_piece ? WQE_ERR_BAD_INLINE : 0 };

	return receive;
}

WQE_INLINE struct wqe_receive wqe_receive_of(const struct wqe_wr *wr)
{
	struct wqe_receive receive = { false, wr->sg, wr->num_sge, wr->id, 0 };

	if (WQE_UNLIKELY(wr->reserved[0] | wr->reserved[1]))
		receive.err = WQE_ERR_RESERVED;
	else if (WQE_UNLIKELY(wr->op != WQE_OP_RECV))
		receive.err = WQE_ERR_BAD_OPCODE;
	else if (WQE_UNLIKELY(wr->flags | wr->num_pieces))
		receive.err = wr->flags ? WQE_ERR_BAD_FLAGS : WQE_ERR_BAD_INLINE;
	return receive;
}

WQE_INLINE int wqe_check_scatter_list(const struct wqe_sge *sg, uint32_t count)
{
	if (WQE_UNLIKELY(count && !sg))
		return WQE_ERR_INVALID;
	for (uint32_t i = 0; i < count; i++)
		if (WQE_UNLIKELY(!wqe_fits(WQE_DATA_BYTE_COUNT, sg[i].length)))
			return WQE_ERR_RANGE;
	return 0;
}

WQE_INLINE int wqe_rq_check(const struct wqe_rq *rq, const struct wqe_receive *receive)
{
	int err = receive->err;

	if (WQE_UNLIKELY(err))
		return err;
	if (WQE_UNLIKELY(receive->num_sge > rq->max_sge))
		return WQE_ERR_TOO_MANY_SGE;
	err = wqe_check_scatter_list(receive->sg, receive->num_sge);
	if (WQE_UNLIKELY(err))
		return err;
	return WQE_LIKELY(wqe_rq_room(rq)) ? 0 : WQE_ERR_QUEUE_FULL;
}

WQE_INLINE uint8_t *wqe_rq_slot_for(const struct wqe_rq *rq, uint32_t index,
				    const struct wqe_receive *receive)
{
	return receive->usual ? wqe_rq_flat_slot(rq, index) : wqe_rq_slot(rq, index);
}

/*
 * Writes a checked receive to the slot of `index`, from `first_entry` bytes on, and counts it. An
 * empty entry would mean 2 GiB, so it is left out.
 */
WQE_INLINE void wqe_rq_put(struct wqe_rq *rq, uint32_t index, uint32_t first_entry,
			   const struct wqe_receive *receive)
{
	const uint32_t stride = rq->stride, position = index & rq->mask;
	uint8_t *slot = wqe_rq_slot_for(rq, index, receive);
	uint32_t at = first_entry;

	rq->head++;
	if (WQE_LIKELY(rq->ids))
		rq->ids[position] = receive->id;
	for (uint32_t i = 0; i < receive->num_sge; i++) {
		if (!receive->usual && !receive->sg[i].length)
			continue;
		wqe_set_data(slot + at, &receive->sg[i]);
		at += WQE_UNIT;
	}
	if (at != stride)
		wqe_set_end_of_list(slot + at);
}

/*
 * Whether it is the usual receive, of one buffer, and would pass wqe_rq_check(). If so, *usual is
 * the same receive with that as constants, for which wqe_rq_put() has no loop.
 */
WQE_INLINE bool wqe_receive_is_usual(const struct wqe_rq *rq, const struct wqe_receive *receive,
				     struct wqe_receive *usual)
{
	*usual = *receive;
	usual->usual = true;
	usual->num_sge = 1;
	return WQE_LIKELY(!receive->err) && WQE_LIKELY(receive->num_sge == 1) &&
	       WQE_LIKELY(wqe_rq_room(rq)) && WQE_LIKELY(receive->sg) &&
	       WQE_LIKELY(receive->sg->length - 1 < rq->longest);
}

WQE_INLINE void wqe_rq_publish(const struct wqe_rq *rq, uint32_t counter)
{
	WQE_BARRIER_TO_DEVICE();
	wqe_publish32(rq->record, (uint16_t)counter);
}

WQE_INLINE void wqe_rq_doorbell(const struct wqe_rq *rq)
{
	wqe_rq_publish(rq, rq->head);
}

/*
 * How far after the oldest receive lies the one that a CQE's counter names. A counter that is below
 * the depth may name a slot, without the count of laps.
 */
WQE_INLINE uint32_t wqe_rq_distance(const struct wqe_rq *rq, uint32_t counter)
{
	return (counter - rq->tail) & (counter <= rq->mask ? rq->mask : 0xffff);
}

/* Whether the completion may be of a receive on this queue, as far as it and the queue can tell. */
WQE_INLINE bool wqe_rq_may_own(const struct wqe_rq *rq, const struct wqe_completion *done)
{
	if (WQE_UNLIKELY(!(done->flags & WQE_COMPLETION_RECV)) ||
	    WQE_UNLIKELY(rq->head == rq->tail))
		return false;
	if (WQE_LIKELY(done->qpn == rq->qpn))
		return true;
	return done->is_frame || !rq->qpn || !done->qpn;
}

/* `slot` is below the depth. */
WQE_INLINE void wqe_rq_identify(const struct wqe_rq *rq, struct wqe_completion *done, uint32_t slot,
				uint32_t number)
{
	done->id = WQE_LIKELY(rq->ids) ? rq->ids[slot] : 0;
	done->first = number;
	done->count = 1;
}

WQE_INLINE int wqe_rq_retire_oldest(struct wqe_rq *rq, struct wqe_completion *done)
{
	const uint32_t tail = rq->tail;

	if (WQE_UNLIKELY(!wqe_rq_may_own(rq, done)))
		return WQE_ERR_BAD_COMPLETION;
	rq->tail = tail + 1;
	rq->limit++;
	wqe_rq_identify(rq, done, tail & rq->mask, tail);
	return 0;
}

#endif
