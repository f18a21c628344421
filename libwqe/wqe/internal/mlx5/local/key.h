/* SPDX-License-Identifier: MIT */
/* mlx5's refusals of the requests that change a memory key. */
#ifndef WQE_INTERNAL_MLX5_LOCAL_KEY_H
#define WQE_INTERNAL_MLX5_LOCAL_KEY_H

#include "../../../mlx5/umr.h"
#include "../../send/key.h"

WQE_INLINE int wqe_mlx5_check_bind(const struct wqe_bind *bind)
{
	const int err = wqe_check_bind(bind);

	if (err)
		return err;
	if (bind->length > WQE_MLX5_MAX_KLM_LENGTH)
		return WQE_ERR_WINDOW_TOO_LARGE;
	/* A bind changes only the key's low byte. */
	return (bind->mw_rkey ^ bind->new_rkey) >> 8 ? WQE_ERR_RANGE : 0;
}

WQE_INLINE int wqe_mlx5_check_reg(const struct wqe_reg *reg)
{
	const bool in_wqe = reg && (reg->pages || reg->klms);
	const int err = wqe_check_reg(reg, in_wqe ? (uint32_t)WQE_BLOCK :
						    (uint32_t)WQE_MLX5_LIST_ALIGNMENT);
	uint64_t covered = 0;

	if (err)
		return err;
	if (reg->count > WQE_MAX_MESSAGE / WQE_BLOCK ||
	    !wqe_fits(WQE_MLX5_UMR_LIST_UNITS, wqe_mlx5_list_size(reg) / WQE_UNIT))
		return WQE_ERR_RANGE;
	for (uint32_t i = 0; reg->klms && i < reg->count; i++) {
		if (reg->klms[i].length > WQE_MLX5_MAX_KLM_LENGTH)
			return WQE_ERR_WINDOW_TOO_LARGE;
		covered += reg->klms[i].length;
	}
	if (reg->klms && covered < reg->length)
		return WQE_ERR_NOT_COVERED;
	for (uint32_t i = 0; reg->pages && i < reg->count; i++)
		if (reg->pages[i] & ((1U << reg->page_shift) - 1) ||
		    reg->pages[i] % WQE_MLX5_MTT_SIZE)
			return WQE_ERR_MISALIGNED;
	return 0;
}

WQE_INLINE int wqe_mlx5_check_layout(const struct wqe_key_config *config)
{
	if (!!config->list + !!config->interleaved != !!config->count)
		return WQE_ERR_INVALID;
	if (config->interleaved && !config->rounds)
		return WQE_ERR_INVALID;
	if (config->count > WQE_MAX_DS)
		return WQE_ERR_WQE_TOO_LARGE;
	for (uint32_t i = 0; config->list && i < config->count; i++)
		if (config->list[i].length > WQE_MLX5_MAX_KLM_LENGTH)
			return WQE_ERR_WINDOW_TOO_LARGE;
	for (uint32_t i = 0; config->interleaved && i < config->count; i++)
		if (!wqe_fits(WQE_MLX5_STRIDED_STRIDE,
			      (uint64_t)config->interleaved[i].bytes + config->interleaved[i].skip))
			return WQE_ERR_RANGE;
	return 0;
}

WQE_INLINE int wqe_mlx5_check_side(const struct wqe_side *side)
{
	const uint32_t escapes = WQE_SIDE_APP_ESCAPE | WQE_SIDE_APP_REF_ESCAPE;
	const uint32_t known =
		WQE_SIDE_SEED_ONES | (wqe_is_t10dif(side) ? WQE_SIDE_COUNT_REF_TAG | escapes : 0);

	if (!side->guard)
		return 0;
	if ((uint32_t)side->guard > WQE_GUARD_CRC64_XP10 || !wqe_mlx5_block_code(side->block_size))
		return WQE_ERR_INVALID;
	if (side->flags & ~known || (side->flags & escapes) == escapes)
		return WQE_ERR_BAD_FLAGS;
	return wqe_fits(WQE_MLX5_PSV_NUMBER, side->psv) ? 0 : WQE_ERR_RANGE;
}

WQE_INLINE int wqe_mlx5_check_signature(uint32_t caps, const struct wqe_signature *signature)
{
	int err = wqe_mlx5_check_side(&signature->memory);

	if (!(caps & WQE_CAP_BLOCK_SIGNATURE))
		return WQE_ERR_UNSUPPORTED;
	if (!err)
		err = wqe_mlx5_check_side(&signature->wire);
	if (!err && signature->has_copy_mask && !wqe_sides_are_alike(signature))
		return WQE_ERR_INVALID;
	return err;
}

