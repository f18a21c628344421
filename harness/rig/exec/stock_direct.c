// SPDX-License-Identifier: MIT
/* Posting, on the verbs leg, what only mlx5's direct verbs can: copies and keys' configurations. */
#include "rig/exec/stock_direct.h"

#include <string.h>

#include "util/array.h"

/* A side of a signature, with all that it points to. */
struct domain {
	struct mlx5dv_sig_block_domain domain;
	struct mlx5dv_sig_t10dif dif;
	struct mlx5dv_sig_crc crc;
};

static enum mlx5dv_block_size block_size(uint32_t bytes)
{
	static const uint32_t sizes[] = {
		[MLX5DV_BLOCK_SIZE_512] = 512,	 [MLX5DV_BLOCK_SIZE_520] = 520,
		[MLX5DV_BLOCK_SIZE_4048] = 4048, [MLX5DV_BLOCK_SIZE_4096] = 4096,
		[MLX5DV_BLOCK_SIZE_4160] = 4160,
	};
	size_t code = 0;

	while (code < ARRAY_COUNT(sizes) && sizes[code] != bytes)
		code++;
	return (enum mlx5dv_block_size)code;
}

static struct mlx5dv_sig_t10dif t10dif_of(const struct wqe_side *side)
{
	const uint32_t flags = side->flags;

	return (struct mlx5dv_sig_t10dif){
		.bg_type = side->guard == WQE_GUARD_T10DIF_CRC ? MLX5DV_SIG_T10DIF_CRC :
								 MLX5DV_SIG_T10DIF_CSUM,
		.bg = flags & WQE_SIDE_SEED_ONES ? UINT16_MAX : 0,
		.app_tag = side->app_tag,
		.ref_tag = side->ref_tag,
		.flags = (flags & WQE_SIDE_COUNT_REF_TAG ? MLX5DV_SIG_T10DIF_FLAG_REF_REMAP : 0) |
			 (flags & WQE_SIDE_APP_ESCAPE ? MLX5DV_SIG_T10DIF_FLAG_APP_ESCAPE : 0) |
			 (flags & WQE_SIDE_APP_REF_ESCAPE ? MLX5DV_SIG_T10DIF_FLAG_APP_REF_ESCAPE :
							    0),
	};
}

static struct mlx5dv_sig_crc crc_of(const struct wqe_side *side)
{
	const uint64_t seed = side->flags & WQE_SIDE_SEED_ONES ? UINT64_MAX : 0;

	if (side->guard == WQE_GUARD_CRC64_XP10)
		return (struct mlx5dv_sig_crc){ MLX5DV_SIG_CRC_TYPE_CRC64_XP10, seed };
	return (struct mlx5dv_sig_crc){ side->guard == WQE_GUARD_CRC32 ? MLX5DV_SIG_CRC_TYPE_CRC32 :
									 MLX5DV_SIG_CRC_TYPE_CRC32C,
					(uint32_t)seed };
}

static const struct mlx5dv_sig_block_domain *domain_of(const struct wqe_side *side,
						       struct domain *to)
{
	if (!side->guard)
		return NULL;
	*to = (struct domain){ .domain.block_size = block_size(side->block_size) };
	if (side->guard == WQE_GUARD_T10DIF_CRC || side->guard == WQE_GUARD_T10DIF_IP_CHECKSUM) {
		to->dif = t10dif_of(side);
		to->domain.sig_type = MLX5DV_SIG_TYPE_T10DIF;
		to->domain.sig.dif = &to->dif;
	} else {
		to->crc = crc_of(side);
		to->domain.sig_type = MLX5DV_SIG_TYPE_CRC;
		to->domain.sig.crc = &to->crc;
	}
	return &to->domain;
}

static void set_signature(struct mlx5dv_qp_ex *qp, const struct wqe_signature *signature)
{
	struct domain memory, wire;
	const struct mlx5dv_sig_block_attr attr = {
		.mem = domain_of(&signature->memory, &memory),
		.wire = domain_of(&signature->wire, &wire),
		.flags = signature->has_copy_mask ? MLX5DV_SIG_BLOCK_ATTR_FLAG_COPY_MASK : 0,
		.check_mask = signature->check_mask,
		.copy_mask = signature->copy_mask,
	};

	mlx5dv_wr_set_mkey_sig_block(qp, &attr);
}

