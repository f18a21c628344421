// SPDX-License-Identifier: MIT
/* The segment iterator. The opcode and the QP type decide the first segments; the payload follows.
 */
#include "walk.h"

#include "../../wqe/mlx4/packet.h"
#include "layouts.h"
#include "umr.h"

static uint8_t *plan_mlx4_transport(const struct wqe_cursor *cursor, uint8_t *plan)
{
	if (on_qp(cursor, WQE_QP_UD))
		*plan++ = LAYOUT_MLX4_DATAGRAM;
	if (op_of(cursor) == WQE_OP_TSO)
		*plan++ = LAYOUT_MLX4_LSO;
	return plan;
}

/* With IPoIB offloads, 16 zero bytes and an Ethernet segment follow the address vector. */
static bool is_ipoib(const struct wqe_cursor *cursor)
{
	const uint32_t pad = WQE_UNIT + WQE_MLX5_AV_SIZE;

	if (op_of(cursor) == WQE_OP_TSO)
		return true;
	return op_in(op_of(cursor), WQE_OPS_DATAGRAM) && !on_ethernet(cursor) &&
	       cursor->size >= pad + 2 * WQE_UNIT && cursor->held >= pad + WQE_UNIT &&
	       get_at(cursor, WQE_UNIT, WQE_MLX5_AV_EXTENDED) && is_zero_unit(cursor, pad);
}

static uint8_t *plan_mlx5_transport(const struct wqe_cursor *cursor, uint8_t *plan)
{
	static const uint8_t transports[] = {
		[WQE_QP_UD] = LAYOUT_MLX5_AV,	[WQE_QP_XRC] = LAYOUT_MLX5_XRC,
		[WQE_QP_RAW] = LAYOUT_MLX5_ETH, [WQE_QP_DCI] = LAYOUT_MLX5_AV,
		[WQE_QP_SMI] = LAYOUT_MLX5_AV,	[WQE_QP_GSI] = LAYOUT_MLX5_AV,
	};

	/* What puts nothing on the wire has no transport segment. */
	if (cursor->tail != TAIL_PAYLOAD && cursor->tail != TAIL_POINTERS)
		return plan;
	if (transports[cursor->view->qp_type])
		*plan++ = transports[cursor->view->qp_type];
	if (on_qp(cursor, WQE_QP_UD) && is_ipoib(cursor)) {
		*plan++ = LAYOUT_MLX5_IPOIB_PAD;
		*plan++ = LAYOUT_MLX5_ETH;
	}
	return plan;
}

/* mlx5 sizes the operands of a masked atomic by the opcode modifier. */
static enum layout sized_operands(const struct wqe_cursor *cursor, enum layout layout)
{
	uint32_t size;

	if (layout != LAYOUT_MASKED_CMP_SWAP && layout != LAYOUT_MASKED_FETCH_ADD)
		return layout;
	size = wqe_operand_size(cursor);
	if (size == 4)
		return layout == LAYOUT_MASKED_CMP_SWAP ? LAYOUT_MLX5_MASKED_CMP_SWAP_4 :
							  LAYOUT_MLX5_MASKED_FETCH_ADD_4;
	return size > 8 ? LAYOUT_MLX5_WIDE_ATOMIC : layout;
}

/* A modifier makes TSO the older multi-packet send, and UMR a load of TLS or other state. */
static bool is_modified(const struct wqe_cursor *cursor)
{
	uint32_t op = op_of(cursor);

	return !on_mlx4(cursor) && (op == WQE_OP_TSO || op == WQE_OP_REG_MR) &&
	       get_ctrl(cursor, WQE_MLX5_CTRL_OPMOD);
}

static void plan_send(struct wqe_cursor *cursor)
{
	const struct opcode *opcode = NULL;
	uint8_t *plan = cursor->plan;

	if (on_mlx4(cursor))
		*plan++ = on_mlx_qp(cursor) ? LAYOUT_MLX4_MLX_CTRL : LAYOUT_MLX4_CTRL;
	else
		*plan++ = LAYOUT_MLX5_CTRL;
	if (cursor->held > WQE_FIELD_OFFSET(WQE_MLX5_CTRL_OPCODE))
		opcode = wqe_find_form(cursor);
	cursor->opcode = opcode;
	cursor->tail = TAIL_OPAQUE;
	if (!opcode || is_modified(cursor) || !get_ctrl(cursor, WQE_CTRL_DS))
		return;
	if (!opcode->qp_types[cursor->view->family - WQE_MLX4])
		return;

	cursor->tail = opcode->tail;
	plan = on_mlx4(cursor) ? plan_mlx4_transport(cursor, plan) :
				 plan_mlx5_transport(cursor, plan);
	plan[0] = opcode->segments[0];
	plan[1] = sized_operands(cursor, opcode->segments[1]);
	plan[2] = opcode->segments[2];
}

