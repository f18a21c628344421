// SPDX-License-Identifier: MIT
/* The send opcodes: their names, the QPs that take them, and their segments. */
#include "../../wqe/internal/mlx5/local/form.h"
#include "cursor.h"

enum {
	MLX4 = FAMILY_BIT(WQE_MLX4),
	MLX5 = FAMILY_BIT(WQE_MLX5),
	BOTH = MLX4 | MLX5,

	RC = QP_BIT(WQE_QP_RC),
	UD = QP_BIT(WQE_QP_UD),
	RAW = QP_BIT(WQE_QP_RAW),
	MANAGEMENT = QP_BIT(WQE_QP_SMI) | QP_BIT(WQE_QP_GSI),
	RELIABLE = RC | QP_BIT(WQE_QP_XRC) | QP_BIT(WQE_QP_DCI),
	CONNECTED = RELIABLE | QP_BIT(WQE_QP_UC),
	NOT_RAW = CONNECTED | UD | MANAGEMENT,
	ANY = NOT_RAW | RAW,
};

/* clang-format off */
#define SHARED(id, op, mlx4, mlx5, first, second, tail) [WQE_OPCODE_##id] = \
	{ #id, WQE_OP_##op, BOTH, { mlx4, mlx5 }, { LAYOUT_##first, LAYOUT_##second }, TAIL_##tail }

/* mlx5 keeps these numbers, but does their work with UMR. */
#define MLX4_MEMORY(id, op, segment) [WQE_MLX4_OPCODE_##id] = \
	{ #id, WQE_OP_##op, BOTH, { CONNECTED, 0 }, { LAYOUT_MLX4_##segment }, TAIL_NOTHING }

#define MLX5_ONLY(id, op, types, first, second, tail) [WQE_MLX5_OPCODE_##id] = \
	{ #id, WQE_OP_##op, MLX5, { 0, types }, { LAYOUT_##first, LAYOUT_##second }, TAIL_##tail }

/* mlx5's requests that send nothing and change no key. The list is of segments. */
#define MLX5_LOCAL(name, op, types, ...) \
	{ name, WQE_OP_##op, MLX5, { 0, types }, { __VA_ARGS__ }, TAIL_UNUSED }

/* Opcodes that drivers post and libwqe does not build. Only their control segment is read. */
#define MLX5_OTHER(name) { name, NO_OP, MLX5, { 0, ANY }, { LAYOUT_NONE }, TAIL_OPAQUE }
/* clang-format on */

static const struct opcode opcodes[] = {
	SHARED(NOP, NOP, CONNECTED | UD, ANY, NONE, NONE, SKIPPED),
	SHARED(SEND_INVAL, SEND_INV, RELIABLE, RELIABLE, NONE, NONE, PAYLOAD),
	SHARED(RDMA_WRITE, WRITE, CONNECTED, CONNECTED, RADDR, NONE, PAYLOAD),
	SHARED(RDMA_WRITE_IMM, WRITE_IMM, CONNECTED, CONNECTED, RADDR, NONE, PAYLOAD),
	SHARED(SEND, SEND, ANY, ANY, NONE, NONE, PAYLOAD),
	SHARED(SEND_IMM, SEND_IMM, NOT_RAW, NOT_RAW, NONE, NONE, PAYLOAD),
	SHARED(TSO, TSO, UD | RAW, UD | RAW, NONE, NONE, POINTERS),
	SHARED(RDMA_READ, READ, RELIABLE, RELIABLE, RADDR, NONE, POINTERS),
	SHARED(ATOMIC_CS, CMP_SWAP, RELIABLE, RELIABLE, RADDR, CMP_SWAP, POINTERS),
	SHARED(ATOMIC_FA, FETCH_ADD, RELIABLE, RELIABLE, RADDR, FETCH_ADD, POINTERS),
	SHARED(MASKED_ATOMIC_CS, MASKED_CMP_SWAP, RELIABLE, RELIABLE, RADDR, MASKED_CMP_SWAP,
	       POINTERS),
	SHARED(MASKED_ATOMIC_FA, MASKED_FETCH_ADD, RELIABLE, RELIABLE, RADDR, MASKED_FETCH_ADD,
	       POINTERS),

	MLX4_MEMORY(BIND_MW, BIND_MW, BIND),
	MLX4_MEMORY(FAST_REG, REG_MR, FAST_REG),
	MLX4_MEMORY(LOCAL_INVAL, LOCAL_INV, INVAL),

	/* Linux's Ethernet driver maps its receive buffers with UMRs on a raw send queue. */
	MLX5_ONLY(UMR, REG_MR, CONNECTED | RAW, MLX5_UMR_CTRL, MLX5_MKEY, TRANSLATIONS),
	MLX5_ONLY(MULTI_PACKET, SEND_MULTI, RAW, NONE, NONE, PAYLOAD),

	[WQE_MLX5_OPCODE_WAIT] = MLX5_LOCAL("WAIT", WAIT, ANY, LAYOUT_MLX5_WAIT_CQ),
	[WQE_MLX5_OPCODE_SEND_ENABLE] =
		MLX5_LOCAL("SEND_ENABLE", SEND_ENABLE, ANY, LAYOUT_MLX5_SEND_ENABLE),
	[WQE_MLX5_OPCODE_SET_PSV] = MLX5_LOCAL("SET_PSV", SET_PSV, ANY, LAYOUT_MLX5_PSV),
	[WQE_MLX5_OPCODE_DUMP] = MLX5_LOCAL("DUMP", DUMP, ANY, LAYOUT_MLX5_SOURCE),
	[WQE_MLX5_OPCODE_TAG_MATCHING] = MLX5_LOCAL("TAG_MATCHING", TAG_SYNC, RC, LAYOUT_MLX5_TAG),
	[WQE_MLX5_OPCODE_MMO] = MLX5_LOCAL("MMO", COPY, ANY, LAYOUT_MLX5_COPY, LAYOUT_MLX5_SOURCE,
					   LAYOUT_MLX5_TARGET),

	[0x16] = MLX5_OTHER("RECV_ENABLE"),
	[0x21] = MLX5_OTHER("GET_PSV"),
	[0x22] = MLX5_OTHER("CHECK_PSV"),
	[0x26] = MLX5_OTHER("RGET_PSV"),
	[0x27] = MLX5_OTHER("RCHECK_PSV"),
	[0x2c] = MLX5_OTHER("FLOW_TABLE_ACCESS"),
	[0x2d] = MLX5_OTHER("ACCESS_ASO"),
};

/* Further forms of those opcodes, which the table names. */
static const struct opcode wait_time = MLX5_LOCAL(NULL, WAIT_TIME, ANY, LAYOUT_MLX5_WAIT_TIME);
static const struct opcode tag_add =
	MLX5_LOCAL(NULL, TAG_ADD, RC, LAYOUT_MLX5_TAG, LAYOUT_MLX5_TAG_BUFFER);
static const struct opcode tag_remove = MLX5_LOCAL(NULL, TAG_REMOVE, RC, LAYOUT_MLX5_TAG);
static const struct opcode other_form = MLX5_OTHER(NULL);

const struct opcode *wqe_find_opcode(enum wqe_family family, uint32_t number)
{
	if ((family != WQE_MLX4 && family != WQE_MLX5) || number >= COUNT(opcodes))
		return NULL;
	return opcodes[number].families & FAMILY_BIT(family) ? &opcodes[number] : NULL;
}

static const struct opcode *tag_form(const struct wqe_cursor *cursor)
{
	switch (get_at(cursor, WQE_UNIT, WQE_MLX5_TAG_OPCODE)) {
	case WQE_MLX5_TAG_SYNC:
		return &opcodes[WQE_MLX5_OPCODE_TAG_MATCHING];
	case WQE_MLX5_TAG_ADD:
		return &tag_add;
	case WQE_MLX5_TAG_REMOVE:
		return &tag_remove;
	default:
		return &other_form;
	}
}

/* Other modifiers make WAIT watch memory, SET_PSV load TLS state, and MMO compress or encrypt. */
const struct opcode *wqe_find_form(const struct wqe_cursor *cursor)
{
	const struct opcode *opcode = wqe_find_opcode(cursor->view->family, opcode_number(cursor));
	const uint32_t opmod = get_ctrl(cursor, WQE_MLX5_CTRL_OPMOD);

	if (!opcode || opcode->tail != TAIL_UNUSED)
		return opcode;
	if (opcode->op == WQE_OP_WAIT && opmod == WQE_MLX5_OPMOD_WAIT_TIME)
		return &wait_time;
	if (opmod != wqe_mlx5_local_form(opcode->op).opmod)
		return &other_form;
	return opcode->op == WQE_OP_TAG_SYNC ? tag_form(cursor) : opcode;
}

const char *wqe_opcode_name(enum wqe_family family, uint32_t opcode)
{
	const struct opcode *found = wqe_find_opcode(family, opcode);

	if (family == WQE_MLX4 && opcode == WQE_OPCODE_TSO)
		return "LSO";
	return found ? found->name : NULL;
}

const char *wqe_qp_type_name(enum wqe_qp_type type)
{
	static const char *const names[] = {
		[WQE_QP_RC] = "rc",   [WQE_QP_UC] = "uc",   [WQE_QP_UD] = "ud",
		[WQE_QP_XRC] = "xrc", [WQE_QP_RAW] = "raw", [WQE_QP_DCI] = "dci",
		[WQE_QP_SMI] = "smi", [WQE_QP_GSI] = "gsi",
	};

	return (uint32_t)type < COUNT(names) ? names[type] : NULL;
}

uint32_t wqe_operand_size(const struct wqe_cursor *cursor)
{
	enum { OPMOD_ATOMIC_256 = WQE_MLX5_OPMOD_ATOMIC_4 + 6 };
	uint32_t opmod = get_ctrl(cursor, WQE_MLX5_CTRL_OPMOD);
	uint32_t op = op_of(cursor);

	if (on_mlx4(cursor) || op_in(op, WQE_OPS_PLAIN_ATOMIC))
		return 8;
	if (opmod < WQE_MLX5_OPMOD_ATOMIC_4 || opmod > OPMOD_ATOMIC_256)
		return 0;
	return 4U << (opmod - WQE_MLX5_OPMOD_ATOMIC_4);
}
