// SPDX-License-Identifier: MIT
/* Running one case on one leg: post, check completions and memory, and record each request. */
#include "rig/exec/run_leg.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "rig/exec/connection.h"
#include "rig/exec/stock_verbs.h"
#include "rig/model/compare.h"
#include "rig/model/requests.h"
#include "util/wait.h"

/* An adapter may acknowledge a WRITE a moment before its bytes reach memory. */
#define SETTLING_MS 100

static uint32_t psns_taken(const struct rig_step *step, enum wqe_qp_type type, uint32_t mtu)
{
	enum wqe_op op = step->request.wr.op;

	if (rig_op_is_local(op))
		return 0;
	return type == WQE_QP_UD || rig_op_is_atomic(op) ? 1 : wire_packet_count(step->length, mtu);
}

static uint8_t roce_version(const struct rig_gid *gid)
{
	return gid->kind == RIG_GID_IB ? 0 : gid->kind == RIG_GID_V1 ? 1 : 2;
}

/* An access is a request of the responder's, so it goes the other way. */
static void record(const struct rig_leg_run *run, const struct rig_step *step, size_t number,
		   bool access)
{
	struct rig_leg *leg = run->leg;
	const struct rig_route *route = leg->route;
	enum wqe_qp_type type = run->c->type;
	uint32_t *psn = access ? &leg->far_psn : &leg->psn, qpn = leg->qp.qp->qp_num;
	struct case_qp qp = CASE_QP(type, access ? leg->far.qpn : qpn);
	enum wqe_status status = rig_step_status(step);
	char name[RIG_NAME_SIZE + sizeof(" (libwqe, window access 512)")];
	struct verify_wire wire = {
		.has_gids =
			type != WQE_QP_RAW && (rig_setup_is_global(run->setup) || run->c->ud.grh),
		.roce_version = type == WQE_QP_RAW ? 0 : roce_version(&route->near),
		.dqpn = access ? qpn : leg->far.qpn,
		.psn = *psn,
		.connection = leg->connection,
		.mtu = type == WQE_QP_RAW ? 0 : run->setup->mtu,
		.status = status,
		.payload = rig_op_is_local(step->request.wr.op) ? NULL : step->payload,
		.payload_len = step->length,
		.has_returned =
			rig_op_is_atomic(step->request.wr.op) && status == WQE_STATUS_SUCCESS,
		.returned = step->returned,
	};

	memcpy(access ? wire.dst : wire.src, route->near.raw, GID_SIZE);
	memcpy(access ? wire.src : wire.dst, route->far.raw, GID_SIZE);
	qp.attr.link = rig_setup_link(run->setup);
	snprintf(name, sizeof(name), "%s (%s, %s %zu)", run->c->name, rig_leg_names[leg->leg_id],
		 !access		   ? "request" :
		 rig_case_receives(run->c) ? "message" :
					     "window access",
		 number);
	rig_journal_record(&run->setup->journal, name, access ? 0 : run->setup->family, &qp,
			   &step->request, &wire);
	*psn = wire_psn_add(*psn, psns_taken(step, type, run->setup->mtu));
}

/* Keeps the status that came, if it is a right one or the kind that a second try may mend. */
static void note_status(struct rig_leg_run *run, struct rig_step *step, enum wqe_status status)
{
	const uint32_t refusals = RIG_STATUS(WQE_STATUS_REMOTE_ACCESS) |
				  RIG_STATUS(WQE_STATUS_REMOTE_INVALID_REQUEST) |
				  RIG_STATUS(WQE_STATUS_REMOTE_OPERATION);
	bool lost = status == WQE_STATUS_RETRY_EXCEEDED && step->statuses & refusals;

	run->lost_refusal |= lost;
	if (lost || (status <= WQE_STATUS_GENERAL && step->statuses & RIG_STATUS(status)))
		step->statuses = RIG_STATUS(status);
}

static int next_completion(const struct rig_leg_run *run, size_t index, struct wqe_completion *done,
			   struct diag *diag)
{
	unsigned int timeout_ms = run->setup->options->timeout_ms;
	struct deadline wait = wait_for(timeout_ms);
	struct rig_leg *leg = run->leg;

	do {
		int count = leg->leg_id == RIG_VERBS ? rig_verbs_poll(leg, done) :
						       wqe_any_poll(&leg->driver->cq, done);

		if (count > 0)
			return 0;
		if (count < 0)
			return diag_set(diag, "polling failed: %s",
					leg->leg_id == RIG_VERBS ? "ibv_poll_cq" :
								   rig_driver_error(count));
		rig_capture_drain(&run->setup->capture);
	} while (wait_more(&wait));
	return diag_set(diag, "request %zu did not complete within %u ms", index, timeout_ms);
}

static bool is_past_wait(const struct rig_leg_run *run)
{
	uint64_t due = run->setup->model.not_before, now;

	return due && !wqe_clock_read(&run->leg->driver->clock.counter, &now) && now >= due;
}

