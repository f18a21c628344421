// SPDX-License-Identifier: MIT
/* Comparing completions and memory with the model. */
#include "rig/model/compare.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <wqe/decode.h>

#include "util/array.h"

#define PLACE_SIZE 96

/* mlx5 reports every UMR as a registration, and both its waits alike. */
static bool same_op(enum wqe_op asked, enum wqe_op told)
{
	if (told == WQE_OP_REG_MR)
		return rig_op_changes_key(asked) && asked != WQE_OP_SET_PSV;
	return told == (asked == WQE_OP_WAIT_TIME ? WQE_OP_WAIT : asked);
}

/* A field of a receive's completion. */
struct field {
	const char *name;
	bool applies;
	uint32_t want, got;
};

/* The first that is wrong, or NULL. */
static const struct field *wrong_field(const struct field *fields, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fields[i].applies && fields[i].want != fields[i].got)
			return &fields[i];
	return NULL;
}

static int check_arrival(const struct rig_model *model, size_t index,
			 const struct wqe_completion *done, struct diag *diag)
{
	const struct rig_step *message = &model->accesses[index];
	const struct wqe_wr *wr = &message->request.wr;
	bool datagram = model->c->type == WQE_QP_UD;
	const struct field fields[] = {
		{ "receive flag", true, true, !!(done->flags & WQE_COMPLETION_RECV) },
		{ "length", true, rig_receive_head(model->c) + (uint32_t)message->length,
		  done->byte_len },
		{ "immediate", rig_op_has_imm(wr->op), wr->imm, done->imm },
		{ "source QP", datagram, model->layout.far.qpn, done->src_qpn },
		{ "GRH flag", datagram, model->layout.global,
		  !!(done->flags & WQE_COMPLETION_GRH) },
	};
	const struct field *wrong = wrong_field(fields, ARRAY_COUNT(fields));

	if (done->op != wr->op)
		return diag_set(diag, "receive %zu completed for a %s, not a %s", index,
				rig_op_name(done->op), rig_op_name(wr->op));
	return wrong ? diag_set(diag, "receive %zu has %s %u (0x%x), not %u (0x%x)", index,
				wrong->name, wrong->got, wrong->got, wrong->want, wrong->want) :
		       0;
}

int rig_check_completion(const struct rig_model *model, size_t index,
			 const struct wqe_completion *done, enum rig_leg_id leg_id,
			 struct diag *diag)
{
	const struct rig_step *step = &model->steps[index];
	const struct wqe_wr *wr = &step->request.wr;
	uint32_t status = (uint32_t)done->status < 32 ? RIG_STATUS(done->status) : 0;

	if (done->status != WQE_STATUS_SUCCESS && !(step->statuses & status))
		return diag_set(
			diag,
			"request %" PRIu64 " ended in %s (vendor syndrome 0x%02x), not %s: %s",
			done->id, wqe_status_name(done->status), done->vendor_err,
			wqe_status_name(rig_step_status(step)), wqe_status_meaning(done->status));
	if (done->id != wr->id)
		return diag_set(diag, "request %" PRIu64 " completed where request %zu was due",
				done->id, index);
	if (!(step->statuses & status))
		return diag_set(diag, "request %zu succeeded, and should have ended in %s", index,
				wqe_status_name(rig_step_status(step)));
	if (done->status != WQE_STATUS_SUCCESS)
		return 0;
	if (wr->op == WQE_OP_RECV)
		return check_arrival(model, index, done, diag);
	if (leg_id == RIG_LIBWQE && !same_op(wr->op, done->op))
		return diag_set(diag, "request %zu completed as %s, not %s", index,
				rig_op_name(done->op), rig_op_name(wr->op));
	if (wr->op == WQE_OP_READ && done->byte_len != step->length)
		return diag_set(diag, "request %zu read %u bytes, not %zu", index, done->byte_len,
				step->length);
	return 0;
}

static int check_receipt(const struct rig_model *model, const struct rig_delivery *due,
			 const struct rig_receipt *got, struct diag *diag)
{
	const struct wqe_wr *wr = &model->steps[due->step].request.wr;
	const struct rig_receipt *want = &due->receipt;
	const struct field fields[] = {
		{ "receive number", true, want->id, got->id },
		{ "WRITE flag", true, want->write, got->write },
		{ "length", got->length != due->padded_length, want->length, got->length },
		{ "immediate flag", true, want->has_imm, got->has_imm },
		{ "immediate", want->has_imm, want->imm, got->imm },
		{ "invalidated key", wr->op == WQE_OP_SEND_INV, wr->invalidate_rkey,
		  got->invalidated },
		{ "source QP", model->c->type == WQE_QP_UD, want->src_qpn, got->src_qpn },
	};
	const struct field *wrong = wrong_field(fields, ARRAY_COUNT(fields));

	if (got->status != WQE_STATUS_SUCCESS)
		return diag_set(diag, "the receive for request %zu ended in %s", due->step,
				wqe_status_name(got->status));
	if (wrong)
		return diag_set(diag, "the receive for request %zu has %s %u (0x%x), not %u (0x%x)",
				due->step, wrong->name, wrong->got, wrong->got, wrong->want,
				wrong->want);
	return 0;
}

