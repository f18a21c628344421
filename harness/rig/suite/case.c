// SPDX-License-Identifier: MIT
/* Building a case, and working out what it needs of the device and of its QP. */
#include "rig/suite/case.h"

#include <infiniband/mlx5dv.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <wqe/mlx5/layout.h>

#include "cases/request.h"
#include "util/array.h"

#define MODE_FLAGS \
	(WQE_FIRST_ERROR | WQE_RAISE_EVENT | WQE_FENCE_SMALL | WQE_FENCE_READS | WQE_FENCE_STRONG)
#define SMALLEST_DEPTH 4
#define WINDOW_SIZE 256
#define WINDOW_RIGHTS (WQE_ACCESS_REMOTE_READ | WQE_ACCESS_REMOTE_WRITE)

/* No two bytes alike and the top bits set, so that a swap or a sign extension shows. */
#define SOME_IMM 0xf1e2d3c4
#define SOME_TARGET 0x8192a3b4c5d6e7f8
#define SOME_OPERAND 0xfe1d2c3b4a596877

/* A few sizes let cases share QPs. Each fills one of mlx4's strides, 64 to 1024, on RC. */
static const struct {
	uint32_t sge, inline_bytes;
} sizes[] = {
	{ 2, 28 }, { 6, 88 }, { 14, 208 }, { RIG_MAX_SGE, 448 }, { RIG_MAX_SGE, RIG_MAX_INLINE }
};

static const struct {
	enum ibv_qp_type verbs;
	unsigned int needs;
} types[] = {
	[WQE_QP_RC] = { IBV_QPT_RC, 0 },
	[WQE_QP_UC] = { IBV_QPT_UC, 0 },
	[WQE_QP_UD] = { IBV_QPT_UD, 0 },
	[WQE_QP_XRC] = { IBV_QPT_XRC_SEND, RIG_XRC },
	[WQE_QP_RAW] = { IBV_QPT_RAW_PACKET, RIG_ETHERNET | RIG_RAW | RIG_STEERING },
	[WQE_QP_DCI] = { IBV_QPT_DRIVER, RIG_MLX5 },
};

static const struct {
	unsigned int needs;
	bool no_verb;
} ops[WQE_OP_COUNT] = {
	[WQE_OP_SEND_INV] = { RIG_WINDOW_2, false },
	[WQE_OP_CMP_SWAP] = { RIG_ATOMICS, false },
	[WQE_OP_FETCH_ADD] = { RIG_ATOMICS, false },
	[WQE_OP_MASKED_CMP_SWAP] = { RIG_MASKED_ATOMICS, true },
	[WQE_OP_MASKED_FETCH_ADD] = { RIG_MASKED_ATOMICS, true },
	[WQE_OP_REG_MR] = { RIG_MLX5 | RIG_WINDOW_2, true },
	[WQE_OP_TSO] = { RIG_TSO | RIG_CHECKSUM, false },
	[WQE_OP_SEND_MULTI] = { RIG_MLX5 | RIG_MULTI_PACKET, true },
	[WQE_OP_NOP] = { 0, true },
	[WQE_OP_WAIT_TIME] = { RIG_MLX5, true },
	[WQE_OP_DUMP] = { RIG_MLX5, true },
	[WQE_OP_COPY] = { RIG_MLX5, false },
	[WQE_OP_CONFIGURE_KEY] = { RIG_MLX5, false },
	[WQE_OP_SET_PSV] = { RIG_MLX5, false },
};

void rig_case_init(struct rig_case *c, enum wqe_qp_type type)
{
	memset(c, 0, offsetof(struct rig_case, requests));
	c->type = type;
	c->ud.hop_limit = RIG_HOP_LIMIT;
	c->subject = SIZE_MAX;
}

