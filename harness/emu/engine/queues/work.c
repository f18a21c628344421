// SPDX-License-Identifier: MIT
/* Checks and decodes a send WQE when its turn comes, and completes it when it is done. */
#include <stdlib.h>
#include <wqe/mlx4/layout.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/core/keys.h"
#include "emu/engine/queues/queues.h"

enum {
	VENDOR_NO_INLINE_HEADER = 0x68, /* reported from a ConnectX-4 Lx */
	MAX_PROBLEMS = 4 * WQE_MAX_DS,	/* more than the segments of one WQE can have */
};

/* Any other lint rule is a local QP operation error. */
static const struct {
	enum wqe_rule rule;
	uint8_t syndrome, vendor_err;
} syndromes[] = {
	{ WQE_RULE_ZERO_BYTE_COUNT, WQE_SYNDROME_LOCAL_LENGTH, 0 },
	{ WQE_RULE_MESSAGE_TOO_LONG, WQE_SYNDROME_LOCAL_LENGTH, 0 },
	{ WQE_RULE_ATOMIC_REPLY, WQE_SYNDROME_LOCAL_LENGTH, 0 },
	{ WQE_RULE_EMPTY_FRAME, WQE_SYNDROME_LOCAL_LENGTH, 0 },
	{ WQE_RULE_HEADER_NOT_INLINE, WQE_SYNDROME_LOCAL_LENGTH, VENDOR_NO_INLINE_HEADER },
	{ WQE_RULE_BAD_RIGHTS, WQE_SYNDROME_WINDOW_BIND, 0 },
	{ WQE_RULE_ATOMIC_MISALIGNED, 0, 0 }, /* it is sent, and the responder refuses it */
};

static struct wqe_view view_of(const struct emu_qp *qp, const struct emu_work *work)
{
	return (struct wqe_view){
		.bytes = work->bytes,
		.length = work->size,
		.family = emu_family(qp),
		.qp_type = emu_view_type(qp),
		.link = emu_link(),
		.flags = work->view_flags | WQE_VIEW_QPN | WQE_VIEW_INDEX |
			 (qp->object.context->card.inline_l2 ? WQE_VIEW_INLINE_L2 : 0),
		.qpn = emu_qpn(qp),
		.index = work->counter,
	};
}

/*
 * What lint finds and cards take all the same. They ignore the signature on a QP that is not
 * signed, and on Ethernet the bit below the priority, which the stock mlx4 provider sets when a
 * flow label has more than 20 bits.
 */
static bool cards_accept(const struct wqe_view *view, const struct wqe_problem *problem)
{
	uint32_t sl = view->family == WQE_MLX5 ? WQE_FIELD_OFFSET(WQE_MLX5_AV_SL) :
						 WQE_FIELD_OFFSET(WQE_MLX4_AV_SL);

	if (problem->rule == WQE_RULE_BAD_SIGNATURE)
		return !(view->flags & WQE_VIEW_SIGNED);
	return problem->rule == WQE_RULE_BAD_ADDRESS && problem->offset == WQE_UNIT + sl;
}

/* What only a card without the habit strict-reads or aligned-lists takes. */
static bool this_card_accepts(const struct wqe_view *view, const struct wqe_problem *problem)
{
	const uint32_t pointer = WQE_MLX5_UMR_SIZE;

	if (problem->rule == WQE_RULE_READ_EMPTY_ENTRY)
		return !emu_card.strict_reads;
	return problem->rule == WQE_RULE_TRANSLATION_MISALIGNED && !emu_card.aligned_lists &&
	       view->family == WQE_MLX5 &&
	       problem->offset == pointer + WQE_FIELD_OFFSET(WQE_DATA_ADDR) &&
	       !(wqe_get(view->bytes + WQE_UNIT, WQE_MLX5_UMR_FLAGS) & WQE_MLX5_UMR_INLINE) &&
	       wqe_get(view->bytes + pointer, WQE_DATA_ADDR) % WQE_BLOCK == 0;
}

