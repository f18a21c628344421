// SPDX-License-Identifier: MIT
/* Takes a WQE through the rules, segment by segment. Those for sizes and payload are here. */
#include "linter.h"

#define RULE_NAME(id, name) name,

const char *wqe_rule_name(enum wqe_rule rule)
{
	static const char *const names[] = { WQE_RULES(RULE_NAME) };

	return (uint32_t)rule < COUNT(names) ? names[rule] : "unknown";
}

static void count_payload(struct linter *linter, uint32_t length)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	bool one_message = op_of(cursor) != WQE_OP_SEND_MULTI && cursor->tail != TAIL_SCATTER;

	if (one_message && linter->bytes <= TWO_GIB && linter->bytes + length > TWO_GIB)
		REPORT(linter, MESSAGE_TOO_LONG, WQE_DATA_BYTE_COUNT,
		       "this segment makes the message longer than 2 GiB");
	linter->bytes += length;
	linter->entries++;
}

static void lint_pointer(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint32_t length = get(cursor, WQE_DATA_BYTE_COUNT);

	if (cursor->tail == TAIL_SCATTER && get(cursor, WQE_DATA_INLINE))
		REPORT(linter, INLINE_ILLEGAL, WQE_DATA_INLINE,
		       "a receive cannot have inline data");
	else if (!length && cursor->layout == LAYOUT_DATA)
		REPORT(linter, ZERO_BYTE_COUNT, WQE_DATA_BYTE_COUNT,
		       "a byte count of 0 means 2 GiB, not an empty entry");
	else if (is_atomic(op_of(cursor)) && !linter->entries && wqe_operand_size(cursor) &&
		 length != wqe_operand_size(cursor))
		REPORT(linter, ATOMIC_REPLY, WQE_DATA_BYTE_COUNT,
		       "the reply buffer is not of the operand's size");

	if (is_atomic(op_of(cursor)) && linter->entries == 1)
		REPORT(linter, ATOMIC_REPLY, WQE_DATA_BYTE_COUNT,
		       "an atomic has more than one reply buffer");
	if (on_mlx4(cursor) && op_of(cursor) == WQE_OP_READ &&
	    linter->entries == WQE_MLX4_MAX_READ_SGE)
		REPORT(linter, READ_TOO_MANY_SGE, WQE_DATA_BYTE_COUNT,
		       "an mlx4 READ has more than 30 scatter entries");
	if (is_empty_read_entry(cursor))
		REPORT(linter, READ_EMPTY_ENTRY, WQE_DATA_BYTE_COUNT,
		       "an mlx4 READ has an empty entry, which the adapter fails");
	count_payload(linter, length);
}

/* A copy of 2 GiB has byte counts of 0, so that is no fault here. */
static void lint_local_pointer(struct linter *linter)
{
	if (linter->cursor.layout != LAYOUT_MLX5_SOURCE && get(&linter->cursor, WQE_DATA_INLINE))
		REPORT(linter, INLINE_ILLEGAL, WQE_DATA_INLINE,
		       "the adapter writes to this buffer, so it cannot be inline data");
}

/* These need only the inline header, so they also apply where the data is cut off. */
static void lint_inline(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	const struct wqe_segment *segment = &cursor->segment;

	if (cursor->tail == TAIL_POINTERS)
		REPORT(linter, INLINE_ILLEGAL, WQE_DATA_INLINE,
		       "this opcode cannot have inline data");
	if (on_mlx4(cursor) && segment->offset % WQE_BLOCK + segment->needed > WQE_BLOCK)
		REPORT(linter, INLINE_CROSSES_CHUNK, WQE_DATA_BYTE_COUNT,
		       "the inline segment crosses a 64-byte boundary");
	count_payload(linter, wqe_carried_bytes(cursor).claimed);
}

/* The adapter reads a NOP's room as segments, so one inline header must claim it all. */
static void lint_filler(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint32_t claimed = WQE_INLINE_HEADER_SIZE + get(cursor, WQE_DATA_BYTE_COUNT);

	if (!get(cursor, WQE_DATA_INLINE) || whole_units(claimed) != cursor->segment.size)
		REPORT(linter, NOP_PADDING, WQE_DATA_BYTE_COUNT,
		       "the rest of the NOP is not one inline segment");
}

/* Return: whether the segment's own fields can be judged. */
static bool lint_extent(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	const struct wqe_segment *segment = &cursor->segment;

	if (cursor->layout == LAYOUT_MLX4_STAMPED)
		REPORT(linter, STAMP, WQE_DATA_HEADER,
		       "this chunk starts with a stamp, so the adapter takes it for unwritten");
	else if (cursor->layout == LAYOUT_EXCESS)
		REPORT(linter, DS_MISMATCH, WQE_DATA_HEADER,
		       "DS counts more segments than the opcode has");
	else if (segment->needed > segment->size)
		REPORT(linter, DS_MISMATCH, WQE_DATA_HEADER, "DS ends inside this segment");
	else
		return is_whole(segment);
	linter->lost = true;
	return false;
}

