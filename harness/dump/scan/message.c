// SPDX-License-Identifier: MIT
/* The messages that drivers print about a queue entry, and what each of them tells. */
#include "dump/scan/message.h"

#include <wqe/completion.h>
#include <wqe/mlx5/layout.h>

#include "util/array.h"

// clang-format off
static const struct dump_printer
	mlx5e = { "mlx5_core", "Error cqe on cqn ...; WQE DUMP: ...", WQE_MLX5, .ethernet = true },
	mlx5_ib = { "mlx5_ib", "dump error cqe; WC error: ...; Requestor error cqe ...",
		    .family = WQE_MLX5 },
	libmlx5 = { "libmlx5", "got completion with error:; dump wqe at ...; dump cqe for cqn ...",
		    .family = WQE_MLX5 },
	dpdk = { "dpdk", "Unexpected CQE error syndrome ...; MLX5 Error CQ:, SQ:, RQ:", WQE_MLX5,
		 .ethernet = true },
	mlx4 = { "mlx4", "local QP operation err (QPN ...; CQE contents ...", .family = WQE_MLX4 },
	mlx4_en = { "mlx4_en", "CQE error - ...; Related WQE - ...; CQE completed in error - ...",
		    WQE_MLX4, .ethernet = true },
	gpu = { "gpu", "got completion with err: syndrome=... (GPUNetIO, NVSHMEM)",
		.family = WQE_MLX5 },
	solaris = { "solaris", "CQE ERR: cqe ... QPN ...", .family = WQE_MLX4 },
	/* Its CQEs have mlx4's size, which is all that the family is used for. */
	mthca = { "mthca", "local QP operation err (QPN ..., WQE @ ... (not a ConnectX)", WQE_MLX4,
		  .mthca = true };
const struct dump_printer message_ucx = {
	"ucx", "(synd ... vend ...), RC QP ... wqe[...]: ...", .family = WQE_MLX5
};
const struct dump_printer message_application = {
	"application", "a completion's status, as NCCL, MPI, perftest, SPDK and others print it",
	.application = true
};

static const struct dump_printer *const printers[] = {
	&mlx5e, &mlx5_ib, &libmlx5, &dpdk, &message_ucx, &mlx4, &mlx4_en, &gpu, &solaris, &mthca,
	&message_application,
};

/* UCX has renamed the atomics twice. */
static const struct name ucx_opcodes[] = {
	{ "nop", WQE_OPCODE_NOP },
	{ "send", WQE_OPCODE_SEND },
	{ "send_imm", WQE_OPCODE_SEND_IMM },
	{ "rdma_write", WQE_OPCODE_RDMA_WRITE },
	{ "rdma_write_imm", WQE_OPCODE_RDMA_WRITE_IMM },
	{ "rdma_read", WQE_OPCODE_RDMA_READ },
	{ "cswap", WQE_OPCODE_ATOMIC_CS },
	{ "compare_swap", WQE_OPCODE_ATOMIC_CS },
	{ "cs", WQE_OPCODE_ATOMIC_CS },
	{ "fetch_add", WQE_OPCODE_ATOMIC_FA },
	{ "fa", WQE_OPCODE_ATOMIC_FA },
	{ "masked_cswap", WQE_OPCODE_MASKED_ATOMIC_CS },
	{ "masked_compare_swap", WQE_OPCODE_MASKED_ATOMIC_CS },
	{ "masked_cs", WQE_OPCODE_MASKED_ATOMIC_CS },
	{ "masked_fetch_add", WQE_OPCODE_MASKED_ATOMIC_FA },
	{ "masked_fa", WQE_OPCODE_MASKED_ATOMIC_FA },
	{ "mmo", WQE_MLX5_OPCODE_MMO },
	{ 0 },
};

#define FAILED { DUMP_FAILED, 1 }
#define SEND { DUMP_RECEIVE, 0 }
#define RECEIVE { DUMP_RECEIVE, 1 }
#define LOCAL_QP_OPERATION { DUMP_SYNDROME, WQE_SYNDROME_LOCAL_QP_OPERATION }

