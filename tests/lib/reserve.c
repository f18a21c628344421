// SPDX-License-Identifier: MIT
/* WQEs that the caller makes: reserve and commit, and raw bytes. */

#include "lib/fixture/model.h"

static int reserve(struct queue *q, uint32_t ds)
{
	struct wqe_mlx5_cursor cursor;
	void *wqe;

	return q->family == WQE_MLX4 ? wqe_mlx4_reserve(&q->sq.mlx4, ds, &wqe) :
				       wqe_mlx5_reserve(&q->sq.mlx5, ds, &cursor);
}

static int commit(struct queue *q, const struct wqe_mlx5_ctrl *ctrl)
{
	const struct wqe_mlx4_ctrl older = { .opcode = ctrl->opcode, .ds = ctrl->ds };

	return q->family == WQE_MLX4 ? wqe_mlx4_commit(&q->sq.mlx4, &older, 0) :
				       wqe_mlx5_commit(&q->sq.mlx5, ctrl, 0);
}

#define ASSERT_BAD_COMMIT(q, error, ...) \
	ASSERT_REFUSED(queue_digest(q), commit(q, &(struct wqe_mlx5_ctrl){ __VA_ARGS__ }), error)

TEST(an_mlx5_wqe_from_segments_wraps_and_is_signed_and_fenced)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_DCI);
	struct request r, invalidate;
	uint64_t seed = 1;
	struct model *m;

	q->attr.flags = WQE_QUEUE_SIGNATURE | WQE_QUEUE_SIGNAL_ALL;
	m = model_start(q, 0);
	request_plain(&r, q, WQE_OP_WRITE);
	for (uint32_t length = 0; length < 900; length++) {
		const struct wqe_mlx5_ctrl ctrl = { .opcode = 0x08,
						    .index = 99,
						    .qpn = 99,
						    .ds = 6 + wqe_mlx5_inline_size(length) / 16,
						    .stream = r.wr.dc.stream };
		struct wqe_mlx5_cursor cursor;

		if (length % 3 == 0)
			REQUIRE(!model_post(m, request_plain(&invalidate, q, WQE_OP_LOCAL_INV)));
		request_inline(&r, &seed, length, 3);
		r.wr.id = length;
		REQUIRE(wqe_mlx5_reserve(&q->sq.mlx5, ctrl.ds, &cursor) == 0);
		wqe_mlx5_set_dc(&cursor, &r.wr.dc);
		wqe_set_raddr(wqe_mlx5_next(&cursor), &r.wr.remote);
		wqe_mlx5_set_inline(&cursor, r.pieces, 3);
		wqe_set_data(wqe_mlx5_next(&cursor), r.sg);
		REQUIRE(wqe_mlx5_commit(&q->sq.mlx5, &ctrl, length) == 0);
		model_posted(m, &r.wr);
		model_complete(m, 2);
	}
}

/* Added to 0x04, the queue's signal would make 0x0c, which raises an event. */
TEST(a_queue_that_signals_everything_raises_no_event_unasked)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_RC);

	q->attr.flags = WQE_QUEUE_SIGNAL_ALL;
	queue_start(q, 0);
	for (uint32_t i = 0; i < 4; i++) {
		const struct wqe_mlx5_ctrl ctrl = { .ds = 1, .fm_ce_se = 0x42 | i << 2 };

		ck_assert(!commit(q, &ctrl));
		ck_assert_uint_eq(queue_slot(q, i)[11], i < 3 ? 0x4a : 0x4e);
	}
}

TEST(a_plain_fence_takes_a_pending_small_one_along)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_RC);
	struct request r;

	ck_assert(!queue_post(q, request_plain(&r, q, WQE_OP_LOCAL_INV)));
	for (int i = 0; i < 2; i++)
		ck_assert(!commit(q, &(struct wqe_mlx5_ctrl){ .ds = 1, .fm_ce_se = 0x40 }));
	ck_assert_uint_eq(queue_slot(q, 2)[11], 0x80);
	ck_assert_uint_eq(queue_slot(q, 3)[11], 0x40);
}

