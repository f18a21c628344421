/* SPDX-License-Identifier: MIT */
/* A ring in shuffled pages, with filled gaps between them that show any stray store. */
#ifndef TESTS_RINGS_SCATTER_H
#define TESTS_RINGS_SCATTER_H

#include "lib/fixture/queue.h"

struct scatter {
	uint8_t *memory; /* all of it, from a gap to a gap; NULL once it is guarded */
	size_t size;
	void **pages;
	uint32_t page_count;
	uint32_t page_size;
	uint32_t offset; /* of the ring in its first page */
	uint32_t ring_size;
};

/* Every byte is FILL. */
struct scatter *scatter_new(uint32_t ring_size, uint32_t page_size, uint32_t offset);

/* Moves each page to just before memory that cannot be read, so that a stray load faults too. */
void scatter_guard(struct scatter *s);

uint8_t *scatter_at(const struct scatter *s, uint32_t byte);

/* Makes the ring hold the bytes of a ring in one piece. */
void scatter_load(const struct scatter *s, const void *flat);

/* Fails unless it holds them, and all other memory is FILL. */
void scatter_compare(const struct scatter *s, const void *flat);

#endif
