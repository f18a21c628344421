// SPDX-License-Identifier: MIT
/* Indirect keys, which the stock provider makes, and as a rule configures and uses. */
#include <string.h>
#include <wqe/mlx5/layout.h>

#include "emu/local/local.h"

enum layout { LIST, INTERLEAVED, LAYOUTS };
enum { PARTS = 6, LENGTH = 4533, SKIP = 700 };

/* The bytes that both layouts stand for: three rounds of two buffers, worked out by hand. */
static const struct {
	uint32_t offset, length;
} parts[PARTS] = { { 50000, 1500 }, { 9000, 11 },    { 51600, 1500 },
		   { 9011, 11 },    { 53200, 1500 }, { 9022, 11 } };

static void configure(const struct end *end, struct mlx5dv_mkey *key, enum layout layout)
{
	struct mlx5dv_mr_interleaved buffers[] = {
		{ end->own.buffer + 50000, 1500, 100, end->mr->lkey },
		{ end->own.buffer + 9000, 11, 0, end->mr->lkey },
	};
	struct ibv_sge list[PARTS];

	for (size_t i = 0; i < PARTS; i++)
		list[i] = entry(end, parts[i].offset, parts[i].length);
	if (layout == LIST)
		mlx5dv_wr_mr_list(stock_begin(end), key, KEY_RIGHTS, PARTS, list);
	else
		mlx5dv_wr_mr_interleaved(stock_begin(end), key, KEY_RIGHTS, 3, 2, buffers);
	ck_assert_int_eq(stock_end(end, IBV_WC_SUCCESS).opcode, MLX5DV_WC_UMR);
}

/* Where byte @at of the key is in the buffer. */
static size_t place_of(size_t at)
{
	size_t i = 0;

	while (at >= parts[i].length)
		at -= parts[i++].length;
	return parts[i].offset + at;
}

enum use { GATHER, REMOTE_READ, SCATTER, REMOTE_WRITE, RECEIVE, USES };

/* Each use starts inside the first part and ends with the last. No other byte may change. */
TEST_LOOP(data_follows_the_layout, LAYOUTS *USES)
{
	static uint8_t near[BUFFER_SIZE], far[BUFFER_SIZE];
	const enum use use = _i / LAYOUTS;
	struct mlx5dv_mkey *key;
	struct ibv_sge range;
	struct pair pair;

	stock_open(&pair);
	key = make_key(pair.near.pd, 0, PARTS);
	configure(&pair.near, key, _i % LAYOUTS);
	range = (struct ibv_sge){ SKIP, LENGTH - SKIP, key->lkey };
	memcpy(pair.far.buffer, pair.near.buffer + BUFFER_SIZE - LENGTH, LENGTH);
	memcpy(near, pair.near.buffer, BUFFER_SIZE);
	memcpy(far, pair.far.buffer, BUFFER_SIZE);
	for (size_t i = 0; i < range.length; i++) {
		if (use <= REMOTE_READ)
			far[i] = near[place_of(SKIP + i)];
		else
			near[place_of(SKIP + i)] = far[i];
	}

	if (use == GATHER || use == SCATTER) {
		transfer(&pair.near, use == GATHER ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ, range,
			 IBV_WC_SUCCESS);
	} else if (use == RECEIVE) {
		post_receive(&pair.near, 0, &range, 1);
		transfer(&pair.far, IBV_WR_SEND, entry(&pair.far, 0, range.length), IBV_WC_SUCCESS);
		await(&pair.near, IBV_WC_SUCCESS);
	} else {
		reach(&pair.far, use == REMOTE_READ ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, range,
		      IBV_WC_SUCCESS);
	}
	ck_assert(!memcmp(pair.near.buffer, near, BUFFER_SIZE));
	ck_assert(!memcmp(pair.far.buffer, far, BUFFER_SIZE));

	reach(&pair.far, IBV_WR_RDMA_READ, (struct ibv_sge){ LENGTH - 1, 2, key->rkey },
	      IBV_WC_REM_ACCESS_ERR);
	REQUIRE(!mlx5dv_destroy_mkey(key));
	pair_close(&pair);
}

