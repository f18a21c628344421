// SPDX-License-Identifier: MIT
/* mlx5 send queues in pages: against the model, and against the same queue in one piece. */

#include <wqe/mlx5/shared.h>
#include <wqe/verbs.h>

#include "lib/fixture/completer.h"
#include "lib/fixture/model.h"
#include "rings/scatter.h"

static const struct geometry {
	uint32_t depth, page_size, offset;
} geometries[] = {
	{ 128, 4096, 0 },   /* as Linux allocates it */
	{ 128, 4096, 256 }, /* behind a short receive queue */
	{ 64, 4096, 4032 }, /* the first page holds one block */
	{ 64, 1024, 64 },   /* the last does */
	{ 32, 64, 0 },	    /* every block is a page */
	{ 32, 256, 128 },   /* a WQE crosses several ends */
	{ 32, 4096, 1024 }, /* all within one page */
};

enum { GEOMETRIES = COUNT_OF(geometries) };

static const struct setup kinds[] = {
	{ .type = WQE_QP_RC },
	{ .type = WQE_QP_RC, .max_wr = 11 },
	{ .type = WQE_QP_RC, .flags = WQE_QUEUE_SIGNATURE | WQE_QUEUE_SIGNAL_ALL },
	{ .type = WQE_QP_XRC },
	{ .type = WQE_QP_DCI },
	{ .type = WQE_QP_UD },
	{ .type = WQE_QP_RAW, .link = WQE_LINK_ETHERNET, .inline_header = 18 },
};

static struct queue *flat_queue(struct setup setup, const struct geometry *geometry)
{
	setup.family = WQE_MLX5;
	setup.depth = geometry->depth;
	setup.stride = 64;
	return queue_new(&setup);
}

/* Moves the ring of a queue that has not started into pages. */
static struct scatter *move_to_pages(struct queue *q, const struct geometry *geometry)
{
	struct scatter *s = scatter_new(q->attr.depth * 64, geometry->page_size, geometry->offset);

	q->memory = s->memory;
	q->size = s->size;
	q->attr.ring = NULL;
	q->attr.pages = s->pages;
	q->attr.page_size = s->page_size;
	q->attr.page_offset = s->offset;
	return s;
}

static struct model *paged_model(struct setup setup, const struct geometry *geometry, int nth_start)
{
	struct queue *q = flat_queue(setup, geometry);

	move_to_pages(q, geometry);
	q->attr.record = q->memory + q->size - 8;
	return model_start(q, start_index(q, nth_start));
}

TEST_LOOP(laps_of_mixed_work_match_the_model, GEOMETRIES *COUNT_OF(kinds))
{
	struct model *m = paged_model(kinds[_i / GEOMETRIES], &geometries[_i % GEOMETRIES], _i);
	uint64_t seed = _i;

	queue_force_simd(m->q, _i / STARTS % INSTRUCTION_SETS);
	for (int step = 0; step < 1500; step++)
		model_step(m, &seed);
	ck_assert_uint_gt(m->head - m->q->attr.index, 4 * m->q->attr.depth);
}

TEST_LOOP(a_lone_wqe_goes_by_blueflame_from_every_block, GEOMETRIES)
{
	struct model *m = paged_model(kinds[0], &geometries[_i], _i);
	uint64_t seed = _i;
	struct request r;

	request_plain(&r, m->q, WQE_OP_SEND)->num_sge = 0;
	/* Three blocks and four make an odd number, so each size comes to start everywhere. */
	for (uint32_t i = 0; i < 2 * m->q->attr.depth; i++) {
		request_inline(&r, &seed, i % 2 ? 150 : 230, 1);
		REQUIRE(!model_post(m, &r.wr) && model_ring(m, false));
		model_complete(m, 1);
	}
}

