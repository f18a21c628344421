// SPDX-License-Identifier: MIT
/* --cases: the user's own requests or raw WQE bytes, in the format of the vectors. */
#include "rig/suite/user_cases.h"

#include <stdlib.h>
#include <string.h>
#include <wqe/decode.h>

#include "cases/vector.h"
#include "rig/device/ring.h"
#include "rig/suite/kinds.h"
#include "util/jsonl.h"

/* A case keeps its distance from the ring's end if that is so small that it may matter. */
#define NEAR_THE_END 16
#define MAX_PRIORITY 7
#define NO_IPOIB "only a kernel can make a QP with IPoIB's offloads"
#define OWN_QKEY_BIT 31
#define WAIT_MS 10

/* What the case being built points to. */
struct import {
	struct rig_case *c;
	uint8_t data[2 * WQE_MAX_SIZE];
	size_t data_length;
	uint8_t wqe[OUTCOME_MAX_WQE];
	struct wqe_decoded decoded;
	struct wqe_operands operands;
	struct diag skip;
};

static void add_data(struct import *import, const void *bytes, size_t length)
{
	size_t room = sizeof(import->data) - import->data_length;

	if (length > room)
		length = room;
	if (bytes && length)
		memcpy(import->data + import->data_length, bytes, length);
	import->data_length += bytes ? length : 0;
}

static const char *take_payload(struct import *import, const struct wqe_wr *wr,
				struct rig_request *request)
{
	uint64_t inline_bytes = 0;

	if (wr->num_pieces + wr->num_sge > rig_max_entries(import->c->type, wr->op))
		return "more entries than every ConnectX takes (30; 29 in an XRC READ)";
	if (wr->op == WQE_OP_TSO) {
		if (wr->tso.header_length > RIG_MAX_TSO_HEADER)
			return "its TSO header is longer than 128 bytes";
		request->header_length = (uint16_t)wr->tso.header_length;
		request->mss = wr->tso.mss;
		add_data(import, wr->tso.header, wr->tso.header_length);
	}
	request->num_sge = 0;
	for (uint32_t i = 0; i < wr->num_pieces; i++) {
		inline_bytes += wr->pieces[i].length;
		rig_inline(request, (uint32_t)wr->pieces[i].length);
		add_data(import, wr->pieces[i].data, wr->pieces[i].length);
	}
	for (uint32_t i = 0; i < wr->num_sge; i++)
		rig_gather(request, wr->sg[i].length);
	add_data(import, wr->eth.head, wr->eth.head_length);
	request->data = import->data;
	request->data_length = import->data_length;
	return inline_bytes > RIG_MAX_INLINE ?
		       "more inline bytes than every ConnectX grants (800)" :
		       NULL;
}

/* Why the rig runs no such operation of the user's, or NULL. */
static const char *refuse_op(struct import *import, enum wqe_op op)
{
	const char *reason = rig_op_never(op);

	if (op == WQE_OP_RECV)
		return "only the built-in cases post receives";
	if (op == WQE_OP_REG_MR)
		return "only the built-in cases post registrations";
	if (op == WQE_OP_CONFIGURE_KEY || op == WQE_OP_SET_PSV)
		reason = "only the built-in cases have a key to configure";
	if (!reason)
		return NULL;
	diag_set(&import->skip, "%s is not run: %s", rig_op_name(op), reason);
	return import->skip.text;
}

