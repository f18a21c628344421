// SPDX-License-Identifier: MIT
/* What each opcode does to the model's memory and receives, worked out without any WQE. */
#include "rig/model/effect.h"

#include <endian.h>
#include <string.h>
#include <wqe/mlx5/umr.h>

#include "rig/model/local.h"
#include "rig/model/receive.h"
#include "util/array.h"
#include "wire/transmit.h"

/* A message that comes too long then shows its length, rather than only an error. */
#define RECEIVE_SLACK 16
#define WORD_SIZE sizeof(uint64_t)
/* A registered key has addresses of its own, which need not be the process's. */
#define REGISTERED_START 0x7654321000

static bool succeeds(const struct rig_step *step)
{
	return step->statuses == RIG_STATUS(WQE_STATUS_SUCCESS);
}

/* Inline pieces take no reply, and libwqe refuses a user's request that has them. */
static void scatter(struct rig_model *model, const struct rig_step *step, const uint8_t *bytes)
{
	if (!step->request.wr.num_pieces)
		rig_model_scatter(model, step->ranges, bytes, step->length);
}

/* Posts a receive for `length` bytes, and expects it to complete. `bytes` is NULL for a WRITE. */
static int deliver(struct rig_model *model, size_t index, const uint8_t *bytes, size_t length,
		   struct diag *diag)
{
	const struct rig_step *step = &model->steps[index];
	enum rig_fault fault = model->c->requests[index].fault;
	size_t head = rig_receive_head(model->c), padded = length, room;
	struct rig_range *range = &model->receives[model->num_receives];
	struct rig_image *remote = &model->remote;

	if (model->c->type == WQE_QP_RAW && length < RIG_MIN_FRAME)
		padded = RIG_MIN_FRAME;
	if (fault == RIG_NO_RECEIVE)
		return 0;
	room = fault == RIG_SHORT_RECEIVE ? length / 2 :
					    (bytes ? head + padded : 0) + RECEIVE_SLACK;
	if (model->num_receives == RIG_MAX_RECEIVES ||
	    !rig_model_reserve(model, remote, room, false, range))
		return diag_set(diag, RIG_TOO_LARGE);
	model->num_receives++;
	if (!succeeds(step)) {
		memset(remote->loose + range->offset, true, range->length);
		return 0;
	}
	if (bytes) {
		memset(remote->loose + range->offset, true, head);
		memcpy(remote->after + range->offset + head, bytes, length);
		memset(remote->loose + range->offset + head + length, true, padded - length);
	}
	model->deliveries[model->num_deliveries++] = (struct rig_delivery){
		.receipt = { .id = (uint32_t)model->num_receives - 1,
			     .write = !bytes,
			     .has_imm = rig_op_has_imm(step->request.wr.op),
			     .imm = step->request.wr.imm,
			     .length = (uint32_t)(head + length),
			     .src_qpn = model->layout.qpn },
		.padded_length = (uint32_t)(head + padded),
		.step = index,
	};
	return 0;
}

static int deliver_frame(struct rig_model *model, size_t index, const uint8_t *bytes, size_t length,
			 struct diag *diag)
{
	const struct wqe_wr *wr = &model->steps[index].request.wr;
	uint8_t frame[RIG_MAX_FRAME + WIRE_TAG_SIZE];

	if (length < rig_frame_header_size(RIG_FRAME_PLAIN) || length > RIG_MAX_FRAME)
		return diag_set(diag, "a raw frame must be 14 to %d bytes long", RIG_MAX_FRAME);
	memcpy(frame, bytes, length);
	length = wire_finish_frame(wr, frame, length);
	return deliver(model, index, frame, length, diag);
}

static int deliver_segments(struct rig_model *model, size_t index, struct diag *diag)
{
	const struct rig_step *step = &model->steps[index];
	const struct wqe_tso *asked = &step->request.wr.tso;
	const struct wire_tso tso = { step->payload, step->length, asked->header_length,
				      asked->mss };
	size_t count = wire_segment_count(&step->request.wr, &tso);
	uint8_t frame[RIG_MAX_FRAME];
	int err = 0;

	if (!count || model->c->type != WQE_QP_RAW)
		return diag_set(diag,
				"TSO needs a raw QP, an MSS, and Ethernet, IP and TCP headers");
	if (tso.header_len + tso.mss > sizeof(frame))
		return diag_set(diag, "its segments are longer than %d bytes", RIG_MAX_FRAME);
	for (size_t i = 0; !err && i < count; i++)
		err = deliver_frame(model, index, frame,
				    wire_segment(&step->request.wr, &tso, i, frame), diag);
	return err;
}

