// SPDX-License-Identifier: MIT
/* Requests about keys: mlx4's bind, invalidate and fast-register segments, and UMRs like them. */
#include "parts.h"
#include "umr.h"

static uint32_t mlx4_rights(const struct wqe_cursor *cursor)
{
	return (get(cursor, WQE_MLX4_RIGHT_ATOMIC) ? WQE_ACCESS_ATOMIC : 0) |
	       (get(cursor, WQE_MLX4_RIGHT_REMOTE_WRITE) ? WQE_ACCESS_REMOTE_WRITE : 0) |
	       (get(cursor, WQE_MLX4_RIGHT_REMOTE_READ) ? WQE_ACCESS_REMOTE_READ : 0) |
	       (get(cursor, WQE_MLX4_RIGHT_LOCAL_WRITE) ? WQE_ACCESS_LOCAL_WRITE : 0);
}

static void decode_mlx4_bind(struct wqe_decoded *out, const struct wqe_cursor *cursor)
{
	out->bind = (struct wqe_bind){
		.addr = get(cursor, WQE_MLX4_BIND_ADDR),
		.length = get(cursor, WQE_MLX4_BIND_LENGTH),
		.new_rkey = get(cursor, WQE_MLX4_BIND_NEW_RKEY),
		.lkey = get(cursor, WQE_MLX4_BIND_LKEY),
		.access = mlx4_rights(cursor) |
			  (get(cursor, WQE_MLX4_BIND_ZERO_BASED) ? WQE_ACCESS_ZERO_BASED : 0),
		.type = get(cursor, WQE_MLX4_BIND_TYPE_2) ? 2 : 1,
	};
}

static void decode_mlx4_fast_reg(struct wqe_decoded *out, const struct wqe_cursor *cursor)
{
	struct wqe_reg *reg = &out->reg;

	reg->addr = get(cursor, WQE_MLX4_FAST_REG_ADDR);
	reg->length = get(cursor, WQE_MLX4_FAST_REG_LENGTH);
	reg->key = get(cursor, WQE_MLX4_FAST_REG_KEY);
	reg->access = mlx4_rights(cursor);
	reg->list_addr = get(cursor, WQE_MLX4_FAST_REG_LIST);
	reg->page_shift = get(cursor, WQE_MLX4_FAST_REG_PAGE_SHIFT);
	reg->count = wqe_pages_spanned(reg->addr, reg->length, reg->page_shift);
}

static void decode_mlx5_bind(struct wqe_decoded *out, const struct wqe_cursor *cursor)
{
	uint64_t mask = umr_mask(cursor);
	struct wqe_bind *bind = &out->bind;

	bind->mw_rkey = get_ctrl(cursor, WQE_CTRL_IMM);
	bind->new_rkey = (bind->mw_rkey & ~WQE_FIELD_MAX(WQE_MLX5_MKEY_TAG)) |
			 get(cursor, WQE_MLX5_MKEY_TAG);
	bind->type = mask & WQE_MLX5_MASK_QPN ? 2 : 1;
	if (!(mask & WQE_MLX5_MASK_LENGTH))
		return;
	bind->length = get(cursor, WQE_MLX5_MKEY_LENGTH);
	bind->lkey = get_at(cursor, WQE_MLX5_UMR_SIZE, WQE_DATA_LKEY);
	bind->addr = get_at(cursor, WQE_MLX5_UMR_SIZE, WQE_DATA_ADDR);
	bind->access = mkey_rights(cursor);
	if (bind->addr && !get(cursor, WQE_MLX5_MKEY_START))
		bind->access |= WQE_ACCESS_ZERO_BASED;
}

