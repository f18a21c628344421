// SPDX-License-Identifier: MIT
/* Posts a case on a ring filled with a known byte, and copies the memory before and after. */
#include "cases/snapshot.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MLX4_SIZE_BYTE 7
#define SRQ_LINK_BYTE 2
#define SRQ_LINK_SIZE 2

/* All that libwqe may change, besides the memory and the ids. */
struct state {
	struct queue queue;
	struct wqe_register uar, blueflame;
};

/* Whole pages, of which a small ring uses only the start. */
static size_t ring_room(const struct wqe_sq_attr *attr)
{
	return roundup((size_t)attr->depth * attr->stride, SNAPSHOT_GUARD);
}

static size_t page_count(const struct wqe_sq_attr *attr)
{
	return attr->page_size ? MAX((size_t)attr->depth * attr->stride / attr->page_size, 1) : 1;
}

/* Pages lie in reverse order, so that code which takes them for one buffer goes astray. */
size_t snapshot_ring_byte(const struct queue_plan *plan, uint64_t offset)
{
	const struct wqe_sq_attr *attr = &plan->qp.attr;
	size_t mask = (size_t)attr->depth * attr->stride - 1;

	if (attr->page_size)
		offset ^= ~(uint64_t)(attr->page_size - 1);
	return SNAPSHOT_RING + (offset & mask);
}

static int copy_to_register(void *context, void *reg, const void *data, size_t length)
{
	(void)context;
	memcpy(reg, data, length);
	return 0;
}

/* One fill goes through the caller's hook and the other through plain stores, so both are seen. */
static void attach_registers(struct state *state, struct wqe_sq_attr *attr, enum wqe_family family,
			     uint8_t *memory, bool hooked, bool blueflame)
{
	static const struct wqe_mmio hook = { .write = copy_to_register };

#ifdef __s390x__
	hooked = true; /* there the default is a system call, which takes only real registers */
#endif
	wqe_register_init(&state->uar, memory + SNAPSHOT_UAR, 0, hooked ? &hook : NULL);
	wqe_register_init(&state->blueflame, memory + SNAPSHOT_BLUEFLAME,
			  blueflame ? OUTCOME_BLUEFLAME_HALF : 0, hooked ? &hook : NULL);
	attr->doorbell = family == WQE_MLX4 ? &state->uar : &state->blueflame;
	attr->blueflame = family == WQE_MLX4 && blueflame ? &state->blueflame : NULL;
}

/* Spares what a post may read back: an SRQ's links, and the size of each earlier mlx4 WQE. */
static void fill_ring(uint8_t *memory, const struct queue_plan *plan, uint8_t fill)
{
	const struct wqe_sq_attr *attr = &plan->qp.attr;
	const uint8_t *target =
		memory + snapshot_ring_byte(plan, (uint64_t)attr->index * attr->stride);
	uint32_t largest = MIN(attr->stride / WQE_UNIT, WQE_MAX_DS);

	for (size_t i = 0; i < attr->depth; i++) {
		uint8_t *slot = memory + SNAPSHOT_RING + i * attr->stride;
		uint8_t link[SRQ_LINK_SIZE];

		memcpy(link, slot + SRQ_LINK_BYTE, sizeof(link));
		memset(slot, fill, attr->stride);
		if (plan->kind == QUEUE_SRQ)
			memcpy(slot + SRQ_LINK_BYTE, link, sizeof(link));
		else if (plan->kind == QUEUE_SEND && plan->family == WQE_MLX4 && slot != target)
			slot[MLX4_SIZE_BYTE] = largest;
	}
}

static void fill_memory(struct snapshot *snapshot, const struct queue_plan *plan, uint8_t fill)
{
	size_t end = SNAPSHOT_RING + (size_t)plan->qp.attr.depth * plan->qp.attr.stride;

	memset(snapshot->after, (uint8_t)~fill, SNAPSHOT_RING);
	fill_ring(snapshot->after, plan, fill);
	memset(snapshot->after + end, fill, snapshot->size - end);
	memcpy(snapshot->before, snapshot->after, snapshot->size);
}

