// SPDX-License-Identifier: MIT
/* What an mlx5 CQE says of tag matching, or of a wrong signature. */
#include "dump/explain.h"

static const char *const headers[] = {
	[WQE_HEADER_NO_TAG] = "no_tag",
	[WQE_HEADER_RENDEZVOUS] = "rendezvous",
	[WQE_HEADER_FINISH] = "finish",
	[WQE_HEADER_EAGER] = "eager",
};

static json_t *failed_json(uint32_t failed)
{
	json_t *list = json_array();

	if (failed & WQE_T10DIF_GUARD)
		json_array_append_new(list, json_string("guard"));
	if (failed & WQE_T10DIF_APP_TAG)
		json_array_append_new(list, json_string("app_tag"));
	if (failed & WQE_T10DIF_REF_TAG)
		json_array_append_new(list, json_string("ref_tag"));
	return list;
}

static json_t *signature_json(const struct wqe_signature_error *error)
{
	return json_pack("{so so so so so ss sb}", "key", value_hex_number(error->key), "failed",
			 failed_json(error->failed), "expected", value_hex_number(error->expected),
			 "actual", value_hex_number(error->actual), "offset",
			 value_hex_number(error->offset), "side",
			 error->in_memory ? "memory" : "wire", "of_transfer", error->of_transfer);
}

static json_t *match_json(const struct wqe_tag_event *tag)
{
	return json_pack("{si ss so so}", "entry", (int)tag->entry, "header",
			 tag->header <= WQE_HEADER_EAGER ? headers[tag->header] : "unknown",
			 "context", value_hex_number(tag->context), "tag",
			 value_hex_number(tag->tag));
}

static json_t *details_json(const struct wqe_event *event)
{
	const struct wqe_tag_event *tag = &event->tag;

	switch (event->kind) {
	case WQE_EVENT_SIGNATURE_ERROR:
		return signature_json(&event->signature);
	case WQE_EVENT_TAG_MATCHED:
	case WQE_EVENT_TAG_MATCHED_RENDEZVOUS:
	case WQE_EVENT_TAG_MESSAGE:
	case WQE_EVENT_TAG_MESSAGE_RENDEZVOUS:
		return match_json(tag);
	case WQE_EVENT_TAG_DATA:
	case WQE_EVENT_TAG_CANCELLED:
		return json_pack("{si}", "entry", (int)tag->entry);
	case WQE_EVENT_TAG_ADDED:
	case WQE_EVENT_TAG_SYNCED:
		return json_pack("{si}", "unexpected", tag->unexpected);
	case WQE_EVENT_TAG_REMOVED:
		return json_pack("{si sb}", "unexpected", tag->unexpected, "too_late",
				 tag->too_late);
	default:
		return json_object();
	}
}

json_t *explain_event(const struct explanation *explanation)
{
	json_t *json = json_pack("{ss}", "kind", wqe_event_name(explanation->event.kind));

	json_object_update_new(json, details_json(&explanation->event));
	return json;
}
