// SPDX-License-Identifier: MIT
/* Each bad request gets its own error, however it is posted, and changes neither ring nor queue. */

#include "lib/fixture/model.h"

static void assert_refused(struct queue *q, const struct wqe_wr *wr, int error, int line)
{
	const uint64_t digest = queue_digest(q);
	const int either = queue_post(q, wr), general = queue_post_general(q, wr);

	ck_assert_msg(either == error && general == error, "line %d: %s and %s, not %s", line,
		      wqe_error_name(either), wqe_error_name(general), wqe_error_name(error));
	ck_assert_msg(error == 0 || queue_digest(q) == digest, "line %d: something changed", line);
}

/* The plain request of opcode `op` on the queue `q`, after a change to `r`, gives `error`. */
#define GIVES(op, change, error)                           \
	do {                                               \
		struct request r;                          \
                                                           \
		request_plain(&r, q, WQE_OP_##op);         \
		change;                                    \
		assert_refused(q, &r.wr, error, __LINE__); \
	} while (0)

#define NO_CHANGE (void)0

static void with_piece(struct request *r, uint32_t length)
{
	request_inline(r, &(uint64_t){ 1 }, length, 1);
}

static void with_entries(struct request *r, uint32_t count)
{
	request_gather(r, &(uint64_t){ 1 }, count);
}

TEST_LOOP(each_transport_takes_only_its_opcodes, SETUPS)
{
	struct queue *q = queue_new(&setups[_i]);
	struct request r;

	for (uint32_t op = 0; op < 40; op++) {
		queue_start(q, 0);
		request_plain(&r, q, op < 39 ? op : UINT32_MAX);
		if (is_legal(q, op))
			ck_assert_int_ne(queue_post(q, &r.wr), WQE_ERR_BAD_OPCODE);
		else
			assert_refused(q, &r.wr, WQE_ERR_BAD_OPCODE, __LINE__);
	}
}

TEST_BOTH(flags_and_reserved_room)
{
	const uint32_t known =
		WQE_CSUM | (FAMILY == WQE_MLX5 ? 0xff : WQE_SIGNALED | WQE_SOLICITED | WQE_FENCE);
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	for (uint32_t flag = 1; flag; flag <<= 1)
		if (!(flag & known))
			GIVES(WRITE, r.wr.flags = flag, WQE_ERR_BAD_FLAGS);
	GIVES(SEND, r.wr.flags = WQE_CSUM, WQE_ERR_NO_CSUM);
	GIVES(NOP, r.wr.flags = WQE_CSUM, WQE_ERR_BAD_FLAGS);
	GIVES(WRITE, r.wr.reserved[0] = 1, WQE_ERR_RESERVED);
	GIVES(WRITE, r.wr.reserved[1] = 1ULL << 63, WQE_ERR_RESERVED);
}

TEST_BOTH(payloads)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	GIVES(READ, with_piece(&r, 8), WQE_ERR_BAD_INLINE);
	GIVES(NOP, with_piece(&r, 8), WQE_ERR_BAD_INLINE);
	GIVES(LOCAL_INV, r.wr.num_sge = 1, WQE_ERR_TOO_MANY_SGE);
	GIVES(READ, with_entries(&r, 31), WQE_ERR_TOO_MANY_SGE);
	GIVES(SEND, r.wr.num_sge = UINT32_MAX, WQE_ERR_TOO_MANY_SGE);
	GIVES(SEND, with_entries(&r, 63), WQE_ERR_WQE_TOO_LARGE);
	GIVES(SEND, r.wr.sg = NULL, WQE_ERR_INVALID);
	GIVES(SEND, (with_piece(&r, 8), r.wr.pieces = NULL), WQE_ERR_INVALID);
	GIVES(SEND, (with_piece(&r, 8), r.pieces[0].data = NULL), WQE_ERR_INVALID);
	GIVES(SEND, (with_piece(&r, 8), r.pieces[0].length = SIZE_MAX), WQE_ERR_INLINE_TOO_LARGE);
	/* Where size_t has 64 bits, the low half of this one is 8. */
	GIVES(SEND, (with_piece(&r, 8), r.pieces[0].length += SIZE_MAX / 2 + 1),
	      WQE_ERR_INLINE_TOO_LARGE);
	GIVES(WRITE, r.sg[0].length = 0x7fffffff, 0);
	GIVES(WRITE, r.sg[0].length = 0x80000000, WQE_ERR_RANGE);
	GIVES(WRITE, (with_piece(&r, 1), r.sg[0].length = 0x7fffffff), 0);
	GIVES(WRITE, (with_piece(&r, 2), r.sg[0].length = 0x7fffffff), WQE_ERR_MESSAGE_TOO_LARGE);
	GIVES(WRITE, (with_entries(&r, 3), r.sg[0].length = r.sg[1].length = 0x7fffffff),
	      WQE_ERR_MESSAGE_TOO_LARGE);
}