/* Where two start alike, the longer stands first. */
static const struct message headings[] = {
	/* The queue has had many labels, such as "sqn", "TXQ-SQ qpn" and "qn". */
	{ &mlx5e, "error cqe on cqn %x| ci %x| qn %x| sqn %x| rqn %x| qpn %x| %w qpn %x"
		  "| %w %w qpn %x| opcode %x| syndrome %x| vendor syndrome %x",
	  { DUMP_CQN, DUMP_CI, DUMP_QPN, DUMP_QPN, DUMP_QPN, DUMP_QPN, DUMP_QPN, DUMP_QPN,
	    DUMP_CQE_OPCODE, DUMP_SYNDROME, DUMP_VENDOR_ERR }, BODY_CQE, .implies = { FAILED } },
	{ &mlx5e, "wqe dump wq size %d| wq cur size %d| wqe index %x| len %d",
	  { DUMP_WQ_SIZE, DUMP_NO_FACT, DUMP_WQE_INDEX, DUMP_LENGTH }, .body = BODY_WQE },

	{ &mlx5_ib, "wc error %d message", { DUMP_WC_STATUS }, BODY_CQE_OR_NONE, 1,
	  .implies = { FAILED } },
	{ &mlx5_ib, "dump_cqe %w pid %w wc error %d", { DUMP_WC_STATUS }, BODY_CQE_OR_NONE, 1,
	  .implies = { FAILED } },
	{ &mlx5_ib, "dump error cqe", { 0 }, BODY_CQE, 2, .implies = { FAILED } },
	{ &mlx5_ib, "requestor error cqe on cqn %x", { DUMP_CQN }, .implies = { FAILED, SEND } },
	{ &mlx5_ib, "responder error cqe on cqn %x", { DUMP_CQN }, .implies = { FAILED, RECEIVE } },

	{ &libmlx5, "got completion with error:", { 0 }, BODY_CQE, .implies = { FAILED } },
	{ &libmlx5, "dump cqe for cqn %x", { DUMP_CQN }, .body = BODY_CQE },
	{ &libmlx5, "dump wqe at| 0x%x", { 0 }, .body = BODY_WQE },

	/* For a send queue, what DPDK calls CQN is the size of the CQ. */
	{ &dpdk, "unexpected cqe error syndrome %x cqn %d rqn %d| wqe_counter %d| rq_ci %d| cq_ci %d",
	  { DUMP_SYNDROME, DUMP_CQN, DUMP_QPN, DUMP_WQE_INDEX, DUMP_NO_FACT, DUMP_CI },
	  .stage = 1, .implies = { FAILED, RECEIVE } },
	{ &dpdk, "unexpected cqe error syndrome %x| cqn %d| sqn %d| wqe_counter %d| wq_ci %d"
		 "| cq_ci %d",
	  { DUMP_SYNDROME, DUMP_NO_FACT, DUMP_QPN, DUMP_WQE_INDEX, DUMP_NO_FACT, DUMP_CI },
	  .stage = 1, .implies = { FAILED } },
	{ &dpdk, "unexpected cqe error %d %x syndrome %x",
	  { DUMP_CQE_OPCODE, DUMP_NO_FACT, DUMP_SYNDROME }, .stage = 1, .implies = { FAILED } },
	{ &dpdk, "mlx5 error cqe at [%w]| len %d", { 0 }, BODY_CQE, 2, .implies = { FAILED } },
	{ &dpdk, "mlx5 error cq at [%w]| len %d", { DUMP_LENGTH }, BODY_CQ, .stage = 2 },
	{ &dpdk, "mlx5 error sq at [%w]| len %d", { DUMP_LENGTH }, .body = BODY_SQ },
	{ &dpdk, "mlx5 error rq at [%w]| len %d", { DUMP_LENGTH }, .body = BODY_RQ },

	/* Old versions name the WQE before the syndromes, new ones on the next line. */
	{ &message_ucx, "error on qp %x wqe[%d]", { DUMP_QPN, DUMP_WQE_INDEX }, .stage = 1 },
	{ &message_ucx, "error on %w %d qp %x wqe[%d]",
	  { DUMP_NO_FACT, DUMP_QPN, DUMP_WQE_INDEX }, .stage = 1 },
	{ &message_ucx, "[seg %d bytes %d lkey %x addr %x]",
	  { DUMP_NO_FACT, DUMP_SGE_LENGTH, DUMP_SGE_LKEY, DUMP_SGE_ADDR }, .stage = 1,
	  .implies = { RECEIVE } },
	{ &message_ucx, "synd %x vend| %x| hw_synd %d/%d| opcode %n",
	  { DUMP_SYNDROME, DUMP_VENDOR_ERR, DUMP_HW_SYND_TYPE, DUMP_HW_ERR_SYND, DUMP_WQE_OPCODE },
	  .stage = 2, .names = ucx_opcodes, .implies = { FAILED } },
#define UCX_QUEUE(type, implied) \
	{ &message_ucx, type "qp %x wqe[%d]| opcode %n| %n| %f", \
	  { DUMP_QPN, DUMP_WQE_INDEX, DUMP_WQE_OPCODE, DUMP_WQE_OPCODE, DUMP_FLAGS }, .stage = 3, \
	  .names = ucx_opcodes, .implies = { FAILED, implied } }
#define TYPE(type) { DUMP_QP_TYPE, WQE_QP_##type }
	UCX_QUEUE("rc ", TYPE(RC)),
	UCX_QUEUE("ud ", TYPE(UD)),
	UCX_QUEUE("dci ", TYPE(DCI)),
	UCX_QUEUE("dc ", TYPE(DCI)),
	UCX_QUEUE("srq ", RECEIVE),
	UCX_QUEUE("", FAILED),

	{ &mthca, "local qp operation err qpn %x wqe @ %x| cqn %x| index %d",
	  { DUMP_QPN, DUMP_NO_FACT, DUMP_CQN, DUMP_CI }, .implies = { FAILED, LOCAL_QP_OPERATION } },
	{ &mthca, "ib_mthca %w %w %w.%w cqe contents", { 0 }, BODY_CQE, .stage = 1 },

	{ &mlx4, "local qp operation err qpn %x| wqe index %x| vendor syndrome %x| opcode %x|)",
	  { DUMP_QPN, DUMP_PRINTED_INDEX, DUMP_VENDOR_ERR, DUMP_PRINTED_OPCODE },
	  .implies = { FAILED, LOCAL_QP_OPERATION } },
	{ &mlx4, "cqe contents", { 0 }, BODY_CQE, .stage = 1 },

	{ &mlx4_en, "cqe error cqn %x| ci %x| vendor syndrome %x| syndrome %x",
	  { DUMP_CQN, DUMP_CI, DUMP_VENDOR_ERR, DUMP_SYNDROME }, BODY_CQE,
	  .implies = { FAILED, SEND } },
	{ &mlx4_en, "cqe error vendor syndrome %x| syndrome %x",
	  { DUMP_VENDOR_ERR, DUMP_SYNDROME }, .implies = { FAILED, SEND } },
	/* In decimal, and for many years as "syndrom". */
	{ &mlx4_en, "cqe completed in error vendor %w %d| %w %d",
	  { DUMP_VENDOR_ERR, DUMP_SYNDROME }, .implies = { FAILED } },
	{ &mlx4_en, "related wqe qpn %x| wqe index %x| wqe size %x",
	  { DUMP_QPN, DUMP_WQE_INDEX, DUMP_LENGTH }, .body = BODY_WQE },

	{ &gpu, "got completion with err syndrome %x| vendor_err_synd %x| hw_err_synd %x"
		"| hw_synd_type %x| wqe_counter %d| wqe_qpn %x| s_wqe_opcode_qpn %x",
	  { DUMP_SYNDROME, DUMP_VENDOR_ERR, DUMP_HW_ERR_SYND, DUMP_HW_SYND_TYPE,
	    DUMP_PRINTED_COUNTER, DUMP_PRINTED_QPN, DUMP_PRINTED_QPN }, .implies = { FAILED } },

	{ &solaris, "cqe err cqe %w qpn %x| indx %x| status %x| vendor syndrome %x",
	  { DUMP_QPN, DUMP_WQE_INDEX, DUMP_SYNDROME, DUMP_VENDOR_ERR }, .implies = { FAILED } },
};

