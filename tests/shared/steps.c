// SPDX-License-Identifier: MIT
/*
 * A shared queue step by step, from one thread. A second producer runs inside the first one's wait
 * function. Most tests are bugs that GPU libraries have had; docs/threads.md lists them.
 */
#include <string.h>
#include <wqe/mlx5.h>

#include "shared/fixture.h"

#define ASSERT_RESULT(call, result) ck_assert_str_eq(wqe_error_name(call), wqe_error_name(result))

static const struct wqe_wr nop = { .op = WQE_OP_NOP };
static const struct wqe_wr signalled_nop = { .op = WQE_OP_NOP, .flags = WQE_SIGNALED };

static struct wqe_producer me;

static void start(uint32_t depth, uint32_t index, uint32_t flags)
{
	me = (struct wqe_producer){ 0 };
	shared_open((struct adapter_setup){ .depth = depth, .index = index, .flags = flags });
}

/* Sets q and its single-producer twin up again, from what a test has changed in adapter.sq. */
static void init_with_twin(uint32_t twin_flags)
{
	struct wqe_sq_attr twin = adapter.sq;

	twin.flags |= twin_flags;
	twin.ring = adapter.twin_ring;
	REQUIRE(!shared_init() && !wqe_mlx5_sq_init(&adapter.twin, &twin));
}

static uint64_t post(const struct wqe_wr *wr)
{
	ASSERT_RESULT(wqe_mlx5_shared_post(q, &me, wr), 0);
	return me.ticket;
}

static int test_ticket(uint64_t ticket)
{
	struct wqe_producer hasty = { 0 };

	return wqe_mlx5_shared_wait(q, &hasty, ticket);
}

static bool run_adapter(void *context)
{
	(void)context;
	return adapter_step(&adapter, 1);
}

static uint32_t kind_of_cq(int variant)
{
	return variant % 2 ? WQE_SHARED_COLLAPSED_CQ : 0;
}

TEST(typed_posts_write_what_a_single_producer_does)
{
	const struct wqe_payload word = wqe_buffer(0x1000, 8, 7), text = wqe_inline("some text", 9);
	const struct wqe_remote at = wqe_remote_at(0x2000, 9);
	struct wqe_mlx5_sq *twin = &adapter.twin;

	start(64, 0, 0);
	REQUIRE(!wqe_mlx5_shared_send(q, &me, text, WQE_SOLICITED) &&
		!wqe_mlx5_send(twin, text, 0, WQE_SOLICITED));
	REQUIRE(!wqe_mlx5_shared_write(q, &me, word, at, WQE_SIGNALED) &&
		!wqe_mlx5_write(twin, word, at, 0, WQE_SIGNALED));
	REQUIRE(!wqe_mlx5_shared_read(q, &me, word, at, WQE_FENCE) &&
		!wqe_mlx5_read(twin, word, at, 0, WQE_FENCE));
	REQUIRE(!wqe_mlx5_shared_cmp_swap(q, &me, word, at, 1, 2, 0) &&
		!wqe_mlx5_cmp_swap(twin, word, at, 1, 2, 0, 0));
	REQUIRE(!wqe_mlx5_shared_fetch_add(q, &me, word, at, 3, 0) &&
		!wqe_mlx5_fetch_add(twin, word, at, 3, 0, 0));
	/* A count of 0 would mean 2 GiB. */
	REQUIRE(!wqe_mlx5_shared_write(q, &me, wqe_buffer(1, 0, 2), at, 0) &&
		!wqe_mlx5_write(twin, wqe_buffer(1, 0, 2), at, 0, 0));
	ck_assert_uint_eq(memory.ring[5][7], 2);
	ck_assert_mem_eq(memory.ring, adapter.twin_ring, sizeof(memory.ring));
}