int rig_check_receipts(const struct rig_model *model, const struct rig_peer_state *far_state,
		       struct diag *diag)
{
	for (size_t i = 0; i < model->num_deliveries; i++) {
		if (i == far_state->num_receipts)
			return diag_set(diag, "the responder did not receive request %zu",
					model->deliveries[i].step);
		if (check_receipt(model, &model->deliveries[i], &far_state->receipts[i], diag))
			return -1;
	}
	/* The receives of failed requests may end in any error, or stay posted. */
	for (size_t i = model->num_deliveries; i < far_state->num_receipts; i++)
		if (far_state->receipts[i].status == WQE_STATUS_SUCCESS)
			return diag_set(diag,
					"the responder received a message that should have failed");
	return 0;
}

static bool within(size_t offset, uint64_t start, uint64_t length, const char *what, size_t number,
		   char place[PLACE_SIZE])
{
	if (offset < start || offset - start >= length)
		return false;
	snprintf(place, PLACE_SIZE, "byte %" PRIu64 " of %s %zu", offset - start, what, number);
	return true;
}

static bool name_remote(const struct rig_model *model, size_t offset, char place[PLACE_SIZE])
{
	for (size_t i = 0; i < model->c->count; i++)
		if (within(offset, model->steps[i].target.offset, model->steps[i].target.length,
			   "the target of request", i, place))
			return true;
	for (size_t i = 0; i < model->num_receives; i++)
		if (within(offset, model->receives[i].offset, model->receives[i].length, "receive",
			   i, place))
			return true;
	for (size_t i = 0; i < model->num_accesses; i++)
		if (within(offset, model->accesses[i].target.offset,
			   model->accesses[i].target.length,
			   rig_case_receives(model->c) ?
				   "message" :
				   "what it read through the window in access",
			   i, place))
			return true;
	return false;
}

static bool name_local(const struct rig_model *model, size_t offset, char place[PLACE_SIZE])
{
	uint64_t base = model->layout.local_addr;

	for (size_t i = 0; i < model->c->count; i++) {
		const struct wqe_wr *wr = &model->steps[i].request.wr;

		if (wr->bind && within(offset, wr->bind->addr - base, wr->bind->length,
				       "the window of request", i, place))
			return true;
		if (wr->op == WQE_OP_COPY &&
		    within(offset, wr->extra->copy.addr - base, model->steps[i].length,
			   "the copy of request", i, place))
			return true;
		for (uint32_t j = 0; j < model->c->requests[i].num_sge; j++)
			if (within(offset, wr->sg[j].addr - base, wr->sg[j].length,
				   "an entry of request", i, place))
				return true;
	}
	return false;
}

static int check_image(const struct rig_model *model, const struct rig_image *image,
		       const uint8_t *found, bool overrun, struct diag *diag)
{
	bool local = image == &model->local;
	const char *side = local ? "requester" : "responder";
	char place[PLACE_SIZE] = "a guard byte";
	size_t first = 0, count = 0;

	for (size_t i = 0; i < image->used; i++)
		if (found[i] != image->after[i] && !image->loose[i] && !count++)
			first = i;
	if (!count)
		return overrun ? diag_set(diag,
					  "the %s's buffer was written far from the case's part",
					  side) :
				 0;
	(local ? name_local : name_remote)(model, first, place);
	return diag_set(diag, "at the %s, %s is %02x%s, not %02x; %zu %s wrong", side, place,
			found[first], found[first] == image->before[first] ? " as before" : "",
			image->after[first], count, count == 1 ? "byte is" : "bytes are");
}

static int check_transformed(const struct rig_model *model, const uint8_t *found, struct diag *diag)
{
	const size_t at = model->transformed.offset, length = model->transformed.length;

	if (length && !memcmp(found + at, model->remote.before + at, length))
		return diag_set(diag, "nothing has reached the responder through the key");
	if (length && !memcmp(found + at, model->remote.after + at, length))
		return diag_set(diag, "the key has passed its bytes on unchanged");
	return 0;
}

int rig_check_memory(const struct rig_model *model, const uint8_t *local, bool local_overrun,
		     const struct rig_peer_state *far_state, struct diag *diag)
{
	if (far_state->length != model->remote.used)
		return diag_set(diag, "the responder returned %zu bytes of memory, not %zu",
				far_state->length, model->remote.used);
	if (check_image(model, &model->remote, far_state->memory, far_state->overrun, diag) ||
	    check_transformed(model, far_state->memory, diag))
		return -1;
	return check_image(model, &model->local, local, local_overrun, diag);
}