static const struct message details[] = {
	{ &mlx5_ib, "syndrome %x vendor syndrome %x", { DUMP_SYNDROME, DUMP_VENDOR_ERR },
	  .role = MESSAGE_LATER },
	{ &mthca, "[10] %x", { DUMP_PRINTED_STATUS }, .role = MESSAGE_LATER },
	{ &mthca, "cqe contents", { 0 }, BODY_CQE, .role = MESSAGE_LATER },
#define UCX_GROUP(pattern, ...) { &message_ucx, pattern, { __VA_ARGS__ }, .role = MESSAGE_NEXT }
	UCX_GROUP("[rva %x rkey %x]", DUMP_REMOTE_ADDR, DUMP_RKEY),
	UCX_GROUP("[va %x len %d lkey %x]", DUMP_SGE_ADDR, DUMP_SGE_LENGTH, DUMP_SGE_LKEY),
	UCX_GROUP("[inl len %d]", DUMP_INLINE_LENGTH),
	UCX_GROUP("[add %d]", DUMP_ADD),
	UCX_GROUP("[cmp %d swap %d]", DUMP_COMPARE, DUMP_SWAP),
	UCX_GROUP("[%d bit add %d/%x]", DUMP_OPERAND_BITS, DUMP_ADD, DUMP_BOUNDARY),
	UCX_GROUP("[%d bit cmp %d/%x swap %d/%x]", DUMP_OPERAND_BITS, DUMP_COMPARE,
		  DUMP_COMPARE_MASK, DUMP_SWAP, DUMP_SWAP_MASK),
	UCX_GROUP("[rqpn %x| rlid %d| dlid %d|*]", DUMP_REMOTE_QPN, DUMP_DLID, DUMP_DLID),
	UCX_GROUP("[dlid %d rqpn %x]", DUMP_DLID, DUMP_REMOTE_QPN),
	UCX_GROUP("[byte_count %d lkey %x addr %x]", DUMP_SGE_LENGTH, DUMP_SGE_LKEY, DUMP_SGE_ADDR),
	UCX_GROUP("[seg %d bytes %d lkey %x addr %x]", DUMP_NO_FACT, DUMP_SGE_LENGTH,
		  DUMP_SGE_LKEY, DUMP_SGE_ADDR),
	{ &message_ucx, "opcode recv", .role = MESSAGE_NEXT, .implies = { RECEIVE } },
};
// clang-format on