__attribute__((format(printf, 4, 0))) static void begin(struct rig_source *source,
							enum wqe_qp_type type, const char *op,
							const char *format, va_list args)
{
	struct rig_case *c = &source->current;
	int length;

	rig_case_end(source);
	rig_case_init(c, type);
	source->building = true;
	length = snprintf(c->name, sizeof(c->name), op ? "%s/%s/" : "%s/",
			  name_by_value(case_qp_types, type)->text, op);
	vsnprintf(c->name + length, sizeof(c->name) - (size_t)length, format, args);
}

struct rig_case *rig_case_begin(struct rig_source *source, enum wqe_qp_type type,
				const char *format, ...)
{
	va_list args;

	va_start(args, format);
	begin(source, type, NULL, format, args);
	va_end(args);
	return &source->current;
}

struct rig_request *rig_case_of(struct rig_source *source, enum wqe_qp_type type, enum wqe_op op,
				const char *format, ...)
{
	va_list args;

	va_start(args, format);
	begin(source, type, rig_op_name(op), format, args);
	va_end(args);
	return rig_case_add(&source->current, op);
}

struct rig_request *rig_case_add(struct rig_case *c, enum wqe_op op)
{
	struct rig_request *request = &c->requests[c->count++];

	*request = (struct rig_request){ .op = op, .flags = WQE_SIGNALED };
	if (rig_op_has_imm(op))
		request->imm = SOME_IMM + (uint32_t)c->count - 1;
	if (op == WQE_OP_BIND_MW) {
		request->bind.type = 2;
		request->bind.access = WINDOW_RIGHTS;
		request->bind.length = WINDOW_SIZE;
	}
	if (op == WQE_OP_REG_MR || op == WQE_OP_CONFIGURE_KEY) {
		request->bind.type = 2;
		request->bind.access = WINDOW_RIGHTS | WQE_ACCESS_LOCAL_WRITE;
	}
	if (op == WQE_OP_CMP_SWAP || op == WQE_OP_MASKED_CMP_SWAP) {
		request->atomic.compare = SOME_TARGET;
		request->atomic.swap = SOME_OPERAND;
	} else if (rig_op_is_atomic(op)) {
		request->atomic.add = SOME_OPERAND;
	}
	if (rig_op_is_atomic(op)) {
		request->target = SOME_TARGET;
		rig_gather(request, sizeof(uint64_t));
	}
	return request;
}

struct rig_request *rig_case_add_receive(struct rig_case *c, enum wqe_op message_op,
					 uint32_t message_length)
{
	struct rig_request *request = rig_case_add(c, message_op);

	request->op = WQE_OP_RECV;
	request->flags = 0;
	request->message.op = message_op;
	request->message.length = message_length;
	return request;
}

struct rig_request *rig_case_add_filler(struct rig_case *c)
{
	/* On DC even an empty WRITE takes two slots. */
	bool writes = c->type == WQE_QP_RC || c->type == WQE_QP_UC || c->type == WQE_QP_XRC;
	struct rig_request *request = rig_case_add(c, writes ? WQE_OP_WRITE : WQE_OP_SEND);

	request->filler = true;
	return c->type == WQE_QP_RAW ? rig_gather(request, RIG_MIN_FRAME) : request;
}

struct rig_request *rig_inline(struct rig_request *request, uint32_t length)
{
	request->lengths[request->num_pieces++] = length;
	return request;
}

struct rig_request *rig_gather(struct rig_request *request, uint32_t length)
{
	request->lengths[request->num_pieces + request->num_sge++] = length;
	return request;
}

static uint64_t sum(const uint32_t *lengths, uint32_t count)
{
	uint64_t total = 0;

	while (count--)
		total += lengths[count];
	return total;
}

uint64_t rig_request_length(const struct rig_request *request)
{
	return request->header_length +
	       sum(request->lengths, request->num_pieces + request->num_sge);
}

uint32_t rig_key_length(const struct rig_request *request)
{
	uint32_t length = (uint32_t)rig_request_length(request);

	for (size_t i = 0; i < RIG_MAX_STRIDED; i++)
		length -= request->key.rounds * request->key.skips[i];
	return length;
}

static void at_least(uint32_t *value, uint64_t least)
{
	if (*value < least)
		*value = least < UINT32_MAX ? (uint32_t)least : UINT32_MAX;
}

