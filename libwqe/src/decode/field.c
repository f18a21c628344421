// SPDX-License-Identifier: MIT
/* The field iterator, and looking fields up by name or by byte. */
#include "layouts.h"
#include "umr.h"
#include "walk.h"

static bool holds_tag(const struct wqe_cursor *cursor)
{
	switch (cursor->layout) {
	case LAYOUT_MLX4_CTRL:
		return wqe_mlx4_has_ctrl_vlan(cursor);
	case LAYOUT_MLX4_DATAGRAM:
		return on_ethernet(cursor) && get(cursor, WQE_MLX4_AV_VLAN_PRESENT);
	case LAYOUT_MLX5_ETH:
		return get(cursor, WQE_MLX5_ETH_INSERT_VLAN);
	case LAYOUT_MLX5_CQE:
		return get(cursor, WQE_MLX5_CQE_VLAN_STRIPPED);
	default:
		return false;
	}
}

static uint32_t conditions(const struct wqe_cursor *cursor)
{
	static const uint32_t of_op[] = {
		[WQE_OP_SEND_IMM] = IF_IMM,
		[WQE_OP_WRITE_IMM] = IF_IMM,
		[WQE_OP_SEND_INV] = IF_INVALIDATE,
		[WQE_OP_REG_MR] = IF_UMR,
		[WQE_OP_TSO] = IF_TSO,
		[WQE_OP_DUMP] = IF_DUMP,
		[WQE_OP_TAG_ADD] = IF_TAG_ADD,
		[WQE_OP_TAG_REMOVE] = IF_TAG_REMOVE,
	};
	uint32_t facts = op_of(cursor) < COUNT(of_op) ? of_op[op_of(cursor)] : 0;
	bool grh = on_mlx4(cursor) ? get(cursor, WQE_MLX4_AV_GRH) : get(cursor, WQE_MLX5_AV_GRH);

	facts |= on_ethernet(cursor) ? IF_ETH | IF_GRH : IF_IB | (grh ? IF_GRH : 0);
	facts |= on_qp(cursor, WQE_QP_RAW) ? IF_RAW : 0;
	facts |= on_qp(cursor, WQE_QP_DCI) ? IF_DC : 0;
	facts |= on_qp(cursor, WQE_QP_XRC) ? IF_XRC : 0;
	facts |= holds_tag(cursor) ? IF_VLAN : 0;
	facts |= on_mlx4(cursor) && went_by_blueflame(cursor) ? IF_BLUEFLAME : 0;
	facts |= cursor->view->flags & WQE_VIEW_TIMESTAMPS ? IF_TIMESTAMP : 0;
	if (cursor->segment.type == WQE_SEGMENT_UMR_CTRL && wqe_umr_kind(cursor) == UMR_CONFIGURE)
		facts |= IF_CONFIGURE;
	if (cursor->segment.type == WQE_SEGMENT_CQE)
		facts |= wqe_cqe_conditions(cursor);
	return facts;
}

/* The member of rdma-core's control segment that each byte lies in. */
static const char *member_at(const struct wqe_cursor *cursor, uint32_t offset)
{
	static const struct {
		uint32_t end;
		const char *name;
	} members[2][4] = {
		{ { 4, "owner_opcode" },
		  { 7, "bf_qpn" },
		  { 8, "fence_size" },
		  { 12, "srcrb_flags" } },
		{ { 4, "opmod_idx_opcode" }, { 8, "qpn_ds" }, { 11, NULL }, { 12, "fm_ce_se" } },
	};

	for (uint32_t i = 0; cursor->segment.type == WQE_SEGMENT_CTRL && i < COUNT(members[0]); i++)
		if (offset < members[!on_mlx4(cursor)][i].end)
			return members[!on_mlx4(cursor)][i].name;
	return NULL;
}

static bool read_field(const struct wqe_cursor *cursor, const struct field_layout *layout,
		       struct wqe_field *field)
{
	struct wqe_field found = { .name = layout->name, .format = layout->format };
	uint32_t position = layout->field;

	if (position == CARRIED) {
		struct span carried = wqe_carried_bytes(cursor);

		found.offset = carried.offset;
		found.size = carried.held;
		found.width = 8 * carried.held;
	} else if (WQE_FIELD_OFFSET(position) + WQE_FIELD_SIZE(position) <=
		   cursor->segment.present) {
		found.offset = cursor->segment.offset + WQE_FIELD_OFFSET(position);
		found.size = WQE_FIELD_SIZE(position);
		found.shift = WQE_FIELD_SHIFT(position, 8);
		found.width = WQE_FIELD_WIDTH(position);
		if (layout->format != WQE_FORMAT_GID && layout->format != WQE_FORMAT_BYTES)
			found.value = get(cursor, position);
		found.meaning = wqe_meaning_of(cursor, layout->meaning, found.value);
		found.member = member_at(cursor, found.offset);
	}
	if (found.size)
		*field = found;
	return found.size;
}

bool wqe_next_field(struct wqe_cursor *cursor, struct wqe_field *field)
{
	const struct segment_layout *segment = &wqe_segment_layouts[cursor->layout];
	uint32_t facts = conditions(cursor);

	while (cursor->field < segment->num_fields) {
		const struct field_layout *layout = &segment->fields[cursor->field++];

		if (layout->when & ~facts || layout->unless & facts)
			continue;
		if (layout->mask && !(layout->mask & umr_mask(cursor)))
			continue;
		if ((layout->with && !get(cursor, layout->with)) ||
		    (layout->without && get(cursor, layout->without)))
			continue;
		if (read_field(cursor, layout, field))
			return true;
	}
	return false;
}

static bool same_name(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return *a == *b;
}

bool wqe_find_field(const struct wqe_view *view, const char *name, struct wqe_segment *segment,
		    struct wqe_field *field)
{
	struct wqe_cursor cursor;
	struct wqe_field next;

	wqe_cursor_init(&cursor, view);
	while (wqe_next_segment(&cursor)) {
		while (wqe_next_field(&cursor, &next)) {
			if (same_name(next.name, name)) {
				*segment = cursor.segment;
				*field = next;
				return true;
			}
		}
	}
	return false;
}

/* The bits of the byte at `offset` that belong to the field. */
static uint8_t bits_in_byte(const struct wqe_field *field, uint32_t offset)
{
	uint32_t last = field->offset + field->size - 1;
	uint8_t bits = 0xff;

	if (offset < field->offset || offset > last)
		return 0;
	if (offset == field->offset)
		bits >>= 8 * field->size - field->shift - field->width;
	if (offset == last)
		bits &= 0xff << field->shift;
	return bits;
}

bool wqe_find_byte(const struct wqe_view *view, uint32_t offset, uint8_t bits,
		   struct wqe_segment *segment, struct wqe_field *field)
{
	struct wqe_cursor cursor;

	wqe_cursor_init(&cursor, view);
	if (offset >= cursor.held)
		return false;
	while (wqe_next_segment(&cursor) && offset >= cursor.segment.offset + cursor.segment.size)
		;
	*segment = cursor.segment;
	while (wqe_next_field(&cursor, field))
		if (bits_in_byte(field, offset) & bits)
			return true;
	*field = (struct wqe_field){
		.name = "reserved",
		.value = *byte_at(view, offset),
		.format = WQE_FORMAT_HEX,
		.offset = offset,
		.size = 1,
		.width = 8,
	};
	return true;
}
