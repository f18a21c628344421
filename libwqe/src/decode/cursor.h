/* SPDX-License-Identifier: MIT */
/* Reading an entry through a cursor: the kinds of segment, and loads that stay inside the view. */
#ifndef WQE_SRC_CURSOR_H
#define WQE_SRC_CURSOR_H

#include "../../wqe/decode.h"
#include "../../wqe/internal/send/key.h"
#include "../../wqe/mlx4/layout.h"
#include "../../wqe/mlx5/layout.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A field of a layout.h, for a pointer to its first byte. */
#define FROM_ITS_BYTE(field) ((uint32_t)(field) - (WQE_FIELD_OFFSET(field) * 8 << 8))

#define TWO_GIB 0x80000000U

/* Finer than enum wqe_segment_type: one for each set of fields. */
enum layout {
	LAYOUT_NONE,
	LAYOUT_MLX4_CTRL,
	LAYOUT_MLX4_MLX_CTRL,
	LAYOUT_MLX4_DATAGRAM,
	LAYOUT_MLX4_LSO,
	LAYOUT_MLX4_ICRC,
	LAYOUT_MLX4_BIND,
	LAYOUT_MLX4_INVAL,
	LAYOUT_MLX4_FAST_REG,
	LAYOUT_MLX4_FILLER,
	LAYOUT_MLX4_STAMPED,
	LAYOUT_MLX4_CQE,
	LAYOUT_MLX5_CTRL,
	LAYOUT_MLX5_XRC,
	LAYOUT_MLX5_AV,
	LAYOUT_MLX5_IPOIB_PAD,
	LAYOUT_MLX5_ETH,
	LAYOUT_MLX5_MASKED_CMP_SWAP_4,
	LAYOUT_MLX5_MASKED_FETCH_ADD_4,
	LAYOUT_MLX5_WIDE_ATOMIC,
	LAYOUT_MLX5_UMR_CTRL,
	LAYOUT_MLX5_MKEY,
	LAYOUT_MLX5_MTT,
	LAYOUT_MLX5_KLM,
	LAYOUT_MLX5_REPEAT,
	LAYOUT_MLX5_STRIDED,
	LAYOUT_MLX5_TRANSLATIONS,
	LAYOUT_MLX5_SIGNATURE_BSF,
	LAYOUT_MLX5_WIRE_T10DIF,
	LAYOUT_MLX5_MEMORY_T10DIF,
	LAYOUT_MLX5_CRYPTO_BSF,
	LAYOUT_MLX5_PSV,
	LAYOUT_MLX5_WAIT_CQ,
	LAYOUT_MLX5_SEND_ENABLE,
	LAYOUT_MLX5_WAIT_TIME,
	LAYOUT_MLX5_COPY,
	LAYOUT_MLX5_SOURCE,
	LAYOUT_MLX5_TARGET,
	LAYOUT_MLX5_TAG,
	LAYOUT_MLX5_TAG_BUFFER,
	LAYOUT_MLX5_SIGNATURE,
	LAYOUT_MLX5_CQE,
	LAYOUT_RADDR,
	LAYOUT_CMP_SWAP,
	LAYOUT_FETCH_ADD,
	LAYOUT_MASKED_CMP_SWAP,
	LAYOUT_MASKED_FETCH_ADD,
	LAYOUT_DATA,
	LAYOUT_EMPTY_DATA, /* mlx4: an empty gather entry, written as an inline segment of 0 bytes
			    */
	LAYOUT_INLINE,
	LAYOUT_SRQ_NEXT,
	LAYOUT_END_OF_LIST,
	LAYOUT_PADDING, /* one unit */
	LAYOUT_SKIPPED, /* all the rest */
	LAYOUT_EXCESS,	/* DS counts it, but the opcode has no use for it */
	LAYOUT_OPAQUE,
	LAYOUT_COUNT,
};

/* What follows an entry's fixed segments. */
enum tail {
	TAIL_NOTHING,
	TAIL_PAYLOAD,  /* data and inline segments */
	TAIL_POINTERS, /* data segments; an inline one is read as such, and is a fault */
	TAIL_SKIPPED,
	TAIL_TRANSLATIONS,
	TAIL_SCATTER,
	TAIL_UNUSED, /* nothing in any known driver's WQE, but adapters may allow more */
	TAIL_OPAQUE,
};

/* The op of an opcode that no request expresses. */
enum { NO_OP = 0xff };

struct opcode {
	const char *name;
	uint8_t op;	     /* enum wqe_op, or NO_OP */
	uint8_t families;    /* FAMILY_BIT() */
	uint8_t qp_types[2]; /* QP_BIT() of those that take it, on mlx4 and on mlx5 */
	uint8_t segments[3]; /* enum layout, after the transport's */
	uint8_t tail;
};

#define FAMILY_BIT(family) (1U << ((family)-WQE_MLX4))
#define QP_BIT(type) (1U << (type))

/* Return: 0, or why no entry can be read through the view. */
int wqe_view_check(const struct wqe_view *view);

/* Bytes that the view holds from the entry's start, up to the size of the largest entry. */
uint32_t wqe_view_available(const struct wqe_view *view);

/* Return: NULL if the family has no such opcode. */
const struct opcode *wqe_find_opcode(enum wqe_family family, uint32_t number);

/* The same for a send WQE, whose modifier or first segment may choose among an opcode's forms. */
const struct opcode *wqe_find_form(const struct wqe_cursor *cursor);