TEST_LOOP(so_do_the_other_transports, 3)
{
	static const enum wqe_qp_type types[] = { WQE_QP_UD, WQE_QP_DCI, WQE_QP_XRC };
	const struct wqe_address address = { .link = WQE_LINK_INFINIBAND, .dlid = 5 };
	const struct wqe_sge sge = { 0x1000, 30, 7 };
	struct wqe_wr wr = { .op = WQE_OP_SEND_IMM, .imm = 77, .sg = &sge, .num_sge = 1 };
	struct wqe_av av;

	start(64, 63, 0);
	adapter.sq.type = types[_i];
	init_with_twin(WQE_QUEUE_SIGNAL_ALL); /* as the shared queue does at the ring's end */
	REQUIRE(!wqe_mlx5_av_init(&av, &address));
	if (types[_i] == WQE_QP_UD)
		wr.ud = (struct wqe_ud){ &av, 3, 4 };
	else if (types[_i] == WQE_QP_DCI)
		wr.dc = (struct wqe_dc){ &av, 3, 4, 5 };
	else
		wr.srqn = 3;
	post(&wr);
	REQUIRE(!wqe_mlx5_post(&adapter.twin, &wr));
	ck_assert_mem_eq(memory.ring, adapter.twin_ring, sizeof(memory.ring));
}

TEST(so_do_the_requests_that_send_nothing_and_the_modes)
{
	const struct wqe_sge sge = { 0x1000, 30, 7 };
	const struct wqe_extra extra = { .point = { 1, 2 },
					 .time = { 3, 15 },
					 .copy = { 4, 5, 6, 64 } };
	const struct wqe_wr wrs[] = {
		{ .op = WQE_OP_WAIT, .flags = WQE_FENCE_STRONG, .extra = &extra },
		{ .op = WQE_OP_WAIT_TIME, .flags = WQE_RAISE_EVENT, .extra = &extra },
		{ .op = WQE_OP_SEND_ENABLE, .extra = &extra },
		{ .op = WQE_OP_DUMP, .flags = WQE_FENCE_READS, .sg = &sge, .num_sge = 1, .imm = 9 },
		{ .op = WQE_OP_COPY, .sg = &sge, .num_sge = 1, .extra = &extra },
		{ .op = WQE_OP_READ, .flags = WQE_FENCE_SMALL, .sg = &sge, .num_sge = 1 },
	};

	start(64, 0, 0);
	ASSERT_RESULT(wqe_mlx5_shared_post(q, &me, wrs), WQE_ERR_UNSUPPORTED);
	adapter.sq.caps = ~0U;
	init_with_twin(0);
	for (size_t i = 0; i < COUNT_OF(wrs); i++) {
		post(&wrs[i]);
		REQUIRE(!wqe_mlx5_post(&adapter.twin, &wrs[i]));
	}
	ck_assert_mem_eq(memory.ring, adapter.twin_ring, sizeof(memory.ring));
}

