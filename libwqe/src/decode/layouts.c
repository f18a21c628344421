// SPDX-License-Identifier: MIT
/* The name of every segment and of each of its fields. */
#include "layouts.h"

/* clang-format off */
static const struct field_layout mlx4_ctrl[] = {
	FIELD(DECIMAL, "owner", WQE_MLX4_CTRL_OWNER),
	FIELD(DECIMAL, "nec", WQE_MLX4_CTRL_NEC),
	FIELD(DECIMAL, "inner_ip_csum", WQE_MLX4_CTRL_INNER_IP_CSUM, .when = IF_RAW),
	FIELD(DECIMAL, "inner_l4_csum", WQE_MLX4_CTRL_INNER_L4_CSUM, .when = IF_RAW),
	FIELD(DECIMAL, "wqe_index", WQE_MLX4_CTRL_BF_INDEX, .when = IF_BLUEFLAME),
	FIELD(DECIMAL, "big_lso", WQE_MLX4_CTRL_BIG_LSO, .when = IF_TSO),
	FIELD(HEX, "opcode", WQE_MLX4_CTRL_OPCODE, .meaning = MEANS_OPCODE),
	FIELD(HEX, "qpn", WQE_MLX4_CTRL_BF_QPN, .when = IF_BLUEFLAME),
	FIELD(HEX, "vlan_tag", WQE_MLX4_CTRL_VLAN_TAG, .when = IF_VLAN),
	FIELD(DECIMAL, "insert_8021ad", WQE_MLX4_CTRL_INSERT_8021AD, .when = IF_VLAN),
	FIELD(DECIMAL, "insert_8021q", WQE_MLX4_CTRL_INSERT_8021Q, .when = IF_VLAN),
	FIELD(DECIMAL, "fence", WQE_MLX4_CTRL_FENCE),
	FIELD(DECIMAL, "ds", WQE_CTRL_DS),
	FIELD(HEX, "srqn", WQE_MLX4_CTRL_SRQN, .when = IF_XRC),
	FIELD(HEX, "mac_high", WQE_MLX4_CTRL_MAC_HIGH, .when = IF_RAW),
	FIELD(DECIMAL, "strong_order", WQE_MLX4_CTRL_STRONG_ORDER),
	FIELD(DECIMAL, "l4_csum", WQE_MLX4_CTRL_L4_CSUM),
	FIELD(DECIMAL, "ip_csum", WQE_MLX4_CTRL_IP_CSUM),
	FIELD(DECIMAL, "completion", WQE_MLX4_CTRL_COMPLETION, .meaning = MEANS_MLX4_COMPLETION),
	FIELD(DECIMAL, "solicited", WQE_MLX4_CTRL_SOLICITED, .unless = IF_RAW),
	FIELD(DECIMAL, "no_icrc", WQE_MLX4_CTRL_SOLICITED, .when = IF_RAW),
	FIELD(DECIMAL, "loopback", WQE_MLX4_CTRL_LOOPBACK),
	FIELD(HEX, "imm", WQE_CTRL_IMM, .when = IF_IMM, .unless = IF_RAW),
	FIELD(HEX, "invalidate_rkey", WQE_CTRL_IMM, .when = IF_INVALIDATE, .unless = IF_RAW),
	FIELD(HEX, "mac_low", WQE_CTRL_IMM, .when = IF_RAW),
};

static const struct field_layout mlx4_mlx_ctrl[] = {
	FIELD(DECIMAL, "owner", WQE_MLX4_CTRL_OWNER),
	FIELD(HEX, "opcode", WQE_MLX4_CTRL_OPCODE, .meaning = MEANS_OPCODE),
	FIELD(DECIMAL, "priority", WQE_MLX4_MLX_PRIORITY, .when = IF_ETH),
	FIELD(DECIMAL, "fence", WQE_MLX4_CTRL_FENCE),
	FIELD(DECIMAL, "ds", WQE_CTRL_DS),
	FIELD(HEX, "mac_high", WQE_MLX4_CTRL_MAC_HIGH, .when = IF_ETH),
	FIELD(DECIMAL, "vl15", WQE_MLX4_MLX_VL15, .when = IF_IB),
	FIELD(DECIMAL, "slr", WQE_MLX4_MLX_SLR, .when = IF_IB),
	FIELD(DECIMAL, "static_rate", WQE_MLX4_MLX_RATE, .when = IF_IB),
	FIELD(DECIMAL, "sl", WQE_MLX4_MLX_SL, .when = IF_IB),
	FIELD(DECIMAL, "completion", WQE_MLX4_CTRL_COMPLETION, .meaning = MEANS_MLX4_COMPLETION),
	FIELD(DECIMAL, "loopback", WQE_MLX4_CTRL_LOOPBACK),
	FIELD(HEX, "dlid", WQE_MLX4_MLX_DLID, .when = IF_IB),
	FIELD(HEX, "mac_low", WQE_CTRL_IMM, .when = IF_ETH),
};

static const struct field_layout mlx4_datagram[] = {
	FIELD(DECIMAL, "loopback", WQE_MLX4_AV_LOOPBACK),
	FIELD(DECIMAL, "vlan_present", WQE_MLX4_AV_VLAN_PRESENT, .when = IF_ETH),
	FIELD(DECIMAL, "port", WQE_MLX4_AV_PORT),
	FIELD(HEX, "pd", WQE_MLX4_AV_PD),
	FIELD(DECIMAL, "grh", WQE_MLX4_AV_GRH),
	FIELD(DECIMAL, "path_bits", WQE_MLX4_AV_PATH_BITS, .when = IF_IB),
	FIELD(HEX, "dlid", WQE_MLX4_AV_DLID),
	FIELD(DECIMAL, "sgid_index", WQE_MLX4_AV_GID_INDEX, .when = IF_GRH),
	FIELD(DECIMAL, "static_rate", WQE_MLX4_AV_RATE),
	FIELD(DECIMAL, "hop_limit", WQE_MLX4_AV_HOP_LIMIT, .when = IF_GRH),
	FIELD(DECIMAL, "sl", WQE_MLX4_AV_SL, .when = IF_IB),
	FIELD(DECIMAL, "priority", WQE_MLX4_AV_PRIORITY, .when = IF_ETH),
	FIELD(HEX, "tclass", WQE_MLX4_AV_TCLASS, .when = IF_GRH),
	FIELD(HEX, "flow_label", WQE_MLX4_AV_FLOW_LABEL, .when = IF_GRH),
	FIELD(GID, "dgid", WQE_MLX4_AV_DGID, .when = IF_GRH),
	FIELD(HEX, "dqpn", WQE_MLX4_AV_DQPN),
	FIELD(HEX, "qkey", WQE_MLX4_AV_QKEY),
	FIELD(HEX, "vlan_tag", WQE_MLX4_AV_VLAN_TAG, .when = IF_VLAN),
	FIELD(MAC, "mac", WQE_MLX4_AV_MAC, .when = IF_ETH),
};

