// SPDX-License-Identifier: MIT
/*
 * What is checked but not emulated: signatures, encryption, tag matching and TLS. The card has the
 * habits signatures and crypto, and with $NEWER_BLOCKS newer-signatures and multi-block-crypto.
 */
#include <string.h>

#include "emu/local/local.h"

enum { BLOCK = 512, TAIL = 8 };
enum {
	SIGNED = MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE,
	ENCRYPTED = MLX5DV_MKEY_INIT_ATTR_FLAGS_CRYPTO,
};

TEST(the_device_tells_what_it_offers)
{
	struct mlx5dv_context dv = { .comp_mask = MLX5DV_CONTEXT_MASK_SIGNATURE_OFFLOAD |
						  MLX5DV_CONTEXT_MASK_CRYPTO_OFFLOAD };
	struct ibv_context *context = open_device();
	const bool newer = getenv("NEWER_BLOCKS");

	REQUIRE(!mlx5dv_query_device(context, &dv));
	ck_assert(dv.sig_caps.block_prot & MLX5DV_SIG_PROT_CAP_T10DIF);
	ck_assert_int_eq(!!(dv.sig_caps.crc_type & MLX5DV_SIG_CRC_TYPE_CAP_CRC32C), newer);
	ck_assert_int_eq(!!(dv.sig_caps.crc_type & MLX5DV_SIG_CRC_TYPE_CAP_CRC64_XP10), newer);
	ck_assert_int_eq(!!(dv.sig_caps.block_size & MLX5DV_BLOCK_SIZE_CAP_4048), newer);
	ck_assert_int_eq(dv.crypto_caps.crypto_engines,
			 MLX5DV_CRYPTO_ENGINES_CAP_AES_XTS_SINGLE_BLOCK |
				 newer * MLX5DV_CRYPTO_ENGINES_CAP_AES_XTS_MULTI_BLOCK);
	ibv_close_device(context);
}

static struct mlx5dv_dek *make_dek(struct ibv_pd *pd)
{
	struct mlx5dv_dek *dek = mlx5dv_dek_create(
		pd->context,
		&(struct mlx5dv_dek_init_attr){ .pd = pd,
						.opaque = "opaque",
						.comp_mask = MLX5DV_DEK_INIT_ATTR_CRYPTO_LOGIN });

	REQUIRE(dek);
	return dek;
}

/* Gives the key one block, with T10-DIF on the wire if @signature, and AES-XTS with a @dek. */
static void configure(const struct end *end, struct mlx5dv_mkey *key, bool signature,
		      struct mlx5dv_dek *dek, enum ibv_wc_status status)
{
	const struct mlx5dv_sig_t10dif dif = { .bg_type = MLX5DV_SIG_T10DIF_CRC, .app_tag = 7 };
	const struct mlx5dv_sig_block_domain wire = { .sig_type = MLX5DV_SIG_TYPE_T10DIF,
						      .sig.dif = &dif,
						      .block_size = MLX5DV_BLOCK_SIZE_512 };
	const struct ibv_sge block = entry(end, BLOCK, BLOCK);
	struct mlx5dv_qp_ex *qp = stock_begin(end);

	mlx5dv_wr_mkey_configure(qp, key, 2 + signature + !!dek,
				 &(struct mlx5dv_mkey_conf_attr){ 0 });
	mlx5dv_wr_set_mkey_access_flags(qp, KEY_RIGHTS);
	mlx5dv_wr_set_mkey_layout_list(qp, 1, &block);
	if (signature)
		mlx5dv_wr_set_mkey_sig_block(qp, &(struct mlx5dv_sig_block_attr){ .wire = &wire });
	if (dek)
		mlx5dv_wr_set_mkey_crypto(
			qp, &(struct mlx5dv_crypto_attr){ .encrypt_on_tx = true,
							  .data_unit_size = MLX5DV_BLOCK_SIZE_512,
							  .dek = dek });
	stock_end(end, status);
}

static const uint32_t kinds[] = { SIGNED, ENCRYPTED, SIGNED | ENCRYPTED };
enum use { GATHER, SCATTER, REMOTE_READ, REMOTE_WRITE, AS_A_PART, USES };

