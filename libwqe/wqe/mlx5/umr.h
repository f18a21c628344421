/* SPDX-License-Identifier: MIT */
/*
 * UMR, mlx5's one opcode for changing a memory key. Each setter writes all that follows
 * the control segment. Bind, invalidate and configure follow rdma-core; the others follow Linux.
 */
#ifndef WQE_MLX5_UMR_H
#define WQE_MLX5_UMR_H

#include "../internal/mlx5/bsf.h"
#include "../internal/mlx5/umr.h"
#include "../queue.h"

#define WQE_MLX5_MAX_KLM_LENGTH 0x80000000U

/**
 * wqe_mlx5_set_bind() - write the segments that bind a memory window
 * @cursor: where the segment goes. It moves past what is written.
 * @bind: the window, its new key, and the range and rights that it gets.
 * @qpn: the number of the posting QP, to which a type 2 window is tied.
 *
 * The control segment holds bind->mw_rkey, and DS 12; DS 8 for a length of 0.
 */
WQE_API void wqe_mlx5_set_bind(struct wqe_mlx5_cursor *cursor, const struct wqe_bind *bind,
			       uint32_t qpn)
{
	const struct wqe_sge klm = { bind->addr, (uint32_t)bind->length, bind->lkey };
	const bool tied = bind->type == 2;
	struct wqe_mlx5_umr umr;

	wqe_mlx5_umr_begin(&umr, bind->new_rkey,
			   tied && bind->length ? qpn : (uint32_t)WQE_MLX5_ANY_QPN);
	wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_FREE | WQE_MLX5_MASK_KEY);
	wqe_put(umr.ctrl, WQE_MLX5_UMR_FLAGS, WQE_MLX5_UMR_INLINE | WQE_MLX5_UMR_USE_OFFSET);
	if (tied) {
		wqe_put(umr.ctrl, WQE_MLX5_UMR_FLAGS,
			bind->length ? WQE_MLX5_UMR_MUST_BE_FREE : WQE_MLX5_UMR_CHECK_QPN);
		wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_QPN);
	}
	if (bind->length) {
		wqe_put(umr.ctrl, WQE_MLX5_UMR_LIST_UNITS, WQE_UNITS_PER_BLOCK);
		wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_ATOMIC);
		wqe_mlx5_umr_map(&umr, bind->access & WQE_ACCESS_ZERO_BASED ? 0 : bind->addr,
				 bind->length, bind->access);
	} else {
		wqe_put(umr.mkey, WQE_MLX5_MKEY_FREE, 1);
	}
	wqe_mlx5_umr_append(cursor, &umr);
	wqe_mlx5_append_klms(cursor, &klm, bind->length != 0);
}

/**
 * wqe_mlx5_set_local_inv() - write the segments that invalidate a key
 * @cursor: where the segment goes. It moves past what is written.
 *
 * The control segment holds the key, and DS 8.
 */
WQE_API void wqe_mlx5_set_local_inv(struct wqe_mlx5_cursor *cursor)
{
	struct wqe_bind nothing;

	WQE_MEMSET(&nothing, 0, sizeof(nothing));
	nothing.type = 2;
	wqe_mlx5_set_bind(cursor, &nothing, 0);
}

/**
 * wqe_mlx5_set_translations() - write the translations of a registration
 * @cursor: where the segment goes. It moves past what is written.
 * @reg: the registration. It is read now and not kept.
 *
 * Encodes reg->pages or reg->klms at the cursor. Use it to fill the list at reg->list_addr,
 * which is aligned to 2048 bytes and has room for them rounded up to 64.
 */
WQE_API void wqe_mlx5_set_translations(struct wqe_mlx5_cursor *cursor, const struct wqe_reg *reg)
{
	if (reg->pages)
		wqe_mlx5_append_mtts(cursor, reg->pages, reg->count);
	else
		wqe_mlx5_append_klms(cursor, reg->klms, reg->count);
}

/**
 * wqe_mlx5_reg_size() - the room that a registration takes
 * @reg: the registration. It is read now and not kept.
 *
 * Return: the bytes of the whole WQE, its control segment included.
 */
WQE_API uint32_t wqe_mlx5_reg_size(const struct wqe_reg *reg)
{
	return WQE_MLX5_UMR_SIZE +
	       (reg->pages || reg->klms ? wqe_mlx5_list_size(reg) : (uint32_t)WQE_UNIT);
}

/**
 * wqe_mlx5_set_reg() - write the segments that register memory under a free key
 * @cursor: where the segment goes. It moves past what is written.
 * @reg: the registration. It is read now and not kept.
 *
 * The control segment holds reg->key, and the DS that wqe_mlx5_reg_size() implies.
 */