static const struct field_layout mlx4_lso[] = {
	FIELD(DECIMAL, "mss", WQE_MLX4_LSO_MSS),
	FIELD(DECIMAL, "header_length", WQE_MLX4_LSO_HEADER_LENGTH),
	FIELD(BYTES, "header", CARRIED),
};

static const struct field_layout mlx4_bind[] = {
	FIELD(DECIMAL, "atomic", WQE_MLX4_RIGHT_ATOMIC),
	FIELD(DECIMAL, "remote_write", WQE_MLX4_RIGHT_REMOTE_WRITE),
	FIELD(DECIMAL, "remote_read", WQE_MLX4_RIGHT_REMOTE_READ),
	FIELD(DECIMAL, "type_2", WQE_MLX4_BIND_TYPE_2),
	FIELD(DECIMAL, "zero_based", WQE_MLX4_BIND_ZERO_BASED),
	FIELD(HEX, "new_rkey", WQE_MLX4_BIND_NEW_RKEY),
	FIELD(HEX, "lkey", WQE_MLX4_BIND_LKEY),
	FIELD(HEX, "addr", WQE_MLX4_BIND_ADDR),
	FIELD(HEX, "length", WQE_MLX4_BIND_LENGTH),
};

static const struct field_layout mlx4_inval[] = {
	FIELD(HEX, "invalidate_rkey", WQE_MLX4_INVAL_KEY),
};

static const struct field_layout mlx4_fast_reg[] = {
	FIELD(DECIMAL, "atomic", WQE_MLX4_RIGHT_ATOMIC),
	FIELD(DECIMAL, "remote_write", WQE_MLX4_RIGHT_REMOTE_WRITE),
	FIELD(DECIMAL, "remote_read", WQE_MLX4_RIGHT_REMOTE_READ),
	FIELD(DECIMAL, "local_write", WQE_MLX4_RIGHT_LOCAL_WRITE),
	FIELD(DECIMAL, "local_read", WQE_MLX4_RIGHT_LOCAL_READ),
	FIELD(HEX, "key", WQE_MLX4_FAST_REG_KEY),
	FIELD(HEX, "list_addr", WQE_MLX4_FAST_REG_LIST),
	FIELD(HEX, "addr", WQE_MLX4_FAST_REG_ADDR),
	FIELD(HEX, "length", WQE_MLX4_FAST_REG_LENGTH),
	FIELD(DECIMAL, "offset", WQE_MLX4_FAST_REG_OFFSET),
	FIELD(DECIMAL, "page_shift", WQE_MLX4_FAST_REG_PAGE_SHIFT),
};

static const struct field_layout mlx4_stamped[] = {
	FIELD(HEX, "stamp", WQE_DATA_HEADER),
};

static const struct field_layout mlx4_cqe[] = {
	FIELD(DECIMAL, "outer_ip_ok", WQE_MLX4_CQE_OUTER_IP_OK, .when = IF_FRAME),
	FIELD(DECIMAL, "tag_8021ad", WQE_MLX4_CQE_8021AD, .when = IF_FRAME),
	FIELD(DECIMAL, "tag_8021q", WQE_MLX4_CQE_8021Q, .when = IF_FRAME),
	FIELD(DECIMAL, "tunnel", WQE_MLX4_CQE_TUNNEL, .when = IF_FRAME),
	FIELD(DECIMAL, "outer_l4_ok", WQE_MLX4_CQE_OUTER_L4_OK, .when = IF_FRAME),
	FIELD(DECIMAL, "outer_ipv4", WQE_MLX4_CQE_OUTER_IPV4, .when = IF_FRAME),
	FIELD(HEX, "qpn", WQE_MLX4_CQE_QPN),
	FIELD(HEX, "rss_hash", WQE_MLX4_CQE_RSS_HASH, .when = IF_FRAME),
	FIELD(HEX, "imm", WQE_MLX4_CQE_IMM, .when = IF_RECV | IF_SUCCESS, .unless = IF_RAW),
	FIELD(DECIMAL, "grh", WQE_MLX4_CQE_GRH, .when = IF_RECV | IF_SUCCESS),
	FIELD(DECIMAL, "path_bits", WQE_MLX4_CQE_PATH_BITS, .when = IF_RECV | IF_SUCCESS | IF_IB),
	FIELD(HEX, "src_qpn", WQE_MLX4_CQE_SRC_QPN, .when = IF_RECV | IF_SUCCESS),
	FIELD(HEX, "timestamp_high", WQE_MLX4_CQE_TIMESTAMP_HIGH,
	      .when = IF_SUCCESS | IF_TIMESTAMP),
	FIELD(DECIMAL, "sl", WQE_MLX4_CQE_SL,
	      .when = IF_RECV | IF_SUCCESS | IF_IB, .unless = IF_TIMESTAMP),
	FIELD(HEX, "vlan_tag", WQE_MLX4_CQE_VLAN_TAG,
	      .when = IF_RECV | IF_SUCCESS | IF_ETH, .unless = IF_TIMESTAMP),
	FIELD(HEX, "slid", WQE_MLX4_CQE_SLID,
	      .when = IF_RECV | IF_SUCCESS | IF_IB, .unless = IF_TIMESTAMP),
	FIELD(DECIMAL, "ip_ok", WQE_MLX4_CQE_IP_OK, .when = IF_RECV | IF_SUCCESS),
	FIELD(DECIMAL, "udp", WQE_MLX4_CQE_UDP, .when = IF_FRAME),
	FIELD(DECIMAL, "tcp", WQE_MLX4_CQE_TCP, .when = IF_FRAME),
	FIELD(DECIMAL, "ipv4_options", WQE_MLX4_CQE_IPV4_OPTIONS, .when = IF_FRAME),
	FIELD(DECIMAL, "ipv6", WQE_MLX4_CQE_IPV6, .when = IF_FRAME),
	FIELD(DECIMAL, "ipv4_fragment", WQE_MLX4_CQE_IPV4_FRAGMENT, .when = IF_FRAME),
	FIELD(DECIMAL, "ipv4", WQE_MLX4_CQE_IPV4, .when = IF_FRAME),
	FIELD(DECIMAL, "ipv6_fragment", WQE_MLX4_CQE_IPV6_FRAGMENT, .when = IF_FRAME),
	FIELD(DECIMAL, "bad_fcs", WQE_MLX4_CQE_BAD_FCS, .when = IF_FRAME),
	FIELD(DECIMAL, "l4_ok", WQE_MLX4_CQE_L4_OK, .when = IF_RECV | IF_SUCCESS),
	FIELD(DECIMAL, "snap", WQE_MLX4_CQE_SNAP, .when = IF_FRAME),
	FIELD(DECIMAL, "llc", WQE_MLX4_CQE_LLC, .when = IF_FRAME),
	FIELD(DECIMAL, "byte_count", WQE_MLX4_CQE_BYTE_COUNT, .when = IF_SUCCESS),
	FIELD(DECIMAL, "wqe_index", WQE_MLX4_CQE_WQE_INDEX),
	FIELD(HEX, "checksum", WQE_MLX4_CQE_CHECKSUM, .when = IF_FRAME),
	FIELD(HEX, "vendor_err", WQE_MLX4_CQE_VENDOR_ERR, .when = IF_ERROR),
	FIELD(HEX, "syndrome", WQE_MLX4_CQE_SYNDROME, .when = IF_ERROR, .meaning = MEANS_SYNDROME),
	FIELD(HEX, "timestamp_low", WQE_MLX4_CQE_TIMESTAMP_LOW, .when = IF_SUCCESS | IF_TIMESTAMP),
	FIELD(DECIMAL, "owner", WQE_MLX4_CQE_OWNER),
	FIELD(DECIMAL, "is_send", WQE_MLX4_CQE_IS_SEND),
	FIELD(HEX, "cqe_opcode", WQE_MLX4_CQE_OPCODE, .meaning = MEANS_CQE_OPCODE),
};