TEST_LOOP(such_a_key_is_configured_and_moves_no_data, COUNT_OF(kinds) * USES)
{
	const uint32_t kind = kinds[_i / USES];
	const enum use use = _i % USES;
	uint8_t before[2 * BLOCK];
	struct mlx5dv_mkey *key, *whole;
	struct mlx5dv_dek *dek;
	struct ibv_sge range;
	struct pair pair;

	stock_open(&pair);
	key = make_key(pair.near.pd, kind, 1);
	whole = make_key(pair.near.pd, 0, 1);
	dek = make_dek(pair.near.pd);
	range = (struct ibv_sge){ 0, kind & SIGNED ? BLOCK + TAIL : BLOCK, key->lkey };
	configure(&pair.near, key, kind & SIGNED, kind & ENCRYPTED ? dek : NULL, IBV_WC_SUCCESS);
	map_key(&pair.near, whole, 0, range);
	memcpy(before, pair.near.buffer, sizeof(before));

	start_listening();
	if (use == AS_A_PART)
		range.lkey = whole->lkey;
	if (use == REMOTE_READ || use == REMOTE_WRITE)
		reach(&pair.far, use == REMOTE_READ ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, range,
		      IBV_WC_REM_ACCESS_ERR);
	else
		transfer(&pair.near, use == SCATTER ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, range,
			 IBV_WC_LOC_PROT_ERR);
	expect_rule("not_emulated");
	ck_assert_mem_eq(pair.near.buffer, before, sizeof(before));
	ck_assert_mem_eq(pair.far.buffer, pair.far.buffer + sizeof(before), sizeof(before));
	REQUIRE(!mlx5dv_destroy_mkey(whole) && !mlx5dv_destroy_mkey(key) &&
		!mlx5dv_dek_destroy(dek));
	pair_close(&pair);
}

TEST_LOOP(a_signature_stays_until_it_is_reset, 2)
{
	struct mlx5dv_mkey_conf_attr attr = {
		.conf_flags = _i ? MLX5DV_MKEY_CONF_FLAG_RESET_SIG_ATTR : 0
	};
	struct mlx5dv_mkey *key;
	struct pair pair;

	stock_open(&pair);
	key = make_key(pair.near.pd, SIGNED, 1);
	configure(&pair.near, key, true, NULL, IBV_WC_SUCCESS);
	mlx5dv_wr_mkey_configure(stock_begin(&pair.near), key, 0, &attr);
	stock_end(&pair.near, IBV_WC_SUCCESS);
	if (!_i)
		start_listening();
	transfer(&pair.near, IBV_WR_RDMA_WRITE, (struct ibv_sge){ 0, BLOCK, key->lkey },
		 _i ? IBV_WC_SUCCESS : IBV_WC_LOC_PROT_ERR);
	if (_i)
		ck_assert_mem_eq(pair.far.buffer, pair.near.buffer + BLOCK, BLOCK);
	else
		expect_rule("not_emulated");
	REQUIRE(!mlx5dv_destroy_mkey(key));
	pair_close(&pair);
}

TEST(a_dek_keeps_its_opaque_bytes_and_its_domain)
{
	struct mlx5dv_dek_attr attr = { 0 };
	struct mlx5dv_mkey *key;
	struct mlx5dv_dek *dek;
	struct ibv_pd *other;
	struct pair pair;

	stock_open(&pair);
	other = ibv_alloc_pd(pair.near.context);
	dek = make_dek(other);
	REQUIRE(!mlx5dv_dek_query(dek, &attr));
	ck_assert_int_eq(attr.state, MLX5DV_DEK_STATE_READY);
	ck_assert_str_eq(attr.opaque, "opaque");
	key = make_key(pair.near.pd, ENCRYPTED, 1);
	configure(&pair.near, key, false, dek, IBV_WC_MW_BIND_ERR);
	REQUIRE(!mlx5dv_destroy_mkey(key) && !mlx5dv_dek_destroy(dek) && !ibv_dealloc_pd(other));
	pair_close(&pair);
}

