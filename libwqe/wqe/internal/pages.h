/* SPDX-License-Identifier: MIT */
/* A ring that lies in separate pages, as a kernel allocates it. No slot crosses a page's end. */
#ifndef WQE_INTERNAL_PAGES_H
#define WQE_INTERNAL_PAGES_H

#include "../error.h"
#include "math.h"

struct wqe_pages {
	void *const *list; /* NULL if the ring is in one piece */
	uint32_t shift;	   /* a page holds 2^shift slots */
	uint32_t before;   /* the room in the first page before slot 0, in slots */
};

/* For a description that wqe_check_pages() has passed. `offset` is slot 0's in the first page. */
WQE_INLINE struct wqe_pages wqe_pages_of(void *const *list, uint32_t page_size, uint32_t offset,
					 uint32_t stride)
{
	const struct wqe_pages pages = { list, wqe_log2(page_size >> wqe_log2(stride)),
					 offset >> wqe_log2(stride) };

	return pages;
}

/* `depth`, `stride` and `alignment` are powers of two. */
WQE_INLINE int wqe_check_pages(void *const *list, uint32_t page_size, uint32_t offset,
			       uint32_t depth, uint32_t stride, uint32_t alignment)
{
	const struct wqe_pages pages = wqe_pages_of(list, page_size, offset, stride);

	if (!wqe_is_power_of_2(page_size) || page_size < stride || offset >= page_size)
		return WQE_ERR_GEOMETRY;
	if (offset & (stride - 1))
		return WQE_ERR_MISALIGNED;
	for (uint32_t i = 0; i <= (pages.before + depth - 1) >> pages.shift; i++) {
		if (!list[i])
			return WQE_ERR_INVALID;
		if ((uintptr_t)list[i] & (alignment - 1))
			return WQE_ERR_MISALIGNED;
	}
	return 0;
}

/* In these, `slot` is below the ring's depth. */

WQE_INLINE uint32_t wqe_pages_place(const struct wqe_pages *pages, uint32_t slot)
{
	return (pages->before + slot) & ((1U << pages->shift) - 1);
}

WQE_INLINE uint8_t *wqe_pages_slot(const struct wqe_pages *pages, uint32_t slot, size_t stride)
{
	WQE_ASSUME(pages->list);
	return (uint8_t *)pages->list[(pages->before + slot) >> pages->shift] +
	       wqe_pages_place(pages, slot) * stride;
}

/* The slots from this one to its page's end, which may lie beyond the ring's. */
WQE_INLINE uint32_t wqe_pages_to_end(const struct wqe_pages *pages, uint32_t slot)
{
	return (1U << pages->shift) - wqe_pages_place(pages, slot);
}

/*
 * Where the ring would start if all of it lay in one piece with this slot's page. With that as the
 * ring's address, code that knows nothing of pages is right up to the page's end.
 */
WQE_INLINE uint8_t *wqe_pages_base(const struct wqe_pages *pages, uint32_t slot, size_t stride)
{
	return (uint8_t *)((uintptr_t)wqe_pages_slot(pages, slot, stride) - slot * stride);
}

#endif