TEST(a_refusal_leaves_no_hole)
{
	static const uint8_t bytes[WORK_MAX_INLINE + 1];
	static const struct wqe_piece longest = { bytes, sizeof(bytes) - 1 },
				      over = { bytes, sizeof(bytes) };
	static const struct wqe_sge word = { 0, 8, 1 }, huge = { 0, 1U << 31, 1 };
	static const struct wqe_sge halves[] = { { 0, 1U << 30, 1 }, { 0, (1U << 30) + 1, 1 } };
	static const struct {
		struct wqe_wr wr;
		int err;
	} refused[] = {
		{ { .op = WQE_OP_WRITE, .sg = &huge, .num_sge = 1 }, WQE_ERR_RANGE },
		{ { .op = WQE_OP_WRITE, .sg = halves, .num_sge = 2 }, WQE_ERR_MESSAGE_TOO_LARGE },
		{ { .op = WQE_OP_SEND, .pieces = &over, .num_pieces = 1 },
		  WQE_ERR_INLINE_TOO_LARGE },
		{ { .op = WQE_OP_WRITE, .pieces = &longest, .num_pieces = 1 },
		  WQE_ERR_WQE_TOO_LARGE },
		{ { .op = WQE_OP_FETCH_ADD, .sg = &word, .num_sge = 1, .remote.addr = 4 },
		  WQE_ERR_MISALIGNED },
		{ { .op = WQE_OP_SEND, .flags = WQE_CSUM }, WQE_ERR_NO_CSUM },
		{ { .op = WQE_OP_SEND, .srqn = 1 }, WQE_ERR_BAD_ADDRESS },
		{ { .op = WQE_OP_WRITE, .sg = &word, .num_sge = 1, .srqn = 1 },
		  WQE_ERR_BAD_ADDRESS },
		{ { .op = WQE_OP_READ, .sg = &word, .num_sge = 1, .flags = WQE_FIRST_ERROR },
		  WQE_ERR_BAD_FLAGS },
		{ { .op = WQE_OP_READ, .num_sge = 1 }, WQE_ERR_INVALID },
		{ { .op = WQE_OP_NOP, .sg = &word, .num_sge = 1 }, WQE_ERR_TOO_MANY_SGE },
		{ { .op = WQE_OP_LOCAL_INV }, WQE_ERR_BAD_OPCODE },
		{ { .op = WQE_OP_SET_PSV }, WQE_ERR_BAD_OPCODE },
		{ { .op = WQE_OP_TAG_SYNC }, WQE_ERR_BAD_OPCODE },
		{ { .op = WQE_OP_DUMP }, WQE_ERR_INVALID },
		{ { .op = WQE_OP_SEND, .flags = WQE_FIRST_ERROR }, WQE_ERR_BAD_FLAGS },
		{ { .op = (enum wqe_op)1000, .flags = WQE_CSUM }, WQE_ERR_BAD_OPCODE },
	};
	static const uint8_t untouched[sizeof(memory.ring)];

	start(4, 0, 0);
	me.wait = run_adapter;
	for (size_t i = 0; i < COUNT_OF(refused); i++) {
		ASSERT_RESULT(wqe_mlx5_shared_post(q, &me, &refused[i].wr), refused[i].err);
		ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, &refused[i].wr, 1), refused[i].err);
	}
	ck_assert_mem_eq(memory.ring, untouched, sizeof(untouched));
	ASSERT_RESULT(wqe_mlx5_shared_drain(q, &me), 0);
	ck_assert_uint_eq(me.ticket, 1);
}

TEST(a_write_of_one_buffer_can_be_too_large_for_the_queue)
{
	const struct wqe_sge word = { 0, 8, 1 };
	const struct wqe_wr wr = { .op = WQE_OP_WRITE, .sg = &word, .num_sge = 1 };

	start(4, 0, 0);
	adapter.sq.max_wqe_size = 2 * WQE_UNIT;
	REQUIRE(!shared_init());
	ASSERT_RESULT(wqe_mlx5_shared_post(q, &me, &wr), WQE_ERR_WQE_TOO_LARGE);
	ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, &wr, 1), WQE_ERR_WQE_TOO_LARGE);
}

TEST(many_requests_are_posted_whole_or_not_at_all)
{
	struct work works[9];
	struct wqe_wr wrs[COUNT_OF(works)];

	start(8, 0, 0);
	me.wait = run_adapter;
	for (size_t i = 0; i < COUNT_OF(wrs); i++)
		wrs[i] = nop;
	ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, wrs, 9), WQE_ERR_GEOMETRY);
	wrs[2].op = WQE_OP_RECV;
	ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, wrs, 3), WQE_ERR_BAD_OPCODE);
	ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, NULL, 0), 0);
	ck_assert_uint_eq(post(&nop), 1);

	start(64, 0, 0);
	me.wait = run_adapter;
	for (uint32_t round = 0, number = 0; round < 90; round++) {
		for (uint32_t i = 0; i <= round % 9; i++) {
			work_make(&works[i], 0, number++);
			wrs[i] = works[i].wr;
		}
		REQUIRE(!wqe_mlx5_shared_post_many(q, &me, wrs, 1 + round % 9));
	}
	ASSERT_RESULT(wqe_mlx5_shared_drain(q, &me), 0);
	REQUIRE(!adapter.fault && adapter.arrived[0] == 450);
}

