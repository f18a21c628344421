// SPDX-License-Identifier: MIT
/* Built-in cases for mlx5's fences and completion modes, and for DUMP, copy and WAIT on time. */
#include "rig/suite/builtin.h"
#include "util/array.h"

#define LONG_READ 16384
#define WAIT_MS 50

/* Behind a fence that waits for the READ, the WRITE sends what that has brought. */
static void fences(struct rig_source *source)
{
	static const struct {
		const char *name;
		uint32_t flags;
	} rows[] = {
		{ "small", WQE_FENCE_SMALL },
		{ "reads", WQE_FENCE_READS },
		{ "small-and-reads", WQE_FENCE_SMALL | WQE_FENCE_READS },
		{ "strong", WQE_FENCE_STRONG },
	};

	for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
		struct rig_case *c = rig_case_begin(source, WQE_QP_RC, "fence/%s", rows[i].name);
		struct rig_request *request;

		rig_gather(rig_case_add(c, WQE_OP_READ), LONG_READ)->flags = 0;
		request = rig_gather(rig_case_add(c, WQE_OP_WRITE), LONG_READ);
		request->flags |= rows[i].flags;
		request->same_source = rows[i].flags != WQE_FENCE_SMALL;
	}
}

static struct rig_request *add_write(struct rig_case *c, uint32_t flags)
{
	struct rig_request *request = rig_gather(rig_case_add(c, WQE_OP_WRITE), 100);

	request->flags = flags;
	return request;
}

/* The other two modes are in every case. */
static void completion_modes(struct rig_source *source)
{
	struct rig_case *c = rig_case_begin(source, WQE_QP_RC, "completion/first-error");

	add_write(c, WQE_FIRST_ERROR);

	/* The request that fails has a CQE, and the one that is flushed has none. */
	c = rig_case_begin(source, WQE_QP_RC, "completion/first-error-then-flush");
	add_write(c, WQE_FIRST_ERROR)->fault = RIG_BAD_LKEY;
	add_write(c, WQE_FIRST_ERROR);

	add_write(rig_case_begin(source, WQE_QP_RC, "completion/event"), WQE_RAISE_EVENT);
}

/* GPU libraries dump a byte that a READ brings, so that one CQE tells that it has landed. */
static void dumps(struct rig_source *source, enum wqe_qp_type type)
{
	struct rig_case *c;
	struct rig_request *request;

	rig_gather(rig_case_of(source, type, WQE_OP_DUMP, "length-1"), 1);

	c = rig_case_begin(source, type, "dump/after-read");
	rig_gather(rig_case_add(c, WQE_OP_READ), 256)->flags = 0;
	request = rig_gather(rig_case_add(c, WQE_OP_DUMP), 256);
	request->same_source = true;
	request->flags |= WQE_FENCE;
}

static void copies(struct rig_source *source, enum wqe_qp_type type)
{
	static const uint32_t sizes[] = { 1, 64, 4097, 65537 };
	struct rig_request *request;
	struct rig_case *c;

	for (size_t i = 0; i < ARRAY_COUNT(sizes); i++)
		rig_gather(rig_case_of(source, type, WQE_OP_COPY, "length-%u", sizes[i]), sizes[i]);
	rig_gather(rig_case_of(source, type, WQE_OP_COPY, "error-bad-lkey"), 200)->fault =
		RIG_BAD_LKEY;

	/* Nothing waits for a copy unless it is told to. */
	c = rig_case_begin(source, type, "copy/then-write");
	rig_gather(rig_case_add(c, WQE_OP_COPY), 3000)->flags = 0;
	request = rig_gather(rig_case_add(c, WQE_OP_WRITE), 3000);
	request->same_source = true;
	request->flags |= WQE_FENCE;
	c->subject = 0;
}

/* Only raw queues are known to be given such waits, by DPDK. */
static void wait_for_time(struct rig_source *source, const char *name, int delay_ms)
{
	struct rig_case *c = rig_case_begin(source, WQE_QP_RAW, "wait_time/%s", name);
	struct rig_request *request = rig_case_add(c, WQE_OP_WAIT_TIME);

	request->delay_ms = delay_ms;
	request->flags = 0;
	rig_gather(rig_case_add(c, WQE_OP_SEND), RIG_MIN_FRAME);
	c->subject = 0;
}

void rig_suite_local(struct rig_source *source)
{
	fences(source);
	completion_modes(source);
	dumps(source, WQE_QP_RC);
	dumps(source, WQE_QP_DCI);
	copies(source, WQE_QP_RC);
	copies(source, WQE_QP_DCI);
	wait_for_time(source, "ahead", WAIT_MS);
	wait_for_time(source, "past", -1);
}
