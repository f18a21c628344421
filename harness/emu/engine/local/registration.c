// SPDX-License-Identifier: MIT
/*
 * The requests by which a kernel registers memory, changes a registration and revokes it. Verbs
 * cannot allocate an empty region, so a free window serves as one. A bus address is an address of
 * the process.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/local/key_changes.h"
#include "emu/objects/dma.h"
#include "util/bytes.h"

enum { MIN_PAGE_SHIFT = 9, MAX_PAGE_SHIFT = 31, MAX_TRANSLATIONS = 1 << 16, MAX_PAGES = 1 << 24 };

#define BAD_TRANSLATIONS "gets translations that are bad, or too few for its length"

static bool is_page_shift(uint32_t shift)
{
	return shift >= MIN_PAGE_SHIFT && shift <= MAX_PAGE_SHIFT;
}

/* Reads a list that is not in the WQE, or a part of one. */
static bool read_list(const struct emu_qp *qp, struct emu_range list, void *bytes)
{
	if (emu_family(qp) == WQE_MLX4)
		return emu_dma_copy(bytes, emu_pointer(list.addr), list.length);
	return emu_allows_local(qp, qp->pd, list, 0) && emu_range_read(qp, list, bytes);
}

static bool read_pages(const struct emu_qp *qp, struct emu_range list, uint64_t *entries)
{
	if (!read_list(qp, list, entries))
		return false;
	for (size_t i = 0; i < list.length / sizeof(*entries); i++)
		entries[i] = be64toh(entries[i]);
	return true;
}

/* Takes as many pages as the length needs, all of which must be present. */
static bool take_pages(const struct emu_qp *qp, const struct wqe_reg *reg, struct emu_key *key)
{
	const uint64_t last = reg->addr + reg->length - 1;
	struct emu_page_list pages = { .shift = reg->page_shift };
	bool good;

	if (!is_page_shift(pages.shift) || last < reg->addr ||
	    (last >> pages.shift) - (reg->addr >> pages.shift) >= MIN(reg->count, MAX_TRANSLATIONS))
		return false;
	pages.count = (last >> pages.shift) - (reg->addr >> pages.shift) + 1;
	pages.entries = calloc(pages.count, sizeof(*pages.entries));
	good = pages.entries &&
	       (reg->pages || read_pages(qp,
					 (struct emu_range){ reg->list_lkey, reg->list_addr,
							     pages.count * sizeof(*pages.entries) },
					 pages.entries));
	for (uint32_t i = 0; good && i < pages.count; i++) {
		if (reg->pages)
			pages.entries[i] = reg->pages[i] | EMU_PAGE_PRESENT;
		good = pages.entries[i] & EMU_PAGE_PRESENT;
	}
	if (good)
		emu_set_pages(key, pages);
	else
		free(pages.entries);
	return good;
}

static bool read_klm(const struct emu_qp *qp, const struct wqe_reg *reg, uint32_t i,
		     struct emu_extent *extent)
{
	uint32_t needed = reg->access & (WQE_ACCESS_LOCAL_WRITE | EMU_REMOTE_CHANGES) ?
				  IBV_ACCESS_LOCAL_WRITE :
				  0;
	uint8_t entry[WQE_MLX5_KLM_SIZE];
	struct emu_range range = { reg->list_lkey, reg->list_addr + i * sizeof(entry),
				   sizeof(entry) };

	if (reg->klms)
		range = (struct emu_range){ reg->klms[i].lkey, reg->klms[i].addr,
					    reg->klms[i].length };
	else if (read_list(qp, range, entry))
		range = (struct emu_range){ wqe_get(entry, WQE_DATA_LKEY),
					    wqe_get(entry, WQE_DATA_ADDR), load_be32(entry) };
	else
		return false;
	*extent =
		(struct emu_extent){ .addr = range.addr, .length = range.length, .key = range.key };
	return !range.length || emu_allows_local(qp, qp->pd, range, needed);
}

/* Takes as many ranges of other keys as the length needs. */
static bool take_klms(const struct emu_qp *qp, const struct wqe_reg *reg, struct emu_key *key)
{
	const uint32_t room = key->type == EMU_INDIRECT ? key->limits.entries : MAX_TRANSLATIONS;
	uint32_t limit = MIN(reg->count, room), count = 0;
	struct emu_extent *extents = limit ? calloc(limit, sizeof(*extents)) : NULL;
	uint64_t covered = 0;

	while (extents && covered < reg->length && count < limit &&
	       read_klm(qp, reg, count, &extents[count]))
		covered += extents[count++].length;
	if (covered < reg->length) {
		free(extents);
		return false;
	}
	emu_set_extents(key, extents, count);
	return true;
}

