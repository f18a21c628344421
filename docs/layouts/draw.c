// SPDX-License-Identifier: MIT
/* The look of the pictures. Every position and name in them comes from the library. */

#include "draw.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <wqe/mlx4.h>

enum {
	ROW_BITS = 64,
	BIT = 11,
	ROW = 26,
	LINE = 18,
	LETTER = 8, /* the width of one, rounded up */
	MARGIN = 12,
	LEFT = 48,
	RIGHT = LEFT + ROW_BITS * BIT,
	WIDTH = RIGHT + 100,
};

static const char unused[] = "#e4e4e4", blue[] = "#cfe2fb", green[] = "#d2efd0",
		  yellow[] = "#fdf0bd", red[] = "#fbd5cf", violet[] = "#e4d8f7";

static const char *colour(enum wqe_segment_type type)
{
	switch (type) {
	case WQE_SEGMENT_CTRL:
	case WQE_SEGMENT_SRQ_NEXT:
		return blue;
	case WQE_SEGMENT_DATA:
	case WQE_SEGMENT_STRIDED:
		return green;
	case WQE_SEGMENT_INLINE:
	case WQE_SEGMENT_BSF:
		return yellow;
	case WQE_SEGMENT_ATOMIC:
	case WQE_SEGMENT_END_OF_LIST:
		return red;
	default:
		return violet;
	}
}

void picture_open(struct picture *picture)
{
	picture->body = open_memstream(&picture->text, &picture->size);
	if (!picture->body)
		err(EXIT_FAILURE, "cannot start a picture");
	picture->y = MARGIN;
}

void picture_save(struct picture *picture, const char *name)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "%s.svg", name);
	file = fclose(picture->body) ? NULL : fopen(path, "w");
	if (!file)
		err(EXIT_FAILURE, "%s", path);
	fprintf(file,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\"\n"
		" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"12\">\n"
		"<!-- Drawn by \"make update-layouts\". -->\n"
		"<style>.box{stroke:#777} .edge{stroke:#111;stroke-width:3} .title{font-size:14px;font-weight:bold}"
		" .middle{text-anchor:middle} .end{text-anchor:end}</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fff\"/>\n%s</svg>\n",
		WIDTH, picture->y, WIDTH, picture->y, picture->text);
	free(picture->text);
	if (fclose(file))
		err(EXIT_FAILURE, "%s", path);
}

/* `y` is the middle of the line. The words are all the library's or this program's own. */
static void text(struct picture *picture, int x, int y, const char *class, const char *words)
{
	fprintf(picture->body, "<text x=\"%d\" y=\"%d\" class=\"%s\">%s</text>\n", x, y + 4, class,
		words);
}

static void number(struct picture *picture, int x, int y, const char *class, uint32_t value)
{
	char digits[16];

	snprintf(digits, sizeof(digits), "%u", value);
	text(picture, x, y, class, digits);
}

static void box(struct picture *picture, int x, int y, int width, int height, const char *fill)
{
	fprintf(picture->body,
		"<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\" class=\"box\"/>\n",
		x, y, width, height, fill);
}

static void heading(struct picture *picture, const char *title)
{
	text(picture, LEFT, picture->y + LINE / 2, "title", title);
	picture->y += ROW;
}

/* The labels that did not fit their boxes, which got a letter each. */
struct key {
	char labels['z' - 'a' + 1][64];
	int count;
};

static void label(struct picture *picture, struct key *key, int x, int y, int width,
		  const char *words)
{
	const char letter[] = { (char)('a' + key->count), 0 };

	if ((int)strlen(words) * LETTER > width) {
		if (*letter > 'z')
			errx(EXIT_FAILURE, "too many narrow fields");
		snprintf(key->labels[key->count++], sizeof(*key->labels), "%s: %s", letter, words);
		words = letter;
	}
	text(picture, x + width / 2, y, "middle", words);
}

static void draw_key(struct picture *picture, const struct key *key)
{
	int x = RIGHT;

	for (int i = 0; i < key->count; i++) {
		const int width = ((int)strlen(key->labels[i]) + 2) * LETTER;

		if (x + width > RIGHT) {
			x = LEFT;
			picture->y += LINE;
		}
		text(picture, x, picture->y - 4, "start", key->labels[i]);
		x += width;
	}
	picture->y += LINE;
}

/* The values that make the WQE what it is; the others are only this example's. */
static bool shows_value(const struct wqe_segment *segment, const struct wqe_field *field)
{
	return !strcmp(field->name, "ds") || !strcmp(field->name, "header_length") ||
	       !strcmp(field->name, "tag_opcode") || !strcmp(field->name, "repeat_opcode") ||
	       (!strcmp(field->name, "opmod") && field->value) ||
	       segment->type == WQE_SEGMENT_INLINE || segment->type == WQE_SEGMENT_END_OF_LIST;
}

