// SPDX-License-Identifier: MIT
/* Cyclic SRQs, against a model that counts receives in 64 bits and uses no constant of libwqe's. */

#include "lib/fixture/completer.h"
#include "rings/scatter.h"

enum { DEPTH = 16, STRIDE = 64, OTHER_QPN = 0x77 };

struct cyclic {
	struct receiver *r;
	struct completer *c;
	struct scatter *scatter;
	uint8_t image[DEPTH * STRIDE];
	bool completed[DEPTH];
	uint64_t oldest, next; /* receives are numbered from attr.index, and that is their id too */
	uint32_t record;
	uint32_t counter_mask; /* an adapter's list names the slot alone */
	uint64_t seed;
};

static uint32_t room_of(const struct cyclic *m)
{
	return (m->r->attr.max_wr ? m->r->attr.max_wr : DEPTH) - (uint32_t)(m->next - m->oldest);
}

static void verify(const struct cyclic *m)
{
	scatter_compare(m->scatter, m->image);
	REQUIRE(receiver_room(m->r) == room_of(m));
	REQUIRE(be_get(m->r->attr.record, 4) == m->record);
}

/* A `page_size` of 0 stands for a ring in one piece. */
static struct cyclic *cyclic_open(uint32_t index, uint32_t max_wr, uint32_t page_size)
{
	struct cyclic *m = test_alloc(sizeof(*m));
	struct receiver *r = receiver_new(WQE_MLX5, true, STRIDE);

	m->r = r;
	m->c = completer_open(WQE_MLX5, false);
	m->scatter = scatter_new(DEPTH * STRIDE, page_size ? page_size : DEPTH * STRIDE, 0);
	m->oldest = m->next = index;
	m->record = index % 0x10000;
	m->counter_mask = 0xffff;
	r->attr.ring = page_size ? (void *)m->scatter->pages : m->scatter->pages[0];
	r->attr.page_size = page_size;
	r->attr.flags = WQE_QUEUE_CYCLIC;
	r->attr.index = index;
	r->attr.max_wr = max_wr;
	REQUIRE(!receiver_init(r));
	for (size_t slot = 0; slot < DEPTH; slot++) {
		be_put(m->image + slot * STRIDE + 2, 2, (slot + 1) % DEPTH);
		for (size_t at = 16; at < STRIDE; at += 16)
			be_put(m->image + slot * STRIDE + at + 4, 4, 0x100);
	}
	verify(m);
	return m;
}

static void posted(struct cyclic *m, const struct wqe_sge *sg, uint32_t count)
{
	uint8_t *entry = m->image + m->next % DEPTH * STRIDE + 16;

	for (uint32_t i = 0; i < count; i++, entry += 16) {
		be_put(entry, 4, sg[i].length);
		be_put(entry + 4, 4, sg[i].lkey);
		be_put(entry + 8, 8, sg[i].addr);
	}
	if (count < 3) {
		be_put(entry, 8, 0x100);
		be_put(entry + 8, 8, 0);
	}
	m->completed[m->next++ % DEPTH] = false;
}

/* One receive of `count` entries, or a batch of so many receives. */
static void post(struct cyclic *m, bool batch, uint32_t count)
{
	const int due = (batch ? count : 1) > room_of(m) ? WQE_ERR_QUEUE_FULL : 0;
	struct wqe_mlx5_srq *srq = &m->r->srq.mlx5;
	struct wqe_sge sg[DEPTH];
	uint64_t ids[DEPTH];

	for (uint32_t i = 0; i < DEPTH; i++) {
		sg[i] = (struct wqe_sge){ random_next(&m->seed), 64 + i, 7 };
		ids[i] = m->next + i;
	}
	REQUIRE(due == (batch ? wqe_mlx5_srq_recv_many(srq, sg, ids, count) :
				wqe_mlx5_srq_recv(srq, wqe_gather(sg, count), m->next)));
	for (uint32_t i = 0; !due && i < (batch ? count : 1); i++)
		posted(m, sg + i, batch ? 1 : count);
	receiver_ring(m->r);
	if (m->next != m->r->attr.index)
		m->record = (m->next - 1) % 0x10000;
	verify(m);
}

/* Picks an outstanding receive, mostly the oldest, and takes it for completed. */
static uint64_t pick(struct cyclic *m)
{
	uint64_t number = m->oldest;

	if (!random_below(&m->seed, 3))
		number += random_below(&m->seed, (uint32_t)(m->next - m->oldest));
	while (m->completed[number % DEPTH])
		number--;
	m->completed[number % DEPTH] = true;
	while (m->oldest != m->next && m->completed[m->oldest % DEPTH])
		m->oldest++;
	return number;
}

