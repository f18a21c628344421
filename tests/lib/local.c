// SPDX-License-Identifier: MIT
/* mlx5's fence and completion modes, its waits, DUMP, copy and tags, and sequences of them. */

#include "lib/fixture/local.h"

enum { MODES = 11 }; /* the control segment's byte */

static const struct {
	uint32_t flags;
	uint8_t alone, after_umr;
} modes[] = {
	{ 0, 0x00, 0x20 },
	{ WQE_FENCE_SMALL, 0x20, 0x20 },
	{ WQE_FENCE_READS, 0x40, 0x80 },
	{ WQE_FENCE_SMALL | WQE_FENCE_READS, 0x80, 0x80 },
	{ WQE_FENCE | WQE_FENCE_SMALL, 0x80, 0x80 },
	{ WQE_FENCE | WQE_FENCE_READS | WQE_SOLICITED, 0x82, 0x82 },
	{ WQE_FENCE_STRONG, 0x60, 0x60 },
	{ WQE_FENCE_STRONG | WQE_FENCE | WQE_FENCE_SMALL | WQE_FENCE_READS, 0x60, 0x60 },
	{ WQE_FIRST_ERROR, 0x04, 0x24 },
	{ WQE_FIRST_ERROR | WQE_SIGNALED, 0x08, 0x28 },
	{ WQE_RAISE_EVENT, 0x0c, 0x2c },
	{ WQE_RAISE_EVENT | WQE_FIRST_ERROR | WQE_SIGNALED | WQE_FENCE_READS, 0x4c, 0x8c },
};

TEST_LOOP(flags_combine_into_the_adapters_numbers, COUNT_OF(modes))
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0), *raw = local_open(WQE_QP_RAW, 0, 0);
	const struct wqe_burst_item item = { .sge.length = 8 };
	const uint32_t flags = modes[_i].flags;

	REQUIRE(!wqe_mlx5_write(&q->sq.mlx5, wqe_buffer(1, 2, 3), wqe_remote_at(4, 5), 0, flags));
	REQUIRE(!queue_burst(q, &(struct wqe_burst){ .count = 1, .items = &item, .flags = flags }));
	local_post(q, LOCAL(READ, .flags = flags, ENTRY(8)));
	local_post(q, LOCAL(NOP, .flags = flags));
	local_post(q, LOCAL(LOCAL_INV, .flags = flags));
	for (uint32_t i = 0; i < 5; i++)
		ck_assert_uint_eq(queue_slot(q, i)[MODES], modes[_i].alone);
	ck_assert_uint_eq(local_post(q, LOCAL(SEND, .flags = flags))[MODES], modes[_i].after_umr);
	ck_assert_uint_eq(local_post(raw, LOCAL(SEND, .flags = flags, ENTRY(60)))[MODES],
			  modes[_i].alone);
}

TEST(a_queue_that_signals_everything_raises_no_event_unasked)
{
	struct queue *q = local_open(WQE_QP_RC, WQE_QUEUE_SIGNAL_ALL, 0);

	ck_assert_uint_eq(local_post(q, LOCAL(SEND, .flags = WQE_FIRST_ERROR))[MODES], 0x08);
	ck_assert_uint_eq(local_post(q, LOCAL(NOP, .flags = WQE_FIRST_ERROR))[MODES], 0x08);
	ck_assert_uint_eq(local_post(q, LOCAL(NOP, .flags = WQE_RAISE_EVENT))[MODES], 0x0c);
}

TEST_LOOP(waits_have_their_bytes, 2)
{
	struct queue *q = local_open(_i ? WQE_QP_RAW : WQE_QP_RC, 0, 0);

	ASSERT_HEX(local_post(q, LOCAL(WAIT, EXTRA(.point = { 0xabcdef, 0x01020304 }))),
		   "0000000f 12340802 00000000 00000000 00000000 00000000 00020304 00abcdef eeee");
	ASSERT_HEX(local_post(q, LOCAL(SEND_ENABLE, EXTRA(.point = { 0xabcdef, 0x01020304 }))),
		   "00000117 12340802 00000000 00000000 00000000 00000000 00000304 00abcdef eeee");
	ASSERT_HEX(local_post(q, LOCAL(WAIT_TIME, .flags = WQE_FIRST_ERROR,
				       EXTRA(.time = { 0x6b000000112233, WQE_REAL_TIME_MASK }))),
		   "0200020f 12340803 00000004 00000000 00000005 00000000 00000000 00000000"
		   "006b0000 00112233 00000007 ffffffff eeee");
}

