// SPDX-License-Identifier: MIT
/* Every typed post, with every kind of payload, against the model and against wqe_F_post(). */

#include "lib/fixture/model.h"

/* Each payload constructor in turn, for a request with at most one piece. */
static struct wqe_payload payload_of(const struct wqe_wr *wr)
{
	const struct wqe_piece *piece = wr->pieces;
	const struct wqe_sge *sg = wr->sg;
	const bool as_list = wr->num_sge != 1 || wr->id % 2;

	if (!wr->num_pieces)
		return as_list ? wqe_gather(sg, wr->num_sge) :
				 wqe_buffer(sg->addr, sg->length, sg->lkey);
	if (!wr->num_sge)
		return wqe_inline(piece->data, piece->length);
	return as_list ? wqe_header_gather(piece->data, piece->length, sg, wr->num_sge) :
			 wqe_header_buffer(piece->data, piece->length, sg->addr, sg->length,
					   sg->lkey);
}

#define POST(name, ...) CALL(q, sq, name, __VA_ARGS__, wr->id, wr->flags)
#define POST_DC(name, ...) wqe_mlx5_dc_##name(&q->sq.mlx5, wr->dc, __VA_ARGS__, wr->id, wr->flags)

static int post_connected(struct queue *q, const struct wqe_wr *wr, struct wqe_payload payload)
{
	const struct wqe_remote remote = wqe_remote_at(wr->remote.addr, wr->remote.rkey);

	switch (wr->op) {
	case WQE_OP_SEND:
		return POST(send, payload);
	case WQE_OP_SEND_IMM:
		return POST(send_imm, payload, wr->imm);
	case WQE_OP_SEND_INV:
		return POST(send_inv, payload, wr->invalidate_rkey);
	case WQE_OP_WRITE:
		return POST(write, payload, remote);
	case WQE_OP_WRITE_IMM:
		return POST(write_imm, payload, remote, wr->imm);
	case WQE_OP_READ:
		return POST(read, payload, remote);
	case WQE_OP_CMP_SWAP:
		return POST(cmp_swap, payload, remote, wr->atomic.compare, wr->atomic.swap);
	case WQE_OP_FETCH_ADD:
		return POST(fetch_add, payload, remote, wr->atomic.add);
	case WQE_OP_MASKED_CMP_SWAP:
		return POST(masked_cmp_swap, payload, remote, wr->atomic);
	default:
		return POST(masked_fetch_add, payload, remote, wr->atomic);
	}
}

static int post_dc(struct queue *q, const struct wqe_wr *wr, struct wqe_payload payload)
{
	switch (wr->op) {
	case WQE_OP_SEND:
		return POST_DC(send, payload);
	case WQE_OP_SEND_IMM:
		return POST_DC(send_imm, payload, wr->imm);
	case WQE_OP_WRITE:
		return POST_DC(write, payload, wr->remote);
	case WQE_OP_WRITE_IMM:
		return POST_DC(write_imm, payload, wr->remote, wr->imm);
	case WQE_OP_READ:
		return POST_DC(read, payload, wr->remote);
	case WQE_OP_CMP_SWAP:
		return POST_DC(cmp_swap, payload, wr->remote, wr->atomic.compare, wr->atomic.swap);
	default:
		return POST_DC(fetch_add, payload, wr->remote, wr->atomic.add);
	}
}

/* With the typed post for this kind of QP, which need not be the queue's. */
static int post_typed(struct queue *q, enum wqe_qp_type type, const struct wqe_wr *wr)
{
	const struct wqe_payload payload = payload_of(wr);

	if (type == WQE_QP_RAW)
		return POST(send_frame, payload,
			    wr->eth.head || wr->flags & WQE_VLAN ? &wr->eth : NULL);
	if (type == WQE_QP_DCI)
		return post_dc(q, wr, payload);
	if (type == WQE_QP_RC || type == WQE_QP_UC)
		return post_connected(q, wr, payload);
	return wr->op == WQE_OP_SEND ? POST(ud_send, wr->ud, payload) :
				       POST(ud_send_imm, wr->ud, payload, wr->imm);
}

static bool has_typed_post(const struct queue *q, const struct wqe_wr *wr)
{
	if (wr->op > WQE_OP_MASKED_FETCH_ADD || wr->num_pieces > 1 || wr->mlx ||
	    q->attr.type == WQE_QP_XRC)
		return false;
	return q->attr.type != WQE_QP_DCI ||
	       (wr->op <= WQE_OP_FETCH_ADD && wr->op != WQE_OP_SEND_INV);
}