static const struct field_layout mlx5_ctrl[] = {
	FIELD(HEX, "opmod", WQE_MLX5_CTRL_OPMOD),
	FIELD(DECIMAL, "wqe_index", WQE_MLX5_CTRL_INDEX),
	FIELD(HEX, "opcode", WQE_MLX5_CTRL_OPCODE, .meaning = MEANS_OPCODE),
	FIELD(HEX, "qpn", WQE_MLX5_CTRL_QPN),
	FIELD(DECIMAL, "ds", WQE_CTRL_DS),
	FIELD(HEX, "signature", WQE_MLX5_CTRL_SIGNATURE),
	FIELD(DECIMAL, "stream", WQE_MLX5_CTRL_STREAM, .when = IF_DC),
	FIELD(DECIMAL, "fence", WQE_MLX5_CTRL_FENCE, .meaning = MEANS_FENCE),
	FIELD(DECIMAL, "completion", WQE_MLX5_CTRL_COMPLETION, .meaning = MEANS_MLX5_COMPLETION),
	FIELD(DECIMAL, "solicited", WQE_MLX5_CTRL_SOLICITED),
	FIELD(HEX, "imm", WQE_CTRL_IMM, .when = IF_IMM),
	FIELD(HEX, "invalidate_rkey", WQE_CTRL_IMM, .when = IF_INVALIDATE),
	FIELD(HEX, "mkey", WQE_CTRL_IMM, .when = IF_UMR),
	FIELD(HEX, "imm", WQE_CTRL_IMM, .when = IF_DUMP),
};

static const struct field_layout mlx5_xrc[] = {
	FIELD(HEX, "srqn", WQE_MLX5_XRC_SRQN),
};

static const struct field_layout mlx5_av[] = {
	FIELD(HEX, "qkey", WQE_MLX5_AV_QKEY, .unless = IF_DC),
	FIELD(HEX, "dc_key", WQE_MLX5_AV_DC_KEY, .when = IF_DC),
	FIELD(DECIMAL, "extended", WQE_MLX5_AV_EXTENDED),
	FIELD(HEX, "dqpn", WQE_MLX5_AV_DQPN, .unless = IF_DC),
	FIELD(HEX, "dctn", WQE_MLX5_AV_DQPN, .when = IF_DC),
	FIELD(DECIMAL, "static_rate", WQE_MLX5_AV_RATE),
	FIELD(DECIMAL, "sl", WQE_MLX5_AV_SL, .when = IF_IB),
	FIELD(DECIMAL, "priority", WQE_MLX5_AV_PRIORITY, .when = IF_ETH),
	FIELD(DECIMAL, "loopback", WQE_MLX5_AV_LOOPBACK, .when = IF_IB),
	FIELD(DECIMAL, "path_bits", WQE_MLX5_AV_PATH_BITS, .when = IF_IB),
	FIELD(HEX, "dlid", WQE_MLX5_AV_DLID, .when = IF_IB),
	FIELD(DECIMAL, "udp_sport", WQE_MLX5_AV_UDP_SPORT, .when = IF_ETH),
	FIELD(MAC, "mac", WQE_MLX5_AV_MAC, .when = IF_ETH),
	FIELD(HEX, "tclass", WQE_MLX5_AV_TCLASS, .when = IF_GRH),
	FIELD(DECIMAL, "hop_limit", WQE_MLX5_AV_HOP_LIMIT, .when = IF_GRH),
	FIELD(DECIMAL, "grh", WQE_MLX5_AV_GRH, .when = IF_IB),
	FIELD(DECIMAL, "sgid_index", WQE_MLX5_AV_GID_INDEX, .when = IF_GRH),
	FIELD(HEX, "flow_label", WQE_MLX5_AV_FLOW_LABEL, .when = IF_GRH),
	FIELD(GID, "dgid", WQE_MLX5_AV_DGID, .when = IF_GRH),
};

static const struct field_layout mlx5_eth[] = {
	FIELD(HEX, "parser_offsets", WQE_MLX5_ETH_PARSER_OFFSETS),
	FIELD(HEX, "cs_flags", WQE_MLX5_ETH_CS_FLAGS, .meaning = MEANS_CHECKSUMS),
	FIELD(HEX, "parser_flags", WQE_MLX5_ETH_PARSER_FLAGS, .meaning = MEANS_PARSER_FLAGS),
	FIELD(DECIMAL, "mss", WQE_MLX5_ETH_MSS),
	FIELD(HEX, "metadata", WQE_MLX5_ETH_METADATA),
	FIELD(DECIMAL, "insert_vlan", WQE_MLX5_ETH_INSERT_VLAN),
	FIELD(DECIMAL, "header_length", WQE_MLX5_ETH_HEADER_LENGTH, .unless = IF_VLAN),
	FIELD(DECIMAL, "insert_8021ad", WQE_MLX5_ETH_INSERT_8021AD, .when = IF_VLAN),
	FIELD(HEX, "vlan_tag", WQE_MLX5_ETH_VLAN_TAG, .when = IF_VLAN),
	FIELD(BYTES, "header", CARRIED),
};

