// SPDX-License-Identifier: MIT
/* The operands of the UMRs that configure, update or revoke a key. */
#include "../../wqe/internal/mlx5/local/key.h"
#include "parts.h"
#include "umr.h"

static void decode_update(struct wqe_key_update *update, const struct wqe_cursor *cursor)
{
	update->flags = wqe_update_flags(cursor);
	update->access = mkey_rights(cursor) |
			 (get(cursor, WQE_MLX5_MKEY_RELAXED_WRITE) ? WQE_ACCESS_RELAXED_WRITE : 0) |
			 (get(cursor, WQE_MLX5_MKEY_RELAXED_READ) ? WQE_ACCESS_RELAXED_READ : 0);
	update->list_size = list_size(cursor);
	if (!update->list_size)
		return;
	update->addr = get(cursor, WQE_MLX5_MKEY_START);
	update->length = get(cursor, WQE_MLX5_MKEY_LENGTH);
	update->page_shift = get(cursor, WQE_MLX5_MKEY_PAGE_SHIFT);
	if (umr_flags(cursor) & WQE_MLX5_UMR_USE_OFFSET)
		update->list_offset = (get_at(cursor, UMR_CTRL_AT, WQE_MLX5_UMR_OFFSET_HIGH)
					       << WQE_FIELD_WIDTH(WQE_MLX5_UMR_OFFSET) |
				       get_at(cursor, UMR_CTRL_AT, WQE_MLX5_UMR_OFFSET)) *
				      WQE_UNIT;
}

static void decode_config(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_key_config *config = &decoder->operands->config;
	const uint64_t mask = umr_mask(cursor);

	if (mask & WQE_MLX5_MASK_RIGHTS) {
		config->flags |= WQE_CONFIG_ACCESS;
		config->access = mkey_rights(cursor);
	}
	if (mask & WQE_MLX5_MASK_ERROR_COUNT) {
		config->flags |= WQE_CONFIG_ERROR_COUNT;
		config->signature_errors = !get(cursor, WQE_MLX5_MKEY_ERROR_COUNT);
	}
	if (mask & WQE_MLX5_MASK_BSF && !get(cursor, WQE_MLX5_MKEY_BSF))
		config->flags |= WQE_CONFIG_NO_BLOCKS;
	if (mask & WQE_MLX5_MASK_START && get(cursor, WQE_MLX5_MKEY_START))
		decoder->inexpressible = true;
}

static void decode_context(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_operands *operands = decoder->operands;
	const uint32_t key = get_ctrl(cursor, WQE_CTRL_IMM);
	const enum wqe_op op = decoder->out->wr.op;

	/* A request has one key, for the control segment and for the context's new low byte. */
	if (umr_mask(cursor) & WQE_MLX5_MASK_KEY && get(cursor, WQE_MLX5_MKEY_TAG) != (uint8_t)key)
		decoder->inexpressible = true;
	if (op == WQE_OP_CONFIGURE_KEY) {
		operands->config.key = key;
		decode_config(decoder);
		return;
	}
	operands->update.key = key;
	operands->update.pd = get(cursor, WQE_MLX5_MKEY_PD);
	if (op == WQE_OP_UPDATE_KEY)
		decode_update(&operands->update, cursor);
}

static void add_strided(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_operands *operands = decoder->operands;
	const uint32_t bytes = get(cursor, WQE_MLX5_STRIDED_BYTES);
	const uint32_t stride = get(cursor, WQE_MLX5_STRIDED_STRIDE);

	decoder->inexpressible |= stride < bytes;
	operands->interleaved[operands->config.count++] = (struct wqe_strided){
		.addr = get(cursor, WQE_MLX5_STRIDED_ADDR),
		.bytes = bytes,
		.skip = stride - wqe_min(stride, bytes),
		.lkey = get(cursor, WQE_MLX5_STRIDED_LKEY),
	};
	operands->config.interleaved = operands->interleaved;
}

