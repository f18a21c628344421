/* SPDX-License-Identifier: MIT */
/*
 * A case of the rig: requests without addresses, keys or QP numbers, and how to post them. Cases
 * are built one at a time in a struct rig_source, which passes each to a callback.
 */
#ifndef RIG_SUITE_CASE_H
#define RIG_SUITE_CASE_H

#include <wqe/queue.h>
#include <wqe/wr.h>

#include "rig/device/qp.h"
#include "rig/device/test_frame.h"

#define RIG_MAX_REQUESTS 512
#define RIG_MAX_PARTS 64
#define RIG_MAX_STRIDED 8
#define RIG_MAX_NAME 448
#define RIG_NAME_SIZE (RIG_MAX_NAME + 64) /* with room for what the rig adds */
/* Limits that every ConnectX grants on every type of QP. */
#define RIG_MAX_SGE 30
#define RIG_MAX_INLINE 800
#define RIG_MAX_TSO_HEADER 128
#define RIG_GRH_SIZE 40

#define RIG_EXTRA_FLAGS (WQE_PARSER | WQE_METADATA | WQE_INTERLEAVED)

/* What is wrong with a request that must complete in error. */
enum rig_fault {
	RIG_NO_FAULT,
	RIG_BAD_LKEY,
	RIG_BAD_RKEY,
	RIG_NO_RIGHTS,
	RIG_PAST_END,
	RIG_NO_RECEIVE,
	RIG_SHORT_RECEIVE,
	RIG_BAD_INVALIDATE,
};

/* Which pair of GIDs carries a case. */
enum rig_via { RIG_VIA_DEFAULT, RIG_VIA_V1, RIG_VIA_IPV4, RIG_VIA_IPV6, RIG_VIA_VLAN, RIG_VIAS };

enum rig_lap { RIG_ANY_LAP, RIG_EVEN_LAP, RIG_ODD_LAP, RIG_COUNTER_WRAP };

/* What a set-up may lack though no feature says so. One that rests on another comes after it. */
enum rig_ability {
	RIG_CAN_RECEIVE,
	RIG_CAN_RECEIVE_UD,
	RIG_CAN_RECEIVE_RAW,
	RIG_CAN_RSS,
	RIG_CAN_SRQ,
	RIG_CAN_XRC_SRQ,
	RIG_CAN_DC,
	RIG_CAN_DC_ATOMICS,
	RIG_CAN_SIGN,
	RIG_CAN_SIGN_RECEIVES,
	RIG_CAN_COMPACT,
	RIG_CAN_SHRINK,
	RIG_CAN_BIND_1,
	RIG_CAN_BIND_2,
	RIG_CAN_REGISTER,
	RIG_CAN_WINDOW_ATOMICS,
	RIG_CAN_SEND_INV,
	RIG_CAN_MASK_8,
	RIG_CAN_MASK_4,
	RIG_CAN_DC_MASK_8,
	RIG_CAN_DC_MASK_4,
	RIG_CAN_TEST_VLAN, /* frames tagged for RIG_TEST_VLAN get through */
	RIG_CAN_ANY_VLAN,
	RIG_CAN_INSERT_TAGS,
	RIG_CAN_RAISE_EVENT,
	RIG_CAN_DUMP,
	RIG_CAN_WAIT_TIME,
	RIG_CAN_COPY,
	RIG_CAN_DC_COPY,
	RIG_CAN_CONFIGURE,
	RIG_CAN_SIGN_BLOCKS, /* with T10-DIF and CRC32 */
	RIG_CAN_CRC32C,
	RIG_CAN_CRC64,
	RIG_CAN_ENCRYPT,
	RIG_CAN_ENCRYPT_MANY, /* more than one block under a key */
	RIG_CAN_MOVE_SIGNED,  /* data passes through such a key */
	RIG_CAN_MOVE_ENCRYPTED,
	/* Without these two a case still runs, in another way or with one check less. */
	RIG_CAN_READ_EMPTY,
	RIG_CAN_CAPTURE_SEGMENTS,
	RIG_ABILITIES
};

#define RIG_ABILITY(name) (UINT64_C(1) << RIG_CAN_##name)

