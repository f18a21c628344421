// SPDX-License-Identifier: MIT
/* Completion queues: polling, payload, arming and purging. cqe.c has the fields of a CQE. */

#include <errno.h>

#include "lib/fixture/completer.h"

/* A test that runs with each family, and entries of both sizes. */
#define TEST_CQS(name) TEST_LOOP(name, 4)
#define DOUBLED (_i / 2 % 2)

TEST_LOOP(laps_of_completions, 4 * 3)
{
	static const uint32_t starts[] = { 0, 0xffffc5, 0xffffffd5 };
	struct completer *c = completer_new(FAMILY, DOUBLED);
	struct wqe_completion done[2 * CQ_DEPTH];
	uint32_t consumed = starts[_i / 4];
	uint64_t seed = _i;

	completer_start(c, consumed);
	for (int step = 0; step < 2000; step++) {
		const uint32_t most = random_below(&seed, step % 2 ? 3 : COUNT_OF(done));
		const uint32_t ready = wqe_min(most, c->produced - consumed);

		done[ready].qpn = 0;
		REQUIRE(completer_poll(c, done, most) == (int)ready && !done[ready].qpn);
		for (uint32_t i = 0; i < ready; i++, consumed++)
			REQUIRE(done[i].qpn == QPN && done[i].wqe_index == (uint16_t)consumed &&
				done[i].flags == (consumed % 3 ? 0 : WQE_COMPLETION_RECV));
		REQUIRE(completer_record(c) == consumed % (1 << 24));
		for (uint32_t i = random_below(&seed, CQ_DEPTH + 1 - (c->produced - consumed)); i;
		     i--)
			produce_success(c, c->produced % 3 == 0, QPN, c->produced);
	}
	ck_assert(is_filled(c->memory, GUARD, 0) &&
		  is_filled(c->memory + c->size - GUARD, GUARD - 8, 0));
}

TEST_CQS(init_adopts_a_queue_that_is_in_use)
{
	struct completer *c = completer_open(FAMILY, DOUBLED);
	uint64_t digest;

	produce_success(c, false, QPN, 7);
	digest = digest_of(0, c->memory, c->size);
	ck_assert_int_eq(completer_init(c), 0);
	ck_assert(digest == digest_of(0, c->memory, c->size));
	ck_assert_uint_eq(completer_take(c).wqe_index, 7);
}

TEST(an_mlx5_entry_that_was_never_written_is_not_ready)
{
	struct completer *c = completer_open(WQE_MLX5, false);
	struct wqe_completion done;

	produce(c, 0xf0);
	ASSERT_REFUSED(completer_digest(c), completer_poll(c, &done, 1), 0);
}

TEST_LOOP(an_entry_with_payload_is_held_until_released, 3)
{
	struct completer *c = completer_open(WQE_MLX5, false);
	uint8_t *cqe = produce(c, 0x24);
	struct wqe_completion done[4];

	be_put(cqe + 44, 4, 20);
	produce_success(c, false, QPN, 1);
	ck_assert_int_eq(completer_poll(c, done, 4), 2);
	ck_assert(done[0].payload == cqe && done[0].payload_length == 20 && !done[1].payload);
	ck_assert_uint_eq(completer_record(c), 0);
	if (_i == 0)
		wqe_mlx5_cq_release(&c->cq.mlx5);
	else if (_i == 1)
		ck_assert_int_eq(completer_poll(c, done, 4), 0);
	else
		ck_assert_int_eq(completer_purge(c, QPN, NULL), 0);
	ck_assert_uint_eq(completer_record(c), 2);
}

TEST(a_compressed_entry_is_reported_and_stays)
{
	struct completer *c = completer_open(WQE_MLX5, false);
	struct wqe_completion done[4];

	produce_success(c, false, QPN, 0);
	produce(c, 0x2c);
	ASSERT_REFUSED(completer_digest(c), completer_purge(c, QPN, NULL), WQE_ERR_COMPRESSED);
	ck_assert_int_eq(completer_poll(c, done, 4), 1);
	ASSERT_REFUSED(completer_digest(c), completer_poll(c, done, 4), WQE_ERR_COMPRESSED);
}

