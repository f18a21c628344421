/* SPDX-License-Identifier: MIT */
/* The parts of a UMR WQE: its control segment, the context of the key, and the list of
 * translations. */
#ifndef WQE_INTERNAL_MLX5_UMR_H
#define WQE_INTERNAL_MLX5_UMR_H

#include "../../mlx5/seg.h"

/* The UMR control segment and the key's context, in host-order words. */
struct wqe_mlx5_umr {
	uint64_t ctrl[WQE_MLX5_UMR_CTRL_SIZE / 8];
	uint64_t mkey[WQE_MLX5_MKEY_SIZE / 8];
};

WQE_INLINE void wqe_mlx5_umr_begin(struct wqe_mlx5_umr *umr, uint32_t key, uint32_t qpn)
{
	WQE_MEMSET(umr, 0, sizeof(*umr));
	wqe_put(umr->mkey, WQE_MLX5_MKEY_QPN, qpn);
	wqe_put(umr->mkey, WQE_MLX5_MKEY_TAG, (uint8_t)key);
}

/* The adapter takes from the context only the fields that the mask names. */
WQE_INLINE void wqe_mlx5_umr_apply(struct wqe_mlx5_umr *umr, uint64_t fields)
{
	wqe_put(umr->ctrl, WQE_MLX5_UMR_MASK, fields);
}

/* The rights that every UMR of rights applies. */
enum {
	WQE_MLX5_MASK_RIGHTS =
		WQE_MLX5_MASK_LOCAL_WRITE | WQE_MLX5_MASK_REMOTE_READ | WQE_MLX5_MASK_REMOTE_WRITE,
};

WQE_INLINE void wqe_mlx5_umr_rights(struct wqe_mlx5_umr *umr, uint32_t access)
{
	wqe_put(umr->mkey, WQE_MLX5_MKEY_LOCAL_WRITE, !!(access & WQE_ACCESS_LOCAL_WRITE));
	wqe_put(umr->mkey, WQE_MLX5_MKEY_REMOTE_READ, !!(access & WQE_ACCESS_REMOTE_READ));
	wqe_put(umr->mkey, WQE_MLX5_MKEY_REMOTE_WRITE, !!(access & WQE_ACCESS_REMOTE_WRITE));
	wqe_put(umr->mkey, WQE_MLX5_MKEY_ATOMIC, !!(access & WQE_ACCESS_ATOMIC));
}

WQE_INLINE void wqe_mlx5_umr_map(struct wqe_mlx5_umr *umr, uint64_t start, uint64_t length,
				 uint32_t access)
{
	wqe_mlx5_umr_apply(umr, WQE_MLX5_MASK_LENGTH | WQE_MLX5_MASK_START |
					(uint32_t)WQE_MLX5_MASK_RIGHTS);
	wqe_mlx5_umr_rights(umr, access);
	wqe_put(umr->mkey, WQE_MLX5_MKEY_START, start);
	wqe_put(umr->mkey, WQE_MLX5_MKEY_LENGTH, length);
}

WQE_INLINE void wqe_mlx5_umr_append(struct wqe_mlx5_cursor *cursor, const struct wqe_mlx5_umr *umr)
{
	wqe_mlx5_append_units(cursor, umr->ctrl, sizeof(umr->ctrl) / WQE_UNIT);
	wqe_mlx5_append_units(cursor, umr->mkey, sizeof(umr->mkey) / WQE_UNIT);
}

/* A list of translations fills whole blocks. */
WQE_INLINE void wqe_mlx5_append_klms(struct wqe_mlx5_cursor *cursor, const struct wqe_sge *klms,
				     uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		wqe_set_data(wqe_mlx5_next(cursor), &klms[i]);
	for (; count % WQE_UNITS_PER_BLOCK; count++)
		wqe_store_zero(wqe_mlx5_next(cursor), WQE_UNIT);
}

WQE_INLINE void wqe_mlx5_append_mtts(struct wqe_mlx5_cursor *cursor, const uint64_t *pages,
				     uint32_t count)
{
	for (uint32_t i = 0; i < wqe_round_up(count, WQE_BLOCK / sizeof(*pages)); i++) {
		wqe_store64(wqe_mlx5_at(cursor, 0),
			    i < count ? pages[i] | WQE_MLX5_MTT_READ | WQE_MLX5_MTT_WRITE : 0);
		cursor->offset += WQE_MLX5_MTT_SIZE;
	}
}