static const struct field_layout mlx5_masked_cmp_swap_4[] = {
	FIELD(HEX, "swap", WQE_MLX5_ATOMIC4_SWAP_ADD),
	FIELD(HEX, "compare", WQE_MLX5_ATOMIC4_COMPARE),
	FIELD(HEX, "swap_mask", WQE_MLX5_ATOMIC4_SWAP_MASK),
	FIELD(HEX, "compare_mask", WQE_MLX5_ATOMIC4_COMPARE_MASK),
};

static const struct field_layout mlx5_masked_fetch_add_4[] = {
	FIELD(HEX, "add", WQE_MLX5_ATOMIC4_SWAP_ADD),
	FIELD(HEX, "boundary", WQE_MLX5_ATOMIC4_COMPARE),
};

static const struct field_layout mlx5_umr_ctrl[] = {
	FIELD(HEX, "flags", WQE_MLX5_UMR_FLAGS),
	FIELD(DECIMAL, "list_units", WQE_MLX5_UMR_LIST_UNITS),
	FIELD(DECIMAL, "list_offset", WQE_MLX5_UMR_OFFSET, .unless = IF_CONFIGURE),
	FIELD(DECIMAL, "bsf_units", WQE_MLX5_UMR_BSF_UNITS, .when = IF_CONFIGURE),
	FIELD(HEX, "mkey_mask", WQE_MLX5_UMR_MASK),
	FIELD(DECIMAL, "list_offset_high", WQE_MLX5_UMR_OFFSET_HIGH, .unless = IF_CONFIGURE),
};

static const struct field_layout mlx5_mkey[] = {
	FIELD(DECIMAL, "free", WQE_MLX5_MKEY_FREE, .mask = WQE_MLX5_MASK_FREE),
	FIELD(DECIMAL, "relaxed_write", WQE_MLX5_MKEY_RELAXED_WRITE,
	      .mask = WQE_MLX5_MASK_RELAXED_WRITE),
	FIELD(DECIMAL, "umr_enabled", WQE_MLX5_MKEY_UMR_ENABLED, .mask = WQE_MLX5_MASK_PAGE_SIZE),
	FIELD(DECIMAL, "atomic", WQE_MLX5_MKEY_ATOMIC, .mask = WQE_MLX5_MASK_ATOMIC),
	FIELD(DECIMAL, "remote_write", WQE_MLX5_MKEY_REMOTE_WRITE,
	      .mask = WQE_MLX5_MASK_REMOTE_WRITE),
	FIELD(DECIMAL, "remote_read", WQE_MLX5_MKEY_REMOTE_READ, .mask = WQE_MLX5_MASK_REMOTE_READ),
	FIELD(DECIMAL, "local_write", WQE_MLX5_MKEY_LOCAL_WRITE, .mask = WQE_MLX5_MASK_LOCAL_WRITE),
	FIELD(DECIMAL, "local_read", WQE_MLX5_MKEY_LOCAL_READ, .mask = WQE_MLX5_MASK_LOCAL_READ),
	FIELD(DECIMAL, "mode", WQE_MLX5_MKEY_MODE,
	      .meaning = MEANS_MODE, .mask = WQE_MLX5_MASK_PAGE_SIZE),
	FIELD(HEX, "key_qpn", WQE_MLX5_MKEY_QPN, .mask = WQE_MLX5_MASK_QPN | WQE_MLX5_MASK_KEY),
	FIELD(HEX, "key_tag", WQE_MLX5_MKEY_TAG, .mask = WQE_MLX5_MASK_KEY),
	FIELD(DECIMAL, "all_addresses", WQE_MLX5_MKEY_ALL_ADDRESSES,
	      .with = WQE_MLX5_MKEY_ALL_ADDRESSES, .mask = WQE_MLX5_MASK_LENGTH),
	FIELD(DECIMAL, "bsf", WQE_MLX5_MKEY_BSF, .mask = WQE_MLX5_MASK_BSF),
	FIELD(DECIMAL, "error_count", WQE_MLX5_MKEY_ERROR_COUNT, .mask = WQE_MLX5_MASK_ERROR_COUNT),
	FIELD(DECIMAL, "remote_invalidate", WQE_MLX5_MKEY_REMOTE_INVAL,
	      .mask = WQE_MLX5_MASK_REMOTE_INVAL),
	FIELD(HEX, "pd", WQE_MLX5_MKEY_PD, .mask = WQE_MLX5_MASK_PD),
	FIELD(HEX, "start", WQE_MLX5_MKEY_START, .mask = WQE_MLX5_MASK_START),
	FIELD(HEX, "length", WQE_MLX5_MKEY_LENGTH, .mask = WQE_MLX5_MASK_LENGTH),
	FIELD(DECIMAL, "key_list_units", WQE_MLX5_MKEY_LIST_UNITS, .mask = WQE_MLX5_MASK_PAGE_SIZE),
	FIELD(DECIMAL, "relaxed_read", WQE_MLX5_MKEY_RELAXED_READ,
	      .mask = WQE_MLX5_MASK_RELAXED_READ),
	FIELD(DECIMAL, "page_shift", WQE_MLX5_MKEY_PAGE_SHIFT, .mask = WQE_MLX5_MASK_PAGE_SIZE),
};

static const struct field_layout mlx5_mtt[] = {
	FIELD(HEX, "page0", WQE_MLX5_MTT_ENTRY),
	FIELD(HEX, "page1", WQE_MLX5_MTT_NEXT_ENTRY),
};

static const struct field_layout mlx5_klm[] = {
	FIELD(DECIMAL, "byte_count", WQE_DATA_HEADER),
	FIELD(HEX, "lkey", WQE_DATA_LKEY),
	FIELD(HEX, "addr", WQE_DATA_ADDR),
};

static const struct field_layout mlx5_repeat[] = {
	FIELD(DECIMAL, "round_bytes", WQE_MLX5_REPEAT_BYTES),
	FIELD(HEX, "repeat_opcode", WQE_MLX5_REPEAT_OPCODE),
	FIELD(DECIMAL, "rounds", WQE_MLX5_REPEAT_ROUNDS),
	FIELD(DECIMAL, "entries", WQE_MLX5_REPEAT_ENTRIES),
};

static const struct field_layout mlx5_strided[] = {
	FIELD(DECIMAL, "stride", WQE_MLX5_STRIDED_STRIDE),
	FIELD(DECIMAL, "byte_count", WQE_MLX5_STRIDED_BYTES),
	FIELD(HEX, "lkey", WQE_MLX5_STRIDED_LKEY),
	FIELD(HEX, "addr", WQE_MLX5_STRIDED_ADDR),
};

