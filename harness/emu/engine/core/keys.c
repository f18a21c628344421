// SPDX-License-Identifier: MIT
/* Checks keys, bounds and rights, and moves bytes through keys. */
#include "emu/engine/core/keys.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "emu/objects/dma.h"

enum { MAX_INDIRECTION = 4 }; /* a key may be made of keys, and so could be made of itself */
enum { RIGHTS_SIZE = 80 };

struct emu_key *emu_key_at(uint32_t key)
{
	return emu_find(EMU_KEY, key >> EMU_KEY_TAG_BITS, NULL);
}

/* The valid key that holds all of the range, or NULL. */
static const struct emu_key *key_of(struct emu_range range)
{
	const struct emu_key *key = emu_key_at(range.key);

	if (!key || !key->valid || key->key != range.key || range.addr < key->start ||
	    range.length > key->length || range.addr - key->start > key->length - range.length)
		return NULL;
	return key;
}

static const char *name_rights(uint32_t rights, char text[RIGHTS_SIZE])
{
	snprintf(text, RIGHTS_SIZE, "%s%s%s%s%s",
		 rights & IBV_ACCESS_LOCAL_WRITE ? "+local_write" : "",
		 rights & IBV_ACCESS_REMOTE_WRITE ? "+remote_write" : "",
		 rights & IBV_ACCESS_REMOTE_READ ? "+remote_read" : "",
		 rights & IBV_ACCESS_REMOTE_ATOMIC ? "+remote_atomic" : "",
		 rights & IBV_ACCESS_MW_BIND ? "+mw_bind" : "");
	return *text ? text + 1 : "local_read";
}

/* What keeps the QP from using the range, or NULL. */
static const char *obstacle(const struct emu_qp *qp, uint32_t pd, struct emu_range range,
			    uint32_t rights, bool local)
{
	const struct emu_key *key = emu_key_at(range.key);

	if (!key || key->key != range.key)
		return "does not exist in this process";
	if (!key->valid)
		return "is not bound, or has been invalidated";
	if (key->pd != pd)
		return "belongs to another protection domain";
	if (local ? !key->local : key->qpn && key->qpn != emu_qpn(qp))
		return local ? "is a window, which serves only as an rkey" :
			       "is a window bound to another QP";
	if (!key_of(range) && !key->has_signature) /* its range on the wire is another */
		return "does not cover the range";
	return (key->access & rights) == rights ? NULL : "lacks the right";
}

/* Such a key changes the data and its length, so to pass the bytes on would be wrong. */
static bool is_beyond_emulation(const struct emu_qp *qp, const struct emu_key *key)
{
	if (!key->has_signature && !key->limits.crypto)
		return false;
	emu_report(qp->object.context, qp, "not_emulated",
		   "key %#x is for %s, and the emulator moves no data through such a key", key->key,
		   key->limits.crypto ? "encryption" : "signatures");
	return true;
}

static bool allows(const struct emu_qp *qp, uint32_t pd, struct emu_range range, uint32_t rights,
		   bool local)
{
	const char *why = obstacle(qp, pd, range, rights, local);
	const struct emu_key *key = emu_key_at(range.key);
	char names[RIGHTS_SIZE], holds[2 * RIGHTS_SIZE] = "";

	if (!why)
		return !is_beyond_emulation(qp, key);
	if (key && key->valid)
		snprintf(holds, sizeof(holds),
			 "; key %#x has %" PRIu64 " bytes at %#" PRIx64 " with %s", key->key,
			 key->length, key->start, name_rights(key->access, names));
	emu_explain(qp, "%s %#x %s: asked for %s on %" PRIu64 " bytes at %#" PRIx64 "%s",
		    local ? "lkey" : "rkey", range.key, why, name_rights(rights, names),
		    range.length, range.addr, holds);
	return false;
}

bool emu_allows_local(const struct emu_qp *qp, uint32_t pd, struct emu_range range, uint32_t rights)
{
	return allows(qp, pd, range, rights, true);
}

bool emu_allows_remote(const struct emu_qp *qp, uint32_t pd, struct emu_range range,
		       uint32_t rights)
{
	return allows(qp, pd, range, rights, false);
}

/* Each of the next two cuts a range of @key down to its first piece, and says where that is. */
static bool enter_page(const struct emu_key *key, struct emu_range *range)
{
	const uint64_t size = 1ULL << key->pages.shift;
	uint64_t index = (range->addr >> key->pages.shift) - (key->start >> key->pages.shift);
	uint64_t offset = range->addr % size;

	if (index >= key->pages.count || !(key->pages.entries[index] & EMU_PAGE_PRESENT))
		return false;
	range->addr = (key->pages.entries[index] & -size) + offset;
	range->length = MIN(range->length, size - offset);
	return true;
}

static const struct emu_extent *enter_extent(const struct emu_key *key, struct emu_range *range)
{
	uint64_t offset = range->addr - key->start;
	uint64_t round = key->round_length ? offset / key->round_length : 0;

	offset -= round * key->round_length;
	for (uint32_t i = 0; i < key->num_extents; offset -= key->extents[i++].length) {
		const struct emu_extent *extent = &key->extents[i];

		if (offset < extent->length) {
			*range = (struct emu_range){ extent->key,
						     extent->addr + round * extent->stride + offset,
						     MIN(range->length, extent->length - offset) };
			return extent;
		}
	}
	return NULL;
}

/* Whether the key that @range names may be a part of @whole. It is judged at each use. */
static bool may_be_part(const struct emu_qp *qp, const struct emu_key *whole,
			struct emu_range range, bool write)
{
	return emu_allows_local(qp, whole->pd, range, write ? IBV_ACCESS_LOCAL_WRITE : 0);
}

