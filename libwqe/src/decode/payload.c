// SPDX-License-Identifier: MIT
/* A request's payload: its data and inline segments, and the headers and offloads of a frame. */
#include "../../wqe/internal/send/check.h"
#include "mlx.h"
#include "parts.h"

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

void wqe_decode_inline(struct decoder *decoder)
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

void wqe_decode_pointer(struct decoder *decoder)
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

void wqe_decode_tso(struct decoder *decoder, uint32_t mss_field)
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

void wqe_decode_eth(struct decoder *decoder)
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
		wqe_decode_tso(decoder, WQE_MLX5_ETH_MSS);
	} else {
		decoder->out->control.inline_header = wqe_carried_bytes(cursor).claimed;
		wqe_decode_inline(decoder);
		if (wr->op == WQE_OP_SEND)
			unsplice_tag(decoder);
	}
	if (decoder->operands)
		decode_extra(decoder);
	if (!on_qp(cursor, WQE_QP_RAW))
		note_ipoib(decoder);
}