TEST_LOOP(many_writes_and_reads_are_those_of_a_single_producer, 3)
{
	static const enum wqe_qp_type types[] = { WQE_QP_RC, WQE_QP_XRC, WQE_QP_UC };
	const struct wqe_sge word = { 0x1000, 8, 7 }, empty = { 0x1000, 0, 7 };
	const struct wqe_piece text = { "some text", 9 };
	const struct wqe_wr wrs[] = {
		{ .op = WQE_OP_WRITE, .flags = WQE_FENCE, .sg = &word, .num_sge = 1 },
		{ .op = WQE_OP_WRITE, .flags = WQE_FENCE_SMALL, .sg = &word, .num_sge = 1 },
		{ .op = WQE_OP_WRITE, .sg = &empty, .num_sge = 1 },
		{ .op = WQE_OP_WRITE, .sg = &word, .num_sge = 1, .pieces = &text, .num_pieces = 1 },
		{ .op = WQE_OP_WRITE_IMM, .imm = 5, .sg = &word, .num_sge = 1 },
		{ .op = WQE_OP_READ, .sg = &word, .num_sge = 1, .remote = { 0x2000, 9 } },
	};
	uint32_t count = COUNT_OF(wrs);

	start(64, 0, 0);
	adapter.sq.type = types[_i];
	init_with_twin(0);
	if (types[_i] == WQE_QP_UC)
		ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, wrs, count--), WQE_ERR_BAD_OPCODE);
	ASSERT_RESULT(wqe_mlx5_shared_post_many(q, &me, wrs, count), 0);
	for (uint32_t i = 0; i < count; i++)
		REQUIRE(!wqe_mlx5_post(&adapter.twin, &wrs[i]));
	ck_assert_mem_eq(memory.ring, adapter.twin_ring, sizeof(memory.ring));
}

TEST(a_full_queue_is_an_error_or_a_wait_and_overwrites_nothing)
{
	static uint8_t before[sizeof(memory.ring)];
	uint32_t number = 0;

	start(16, 0, 0);
	while (!work_post(q, &me, 0, number))
		number++;
	memcpy(before, memory.ring, sizeof(before));
	ASSERT_RESULT(work_post(q, &me, 0, number), WQE_ERR_QUEUE_FULL);
	ck_assert_mem_eq(memory.ring, before, sizeof(before));
	me.wait = run_adapter;
	for (; number < 1000; number++)
		REQUIRE(!work_post(q, &me, 0, number));
	ASSERT_RESULT(wqe_mlx5_shared_drain(q, &me), 0);
	REQUIRE(!adapter.fault && adapter.arrived[0] == 1000);
}

TEST(a_small_cq_limits_what_is_in_flight)
{
	shared_open((struct adapter_setup){ .depth = 64, .cq_depth = 4 });
	me = (struct wqe_producer){ 0 };
	for (int i = 0; i < 4; i++)
		post(&signalled_nop);
	ASSERT_RESULT(wqe_mlx5_shared_post(q, &me, &signalled_nop), WQE_ERR_QUEUE_FULL);
}

TEST_LOOP(a_queue_that_nobody_signals_or_rings_still_drains, 2)
{
	start(8, 0, kind_of_cq(_i));
	me.wait = run_adapter;
	for (int i = 0; i < 100; i++)
		post(&nop);
	ck_assert_pstr_eq(adapter.fault, NULL);
	ck_assert_uint_ge(adapter.wqes, 100 - 8);
}

/* Runs while the first producer has blocks that it has not filled. */
static bool overtake(void *context)
{
	struct wqe_producer second = { 0 };

	++*(int *)context;
	adapter_step(&adapter, UINT32_MAX);
	ASSERT_RESULT(wqe_mlx5_shared_post(q, &second, &signalled_nop), 0);
	ck_assert_uint_eq(second.ticket, 10);
	ASSERT_RESULT(wqe_mlx5_shared_wait(q, &second, second.ticket), WQE_ERR_PENDING);
	ck_assert_uint_eq(adapter_step(&adapter, UINT32_MAX), 0);
	return true;
}