TEST_BOTH(the_limits_of_a_queue_are_exact)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	q->attr.max_sge = 2;
	q->attr.max_inline = 40;
	q->attr.max_message = 1000;
	q->attr.max_wqe_size = 96;
	queue_start(q, 0);
	GIVES(SEND, with_entries(&r, 2), 0);
	GIVES(SEND, with_entries(&r, 3), WQE_ERR_TOO_MANY_SGE);
	GIVES(SEND, with_piece(&r, 40), 0);
	GIVES(SEND, with_piece(&r, 41), WQE_ERR_INLINE_TOO_LARGE);
	GIVES(SEND, r.sg[0].length = 1000, 0);
	GIVES(SEND, r.sg[0].length = 1001, WQE_ERR_MESSAGE_TOO_LARGE);
	GIVES(SEND, (with_piece(&r, 10), r.sg[0].length = 991), WQE_ERR_MESSAGE_TOO_LARGE);
	GIVES(WRITE, with_piece(&r, 40), 0);
	GIVES(WRITE, (with_piece(&r, 40), with_entries(&r, 2)), WQE_ERR_WQE_TOO_LARGE);

	q->attr.max_sge = q->attr.max_inline = 0;
	queue_start(q, 0);
	GIVES(SEND, NO_CHANGE, WQE_ERR_TOO_MANY_SGE);
	GIVES(SEND, (r.wr.num_sge = 0, with_piece(&r, 1)), WQE_ERR_INLINE_TOO_LARGE);
	GIVES(SEND, r.wr.num_sge = 0, 0);
}

TEST_BOTH(atomics)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	GIVES(CMP_SWAP, r.sg[0].length = 16, WQE_ERR_BAD_ATOMIC);
	GIVES(CMP_SWAP, r.sg[0].length = r.wr.atomic.size = 4, WQE_ERR_BAD_ATOMIC);
	GIVES(MASKED_CMP_SWAP, r.sg[0].length = r.wr.atomic.size = 16, WQE_ERR_BAD_ATOMIC);
	GIVES(FETCH_ADD, r.wr.remote.addr += 4, WQE_ERR_MISALIGNED);
	GIVES(MASKED_FETCH_ADD, r.sg[0].length = r.wr.atomic.size = 4,
	      FAMILY == WQE_MLX4 ? WQE_ERR_NO_ATOMICS : 0);
	GIVES(MASKED_FETCH_ADD,
	      (r.sg[0].length = r.wr.atomic.size = 4, r.wr.atomic.boundary = 1ULL << 32),
	      WQE_ERR_RANGE);
	GIVES(MASKED_CMP_SWAP,
	      (r.sg[0].length = r.wr.atomic.size = 4, r.wr.atomic.swap_mask = 1ULL << 32),
	      WQE_ERR_RANGE);

	q->attr.caps = WQE_CAP_MASKED_ATOMICS;
	queue_start(q, 0);
	GIVES(FETCH_ADD, NO_CHANGE, WQE_ERR_NO_ATOMICS);
	GIVES(CMP_SWAP, NO_CHANGE, WQE_ERR_NO_ATOMICS);
	q->attr.caps = WQE_CAP_ATOMICS;
	queue_start(q, 0);
	GIVES(MASKED_FETCH_ADD, NO_CHANGE, WQE_ERR_NO_ATOMICS);
	GIVES(MASKED_CMP_SWAP, NO_CHANGE, WQE_ERR_NO_ATOMICS);
}