static void make_room(struct rig_case *c, const struct rig_request *request)
{
	uint64_t inline_bytes = sum(request->lengths, request->num_pieces);

	if (request->op == WQE_OP_RECV) {
		at_least(&c->shape.receive_sge, request->num_sge ? request->num_sge : 1);
		return;
	}
	/* Verbs sizes a slot for inline data or for entries, and knows of no padding between. */
	if (request->op == WQE_OP_SEND_MULTI)
		inline_bytes += (uint64_t)WQE_UNIT * 2 * request->num_pieces;
	if (request->num_pieces && request->num_sge) {
		inline_bytes += (uint64_t)WQE_UNIT * (request->num_sge + 1);
		c->libwqe_only = true;
	}
	/* The provider wants a key's layout and its two BSFs to fit where inline data would. */
	if (request->op == WQE_OP_CONFIGURE_KEY) {
		inline_bytes = (uint64_t)WQE_UNIT * request->num_sge + WQE_BLOCK +
			       (uint64_t)2 * WQE_MLX5_BSF_SIZE;
		c->shape.direct_ops |= MLX5DV_QP_EX_WITH_MKEY_CONFIGURE;
	}
	if (request->op == WQE_OP_COPY)
		c->shape.direct_ops |= MLX5DV_QP_EX_WITH_MEMCPY;
	c->shape.events |= request->flags & WQE_RAISE_EVENT;
	/* Its operands take the room of two more entries. */
	if (request->op == WQE_OP_MASKED_CMP_SWAP)
		at_least(&c->shape.sge, 3);
	at_least(&c->shape.inline_bytes, inline_bytes);
	at_least(&c->shape.sge, request->num_pieces + request->num_sge);
	at_least(&c->shape.tso_header, request->header_length);
}

static bool has_empty_entry(const struct rig_request *request)
{
	for (uint32_t i = 0; i < request->num_sge; i++)
		if (!request->lengths[request->num_pieces + i])
			return true;
	return false;
}

static bool has_guard(const struct wqe_signature *signature, enum wqe_guard guard)
{
	return signature->memory.guard == guard || signature->wire.guard == guard;
}

/* The request that uses the key, if there is one, follows the SET_PSVs. */
static uint64_t key_abilities(const struct rig_case *c, const struct rig_request *request)
{
	const struct wqe_signature *signature = request->key.signature;
	const struct wqe_crypto *crypto = request->key.crypto;
	const struct rig_request *next = request + 1 + rig_guards(signature);
	const bool used = next < c->requests + c->count && next->through_key;
	uint64_t abilities = RIG_ABILITY(CONFIGURE);

	if (signature)
		abilities |= RIG_ABILITY(SIGN_BLOCKS) | (used ? RIG_ABILITY(MOVE_SIGNED) : 0) |
			     (has_guard(signature, WQE_GUARD_CRC32C) ? RIG_ABILITY(CRC32C) : 0) |
			     (has_guard(signature, WQE_GUARD_CRC64_XP10) ? RIG_ABILITY(CRC64) : 0);
	if (crypto)
		abilities |= RIG_ABILITY(ENCRYPT) | (used ? RIG_ABILITY(MOVE_ENCRYPTED) : 0);
	if (crypto && rig_key_length(request) > crypto->block_size)
		abilities |= RIG_ABILITY(ENCRYPT_MANY);
	return abilities;
}

