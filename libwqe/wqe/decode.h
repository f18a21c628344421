/* SPDX-License-Identifier: MIT */
/*
 * From bytes back to meaning: segments and their fields, work requests, completions, broken rules
 * and text. These functions are compiled (libwqe/src) and freestanding. They accept any bytes, and
 * read none outside the view that they are given.
 */
#ifndef WQE_DECODE_H
#define WQE_DECODE_H

#include "completion.h"
#include "event.h"
#include "layout.h"

/* ---- The bytes, and what is known about them ---- */

enum wqe_entry {
	WQE_ENTRY_SEND, /* its DS says where it ends, so the view may hold more */
	WQE_ENTRY_RECV, /* the view is one slot of a receive queue */
	WQE_ENTRY_SRQ,	/* the view is one slot of an SRQ */
	WQE_ENTRY_CQE,	/* the view starts at the CQE: the second half of a double-size entry */
};

enum wqe_view_flags {
	WQE_VIEW_RING = 1 << 0,	      /* the view is a whole send ring, where a WQE may wrap */
	WQE_VIEW_BLUEFLAME = 1 << 1,  /* mlx4: the WQE went by BlueFlame */
	WQE_VIEW_SIGNED = 1 << 2,     /* mlx5: the queue signs its WQEs */
	WQE_VIEW_INLINE_L2 = 1 << 3,  /* mlx5: the device needs the Ethernet header in the WQE */
	WQE_VIEW_QPN = 1 << 4,	      /* qpn is known */
	WQE_VIEW_INDEX = 1 << 5,      /* index is known */
	WQE_VIEW_TIMESTAMPS = 1 << 6, /* mlx4: the CQ was created with completion timestamps */
	WQE_VIEW_STRIDING = 1 << 7,   /* mlx5: a receive's CQE is of a striding queue */
	WQE_VIEW_ONE_BLOCK = 1 << 8   /* mlx5: WQE_CAP_CRYPTO_ONE_BLOCK, so no tweak is reversed */
};

/* An entry does not hold its family, QP type or link: say them, or let wqe_guess() fill them in. */
struct wqe_view {
	const void *bytes;
	size_t length;
	size_t start; /* where the entry starts in bytes; in a ring, a multiple of 64 */
	enum wqe_family family;
	enum wqe_entry entry;
	enum wqe_qp_type qp_type;
	enum wqe_link link;
	uint32_t flags; /* enum wqe_view_flags */
	uint32_t qpn;
	uint32_t index; /* the producer counter at this WQE, in slots */
	uint32_t depth; /* mlx4: slots in the ring, to judge the owner bit by index; or 0 */
	uint64_t reserved[2];
};

enum wqe_guess_flags {
	WQE_GUESS_FAMILY = 1 << 0,
	WQE_GUESS_QP_TYPE = 1 << 1,
	WQE_GUESS_LINK = 1 << 2,
};

/**
 * wqe_guess() - work out from its bytes what kind of queue a send WQE is from
 * @view: the entry, whose members are changed.
 * @unknown: enum wqe_guess_flags: the members to work out.
 *
 * Sets the members of @view that @unknown names to the reading that breaks the fewest rules and
 * looks most like what drivers write. It is a guess: a WQE that suits RC and UC alike is called
 * RC. For other entries @view stays as it is.
 *
 * Return: 0 if that reading breaks no rule, truncation aside; otherwise WQE_ERR_MALFORMED.
 */
WQE_EXPORT int wqe_guess(struct wqe_view *view, uint32_t unknown);

/**
 * wqe_view_size() - the size of an entry
 * @view: the entry. It is not kept.
 *
 * Return: the bytes that the entry claims, which may be more than @view holds. A send WQE claims
 * DS x 16, and at least its control segment.
 */
WQE_EXPORT uint32_t wqe_view_size(const struct wqe_view *view);

/**
 * wqe_view_read() - copy bytes out of an entry
 * @view: the entry. It is not kept.
 * @offset: from the entry's first byte, as if it did not wrap.
 * @buffer: room for @size bytes.
 * @size: how many to copy.
 *
 * It follows a ring's wrap.
 *
 * Return: the number copied, which is less than @size where the view ends.
 */
WQE_EXPORT uint32_t wqe_view_read(const struct wqe_view *view, uint32_t offset, void *buffer,
				  uint32_t size);

