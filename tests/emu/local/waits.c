// SPDX-License-Identifier: MIT
/* WAIT and SEND_EN, which the stock provider does not build. */
#include <string.h>
#include <time.h>

#include "emu/local/local.h"

static void open_with(struct driver *driver, uint8_t bits)
{
	local_open(driver, &(struct setup){ 0 });
	REQUIRE(!set_cross_channel(&driver->pair.near, bits));
	end_connect(&driver->pair.near, &driver->pair.far.own);
}

/* A second QP of the near end's context, connected to itself, for the stock provider to post to. */
static void open_other(struct end *other, const struct end *near, uint8_t bits)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = near->setup.cap };

	*other = *near;
	attr.send_cq = attr.recv_cq = other->cq = ibv_create_cq(near->context, 16, NULL, NULL, 0);
	other->qp = other->cq ? ibv_create_qp(near->pd, &attr) : NULL;
	REQUIRE(other->qp && !set_cross_channel(other, bits));
	other->own.qpn = other->qp->qp_num;
	end_connect(other, &other->own);
}

static void close_both(struct driver *driver, struct end *other)
{
	REQUIRE(!ibv_destroy_qp(other->qp) && !ibv_destroy_cq(other->cq));
	driver_close(driver);
}

static void post_other(const struct end *other)
{
	post(other, request(other, IBV_WR_RDMA_WRITE, NULL, 0));
}

static uint32_t cq_number(struct ibv_cq *cq)
{
	struct mlx5dv_cq dv = { 0 };

	REQUIRE(!mlx5dv_init_obj(&(struct mlx5dv_obj){ .cq = { cq, &dv } }, MLX5DV_OBJ_CQ));
	return dv.cqn;
}

static void post_point(struct driver *driver, enum wqe_op op, uint32_t number, uint32_t index)
{
	const struct wqe_extra extra = { .point = { number, index } };

	driver_post(driver, &(struct wqe_wr){ .op = op, .flags = WQE_SIGNALED, .extra = &extra });
	driver_ring(driver);
}

TEST(a_wait_holds_the_queue_until_its_cqe_exists)
{
	struct driver driver;
	const struct end *near = &driver.pair.near, *far = &driver.pair.far;
	struct wqe_sge sge;
	struct end other;
	struct wqe_wr wr;

	open_with(&driver, CD_MASTER);
	open_other(&other, near, 0);
	sge = driver_entry(&driver, 0, 8);
	wr = write_request(&driver, &sge, 0);
	post_point(&driver, WQE_OP_WAIT, cq_number(other.cq), 1);
	driver_post(&driver, &wr);
	driver_ring(&driver);
	for (int i = 0; i < 2; i++) {
		expect_stall(&driver);
		ck_assert_uint_eq(*(uint64_t *)far->buffer, 0);
		post_other(&other);
		await(&other, IBV_WC_SUCCESS);
	}
	ck_assert_int_eq(driver_await(&driver, WQE_STATUS_SUCCESS).op, WQE_OP_WAIT);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	ck_assert_mem_eq(far->buffer, near->buffer, 8);

	/* These lie behind: the second from before the index wrapped. */
	post_point(&driver, WQE_OP_WAIT, cq_number(other.cq), 0);
	post_point(&driver, WQE_OP_WAIT, cq_number(other.cq), 0xfffff0);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	close_both(&driver, &other);
}

TEST(a_stalled_wait_is_flushed)
{
	struct driver driver;

	open_with(&driver, CD_MASTER);
	post_point(&driver, WQE_OP_WAIT, cq_number(driver.pair.near.cq), 100);
	expect_stall(&driver);
	move_to(&driver.pair.near, IBV_QPS_ERR);
	driver_await(&driver, WQE_STATUS_FLUSHED);
	driver_close(&driver);
}