TEST(an_atomic_goes_through_a_key_made_of_a_key)
{
	struct mlx5dv_mkey *inner, *outer;
	struct ibv_send_wr add;
	struct ibv_sge reply;
	struct pair pair;

	stock_open(&pair);
	inner = make_key(pair.far.pd, 0, 1);
	outer = make_key(pair.far.pd, 0, 1);
	map_key(&pair.far, inner, IBV_ACCESS_LOCAL_WRITE, entry(&pair.far, 800, 64));
	map_key(&pair.far, outer, KEY_RIGHTS, (struct ibv_sge){ 16, 32, inner->lkey });
	reply = entry(&pair.near, 0, sizeof(uint64_t));
	pair.near.peer.buffer = 0;
	pair.near.peer.rkey = outer->rkey;
	add = request(&pair.near, IBV_WR_ATOMIC_FETCH_AND_ADD, &reply, 8);
	add.wr.atomic.compare_add = 5;
	post(&pair.near, add);
	await(&pair.near, IBV_WC_SUCCESS);
	ck_assert_uint_eq(*(uint64_t *)(pair.far.buffer + 824), 5);
	REQUIRE(!mlx5dv_destroy_mkey(outer) && !mlx5dv_destroy_mkey(inner));
	pair_close(&pair);
}

static void set_access(const struct end *end, struct mlx5dv_mkey *key, uint32_t access,
		       enum ibv_wc_status status)
{
	struct mlx5dv_qp_ex *qp = stock_begin(end);

	mlx5dv_wr_mkey_configure(qp, key, 1, &(struct mlx5dv_mkey_conf_attr){ 0 });
	mlx5dv_wr_set_mkey_access_flags(qp, access);
	stock_end(end, status);
}

static void invalidate(const struct end *end, enum ibv_wr_opcode opcode, uint32_t key,
		       enum ibv_wc_status status)
{
	struct ibv_send_wr wr = request(end, opcode, NULL, 0);

	wr.invalidate_rkey = key;
	post(end, wr);
	await(end, status);
}

TEST(what_a_configuration_leaves_out_stays)
{
	struct mlx5dv_qp_ex *qp;
	struct mlx5dv_mkey *key;
	struct ibv_sge other;
	struct pair pair;

	stock_open(&pair);
	key = make_key(pair.near.pd, 0, 1);
	map_key(&pair.near, key, 0, entry(&pair.near, 100, 64));
	invalidate(&pair.near, IBV_WR_LOCAL_INV, key->lkey, IBV_WC_SUCCESS);
	set_access(&pair.near, key, IBV_ACCESS_REMOTE_READ, IBV_WC_SUCCESS);
	reach(&pair.far, IBV_WR_RDMA_READ, (struct ibv_sge){ 0, 64, key->rkey }, IBV_WC_SUCCESS);
	ck_assert_mem_eq(pair.far.buffer, pair.near.buffer + 100, 64);

	other = entry(&pair.near, 300, 80);
	qp = stock_begin(&pair.near);
	mlx5dv_wr_mkey_configure(qp, key, 1, &(struct mlx5dv_mkey_conf_attr){ 0 });
	mlx5dv_wr_set_mkey_layout_list(qp, 1, &other);
	stock_end(&pair.near, IBV_WC_SUCCESS);
	reach(&pair.far, IBV_WR_RDMA_READ, (struct ibv_sge){ 0, 80, key->rkey }, IBV_WC_SUCCESS);
	ck_assert_mem_eq(pair.far.buffer, pair.near.buffer + 300, 80);
	REQUIRE(!mlx5dv_destroy_mkey(key));
	pair_close(&pair);
}

enum fault {
	NO_FAULT,
	UNCONFIGURED,
	INVALIDATED,
	DESTROYED,
	OLD_TAG,
	NO_RIGHT,
	PART_READ_ONLY,
	PART_OF_OTHER_PD,
	PART_GONE,
	PART_TOO_SHORT,
	MADE_OF_ITSELF,
	FAULTS
};