TEST_LOOP(a_doorbell_that_fails_in_any_page_can_be_repeated, 3)
{
	struct model *m = paged_model(kinds[0], &geometries[4], 0);
	uint64_t seed = 1;
	struct request r;

	request_plain(&r, m->q, WQE_OP_SEND)->num_sge = 0;
	request_inline(&r, &seed, 150, 1);
	REQUIRE(!model_post(m, &r.wr));
	m->q->log.failing_write = 1 + _i;
	m->q->log.cause = 5;
	ck_assert_int_eq(queue_ring(m->q, false), WQE_ERR_REGISTER);
	ck_assert_uint_eq(m->q->log.writes, 1 + _i);
	m->q->log.failing_write = 0;
	ck_assert(model_ring(m, false));
}

TEST_LOOP(a_wqe_from_segments_may_be_shorter_than_was_reserved, 2 * GEOMETRIES)
{
	struct model *m = paged_model(kinds[_i % 2 * 2], &geometries[_i / 2], _i);
	struct wqe_mlx5_sq *sq = &m->q->sq.mlx5;
	struct request r, invalidate;
	uint64_t seed = _i;

	request_plain(&r, m->q, WQE_OP_WRITE)->num_sge = 0;
	for (uint32_t length = 1; length < 970; length += 3) {
		const struct wqe_mlx5_ctrl ctrl = { .opcode = 0x08,
						    .ds = 2 + wqe_mlx5_inline_size(length) / 16 };
		struct wqe_mlx5_cursor cursor;

		if (length % 5 == 0)
			REQUIRE(!model_post(m, request_plain(&invalidate, m->q, WQE_OP_LOCAL_INV)));
		request_inline(&r, &seed, length, 3);
		r.wr.id = length;
		REQUIRE(!wqe_mlx5_reserve(sq, length % 2 ? ctrl.ds : 63, &cursor));
		wqe_set_raddr(wqe_mlx5_next(&cursor), &r.wr.remote);
		wqe_mlx5_set_inline(&cursor, r.pieces, 3);
		REQUIRE(!wqe_mlx5_commit(sq, &ctrl, length));
		model_posted(m, &r.wr);
		model_complete(m, 2);
	}
}

TEST_LOOP(a_reset_starts_at_the_first_page_again, GEOMETRIES)
{
	struct model *m = paged_model(kinds[0], &geometries[_i], 0);
	struct request r;

	request_plain(&r, m->q, WQE_OP_WRITE);
	for (uint32_t i = 1; i < m->q->attr.depth; i++)
		REQUIRE(!model_post(m, &r.wr));
	wqe_mlx5_sq_reset(&m->q->sq.mlx5);
	m->head = m->tail = m->requests = m->retired = m->unrung = 0;
	r.wr.remote.addr++;
	ck_assert_int_eq(model_post(m, &r.wr), 0);
}

/* ---- What the model does not post, against a ring in one piece ---- */

struct twins {
	struct queue *flat, *paged;
	struct scatter *scatter;
};

static struct twins twins_open(struct setup setup, const struct geometry *geometry, uint32_t caps)
{
	struct twins t = { flat_queue(setup, geometry), flat_queue(setup, geometry), NULL };

	t.scatter = move_to_pages(t.paged, geometry);
	t.flat->attr.caps = t.paged->attr.caps = caps;
	queue_start(t.flat, 0 - 2 * geometry->depth);
	queue_start(t.paged, 0 - 2 * geometry->depth);
	return t;
}

/* Rings both, and compares them. Then both retire up to the WQE at `counter`. */
static void twins_finish(const struct twins *t, uint32_t counter)
{
	struct wqe_completion flat = { .qpn = QPN, .wqe_index = (uint16_t)counter }, paged = flat;

	REQUIRE(!queue_ring(t->flat, false) && !queue_ring(t->paged, false));
	scatter_compare(t->scatter, t->flat->attr.ring);
	REQUIRE(t->flat->log.length == t->paged->log.length);
	REQUIRE(memcmp(t->flat->log.data, t->paged->log.data, t->flat->log.length) == 0);
	REQUIRE(!queue_retire(t->flat, &flat) && !queue_retire(t->paged, &paged));
	REQUIRE(flat.id == paged.id && flat.count == paged.count);
}