/* What a device may advertise, or be assumed to have, and yet not do. */
static uint64_t abilities_for(const struct rig_case *c, const struct rig_request *request)
{
	switch (request->op) {
	case WQE_OP_BIND_MW:
		return (request->bind.type == 1 ? RIG_ABILITY(BIND_1) : RIG_ABILITY(BIND_2)) |
		       (request->bind.access & WQE_ACCESS_ATOMIC ? RIG_ABILITY(WINDOW_ATOMICS) : 0);
	case WQE_OP_REG_MR:
		return RIG_ABILITY(BIND_2) | RIG_ABILITY(REGISTER);
	case WQE_OP_SEND_INV:
		return RIG_ABILITY(SEND_INV);
	case WQE_OP_MASKED_CMP_SWAP:
	case WQE_OP_MASKED_FETCH_ADD:
		return request->atomic.size == sizeof(uint32_t) ? RIG_ABILITY(MASK_4) :
								  RIG_ABILITY(MASK_8);
	case WQE_OP_READ:
		return has_empty_entry(request) ? RIG_ABILITY(READ_EMPTY) : 0;
	case WQE_OP_TSO:
		return RIG_ABILITY(CAPTURE_SEGMENTS);
	case WQE_OP_DUMP:
		return RIG_ABILITY(DUMP);
	case WQE_OP_WAIT_TIME:
		return RIG_ABILITY(WAIT_TIME);
	case WQE_OP_COPY:
		return c->type == WQE_QP_DCI ? RIG_ABILITY(DC_COPY) : RIG_ABILITY(COPY);
	case WQE_OP_CONFIGURE_KEY:
		return key_abilities(c, request);
	default:
		return 0;
	}
}

/* Of the flags that only mlx5 has, most of them on raw Ethernet. No verb expresses any of them. */
static unsigned int offload_needs(const struct rig_request *request)
{
	const uint32_t flags = request->flags, inner = WQE_CSUM_INNER_L3 | WQE_CSUM_INNER_L4;
	unsigned int needs = flags & (RIG_EXTRA_FLAGS | MODE_FLAGS) ? RIG_MLX5 : 0;

	if (flags & (inner | WQE_CSUM_L3 | WQE_CSUM_L4))
		needs |= RIG_MLX5 | RIG_CHECKSUM;
	if (flags & WQE_PARSER)
		return needs | (request->op == WQE_OP_TSO ? RIG_PARSER_TSO : RIG_PARSER);
	return needs | (flags & inner ? RIG_TUNNELS : 0);
}

static void add_needs(struct rig_case *c, const struct rig_request *request)
{
	const uint64_t abilities = abilities_for(c, request);

	c->needs |= ops[request->op].needs | offload_needs(request);
	c->libwqe_only |=
		ops[request->op].no_verb || request->flags & WQE_VLAN || offload_needs(request);
	c->abilities |=
		abilities | (request->flags & WQE_RAISE_EVENT ? RIG_ABILITY(RAISE_EVENT) : 0);
	if (request->flags & WQE_VLAN) {
		bool usual = request->vlan_tag % WQE_VLAN_IDS == RIG_TEST_VLAN;

		c->needs |= RIG_VLAN_INSERT;
		c->abilities |= RIG_ABILITY(INSERT_TAGS) |
				(usual ? RIG_ABILITY(TEST_VLAN) : RIG_ABILITY(ANY_VLAN));
	}
	if (request->flags & WQE_CSUM)
		c->needs |= RIG_CHECKSUM;
	if (request->op == WQE_OP_BIND_MW)
		c->needs |= (request->bind.type == 1 ? RIG_WINDOW_1 : RIG_WINDOW_2) |
			    (request->bind.access & WQE_ACCESS_ATOMIC ? RIG_ATOMICS : 0);
	/* Soft-RoCE invalidates only on RC. */
	if (request->op == WQE_OP_LOCAL_INV && c->type == WQE_QP_UC)
		c->needs |= RIG_CONNECTX;
	if (rig_op_is_atomic(request->op) && request->atomic.size == sizeof(uint32_t))
		c->needs |= RIG_MLX5;
	if (rig_op_is_atomic(request->op) && c->type == WQE_QP_DCI)
		c->abilities |= RIG_ABILITY(DC_ATOMICS) |
				(abilities & RIG_ABILITY(MASK_8) ? RIG_ABILITY(DC_MASK_8) : 0) |
				(abilities & RIG_ABILITY(MASK_4) ? RIG_ABILITY(DC_MASK_4) : 0);
	/* The mlx5 provider misplaces what follows a TSO header that reaches the ring's end. */
	if (request->op == WQE_OP_TSO && !c->libwqe_only)
		c->fresh = true;
	/* Some of its releases write a BSF that should wrap past the ring's end. */
	if (request->key.signature || request->key.crypto)
		c->fresh = true;
}