const struct message *message_find(struct text *text, const struct dump_printer *open, bool next,
				   struct pattern_match *match)
{
	char first = text_peek(text, 0);

	for (const struct message *p = details; open && p < details + ARRAY_COUNT(details); p++)
		if (p->printer == open && (next || p->role == MESSAGE_LATER) &&
		    *p->pattern == first && pattern_match(text, p->pattern, p->names, match))
			return p;

	/* Most words of a log are numbers. */
	if (first <= '9')
		return NULL;
	for (const struct message *p = headings; p < headings + ARRAY_COUNT(headings); p++)
		if (*p->pattern == first && pattern_match(text, p->pattern, p->names, match))
			return p;
	return NULL;
}

bool message_is_cut(struct text *text, const struct dump_printer *open)
{
	if (open != &message_ucx || text_peek(text, 0) != '[')
		return false;
	for (size_t at = 1; at < PATTERN_MAX_GROUP && text_peek(text, at) != ']'; at++)
		if (!text_peek(text, at) || text_peek(text, at) == '[')
			return true;
	return false;
}

void message_add_facts(const struct message *message, const struct pattern_match *match,
		       struct dump_facts *facts)
{
	for (size_t i = 0; i < ARRAY_COUNT(message->implies); i++)
		if (message->implies[i].fact)
			dump_set(facts, message->implies[i].fact, message->implies[i].value);
	if (match->cut)
		dump_set(facts, DUMP_CUT, true);

	bool gather_entry = false;

	for (size_t i = 0; i < PATTERN_MAX_VALUES; i++) {
		enum dump_fact fact = message->facts[i];
		/* Inline data that wraps around the ring is printed in two parts. */
		uint64_t earlier = fact == DUMP_INLINE_LENGTH ? dump_get(facts, fact) : 0;

		/* Dumps are whole rows, so any other length has lost digits to a line break. */
		bool wrapped = fact == DUMP_LENGTH && match->values[i] % WQE_UNIT;

		if (fact && match->found >> i & 1 && !wrapped)
			dump_set(facts, fact, earlier + match->values[i]);
		gather_entry |= fact == DUMP_SGE_ADDR;
	}
	if (gather_entry && facts->num_sge < DUMP_MAX_SGE)
		facts->sg[facts->num_sge++] = (struct wqe_sge){
			.addr = dump_get(facts, DUMP_SGE_ADDR),
			.length = dump_get(facts, DUMP_SGE_LENGTH),
			.lkey = dump_get(facts, DUMP_SGE_LKEY),
		};
}

void dump_print_forms(FILE *stream)
{
	for (size_t i = 0; i < ARRAY_COUNT(printers); i++)
		fprintf(stream, "  %-11s %s\n", printers[i]->name, printers[i]->sample);
	fprintf(stream, "  %-11s %s\n  %-11s %s\n", "tools",
		"xxd, hexdump, od, gdb's x/, or rows of four 32-bit words", "bare hex",
		"one entry a line, with --as wqe or --as cqe");
}
