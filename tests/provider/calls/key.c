// SPDX-License-Identifier: MIT
/* An indirect key of the stock provider, made and configured as a recorded call's "asked" says. */
#include "provider/calls/key.h"

#include <endian.h>

#include "provider/calls/firmware.h"

void stock_key_create(struct stock_key *key, struct stock_queue *queue, const json_t *asked)
{
	const json_t *mkey = json_object_get(asked, "mkey");
	struct mlx5dv_mkey_init_attr attr = {
		.pd = queue->pd,
		.create_flags =
			MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT |
			asked_bit(mkey, "made_for", "signature",
				  MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE) |
			asked_bit(mkey, "made_for", "crypto", MLX5DV_MKEY_INIT_ATTR_FLAGS_CRYPTO),
		.max_entries = ASKED_MAX_ENTRIES,
	};
	/* With no login beside this flag, the cipher's key is in plain text. */
	struct mlx5dv_dek_init_attr dek = { .pd = queue->pd,
					    .has_keytag = true,
					    .comp_mask = MLX5DV_DEK_INIT_ATTR_CRYPTO_LOGIN };

	firmware.key = asked_number(mkey, "key");
	firmware.psvs[0] = asked_number(mkey, "mem_psv");
	firmware.psvs[1] = asked_number(mkey, "wire_psv");
	firmware.dek = asked_number(asked, "dek");
	*key = (struct stock_key){ .mkey = mlx5dv_create_mkey(&attr) };
	if (!key->mkey)
		err(EXIT_FAILURE, "mlx5dv_create_mkey");
	/* This is how a program gives the key a new low byte. */
	key->mkey->lkey |= firmware.key & 0xff;
	if (!json_object_get(asked, "dek"))
		return;
	key->dek = mlx5dv_dek_create(queue->context, &dek);
	if (!key->dek)
		err(EXIT_FAILURE, "mlx5dv_dek_create");
}

void stock_key_destroy(struct stock_key *key)
{
	if ((key->mkey && mlx5dv_destroy_mkey(key->mkey)) ||
	    (key->dek && mlx5dv_dek_destroy(key->dek)))
		errx(EXIT_FAILURE, "cannot destroy the key");
}

void stock_key_fail(const struct stock_key *key, struct stock_queue *queue, union signature_cqe cqe)
{
	struct ibv_wc wc;

	cqe.key = htobe32(key->mkey->lkey);
	cqe.any.op_own = MLX5_CQE_SIG_ERR << 4;
	stock_write_mlx5_cqe(queue, cqe.any);
	if (ibv_poll_cq(queue->cq, 1, &wc))
		errx(EXIT_FAILURE, "ibv_poll_cq did not pass over a signature error");
}

uint32_t stock_entries(struct ibv_sge *entries, const json_t *list)
{
	for (uint32_t i = 0; i < asked_count(list); i++) {
		const json_t *entry = json_array_get(list, i);

		entries[i] = (struct ibv_sge){ .addr = asked_number(entry, "addr"),
					       .length = asked_number(entry, "length"),
					       .lkey = asked_number(entry, "lkey") };
	}
	return asked_count(list);
}

static uint32_t interleaved_entries(struct mlx5dv_mr_interleaved *entries, const json_t *list)
{
	for (uint32_t i = 0; i < asked_count(list); i++) {
		const json_t *entry = json_array_get(list, i);

		entries[i] = (struct mlx5dv_mr_interleaved){
			.addr = asked_number(entry, "addr"),
			.bytes_count = asked_number(entry, "bytes_count"),
			.bytes_skip = asked_number(entry, "bytes_skip"),
			.lkey = asked_number(entry, "lkey"),
		};
	}
	return asked_count(list);
}

static enum mlx5dv_block_size block_size(uint64_t bytes)
{
	switch (bytes) {
	case 512:
		return MLX5DV_BLOCK_SIZE_512;
	case 520:
		return MLX5DV_BLOCK_SIZE_520;
	case 4048:
		return MLX5DV_BLOCK_SIZE_4048;
	case 4096:
		return MLX5DV_BLOCK_SIZE_4096;
	case 4160:
		return MLX5DV_BLOCK_SIZE_4160;
	default:
		errx(EXIT_FAILURE, "the provider has no name for this block size");
	}
}

struct side {
	struct mlx5dv_sig_block_domain domain;
	struct mlx5dv_sig_t10dif dif;
	struct mlx5dv_sig_crc crc;
};

