// SPDX-License-Identifier: MIT
/*
 * replay FILE: makes each recorded call of FILE with libwqe, and compares every WQE of it. It
 * prints each WQE as a vector, with the recorded bytes, for "wqe vectors" to post on its own.
 */
#include <errno.h>

#include "cases/call.h"
#include "cases/queue.h"
#include "cases/vector.h"
#include "util/jsonl.h"

enum { EXIT_USAGE = 2, MAX_DEPTH = 4096, STALE = 0xa5 };

/* The call whose lines are being read. */
static struct replay {
	struct call call;
	struct queue queue;
	int error;	     /* libwqe's */
	uint32_t compared;   /* WQEs */
	uint32_t next_index; /* where the next of them is */
} replay;

static uint8_t ring[MAX_DEPTH * WQE_BLOCK] __attribute__((aligned(WQE_BLOCK)));

static uint8_t ring_byte(uint32_t index, uint32_t offset)
{
	return ring[((uint64_t)index * WQE_BLOCK + offset) %
		    ((size_t)replay.call.qp.attr.depth * WQE_BLOCK)];
}

static int post_call(const json_t *line, struct diag *diag)
{
	static uint64_t record, doorbell;
	static struct wqe_register bell = { .base = (uint8_t *)&doorbell };
	struct call *call = &replay.call;
	struct queue_plan plan;

	call_read(call, line);
	replay.compared = 0;
	replay.next_index = call->qp.attr.index = asked_number(line, "index");
	if (call->qp.attr.depth > MAX_DEPTH)
		return diag_set(diag, "ring_blocks is more than %d", MAX_DEPTH);
	if (queue_plan(&plan, WQE_MLX5, &call->qp, &(struct case_wr){ .wr = call->wrs[0] }, diag))
		return -1;

	struct wqe_sq_attr attr = plan.qp.attr;

	attr.ring = ring;
	attr.record = &record;
	attr.doorbell = &bell;
	if (queue_start(&replay.queue, &plan, &attr, diag))
		return -1;
	memset(ring, STALE, (size_t)attr.depth * WQE_BLOCK);
	replay.error = call->is_sequence ? wqe_mlx5_configure_key(&replay.queue.mlx5_sq,
								  &call->config, 0, call->flags) :
					   queue_post(&replay.queue, call->wrs);
	return 0;
}

static int compare_wqe(const json_t *line, struct outcome *recorded, struct diag *diag)
{
	const json_t *wqe = json_object_get(line, "wqe");
	const uint32_t index = replay.next_index;
	struct outcome ours = { .length = (ring_byte(index, 7) & WQE_MAX_DS) * WQE_UNIT };

	*recorded = (struct outcome){ .length = json_string_length(wqe) / 2 };
	if (!recorded->length || recorded->length > OUTCOME_MAX_WQE ||
	    !hex_decode(json_string_value(wqe), recorded->length, recorded->wqe, recorded->defined))
		return diag_set(diag, "wqe: expected the bytes of a WQE");
	if (replay.error)
		return diag_set(diag, "libwqe refuses: %s", wqe_strerror(replay.error));
	if (asked_number(line, "index") != index)
		return diag_set(diag, "libwqe has this WQE at index %u", index);
	for (uint32_t i = 0; i < ours.length; i++) {
		ours.wqe[i] = ring_byte(index, i);
		ours.defined[i] = true;
	}
	replay.next_index += (ours.length + WQE_BLOCK - 1) / WQE_BLOCK;
	return outcome_compare(recorded, &ours, diag);
}

/* The fence that a call leaves pending shows in the next WQE. */
static int compare_end(const json_t *line, struct diag *diag)
{
	if (queue_send_index(&replay.queue) != replay.next_index)
		return diag_set(diag, "libwqe posts more WQEs");
	if (!json_object_get(line, "next_fence"))
		return 0;
	if (queue_post(&replay.queue, &(struct wqe_wr){ .op = WQE_OP_NOP }))
		return diag_set(diag, "libwqe takes no further request");

	const uint8_t fence = ring_byte(replay.next_index, 11) & 0xe0;

	return fence == asked_number(line, "next_fence") ?
		       0 :
		       diag_set(diag, "libwqe gives the next request the fence %#x", fence);
}

static void print_vector(const json_t *line, uint32_t number, const struct outcome *recorded)
{
	struct vector vector = { json_string_value(json_object_get(line, "name")),
				 json_string_value(json_object_get(line, "source")),
				 WQE_MLX5,
				 replay.call.qp,
				 { .wr = replay.call.wrs[number] } };

	vector.qp.attr.index = asked_number(line, "index");
	vector.qp.after_umr |= number > 0;
	/* A UMR that a SET_PSV follows has no CQE, even on a queue that signals everything. */
	if (!number && replay.call.count > 1)
		vector.qp.attr.flags &= ~WQE_QUEUE_SIGNAL_ALL;

	if (jsonl_write(stdout, vector_json(&vector, recorded)))
		err(EXIT_USAGE, "standard output");
}

static bool is_between_calls(void)
{
	return replay.compared == replay.call.count;
}

static int replay_line(const json_t *line, struct diag *diag)
{
	const json_t *asked = json_object_get(line, "asked");
	const bool is_one_of_many = json_object_get(asked, "wqe_count");
	struct outcome recorded;

	if (is_between_calls() && post_call(line, diag))
		return -1;
	if (json_object_get(line, "errno")) {
		replay.compared = replay.call.count;
		if (!replay.error || queue_send_index(&replay.queue) != replay.next_index)
			return diag_set(diag, "the provider refuses this, but libwqe posts it");
		return 0;
	}

	const uint32_t number = replay.compared++;

	if (is_one_of_many ? asked_number(asked, "wqe_count") != replay.call.count ||
				     asked_number(asked, "wqe_number") != number + 1 :
			     replay.call.count != 1)
		return diag_set(diag, "expected WQE %u of %u", number + 1, replay.call.count);
	if (compare_wqe(line, &recorded, diag) || (is_between_calls() && compare_end(line, diag)))
		return -1;
	print_vector(line, number, &recorded);
	return 0;
}

int main(int argc, char **argv)
{
	struct jsonl reader;
	struct diag diag;
	json_t *line;
	int status;

	if (argc != 2)
		errx(EXIT_USAGE, "usage: replay FILE >VECTORS");
	if (jsonl_open(&reader, argv[1], &diag))
		errx(EXIT_USAGE, "%s", diag.text);
	while ((status = jsonl_read(&reader, &line, &diag)) > 0) {
		status = replay_line(line, &diag) ? jsonl_locate(&reader, &diag) : 0;
		json_decref(line);
		if (status)
			break;
	}
	jsonl_close(&reader);
	if (!status && !is_between_calls())
		status = diag_set(&diag, "%s ends within a call", argv[1]);
	if (!status && fflush(stdout))
		status = diag_set(&diag, "standard output: %s", strerror(errno));
	if (status)
		warnx("%s", diag.text);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
