// SPDX-License-Identifier: MIT
/* Running one case on both legs, each from the place in the ring that the case asks for. */
#include "rig/exec/run_case.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "rig/exec/connection.h"
#include "rig/exec/run_leg.h"
#include "rig/stream/run.h"
#include "util/time.h"
#include "util/wait.h"

#define TRIES 4
#define COUNTER_PERIOD 0x10000

const char *rig_reason_to_skip(const struct rig_setup *setup, const struct rig_case *c)
{
	const struct rig_route *route = rig_setup_route(setup, c);
	unsigned int lacking = c->needs & ~setup->features;

	if (c->skip)
		return c->skip;
	if (c->type == WQE_QP_RAW && setup->raw_missing)
		return setup->raw_missing;
	if (lacking)
		return rig_feature_missing(lacking);
	if (route->missing)
		return route->missing;
	if (c->type == WQE_QP_UD && route->no_datagrams)
		return route->no_datagrams;
	for (enum rig_ability ability = 0; ability < RIG_ABILITIES; ability++)
		if (c->abilities >> ability & 1 && setup->unable[ability])
			return setup->unable[ability];
	return NULL;
}

/* The mlx4 provider can size a queue for TSO, but not post it. */
static bool verbs_can_post(const struct rig_setup *setup, const struct rig_case *c)
{
	return !c->libwqe_only && !(setup->family == WQE_MLX4 && c->shape.tso_header);
}

/* How many slots must go by before the ring is where the case wants it. */
static uint32_t slots_to_skip(const struct rig_leg *leg, const struct rig_case *c)
{
	uint32_t depth = leg->ring.qp.attr.depth, period = 2 * depth, end = period;

	if (!leg->qp.qp || !leg->driver || !c->before_end)
		return 0;
	if (c->lap == RIG_ANY_LAP)
		period = end = depth;
	else if (c->lap == RIG_EVEN_LAP)
		end = depth;
	else if (c->lap == RIG_COUNTER_WRAP)
		period = end = COUNTER_PERIOD;
	return (end - c->before_end - leg->ring.qp.attr.index) % period;
}

static void make_prelude(struct rig_case *prelude, const struct rig_case *c, uint32_t slots)
{
	rig_case_init(prelude, c->type);
	snprintf(prelude->name, sizeof(prelude->name), "%.*s, moving the ring on", RIG_MAX_NAME,
		 c->name);
	while (prelude->count < slots && prelude->count < RIG_MAX_REQUESTS) {
		struct rig_request *request = rig_case_add_filler(prelude);

		if (c->lap == RIG_COUNTER_WRAP)
			request->op = WQE_OP_NOP;
		request->ends_batch =
			prelude->count % c->shape.requests == 0 || prelude->count == slots;
		request->flags = request->ends_batch ? WQE_SIGNALED : 0;
	}
	prelude->shape.signal_all = c->shape.signal_all;
	rig_case_finish(prelude);
}

static void clear_leg(struct rig_leg_result *result)
{
	for (enum rig_check check = 0; check < RIG_CHECKS; check++)
		free(result->checks[check].text);
	rig_drawing_free(&result->drawing);
	*result = (struct rig_leg_result){ .ran = true };
}

/* A device that will not make such a queue cannot run the case; anything else is a failure. */
static int connect_leg(const struct rig_leg_run *run, struct diag *diag)
{
	int err = rig_leg_connect(run->setup, run->leg, run->c, diag);
	const struct rig_shape *shape = &run->c->shape;

	if ((err == -EINVAL || err == -EOPNOTSUPP) && strstr(diag->text, "_create_qp")) {
		struct diag cause = *diag;

		return diag_set(
			diag, "the device has no such QP, with %u entries and %u inline bytes (%s)",
			shape->sge, shape->inline_bytes, cause.text);
	}
	if (err)
		rig_leg_unready(run, diag);
	return 0;
}

static int run_stream(const struct rig_leg_run *run, struct diag *diag)
{
	struct rig_setup *setup = run->setup;
	const struct rig_stream_setup parts = { .leg_id = run->leg->leg_id,
						.driver = run->leg->driver,
						.peer = &setup->peer,
						.capture = &setup->capture,
						.journal = &setup->journal,
						.timeout_ms = setup->options->timeout_ms,
						.no_compare = setup->options->no_compare };

	rig_leg_disconnect(run->leg);
	return rig_run_stream(&parts, run->c, run->result, diag);
}

static int try_leg(struct rig_leg_run *run, struct diag *diag)
{
	struct rig_leg_result *result = run->result;
	struct rig_setup *setup = run->setup;
	struct rig_leg_run prelude = *run;
	int err;

	if (run->c->stream.trains)
		return run_stream(run, diag);
	err = connect_leg(run, diag);
	prelude.c = &setup->prelude;
	prelude.corrupt = NULL;
	result->first_record = setup->journal.num_records;
	for (uint32_t slots = slots_to_skip(run->leg, run->c);
	     slots && !err && !rig_leg_failed(result, RIG_BYTES); slots -= setup->prelude.count) {
		make_prelude(&setup->prelude, run->c, slots);
		err = rig_run_leg(&prelude, diag);
	}
	result->doorbells = result->blueflames = 0;
	result->first_own = setup->journal.num_records;
	if (!err && !rig_leg_failed(result, RIG_BYTES))
		err = rig_run_leg(run, diag);
	result->end_record = setup->journal.num_records;
	/* After the user's own bytes the ring's state is not known: they may differ in size. */
	if (err || rig_leg_failed(result, RIG_BYTES) || setup->model.ends_in_error ||
	    run->corrupt || run->c->wqe)
		rig_leg_disconnect(run->leg);
	return err;
}