TEST_BOTH(destinations)
{
	const struct queue *other = queue_open(FAMILY == WQE_MLX4 ? WQE_MLX5 : WQE_MLX4, WQE_QP_UD);
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	GIVES(SEND, r.wr.ud.av = &q->av, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.wr.dc.av = &q->av, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.wr.mlx = &r.mlx, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.wr.srqn = 1, WQE_ERR_BAD_ADDRESS);

	q = queue_open(FAMILY, WQE_QP_XRC);
	GIVES(SEND, r.wr.srqn = 1 << 24, WQE_ERR_RANGE);
	GIVES(LOCAL_INV, r.wr.srqn = 1 << 24, WQE_ERR_RANGE);

	q = queue_open(FAMILY, WQE_QP_UD);
	GIVES(SEND, r.wr.ud.av = NULL, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.wr.ud.av = &other->av, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.wr.ud.av = test_alloc(sizeof(struct wqe_av)), WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.wr.ud.qpn = 1 << 24, WQE_ERR_RANGE);
}

TEST(dc_and_compact_vectors)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_DCI);

	GIVES(WRITE, r.wr.dc.av = NULL, WQE_ERR_BAD_ADDRESS);
	GIVES(WRITE, r.wr.ud.av = &q->av, WQE_ERR_BAD_ADDRESS);
	GIVES(WRITE, r.wr.dc.dctn = 1 << 24, WQE_ERR_RANGE);
	q->attr.caps = 0;
	queue_start(q, 0);
	ck_assert(!wqe_mlx5_av_init(&q->av, &(struct wqe_address){ .flags = WQE_ADDRESS_COMPACT }));
	GIVES(WRITE, NO_CHANGE, WQE_ERR_UNSUPPORTED);
}

TEST_BOTH(keys)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	GIVES(BIND_MW, r.wr.bind = NULL, WQE_ERR_INVALID);
	GIVES(BIND_MW, r.bind.type = 3, WQE_ERR_INVALID);
	GIVES(BIND_MW, r.bind.reserved = 1, WQE_ERR_RESERVED);
	GIVES(BIND_MW, r.bind.access = 1 << 4, WQE_ERR_BAD_FLAGS);
	GIVES(BIND_MW, (r.bind.type = 1, r.bind.access = WQE_ACCESS_ZERO_BASED), WQE_ERR_BAD_FLAGS);
	GIVES(REG_MR, r.wr.reg = NULL, WQE_ERR_INVALID);
	GIVES(REG_MR, r.reg.count = 0, WQE_ERR_INVALID);
	GIVES(REG_MR, r.reg.klms = r.sg, WQE_ERR_INVALID);
	GIVES(REG_MR, r.reg.reserved = 1, WQE_ERR_RESERVED);
	GIVES(REG_MR, r.reg.access = WQE_ACCESS_ZERO_BASED, WQE_ERR_BAD_FLAGS);
	GIVES(REG_MR, r.reg.list_addr = 0x20, WQE_ERR_MISALIGNED);
	for (uint64_t addr = 0x40; addr < 0x800; addr *= 2)
		GIVES(REG_MR, r.reg.list_addr = addr, FAMILY == WQE_MLX5 ? WQE_ERR_MISALIGNED : 0);
	GIVES(REG_MR, r.reg.page_shift = 32, WQE_ERR_RANGE);
	GIVES(REG_MR, r.reg.count = 1 << 29, WQE_ERR_RANGE);
}