WQE_INLINE int wqe_mlx5_check_crypto(uint32_t caps, const struct wqe_key_config *config)
{
	const struct wqe_signature *signature = config->signature;
	const struct wqe_crypto *crypto = config->crypto;

	if (!(caps & (WQE_CAP_CRYPTO | WQE_CAP_CRYPTO_ONE_BLOCK)))
		return WQE_ERR_UNSUPPORTED;
	if ((uint32_t)crypto->order > WQE_SIGN_THEN_DECRYPT ||
	    !wqe_mlx5_block_code(crypto->block_size))
		return WQE_ERR_INVALID;
	if (!wqe_fits(WQE_MLX5_CRYPTO_DEK, crypto->dek))
		return WQE_ERR_RANGE;
	if (crypto->order >= WQE_ENCRYPT_THEN_SIGN && signature && signature->memory.guard &&
	    signature->wire.guard)
		return WQE_ERR_UNSUPPORTED;
	if (!(caps & WQE_CAP_CRYPTO) && wqe_mlx5_layout_length(config) > crypto->block_size)
		return WQE_ERR_UNSUPPORTED;
	return 0;
}

WQE_INLINE int wqe_mlx5_check_config_flags(const struct wqe_key_config *config)
{
	const uint32_t flags = config->flags;
	uint32_t legal = WQE_CONFIG_ACCESS | WQE_CONFIG_ERROR_COUNT;

	/* A crypto BSF can be written only behind the signature's. */
	if (!config->crypto)
		legal |= config->signature ? WQE_CONFIG_SAME_SIGNATURE : WQE_CONFIG_NO_BLOCKS;
	if (flags & ~legal ||
	    config->access & ~(uint32_t)(flags & WQE_CONFIG_ACCESS ? WQE_RIGHTS : 0))
		return WQE_ERR_BAD_FLAGS;
	return 0;
}

WQE_INLINE int wqe_mlx5_check_config(uint32_t caps, const struct wqe_key_config *config)
{
	int err = config ? wqe_mlx5_check_config_flags(config) : WQE_ERR_INVALID;

	if (!err)
		err = wqe_mlx5_check_layout(config);
	if (!err && config->signature)
		err = wqe_mlx5_check_signature(caps, config->signature);
	if (!err && config->crypto)
		err = wqe_mlx5_check_crypto(caps, config);
	if (!err && (config->signature || config->crypto) &&
	    !wqe_fits(WQE_MLX5_BSF_DATA_SIZE, wqe_mlx5_layout_length(config)))
		return WQE_ERR_RANGE;
	return err;
}

WQE_INLINE int wqe_mlx5_check_new_pages(const struct wqe_key_update *update)
{
	const uint32_t offset_bits =
		WQE_FIELD_WIDTH(WQE_MLX5_UMR_OFFSET) + WQE_FIELD_WIDTH(WQE_MLX5_UMR_OFFSET_HIGH);

	if (update->list_addr % WQE_MLX5_LIST_ALIGNMENT ||
	    (update->list_offset | update->list_size) % WQE_BLOCK)
		return WQE_ERR_MISALIGNED;
	if (!wqe_fits(WQE_MLX5_UMR_LIST_UNITS, update->list_size / WQE_UNIT) ||
	    update->list_offset / WQE_UNIT >> offset_bits ||
	    !wqe_fits(WQE_MLX5_MKEY_PAGE_SHIFT, update->page_shift))
		return WQE_ERR_RANGE;
	return 0;
}

WQE_INLINE int wqe_mlx5_check_update(enum wqe_op op, const struct wqe_key_update *update)
{
	enum {
		OF_RIGHTS = WQE_UPDATE_ACCESS | WQE_UPDATE_ATOMIC | WQE_UPDATE_RELAXED_WRITE |
			    WQE_UPDATE_RELAXED_READ,
		OF_PAGES = WQE_UPDATE_RANGE | WQE_UPDATE_FREE | WQE_UPDATE_MORE,
		RELAXED = WQE_ACCESS_RELAXED_WRITE | WQE_ACCESS_RELAXED_READ,
	};

	if (!update)
		return WQE_ERR_INVALID;
	if (!wqe_fits(WQE_MLX5_MKEY_PD, update->pd))
		return WQE_ERR_RANGE;
	if (op == WQE_OP_REVOKE_KEY)
		return 0;
	if (update->flags & ~(uint32_t)(OF_RIGHTS | OF_PAGES) ||
	    update->access & ~((uint32_t)WQE_RIGHTS | RELAXED))
		return WQE_ERR_BAD_FLAGS;
	if (update->list_size)
		return wqe_mlx5_check_new_pages(update);
	if (!(update->flags & WQE_UPDATE_ACCESS) || update->flags & OF_PAGES || update->addr ||
	    update->length || update->page_shift || update->list_addr || update->list_offset)
		return WQE_ERR_INVALID;
	return 0;
}

#endif
