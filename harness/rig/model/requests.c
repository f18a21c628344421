// SPDX-License-Identifier: MIT
/* Building a case's model: giving its requests addresses, keys and payloads in the test buffers. */
#include "rig/model/requests.h"

#include <string.h>

#include "rig/model/effect.h"
#include "rig/model/local.h"

/* The low byte of a key is a tag that must match; the rest, an index, still names the region. */
#define WRONG_TAG 0x55
#define OWN_QKEY 0x80000000U

/*
 * When an invalidation fails, the standard lets the responder have acknowledged the SEND already,
 * and leaves its NAK open.
 */
static const uint32_t right_statuses[] = {
	[RIG_NO_FAULT] = RIG_STATUS(WQE_STATUS_SUCCESS),
	[RIG_BAD_LKEY] = RIG_STATUS(WQE_STATUS_LOCAL_PROTECTION),
	[RIG_BAD_RKEY] = RIG_STATUS(WQE_STATUS_REMOTE_ACCESS),
	[RIG_NO_RIGHTS] = RIG_STATUS(WQE_STATUS_REMOTE_ACCESS),
	[RIG_PAST_END] = RIG_STATUS(WQE_STATUS_REMOTE_ACCESS),
	[RIG_NO_RECEIVE] = RIG_STATUS(WQE_STATUS_RNR_RETRY_EXCEEDED),
	[RIG_SHORT_RECEIVE] = RIG_STATUS(WQE_STATUS_REMOTE_INVALID_REQUEST),
	[RIG_BAD_INVALIDATE] =
		RIG_STATUS(WQE_STATUS_SUCCESS) | RIG_STATUS(WQE_STATUS_REMOTE_INVALID_REQUEST) |
		RIG_STATUS(WQE_STATUS_REMOTE_ACCESS) | RIG_STATUS(WQE_STATUS_REMOTE_OPERATION),
};

/* Soft-RoCE names two of these errors otherwise. */
static uint32_t statuses_for(const struct rig_layout *layout, enum rig_fault fault)
{
	if (fault == RIG_BAD_LKEY && !layout->connectx)
		return right_statuses[fault] | RIG_STATUS(WQE_STATUS_LOCAL_QP_OPERATION);
	if (fault == RIG_SHORT_RECEIVE && !layout->far_connectx)
		return right_statuses[fault] | RIG_STATUS(WQE_STATUS_REMOTE_OPERATION);
	return right_statuses[fault];
}

static void address_frames(const struct rig_model *model, const struct rig_request *request,
			   uint8_t *payload, size_t length, bool whole_headers)
{
	bool many = request->op == WQE_OP_SEND_MULTI;

	for (uint32_t i = 0; i < (many ? request->num_pieces + request->num_sge : 1); i++) {
		if (many)
			length = request->lengths[i];
		if (whole_headers)
			rig_frame_headers(payload, length, request->frame);
		else if (length >= MAC_SIZE)
			memcpy(payload, model->layout.mac, MAC_SIZE);
		payload += length;
	}
}

/* The user's bytes replace made-up ones, but a raw frame always goes to the responder. */
static void compose(const struct rig_model *model, const struct rig_request *request,
		    uint8_t *payload, size_t length)
{
	if (model->c->type == WQE_QP_RAW)
		address_frames(model, request, payload, length, true);
	if (request->data_length)
		memcpy(payload, request->data,
		       request->data_length < length ? request->data_length : length);
	if (model->c->type == WQE_QP_RAW)
		address_frames(model, request, payload, length, false);
}

static bool place_parts(struct rig_model *model, const struct rig_request *request,
			struct rig_step *step)
{
	const uint8_t *next = step->payload + request->header_length;
	struct wqe_wr *wr = &step->request.wr;
	bool atomic = rig_op_is_atomic(wr->op);

	for (uint32_t i = 0; i < wr->num_pieces; next += request->lengths[i++])
		step->pieces[i] = (struct wqe_piece){ next, request->lengths[i] };
	if (model->c->type == WQE_QP_RAW && wr->op == WQE_OP_SEND) {
		size_t gathered = (size_t)(step->payload + step->length - next);

		wr->eth.head = next;
		wr->eth.head_length =
			gathered < CASE_INLINE_L2 ? (uint32_t)gathered : CASE_INLINE_L2;
	}
	for (uint32_t i = 0; i < wr->num_sge; i++) {
		struct rig_range range;

		if (!rig_model_reserve(model, &model->local, request->lengths[wr->num_pieces + i],
				       atomic, &range))
			return false;
		rig_image_preset(&model->local, range.offset, next, range.length);
		step->sg[i] = (struct wqe_sge){ model->layout.local_addr + range.offset,
						range.length, model->layout.lkey };
		next += range.length;
	}
	return true;
}

static void spoil(const struct rig_layout *layout, enum rig_fault fault, struct rig_step *step)
{
	struct wqe_wr *wr = &step->request.wr;

	if (fault == RIG_BAD_LKEY)
		step->sg[0].lkey ^= WRONG_TAG;
	else if (fault == RIG_BAD_RKEY)
		wr->remote.rkey ^= WRONG_TAG;
	else if (fault == RIG_NO_RIGHTS)
		wr->remote.rkey = layout->locked_rkey;
	else if (fault == RIG_PAST_END)
		wr->remote.addr = layout->remote_addr + RIG_BUFFER_SIZE - step->length + 1;
	else if (fault == RIG_BAD_INVALIDATE)
		wr->invalidate_rkey = layout->rkey ^ WRONG_TAG;
}