/* The counter of the newest WQE, given that of an earlier one. */
static uint32_t newest_after(const struct queue *q, uint32_t counter)
{
	for (;;) {
		const uint32_t next = counter + (queue_slot(q, counter)[7] + 3) / 4;

		if (next == wqe_mlx5_sq_index(&q->sq.mlx5))
			return counter;
		counter = next;
	}
}

TEST_LOOP(bursts_of_frames_give_the_same_bytes, 4 * GEOMETRIES)
{
	const struct setup setup = { .type = WQE_QP_RAW,
				     .link = WQE_LINK_ETHERNET,
				     .flags = _i & 1 ? WQE_QUEUE_SIGNATURE : 0 };
	const struct twins t = twins_open(setup, &geometries[_i / 4],
					  WQE_CAP_CSUM | (_i & 2 ? WQE_CAP_MULTI_PACKET : 0));
	struct wqe_frame frames[40];
	uint64_t seed = _i;
	uint8_t data[256];

	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (uint8_t)i;
	for (uint32_t round = 0; round < 200; round++) {
		const uint32_t start = wqe_mlx5_sq_index(&t.flat->sq.mlx5);
		const struct wqe_frames burst = { .frames = frames,
						  .count =
							  1 + random_below(&seed, COUNT_OF(frames)),
						  .inline_max = round % 3 ? 0 : 100,
						  .first_id = 100 * round,
						  .last_flags = WQE_SIGNALED };
		int taken;

		for (uint32_t i = 0; i < burst.count; i++)
			frames[i] = (struct wqe_frame){
				.sge = { 0x1000 * i + round, 60 + random_below(&seed, 100), 7 },
				.data = data + i,
				.flags = random_below(&seed, 12) ? WQE_CSUM : 0
			};
		taken = wqe_mlx5_send_frames(&t.flat->sq.mlx5, &burst);
		REQUIRE(taken > 0 && wqe_mlx5_send_frames(&t.paged->sq.mlx5, &burst) == taken);
		twins_finish(&t, newest_after(t.flat, start));
	}
}

TEST_LOOP(a_sequence_gives_the_same_bytes, GEOMETRIES)
{
	const struct twins t = twins_open(kinds[0], &geometries[_i], 0);
	struct request r;
	const struct wqe_wr wrs[] = {
		{ .op = WQE_OP_LOCAL_INV, .id = 1, .invalidate_rkey = 0x1234 },
		{ .op = WQE_OP_BIND_MW,
		  .id = 2,
		  .bind = request_plain(&r, t.flat, WQE_OP_BIND_MW)->bind },
		{ .op = WQE_OP_NOP, .id = 3 },
	};

	for (uint32_t round = 0; round < 100; round++) {
		const uint32_t start = wqe_mlx5_sq_index(&t.flat->sq.mlx5), count = 2 + round % 2;

		REQUIRE(!wqe_mlx5_post_sequence(&t.flat->sq.mlx5, wrs, count));
		REQUIRE(!wqe_mlx5_post_sequence(&t.paged->sq.mlx5, wrs, count));
		twins_finish(&t, newest_after(t.flat, start));
	}
}

TEST_LOOP(operations_on_tags_retire_across_pages, GEOMETRIES)
{
	struct queue *q = twins_open(kinds[0], &geometries[_i], WQE_CAP_TAGS).paged;
	const struct wqe_extra extra = { 0 };
	struct wqe_wr wr = { .op = WQE_OP_TAG_SYNC, .extra = &extra };

	for (uint32_t round = 0; round < 100; round++) {
		struct wqe_completion done = { .op = WQE_OP_TAG_SYNC,
					       .flags = WQE_COMPLETION_OTHER };

		for (int i = 0; i < 7; i++) {
			wr.flags = i == 6 ? WQE_SIGNALED : 0;
			wr.id++;
			REQUIRE(!queue_post(q, &wr));
		}
		REQUIRE(!wqe_mlx5_tag_retire(&q->sq.mlx5, &done));
		REQUIRE(done.id == wr.id && done.count == 7);
	}
}