static int check_wait(const struct rig_leg_run *run, struct diag *diag)
{
	struct wqe_clock *clock = &run->leg->driver->clock;
	uint64_t due = run->setup->model.not_before, now;
	int err = wqe_clock_read(&clock->counter, &now);

	if (err)
		return diag_set(diag, "cannot read the clock: %s", rig_driver_error(err));
	if (now < due)
		return diag_set(diag, "the request behind the wait completed %.3f ms early",
				(double)(due - now) / clock->khz);
	return 0;
}

static int await_batch(struct rig_leg_run *run, struct diag *diag)
{
	struct rig_model *model = &run->setup->model;
	struct rig_leg *leg = run->leg;
	struct wqe_completion done = { 0 };

	for (size_t i = run->first; i < run->first + run->count; i++) {
		int err;

		if (!model->steps[i].completes)
			continue;
		if (next_completion(run, i, &done, diag))
			return -1;
		err = rig_check_completion(model, i, &done, leg->leg_id, diag);
		note_status(run, &model->steps[i], done.status);
		if (err) {
			run->result->error_cqe = done.status != WQE_STATUS_SUCCESS;
			return -1;
		}
		if (run->c->requests[i].flags & WQE_RAISE_EVENT &&
		    !rig_qp_take_event(&leg->qp, run->setup->options->timeout_ms))
			return diag_set(diag, "request %zu completed, but raised no event", i);
	}
	if (model->not_before && check_wait(run, diag))
		return -1;
	/* An error CQE has its syndromes where the timestamp would be. */
	if (leg->leg_id == RIG_LIBWQE && done.status == WQE_STATUS_SUCCESS)
		run->adapter_ns += rig_driver_elapsed_ns(leg->driver, &done);
	return 0;
}

/* The responder sends a message for each receive of the batch that is not to be flushed. */
static int send_messages(struct rig_leg_run *run, struct diag *diag)
{
	struct rig_model *model = &run->setup->model;

	for (size_t i = run->first; i < run->first + run->count && i < model->num_accesses; i++) {
		struct rig_step *message = &model->accesses[i];
		enum wqe_status status, due = rig_step_status(message);

		if (rig_peer_send(&run->setup->peer, run->leg->leg_id, &message->request.wr,
				  message->target, &status, diag))
			return -1;
		note_status(run, message, status);
		record(run, message, i, true);
		if (status != due)
			return diag_set(diag, "the message for receive %zu ended in %s, not %s", i,
					wqe_status_name(status), wqe_status_name(due));
	}
	return 0;
}

/* The 65536 NOPs that wrap a counter would swamp the record, and send nothing. */
static void record_batch(const struct rig_leg_run *run)
{
	const struct rig_request *requests = run->c->requests;

	for (size_t i = run->first; i < run->first + run->count; i++)
		if (!requests[i].filler || requests[i].op != WQE_OP_NOP)
			record(run, &run->setup->model.steps[i], i, false);
}

static int run_batches(struct rig_leg_run *run, struct diag *diag)
{
	const struct rig_case *c = run->c;
	int err = 0;

	for (run->first = 0; run->first < c->count && !err; run->first += run->count) {
		run->count = 1;
		while (!c->requests[run->first + run->count - 1].ends_batch)
			run->count++;
		run->unposted = rig_batch_post(run, diag);
		if (run->unposted)
			return -1;
		run->late_wait |= is_past_wait(run);
		if (rig_case_receives(c))
			err = send_messages(run, diag);
		if (!err)
			err = await_batch(run, diag);
		rig_capture_drain(&run->setup->capture);
		if (!rig_case_receives(c))
			record_batch(run);
	}
	return err;
}

static int run_accesses(struct rig_leg_run *run, struct diag *diag)
{
	struct rig_model *model = &run->setup->model;

	for (size_t i = 0; i < model->num_accesses; i++) {
		struct rig_step *access = &model->accesses[i];
		enum wqe_status status, due = rig_step_status(access);
		const struct wqe_wr *wr = &access->request.wr;

		if (rig_peer_access_window(&run->setup->peer, run->leg->leg_id, wr, access->target,
					   &status, diag))
			return -1;
		note_status(run, access, status);
		record(run, access, i, true);
		if (status != due)
			return diag_set(
				diag,
				"the responder's %s of %zu bytes through the window ended in %s, not %s",
				rig_op_name(wr->op), access->length, wqe_status_name(status),
				wqe_status_name(due));
	}
	return 0;
}

static void judge(const struct rig_leg_run *run, enum rig_check check, int err,
		  const struct diag *diag)
{
	if (err)
		rig_judge(&run->result->checks[check], RIG_FAILED, "%s", diag->text);
	else
		rig_pass(&run->result->checks[check]);
}

