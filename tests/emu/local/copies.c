// SPDX-License-Identifier: MIT
/* DMA copy, from the stock provider as far as it will post, and DUMP. */
#include <string.h>
#include <sys/mman.h>

#include "emu/local/local.h"

enum { TARGET = BUFFER_SIZE / 2, SCRATCH = BUFFER_SIZE - 64, MAX_COPY = 2 << 20 };

static struct ibv_wc copy(const struct end *end, struct ibv_sge from, struct ibv_sge to,
			  enum ibv_wc_status status)
{
	mlx5dv_wr_memcpy(stock_begin(end), to.lkey, to.addr, from.lkey, from.addr, from.length);
	return stock_end(end, status);
}

static const uint32_t lengths[] = { 1, 4096, 100001 };

TEST_LOOP(a_copy_moves_its_bytes_and_no_more, COUNT_OF(lengths))
{
	static uint8_t wanted[BUFFER_SIZE];
	struct pair pair;
	struct ibv_wc wc;

	stock_open(&pair);
	memcpy(wanted, pair.near.buffer, BUFFER_SIZE);
	memcpy(wanted + TARGET + 1, wanted + 3, lengths[_i]);
	wc = copy(&pair.near, entry(&pair.near, 3, lengths[_i]), entry(&pair.near, TARGET + 1, 0),
		  IBV_WC_SUCCESS);
	ck_assert_int_eq(wc.opcode, MLX5DV_WC_MEMCPY);
	ck_assert(!memcmp(pair.near.buffer, wanted, BUFFER_SIZE));
	pair_close(&pair);
}

TEST(a_copy_goes_through_indirect_keys)
{
	struct mlx5dv_mkey *from, *to;
	struct pair pair;

	stock_open(&pair);
	from = make_key(pair.near.pd, 0, 1);
	to = make_key(pair.near.pd, 0, 1);
	map_key(&pair.near, from, 0, entry(&pair.near, 100, 64));
	map_key(&pair.near, to, IBV_ACCESS_LOCAL_WRITE, entry(&pair.near, TARGET, 64));
	copy(&pair.near, (struct ibv_sge){ 4, 50, from->lkey }, (struct ibv_sge){ 9, 0, to->lkey },
	     IBV_WC_SUCCESS);
	ck_assert_mem_eq(pair.near.buffer + TARGET + 9, pair.near.buffer + 104, 50);
	REQUIRE(!mlx5dv_destroy_mkey(from) && !mlx5dv_destroy_mkey(to));
	pair_close(&pair);
}

enum { SOURCE_KEY, SOURCE_RANGE, TARGET_KEY, TARGET_RANGE, TARGET_READ_ONLY, BAD_COPIES };

TEST_LOOP(a_copy_with_a_bad_side_changes_nothing, BAD_COPIES)
{
	enum { LENGTH = 40000 };
	static uint8_t before[BUFFER_SIZE];
	struct ibv_sge from, to;
	struct ibv_mr *read_only;
	struct pair pair;

	stock_open(&pair);
	read_only = ibv_reg_mr(pair.near.pd, pair.near.buffer, BUFFER_SIZE, 0);
	REQUIRE(read_only);
	from = entry(&pair.near, _i == SOURCE_RANGE ? BUFFER_SIZE - LENGTH + 1 : 0, LENGTH);
	to = entry(&pair.near, _i == TARGET_RANGE ? BUFFER_SIZE - LENGTH + 1 : TARGET, 0);
	from.lkey += _i == SOURCE_KEY;
	to.lkey = _i == TARGET_READ_ONLY ? read_only->lkey : to.lkey + (_i == TARGET_KEY);
	memcpy(before, pair.near.buffer, BUFFER_SIZE);
	copy(&pair.near, from, to, IBV_WC_LOC_PROT_ERR);
	ck_assert(!memcmp(pair.near.buffer, before, BUFFER_SIZE));
	REQUIRE(!ibv_dereg_mr(read_only));
	pair_close(&pair);
}

TEST(the_device_tells_its_longest_copy)
{
	struct mlx5dv_context dv = { .comp_mask = MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH };
	struct ibv_context *context = open_device();

	REQUIRE(!mlx5dv_query_device(context, &dv));
	ck_assert_uint_eq(dv.max_wr_memcpy_length, MAX_COPY);
	ibv_close_device(context);
}

/* The provider posts none of these but the first. The longest length passes, and its range not. */
static const struct {
	bool enabled;
	uint32_t length, scratch;
	enum wqe_status status;
} copies[] = {
	{ true, 64, SCRATCH, WQE_STATUS_SUCCESS },
	{ false, 64, SCRATCH, WQE_STATUS_LOCAL_QP_OPERATION },
	{ true, 64, BUFFER_SIZE, WQE_STATUS_LOCAL_PROTECTION },
	{ true, MAX_COPY, SCRATCH, WQE_STATUS_LOCAL_PROTECTION },
	{ true, MAX_COPY + 1, SCRATCH, WQE_STATUS_LOCAL_LENGTH },
};

TEST_LOOP(a_copy_needs_its_qp_its_scratch_and_a_short_length, COUNT_OF(copies))
{
	struct driver driver;
	const struct end *near = &driver.pair.near;
	struct wqe_extra extra = { 0 };
	struct wqe_sge from;

	local_open(
		&driver,
		&(struct setup){ .mlx5_ops = copies[_i].enabled ? MLX5DV_QP_EX_WITH_MEMCPY : 0 });
	from = driver_entry(&driver, 0, copies[_i].length);
	extra.copy = (struct wqe_copy){ .addr = from.addr + TARGET,
					.lkey = from.lkey,
					.scratch_lkey = from.lkey,
					.scratch_addr = from.addr + copies[_i].scratch };
	driver_run(&driver,
		   (struct wqe_wr){ .op = WQE_OP_COPY, .sg = &from, .num_sge = 1, .extra = &extra },
		   copies[_i].status);
	ck_assert_int_eq(!memcmp(near->buffer + TARGET, near->buffer, 64), !_i);
	driver_close(&driver);
}

enum { GOOD_DUMP, DUMP_KEY, DUMP_RANGE, DUMP_PROTECTED, DUMPS };

TEST_LOOP(a_dump_reads_and_sends_nothing, DUMPS)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;
	struct driver driver;
	struct wqe_sge sge;

	local_open(&driver, &(struct setup){ 0 });
	sge = driver_entry(&driver, _i == DUMP_RANGE, BUFFER_SIZE);
	sge.lkey += _i == DUMP_KEY;
	if (_i == DUMP_PROTECTED)
		REQUIRE(!mprotect(driver.pair.near.buffer + TARGET, 1, PROT_NONE));
	driver_run(&driver, (struct wqe_wr){ .op = WQE_OP_DUMP, .sg = &sge, .num_sge = 1 },
		   _i ? WQE_STATUS_LOCAL_PROTECTION : WQE_STATUS_SUCCESS);
	REQUIRE(!ibv_query_qp(driver.pair.near.qp, &attr, IBV_QP_SQ_PSN, &init));
	ck_assert_uint_eq(attr.sq_psn, FIRST_PSN);
	driver_close(&driver);
}