TEST_BOTH(arming_writes_the_record_and_the_register)
{
	struct completer *c = completer_new(FAMILY, false);
	const bool mlx4 = FAMILY == WQE_MLX4;

	completer_start(c, 0x7f123456);
	for (uint32_t i = 0; i < 12; i++) {
		const uint32_t events = i / 2, solicited = i % 2;
		const uint32_t bits = (events + mlx4) % 4 << 28 | (mlx4 ? 2 - solicited : solicited)
									  << 24;

		ck_assert_int_eq(completer_arm(c, solicited), 0);
		ck_assert_uint_eq(be_get(c->attr.record, 8), 0x123456ULL << 32 | bits | 0x123456);
		ck_assert(c->log.writes == 1 && c->log.offset == 0x20 && c->log.length == 8);
		ck_assert_uint_eq(be_get(c->log.data, 4), bits | (mlx4 ? CQN : 0x123456));
		ck_assert_uint_eq(be_get(c->log.data + 4, 4), mlx4 ? 0x123456 : CQN);
		if (solicited)
			CALL(c, cq, cq_event);
	}
}

TEST_BOTH(arming_can_fail)
{
	struct completer *c = completer_open(FAMILY, false);

	c->log.failing_write = 1;
	c->log.cause = -EIO;
	ck_assert(completer_arm(c, false) == WQE_ERR_REGISTER && c->uar.cause == -EIO);
	c->attr.uar = NULL;
	c->log.writes = 0;
	completer_start(c, 0);
	ASSERT_REFUSED(completer_digest(c), completer_arm(c, false), WQE_ERR_INVALID);
}

TEST_CQS(a_purge_keeps_the_others_whole_and_in_order)
{
	struct completer *c = completer_new(FAMILY, DOUBLED);
	struct wqe_completion done;
	uint64_t seed = _i;

	completer_start(c, 0xffffff00);
	for (int round = 0; round < 500; round++) {
		const uint32_t count = random_below(&seed, CQ_DEPTH + 1);
		uint32_t kept[CQ_DEPTH], keeps = 0;

		for (uint32_t i = 0; i < count; i++) {
			const bool keep = random_below(&seed, 2);
			uint8_t *cqe = produce_success(c, i % 2, QPN + keep, i);

			/* The first half of a doubled entry may hold payload. */
			memset(cqe - DOUBLED * c->cqe_size, (int)i, DOUBLED * c->cqe_size);
			if (keep)
				kept[keeps++] = i;
		}
		REQUIRE(completer_purge(c, QPN, NULL) == (int)(count - keeps));
		REQUIRE(completer_record(c) == (c->produced - keeps) % (1 << 24));
		for (uint32_t i = 0; i < keeps; i++) {
			const uint8_t *cqe = completer_cqe(c, c->produced - keeps + i);

			done = completer_take(c);
			REQUIRE(done.qpn == QPN + 1 && done.wqe_index == kept[i]);
			REQUIRE(is_filled(cqe - DOUBLED * c->cqe_size, DOUBLED * c->cqe_size,
					  kept[i]));
		}
		REQUIRE(completer_poll(c, &done, 1) == 0);
	}
}

TEST_BOTH(a_purge_frees_the_slots_of_an_srq)
{
	struct completer *c = completer_open(FAMILY, false);
	struct receiver *srq = receiver_open(FAMILY, true, 32);

	for (int id = 0; id < 15; id++)
		receiver_post_id(srq, id);
	produce_success(c, true, QPN, 4);
	produce_success(c, true, QPN + 1, 5);
	produce_success(c, false, QPN, 6);
	produce_success(c, true, QPN, 7);
	ck_assert_int_eq(completer_purge(c, QPN, srq), 3);
	ck_assert_uint_eq(receiver_room(srq), 2);
	ASSERT_HEX(receiver_slot(srq, 15), "00000007");
	ASSERT_HEX(receiver_slot(srq, 7), "00000004");
	ck_assert_uint_eq(receiver_complete(srq, completer_take(c).wqe_index), 5);
}