/* A side is in use if it has a block size. Byte 2 is the wire's unless the sides are alike. */
static const struct field_layout mlx5_signature_bsf[] = {
	FIELD(DECIMAL, "bsf_size", WQE_MLX5_BSF_SIZE_CODE),
	FIELD(DECIMAL, "alike", WQE_MLX5_BSF_ALIKE),
	FIELD(HEX, "check_mask", WQE_MLX5_BSF_CHECK_MASK),
	FIELD(DECIMAL, "wire_block", WQE_MLX5_BSF_WIRE_BLOCK, .meaning = MEANS_BLOCK_SIZE,
	      .without = WQE_MLX5_BSF_ALIKE),
	FIELD(HEX, "copy_mask", WQE_MLX5_BSF_COPY_MASK, .with = WQE_MLX5_BSF_ALIKE),
	FIELD(DECIMAL, "memory_block", WQE_MLX5_BSF_MEMORY_BLOCK, .meaning = MEANS_BLOCK_SIZE),
	FIELD(HEX, "data_size", WQE_MLX5_BSF_DATA_SIZE),
	FIELD(HEX, "wire_format", WQE_MLX5_BSF_WIRE_FORMAT, .meaning = MEANS_BLOCK_FORMAT,
	      .with = WQE_MLX5_BSF_WIRE_BLOCK, .without = WQE_MLX5_BSF_ALIKE),
	FIELD(HEX, "wire_format", WQE_MLX5_BSF_WIRE_FORMAT, .meaning = MEANS_BLOCK_FORMAT,
	      .with = WQE_MLX5_BSF_ALIKE),
	FIELD(HEX, "wire_psv", WQE_MLX5_BSF_WIRE_PSV),
	FIELD(HEX, "memory_format", WQE_MLX5_BSF_MEMORY_FORMAT, .meaning = MEANS_BLOCK_FORMAT,
	      .with = WQE_MLX5_BSF_MEMORY_BLOCK),
	FIELD(HEX, "memory_psv", WQE_MLX5_BSF_MEMORY_PSV),
	FIELD(HEX, "transfer_flags", WQE_MLX5_BSF_TRANSFER_FLAGS,
	      .with = WQE_MLX5_BSF_TRANSFER_FLAGS),
	FIELD(HEX, "transfer_epilogue", WQE_MLX5_BSF_TRANSFER_EPILOGUE,
	      .with = WQE_MLX5_BSF_TRANSFER_EPILOGUE),
	FIELD(HEX, "transfer_wire_format", WQE_MLX5_BSF_TRANSFER_WIRE_FORMAT,
	      .with = WQE_MLX5_BSF_TRANSFER_WIRE_FORMAT),
	FIELD(HEX, "transfer_wire_psv", WQE_MLX5_BSF_TRANSFER_WIRE_PSV,
	      .with = WQE_MLX5_BSF_TRANSFER_WIRE_FORMAT),
	FIELD(HEX, "transfer_memory_format", WQE_MLX5_BSF_TRANSFER_MEMORY_FORMAT,
	      .with = WQE_MLX5_BSF_TRANSFER_MEMORY_FORMAT),
	FIELD(HEX, "transfer_memory_psv", WQE_MLX5_BSF_TRANSFER_MEMORY_PSV,
	      .with = WQE_MLX5_BSF_TRANSFER_MEMORY_FORMAT),
};

static const struct field_layout mlx5_t10dif[] = {
	FIELD(DECIMAL, "valid", WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "refresh", WQE_MLX5_DIF_REFRESH, .with = WQE_MLX5_DIF_VALID),
	FIELD(HEX, "app_tag", WQE_MLX5_DIF_APP_TAG, .with = WQE_MLX5_DIF_VALID),
	FIELD(HEX, "ref_tag", WQE_MLX5_DIF_REF_TAG, .with = WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "guard", WQE_MLX5_DIF_GUARD, .meaning = MEANS_GUARD,
	      .with = WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "repeat", WQE_MLX5_DIF_REPEAT, .with = WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "seed_ones", WQE_MLX5_DIF_SEED_ONES, .with = WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "count_ref_tag", WQE_MLX5_DIF_COUNT_REF_TAG, .with = WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "app_ref_escape", WQE_MLX5_DIF_APP_REF_ESCAPE, .with = WQE_MLX5_DIF_VALID),
	FIELD(DECIMAL, "app_escape", WQE_MLX5_DIF_APP_ESCAPE, .with = WQE_MLX5_DIF_VALID),
	FIELD(HEX, "app_tag_mask", WQE_MLX5_DIF_APP_TAG_MASK, .with = WQE_MLX5_DIF_VALID),
};

static const struct field_layout mlx5_crypto_bsf[] = {
	FIELD(DECIMAL, "bsf_size", WQE_MLX5_BSF_SIZE_CODE),
	FIELD(DECIMAL, "crypto", WQE_MLX5_BSF_IS_CRYPTO),
	FIELD(DECIMAL, "order", WQE_MLX5_CRYPTO_ORDER, .meaning = MEANS_CRYPTO_ORDER),
	FIELD(DECIMAL, "standard", WQE_MLX5_CRYPTO_STANDARD, .meaning = MEANS_CRYPTO_STANDARD),
	FIELD(HEX, "data_size", WQE_MLX5_BSF_DATA_SIZE),
	FIELD(DECIMAL, "block", WQE_MLX5_CRYPTO_BLOCK, .meaning = MEANS_BLOCK_SIZE),
	FIELD(BYTES, "tweak", WQE_MLX5_CRYPTO_TWEAK),
	FIELD(HEX, "dek", WQE_MLX5_CRYPTO_DEK),
	FIELD(BYTES, "dek_tag", WQE_MLX5_CRYPTO_KEY_TAG),
};

static const struct field_layout mlx5_psv[] = {
	FIELD(HEX, "psv", WQE_MLX5_PSV_NUMBER),
	FIELD(HEX, "value", WQE_MLX5_PSV_VALUE),
};

static const struct field_layout mlx5_wait_cq[] = {
	FIELD(DECIMAL, "cqe_index", WQE_MLX5_QUEUE_INDEX),
	FIELD(HEX, "cqn", WQE_MLX5_QUEUE_NUMBER),
};

static const struct field_layout mlx5_send_enable[] = {
	FIELD(DECIMAL, "producer", WQE_MLX5_QUEUE_INDEX),
	FIELD(HEX, "sqn", WQE_MLX5_QUEUE_NUMBER),
};

static const struct field_layout mlx5_wait_time[] = {
	FIELD(DECIMAL, "condition", WQE_MLX5_WAIT_CONDITION, .meaning = MEANS_WAIT_CONDITION),
	FIELD(HEX, "lkey", WQE_MLX5_WAIT_LKEY),
	FIELD(HEX, "addr", WQE_MLX5_WAIT_ADDR),
	FIELD(HEX, "value", WQE_MLX5_WAIT_VALUE),
	FIELD(HEX, "mask", WQE_MLX5_WAIT_MASK),
};

