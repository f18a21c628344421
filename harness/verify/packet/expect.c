// SPDX-License-Identifier: MIT
/* Works out a request's packets: opcodes, segmentation, PSNs and extension headers. */
#include "verify/packet/expect.h"

#include <inttypes.h>
#include <string.h>

#include "verify/packet/raw.h"

#define MAX_MESSAGE (UINT64_C(1) << 31)

static const struct operation {
	enum wire_message message;
	unsigned int trailer;
	bool may_solicit; /* the message uses up a receive, which is what raises the event */
	bool opaque;
} operations[WQE_OP_COUNT] = {
	[WQE_OP_SEND] = { .message = WIRE_MSG_SEND, .may_solicit = true },
	[WQE_OP_SEND_IMM] = { .message = WIRE_MSG_SEND, WIRE_IMMDT, .may_solicit = true },
	[WQE_OP_SEND_INV] = { .message = WIRE_MSG_SEND, WIRE_IETH, .may_solicit = true },
	[WQE_OP_WRITE] = { .message = WIRE_MSG_WRITE },
	[WQE_OP_WRITE_IMM] = { .message = WIRE_MSG_WRITE, WIRE_IMMDT, .may_solicit = true },
	[WQE_OP_READ] = { .message = WIRE_MSG_READ },
	[WQE_OP_CMP_SWAP] = { .message = WIRE_MSG_CMP_SWAP },
	[WQE_OP_FETCH_ADD] = { .message = WIRE_MSG_FETCH_ADD },
	[WQE_OP_MASKED_CMP_SWAP] = { .message = WIRE_MSG_CMP_SWAP, .opaque = true },
	[WQE_OP_MASKED_FETCH_ADD] = { .message = WIRE_MSG_FETCH_ADD, .opaque = true },
};

static const enum wire_transport transports[] = {
	[WQE_QP_RC] = WIRE_RC,
	[WQE_QP_UC] = WIRE_UC,
	[WQE_QP_UD] = WIRE_UD,
	[WQE_QP_XRC] = WIRE_XRC,
};

static enum skip reason_to_skip(enum wqe_qp_type type, const struct wqe_wr *wr)
{
	if (!wr)
		return SKIP_NO_REQUEST;
	if (wr->op == WQE_OP_TSO || wr->op == WQE_OP_SEND_MULTI)
		return type == WQE_QP_RAW ? SKIP_NONE : SKIP_NOT_RAW;
	if (operations[wr->op].message == WIRE_MSG_UNKNOWN)
		return SKIP_NO_PACKET;
	if (type == WQE_QP_DCI)
		return SKIP_DC;
	if (type == WQE_QP_SMI || type == WQE_QP_GSI)
		return SKIP_SPECIAL_QP;
	return SKIP_NONE;
}

bool expect_numbered(enum wqe_qp_type type, const struct wqe_wr *wr)
{
	return type != WQE_QP_RAW && reason_to_skip(type, wr) == SKIP_NONE;
}

static uint64_t message_length(const struct wqe_wr *wr)
{
	uint64_t length = 0;

	for (uint32_t i = 0; i < wr->num_pieces; i++)
		length += wr->pieces[i].length;
	for (uint32_t i = 0; i < wr->num_sge; i++)
		length += wr->sg[i].length;
	return length;
}

static void keep_payload(struct store *store, const struct verify_request *request,
			 struct plan *plan)
{
	const struct verify_wire *wire = &request->wire;
	const struct wqe_wr *wr = request->wr;

	plan->inline_data.at = store->heap.size;
	for (uint32_t i = 0; i < wr->num_pieces; i++)
		spool_append(&store->heap, wr->pieces[i].data, wr->pieces[i].length);
	plan->inline_data.size = store->heap.size - plan->inline_data.at;

	/* After a READ that failed, the buffer holds whatever it held before. */
	plan->has_payload =
		wire->payload && (!plan_fetches(plan) || (plan->message == WIRE_MSG_READ &&
							  wire->status == WQE_STATUS_SUCCESS));
	if (plan->has_payload) {
		plan->payload.at = spool_append(&store->heap, wire->payload, wire->payload_len);
		plan->payload.size = wire->payload_len;
	}
}

static void keep_addressing(const struct verify_request *request, struct plan *plan)
{
	const struct verify_wire *wire = &request->wire;

	plan->transport = transports[request->qp_type];
	plan->has_gids = wire->has_gids;
	plan->roce_version = wire->roce_version;
	memcpy(plan->src, wire->src, WIRE_GID_SIZE);
	memcpy(plan->dst, wire->dst, WIRE_GID_SIZE);
	plan->dqpn = wire->dqpn;
	plan->connection = wire->connection;
	plan->psn = wire->psn;
	plan->ud_dqpn = request->wr->ud.qpn;
	plan->has_address = request->address;
	if (request->address)
		plan->address = *request->address;
}

