// SPDX-License-Identifier: MIT
/*
 * The objects that firmware commands can make here: indirect keys, the PSVs that hold their running
 * signatures, and the DEKs that hold their cipher's keys.
 */
#include <stdlib.h>
#include <string.h>
#include <wqe/mlx5/layout.h>

#include "emu/kernel/uverbs/commands.h"
#include "emu/kernel/uverbs/firmware.h"

enum { CREATE_MKEY = 0x200, CREATE_PSV = 0x600, CREATE_OBJECT = 0xa00, QUERY_OBJECT = 0xa02 };
enum { OBJECT_DEK = 0xc, DEK_256_BITS = 1, DEK_FOR_AES_XTS = 3, MAX_ENTRIES = 1 << 16 };

/* Fields that a UMR cannot change, of the key's context that follows the command's header. */
enum {
	MKEY_MODE_HIGH = WQE_BITS(0, 1, 4, 2),
	MKEY_BSF_UNITS = WQE_BYTES(32, 4),
	MKEY_CRYPTO = WQE_BITS(60, 1, 4, 3),
};

/* The places of the other fields, in bits. */
enum {
	KEY_INDEX = 0x48,
	PSV_COUNT = 0x40,
	PSV_PD = 0x48,
	PSV_INDEX = 0x88,
	OBJECT_NUMBER = 0x40,
	DEK_SIZE = 0xd4,
	DEK_PURPOSE = 0xdc,
	DEK_PD = 0xe8,
	DEK_OPAQUE = 0x200,
};

/* A handle is an object's kind above its number, so that none equals the handle of a verbs QP. */
enum { NUMBER_BITS = 24 };

static uint64_t handle_of(const struct emu_object *object)
{
	return (uint64_t)object->kind << NUMBER_BITS | object->number;
}

static void *find(const struct emu_context *context, uint64_t handle)
{
	uint64_t kind = handle >> NUMBER_BITS;

	if (kind != EMU_KEY && kind != EMU_PSV && kind != EMU_DEK)
		return NULL;
	return emu_find(kind, handle % (1 << NUMBER_BITS), context);
}

/* The only kind of key that is emulated: a free one, whose list of other keys comes by UMR. */
static bool is_for_umrs(const uint8_t *mkey)
{
	return wqe_get(mkey, WQE_MLX5_MKEY_FREE) && wqe_get(mkey, WQE_MLX5_MKEY_UMR_ENABLED) &&
	       wqe_get(mkey, WQE_MLX5_MKEY_MODE) == WQE_MLX5_MODE_KLM &&
	       !wqe_get(mkey, MKEY_MODE_HIGH);
}

static int create_key(struct emu_firmware_call *call)
{
	const uint8_t *mkey = call->in + EMU_FIRMWARE_HEADER;
	const struct emu_card *card = &call->context->card;
	struct emu_object *pd = emu_find(EMU_PD, wqe_get(mkey, WQE_MLX5_MKEY_PD), call->context);
	const struct emu_key_limits limits = {
		.entries = wqe_get(mkey, WQE_MLX5_MKEY_LIST_UNITS),
		.bsfs = wqe_get(mkey, MKEY_BSF_UNITS) / (WQE_MLX5_BSF_SIZE / WQE_UNIT),
		.crypto = wqe_get(mkey, MKEY_CRYPTO),
		.remote_invalidation = wqe_get(mkey, WQE_MLX5_MKEY_REMOTE_INVAL),
	};
	struct emu_key *key;

	if (!is_for_umrs(mkey))
		return EOPNOTSUPP;
	if (!pd)
		return emu_firmware_refuse(call, EMU_BAD_RESOURCE);
	if (limits.entries > MAX_ENTRIES || (limits.crypto && !card->crypto) ||
	    limits.bsfs > (uint32_t)card->signatures + limits.crypto)
		return emu_firmware_refuse(call, EMU_BAD_PARAMETER);
	key = emu_new_key(pd, EMU_INDIRECT, &emu_numbers.mw_rkey);
	if (!key)
		return ENOMEM;
	key->key = key->object.number << EMU_KEY_TAG_BITS | wqe_get(mkey, WQE_MLX5_MKEY_TAG);
	key->limits = limits;
	key->local = true;
	key->start = wqe_get(mkey, WQE_MLX5_MKEY_START);
	key->access = wqe_get(mkey, WQE_MLX5_MKEY_LOCAL_WRITE) * IBV_ACCESS_LOCAL_WRITE |
		      wqe_get(mkey, WQE_MLX5_MKEY_REMOTE_READ) * IBV_ACCESS_REMOTE_READ |
		      wqe_get(mkey, WQE_MLX5_MKEY_REMOTE_WRITE) * IBV_ACCESS_REMOTE_WRITE |
		      wqe_get(mkey, WQE_MLX5_MKEY_ATOMIC) * IBV_ACCESS_REMOTE_ATOMIC;
	emu_firmware_put(call->out, KEY_INDEX, NUMBER_BITS, key->object.number);
	call->handle = handle_of(&key->object);
	return 0;
}