TEST(a_dump_on_dc_has_no_address_vector)
{
	struct queue *q = local_open(WQE_QP_DCI, 0, 0);

	ASSERT_HEX(local_post(q, LOCAL(DUMP, .flags = WQE_SIGNALED, .imm = 0x7700, ENTRY(1))),
		   "00000023 12340802 00000008 00007700 00000001 21222324 11121314 15161718 eeee");
}

TEST(each_needs_its_capability)
{
	const struct wqe_extra extra = { .time.mask = 1 };
	const struct {
		enum wqe_op op;
		uint32_t cap;
	} needs[] = {
		{ WQE_OP_WAIT, WQE_CAP_CROSS_CHANNEL },
		{ WQE_OP_SEND_ENABLE, WQE_CAP_CROSS_CHANNEL },
		{ WQE_OP_WAIT_TIME, WQE_CAP_WAIT_TIME },
		{ WQE_OP_COPY, WQE_CAP_COPY },
		{ WQE_OP_SET_PSV, WQE_CAP_BLOCK_SIGNATURE },
		{ WQE_OP_TAG_ADD, WQE_CAP_TAGS },
		{ WQE_OP_TAG_REMOVE, WQE_CAP_TAGS },
		{ WQE_OP_TAG_SYNC, WQE_CAP_TAGS },
	};

	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		struct wqe_wr wr = { .op = needs[i].op, ENTRY(8), .extra = &extra };
		struct queue *q = local_open(WQE_QP_RC, 0, needs[i].cap);

		wr.num_sge = wr.op == WQE_OP_COPY;
		REFUSED(UNSUPPORTED, &wr);
		q = local_open(WQE_QP_RC, 0, ~needs[i].cap);
		local_post(q, &wr);
		wr.extra = NULL;
		REFUSED(INVALID, &wr);
	}
}

TEST(bad_operands_are_refused)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);
	const struct wqe_sge two[2] = { { .length = 1 }, { .length = 1 } };
	const struct wqe_piece piece = { "x", 1 };

	REFUSED(RANGE, LOCAL(WAIT, EXTRA(.point.number = 1 << 24)));
	REFUSED(RANGE, LOCAL(SEND_ENABLE, EXTRA(.point.number = 1 << 24)));
	REFUSED(TOO_MANY_SGE, LOCAL(WAIT, ENTRY(1), EXTRA(.point.number = 1)));
	REFUSED(BAD_FLAGS, LOCAL(WAIT, .flags = WQE_CSUM, EXTRA(.point.number = 1)));
	REFUSED(INVALID, LOCAL(WAIT_TIME, EXTRA(.time.mask = 0)));
	REFUSED(INVALID, LOCAL(WAIT_TIME, EXTRA(.time.mask = 8000000000)));

	REFUSED(INVALID, LOCAL(DUMP, .num_sge = 0));
	REFUSED(INVALID, LOCAL(DUMP, .num_sge = 1));
	REFUSED(INVALID, LOCAL(DUMP, ENTRY(0)));
	REFUSED(RANGE, LOCAL(DUMP, ENTRY(1U << 31)));
	REFUSED(TOO_MANY_SGE, LOCAL(DUMP, .sg = two, .num_sge = 2));
	REFUSED(BAD_INLINE, LOCAL(DUMP, .pieces = &piece, .num_pieces = 1));
	REFUSED(RESERVED, LOCAL(DUMP, ENTRY(1), .reserved[1] = 1));

	REFUSED(INVALID, LOCAL(COPY, ENTRY(0), EXTRA(.copy.lkey = 1)));
	REFUSED(MESSAGE_TOO_LARGE, LOCAL(COPY, ENTRY((1U << 31) + 1), EXTRA(.copy.lkey = 1)));
	REFUSED(MISALIGNED, LOCAL(COPY, ENTRY(1), EXTRA(.copy.scratch_addr = 32)));

	REFUSED(RANGE, LOCAL(SET_PSV, EXTRA(.psv.number = 1 << 24)));
	REFUSED(RANGE, LOCAL(TAG_ADD, EXTRA(.tag.entry = 1 << 16)));
	REFUSED(RANGE, LOCAL(TAG_REMOVE, EXTRA(.tag.entry = 1 << 16)));
	REFUSED(RANGE, LOCAL(TAG_ADD, ENTRY(1U << 31), EXTRA(.tag.entry = 1)));
	REFUSED(TOO_MANY_SGE, LOCAL(TAG_REMOVE, ENTRY(1), EXTRA(.tag.entry = 1)));
	REFUSED(BAD_FLAGS, LOCAL(TAG_SYNC, .flags = WQE_FENCE, EXTRA(.tag.entry = 1)));
}

