// SPDX-License-Identifier: MIT
/* An explained entry as text: its bytes, a row a line, beside what they mean. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "dump/explain.h"
#include "util/text.h"

#define WIDTH 100
#define INDENT 2
#define NAME_WIDTH 10
#define FIELD_COLUMN (INDENT + NAME_WIDTH + 43)
#define WORD_BYTES 4

struct page {
	FILE *stream;
	const struct explain_styles *styles;
	const struct explanation *explanation;
	const char *member; /* of the last field */
	size_t column;
	size_t margin; /* where a wrapped line goes on */
	bool listed;   /* an item is on this line, so the next needs a comma */
};

static void end_line(struct page *page)
{
	if (page->column)
		fprintf(page->stream, "%s\n", page->styles->plain);
	page->column = 0;
	page->listed = false;
}

static void start_line(struct page *page, const char *style, size_t indent, size_t margin)
{
	end_line(page);
	fprintf(page->stream, "%s%*s", style, (int)indent, "");
	page->column = indent;
	page->margin = margin;
}

/* Puts text after a space, or on the next line if it does not fit on this one. */
static void put(struct page *page, const char *text, size_t length, bool first)
{
	if (!first && page->column + 1 + length >= WIDTH) {
		fprintf(page->stream, "\n%*s", (int)page->margin, "");
		page->column = page->margin;
	} else if (!first) {
		fputc(' ', page->stream);
		page->column++;
	}
	fwrite(text, 1, length, page->stream);
	page->column += length;
}

