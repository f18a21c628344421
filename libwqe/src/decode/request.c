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
		wqe_decode_eth(decoder);
		break;
	case WQE_SEGMENT_LSO:
		wqe_decode_tso(decoder, WQE_MLX4_LSO_MSS);
		break;
	case WQE_SEGMENT_RADDR:
		wr->remote.addr = get(cursor, WQE_RADDR_ADDR);
		wr->remote.rkey = get(cursor, WQE_RADDR_RKEY);
		break;
	case WQE_SEGMENT_ATOMIC:
		decode_atomic(decoder);
		break;
	case WQE_SEGMENT_INLINE:
		wqe_decode_inline(decoder);
		break;
	case WQE_SEGMENT_DATA:
		if (cursor->tail == TAIL_TRANSLATIONS)
			wqe_decode_memory(decoder->out, cursor);
		else
			wqe_decode_pointer(decoder);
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