/* Completes some for two QPs, and perhaps purges those of one before the poll. */
static void complete(struct cyclic *m, uint32_t most, bool purge)
{
	struct wqe_result results[DEPTH];
	uint64_t due[DEPTH];
	int kept = 0, purged = 0;

	for (uint32_t i = 0; i < most && m->oldest != m->next; i++) {
		const uint32_t qpn = random_below(&m->seed, 2) ? QPN : OTHER_QPN;
		const uint64_t number = pick(m);

		produce_success(m->c, true, qpn, number & m->counter_mask);
		if (purge && qpn == OTHER_QPN)
			purged++;
		else
			due[kept++] = number;
	}
	REQUIRE(!purge || completer_purge(m->c, OTHER_QPN, m->r) == purged);
	REQUIRE(wqe_mlx5_poll_retire(&m->c->cq.mlx5, NULL, NULL, &m->r->srq.mlx5, results, DEPTH) ==
		kept);
	for (int i = 0; i < kept; i++)
		REQUIRE(results[i].id == due[i]);
	verify(m);
}

/* From three counters; with both kinds of CQE; in one piece or in pages; with a max_wr or not. */
TEST_LOOP(laps_of_mixed_work_match_the_model, 3 * 2 * 2 * 2)
{
	static const uint32_t starts[] = { 0, 0x10000 - 203, 0U - 203 };
	struct cyclic *m = cyclic_open(starts[_i % 3], _i / 12 ? 11 : 0, _i / 6 % 2 ? 128 : 0);

	m->seed = _i;
	m->counter_mask = _i / 3 % 2 ? DEPTH - 1 : 0xffff;
	for (int step = 0; step < 2000; step++) {
		const uint32_t choice = random_below(&m->seed, 8);

		if (choice < 2)
			complete(m, 1 + random_below(&m->seed, DEPTH), choice);
		else if (choice < 4)
			post(m, true, random_below(&m->seed, DEPTH + 1));
		else
			post(m, false, random_below(&m->seed, 4));
	}
	ck_assert_uint_gt(m->oldest - starts[_i % 3], 500);
}

/* UCX fills every slot of a new SRQ, and its record then holds the last one's number. */
TEST(a_full_ring_has_the_record_that_ucx_writes)
{
	struct cyclic *m = cyclic_open(0, 0, 0);

	receiver_ring(m->r);
	ASSERT_HEX(m->r->attr.record, "00000000");
	post(m, true, DEPTH);
	ASSERT_HEX(m->r->attr.record, "0000000f");
	ASSERT_HEX(scatter_at(m->scatter, 0), "00000001 00000000");
	ASSERT_HEX(scatter_at(m->scatter, 15 * STRIDE), "00000000 00000000");
}

TEST(only_the_unbroken_run_is_free)
{
	struct cyclic *m = cyclic_open(0xfffe, 0, 0);
	static const struct {
		uint32_t number, room;
	} steps[] = { { 0xffff, 0 }, { 0x10001, 0 }, { 0xfffe, 2 }, { 0x10000, 4 } };

	post(m, true, DEPTH);
	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		ck_assert_uint_eq(receiver_complete(m->r, steps[i].number), steps[i].number);
		ck_assert_uint_eq(receiver_room(m->r), steps[i].room);
	}
}

TEST(only_an_outstanding_receive_is_retired_and_only_once)
{
	/* Before the oldest, retired, its slot, not posted, and a lap early and late. */
	static const uint16_t wrong[] = { 99, 102, 102 % DEPTH, 104, 101 - DEPTH, 101 + DEPTH };
	struct cyclic *m = cyclic_open(100, 0, 0);
	struct wqe_completion done = { .wqe_index = 100 };

	post(m, true, 4);
	ck_assert_uint_eq(receiver_complete(m->r, 102), 102);
	ASSERT_REFUSED(receiver_digest(m->r), receiver_retire(m->r, &done), WQE_ERR_BAD_COMPLETION);
	done.flags = WQE_COMPLETION_RECV;
	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		done.wqe_index = wrong[i];
		ASSERT_REFUSED(receiver_digest(m->r), receiver_retire(m->r, &done),
			       WQE_ERR_BAD_COMPLETION);
	}
	done.wqe_index = 103;
	ck_assert(!receiver_retire(m->r, &done) && done.id == 103 && done.first == 103);
}

TEST(the_deepest_ring_frees_all_its_slots_with_the_oldest)
{
	enum { DEEPEST = 0x8000, START = 0xc000 };
	struct receiver *r = receiver_new(WQE_MLX5, true, 32);

	r->attr.ring = test_alloc((size_t)DEEPEST * 32);
	r->attr.ids = test_alloc(DEEPEST * sizeof(uint64_t));
	r->attr.depth = DEEPEST;
	r->attr.index = START;
	r->attr.flags = WQE_QUEUE_CYCLIC;
	REQUIRE(!receiver_init(r));
	for (uint32_t i = 0; i < DEEPEST; i++)
		receiver_post_id(r, i);
	for (uint32_t i = DEEPEST; i--;)
		REQUIRE(!receiver_room(r) && receiver_complete(r, START + i) == i);
	ck_assert_uint_eq(receiver_room(r), DEEPEST);
}

TEST_LOOP(only_an_mlx5_srq_can_be_cyclic, 3)
{
	struct receiver *r = receiver_new(_i ? WQE_MLX4 : WQE_MLX5, _i == 2, STRIDE);

	r->attr.flags = WQE_QUEUE_CYCLIC;
	ASSERT_REFUSED(receiver_digest(r), receiver_init(r), WQE_ERR_BAD_FLAGS);
}
