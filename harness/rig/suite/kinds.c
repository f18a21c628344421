// SPDX-License-Identifier: MIT
/* Every kind of WQE that libwqe builds. The reports end with this table, in this order. */
#include "rig/suite/kinds.h"

#include <assert.h>
#include <fnmatch.h>

#include "util/array.h"

#define OP(name) (1U << WQE_OP_##name)
#define QP(name) (1U << WQE_QP_##name)

#define NO_CROSS_CHANNEL "only DEVX or a kernel can make queues that wait for and enable each other"
#define NO_PAGE_KEYS "only a kernel has keys over pages to change"

enum trait {
	INLINE = 1 << 0,
	GATHER = 1 << 1,
	CHECKSUM = 1 << 2,
	VLAN = 1 << 3,
	BURST = 1 << 4,
	TYPED = 1 << 5,
	OWN_QUEUE = 1 << 6,
	SRQ = 1 << 7,
	SIGNED = 1 << 8,
	COMPACT = 1 << 9,
	SHRINKING = 1 << 10,
	FIRST_ERROR = 1 << 11,
	INNER_CHECKSUM = 1 << 12,
	PARSER = 1 << 13,
	METADATA = 1 << 14,
	FENCE_MODE = 1 << 15,
	EVENT = 1 << 16,
	LIST = 1 << 17,
	INTERLEAVED = 1 << 18,
	BLOCK_SIGNATURE = 1 << 19,
	CRYPTO = 1 << 20,
	TRANSFORMS = 1 << 21,
};

const struct rig_kind rig_kinds[] = {
	{ "send", .ops = OP(SEND) },
	{ "send_imm", .ops = OP(SEND_IMM) },
	{ "send_inv", .ops = OP(SEND_INV) },
	{ "write", .ops = OP(WRITE) },
	{ "write_imm", .ops = OP(WRITE_IMM) },
	{ "read", .ops = OP(READ) },
	{ "cmp_swap", .ops = OP(CMP_SWAP) },
	{ "fetch_add", .ops = OP(FETCH_ADD) },
	{ "masked_cmp_swap", RIG_MASKED_ATOMICS, .ops = OP(MASKED_CMP_SWAP) },
	{ "masked_fetch_add", RIG_MASKED_ATOMICS, .ops = OP(MASKED_FETCH_ADD) },
	{ "nop", .ops = OP(NOP) },
	{ "bind_mw", .ops = OP(BIND_MW) },
	{ "local_inv", .ops = OP(LOCAL_INV) },
	{ "reg_mr_ranges", RIG_MLX5, .ops = OP(REG_MR) },
	{ "reg_mr_pages", .never = "only a kernel has bus addresses, and a key that takes them" },
	{ "recv", .ops = OP(RECV), .traits = OWN_QUEUE },
	{ "srq_recv", .ops = OP(RECV), .traits = SRQ },
	{ "recv_many", .ops = OP(RECV), .traits = BURST },
	{ "inline", .traits = INLINE },
	{ "inline_and_gather", .traits = INLINE | GATHER },
	{ "burst", .ops = ~OP(RECV), .traits = BURST },
	{ "typed", .traits = TYPED },
	{ "signed", RIG_MLX5, .traits = SIGNED },
	{ "shrinking", RIG_MLX4, .traits = SHRINKING },
	{ "uc", .types = QP(UC) },
	{ "xrc", .types = QP(XRC) },
	{ "ud", .types = QP(UD) },
	{ "dc", RIG_MLX5, .types = QP(DCI) },
	{ "compact_av", RIG_MLX5 | RIG_INFINIBAND, .traits = COMPACT },
	{ "ud_lso", .never = "only a kernel can make a UD QP that segments" },
	{ "qp0_qp1", .never = "only a kernel can make the management QPs" },
	{ "paged_ring", .never = "a verbs QP's ring is in one piece" },
	{ "raw", .types = QP(RAW) },
	{ "checksum", .traits = CHECKSUM },
	{ "vlan_insert", RIG_VLAN_INSERT, .traits = VLAN },
	{ "tso", .ops = OP(TSO) },
	{ "send_multi", RIG_MLX5 | RIG_MULTI_PACKET, .ops = OP(SEND_MULTI) },
	{ "first_error", RIG_MLX5, .traits = FIRST_ERROR },
	{ "inner_checksum", RIG_MLX5 | RIG_TUNNELS, .traits = INNER_CHECKSUM },
	{ "parser_offsets", RIG_MLX5 | RIG_PARSER, .traits = PARSER },
	{ "tunnel_tso", RIG_MLX5 | RIG_TUNNELS, .ops = OP(TSO), .traits = INNER_CHECKSUM },
	{ "flow_metadata", RIG_MLX5, .traits = METADATA },
	{ "fence_modes", RIG_MLX5, .traits = FENCE_MODE },
	{ "raise_event", RIG_MLX5, .traits = EVENT },
	{ "dump", RIG_MLX5, .ops = OP(DUMP) },
	{ "copy", RIG_MLX5, .ops = OP(COPY) },
	{ "wait_time", RIG_MLX5, .ops = OP(WAIT_TIME) },
	{ "wait", .ops = OP(WAIT), .never = NO_CROSS_CHANNEL },
	{ "send_enable", .ops = OP(SEND_ENABLE), .never = NO_CROSS_CHANNEL },
	{ "key_list", RIG_MLX5, .ops = OP(CONFIGURE_KEY), .traits = LIST },
	{ "key_interleaved", RIG_MLX5, .ops = OP(CONFIGURE_KEY), .traits = INTERLEAVED },
	{ "key_signature", RIG_MLX5, .traits = BLOCK_SIGNATURE },
	{ "set_psv", RIG_MLX5, .ops = OP(SET_PSV) },
	{ "key_crypto", RIG_MLX5, .traits = CRYPTO },
	{ "signed_data", RIG_MLX5, .traits = BLOCK_SIGNATURE | TRANSFORMS },
	{ "encrypted_data", RIG_MLX5, .traits = CRYPTO | TRANSFORMS },
	{ "update_key", .ops = OP(UPDATE_KEY), .never = NO_PAGE_KEYS },
	{ "revoke_key", .ops = OP(REVOKE_KEY), .never = NO_PAGE_KEYS },
	{ "tag_matching", .ops = OP(TAG_ADD) | OP(TAG_REMOVE) | OP(TAG_SYNC),
	  .never = "the provider hides the QP that takes a tag list's operations" },
	{ "cyclic_srq", .never = "only DEVX can make such an SRQ" },
	{ "rss", RIG_MLX5, .cases = "raw/recv/rss-*" },
	{ "compressed_cqe", RIG_MLX5, .cases = "raw/recv/*compressed-*" },
	{ "striding_recv", RIG_MLX5, .cases = "raw/recv/striding-*" },
	{ "enhanced_compression", .never = "only DEVX or a kernel can make such a CQ" },
	{ 0 },
};

