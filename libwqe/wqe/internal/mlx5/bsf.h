/* SPDX-License-Identifier: MIT */
/*
 * The BSFs ("byte stream formats") that end a UMR, and tell the adapter what to do to a key's
 * blocks: first the one for signatures, then the one for encryption.
 */
#ifndef WQE_INTERNAL_MLX5_BSF_H
#define WQE_INTERNAL_MLX5_BSF_H

#include "../../mlx5/seg.h"

#define WQE_MLX5_BLOCK_CODE_CASE(size, code) \
	case size:                           \
		return code;

/* 0 for a size that the adapter lacks. */
WQE_INLINE uint32_t wqe_mlx5_block_code(uint32_t block_size)
{
	switch (block_size) {
		WQE_MLX5_BLOCK_SIZES(WQE_MLX5_BLOCK_CODE_CASE)
	default:
		return 0;
	}
}

WQE_INLINE bool wqe_is_t10dif(const struct wqe_side *side)
{
	return side->guard == WQE_GUARD_T10DIF_CRC || side->guard == WQE_GUARD_T10DIF_IP_CHECKSUM;
}

WQE_INLINE bool wqe_sides_are_alike(const struct wqe_signature *signature)
{
	const struct wqe_side *memory = &signature->memory, *wire = &signature->wire;

	return memory->guard && memory->block_size == wire->block_size &&
	       (memory->guard == wire->guard || (wqe_is_t10dif(memory) && wqe_is_t10dif(wire)));
}

/* Of sides that are alike: the bytes that pass from one to the other unchanged. */
WQE_INLINE uint32_t wqe_copy_mask(const struct wqe_signature *signature)
{
	const struct wqe_side *memory = &signature->memory, *wire = &signature->wire;
	const bool same_guard = memory->guard == wire->guard &&
				!((memory->flags ^ wire->flags) & WQE_SIDE_SEED_ONES);

	if (signature->has_copy_mask)
		return signature->copy_mask;
	if (!wqe_is_t10dif(wire))
		return wire->guard == WQE_GUARD_CRC64_XP10 ? WQE_CRC64_BYTES : WQE_CRC32_BYTES;
	return (same_guard ? WQE_T10DIF_GUARD : 0) |
	       (memory->app_tag == wire->app_tag ? WQE_T10DIF_APP_TAG : 0) |
	       (memory->ref_tag == wire->ref_tag ? WQE_T10DIF_REF_TAG : 0);
}

/* Of a side that has a guard. */
WQE_INLINE uint32_t wqe_mlx5_block_format(const struct wqe_side *side)
{
	const uint32_t seed = side->flags & WQE_SIDE_SEED_ONES ? 0 : WQE_MLX5_FORMAT_SEED_ZERO;

	if (wqe_is_t10dif(side))
		return WQE_MLX5_FORMAT_T10DIF;
	if (side->guard == WQE_GUARD_CRC32)
		return WQE_MLX5_FORMAT_CRC32 | seed;
	return (side->guard == WQE_GUARD_CRC32C ? WQE_MLX5_FORMAT_CRC32C :
						  WQE_MLX5_FORMAT_CRC64_XP10) |
	       seed;
}

/* Zeros, unless the side has T10-DIF. */
WQE_INLINE void wqe_mlx5_append_t10dif(struct wqe_mlx5_cursor *cursor, const struct wqe_side *side)
{
	uint64_t dif[2] = { 0, 0 };

	if (wqe_is_t10dif(side)) {
		wqe_put(dif, WQE_MLX5_DIF_VALID, 1);
		wqe_put(dif, WQE_MLX5_DIF_REFRESH, 1);
		wqe_put(dif, WQE_MLX5_DIF_APP_TAG, side->app_tag);
		wqe_put(dif, WQE_MLX5_DIF_REF_TAG, side->ref_tag);
		wqe_put(dif, WQE_MLX5_DIF_GUARD,
			side->guard == WQE_GUARD_T10DIF_CRC ? WQE_MLX5_DIF_CRC :
							      WQE_MLX5_DIF_IP_CHECKSUM);
		wqe_put(dif, WQE_MLX5_DIF_REPEAT, 1);
		wqe_put(dif, WQE_MLX5_DIF_SEED_ONES, !!(side->flags & WQE_SIDE_SEED_ONES));
		wqe_put(dif, WQE_MLX5_DIF_COUNT_REF_TAG, !!(side->flags & WQE_SIDE_COUNT_REF_TAG));
		wqe_put(dif, WQE_MLX5_DIF_APP_ESCAPE, !!(side->flags & WQE_SIDE_APP_ESCAPE));
		wqe_put(dif, WQE_MLX5_DIF_APP_REF_ESCAPE,
			!!(side->flags & WQE_SIDE_APP_REF_ESCAPE));
		wqe_put(dif, WQE_MLX5_DIF_APP_TAG_MASK, WQE_FIELD_MAX(WQE_MLX5_DIF_APP_TAG_MASK));
	}
	wqe_mlx5_append_units(cursor, dif, 1);
}