/* What follows from the kind of queue, and not from any one request. */
static void add_queue_needs(struct rig_case *c)
{
	const struct rig_shape *shape = &c->shape;

	if (rig_case_receives(c))
		c->abilities |= RIG_ABILITY(RECEIVE) | (shape->srq ? RIG_ABILITY(SRQ) : 0) |
				(c->type == WQE_QP_UD ? RIG_ABILITY(RECEIVE_UD) : 0) |
				(c->type == WQE_QP_RAW ? RIG_ABILITY(RECEIVE_RAW) : 0) |
				(c->type == WQE_QP_XRC ? RIG_ABILITY(XRC_SRQ) : 0);
	if (c->type == WQE_QP_DCI)
		c->abilities |= RIG_ABILITY(DC);
	if (shape->signature) {
		c->needs |= RIG_MLX5;
		c->abilities |=
			rig_case_receives(c) ? RIG_ABILITY(SIGN_RECEIVES) : RIG_ABILITY(SIGN);
	}
	if (c->ud.compact) {
		c->needs |= RIG_MLX5 | RIG_INFINIBAND;
		c->abilities |= RIG_ABILITY(COMPACT);
	}
	if (shape->shrinking) {
		c->needs |= RIG_MLX4;
		c->abilities |= RIG_ABILITY(SHRINK);
	}
	c->libwqe_only |= c->ud.compact || shape->shrinking;
	c->needs |= types[c->type].needs | (c->libwqe_only ? RIG_CONNECTX : 0) |
		    (c->via != RIG_VIA_DEFAULT ? RIG_ETHERNET : 0);
}

static void round_shape(struct rig_shape *shape)
{
	uint32_t depth = SMALLEST_DEPTH;

	while (depth < shape->requests)
		depth *= SMALLEST_DEPTH;
	shape->requests = depth;
	for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
		if (shape->sge <= sizes[i].sge && shape->inline_bytes <= sizes[i].inline_bytes) {
			shape->sge = sizes[i].sge;
			shape->inline_bytes = sizes[i].inline_bytes;
			return;
		}
	}
}

void rig_case_finish(struct rig_case *c)
{
	bool all_complete = c->shape.signal_all || rig_case_receives(c);
	uint32_t batch = 0;

	if (c->subject == SIZE_MAX)
		c->subject = c->count - 1;
	/* Only a later completion tells that an unsignalled request is done. */
	if (!(c->requests[c->count - 1].flags & WQE_SIGNALED) && !all_complete)
		rig_case_add_filler(c);
	c->requests[c->count - 1].ends_batch = true;
	for (struct rig_request *request = c->requests; request < c->requests + c->count;
	     request++) {
		make_room(c, request);
		add_needs(c, request);
		at_least(&c->shape.requests, ++batch);
		/* ibv_bind_mw() takes no list. */
		request->ends_batch |= request->op == WQE_OP_BIND_MW && request->bind.type == 1;
		if (request->ends_batch && !all_complete)
			request->flags |= WQE_SIGNALED;
		if (request->ends_batch)
			batch = 0;
	}
	add_queue_needs(c);
	c->shape.type = types[c->type].verbs;
	round_shape(&c->shape);
	if (!rig_case_receives(c))
		return;
	c->shape.receives = c->shape.requests;
	if (c->type == WQE_QP_XRC)
		c->shape.type = IBV_QPT_XRC_RECV;
}

void rig_case_end(struct rig_source *source)
{
	if (source->stopped || !source->building)
		return;
	source->building = false;
	if (!source->current.skip)
		rig_case_finish(&source->current);
	source->stopped = source->take && !source->take(source->context, &source->current);
}

const char *rig_op_name(enum wqe_op op)
{
	return name_by_value(case_ops, op)->text;
}
