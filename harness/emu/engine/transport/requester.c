// SPDX-License-Identifier: MIT
/* The sender's side of RC, UC, XRC and DC: sends packets, takes answers, and resends after a loss.
 */
#include <string.h>
#include <sys/param.h>

#include "emu/engine/core/keys.h"
#include "emu/engine/core/station.h"
#include "emu/engine/local/local.h"
#include "emu/engine/transport/atomic.h"
#include "emu/engine/transport/transport.h"

enum {
	WINDOW = 128, /* packets that may be unacknowledged */
	ACK_INTERVAL = WINDOW / 4,
	RETRY_FOR_EVER = 7, /* rnr_retry */
	MOST_RETRIES = 7,   /* retry_cnt */
};

#define TIMEOUT_UNIT 4096ULL /* nanoseconds, doubled for each step of the QP's timeout */
#define SHORTEST_TIMEOUT NS_PER_MS
/* The peer is a process that may have to wait for a CPU, so its last chance is at least this. */
#define PATIENCE (3 * NS_PER_SECOND)
#define SLOW_RETRY_INTERVAL (100 * NS_PER_MS)

static bool wants_reply(const struct emu_work *work)
{
	return work->decoded->wr.op == WQE_OP_READ || emu_is_atomic(work->decoded->wr.op);
}

static bool is_waiting(const struct emu_requester *requester)
{
	return requester->unacknowledged != requester->high_psn;
}

static void start_timer(struct emu_qp *qp, uint64_t now)
{
	qp->progress->requester.deadline =
		now + MAX(TIMEOUT_UNIT << qp->attr.timeout, SHORTEST_TIMEOUT);
}

/* ---- Sending ---- */

static uint8_t describe_data(struct emu_qp *qp, const struct emu_work *work, uint32_t packet,
			     struct wire_frame *frame, uint8_t *payload)
{
	const struct wqe_wr *wr = &work->decoded->wr;
	bool write = wr->op == WQE_OP_WRITE || wr->op == WQE_OP_WRITE_IMM;
	bool imm = wr->op == WQE_OP_SEND_IMM || wr->op == WQE_OP_WRITE_IMM;
	unsigned int trailer = imm ? WIRE_IMMDT : wr->op == WQE_OP_SEND_INV ? WIRE_IETH : 0;
	enum wire_position position = wire_position(packet, work->packets);
	uint32_t offset = packet * emu_mtu(qp);
	int opcode = wire_opcode_for(emu_wire_transport(qp), write ? WIRE_MSG_WRITE : WIRE_MSG_SEND,
				     position, trailer);

	if (opcode < 0)
		return WQE_SYNDROME_LOCAL_QP_OPERATION;
	frame->bth.opcode = (uint8_t)opcode;
	frame->bth.solicited = position & WIRE_LAST && wr->flags & WQE_SOLICITED && (imm || !write);
	frame->bth.ack_req &= position & WIRE_LAST || (packet + 1) % ACK_INTERVAL == 0;
	frame->payload = payload;
	frame->payload_len = MIN(work->length - offset, emu_mtu(qp));
	return emu_gather(qp, wr, offset, payload, frame->payload_len);
}

/* Sends packet @packet of a request; for a READ, asks for all from there on. */
static uint8_t send_packet(struct emu_qp *qp, const struct emu_work *work, uint32_t packet)
{
	const struct wqe_wr *wr = &work->decoded->wr;
	struct wire_frame frame = qp->progress->path;
	uint32_t skipped = wr->op == WQE_OP_READ ? packet * emu_mtu(qp) : 0;
	uint8_t payload[WIRE_MAX_MTU], syndrome = 0;

	frame.bth.psn = wire_psn_add(work->first_psn, packet);
	frame.bth.ack_req = emu_is_reliable(qp);
	frame.ext = (struct wire_ext){ .srqn = wr->srqn,
				       .va = wr->remote.addr + skipped,
				       .rkey = wr->remote.rkey,
				       .dma_len = work->length - skipped,
				       .imm = wr->imm,
				       .ieth = wr->invalidate_rkey };
	if (wr->op == WQE_OP_READ)
		frame.bth.opcode = emu_wire_transport(qp) | WIRE_READ_REQUEST;
	else if (emu_is_atomic(wr->op))
		emu_atomic_to_frame(wr, emu_wire_transport(qp), &frame, payload);
	else
		syndrome = describe_data(qp, work, packet, &frame, payload);
	if (syndrome)
		return syndrome;
	if (qp->type == EMU_QPT_DCI)
		emu_dc_send(qp, &frame);
	else
		emu_send_frame(qp->attr.port_num, &frame, 0);
	return 0;
}