static const char *take_request(struct import *import, const struct wqe_wr *wr)
{
	const char *refusal = refuse_op(import, wr->op);
	struct rig_case *c = import->c;
	struct rig_request *request;

	if (refusal)
		return refusal;
	if (wr->op == WQE_OP_DUMP && wr->imm)
		return "this dump names a TLS context, which the rig does not have";
	if (wr->op == WQE_OP_BIND_MW && (!wr->bind || wr->bind->type < 1 || wr->bind->type > 2))
		return "a window's type must be 1 or 2";
	if (wr->op == WQE_OP_BIND_MW && wr->bind->type == 2 && !wr->bind->length)
		return "a type 2 window cannot be bound to nothing";
	if (wr->op == WQE_OP_SEND_INV && c->type == WQE_QP_XRC && !(wr->flags & WQE_SIGNALED))
		return "on XRC the rig has no key to invalidate, and unsignaled that may not show";
	/* There has to be something to invalidate. */
	if (wr->op == WQE_OP_LOCAL_INV)
		rig_case_add(c, WQE_OP_BIND_MW)->ends_batch = true;
	request = rig_case_add(c, wr->op);
	request->flags = wr->flags;
	request->imm = wr->imm;
	request->atomic = wr->atomic;
	request->vlan_tag = wr->eth.vlan_tag;
	if (wr->flags & RIG_EXTRA_FLAGS)
		request->extra = *wr->extra;
	request->own_qkey = wr->ud.qkey >> OWN_QKEY_BIT;
	c->needs |= request->own_qkey ? RIG_CONNECTX : 0;
	if (wr->op == WQE_OP_CMP_SWAP || wr->op == WQE_OP_MASKED_CMP_SWAP)
		request->target = wr->atomic.compare;
	if (wr->op == WQE_OP_SEND_INV && c->type == WQE_QP_XRC)
		request->fault = RIG_BAD_INVALIDATE;
	/* The time is the rig's to say, and the request behind the wait shows that it was kept. */
	if (wr->op == WQE_OP_WAIT_TIME) {
		request->delay_ms = WAIT_MS;
		c->subject = 0;
		rig_case_add_filler(c);
	}
	if (wr->op == WQE_OP_DUMP || wr->op == WQE_OP_COPY)
		return take_payload(import, wr, request);
	if (wr->op != WQE_OP_BIND_MW)
		return rig_op_is_local(wr->op) ? NULL : take_payload(import, wr, request);
	request->bind.type = wr->bind->type;
	request->bind.access = wr->bind->access;
	request->bind.length =
		wr->bind->length < UINT32_MAX ? (uint32_t)wr->bind->length : UINT32_MAX;
	return NULL;
}

/* Where a datagram goes is the rig's to say, but not how it travels. */
static void take_address(struct rig_case *c, const struct wqe_address *address)
{
	c->ud.sl = address->sl & MAX_PRIORITY;
	if (address->flags & WQE_ADDRESS_VLAN)
		c->via = RIG_VIA_VLAN;
	if (!(address->flags & WQE_ADDRESS_GRH))
		return;
	c->ud.grh = true;
	c->ud.tclass = address->grh.tclass;
	c->ud.flow_label = address->grh.flow_label;
	if (address->grh.hop_limit)
		c->ud.hop_limit = address->grh.hop_limit;
}

static void take_queue(struct rig_case *c, const struct wqe_sq_attr *attr)
{
	uint32_t rest = attr->depth ? attr->depth - attr->index % attr->depth : UINT32_MAX;

	c->shape.signal_all = attr->flags & WQE_QUEUE_SIGNAL_ALL && c->type == WQE_QP_RC;
	/* The rig's rings have at least this many slots. */
	if (rest < NEAR_THE_END && attr->index && c->requests[0].op != WQE_OP_TSO)
		c->before_end = rest;
}

static const char *take_bytes(struct import *import, const struct vector *vector, size_t length)
{
	struct wqe_view view = rig_view_of(vector->family, vector->qp.attr.type,
					   vector->qp.attr.link, import->wqe, length);
	const struct wqe_wr *wr = &import->decoded.wr;
	struct rig_case *c = import->c;
	struct wqe_problem problem;
	int err;

	if (!vector->qp.has_link)
		wqe_guess(&view, WQE_GUESS_LINK);
	err = wqe_decode_all(&import->decoded, &import->operands, &view);
	if (err || !import->decoded.control.has_request) {
		diag_set(&import->skip, "its bytes are no request that the rig can check: %s",
			 wqe_lint(&view, &problem, 1) ? problem.text : wqe_strerror(err));
		c->broken = err == WQE_ERR_TRUNCATED || err == WQE_ERR_MALFORMED;
		return import->skip.text;
	}
	if (import->decoded.control.ipoib)
		return NO_IPOIB;
	if (wr->op == WQE_OP_BIND_MW || wr->op == WQE_OP_LOCAL_INV)
		return "the rig cannot replace the keys in its bytes; give it as a request";
	if (wr->op == WQE_OP_COPY || wr->op == WQE_OP_WAIT_TIME) {
		diag_set(
			&import->skip,
			"the rig cannot replace the operands in the bytes of a %s; give it as a request",
			rig_op_name(wr->op));
		return import->skip.text;
	}
	c->wqe = import->wqe;
	c->wqe_length = wqe_view_size(&view);
	c->needs |= vector->family == WQE_MLX4 ? RIG_MLX4 : RIG_MLX5;
	/* The bytes may take more room than libwqe would give the request. */
	c->shape.inline_bytes =
		c->wqe_length < RIG_MAX_INLINE ? (uint32_t)c->wqe_length : RIG_MAX_INLINE;
	if (c->type == WQE_QP_UD)
		take_address(c, &import->decoded.address);
	return take_request(import, wr);
}

