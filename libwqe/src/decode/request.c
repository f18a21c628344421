// SPDX-License-Identifier: MIT
/* From a WQE back to its work request. */
#include "../../wqe/internal/send/check.h"
#include "mlx.h"
#include "parts.h"
#include "umr.h"

static uint32_t umr_op(const struct decoder *decoder)
{
	static const uint8_t ops[] = {
		[UMR_OTHER] = NO_OP,
		[UMR_LOCAL_INV] = WQE_OP_LOCAL_INV,
		[UMR_BIND] = WQE_OP_BIND_MW,
		[UMR_REGISTER] = WQE_OP_REG_MR,
		[UMR_CONFIGURE] = WQE_OP_CONFIGURE_KEY,
		[UMR_UPDATE] = WQE_OP_UPDATE_KEY,
		[UMR_REVOKE] = WQE_OP_REVOKE_KEY,
	};
	const enum umr_kind kind = wqe_umr_kind(&decoder->cursor);

	/* Without room for their operands, these two become the nearest request that has none. */
	if (!decoder->operands && kind == UMR_REVOKE)
		return WQE_OP_LOCAL_INV;
	if (!decoder->operands && kind == UMR_UPDATE &&
	    umr_mask(&decoder->cursor) & WQE_MLX5_MASK_FREE)
		return WQE_OP_REG_MR;
	return ops[kind];
}

static uint32_t request_op(const struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;

	if (cursor->view->entry != WQE_ENTRY_SEND)
		return WQE_OP_RECV;
	if (cursor->tail == TAIL_TRANSLATIONS)
		return umr_op(decoder);
	/* A dump that ends before DS, or a DS of 0, still names its operation. */
	if (cursor->tail == TAIL_OPAQUE && get_ctrl(cursor, WQE_CTRL_DS))
		return NO_OP;
	return op_of(cursor);
}

static void decode_mlx4_raw(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_wr *wr = &decoder->out->wr;

	wr->flags &= ~(uint32_t)WQE_SOLICITED; /* here the bit means "no ICRC" */
	if (!wqe_mlx4_has_ctrl_vlan(cursor))
		return;
	wr->flags |= WQE_VLAN | (get(cursor, WQE_MLX4_CTRL_INSERT_8021AD) ? WQE_VLAN_8021AD : 0);
	wr->eth.vlan_tag = get(cursor, WQE_MLX4_CTRL_VLAN_TAG);
}

static void decode_mlx4_ctrl(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_control *control = &decoder->out->control;
	struct wqe_wr *wr = &decoder->out->wr;

	control->owner = get(cursor, WQE_MLX4_CTRL_OWNER);
	control->padding = op_of(cursor) == WQE_OP_NOP && get(cursor, WQE_MLX4_CTRL_NEC);
	if (went_by_blueflame(cursor)) {
		control->qpn = get(cursor, WQE_MLX4_CTRL_BF_QPN);
		control->index = get(cursor, WQE_MLX4_CTRL_BF_INDEX);
	}
	if (!control->has_request)
		return;
	wr->flags |= get(cursor, WQE_MLX4_CTRL_COMPLETION) ? WQE_SIGNALED : 0;
	wr->flags |= get(cursor, WQE_MLX4_CTRL_FENCE) ? WQE_FENCE : 0;
	if (on_mlx_qp(cursor))
		return;
	wr->flags |= get(cursor, WQE_MLX4_CTRL_SOLICITED) ? WQE_SOLICITED : 0;
	if (get(cursor, WQE_MLX4_CTRL_IP_CSUM) || get(cursor, WQE_MLX4_CTRL_L4_CSUM))
		wr->flags |= WQE_CSUM;
	if (on_qp(cursor, WQE_QP_XRC))
		wr->srqn = get(cursor, WQE_MLX4_CTRL_SRQN);
	if (on_qp(cursor, WQE_QP_RAW))
		decode_mlx4_raw(decoder);
}