/* Returns whether lint found a rule broken, which it puts in place of any other. */
static bool lint(const struct emu_qp *qp, struct emu_work *work, const struct wqe_view *view)
{
	struct wqe_problem problems[MAX_PROBLEMS];
	uint32_t count = wqe_lint(view, problems, MAX_PROBLEMS);
	const struct wqe_problem *problem = NULL;

	for (uint32_t i = 0; i < count && i < MAX_PROBLEMS; i++) {
		if (cards_accept(view, &problems[i]) || this_card_accepts(view, &problems[i]) ||
		    emu_tolerate(qp, wqe_rule_name(problems[i].rule), work->counter,
				 problems[i].text))
			continue;
		if (!problem || problem->rule == WQE_RULE_ATOMIC_MISALIGNED)
			problem = &problems[i];
	}
	if (!problem || (problem->rule == WQE_RULE_ATOMIC_MISALIGNED && work->violation.rule))
		return false;
	work->violation = (struct emu_violation){ .rule = wqe_rule_name(problem->rule),
						  .text = problem->text };
	work->syndrome = WQE_SYNDROME_LOCAL_QP_OPERATION;
	for (size_t i = 0; i < ARRAY_COUNT(syndromes); i++) {
		if (syndromes[i].rule == problem->rule) {
			work->syndrome = syndromes[i].syndrome;
			work->vendor_err = syndromes[i].vendor_err;
		}
	}
	return true;
}

/* A UMR that replaces only the later translations of a key. */
static bool is_partial_umr(const struct emu_qp *qp, const struct emu_work *work)
{
	const uint8_t *umr = work->bytes + WQE_UNIT;

	return emu_family(qp) == WQE_MLX5 && work->opcode == WQE_MLX5_OPCODE_UMR &&
	       wqe_get(umr, WQE_MLX5_UMR_LIST_UNITS) &&
	       wqe_get(umr, WQE_MLX5_UMR_FLAGS) & WQE_MLX5_UMR_USE_OFFSET &&
	       (wqe_get(umr, WQE_MLX5_UMR_OFFSET) || wqe_get(umr, WQE_MLX5_UMR_OFFSET_HIGH));
}

/* Decodes the WQE. Returns what in it the engine cannot execute, or NULL. */
static const char *decode(const struct emu_qp *qp, struct emu_work *work,
			  const struct wqe_view *view)
{
	const struct wqe_wr *wr;

	work->decoded = malloc(sizeof(*work->decoded));
	work->operands = malloc(sizeof(*work->operands));
	if (!work->decoded || !work->operands ||
	    wqe_decode_all(work->decoded, work->operands, view))
		return "the emulator cannot execute this WQE";
	wr = &work->decoded->wr;
	if (wr->op == WQE_OP_TAG_ADD || wr->op == WQE_OP_TAG_REMOVE || wr->op == WQE_OP_TAG_SYNC)
		return "the emulator has no tag matching";
	if (wr->op == WQE_OP_DUMP && wr->imm)
		return "the emulator has no TLS, for which this DUMP names a TIS";
	if (wr->op != WQE_OP_UPDATE_KEY && is_partial_umr(qp, work))
		return "the emulator takes a translation offset only in an update of pages";
	return work->decoded->control.ipoib ? "the emulator has no IPoIB" : NULL;
}

/* The capability that the request needs and the card lacks, or NULL. */
static const char *lacking_capability(enum wqe_qp_type type, const struct wqe_wr *wr)
{
	bool masked = wr->op == WQE_OP_MASKED_CMP_SWAP || wr->op == WQE_OP_MASKED_FETCH_ADD;
	bool narrow = wr->atomic.size == sizeof(uint32_t);

	if (masked && !(narrow ? emu_card.masked_atomics_32 : emu_card.masked_atomics_64))
		return "masked atomics of this size";
	if (masked && type == WQE_QP_DCI && !emu_card.dc_masked_atomics)
		return "masked atomics on DC";
	if (wr->op == WQE_OP_REG_MR && !emu_card.user_registration)
		return "registration on a user's QP";
	if (wr->op == WQE_OP_WAIT_TIME && !emu_card.wait_on_time)
		return "waiting on time";
	return wr->flags & WQE_VLAN && !emu_card.vlan_insert ? "VLAN insertion" : NULL;
}

