/* SPDX-License-Identifier: MIT */
/* mlx5: what a CQE says of tag matching or of a key's signature, in host order. */
#ifndef WQE_EVENT_H
#define WQE_EVENT_H

#include "port.h"

/* Those of tags have the adapter's numbers. */
enum wqe_event_kind {
	WQE_EVENT_NONE = 0, /* an ordinary completion */

	/* A message has matched. After the first two, its entry stays in use until a later event */
	WQE_EVENT_TAG_MATCHED = 1,
	WQE_EVENT_TAG_MATCHED_RENDEZVOUS = 9,  /* software must fetch the data */
	WQE_EVENT_TAG_DATA = 2,		       /* the data of an earlier match has arrived */
	WQE_EVENT_TAG_MESSAGE = 10,	       /* the match and the data at once */
	WQE_EVENT_TAG_MESSAGE_RENDEZVOUS = 11, /* likewise, but software must fetch the data */
	WQE_EVENT_TAG_CANCELLED = 12,	       /* the data of an earlier match will not arrive */

	/* An ordinary receive of the SRQ, whose buffer starts with the message's header */
	WQE_EVENT_TAG_UNEXPECTED = 3,
	WQE_EVENT_TAG_NONE = 4, /* the message has no tag */

	/* An operation on the list is done */
	WQE_EVENT_TAG_ADDED = 5,
	WQE_EVENT_TAG_REMOVED = 6,
	WQE_EVENT_TAG_SYNCED = 7,

	WQE_EVENT_SIGNATURE_ERROR = 256,
};

/* What a tagged message's header says that it is. */
enum wqe_tag_header {
	WQE_HEADER_NO_TAG,
	WQE_HEADER_RENDEZVOUS,
	WQE_HEADER_FINISH,
	WQE_HEADER_EAGER
};

struct wqe_tag_event {
	/* A match; the last three from the message's header, unless that came with an earlier event
	 */
	uint32_t entry;
	uint32_t header; /* enum wqe_tag_header */
	uint32_t context;
	uint64_t tag;

	/* An operation on the list */
	uint16_t unexpected; /* the adapter's count; if that is not software's, a sync is due */
	bool too_late;	     /* a remove: the tag had matched, and its entry is still in use */
};

/* The first block that failed. The request that moved it completes as if nothing had happened. */
struct wqe_signature_error {
	uint32_t key;
	uint32_t failed;   /* WQE_T10DIF_GUARD, which also stands for a CRC, and the two tags */
	uint64_t expected; /* the signature's bytes from the most significant: a CRC32 is the high
			      half */
	uint64_t actual;
	uint64_t offset;  /* of the block in the transfer */
	bool in_memory;	  /* otherwise on the wire */
	bool of_transfer; /* one signature covers the whole transfer */
};

struct wqe_event {
	enum wqe_event_kind kind;
	struct wqe_tag_event tag;
	struct wqe_signature_error signature;
};

#endif