static int deliver_each_part(struct rig_model *model, size_t index, struct diag *diag)
{
	const struct rig_step *step = &model->steps[index];
	struct wire_multi walk = { 0 };
	int err = 0;

	while (!err && wire_next_frame(&step->request.wr, &walk))
		err = deliver_frame(model, index, step->payload + walk.offset, walk.length, diag);
	return err;
}

static uint64_t atomic_result(const struct wqe_wr *wr, uint64_t old)
{
	const struct wqe_atomic *with = &wr->atomic;
	bool masked = wr->op == WQE_OP_MASKED_CMP_SWAP || wr->op == WQE_OP_MASKED_FETCH_ADD;
	uint64_t compared = masked ? with->compare_mask : UINT64_MAX;
	uint64_t swapped = masked ? with->swap_mask : UINT64_MAX;
	uint64_t stops = masked ? with->boundary : 0;

	/* A bit that is 0 in both terms takes a carry and passes none on. */
	if (wr->op == WQE_OP_FETCH_ADD || wr->op == WQE_OP_MASKED_FETCH_ADD)
		return ((old & ~stops) + (with->add & ~stops)) ^ ((old ^ with->add) & stops);
	if ((old ^ with->compare) & compared)
		return old;
	return (old & ~swapped) | (with->swap & swapped);
}

/* The target is in host order, and so is a reply of 8 bytes. One of 4 stays big-endian. */
static void do_atomic(struct rig_model *model, struct rig_step *step, uint64_t initial, bool preset)
{
	const struct wqe_wr *wr = &step->request.wr;
	uint8_t *target = model->remote.after + step->target.offset, reply[WORD_SIZE];
	bool narrow = step->target.length == sizeof(uint32_t);
	uint32_t half = (uint32_t)initial;
	uint64_t word = initial;
	void *value = narrow ? (void *)&half : &word;

	if (preset)
		rig_image_preset(&model->remote, step->target.offset, value, step->target.length);
	if (!succeeds(step))
		return;
	memcpy(value, target, step->target.length);
	step->returned = narrow ? half : word;
	half = htobe32(half);
	memcpy(reply, value, step->target.length);
	scatter(model, step, reply);
	word = atomic_result(wr, step->returned);
	half = (uint32_t)word;
	memcpy(target, value, step->target.length);
}

static int access_remote(struct rig_model *model, size_t index, uint8_t *payload, struct diag *diag)
{
	const struct rig_request *request = &model->c->requests[index];
	struct rig_step *step = &model->steps[index];
	struct wqe_wr *wr = &step->request.wr;
	bool atomic = rig_op_is_atomic(wr->op);

	if (atomic && step->length != WORD_SIZE && step->length != sizeof(uint32_t))
		return diag_set(diag, "an atomic needs a reply of 4 or 8 bytes");
	if (request->same_target)
		step->target = step[-1].target;
	else if (!rig_model_reserve(model, &model->remote, step->length, atomic, &step->target))
		return diag_set(diag, RIG_TOO_LARGE);
	wr->remote = (struct wqe_remote){ model->layout.remote_addr + step->target.offset,
					  model->layout.rkey };
	if (atomic) {
		do_atomic(model, step, request->target, !request->same_target);
		step->payload = NULL;
	} else if (wr->op != WQE_OP_READ && succeeds(step)) {
		memcpy(model->remote.after + step->target.offset, payload, step->length);
	} else if (wr->op == WQE_OP_READ && succeeds(step)) {
		memcpy(payload, model->remote.after + step->target.offset, step->length);
		scatter(model, step, payload);
	} else if (wr->op == WQE_OP_READ) {
		step->payload = NULL;
	}
	if (request->through_key && model->transforms) {
		memset(model->remote.loose + step->target.offset, true, step->length);
		model->transformed = step->target;
		step->payload = NULL;
	}
	return wr->op == WQE_OP_WRITE_IMM ? deliver(model, index, NULL, step->length, diag) : 0;
}

static uint32_t current_key(const struct rig_model *model)
{
	return model->last_bind ? model->last_bind->new_rkey : model->layout.window_rkey;
}

