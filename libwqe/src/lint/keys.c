// SPDX-License-Identifier: MIT
/* Rules for memory windows, registrations and their translations. */
#include "../decode/umr.h"
#include "linter.h"

static void lint_fast_reg(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint32_t pages = wqe_pages_spanned(get(cursor, WQE_MLX4_FAST_REG_ADDR),
					   get(cursor, WQE_MLX4_FAST_REG_LENGTH),
					   get(cursor, WQE_MLX4_FAST_REG_PAGE_SHIFT));

	if (!get(cursor, WQE_MLX4_RIGHT_LOCAL_READ))
		REPORT(linter, BAD_RIGHTS, WQE_MLX4_RIGHT_LOCAL_READ,
		       "a region always has local read access");
	if (get(cursor, WQE_MLX4_FAST_REG_LIST) % WQE_BLOCK)
		REPORT(linter, TRANSLATION_MISALIGNED, WQE_MLX4_FAST_REG_LIST,
		       "the list of translations is not 64-byte aligned");
	if (pages > WQE_MLX4_MAX_FAST_REG_PAGES)
		REPORT(linter, TRANSLATION_SIZE, WQE_MLX4_FAST_REG_LENGTH,
		       "the region spans more than the 511 pages that a list can hold");
}

static void lint_list_pointer(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;

	if (get(cursor, WQE_DATA_HEADER) < list_size(cursor))
		REPORT(linter, TRANSLATION_SIZE, WQE_DATA_BYTE_COUNT,
		       "the data segment is shorter than the list of translations");
	if (get(cursor, WQE_DATA_ADDR) % WQE_MLX5_LIST_ALIGNMENT)
		REPORT(linter, TRANSLATION_MISALIGNED, WQE_DATA_ADDR,
		       "the list of translations is not 2048-byte aligned");
}

/* Linux leaves stale the entries that only fill a registration's last block. */
static bool is_past_the_key(const struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint64_t length = get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_LENGTH);

	if (wqe_umr_kind(cursor) != UMR_REGISTER || !length)
		return false;
	if (cursor->layout == LAYOUT_MLX5_KLM)
		return linter->bytes >= length;
	return linter->entries >=
	       wqe_pages_spanned(get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_START), length,
				 get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_PAGE_SHIFT));
}

static void lint_page(struct linter *linter, uint32_t field)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint64_t within = (1ULL << get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_PAGE_SHIFT)) - 1;
	uint64_t entry = get(cursor, field);

	if (is_past_the_key(linter))
		return;
	linter->entries += entry != 0;
	if (entry & within & ~(uint64_t)(WQE_MLX5_MTT_READ | WQE_MLX5_MTT_WRITE))
		REPORT(linter, TRANSLATION_MISALIGNED, field,
		       "the page's address is not a multiple of the page size");
}

void wqe_lint_keys(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;

	switch (cursor->layout) {
	case LAYOUT_MLX4_BIND:
		if (get(cursor, WQE_MLX4_BIND_ZERO_BASED) && !get(cursor, WQE_MLX4_BIND_TYPE_2))
			REPORT(linter, BAD_RIGHTS, WQE_MLX4_BIND_ZERO_BASED,
			       "only a type 2 window can be zero-based");
		break;
	case LAYOUT_MLX4_FAST_REG:
		lint_fast_reg(linter);
		break;
	case LAYOUT_MLX5_UMR_CTRL:
		if (list_size(cursor) % WQE_BLOCK)
			REPORT(linter, TRANSLATION_MISALIGNED, WQE_MLX5_UMR_LIST_UNITS,
			       "the size of the translations is not a multiple of 64 bytes");
		break;
	case LAYOUT_DATA:
		lint_list_pointer(linter);
		break;
	case LAYOUT_MLX5_MTT:
		lint_page(linter, WQE_MLX5_MTT_ENTRY);
		lint_page(linter, WQE_MLX5_MTT_NEXT_ENTRY);
		break;
	case LAYOUT_MLX5_KLM:
		if (is_past_the_key(linter))
			break;
		linter->bytes += get(cursor, WQE_DATA_HEADER);
		if (get(cursor, WQE_DATA_HEADER) > TWO_GIB)
			REPORT(linter, TRANSLATION_SIZE, WQE_DATA_HEADER,
			       "a KLM is longer than 2 GiB");
		break;
	default:
		break;
	}
}

/* Whether the translations reach to the end of the key. Of a list elsewhere only its size shows. */
static bool covers_key(const struct linter *linter, enum umr_kind kind, bool is_inline)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	uint64_t length = get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_LENGTH);
	uint32_t mode =
		kind == UMR_BIND ? WQE_MLX5_MODE_KLM : get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_MODE);

	if (mode == WQE_MLX5_MODE_MTT)
		return wqe_pages_spanned(get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_START), length,
					 get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_PAGE_SHIFT)) <=
		       (is_inline ? linter->entries : list_size(cursor) / WQE_MLX5_MTT_SIZE);
	return mode != WQE_MLX5_MODE_KLM || !is_inline || length <= linter->bytes;
}

void wqe_lint_translations(struct linter *linter)
{
	const struct wqe_cursor *cursor = &linter->cursor;
	bool is_inline = umr_flags(cursor) & WQE_MLX5_UMR_INLINE;
	uint32_t size = list_size(cursor);
	enum umr_kind kind = wqe_umr_kind(cursor);
	uint32_t room = cursor->size - WQE_MLX5_UMR_SIZE;

	if (kind == UMR_CONFIGURE) {
		if (size + bsfs_size(cursor) > room)
			REPORT_AT(linter, DS_MISMATCH, 0, WQE_CTRL_DS,
				  "DS ends before the key's layout and its BSFs do");
		return;
	}
	/* Other kinds of UMR may have a signature block behind their translations. */
	if (is_inline ? size > room || (size < room && kind != UMR_OTHER) : size && !room)
		REPORT_AT(linter, DS_MISMATCH, 0, WQE_CTRL_DS,
			  "DS does not match the size of the translations");
	else if ((kind == UMR_REGISTER || kind == UMR_BIND) && size &&
		 !covers_key(linter, kind, is_inline))
		REPORT_AT(linter, TRANSLATION_SIZE, MKEY_AT, WQE_MLX5_MKEY_LENGTH,
			  "the key is longer than its translations");
}