/* ---- Segments and their fields ---- */

enum wqe_segment_type {
	WQE_SEGMENT_UNKNOWN, /* the rest of a WQE that is broken, or whose layout is not public */
	WQE_SEGMENT_CTRL,
	WQE_SEGMENT_XRC,
	WQE_SEGMENT_DATAGRAM, /* UD and DC: the address vector and the destination */
	WQE_SEGMENT_ETH,
	WQE_SEGMENT_LSO,
	WQE_SEGMENT_RADDR,
	WQE_SEGMENT_ATOMIC,
	WQE_SEGMENT_DATA,
	WQE_SEGMENT_INLINE,
	WQE_SEGMENT_ICRC,
	WQE_SEGMENT_BIND,
	WQE_SEGMENT_LOCAL_INV,
	WQE_SEGMENT_FAST_REG,
	WQE_SEGMENT_UMR_CTRL,
	WQE_SEGMENT_MKEY,
	WQE_SEGMENT_MTT, /* two entries */
	WQE_SEGMENT_KLM,
	WQE_SEGMENT_PADDING, /* bytes that the adapter skips */
	WQE_SEGMENT_SRQ_NEXT,
	WQE_SEGMENT_SIGNATURE,
	WQE_SEGMENT_END_OF_LIST,
	WQE_SEGMENT_CQE,
	WQE_SEGMENT_QUEUE, /* the other queue of a WAIT or a SEND_ENABLE */
	WQE_SEGMENT_WAIT,
	WQE_SEGMENT_COPY,
	WQE_SEGMENT_PSV,
	WQE_SEGMENT_TAG,
	WQE_SEGMENT_REPEAT,  /* the rounds of an interleaved layout */
	WQE_SEGMENT_STRIDED, /* one of its buffers */
	WQE_SEGMENT_BSF,     /* a signature BSF is three segments, and a crypto BSF one */
};

/* Offsets count from the entry's first byte, as if it did not wrap. */
struct wqe_segment {
	enum wqe_segment_type type;
	const char *name; /* "ctrl", "raddr", "data", ... */
	uint32_t offset;
	uint32_t size;	  /* a multiple of 16; the segments of an entry tile it */
	uint32_t present; /* how much of size the view holds */
	uint32_t needed;  /* more than size if DS cuts the segment short */
};

enum wqe_field_format {
	WQE_FORMAT_DECIMAL,
	WQE_FORMAT_HEX,
	WQE_FORMAT_MAC,
	WQE_FORMAT_GID,	 /* this and the next have no value: use wqe_view_read() */
	WQE_FORMAT_BYTES /* inline data and headers, as far as the view holds them */
};

/* The value is `width` bits, `shift` up from the end of `size` big-endian bytes at `offset`. */
struct wqe_field {
	const char *name;
	const char *member;  /* control segments: the drivers' name for its word, as "qpn_ds" */
	const char *meaning; /* a name for this value, or NULL */
	uint64_t value;
	enum wqe_field_format format;
	uint32_t offset;
	uint32_t size;
	uint32_t shift;
	uint32_t width;
};

/* A place in an entry. Its members are private. */
struct wqe_cursor {
	const struct wqe_view *view;
	const void *opcode;
	struct wqe_segment segment;
	uint32_t size;
	uint32_t held;
	uint8_t plan[7];
	uint8_t tail;
	uint8_t step;
	uint8_t layout;
	uint8_t field;
	uint8_t reserved[21];
};

/**
 * wqe_cursor_init() - start at an entry's first segment
 * @cursor: the caller's object, which is filled in.
 * @view: the entry. It and its bytes must outlive @cursor.
 *
 * A view with an unknown family, entry or QP type has no segments.
 *
 * Return: 0, WQE_ERR_INVALID for such a view, or WQE_ERR_RESERVED.
 */
WQE_EXPORT int wqe_cursor_init(struct wqe_cursor *cursor, const struct wqe_view *view);

/**
 * wqe_next_segment() - step to the next segment
 * @cursor: from wqe_cursor_init().
 *
 * The walk ends where the entry does, or the view if that is sooner. A CQE is one segment.
 *
 * Return: the segment, which is valid until the next step; or NULL at the end.
 */
WQE_EXPORT const struct wqe_segment *wqe_next_segment(struct wqe_cursor *cursor);