static void with_region(struct request *r, uint64_t addr, uint64_t length, uint32_t pages)
{
	r->reg.addr = addr;
	r->reg.length = length;
	r->reg.count = pages;
}

TEST_BOTH(pages_must_cover_their_region)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);

	GIVES(REG_MR, with_region(&r, 0x1000, 0x2000, 2), 0);
	GIVES(REG_MR, with_region(&r, 0x1000, 0x2001, 2), WQE_ERR_NOT_COVERED);
	GIVES(REG_MR, with_region(&r, 0x1fff, 0x1001, 2), 0);
	GIVES(REG_MR, with_region(&r, 0x1fff, 0x1002, 2), WQE_ERR_NOT_COVERED);
	GIVES(REG_MR, with_region(&r, 0, (1ULL << 44) + 1, 2), WQE_ERR_NOT_COVERED);
	GIVES(REG_MR, with_region(&r, UINT64_MAX, UINT64_MAX, 2), WQE_ERR_NOT_COVERED);
}

static void with_klm(struct request *r, uint32_t length, uint64_t region_length)
{
	r->reg.translation = WQE_TRANSLATION_KLM;
	r->reg.klms = r->sg;
	r->reg.length = region_length;
	r->sg[0].length = length;
}

TEST(mlx4_keys)
{
	struct queue *q = queue_open(WQE_MLX4, WQE_QP_RC);

	GIVES(REG_MR, r.reg.count = 511, 0);
	GIVES(REG_MR, r.reg.count = 512, WQE_ERR_RANGE);
	GIVES(REG_MR, r.reg.translation = WQE_TRANSLATION_KLM, WQE_ERR_UNSUPPORTED);
	GIVES(REG_MR, r.reg.pages = r.pages, WQE_ERR_UNSUPPORTED);
}

TEST(mlx5_keys)
{
	const uint64_t pages[105] = { 0 };
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_RC);

	GIVES(BIND_MW, r.bind.length = 0x80000000, 0);
	GIVES(BIND_MW, r.bind.length = 0x80000001, WQE_ERR_WINDOW_TOO_LARGE);
	GIVES(BIND_MW, r.bind.new_rkey ^= 0x100, WQE_ERR_RANGE);
	GIVES(REG_MR, (r.reg.pages = r.pages, r.pages[0] = 0x1800), WQE_ERR_MISALIGNED);
	GIVES(REG_MR, (r.reg.pages = pages, r.reg.count = 104), 0);
	GIVES(REG_MR, (r.reg.pages = pages, r.reg.count = 105), WQE_ERR_WQE_TOO_LARGE);
	GIVES(REG_MR, r.reg.count = 0x20000, WQE_ERR_RANGE);
	GIVES(REG_MR, with_klm(&r, 0x80000001, 1), WQE_ERR_WINDOW_TOO_LARGE);
	GIVES(REG_MR, with_klm(&r, 100, 100), 0);
	GIVES(REG_MR, with_klm(&r, 100, 101), WQE_ERR_NOT_COVERED);
}

TEST_BOTH(raw_frames)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RAW);

	GIVES(SEND, r.sg[0].length = 13, WQE_ERR_BAD_HEADER);
	GIVES(SEND, r.wr.flags = WQE_VLAN_8021AD, WQE_ERR_BAD_FLAGS);
	GIVES(TSO, r.wr.tso.header = NULL, WQE_ERR_BAD_HEADER);
	GIVES(TSO, r.wr.tso.header_length = 13, WQE_ERR_BAD_HEADER);
	GIVES(TSO, with_piece(&r, 8), WQE_ERR_BAD_INLINE);

	q->attr.caps = 0;
	q->attr.max_tso_header = 53;
	queue_start(q, 0);
	GIVES(TSO, NO_CHANGE, WQE_ERR_BAD_HEADER);
	GIVES(SEND, r.wr.flags = WQE_CSUM, WQE_ERR_NO_CSUM);
	GIVES(SEND, r.wr.flags = WQE_VLAN, WQE_ERR_UNSUPPORTED);

	/* Gather addresses are never followed, so the frame's start must come another way. */
	q->attr.inline_header = 18;
	queue_start(q, 0);
	GIVES(SEND, r.wr.eth.head = NULL, WQE_ERR_BAD_HEADER);
	GIVES(SEND, r.wr.eth.head_length = FAMILY == WQE_MLX4 ? 5 : 17, WQE_ERR_BAD_HEADER);
	GIVES(SEND, (r.wr.eth.head = NULL, with_piece(&r, 18)), 0);
}