/* The gather entries of a registration or a configuration are the ranges that its key joins. */
struct rig_request {
	enum wqe_op op;
	uint32_t flags; /* enum wqe_flags */
	uint32_t num_pieces, num_sge;
	uint32_t lengths[RIG_MAX_PARTS]; /* of the inline pieces, then of the gather entries */
	const uint8_t *data;		 /* the payload's first bytes; the rest is made up */
	size_t data_length;
	uint32_t imm;
	struct wqe_atomic atomic;
	uint64_t target; /* what an atomic finds */
	struct {
		uint32_t type, access, length;
		bool listed; /* a registration's ranges are in memory, not in the WQE */
	} bind;		     /* a configuration has its rights here too */
	struct {
		/*
		 * With rounds, the entries are interleaved. Each is then that many strides long,
		 * and entries times rounds is at most RIG_MAX_PARTS.
		 */
		uint32_t rounds;
		uint16_t skips[RIG_MAX_STRIDED];
		const struct wqe_signature *signature; /* a SET_PSV must follow for each guard */
		const struct wqe_crypto *crypto;
	} key;
	int delay_ms; /* of a wait, from the case's start */
	struct {
		enum wqe_op op;
		uint32_t length;
	} message; /* what the responder sends to a receive */
	enum rig_frame frame;
	uint16_t vlan_tag, mss, header_length; /* a TSO header comes before the parts */
	struct wqe_extra extra;		       /* with any of RIG_EXTRA_FLAGS */
	enum rig_fault fault;
	bool same_target; /* as the request before */
	bool same_source; /* sends what the request before brought back, or copied */
	bool through_key; /* its one entry is all of the key that the case has made */
	bool own_qkey;	  /* UD: bit 31 of the Q_Key, which selects the QP's */
	bool ends_batch;  /* ends a batch: a doorbell follows, and a wait */
	bool filler;	  /* only there to move the ring on, or to get a completion */
};

/* Work queues behind an RSS QP. */
struct rig_wq_shape {
	uint32_t count;	      /* a power of two */
	uint64_t hash_fields; /* enum ibv_rx_hash_fields */
	uint16_t cqe_size;    /* 0 for 64 */
	struct wqe_recv_mode mode;
};

/* Frames that the responder sends to work queues, RIG_MAX_TRAIN at a time. */
struct rig_stream {
	enum rig_frame frame;
	uint32_t longest; /* frame */
	uint32_t trains;
	struct rig_wq_shape queues;
};

struct rig_case {
	char name[RIG_NAME_SIZE];
	const char *skip; /* why it cannot run anywhere, or NULL */
	bool broken;	  /* and that is a failure: its bytes are no WQE */
	enum wqe_qp_type type;
	enum rig_via via;
	unsigned int needs; /* enum rig_feature */
	uint64_t abilities; /* a bit for each enum rig_ability that it needs */
	struct rig_shape shape;
	bool imported;	     /* from the user's file */
	bool libwqe_only;    /* no verb expresses it */
	bool burst;	     /* libwqe posts each batch as one burst */
	bool typed;	     /* libwqe posts each request through its typed post */
	bool plain_doorbell; /* libwqe must not use BlueFlame */
	bool fresh;	     /* on a new QP */

	/* With before_end, the first WQE starts that many slots before the ring's end. */
	uint32_t before_end;
	enum rig_lap lap;

	struct {
		uint32_t flow_label;
		uint8_t sl, tclass, hop_limit, static_rate;
		bool grh; /* on InfiniBand too */
		bool compact;
	} ud; /* and DC */

	/* If it has trains, the case is this stream, and its one request stands for them all. */
	struct rig_stream stream;

	/* The user's own bytes for the subject, in place of libwqe's. */
	const uint8_t *wqe;
	size_t wqe_length;

	size_t subject; /* the request that a report draws; by default the last */
	size_t count;
	struct rig_request requests[RIG_MAX_REQUESTS];
};

struct rig_source {
	unsigned int features; /* of the device, or all of them */
	/* Takes each finished case. False stops the source. May be NULL. */
	bool (*take)(void *context, const struct rig_case *c);
	void *context;
	bool stopped, building;
	struct rig_case current;
};