/* The provider keeps its PSVs' numbers to itself. */
static struct mlx5dv_devx_obj *make_psv(struct ibv_pd *pd, uint32_t *number)
{
	uint8_t in[16] = { 0x06, [8] = 0x10 }, out[32];
	struct mlx5dv_devx_obj *psv;

	wqe_set(in, WQE_BYTES(9, 3), pd_number(pd));
	psv = mlx5dv_devx_obj_create(pd->context, in, sizeof(in), out, sizeof(out));
	REQUIRE(psv);
	*number = wqe_get(out, WQE_BYTES(17, 3));
	return psv;
}

enum { GOOD, NO_ROOM, NO_PSV, NEWER_CRC, NO_CIPHER, A_REGION, CONFIGURATIONS };

/* The provider posts only the first of these. */
TEST_LOOP(a_configuration_is_checked, CONFIGURATIONS)
{
	struct wqe_signature signature = { .memory = { .guard = _i == NEWER_CRC ? WQE_GUARD_CRC32C :
										  WQE_GUARD_CRC32,
						       .block_size = BLOCK } };
	const bool good = _i == GOOD || (_i == NEWER_CRC && getenv("NEWER_BLOCKS"));
	const struct wqe_crypto crypto = { .block_size = BLOCK };
	struct wqe_key_config config = { .signature = &signature,
					 .crypto = _i == NO_CIPHER ? &crypto : NULL };
	struct mlx5dv_devx_obj *psv;
	struct mlx5dv_mkey *key;
	struct driver driver;

	local_open(&driver, &(struct setup){ 0 });
	key = make_key(driver.pair.near.pd, _i == NO_ROOM ? 0 : SIGNED, 1);
	psv = make_psv(driver.pair.near.pd, &signature.memory.psv);
	signature.memory.psv += _i == NO_PSV;
	config.key = _i == A_REGION ? driver.pair.near.mr->lkey : key->lkey;
	driver_run(&driver,
		   (struct wqe_wr){ .op = WQE_OP_CONFIGURE_KEY,
				    .extra = &(struct wqe_extra){ .config = &config } },
		   good ? WQE_STATUS_SUCCESS : WQE_STATUS_WINDOW_BIND);
	REQUIRE(!mlx5dv_destroy_mkey(key) && !mlx5dv_devx_obj_destroy(psv));
	driver_close(&driver);
}

TEST(set_psv_needs_its_psv)
{
	struct wqe_extra extra = { 0 };
	const struct wqe_wr wr = { .op = WQE_OP_SET_PSV, .extra = &extra };
	struct mlx5dv_devx_obj *psv;
	struct driver driver;

	local_open(&driver, &(struct setup){ 0 });
	psv = make_psv(driver.pair.near.pd, &extra.psv.number);
	driver_run(&driver, wr, WQE_STATUS_SUCCESS);
	REQUIRE(!mlx5dv_devx_obj_destroy(psv));
	driver_run(&driver, wr, WQE_STATUS_LOCAL_QP_OPERATION);
	driver_close(&driver);
}

static const enum wqe_op beyond[] = { WQE_OP_TAG_ADD, WQE_OP_TAG_REMOVE, WQE_OP_TAG_SYNC,
				      WQE_OP_DUMP };

TEST_LOOP(tags_and_tls_are_named, COUNT_OF(beyond))
{
	const struct wqe_extra extra = { 0 };
	struct wqe_wr wr = { .op = beyond[_i], .extra = &extra };
	struct driver driver;
	struct wqe_sge sge;

	local_open(&driver, &(struct setup){ 0 });
	sge = driver_entry(&driver, 0, 1);
	if (wr.op == WQE_OP_DUMP)
		wr = (struct wqe_wr){ .op = WQE_OP_DUMP, .sg = &sge, .num_sge = 1, .imm = 0x100 };
	start_listening();
	driver_run(&driver, wr, WQE_STATUS_LOCAL_QP_OPERATION);
	expect_rule("not_emulated");
	driver_close(&driver);
}