/* What both kinds start with. The largest size of data leaves the limit to the key's length. */
WQE_INLINE void wqe_mlx5_bsf_begin(uint64_t *bsf, bool is_one_of_two)
{
	wqe_put(bsf, WQE_MLX5_BSF_SIZE_CODE, is_one_of_two ? WQE_MLX5_TWO_BSFS : WQE_MLX5_ONE_BSF);
	wqe_put(bsf, WQE_MLX5_BSF_DATA_SIZE, WQE_FIELD_MAX(WQE_MLX5_BSF_DATA_SIZE));
}

WQE_INLINE void wqe_mlx5_append_signature(struct wqe_mlx5_cursor *cursor,
					  const struct wqe_signature *signature, bool has_crypto)
{
	const struct wqe_side *memory = &signature->memory, *wire = &signature->wire;
	uint64_t bsf[4] = { 0, 0, 0, 0 };

	wqe_mlx5_bsf_begin(bsf, has_crypto);
	if (memory->guard || wire->guard)
		wqe_put(bsf, WQE_MLX5_BSF_CHECK_MASK, signature->check_mask);
	if (memory->guard) {
		wqe_put(bsf, WQE_MLX5_BSF_MEMORY_BLOCK, wqe_mlx5_block_code(memory->block_size));
		wqe_put(bsf, WQE_MLX5_BSF_MEMORY_FORMAT, wqe_mlx5_block_format(memory));
		wqe_put(bsf, WQE_MLX5_BSF_MEMORY_PSV, memory->psv);
	}
	if (wire->guard) {
		wqe_put(bsf, WQE_MLX5_BSF_WIRE_FORMAT, wqe_mlx5_block_format(wire));
		wqe_put(bsf, WQE_MLX5_BSF_WIRE_PSV, wire->psv);
	}
	if (wqe_sides_are_alike(signature)) {
		wqe_put(bsf, WQE_MLX5_BSF_ALIKE, 1);
		wqe_put(bsf, WQE_MLX5_BSF_COPY_MASK, wqe_copy_mask(signature));
	} else if (wire->guard) {
		wqe_put(bsf, WQE_MLX5_BSF_WIRE_BLOCK, wqe_mlx5_block_code(wire->block_size));
	}
	wqe_mlx5_append_units(cursor, bsf, 2);
	wqe_mlx5_append_t10dif(cursor, wire);
	wqe_mlx5_append_t10dif(cursor, memory);
}

/* A device that encrypts many blocks counts the tweak up itself, as a big-endian number. */
WQE_INLINE void wqe_mlx5_append_crypto(struct wqe_mlx5_cursor *cursor,
				       const struct wqe_crypto *crypto, bool has_signature,
				       bool many_blocks)
{
	const uint32_t last = sizeof(crypto->tweak) - 1;
	uint64_t bsf[WQE_MLX5_BSF_SIZE / 8] = WQE_ZEROED;

	wqe_mlx5_bsf_begin(bsf, has_signature);
	wqe_put(bsf, WQE_MLX5_BSF_IS_CRYPTO, 1);
	wqe_put(bsf, WQE_MLX5_CRYPTO_ORDER, crypto->order);
	wqe_put(bsf, WQE_MLX5_CRYPTO_BLOCK, wqe_mlx5_block_code(crypto->block_size));
	for (uint32_t i = 0; i <= last; i++)
		wqe_put(bsf, WQE_BYTES(WQE_FIELD_OFFSET(WQE_MLX5_CRYPTO_TWEAK) + i, 1),
			crypto->tweak[many_blocks ? last - i : i]);
	wqe_put(bsf, WQE_MLX5_CRYPTO_DEK, crypto->dek);
	wqe_put(bsf, WQE_MLX5_CRYPTO_KEY_TAG, wqe_get(crypto->key_tag, WQE_BYTES(0, 8)));
	wqe_mlx5_append_units(cursor, bsf, sizeof(bsf) / WQE_UNIT);
}

WQE_INLINE bool wqe_has_new_signature(const struct wqe_key_config *config)
{
	return config->signature && !(config->flags & WQE_CONFIG_SAME_SIGNATURE);
}

WQE_INLINE uint32_t wqe_mlx5_bsfs_size(const struct wqe_key_config *config)
{
	return (uint32_t)(wqe_has_new_signature(config) + !!config->crypto) * WQE_MLX5_BSF_SIZE;
}

WQE_INLINE void wqe_mlx5_append_bsfs(struct wqe_mlx5_cursor *cursor,
				     const struct wqe_key_config *config, bool many_blocks)
{
	if (wqe_has_new_signature(config))
		wqe_mlx5_append_signature(cursor, config->signature, config->crypto);
	if (config->crypto)
		wqe_mlx5_append_crypto(cursor, config->crypto, config->signature, many_blocks);
}

#endif