TEST(multi_packet_sends)
{
	struct queue *q = queue_open(WQE_MLX5, WQE_QP_RAW);

	GIVES(SEND_MULTI, r.wr.num_sge = 0, WQE_ERR_BAD_HEADER);
	GIVES(SEND_MULTI, r.sg[0].length = 13, WQE_ERR_BAD_HEADER);
	GIVES(SEND_MULTI, with_piece(&r, 13), WQE_ERR_BAD_HEADER);
	GIVES(SEND_MULTI, r.wr.flags = WQE_VLAN, WQE_ERR_BAD_FLAGS);
	GIVES(SEND_MULTI, with_entries(&r, 58), 0);
	GIVES(SEND_MULTI, with_entries(&r, 59), WQE_ERR_WQE_TOO_LARGE);

	q->attr.max_inline = 59;
	queue_start(q, 0);
	GIVES(SEND_MULTI, with_piece(&r, 60), WQE_ERR_INLINE_TOO_LARGE);
	q->attr.inline_header = 18;
	queue_start(q, 0);
	GIVES(SEND_MULTI, NO_CHANGE, WQE_ERR_UNSUPPORTED);
	q->attr.inline_header = q->attr.caps = 0;
	queue_start(q, 0);
	GIVES(SEND_MULTI, NO_CHANGE, WQE_ERR_UNSUPPORTED);
}

static void over_roce_v2(struct request *r)
{
	r->mlx.address.link = WQE_LINK_ETHERNET;
	r->mlx.address.flags = WQE_ADDRESS_GRH | WQE_ADDRESS_ROCE_V2;
}

TEST(management_packets)
{
	struct queue *q = queue_open(WQE_MLX4, WQE_QP_GSI);

	GIVES(SEND, r.wr.mlx = NULL, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, r.mlx.reserved[10] = 1, WQE_ERR_RESERVED);
	GIVES(SEND, r.mlx.address.sl = 16, WQE_ERR_RANGE);
	GIVES(SEND, r.mlx.psn = 1 << 24, WQE_ERR_RANGE);
	GIVES(SEND, r.mlx.vl = 16, WQE_ERR_RANGE);
	GIVES(SEND, r.mlx.vl = 15, WQE_ERR_BAD_ADDRESS);
	GIVES(SEND, with_piece(&r, 8), WQE_ERR_BAD_INLINE);
	GIVES(SEND, r.sg[0].length = 4097, WQE_ERR_MESSAGE_TOO_LARGE);
	GIVES(SEND, (over_roce_v2(&r), be_put(r.mlx.sgid + 10, 2, 0xffff)), WQE_ERR_BAD_ADDRESS);

	q = queue_open(WQE_MLX4, WQE_QP_SMI);
	GIVES(SEND, over_roce_v2(&r), WQE_ERR_BAD_ADDRESS);
}

TEST_BOTH(a_full_queue_takes_the_request_later)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);
	struct model *m = model_start(q, 0);
	struct request request;

	while (!model_post(m, request_plain(&request, q, WQE_OP_WRITE)))
		;
	GIVES(WRITE, NO_CHANGE, WQE_ERR_QUEUE_FULL);
	/* A retry would not help this one, so its own fault comes first. */
	GIVES(READ, with_piece(&r, 8), WQE_ERR_BAD_INLINE);
	model_complete(m, 1);
	ck_assert_int_eq(model_post(m, &request.wr), 0);
}