static const struct field_layout mlx5_copy[] = {
	FIELD(HEX, "control", WQE_MLX5_COPY_CONTROL),
	FIELD(HEX, "scratch_lkey", WQE_MLX5_COPY_SCRATCH_LKEY),
	FIELD(HEX, "scratch_addr", WQE_MLX5_COPY_SCRATCH_ADDR),
};

/* rdma-core leaves stale the fields that an operation has no use for. */
static const struct field_layout mlx5_tag[] = {
	FIELD(DECIMAL, "tag_opcode", WQE_MLX5_TAG_OPCODE, .meaning = MEANS_TAG_OPCODE),
	FIELD(DECIMAL, "signaled", WQE_MLX5_TAG_SIGNALED),
	FIELD(DECIMAL, "has_handled", WQE_MLX5_TAG_HAS_HANDLED),
	FIELD(DECIMAL, "next_entry", WQE_MLX5_TAG_ENTRY, .when = IF_TAG_ADD),
	FIELD(DECIMAL, "entry", WQE_MLX5_TAG_ENTRY, .when = IF_TAG_REMOVE),
	FIELD(DECIMAL, "handled", WQE_MLX5_TAG_HANDLED, .with = WQE_MLX5_TAG_HAS_HANDLED),
	FIELD(HEX, "tag", WQE_MLX5_TAG_TAG, .when = IF_TAG_ADD),
	FIELD(HEX, "mask", WQE_MLX5_TAG_MASK, .when = IF_TAG_ADD),
};

static const struct field_layout mlx5_signature[] = {
	FIELD(HEX, "signature", WQE_MLX5_RECV_SIGNATURE),
};

static const struct field_layout mlx5_cqe[] = {
	FIELD(DECIMAL, "removed", WQE_MLX5_TAG_CQE_SUCCESS, .when = IF_TAG_REMOVE),
	FIELD(DECIMAL, "unexpected", WQE_MLX5_TAG_CQE_UNEXPECTED, .when = IF_TAG_LIST),
	FIELD(DECIMAL, "header", WQE_MLX5_TAG_CQE_KIND,
	      .when = IF_MATCH_HEADER, .meaning = MEANS_TAG_HEADER),
	FIELD(HEX, "context", WQE_MLX5_TAG_CQE_CONTEXT, .when = IF_MATCH_HEADER),
	FIELD(HEX, "tag", WQE_MLX5_TAG_CQE_TAG, .when = IF_MATCH_HEADER),
	FIELD(HEX, "expected_high", WQE_MLX5_SIG_CQE_EXPECTED_HIGH, .when = IF_BAD_BLOCK),
	FIELD(HEX, "actual_high", WQE_MLX5_SIG_CQE_ACTUAL_HIGH, .when = IF_BAD_BLOCK),
	FIELD(HEX, "expected_low", WQE_MLX5_SIG_CQE_EXPECTED_LOW, .when = IF_BAD_BLOCK),
	FIELD(HEX, "actual_low", WQE_MLX5_SIG_CQE_ACTUAL_LOW, .when = IF_BAD_BLOCK),
	FIELD(DECIMAL, "bad_guard", WQE_MLX5_SIG_CQE_BAD_GUARD, .when = IF_BAD_BLOCK),
	FIELD(DECIMAL, "bad_app_tag", WQE_MLX5_SIG_CQE_BAD_APP_TAG, .when = IF_BAD_BLOCK),
	FIELD(DECIMAL, "bad_ref_tag", WQE_MLX5_SIG_CQE_BAD_REF_TAG, .when = IF_BAD_BLOCK),
	FIELD(DECIMAL, "of_transfer", WQE_MLX5_SIG_CQE_TRANSFER, .when = IF_BAD_BLOCK),
	FIELD(DECIMAL, "in_memory", WQE_MLX5_SIG_CQE_MEMORY, .when = IF_BAD_BLOCK),
	FIELD(HEX, "mkey", WQE_MLX5_SIG_CQE_KEY, .when = IF_BAD_BLOCK),
	FIELD(HEX, "block_offset", WQE_MLX5_SIG_CQE_OFFSET, .when = IF_BAD_BLOCK),
	FIELD(DECIMAL, "tls_state", WQE_MLX5_CQE_TLS_STATE, .when = IF_FRAME),
	FIELD(DECIMAL, "outer_ipv6", WQE_MLX5_CQE_OUTER_IPV6, .when = IF_FRAME),
	FIELD(DECIMAL, "tunnel", WQE_MLX5_CQE_TUNNEL, .when = IF_FRAME),
	FIELD(DECIMAL, "wqe_index", WQE_MLX5_CQE_STRIDING_WQE, .when = IF_STRIDING),
	FIELD(DECIMAL, "lro_push", WQE_MLX5_CQE_LRO_PUSH, .when = IF_LRO),
	FIELD(DECIMAL, "lro_ttl", WQE_MLX5_CQE_LRO_TTL, .when = IF_LRO),
	FIELD(DECIMAL, "lro_window", WQE_MLX5_CQE_LRO_WINDOW, .when = IF_LRO),
	FIELD(HEX, "lro_ack", WQE_MLX5_CQE_LRO_ACK, .when = IF_LRO),
	FIELD(HEX, "rss_hash", WQE_MLX5_CQE_RSS_HASH, .when = IF_FRAME),
	FIELD(DECIMAL, "hash_l4", WQE_MLX5_CQE_HASH_L4, .when = IF_FRAME),
	FIELD(DECIMAL, "hash_l3", WQE_MLX5_CQE_HASH_L3, .when = IF_FRAME),
	FIELD(DECIMAL, "path_bits", WQE_MLX5_CQE_PATH_BITS, .when = IF_RECV | IF_SUCCESS | IF_IB),
	FIELD(HEX, "checksum", WQE_MLX5_CQE_CHECKSUM, .when = IF_FRAME),
	FIELD(HEX, "slid", WQE_MLX5_CQE_SLID, .when = IF_RECV | IF_SUCCESS | IF_IB),
	FIELD(DECIMAL, "grh", WQE_MLX5_CQE_GRH, .when = IF_RECV | IF_SUCCESS),
	FIELD(DECIMAL, "sl", WQE_MLX5_CQE_SL, .when = IF_RECV | IF_SUCCESS | IF_IB),
	FIELD(HEX, "src_qpn", WQE_MLX5_CQE_SRC_QPN, .when = IF_RECV | IF_SUCCESS),
	FIELD(DECIMAL, "l4_ok", WQE_MLX5_CQE_L4_OK, .when = IF_FRAME),
	FIELD(DECIMAL, "l3_ok", WQE_MLX5_CQE_L3_OK, .when = IF_FRAME),
	FIELD(DECIMAL, "l2_ok", WQE_MLX5_CQE_L2_OK, .when = IF_FRAME),
	FIELD(DECIMAL, "fragment", WQE_MLX5_CQE_FRAGMENT, .when = IF_FRAME),
	FIELD(DECIMAL, "l4_type", WQE_MLX5_CQE_L4_TYPE, .when = IF_FRAME),
	FIELD(DECIMAL, "l3_type", WQE_MLX5_CQE_L3_TYPE, .when = IF_FRAME),
	FIELD(DECIMAL, "ip_options", WQE_MLX5_CQE_IP_OPTIONS, .when = IF_FRAME),
	FIELD(DECIMAL, "vlan_stripped", WQE_MLX5_CQE_VLAN_STRIPPED, .when = IF_FRAME),
	FIELD(HEX, "vlan_tag", WQE_MLX5_CQE_VLAN_TAG, .when = IF_RECV | IF_SUCCESS | IF_VLAN),
	FIELD(DECIMAL, "lro_segments", WQE_MLX5_CQE_LRO_SEGMENTS, .when = IF_LRO),
	FIELD(HEX, "user_index", WQE_MLX5_CQE_USER_INDEX, .unless = IF_BAD_BLOCK),
	FIELD(HEX, "imm", WQE_MLX5_CQE_IMM, .when = IF_RECV | IF_SUCCESS),
	FIELD(DECIMAL, "application", WQE_MLX5_CQE_APPLICATION, .when = IF_TAG_EVENT),
	FIELD(DECIMAL, "event", WQE_MLX5_TAG_CQE_EVENT,
	      .when = IF_TAG_EVENT, .meaning = MEANS_EVENT),
	FIELD(DECIMAL, "entry", WQE_MLX5_TAG_CQE_ENTRY, .when = IF_MATCH),
	FIELD(DECIMAL, "filler", WQE_MLX5_CQE_FILLER, .when = IF_STRIDING),
	FIELD(DECIMAL, "strides", WQE_MLX5_CQE_STRIDES, .when = IF_STRIDING),
	FIELD(DECIMAL, "byte_count", WQE_MLX5_CQE_STRIDING_BYTES, .when = IF_SUCCESS | IF_STRIDING),
	FIELD(DECIMAL, "byte_count", WQE_MLX5_CQE_BYTE_COUNT,
	      .when = IF_SUCCESS, .unless = IF_STRIDING),
	FIELD(DECIMAL, "byte_count", WQE_MLX5_CQE_BYTE_COUNT,
	      .when = IF_MATCH, .unless = IF_SUCCESS),
	FIELD(HEX, "timestamp", WQE_MLX5_CQE_TIMESTAMP, .when = IF_SUCCESS),
	FIELD(HEX, "hw_err_synd", WQE_MLX5_CQE_HW_SYNDROME, .when = IF_ERROR),
	FIELD(DECIMAL, "hw_synd_type", WQE_MLX5_CQE_HW_SYNDROME_TYPE, .when = IF_ERROR),
	FIELD(HEX, "vendor_err", WQE_MLX5_CQE_VENDOR_ERR, .when = IF_ERROR),
	FIELD(HEX, "syndrome", WQE_MLX5_CQE_SYNDROME, .when = IF_ERROR, .meaning = MEANS_SYNDROME),
	FIELD(HEX, "wqe_opcode", WQE_MLX5_CQE_WQE_OPCODE, .when = IF_SEND, .meaning = MEANS_OPCODE),
	FIELD(HEX, "qpn", WQE_MLX5_CQE_QPN),
	FIELD(DECIMAL, "wqe_index", WQE_MLX5_CQE_WQE_INDEX, .unless = IF_STRIDING),
	FIELD(DECIMAL, "stride_index", WQE_MLX5_CQE_STRIDE_INDEX, .when = IF_STRIDING),
	FIELD(HEX, "signature", WQE_MLX5_CQE_SIGNATURE),
	FIELD(HEX, "cqe_opcode", WQE_MLX5_CQE_OPCODE, .meaning = MEANS_CQE_OPCODE),
	FIELD(DECIMAL, "format", WQE_MLX5_CQE_FORMAT, .meaning = MEANS_CQE_FORMAT),
	FIELD(DECIMAL, "solicited", WQE_MLX5_CQE_SOLICITED),
	FIELD(DECIMAL, "owner", WQE_MLX5_CQE_OWNER),
};

