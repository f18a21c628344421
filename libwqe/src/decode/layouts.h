/* SPDX-License-Identifier: MIT */
/* The form of the tables that name each segment's fields. */
#ifndef WQE_SRC_LAYOUTS_H
#define WQE_SRC_LAYOUTS_H

#include "cursor.h"

/* Facts about an entry, on which it depends whether a field is there. */
enum condition {
	IF_IB = 1 << 0,
	IF_ETH = 1 << 1,
	IF_RAW = 1 << 2,
	IF_XRC = 1 << 3,
	IF_DC = 1 << 4,
	IF_IMM = 1 << 5,
	IF_INVALIDATE = 1 << 6,
	IF_UMR = 1 << 7,
	IF_CONFIGURE = 1 << 8, /* a UMR that may have BSFs, and has no offset */
	IF_TSO = 1 << 9,
	IF_DUMP = 1 << 10,
	IF_TAG_ADD = 1 << 11,
	IF_TAG_REMOVE = 1 << 12, /* such a WQE, or its CQE */
	IF_BLUEFLAME = 1 << 13,
	IF_VLAN = 1 << 14, /* this segment holds a VLAN tag */
	IF_GRH = 1 << 15,
	IF_SEND = 1 << 16, /* a CQE of a send queue */
	IF_RECV = 1 << 17,
	IF_ERROR = 1 << 18,
	IF_SUCCESS = 1 << 19,
	IF_TIMESTAMP = 1 << 20,
	IF_FRAME = 1 << 21, /* a CQE that tells of a received Ethernet frame */
	IF_LRO = 1 << 22,
	IF_STRIDING = 1 << 23,
	IF_BAD_BLOCK = 1 << 24, /* a CQE that tells of a block's wrong signature */
	IF_TAG_EVENT = 1 << 25, /* one of tag matching, which may be of the kinds below */
	IF_TAG_LIST = 1 << 26,	/* an operation on the list is done */
	IF_MATCH = 1 << 27,
	IF_MATCH_HEADER = 1 << 28, /* a match that brings the message's header */
};

/* Where a value's name comes from. */
enum meaning {
	MEANS_NOTHING,
	MEANS_OPCODE,
	MEANS_BYTE_COUNT,
	MEANS_FENCE,
	MEANS_MLX4_COMPLETION,
	MEANS_MLX5_COMPLETION,
	MEANS_CHECKSUMS,
	MEANS_PARSER_FLAGS,
	MEANS_MODE,
	MEANS_SYNDROME,
	MEANS_CQE_OPCODE,
	MEANS_CQE_FORMAT,
	MEANS_BLOCK_SIZE,
	MEANS_BLOCK_FORMAT,
	MEANS_GUARD,
	MEANS_CRYPTO_ORDER,
	MEANS_CRYPTO_STANDARD,
	MEANS_WAIT_CONDITION,
	MEANS_TAG_OPCODE,
	MEANS_EVENT,
	MEANS_TAG_HEADER,
};

/* In place of a position: the bytes of wqe_carried_bytes(). */
enum { CARRIED };

struct field_layout {
	const char *name;
	uint32_t field; /* of a layout.h, or CARRIED */
	uint8_t format; /* enum wqe_field_format */
	uint8_t meaning;
	uint32_t when;	  /* enum condition: all these hold */
	uint32_t unless;  /* and none of these */
	uint32_t with;	  /* a field of the segment that must not be 0 */
	uint32_t without; /* one that must be */
	uint64_t mask;	  /* mkey context: the UMR must apply one of these */
};

/* In a table: FIELD(HEX, "name", POSITION), then any other members by name. */
/* clang-format off */
#define FIELD(style, label, ...) \
	{ .format = WQE_FORMAT_##style, .name = (label), .field = __VA_ARGS__ }
/* clang-format on */

struct segment_layout {
	const char *name;
	uint8_t type; /* enum wqe_segment_type */
	uint8_t size; /* 0: variable, or all the rest */
	uint8_t num_fields;
	const struct field_layout *fields;
};

extern const struct segment_layout wqe_segment_layouts[LAYOUT_COUNT];

/* Return: NULL if the value has no name. */
const char *wqe_meaning_of(const struct wqe_cursor *cursor, enum meaning meaning, uint64_t value);

/* Return: NULL if the family has no such CQE opcode. */
const char *wqe_cqe_opcode_name(const struct wqe_cursor *cursor);

/* Return: those of the conditions on CQEs that hold for this one. */
uint32_t wqe_cqe_conditions(const struct wqe_cursor *cursor);

#endif
