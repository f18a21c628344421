// SPDX-License-Identifier: MIT
/* Random operands for mlx5's own requests, most of which the library accepts. */
#include "decode/operands.h"

#include <wqe/mlx5/layout.h>

#include "support/random.h"

/* So many entries and two BSFs fill a WQE. */
enum { MAX_LAYOUT = 44 };

static bool one_in(uint64_t *seed, uint32_t count)
{
	return !random_below(seed, count);
}

static uint32_t draw_number(uint64_t *seed)
{
	return random_below(seed, WQE_MAX_QPN + 1);
}

/* Zeros are common, since they are what padding looks like. */
static uint64_t draw_or_zero(uint64_t *seed, uint64_t mask)
{
	return one_in(seed, 4) ? 0 : random_next(seed) & mask;
}

static uint32_t draw_block_size(uint64_t *seed)
{
	static const uint32_t sizes[] = { 512, 520, 4048, 4096, 4160 };

	return sizes[one_in(seed, 2) ? 0 : random_below(seed, 5)];
}

static void draw_side(struct wqe_side *side, uint64_t *seed)
{
	side->guard = random_below(seed, WQE_GUARD_CRC64_XP10 + 1);
	side->block_size = draw_block_size(seed);
	side->flags = random_below(seed, 2);
	if (side->guard <= WQE_GUARD_T10DIF_IP_CHECKSUM)
		side->flags = random_below(seed, WQE_SIDE_APP_ESCAPE + WQE_SIDE_APP_REF_ESCAPE);
	side->psv = draw_number(seed);
	side->ref_tag = draw_or_zero(seed, UINT32_MAX);
	side->app_tag = draw_or_zero(seed, UINT16_MAX);
}

static void draw_layout(struct drawn_operands *drawn, uint64_t *seed)
{
	struct wqe_key_config *config = &drawn->operands.config;

	config->count = 1 + random_below(seed, one_in(seed, 4) ? MAX_LAYOUT : 6);
	for (uint32_t i = 0; i < config->count; i++) {
		struct wqe_strided *entry = &drawn->operands.interleaved[i];

		entry->addr = drawn->list[i].addr = draw_or_zero(seed, UINT64_MAX);
		entry->lkey = drawn->list[i].lkey = draw_or_zero(seed, UINT32_MAX);
		entry->bytes = drawn->list[i].length = draw_or_zero(seed, INT16_MAX);
		entry->skip = draw_or_zero(seed, INT16_MAX);
	}
	if (one_in(seed, 2)) {
		config->list = drawn->list;
	} else {
		config->interleaved = drawn->operands.interleaved;
		config->rounds = 1 + random_below(seed, 2000);
	}
}

static void draw_config(struct drawn_operands *drawn, uint64_t *seed)
{
	struct wqe_signature *signature = &drawn->operands.signature;
	struct wqe_key_config *config = &drawn->operands.config;
	struct wqe_crypto *crypto = &drawn->operands.crypto;

	config->key = random_next(seed);
	config->flags = random_below(seed, one_in(seed, 3) ? 16 : 4);
	config->access = config->flags & WQE_CONFIG_ACCESS ? random_below(seed, 16) : 0;
	config->signature_errors = random_next(seed);
	config->signature = one_in(seed, 3) ? NULL : signature;
	config->crypto = one_in(seed, 3) ? crypto : NULL;
	if (!one_in(seed, 5))
		draw_layout(drawn, seed);

	draw_side(&signature->memory, seed);
	draw_side(&signature->wire, seed);
	if (one_in(seed, 3)) {
		signature->wire.guard = signature->memory.guard;
		signature->wire.flags = signature->memory.flags;
		signature->wire.block_size = signature->memory.block_size;
		signature->has_copy_mask = one_in(seed, 2);
	}
	signature->check_mask = random_next(seed);
	signature->copy_mask = draw_or_zero(seed, UINT8_MAX);

	random_fill(seed, crypto, sizeof(*crypto));
	crypto->order = random_below(seed, WQE_SIGN_THEN_DECRYPT + 1);
	crypto->block_size = draw_block_size(seed);
	crypto->dek = draw_number(seed);
}

static void draw_update(struct wqe_key_update *update, uint64_t *seed)
{
	const uint32_t of_pages = WQE_UPDATE_RANGE | WQE_UPDATE_FREE | WQE_UPDATE_MORE;

	update->key = random_next(seed);
	update->pd = draw_number(seed);
	update->flags = random_below(seed, 2 * WQE_UPDATE_RELAXED_READ);
	update->access =
		random_next(seed) & (0xf | WQE_ACCESS_RELAXED_WRITE | WQE_ACCESS_RELAXED_READ);
	if (one_in(seed, 3)) {
		update->flags = (update->flags & ~of_pages) | WQE_UPDATE_ACCESS;
		return;
	}
	update->addr = random_next(seed);
	update->length = draw_or_zero(seed, UINT64_MAX);
	update->page_shift = random_below(seed, 32);
	update->list_lkey = random_next(seed);
	update->list_addr = random_next(seed) * WQE_MLX5_LIST_ALIGNMENT;
	update->list_offset = draw_or_zero(seed, UINT32_MAX) * WQE_BLOCK;
	update->list_size = (1 + random_below(seed, 1000)) * WQE_BLOCK;
}

const struct wqe_extra *draw_operands(struct drawn_operands *drawn, uint64_t *seed)
{
	struct wqe_extra *extra = &drawn->operands.extra;

	*drawn = (struct drawn_operands){ 0 };
	random_fill(seed, extra, sizeof(*extra));
	extra->point.number = draw_number(seed);
	extra->time.mask = UINT64_MAX >> random_below(seed, 64);
	extra->copy.scratch_addr *= WQE_MLX5_SCRATCH_SIZE;
	extra->psv.number = draw_number(seed);
	extra->tag.entry = random_below(seed, UINT16_MAX + 1);
	extra->tag.has_handled = one_in(seed, 2);
	extra->config = &drawn->operands.config;
	extra->update = &drawn->operands.update;
	draw_config(drawn, seed);
	draw_update(&drawn->operands.update, seed);
	return extra;
}
