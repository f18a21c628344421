// SPDX-License-Identifier: MIT
/* mlx5 receive queues, SRQs and CQs in pages do what they do in one piece, byte for byte. */

#include <wqe/mlx5/shared.h>

#include "lib/fixture/completer.h"
#include "receive/port.h"
#include "rings/scatter.h"

static struct scatter *move_rq_to_pages(struct wqe_rq_attr *attr, uint32_t page_size)
{
	struct scatter *s = scatter_new(attr->depth * attr->stride, page_size, 0);

	scatter_load(s, attr->ring);
	attr->ring = s->pages;
	attr->page_size = page_size;
	return s;
}

static struct scatter *move_cq_to_pages(struct wqe_cq_attr *attr, uint32_t page_size)
{
	struct scatter *s = scatter_new(attr->depth * attr->entry_size, page_size, 0);

	scatter_load(s, attr->ring);
	attr->ring = s->pages;
	attr->page_size = page_size;
	return s;
}

/* ---- Posting and retiring ---- */

enum { PLAIN, SIGNED, SHARED, KINDS };

struct receivers {
	struct receiver *flat, *paged;
	uint32_t outstanding[16]; /* as a CQE names them */
	uint32_t count, posted;
	uint64_t seed;
};

static int post_batch(struct receiver *r, const struct wqe_sge *sg, const uint64_t *ids,
		      uint32_t count)
{
	return r->shared ? wqe_mlx5_srq_recv_many(&r->srq.mlx5, sg, ids, count) :
			   wqe_mlx5_recv_many(&r->rq.mlx5, sg, ids, count);
}

/* An SRQ's CQE names the slot that holds the receive. */
static uint32_t name_of(const struct receiver *r, uint32_t number)
{
	uint32_t slot = 0;

	while (r->shared && r->ids[slot] != number)
		REQUIRE(++slot < r->attr.depth);
	return r->shared ? slot : number;
}

static void post_on_both(struct receivers *t)
{
	const bool batch = random_below(&t->seed, 2);
	const uint32_t count = batch ? 1 + random_below(&t->seed, 8) : 1;
	struct wqe_sge sg[8];
	const struct wqe_wr wr = {
		.op = WQE_OP_RECV, .id = t->posted, .sg = sg, .num_sge = random_below(&t->seed, 4)
	};
	uint64_t ids[8];
	int error;

	for (uint32_t i = 0; i < 8; i++) {
		sg[i] = (struct wqe_sge){ random_next(&t->seed), random_below(&t->seed, 30), i };
		ids[i] = (uint32_t)(t->posted + i);
	}
	error = batch ? post_batch(t->flat, sg, ids, count) : receiver_post(t->flat, &wr);
	REQUIRE(error ==
		(batch ? post_batch(t->paged, sg, ids, count) : receiver_post(t->paged, &wr)));
	for (uint32_t i = 0; !error && i < count; i++)
		t->outstanding[t->count++] = name_of(t->flat, t->posted++);
}

static void complete_on_both(struct receivers *t)
{
	uint32_t *chosen = &t->outstanding[random_below(&t->seed, t->count)];

	REQUIRE(receiver_complete(t->flat, *chosen) == receiver_complete(t->paged, *chosen));
	*chosen = t->outstanding[--t->count];
}

TEST_LOOP(receives_give_the_same_bytes_and_ids, KINDS * 4)
{
	static const uint32_t strides[] = { 32, 64, 32, 128 },
			      page_sizes[] = { 128, 64, 4096, 512 };
	const uint32_t kind = _i / 4, stride = strides[_i % 4] >> (kind == PLAIN);
	struct receivers t = { .flat = receiver_new(WQE_MLX5, kind == SHARED, stride),
			       .paged = receiver_new(WQE_MLX5, kind == SHARED, stride),
			       .posted = 0U - 200,
			       .seed = _i };
	const struct scatter *s = move_rq_to_pages(&t.paged->attr, page_sizes[_i % 4]);

	t.flat->attr.flags = t.paged->attr.flags = kind == SIGNED ? WQE_QUEUE_SIGNATURE : 0;
	t.flat->attr.index = t.paged->attr.index = t.posted;
	memset(t.flat->ids, FILL, sizeof(t.flat->ids));
	REQUIRE(!receiver_init(t.flat) && !receiver_init(t.paged));
	for (int step = 0; step < 3000; step++) {
		if (t.count && random_below(&t.seed, 3))
			complete_on_both(&t);
		else
			post_on_both(&t);
		receiver_ring(t.flat);
		receiver_ring(t.paged);
		scatter_compare(s, t.flat->attr.ring);
		REQUIRE(be_get(t.flat->attr.record, 4) == be_get(t.paged->attr.record, 4));
		REQUIRE(receiver_room(t.flat) == receiver_room(t.paged));
	}
	ck_assert(t.posted > 200 && t.posted < 1U << 31);
}