static int bind_window(struct rig_model *model, size_t index, struct diag *diag)
{
	const struct rig_request *request = &model->c->requests[index];
	uint32_t rkey = current_key(model);
	struct rig_step *step = &model->steps[index];
	struct rig_range range;

	if (!rig_model_reserve(model, &model->local, request->bind.length, true, &range))
		return diag_set(diag, RIG_TOO_LARGE);
	step->bind = (struct wqe_bind){ .addr = model->layout.local_addr + range.offset,
					.length = range.length,
					.mw_rkey = rkey,
					.new_rkey = ibv_inc_rkey(rkey),
					.lkey = model->layout.lkey,
					.access = request->bind.access,
					.type = request->bind.type };
	step->request.wr.bind = model->last_bind = &step->bind;
	step->sg[0] = (struct wqe_sge){ step->bind.addr, range.length, step->bind.lkey };
	model->bound_ranges = step->sg;
	model->bound = range.length;
	return 0;
}

/* The list is part of the request, and so libwqe's to write. */
static bool move_list_to_memory(struct rig_model *model, struct wqe_reg *reg)
{
	uint8_t list[RIG_MAX_PARTS * WQE_UNIT];
	struct wqe_mlx5_cursor cursor = { .ring = list, .mask = SIZE_MAX };
	struct rig_range room;

	wqe_mlx5_set_translations(&cursor, reg);
	if (!rig_model_reserve(model, &model->local, WQE_MLX5_LIST_ALIGNMENT + cursor.offset, true,
			       &room))
		return false;
	room.offset += -room.offset % WQE_MLX5_LIST_ALIGNMENT;
	rig_image_preset(&model->local, room.offset, list, cursor.offset);
	reg->klms = NULL;
	reg->list_addr = model->layout.local_addr + room.offset;
	reg->list_lkey = model->layout.lkey;
	return true;
}

static int register_ranges(struct rig_model *model, size_t index, struct diag *diag)
{
	const struct rig_request *request = &model->c->requests[index];
	struct rig_step *step = &model->steps[index];

	step->reg = (struct wqe_reg){ .addr = REGISTERED_START,
				      .length = step->length,
				      .key = ibv_inc_rkey(current_key(model)),
				      .access = request->bind.access,
				      .translation = WQE_TRANSLATION_KLM,
				      .count = request->num_sge,
				      .klms = step->sg };
	if (request->bind.listed && !move_list_to_memory(model, &step->reg))
		return diag_set(diag, RIG_TOO_LARGE);
	step->request.wr.reg = &step->reg;
	step->request.wr.num_sge = 0;
	step->bind = (struct wqe_bind){ .addr = step->reg.addr,
					.length = step->reg.length,
					.new_rkey = step->reg.key,
					.access = step->reg.access };
	model->last_bind = &step->bind;
	model->bound_ranges = step->sg;
	model->bound = true;
	return 0;
}

int rig_effect_add(struct rig_model *model, size_t index, uint8_t *payload, struct diag *diag)
{
	struct rig_step *step = &model->steps[index];

	switch (step->request.wr.op) {
	case WQE_OP_SEND:
	case WQE_OP_SEND_IMM:
	case WQE_OP_SEND_INV:
		if (model->c->type == WQE_QP_UD && step->length > model->layout.mtu)
			return diag_set(diag, "longer than the MTU of %u", model->layout.mtu);
		model->invalidates |= step->request.wr.op == WQE_OP_SEND_INV && succeeds(step);
		return (model->c->type == WQE_QP_RAW ? deliver_frame : deliver)(
			model, index, payload, step->length, diag);
	case WQE_OP_TSO:
		return deliver_segments(model, index, diag);
	case WQE_OP_SEND_MULTI:
		return deliver_each_part(model, index, diag);
	case WQE_OP_BIND_MW:
		return bind_window(model, index, diag);
	case WQE_OP_REG_MR:
		return register_ranges(model, index, diag);
	case WQE_OP_RECV:
		return rig_effect_add_receive(model, index, diag);
	case WQE_OP_LOCAL_INV:
		step->request.wr.invalidate_rkey = model->last_bind->new_rkey;
		model->bound = false;
		return 0;
	case WQE_OP_NOP:
	case WQE_OP_DUMP:
		return 0;
	case WQE_OP_COPY:
	case WQE_OP_WAIT_TIME:
	case WQE_OP_CONFIGURE_KEY:
	case WQE_OP_SET_PSV:
		return rig_effect_add_local(model, index, payload, diag);
	default:
		return access_remote(model, index, payload, diag);
	}
}