/**
 * wqe_next_field() - step to the next field of the current segment
 * @cursor: from wqe_cursor_init().
 * @field: set to the field. Its strings are constants.
 *
 * Fields come in the order of their bytes. Left out are those that the view does not hold, and
 * those that mean nothing in this entry, where a driver may have left stale bytes.
 *
 * Return: true if @field was set, false after the last one.
 */
WQE_EXPORT bool wqe_next_field(struct wqe_cursor *cursor, struct wqe_field *field);

/**
 * wqe_find_field() - look a field up by name
 * @view: the entry. It is not kept.
 * @name: a field's name, such as "rkey".
 * @segment: set to the segment that holds the field.
 * @field: set to the field. Its strings are constants.
 *
 * It finds the first field of the entry that has the name.
 *
 * Return: whether there is one.
 */
WQE_EXPORT bool wqe_find_field(const struct wqe_view *view, const char *name,
			       struct wqe_segment *segment, struct wqe_field *field);

/**
 * wqe_find_byte() - tell which segment and field a byte belongs to
 * @view: the entry. It is not kept.
 * @offset: from the entry's first byte, as if it did not wrap.
 * @bits: the bits of that byte that are of interest.
 * @segment: set to the segment that holds the field.
 * @field: set to the field. Its strings are constants.
 *
 * Of the fields that share the byte at @offset, @field becomes the first that has any of @bits.
 * Its name is "reserved" if there is none.
 *
 * Return: false if the byte lies outside the entry or the view.
 */
WQE_EXPORT bool wqe_find_byte(const struct wqe_view *view, uint32_t offset, uint8_t bits,
			      struct wqe_segment *segment, struct wqe_field *field);

/* ---- Work requests ---- */

enum { WQE_DECODED_MAX_SGE = WQE_MAX_DS + 1 };

/* What a send WQE says besides its request. */
struct wqe_control {
	uint32_t qpn;		/* mlx5; mlx4 only under BlueFlame */
	uint16_t index;		/* likewise */
	uint16_t inline_header; /* mlx5: bytes of the first piece from the Ethernet segment */
	uint8_t opcode;		/* the adapter's number */
	uint8_t ds;
	uint8_t owner;	  /* mlx4 */
	uint8_t fence;	  /* mlx5: WQE_MLX5_CTRL_FENCE */
	bool padding;	  /* mlx4: a NOP that fills the end of a shrinking ring, and no request */
	bool has_request; /* false if no enum wqe_op describes the WQE; wr is then empty */
	bool ipoib;	  /* mlx5: the WQE is from a queue with WQE_QUEUE_IPOIB */
	uint8_t reserved[17];
};

/*
 * A request, with room for all that it points to: about 4 KiB. It holds no pointer into the view,
 * but it does into itself, so it must not be moved.
 */
struct wqe_decoded {
	struct wqe_wr wr;
	struct wqe_control control;
	struct wqe_address address; /* what wr.ud.av or wr.dc.av says */
	struct wqe_av av;
	struct wqe_bind bind;
	struct wqe_reg reg;
	struct wqe_mlx mlx;
	struct wqe_piece pieces[WQE_MAX_DS];
	union {
		struct wqe_sge sg[WQE_DECODED_MAX_SGE]; /* also KLMs */
		uint64_t pages[2 * WQE_DECODED_MAX_SGE];
	} list;
	uint8_t data[WQE_MAX_SIZE];
};

/*
 * Room for a decoded request's `extra` and all that it points to: about 2 KiB. Read it through
 * wr.extra. It points into itself and into the struct wqe_decoded, so it must not be moved either.
 */
struct wqe_operands {
	union {
		struct wqe_extra extra;
		uint64_t room[64]; /* for it to grow in */
	};
	struct wqe_key_config config;
	struct wqe_key_update update;
	struct wqe_signature signature;
	struct wqe_crypto crypto;
	struct wqe_strided interleaved[WQE_MAX_DS];
};

