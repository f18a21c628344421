// SPDX-License-Identifier: MIT
/* The keys of the "wr" object, stated once for read.c and write.c. */
#include "cases/wr/keys.h"

const struct name case_ops[] = {
	{ "send", WQE_OP_SEND },
	{ "send_imm", WQE_OP_SEND_IMM },
	{ "send_inv", WQE_OP_SEND_INV },
	{ "write", WQE_OP_WRITE },
	{ "write_imm", WQE_OP_WRITE_IMM },
	{ "read", WQE_OP_READ },
	{ "cmp_swap", WQE_OP_CMP_SWAP },
	{ "fetch_add", WQE_OP_FETCH_ADD },
	{ "masked_cmp_swap", WQE_OP_MASKED_CMP_SWAP },
	{ "masked_fetch_add", WQE_OP_MASKED_FETCH_ADD },
	{ "local_inv", WQE_OP_LOCAL_INV },
	{ "bind_mw", WQE_OP_BIND_MW },
	{ "reg_mr", WQE_OP_REG_MR },
	{ "tso", WQE_OP_TSO },
	{ "send_multi", WQE_OP_SEND_MULTI },
	{ "nop", WQE_OP_NOP },
	{ "recv", WQE_OP_RECV },
	{ "srq_recv", CASE_OP_SRQ_RECV },
	{ "wait", WQE_OP_WAIT },
	{ "wait_time", WQE_OP_WAIT_TIME },
	{ "send_enable", WQE_OP_SEND_ENABLE },
	{ "dump", WQE_OP_DUMP },
	{ "copy", WQE_OP_COPY },
	{ "configure_key", WQE_OP_CONFIGURE_KEY },
	{ "update_key", WQE_OP_UPDATE_KEY },
	{ "revoke_key", WQE_OP_REVOKE_KEY },
	{ "set_psv", WQE_OP_SET_PSV },
	{ "tag_add", WQE_OP_TAG_ADD },
	{ "tag_remove", WQE_OP_TAG_REMOVE },
	{ "tag_sync", WQE_OP_TAG_SYNC },
	{ 0 },
};

const struct name wr_flags[] = {
	{ "signaled", WQE_SIGNALED },
	{ "solicited", WQE_SOLICITED },
	{ "fence", WQE_FENCE },
	{ "fence_small", WQE_FENCE_SMALL },
	{ "fence_reads", WQE_FENCE_READS },
	{ "fence_strong", WQE_FENCE_STRONG },
	{ "first_error", WQE_FIRST_ERROR },
	{ "raise_event", WQE_RAISE_EVENT },
	{ "csum", WQE_CSUM },
	{ "csum_l3", WQE_CSUM_L3 },
	{ "csum_l4", WQE_CSUM_L4 },
	{ "csum_inner_l3", WQE_CSUM_INNER_L3 },
	{ "csum_inner_l4", WQE_CSUM_INNER_L4 },
	{ "vlan_8021ad", WQE_VLAN_8021AD },
	{ "inline", CASE_INLINE },
	{ 0 },
};

const struct name wr_access[] = {
	{ "local_write", WQE_ACCESS_LOCAL_WRITE },   { "remote_read", WQE_ACCESS_REMOTE_READ },
	{ "remote_write", WQE_ACCESS_REMOTE_WRITE }, { "atomic", WQE_ACCESS_ATOMIC },
	{ "zero_based", WQE_ACCESS_ZERO_BASED },     { "relaxed_write", WQE_ACCESS_RELAXED_WRITE },
	{ "relaxed_read", WQE_ACCESS_RELAXED_READ }, { 0 },
};

#define SWAPS (OP(CMP_SWAP) | OP(MASKED_CMP_SWAP))
#define ADDS (OP(FETCH_ADD) | OP(MASKED_FETCH_ADD))
#define REMOTE (OP(WRITE) | OP(WRITE_IMM) | OP(READ) | SWAPS | ADDS)

#define WR(key, member, ...) MEMBER(key, struct wqe_wr, member, __VA_ARGS__)

