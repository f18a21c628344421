// SPDX-License-Identifier: MIT
/* An explained entry as a JSON object. */
#include <string.h>
#include <wqe/mlx5/sq.h>

#include "cases/request.h"
#include "dump/explain.h"
#include "util/array.h"

#define FIELD_TEXT_SIZE 64
#define SAMPLE_DEPTH 256

static const struct name fact_keys[] = {
	{ "qpn", DUMP_QPN },
	{ "wqe_index", DUMP_WQE_INDEX },
	{ "cqe_opcode", DUMP_CQE_OPCODE },
	{ "wqe_opcode", DUMP_WQE_OPCODE },
	{ "syndrome", DUMP_SYNDROME },
	{ "vendor_err", DUMP_VENDOR_ERR },
	{ "vendor_err_base", DUMP_VENDOR_BASE },
	{ "hw_err_synd", DUMP_HW_ERR_SYND },
	{ "hw_synd_type", DUMP_HW_SYND_TYPE },
	{ "wc_status", DUMP_WC_STATUS },
	{ "cqn", DUMP_CQN },
	{ "ci", DUMP_CI },
	{ "byte_cnt", DUMP_BYTE_COUNT },
	{ "srqn_usr_index", DUMP_USER_INDEX },
	{ "cqe_format", DUMP_CQE_FORMAT },
	{ "signature", DUMP_SIGNATURE },
	{ "owner", DUMP_OWNER },
	{ "expected_index", DUMP_EXPECTED_INDEX },
	{ "wq_size", DUMP_WQ_SIZE },
	{ "printed_wqe_index", DUMP_PRINTED_INDEX },
	{ "printed_opcode", DUMP_PRINTED_OPCODE },
	{ "inline_len", DUMP_INLINE_LENGTH },
	{ "remote_qpn", DUMP_REMOTE_QPN },
	{ "dlid", DUMP_DLID },
};

static const char *const confidences[] = {
	[WQE_CONFIDENCE_NONE] = "none",
	[WQE_CONFIDENCE_SIMILAR] = "similar",
	[WQE_CONFIDENCE_REPORTED] = "reported",
	[WQE_CONFIDENCE_VENDOR] = "vendor",
};

/* Jansson's integers are signed, and a log may say anything. */
static json_t *number_json(uint64_t number)
{
	return number > UINT32_MAX ? value_hex_number(number) : json_integer(number);
}

static void set_string(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, json_string(text));
}

static json_t *bytes_json(const struct dump_entry *entry, size_t offset, size_t size)
{
	size = offset + size > entry->size ? entry->size - offset : size;
	return value_hex(entry->bytes + offset, size, entry->present + offset);
}

static json_t *field_json(const struct explanation *explanation, const struct wqe_field *field)
{
	char text[FIELD_TEXT_SIZE];

	if (field->format == WQE_FORMAT_BYTES)
		return bytes_json(explanation->entry, field->offset, field->size);
	if (field->format == WQE_FORMAT_MAC || field->format == WQE_FORMAT_GID) {
		wqe_print_field(text, sizeof(text), &explanation->view, field);
		return json_string(text);
	}
	if (field->width > 32 || (field->width == 32 && strstr(field->name, "key")))
		return value_hex_number(field->value);
	return json_integer(field->value);
}

static json_t *segments_json(const struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	const struct wqe_segment *segment;
	json_t *list = json_array();
	struct wqe_cursor cursor;
	struct wqe_field field;

	wqe_cursor_init(&cursor, &explanation->view);
	while ((segment = wqe_next_segment(&cursor))) {
		json_t *fields = json_object();

		while (wqe_next_field(&cursor, &field))
			if (dump_holds(entry, field.offset, field.size))
				json_object_set_new(fields, field.name,
						    field_json(explanation, &field));
		json_array_append_new(
			list, json_pack("{ss si si so so}", "name", segment->name, "offset",
					(int)segment->offset, "size", (int)segment->size, "hex",
					bytes_json(entry, segment->offset, segment->size), "fields",
					fields));
	}
	return list;
}

static json_t *problems_json(const struct explanation *explanation)
{
	json_t *list = json_array();

	for (uint32_t i = 0; i < explanation->problem_count; i++) {
		const struct wqe_problem *problem = &explanation->problems[i];

		json_array_append_new(list, json_pack("{ss si ss}", "rule",
						      wqe_rule_name(problem->rule), "offset",
						      (int)problem->offset, "text", problem->text));
	}
	return list;
}

