// SPDX-License-Identifier: MIT
/* Rules for the control segment. */
#include "linter.h"

static void lint_opcode(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	const struct opcode *opcode = cursor->opcode;
	const struct wqe_view *view = cursor->view;

	if (!opcode)
		REPORT(linter, OPCODE_UNKNOWN, WQE_MLX5_CTRL_OPCODE,
		       "this adapter family has no such opcode");
	else if (!(opcode->qp_types[view->family - WQE_MLX4] & QP_BIT(view->qp_type)))
		REPORT(linter, OPCODE_ILLEGAL, WQE_MLX5_CTRL_OPCODE,
		       "this type of QP does not take the opcode");

	if (!get(cursor, WQE_CTRL_DS))
		REPORT(linter, DS_ZERO, WQE_CTRL_DS,
		       get(cursor, WQE_CTRL_DS_BYTE) == WQE_MAX_DS + 1 ?
			       "DS is 0: a size of 64 units overflows its six bits" :
			       "DS is 0, though it counts the control segment too");
}

static void lint_place(struct linter *linter, uint32_t qpn_field, uint32_t index_field)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	const struct wqe_view *view = cursor->view;

	if (view->flags & WQE_VIEW_INDEX && get(cursor, index_field) != (uint16_t)view->index)
		REPORT(linter, WRONG_INDEX, index_field, "the index is not the queue's counter");
	if (view->flags & WQE_VIEW_QPN && get(cursor, qpn_field) != view->qpn)
		REPORT(linter, WRONG_QPN, qpn_field, "the QP number is not this queue's");
}

/*
 * The QP number takes the place of the tag and its flags. On UD any number is allowed, so a tag
 * shows only as a flag that the number lacks, or as a copy of the datagram segment's.
 */
static bool has_vlan_under_blueflame(const struct wqe_cursor *cursor)
{
	const struct wqe_view *view = cursor->view;
	uint32_t qpn = get(cursor, WQE_MLX4_CTRL_BF_QPN);

	if (on_qp(cursor, WQE_QP_RAW))
		return qpn & WQE_MLX4_VLAN_QPN_BITS;
	if (!on_qp(cursor, WQE_QP_UD) || !on_ethernet(cursor))
		return false;
	if (view->flags & WQE_VIEW_QPN)
		return qpn != view->qpn && (qpn & view->qpn) == view->qpn &&
		       qpn & WQE_MLX4_VLAN_QPN_BITS;
	return repeats_datagram_vlan(cursor) && get(cursor, WQE_MLX4_CTRL_VLAN_TAG);
}

static void lint_mlx4_place(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	const struct wqe_view *view = cursor->view;

	if (view->flags & WQE_VIEW_INDEX && view->depth &&
	    get(cursor, WQE_MLX4_CTRL_OWNER) != ((view->index & view->depth) != 0))
		REPORT(linter, WRONG_OWNER, WQE_MLX4_CTRL_OWNER,
		       "the owner bit is that of another pass over the ring");

	if (view->flags & WQE_VIEW_BLUEFLAME && has_vlan_under_blueflame(cursor))
		REPORT(linter, VLAN_BLUEFLAME, WQE_MLX4_CTRL_VLAN_TAG,
		       "under BlueFlame these bytes are the QP number, and cannot also ask for a VLAN tag");
	else if (view->flags & WQE_VIEW_BLUEFLAME)
		lint_place(linter, WQE_MLX4_CTRL_BF_QPN, WQE_MLX4_CTRL_BF_INDEX);

	/* Linux's Ethernet driver does let WQEs wrap. */
	if (view->flags & WQE_VIEW_RING && !on_qp(cursor, WQE_QP_RAW) &&
	    cursor->size > view->length - view->start)
		REPORT(linter, RING_WRAP, WQE_CTRL_DS,
		       "the WQE runs past the ring's end, where a NOP should have padded it");
}