static const struct field_layout raddr[] = {
	FIELD(HEX, "remote_addr", WQE_RADDR_ADDR),
	FIELD(HEX, "rkey", WQE_RADDR_RKEY),
};

/* The masks lie past the end of the plain form. */
static const struct field_layout cmp_swap[] = {
	FIELD(HEX, "swap", WQE_ATOMIC_SWAP_ADD),
	FIELD(HEX, "compare", WQE_ATOMIC_COMPARE),
	FIELD(HEX, "swap_mask", WQE_ATOMIC_SWAP_MASK),
	FIELD(HEX, "compare_mask", WQE_ATOMIC_COMPARE_MASK),
};

static const struct field_layout fetch_add[] = {
	FIELD(HEX, "add", WQE_ATOMIC_SWAP_ADD),
};

static const struct field_layout masked_fetch_add[] = {
	FIELD(HEX, "add", WQE_ATOMIC_SWAP_ADD),
	FIELD(HEX, "boundary", WQE_ATOMIC_COMPARE),
};

static const struct field_layout data[] = {
	FIELD(DECIMAL, "byte_count", WQE_DATA_BYTE_COUNT, .meaning = MEANS_BYTE_COUNT),
	FIELD(HEX, "lkey", WQE_DATA_LKEY),
	FIELD(HEX, "addr", WQE_DATA_ADDR),
};

static const struct field_layout inline_data[] = {
	FIELD(DECIMAL, "inline", WQE_DATA_INLINE),
	FIELD(DECIMAL, "byte_count", WQE_DATA_BYTE_COUNT),
	FIELD(BYTES, "data", CARRIED),
};

static const struct field_layout inline_header[] = {
	FIELD(DECIMAL, "inline", WQE_DATA_INLINE),
	FIELD(DECIMAL, "byte_count", WQE_DATA_BYTE_COUNT),
};

static const struct field_layout srq_next[] = {
	FIELD(DECIMAL, "next_index", WQE_SRQ_NEXT_INDEX),
};

static const struct field_layout end_of_list[] = {
	FIELD(HEX, "lkey", WQE_DATA_LKEY),
};

static const struct field_layout opaque[] = {
	FIELD(BYTES, "bytes", CARRIED),
};

