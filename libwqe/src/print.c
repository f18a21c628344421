// SPDX-License-Identifier: MIT
/* Entries and fields as text, into the caller's buffer and without a C library. */
#include "decode/walk.h"

enum { MAX_PRINTED_PROBLEMS = 8, GID_GROUPS = 8 };

struct text {
	char *buffer;
	size_t size;
	size_t length; /* goes on counting when the buffer is full */
};

static void put_char(struct text *text, char c)
{
	if (text->length + 1 < text->size)
		text->buffer[text->length] = c;
	text->length++;
}

static void put(struct text *text, const char *string)
{
	while (*string)
		put_char(text, *string++);
}

static size_t terminate(struct text *text)
{
	if (text->size)
		text->buffer[text->length < text->size ? text->length : text->size - 1] = '\0';
	return text->length;
}

static void put_hex(struct text *text, uint64_t value, uint32_t digits)
{
	while (digits < 16 && value >> 4 * digits)
		digits++;
	while (digits--)
		put_char(text, "0123456789abcdef"[value >> 4 * digits & 0xf]);
}

/* 32 bits, because a wider division needs a run-time library on 32-bit CPUs. */
static void put_decimal(struct text *text, uint32_t value)
{
	uint32_t power = 1;

	while (value / power >= 10)
		power *= 10;
	for (; power; power /= 10)
		put_char(text, (char)('0' + value / power % 10));
}

static void put_bytes(struct text *text, const struct wqe_view *view, const struct wqe_field *field,
		      const char *separator)
{
	uint8_t byte;

	for (uint32_t i = 0; i < field->size && wqe_view_read(view, field->offset + i, &byte, 1);
	     i++) {
		put(text, i ? separator : "");
		put_hex(text, byte, 2);
	}
}

/* In the form of RFC 5952: the first longest run of two or more zero groups becomes "::". */
static void put_ipv6(struct text *text, const uint8_t *gid)
{
	uint32_t run = 0, gap = GID_GROUPS, gap_length = 1;

	for (uint32_t i = 0; i < GID_GROUPS; i++) {
		run = wqe_get(gid + 2 * i, WQE_BYTES(0, 2)) ? 0 : run + 1;
		if (run > gap_length) {
			gap = i + 1 - run;
			gap_length = run;
		}
	}
	for (uint32_t i = 0; i < GID_GROUPS; i++) {
		if (i == gap) {
			put(text, "::");
			i += gap_length - 1;
			continue;
		}
		put(text, i && i != gap + gap_length ? ":" : "");
		put_hex(text, wqe_get(gid + 2 * i, WQE_BYTES(0, 2)), 1);
	}
}

static void put_gid(struct text *text, const struct wqe_view *view, uint32_t offset)
{
	uint8_t gid[2 * GID_GROUPS] = { 0 };

	wqe_view_read(view, offset, gid, sizeof(gid));
	if (!wqe_gid_is_ipv4(gid)) {
		put_ipv6(text, gid);
		return;
	}
	for (uint32_t i = 12; i < sizeof(gid); i++) {
		put(text, i == 12 ? "::ffff:" : ".");
		put_decimal(text, gid[i]);
	}
}

static void put_value(struct text *text, const struct wqe_view *view, const struct wqe_field *field)
{
	if (field->format == WQE_FORMAT_GID) {
		put_gid(text, view, field->offset);
	} else if (field->format == WQE_FORMAT_MAC || field->format == WQE_FORMAT_BYTES) {
		put_bytes(text, view, field, field->format == WQE_FORMAT_MAC ? ":" : "");
	} else if (field->format == WQE_FORMAT_DECIMAL && field->value <= ~0U) {
		put_decimal(text, field->value);
	} else {
		put(text, "0x");
		put_hex(text, field->value, 1);
	}
	if (field->meaning) {
		put(text, " (");
		put(text, field->meaning);
		put(text, ")");
	}
}