/* Among bursts, UMRs and the rest, so that they meet pending fences and WQEs that wrap. */
TEST_LOOP(typed_posts_match_the_model, SETUPS)
{
	struct queue *q = queue_new(&setups[_i]);
	struct model *m = model_start(q, start_index(q, _i % STARTS));
	uint32_t posted = 0;
	uint64_t seed = _i;
	struct request r;

	for (int i = 0; i < 4000; i++) {
		const struct wqe_wr *wr = request_random(&r, q, &seed);
		int expected;

		model_step(m, &seed);
		if (!has_typed_post(q, wr))
			continue;
		expected = model_predict(m, wr);
		REQUIRE(post_typed(q, q->attr.type, wr) == expected);
		if (!expected)
			model_posted(m, wr);
		posted += !expected;
	}
	if (has_typed_post(q, request_plain(&r, q, WQE_OP_SEND)))
		ck_assert_uint_gt(posted, 100);
}

#define ASSERT_TYPED_REFUSED(type, op, change, error)                                \
	do {                                                                         \
		struct request r;                                                    \
                                                                                     \
		request_plain(&r, q, WQE_OP_##op);                                   \
		change;                                                              \
		ASSERT_REFUSED(queue_digest(q), post_typed(q, WQE_QP_##type, &r.wr), \
			       WQE_ERR_##error);                                     \
	} while (0)

TEST_BOTH(a_bad_typed_post_gets_its_error_and_changes_nothing)
{
	struct queue *q = queue_open(FAMILY, WQE_QP_RC);
	uint64_t seed = 1;

	q->attr.max_sge = 2;
	q->attr.max_inline = 40;
	q->attr.max_message = 1000;
	q->attr.caps = WQE_CAP_ATOMICS;
	queue_start(q, 0);
	ASSERT_TYPED_REFUSED(RC, WRITE, r.wr.flags = 1U << 31, BAD_FLAGS);
	ASSERT_TYPED_REFUSED(RC, WRITE, r.wr.flags = WQE_CSUM, NO_CSUM);
	ASSERT_TYPED_REFUSED(RC, WRITE, r.sg[0].length = 1001, MESSAGE_TOO_LARGE);
	ASSERT_TYPED_REFUSED(RC, WRITE, r.sg[0].length = 1U << 31, RANGE);
	ASSERT_TYPED_REFUSED(RC, WRITE, request_gather(&r, &seed, 3), TOO_MANY_SGE);
	ASSERT_TYPED_REFUSED(RC, WRITE, (r.wr.num_sge = 2, r.wr.sg = NULL), INVALID);
	ASSERT_TYPED_REFUSED(RC, SEND, request_inline(&r, &seed, 41, 1), INLINE_TOO_LARGE);
	ASSERT_TYPED_REFUSED(RC, SEND, (request_inline(&r, &seed, 8, 1), r.pieces[0].data = NULL),
			     INVALID);
	ASSERT_TYPED_REFUSED(RC, READ, request_inline(&r, &seed, 8, 1), BAD_INLINE);
	ASSERT_TYPED_REFUSED(RC, FETCH_ADD, r.sg[0].length = 4, BAD_ATOMIC);
	ASSERT_TYPED_REFUSED(RC, CMP_SWAP, r.wr.remote.addr += 4, MISALIGNED);
	ASSERT_TYPED_REFUSED(RC, MASKED_CMP_SWAP, (void)0, NO_ATOMICS);
	ASSERT_TYPED_REFUSED(UD, SEND, r.wr.ud.av = &q->av, BAD_ADDRESS);
	ASSERT_TYPED_REFUSED(RAW, SEND, (void)0, BAD_ADDRESS);

	q = queue_open(FAMILY, WQE_QP_UD);
	ASSERT_TYPED_REFUSED(RC, SEND, (void)0, BAD_ADDRESS);
	ASSERT_TYPED_REFUSED(RC, WRITE, (void)0, BAD_OPCODE);
	ASSERT_TYPED_REFUSED(UD, SEND, r.wr.ud.av = NULL, BAD_ADDRESS);
	ASSERT_TYPED_REFUSED(UD, SEND_IMM, r.wr.ud.qpn = 1 << 24, RANGE);

	q = queue_open(FAMILY, WQE_QP_XRC);
	ASSERT_TYPED_REFUSED(RC, WRITE, (void)0, BAD_ADDRESS);
}

TEST_LOOP(an_mlx4_read_leaves_its_empty_entries_out, 8)
{
	struct queue *q = queue_open(WQE_MLX4, WQE_QP_RC);
	const uint8_t *wqe = queue_slot(q, 0);
	uint32_t at = 32;
	struct request r;

	request_plain(&r, q, WQE_OP_READ)->num_sge = 3;
	for (uint32_t i = 0; i < 3; i++)
		r.sg[i] = (struct wqe_sge){ 0x1000 + i, _i >> i & 1, 7 };
	ck_assert_int_eq(post_typed(q, WQE_QP_RC, &r.wr), 0);
	for (uint32_t i = 0; i < 3; at += 16 * r.sg[i++].length)
		REQUIRE(!r.sg[i].length ||
			(be_get(wqe + at, 4) == 1 && be_get(wqe + at + 8, 8) == 0x1000 + i));
	ck_assert_uint_eq(wqe[7], at / 16);
}
