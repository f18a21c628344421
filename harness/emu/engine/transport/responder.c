// SPDX-License-Identifier: MIT
/* Executes the requests that reach an RC, UC or XRC QP. */
#include "emu/engine/core/keys.h"
#include "emu/engine/local/local.h"
#include "emu/engine/transport/atomic.h"
#include "emu/engine/transport/transport.h"

#define DONE WIRE_SYNDROME_ACK_NO_CREDITS

/* A request packet. The functions that execute one return the AETH syndrome of its answer. */
struct request {
	struct emu_qp *qp;
	struct emu_responder *responder;
	const struct wire_frame *frame;
	const struct wire_opcode *opcode;
	bool is_atomic;
	struct emu_atomic atomic;
	struct emu_srq *xrc_srq;
	uint32_t pd; /* on XRC, that of the SRQ which the request names */
};

static bool find_domain(struct request *request)
{
	const struct emu_qp *qp = request->qp;
	struct emu_srq *srq;

	request->pd = qp->pd;
	if (qp->type != IBV_QPT_XRC_RECV)
		return true;
	srq = emu_find(EMU_SRQ,
		       request->is_atomic ? request->atomic.srqn : request->frame->ext.srqn, NULL);
	if (!srq || !srq->xrcd || srq->xrcd->domain != qp->xrcd->domain)
		return false;
	request->xrc_srq = srq;
	request->pd = srq->pd;
	return true;
}

static uint8_t invalid(const struct request *request, const char *why)
{
	emu_explain(request->qp, "it refuses %s: %s",
		    request->opcode->name ? request->opcode->name : "a request", why);
	return WIRE_NAK_INVALID_REQUEST;
}

/* An empty transfer needs no key. */
static uint8_t check_access(const struct request *request, struct emu_range range, uint32_t right)
{
	if (!(request->qp->attr.qp_access_flags & right))
		return invalid(request, "its qp_access_flags lack the right");
	if (range.length > EMU_MAX_MESSAGE)
		return invalid(request, "it is longer than 1 GiB");
	if (range.length && !emu_allows_remote(request->qp, request->pd, range, right))
		return WIRE_NAK_REMOTE_ACCESS;
	return DONE;
}

static uint8_t not_ready(const struct request *request)
{
	if (request->qp->state == IBV_QPS_ERR) /* the receive queue was overrun */
		return WIRE_NAK_REMOTE_OPERATION;
	return WIRE_SYNDROME_RNR | request->qp->attr.min_rnr_timer;
}

static void complete_receive(const struct request *request, uint8_t opcode, const uint8_t *payload)
{
	const struct wire_frame *frame = request->frame;
	struct emu_completion done = {
		.opcode = opcode,
		.solicited = frame->bth.solicited,
		.byte_count = request->responder->offset,
		.imm = request->opcode->headers & WIRE_IETH ? frame->ext.ieth : frame->ext.imm,
		.src_qpn = request->qp->is_dc_stream ? request->qp->progress->path.bth.dqpn : 0,
		.lrh = frame->lrh,
		.payload = payload,
	};

	emu_receive_complete(request->qp, &done);
}

static uint8_t execute_send(const struct request *request)
{
	struct emu_qp *qp = request->qp;
	const struct wire_frame *frame = request->frame;
	unsigned int headers = request->opcode->headers;
	bool in_cqe = qp->scatter_receives && request->opcode->position == WIRE_ONLY &&
		      frame->payload_len && frame->payload_len <= emu_cqe_room(qp->recv_cq);
	uint8_t syndrome;

	if (!emu_receive_take(qp, request->xrc_srq))
		return not_ready(request);
	syndrome = emu_receive_scatter(qp, request->responder->offset,
				       in_cqe ? NULL : frame->payload, frame->payload_len);
	if (syndrome) {
		emu_receive_fail(qp, syndrome);
		return syndrome == WQE_SYNDROME_LOCAL_LENGTH ? WIRE_NAK_INVALID_REQUEST :
							       WIRE_NAK_REMOTE_OPERATION;
	}
	if (headers & WIRE_IETH && !(emu_card.send_invalidate &&
				     emu_invalidate_for_peer(qp, request->pd, frame->ext.ieth)))
		return WIRE_NAK_REMOTE_ACCESS;
	request->responder->offset += frame->payload_len;
	if (request->opcode->position & WIRE_LAST)
		complete_receive(request,
				 headers & WIRE_IMMDT ? WQE_RECV_OPCODE_SEND_IMM :
				 headers & WIRE_IETH  ? WQE_RECV_OPCODE_SEND_INVAL :
							WQE_RECV_OPCODE_SEND,
				 in_cqe ? frame->payload : NULL);
	return DONE;
}