static const char *take_case(struct import *import, const struct vector *vector, json_t *record,
			     size_t wqe_length)
{
	const char *skip;

	if (vector->qp.attr.type > WQE_QP_RAW)
		return "your own cases run on RC, UC, UD, XRC and raw QPs only";
	if (vector->qp.attr.flags & WQE_QUEUE_IPOIB)
		return NO_IPOIB;
	if (json_object_get(json_object_get(record, "expect"), "error"))
		return "it is a refusal, which posts nothing; 'wqe vectors' checks those";
	if (vector->wr.has_address && !wqe_length)
		take_address(import->c, &vector->wr.address);
	skip = wqe_length ? take_bytes(import, vector, wqe_length) :
			    take_request(import, &vector->wr.wr);
	if (!skip)
		take_queue(import->c, &vector->qp.attr);
	return skip;
}

static int read_case(struct import *import, struct vector *vector, json_t *record, size_t *length,
		     struct diag *diag)
{
	bool has_bytes = json_object_get(record, "wqe"), defined[OUTCOME_MAX_WQE];
	struct object top;

	object_open(&top, record, diag);
	vector_read(&top, vector, !has_bytes);
	*length = object_hex(&top, "wqe", sizeof(import->wqe), import->wqe, defined);
	if (has_bytes && *length < WQE_UNIT)
		object_fail(&top, "wqe", "is shorter than a control segment");
	if (has_bytes && !vector->family)
		object_fail(&top, "wqe", "needs a \"family\"");
	if (vector->name && strlen(vector->name) > RIG_MAX_NAME)
		object_fail(&top, "name", "is longer than %d bytes", RIG_MAX_NAME);
	/* A run record, unlike a case, may hold other programs' keys. */
	return object_get(&top, "wire") ? object_close_extensible(&top) : object_close(&top);
}

int rig_read_user_case(struct rig_source *source, json_t *record, struct diag *diag)
{
	struct import import = { .c = &source->current };
	struct vector vector = { 0 };
	size_t length;
	int err = read_case(&import, &vector, record, &length, diag);

	if (!err) {
		rig_case_init(import.c, vector.qp.attr.type);
		snprintf(import.c->name, sizeof(import.c->name), "%s",
			 vector.name ? vector.name : "");
		import.c->imported = true;
		import.c->skip = take_case(&import, &vector, record, length);
		source->building = true;
		rig_case_end(source);
	}
	case_wr_free(&vector.wr);
	return err;
}

int rig_read_user_file(const char *path, json_t *records, struct diag *diag)
{
	struct rig_source *source = calloc(1, sizeof(*source));
	size_t before = json_array_size(records);
	struct jsonl reader;
	json_t *record;
	int got;

	if (!source)
		return diag_set(diag, "out of memory");
	if (jsonl_open(&reader, path, diag)) {
		free(source);
		return -1;
	}
	while ((got = jsonl_read(&reader, &record, diag)) > 0) {
		json_array_append_new(records, record);
		if (!json_object_get(record, "name"))
			json_object_set_new(record, "name", json_sprintf("line-%lu", reader.line));
		if (rig_read_user_case(source, record, diag)) {
			got = jsonl_locate(&reader, diag);
			break;
		}
	}
	if (!got && json_array_size(records) == before)
		got = diag_set(diag, "%s holds no case", reader.input.name);
	jsonl_close(&reader);
	free(source);
	return got;
}