TEST(an_srq_in_pages_retires_only_what_is_outstanding)
{
	struct receiver *r = receiver_new(WQE_MLX5, true, 32);
	static const uint16_t wrong[] = { 0, 2, 16 + 1, 0xffff };

	move_rq_to_pages(&r->attr, 64);
	REQUIRE(!receiver_init(r));
	receiver_post_id(r, 10);
	receiver_post_id(r, 11);
	ck_assert_uint_eq(receiver_complete(r, 0), 10);
	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		struct wqe_completion done = { .flags = WQE_COMPLETION_RECV,
					       .wqe_index = wrong[i] };

		ASSERT_REFUSED(receiver_digest(r), receiver_retire(r, &done),
			       WQE_ERR_BAD_COMPLETION);
	}
}

/* ---- Polling and purging ---- */

/* All that any poll gives. */
struct polled {
	int count;
	union {
		struct wqe_completion done[PORT_DEPTH];
		struct wqe_result results[PORT_DEPTH];
		struct wqe_packet packets[PORT_DEPTH];
	};
	struct wqe_packet_info infos[PORT_DEPTH];
};

enum { POLL, POLL_PACKETS, POLL_RETIRE, BURST, BURST_WITH_INFOS, WAYS };

static void poll_by(struct port *p, uint32_t way, uint32_t most, struct polled *got)
{
	memset(got, 0, sizeof(*got));
	if (way == POLL)
		got->count = wqe_mlx5_poll_many(&p->cq, got->done, most);
	else if (way == POLL_PACKETS)
		got->count = wqe_mlx5_poll_packets(&p->cq, got->done, got->infos, most);
	else if (way == POLL_RETIRE)
		got->count = wqe_mlx5_poll_retire(&p->cq, NULL, &p->rq, NULL, got->results, most);
	else
		got->count = wqe_mlx5_recv_burst(&p->cq, &p->rq, got->packets,
						 way == BURST ? NULL : got->infos, most, NULL);
	for (int i = 0; way <= POLL_PACKETS && i < got->count; i++)
		REQUIRE(!wqe_mlx5_rq_retire(&p->rq, &got->done[i]));
	port_fill(p);
}

static void compare_polls(uint32_t way, const struct polled *flat, const struct polled *paged)
{
	REQUIRE(flat->count == paged->count);
	REQUIRE(memcmp((const uint8_t *)flat->infos, (const uint8_t *)paged->infos,
		       sizeof(flat->infos)) == 0);
	for (int i = 0; i < flat->count; i++) {
		const struct wqe_completion *a = &flat->done[i], *b = &paged->done[i];
		const struct wqe_result *c = &flat->results[i], *d = &paged->results[i];

		if (way <= POLL_PACKETS)
			REQUIRE(a->id == b->id && a->byte_len == b->byte_len &&
				a->offset == b->offset && a->flags == b->flags &&
				a->timestamp == b->timestamp);
		else if (way == POLL_RETIRE)
			REQUIRE(c->id == d->id && c->byte_len == d->byte_len && c->imm == d->imm &&
				c->flags == d->flags);
		else
			REQUIRE(memcmp(&flat->packets[i], &paged->packets[i],
				       sizeof(struct wqe_packet)) == 0);
	}
}

/* Returns how many sends it completed among the receives. */
static int complete_some(struct port *p, bool with_sends)
{
	int sends = 0;

	for (; with_sends && sends < 3 && port_room(p); sends++) {
		port_complete_send(p);
		port_receive_mix(p, random_below(&p->seed, port_room(p) / 2 + 1));
	}
	port_receive_mix(p, random_below(&p->seed, port_room(p) + 1));
	return sends;
}

/* In each compression, striding or not, with both sizes of entry and three of page. */
TEST_LOOP(every_poll_and_the_purge_give_the_same, 3 * 2 * 2 * 3)
{
	static const uint32_t page_sizes[] = { 128, 1024, 4096 };
	const bool striding = _i / 3 % 2, doubled = _i / 6 % 2;
	const struct wqe_recv_mode mode = { .compression = _i % 3,
					    .log_stride_size = striding ? 7 : 0,
					    .log_strides = striding ? 5 : 0 };
	struct port *flat = port_new(WQE_MLX5, mode, doubled),
		    *paged = port_new(WQE_MLX5, mode, doubled);
	struct scatter *cq = move_cq_to_pages(&paged->cq_attr, page_sizes[_i / 12]);
	const struct scatter *rq = move_rq_to_pages(&paged->rq_attr, page_sizes[_i / 12]);
	struct polled *got = test_alloc(2 * sizeof(*got));

	if (cq->page_size == 1024)
		scatter_guard(cq);
	port_start(flat, 0U - 1001);
	port_start(paged, 0U - 1001);
	port_fill(flat);
	port_fill(paged);
	for (int round = 0; round < 200; round++) {
		const uint32_t way = random_below(&flat->seed, WAYS);
		const uint32_t most = random_below(&flat->seed, PORT_DEPTH + 1);
		uint32_t due;
		int sends;

		scatter_compare(cq, flat->cq_attr.ring);
		scatter_compare(rq, flat->rq_attr.ring);
		sends = complete_some(flat, round % 4 == 3);
		scatter_load(cq, flat->cq_attr.ring);
		if (sends) {
			REQUIRE(wqe_mlx5_cq_purge(&flat->cq, PORT_SENDER, NULL) == sends);
			REQUIRE(wqe_mlx5_cq_purge(&paged->cq, PORT_SENDER, NULL) == sends);
		}
		poll_by(flat, way, most, &got[0]);
		poll_by(paged, way, most, &got[1]);
		compare_polls(way, &got[0], &got[1]);
		due = flat->due_head - flat->due_tail;
		REQUIRE(got[1].count == (int)(due < most ? due : most));
		flat->due_tail += got[1].count;
		REQUIRE(memcmp(flat->records, paged->records, sizeof(flat->records)) == 0);
	}
	ck_assert_uint_lt(flat->produced, 1U << 31);
}