static void decode_mlx5_ctrl(struct decoder *decoder)
{
	/* The inverse of wqe_mlx5_modes(), by the two numbers */
	static const uint8_t fences[WQE_FIELD_MAX(WQE_MLX5_CTRL_FENCE) + 1] = {
		0, WQE_FENCE_SMALL, WQE_FENCE_READS, WQE_FENCE_STRONG, WQE_FENCE
	};
	static const uint8_t completions[] = { 0, WQE_FIRST_ERROR, WQE_SIGNALED,
					       WQE_SIGNALED | WQE_RAISE_EVENT };
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_control *control = &decoder->out->control;
	struct wqe_wr *wr = &decoder->out->wr;

	control->qpn = get(cursor, WQE_MLX5_CTRL_QPN);
	control->index = get(cursor, WQE_MLX5_CTRL_INDEX);
	control->fence = get(cursor, WQE_MLX5_CTRL_FENCE);
	if (!control->has_request)
		return;
	wr->flags = fences[control->fence] | completions[get(cursor, WQE_MLX5_CTRL_COMPLETION)] |
		    (get(cursor, WQE_MLX5_CTRL_SOLICITED) ? WQE_SOLICITED : 0);
}

static void decode_ctrl(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_decoded *out = decoder->out;

	out->control.opcode = opcode_number(cursor);
	out->control.ds = get(cursor, WQE_CTRL_DS);
	if (on_mlx4(cursor))
		decode_mlx4_ctrl(decoder);
	else
		decode_mlx5_ctrl(decoder);

	if (wqe_op_in(out->wr.op, WQE_OP_BIT(SEND_IMM) | WQE_OP_BIT(WRITE_IMM) | WQE_OP_BIT(DUMP)))
		out->wr.imm = get(cursor, WQE_CTRL_IMM);
	else if (out->wr.op == WQE_OP_SEND_INV)
		out->wr.invalidate_rkey = get(cursor, WQE_CTRL_IMM);
}

/* Segments do not overlap, so all that they carry fits in out->data. */
static struct wqe_piece copy_carried(struct decoder *decoder)
{
	struct span carried = wqe_carried_bytes(&decoder->cursor);
	uint8_t *to = decoder->out->data + decoder->copied;

	decoder->copied += wqe_view_read(decoder->cursor.view, carried.offset, to, carried.held);
	return (struct wqe_piece){ to, carried.held };
}

/* The request's further operands, of which `flag` names one. */
static struct wqe_extra *use_extra(struct decoder *decoder, uint32_t flag)
{
	struct wqe_decoded *out = decoder->out;

	out->wr.flags |= flag;
	out->wr.extra = &decoder->operands->extra;
	return &decoder->operands->extra;
}

/* An inline frame that follows a pointer. Each has 16 bytes or more, so a WQE has fewer than 64. */
static void interleave(struct decoder *decoder)
{
	const struct wqe_wr *wr = &decoder->out->wr;
	const bool is_first = !(wr->flags & WQE_INTERLEAVED);
	struct wqe_extra *extra = use_extra(decoder, WQE_INTERLEAVED);

	/* Up to the first of them, all pieces came before all pointers. */
	if (is_first)
		extra->inline_frames = (1ULL << wr->num_pieces) - 1;
	extra->inline_frames |= 1ULL << (wr->num_pieces + wr->num_sge);
}

static void add_inline(struct decoder *decoder)
{
	struct wqe_piece piece = copy_carried(decoder);
	struct wqe_decoded *out = decoder->out;
	struct wqe_wr *wr = &out->wr;

	if (!piece.length)
		return;
	if (wr->num_sge && wr->op == WQE_OP_SEND_MULTI && decoder->operands)
		interleave(decoder);
	else if (wr->num_sge)
		decoder->inexpressible = true;
	if (wr->num_pieces && wr->op != WQE_OP_SEND_MULTI)
		out->pieces[0].length += piece.length;
	else
		out->pieces[wr->num_pieces++] = piece;
	wr->pieces = out->pieces;
}

static void add_pointer(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	uint32_t length = get(cursor, WQE_DATA_BYTE_COUNT);
	struct wqe_decoded *out = decoder->out;

	if (!is_whole(&cursor->segment))
		return;
	out->list.sg[out->wr.num_sge++] = (struct wqe_sge){
		.addr = get(cursor, WQE_DATA_ADDR),
		.length = length || cursor->layout == LAYOUT_EMPTY_DATA ? length : TWO_GIB,
		.lkey = get(cursor, WQE_DATA_LKEY),
	};
	out->wr.sg = out->list.sg;
}

static void decode_tso(struct decoder *decoder, uint32_t mss_field)
{
	struct wqe_piece header = copy_carried(decoder);

	decoder->out->wr.tso =
		(struct wqe_tso){ header.data, header.length, get(&decoder->cursor, mss_field) };
}