/* Returns false if the window is shut. */
static bool send_next_packet(struct emu_qp *qp, struct emu_work *work, uint64_t now)
{
	struct emu_requester *requester = &qp->progress->requester;
	uint32_t end;

	if (emu_is_reliable(qp) && wire_psn_diff(wire_psn_add(work->first_psn, requester->sent),
						 requester->unacknowledged) >= WINDOW)
		return false;
	work->syndrome = send_packet(qp, work, requester->sent);
	if (work->syndrome)
		return true;
	requester->sent = wants_reply(work) ? work->packets : requester->sent + 1;
	if (!emu_is_reliable(qp)) {
		if (requester->sent == work->packets)
			emu_work_finish(qp, 0);
		return true;
	}
	if (!is_waiting(requester)) {
		requester->waiting_since = now;
		start_timer(qp, now);
	}
	end = wire_psn_add(work->first_psn, requester->sent);
	if (wire_psn_diff(end, requester->high_psn) > 0)
		requester->high_psn = end;
	if (requester->sent == work->packets) {
		requester->sending = STAILQ_NEXT(work, link);
		requester->sent = 0;
	}
	return true;
}

static bool needs_new_target(const struct emu_qp *qp, const struct emu_work *work)
{
	return qp->type == EMU_QPT_DCI && !emu_dc_is_connected(qp, work);
}

/* The small fence always holds, since local work is over as soon as it has begun. */
static bool must_wait(const struct emu_qp *qp, const struct emu_work *work)
{
	const struct emu_requester *requester = &qp->progress->requester;
	const struct wqe_wr *wr = &work->decoded->wr;
	const bool is_oldest = work == STAILQ_FIRST(&requester->works);

	if (emu_is_local(wr->op))
		return !is_oldest || emu_local_stalls(qp, wr);
	if (wr->flags & WQE_FENCE_STRONG || needs_new_target(qp, work))
		return !is_oldest;
	if (wr->flags & (WQE_FENCE | WQE_FENCE_READS))
		return requester->reads;
	return wants_reply(work) && requester->reads >= MAX(qp->attr.max_rd_atomic, 1U);
}

/* Gives a request its PSNs. Like the adapters, it finds a bad reply buffer only with the reply. */
static uint8_t begin_message(struct emu_qp *qp, struct emu_work *work)
{
	uint8_t syndrome = wants_reply(work) ? 0 : emu_gather_check(qp, &work->decoded->wr);

	if (syndrome)
		return syndrome;
	if (needs_new_target(qp, work) && !emu_dc_connect(qp, work))
		return WQE_SYNDROME_LOCAL_QP_OPERATION;
	work->first_psn = qp->attr.sq_psn;
	work->packets = wire_packet_count(work->length, emu_mtu(qp));
	qp->attr.sq_psn = wire_psn_add(qp->attr.sq_psn, work->packets);
	qp->progress->requester.reads += wants_reply(work);
	return 0;
}

static void begin(struct emu_qp *qp, struct emu_work *work)
{
	if (emu_is_local(work->decoded->wr.op))
		work->syndrome = emu_run_local(qp, work);
	else if (qp->type == IBV_QPT_UD)
		work->syndrome = emu_send_datagram(qp, work);
	else if (qp->type == IBV_QPT_RAW_PACKET)
		work->syndrome = emu_send_raw(qp, work);
	else
		work->syndrome = begin_message(qp, work);
	if (!work->syndrome && !work->packets)
		emu_work_finish(qp, 0);
}

/* Takes the next request one step further. Returns false if nothing can be done now. */
static bool step(struct emu_qp *qp, uint64_t now)
{
	struct emu_requester *requester = &qp->progress->requester;
	struct emu_work *work = requester->sending;

	if (!work || (qp->state != IBV_QPS_RTS && !(qp->state == IBV_QPS_SQD && work->packets)))
		return false;
	if (!work->decoded && !work->syndrome)
		emu_work_prepare(qp, work);
	if (work->syndrome) {
		if (work == STAILQ_FIRST(&requester->works))
			emu_work_fail(qp, work->syndrome);
		return false;
	}
	if (work->packets)
		return send_next_packet(qp, work, now);
	if (must_wait(qp, work))
		return false;
	begin(qp, work);
	return true;
}