static bool has_field(const struct wqe_view *view, const char *name)
{
	struct wqe_segment segment;
	struct wqe_field field;

	return wqe_find_field(view, name, &segment, &field) && field.value;
}

/* The fences that explain() takes out of the request come from the device, or the WQE before. */
static void set_fences(struct case_qp *qp, const struct wqe_wr *wr, unsigned int fence)
{
	if (wr->op == WQE_OP_UPDATE_KEY || wr->op == WQE_OP_REVOKE_KEY)
		return; /* they always have the small one */
	if (wr->op != WQE_OP_REG_MR)
		qp->after_umr = fence == WQE_MLX5_FENCE_SMALL && !(wr->flags & WQE_FENCE_SMALL);
	else if (fence == WQE_MLX5_FENCE_SMALL || fence == WQE_MLX5_FENCE_SMALL_AND_PLAIN)
		qp->attr.reg_fence = WQE_REG_FENCE_SMALL;
	else if (fence != WQE_MLX5_FENCE_STRONG)
		qp->attr.reg_fence = WQE_REG_FENCE_NONE;
}

/* No queue asks for less than an Ethernet header, or for more than libwqe has room for. */
static uint32_t inline_header_for(uint32_t length)
{
	return length && (length < WQE_ETH_HEADER_SIZE || length > WQE_MLX5_MAX_INLINE_HEADER) ?
		       CASE_INLINE_L2 :
		       length;
}

static void size_send_queue(struct case_qp *qp, const struct explanation *explanation)
{
	const struct wqe_control *control = &explanation->decoded.control;
	const struct wqe_wr *wr = &explanation->request.wr;

	qp->has_max_sge = qp->has_max_inline = true;
	qp->attr.max_sge = wr->num_sge + wr->num_pieces;
	for (uint32_t i = 0; i < wr->num_pieces; i++)
		qp->attr.max_inline += wr->pieces[i].length;
	qp->attr.max_tso_header = wr->tso.header_length;
	if (explanation->view.family == WQE_MLX4) {
		qp->attr.stride = DUMP_MAX_BYTES;
		qp->attr.qkey = wr->mlx ? wr->ud.qkey : 0;
		qp->attr.index = control->index % SAMPLE_DEPTH + control->owner * SAMPLE_DEPTH;
		qp->ip_gids = !(explanation->decoded.address.flags & WQE_ADDRESS_MAC_GIDS);
		qp->attr.flags |= explanation->view.qp_type == WQE_QP_UD &&
						  has_field(&explanation->view, "insert_8021q") ?
					  WQE_QUEUE_CTRL_VLAN :
					  0;
	} else {
		qp->attr.index = control->index;
		qp->attr.inline_header = inline_header_for(control->inline_header);
		qp->attr.flags |= control->ipoib ? WQE_QUEUE_IPOIB : 0;
		set_fences(qp, wr, control->fence << WQE_FIELD_SHIFT(WQE_MLX5_CTRL_FENCE, 8));
	}
}

/* A queue on which the request gives these bytes again. They do not tell the real one's size. */
static json_t *queue_json(const struct explanation *explanation)
{
	const struct wqe_view *view = &explanation->view;
	struct case_qp qp = CASE_QP(view->qp_type, explanation->decoded.control.qpn);

	qp.attr.link = view->link;
	qp.attr.depth = SAMPLE_DEPTH;
	if (view->family == WQE_MLX5 &&
	    (view->flags & WQE_VIEW_SIGNED || has_field(view, "signature")))
		qp.attr.flags |= WQE_QUEUE_SIGNATURE;
	if (view->entry == WQE_ENTRY_SEND)
		size_send_queue(&qp, explanation);
	else
		qp.attr.stride = explanation->entry->size;
	return case_qp_json(&qp);
}

static void add_wqe(json_t *json, const struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	const struct wqe_view *view = &explanation->view;
	uint64_t ds = entry->kind == DUMP_WQE ? wqe_get(entry->bytes, WQE_CTRL_DS) :
						entry->size / WQE_UNIT;

	set_string(json, "qp_type", wqe_qp_type_name(view->qp_type));
	json_object_set_new(json, "guessed", json_boolean(explanation->guessed));
	if (entry->kind != DUMP_WQE || dump_holds(entry, WQE_FIELD_OFFSET(WQE_CTRL_DS), 1))
		json_object_set_new(json, "ds", json_integer(ds));
	if (dump_has(&entry->facts, DUMP_LENGTH))
		json_object_set_new(json, "wqe_len",
				    number_json(dump_get(&entry->facts, DUMP_LENGTH)));
	json_object_set_new(json, "qp", queue_json(explanation));
	json_object_set_new(json, "wr",
			    explanation->has_request ?
				    case_wr_json(&explanation->request, view->qp_type) :
				    json_object());
	json_object_set_new(json, "segments", segments_json(explanation));
	json_object_set_new(json, "problems", problems_json(explanation));
}