/**
 * wqe_decode_all() - turn a send or receive WQE back into its work request
 * @decoded: the caller's object, which is filled in. It must not be moved afterwards.
 * @operands: likewise. @decoded->wr.extra points to it if the request has further operands.
 * @view: the entry. It is not kept.
 *
 * Posting @decoded->wr on a like queue gives the same bytes again. The inline data of a request
 * becomes one piece, which starts with the frame bytes of an Ethernet segment; a multi-packet send
 * gets a piece for each inline frame. A byte count of 0 becomes a length of 2 GiB. On failure
 * @decoded holds all that could be read, and no pointer that the operation needs is NULL. It does
 * not judge the request: wqe_lint() does.
 *
 * The flags name the WQE's fence, even one that the queue added; a request on tags takes no such
 * flag, so there only @decoded->control.fence tells. Of a running count, such as an index to wait
 * for or signature_errors, only the bits that the WQE holds come back.
 *
 * Return: 0; WQE_ERR_TRUNCATED if the view ends first; WQE_ERR_MALFORMED if the opcode is unknown
 * or the segments do not match DS; WQE_ERR_UNSUPPORTED for a WQE that no request expresses, such
 * as a load of TLS state, or inline data behind a pointer; or what wqe_cursor_init() returns.
 */
WQE_EXPORT int wqe_decode_all(struct wqe_decoded *decoded, struct wqe_operands *operands,
			      const struct wqe_view *view);

/**
 * wqe_decode() - decode a WQE into a request that has no further operands
 * @decoded: the caller's object, which is filled in. It must not be moved afterwards.
 * @view: the entry. It is not kept.
 *
 * As wqe_decode_all(), but it gives no `extra` and no operation after WQE_OP_RECV. It leaves out
 * an Ethernet segment's parser offsets and metadata. Of mlx5's modes it gives only WQE_SIGNALED,
 * and WQE_FENCE for a WQE that waits for READs. Revoking a key reads as invalidating it, and
 * giving pages to a free key as registering it.
 *
 * Return: as wqe_decode_all(); WQE_ERR_UNSUPPORTED also for the other operations, such as WAIT.
 */
WQE_EXPORT int wqe_decode(struct wqe_decoded *decoded, const struct wqe_view *view);

/**
 * wqe_decode_av() - turn an address vector back into its address
 * @address: set on success.
 * @av: an address vector of either family.
 *
 * What the vector does not hold is 0: on mlx5 the port, the protection domain and the VLAN.
 *
 * Return: 0, or WQE_ERR_BAD_ADDRESS if @av was never encoded.
 */
WQE_EXPORT int wqe_decode_av(struct wqe_address *address, const struct wqe_av *av);

/* ---- Rules ---- */

/* The numbers are part of the ABI: add new rules at the end. */
#define WQE_RULES(X)                                        \
	X(BAD_VIEW, "bad_view")                             \
	X(TRUNCATED, "truncated")                           \
	X(DS_ZERO, "ds_zero")                               \
	X(DS_MISMATCH, "ds_mismatch")                       \
	X(OPCODE_UNKNOWN, "opcode_unknown")                 \
	X(OPCODE_ILLEGAL, "opcode_illegal")                 \
	X(OPCODE_MODIFIER, "opcode_modifier")               \
	X(RESERVED_BITS, "reserved_bits")                   \
	X(WRONG_QPN, "wrong_qpn")                           \
	X(WRONG_INDEX, "wrong_index")                       \
	X(WRONG_OWNER, "wrong_owner")                       \
	X(BAD_SIGNATURE, "bad_signature")                   \
	X(VLAN_BLUEFLAME, "vlan_blueflame")                 \
	X(CSUM_ILLEGAL, "csum_illegal")                     \
	X(NO_STRONG_ORDER, "no_strong_order")               \
	X(STAMP, "stamp")                                   \
	X(RING_WRAP, "ring_wrap")                           \
	X(NOP_PADDING, "nop_padding")                       \
	X(INLINE_CROSSES_CHUNK, "inline_crosses_chunk")     \
	X(INLINE_ILLEGAL, "inline_illegal")                 \
	X(ZERO_BYTE_COUNT, "zero_byte_count")               \
	X(MESSAGE_TOO_LONG, "message_too_long")             \
	X(READ_TOO_MANY_SGE, "read_too_many_sge")           \
	X(ATOMIC_MISALIGNED, "atomic_misaligned")           \
	X(ATOMIC_REPLY, "atomic_reply")                     \
	X(BAD_ADDRESS, "bad_address")                       \
	X(EMPTY_FRAME, "empty_frame")                       \
	X(RAW_ICRC, "raw_icrc")                             \
	X(LOOPBACK_MAC, "loopback_mac")                     \
	X(HEADER_NOT_INLINE, "header_not_inline")           \
	X(VLAN_WITH_HEADER, "vlan_with_header")             \
	X(MULTI_PACKET_HEADER, "multi_packet_header")       \
	X(TSO_MSS, "tso_mss")                               \
	X(TSO_HEADER, "tso_header")                         \
	X(MLX_HEADER, "mlx_header")                         \
	X(MLX_ICRC, "mlx_icrc")                             \
	X(BAD_RIGHTS, "bad_rights")                         \
	X(TRANSLATION_MISALIGNED, "translation_misaligned") \
	X(TRANSLATION_SIZE, "translation_size")             \
	X(READ_EMPTY_ENTRY, "read_empty_entry")             \
	X(PARSER_OFFSETS, "parser_offsets")

