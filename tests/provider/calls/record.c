// SPDX-License-Identifier: MIT
/*
 * record SOURCE [FILE]: makes each call with the installed mlx5 provider, and prints a line for
 * each WQE that it builds, in the form of tests/cases/requests.jsonl. It uses nothing of libwqe.
 */
#include "cases/asked.h"
#include "provider/calls/call.h"
#include "provider/recorder.h"
#include "util/jsonl.h"
#include "util/object.h"

enum { SIZE_BYTE = 7, DS_MASK = 0x3f, DS_BYTES = 16 };

/* Over a ring of 0x00 and a ring of 0xff. A byte that follows the fill was not written. */
struct pair {
	struct call_shot zero, ones;
};

static bool is_written(const struct pair *p, size_t at)
{
	return p->zero.ring[at] != 0x00 || p->ones.ring[at] != 0xff;
}

static size_t wqe_size(const struct pair *p, size_t block)
{
	return (size_t)(p->zero.ring[block * CALL_BLOCK + SIZE_BYTE] & DS_MASK) * DS_BYTES;
}

static size_t next_wqe(const struct pair *p, size_t block)
{
	if (!wqe_size(p, block))
		errx(EXIT_FAILURE, "a WQE has no size");
	return block + (wqe_size(p, block) + CALL_BLOCK - 1) / CALL_BLOCK;
}

static void demand_unwritten(const struct pair *p, size_t start, size_t end)
{
	for (size_t at = start; at < end; at++)
		if (is_written(p, at))
			errx(EXIT_FAILURE, "unexplained write at byte %zu of the call", at);
}

static json_t *wqe_json(const struct pair *p, size_t block)
{
	const size_t start = block * CALL_BLOCK, size = wqe_size(p, block);
	bool defined[DS_MASK * DS_BYTES];

	for (size_t i = 0; i < size; i++) {
		defined[i] = is_written(p, start + i);
		if (defined[i] && p->zero.ring[start + i] != p->ones.ring[start + i])
			errx(EXIT_FAILURE, "byte %zu depends on the ring's contents", i);
	}
	demand_unwritten(p, start + size, next_wqe(p, block) * CALL_BLOCK);
	return value_hex(p->zero.ring + start, size, defined);
}

/* Of a call that has several: a UMR, and then SET_PSVs. */
static void number_wqe(json_t *line, int number, int count)
{
	const char *name = json_string_value(json_object_get(line, "name"));
	json_t *asked = json_object_get(line, "asked");

	json_object_set_new(line, "name",
			    number ? json_sprintf("%s/set-psv-%d", name, number) :
				     json_sprintf("%s/umr", name));
	json_object_set_new(asked, "wqe_number", json_integer(number + 1));
	json_object_set_new(asked, "wqe_count", json_integer(count));
}

static void print_wqes(const json_t *call, const struct pair *p)
{
	int count = 0, number = 0;

	for (size_t block = 0; block < p->zero.blocks; block = next_wqe(p, block))
		count++;
	for (size_t block = 0; number < count; block = next_wqe(p, block)) {
		json_t *line = json_deep_copy(call);

		if (count > 1)
			number_wqe(line, number, count);
		json_object_set_new(
			line, "index",
			json_integer((json_int_t)asked_number(call, "index") + (json_int_t)block));
		json_object_set_new(line, "wqe", wqe_json(p, block));
		if (++number == count && p->zero.next_fence >= 0)
			json_object_set_new(line, "next_fence",
					    value_hex_number(p->zero.next_fence));
		recorder_print(line);
		json_decref(line);
	}
}

static void answer(json_t *call, const char *source)
{
	json_t *asked = json_object_get(call, "asked");
	const char *name = json_string_value(json_object_get(asked, "call"));
	struct pair p;

	if (!name || !json_is_string(json_object_get(call, "name")))
		errx(EXIT_FAILURE, "name and asked.call are needed");
	json_object_set_new(call, "source", json_sprintf("%s, %s; no adapter", source, name));
	call_take(&p.zero, call, 0x00);
	call_take(&p.ones, call, 0xff);
	if (p.zero.error != p.ones.error || p.zero.blocks != p.ones.blocks)
		errx(EXIT_FAILURE, "the outcome depends on the ring's contents");
	if (!p.zero.error == !p.zero.blocks)
		errx(EXIT_FAILURE, "expected either a refusal or a doorbell");
	if (asked_has(asked, "op", "add"))
		json_object_set_new(asked, "handle_returned", json_integer(p.zero.handle));
	if (p.zero.error) {
		json_object_set_new(call, "errno", json_string(strerrorname_np(p.zero.error)));
		recorder_print(call);
	} else {
		demand_unwritten(&p, (size_t)p.zero.blocks * CALL_BLOCK,
				 (size_t)p.zero.depth * CALL_BLOCK);
		print_wqes(call, &p);
	}
	free(p.zero.ring);
	free(p.ones.ring);
}

int main(int argc, char **argv)
{
	return recorder_main(argc, argv, answer);
}