/* NULL if there is no such side. */
static const struct mlx5dv_sig_block_domain *fill_side(struct side *side, const json_t *json)
{
	if (!json)
		return NULL;
	side->domain = (struct mlx5dv_sig_block_domain){
		.block_size = block_size(asked_number(json, "block_size")),
	};
	if (asked_has(json, "type", "t10dif")) {
		side->dif = (struct mlx5dv_sig_t10dif){
			.bg_type = asked_has(json, "guard", "crc") ? MLX5DV_SIG_T10DIF_CRC :
								     MLX5DV_SIG_T10DIF_CSUM,
			.bg = asked_number(json, "guard_seed"),
			.app_tag = asked_number(json, "app_tag"),
			.ref_tag = asked_number(json, "ref_tag"),
			.flags = asked_bit(json, "flags", "ref_remap",
					   MLX5DV_SIG_T10DIF_FLAG_REF_REMAP) |
				 asked_bit(json, "flags", "app_escape",
					   MLX5DV_SIG_T10DIF_FLAG_APP_ESCAPE) |
				 asked_bit(json, "flags", "app_ref_escape",
					   MLX5DV_SIG_T10DIF_FLAG_APP_REF_ESCAPE),
		};
		side->domain.sig_type = MLX5DV_SIG_TYPE_T10DIF;
		side->domain.sig.dif = &side->dif;
	} else {
		side->crc = (struct mlx5dv_sig_crc){
			.type = asked_has(json, "type", "crc32")  ? MLX5DV_SIG_CRC_TYPE_CRC32 :
				asked_has(json, "type", "crc32c") ? MLX5DV_SIG_CRC_TYPE_CRC32C :
								    MLX5DV_SIG_CRC_TYPE_CRC64_XP10,
			.seed = asked_number(json, "seed"),
		};
		side->domain.sig_type = MLX5DV_SIG_TYPE_CRC;
		side->domain.sig.crc = &side->crc;
	}
	return &side->domain;
}

static void set_signature(struct mlx5dv_qp_ex *qp, const json_t *signature)
{
	struct side memory, wire;
	const struct mlx5dv_sig_block_attr attr = {
		.mem = fill_side(&memory, json_object_get(signature, "mem")),
		.wire = fill_side(&wire, json_object_get(signature, "wire")),
		.flags = json_object_get(signature, "copy_mask") ?
				 MLX5DV_SIG_BLOCK_ATTR_FLAG_COPY_MASK :
				 0,
		.check_mask = asked_number(signature, "check_mask"),
		.copy_mask = asked_number(signature, "copy_mask"),
	};

	mlx5dv_wr_set_mkey_sig_block(qp, &attr);
}

static void set_crypto(struct mlx5dv_qp_ex *qp, const json_t *crypto, struct mlx5dv_dek *dek)
{
	struct mlx5dv_crypto_attr attr = {
		.crypto_standard = MLX5DV_CRYPTO_STANDARD_AES_XTS,
		.encrypt_on_tx = asked_is_true(crypto, "encrypt_on_tx"),
		.signature_crypto_order =
			asked_has(crypto, "signature_order", "after_crypto_on_tx") ?
				MLX5DV_SIGNATURE_CRYPTO_ORDER_SIGNATURE_AFTER_CRYPTO_ON_TX :
				MLX5DV_SIGNATURE_CRYPTO_ORDER_SIGNATURE_BEFORE_CRYPTO_ON_TX,
		.data_unit_size = block_size(asked_number(crypto, "data_unit_size")),
		.dek = dek,
	};

	if (!dek)
		errx(EXIT_FAILURE, "\"crypto\" needs \"dek\"");
	asked_bytes(crypto, "initial_tweak", attr.initial_tweak, sizeof(attr.initial_tweak));
	asked_bytes(crypto, "keytag", attr.keytag, sizeof(attr.keytag));
	mlx5dv_wr_set_mkey_crypto(qp, &attr);
}

void stock_key_configure(const struct stock_key *key, struct mlx5dv_qp_ex *qp, const json_t *asked)
{
	const json_t *interleaved = json_object_get(asked, "interleaved");
	const json_t *signature = json_object_get(asked, "signature");
	const json_t *crypto = json_object_get(asked, "crypto");
	const bool has_access = json_object_get(asked, "access");
	const uint32_t access =
		asked_bit(asked, "access", "local_write", IBV_ACCESS_LOCAL_WRITE) |
		asked_bit(asked, "access", "remote_write", IBV_ACCESS_REMOTE_WRITE) |
		asked_bit(asked, "access", "remote_read", IBV_ACCESS_REMOTE_READ) |
		asked_bit(asked, "access", "atomic", IBV_ACCESS_REMOTE_ATOMIC);
	struct mlx5dv_mr_interleaved strided[ASKED_MAX_ENTRIES];
	struct ibv_sge list[ASKED_MAX_ENTRIES];
	const uint32_t in_list = stock_entries(list, json_object_get(asked, "list"));
	const uint32_t in_round =
		interleaved_entries(strided, json_object_get(interleaved, "entries"));
	const uint32_t rounds = asked_number(interleaved, "repeat_count");
	struct mlx5dv_mkey_conf_attr attr = {
		.conf_flags = asked_is_true(asked, "reset_signature") ?
				      MLX5DV_MKEY_CONF_FLAG_RESET_SIG_ATTR :
				      0,
	};

	if (asked_has(asked, "call", "mlx5dv_wr_mr_list")) {
		mlx5dv_wr_mr_list(qp, key->mkey, access, in_list, list);
		return;
	}
	if (asked_has(asked, "call", "mlx5dv_wr_mr_interleaved")) {
		mlx5dv_wr_mr_interleaved(qp, key->mkey, access, rounds, in_round, strided);
		return;
	}
	mlx5dv_wr_mkey_configure(
		qp, key->mkey, has_access + !!in_list + !!in_round + !!signature + !!crypto, &attr);
	if (has_access)
		mlx5dv_wr_set_mkey_access_flags(qp, access);
	if (in_list)
		mlx5dv_wr_set_mkey_layout_list(qp, in_list, list);
	if (in_round)
		mlx5dv_wr_set_mkey_layout_interleaved(qp, rounds, in_round, strided);
	if (signature)
		set_signature(qp, signature);
	if (crypto)
		set_crypto(qp, crypto, key->dek);
}