/* With inline headers, software puts a request's tag in after the MACs, and inlines 4 more. */
static void unsplice_tag(struct decoder *decoder)
{
	const uint32_t after_macs =
		WQE_BYTES(2 * WQE_MAC_SIZE, WQE_MLX5_L2_HEADER_SIZE - 2 * WQE_MAC_SIZE);
	struct wqe_decoded *out = decoder->out;
	uint32_t type;

	if (out->control.inline_header != WQE_MLX5_L2_HEADER_SIZE + VLAN_SIZE ||
	    decoder->copied != out->control.inline_header)
		return;
	type = wqe_get(out->data, WQE_ETH_TYPE);
	if (type != WQE_ETHERTYPE_8021Q && type != WQE_ETHERTYPE_8021AD)
		return;
	out->wr.flags |= WQE_VLAN | (type == WQE_ETHERTYPE_8021AD ? WQE_VLAN_8021AD : 0);
	out->wr.eth.vlan_tag = wqe_get(out->data, WQE_ETH_VLAN_TAG);
	wqe_set(out->data, after_macs, wqe_get(out->data + VLAN_SIZE, after_macs));
	decoder->copied = out->control.inline_header = WQE_MLX5_L2_HEADER_SIZE;
	out->pieces[0].length = WQE_MLX5_L2_HEADER_SIZE;
}

static uint32_t checksum_flags(uint32_t cs_flags)
{
	const uint32_t outer = WQE_MLX5_CSUM_L3 | WQE_MLX5_CSUM_L4;
	const uint32_t inner = (cs_flags & WQE_MLX5_CSUM_INNER_L3 ? WQE_CSUM_INNER_L3 : 0) |
			       (cs_flags & WQE_MLX5_CSUM_INNER_L4 ? WQE_CSUM_INNER_L4 : 0);

	if ((cs_flags & outer) == outer)
		return inner | WQE_CSUM;
	return inner | (cs_flags & WQE_MLX5_CSUM_L3 ? WQE_CSUM_L3 : 0) |
	       (cs_flags & WQE_MLX5_CSUM_L4 ? WQE_CSUM_L4 : 0);
}

/* A request counts its offsets without the tag that it asks for. */
static uint16_t parser_offset(struct decoder *decoder, uint32_t field)
{
	const uint32_t tag = decoder->out->wr.flags & WQE_VLAN ? VLAN_SIZE : 0;
	const uint32_t offset = get(&decoder->cursor, field) * WQE_MLX5_PARSER_UNIT;

	decoder->inexpressible |= offset && offset <= tag;
	return offset > tag ? offset - tag : 0;
}

static void decode_extra(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;

	if (get(cursor, WQE_MLX5_ETH_PARSER_OFFSETS) || get(cursor, WQE_MLX5_ETH_PARSER_FLAGS)) {
		struct wqe_parser *parser = &use_extra(decoder, WQE_PARSER)->parser;

		parser->outer_l3 = parser_offset(decoder, WQE_MLX5_ETH_OUTER_L3);
		parser->outer_l4 = parser_offset(decoder, WQE_MLX5_ETH_OUTER_L4);
		parser->inner_l3 = parser_offset(decoder, WQE_MLX5_ETH_INNER_L3);
		parser->inner_l4 = parser_offset(decoder, WQE_MLX5_ETH_INNER_L4);
		parser->flags = get(cursor, WQE_MLX5_ETH_PARSER_FLAGS);
	}
	if (get(cursor, WQE_MLX5_ETH_METADATA))
		use_extra(decoder, WQE_METADATA)->metadata = get(cursor, WQE_MLX5_ETH_METADATA);
}

/* On IPoIB a request has both checksums or none, and inline headers only for TSO. */
static void note_ipoib(struct decoder *decoder)
{
	const uint32_t flags = WQE_PLAIN_FLAGS | WQE_MODE_FLAGS | (int)WQE_CSUM;
	struct wqe_decoded *out = decoder->out;

	out->control.ipoib = true;
	decoder->inexpressible |= out->wr.flags & ~flags || out->control.inline_header;
}