/* A side has a guard if it has a block size. T10-DIF's segment says the rest. */
static void decode_side(struct decoder *decoder, struct wqe_side *side, uint32_t block_code,
			uint32_t format, uint32_t psv)
{
	if (!block_code)
		return;
	side->block_size = block_size_of(block_code);
	side->psv = psv;
	if (format == WQE_MLX5_FORMAT_T10DIF) {
		side->guard = WQE_GUARD_T10DIF_CRC;
		return;
	}
	side->flags = format & WQE_MLX5_FORMAT_SEED_ZERO ? 0 : WQE_SIDE_SEED_ONES;
	for (side->guard = WQE_GUARD_CRC32; side->guard <= WQE_GUARD_CRC64_XP10; side->guard++)
		if (wqe_mlx5_block_format(side) == format)
			return;
	side->guard = WQE_GUARD_NONE;
	decoder->inexpressible = true;
}

static void decode_signature(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_key_config *config = &decoder->operands->config;
	struct wqe_signature *signature = &decoder->operands->signature;
	const uint32_t memory_block = get(cursor, WQE_MLX5_BSF_MEMORY_BLOCK);
	const bool alike = get(cursor, WQE_MLX5_BSF_ALIKE);

	/* A request has one signature, for blocks and not for a whole transfer, and it comes first.
	 */
	if (config->signature || config->crypto ||
	    !is_zero_unit(cursor, cursor->segment.offset + WQE_UNIT))
		decoder->inexpressible = true;
	config->signature = signature;
	decode_side(decoder, &signature->memory, memory_block,
		    get(cursor, WQE_MLX5_BSF_MEMORY_FORMAT), get(cursor, WQE_MLX5_BSF_MEMORY_PSV));
	decode_side(decoder, &signature->wire,
		    alike ? memory_block : get(cursor, WQE_MLX5_BSF_WIRE_BLOCK),
		    get(cursor, WQE_MLX5_BSF_WIRE_FORMAT), get(cursor, WQE_MLX5_BSF_WIRE_PSV));
	signature->check_mask = get(cursor, WQE_MLX5_BSF_CHECK_MASK);
	signature->copy_mask = alike ? get(cursor, WQE_MLX5_BSF_COPY_MASK) : 0;
	decoder->inexpressible |= alike != wqe_sides_are_alike(signature);
}

static void decode_t10dif(struct decoder *decoder, struct wqe_side *side)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	const uint32_t guard = get(cursor, WQE_MLX5_DIF_GUARD);

	if (!wqe_is_t10dif(side))
		return;
	if (guard == WQE_MLX5_DIF_IP_CHECKSUM)
		side->guard = WQE_GUARD_T10DIF_IP_CHECKSUM;
	else if (guard != WQE_MLX5_DIF_CRC)
		decoder->inexpressible = true;
	if (get(cursor, WQE_MLX5_DIF_APP_TAG_MASK) != WQE_FIELD_MAX(WQE_MLX5_DIF_APP_TAG_MASK))
		decoder->inexpressible = true;
	side->app_tag = get(cursor, WQE_MLX5_DIF_APP_TAG);
	side->ref_tag = get(cursor, WQE_MLX5_DIF_REF_TAG);
	side->flags = (get(cursor, WQE_MLX5_DIF_SEED_ONES) ? WQE_SIDE_SEED_ONES : 0) |
		      (get(cursor, WQE_MLX5_DIF_COUNT_REF_TAG) ? WQE_SIDE_COUNT_REF_TAG : 0) |
		      (get(cursor, WQE_MLX5_DIF_APP_ESCAPE) ? WQE_SIDE_APP_ESCAPE : 0) |
		      (get(cursor, WQE_MLX5_DIF_APP_REF_ESCAPE) ? WQE_SIDE_APP_REF_ESCAPE : 0);
}