#define WQE_RULE_CONSTANT(id, name) WQE_RULE_##id,

enum wqe_rule { WQE_RULES(WQE_RULE_CONSTANT) };

struct wqe_problem {
	enum wqe_rule rule;
	uint32_t offset;  /* of the byte at fault, in the entry */
	const char *text; /* a constant sentence, without its full stop */
};

/**
 * wqe_lint() - find the rules that a send or receive WQE breaks
 * @view: the entry. It is not kept.
 * @problems: where the first @room problems go; it may be NULL if @room is 0. Their texts are
 *	constants.
 * @room: the length of @problems.
 *
 * Bytes that the adapter ignores are not judged, so a driver may leave them stale. The more @view
 * says in its flags, the more rules apply. A signature other than 0 is checked even without
 * WQE_VIEW_SIGNED.
 *
 * Return: the number of problems, which may exceed @room.
 */
WQE_EXPORT uint32_t wqe_lint(const struct wqe_view *view, struct wqe_problem *problems,
			     uint32_t room);

/**
 * wqe_rule_name() - name a rule for logs and scripts
 * @rule: from a struct wqe_problem; any value will do.
 *
 * Return: a constant string such as "ds_zero", or "unknown".
 */
WQE_EXPORT const char *wqe_rule_name(enum wqe_rule rule);

/* ---- Completions ---- */

struct wqe_decoded_cqe {
	struct wqe_completion completion; /* its payload points into the view */
	bool error;			  /* the syndromes are valid */
	bool has_wqe_opcode;		  /* false for receives, and for errors on mlx4 */
	uint8_t wqe_opcode;		  /* the adapter's number for the request */
	uint8_t cqe_opcode;
	uint8_t owner;
	uint8_t format;	      /* mlx5, like the rest */
	uint8_t signature;    /* or the pass count */
	uint8_t hw_err_synd;  /* errors */
	uint8_t hw_synd_type; /* errors */
	uint8_t reserved[15];
};

/**
 * wqe_decode_cqe() - read a CQE, whoever owns it
 * @cqe: the caller's object, which is filled in. Its payload points into the view's bytes.
 * @view: the entry. It is not kept.
 *
 * The CQE is the 32 bytes (mlx4) or 64 bytes (mlx5) at the view's start. An mlx5 payload of more
 * than 32 bytes is found only if the view also holds the 64 bytes before that.
 *
 * Return: 0; WQE_ERR_TRUNCATED or WQE_ERR_INVALID, with @cqe empty; or, with the members outside
 * @cqe->completion set, WQE_ERR_COMPRESSED, WQE_ERR_UNSUPPORTED for an entry that completes no
 * request (a resize, an unused slot), or WQE_ERR_MALFORMED for an unknown opcode.
 */
WQE_EXPORT int wqe_decode_cqe(struct wqe_decoded_cqe *cqe, const struct wqe_view *view);

/**
 * wqe_decode_event() - read a CQE, with what it says of tag matching or of a key's signature
 * @cqe: the caller's object, which is filled in. Its payload points into the view's bytes.
 * @event: the caller's object, which is filled in; WQE_EVENT_NONE for an ordinary CQE.
 * @view: the entry. It is not kept.
 *
 * Gives the completion and the event that wqe_mlx5_poll_events() would. wqe_decode_cqe(), like the
 * other polls, takes a match for an ordinary receive.
 *
 * Return: 0 for a known event; WQE_ERR_UNSUPPORTED for an unknown one; or as wqe_decode_cqe().
 */