/* The provider rings for each of the three WQEs, and that must count for nothing. */
TEST(a_managed_queue_runs_as_far_as_it_is_enabled)
{
	static const struct {
		uint32_t count, completions;
	} steps[] = { { 2, 2 }, { 1, 0 }, { 3, 1 } };
	struct driver driver;
	struct end other;

	open_with(&driver, CD_MASTER);
	open_other(&other, &driver.pair.near, CD_SLAVE_SEND);
	for (int i = 0; i < 3; i++)
		post_other(&other);
	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		expect_no_completion(&other);
		post_point(&driver, WQE_OP_SEND_ENABLE, other.own.qpn, steps[i].count);
		driver_await(&driver, WQE_STATUS_SUCCESS);
		for (uint32_t done = 0; done < steps[i].completions; done++)
			await(&other, IBV_WC_SUCCESS);
	}
	close_both(&driver, &other);
}

TEST(an_error_flushes_all_that_a_managed_queue_holds)
{
	struct driver driver;
	struct end other;

	open_with(&driver, 0);
	open_other(&other, &driver.pair.near, CD_SLAVE_SEND);
	post_other(&other);
	move_to(&other, IBV_QPS_ERR);
	await(&other, IBV_WC_WR_FLUSH_ERR);
	close_both(&driver, &other);
}

static const struct {
	enum wqe_op op;
	uint8_t own, other;
	uint32_t wrong_by;
} misuses[] = {
	{ WQE_OP_WAIT, 0, 0, 0 },
	{ WQE_OP_WAIT, CD_MASTER, 0, 100 },
	{ WQE_OP_SEND_ENABLE, 0, CD_SLAVE_SEND, 0 },
	{ WQE_OP_SEND_ENABLE, CD_MASTER, 0, 0 },
	{ WQE_OP_SEND_ENABLE, CD_MASTER, CD_SLAVE_SEND, 100 },
};

TEST_LOOP(both_need_a_master_and_a_fit_object, COUNT_OF(misuses))
{
	struct driver driver;
	struct end other;
	uint32_t number;

	open_with(&driver, misuses[_i].own);
	open_other(&other, &driver.pair.near, misuses[_i].other);
	number = misuses[_i].op == WQE_OP_WAIT ? cq_number(other.cq) : other.own.qpn;
	post_point(&driver, misuses[_i].op, number + misuses[_i].wrong_by, 0);
	driver_await(&driver, WQE_STATUS_LOCAL_QP_OPERATION);
	close_both(&driver, &other);
}

TEST(a_reset_ends_cross_channel_and_receives_have_none)
{
	struct driver driver;
	struct end *near = &driver.pair.near;

	open_with(&driver, CD_MASTER);
	ck_assert_int_eq(set_cross_channel(near, CD_SLAVE_RECEIVE), EOPNOTSUPP);
	end_connect(near, &driver.pair.far.own);
	post_point(&driver, WQE_OP_WAIT, cq_number(near->cq), 0xffffff);
	driver_await(&driver, WQE_STATUS_LOCAL_QP_OPERATION);
	driver_close(&driver);
}

static uint64_t read_clock(const struct driver *driver)
{
	struct ibv_values_ex values = { .comp_mask = IBV_VALUES_MASK_RAW_CLOCK };

	REQUIRE(!ibv_query_rt_values_ex(driver->pair.near.context, &values));
	return values.raw_clock.tv_nsec;
}

static void post_time(struct driver *driver, uint64_t value, uint64_t mask)
{
	const struct wqe_extra extra = { .time = { value, mask } };

	driver_post(
		driver,
		&(struct wqe_wr){ .op = WQE_OP_WAIT_TIME, .flags = WQE_SIGNALED, .extra = &extra });
	driver_ring(driver);
}

/* The mask covers two hours, and the bits above it must not count. */
TEST(a_wait_on_time_ends_no_sooner_than_it_says)
{
	const uint64_t mask = (1ULL << 40) - 1, millisecond = 156250;
	struct driver driver;
	uint64_t then;

	local_open(&driver, &(struct setup){ 0 });
	then = read_clock(&driver) + 30 * millisecond;
	post_time(&driver, then ^ ~mask, mask);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	ck_assert_uint_ge(read_clock(&driver), then);

	post_time(&driver, then - mask / 4, mask);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	post_time(&driver, then + mask / 4, mask);
	expect_stall(&driver);
	driver_close(&driver);
}