static void decode_eth(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_wr *wr = &decoder->out->wr;

	wr->flags |= checksum_flags(get(cursor, WQE_MLX5_ETH_CS_FLAGS));
	if (get(cursor, WQE_MLX5_ETH_INSERT_VLAN)) {
		wr->flags |= WQE_VLAN;
		wr->flags |= get(cursor, WQE_MLX5_ETH_INSERT_8021AD) ? WQE_VLAN_8021AD : 0;
		wr->eth.vlan_tag = get(cursor, WQE_MLX5_ETH_VLAN_TAG);
	}
	if (wr->op == WQE_OP_TSO) {
		decode_tso(decoder, WQE_MLX5_ETH_MSS);
	} else {
		decoder->out->control.inline_header = wqe_carried_bytes(cursor).claimed;
		add_inline(decoder);
		if (wr->op == WQE_OP_SEND)
			unsplice_tag(decoder);
	}
	if (decoder->operands)
		decode_extra(decoder);
	if (!on_qp(cursor, WQE_QP_RAW))
		note_ipoib(decoder);
}

static void decode_atomic(struct decoder *decoder)
{
	static const uint32_t positions[2][4] = {
		{ WQE_ATOMIC_SWAP_ADD, WQE_ATOMIC_COMPARE, WQE_ATOMIC_SWAP_MASK,
		  WQE_ATOMIC_COMPARE_MASK },
		{ WQE_MLX5_ATOMIC4_SWAP_ADD, WQE_MLX5_ATOMIC4_COMPARE, WQE_MLX5_ATOMIC4_SWAP_MASK,
		  WQE_MLX5_ATOMIC4_COMPARE_MASK },
	};
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_atomic *atomic = &decoder->out->wr.atomic;
	uint32_t size = wqe_operand_size(cursor);
	const uint32_t *at = positions[size == 4];
	uint32_t op = op_of(cursor);

	if (op_in(op, WQE_OPS_MASKED_ATOMIC))
		atomic->size = size;
	if (size != 4 && size != 8) {
		decoder->inexpressible = true;
	} else if (op == WQE_OP_FETCH_ADD || op == WQE_OP_MASKED_FETCH_ADD) {
		atomic->add = get(cursor, at[0]);
		atomic->boundary = op == WQE_OP_FETCH_ADD ? 0 : get(cursor, at[1]);
	} else {
		atomic->swap = get(cursor, at[0]);
		atomic->compare = get(cursor, at[1]);
		atomic->swap_mask = op == WQE_OP_CMP_SWAP ? 0 : get(cursor, at[2]);
		atomic->compare_mask = op == WQE_OP_CMP_SWAP ? 0 : get(cursor, at[3]);
	}
}

static void decode_segment(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_wr *wr = &decoder->out->wr;

	switch (cursor->segment.type) {
	case WQE_SEGMENT_XRC:
		wr->srqn = get(cursor, WQE_MLX5_XRC_SRQN);
		break;
	case WQE_SEGMENT_DATAGRAM:
		if (wr->op != WQE_OP_NOP)
			wqe_decode_datagram(decoder->out, cursor);
		break;
	case WQE_SEGMENT_ETH:
		decode_eth(decoder);
		break;
	case WQE_SEGMENT_LSO:
		decode_tso(decoder, WQE_MLX4_LSO_MSS);
		break;
	case WQE_SEGMENT_RADDR:
		wr->remote.addr = get(cursor, WQE_RADDR_ADDR);
		wr->remote.rkey = get(cursor, WQE_RADDR_RKEY);
		break;
	case WQE_SEGMENT_ATOMIC:
		decode_atomic(decoder);
		break;
	case WQE_SEGMENT_INLINE:
		add_inline(decoder);
		break;
	case WQE_SEGMENT_DATA:
		if (cursor->tail == TAIL_TRANSLATIONS)
			wqe_decode_memory(decoder->out, cursor);
		else
			add_pointer(decoder);
		break;
	default:
		wqe_decode_memory(decoder->out, cursor);
		break;
	}
}

/* mlx4 repeats a raw frame's destination MAC in the control segment: all that shows of it. */
static void recover_frame_head(struct decoder *decoder)
{
	const uint32_t high = WQE_FIELD_SIZE(WQE_MLX4_CTRL_MAC_HIGH);
	const struct wqe_view *view = decoder->cursor.view;
	struct wqe_decoded *out = decoder->out;
	uint32_t known = out->wr.num_pieces ? out->pieces[0].length : 0;
	uint8_t *mac = out->data + decoder->copied;

	if (out->wr.op != WQE_OP_SEND || !out->wr.num_sge || known >= WQE_MAC_SIZE)
		return;
	wqe_view_read(view, WQE_FIELD_OFFSET(WQE_MLX4_CTRL_MAC_HIGH), mac, high);
	wqe_view_read(view, WQE_FIELD_OFFSET(WQE_CTRL_IMM), mac + high, WQE_MAC_SIZE - high);
	out->wr.eth.head = mac + known;
	out->wr.eth.head_length = WQE_MAC_SIZE - known;
}

