// SPDX-License-Identifier: MIT
/* mlx5's completions of tag matching and of signature errors, and of the requests that send
 * nothing. */

#include "lib/fixture/completer.h"
#include "lib/fixture/local.h"

enum { RECEIVED = 0x20, NO_PACKET = 0x60, SIGNATURE_ERROR = 0xc0, ENTRY_NUMBER = 0x1234 };

static struct wqe_completion done;
static struct wqe_event event;

static void take(struct completer *c)
{
	ck_assert_int_eq(wqe_mlx5_poll_events(&c->cq.mlx5, &done, &event, 1), 1);
}

static uint8_t *produce_tag(struct completer *c, uint8_t last_byte, uint8_t kind)
{
	uint8_t *cqe = produce(c, last_byte);

	memset(cqe, 0, 63);
	be_put(cqe + 40, 4, 1 << 24 | kind << 16 | ENTRY_NUMBER);
	be_put(cqe + 44, 4, 300);
	be_put(cqe + 57, 3, QPN);
	return cqe;
}

TEST_LOOP(a_match_names_its_entry_and_uses_no_slot, 6)
{
	static const uint8_t kinds[] = { 1, 9, 10, 11, 2, 12 };
	struct completer *c = completer_open(WQE_MLX5, true);
	struct receiver *srq = receiver_open(WQE_MLX5, true, 32);
	uint8_t *cqe = produce_tag(c, _i ? RECEIVED : NO_PACKET, kinds[_i]);

	be_put(cqe, 8, 0x03000000aabbccdd);
	be_put(cqe + 8, 8, 0x0102030405060708);
	receiver_post_id(srq, 5);
	take(c);
	ck_assert_int_eq(event.kind, kinds[_i]);
	ck_assert(!done.status && done.op == WQE_OP_SEND && done.byte_len == 300);
	ck_assert_uint_eq(event.tag.entry, ENTRY_NUMBER);
	ck_assert_uint_eq(event.tag.tag, _i < 4 ? 0x0102030405060708 : 0);
	ck_assert_uint_eq(event.tag.context, _i < 4 ? 0xaabbccdd : 0);
	ck_assert_uint_eq(event.tag.header, _i < 4 ? WQE_HEADER_EAGER : 0);
	ck_assert_int_eq(receiver_retire(srq, &done), WQE_ERR_BAD_COMPLETION);

	/* Nor does a purge free one for it. */
	produce_tag(c, RECEIVED, kinds[_i]);
	ck_assert_int_eq(completer_purge(c, QPN, srq), 1);
	ck_assert_uint_eq(receiver_complete(srq, 0), 5);
}

TEST_LOOP(other_messages_are_ordinary_receives, 2)
{
	struct completer *c = completer_open(WQE_MLX5, false);
	struct receiver *srq = receiver_open(WQE_MLX5, true, 32);

	receiver_post_id(srq, 5);
	produce_tag(c, RECEIVED, 3 + _i);
	take(c);
	ck_assert_int_eq(event.kind, _i ? WQE_EVENT_TAG_NONE : WQE_EVENT_TAG_UNEXPECTED);
	ck_assert(!receiver_retire(srq, &done) && done.id == 5 && done.byte_len == 300);
}

TEST(only_a_receive_with_the_mark_is_about_tags)
{
	struct completer *c = completer_open(WQE_MLX5, false);

	produce_tag(c, 0x00, 10);
	take(c);
	ck_assert(!event.kind && !done.flags);
	produce_tag(c, RECEIVED, 10)[40] = 0;
	take(c);
	ck_assert(!event.kind && done.flags == WQE_COMPLETION_RECV);
	produce_tag(c, RECEIVED, 8);
	take(c);
	ck_assert(done.status == WQE_STATUS_GENERAL && done.flags == WQE_COMPLETION_OTHER);
	ck_assert_int_eq(wqe_mlx5_poll_events(&c->cq.mlx5, &done, &event, 1), 0);
	ck_assert_uint_eq(completer_record(c), 3);
}

TEST(a_matched_payload_in_the_cqe_is_held)
{
	struct completer *c = completer_open(WQE_MLX5, true);
	uint8_t *cqe = produce_tag(c, RECEIVED | 2 << 2, 10);

	be_put(cqe + 44, 4, 40);
	take(c);
	ck_assert(done.payload == cqe - 64 && done.payload_length == 40 && !completer_record(c));
	ck_assert_int_eq(wqe_mlx5_poll_events(&c->cq.mlx5, &done, &event, 1), 0);
	ck_assert_uint_eq(completer_record(c), 1);
}