/* Both legs have sent the same bytes through keys that are configured alike. */
static void compare_legs(const struct rig_leg_run *run)
{
	struct rig_setup *setup = run->setup;
	const struct rig_range *range = &setup->model.transformed;
	struct rig_verdict *verdict = &run->result->checks[RIG_MEMORY];
	unsigned long crc;

	if (verdict->state != RIG_PASSED)
		return;
	crc = crc32(0, setup->far_state.memory + range->offset, range->length);
	if (run->leg->leg_id == RIG_VERBS) {
		setup->stock_crc = crc;
		setup->has_stock_crc = true;
	} else if (!setup->has_stock_crc) {
		rig_uncheck(verdict, "the verbs leg has left nothing to compare with");
	} else if (crc != setup->stock_crc) {
		rig_judge(verdict, RIG_FAILED,
			  "the key has given the responder other bytes than on the verbs leg");
	}
}

/* Nothing announces a UC WRITE, so wrong memory is looked at again until the time is up. */
static int check_effects(const struct rig_leg_run *run, bool completed, struct diag *diag)
{
	struct rig_setup *setup = run->setup;
	unsigned int limit_ms = completed ? setup->options->timeout_ms : SETTLING_MS;
	struct deadline wait = wait_for(run->c->type == WQE_QP_UC ? limit_ms : SETTLING_MS);
	struct rig_port *port = &run->leg->port;
	bool overrun = false, far_overrun = false;
	int wrong;

	do {
		if (rig_peer_collect(&setup->peer, run->leg->leg_id, setup->model.num_deliveries,
				     limit_ms, &setup->far_state, diag))
			return -1;
		overrun |= rig_port_overrun(port);
		far_overrun |= setup->far_state.overrun;
		setup->far_state.overrun = far_overrun;
		wrong = rig_check_memory(&setup->model, port->buffer, overrun, &setup->far_state,
					 diag);
	} while (wrong && wait_more(&wait));
	judge(run, RIG_MEMORY, wrong, diag);
	if (setup->model.transformed.length)
		compare_legs(run);
	judge(run, RIG_COMPLETION, rig_check_receipts(&setup->model, &setup->far_state, diag),
	      diag);
	return 0;
}

static int arm(const struct rig_leg_run *run, struct diag *diag)
{
	struct rig_model *model = &run->setup->model;
	uint32_t window_rkey = 0;

	rig_port_load(&run->leg->port, model->local.before, model->local.used);
	if (rig_peer_arm(&run->setup->peer, run->leg->leg_id, model->remote.before,
			 model->remote.used, model->receives, model->num_receives,
			 model->invalidates ? &window_rkey : NULL, diag))
		return -1;
	if (model->invalidates)
		rig_model_set_invalidated_key(model, window_rkey);
	return 0;
}

/* libwqe leaves them out by itself, so the two legs still post the same WQE. */
static void drop_empty_reads(struct rig_model *model)
{
	for (struct rig_step *step = model->steps; step < model->steps + model->c->count; step++) {
		struct wqe_wr *wr = &step->request.wr;
		uint32_t kept = 0;

		if (wr->op != WQE_OP_READ)
			continue;
		for (uint32_t i = 0; i < wr->num_sge; i++)
			if (step->sg[i].length)
				step->sg[kept++] = step->sg[i];
		wr->num_sge = kept;
	}
}

void rig_leg_unready(const struct rig_leg_run *run, const struct diag *cause)
{
	judge(run, RIG_COMPLETION, -1, cause);
	run->result->unready = !run->leg->libwqe_refused;
}

int rig_run_leg(struct rig_leg_run *run, struct diag *diag)
{
	struct rig_setup *setup = run->setup;
	struct rig_layout layout;
	int err = rig_leg_prepare(setup, run->leg, run->c, &layout, diag);

	if (!err && (rig_leg_prepare_local(setup, run->leg, run->c, &layout, diag) ||
		     rig_model_make(&setup->model, run->c, &layout, diag)))
		return -1;
	if (err || arm(run, diag)) {
		rig_leg_unready(run, diag);
		return 0;
	}
	if (setup->drop_empty_reads && run->leg->leg_id == RIG_VERBS)
		drop_empty_reads(&setup->model);
	err = run_batches(run, diag);
	judge(run, RIG_COMPLETION, err, diag);
	if (!err && !rig_case_receives(run->c) && run_accesses(run, diag))
		judge(run, RIG_MEMORY, -1, diag);
	if (run->unposted)
		rig_uncheck(&run->result->checks[RIG_MEMORY], "a request was not posted");
	else if (check_effects(run, !err, diag))
		judge(run, RIG_MEMORY, -1, diag);
	if (run->late_wait)
		rig_uncheck(&run->result->checks[RIG_COMPLETION],
			    "the wait's time had passed before the rig could post it");
	rig_capture_drain(&setup->capture);
	return 0;
}
