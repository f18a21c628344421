// SPDX-License-Identifier: MIT
/* Drawing a WQE: each segment in its colour, its bytes beside its fields, differences marked. */
#include "rig/report/html_wqe.h"

#include <string.h>

#include "util/text.h"

#define WORD_SIZE 4
/* Of a long segment, these rows are shown at each end, and any that differ. */
#define EDGE_ROWS 2
#define VALUE_SIZE 96

static const char *const colours[WQE_SEGMENT_BSF + 1] = {
	[WQE_SEGMENT_CTRL] = "ctrl",	 [WQE_SEGMENT_XRC] = "dest",
	[WQE_SEGMENT_DATAGRAM] = "dest", [WQE_SEGMENT_ETH] = "dest",
	[WQE_SEGMENT_LSO] = "dest",	 [WQE_SEGMENT_RADDR] = "raddr",
	[WQE_SEGMENT_ATOMIC] = "op",	 [WQE_SEGMENT_BIND] = "op",
	[WQE_SEGMENT_LOCAL_INV] = "op",	 [WQE_SEGMENT_UMR_CTRL] = "op",
	[WQE_SEGMENT_MKEY] = "raddr",	 [WQE_SEGMENT_DATA] = "data",
	[WQE_SEGMENT_KLM] = "data",	 [WQE_SEGMENT_INLINE] = "inline",
};

static bool differs(const struct rig_drawing *drawing, uint32_t start, uint32_t size)
{
	for (uint32_t i = start; drawing->reference_length && i < start + size; i++)
		if (i >= drawing->reference_length || drawing->bytes[i] != drawing->reference[i])
			return true;
	return false;
}

/* mlx4 and mlx5 alike keep fields that share a byte, so the bits must be looked at. */
static bool field_differs(const struct rig_drawing *drawing, const struct wqe_field *field)
{
	uint64_t changed = 0;

	if (field->size > sizeof(changed) || !field->width ||
	    field->offset + field->size > drawing->reference_length)
		return differs(drawing, field->offset, field->size);
	for (uint32_t i = field->offset; i < field->offset + field->size; i++)
		changed = changed << 8 | (drawing->bytes[i] ^ drawing->reference[i]);
	return changed >> field->shift << (64 - field->width);
}

static bool is_suspect(const struct rig_drawing *drawing, const struct wqe_segment *segment,
		       const struct wqe_field *field)
{
	return drawing->suspect && !strcmp(drawing->suspect, segment->name) &&
	       field->offset == segment->offset + drawing->suspect_offset;
}

static void write_bytes(FILE *out, const struct rig_drawing *drawing, uint32_t start,
			bool reference)
{
	for (uint32_t i = start; i < start + WQE_UNIT; i++) {
		bool marked = differs(drawing, i, 1);

		fputs(i % WORD_SIZE ? "" : " ", out);
		fputs(marked ? "<mark>" : "", out);
		if (reference && i < drawing->reference_length)
			fprintf(out, "%02x", drawing->reference[i]);
		else if (!reference && drawing->defined[i])
			fprintf(out, "%02x", drawing->bytes[i]);
		else
			fputs("..", out);
		fputs(marked ? "</mark>" : "", out);
	}
}

static void write_rows(FILE *out, const struct rig_drawing *drawing,
		       const struct wqe_segment *segment)
{
	uint32_t rows = segment->present / WQE_UNIT;
	bool left_out = false;

	for (uint32_t row = 0; row < rows; row++) {
		uint32_t start = segment->offset + row * WQE_UNIT;
		bool wrong = differs(drawing, start, WQE_UNIT);
		bool inner = rows > 2 * EDGE_ROWS + 1 && row >= EDGE_ROWS && row + EDGE_ROWS < rows;

		if (inner && !wrong) {
			fputs(left_out ? "" : "<i>   &#8942;</i>\n", out);
			left_out = true;
			continue;
		}
		left_out = false;
		fprintf(out, "<i>%4u</i>", start);
		write_bytes(out, drawing, start, false);
		if (wrong) {
			fputs("\n<i>want</i>", out);
			write_bytes(out, drawing, start, true);
		}
		fputc('\n', out);
	}
}

static void write_fields(FILE *out, const struct rig_drawing *drawing, struct wqe_cursor *cursor,
			 const struct wqe_view *view, const struct wqe_segment *segment)
{
	char value[VALUE_SIZE];
	struct wqe_field field;

	while (wqe_next_field(cursor, &field)) {
		bool marked =
			field_differs(drawing, &field) || is_suspect(drawing, segment, &field);

		/* Flags that are off would bury the few that are on. */
		if (!marked &&
		    (field.format == WQE_FORMAT_BYTES || (field.width == 1 && !field.value)))
			continue;
		value[0] = '\0';
		if (field.format != WQE_FORMAT_BYTES)
			wqe_print_field(value, sizeof(value), view, &field);
		fprintf(out, "<%s><i>%s</i> ", marked ? "mark" : "span", field.name);
		text_print_markup(out, value);
		fprintf(out, "</%s> ", marked ? "mark" : "span");
	}
}

void rig_html_wqe(FILE *out, const struct rig_drawing *drawing)
{
	const struct wqe_segment *segment;
	struct wqe_cursor cursor;

	wqe_cursor_init(&cursor, &drawing->view);
	while ((segment = wqe_next_segment(&cursor))) {
		fprintf(out, "<div class=\"seg %s\"><b>%s</b><pre>",
			colours[segment->type] ? colours[segment->type] : "other", segment->name);
		write_rows(out, drawing, segment);
		fputs("</pre><p>", out);
		write_fields(out, drawing, &cursor, &drawing->view, segment);
		fputs("</p></div>", out);
	}
}
