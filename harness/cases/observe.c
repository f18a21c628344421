// SPDX-License-Identifier: MIT
/*
 * Works out what a post did. The case is posted over zeros and over ones: a byte that changed in
 * either was written, and must then be the same in both. Each written byte is claimed by the part
 * of the outcome that explains it, and one that is left over is a fault.
 */
#include <stdlib.h>
#include <string.h>

#include "cases/observe.h"

#define CTRL_SIZE 16
#define DS_BYTE 7
#define MLX4_DOORBELL (SNAPSHOT_UAR + 0x14)
#define MLX4_DATAGRAM_SIZE 48
#define WORD 4
#define DOORBELL_SIZE 8

struct observer {
	const struct queue_plan *plan;
	const struct wqe_sq_attr *attr;
	struct snapshot snapshots[2];
	struct outcome *outcome;
	struct diag *diag;
	bool faulty;
	bool may_leave_stale; /* another driver than libwqe posted it */
};

static void fault(struct observer *o, const char *what, size_t at)
{
	if (o->faulty)
		return;
	o->faulty = true;
	if (at >= SNAPSHOT_RING)
		diag_set(o->diag, "%s, at ring offset %zu", what, at - SNAPSHOT_RING);
	else
		diag_set(o->diag, "%s, among the registers and the doorbell record", what);
}

static bool written(const struct observer *o, size_t at)
{
	return o->snapshots[0].after[at] != o->snapshots[0].before[at] ||
	       o->snapshots[1].after[at] != o->snapshots[1].before[at];
}

static void excuse(struct observer *o, size_t at)
{
	o->snapshots[0].before[at] = o->snapshots[0].after[at];
	o->snapshots[1].before[at] = o->snapshots[1].after[at];
}

static uint8_t claim(struct observer *o, size_t at)
{
	if (o->snapshots[0].after[at] != o->snapshots[1].after[at])
		fault(o,
		      written(o, at) ? "a byte depends on what was there" :
				       "a byte was not written",
		      at);
	excuse(o, at);
	return o->snapshots[0].after[at];
}

static void claim_word(struct observer *o, size_t at, uint32_t length, struct outcome_word *word)
{
	if (!written(o, at))
		return;
	word->length = length;
	for (uint32_t i = 0; i < length; i++)
		word->bytes[i] = claim(o, at + i);
}

/* Where a byte is, counting from the start of the slot that the case is posted in. */
static size_t place(const struct observer *o, size_t offset)
{
	return snapshot_ring_byte(o->plan, (uint64_t)o->attr->index * o->attr->stride + offset);
}

static void claim_send(struct observer *o)
{
	struct outcome *outcome = o->outcome;

	outcome->length = (claim(o, place(o, DS_BYTE)) & WQE_MAX_DS) * WQE_UNIT;
	for (uint32_t i = 0; i < outcome->length; i++) {
		outcome->defined[i] =
			!o->may_leave_stale || i == DS_BYTE || written(o, place(o, i));
		outcome->wqe[i] = outcome->defined[i] ? claim(o, place(o, i)) : 0;
	}
}

static void claim_receive(struct observer *o)
{
	struct outcome *outcome = o->outcome;

	outcome->length = o->attr->stride;
	for (uint32_t i = 0; i < outcome->length; i++) {
		outcome->defined[i] = written(o, place(o, i));
		outcome->wqe[i] = outcome->defined[i] ? claim(o, place(o, i)) : 0;
	}
	if (o->plan->kind == QUEUE_SRQ && (outcome->defined[2] || outcome->defined[3]))
		fault(o, "the SRQ's link was overwritten", place(o, 2));
}

/* The slots between the WQE and the next one. The adapter skips what follows the inline header. */
static void claim_nop(struct observer *o)
{
	struct outcome *outcome = o->outcome;
	uint32_t stride = o->attr->stride;
	size_t start = (outcome->length + stride - 1) / stride * stride;
	size_t end = (size_t)(outcome->next_index - o->attr->index) * stride;
	size_t header = CTRL_SIZE + (o->attr->type == WQE_QP_UD ? MLX4_DATAGRAM_SIZE : 0) + WORD;

	for (size_t i = start; i < end && i < start + WQE_MAX_SIZE; i++)
		if (i < start + header)
			outcome->nop[outcome->nop_length++] = claim(o, place(o, i));
		else
			excuse(o, place(o, i));
}

/* The run that a stamp at this offset of the ring starts, or NULL if none may start there. */
static struct outcome_stamp *new_run(struct observer *o, size_t offset)
{
	struct outcome *outcome = o->outcome;

	if (offset % o->attr->stride == WQE_BLOCK && !outcome->stamp.words)
		return &outcome->stamp;
	if (offset % o->attr->stride == 0 && outcome->stamp_count < OUTCOME_MAX_STAMPS)
		return &outcome->stamps[outcome->stamp_count++];
	return NULL;
}

static void claim_stamps(struct observer *o)
{
	size_t ring_size = (size_t)o->attr->depth * o->attr->stride;
	struct outcome_stamp *run = NULL;

	for (size_t i = 0; i < ring_size; i += WQE_BLOCK) {
		size_t offset = ((uint64_t)o->attr->index * o->attr->stride + i) & (ring_size - 1);
		size_t at = place(o, i);
		uint32_t value = 0;

		if (!written(o, at)) {
			run = NULL;
			continue;
		}
		for (size_t j = 0; j < WORD; j++)
			value = value << 8 | claim(o, at + j);
		if (!run || run->value != value) {
			run = new_run(o, offset);
			if (!run) {
				fault(o, "a stamp is out of place", at);
				return;
			}
			*run = (struct outcome_stamp){ offset / o->attr->stride, 0, value };
		}
		run->words++;
	}
}