TEST(operations_on_the_list_retire_in_order)
{
	struct completer *c = completer_open(WQE_MLX5, false);
	struct queue *q = local_open(WQE_QP_RC, 0, 0);
	struct wqe_mlx5_sq *sq = &q->sq.mlx5;

	queue_start(q, 0xffff);
	local_post(q, LOCAL(TAG_ADD, .id = 1, EXTRA(.tag.entry = 1)));
	local_post(q, LOCAL(TAG_ADD, .id = 2, .flags = WQE_SIGNALED, EXTRA(.tag.entry = 2)));
	local_post(q, LOCAL(TAG_REMOVE, .id = 3, .flags = WQE_SIGNALED, EXTRA(.tag.entry = 0)));
	local_post(q, LOCAL(TAG_REMOVE, .id = 4, .flags = WQE_SIGNALED, EXTRA(.tag.entry = 1)));
	local_post(q, LOCAL(TAG_SYNC, .id = 5, .flags = WQE_SIGNALED, EXTRA(.tag.handled = 1)));

	produce_tag(c, NO_PACKET, 7);
	take(c);
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_tag_retire(sq, &done), WQE_ERR_BAD_COMPLETION);
	be_put(produce_tag(c, NO_PACKET, 5) + 4, 2, 0x4321);
	take(c);
	ck_assert(!done.status && event.kind == WQE_EVENT_TAG_ADDED && !event.tag.too_late);
	ck_assert_uint_eq(event.tag.unexpected, 0x4321);
	ck_assert(!wqe_mlx5_tag_retire(sq, &done) && done.id == 2 && done.count == 2);
	ck_assert_uint_eq(wqe_mlx5_sq_id(sq, done.first), 1);

	for (uint32_t late = 0; late < 2; late++) {
		produce_tag(c, NO_PACKET, 6)[0] = late ? 0 : 0x80;
		take(c);
		ck_assert(!wqe_mlx5_tag_retire(sq, &done) && done.id == 3 + late);
		ck_assert_uint_eq(event.tag.too_late, late);
	}
	produce_tag(c, NO_PACKET, 7);
	take(c);
	ck_assert(!wqe_mlx5_tag_retire(sq, &done) && done.id == 5 && wqe_mlx5_sq_room(sq) == 64);
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_tag_retire(sq, &done), WQE_ERR_BAD_COMPLETION);
	/* This has the bit of a signal where a tag segment would. */
	local_post(q, LOCAL(DUMP, ENTRY(1 << 23)));
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_tag_retire(sq, &done), WQE_ERR_BAD_COMPLETION);
}

TEST(a_signature_error_tells_what_failed_where)
{
	struct completer *c = completer_open(WQE_MLX5, false);
	const struct wqe_signature_error *error = &event.signature;
	uint8_t *cqe = produce(c, SIGNATURE_ERROR);

	be_put(cqe + 16, 8, 0x1111111122222222);
	be_put(cqe + 24, 8, 0x3333333344444444);
	be_put(cqe + 32, 8, 0x28000001aabbccdd);
	be_put(cqe + 40, 8, 0x0101020304050607);
	take(c);
	ck_assert(event.kind == WQE_EVENT_SIGNATURE_ERROR && done.flags == WQE_COMPLETION_OTHER);
	ck_assert(error->expected == 0x1111111133333333 && error->actual == 0x2222222244444444);
	ck_assert(error->key == 0xaabbccdd && error->offset == 0x0101020304050607);
	ck_assert(error->failed == 0xcf && error->in_memory && !error->of_transfer);

	be_put(produce(c, SIGNATURE_ERROR) + 32, 4, 0x10000100);
	take(c);
	ck_assert(error->failed == 0x30 && !error->in_memory && error->of_transfer);
}

TEST(a_completion_names_the_operation)
{
	static const uint8_t ops[][2] = {
		{ 0x0f, WQE_OP_WAIT }, { 0x17, WQE_OP_SEND_ENABLE }, { 0x20, WQE_OP_SET_PSV },
		{ 0x23, WQE_OP_DUMP }, { 0x28, WQE_OP_TAG_SYNC },    { 0x2f, WQE_OP_COPY },
	};
	struct completer *c = completer_open(WQE_MLX5, false);

	for (size_t i = 0; i < COUNT_OF(ops); i++) {
		produce_success(c, false, QPN, 0)[56] = ops[i][0];
		ck_assert_int_eq(completer_take(c).op, ops[i][1]);
	}
}