static void go_back(struct emu_qp *qp, uint64_t now)
{
	struct emu_requester *requester = &qp->progress->requester;

	requester->sending = STAILQ_FIRST(&requester->works);
	requester->sent = wire_psn_diff(requester->unacknowledged, requester->sending->first_psn);
	start_timer(qp, now);
}

static void check_timer(struct emu_qp *qp, uint64_t now)
{
	struct emu_requester *requester = &qp->progress->requester;

	if (!is_waiting(requester) || !qp->attr.timeout || now < requester->deadline)
		return;
	if (requester->retries < qp->attr.retry_cnt) {
		requester->retries++;
		requester->resent = false;
		go_back(qp, now);
	} else if (now > requester->waiting_since + PATIENCE) {
		emu_explain(qp, "QP %#x has not answered PSN %#x in %u retries%s",
			    qp->progress->path.bth.dqpn, requester->unacknowledged,
			    requester->retries,
			    emu_port_is_down(emu_shared, qp->attr.port_num) ?
				    "; the port is down" :
				    "; is it in RTR, with this address and PSN?");
		emu_work_fail(qp, WQE_SYNDROME_RETRY_EXCEEDED);
	} else if (qp->attr.retry_cnt == MOST_RETRIES &&
		   now >= requester->deadline + SLOW_RETRY_INTERVAL) {
		/* A peer that slept through the retries answers them as one, and that may be lost.
		 */
		requester->resent = false;
		go_back(qp, now);
	}
}

bool emu_requester_run(struct emu_qp *qp, uint64_t now)
{
	if (now < qp->progress->requester.rnr_until)
		return false;
	check_timer(qp, now);
	for (int i = 0; i < EMU_BURST; i++)
		if (!step(qp, now))
			return false;
	return true;
}

/* ---- Answers ---- */

static void heard_from_peer(struct emu_qp *qp, uint64_t now)
{
	qp->progress->requester.retries = 0;
	qp->progress->requester.waiting_since = now;
	start_timer(qp, now);
}

/* The oldest request has been answered up to @done of its packets. */
static void progress(struct emu_qp *qp, uint32_t done)
{
	struct emu_requester *requester = &qp->progress->requester;
	struct emu_work *work = STAILQ_FIRST(&requester->works);

	requester->unacknowledged = wire_psn_add(work->first_psn, done);
	requester->rnr_retries = 0;
	requester->rnr_until = 0;
	requester->resent = false;
	heard_from_peer(qp, clock_ns(CLOCK_MONOTONIC));
	if (requester->sending == work)
		requester->sent = MAX(requester->sent, done);
	if (done == work->packets) {
		requester->reads -= wants_reply(work);
		emu_work_finish(qp, 0);
	}
}

/*
 * Any answer acknowledges all that was sent before @psn. If that passes a READ or an atomic, its
 * reply was lost: ask again, once, and return false.
 */
static bool acknowledge_before(struct emu_qp *qp, uint32_t psn)
{
	struct emu_requester *requester = &qp->progress->requester;

	while (requester->unacknowledged != psn && qp->state != IBV_QPS_ERR) {
		const struct emu_work *work = STAILQ_FIRST(&requester->works);

		if (wants_reply(work)) {
			if (!requester->resent)
				go_back(qp, clock_ns(CLOCK_MONOTONIC));
			requester->resent = true;
			return false;
		}
		progress(qp, MIN((uint32_t)wire_psn_diff(psn, work->first_psn), work->packets));
	}
	return qp->state != IBV_QPS_ERR;
}

/* The timer's codes stand for 0.01, 0.02, 0.03, 0.04, 0.06 ms and so on; 0 comes after 31. */
static uint64_t rnr_delay(uint8_t syndrome)
{
	unsigned int code = syndrome & ~WIRE_SYNDROME_KIND_MASK;

	if (code == 1)
		return 10 * NS_PER_US;
	if (!code)
		code = 32;
	return (code % 2 ? 30 : 20) * NS_PER_US << (code / 2 - 1);
}