TEST_LOOP(a_write_through_a_faulty_key_fails, FAULTS)
{
	struct pair pair;
	const struct end *far = &pair.far;
	struct ibv_sge part, target;
	struct mlx5dv_mkey *key;
	struct ibv_pd *other;
	struct ibv_mr *mr;

	stock_open(&pair);
	other = ibv_alloc_pd(far->context);
	mr = ibv_reg_mr(_i == PART_OF_OTHER_PD ? other : far->pd, far->buffer,
			_i == PART_TOO_SHORT ? 63 : 64,
			_i == PART_READ_ONLY ? 0 : IBV_ACCESS_LOCAL_WRITE);
	REQUIRE(mr);
	key = make_key(far->pd, MLX5DV_MKEY_INIT_ATTR_FLAGS_UPDATE_TAG, 1);
	key->lkey = key->rkey = ibv_inc_rkey(key->lkey);
	target = (struct ibv_sge){ 0, 64, key->rkey - (_i == OLD_TAG) };
	part = _i == MADE_OF_ITSELF ? target : (struct ibv_sge){ far->own.buffer, 64, mr->lkey };
	if (_i != UNCONFIGURED)
		map_key(far, key, KEY_RIGHTS & ~(_i == NO_RIGHT ? IBV_ACCESS_REMOTE_WRITE : 0),
			part);
	if (_i == INVALIDATED)
		invalidate(far, IBV_WR_LOCAL_INV, key->lkey, IBV_WC_SUCCESS);
	REQUIRE(_i != DESTROYED || !mlx5dv_destroy_mkey(key));
	REQUIRE(_i != PART_GONE || !ibv_dereg_mr(mr));

	reach(&pair.near, IBV_WR_RDMA_WRITE, target, _i ? IBV_WC_REM_ACCESS_ERR : IBV_WC_SUCCESS);
	ck_assert_mem_eq(far->buffer, _i ? far->buffer + 64 : pair.near.buffer, 64);
	REQUIRE(_i == DESTROYED || !mlx5dv_destroy_mkey(key));
	REQUIRE(_i == PART_GONE || !ibv_dereg_mr(mr));
	REQUIRE(!ibv_dealloc_pd(other));
	pair_close(&pair);
}

TEST_LOOP(a_peer_invalidates_only_a_key_that_was_made_for_that, 2)
{
	struct mlx5dv_mkey *key;
	struct pair pair;

	stock_open(&pair);
	key = make_key(pair.far.pd, _i ? MLX5DV_MKEY_INIT_ATTR_FLAGS_REMOTE_INVALIDATE : 0, 1);
	map_key(&pair.far, key, KEY_RIGHTS, entry(&pair.far, 0, 64));
	receive_bytes(&pair.far, 64);
	invalidate(&pair.near, IBV_WR_SEND_WITH_INV, key->rkey,
		   _i ? IBV_WC_SUCCESS : IBV_WC_REM_ACCESS_ERR);
	if (_i) {
		ck_assert_uint_eq(await(&pair.far, IBV_WC_SUCCESS).invalidated_rkey, key->rkey);
		reach(&pair.near, IBV_WR_RDMA_READ, (struct ibv_sge){ 0, 64, key->rkey },
		      IBV_WC_REM_ACCESS_ERR);
	}
	REQUIRE(!mlx5dv_destroy_mkey(key));
	pair_close(&pair);
}

TEST(a_key_belongs_to_its_domain)
{
	struct mlx5dv_mkey *key;
	struct ibv_pd *other;
	struct pair pair;

	stock_open(&pair);
	other = ibv_alloc_pd(pair.near.context);
	key = make_key(other, 0, 1);
	set_access(&pair.near, key, KEY_RIGHTS, IBV_WC_MW_BIND_ERR);
	ck_assert_int_eq(ibv_dealloc_pd(other), EBUSY);
	REQUIRE(!mlx5dv_destroy_mkey(key) && !ibv_dealloc_pd(other));
	pair_close(&pair);
}