static void decode_mlx5_reg(struct wqe_decoded *out, const struct wqe_cursor *cursor)
{
	struct wqe_reg *reg = &out->reg;

	reg->addr = get(cursor, WQE_MLX5_MKEY_START);
	reg->length = get(cursor, WQE_MLX5_MKEY_LENGTH);
	reg->key = get_ctrl(cursor, WQE_CTRL_IMM);
	reg->access = mkey_rights(cursor);
	if (get(cursor, WQE_MLX5_MKEY_MODE) >= WQE_MLX5_MODE_KLM)
		reg->translation = WQE_TRANSLATION_KLM;
	else
		reg->page_shift = get(cursor, WQE_MLX5_MKEY_PAGE_SHIFT);
}

/* The WQE has a list's size only rounded up; the range tells how many pages are in use. */
static void decode_list_pointer(struct wqe_reg *reg, const struct wqe_cursor *cursor)
{
	uint32_t size = list_size(cursor);
	uint32_t used = wqe_pages_spanned(reg->addr, reg->length, reg->page_shift);

	reg->list_addr = get(cursor, WQE_DATA_ADDR);
	reg->list_lkey = get(cursor, WQE_DATA_LKEY);
	if (reg->translation == WQE_TRANSLATION_KLM) {
		reg->count = size / WQE_MLX5_KLM_SIZE;
	} else {
		reg->count = size / WQE_MLX5_MTT_SIZE;
		if (used < reg->count && reg->count - used < WQE_BLOCK / WQE_MLX5_MTT_SIZE)
			reg->count = used;
	}
}

/* Linux leaves a list's padding stale. Past the key's end, what cannot be an entry is padding. */
static void add_page(struct wqe_decoded *out, uint64_t entry)
{
	const struct wqe_reg *reg = &out->reg;
	const uint64_t present = WQE_MLX5_MTT_READ | WQE_MLX5_MTT_WRITE;
	bool is_stale = reg->count >= wqe_pages_spanned(reg->addr, reg->length, reg->page_shift) &&
			(entry & (((1ULL << reg->page_shift) - 1) | present)) != present;

	if (entry && !is_stale)
		out->list.pages[out->reg.count++] = entry & ~present;
	out->reg.pages = out->list.pages;
}

static void add_klm(struct wqe_decoded *out, const struct wqe_cursor *cursor)
{
	const struct wqe_sge klm = get_klm(cursor);
	uint64_t covered = 0;

	for (uint32_t i = 0; i < out->reg.count; i++)
		covered += out->list.sg[i].length;
	if (covered && covered >= out->reg.length && klm.length > WQE_MAX_MESSAGE)
		return;
	out->list.sg[out->reg.count++] = klm;
	out->reg.klms = out->list.sg;
}

void wqe_decode_memory(struct wqe_decoded *out, const struct wqe_cursor *cursor)
{
	bool registers = out->wr.op == WQE_OP_REG_MR;

	switch (cursor->layout) {
	case LAYOUT_MLX4_BIND:
		decode_mlx4_bind(out, cursor);
		break;
	case LAYOUT_MLX4_INVAL:
		out->wr.invalidate_rkey = get(cursor, WQE_MLX4_INVAL_KEY);
		break;
	case LAYOUT_MLX4_FAST_REG:
		decode_mlx4_fast_reg(out, cursor);
		break;
	case LAYOUT_MLX5_MKEY:
		if (registers)
			decode_mlx5_reg(out, cursor);
		else if (out->wr.op == WQE_OP_BIND_MW)
			decode_mlx5_bind(out, cursor);
		else
			out->wr.invalidate_rkey = get_ctrl(cursor, WQE_CTRL_IMM);
		break;
	case LAYOUT_DATA:
		if (registers)
			decode_list_pointer(&out->reg, cursor);
		break;
	case LAYOUT_MLX5_MTT:
		if (registers && out->reg.translation == WQE_TRANSLATION_MTT) {
			add_page(out, get(cursor, WQE_MLX5_MTT_ENTRY));
			add_page(out, get(cursor, WQE_MLX5_MTT_NEXT_ENTRY));
		}
		break;
	case LAYOUT_MLX5_KLM:
		if (registers && out->reg.translation == WQE_TRANSLATION_KLM)
			add_klm(out, cursor);
		break;
	default:
		break;
	}
}