/* Makes a PSV or a DEK, in the PD whose number is at bit @pd_at. Its own goes to @number_at. */
static int create_part(struct emu_firmware_call *call, enum emu_kind kind, unsigned int pd_at,
		       unsigned int number_at)
{
	struct emu_object *pd =
		emu_find(EMU_PD, emu_firmware_get(call->in, pd_at, NUMBER_BITS), call->context);
	struct emu_key_part *part;

	if (!pd)
		return emu_firmware_refuse(call, EMU_BAD_RESOURCE);
	part = calloc(1, sizeof(*part));
	if (!part)
		return ENOMEM;
	part->pd = pd->number;
	memcpy(part->opaque, call->in + DEK_OPAQUE / 8, sizeof(part->opaque));
	emu_add(part, kind, emu_numbers.key_part++, call->context, NULL);
	emu_use(part, pd);
	emu_firmware_put(call->out, number_at, NUMBER_BITS, part->object.number);
	call->handle = handle_of(&part->object);
	return 0;
}

static int create_psv(struct emu_firmware_call *call)
{
	/* Linux allows one at a time, since a handle stands for one. */
	if (emu_firmware_get(call->in, PSV_COUNT, 4) != 1)
		return EINVAL;
	return create_part(call, EMU_PSV, PSV_PD, PSV_INDEX);
}

/* The cipher's key is not kept, since nothing is ever encrypted. */
static int create_dek(struct emu_firmware_call *call)
{
	if (emu_firmware_get(call->in, DEK_SIZE, 4) > DEK_256_BITS ||
	    emu_firmware_get(call->in, DEK_PURPOSE, 4) != DEK_FOR_AES_XTS)
		return emu_firmware_refuse(call, EMU_BAD_PARAMETER);
	return create_part(call, EMU_DEK, DEK_PD, OBJECT_NUMBER + 32 - NUMBER_BITS);
}

int emu_devx_create(struct emu_firmware_call *call)
{
	const struct emu_card *card = &call->context->card;
	uint16_t opcode = emu_firmware_opcode(call);

	if (opcode == CREATE_MKEY)
		return create_key(call);
	if (opcode == CREATE_PSV && card->signatures)
		return create_psv(call);
	if (opcode == CREATE_OBJECT && emu_firmware_modifier(call) == OBJECT_DEK && card->crypto)
		return create_dek(call);
	return EOPNOTSUPP;
}

/* A DEK's state is always 0, which is "ready". */
int emu_devx_query(struct emu_firmware_call *call)
{
	const struct emu_key_part *dek = find(call->context, call->handle);

	if (emu_firmware_opcode(call) != QUERY_OBJECT || emu_firmware_modifier(call) != OBJECT_DEK)
		return EOPNOTSUPP;
	if (!dek || dek->object.kind != EMU_DEK ||
	    emu_firmware_get(call->in, OBJECT_NUMBER, 32) != dek->object.number)
		return EINVAL;
	memcpy(call->out + DEK_OPAQUE / 8, dek->opaque, sizeof(dek->opaque));
	return 0;
}

int emu_devx_destroy(struct emu_context *context, uint64_t handle)
{
	void *object = find(context, handle);

	if (!object)
		return EINVAL;
	emu_destroy(object);
	return 0;
}