static void keep_operation(const struct verify_request *request, struct plan *plan)
{
	const struct wqe_wr *wr = request->wr;
	const struct operation *operation = &operations[wr->op];

	plan->kind = operation->opaque ? PLAN_OPAQUE : PLAN_RDMA;
	plan->skip = operation->opaque ? SKIP_MASKED_ATOMIC : SKIP_NONE;
	plan->message = operation->message;
	plan->trailer = operation->trailer;
	plan->solicited = operation->may_solicit && wr->flags & WQE_SOLICITED;
	plan->has_returned = request->wire.has_returned && plan->status == WQE_STATUS_SUCCESS;
	plan->ext = (struct wire_ext){
		.qkey = wr->ud.qkey,
		.src_qp = request->qpn,
		.srqn = wr->srqn,
		.va = wr->remote.addr,
		.rkey = wr->remote.rkey,
		.swap_add = wr->op == WQE_OP_FETCH_ADD ? wr->atomic.add : wr->atomic.swap,
		.compare = wr->atomic.compare,
		.atomic_orig = request->wire.returned,
		.imm = wr->imm,
		.ieth = wr->invalidate_rkey,
	};
}

static bool is_path_mtu(uint32_t mtu)
{
	return mtu >= WIRE_MIN_MTU && mtu <= WIRE_MAX_MTU && !(mtu & (mtu - 1));
}

static int expect_rdma(struct store *store, const struct verify_request *request, struct plan *plan,
		       struct diag *diag)
{
	uint64_t length = message_length(request->wr);
	uint32_t mtu = request->wire.mtu;

	if (plan_is_optional(plan) && (!mtu || length > MAX_MESSAGE)) {
		plan->skip = SKIP_NOT_SENT;
		return 0;
	}
	if (!is_path_mtu(mtu))
		return diag_set(diag, "wire.mtu: %" PRIu32 " is not 256, 512, 1024, 2048 or 4096",
				mtu);
	if (length > MAX_MESSAGE)
		return diag_set(diag, "wr: no message is as long as %" PRIu64 " bytes", length);

	keep_addressing(request, plan);
	keep_operation(request, plan);
	keep_payload(store, request, plan);
	if (plan_fetches(plan) && plan->message != WIRE_MSG_READ)
		length = 0;
	plan->length = length;
	plan->mtu = mtu;
	plan->packets = wire_packet_count(length, mtu);
	return 0;
}

int expect_request(struct store *store, const struct verify_request *request, struct plan *plan,
		   struct diag *diag)
{
	const char *name = request->name ? request->name : "";
	int err;

	memset(plan, 0, sizeof(*plan));
	plan->name.size = strlen(name);
	plan->name.at = spool_append(&store->heap, name, plan->name.size);
	plan->family = request->family;
	plan->status = request->wire.status;
	plan->qpn = request->qpn;
	plan->skip = reason_to_skip(request->qp_type, request->wr);
	if (plan->skip)
		return 0;

	err = request->qp_type == WQE_QP_RAW ? raw_expect(store, request, plan, diag) :
					       expect_rdma(store, request, plan, diag);
	plan->states = spool_reserve(&store->heap, plan->packets);
	return err;
}

static enum wire_message response_to(enum wire_message message)
{
	if (message == WIRE_MSG_SEND || message == WIRE_MSG_WRITE)
		return WIRE_MSG_ACK;
	return message == WIRE_MSG_READ ? WIRE_MSG_READ_RESPONSE : WIRE_MSG_ATOMIC_ACK;
}

void expect_packet(const struct plan *plan, enum direction direction, uint32_t packet,
		   struct expected *expected)
{
	enum wire_message message =
		direction == REQUEST ? plan->message : response_to(plan->message);
	bool carries = message == WIRE_MSG_SEND || message == WIRE_MSG_WRITE ||
		       message == WIRE_MSG_READ_RESPONSE;
	enum wire_position position = carries ? wire_position(packet, plan->packets) : WIRE_ONLY;
	int opcode = wire_opcode_for(plan->transport, message, position,
				     direction == REQUEST ? plan->trailer : 0);
	uint32_t offset = packet * plan->mtu;
	uint32_t left = plan->length - offset;

	*expected = (struct expected){
		.opcode = opcode < 0 ? FIELD_NONE : (uint64_t)opcode,
		.psn = wire_psn_add(plan->psn, packet),
		.solicited = direction == REQUEST && plan->solicited && position & WIRE_LAST,
		.offset = offset,
		.ext = plan->ext,
	};
	if (carries)
		expected->payload_len = left < plan->mtu ? left : plan->mtu;
	expected->ext.va += offset;
	expected->ext.dma_len = left;
}