TEST_LOOP(no_doorbell_passes_an_unfinished_request, 2)
{
	int waits = 0;

	shared_open((struct adapter_setup){ .depth = 8, .proxy = _i });
	me = (struct wqe_producer){ .wait = overtake, .context = &waits };
	for (int i = 0; i < 9; i++)
		post(&nop);
	ck_assert_int_eq(waits, 1);
	ASSERT_RESULT(wqe_mlx5_shared_doorbell(q), 0);
	ck_assert_uint_eq(adapter_step(&adapter, UINT32_MAX), 2);
	ck_assert_pstr_eq(adapter.fault, NULL);
}

TEST(only_the_proxy_touches_record_and_register)
{
	shared_open((struct adapter_setup){ .depth = 8, .index = 5, .proxy = true });
	me = (struct wqe_producer){ 0 };
	ck_assert_int_eq(wqe_mlx5_proxy_ring(&adapter.proxy), 0);
	post(&nop);
	ASSERT_RESULT(wqe_mlx5_shared_doorbell(q), 0);
	REQUIRE(!memory.doorbell[0] && !memory.record[0]);
	ck_assert_int_eq(wqe_mlx5_proxy_ring(&adapter.proxy), 1);
	ck_assert_mem_eq(memory.doorbell, "\x00\x00\x06\x00\xab\xcd\xef\x00", 8);
	ck_assert_mem_eq(memory.record, "\x00\x00\x00\x06", 4);
	ck_assert_int_eq(wqe_mlx5_proxy_ring(&adapter.proxy), 0);
}

/* Across the wraps of 16 and of 32 bits, and with a stale collapsed CQE in between. */
TEST_LOOP(a_wait_ends_with_its_request_and_not_before, 6)
{
	static const uint32_t starts[] = { 0, 0xfffe, 0xfffffffe };

	start(8, starts[_i / 2], kind_of_cq(_i));
	for (int i = 0; i < 20; i++) {
		const uint64_t first = post(&signalled_nop), second = post(&signalled_nop);

		ASSERT_RESULT(test_ticket(first), WQE_ERR_PENDING);
		adapter_step(&adapter, 1);
		ASSERT_RESULT(test_ticket(first), 0);
		ASSERT_RESULT(test_ticket(second), WQE_ERR_PENDING);
		ASSERT_RESULT(test_ticket(second), WQE_ERR_PENDING);
		adapter_step(&adapter, 1);
		ASSERT_RESULT(test_ticket(second), 0);
	}
	ASSERT_RESULT(test_ticket(me.ticket + 1), WQE_ERR_INVALID);
}

TEST(a_wait_for_an_old_ticket_rings_for_newer_requests)
{
	uint64_t old;

	start(8, 0, 0);
	me.wait = run_adapter;
	old = post(&signalled_nop);
	ASSERT_RESULT(wqe_mlx5_shared_wait(q, &me, old), 0);
	post(&nop);
	ASSERT_RESULT(wqe_mlx5_shared_wait(q, &me, old), 0);
	ck_assert_uint_eq(adapter_step(&adapter, UINT32_MAX), 1);
}

TEST_LOOP(a_ticket_stays_complete_for_any_number_of_laps, 2)
{
	uint64_t old;

	start(1024, 0, kind_of_cq(_i));
	me.wait = run_adapter;
	old = post(&signalled_nop);
	for (uint32_t i = 0; i < 0x10100; i++) {
		REQUIRE(!wqe_mlx5_shared_drain(q, &me));
		REQUIRE(!test_ticket(old) && adapter.wqes == me.ticket);
	}
}