const struct member wr_numbers[] = {
	WR("imm", imm, MEMBER_PLAIN, OP(SEND_IMM) | OP(WRITE_IMM) | OP(DUMP)),
	WR("invalidate_rkey", invalidate_rkey, MEMBER_HEX, OP(SEND_INV) | OP(LOCAL_INV)),
	WR("remote_addr", remote.addr, MEMBER_HEX, REMOTE),
	WR("rkey", remote.rkey, MEMBER_HEX, REMOTE),
	WR("compare", atomic.compare, MEMBER_HEX, SWAPS),
	WR("swap", atomic.swap, MEMBER_HEX, SWAPS),
	WR("compare_mask", atomic.compare_mask, MEMBER_HEX, OP(MASKED_CMP_SWAP)),
	WR("swap_mask", atomic.swap_mask, MEMBER_HEX, OP(MASKED_CMP_SWAP)),
	WR("add", atomic.add, MEMBER_HEX, ADDS),
	WR("boundary", atomic.boundary, MEMBER_HEX, OP(MASKED_FETCH_ADD)),
	WR("operand_size", atomic.size, MEMBER_OPTIONAL,
	   OP(MASKED_CMP_SWAP) | OP(MASKED_FETCH_ADD)),
	WR("srqn", srqn, MEMBER_PLAIN, ON_XRC),
	{ 0 },
};

const struct member ud_numbers[] = {
	WR("qpn", ud.qpn, MEMBER_PLAIN),
	WR("qkey", ud.qkey, MEMBER_HEX),
	{ 0 },
};

const struct member dc_numbers[] = {
	WR("dctn", dc.dctn, MEMBER_PLAIN),
	WR("key", dc.key, MEMBER_HEX),
	WR("stream", dc.stream, MEMBER_OPTIONAL),
	{ 0 },
};

const struct member tso_numbers[] = {
	WR("mss", tso.mss, MEMBER_PLAIN),
	{ 0 },
};

const struct member sge_numbers[] = {
	OF(wqe_sge, addr, MEMBER_HEX),
	OF(wqe_sge, length, MEMBER_PLAIN),
	OF(wqe_sge, lkey, MEMBER_HEX),
	{ 0 },
};

const struct member bind_numbers[] = {
	OF(wqe_bind, type, MEMBER_PLAIN),
	OF(wqe_bind, mw_rkey, MEMBER_HEX),
	OF(wqe_bind, new_rkey, MEMBER_HEX),
	OF(wqe_bind, lkey, MEMBER_HEX),
	OF(wqe_bind, addr, MEMBER_HEX),
	OF(wqe_bind, length, MEMBER_HEX),
	{ 0 },
};

const struct member reg_numbers[] = {
	OF(wqe_reg, key, MEMBER_HEX),
	OF(wqe_reg, addr, MEMBER_HEX),
	OF(wqe_reg, length, MEMBER_HEX),
	OF(wqe_reg, page_shift, MEMBER_OPTIONAL),
	OF(wqe_reg, count, MEMBER_OPTIONAL),
	OF(wqe_reg, list_addr, MEMBER_OPTIONAL | MEMBER_HEX),
	OF(wqe_reg, list_lkey, MEMBER_OPTIONAL | MEMBER_HEX),
	{ 0 },
};

const struct member mlx_numbers[] = {
	OF(wqe_mlx, pkey, MEMBER_HEX),
	OF(wqe_mlx, psn, MEMBER_PLAIN),
	OF(wqe_mlx, vl, MEMBER_OPTIONAL),
	{ 0 },
};

const struct member parser_numbers[] = {
	OF(wqe_parser, outer_l3, MEMBER_OPTIONAL),
	OF(wqe_parser, outer_l4, MEMBER_OPTIONAL),
	OF(wqe_parser, inner_l3, MEMBER_OPTIONAL),
	OF(wqe_parser, inner_l4, MEMBER_OPTIONAL),
	{ 0 },
};

const struct name wr_parser_flags[] = {
	{ "outer_ipv6", WQE_PARSER_OUTER_IPV6 },
	{ "outer_udp", WQE_PARSER_OUTER_UDP },
	{ "inner_ipv6", WQE_PARSER_INNER_IPV6 },
	{ "inner_udp", WQE_PARSER_INNER_UDP },
	{ 0 },
};

const struct name wr_translations[] = {
	{ "mtt", WQE_TRANSLATION_MTT },
	{ "klm", WQE_TRANSLATION_KLM },
	{ 0 },
};