int wqe_cursor_init(struct wqe_cursor *cursor, const struct wqe_view *view)
{
	int err = wqe_view_check(view);

	*cursor = (struct wqe_cursor){ .view = view };
	if (err)
		return err;
	cursor->size = wqe_view_size(view);
	cursor->held = wqe_min(cursor->size, wqe_view_available(view));

	if (view->entry == WQE_ENTRY_SEND) {
		plan_send(cursor);
	} else if (view->entry == WQE_ENTRY_CQE) {
		cursor->plan[0] = on_mlx4(cursor) ? LAYOUT_MLX4_CQE : LAYOUT_MLX5_CQE;
	} else {
		cursor->tail = TAIL_SCATTER;
		if (view->entry == WQE_ENTRY_SRQ)
			cursor->plan[0] = LAYOUT_SRQ_NEXT;
		else if (!on_mlx4(cursor) && view->flags & WQE_VIEW_SIGNED)
			cursor->plan[0] = LAYOUT_MLX5_SIGNATURE;
	}
	return 0;
}

static enum layout next_payload(const struct wqe_cursor *cursor)
{
	uint32_t offset = cursor->segment.offset;
	uint32_t count = get(cursor, WQE_DATA_BYTE_COUNT);

	if (!get(cursor, WQE_DATA_INLINE))
		return LAYOUT_DATA;
	if (on_mlx4(cursor) && !count)
		return LAYOUT_EMPTY_DATA;
	if (on_mlx_qp(cursor) && count == WQE_ICRC_SIZE && offset + WQE_UNIT == cursor->size)
		return LAYOUT_MLX4_ICRC;
	return LAYOUT_INLINE;
}

static enum layout next_scatter(const struct wqe_cursor *cursor)
{
	if (cursor->layout == LAYOUT_END_OF_LIST)
		return LAYOUT_SKIPPED;
	return get(cursor, WQE_DATA_LKEY) == WQE_END_OF_LIST_LKEY ? LAYOUT_END_OF_LIST :
								    LAYOUT_DATA;
}

static bool is_stamped(const struct wqe_cursor *cursor)
{
	return on_mlx4(cursor) && cursor->view->entry == WQE_ENTRY_SEND && cursor->segment.offset &&
	       cursor->segment.offset % WQE_BLOCK == 0 && is_stamp(cursor, cursor->segment.offset);
}

static bool lacks_tag_buffer(const struct wqe_cursor *cursor)
{
	return cursor->plan[cursor->step] == LAYOUT_MLX5_TAG_BUFFER &&
	       !get(cursor, WQE_DATA_HEADER) && get(cursor, WQE_DATA_LKEY) == WQE_END_OF_LIST_LKEY;
}

static enum layout next_layout(struct wqe_cursor *cursor)
{
	if (is_stamped(cursor)) {
		cursor->plan[cursor->step] = LAYOUT_NONE;
		return LAYOUT_MLX4_STAMPED;
	}
	if (lacks_tag_buffer(cursor)) {
		cursor->step++;
		return LAYOUT_END_OF_LIST;
	}
	if (cursor->plan[cursor->step])
		return cursor->plan[cursor->step++];

	switch (cursor->tail) {
	case TAIL_PAYLOAD:
	case TAIL_POINTERS:
		return next_payload(cursor);
	case TAIL_TRANSLATIONS:
		return wqe_next_in_umr(cursor);
	case TAIL_SCATTER:
		return next_scatter(cursor);
	case TAIL_SKIPPED:
		return on_mlx4(cursor) ? LAYOUT_MLX4_FILLER : LAYOUT_SKIPPED;
	case TAIL_UNUSED:
	case TAIL_OPAQUE:
		return LAYOUT_OPAQUE;
	default:
		return LAYOUT_EXCESS;
	}
}