static void start_request(struct decoder *decoder)
{
	struct wqe_decoded *out = decoder->out;
	struct wqe_operands *operands = decoder->operands;
	uint32_t op = request_op(decoder);

	out->control.has_request =
		op != NO_OP && (operands || !wqe_op_in(op, WQE_OPS_EXTRA | WQE_OP_BIT(DUMP)));
	if (!out->control.has_request)
		return;
	out->wr.op = op;
	out->wr.bind = op == WQE_OP_BIND_MW ? &out->bind : NULL;
	out->wr.reg = op == WQE_OP_REG_MR ? &out->reg : NULL;
	if (!operands || !wqe_op_in(op, WQE_OPS_EXTRA))
		return;
	out->wr.extra = &operands->extra;
	if (op == WQE_OP_CONFIGURE_KEY)
		operands->extra.config = &operands->config;
	else if (op == WQE_OP_UPDATE_KEY || op == WQE_OP_REVOKE_KEY)
		operands->extra.update = &operands->update;
}

/* Whether the request is a UMR that has its operands in `extra`. */
static bool is_key_request(const struct decoder *decoder)
{
	return decoder->cursor.tail == TAIL_TRANSLATIONS && decoder->out->wr.extra;
}

static int finish(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_decoded *out = decoder->out;

	if (cursor->view->entry == WQE_ENTRY_SEND) {
		if (!cursor->opcode || !out->control.ds || lacks_segment(cursor))
			decoder->malformed = true;
		if (cursor->tail == TAIL_PAYLOAD && on_mlx_qp(cursor) &&
		    wqe_decode_mlx(out, cursor))
			decoder->malformed = true;
		if (on_mlx4(cursor) && on_qp(cursor, WQE_QP_RAW))
			recover_frame_head(decoder);
		if (is_key_request(decoder))
			wqe_finish_key(decoder);
	}
	if (cursor->held < cursor->size)
		return WQE_ERR_TRUNCATED;
	if (decoder->malformed)
		return WQE_ERR_MALFORMED;
	return decoder->inexpressible || !out->control.has_request ? WQE_ERR_UNSUPPORTED : 0;
}

static int decode(struct wqe_decoded *decoded, struct wqe_operands *operands,
		  const struct wqe_view *view)
{
	struct decoder decoder = { .out = decoded, .operands = operands };
	const struct wqe_cursor *cursor = &decoder.cursor;
	const struct wqe_segment *segment;
	int err = wqe_cursor_init(&decoder.cursor, view);

	WQE_MEMSET(decoded, 0, offsetof(struct wqe_decoded, pieces));
	if (err || view->entry == WQE_ENTRY_CQE)
		return err ? err : WQE_ERR_INVALID;

	start_request(&decoder);
	while ((segment = wqe_next_segment(&decoder.cursor))) {
		if (segment->needed > segment->size || cursor->layout == LAYOUT_EXCESS ||
		    cursor->layout == LAYOUT_MLX4_STAMPED)
			decoder.malformed = true;
		if (segment->type == WQE_SEGMENT_CTRL)
			decode_ctrl(&decoder);
		else if (!decoded->control.has_request)
			continue;
		else if (is_key_request(&decoder))
			wqe_decode_key(&decoder);
		else if (cursor->tail == TAIL_UNUSED)
			wqe_decode_local(&decoder);
		else
			decode_segment(&decoder);
	}
	return finish(&decoder);
}

int wqe_decode_all(struct wqe_decoded *decoded, struct wqe_operands *operands,
		   const struct wqe_view *view)
{
	WQE_MEMSET(operands, 0, offsetof(struct wqe_operands, interleaved));
	return decode(decoded, operands, view);
}

int wqe_decode(struct wqe_decoded *decoded, const struct wqe_view *view)
{
	const int err = decode(decoded, NULL, view);

	if (decoded->wr.flags & WQE_FENCE_READS)
		decoded->wr.flags |= WQE_FENCE;
	decoded->wr.flags &= ~(uint32_t)WQE_MODE_FLAGS;
	return err;
}