WQE_EXPORT int wqe_decode_event(struct wqe_decoded_cqe *cqe, struct wqe_event *event,
				const struct wqe_view *view);

/**
 * wqe_event_name() - name an event for logs and scripts
 * @kind: any value.
 *
 * Return: a constant string such as "tag_matched"; NULL for WQE_EVENT_NONE or an unknown kind.
 */
WQE_EXPORT const char *wqe_event_name(enum wqe_event_kind kind);

/**
 * wqe_event_meaning() - explain an event
 * @kind: any value.
 *
 * Return: a constant sentence, without its full stop; NULL where wqe_event_name() gives that.
 */
WQE_EXPORT const char *wqe_event_meaning(enum wqe_event_kind kind);

/**
 * wqe_status_meaning() - explain a completion status
 * @status: a completion's; any value will do.
 *
 * Return: a constant sentence, without its full stop, on what happened and the usual causes.
 */
WQE_EXPORT const char *wqe_status_meaning(enum wqe_status status);

/* How far to trust an explanation of a vendor syndrome. No list of them is published. */
enum wqe_confidence {
	WQE_CONFIDENCE_NONE,
	WQE_CONFIDENCE_SIMILAR,	 /* reports match in part: not in hardware syndrome, or family */
	WQE_CONFIDENCE_REPORTED, /* users' reports with the same syndromes */
	WQE_CONFIDENCE_VENDOR,	 /* the vendor said so of the same syndromes */
};

struct wqe_evidence {
	enum wqe_confidence confidence;
	const char *text;  /* what was wrong in those reports; NULL with WQE_CONFIDENCE_NONE */
	const char *basis; /* the confidence in words */
};

/**
 * wqe_vendor_evidence() - what public reports say about a vendor syndrome
 * @family: WQE_MLX4 or WQE_MLX5.
 * @syndrome: the error CQE's syndrome.
 * @vendor_err: its vendor syndrome.
 * @hw_err_synd: its hardware syndrome, or -1 where that is not known; mlx4 has none.
 *
 * Return: the closest evidence, whose strings are constants.
 */
WQE_EXPORT struct wqe_evidence wqe_vendor_evidence(enum wqe_family family, uint8_t syndrome,
						   uint8_t vendor_err, int hw_err_synd);

/* ---- Text ---- */

/**
 * wqe_print() - put an entry into words
 * @buffer: where the text goes; it may be NULL if @size is 0.
 * @size: the room in @buffer, counting the NUL.
 * @view: the entry. It is not kept.
 *
 * Writes a heading, a line for each segment, and then a line for each problem of a WQE or the
 * explanation of a CQE's error or event. As with snprintf(), at most @size bytes are written, the
 * last of them a NUL. The text is printable ASCII and newlines.
 *
 * Return: the length of the whole text, which did not fit if that is @size or more.
 */
WQE_EXPORT size_t wqe_print(char *buffer, size_t size, const struct wqe_view *view);

/**
 * wqe_print_field() - put a field's value into words
 * @buffer: where the text goes; it may be NULL if @size is 0.
 * @size: the room in @buffer, counting the NUL.
 * @view: the entry that @field is from.
 * @field: from wqe_next_field(), wqe_find_field() or wqe_find_byte().
 *
 * Writes text such as "512", "0xa (SEND)" or "fe80::1", in the manner of wqe_print().
 *
 * Return: the length of the whole text.
 */
WQE_EXPORT size_t wqe_print_field(char *buffer, size_t size, const struct wqe_view *view,
				  const struct wqe_field *field);

/**
 * wqe_opcode_name() - name a send opcode
 * @family: WQE_MLX4 or WQE_MLX5.
 * @opcode: the adapter's number, as in a control segment.
 *
 * Return: a constant string such as "RDMA_WRITE", or NULL if @family has no such opcode.
 */
WQE_EXPORT const char *wqe_opcode_name(enum wqe_family family, uint32_t opcode);

/**
 * wqe_qp_type_name() - name a QP type
 * @type: any value.
 *
 * Return: "rc", "uc", "ud", "xrc", "raw", "dci", "smi" or "gsi"; NULL for any other value.
 */
WQE_EXPORT const char *wqe_qp_type_name(enum wqe_qp_type type);

#endif