static void apply_access(struct rig_model *model, struct rig_step *access)
{
	uint8_t *far = model->remote.after + access->target.offset;
	uint64_t word;

	if (access->request.wr.op == WQE_OP_WRITE) {
		rig_model_scatter(model, model->bound_ranges, far, access->length);
		return;
	}
	rig_model_gather(model, model->bound_ranges, far, access->length);
	if (access->request.wr.op == WQE_OP_FETCH_ADD) {
		memcpy(&access->returned, far, WORD_SIZE);
		word = access->returned + 1;
		rig_model_scatter(model, model->bound_ranges, (const uint8_t *)&word, WORD_SIZE);
	}
}

static int add_access(struct rig_model *model, enum wqe_op op, uint64_t offset, uint64_t length,
		      enum wqe_status status, struct diag *diag)
{
	const struct wqe_bind *bind = model->last_bind;
	struct rig_step *access = &model->accesses[model->num_accesses++];
	uint64_t start = bind->access & WQE_ACCESS_ZERO_BASED ? 0 : bind->addr;

	*access = (struct rig_step){ .statuses = RIG_STATUS(status), .length = length };
	if (!rig_model_reserve(model, &model->remote, length, true, &access->target))
		return diag_set(diag, RIG_TOO_LARGE);
	access->sg[0] = (struct wqe_sge){ .addr = model->layout.remote_addr + access->target.offset,
					  .length = (uint32_t)length };
	access->request.wr = (struct wqe_wr){ .op = op,
					      .flags = WQE_SIGNALED,
					      .sg = access->sg,
					      .num_sge = 1,
					      .remote = { start + offset, bind->new_rkey },
					      .atomic.add = op == WQE_OP_FETCH_ADD };
	if (op == WQE_OP_WRITE || (op == WQE_OP_READ && succeeds(access)))
		access->payload = model->remote.after + access->target.offset;
	if (succeeds(access))
		apply_access(model, access);
	else
		model->ends_in_error = true;
	return 0;
}

int rig_effect_add_accesses(struct rig_model *model, struct diag *diag)
{
	static const struct {
		enum wqe_op op;
		enum wqe_access right;
	} kinds[] = { { WQE_OP_WRITE, WQE_ACCESS_REMOTE_WRITE },
		      { WQE_OP_READ, WQE_ACCESS_REMOTE_READ },
		      { WQE_OP_FETCH_ADD, WQE_ACCESS_ATOMIC } };
	const struct wqe_bind *bind = model->last_bind;
	enum wqe_qp_type type = model->c->type;
	size_t denied = ARRAY_COUNT(kinds); /* the first kind that it does not allow */
	/* An indirect key's ranges are not aligned as an atomic needs. */
	size_t tried = type == WQE_QP_UC ? 1 : ARRAY_COUNT(kinds) - model->indirect;

	/* Nothing arrives on an XRC sender; on UC only a WRITE does, and nobody hears a refusal. */
	if (!bind || type == WQE_QP_XRC || model->transforms ||
	    (model->bound && bind->length < WORD_SIZE))
		return 0;
	for (size_t i = 0; i < tried; i++) {
		uint64_t length = kinds[i].op == WQE_OP_FETCH_ADD ? WORD_SIZE : bind->length;

		if (!model->bound || !(bind->access & kinds[i].right))
			denied = denied < i ? denied : i;
		else if (add_access(model, kinds[i].op, 0, length, WQE_STATUS_SUCCESS, diag))
			return -1;
	}
	if (type == WQE_QP_UC ||
	    (kinds[denied % ARRAY_COUNT(kinds)].op == WQE_OP_FETCH_ADD && !model->layout.atomics))
		return 0;
	/* A refusal ends the connection, so there is one: a missing right, or one byte too far. */
	if (denied < ARRAY_COUNT(kinds))
		return add_access(model, kinds[denied].op, 0, WORD_SIZE, WQE_STATUS_REMOTE_ACCESS,
				  diag);
	/* Soft-RoCE checks the bounds of the region, and not those of the window. */
	if (!model->layout.connectx)
		return 0;
	return add_access(model, WQE_OP_WRITE, bind->length - WORD_SIZE + 1, WORD_SIZE,
			  WQE_STATUS_REMOTE_ACCESS, diag);
}