static uint8_t execute_write(const struct request *request)
{
	struct emu_responder *responder = request->responder;
	const struct wire_frame *frame = request->frame;
	bool imm = request->opcode->headers & WIRE_IMMDT;
	struct emu_range rest;
	uint8_t syndrome;

	if (request->opcode->position & WIRE_FIRST)
		responder->write = frame->ext;
	rest = (struct emu_range){ responder->write.rkey, responder->write.va + responder->offset,
				   responder->write.dma_len - responder->offset };
	if (request->opcode->position & WIRE_LAST ? frame->payload_len != rest.length :
						    frame->payload_len >= rest.length)
		return invalid(request, "the packets do not add up to the length");
	syndrome = check_access(request, rest, IBV_ACCESS_REMOTE_WRITE);
	if (syndrome != DONE)
		return syndrome;
	if (imm && !emu_receive_take(request->qp, request->xrc_srq))
		return not_ready(request);
	rest.length = frame->payload_len;
	if (!emu_range_write(request->qp, rest, frame->payload))
		return WIRE_NAK_REMOTE_ACCESS;
	responder->offset += frame->payload_len;
	if (imm)
		complete_receive(request, WQE_RECV_OPCODE_WRITE_IMM, NULL);
	return DONE;
}

static uint8_t check_read(const struct request *request)
{
	const struct wire_ext *reth = &request->frame->ext;

	return check_access(request, (struct emu_range){ reth->rkey, reth->va, reth->dma_len },
			    IBV_ACCESS_REMOTE_READ);
}

static void answer_read(const struct request *request)
{
	const struct wire_ext *reth = &request->frame->ext;

	emu_reply(request->qp, &(struct emu_reply){ .message = WIRE_MSG_READ_RESPONSE,
						    .psn = request->frame->bth.psn,
						    .syndrome = DONE,
						    .value = reth->va,
						    .rkey = reth->rkey,
						    .length = reth->dma_len });
	/* An unfenced WRITE may overtake a READ, but need not be given the chance. */
	emu_replies_run(request->qp);
}

static uint8_t execute_atomic(const struct request *request)
{
	struct emu_responder *responder = request->responder;
	const struct emu_atomic *atomic = &request->atomic;
	struct emu_range range = { atomic->remote.rkey, atomic->remote.addr,
				   atomic->operands.size };
	unsigned int slot = responder->num_atomics % EMU_MAX_RD_ATOMIC;
	uint8_t syndrome = range.addr % range.length ?
				   invalid(request, "the address is not aligned") :
				   check_access(request, range, IBV_ACCESS_REMOTE_ATOMIC);
	void *target;

	if (syndrome != DONE)
		return syndrome;
	target = emu_range_pointer(request->qp, range);
	if (!target || (uintptr_t)target % range.length)
		return target ? WIRE_NAK_INVALID_REQUEST : WIRE_NAK_REMOTE_ACCESS;
	responder->atomics[slot].psn = request->frame->bth.psn;
	responder->atomics[slot].value = emu_atomic_execute(atomic, target);
	responder->num_atomics++;
	return DONE;
}

static void answer_atomic(const struct request *request)
{
	const struct emu_responder *responder = request->responder;
	uint32_t psn = request->frame->bth.psn;

	for (unsigned int age = 1; age <= EMU_MAX_RD_ATOMIC && age <= responder->num_atomics;
	     age++) {
		unsigned int slot = (responder->num_atomics - age) % EMU_MAX_RD_ATOMIC;

		if (responder->atomics[slot].psn != psn)
			continue;
		emu_reply(request->qp,
			  &(struct emu_reply){ .message = WIRE_MSG_ATOMIC_ACK,
					       .psn = psn,
					       .syndrome = DONE,
					       .value = responder->atomics[slot].value });
		return;
	}
}

static enum wire_position position_of(const struct request *request)
{
	return request->is_atomic ? WIRE_ONLY : request->opcode->position;
}

/* Whether the packet continues the message under way, or starts one when there is none. */
static bool fits_message(const struct request *request)
{
	enum wire_message current = request->responder->message;
	enum wire_position position = position_of(request);
	size_t length = request->frame->payload_len, mtu = emu_mtu(request->qp);

	return current == (position & WIRE_FIRST ? WIRE_MSG_UNKNOWN : request->opcode->message) &&
	       (position & WIRE_LAST ? length <= mtu : length == mtu);
}