TEST(a_copy_keeps_to_the_devices_limit)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);

	q->attr.max_copy = (1ULL << 31) + 1;
	ck_assert_int_eq(queue_init(q), WQE_ERR_RANGE);
	q->attr.max_copy = 4096;
	queue_start(q, 0);
	REFUSED(MESSAGE_TOO_LARGE, LOCAL(COPY, ENTRY(4097), EXTRA(.copy.lkey = 1)));
	local_post(q, LOCAL(COPY, ENTRY(4096), EXTRA(.copy.lkey = 1)));
}

TEST(tags_are_signalled_only_in_their_own_segment)
{
	struct queue *q = local_open(WQE_QP_RC, WQE_QUEUE_SIGNAL_ALL, 0);

	ASSERT_HEX(local_post(q, LOCAL(TAG_SYNC, EXTRA(.tag = { 1, 2, 3, 4, false }))),
		   "00000028 12340803 00000000 00000000 00800000 00000000 00000000 00000000"
		   "00000000 00000000 00000000 00000000 eeee");
}

TEST(a_sequence_is_posted_whole_or_not_at_all)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);
	struct wqe_mlx5_sq *sq = &q->sq.mlx5;
	struct wqe_wr wrs[65];

	for (uint32_t i = 0; i < COUNT_OF(wrs); i++)
		wrs[i] = (struct wqe_wr){ .op = WQE_OP_LOCAL_INV, .id = i, .invalidate_rkey = i };
#define SEQUENCE_GIVES(wrs, count, error) \
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_post_sequence(sq, wrs, count), error)
	SEQUENCE_GIVES(NULL, 0, 0);
	SEQUENCE_GIVES(NULL, 1, WQE_ERR_INVALID);
	SEQUENCE_GIVES(wrs, 65, WQE_ERR_GEOMETRY);
	SEQUENCE_GIVES(wrs, 33, WQE_ERR_GEOMETRY);
	wrs[2].op = WQE_OP_SEND;
	SEQUENCE_GIVES(wrs, 3, WQE_ERR_BAD_OPCODE);
	wrs[2].op = WQE_OP_BIND_MW;
	SEQUENCE_GIVES(wrs, 3, WQE_ERR_INVALID);
	wrs[2].op = WQE_OP_NOP;

	ck_assert_int_eq(wqe_mlx5_post_sequence(sq, wrs, 31), 0);
	ck_assert_uint_eq(wqe_mlx5_sq_index(sq), 61);
	ASSERT_HEX(queue_slot(q, 59), "00003b25 12340808 00000020 0000001e");
	ck_assert_uint_eq(wqe_mlx5_sq_id(sq, 30), 30);
	SEQUENCE_GIVES(wrs, 2, WQE_ERR_QUEUE_FULL);
	ck_assert_int_eq(wqe_mlx5_post_sequence(sq, wrs + 1, 2), 0);

	q->attr.max_wr = 3;
	queue_start(q, 0);
	local_post(q, wrs);
	SEQUENCE_GIVES(wrs, 3, WQE_ERR_QUEUE_FULL);
	q->attr.max_wqe_size = 64;
	queue_start(q, 0);
	SEQUENCE_GIVES(wrs + 2, 2, WQE_ERR_WQE_TOO_LARGE);
}