/* The provider's manual says so, but the provider lets four buffers into a key of four entries. */
TEST_LOOP(an_interleaved_layout_needs_one_more_entry, 2)
{
	struct mlx5dv_mr_interleaved buffers[4];
	struct mlx5dv_mkey *key;
	struct pair pair;

	stock_open(&pair);
	key = make_key(pair.near.pd, 0, COUNT_OF(buffers));
	for (size_t i = 0; i < COUNT_OF(buffers); i++)
		buffers[i] = (struct mlx5dv_mr_interleaved){ pair.near.own.buffer + i, 1, 3,
							     pair.near.mr->lkey };
	mlx5dv_wr_mr_interleaved(stock_begin(&pair.near), key, 0, 2, 3 + _i, buffers);
	stock_end(&pair.near, _i ? IBV_WC_MW_BIND_ERR : IBV_WC_SUCCESS);
	REQUIRE(!mlx5dv_destroy_mkey(key));
	pair_close(&pair);
}

/* A registration gives a start address. Of configurations, only Linux's form takes it back to 0. */
TEST_LOOP(a_key_can_start_elsewhere, 2)
{
	enum { START = 0x5000, MASK = WQE_MLX5_MASK_START | WQE_MLX5_MASK_BSF };
	struct wqe_sge part;
	struct wqe_reg reg = { .addr = START,
			       .length = 64,
			       .access = WQE_ACCESS_REMOTE_READ,
			       .translation = WQE_TRANSLATION_KLM,
			       .count = 1,
			       .klms = &part };
	struct wqe_key_config config = { .flags = WQE_CONFIG_ACCESS,
					 .access = WQE_ACCESS_REMOTE_READ,
					 .list = &part,
					 .count = 1 };
	const struct wqe_extra extra = { .config = &config };
	struct mlx5dv_mkey *key;
	struct driver driver;
	uint8_t *umr;

	local_open(&driver, &(struct setup){ 0 });
	key = make_key(driver.pair.near.pd, 0, 1);
	reg.key = config.key = key->lkey;
	part = driver_entry(&driver, 100, 64);
	driver_post(&driver, &(struct wqe_wr){ .op = WQE_OP_REG_MR, .reg = &reg });
	driver_post(&driver, &(struct wqe_wr){ .op = WQE_OP_CONFIGURE_KEY,
					       .flags = WQE_SIGNALED,
					       .extra = &extra });
	umr = (uint8_t *)driver.attr.ring + wqe_mlx5_reg_size(&reg) + WQE_UNIT;
	if (_i)
		wqe_set(umr, WQE_MLX5_UMR_MASK, wqe_get(umr, WQE_MLX5_UMR_MASK) | MASK);
	driver_ring(&driver);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	reach(&driver.pair.far, IBV_WR_RDMA_READ, (struct ibv_sge){ _i ? 0 : START, 64, key->rkey },
	      IBV_WC_SUCCESS);
	ck_assert_mem_eq(driver.pair.far.buffer, driver.pair.near.buffer + 100, 64);
	REQUIRE(!mlx5dv_destroy_mkey(key));
	driver_close(&driver);
}

/* Each is CREATE_MKEY as the provider sends it, but for one byte of the context. */
static const struct {
	uint8_t at, value;
	int error;
	uint8_t status;
} commands[] = {
	{ 0, 0x40, 0, 0 },	    { 0, 0, EOPNOTSUPP, 0 }, /* not free */
	{ 2, 0x85, EOPNOTSUPP, 0 },			     /* over pages */
	{ 13, 0xff, EREMOTEIO, 5 },			     /* no such PD */
	{ 52, 1, EREMOTEIO, 3 },			     /* too many entries */
	{ 35, 8, EREMOTEIO, 3 },			     /* two BSFs, and no encryption */
};

TEST_LOOP(other_keys_are_refused, COUNT_OF(commands))
{
	uint8_t in[272] = { 0x02 }, *context = in + 16, out[16] = { 0 };
	struct mlx5dv_devx_obj *key;
	struct end end;

	end_open(&end, &(struct setup){ 0 }, false);
	context[0] = 0x40;
	context[2] = 0x86;
	wqe_set(context, WQE_BYTES(13, 3), pd_number(end.pd));
	context[55] = 4;
	context[commands[_i].at] = commands[_i].value;
	key = mlx5dv_devx_obj_create(end.context, in, sizeof(in), out, sizeof(out));
	ck_assert_int_eq(key ? 0 : errno, commands[_i].error);
	ck_assert_int_eq(out[0], commands[_i].status);
	REQUIRE(!key || !mlx5dv_devx_obj_destroy(key));
	end_close(&end);
}