TEST(payload_is_found_in_its_page_and_held)
{
	struct completer *c = completer_new(WQE_MLX5, true);
	void *const flat = c->attr.ring;
	const struct scatter *s = move_cq_to_pages(&c->attr, 256);

	completer_start(c, 3);
	be_put(produce(c, 0x28) + 44, 4, 50);
	memcpy(scatter_at(s, 3 * 128), (uint8_t *)flat + 3 * 128, 128);
	ck_assert_ptr_eq(completer_take(c).payload, scatter_at(s, 3 * 128));
	ck_assert_uint_eq(completer_record(c), 3);
	wqe_mlx5_cq_release(&c->cq.mlx5);
	ck_assert_uint_eq(completer_record(c), 4);
}

/* ---- Refusals ---- */

#define ASSERT_BAD_RQ(change, error) \
	ASSERT_BAD_INIT(&r->attr, change, receiver_digest(r), receiver_init(r), error)
#define ASSERT_BAD_CQ(change, error) \
	ASSERT_BAD_INIT(&c->attr, change, completer_digest(c), completer_init(c), error)

TEST_LOOP(a_receive_queue_refuses_bad_pages, 2)
{
	struct receiver *r = receiver_new(WQE_MLX5, _i, 64);
	const struct scatter *s = move_rq_to_pages(&r->attr, 256);

	ASSERT_BAD_RQ(r->attr.ring = NULL, WQE_ERR_INVALID);
	ASSERT_BAD_RQ(r->attr.page_size = 32, WQE_ERR_GEOMETRY);
	ASSERT_BAD_RQ(r->attr.page_size = 256 + 64, WQE_ERR_GEOMETRY);
	ASSERT_BAD_RQ(r->attr.reserved[1] = 1, WQE_ERR_RESERVED);
	s->pages[3] = (uint8_t *)s->pages[3] + 8;
	ASSERT_REFUSED(receiver_digest(r), receiver_init(r), WQE_ERR_MISALIGNED);
	s->pages[3] = NULL;
	ASSERT_REFUSED(receiver_digest(r), receiver_init(r), WQE_ERR_INVALID);
	ck_assert(is_filled(s->memory, s->size, FILL));

	r = receiver_new(WQE_MLX4, _i, 64);
	ASSERT_BAD_RQ(move_rq_to_pages(&r->attr, 256), WQE_ERR_UNSUPPORTED);
}

TEST(a_cq_refuses_bad_pages)
{
	struct completer *c = completer_new(WQE_MLX5, true);
	const struct scatter *s = move_cq_to_pages(&c->attr, 512);

	ASSERT_BAD_CQ(c->attr.ring = NULL, WQE_ERR_INVALID);
	ASSERT_BAD_CQ(c->attr.page_size = 64, WQE_ERR_GEOMETRY);
	ASSERT_BAD_CQ(c->attr.page_size = 512 + 128, WQE_ERR_GEOMETRY);
	s->pages[3] = (uint8_t *)s->pages[3] + 8;
	ASSERT_REFUSED(completer_digest(c), completer_init(c), WQE_ERR_MISALIGNED);
	s->pages[3] = NULL;
	ASSERT_REFUSED(completer_digest(c), completer_init(c), WQE_ERR_INVALID);

	c = completer_new(WQE_MLX4, false);
	ASSERT_BAD_CQ(move_cq_to_pages(&c->attr, 128), WQE_ERR_UNSUPPORTED);
}

TEST(a_shared_queue_takes_no_cq_in_pages)
{
	const struct queue *q = queue_open(WQE_MLX5, WQE_QP_RC);
	struct completer *c = completer_new(WQE_MLX5, false);
	const size_t size = wqe_mlx5_shared_size(q->attr.depth);

	move_cq_to_pages(&c->attr, 256);
	completer_start(c, 0);
	ck_assert_int_eq(wqe_mlx5_shared_init(test_alloc(size), size, &q->attr, &c->cq.mlx5, NULL),
			 WQE_ERR_UNSUPPORTED);
}
