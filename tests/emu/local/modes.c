// SPDX-License-Identifier: MIT
/* mlx5's fence and completion modes, most of which the stock provider never writes. */
#include <string.h>

#include "emu/local/local.h"

static const struct {
	uint32_t fence;
	bool waits_for_read, waits_for_write;
} fences[] = {
	{ 0, false, false },
	{ WQE_FENCE_SMALL, false, false },
	{ WQE_FENCE_READS, true, false },
	{ WQE_FENCE, true, false },
	{ WQE_FENCE_STRONG, true, true },
};

static uint32_t packets_begun(const struct driver *driver)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	REQUIRE(!ibv_query_qp(driver->pair.near.qp, &attr, IBV_QP_SQ_PSN, &init));
	return (attr.sq_psn - FIRST_PSN) & 0xffffff;
}

static void post_both(struct driver *driver, bool read, uint32_t fence)
{
	const struct wqe_sge sge = driver_entry(driver, 0, 8);
	struct wqe_wr first = write_request(driver, &sge, 0),
		      second = write_request(driver, &sge, 8);

	first.op = read ? WQE_OP_READ : WQE_OP_WRITE;
	second.flags |= fence;
	driver_post(driver, &first);
	driver_post(driver, &second);
	driver_ring(driver);
}

/* The second time the peer is in RESET, so the first request stays under way. */
TEST_LOOP(a_fence_holds_back_just_what_it_must, 2 * COUNT_OF(fences))
{
	const bool read = _i % 2;
	const bool waits = read ? fences[_i / 2].waits_for_read : fences[_i / 2].waits_for_write;
	unsigned int pauses = 0;
	struct driver driver;

	local_open(&driver, &(struct setup){ .timeout = NO_HURRY });
	post_both(&driver, read, fences[_i / 2].fence);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	driver_await(&driver, WQE_STATUS_SUCCESS);

	move_to(&driver.pair.far, IBV_QPS_RESET);
	post_both(&driver, read, fences[_i / 2].fence);
	while (packets_begun(&driver) < 4U - waits)
		pause_briefly(&pauses);
	expect_stall(&driver);
	ck_assert_uint_eq(packets_begun(&driver), 4 - waits);
	driver_close(&driver);
}

static void take_event(const struct end *end)
{
	struct ibv_cq *cq;
	void *context;

	REQUIRE(becomes_readable(end->channel->fd, -1));
	REQUIRE(!ibv_get_cq_event(end->channel, &cq, &context) && cq == end->cq);
	ibv_ack_cq_events(cq, 1);
}

TEST(a_request_can_demand_an_event)
{
	enum { QUIET_MS = 20 };
	const struct wqe_wr plain = { .op = WQE_OP_NOP };
	const struct wqe_wr loud = { .op = WQE_OP_NOP, .flags = WQE_RAISE_EVENT };
	struct driver driver;
	const struct end *near = &driver.pair.near;

	local_open(&driver, &(struct setup){ 0 });
	driver_run(&driver, plain, WQE_STATUS_SUCCESS);
	ck_assert(!becomes_readable(near->channel->fd, QUIET_MS));
	driver_post(&driver, &loud);
	driver_post(&driver, &loud);
	driver_ring(&driver);
	for (int i = 0; i < 2; i++) {
		take_event(near);
		driver_await(&driver, WQE_STATUS_SUCCESS);
	}
	ck_assert(!becomes_readable(near->channel->fd, QUIET_MS));
	driver_close(&driver);
}

/* The provider counts events to arm its CQ, so the card must count a demanded one too. */
TEST(arming_works_after_a_demanded_event)
{
	struct driver driver;
	const struct end *near = &driver.pair.near;

	local_open(&driver, &(struct setup){ 0 });
	driver_post(&driver, &(struct wqe_wr){ .op = WQE_OP_NOP, .flags = WQE_RAISE_EVENT });
	driver_ring(&driver);
	take_event(near);
	REQUIRE(!ibv_req_notify_cq(near->cq, true));
	driver_post(&driver, &(struct wqe_wr){ .op = WQE_OP_LOCAL_INV });
	driver_ring(&driver);
	take_event(near);
	driver_await(&driver, WQE_STATUS_SUCCESS);
	driver_await(&driver, WQE_STATUS_WINDOW_BIND);
	driver_close(&driver);
}

TEST(only_the_first_error_is_reported_in_that_mode)
{
	const struct wqe_wr quiet = { .op = WQE_OP_NOP, .flags = WQE_FIRST_ERROR };
	struct driver driver;

	local_open(&driver, &(struct setup){ 0 });
	driver_post(&driver, &quiet);
	driver_post(&driver, &(struct wqe_wr){ .op = WQE_OP_LOCAL_INV, .flags = WQE_FIRST_ERROR });
	driver_post(&driver, &quiet);
	driver_post(&driver, &(struct wqe_wr){ .op = WQE_OP_NOP });
	driver_ring(&driver);
	ck_assert_uint_eq(driver_await(&driver, WQE_STATUS_WINDOW_BIND).wqe_index, 1);
	ck_assert_uint_eq(driver_await(&driver, WQE_STATUS_FLUSHED).wqe_index, 4);
	expect_stall(&driver);
	driver_close(&driver);
}