TEST_BOTH(a_reservation_checks_size_and_room_and_changes_nothing)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);
	const uint32_t most = FAMILY == WQE_MLX4 ? 16 : 63;

	ASSERT_REFUSED(queue_digest(q), reserve(q, most), 0);
	ASSERT_REFUSED(queue_digest(q), reserve(q, 0), WQE_ERR_MALFORMED);
	ASSERT_REFUSED(queue_digest(q), reserve(q, most + 1), WQE_ERR_WQE_TOO_LARGE);
	ASSERT_REFUSED(queue_digest(q), reserve(q, 0x10000001), WQE_ERR_WQE_TOO_LARGE);
	ASSERT_BAD_COMMIT(q, WQE_ERR_WQE_TOO_LARGE, .ds = most + 1);
	ASSERT_BAD_COMMIT(q, WQE_ERR_RANGE, .ds = 1, .opcode = 0x100);
	ASSERT_BAD_COMMIT(q, WQE_ERR_RANGE, .ds = 1, .opcode = 0x80000000);
	while (CALL(q, sq, sq_room))
		REQUIRE(!commit(q, &(struct wqe_mlx5_ctrl){ .ds = 1 }));
	ASSERT_REFUSED(queue_digest(q), reserve(q, 1), WQE_ERR_QUEUE_FULL);
	ASSERT_BAD_COMMIT(q, WQE_ERR_QUEUE_FULL, .ds = 1);
}

TEST(a_commit_truncates_no_field)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_RC);

	ASSERT_BAD_COMMIT(q, WQE_ERR_RANGE, .ds = 1, .opmod = 0x100);
	ASSERT_BAD_COMMIT(q, WQE_ERR_RANGE, .ds = 1, .fm_ce_se = 0x100);
	ASSERT_BAD_COMMIT(q, WQE_ERR_RANGE, .ds = 1, .stream = 0x10000);
}

TEST(nothing_may_pass_for_the_padding_of_a_shrinking_ring)
{
	struct queue *q = queue_open(WQE_MLX4, WQE_QP_RC);
	const uint8_t nop[32] = { 0x20, [7] = 2 };

	q->attr.flags = WQE_QUEUE_SHRINKING | WQE_QUEUE_SIGNAL_ALL;
	queue_start(q, 0);
	ASSERT_BAD_COMMIT(q, WQE_ERR_BAD_FLAGS, .ds = 1, .opcode = 0x20000000);
	ASSERT_REFUSED(queue_digest(q), queue_post_raw(q, nop, 32, 0), WQE_ERR_BAD_FLAGS);
}

TEST_BOTH(raw_bytes_must_be_one_whole_wqe)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);
	const uint8_t wqe[1024] = { [3] = 0x0a, [7] = 2 };

	ASSERT_REFUSED(queue_digest(q), queue_post_raw(q, NULL, 32, 0), WQE_ERR_INVALID);
	ASSERT_REFUSED(queue_digest(q), queue_post_raw(q, wqe, 0, 0), WQE_ERR_MALFORMED);
	ASSERT_REFUSED(queue_digest(q), queue_post_raw(q, wqe, 33, 0), WQE_ERR_MALFORMED);
	ASSERT_REFUSED(queue_digest(q), queue_post_raw(q, wqe, 48, 0), WQE_ERR_MALFORMED);
	ASSERT_REFUSED(queue_digest(q), queue_post_raw(q, wqe, 1024, 0), WQE_ERR_WQE_TOO_LARGE);
}

TEST_LOOP(raw_bytes_lose_their_blueflame_fields, 2)
{
	struct queue *q = queue_open(WQE_MLX4, WQE_QP_RC);
	const uint8_t wqe[16] = { 0x80, _i * 0x12, _i * 0x34, 0x0a, 0x00, 0x01, 0xc8, 0x41 };

	ck_assert_int_eq(queue_post_raw(q, wqe, sizeof(wqe), 0), 0);
	ASSERT_HEX(queue_slot(q, 0), "0000000a 00000041 00000000 00000000");
}