/* Counts a request. Returns the syndrome that --fault has in store for it, or 0. */
static uint8_t scripted_failure(struct emu_qp *qp)
{
	const struct emu_debug *debug = &emu_shared->debug;

	qp->progress->requests++;
	for (unsigned int i = 0; i < debug->num_faults; i++) {
		const struct emu_request_fault *fault = &debug->faults[i];

		if (fault->request == qp->progress->requests &&
		    (!fault->qpn || fault->qpn == emu_qpn(qp))) {
			emu_report_fault(qp, fault->syndrome);
			return fault->syndrome;
		}
	}
	return 0;
}

void emu_work_prepare(struct emu_qp *qp, struct emu_work *work)
{
	const struct wqe_view view = view_of(qp, work);
	const char *beyond;
	uint64_t length;

	if (work->size)
		emu_trace(qp, (uint16_t)work->counter, &view);
	if ((work->violation.before_lint || !lint(qp, work, &view)) && work->violation.rule)
		work->syndrome = WQE_SYNDROME_LOCAL_QP_OPERATION;
	if (work->syndrome)
		return;
	beyond = decode(qp, work, &view);
	if (beyond) {
		work->violation = (struct emu_violation){ .rule = "not_emulated", .text = beyond };
		work->syndrome = WQE_SYNDROME_LOCAL_QP_OPERATION;
		return;
	}
	length = emu_payload_length(&work->decoded->wr);
	if (length > EMU_MAX_MESSAGE) {
		emu_explain(qp, "a message of %llu bytes is longer than the port's 1 GiB",
			    (unsigned long long)length);
		work->syndrome = WQE_SYNDROME_LOCAL_LENGTH;
	} else if (lacking_capability(view.qp_type, &work->decoded->wr)) {
		emu_explain(qp, "this card lacks %s",
			    lacking_capability(view.qp_type, &work->decoded->wr));
		work->syndrome = WQE_SYNDROME_LOCAL_QP_OPERATION;
	} else if (!work->decoded->control.padding) {
		work->syndrome = scripted_failure(qp);
	}
	work->length = (uint32_t)length;
}

void emu_work_free(struct emu_work *work)
{
	free(work->decoded);
	free(work->operands);
	free(work);
}

static bool gets_cqe(const struct emu_requester *requester, const struct emu_work *work,
		     uint8_t syndrome)
{
	if (syndrome != WQE_SYNDROME_FLUSHED)
		return syndrome || work->signaled;
	return !work->no_error_cqe && !(work->first_error_only && requester->reported_error);
}

void emu_work_finish(struct emu_qp *qp, uint8_t syndrome)
{
	struct emu_requester *requester = &qp->progress->requester;
	struct emu_work *work = STAILQ_FIRST(&requester->works);
	struct emu_completion done = {
		.send = true,
		.demands_event = work->demands_event,
		.opcode = work->opcode,
		.syndrome = syndrome,
		.vendor_err = syndrome == work->syndrome ? work->vendor_err : 0,
		.index = (uint16_t)work->counter,
		.byte_count = syndrome ? 0 : work->length,
		.payload = work->reply_length ? work->reply : NULL,
	};

	STAILQ_REMOVE_HEAD(&requester->works, link);
	if (requester->sending == work) {
		requester->sending = STAILQ_FIRST(&requester->works);
		requester->sent = 0;
	}
	qp->progress->fetcher.completed = work->counter + work->slots;
	if (gets_cqe(requester, work, syndrome)) {
		emu_complete(qp->send_cq, qp, &done);
		requester->reported_error |= syndrome != 0;
	}
	emu_work_free(work);
}

void emu_work_fail(struct emu_qp *qp, uint8_t syndrome)
{
	const struct emu_work *work = STAILQ_FIRST(&qp->progress->requester.works);

	if (work->violation.rule)
		emu_report(qp->object.context, qp, work->violation.rule, "WQE %u: %s",
			   (uint16_t)work->counter, work->violation.text);
	/* An unreliable QP goes on receiving, and can be brought back to RTS. */
	if (qp->type == IBV_QPT_UD || qp->type == IBV_QPT_UC) {
		qp->state = IBV_QPS_SQE;
		qp->progress->fetcher.rung = true;
	} else {
		emu_qp_fail(qp);
	}
	emu_work_finish(qp, syndrome);
}
