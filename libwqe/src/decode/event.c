// SPDX-License-Identifier: MIT
/* The events of tag matching and of signatures, in words. */
#include "cursor.h"

static const struct event_words {
	enum wqe_event_kind kind;
	const char *name;
	const char *meaning;
} events[] = {
	{ WQE_EVENT_TAG_MATCHED, "tag_matched",
	  "a message has matched a tag, and its data is still to come" },
	{ WQE_EVENT_TAG_MATCHED_RENDEZVOUS, "tag_matched_rendezvous",
	  "a rendezvous has matched a tag; software must fetch the data, and the entry stays in use" },
	{ WQE_EVENT_TAG_DATA, "tag_data", "the data of an earlier match has arrived" },
	{ WQE_EVENT_TAG_MESSAGE, "tag_message",
	  "a message has matched a tag, and its data has arrived" },
	{ WQE_EVENT_TAG_MESSAGE_RENDEZVOUS, "tag_message_rendezvous",
	  "a rendezvous has matched a tag and used up its entry; software must fetch the data" },
	{ WQE_EVENT_TAG_CANCELLED, "tag_cancelled",
	  "the data of an earlier match will not arrive" },
	{ WQE_EVENT_TAG_UNEXPECTED, "tag_unexpected",
	  "a message has matched no tag, and has taken an ordinary buffer of the SRQ" },
	{ WQE_EVENT_TAG_NONE, "tag_none",
	  "a message without a tag has taken an ordinary buffer of the SRQ" },
	{ WQE_EVENT_TAG_ADDED, "tag_added", "a tag has been added to the list" },
	{ WQE_EVENT_TAG_REMOVED, "tag_removed",
	  "a tag has been removed from the list, unless a message had matched it first" },
	{ WQE_EVENT_TAG_SYNCED, "tag_synced",
	  "the adapter has taken software's count of unexpected messages" },
	{ WQE_EVENT_SIGNATURE_ERROR, "signature_error",
	  "a signature of the key's data is wrong; the request that moved it does not fail" },
};

static const struct event_words *words_for(enum wqe_event_kind kind)
{
	static const struct event_words none = { WQE_EVENT_NONE, NULL, NULL };

	for (uint32_t i = 0; i < COUNT(events); i++)
		if (events[i].kind == kind)
			return &events[i];
	return &none;
}

const char *wqe_event_name(enum wqe_event_kind kind)
{
	return words_for(kind)->name;
}

const char *wqe_event_meaning(enum wqe_event_kind kind)
{
	return words_for(kind)->meaning;
}