static void set_crypto(struct mlx5dv_qp_ex *qp, const struct wqe_crypto *crypto,
		       struct mlx5dv_dek *dek)
{
	const enum wqe_crypto_order order = crypto->order;
	struct mlx5dv_crypto_attr attr = {
		.crypto_standard = MLX5DV_CRYPTO_STANDARD_AES_XTS,
		.encrypt_on_tx = order == WQE_SIGN_THEN_ENCRYPT || order == WQE_ENCRYPT_THEN_SIGN,
		.signature_crypto_order =
			order == WQE_SIGN_THEN_ENCRYPT || order == WQE_SIGN_THEN_DECRYPT ?
				MLX5DV_SIGNATURE_CRYPTO_ORDER_SIGNATURE_BEFORE_CRYPTO_ON_TX :
				MLX5DV_SIGNATURE_CRYPTO_ORDER_SIGNATURE_AFTER_CRYPTO_ON_TX,
		.data_unit_size = block_size(crypto->block_size),
		.dek = dek,
	};

	memcpy(attr.initial_tweak, crypto->tweak, sizeof(attr.initial_tweak));
	memcpy(attr.keytag, crypto->key_tag, sizeof(attr.keytag));
	mlx5dv_wr_set_mkey_crypto(qp, &attr);
}

static void set_layout(struct mlx5dv_qp_ex *qp, const struct wqe_key_config *config)
{
	const struct wqe_strided *strided = config->interleaved;
	const struct wqe_sge *ranges = config->list;
	struct mlx5dv_mr_interleaved buffers[RIG_MAX_STRIDED];
	struct ibv_sge list[RIG_MAX_PARTS];

	for (uint32_t i = 0; i < config->count; i++)
		if (strided)
			buffers[i] =
				(struct mlx5dv_mr_interleaved){ strided[i].addr, strided[i].bytes,
								strided[i].skip, strided[i].lkey };
		else
			list[i] = (struct ibv_sge){ ranges[i].addr, ranges[i].length,
						    ranges[i].lkey };
	if (strided)
		mlx5dv_wr_set_mkey_layout_interleaved(qp, config->rounds, (uint16_t)config->count,
						      buffers);
	else
		mlx5dv_wr_set_mkey_layout_list(qp, (uint16_t)config->count, list);
}

/* The rig's configurations all give rights and a layout. */
static void configure(struct mlx5dv_qp_ex *qp, const struct wqe_key_config *config,
		      const struct rig_key *key)
{
	struct mlx5dv_mkey_conf_attr attr = { 0 };

	if (config->flags & WQE_CONFIG_NO_BLOCKS)
		attr.conf_flags = MLX5DV_MKEY_CONF_FLAG_RESET_SIG_ATTR;
	mlx5dv_wr_mkey_configure(qp, key->mkey, 2 + !!config->signature + !!config->crypto, &attr);
	mlx5dv_wr_set_mkey_access_flags(qp, config->access);
	set_layout(qp, config);
	if (config->signature)
		set_signature(qp, config->signature);
	if (config->crypto)
		set_crypto(qp, config->crypto, key->dek);
}

int rig_direct_post(const struct rig_leg *leg, const struct wqe_wr *wr, uint64_t id,
		    unsigned int send_flags)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(leg->qp.qp);
	struct mlx5dv_qp_ex *direct = mlx5dv_qp_ex_from_ibv_qp_ex(qp);
	const struct wqe_extra *extra = wr->extra;

	ibv_wr_start(qp);
	qp->wr_id = id;
	qp->wr_flags = send_flags;
	if (wr->op == WQE_OP_COPY) {
		mlx5dv_wr_memcpy(direct, extra->copy.lkey, extra->copy.addr, wr->sg->lkey,
				 wr->sg->addr, wr->sg->length);
	} else {
		qp->wr_flags |= IBV_SEND_INLINE;
		configure(direct, extra->config, &leg->key);
	}
	return ibv_wr_complete(qp);
}