TEST_LOOP(a_failure_spares_the_requests_before_it, 2)
{
	uint64_t tickets[4];

	start(64, 0, kind_of_cq(_i));
	for (size_t i = 0; i < COUNT_OF(tickets); i++)
		tickets[i] = post(&nop);
	wqe_mlx5_shared_doorbell(q);
	adapter_complete(&adapter, 2, ADAPTER_SYNDROME);
	ASSERT_RESULT(wqe_mlx5_shared_wait(q, &me, tickets[3]), WQE_ERR_FAILED);
	REQUIRE(me.status == WQE_STATUS_REMOTE_ACCESS && me.vendor_err == ADAPTER_VENDOR_ERR);
	ASSERT_RESULT(test_ticket(tickets[2]), WQE_ERR_FAILED);
	/* A collapsed CQ cannot tell that this error was the first. */
	ASSERT_RESULT(test_ticket(tickets[1]), _i ? WQE_ERR_FAILED : 0);
}

TEST_LOOP(a_strange_cqe_stops_the_queue, 4)
{
	uint8_t *cqe;

	start(8, 0, 0);
	post(&signalled_nop);
	wqe_mlx5_shared_doorbell(q);
	cqe = adapter_complete(&adapter, _i == 0, 0);
	cqe[59] ^= _i == 1;	       /* another QP's */
	cqe[63] |= _i == 2 ? 0x20 : 0; /* a receive's */
	cqe[63] |= _i == 3 ? 0x04 : 0; /* with payload */
	for (int again = 0; again < 2; again++)
		ASSERT_RESULT(test_ticket(me.ticket),
			      _i == 3 ? WQE_ERR_UNSUPPORTED : WQE_ERR_BAD_COMPLETION);
}

static bool give_up(void *context)
{
	(void)context;
	return false;
}

TEST(giving_up_stops_the_queue_only_if_it_leaves_a_hole)
{
	start(4, 0, 0);
	me.wait = give_up;
	for (int i = 0; i < 4; i++)
		post(&nop);
	ASSERT_RESULT(wqe_mlx5_shared_wait(q, &me, me.ticket), WQE_ERR_PENDING);
	ASSERT_RESULT(test_ticket(me.ticket), WQE_ERR_PENDING);
	ASSERT_RESULT(wqe_mlx5_shared_post(q, &me, &nop), WQE_ERR_FAILED);
	ck_assert_int_eq(me.status, WQE_STATUS_GENERAL);
	ASSERT_RESULT(test_ticket(me.ticket), WQE_ERR_FAILED);
}

static int refuse_write(void *context, void *reg, const void *data, size_t length)
{
	(void)context, (void)reg, (void)data, (void)length;
	return -1;
}

TEST(a_lost_doorbell_stops_the_queue)
{
	start(8, 0, 0);
	adapter.doorbell.mmio.write = refuse_write;
	ASSERT_RESULT(shared_init(), 0);
	post(&signalled_nop);
	ASSERT_RESULT(wqe_mlx5_shared_doorbell(q), WQE_ERR_REGISTER);
	ASSERT_RESULT(test_ticket(me.ticket), WQE_ERR_REGISTER);
}

#define ASSERT_BAD_INIT(change, error)               \
	do {                                         \
		start(8, 0, 0);                      \
		change;                              \
		ASSERT_RESULT(shared_init(), error); \
	} while (0)

TEST(an_impossible_shared_queue_is_refused)
{
	ASSERT_BAD_INIT(adapter.sq.type = WQE_QP_RAW, WQE_ERR_UNSUPPORTED);
	ASSERT_BAD_INIT(adapter.sq.flags = WQE_QUEUE_SIGNATURE, WQE_ERR_UNSUPPORTED);
	ASSERT_BAD_INIT(adapter.sq.record = NULL, WQE_ERR_INVALID);
	ASSERT_BAD_INIT(adapter.options.flags = WQE_SHARED_NO_RECORD, WQE_ERR_INVALID);
	ASSERT_BAD_INIT(adapter.options.flags = 1 << 9, WQE_ERR_BAD_FLAGS);
	ASSERT_BAD_INIT(adapter.options.reserved[1] = 1, WQE_ERR_RESERVED);
	ASSERT_BAD_INIT(adapter.sq.depth = 1, WQE_ERR_GEOMETRY);
	ASSERT_BAD_INIT(adapter.sq.depth = 2 * ADAPTER_MAX_DEPTH, WQE_ERR_NO_SPACE);
}