/* The bytes of one round of an interleaved layout, or of a whole list. */
WQE_INLINE uint64_t wqe_mlx5_round_length(const struct wqe_key_config *config)
{
	uint64_t length = 0;

	for (uint32_t i = 0; i < config->count; i++)
		length += config->list ? config->list[i].length : config->interleaved[i].bytes;
	return length;
}

WQE_INLINE uint64_t wqe_mlx5_layout_length(const struct wqe_key_config *config)
{
	return wqe_mlx5_round_length(config) * (config->interleaved ? config->rounds : 1);
}

WQE_INLINE uint32_t wqe_mlx5_layout_size(const struct wqe_key_config *config)
{
	return wqe_round_up((config->count + !!config->interleaved) * WQE_UNIT, WQE_BLOCK);
}

WQE_INLINE void wqe_mlx5_append_interleaved(struct wqe_mlx5_cursor *cursor,
					    const struct wqe_key_config *config)
{
	uint64_t repeat[2] = { 0, 0 };

	wqe_put(repeat, WQE_MLX5_REPEAT_BYTES, wqe_mlx5_round_length(config));
	wqe_put(repeat, WQE_MLX5_REPEAT_OPCODE, WQE_MLX5_REPEAT);
	wqe_put(repeat, WQE_MLX5_REPEAT_ROUNDS, config->rounds);
	wqe_put(repeat, WQE_MLX5_REPEAT_ENTRIES, config->count);
	wqe_mlx5_append_units(cursor, repeat, 1);
	for (uint32_t i = 0; i < config->count; i++) {
		const struct wqe_strided *buffer = &config->interleaved[i];
		uint64_t entry[2] = { 0, 0 };

		wqe_put(entry, WQE_MLX5_STRIDED_STRIDE, buffer->bytes + buffer->skip);
		wqe_put(entry, WQE_MLX5_STRIDED_BYTES, buffer->bytes);
		wqe_put(entry, WQE_MLX5_STRIDED_LKEY, buffer->lkey);
		wqe_put(entry, WQE_MLX5_STRIDED_ADDR, buffer->addr);
		wqe_mlx5_append_units(cursor, entry, 1);
	}
	for (uint32_t units = config->count + 1; units % WQE_UNITS_PER_BLOCK; units++)
		wqe_store_zero(wqe_mlx5_next(cursor), WQE_UNIT);
}

/* The fields of the context that an update applies. */
WQE_INLINE uint64_t wqe_mlx5_update_mask(uint32_t flags)
{
	uint64_t mask = 0;

	if (flags & WQE_UPDATE_MORE)
		return 0;
	if (flags & WQE_UPDATE_FREE)
		mask |= WQE_MLX5_MASK_FREE | WQE_MLX5_MASK_KEY;
	if (flags & (WQE_UPDATE_FREE | WQE_UPDATE_RANGE))
		mask |= WQE_MLX5_MASK_LENGTH | WQE_MLX5_MASK_START | WQE_MLX5_MASK_PAGE_SIZE;
	if (!(flags & (WQE_UPDATE_FREE | WQE_UPDATE_ACCESS)))
		return mask;
	return mask | WQE_MLX5_MASK_PD | WQE_MLX5_MASK_LOCAL_READ | WQE_MLX5_MASK_RIGHTS |
	       (flags & WQE_UPDATE_ATOMIC ? WQE_MLX5_MASK_ATOMIC : 0) |
	       (flags & WQE_UPDATE_RELAXED_WRITE ? WQE_MLX5_MASK_RELAXED_WRITE : 0) |
	       (flags & WQE_UPDATE_RELAXED_READ ? WQE_MLX5_MASK_RELAXED_READ : 0);
}

WQE_INLINE uint32_t wqe_mlx5_list_size(const struct wqe_reg *reg)
{
	uint32_t entry =
		reg->translation == WQE_TRANSLATION_MTT ? WQE_MLX5_MTT_SIZE : WQE_MLX5_KLM_SIZE;

	return wqe_round_up(reg->count * entry, WQE_BLOCK);
}

#endif