TEST(a_purge_can_go_by_user_index_and_spares_a_resize)
{
	struct completer *c = completer_open(WQE_MLX5, false);

	be_put(produce_success(c, true, 9, 0) + 32, 4, 8);
	be_put(produce_success(c, true, 8, 1) + 32, 4, 9);
	be_put(produce(c, 0x50) + 32, 4, 9);
	ck_assert_int_eq(wqe_mlx5_cq_purge_user_index(&c->cq.mlx5, 9, NULL), 1);
	ck_assert_uint_eq(completer_take(c).user_index, 8);
	ck_assert_uint_eq(completer_take(c).flags, WQE_COMPLETION_OTHER);
}

TEST_BOTH(an_impossible_completion_queue_is_refused)
{
	struct completer *c = completer_open(FAMILY, false);
	struct wqe_cq_attr *attr = &c->attr;

#define ASSERT_BAD_ATTR(change, error) \
	ASSERT_BAD_INIT(attr, change, completer_digest(c), completer_init(c), error)
	ASSERT_BAD_ATTR(attr->reserved_end = 1, WQE_ERR_RESERVED);
	ASSERT_BAD_ATTR(attr->ring = NULL, WQE_ERR_INVALID);
	ASSERT_BAD_ATTR(attr->record = NULL, WQE_ERR_INVALID);
	ASSERT_BAD_ATTR(attr->flags = WQE_QUEUE_SIGNATURE, WQE_ERR_BAD_FLAGS);
	ASSERT_BAD_ATTR(attr->ring = c->memory + 8, WQE_ERR_MISALIGNED);
	ASSERT_BAD_ATTR(attr->depth = 12, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(attr->depth = 1 << 24, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(attr->entry_size *= 16, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(attr->entry_size *= FAMILY == WQE_MLX5 ? 4 : 3, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(attr->entry_size /= 2, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(attr->cqn = 1 << 24, WQE_ERR_RANGE);
}

/* Hosts with such cache lines get these, and the CQE is then at the entry's start. */
TEST_LOOP(mlx4_takes_entries_of_128_and_256_bytes, 2)
{
	enum { DEPTH = 4 };
	const size_t stride = 128 << _i;
	uint8_t *ring = test_alloc(DEPTH * stride);
	const struct wqe_cq_attr attr = { ring, test_alloc(8), .depth = DEPTH,
					  .entry_size = stride };
	struct wqe_completion done[DEPTH];
	struct wqe_mlx4_cq cq;

	ck_assert_int_eq(wqe_mlx4_cq_init(&cq, &attr), 0);
	wqe_mlx4_cq_clear(&cq);
	ck_assert_int_eq(wqe_mlx4_poll_many(&cq, done, DEPTH), 0);
	for (uint32_t i = 0; i < 3; i++) {
		be_put(ring + i * stride, 4, QPN + i);
		ring[i * stride + 31] = 0x4a;
	}
	ck_assert_int_eq(wqe_mlx4_cqe_parse(ring + stride, stride, WQE_LINK_INFINIBAND, 0, done),
			 0);
	ck_assert_uint_eq(done[0].qpn, QPN + 1);
	ck_assert_int_eq(wqe_mlx4_cq_purge(&cq, QPN + 1, NULL), 1);
	ck_assert_int_eq(wqe_mlx4_poll_many(&cq, done, DEPTH), 2);
	REQUIRE(done[0].qpn == QPN && done[1].qpn == QPN + 2 && done[1].op == WQE_OP_SEND);
}