/* Ends the case before, if there is one, and starts the next, named "TYPE/" and then `format`. */
struct rig_case *rig_case_begin(struct rig_source *source, enum wqe_qp_type type,
				const char *format, ...) __attribute__((format(printf, 3, 4)));

/* The same for a case of one request, which it returns. The name starts "TYPE/OPCODE/". */
struct rig_request *rig_case_of(struct rig_source *source, enum wqe_qp_type type, enum wqe_op op,
				const char *format, ...) __attribute__((format(printf, 4, 5)));

void rig_case_init(struct rig_case *c, enum wqe_qp_type type);

/* Adds a signalled request with operands to suit its opcode, and for an atomic its reply. */
struct rig_request *rig_case_add(struct rig_case *c, enum wqe_op op);

/* Adds a receive, and the message for it. A case that has one has nothing but receives. */
struct rig_request *rig_case_add_receive(struct rig_case *c, enum wqe_op message_op,
					 uint32_t message_length);

/* Adds a request that takes one slot and does as little as the QP type allows. */
struct rig_request *rig_case_add_filler(struct rig_case *c);

/* Inline pieces must be added before gather entries. */
struct rig_request *rig_inline(struct rig_request *request, uint32_t length);
struct rig_request *rig_gather(struct rig_request *request, uint32_t length);

/* Works out what the case needs of the device and of its QP, and ends its last batch. */
void rig_case_finish(struct rig_case *c);

/* Finishes the case that is being built, if any, and hands it on. */
void rig_case_end(struct rig_source *source);

/* The opcode's name in cases: "write_imm". */
const char *rig_op_name(enum wqe_op op);

/* All of its parts, and a TSO header. */
uint64_t rig_request_length(const struct rig_request *request);

/* The bytes of the key that a configuration makes. */
uint32_t rig_key_length(const struct rig_request *request);

/* How many of its sides have a guard. It may be NULL. */
static inline size_t rig_guards(const struct wqe_signature *signature)
{
	return signature ? (size_t) !!signature->memory.guard + !!signature->wire.guard : 0;
}

/* Whether the card rewrites the case's data, so that only the other leg can tell what is right. */
static inline bool rig_case_transforms(const struct rig_case *c)
{
	return c->abilities & (RIG_ABILITY(MOVE_SIGNED) | RIG_ABILITY(MOVE_ENCRYPTED));
}

/* The WQE of a READ may have 512 bytes, of which mlx5's XRC segment takes one entry's worth. */
static inline uint32_t rig_max_entries(enum wqe_qp_type type, enum wqe_op op)
{
	return type == WQE_QP_XRC && op == WQE_OP_READ ? RIG_MAX_SGE - 1 : RIG_MAX_SGE;
}

static inline bool rig_case_receives(const struct rig_case *c)
{
	return c->count && c->requests[0].op == WQE_OP_RECV;
}

/* The bytes that come before the message in a receive's buffers. */
static inline uint32_t rig_receive_head(const struct rig_case *c)
{
	return c->type == WQE_QP_UD ? RIG_GRH_SIZE : 0;
}

/* Whether each of its sends holds an address vector. */
static inline bool rig_case_is_addressed(const struct rig_case *c)
{
	return (c->type == WQE_QP_UD || c->type == WQE_QP_DCI) && !rig_case_receives(c);
}

static inline bool rig_op_is_atomic(enum wqe_op op)
{
	return op >= WQE_OP_CMP_SWAP && op <= WQE_OP_MASKED_FETCH_ADD;
}

static inline bool rig_op_has_imm(enum wqe_op op)
{
	return op == WQE_OP_SEND_IMM || op == WQE_OP_WRITE_IMM;
}

static inline bool rig_op_changes_key(enum wqe_op op)
{
	return op == WQE_OP_BIND_MW || op == WQE_OP_LOCAL_INV || op == WQE_OP_REG_MR ||
	       op == WQE_OP_CONFIGURE_KEY || op == WQE_OP_SET_PSV;
}

/* Of the operations that the rig posts, these send nothing. */
static inline bool rig_op_is_local(enum wqe_op op)
{
	return rig_op_changes_key(op) || op == WQE_OP_NOP || op == WQE_OP_DUMP ||
	       op == WQE_OP_COPY || op == WQE_OP_WAIT_TIME;
}

#endif