static void draw_field(struct picture *picture, struct key *key, const struct wqe_segment *segment,
		       const struct wqe_field *field)
{
	const int end = (int)((field->offset + field->size) * 8 - field->shift);
	int bit = end - (int)field->width;
	char words[48];

	if (!strcmp(field->name, "opcode"))
		snprintf(words, sizeof(words), "%s=%#04x", field->name, (unsigned int)field->value);
	else if (field->format != WQE_FORMAT_BYTES && shows_value(segment, field))
		snprintf(words, sizeof(words), field->format == WQE_FORMAT_HEX ? "%s=%#x" : "%s=%u",
			 field->name, (unsigned int)field->value);
	else
		snprintf(words, sizeof(words), "%s", field->name);

	/* A long field takes the end of one row, some whole rows, and the start of another. */
	while (bit < end) {
		const int column = bit % ROW_BITS, x = LEFT + column * BIT;
		const int y = picture->y + bit / ROW_BITS * ROW;
		const int bits = end - bit < ROW_BITS - column ? end - bit : ROW_BITS - column;
		const int rows = bits == ROW_BITS ? (end - bit) / ROW_BITS : 1;

		box(picture, x, y, bits * BIT, rows * ROW, colour(segment->type));
		label(picture, key, x, y + rows * ROW / 2, bits * BIT, words);
		bit += bits * rows;
	}
}

static int row_of(const struct picture *picture, uint32_t offset)
{
	return picture->y + (int)offset * 8 / ROW_BITS * ROW;
}

void draw_wqe(struct picture *picture, const char *title, const struct wqe_view *view)
{
	const uint32_t size = wqe_view_size(view);
	const struct wqe_segment *segment;
	struct key key = { .count = 0 };
	struct wqe_cursor cursor;
	struct wqe_field field;

	if (wqe_cursor_init(&cursor, view) || wqe_lint(view, NULL, 0))
		errx(EXIT_FAILURE, "%s: the decoder finds fault with this WQE", title);
	heading(picture, title);
	for (int byte = 0; byte < ROW_BITS / 8; byte++)
		number(picture, LEFT + (byte * 8 + 4) * BIT, picture->y + LINE / 2, "middle", byte);
	picture->y += LINE;
	for (uint32_t offset = 0; offset < size; offset += ROW_BITS / 8)
		number(picture, LEFT - LETTER, row_of(picture, offset) + ROW / 2, "end", offset);

	while ((segment = wqe_next_segment(&cursor))) {
		const int top = row_of(picture, segment->offset);
		const int height = row_of(picture, segment->offset + segment->size) - top;

		box(picture, LEFT, top, RIGHT - LEFT, height, unused);
		box(picture, RIGHT + 4, top, 4, height, colour(segment->type));
		text(picture, RIGHT + 14, top + height / 2, "start", segment->name);
		while (wqe_next_field(&cursor, &field))
			draw_field(picture, &key, segment, &field);
	}
	for (uint32_t offset = WQE_BLOCK; offset < size; offset += WQE_BLOCK)
		fprintf(picture->body, "<path d=\"M%d %dH%d\" class=\"edge\"/>\n", MARGIN,
			row_of(picture, offset), RIGHT);
	picture->y = row_of(picture, size);
	draw_key(picture, &key);
}

/* What the adapter makes of the first word of a chunk. Returns the chunk's colour. */
static const char *read_chunk(const uint8_t *slot, uint32_t offset, char *words, size_t room)
{
	if (!offset) {
		snprintf(words, room, "owner=%d ds=%d", (int)wqe_get(slot, WQE_MLX4_CTRL_OWNER),
			 (int)wqe_get(slot, WQE_CTRL_DS));
		return blue;
	}
	if (wqe_get(slot + offset, WQE_DATA_HEADER) == WQE_MLX4_STAMP) {
		snprintf(words, room, "%x", WQE_MLX4_STAMP);
		return red;
	}
	snprintf(words, room, "inline, %d", (int)wqe_get(slot + offset, WQE_DATA_BYTE_COUNT));
	return yellow;
}

void draw_ring(struct picture *picture, const char *title, const uint8_t *ring, uint32_t depth,
	       uint32_t stride, const char *const *notes)
{
	const int chunks = (int)stride / WQE_BLOCK, width = 16 * LETTER;
	char words[32];

	heading(picture, title);
	text(picture, LEFT - LETTER, picture->y + LINE / 2, "end", "slot");
	for (int chunk = 0; chunk < chunks; chunk++) {
		snprintf(words, sizeof(words), "byte %d", chunk * WQE_BLOCK);
		text(picture, LEFT + chunk * width + width / 2, picture->y + LINE / 2, "middle",
		     words);
	}
	picture->y += LINE;
	for (uint32_t slot = 0; slot < depth; slot++, picture->y += ROW) {
		const int middle = picture->y + ROW / 2;

		number(picture, LEFT - LETTER, middle, "end", slot);
		for (int chunk = 0; chunk < chunks; chunk++) {
			box(picture, LEFT + chunk * width, picture->y, width, ROW,
			    read_chunk(ring + slot * stride, chunk * WQE_BLOCK, words,
				       sizeof(words)));
			text(picture, LEFT + chunk * width + width / 2, middle, "middle", words);
		}
		text(picture, LEFT + chunks * width + MARGIN, middle, "start", notes[slot]);
	}
	picture->y += MARGIN;
}