/* One half of the register takes either a plain mlx5 doorbell or a copy of the WQE. */
static void claim_blueflame(struct observer *o)
{
	struct outcome_doorbell *doorbell = &o->outcome->doorbell;
	size_t half =
		SNAPSHOT_BLUEFLAME + (written(o, SNAPSHOT_BLUEFLAME) ? 0 : OUTCOME_BLUEFLAME_HALF);
	uint32_t length = OUTCOME_BLUEFLAME_HALF;

	while (length && !written(o, half + length - 1))
		length--;
	if (length <= DOORBELL_SIZE) {
		claim_word(o, half, DOORBELL_SIZE, &doorbell->uar);
		return;
	}
	doorbell->blueflame_length = length;
	claim_word(o, half, DOORBELL_SIZE, &doorbell->blueflame_ctrl);
	for (uint32_t i = 0; i < length; i++)
		if (i >= o->outcome->length)
			excuse(o, half + i);
		else if (claim(o, half + i) != o->outcome->wqe[i])
			fault(o, "the BlueFlame copy differs from the ring", place(o, i));
}

static void find_strays(struct observer *o)
{
	for (const struct snapshot *snapshot = o->snapshots; snapshot < o->snapshots + 2;
	     snapshot++) {
		size_t at = 0;

		if (!memcmp(snapshot->before, snapshot->after, snapshot->size))
			continue;
		while (snapshot->before[at] == snapshot->after[at])
			at++;
		fault(o, "a byte was written that is no part of the post", at);
	}
}

static void read_snapshots(struct observer *o)
{
	struct outcome *outcome = o->outcome;
	int error = o->snapshots[0].error;

	if (error != o->snapshots[1].error ||
	    o->snapshots[0].next_index != o->snapshots[1].next_index)
		fault(o, "the result depends on what was in the ring", place(o, 0));
	if (error) {
		outcome->error = outcome_label(error);
		outcome->reason = wqe_error_name(error);
		return;
	}
	outcome->parts = OUTCOME_EVERYTHING;
	outcome->next_index = o->snapshots[0].next_index;
	claim_word(o, SNAPSHOT_RECORD, WORD, &outcome->doorbell.record);
	if (o->plan->kind == QUEUE_SEND) {
		claim_send(o);
		claim_blueflame(o);
	} else {
		claim_receive(o);
	}
	if (o->plan->kind == QUEUE_SEND && o->plan->family == WQE_MLX4) {
		claim_word(o, MLX4_DOORBELL, WORD, &outcome->doorbell.uar);
		claim_nop(o);
		claim_stamps(o);
	}
	find_strays(o);
}

static enum outcome_status observe(const struct queue_plan *plan, bool blueflame,
				   struct outcome *outcome, struct diag *diag)
{
	struct observer o = { plan, &plan->qp.attr, .outcome = outcome, .diag = diag };
	enum outcome_status status = snapshot_take(&o.snapshots[0], plan, 0x00, blueflame, diag);

	memset(outcome, 0, sizeof(*outcome));
	if (status == OUTCOME_POSTED)
		status = snapshot_take(&o.snapshots[1], plan, 0xff, blueflame, diag);
	if (status == OUTCOME_POSTED)
		read_snapshots(&o);
	free(o.snapshots[0].after);
	free(o.snapshots[1].after);
	return o.faulty ? OUTCOME_MISBEHAVED : status;
}

int outcome_of_snapshots(const struct queue_plan *plan, const struct snapshot snapshots[2],
			 struct outcome *outcome, struct diag *diag)
{
	struct observer o = { plan,
			      &plan->qp.attr,
			      .snapshots = { snapshots[0], snapshots[1] },
			      .outcome = outcome,
			      .diag = diag,
			      .may_leave_stale = true };

	memset(outcome, 0, sizeof(*outcome));
	read_snapshots(&o);
	return o.faulty ? -1 : 0;
}

/* BlueFlame replaces the doorbell and, on mlx4, the WQE's first words. It changes nothing else. */
static enum outcome_status add_blueflame(const struct queue_plan *plan, struct outcome *plain,
					 struct diag *diag)
{
	struct outcome actual;
	struct outcome expected = *plain;
	enum outcome_status status = observe(plan, true, &actual, diag);

	if (status != OUTCOME_POSTED)
		return status;
	plain->doorbell.blueflame_length = actual.doorbell.blueflame_length;
	plain->doorbell.blueflame_ctrl = actual.doorbell.blueflame_ctrl;
	if (actual.doorbell.blueflame_length) {
		expected.doorbell = plain->doorbell;
		expected.doorbell.uar.length = 0;
		if (plan->family == WQE_MLX4)
			memcpy(expected.wqe, actual.wqe, DOORBELL_SIZE);
	}
	if (!outcome_compare(&expected, &actual, diag))
		return OUTCOME_POSTED;
	diag_set(diag, "with BlueFlame, %s", diag->text);
	return OUTCOME_MISBEHAVED;
}

enum outcome_status outcome_of_case(enum wqe_family family, const struct case_qp *qp,
				    const struct case_wr *wr, struct outcome *outcome,
				    struct diag *diag)
{
	struct queue_plan plan;

	if (queue_plan(&plan, family, qp, wr, diag))
		return OUTCOME_NO_QUEUE;

	enum outcome_status status = observe(&plan, false, outcome, diag);

	if (status != OUTCOME_POSTED || outcome->error || plan.kind != QUEUE_SEND)
		return status;
	return add_blueflame(&plan, outcome, diag);
}
