/* SPDX-License-Identifier: MIT */
/* Posts a case on a ring filled with a known byte, and copies the memory before and after. */
#ifndef CASES_SNAPSHOT_H
#define CASES_SNAPSHOT_H

#include "cases/outcome.h"
#include "cases/queue.h"

/* Where things are in a copy. What lies between them guards against stray writes. */
enum {
	SNAPSHOT_UAR = 64,
	SNAPSHOT_RECORD = 256,
	SNAPSHOT_BLUEFLAME = 512,
	SNAPSHOT_RING = 4096,
	SNAPSHOT_GUARD = 4096, /* after the ring */
};

struct snapshot {
	uint8_t *before, *after;
	size_t size;
	int error; /* libwqe's refusal, or 0 */
	uint32_t next_index;
};

/*
 * The ring is filled with `fill`, and the registers with its complement, so that a copy of stale
 * ring bytes shows too. Call free(snapshot->after) whatever this returns.
 */
enum outcome_status snapshot_take(struct snapshot *snapshot, const struct queue_plan *plan,
				  uint8_t fill, bool blueflame, struct diag *diag);

/*
 * Only fills the memory, for another driver to post in snapshot->after. The caller then sets
 * next_index. Returns 0, or -1 if there is no memory.
 */
int snapshot_blank(struct snapshot *snapshot, const struct queue_plan *plan, uint8_t fill);

/* Where byte `offset` of the ring, which may be past its end, is in a copy. */
size_t snapshot_ring_byte(const struct queue_plan *plan, uint64_t offset);

#endif