static void lint_segment(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;

	if (cursor->layout == LAYOUT_INLINE)
		lint_inline(linter);
	if (!lint_extent(linter))
		return;

	switch (cursor->segment.type) {
	case WQE_SEGMENT_CTRL:
		wqe_lint_control(linter);
		break;
	case WQE_SEGMENT_DATAGRAM:
	case WQE_SEGMENT_ETH:
	case WQE_SEGMENT_LSO:
		wqe_lint_transport(linter);
		break;
	case WQE_SEGMENT_RADDR:
		if (is_atomic(op_of(cursor)) && wqe_operand_size(cursor) &&
		    get(cursor, WQE_RADDR_ADDR) & (wqe_operand_size(cursor) - 1))
			REPORT(linter, ATOMIC_MISALIGNED, WQE_RADDR_ADDR,
			       "the remote address is not a multiple of the operand's size");
		break;
	case WQE_SEGMENT_DATA:
		if (cursor->tail == TAIL_TRANSLATIONS)
			wqe_lint_keys(linter);
		else if (cursor->tail == TAIL_UNUSED)
			lint_local_pointer(linter);
		else
			lint_pointer(linter);
		break;
	case WQE_SEGMENT_ICRC:
		linter->has_icrc = true;
		break;
	case WQE_SEGMENT_PADDING:
		if (cursor->layout == LAYOUT_MLX4_FILLER)
			lint_filler(linter);
		break;
	default:
		wqe_lint_keys(linter);
		break;
	}
}

static uint8_t xor_of_bytes(uint64_t word)
{
	for (uint32_t bits = 32; bits >= 8; bits /= 2)
		word ^= word >> bits;
	return (uint8_t)word;
}

static uint8_t xor_of_entry(const struct wqe_cursor *cursor, uint32_t size)
{
	uint64_t sum = 0;

	for (uint32_t offset = 0; offset < size; offset += sizeof(sum))
		sum ^= get_at(cursor, offset, WQE_BYTES(0, 8));
	return xor_of_bytes(sum);
}

/* A signed WQE XORs to 0xff. */
static void lint_signature(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;

	if (!(cursor->view->flags & WQE_VIEW_SIGNED) && !get_ctrl(cursor, WQE_MLX5_CTRL_SIGNATURE))
		return;
	if (xor_of_entry(cursor, cursor->size) != 0xff)
		REPORT_AT(linter, BAD_SIGNATURE, 0, WQE_MLX5_CTRL_SIGNATURE,
			  "the signature does not match the WQE's bytes");
}

/*
 * A signed receive does so with the QP number and the counter. The end-of-list mark counts only
 * if an empty entry was dropped, which the bytes do not show, so either sum will do.
 */
static void lint_receive_signature(struct linter *linter)
{
	const uint32_t needed = WQE_VIEW_SIGNED | WQE_VIEW_QPN | WQE_VIEW_INDEX;
	const struct wqe_cursor *cursor = &linter->cursor;
	const struct wqe_view *view = cursor->view;
	uint8_t wanted = ~xor_of_bytes((uint64_t)view->qpn << 16 | (uint16_t)view->index);
	uint32_t end = WQE_UNIT;

	if ((view->flags & needed) != needed)
		return;
	while (end < cursor->size && get_at(cursor, end, WQE_DATA_LKEY) != WQE_END_OF_LIST_LKEY)
		end += WQE_UNIT;
	if (xor_of_entry(cursor, end) != wanted && xor_of_entry(cursor, end + WQE_UNIT) != wanted)
		REPORT_AT(
			linter, BAD_SIGNATURE, 0, WQE_MLX5_RECV_SIGNATURE,
			"the signature is not the one that rdma-core gives these bytes, this QP and this counter");
}

static void lint_whole_send(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;

	if (!on_mlx4(cursor) && cursor->opcode && get_ctrl(cursor, WQE_CTRL_DS))
		lint_signature(linter);
	if (linter->lost || cursor->tail == TAIL_OPAQUE)
		return;
	if (lacks_segment(cursor))
		REPORT_AT(linter, DS_MISMATCH, 0, WQE_CTRL_DS,
			  "DS ends before a segment that the opcode needs");
	else if (is_atomic(op_of(cursor)) && !linter->entries)
		REPORT_AT(linter, ATOMIC_REPLY, 0, WQE_CTRL_DS, "the atomic has no reply buffer");
	else if (cursor->tail == TAIL_TRANSLATIONS)
		wqe_lint_translations(linter);
	else
		wqe_lint_packet(linter);
}

uint32_t wqe_lint(const struct wqe_view *view, struct wqe_problem *problems, uint32_t room)
{
	struct linter linter = { .problems = problems, .room = room };
	const struct wqe_cursor *cursor = &linter.cursor;

	if (wqe_cursor_init(&linter.cursor, view)) {
		wqe_report(&linter, WQE_RULE_BAD_VIEW, 0,
			   "the family, QP type or ring that was given is impossible");
		return linter.count;
	}
	while (wqe_next_segment(&linter.cursor))
		lint_segment(&linter);
	if (cursor->held < cursor->size)
		wqe_report(&linter, WQE_RULE_TRUNCATED, cursor->held,
			   "the bytes end before the entry does");
	else if (view->entry == WQE_ENTRY_SEND)
		lint_whole_send(&linter);
	else if (view->entry == WQE_ENTRY_RECV && !on_mlx4(cursor))
		lint_receive_signature(&linter);
	return linter.count;
}
