// SPDX-License-Identifier: MIT
/* Bursts equal single posts with every instruction set, and are posted whole or not at all. */

#include "lib/fixture/model.h"

static const enum wqe_op ops[] = { WQE_OP_SEND, WQE_OP_WRITE, WQE_OP_READ, WQE_OP_FETCH_ADD };

static struct model *open_model(int variant)
{
	struct queue *q = queue_open(variant % 2 ? WQE_MLX5 : WQE_MLX4, WQE_QP_RC);
	struct model *m = model_start(q, start_index(q, 1 + variant / 2));

	queue_force_simd(q, variant / 2 % INSTRUCTION_SETS);
	return m;
}

TEST_LOOP(every_count_at_every_position, 2 * INSTRUCTION_SETS * COUNT_OF(ops))
{
	const enum wqe_op op = ops[_i / (2 * INSTRUCTION_SETS)];
	struct model *m = open_model(_i);
	const uint32_t most = CALL(m->q, sq, sq_room);
	uint64_t seed = _i;
	struct request r;
	struct batch b;

	/* Long WQEs in between leave something to stamp, and make each step an odd one. */
	request_plain(&r, m->q, WQE_OP_SEND);
	for (uint32_t count = 0; count <= most; count++) {
		for (uint32_t i = 0; i < m->q->attr.depth; i++) {
			REQUIRE(model_burst(m, batch_of(&b, &seed, op, count)) == 0);
			model_complete(m, count);
			request_gather(&r, &seed, m->q->family == WQE_MLX4 ? 1 + i % 15 : 1);
			for (uint32_t k = 0; k <= count % 2; k++)
				REQUIRE(model_post(m, &r.wr) == 0);
			model_complete(m, 2);
		}
	}
}

#define ASSERT_BAD_BURST(q, burst, error) \
	ASSERT_REFUSED(queue_digest(q), queue_burst(q, burst), error)

TEST_LOOP(one_faulty_item_stops_them_all, 2 * INSTRUCTION_SETS)
{
	struct queue *q = open_model(_i)->q;
	uint64_t seed = _i;
	struct batch b;

	for (uint32_t count = 1; count < 20; count++) {
		for (uint32_t i = 0; i < count; i++) {
			batch_of(&b, &seed, ops[i % 3], count);
			b.items[i].sge.length = 0x80000000;
			ASSERT_BAD_BURST(q, &b.burst, WQE_ERR_RANGE);

			batch_of(&b, &seed, WQE_OP_FETCH_ADD, count);
			b.items[i].remote.addr += 4;
			ASSERT_BAD_BURST(q, &b.burst, WQE_ERR_MISALIGNED);
			b.items[i].remote.addr += 4;
			b.items[i].sge.length = 0;
			ASSERT_BAD_BURST(q, &b.burst, WQE_ERR_BAD_ATOMIC);
		}
		/* Onwards, so that later bursts wrap. */
		ck_assert_int_eq(queue_burst(q, batch_of(&b, &seed, WQE_OP_SEND, 7)), 0);
		ck_assert(!queue_retire(
			q,
			&(struct wqe_completion){
				.qpn = QPN, .wqe_index = (uint16_t)(CALL(q, sq, sq_index) - 1) }));
	}
}

TEST_BOTH(a_faulty_burst_has_its_own_error)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);
	const struct wqe_burst_item items[2] = { { .sge.length = 8 }, { .sge.length = 8 } };
	const struct {
		struct wqe_burst burst;
		int error;
	} faults[] = {
		{ { .op = WQE_OP_SEND, .count = 2 }, WQE_ERR_INVALID },
		{ { .op = WQE_OP_FETCH_ADD, .count = 2, .items = items }, WQE_ERR_INVALID },
		{ { .op = WQE_OP_CMP_SWAP, .count = 2, .items = items }, WQE_ERR_BAD_OPCODE },
		{ { .op = 33, .count = 2, .items = items }, WQE_ERR_BAD_OPCODE },
		{ { .count = 2, .items = items, .flags = 1U << 31 }, WQE_ERR_BAD_FLAGS },
		{ { .count = 2, .items = items, .last_flags = WQE_CSUM }, WQE_ERR_NO_CSUM },
		{ { .count = 2, .items = items, .reserved[1] = 1 }, WQE_ERR_RESERVED },
		{ { .count = 0 }, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(faults); i++)
		ASSERT_BAD_BURST(q, &faults[i].burst, faults[i].error);
}

TEST_BOTH(a_burst_keeps_to_the_limits_of_its_queue)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_UD);
	uint64_t seed = 1;
	struct batch b;

	ASSERT_BAD_BURST(q, batch_of(&b, &seed, WQE_OP_SEND, 4), WQE_ERR_BAD_OPCODE);
	q = queue_open(FAMILY, WQE_QP_UC);
	ASSERT_BAD_BURST(q, batch_of(&b, &seed, WQE_OP_READ, 4), WQE_ERR_BAD_OPCODE);
	q = queue_open(FAMILY, WQE_QP_RC);
	q->attr.caps = 0;
	q->attr.max_wqe_size = 32;
	queue_start(q, 0);
	ASSERT_BAD_BURST(q, batch_of(&b, &seed, WQE_OP_FETCH_ADD, 4), WQE_ERR_NO_ATOMICS);
	ASSERT_BAD_BURST(q, batch_of(&b, &seed, WQE_OP_WRITE, 4), WQE_ERR_WQE_TOO_LARGE);
	q->attr.max_message = 100;
	queue_start(q, 0);
	ASSERT_BAD_BURST(q, batch_of(&b, &seed, WQE_OP_SEND, 4), WQE_ERR_MESSAGE_TOO_LARGE);
}

static enum wqe_simd best_simd(void)
{
#if defined(__x86_64__)
	if (__builtin_cpu_supports("avx2"))
		return WQE_SIMD_AVX2;
	return __builtin_cpu_supports("ssse3") ? WQE_SIMD_SSSE3 : WQE_SIMD_NONE;
#elif defined(__AARCH64EL__)
	return WQE_SIMD_NEON;
#else
	return WQE_SIMD_NONE;
#endif
}

TEST_BOTH(a_default_build_uses_the_best_instruction_set)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	ck_assert_int_eq(CALL(q, sq, sq_simd), best_simd());
	q->attr.flags = WQE_QUEUE_NO_SIMD;
	queue_start(q, 0);
	ck_assert_int_eq(CALL(q, sq, sq_simd), WQE_SIMD_NONE);
}
