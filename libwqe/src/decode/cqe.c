// SPDX-License-Identifier: MIT
/* A CQE from a dump: its completion, and the raw fields that a completion leaves out. */
#include "../../wqe/mlx4/cqe.h"
#include "../../wqe/internal/mlx5/recv/event.h"
#include "../../wqe/internal/mlx5/recv/striding.h"
#include "../../wqe/mlx5/cqe.h"
#include "layouts.h"

struct cqe_opcode {
	const char *name;
	uint32_t conditions;
};

static const struct cqe_opcode mlx5_opcodes[WQE_FIELD_MAX(WQE_MLX5_CQE_OPCODE) + 1] = {
	[WQE_MLX5_CQE_REQ] = { "REQ", IF_SEND | IF_SUCCESS },
	[WQE_MLX5_CQE_RESP_WRITE_IMM] = { "RESP_WRITE_IMM", IF_RECV | IF_SUCCESS },
	[WQE_MLX5_CQE_RESP_SEND] = { "RESP_SEND", IF_RECV | IF_SUCCESS },
	[WQE_MLX5_CQE_RESP_SEND_IMM] = { "RESP_SEND_IMM", IF_RECV | IF_SUCCESS },
	[WQE_MLX5_CQE_RESP_SEND_INV] = { "RESP_SEND_INV", IF_RECV | IF_SUCCESS },
	[WQE_MLX5_CQE_RESIZE] = { "RESIZE", 0 },
	[WQE_MLX5_CQE_NO_PACKET] = { "NO_PACKET", 0 },
	[WQE_MLX5_CQE_SIG_ERR] = { "SIG_ERR", 0 },
	[WQE_MLX5_CQE_REQ_ERR] = { "REQ_ERR", IF_SEND | IF_ERROR },
	[WQE_MLX5_CQE_RESP_ERR] = { "RESP_ERR", IF_RECV | IF_ERROR },
	[WQE_MLX5_CQE_INVALID] = { "INVALID", 0 },
};

/* On the send side, mlx4's CQE opcode is that of the WQE. */
static struct cqe_opcode mlx4_opcode(const struct wqe_cursor *cursor)
{
	uint32_t number = get_at(cursor, 0, WQE_MLX4_CQE_OPCODE);
	bool is_send = get_at(cursor, 0, WQE_MLX4_CQE_IS_SEND);

	if (number == WQE_MLX4_CQE_OPCODE_ERROR)
		return (struct cqe_opcode){ "ERROR", IF_ERROR | (is_send ? IF_SEND : IF_RECV) };
	if (number == WQE_MLX4_CQE_OPCODE_RESIZE)
		return (struct cqe_opcode){ "RESIZE", 0 };
	if (is_send)
		return (struct cqe_opcode){ wqe_opcode_name(WQE_MLX4, number),
					    IF_SEND | IF_SUCCESS };
	if (number <= WQE_RECV_OPCODE_SEND_INVAL)
		return mlx5_opcodes[WQE_MLX5_CQE_RESP_WRITE_IMM + number];
	return (struct cqe_opcode){ NULL, 0 };
}

/* The opcode is in the last byte, so nothing that depends on it is known of a truncated CQE. */
static struct cqe_opcode opcode_of(const struct wqe_cursor *cursor)
{
	if (cursor->held < cursor->size)
		return (struct cqe_opcode){ NULL, 0 };
	if (on_mlx4(cursor))
		return mlx4_opcode(cursor);
	return mlx5_opcodes[get_at(cursor, 0, WQE_MLX5_CQE_OPCODE)];
}

const char *wqe_cqe_opcode_name(const struct wqe_cursor *cursor)
{
	return opcode_of(cursor).name;
}

/* mlx5 marks a frame's CQE. Payload or mini CQEs may stand where the packet's fields would. */
static uint32_t frame_conditions(const struct wqe_cursor *cursor, bool striding)
{
	uint32_t format;

	if (on_mlx4(cursor))
		return on_qp(cursor, WQE_QP_RAW) ? IF_FRAME : 0;
	format = get_at(cursor, 0, WQE_MLX5_CQE_FORMAT);
	if (format == WQE_MLX5_FORMAT_PAYLOAD_32 || format == WQE_MLX5_FORMAT_COMPRESSED ||
	    !(striding || on_qp(cursor, WQE_QP_RAW) || get_at(cursor, 0, WQE_MLX5_CQE_L2_OK)))
		return 0;
	return IF_FRAME | (get_at(cursor, 0, WQE_MLX5_CQE_LRO_SEGMENTS) > 1 ? IF_LRO : 0);
}

/* Of a whole CQE, which a view holds in one piece. A frame's queue matches no tags. */
static uint32_t event_conditions(const struct wqe_cursor *cursor)
{
	uint32_t kind;

	if (on_mlx4(cursor) || cursor->held < cursor->size)
		return 0;
	if (get_at(cursor, 0, WQE_MLX5_CQE_OPCODE) == WQE_MLX5_CQE_SIG_ERR)
		return IF_BAD_BLOCK;
	kind = wqe_mlx5_tag_event(byte_at(cursor->view, 0));
	if (!kind || on_qp(cursor, WQE_QP_RAW) || cursor->view->flags & WQE_VIEW_STRIDING ||
	    get_at(cursor, 0, WQE_MLX5_CQE_FORMAT) == WQE_MLX5_FORMAT_COMPRESSED)
		return 0;
	if (kind == WQE_EVENT_TAG_DATA || kind == WQE_EVENT_TAG_CANCELLED)
		return IF_TAG_EVENT | IF_MATCH;
	if (wqe_mlx5_is_match(kind))
		return IF_TAG_EVENT | IF_MATCH | IF_MATCH_HEADER;
	if (kind < WQE_EVENT_TAG_ADDED || kind > WQE_EVENT_TAG_SYNCED)
		return IF_TAG_EVENT;
	return IF_TAG_EVENT | IF_TAG_LIST | (kind == WQE_EVENT_TAG_REMOVED ? IF_TAG_REMOVE : 0);
}