static uint8_t execute(struct request *request)
{
	enum wire_message message = request->opcode->message;

	if (!fits_message(request))
		return invalid(request,
			       "the packet does not fit its message; do the path MTUs differ?");
	if (!find_domain(request))
		return invalid(request, "its XRC domain has no SRQ of that number");
	if (position_of(request) & WIRE_FIRST)
		request->responder->offset = 0;
	if (request->is_atomic)
		return execute_atomic(request);
	if (message == WIRE_MSG_SEND)
		return execute_send(request);
	if (message == WIRE_MSG_WRITE)
		return execute_write(request);
	return message == WIRE_MSG_READ ? check_read(request) : WIRE_NAK_INVALID_REQUEST;
}

static void move_on(const struct request *request)
{
	struct emu_qp *qp = request->qp;
	bool last = position_of(request) & WIRE_LAST;
	bool read = request->opcode->message == WIRE_MSG_READ;

	qp->attr.rq_psn = wire_psn_add(
		request->frame->bth.psn,
		read ? wire_packet_count(request->frame->ext.dma_len, emu_mtu(qp)) : 1);
	request->responder->message = last ? WIRE_MSG_UNKNOWN : request->opcode->message;
	request->responder->msn += last;
	request->responder->nak_sent = false;
}

/* UC tells the sender nothing: a message with a packet missing or refused is just dropped. */
static void take_unreliable(struct request *request)
{
	struct emu_responder *responder = request->responder;

	if (position_of(request) & WIRE_FIRST ||
	    request->frame->bth.psn != request->qp->attr.rq_psn)
		responder->message = WIRE_MSG_UNKNOWN;
	if (execute(request) == DONE)
		move_on(request);
	else
		responder->message = WIRE_MSG_UNKNOWN;
}

static void refuse(const struct request *request, uint8_t syndrome)
{
	struct emu_qp *qp = request->qp;

	emu_acknowledge(qp, request->frame->bth.psn, syndrome);
	request->responder->nak_sent = true;
	if ((syndrome & WIRE_SYNDROME_KIND_MASK) == WIRE_SYNDROME_RNR)
		return;
	request->responder->fatal_nak = syndrome;
	/* An event, unless a receive has already completed with the error. */
	if (qp->state != IBV_QPS_ERR)
		emu_qp_event(qp, syndrome == WIRE_NAK_REMOTE_ACCESS ? IBV_EVENT_QP_ACCESS_ERR :
								      IBV_EVENT_QP_REQ_ERR);
	emu_qp_fail(qp);
}

/* Answers a request that has been executed, just now or before. */
static void answer(struct request *request)
{
	struct emu_qp *qp = request->qp;

	if (request->is_atomic)
		answer_atomic(request);
	else if (request->opcode->message == WIRE_MSG_READ)
		answer_read(request);
	else if (request->frame->bth.ack_req || position_of(request) & WIRE_LAST)
		emu_acknowledge(qp, wire_psn_add(qp->attr.rq_psn, -1), DONE);
}

static void take_expected(struct request *request)
{
	uint8_t syndrome = execute(request);

	if (syndrome != DONE) {
		refuse(request, syndrome);
		return;
	}
	move_on(request);
	answer(request);
}

/* A READ is done again. If its key has gone since, this may be a stray copy: stay silent. */
static void take_duplicate(struct request *request)
{
	if (request->opcode->message != WIRE_MSG_READ ||
	    (find_domain(request) && check_read(request) == DONE))
		answer(request);
}

/* A QP in error still repeats its answers, so that a lost one does not change the outcome. */
static void take_reliable(struct request *request)
{
	struct emu_qp *qp = request->qp;
	struct emu_responder *responder = request->responder;
	int32_t ahead = wire_psn_diff(request->frame->bth.psn, qp->attr.rq_psn);

	if (ahead < 0) {
		take_duplicate(request);
	} else if (qp->state == IBV_QPS_ERR) {
		if (!ahead && responder->fatal_nak)
			emu_acknowledge(qp, qp->attr.rq_psn, responder->fatal_nak);
	} else if (!ahead) {
		take_expected(request);
	} else if (!responder->nak_sent) {
		emu_acknowledge(qp, qp->attr.rq_psn, WIRE_NAK_SEQUENCE);
		responder->nak_sent = true;
	}
}

void emu_responder_take(struct emu_qp *qp, const struct wire_frame *frame)
{
	struct request request = { .qp = qp,
				   .responder = &qp->progress->responder,
				   .frame = frame,
				   .opcode = wire_opcode(frame->bth.opcode) };

	request.is_atomic = emu_atomic_from_frame(frame, &request.atomic);
	if (!request.responder->active && qp->state == IBV_QPS_RTR)
		emu_qp_event(qp, IBV_EVENT_COMM_EST);
	request.responder->active = true;
	if (emu_is_reliable(qp))
		take_reliable(&request);
	else if (emu_can_receive(qp))
		take_unreliable(&request);
}