/* Bytes in each operand of an atomic WQE; 0 if its opcode modifier names no size. */
uint32_t wqe_operand_size(const struct wqe_cursor *cursor);

WQE_INLINE uint32_t whole_units(uint32_t bytes)
{
	return wqe_round_up(bytes, WQE_UNIT);
}

WQE_INLINE bool on_mlx4(const struct wqe_cursor *cursor)
{
	return cursor->view->family == WQE_MLX4;
}

WQE_INLINE bool on_qp(const struct wqe_cursor *cursor, enum wqe_qp_type type)
{
	return cursor->view->qp_type == type;
}

WQE_INLINE bool on_mlx_qp(const struct wqe_cursor *cursor)
{
	return on_mlx4(cursor) && (on_qp(cursor, WQE_QP_SMI) || on_qp(cursor, WQE_QP_GSI));
}

WQE_INLINE bool on_ethernet(const struct wqe_cursor *cursor)
{
	return cursor->view->link == WQE_LINK_ETHERNET;
}

/* Return: an enum wqe_op, or NO_OP. All kinds of UMR are WQE_OP_REG_MR here. */
WQE_INLINE uint32_t op_of(const struct wqe_cursor *cursor)
{
	const struct opcode *opcode = cursor->opcode;

	return opcode ? opcode->op : NO_OP;
}

WQE_INLINE bool op_in(uint32_t op, uint32_t set)
{
	return op != NO_OP && wqe_op_in(op, set);
}

WQE_INLINE bool is_atomic(uint32_t op)
{
	return op_in(op, WQE_OPS_ATOMIC);
}

/* A byte that the view holds. A ring wraps only between blocks, so never inside a field. */
WQE_INLINE const uint8_t *byte_at(const struct wqe_view *view, uint32_t offset)
{
	size_t at = view->start + offset;

	return (const uint8_t *)view->bytes + (at < view->length ? at : at - view->length);
}

/* A field of the structure at `base` in the entry; 0 if it lies past the entry or the view. */
WQE_INLINE uint64_t get_at(const struct wqe_cursor *cursor, uint32_t base, uint32_t field)
{
	uint32_t offset = base + WQE_FIELD_OFFSET(field);

	if (offset + WQE_FIELD_SIZE(field) > cursor->held)
		return 0;
	return wqe_get(byte_at(cursor->view, offset), FROM_ITS_BYTE(field));
}

/* A field of the current segment. */
WQE_INLINE uint64_t get(const struct wqe_cursor *cursor, uint32_t field)
{
	return get_at(cursor, cursor->segment.offset, field);
}

WQE_INLINE uint64_t get_ctrl(const struct wqe_cursor *cursor, uint32_t field)
{
	return get_at(cursor, 0, field);
}

WQE_INLINE uint32_t opcode_number(const struct wqe_cursor *cursor)
{
	return on_mlx4(cursor) ? get_ctrl(cursor, WQE_MLX4_CTRL_OPCODE) :
				 get_ctrl(cursor, WQE_MLX5_CTRL_OPCODE);
}

WQE_INLINE bool is_zero_unit(const struct wqe_cursor *cursor, uint32_t offset)
{
	return !(get_at(cursor, offset, WQE_BYTES(0, 8)) | get_at(cursor, offset, WQE_BYTES(8, 8)));
}

/* Either mlx4 stamp: they differ in the top bit, and no valid segment starts like them. */
WQE_INLINE bool is_stamp(const struct wqe_cursor *cursor, uint32_t offset)
{
	return get_at(cursor, offset, WQE_DATA_BYTE_COUNT) == WQE_MLX4_STAMP >> 1;
}

/* mlx4: the caller says so, or the WQE holds a counter, which only BlueFlame puts there. */
WQE_INLINE bool went_by_blueflame(const struct wqe_cursor *cursor)
{
	return cursor->view->flags & WQE_VIEW_BLUEFLAME || get_ctrl(cursor, WQE_MLX4_CTRL_BF_INDEX);
}

/* mlx4: the older RoCE form, with the datagram segment's tag in the control segment as well. */
WQE_INLINE bool repeats_datagram_vlan(const struct wqe_cursor *cursor)
{
	return on_qp(cursor, WQE_QP_UD) && on_ethernet(cursor) &&
	       get_ctrl(cursor, WQE_MLX4_CTRL_INSERT_8021Q) &&
	       get_at(cursor, WQE_UNIT, WQE_MLX4_AV_VLAN_PRESENT) &&
	       get_ctrl(cursor, WQE_MLX4_CTRL_VLAN_TAG) ==
		       get_at(cursor, WQE_UNIT, WQE_MLX4_AV_VLAN_TAG);
}

WQE_INLINE bool is_whole(const struct wqe_segment *segment)
{
	return segment->present == segment->needed;
}

/* After the walk: whether DS ended before a segment that the opcode needs. */
WQE_INLINE bool lacks_segment(const struct wqe_cursor *cursor)
{
	return cursor->held == cursor->size && cursor->plan[cursor->step] != LAYOUT_NONE;
}

WQE_INLINE bool is_empty_read_entry(const struct wqe_cursor *cursor)
{
	return cursor->layout == LAYOUT_EMPTY_DATA && op_of(cursor) == WQE_OP_READ &&
	       is_whole(&cursor->segment) && cursor->segment.needed <= cursor->segment.size;
}

#endif