static void add_destination(const struct rig_model *model, const struct rig_request *request,
			    struct case_wr *to)
{
	if (model->c->type == WQE_QP_DCI)
		to->wr.dc = (struct wqe_dc){ .key = RIG_DC_KEY, .dctn = model->layout.far.qpn };
	else
		to->wr.ud = (struct wqe_ud){ .qpn = model->layout.far.qpn,
					     .qkey = request->own_qkey ? OWN_QKEY : RIG_QKEY };
	to->address = model->layout.address;
	to->has_address = true;
}

static bool completes(const struct rig_model *model, uint32_t flags, enum wqe_status status)
{
	if (flags & (WQE_SIGNALED | WQE_RAISE_EVENT) || model->c->shape.signal_all)
		return true;
	return status == WQE_STATUS_FLUSHED ? !(flags & WQE_FIRST_ERROR) :
					      status != WQE_STATUS_SUCCESS;
}

static void describe(const struct rig_model *model, size_t index, struct rig_step *step)
{
	const struct rig_request *request = &model->c->requests[index];
	struct wqe_wr *wr = &step->request.wr;

	*wr = (struct wqe_wr){ .op = request->op,
			       .flags = request->flags,
			       .id = index,
			       .pieces = step->pieces,
			       .num_pieces = request->num_pieces,
			       .sg = step->sg,
			       .num_sge = request->num_sge,
			       .imm = request->imm,
			       .atomic = request->atomic,
			       .eth.vlan_tag = request->vlan_tag };
	if (request->flags & RIG_EXTRA_FLAGS)
		wr->extra = &request->extra;
	if (request->op == WQE_OP_TSO)
		wr->tso = (struct wqe_tso){ step->payload, request->header_length, request->mss };
	step->request.srq = model->c->shape.srq;
	if (model->c->type == WQE_QP_XRC && !rig_op_is_local(wr->op) && wr->op != WQE_OP_RECV)
		wr->srqn = model->layout.far.srqn;
	if (rig_case_is_addressed(model->c) && (!rig_op_is_local(wr->op) || wr->op == WQE_OP_NOP))
		add_destination(model, request, &step->request);
	step->statuses = model->ends_in_error ? RIG_STATUS(WQE_STATUS_FLUSHED) :
						statuses_for(&model->layout, request->fault);
	step->completes = completes(model, request->flags, rig_step_status(step));
}

static void take_source(struct rig_step *step, const struct rig_step *before, uint8_t *payload)
{
	const struct wqe_copy *copy = &before->extra.copy;

	memcpy(step->sg, before->sg, sizeof(step->sg));
	if (before->request.wr.op == WQE_OP_COPY)
		step->sg[0] = (struct wqe_sge){ copy->addr, (uint32_t)before->length, copy->lkey };
	memcpy(payload, before->payload, step->length);
}

static void take_key(const struct rig_model *model, struct rig_step *step, uint8_t *payload)
{
	const struct wqe_bind *key = model->last_bind;

	step->sg[0] = (struct wqe_sge){ key->addr, (uint32_t)key->length, key->new_rkey };
	step->ranges = model->bound_ranges;
	rig_model_gather(model, step->ranges, payload, step->length);
}

static int add_step(struct rig_model *model, size_t index, struct diag *diag)
{
	const struct rig_request *request = &model->c->requests[index];
	uint8_t *payload = rig_model_payload(model, rig_request_length(request));
	struct rig_step *step = &model->steps[index];

	if (!payload)
		return diag_set(diag, RIG_TOO_LARGE);
	memset(step, 0, offsetof(struct rig_step, pieces));
	step->payload = payload;
	step->ranges = step->sg;
	step->length = rig_request_length(request);
	describe(model, index, step);
	if (request->op != WQE_OP_RECV && !rig_op_is_local(request->op))
		compose(model, request, payload, step->length);
	if (request->same_source)
		take_source(step, step - 1, payload);
	else if (request->through_key)
		take_key(model, step, payload);
	else if (!place_parts(model, request, step))
		return diag_set(diag, RIG_TOO_LARGE);
	if (rig_effect_add(model, index, payload, diag))
		return -1;
	spoil(&model->layout, request->fault, step);
	model->ends_in_error |= request->fault != RIG_NO_FAULT;
	return 0;
}

int rig_model_make(struct rig_model *model, const struct rig_case *c,
		   const struct rig_layout *layout, struct diag *diag)
{
	model->c = c;
	model->layout = *layout;
	model->random = layout->seed;
	model->local.used = model->remote.used = model->payloads_used = 0;
	model->num_receives = model->num_deliveries = model->num_accesses = 0;
	model->invalidates = model->ends_in_error = model->bound = false;
	model->indirect = model->transforms = false;
	model->last_bind = NULL;
	model->not_before = 0;
	model->transformed = (struct rig_range){ 0 };
	for (size_t i = 0; i < c->count; i++)
		if (add_step(model, i, diag))
			return -1;
	for (size_t i = 0; i < c->count; i++)
		if (c->requests[i].op == WQE_OP_CONFIGURE_KEY)
			rig_number_key(&model->steps[i], &layout->key);
	return rig_effect_add_accesses(model, diag);
}

void rig_model_set_invalidated_key(struct rig_model *model, uint32_t rkey)
{
	for (size_t i = 0; i < model->c->count; i++)
		if (model->steps[i].request.wr.op == WQE_OP_SEND_INV)
			model->steps[i].request.wr.invalidate_rkey = rkey;
}