/* One of a list, which is never broken in two. */
__attribute__((format(printf, 2, 3))) static void item(struct page *page, const char *format, ...)
{
	char text[EXPLAIN_TEXT_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (page->listed)
		put(page, ",", 1, true);
	put(page, text, strlen(text), !page->listed && page->column <= INDENT);
	page->listed = true;
}

static void paragraph(struct page *page, const char *style, const char *label, const char *text)
{
	start_line(page, style, INDENT, INDENT + (*label ? INDENT : 0));
	put(page, label, strlen(label), true);
	for (bool first = !*label; *text; first = false) {
		size_t length = strcspn(text, " ");

		put(page, text, length, first);
		text += length + (text[length] == ' ');
	}
	put(page, ".", 1, true);
}

static void fact_item(struct page *page, enum dump_fact fact, const char *name, bool hex)
{
	const struct dump_facts *facts = &page->explanation->entry->facts;

	if (dump_has(facts, fact))
		item(page, hex ? "%s 0x%" PRIx64 : "%s %" PRIu64, name, dump_get(facts, fact));
}

static void print_cqe_title(struct page *page)
{
	const struct dump_facts *facts = &page->explanation->entry->facts;
	const char *event = wqe_event_name(page->explanation->event.kind);
	uint64_t status = dump_get(facts, DUMP_WC_STATUS);

	if (dump_has(facts, DUMP_WC_STATUS))
		item(page, "status %" PRIu64 " (%s)", status, advice_status_name(status));
	else if (!event)
		item(page, dump_get(facts, DUMP_FAILED) ? "an error" : "no status");
	if (event)
		item(page, "event %s", event);
	if (dump_get(facts, DUMP_RECEIVE))
		item(page, "receive");
}

static void print_title(struct page *page)
{
	const struct explanation *explanation = page->explanation;
	const struct dump_entry *entry = explanation->entry;
	const char *opcode = explain_opcode(entry);
	const char *what = entry->kind == DUMP_CQE ? "CQE" : "WQE";

	page->column = fprintf(page->stream, "%sLine %lu: %s %s:", page->styles->heading,
			       entry->line, entry->family ? explain_family(entry) : "failed",
			       dump_is_application(entry) ? "completion" : what) -
		       strlen(page->styles->heading);
	page->margin = 2 * INDENT;
	if (entry->kind == DUMP_CQE)
		print_cqe_title(page);
	else if (entry->kind != DUMP_WQE)
		item(page, "receive");
	if (opcode)
		item(page, "%s", opcode);
	fact_item(page, DUMP_QPN, "QP", true);
	if (!explain_names_no_wqe(entry))
		fact_item(page, DUMP_WQE_INDEX, "WQE index", false);
	if (entry->kind == DUMP_WQE)
		item(page, "QP type %s%s", wqe_qp_type_name(explanation->view.qp_type),
		     explanation->guessed ? " (a guess; --qp-type sets it)" : "");
	if (entry->partner_line)
		item(page, "goes with the %s at line %lu", entry->kind == DUMP_CQE ? "WQE" : "CQE",
		     entry->partner_line);
}

/* What a message says that no bytes show. */
static void print_facts(struct page *page)
{
	const struct explanation *explanation = page->explanation;
	const struct dump_facts *facts = &explanation->entry->facts;

	if (dump_is_application(explanation->entry) ||
	    (explanation->view.length && !dump_has(facts, DUMP_CQN)))
		return;
	if (!dump_has(facts, DUMP_SYNDROME) && !dump_has(facts, DUMP_CQN) &&
	    !dump_has(facts, DUMP_VENDOR_ERR))
		return;
	start_line(page, "", INDENT, 2 * INDENT);
	fact_item(page, DUMP_CQN, "CQ", true);
	fact_item(page, DUMP_CI, "consumer index", false);
	if (explanation->view.length)
		return;
	fact_item(page, DUMP_SYNDROME, "syndrome", true);
	fact_item(page, DUMP_VENDOR_ERR, "vendor_err", true);
	fact_item(page, DUMP_HW_ERR_SYND, "hw_err_synd", true);
	fact_item(page, DUMP_HW_SYND_TYPE, "hw_synd_type", false);
}

static void print_request_in_words(struct page *page)
{
	const struct dump_facts *facts = &page->explanation->entry->facts;
	const struct wqe_wr *wr = &page->explanation->request.wr;

	start_line(page, "", INDENT, 2 * INDENT);
	put(page, "Request:", strlen("Request:"), true);
	if (dump_has(facts, DUMP_QP_TYPE))
		item(page, "QP type %s", wqe_qp_type_name(dump_get(facts, DUMP_QP_TYPE)));
	if (wr->op != WQE_OP_RECV)
		item(page, "%s%s%s", wr->flags & WQE_SIGNALED ? "signaled" : "unsignaled",
		     wr->flags & WQE_FENCE ? ", fence" : "",
		     wr->flags & WQE_SOLICITED ? ", solicited" : "");
	fact_item(page, DUMP_DLID, "remote LID", false);
	fact_item(page, DUMP_REMOTE_QPN, "remote QP", true);
	for (const struct name *key = explain_operands; key->text; key++)
		fact_item(page, key->value, key->text, true);
	fact_item(page, DUMP_INLINE_LENGTH, "inline bytes", false);
	for (uint32_t i = 0; i < wr->num_sge; i++)
		item(page, "data (byte_count %" PRIu32 ", lkey 0x%" PRIx32 ", addr 0x%" PRIx64 ")",
		     wr->sg[i].length, wr->sg[i].lkey, wr->sg[i].addr);
}

static void print_packet(struct page *page)
{
	json_t *packet = explain_packet(page->explanation), *value;
	const char *key;

	if (json_object_size(packet)) {
		start_line(page, "", INDENT, 2 * INDENT);
		put(page, "Packet:", strlen("Packet:"), true);
		fact_item(page, DUMP_BYTE_COUNT, "bytes", false);
	}
	json_object_foreach(packet, key, value) {
		if (json_is_boolean(value))
			item(page, "%s%s", json_is_true(value) ? "" : "not ", key);
		else if (json_is_string(value))
			item(page, "%s %s", key, json_string_value(value));
		else
			item(page,
			     strstr(key, "stride") || strstr(key, "lro") ? "%s %llu" : "%s 0x%llx",
			     key, (unsigned long long)json_integer_value(value));
	}
	json_decref(packet);
}

static void start_row(struct page *page, const char *name, size_t offset)
{
	const struct dump_entry *entry = page->explanation->entry;
	char word[2 * WORD_BYTES + 1];

	start_line(page, "", INDENT, FIELD_COLUMN);
	fprintf(page->stream, "%-*s%s%4zu ", NAME_WIDTH, name, page->styles->bytes, offset);
	for (size_t at = offset; at < offset + WQE_UNIT; at += WORD_BYTES) {
		bool present[WORD_BYTES];

		for (size_t i = 0; i < WORD_BYTES; i++)
			present[i] = dump_holds(entry, at + i, 1);
		hex_encode(word, entry->bytes + at, WORD_BYTES, present);
		fprintf(page->stream, " %s", word);
	}
	fputs(page->styles->plain, page->stream);
	page->column = FIELD_COLUMN - 2;
}

static void print_field(struct page *page, const struct wqe_field *field)
{
	const struct explanation *explanation = page->explanation;
	char value[EXPLAIN_NOTE_SIZE];

	if (!dump_holds(explanation->entry, field->offset, field->size))
		return;
	if (field->format == WQE_FORMAT_BYTES)
		snprintf(value, sizeof(value), "at %" PRIu32 "-%" PRIu32, field->offset,
			 field->offset + field->size - 1);
	else
		wqe_print_field(value, sizeof(value), &explanation->view, field);
	if (!page->listed)
		put(page, " ", 1, true);
	/* Each word of a control segment gets a line, under the name that drivers have for it. */
	const char *member = field->member ?: "";
	bool starts_word = strcmp(member, page->member) != 0;

	if (starts_word && page->listed) {
		page->column = WIDTH;
		page->listed = false;
	}
	item(page, "%s%s%s %s", starts_word ? member : "", starts_word && *member ? ": " : "",
	     field->name, value);
	page->member = member;
}

/* Returns the offset after the last row. */
static size_t print_segment(struct page *page, struct wqe_cursor *cursor,
			    const struct wqe_segment *segment)
{
	struct wqe_field field;
	bool more = wqe_next_field(cursor, &field);
	size_t row = segment->offset;

	for (; row < segment->offset + segment->present; row += WQE_UNIT) {
		start_row(page, row == segment->offset ? segment->name : "", row);
		for (; more && field.offset < row + WQE_UNIT; more = wqe_next_field(cursor, &field))
			print_field(page, &field);
	}
	return row;
}

static void print_bytes(struct page *page)
{
	const struct dump_entry *entry = page->explanation->entry;
	const struct wqe_segment *segment;
	struct wqe_cursor cursor;
	size_t row = 0, end = entry->size;

	wqe_cursor_init(&cursor, &page->explanation->view);
	while ((segment = wqe_next_segment(&cursor)))
		row = print_segment(page, &cursor, segment);
	while (end && !entry->present[end - 1])
		end--;
	for (; row < end; row += WQE_UNIT) {
		bool stale = entry->kind == DUMP_WQE && row >= dump_wqe_size(entry);

		start_row(page, stale ? "(past DS)" : "", row);
	}
}

static void print_advice(struct page *page, const struct advice *advice)
{
	for (const struct advice_cause *item = advice->causes; item->cause; item++) {
		char label[EXPLAIN_NOTE_SIZE] = "", text[EXPLAIN_TEXT_SIZE] = "";

		APPEND(label, "Cause %td:", item - advice->causes + 1);
		APPEND(text, "%s. %s", item->cause, item->check);
		paragraph(page, "", label, text);
	}
}

static bool is_routine(const struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	uint64_t status = dump_get(&entry->facts, DUMP_WC_STATUS);

	if (!entry->in_ring || explanation->note_count || explanation->problem_count ||
	    explanation->event.kind == WQE_EVENT_SIGNATURE_ERROR)
		return false;
	if (entry->kind == DUMP_CQE)
		return status == WQE_STATUS_SUCCESS || status == WQE_STATUS_FLUSHED;
	return !entry->failed;
}

void explain_print(FILE *stream, const struct explanation *explanation, bool with_advice,
		   const struct explain_styles *styles)
{
	struct page page = {
		.stream = stream, .styles = styles, .explanation = explanation, .member = ""
	};
	const struct dump_entry *entry = explanation->entry;
	char label[EXPLAIN_NOTE_SIZE];

	print_title(&page);
	if (is_routine(explanation)) {
		end_line(&page);
		return;
	}
	if (entry->kind == DUMP_CQE) {
		paragraph(&page, "", "", explanation->meaning);
		if (*explanation->vendor_meaning)
			paragraph(&page, "", "", explanation->vendor_meaning);
		print_facts(&page);
		print_packet(&page);
		if (explanation->has_request)
			print_request_in_words(&page);
	}
	print_bytes(&page);
	for (uint32_t i = 0; i < explanation->problem_count; i++) {
		const struct wqe_problem *problem = &explanation->problems[i];

		snprintf(label, sizeof(label), "Problem at byte %" PRIu32 " (%s):", problem->offset,
			 wqe_rule_name(problem->rule));
		paragraph(&page, styles->fault, label, problem->text);
	}
	for (unsigned int i = 0; i < explanation->note_count; i++)
		paragraph(&page, styles->note, "Note:", explanation->notes[i]);
	if (with_advice && explanation->advice)
		print_advice(&page, explanation->advice);
	end_line(&page);
	fputc('\n', stream);
}
