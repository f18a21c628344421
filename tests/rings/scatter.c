// SPDX-License-Identifier: MIT
/* A ring in shuffled pages. */

#include "rings/scatter.h"

#include <sys/mman.h>
#include <unistd.h>

enum { GAP = 128 };

struct scatter *scatter_new(uint32_t ring_size, uint32_t page_size, uint32_t offset)
{
	struct scatter *s = test_alloc(sizeof(*s));
	uint64_t seed = ring_size + page_size + offset;

	s->ring_size = ring_size;
	s->page_size = page_size;
	s->offset = offset;
	s->page_count = (offset + ring_size + page_size - 1) / page_size;
	s->size = GAP + (size_t)s->page_count * (page_size + GAP);
	s->memory = memset(test_alloc(s->size), FILL, s->size);
	/* A NULL follows the list, so that reading past it faults. */
	s->pages = test_alloc((s->page_count + 1) * sizeof(*s->pages));
	for (uint32_t i = 0; i < s->page_count; i++) {
		const uint32_t other = random_below(&seed, i + 1);

		s->pages[i] = s->pages[other];
		s->pages[other] = s->memory + GAP + (size_t)i * (page_size + GAP);
	}
	return s;
}

void scatter_guard(struct scatter *s)
{
	const size_t size = sysconf(_SC_PAGESIZE);
	uint8_t *at =
		mmap(NULL, 2 * size * s->page_count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(at != MAP_FAILED && s->page_size <= size);
	for (uint32_t i = 0; i < s->page_count; i++, at += 2 * size) {
		REQUIRE(!mprotect(at, size, PROT_READ | PROT_WRITE));
		s->pages[i] = memcpy(at + size - s->page_size, s->pages[i], s->page_size);
	}
	s->memory = NULL;
}

uint8_t *scatter_at(const struct scatter *s, uint32_t byte)
{
	const uint32_t at = s->offset + byte % s->ring_size;

	return (uint8_t *)s->pages[at / s->page_size] + at % s->page_size;
}

void scatter_load(const struct scatter *s, const void *flat)
{
	for (uint32_t at = 0; at < s->ring_size; at += 16)
		memcpy(scatter_at(s, at), (const uint8_t *)flat + at, 16);
}

void scatter_compare(const struct scatter *s, const void *flat)
{
	uint8_t expected[s->size];

	for (uint32_t at = 0; at < s->ring_size; at += 16)
		REQUIRE(memcmp(scatter_at(s, at), (const uint8_t *)flat + at, 16) == 0);
	if (!s->memory)
		return;
	memset(expected, FILL, s->size);
	for (uint32_t at = 0; at < s->ring_size; at += 16)
		memcpy(expected + (scatter_at(s, at) - s->memory), (const uint8_t *)flat + at, 16);
	REQUIRE(memcmp(s->memory, expected, s->size) == 0);
}
