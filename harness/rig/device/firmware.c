// SPDX-License-Identifier: MIT
/* Reading the capabilities of an mlx5 card that plain verbs does not report. */
#include "rig/device/firmware.h"

#include <infiniband/mlx5dv.h>

#include "util/bytes.h"

enum { QUERY_HCA_CAP = 0x100, MODIFIER_AT = 6, CURRENT_VALUES = 1 };
enum { HEADER_SIZE = 16, PAGE_BYTES = 4096, WORD_BITS = 32 };

int rig_firmware_capability(struct ibv_context *context, struct rig_capability field)
{
	uint8_t in[HEADER_SIZE] = { 0 }, out[HEADER_SIZE + PAGE_BYTES] = { 0 };
	uint32_t word;

	store_be(in, sizeof(uint16_t), QUERY_HCA_CAP);
	store_be(in + MODIFIER_AT, sizeof(uint16_t), (uint64_t)field.page << 1 | CURRENT_VALUES);
	if (mlx5dv_devx_general_cmd(context, in, sizeof(in), out, sizeof(out)))
		return -1;
	word = load_be32(out + HEADER_SIZE + field.at / WORD_BITS * sizeof(word));
	return (int)(word << field.at % WORD_BITS >> (WORD_BITS - field.width));
}

struct rig_offers rig_firmware_offers(struct ibv_context *context)
{
	enum { XTS_MULTI_BLOCK = 1 << 2 }; /* which headers name only from rdma-core 44 on */
	const struct rig_capability wait_on_time = { .page = 0, .at = 0x68c, .width = 1 };
	const int waits = rig_firmware_capability(context, wait_on_time);
	struct mlx5dv_context dv = { .comp_mask = MLX5DV_CONTEXT_MASK_SIGNATURE_OFFLOAD |
						  MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH |
						  MLX5DV_CONTEXT_MASK_CRYPTO_OFFLOAD };
	unsigned int crcs, engines;

	if (waits < 0 || mlx5dv_query_device(context, &dv))
		return (struct rig_offers){ 0 };
	crcs = dv.sig_caps.crc_type;
	/* A wrapped key takes credentials that only the card's owner has. */
	engines = dv.crypto_caps.wrapped_import_method ? 0 : dv.crypto_caps.crypto_engines;
	return (struct rig_offers){
		.bits = RIG_OFFERS_DEVX | (waits ? RIG_OFFERS_WAIT_TIME : 0) |
			(dv.max_wr_memcpy_length ? RIG_OFFERS_COPY : 0) |
			(dv.sig_caps.block_prot ? RIG_OFFERS_SIGNATURES : 0) |
			(crcs & MLX5DV_SIG_CRC_TYPE_CAP_CRC32C ? RIG_OFFERS_CRC32C : 0) |
			(crcs & MLX5DV_SIG_CRC_TYPE_CAP_CRC64_XP10 ? RIG_OFFERS_CRC64 : 0) |
			(engines ? RIG_OFFERS_XTS : 0) |
			(engines & XTS_MULTI_BLOCK ? RIG_OFFERS_XTS_MANY : 0),
		.max_copy = dv.max_wr_memcpy_length,
		.real_time = dv.flags & MLX5DV_CONTEXT_FLAGS_REAL_TIME_TS,
	};
}