WQE_API void wqe_mlx5_set_reg(struct wqe_mlx5_cursor *cursor, const struct wqe_reg *reg)
{
	const struct wqe_sge list = { reg->list_addr, wqe_mlx5_list_size(reg), reg->list_lkey };
	const bool mtt = reg->translation == WQE_TRANSLATION_MTT, in_wqe = reg->pages || reg->klms;
	struct wqe_mlx5_umr umr;

	wqe_mlx5_umr_begin(&umr, reg->key, WQE_MLX5_ANY_QPN);
	wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_FREE | WQE_MLX5_MASK_KEY);
	wqe_mlx5_umr_map(&umr, reg->addr, reg->length, reg->access);
	wqe_put(umr.ctrl, WQE_MLX5_UMR_FLAGS,
		WQE_MLX5_UMR_MUST_BE_FREE | (in_wqe ? WQE_MLX5_UMR_INLINE : 0));
	wqe_put(umr.ctrl, WQE_MLX5_UMR_LIST_UNITS, list.length / WQE_UNIT);
	/* Some firmware refuses a UMR that so much as names the atomic right. */
	wqe_mlx5_umr_apply(&umr,
			   WQE_MLX5_MASK_PAGE_SIZE | WQE_MLX5_MASK_REMOTE_INVAL |
				   WQE_MLX5_MASK_LOCAL_READ | WQE_MLX5_MASK_SMALL_FENCE |
				   (reg->access & WQE_ACCESS_ATOMIC ? WQE_MLX5_MASK_ATOMIC : 0));
	wqe_put(umr.mkey, WQE_MLX5_MKEY_UMR_ENABLED, 1);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_LOCAL_READ, 1);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_MODE, mtt ? WQE_MLX5_MODE_MTT : WQE_MLX5_MODE_KLM);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_REMOTE_INVAL, 1);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_LIST_UNITS, wqe_round_up(reg->count, 8) >> mtt);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_PAGE_SHIFT, mtt ? reg->page_shift : 0);
	wqe_mlx5_umr_append(cursor, &umr);
	if (in_wqe)
		wqe_mlx5_set_translations(cursor, reg);
	else
		wqe_set_data(wqe_mlx5_next(cursor), &list);
}

/**
 * wqe_mlx5_config_size() - the room that configuring a key takes
 * @config: the configuration. It is read now and not kept.
 *
 * Return: the bytes of the whole WQE, its control segment included.
 */
WQE_API uint32_t wqe_mlx5_config_size(const struct wqe_key_config *config)
{
	return WQE_MLX5_UMR_SIZE + wqe_mlx5_layout_size(config) + wqe_mlx5_bsfs_size(config);
}

/**
 * wqe_mlx5_set_config() - write the segments that configure an indirect key
 * @cursor: where the segment goes. It moves past what is written.
 * @config: the configuration. It is read now and not kept.
 * @caps: the device's enum wqe_caps. With WQE_CAP_CRYPTO it takes a tweak in reverse order.
 *
 * The control segment holds config->key, and the DS that wqe_mlx5_config_size() implies.
 */
WQE_API void wqe_mlx5_set_config(struct wqe_mlx5_cursor *cursor,
				 const struct wqe_key_config *config, uint32_t caps)
{
	const uint32_t bsfs_size = wqe_mlx5_bsfs_size(config);
	struct wqe_mlx5_umr umr;

	wqe_mlx5_umr_begin(&umr, config->key, WQE_MLX5_ANY_QPN);
	wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_FREE | WQE_MLX5_MASK_KEY);
	wqe_put(umr.ctrl, WQE_MLX5_UMR_FLAGS, WQE_MLX5_UMR_INLINE);
	if (config->flags & WQE_CONFIG_ACCESS) {
		wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_RIGHTS | (uint32_t)WQE_MLX5_MASK_ATOMIC);
		wqe_mlx5_umr_rights(&umr, config->access);
	}
	if (config->count) {
		wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_LENGTH);
		wqe_put(umr.ctrl, WQE_MLX5_UMR_LIST_UNITS, wqe_mlx5_layout_size(config) / WQE_UNIT);
		wqe_put(umr.mkey, WQE_MLX5_MKEY_LENGTH, wqe_mlx5_layout_length(config));
	}
	if (bsfs_size || config->flags & WQE_CONFIG_NO_BLOCKS) {
		wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_BSF);
		wqe_put(umr.ctrl, WQE_MLX5_UMR_BSF_UNITS, bsfs_size / WQE_UNIT);
		wqe_put(umr.mkey, WQE_MLX5_MKEY_BSF, bsfs_size != 0);
	}
	/* The adapter reports one error, and no more until this bit has been turned over. */
	if (config->flags & WQE_CONFIG_ERROR_COUNT) {
		wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_ERROR_COUNT);
		wqe_put(umr.mkey, WQE_MLX5_MKEY_ERROR_COUNT, ~config->signature_errors & 1);
	}
	wqe_mlx5_umr_append(cursor, &umr);
	if (config->interleaved)
		wqe_mlx5_append_interleaved(cursor, config);
	else
		wqe_mlx5_append_klms(cursor, config->list, config->count);
	wqe_mlx5_append_bsfs(cursor, config, caps & WQE_CAP_CRYPTO);
}