size_t wqe_print_field(char *buffer, size_t size, const struct wqe_view *view,
		       const struct wqe_field *field)
{
	struct text text = { buffer, size, 0 };

	put_value(&text, view, field);
	return terminate(&text);
}

static void put_heading(struct text *text, const struct wqe_cursor *cursor)
{
	static const char *const entries[] = {
		[WQE_ENTRY_SEND] = "send WQE",
		[WQE_ENTRY_RECV] = "receive WQE",
		[WQE_ENTRY_SRQ] = "SRQ WQE",
		[WQE_ENTRY_CQE] = "CQE",
	};
	const struct wqe_view *view = cursor->view;

	put(text, on_mlx4(cursor) ? "mlx4 " : "mlx5 ");
	put(text, entries[view->entry]);
	if (view->entry == WQE_ENTRY_SEND) {
		put(text, ", ");
		put(text, wqe_qp_type_name(view->qp_type));
		put(text, " QP");
	}
	put(text, ", ");
	put_decimal(text, cursor->size);
	put(text, " bytes\n");
}

/* A flag shows as its name if it is set, and not at all if it is clear. */
static void put_segment(struct text *text, struct wqe_cursor *cursor)
{
	const char *separator = ": ";
	struct wqe_field field;

	put(text, "  +");
	put_decimal(text, cursor->segment.offset);
	put(text, " ");
	put(text, cursor->segment.name);
	while (wqe_next_field(cursor, &field)) {
		if (field.width == 1 && !field.value)
			continue;
		put(text, separator);
		put(text, field.name);
		separator = ", ";
		if (field.width > 1) {
			put(text, " ");
			put_value(text, cursor->view, &field);
		}
	}
	put(text, "\n");
}

static void put_problems(struct text *text, const struct wqe_view *view)
{
	struct wqe_problem problems[MAX_PRINTED_PROBLEMS];
	uint32_t count = wqe_lint(view, problems, MAX_PRINTED_PROBLEMS);

	for (uint32_t i = 0; i < wqe_min(count, MAX_PRINTED_PROBLEMS); i++) {
		put(text, "  ");
		put(text, wqe_rule_name(problems[i].rule));
		put(text, " at byte ");
		put_decimal(text, problems[i].offset);
		put(text, ": ");
		put(text, problems[i].text);
		put(text, "\n");
	}
	if (count > MAX_PRINTED_PROBLEMS) {
		put(text, "  and ");
		put_decimal(text, count - MAX_PRINTED_PROBLEMS);
		put(text, " more\n");
	}
}

static void put_explanation(struct text *text, const struct wqe_view *view)
{
	struct wqe_evidence evidence;
	struct wqe_decoded_cqe cqe;
	struct wqe_event event;

	if (wqe_decode_event(&cqe, &event, view))
		return;
	if (event.kind) {
		put(text, "  ");
		put(text, wqe_event_meaning(event.kind));
		put(text, "\n");
	}
	if (!cqe.error)
		return;
	evidence = wqe_vendor_evidence(view->family, cqe.completion.syndrome,
				       cqe.completion.vendor_err,
				       view->family == WQE_MLX5 ? cqe.hw_err_synd : -1);
	put(text, "  ");
	put(text, wqe_status_meaning(cqe.completion.status));
	put(text, "\n");
	if (evidence.text) {
		put(text, "  vendor syndrome: ");
		put(text, evidence.text);
		put(text, " (");
		put(text, evidence.basis);
		put(text, ")\n");
	}
}

size_t wqe_print(char *buffer, size_t size, const struct wqe_view *view)
{
	struct text text = { buffer, size, 0 };
	struct wqe_cursor cursor;

	if (!wqe_cursor_init(&cursor, view))
		put_heading(&text, &cursor);
	while (wqe_next_segment(&cursor))
		put_segment(&text, &cursor);
	put_problems(&text, view);
	if (view->entry == WQE_ENTRY_CQE)
		put_explanation(&text, view);
	return terminate(&text);
}