static void decode_crypto(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_crypto *crypto = &decoder->operands->crypto;
	const bool reversed = !(cursor->view->flags & WQE_VIEW_ONE_BLOCK);
	const uint32_t last = sizeof(crypto->tweak) - 1;

	if (decoder->operands->config.crypto || get(cursor, WQE_MLX5_CRYPTO_STANDARD) ||
	    get(cursor, WQE_MLX5_CRYPTO_ORDER) > WQE_SIGN_THEN_DECRYPT)
		decoder->inexpressible = true;
	else
		crypto->order = get(cursor, WQE_MLX5_CRYPTO_ORDER);
	decoder->operands->config.crypto = crypto;
	crypto->block_size = block_size_of(get(cursor, WQE_MLX5_CRYPTO_BLOCK));
	crypto->dek = get(cursor, WQE_MLX5_CRYPTO_DEK);
	for (uint32_t i = 0; i <= last; i++)
		crypto->tweak[reversed ? last - i : i] =
			get(cursor, WQE_BYTES(WQE_FIELD_OFFSET(WQE_MLX5_CRYPTO_TWEAK) + i, 1));
	wqe_set(crypto->key_tag, WQE_BYTES(0, 8), get(cursor, WQE_MLX5_CRYPTO_KEY_TAG));
}

void wqe_decode_key(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_operands *operands = decoder->operands;

	switch (cursor->layout) {
	case LAYOUT_MLX5_MKEY:
		decode_context(decoder);
		break;
	case LAYOUT_DATA:
		operands->update.list_addr = get(cursor, WQE_DATA_ADDR);
		operands->update.list_lkey = get(cursor, WQE_DATA_LKEY);
		break;
	case LAYOUT_MLX5_KLM:
		decoder->out->list.sg[operands->config.count++] = get_klm(cursor);
		operands->config.list = decoder->out->list.sg;
		break;
	case LAYOUT_MLX5_REPEAT:
		operands->config.rounds = get(cursor, WQE_MLX5_REPEAT_ROUNDS);
		break;
	case LAYOUT_MLX5_STRIDED:
		add_strided(decoder);
		break;
	case LAYOUT_MLX5_SIGNATURE_BSF:
		decode_signature(decoder);
		break;
	case LAYOUT_MLX5_WIRE_T10DIF:
		decode_t10dif(decoder, &operands->signature.wire);
		break;
	case LAYOUT_MLX5_MEMORY_T10DIF:
		decode_t10dif(decoder, &operands->signature.memory);
		break;
	case LAYOUT_MLX5_CRYPTO_BSF:
		decode_crypto(decoder);
		break;
	case LAYOUT_OPAQUE:
		decoder->inexpressible = true;
		break;
	default:
		break;
	}
}

static void finish_config(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	const struct wqe_key_config *config = &decoder->operands->config;
	struct wqe_signature *signature = &decoder->operands->signature;

	/* A copy mask is named only if it is not the one that the two sides imply. */
	signature->has_copy_mask =
		wqe_sides_are_alike(signature) && signature->copy_mask != wqe_copy_mask(signature);
	if (!signature->has_copy_mask)
		signature->copy_mask = 0;
	decoder->malformed |=
		WQE_MLX5_UMR_SIZE + list_size(cursor) + bsfs_size(cursor) > cursor->size;
	if (wqe_mlx5_check_config(WQE_CAP_BLOCK_SIGNATURE | WQE_CAP_CRYPTO, config) ||
	    (config->count &&
	     wqe_mlx5_layout_length(config) != get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_LENGTH)))
		decoder->inexpressible = true;
}

void wqe_finish_key(struct decoder *decoder)
{
	const struct wqe_key_update *update = &decoder->operands->update;
	const enum wqe_op op = decoder->out->wr.op;

	if (op == WQE_OP_CONFIGURE_KEY) {
		finish_config(decoder);
		return;
	}
	decoder->malformed |= update->list_size && decoder->cursor.size == WQE_MLX5_UMR_SIZE;
	decoder->inexpressible |= wqe_mlx5_check_update(op, update) != 0;
}