static_assert(ARRAY_COUNT(rig_kinds) - 1 <= RIG_MAX_KINDS, "a set of kinds is one 64-bit word");
static_assert(WQE_OP_COUNT <= 32, "a set of operations is one 32-bit word");

static unsigned int local_traits(const struct rig_case *c, const struct rig_request *request)
{
	const uint32_t fences = WQE_FENCE_SMALL | WQE_FENCE_READS | WQE_FENCE_STRONG;

	return (request->flags & fences ? FENCE_MODE : 0) |
	       (request->flags & WQE_RAISE_EVENT ? EVENT : 0) |
	       (request->key.rounds ? INTERLEAVED : LIST) |
	       (request->key.signature ? BLOCK_SIGNATURE : 0) | (request->key.crypto ? CRYPTO : 0) |
	       (rig_case_transforms(c) ? TRANSFORMS : 0);
}

static unsigned int traits_of(const struct rig_case *c, const struct rig_request *request)
{
	return (request->num_pieces ? INLINE : 0) | (request->num_sge ? GATHER : 0) |
	       (request->flags & WQE_CSUM ? CHECKSUM : 0) | (request->flags & WQE_VLAN ? VLAN : 0) |
	       (request->flags & WQE_FIRST_ERROR ? FIRST_ERROR : 0) |
	       (request->flags & (WQE_CSUM_INNER_L3 | WQE_CSUM_INNER_L4) ? INNER_CHECKSUM : 0) |
	       (request->flags & WQE_PARSER ? PARSER : 0) |
	       (request->flags & WQE_METADATA ? METADATA : 0) | (c->burst ? BURST : 0) |
	       (c->typed ? TYPED : 0) | (c->shape.srq ? SRQ : OWN_QUEUE) |
	       (c->shape.signature ? SIGNED : 0) | (c->ud.compact ? COMPACT : 0) |
	       (c->shape.shrinking ? SHRINKING : 0) | local_traits(c, request);
}

static bool posts_kind(const struct rig_case *c, const struct rig_kind *kind)
{
	if (kind->never || (kind->types && !(kind->types & 1U << c->type)) ||
	    (kind->cases && (c->imported || fnmatch(kind->cases, c->name, 0))))
		return false;
	for (const struct rig_request *request = c->requests; request < c->requests + c->count;
	     request++)
		if (!request->filler && (!kind->ops || kind->ops & 1U << request->op) &&
		    !(kind->traits & ~traits_of(c, request)))
			return true;
	return false;
}

uint64_t rig_case_kinds(const struct rig_case *c)
{
	uint64_t kinds = 0;

	for (size_t i = 0; rig_kinds[i].name; i++)
		kinds |= (uint64_t)posts_kind(c, &rig_kinds[i]) << i;
	return kinds;
}

const char *rig_op_never(enum wqe_op op)
{
	for (const struct rig_kind *kind = rig_kinds; kind->name; kind++)
		if (kind->never && kind->ops & 1U << op)
			return kind->never;
	return NULL;
}