static void take_rnr_nak(struct emu_qp *qp, uint8_t syndrome)
{
	struct emu_requester *requester = &qp->progress->requester;
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (now < requester->rnr_until)
		return;
	if (qp->attr.rnr_retry != RETRY_FOR_EVER &&
	    requester->rnr_retries++ == qp->attr.rnr_retry) {
		emu_explain(qp, "QP %#x had no receive posted, in %u tries",
			    qp->progress->path.bth.dqpn, requester->rnr_retries);
		emu_work_fail(qp, WQE_SYNDROME_RNR_RETRY_EXCEEDED);
		return;
	}
	requester->rnr_until = now + rnr_delay(syndrome);
	go_back(qp, now);
	heard_from_peer(qp, requester->rnr_until);
}

static void take_nak(struct emu_qp *qp, uint8_t syndrome)
{
	if ((syndrome & WIRE_SYNDROME_KIND_MASK) == WIRE_SYNDROME_RNR)
		take_rnr_nak(qp, syndrome);
	else if (syndrome == WIRE_NAK_SEQUENCE)
		go_back(qp, clock_ns(CLOCK_MONOTONIC));
	else if (syndrome == WIRE_NAK_INVALID_REQUEST)
		emu_work_fail(qp, WQE_SYNDROME_REMOTE_INVALID_REQUEST);
	else if (syndrome == WIRE_NAK_REMOTE_ACCESS)
		emu_work_fail(qp, WQE_SYNDROME_REMOTE_ACCESS);
	else if (syndrome == WIRE_NAK_REMOTE_OPERATION)
		emu_work_fail(qp, WQE_SYNDROME_REMOTE_OPERATION);
	else
		emu_work_fail(qp, WQE_SYNDROME_BAD_RESPONSE);
}

/* mlx5 hands a small reply over in the CQE; the buffer must be good all the same. */
static uint8_t store_reply(struct emu_qp *qp, struct emu_work *work, uint32_t offset,
			   const uint8_t *data, uint32_t length)
{
	bool in_cqe = qp->scatter_replies && work->signaled &&
		      work->length <= emu_cqe_room(qp->send_cq) &&
		      work->opcode <= WQE_OPCODE_ATOMIC_FA;

	if (in_cqe) {
		memcpy(work->reply, data, length);
		work->reply_length = length;
	}
	return emu_scatter(qp, qp->pd, &work->decoded->wr, offset, in_cqe ? NULL : data, length);
}

static void take_reply(struct emu_qp *qp, const struct wire_frame *frame, enum wire_message message)
{
	struct emu_work *work = STAILQ_FIRST(&qp->progress->requester.works);
	enum wqe_op op = work->decoded->wr.op;
	uint32_t packet = wire_psn_diff(frame->bth.psn, work->first_psn);
	uint32_t offset = packet * emu_mtu(qp), length = MIN(work->length - offset, emu_mtu(qp));
	uint8_t result[sizeof(uint64_t)], syndrome = WQE_SYNDROME_BAD_RESPONSE;

	if (message == WIRE_MSG_ATOMIC_ACK && emu_is_atomic(op) && length <= sizeof(result)) {
		emu_atomic_result(frame->ext.atomic_orig, length, result);
		syndrome = store_reply(qp, work, 0, result, length);
	} else if (message == WIRE_MSG_READ_RESPONSE && op == WQE_OP_READ &&
		   frame->payload_len == length) {
		syndrome = length ? store_reply(qp, work, offset, frame->payload, length) : 0;
	}
	if (syndrome)
		emu_work_fail(qp, syndrome);
	else
		progress(qp, packet + 1);
}

void emu_requester_take(struct emu_qp *qp, const struct wire_frame *frame)
{
	const struct emu_requester *requester = &qp->progress->requester;
	enum wire_message message = wire_opcode(frame->bth.opcode)->message;
	uint32_t psn = frame->bth.psn;

	if (!emu_is_reliable(qp) || qp->state == IBV_QPS_ERR ||
	    wire_psn_diff(psn, requester->unacknowledged) < 0 ||
	    wire_psn_diff(psn, requester->high_psn) >= 0 || !is_waiting(requester))
		return;
	if (!acknowledge_before(qp, psn))
		return;
	if (message != WIRE_MSG_ACK)
		take_reply(qp, frame, message);
	else if (frame->ext.syndrome & WIRE_SYNDROME_KIND_MASK)
		take_nak(qp, frame->ext.syndrome);
	else
		acknowledge_before(qp, wire_psn_add(psn, 1));
}