struct span wqe_carried_bytes(const struct wqe_cursor *cursor)
{
	const struct wqe_segment *segment = &cursor->segment;
	uint32_t claimed = segment->size;
	uint32_t skip = 0;

	if (cursor->layout == LAYOUT_INLINE) {
		skip = WQE_INLINE_HEADER_SIZE;
		claimed = get(cursor, WQE_DATA_BYTE_COUNT);
	} else if (cursor->layout == LAYOUT_MLX4_LSO) {
		skip = WQE_MLX4_LSO_HEADER_OFFSET;
		claimed = get(cursor, WQE_MLX4_LSO_HEADER_LENGTH);
	} else if (cursor->layout == LAYOUT_MLX5_ETH) {
		skip = WQE_MLX5_ETH_HEADER_OFFSET;
		claimed = get(cursor, WQE_MLX5_ETH_HEADER_LENGTH);
		if (get(cursor, WQE_MLX5_ETH_INSERT_VLAN))
			claimed = 0;
	}
	return (struct span){
		.offset = segment->offset + skip,
		.claimed = claimed,
		.held = segment->present > skip ? wqe_min(claimed, segment->present - skip) : 0,
	};
}

static uint32_t needed_size(const struct wqe_cursor *cursor, uint32_t fixed)
{
	struct span carried;

	switch (cursor->layout) {
	case LAYOUT_INLINE:
	case LAYOUT_MLX4_LSO:
	case LAYOUT_MLX5_ETH:
		carried = wqe_carried_bytes(cursor);
		return whole_units(carried.offset - cursor->segment.offset + carried.claimed);
	case LAYOUT_MLX5_AV:
		return get(cursor, WQE_MLX5_AV_EXTENDED) ? WQE_MLX5_AV_SIZE :
							   WQE_MLX5_COMPACT_AV_SIZE;
	case LAYOUT_MLX5_WIDE_ATOMIC:
		return wqe_operand_size(cursor) * (op_of(cursor) == WQE_OP_MASKED_CMP_SWAP ? 4 : 2);
	default:
		return fixed ? fixed : cursor->size - cursor->segment.offset;
	}
}

const struct wqe_segment *wqe_next_segment(struct wqe_cursor *cursor)
{
	struct wqe_segment *segment = &cursor->segment;
	uint32_t offset = segment->offset + segment->size;

	cursor->field = 0;
	if (offset >= cursor->held) {
		cursor->layout = LAYOUT_NONE;
		return NULL;
	}
	segment->offset = offset;
	cursor->layout = next_layout(cursor);
	segment->type = wqe_segment_layouts[cursor->layout].type;
	segment->name = wqe_segment_layouts[cursor->layout].name;
	segment->size = wqe_segment_layouts[cursor->layout].size;
	segment->needed = needed_size(cursor, segment->size);
	segment->size = wqe_min(segment->needed, cursor->size - offset);
	segment->present = wqe_min(segment->size, cursor->held - offset);
	return segment;
}

/*
 * The stock provider does not write bytes 4 to 6, so they count only if they are exactly what a
 * driver that inserts a tag writes. BlueFlame puts the QP number there, and it stays behind.
 */
bool wqe_mlx4_has_ctrl_vlan(const struct wqe_cursor *cursor)
{
	const struct wqe_view *view = cursor->view;
	const uint32_t reserved_id = 0xfff;

	if ((view->flags & WQE_VIEW_QPN && get_ctrl(cursor, WQE_MLX4_CTRL_BF_QPN) == view->qpn) ||
	    (on_qp(cursor, WQE_QP_RAW) &&
	     (get_ctrl(cursor, WQE_MLX4_CTRL_VLAN_TAG) & reserved_id) == reserved_id))
		return false;
	if (went_by_blueflame(cursor) || get_ctrl(cursor, WQE_MLX4_CTRL_INSERT_RESERVED) ||
	    get_ctrl(cursor, WQE_MLX4_CTRL_INSERT_8021Q) ==
		    get_ctrl(cursor, WQE_MLX4_CTRL_INSERT_8021AD))
		return false;
	return on_qp(cursor, WQE_QP_RAW) || repeats_datagram_vlan(cursor);
}
