// SPDX-License-Identifier: MIT
/*
 * The requests that configure an indirect key. A signature or a cipher is checked and noted, but
 * never computed: core/keys.c lets no data through such a key.
 */
#include <stdlib.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/local/key_changes.h"

enum { NEWER_BLOCK_SIZE = 4048 };

static bool exists(const struct emu_qp *qp, enum emu_kind kind, uint32_t number)
{
	const struct emu_key_part *part = emu_find(kind, number, qp->object.context);

	return part && part->pd == qp->pd;
}

/* The next three return what keeps the key from being configured so, or NULL. */
static const char *side_obstacle(const struct emu_qp *qp, const struct wqe_side *side)
{
	const bool newer = side->guard == WQE_GUARD_CRC32C || side->guard == WQE_GUARD_CRC64_XP10 ||
			   side->block_size == NEWER_BLOCK_SIZE;

	if (!side->guard)
		return NULL;
	if (newer && !emu_card.newer_signatures)
		return "is given a CRC or a block size that this card lacks";
	return exists(qp, EMU_PSV, side->psv) ? NULL :
						"is given a PSV that its domain does not have";
}

static const char *bsf_obstacle(const struct emu_qp *qp, const struct wqe_key_config *config,
				const struct emu_key_limits *limits)
{
	const char *why;

	if (config->crypto && !limits->crypto)
		return "was not made for encryption";
	if (config->crypto && !exists(qp, EMU_DEK, config->crypto->dek))
		return "is given a DEK that its domain does not have";
	if (!config->signature)
		return NULL;
	if (limits->bsfs <= limits->crypto)
		return "was not made for signatures";
	why = side_obstacle(qp, &config->signature->memory);
	return why ? why : side_obstacle(qp, &config->signature->wire);
}

static const char *obstacle(const struct emu_qp *qp, const struct wqe_key_config *config,
			    const struct emu_key *key)
{
	if (!key || key->type != EMU_INDIRECT)
		return "is no indirect key of this domain";
	if (config->count + !!config->interleaved > key->limits.entries)
		return "was made with too few entries; an interleaved layout needs one more than its buffers";
	return bsf_obstacle(qp, config, &key->limits);
}

static struct emu_extent extent_of(const struct wqe_key_config *config, uint32_t i)
{
	const struct wqe_strided *buffer;

	if (config->list)
		return (struct emu_extent){ .addr = config->list[i].addr,
					    .length = config->list[i].length,
					    .key = config->list[i].lkey };
	buffer = &config->interleaved[i];
	return (struct emu_extent){ .addr = buffer->addr,
				    .length = buffer->bytes,
				    .key = buffer->lkey,
				    .stride = buffer->bytes + buffer->skip };
}

/* The keys in a layout are looked at only when data moves. */
static bool take_layout(struct emu_key *key, const struct wqe_key_config *config)
{
	struct emu_extent *extents = calloc(config->count, sizeof(*extents));

	if (!extents)
		return false;
	emu_set_extents(key, extents, config->count);
	key->length = 0;
	for (uint32_t i = 0; i < config->count; i++) {
		extents[i] = extent_of(config, i);
		key->length += extents[i].length;
	}
	if (config->interleaved) {
		key->round_length = key->length;
		key->length *= config->rounds;
	}
	return true;
}

uint8_t emu_configure_key(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_key_config *config = work->decoded->wr.extra->config;
	const struct wqe_signature *signature = config->signature;
	struct emu_key *key = emu_changeable_key(qp->pd, config->key);
	const char *why = obstacle(qp, config, key);

	if (why)
		return emu_refuse_change(qp, config->key, why);
	if (config->count && !take_layout(key, config))
		return emu_refuse_change(qp, config->key, "has a layout for which memory ran out");
	if (config->flags & WQE_CONFIG_ACCESS)
		key->access = config->access & EMU_RIGHTS;
	if (signature || config->crypto || config->flags & WQE_CONFIG_NO_BLOCKS)
		key->has_signature =
			signature && (signature->memory.guard || signature->wire.guard);
	/* Linux's form names a start address, and the decoder takes no other than 0. */
	if (wqe_get(work->bytes + WQE_UNIT, WQE_MLX5_UMR_MASK) & WQE_MLX5_MASK_START)
		key->start = 0;
	key->key = config->key;
	key->valid = true;
	return 0;
}

uint8_t emu_set_psv(struct emu_qp *qp, const struct emu_work *work)
{
	const uint32_t number = work->decoded->wr.extra->psv.number;

	if (exists(qp, EMU_PSV, number))
		return 0;
	emu_explain(qp, "PSV %#x does not exist in this domain", number);
	return WQE_SYNDROME_LOCAL_QP_OPERATION;
}
