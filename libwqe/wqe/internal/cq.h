/* SPDX-License-Identifier: MIT */
/*
 * The bookkeeping of a completion queue, for both families: finding new entries, giving them back,
 * and asking for an event.
 */
#ifndef WQE_INTERNAL_CQ_H
#define WQE_INTERNAL_CQ_H

#include "../completion.h"
#include "../queue.h"
#include "mode.h"
#include "pages.h"
#include "store.h"

struct wqe_cq {
	uint8_t *cqes; /* the first entry's CQE; in pages, see wqe_cq_enter_page() */
	uint8_t *last;
	void *record;
	uint32_t index; /* entries consumed */
	uint32_t mask;
	size_t entry_size;
	bool held;   /* the record lags index, since the caller may be reading payload in a CQE */
	bool singly; /* mlx5: it is compressed, striding or in pages, so polls read one by one */
	bool timestamps;
	bool ethernet;
	struct wqe_register *uar;
	uint32_t cqn;
	uint32_t arm_sequence;
	uint32_t cqe_offset; /* in its entry */
	struct wqe_pages pages;
};

/* For the usual polls, and for rows. */
WQE_INLINE uint8_t *wqe_cq_flat_entry(const struct wqe_cq *cq, uint32_t index)
{
	return cq->cqes + (size_t)(index & cq->mask) * cq->entry_size;
}

WQE_INLINE uint8_t *wqe_cq_entry(const struct wqe_cq *cq, uint32_t index)
{
	if (WQE_UNLIKELY(cq->pages.list))
		return wqe_pages_slot(&cq->pages, index & cq->mask, cq->entry_size) +
		       cq->cqe_offset;
	return wqe_cq_flat_entry(cq, index);
}

/* Makes wqe_cq_flat_entry() right from the consumer's entry on. Returns for how many entries. */
WQE_INLINE uint32_t wqe_cq_enter_page(struct wqe_cq *cq)
{
	const uint32_t slot = cq->index & cq->mask;

	cq->cqes = wqe_pages_base(&cq->pages, slot, cq->entry_size) + cq->cqe_offset;
	return wqe_pages_to_end(&cq->pages, slot);
}

/* The owner bit that the adapter writes on the lap of `index`. */
WQE_INLINE bool wqe_cq_lap(const struct wqe_cq *cq, uint32_t index)
{
	return index & (cq->mask + 1);
}

/* A walk over the entries from the consumer's on, in a ring of one piece. */
struct wqe_cq_walk {
	const uint8_t *cqe;
	const uint8_t *first;
	const uint8_t *last;
	size_t step;
	uint32_t owner; /* the owner bit of this lap, in its place in the CQE's last byte */
	uint32_t owner_mask;
};

WQE_INLINE struct wqe_cq_walk wqe_cq_walk_start(const struct wqe_cq *cq, uint32_t owner_field)
{
	const uint32_t mask = WQE_FIELD_MASK32(owner_field);
	struct wqe_cq_walk walk = {
		wqe_cq_flat_entry(cq, cq->index),     cq->cqes, cq->last, cq->entry_size,
		wqe_cq_lap(cq, cq->index) ? mask : 0, mask
	};

	return walk;
}

WQE_INLINE void wqe_cq_walk_on(struct wqe_cq_walk *walk)
{
	if (WQE_LIKELY(walk->cqe != walk->last)) {
		walk->cqe += walk->step;
	} else {
		walk->cqe = walk->first;
		walk->owner ^= walk->owner_mask;
	}
}

/*
 * Whether the adapter has written a CQE. It writes the last byte last. That byte holds the owner
 * bit, which is then `owner`, and is `invalid` or more in an entry that was never written.
 */
WQE_INLINE bool wqe_cqe_is_written(const uint8_t *cqe, uint32_t owner_field, uint32_t owner,
				   uint32_t invalid)
{
	const uint32_t byte = *(const volatile uint8_t *)(cqe + WQE_FIELD_OFFSET(owner_field));

	return byte < invalid && (byte & WQE_FIELD_MASK32(owner_field)) == owner;
}

/* How many entries, up to `most`, the adapter has written. */
WQE_INLINE uint32_t wqe_cq_ready(const struct wqe_cq *cq, uint32_t most, uint32_t owner_field,
				 uint32_t invalid)
{
	struct wqe_cq_walk walk = wqe_cq_walk_start(cq, owner_field);
	uint32_t count = 0;

	for (; count < most; count++, wqe_cq_walk_on(&walk))
		if (!wqe_cqe_is_written(walk.cqe, owner_field, walk.owner, invalid))
			break;
	return count;
}

/* The entry after this one, for a walk that no longer needs the owner bit. */
WQE_INLINE const uint8_t *wqe_cq_next(const struct wqe_cq *cq, const uint8_t *cqe)
{
	return WQE_LIKELY(cqe != cq->last) ? cqe + cq->entry_size : cq->cqes;
}

WQE_INLINE uint32_t wqe_cq_record_index(const struct wqe_cq *cq)
{
	return cq->index & WQE_FIELD_MAX(WQE_CQ_RECORD_INDEX);
}

