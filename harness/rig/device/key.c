// SPDX-License-Identifier: MIT
/* An indirect key of mlx5, with the objects that its signatures and its encryption need. */
#include "rig/device/key.h"

#include <errno.h>
#include <string.h>
#include <wqe/layout.h>

/* The firmware's commands, and their fields. */
enum { CREATE_PSV = 0x600, CREATE_GENERAL_OBJECT = 0xa00, TYPE_DEK = 0xc, PURPOSE_AES_XTS = 3 };
enum { PSV_COMMAND_SIZE = 16, PSV_REPLY_SIZE = 32 };
enum { DEK_COMMAND_SIZE = 272, DEK_REPLY_SIZE = 16, DEK_SECRET_AT = 80 };
enum {
	COMMAND = WQE_BYTES(0, 2),
	PSV_COUNT = WQE_BITS(8, 1, 7, 4),
	PSV_PD = WQE_BYTES(9, 3),
	PSV_NUMBER = WQE_BYTES(17, 3),
	OBJECT_TYPE = WQE_BYTES(6, 2),
	OBJECT_NUMBER = WQE_BYTES(8, 4),
	DEK_HAS_TAG = WQE_BIT(27, 1, 7),
	DEK_PURPOSE = WQE_BITS(27, 1, 3, 0),
	DEK_PD = WQE_BYTES(29, 3),
};

/* XTS takes two different keys, here of 128 bits. They protect only made-up bytes. */
static const struct {
	char keys[32], tag[8];
} secret = { "the wqe rig's two test keys", RIG_KEY_TAG };

static int failure(const struct rig_port *port, const char *what, struct diag *diag)
{
	return diag_set(diag, "%s on %s: %s", what, port->info.device, strerror(errno));
}

static struct mlx5dv_devx_obj *create_psv(struct ibv_context *context, uint32_t pd,
					  uint32_t *number)
{
	uint8_t in[PSV_COMMAND_SIZE] = { 0 }, out[PSV_REPLY_SIZE] = { 0 };
	struct mlx5dv_devx_obj *psv;

	wqe_set(in, COMMAND, CREATE_PSV);
	wqe_set(in, PSV_COUNT, 1);
	wqe_set(in, PSV_PD, pd);
	psv = mlx5dv_devx_obj_create(context, in, sizeof(in), out, sizeof(out));
	*number = (uint32_t)wqe_get(out, PSV_NUMBER);
	return psv;
}

static struct mlx5dv_devx_obj *create_dek(struct ibv_context *context, uint32_t pd,
					  uint32_t *number)
{
	uint8_t in[DEK_COMMAND_SIZE] = { 0 }, out[DEK_REPLY_SIZE] = { 0 };
	struct mlx5dv_devx_obj *dek;

	wqe_set(in, COMMAND, CREATE_GENERAL_OBJECT);
	wqe_set(in, OBJECT_TYPE, TYPE_DEK);
	wqe_set(in, DEK_HAS_TAG, 1);
	wqe_set(in, DEK_PURPOSE, PURPOSE_AES_XTS);
	wqe_set(in, DEK_PD, pd);
	memcpy(in + DEK_SECRET_AT, &secret, sizeof(secret));
	dek = mlx5dv_devx_obj_create(context, in, sizeof(in), out, sizeof(out));
	*number = (uint32_t)wqe_get(out, OBJECT_NUMBER);
	return dek;
}

static int create_numbered(struct rig_key *key, const struct rig_port *port,
			   const struct rig_key_wish *wish, struct diag *diag)
{
	struct mlx5dv_pd pd = { 0 };
	struct mlx5dv_obj object = { .pd = { port->pd, &pd } };

	errno = mlx5dv_init_obj(&object, MLX5DV_OBJ_PD);
	if (errno)
		return failure(port, "mlx5dv_init_obj", diag);
	if (wish->signature) {
		key->memory_psv = create_psv(port->context, pd.pdn, &key->numbers.memory_psv);
		if (key->memory_psv)
			key->wire_psv = create_psv(port->context, pd.pdn, &key->numbers.wire_psv);
		if (!key->wire_psv)
			return failure(port, "creating a PSV through DEVX", diag);
	}
	if (!wish->crypto)
		return 0;
	key->numbered_dek = create_dek(port->context, pd.pdn, &key->numbers.dek);
	return key->numbered_dek ? 0 : failure(port, "creating a DEK through DEVX", diag);
}

/* A null `crypto_login` asks for a key in plaintext. Older headers lack it, and its bit. */
static int create_stock_dek(struct rig_key *key, const struct rig_port *port, struct diag *diag)
{
	enum { HAS_CRYPTO_LOGIN = 1 };
	struct {
		struct mlx5dv_dek_init_attr attr;
		void *room_for_login;
	} init = { .attr = { .key_size = MLX5DV_CRYPTO_KEY_SIZE_128,
			     .has_keytag = true,
			     .key_purpose = MLX5DV_CRYPTO_KEY_PURPOSE_AES_XTS,
			     .pd = port->pd,
			     .comp_mask = HAS_CRYPTO_LOGIN } };

	memcpy(init.attr.key, &secret, sizeof(secret));
	key->dek = mlx5dv_dek_create(port->context, &init.attr);
	return key->dek ? 0 : failure(port, "mlx5dv_dek_create", diag);
}

int rig_key_create(struct rig_key *key, struct rig_port *port, const struct rig_key_wish *wish,
		   struct diag *diag)
{
	struct mlx5dv_mkey_init_attr attr = {
		.pd = port->pd,
		.create_flags =
			MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT |
			(wish->signature ? MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE : 0) |
			(wish->crypto ? MLX5DV_MKEY_INIT_ATTR_FLAGS_CRYPTO : 0),
		.max_entries = wish->entries,
	};

	*key = (struct rig_key){ .mkey = mlx5dv_create_mkey(&attr) };
	if (!key->mkey)
		return failure(port, "mlx5dv_create_mkey", diag);
	key->numbers.key = key->mkey->lkey;
	if (wish->numbered)
		return create_numbered(key, port, wish, diag);
	return wish->crypto ? create_stock_dek(key, port, diag) : 0;
}

void rig_key_destroy(struct rig_key *key)
{
	if (key->mkey)
		mlx5dv_destroy_mkey(key->mkey);
	if (key->dek)
		mlx5dv_dek_destroy(key->dek);
	if (key->memory_psv)
		mlx5dv_devx_obj_destroy(key->memory_psv);
	if (key->wire_psv)
		mlx5dv_devx_obj_destroy(key->wire_psv);
	if (key->numbered_dek)
		mlx5dv_devx_obj_destroy(key->numbered_dek);
	*key = (struct rig_key){ 0 };
}