uint32_t wqe_cqe_conditions(const struct wqe_cursor *cursor)
{
	const uint32_t facts = opcode_of(cursor).conditions | event_conditions(cursor);
	const bool striding = cursor->view->flags & WQE_VIEW_STRIDING && facts & IF_RECV;

	return facts | (striding ? IF_STRIDING : 0) |
	       (facts == (IF_RECV | IF_SUCCESS) ? frame_conditions(cursor, striding) : 0);
}

static int decode_mlx4(struct wqe_decoded_cqe *cqe, const struct wqe_view *view)
{
	const uint8_t *bytes = byte_at(view, 0);

	cqe->cqe_opcode = wqe_get(bytes, WQE_MLX4_CQE_OPCODE);
	cqe->owner = wqe_get(bytes, WQE_MLX4_CQE_OWNER);
	cqe->has_wqe_opcode &= !cqe->error;
	cqe->wqe_opcode = cqe->has_wqe_opcode ? cqe->cqe_opcode : 0;
	return wqe_mlx4_cqe_parse(bytes, WQE_MLX4_CQE_SIZE, view->link,
				  view->flags & WQE_VIEW_TIMESTAMPS ? WQE_QUEUE_TIMESTAMPS : 0,
				  &cqe->completion);
}

static int decode_mlx5(struct wqe_decoded_cqe *cqe, const struct wqe_view *view)
{
	size_t before = view->start >= WQE_MLX5_CQE_SIZE ? WQE_MLX5_CQE_SIZE : 0;
	const uint8_t *bytes = byte_at(view, 0);
	int err;

	cqe->cqe_opcode = wqe_get(bytes, WQE_MLX5_CQE_OPCODE);
	cqe->owner = wqe_get(bytes, WQE_MLX5_CQE_OWNER);
	cqe->format = wqe_get(bytes, WQE_MLX5_CQE_FORMAT);
	cqe->signature = wqe_get(bytes, WQE_MLX5_CQE_SIGNATURE);
	cqe->wqe_opcode = cqe->has_wqe_opcode ? wqe_get(bytes, WQE_MLX5_CQE_WQE_OPCODE) : 0;
	if (cqe->error) {
		cqe->hw_err_synd = wqe_get(bytes, WQE_MLX5_CQE_HW_SYNDROME);
		cqe->hw_synd_type = wqe_get(bytes, WQE_MLX5_CQE_HW_SYNDROME_TYPE);
	}
	err = wqe_mlx5_cqe_parse(bytes - before, before + WQE_MLX5_CQE_SIZE, &cqe->completion);
	if (err || !(view->flags & WQE_VIEW_STRIDING) ||
	    !(cqe->completion.flags & WQE_COMPLETION_RECV))
		return err;
	return wqe_mlx5_cqe_any_strides(bytes, &cqe->completion) ? 0 : WQE_ERR_MALFORMED;
}

int wqe_decode_cqe(struct wqe_decoded_cqe *cqe, const struct wqe_view *view)
{
	struct wqe_view as_cqe = *view;
	struct wqe_cursor cursor;
	struct cqe_opcode opcode;
	int err;

	WQE_MEMSET(cqe, 0, sizeof(*cqe));
	as_cqe.entry = WQE_ENTRY_CQE;
	err = wqe_cursor_init(&cursor, &as_cqe);
	if (err || cursor.held < cursor.size)
		return err ? err : WQE_ERR_TRUNCATED;

	opcode = opcode_of(&cursor);
	cqe->error = opcode.conditions & IF_ERROR;
	cqe->has_wqe_opcode = opcode.conditions & IF_SEND;
	err = on_mlx4(&cursor) ? decode_mlx4(cqe, view) : decode_mlx5(cqe, view);
	if (err || !opcode.name)
		return err ? err : WQE_ERR_MALFORMED;
	return opcode.conditions ? 0 : WQE_ERR_UNSUPPORTED;
}

int wqe_decode_event(struct wqe_decoded_cqe *cqe, struct wqe_event *event,
		     const struct wqe_view *view)
{
	const int err = wqe_decode_cqe(cqe, view);
	struct wqe_view as_cqe = *view;
	struct wqe_cursor cursor;

	WQE_MEMSET(event, 0, sizeof(*event));
	as_cqe.entry = WQE_ENTRY_CQE;
	if ((err && err != WQE_ERR_UNSUPPORTED) || wqe_cursor_init(&cursor, &as_cqe) ||
	    !event_conditions(&cursor))
		return err;
	wqe_mlx5_read_event(byte_at(view, 0), &cqe->completion, event);
	return wqe_event_name(event->kind) ? 0 : WQE_ERR_UNSUPPORTED;
}