TEST_LOOP(a_read_in_the_cqe_reaches_entries_in_any_page, GEOMETRIES)
{
	struct model *m = paged_model(kinds[0], &geometries[_i], _i);
	uint8_t payload[27], buffers[27];
	uint64_t seed = _i;
	struct request r;

	/* Three blocks, so that it comes to start everywhere */
	request_plain(&r, m->q, WQE_OP_READ)->num_sge = 9;
	for (size_t i = 0; i < 9; i++)
		r.sg[i] = (struct wqe_sge){ (uintptr_t)&buffers[3 * i], 3, 7 };
	for (uint32_t i = 0; i < m->q->attr.depth; i++) {
		struct wqe_completion done = { .wqe_index = (uint16_t)m->head,
					       .payload = payload,
					       .payload_length = sizeof(payload) };

		random_fill(&seed, payload, sizeof(payload));
		REQUIRE(!model_post(m, &r.wr));
		REQUIRE(!wqe_mlx5_deliver(NULL, &m->q->sq.mlx5, NULL, NULL, &done));
		REQUIRE(memcmp(buffers, payload, sizeof(payload)) == 0);
		model_complete(m, 1);
	}
}

/* ---- Refusals ---- */

#define ASSERT_BAD_ATTR(change, error) \
	ASSERT_BAD_INIT(&q->attr, change, queue_digest(q), queue_init(q), error)

TEST(a_bad_list_of_pages_is_refused)
{
	struct queue *q = flat_queue(kinds[0], &geometries[1]);
	void *const ring = q->attr.ring;
	struct scatter *s;

	ASSERT_BAD_ATTR(q->attr.page_offset = 64, WQE_ERR_INVALID);
	s = move_to_pages(q, &geometries[1]);
	ASSERT_BAD_ATTR(q->attr.ring = ring, WQE_ERR_INVALID);
	ASSERT_BAD_ATTR(q->attr.page_size = 0, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(q->attr.page_size = 4096 + 64, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR((q->attr.page_size = 32, q->attr.page_offset = 0), WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(q->attr.page_offset = 4096, WQE_ERR_GEOMETRY);
	ASSERT_BAD_ATTR(q->attr.page_offset = 32, WQE_ERR_MISALIGNED);
	ASSERT_BAD_ATTR(q->attr.reserved_end[0] = 1, WQE_ERR_RESERVED);

	/* Only the offset makes the ring reach a third page. */
	s->pages[2] = (uint8_t *)s->pages[2] + 16;
	ASSERT_REFUSED(queue_digest(q), queue_init(q), WQE_ERR_MISALIGNED);
	s->pages[2] = NULL;
	ASSERT_REFUSED(queue_digest(q), queue_init(q), WQE_ERR_INVALID);
	q->attr.page_offset = 0;
	ck_assert_int_eq(queue_init(q), 0);
}

TEST(pages_beside_a_ring_are_ignored_as_in_release_0_1)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_RC);

	q->attr.pages = (void *[]){ NULL };
	queue_start(q, 0);
	ck_assert_int_eq(queue_post(q, &(struct wqe_wr){ .op = WQE_OP_SEND }), 0);
	ASSERT_HEX(q->attr.ring, "0000000a 12340801");
}

TEST(an_mlx4_ring_cannot_start_within_a_page)
{
	struct queue *q = queue_new(&(struct setup){
		.family = WQE_MLX4, .depth = 64, .stride = 64, .page_size = 1024 });

	ASSERT_BAD_ATTR(q->attr.page_offset = 64, WQE_ERR_UNSUPPORTED);
}

TEST(a_shared_queue_takes_no_pages)
{
	struct queue *q = flat_queue(kinds[0], &geometries[0]);
	const struct completer *c = completer_open(WQE_MLX5, false);
	const size_t size = wqe_mlx5_shared_size(q->attr.depth);
	struct wqe_mlx5_shared *shared = test_alloc(size);

	ck_assert_int_eq(wqe_mlx5_shared_init(shared, size, &q->attr, &c->cq.mlx5, NULL), 0);
	move_to_pages(q, &geometries[0]);
	ASSERT_REFUSED(digest_of(0, shared, size),
		       wqe_mlx5_shared_init(shared, size, &q->attr, &c->cq.mlx5, NULL),
		       WQE_ERR_UNSUPPORTED);
}
