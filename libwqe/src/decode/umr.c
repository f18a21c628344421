// SPDX-License-Identifier: MIT
/* Tells the kinds of UMR apart, and divides what follows the context into segments. */
#include "umr.h"

#include "../../wqe/internal/mlx5/umr.h"

/* rdma-core writes an invalidation as a type 2 bind of no bytes, to a key whose low byte is 0. */
static enum umr_kind kind_of_freeing(const struct wqe_cursor *cursor, uint64_t mask)
{
	if (!(mask & WQE_MLX5_MASK_KEY))
		return mask & WQE_MLX5_MASK_PD ? UMR_REVOKE : UMR_LOCAL_INV;
	return !(mask & WQE_MLX5_MASK_QPN) || get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_TAG) ?
		       UMR_BIND :
		       UMR_LOCAL_INV;
}

uint32_t wqe_update_flags(const struct wqe_cursor *cursor)
{
	const uint64_t mask = umr_mask(cursor);

	/* A free key becomes valid with the last piece of its list, so this is not the last. */
	if (umr_flags(cursor) & WQE_MLX5_UMR_MUST_BE_FREE && !mask)
		return WQE_UPDATE_FREE | WQE_UPDATE_MORE;
	return (umr_flags(cursor) & WQE_MLX5_UMR_MUST_BE_FREE ? WQE_UPDATE_FREE : 0) |
	       (mask & WQE_MLX5_MASK_PD ? WQE_UPDATE_ACCESS : 0) |
	       (mask & WQE_MLX5_MASK_LENGTH ? WQE_UPDATE_RANGE : 0) |
	       (mask & WQE_MLX5_MASK_ATOMIC ? WQE_UPDATE_ATOMIC : 0) |
	       (mask & WQE_MLX5_MASK_RELAXED_WRITE ? WQE_UPDATE_RELAXED_WRITE : 0) |
	       (mask & WQE_MLX5_MASK_RELAXED_READ ? WQE_UPDATE_RELAXED_READ : 0);
}

/* Linux's form checks the key's state, and has new pages behind a pointer or else new rights. */
static bool updates(const struct wqe_cursor *cursor, uint64_t mask)
{
	const uint32_t flags = wqe_update_flags(cursor);

	if (!(umr_flags(cursor) & (WQE_MLX5_UMR_MUST_BE_FREE | WQE_MLX5_UMR_MUST_BE_IN_USE)) ||
	    wqe_mlx5_update_mask(flags) != mask)
		return false;
	if (list_size(cursor))
		return !(umr_flags(cursor) & WQE_MLX5_UMR_INLINE);
	return (flags & (WQE_UPDATE_ACCESS | WQE_UPDATE_RANGE | WQE_UPDATE_FREE)) ==
	       WQE_UPDATE_ACCESS;
}

/*
 * An indirect key keeps its start address. SPDK leaves the key's low byte alone too. Linux writes a
 * whole context, as for a registration, but only for a key with a signature.
 */
static bool configures(const struct wqe_cursor *cursor, uint64_t mask)
{
	if ((umr_flags(cursor) & (WQE_MLX5_UMR_INLINE | WQE_MLX5_UMR_USE_OFFSET)) !=
		    WQE_MLX5_UMR_INLINE ||
	    !(mask & WQE_MLX5_MASK_FREE) || mask & (WQE_MLX5_MASK_PD | WQE_MLX5_MASK_QPN))
		return false;
	if (mask & (WQE_MLX5_MASK_START | WQE_MLX5_MASK_PAGE_SIZE) && !(mask & WQE_MLX5_MASK_BSF))
		return false;
	return mask & WQE_MLX5_MASK_LENGTH ? list_size(cursor) :
					     !list_size(cursor) && mask & WQE_MLX5_MASK_KEY;
}

/* Only the mask can tell, since drivers leave the context stale outside it. */
enum umr_kind wqe_umr_kind(const struct wqe_cursor *cursor)
{
	const uint64_t range =
		WQE_MLX5_MASK_FREE | WQE_MLX5_MASK_KEY | WQE_MLX5_MASK_START | WQE_MLX5_MASK_LENGTH;
	const uint64_t mask = umr_mask(cursor);

	if (mask & WQE_MLX5_MASK_FREE && get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_FREE))
		return kind_of_freeing(cursor, mask);
	if (updates(cursor, mask))
		return UMR_UPDATE;
	if (configures(cursor, mask))
		return UMR_CONFIGURE;
	if ((mask & range) != range)
		return UMR_OTHER;
	if (mask & WQE_MLX5_MASK_PAGE_SIZE)
		return UMR_REGISTER;
	/* A window is one inline KLM, padded to a block. */
	if (cursor->size == WQE_MLX5_UMR_SIZE + WQE_BLOCK &&
	    !get_at(cursor, WQE_MLX5_UMR_SIZE + WQE_MLX5_KLM_SIZE, WQE_DATA_LKEY))
		return UMR_BIND;
	return UMR_OTHER;
}