/* The words hold no address vector, so the request is written as for a connected QP. */
static json_t *request_in_words_json(const struct explanation *explanation)
{
	const struct dump_facts *facts = &explanation->entry->facts;
	json_t *json = case_wr_json(&explanation->request, WQE_QP_RC);

	for (const struct name *key = explain_operands; key->text; key++)
		if (!dump_has(facts, key->value))
			json_object_del(json, key->text);
	if (dump_has(facts, DUMP_CUT) && !facts->num_sge)
		json_object_del(json, "sg");
	return json;
}

static json_t *causes_json(const struct advice *advice)
{
	json_t *list = json_array();

	for (const struct advice_cause *item = advice->causes; item->cause; item++)
		json_array_append_new(
			list, json_pack("{ss ss}", "cause", item->cause, "check", item->check));
	return list;
}

static void add_cqe(json_t *json, const struct explanation *explanation)
{
	const struct dump_facts *facts = &explanation->entry->facts;
	const char *vendor = explanation->vendor_meaning;

	if (dump_has(facts, DUMP_WC_STATUS))
		set_string(json, "status", advice_status_name(dump_get(facts, DUMP_WC_STATUS)));
	if (dump_has(facts, DUMP_RECEIVE))
		set_string(json, "queue", dump_get(facts, DUMP_RECEIVE) ? "receive" : "send");
	json_object_set_new(json, "meaning",
			    json_sprintf("%s.%s%s%s", explanation->meaning, *vendor ? " " : "",
					 vendor, *vendor ? "." : ""));
	if (explanation->has_confidence)
		set_string(json, "confidence", confidences[explanation->confidence]);
	set_string(json, "maker", explanation->entry->maker);
	if (explanation->advice)
		json_object_set_new(json, "causes", causes_json(explanation->advice));
	if (dump_has(facts, DUMP_QP_TYPE))
		set_string(json, "qp_type", wqe_qp_type_name(dump_get(facts, DUMP_QP_TYPE)));
	if (explanation->has_request)
		json_object_set_new(json, "wr", request_in_words_json(explanation));
	json_object_update_new(json, explain_packet(explanation));
	if (explanation->event.kind)
		json_object_set_new(json, "event", explain_event(explanation));
	if (explanation->view.length)
		json_object_set_new(json, "segments", segments_json(explanation));
}

static void add_origin(json_t *json, const struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	json_t *notes = json_array();

	if (entry->partner_line)
		json_object_set_new(json, entry->kind == DUMP_CQE ? "wqe_line" : "cqe_line",
				    json_integer(entry->partner_line));
	if (entry->title_line) {
		json_object_set_new(json, "title_line", json_integer(entry->title_line));
		json_object_set_new(json, "mini_cqe", json_integer(entry->mini_cqe));
	}
	if (entry->size)
		json_object_set_new(json, "hex", bytes_json(entry, 0, entry->size));
	if (dump_is_truncated(entry) || dump_has(&entry->facts, DUMP_CUT))
		json_object_set_new(json, "truncated", json_true());
	if (entry->word_size)
		set_string(json, "word_order", entry->little_endian ? "little" : "big");
	for (unsigned int i = 0; i < explanation->note_count; i++)
		json_array_append_new(notes, json_string(explanation->notes[i]));
	json_object_set_new(json, "notes", notes);
}

json_t *explain_json(const struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	json_t *json = json_pack("{ss ss sI}", "kind", entry->kind == DUMP_CQE ? "cqe" : "wqe",
				 "family", explain_family(entry), "line", (json_int_t)entry->line);

	set_string(json, "printer", entry->printer ? entry->printer->name : NULL);
	for (size_t i = 0; i < ARRAY_COUNT(fact_keys); i++)
		if (dump_has(&entry->facts, fact_keys[i].value))
			json_object_set_new(
				json, fact_keys[i].text,
				number_json(dump_get(&entry->facts, fact_keys[i].value)));
	set_string(json, "opcode", explain_opcode(entry));
	if (entry->kind == DUMP_CQE)
		add_cqe(json, explanation);
	else
		add_wqe(json, explanation);
	add_origin(json, explanation);
	return json;
}