#define BARE(layout, name, type, size) [LAYOUT_##layout] = { name, WQE_SEGMENT_##type, size, 0, NULL }
#define SEGMENT(layout, name, type, size, fields) \
	[LAYOUT_##layout] = { name, WQE_SEGMENT_##type, size, COUNT(fields), fields }

const struct segment_layout wqe_segment_layouts[LAYOUT_COUNT] = {
	SEGMENT(MLX4_CTRL, "ctrl", CTRL, WQE_UNIT, mlx4_ctrl),
	SEGMENT(MLX4_MLX_CTRL, "ctrl", CTRL, WQE_UNIT, mlx4_mlx_ctrl),
	SEGMENT(MLX4_DATAGRAM, "datagram", DATAGRAM, WQE_MLX4_DATAGRAM_SIZE, mlx4_datagram),
	SEGMENT(MLX4_LSO, "lso", LSO, 0, mlx4_lso),
	SEGMENT(MLX4_ICRC, "icrc", ICRC, WQE_UNIT, inline_header),
	SEGMENT(MLX4_BIND, "bind", BIND, WQE_MLX4_BIND_SIZE, mlx4_bind),
	SEGMENT(MLX4_INVAL, "local_inv", LOCAL_INV, WQE_MLX4_INVAL_SIZE, mlx4_inval),
	SEGMENT(MLX4_FAST_REG, "fast_reg", FAST_REG, WQE_MLX4_FAST_REG_SIZE, mlx4_fast_reg),
	SEGMENT(MLX4_FILLER, "filler", PADDING, 0, inline_header),
	SEGMENT(MLX4_STAMPED, "stamped", UNKNOWN, 0, mlx4_stamped),
	SEGMENT(MLX4_CQE, "cqe", CQE, WQE_MLX4_CQE_SIZE, mlx4_cqe),
	SEGMENT(MLX5_CTRL, "ctrl", CTRL, WQE_UNIT, mlx5_ctrl),
	SEGMENT(MLX5_XRC, "xrc", XRC, WQE_UNIT, mlx5_xrc),
	SEGMENT(MLX5_AV, "datagram", DATAGRAM, 0, mlx5_av),
	BARE(MLX5_IPOIB_PAD, "padding", PADDING, WQE_UNIT),
	SEGMENT(MLX5_ETH, "eth", ETH, 0, mlx5_eth),
	SEGMENT(MLX5_MASKED_CMP_SWAP_4, "atomic", ATOMIC, WQE_UNIT, mlx5_masked_cmp_swap_4),
	SEGMENT(MLX5_MASKED_FETCH_ADD_4, "atomic", ATOMIC, WQE_UNIT, mlx5_masked_fetch_add_4),
	SEGMENT(MLX5_WIDE_ATOMIC, "atomic", ATOMIC, 0, opaque),
	SEGMENT(MLX5_UMR_CTRL, "umr_ctrl", UMR_CTRL, WQE_MLX5_UMR_CTRL_SIZE, mlx5_umr_ctrl),
	SEGMENT(MLX5_MKEY, "mkey", MKEY, WQE_MLX5_MKEY_SIZE, mlx5_mkey),
	SEGMENT(MLX5_MTT, "mtt", MTT, WQE_UNIT, mlx5_mtt),
	SEGMENT(MLX5_KLM, "klm", KLM, WQE_MLX5_KLM_SIZE, mlx5_klm),
	SEGMENT(MLX5_REPEAT, "repeat", REPEAT, WQE_UNIT, mlx5_repeat),
	SEGMENT(MLX5_STRIDED, "strided", STRIDED, WQE_UNIT, mlx5_strided),
	SEGMENT(MLX5_TRANSLATIONS, "translations", UNKNOWN, 0, opaque),
	SEGMENT(MLX5_SIGNATURE_BSF, "sig_bsf", BSF, 2 * WQE_UNIT, mlx5_signature_bsf),
	SEGMENT(MLX5_WIRE_T10DIF, "wire_dif", BSF, WQE_UNIT, mlx5_t10dif),
	SEGMENT(MLX5_MEMORY_T10DIF, "memory_dif", BSF, WQE_UNIT, mlx5_t10dif),
	SEGMENT(MLX5_CRYPTO_BSF, "crypto_bsf", BSF, WQE_MLX5_BSF_SIZE, mlx5_crypto_bsf),
	SEGMENT(MLX5_PSV, "psv", PSV, WQE_UNIT, mlx5_psv),
	SEGMENT(MLX5_WAIT_CQ, "queue", QUEUE, WQE_UNIT, mlx5_wait_cq),
	SEGMENT(MLX5_SEND_ENABLE, "queue", QUEUE, WQE_UNIT, mlx5_send_enable),
	SEGMENT(MLX5_WAIT_TIME, "wait", WAIT, 2 * WQE_UNIT, mlx5_wait_time),
	SEGMENT(MLX5_COPY, "copy", COPY, WQE_UNIT, mlx5_copy),
	SEGMENT(MLX5_SOURCE, "source", DATA, WQE_UNIT, data),
	SEGMENT(MLX5_TARGET, "target", DATA, WQE_UNIT, data),
	SEGMENT(MLX5_TAG, "tag", TAG, 2 * WQE_UNIT, mlx5_tag),
	SEGMENT(MLX5_TAG_BUFFER, "data", DATA, WQE_UNIT, data),
	SEGMENT(MLX5_SIGNATURE, "signature", SIGNATURE, WQE_UNIT, mlx5_signature),
	SEGMENT(MLX5_CQE, "cqe", CQE, WQE_MLX5_CQE_SIZE, mlx5_cqe),
	SEGMENT(RADDR, "raddr", RADDR, WQE_UNIT, raddr),
	SEGMENT(CMP_SWAP, "atomic", ATOMIC, WQE_UNIT, cmp_swap),
	SEGMENT(FETCH_ADD, "atomic", ATOMIC, WQE_UNIT, fetch_add),
	SEGMENT(MASKED_CMP_SWAP, "atomic", ATOMIC, 2 * WQE_UNIT, cmp_swap),
	SEGMENT(MASKED_FETCH_ADD, "atomic", ATOMIC, WQE_UNIT, masked_fetch_add),
	SEGMENT(DATA, "data", DATA, WQE_UNIT, data),
	SEGMENT(EMPTY_DATA, "data", DATA, WQE_UNIT, data),
	SEGMENT(INLINE, "inline", INLINE, 0, inline_data),
	SEGMENT(SRQ_NEXT, "next", SRQ_NEXT, WQE_UNIT, srq_next),
	SEGMENT(END_OF_LIST, "end_of_list", END_OF_LIST, WQE_UNIT, end_of_list),
	BARE(PADDING, "padding", PADDING, WQE_UNIT),
	BARE(SKIPPED, "padding", PADDING, 0),
	SEGMENT(EXCESS, "excess", UNKNOWN, 0, opaque),
	SEGMENT(OPAQUE, "unknown", UNKNOWN, 0, opaque),
};
/* clang-format on */