uint8_t emu_register_memory(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_reg *reg = work->decoded->wr.reg;
	const bool pages = reg->translation == WQE_TRANSLATION_MTT;
	struct emu_key *key = emu_changeable_key(qp->pd, reg->key);

	if (!emu_card.registration)
		return emu_refuse_change(qp, reg->key,
					 "cannot have its page size set on this card");
	if (!key || key->valid)
		return emu_refuse_change(qp, reg->key, "is no free window of this domain");
	if (pages && key->type == EMU_INDIRECT)
		return emu_refuse_change(qp, reg->key, "is made of other keys, not of pages");
	if (!reg->length || !(pages ? take_pages : take_klms)(qp, reg, key))
		return emu_refuse_change(qp, reg->key, BAD_TRANSLATIONS);
	key->key = reg->key;
	key->qpn = 0;
	key->access = reg->access & EMU_RIGHTS;
	key->start = reg->addr;
	key->length = reg->length;
	key->valid = key->local = true;
	return 0;
}

/* A kernel's QP may change the keys of any PD, and so may one that posts the kernel's requests. */
static struct emu_key *find_in_any_pd(const struct emu_qp *qp, uint32_t key)
{
	struct emu_key *found = emu_find(EMU_KEY, key >> EMU_KEY_TAG_BITS, qp->object.context);

	return found && found->type != EMU_REGION ? found : NULL;
}

/* Puts a piece into the key's list. Its pages may be absent, which shows when they are used. */
static bool replace_pages(const struct emu_qp *qp, const struct wqe_key_update *update,
			  struct emu_key *key)
{
	const struct emu_range piece = { update->list_lkey, update->list_addr, update->list_size };
	const uint64_t first = update->list_offset / WQE_MLX5_MTT_SIZE;
	const uint64_t end = first + update->list_size / WQE_MLX5_MTT_SIZE;
	struct emu_page_list pages = { .count = MAX(end, key->pages.count),
				       .shift = key->pages.shift };

	if (end > MAX_PAGES)
		return false;
	pages.entries = calloc(pages.count, sizeof(*pages.entries));
	if (pages.entries && key->pages.entries)
		memcpy(pages.entries, key->pages.entries,
		       key->pages.count * sizeof(*pages.entries));
	if (!pages.entries || !read_pages(qp, piece, pages.entries + first)) {
		free(pages.entries);
		return false;
	}
	emu_set_pages(key, pages);
	return true;
}

/* What keeps the key from taking the update, or NULL. */
static const char *obstacle(const struct wqe_key_update *update, const struct emu_key *key)
{
	const bool sets_range = update->flags & (WQE_UPDATE_RANGE | WQE_UPDATE_FREE) &&
				!(update->flags & WQE_UPDATE_MORE);

	if (!key)
		return "is no window or indirect key of this context";
	if (key->valid == !!(update->flags & WQE_UPDATE_FREE))
		return key->valid ? "is in use, and the UMR is for a free key" :
				    "is free, and the UMR is for a key in use";
	if (update->list_size && (key->type == EMU_INDIRECT || (key->valid && !key->pages.entries)))
		return "is made of other keys, not of pages";
	if (sets_range && !emu_card.registration)
		return "cannot have its page size set on this card";
	if (sets_range && (!update->list_size || !is_page_shift(update->page_shift)))
		return "is given a range without pages, or with a bad page size";
	return NULL;
}

uint8_t emu_update_key(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_key_update *update = work->decoded->wr.extra->update;
	const uint32_t rights =
		EMU_RIGHTS & ~(update->flags & WQE_UPDATE_ATOMIC ? 0 : WQE_ACCESS_ATOMIC);
	struct emu_key *key = find_in_any_pd(qp, update->key);
	const char *why = obstacle(update, key);

	if (why)
		return emu_refuse_change(qp, update->key, why);
	if (update->list_size && !replace_pages(qp, update, key))
		return emu_refuse_change(qp, update->key,
					 "gets a list that cannot be read, or is too long");
	if (update->flags & WQE_UPDATE_MORE)
		return 0;
	if (update->flags & (WQE_UPDATE_FREE | WQE_UPDATE_ACCESS)) {
		key->pd = update->pd;
		key->access = (key->access & ~rights) | (update->access & rights);
	}
	if (update->flags & (WQE_UPDATE_FREE | WQE_UPDATE_RANGE)) {
		key->start = update->addr;
		key->length = update->length ? update->length : UINT64_MAX;
		key->pages.shift = update->page_shift;
	}
	if (update->flags & WQE_UPDATE_FREE) {
		key->key = update->key;
		key->qpn = 0;
		key->valid = key->local = true;
	}
	return 0;
}

uint8_t emu_revoke_key(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_key_update *update = work->decoded->wr.extra->update;
	struct emu_key *key = find_in_any_pd(qp, update->key);

	if (!key)
		return emu_refuse_change(qp, update->key,
					 "is no window or indirect key of this context");
	key->valid = false;
	key->pd = update->pd;
	return 0;
}