/* The buffers of an interleaved layout; 0 for a list, whose first KLM has its key in that place. */
static uint32_t interleaved_count(const struct wqe_cursor *cursor)
{
	const uint32_t count = get_at(cursor, WQE_MLX5_UMR_SIZE, WQE_MLX5_REPEAT_ENTRIES);

	if (get_at(cursor, WQE_MLX5_UMR_SIZE, WQE_MLX5_REPEAT_OPCODE) != WQE_MLX5_REPEAT)
		return 0;
	return count < list_size(cursor) / WQE_UNIT ? count : 0;
}

/* Where the KLMs of a list end. Its last block is padded with zeros, or by Linux with stale bytes.
 */
static uint32_t end_of_klms(const struct wqe_cursor *cursor)
{
	const uint32_t limit = wqe_min(WQE_MLX5_UMR_SIZE + list_size(cursor), cursor->size);
	const uint64_t length = get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_LENGTH);
	uint64_t covered = 0;
	uint32_t end = 0;

	for (uint32_t at = WQE_MLX5_UMR_SIZE; at < limit; at += WQE_MLX5_KLM_SIZE) {
		const uint32_t bytes = get_at(cursor, at, WQE_DATA_HEADER);
		const bool may_pad = at + WQE_BLOCK > limit && at != WQE_MLX5_UMR_SIZE;

		if (may_pad && bytes && covered == length)
			break;
		covered += bytes;
		if (!may_pad || !is_zero_unit(cursor, at))
			end = at + WQE_MLX5_KLM_SIZE;
	}
	return end;
}

static enum layout next_in_layout(const struct wqe_cursor *cursor)
{
	const uint32_t unit = (cursor->segment.offset - WQE_MLX5_UMR_SIZE) / WQE_UNIT;
	const uint32_t buffers = interleaved_count(cursor);

	if (!buffers)
		return cursor->segment.offset < end_of_klms(cursor) ? LAYOUT_MLX5_KLM :
								      LAYOUT_PADDING;
	if (!unit)
		return LAYOUT_MLX5_REPEAT;
	return unit <= buffers ? LAYOUT_MLX5_STRIDED : LAYOUT_PADDING;
}

static enum layout next_in_config(const struct wqe_cursor *cursor)
{
	const uint32_t offset = cursor->segment.offset - WQE_MLX5_UMR_SIZE;

	if (offset < list_size(cursor))
		return next_in_layout(cursor);
	if (cursor->layout == LAYOUT_MLX5_SIGNATURE_BSF)
		return LAYOUT_MLX5_WIRE_T10DIF;
	if (cursor->layout == LAYOUT_MLX5_WIRE_T10DIF)
		return LAYOUT_MLX5_MEMORY_T10DIF;
	/* Shorter BSFs exist, but no driver at hand shows their layout. */
	if (offset + WQE_MLX5_BSF_SIZE > list_size(cursor) + bsfs_size(cursor))
		return LAYOUT_OPAQUE;
	return get(cursor, WQE_MLX5_BSF_IS_CRYPTO) ? LAYOUT_MLX5_CRYPTO_BSF :
						     LAYOUT_MLX5_SIGNATURE_BSF;
}

enum layout wqe_next_in_umr(const struct wqe_cursor *cursor)
{
	const uint32_t mode = get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_MODE);
	const uint32_t offset = cursor->segment.offset;
	const enum umr_kind kind = wqe_umr_kind(cursor);

	if (!(umr_flags(cursor) & WQE_MLX5_UMR_INLINE))
		return offset == WQE_MLX5_UMR_SIZE ? LAYOUT_DATA : LAYOUT_EXCESS;
	if (kind == UMR_CONFIGURE)
		return next_in_config(cursor);
	if (kind == UMR_OTHER)
		return LAYOUT_MLX5_TRANSLATIONS;
	if (!list_size(cursor))
		return LAYOUT_EXCESS;
	if (offset + WQE_UNIT <= cursor->held && is_zero_unit(cursor, offset))
		return LAYOUT_PADDING;
	if (kind == UMR_BIND || mode == WQE_MLX5_MODE_KLM || mode == WQE_MLX5_MODE_KSM)
		return LAYOUT_MLX5_KLM;
	return LAYOUT_MLX5_MTT;
}