static bool allocate(struct snapshot *snapshot, const struct wqe_sq_attr *attr)
{
	*snapshot = (struct snapshot){ .size = SNAPSHOT_RING + ring_room(attr) + SNAPSHOT_GUARD };
	snapshot->after = aligned_alloc(SNAPSHOT_RING, 2 * snapshot->size);
	if (snapshot->after)
		snapshot->before = snapshot->after + snapshot->size;
	return snapshot->after;
}

int snapshot_blank(struct snapshot *snapshot, const struct queue_plan *plan, uint8_t fill)
{
	if (!allocate(snapshot, &plan->qp.attr))
		return -1;
	memset(snapshot->after, fill, snapshot->size);
	fill_memory(snapshot, plan, fill);
	return 0;
}

static enum outcome_status post(struct snapshot *snapshot, const struct queue_plan *plan,
				struct state *state, struct diag *diag)
{
	uint8_t old_state[sizeof(*state)];

	memcpy(old_state, state, sizeof(old_state));
	snapshot->error =
		plan->address_error ? plan->address_error : queue_post(&state->queue, &plan->wr);
	if (!snapshot->error) {
		int error = queue_doorbell(&state->queue);

		/* A receive takes one slot; its doorbell record shows what libwqe counted. */
		snapshot->next_index = plan->kind == QUEUE_SEND ? queue_send_index(&state->queue) :
								  plan->qp.attr.index + 1;
		if (!error)
			return OUTCOME_POSTED;
		diag_set(diag, "the doorbell failed: %s", wqe_strerror(error));
		return OUTCOME_MISBEHAVED;
	}
	if (!memcmp(old_state, (const uint8_t *)state, sizeof(old_state)) &&
	    !memcmp(snapshot->before, snapshot->after, snapshot->size))
		return OUTCOME_POSTED;
	diag_set(diag, "libwqe refused the request (%s), but changed the queue",
		 wqe_error_name(snapshot->error));
	return OUTCOME_MISBEHAVED;
}

static enum outcome_status start_and_post(struct snapshot *snapshot, const struct queue_plan *plan,
					  struct wqe_sq_attr *attr, uint8_t fill, bool blueflame,
					  struct diag *diag)
{
	struct state state;

	memset(&state, 0, sizeof(state));
	attach_registers(&state, attr, plan->family, snapshot->after, !fill, blueflame);
	if (plan->kind != QUEUE_SEND || plan->family == WQE_MLX5)
		attr->record = snapshot->after + SNAPSHOT_RECORD;
	if (queue_start(&state.queue, plan, attr, diag))
		return OUTCOME_NO_QUEUE;
	fill_memory(snapshot, plan, fill);
	return post(snapshot, plan, &state, diag);
}

enum outcome_status snapshot_take(struct snapshot *snapshot, const struct queue_plan *plan,
				  uint8_t fill, bool blueflame, struct diag *diag)
{
	struct wqe_sq_attr attr = plan->qp.attr;
	enum outcome_status status = OUTCOME_NO_QUEUE;
	void **pages = calloc(page_count(&attr), sizeof(*pages));

	/* Request ids are optional, so one fill goes without. */
	attr.ids = fill ? calloc(attr.depth, sizeof(*attr.ids)) : NULL;
	if (allocate(snapshot, &attr) && pages && (attr.ids || !fill)) {
		for (size_t i = 0; i < page_count(&attr); i++)
			pages[i] = snapshot->after +
				   snapshot_ring_byte(plan, (uint64_t)i * attr.page_size);
		attr.pages = attr.page_size ? pages : NULL;
		attr.ring = attr.page_size ? NULL : pages[0];
		status = start_and_post(snapshot, plan, &attr, fill, blueflame, diag);
	} else {
		diag_set(diag, "out of memory");
	}
	free(attr.ids);
	free(pages);
	return status;
}