WQE_INLINE int wqe_cq_check_attr(const struct wqe_cq_attr *attr, int cqe_offset)
{
	if (attr->reserved_end)
		return WQE_ERR_RESERVED;
	if (!attr->ring || !attr->record || (uint32_t)attr->link > WQE_LINK_ETHERNET)
		return WQE_ERR_INVALID;
	if (attr->flags & ~(uint32_t)WQE_QUEUE_TIMESTAMPS)
		return WQE_ERR_BAD_FLAGS;
	if (!attr->page_size && (uintptr_t)attr->ring % WQE_UNIT)
		return WQE_ERR_MISALIGNED;
	if (!wqe_is_power_of_2(attr->depth) || attr->depth > WQE_MAX_CQ_DEPTH || cqe_offset < 0)
		return WQE_ERR_GEOMETRY;
	if (attr->cqn > WQE_MAX_QPN)
		return WQE_ERR_RANGE;
	if (!attr->page_size)
		return 0;
	return wqe_check_pages((void *const *)attr->ring, attr->page_size, 0, attr->depth,
			       attr->entry_size, WQE_UNIT);
}

/* `cqe_offset` is where in an entry the family has its CQE; negative for an impossible size. */
WQE_INLINE int wqe_cq_init(struct wqe_cq *cq, const struct wqe_cq_attr *attr, int cqe_offset)
{
	const int err = wqe_cq_check_attr(attr, cqe_offset);

	if (err)
		return err;
	WQE_MEMSET(cq, 0, sizeof(*cq));
	if (attr->page_size)
		cq->pages = wqe_pages_of((void *const *)attr->ring, attr->page_size, 0,
					 attr->entry_size);
	else
		cq->cqes = (uint8_t *)attr->ring + cqe_offset;
	cq->cqe_offset = (uint32_t)cqe_offset;
	cq->record = attr->record;
	cq->index = attr->index;
	cq->mask = attr->depth - 1;
	cq->entry_size = attr->entry_size;
	cq->last = wqe_cq_entry(cq, cq->mask);
	cq->singly = !wqe_mode_is_plain(&attr->mode) || attr->page_size;
	cq->timestamps = attr->flags & WQE_QUEUE_TIMESTAMPS;
	cq->ethernet = attr->link == WQE_LINK_ETHERNET;
	cq->uar = attr->uar;
	cq->cqn = attr->cqn;
	return 0;
}

/* Whether `held` or `singly` is set. They are neighbours, so that a poll tests both at once. */
WQE_INLINE bool wqe_cq_is_unusual(const struct wqe_cq *cq)
{
	uint16_t both;

	WQE_MEMCPY(&both, (const uint8_t *)cq + offsetof(struct wqe_cq, held), sizeof(both));
	return both;
}

/* Gives the adapter back the entries that have been consumed. None may be held. */
WQE_INLINE void wqe_cq_give_back(const struct wqe_cq *cq)
{
	WQE_BARRIER_RELEASE();
	wqe_publish32(cq->record, wqe_cq_record_index(cq));
}

WQE_INLINE void wqe_cq_release(struct wqe_cq *cq)
{
	cq->held = false;
	wqe_cq_give_back(cq);
}

/* Gives every entry the owner bit of the lap before. */
WQE_INLINE void wqe_cq_clear(struct wqe_cq *cq, uint32_t owner_field)
{
	for (uint32_t i = 0; i <= cq->mask; i++)
		wqe_store_field(wqe_cq_entry(cq, cq->index + i), owner_field,
				!wqe_cq_lap(cq, cq->index + i));
	wqe_store32((uint8_t *)cq->record + WQE_FIELD_OFFSET(WQE_CQ_RECORD_ARM_SEQUENCE), 0);
	wqe_cq_release(cq);
}

/* The sequence and the command, which stand at the top of the arming words. */
WQE_INLINE uint32_t wqe_cq_arm_bits(const struct wqe_cq *cq, uint32_t command)
{
	return wqe_bits32(WQE_CQ_RECORD_ARM_SEQUENCE,
			  cq->arm_sequence & WQE_FIELD_MAX(WQE_CQ_RECORD_ARM_SEQUENCE)) |
	       wqe_bits32(WQE_CQ_RECORD_ARM_COMMAND, command);
}

/* The page is write-combining on mlx5; the stronger barriers do mlx4's no harm. */
WQE_INLINE int wqe_cq_arm(struct wqe_cq *cq, uint32_t record, uint32_t first, uint32_t second)
{
	const uint64_t doorbell = WQE_BE64((uint64_t)first << 32 | second);
	int err;

	if (!cq->uar)
		return WQE_ERR_INVALID;
	wqe_publish32((uint8_t *)cq->record + WQE_FIELD_OFFSET(WQE_CQ_RECORD_ARM_SEQUENCE), record);
	WQE_BARRIER_WC();
	err = wqe_register_write(cq->uar, WQE_UAR_CQ_DOORBELL, &doorbell, sizeof(doorbell));
	WQE_BARRIER_WC();
	return err;
}

#endif
