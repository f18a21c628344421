// SPDX-License-Identifier: MIT
/* libFuzzer target: any bytes through any view, checking what <wqe/decode.h> promises. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <wqe/decode.h>
#include <wqe/internal/op.h>

#include "promise.h"

/* An input is these bytes, which choose the view, and then the entry. */
enum { AT_KIND, AT_FLAGS, AT_START, AT_NUMBER, PREFIX_SIZE };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct wqe_view choose_view(const uint8_t *data, size_t size)
{
	struct wqe_view view = {
		.bytes = data + PREFIX_SIZE,
		.length = size - PREFIX_SIZE,
		.start = data[AT_START] * (size_t)WQE_UNIT,
		.family = data[AT_KIND] & 1 ? WQE_MLX5 : WQE_MLX4,
		.link = data[AT_KIND] >> 1 & 1,
		.qp_type = data[AT_KIND] >> 2 & 7,
		.entry = data[AT_KIND] >> 5 < 4 ? WQE_ENTRY_SEND : data[AT_KIND] >> 5 & 3,
		.flags = data[AT_FLAGS] | (data[AT_NUMBER] & 1 ? WQE_VIEW_ONE_BLOCK : 0),
		.qpn = data[AT_NUMBER],
		.index = data[AT_NUMBER],
		.depth = 64,
	};

	if (view.flags & WQE_VIEW_RING) {
		view.bytes = data + PREFIX_SIZE + view.length % WQE_BLOCK;
		view.length -= view.length % WQE_BLOCK;
	}
	return view;
}

static void check_walk(const struct wqe_view *view)
{
	const struct wqe_segment *segment;
	struct wqe_cursor cursor;
	struct wqe_segment found;
	struct wqe_field field;
	uint32_t end = 0;
	uint8_t byte;

	wqe_cursor_init(&cursor, view);
	while ((segment = wqe_next_segment(&cursor))) {
		PROMISE(segment->offset == end && segment->size && segment->size % WQE_UNIT == 0);
		PROMISE(segment->present <= segment->size && segment->size <= segment->needed);
		PROMISE(wqe_view_read(view, end + segment->present - 1, &byte, 1) == 1);
		end += segment->size;
		while (wqe_next_field(&cursor, &field))
			PROMISE(field.offset >= segment->offset &&
				field.offset + field.size <= segment->offset + segment->present);
	}
	PROMISE(end <= wqe_view_size(view));
	if (wqe_find_byte(view, view->qpn, 0xff, &found, &field))
		PROMISE(field.offset <= view->qpn && view->qpn < field.offset + field.size);
}

static void check_inside(const struct wqe_decoded *decoded, const void *data, size_t length)
{
	const uint8_t *bytes = data;

	PROMISE(!length || (bytes >= decoded->data &&
			    bytes + length <= decoded->data + sizeof(decoded->data)));
}

/* Even on failure, what the operation needs is there. */
static void check_operands(const struct wqe_wr *wr)
{
	const struct wqe_key_config *config;

	if (!wqe_op_in(wr->op, WQE_OPS_EXTRA))
		return;
	PROMISE(wr->extra);
	if (wr->op == WQE_OP_UPDATE_KEY || wr->op == WQE_OP_REVOKE_KEY)
		PROMISE(wr->extra->update);
	if (wr->op != WQE_OP_CONFIGURE_KEY)
		return;
	config = wr->extra->config;
	PROMISE(config && config->count <= WQE_MAX_DS);
	PROMISE(!!config->list + !!config->interleaved == !!config->count);
}

static void check_decode(const struct wqe_view *view)
{
	static struct wqe_decoded decoded;
	static struct wqe_operands operands;
	const struct wqe_wr *wr = &decoded.wr;
	int err;

	wqe_decode(&decoded, view);
	PROMISE(!wr->extra && !wqe_op_in(wr->op, WQE_OPS_EXTRA | WQE_OP_BIT(DUMP)));
	err = wqe_decode_all(&decoded, &operands, view);
	check_operands(wr);
	PROMISE(wr->num_sge <= WQE_DECODED_MAX_SGE && wr->num_pieces <= WQE_MAX_DS);
	for (uint32_t i = 0; i < wr->num_pieces; i++)
		check_inside(&decoded, wr->pieces[i].data, wr->pieces[i].length);
	check_inside(&decoded, wr->tso.header, wr->tso.header_length);
	check_inside(&decoded, wr->eth.head, wr->eth.head_length);
	/* What the decoder cannot read, the linter can explain. */
	if (err == WQE_ERR_MALFORMED || err == WQE_ERR_TRUNCATED)
		PROMISE(wqe_lint(view, NULL, 0) > 0);
}

static void check_cqe(const struct wqe_view *view)
{
	const uint8_t *bytes = view->bytes;
	struct wqe_decoded_cqe cqe;
	struct wqe_event event;
	const uint8_t *payload;

	if (!wqe_decode_event(&cqe, &event, view))
		PROMISE(!event.kind || wqe_event_meaning(event.kind));
	payload = cqe.completion.payload;
	PROMISE(!payload || (payload >= bytes &&
			     payload + cqe.completion.payload_length <= bytes + view->length));
}

static void check_print(const struct wqe_view *view)
{
	char text[200];
	size_t length = wqe_print(text, sizeof(text), view);

	PROMISE(strlen(text) == (length < sizeof(text) ? length : sizeof(text) - 1));
	for (const char *c = text; *c; c++)
		PROMISE(*c == '\n' || (*c >= ' ' && *c <= '~'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wqe_view view;

	if (size < PREFIX_SIZE)
		return 0;
	view = choose_view(data, size);
	check_walk(&view);
	check_decode(&view);
	check_cqe(&view);
	check_print(&view);
	if (data[AT_NUMBER] % 4 == 0 && !wqe_guess(&view, data[AT_NUMBER] >> 2 & 7))
		PROMISE(wqe_lint(&view, NULL, 0) <= 1);
	return 0;
}