/**
 * wqe_mlx5_set_update() - write the segments that give a key new rights, a new PD or new pages
 * @cursor: where the segment goes. It moves past what is written.
 * @update: the change. It is read now and not kept.
 *
 * The control segment holds update->key, and DS 8; DS 9 with a list.
 */
WQE_API void wqe_mlx5_set_update(struct wqe_mlx5_cursor *cursor,
				 const struct wqe_key_update *update)
{
	const struct wqe_sge list = { update->list_addr, update->list_size, update->list_lkey };
	const uint64_t mask = wqe_mlx5_update_mask(update->flags),
		       offset = update->list_offset / WQE_UNIT;
	struct wqe_mlx5_umr umr;

	wqe_mlx5_umr_begin(&umr, update->key, WQE_MLX5_ANY_QPN);
	wqe_mlx5_umr_apply(&umr, mask);
	wqe_put(umr.ctrl, WQE_MLX5_UMR_FLAGS,
		(update->flags & WQE_UPDATE_FREE ? WQE_MLX5_UMR_MUST_BE_FREE :
						   WQE_MLX5_UMR_MUST_BE_IN_USE) |
			(list.length ? 0 : WQE_MLX5_UMR_INLINE) |
			(offset ? WQE_MLX5_UMR_USE_OFFSET : 0));
	wqe_put(umr.ctrl, WQE_MLX5_UMR_LIST_UNITS, list.length / WQE_UNIT);
	wqe_put(umr.ctrl, WQE_MLX5_UMR_OFFSET, offset & WQE_FIELD_MAX(WQE_MLX5_UMR_OFFSET));
	wqe_put(umr.ctrl, WQE_MLX5_UMR_OFFSET_HIGH, offset >> WQE_FIELD_WIDTH(WQE_MLX5_UMR_OFFSET));
	wqe_mlx5_umr_rights(&umr, update->access);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_LOCAL_READ, 1);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_RELAXED_WRITE,
		!!(update->access & WQE_ACCESS_RELAXED_WRITE));
	wqe_put(umr.mkey, WQE_MLX5_MKEY_RELAXED_READ, !!(update->access & WQE_ACCESS_RELAXED_READ));
	wqe_put(umr.mkey, WQE_MLX5_MKEY_PD, update->pd);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_START, update->addr);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_LENGTH, update->length);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_ALL_ADDRESSES,
		mask & WQE_MLX5_MASK_LENGTH && !update->length);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_PAGE_SHIFT, update->page_shift);
	wqe_mlx5_umr_append(cursor, &umr);
	if (list.length)
		wqe_set_data(wqe_mlx5_next(cursor), &list);
}

/**
 * wqe_mlx5_set_revoke() - write the segments that free a key, whatever state it is in
 * @cursor: where the segment goes. It moves past what is written.
 * @key: the key.
 * @pd: the number of the protection domain that it goes to, which no user should have.
 *
 * The control segment holds @key, and DS 8.
 */
WQE_API void wqe_mlx5_set_revoke(struct wqe_mlx5_cursor *cursor, uint32_t key, uint32_t pd)
{
	struct wqe_mlx5_umr umr;

	wqe_mlx5_umr_begin(&umr, key, WQE_MLX5_ANY_QPN);
	wqe_mlx5_umr_apply(&umr, WQE_MLX5_MASK_FREE | WQE_MLX5_MASK_PD);
	wqe_put(umr.ctrl, WQE_MLX5_UMR_FLAGS, WQE_MLX5_UMR_INLINE);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_FREE, 1);
	wqe_put(umr.mkey, WQE_MLX5_MKEY_PD, pd);
	wqe_mlx5_umr_append(cursor, &umr);
}

#endif