/* Cuts a range down to its first contiguous piece, and makes its address the process's own. */
static bool translate(const struct emu_qp *qp, struct emu_range *range, bool write)
{
	for (int depth = 0; depth < MAX_INDIRECTION; depth++) {
		const struct emu_key *key = key_of(*range);
		const struct emu_extent *extent;

		if (!key || is_beyond_emulation(qp, key))
			return false;
		if (key->pages.entries)
			return enter_page(key, range);
		extent = enter_extent(key, range);
		if (extent && extent->direct)
			return true;
		if (!extent || !may_be_part(qp, key, *range, write))
			return false;
	}
	return false;
}

/* With neither buffer, it tells whether the range could be written. */
static bool transfer(const struct emu_qp *qp, struct emu_range range, uint8_t *to,
		     const uint8_t *from)
{
	for (uint64_t done = 0; done < range.length;) {
		struct emu_range piece = { range.key, range.addr + done, range.length - done };
		bool moved;

		if (!translate(qp, &piece, !to))
			moved = false;
		else if (to)
			moved = emu_dma_copy(to + done, emu_pointer(piece.addr), piece.length);
		else if (from)
			moved = emu_dma_copy(emu_pointer(piece.addr), from + done, piece.length);
		else
			moved = emu_dma_probe(piece.addr, piece.length, true);
		if (!moved) {
			emu_explain(
				qp,
				"the memory at %#" PRIx64
				" under key %#x has been deregistered, unmapped or protected, or was never given",
				range.addr + done, range.key);
			return false;
		}
		done += piece.length;
	}
	return true;
}

bool emu_range_read(const struct emu_qp *qp, struct emu_range range, void *data)
{
	return transfer(qp, range, data, NULL);
}

bool emu_range_write(const struct emu_qp *qp, struct emu_range range, const void *data)
{
	return transfer(qp, range, NULL, data);
}

void *emu_range_pointer(const struct emu_qp *qp, struct emu_range range)
{
	struct emu_range piece = range;

	if (!translate(qp, &piece, true) || piece.length != range.length ||
	    !emu_dma_probe(piece.addr, piece.length, true))
		return NULL;
	return emu_pointer(piece.addr);
}

uint64_t emu_payload_length(const struct wqe_wr *wr)
{
	uint64_t length = 0;

	for (uint32_t i = 0; i < wr->num_pieces; i++)
		length += wr->pieces[i].length;
	for (uint32_t i = 0; i < wr->num_sge; i++)
		length += wr->sg[i].length;
	return length;
}

uint8_t emu_gather_check(const struct emu_qp *qp, const struct wqe_wr *wr)
{
	for (uint32_t i = 0; i < wr->num_sge; i++) {
		const struct wqe_sge *sge = &wr->sg[i];

		if (sge->length &&
		    !emu_allows_local(qp, qp->pd,
				      (struct emu_range){ sge->lkey, sge->addr, sge->length }, 0))
			return WQE_SYNDROME_LOCAL_PROTECTION;
	}
	return 0;
}

/* A stretch of a message, on its way past one buffer after another. */
struct stretch {
	uint32_t skip, done, length;
};

/* Returns how many bytes of the next buffer, of @size, belong to it, and sets where they start. */
static uint32_t overlap(struct stretch *stretch, uint32_t size, uint32_t *start)
{
	*start = MIN(stretch->skip, size);
	stretch->skip -= *start;
	return MIN(size - *start, stretch->length - stretch->done);
}

static uint8_t walk_entries(const struct emu_qp *qp, uint32_t pd, const struct wqe_wr *wr,
			    struct stretch *stretch, uint8_t *to, const uint8_t *from)
{
	for (uint32_t i = 0; i < wr->num_sge; i++) {
		uint32_t start, size = overlap(stretch, wr->sg[i].length, &start);
		struct emu_range range = { wr->sg[i].lkey, wr->sg[i].addr + start, size };

		if (size && (!emu_allows_local(qp, pd, range, to ? 0 : IBV_ACCESS_LOCAL_WRITE) ||
			     !transfer(qp, range, to ? to + stretch->done : NULL,
				       from ? from + stretch->done : NULL)))
			return WQE_SYNDROME_LOCAL_PROTECTION;
		stretch->done += size;
	}
	return 0;
}

uint8_t emu_gather(const struct emu_qp *qp, const struct wqe_wr *wr, uint32_t offset, uint8_t *data,
		   uint32_t length)
{
	struct stretch stretch = { .skip = offset, .length = length };

	for (uint32_t i = 0; i < wr->num_pieces; i++) {
		uint32_t start, size = overlap(&stretch, wr->pieces[i].length, &start);

		memcpy(data + stretch.done, (const uint8_t *)wr->pieces[i].data + start, size);
		stretch.done += size;
	}
	return walk_entries(qp, qp->pd, wr, &stretch, data, NULL);
}

uint8_t emu_scatter(const struct emu_qp *qp, uint32_t pd, const struct wqe_wr *wr, uint32_t offset,
		    const uint8_t *data, uint32_t length)
{
	if ((uint64_t)offset + length > emu_payload_length(wr)) {
		emu_explain(qp,
			    "the receive has room for %" PRIu64 " bytes, and at least %" PRIu64
			    " have come",
			    emu_payload_length(wr), (uint64_t)offset + length);
		return WQE_SYNDROME_LOCAL_LENGTH;
	}
	return walk_entries(qp, pd, wr, &(struct stretch){ .skip = offset, .length = length }, NULL,
			    data);
}