static void lint_mlx4_flags(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint32_t op = op_of(cursor);

	if (op_in(op, WQE_OPS_KEY) && !get(cursor, WQE_MLX4_CTRL_STRONG_ORDER))
		REPORT(linter, NO_STRONG_ORDER, WQE_MLX4_CTRL_STRONG_ORDER,
		       "a request that changes a key lacks the strong-ordering bit");
	if (op == WQE_OP_NOP && get(cursor, WQE_MLX4_CTRL_NEC) &&
	    get(cursor, WQE_MLX4_CTRL_COMPLETION))
		REPORT(linter, NOP_PADDING, WQE_MLX4_CTRL_COMPLETION,
		       "a padding NOP asks for a completion, which would be taken for a request's");
	if (on_qp(cursor, WQE_QP_RAW)) {
		if (!get(cursor, WQE_MLX4_CTRL_SOLICITED))
			REPORT(linter, RAW_ICRC, WQE_MLX4_CTRL_SOLICITED,
			       "the no-ICRC bit is clear, so the adapter would add an ICRC to a raw frame");
	} else if (!on_qp(cursor, WQE_QP_UD) && !on_mlx_qp(cursor) &&
		   (get(cursor, WQE_MLX4_CTRL_IP_CSUM) || get(cursor, WQE_MLX4_CTRL_L4_CSUM))) {
		REPORT(linter, CSUM_ILLEGAL, WQE_MLX4_CTRL_IP_CSUM,
		       "only UD and raw Ethernet QPs insert checksums");
	}
}

static void lint_mlx4(struct linter *linter)
{
	const uint32_t reserved = 0x470000a0; /* of the first word: bits that no field has */
	const struct wqe_cursor *cursor = &linter->cursor;
	uint32_t completion = get(cursor, WQE_MLX4_CTRL_COMPLETION);

	if (get(cursor, WQE_MLX4_CTRL_OWNER_OPCODE) & reserved)
		REPORT(linter, RESERVED_BITS, WQE_MLX4_CTRL_OWNER_OPCODE,
		       "the first word has reserved bits set");
	if (get(cursor, WQE_CTRL_DS_BYTE) > 2 * WQE_MAX_DS + 1)
		REPORT(linter, RESERVED_BITS, WQE_CTRL_DS, "the bit above the fence is set");
	if (completion && completion != WQE_MLX4_COMPLETION_ALWAYS)
		REPORT(linter, RESERVED_BITS, WQE_MLX4_CTRL_COMPLETION,
		       "the two completion bits are neither both set nor both clear");
	lint_mlx4_place(linter);
	lint_mlx4_flags(linter);
}

static void lint_mlx5(struct linter *linter)
{
	const uint32_t reserved = 0x11; /* of fm_ce_se: bits that no field has */
	const struct wqe_cursor *cursor = &linter->cursor;
	uint32_t op = op_of(cursor);

	if (op_in(op, WQE_OPS_MASKED_ATOMIC)) {
		if (!wqe_operand_size(cursor))
			REPORT(linter, OPCODE_MODIFIER, WQE_MLX5_CTRL_OPMOD,
			       "the modifier of a masked atomic names no operand size");
	} else if (cursor->tail != TAIL_OPAQUE && cursor->tail != TAIL_UNUSED && op != WQE_OP_NOP &&
		   get(cursor, WQE_MLX5_CTRL_OPMOD)) {
		REPORT(linter, OPCODE_MODIFIER, WQE_MLX5_CTRL_OPMOD,
		       "this opcode takes no modifier");
	}
	if (get(cursor, WQE_CTRL_DS) && get(cursor, WQE_CTRL_DS_BYTE) > WQE_MAX_DS)
		REPORT(linter, RESERVED_BITS, WQE_CTRL_DS, "DS overflows its six bits");
	if (get(cursor, WQE_MLX5_CTRL_FENCE) << WQE_FIELD_SHIFT(WQE_MLX5_CTRL_FENCE, 8) >
	    WQE_MLX5_FENCE_SMALL_AND_PLAIN)
		REPORT(linter, RESERVED_BITS, WQE_MLX5_CTRL_FENCE,
		       "there is no such kind of fence");
	if (get(cursor, WQE_MLX5_CTRL_FM_CE_SE) & reserved)
		REPORT(linter, RESERVED_BITS, WQE_MLX5_CTRL_FM_CE_SE,
		       "the flags have reserved bits set");
	lint_place(linter, WQE_MLX5_CTRL_QPN, WQE_MLX5_CTRL_INDEX);
}

void wqe_lint_control(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;

	if (on_mlx4(cursor) && is_stamp(cursor, 0)) {
		REPORT(linter, STAMP, WQE_MLX4_CTRL_OWNER_OPCODE,
		       "the first word is a stamp: no WQE has been written here");
		return;
	}
	lint_opcode(linter);
	if (on_mlx4(cursor))
		lint_mlx4(linter);
	else
		lint_mlx5(linter);
}