/* A responder that has refused a request is in error, and will not say so twice. */
static bool is_worth_repeating(const struct rig_leg_run *run)
{
	return run->lost_refusal || (run->late_wait && !rig_leg_failed(run->result, RIG_BYTES));
}

static void run_leg(struct rig_setup *setup, enum rig_leg_id leg_id, const struct rig_case *c,
		    const char *corrupt, struct rig_result *result)
{
	struct rig_leg_run run;
	int tries = TRIES;
	struct diag diag;

	do {
		run = (struct rig_leg_run){ .setup = setup,
					    .leg = &setup->legs[leg_id],
					    .c = c,
					    .corrupt = corrupt,
					    .result = &result->legs[leg_id] };
		clear_leg(run.result);
		if (leg_id == RIG_VERBS) {
			result->vectors_start = rig_journal_mark(&setup->journal);
			setup->has_stock_crc = false;
		}
		if (try_leg(&run, &diag))
			rig_result_skip(result, diag.text);
	} while (is_worth_repeating(&run) && --tries && !wait_interrupted());
	if (leg_id == RIG_VERBS)
		result->vectors_end = rig_journal_mark(&setup->journal);
	result->adapter_ns = run.adapter_ns;
}

/* Bytes have passed only if the provider was the witness. */
static void explain_unchecked(const struct rig_setup *setup, struct rig_result *result)
{
	const char *reason = NULL;

	if (!setup->family)
		reason = "the device is no ConnectX";
	else if (setup->options->no_compare)
		reason = "the comparison is turned off";
	else if (!result->legs[RIG_VERBS].ran)
		reason = "the provider did not build this WQE";
	for (struct rig_leg_result *leg = result->legs; leg < result->legs + RIG_LEGS; leg++) {
		if (reason)
			rig_uncheck(&leg->checks[RIG_BYTES], reason);
		for (enum rig_check check = 0; check < RIG_WIRE; check++)
			rig_judge(&leg->checks[check], RIG_UNCHECKED, "the request was not posted");
	}
}

static const char *why_unseen(const struct rig_setup *setup, const struct rig_case *c)
{
	if (c->type != WQE_QP_RAW)
		return rig_setup_route(setup, c)->unseen;
	if (setup->segments_unseen && c->abilities & RIG_ABILITY(CAPTURE_SEGMENTS))
		return setup->segments_unseen;
	if (!setup->raw_unseen && c->needs & (RIG_CHECKSUM | RIG_VLAN_INSERT))
		return setup->offload_unseen;
	return setup->raw_unseen;
}

static void start(const struct rig_setup *setup, const struct rig_case *c, const char *corrupt,
		  struct rig_result *result)
{
	*result = (struct rig_result){
		.type = c->type,
		.kinds = rig_case_kinds(c),
		.num_requests =
			c->stream.trains ? (size_t)c->stream.trains * RIG_MAX_TRAIN : c->count,
		.unseen = why_unseen(setup, c),
		.users_name = c->imported,
	};
	for (size_t i = 0; i < c->count; i++)
		result->users_data |= c->requests[i].data_length != 0;
	if (asprintf(&result->name, corrupt ? "%s!%s" : "%s", c->name, corrupt) < 0)
		abort();
}

void rig_run_case(struct rig_setup *setup, const struct rig_case *c, const char *corrupt,
		  struct rig_result *result)
{
	const char *obstacle = rig_reason_to_skip(setup, c);
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	start(setup, c, corrupt, result);
	if (c->broken) {
		result->legs[RIG_LIBWQE].ran = true;
		rig_judge(&result->legs[RIG_LIBWQE].checks[RIG_BYTES], RIG_FAILED, "%s", obstacle);
	} else if (obstacle) {
		rig_result_skip(result, obstacle);
		result->barred = true;
	}
	if (!obstacle && !corrupt && verbs_can_post(setup, c))
		run_leg(setup, RIG_VERBS, c, NULL, result);
	if (!obstacle && setup->family && !result->skipped)
		run_leg(setup, RIG_LIBWQE, c, corrupt, result);
	if (c->wqe)
		rig_judge(&result->legs[RIG_LIBWQE].checks[RIG_BYTES], RIG_UNCHECKED,
			  "the bytes are the user's own");
	explain_unchecked(setup, result);
	result->wall_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
}

void rig_run_probe(struct rig_setup *setup, const struct rig_case *c, struct rig_result *result)
{
	enum rig_leg_id leg_id = c->libwqe_only ? RIG_LIBWQE : RIG_VERBS;

	start(setup, c, NULL, result);
	run_leg(setup, leg_id, c, NULL, result);
	rig_leg_disconnect(&setup->legs[leg_id]);
}
