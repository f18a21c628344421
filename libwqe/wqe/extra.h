/* SPDX-License-Identifier: MIT */
/* The operands of mlx5's rarer requests, which hang from a work request's `extra`. */
#ifndef WQE_EXTRA_H
#define WQE_EXTRA_H

#include "key.h"

/* Without its flag, a header is IPv4 or TCP. */
enum wqe_parser_flags {
	WQE_PARSER_INNER_IPV6 = 1 << 0,
	WQE_PARSER_INNER_UDP = 1 << 1,
	WQE_PARSER_OUTER_IPV6 = 1 << 4,
	WQE_PARSER_OUTER_UDP = 1 << 5,
};

/*
 * Where the headers are in a tunnel that the adapter cannot parse. Each offset counts bytes from
 * the start of the frame as it is given, without the tag of WQE_VLAN. It is even, and at most 510
 * once that tag is added; 0 means that there is no such header, or that it does not matter.
 */
struct wqe_parser {
	uint16_t outer_l3;
	uint16_t outer_l4;
	uint16_t inner_l3;
	uint16_t inner_l4;
	uint32_t flags; /* enum wqe_parser_flags */
};

/* A point that another queue reaches. The index is a running count, and may wrap. */
struct wqe_point {
	uint32_t number; /* of the CQ to wait for, or of the send queue to enable */
	uint32_t index;	 /* of that CQE, from 0; or the producer counter to run up to */
};

/* The mask of a real-time clock, whose value is seconds << 32 + nanoseconds. */
#define WQE_REAL_TIME_MASK 0x7ffffffffULL

/* The adapter compares the low bits of its clock cyclically, so a wait is under half their range.
 */
struct wqe_time {
	uint64_t value;
	uint64_t mask; /* a power of two less one; DPDK's covers 8 seconds */
};

/* Where a copy goes. Its source is the request's one gather entry. */
struct wqe_copy {
	uint64_t addr;
	uint32_t lkey;
	uint32_t scratch_lkey;
	uint64_t scratch_addr; /* 64 writable bytes for the adapter's use, aligned to 64 */
};

/* A running signature. wqe_mlx5_psv_of() gives the one that a key's side starts with. */
struct wqe_psv {
	uint32_t number;
	uint64_t value;
};

/*
 * An operation on the list of a tag-matching SRQ. The caller keeps the list's free entries in a
 * queue, which starts as 0, 1, 2 and so on, and from which the last is never taken. An add fills
 * the first of them, and names the second.
 */
struct wqe_tag {
	uint64_t tag; /* add: a message matches if its tag, under the mask, is this */
	uint64_t mask;
	uint32_t entry;	  /* add: the free entry after the one it fills. Remove: the entry */
	uint32_t handled; /* a running count of the unexpected messages that software has seen */
	bool has_handled; /* otherwise `handled` is not reported */
};

/*
 * The operands that a request has no room for. A member is read only if the request has the flag or
 * the operation named beside it, so this structure can grow at its end.
 */
struct wqe_extra {
	struct wqe_parser parser; /* WQE_PARSER */
	uint32_t metadata; /* WQE_METADATA: a value that the adapter's flow tables can match */
	/*
	 * WQE_INTERLEAVED, for WQE_OP_SEND_MULTI: frame i is the next piece if bit i is set, and
	 * otherwise the next gather entry.
	 */
	uint64_t inline_frames;

	struct wqe_point point;		     /* WQE_OP_WAIT, WQE_OP_SEND_ENABLE */
	struct wqe_time time;		     /* WQE_OP_WAIT_TIME */
	struct wqe_copy copy;		     /* WQE_OP_COPY */
	const struct wqe_key_config *config; /* WQE_OP_CONFIGURE_KEY */
	const struct wqe_key_update *update; /* WQE_OP_UPDATE_KEY, WQE_OP_REVOKE_KEY */
	struct wqe_psv psv;		     /* WQE_OP_SET_PSV */
	struct wqe_tag tag;		     /* WQE_OP_TAG_ADD, _REMOVE and _SYNC */
};

#endif
