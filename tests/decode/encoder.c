// SPDX-License-Identifier: MIT
/* libwqe's WQE for a random request is clean, and its decoding gives the same bytes again. */
#include <stdlib.h>
#include <string.h>
#include <wqe/internal/op.h>

#include "cases/outcome.h"
#include "cases/vector.h"
#include "decode/operands.h"
#include "decode/sample.h"
#include "dump/explain.h"
#include "support/random.h"

enum { TRIES = 120, MAX_ENTRIES = 3, MAX_PIECE = 150, PAGE_SHIFT = 12 };

struct draw {
	uint64_t seed;
	struct case_qp qp;
	struct case_wr request;
	struct wqe_piece pieces[MAX_ENTRIES];
	struct wqe_sge sg[MAX_ENTRIES];
	uint64_t pages[MAX_ENTRIES];
	struct wqe_bind bind;
	struct wqe_reg reg;
	struct wqe_mlx mlx;
	struct drawn_operands operands;
	uint8_t bytes[MAX_ENTRIES * MAX_PIECE];
};

static uint32_t below(struct draw *draw, uint32_t limit)
{
	return random_below(&draw->seed, limit);
}

static uint32_t maybe(struct draw *draw, uint32_t flag)
{
	return below(draw, 4) ? 0 : flag;
}

static bool is_mlx5s_own(enum wqe_op op)
{
	return wqe_op_in(op, WQE_OPS_EXTRA | WQE_OP_BIT(DUMP));
}

static void draw_payload(struct draw *draw, struct wqe_wr *wr)
{
	random_fill(&draw->seed, draw->bytes, sizeof(draw->bytes));
	for (size_t i = 0; i < MAX_ENTRIES; i++) {
		draw->pieces[i] =
			(struct wqe_piece){ draw->bytes + i * MAX_PIECE, below(draw, MAX_PIECE) };
		draw->sg[i] = (struct wqe_sge){ random_next(&draw->seed), 1 + below(draw, 99),
						1 + below(draw, ~0U) };
		draw->pages[i] = random_next(&draw->seed) << PAGE_SHIFT;
	}
	wr->pieces = draw->pieces;
	wr->num_pieces = below(draw, 2) * below(draw, MAX_ENTRIES + 1);
	wr->sg = draw->sg;
	wr->num_sge = below(draw, 2) * below(draw, MAX_ENTRIES + 1);
	wr->eth = (struct wqe_eth){ draw->bytes, MAX_PIECE, below(draw, 0x10000) };
	wr->tso = (struct wqe_tso){ draw->bytes, below(draw, MAX_PIECE), 1 + below(draw, 9000) };
	if (wr->op >= WQE_OP_CMP_SWAP && wr->op <= WQE_OP_MASKED_FETCH_ADD) {
		random_fill(&draw->seed, &wr->atomic, sizeof(wr->atomic));
		wr->atomic.size = draw->sg[0].length = 8;
		wr->num_sge = 1;
	}
}

static void draw_keys(struct draw *draw, struct wqe_wr *wr)
{
	uint32_t key = random_next(&draw->seed);

	wr->imm = wr->invalidate_rkey = wr->remote.rkey = key;
	wr->remote.addr = random_next(&draw->seed) << 3;
	draw->bind = (struct wqe_bind){
		wr->remote.addr,	   maybe(draw, 4096),	      key, key ^ 1, ~key,
		.access = below(draw, 16), .type = 1 + below(draw, 2)
	};
	draw->reg = (struct wqe_reg){ draw->pages[0],
				      1,
				      key,
				      below(draw, 16),
				      below(draw, 2),
				      .count = 1 + below(draw, MAX_ENTRIES),
				      .page_shift = PAGE_SHIFT };
	if (below(draw, 2))
		draw->reg.list_addr = draw->pages[1];
	else if (draw->reg.translation == WQE_TRANSLATION_KLM)
		draw->reg.klms = draw->sg;
	else
		draw->reg.pages = draw->pages;
	wr->bind = &draw->bind;
	wr->reg = &draw->reg;
}

static void draw_address(struct draw *draw, enum wqe_family family, struct wqe_wr *wr)
{
	const enum wqe_qp_type type = draw->qp.attr.type;
	struct wqe_address *address = &draw->request.address;

	wr->srqn = type == WQE_QP_XRC ? below(draw, WQE_MAX_QPN) : 0;
	if (type == WQE_QP_RAW)
		draw->qp.attr.link = WQE_LINK_ETHERNET;
	if (type < WQE_QP_DCI && type != WQE_QP_UD)
		return;
	*address = (struct wqe_address){ below(draw, 2),
					 below(draw, 2 * WQE_ADDRESS_COMPACT) & below(draw, ~0U),
					 .port = 1, .sl = below(draw, 8),
					 .dlid = below(draw, 0x10000) };
	address->flags |= address->link == WQE_LINK_ETHERNET ? WQE_ADDRESS_GRH : 0;
	random_fill(&draw->seed, address->grh.dgid, sizeof(address->grh.dgid));
	random_fill(&draw->seed, address->mac, sizeof(address->mac));
	draw->qp.attr.link = address->link;
	draw->request.has_address = wr->op != WQE_OP_NOP && !is_mlx5s_own(wr->op);
	wr->ud.qpn = wr->dc.dctn = below(draw, WQE_MAX_QPN);
	if (family == WQE_MLX4 && type != WQE_QP_UD)
		wr->mlx = &draw->mlx;
}

static void draw_mlx5s_own(struct draw *draw, struct wqe_wr *wr)
{
	wr->num_pieces = 0;
	wr->num_sge = wqe_op_in(wr->op, WQE_OPS_ONE_ENTRY) && below(draw, 4);
	if (wr->op == WQE_OP_COPY && !below(draw, 4))
		draw->sg[0].length = WQE_MAX_MESSAGE;
	if (wr->op != WQE_OP_DUMP)
		wr->extra = draw_operands(&draw->operands, &draw->seed);
	if (wqe_op_in(wr->op, WQE_OPS_TAG))
		wr->flags &= WQE_SIGNALED;
	if (!below(draw, 8))
		draw->qp.attr.caps ^= WQE_CAP_CRYPTO | WQE_CAP_CRYPTO_ONE_BLOCK;
}

static void draw_offloads(struct draw *draw, struct wqe_wr *wr)
{
	const uint32_t flags = maybe(draw, WQE_PARSER) | maybe(draw, WQE_METADATA) |
			       (wr->op == WQE_OP_SEND_MULTI ? maybe(draw, WQE_INTERLEAVED) : 0);
	struct wqe_extra *extra = &draw->operands.operands.extra;

	*extra = (struct wqe_extra){
		.parser = { .outer_l3 = 14, .inner_l3 = 40 + 2 * below(draw, 9), .inner_l4 = 76 },
		.metadata = random_next(&draw->seed),
		.inline_frames = ((1U << wr->num_pieces) - 1) << below(draw, wr->num_sge + 1),
	};
	wr->flags |= flags | maybe(draw, WQE_CSUM_L3) | maybe(draw, WQE_CSUM_INNER_L4);
	wr->extra = flags ? extra : NULL;
}

static void draw_case(struct draw *draw, enum wqe_family family, enum wqe_qp_type type,
		      enum wqe_op op)
{
	struct wqe_wr *wr = &draw->request.wr;

	draw->qp = CASE_QP(type, 0x1200);
	draw->qp.ip_gids = draw->qp.has_max_sge = draw->qp.has_max_inline = true;
	draw->qp.attr.depth = 64;
	draw->qp.attr.stride = family == WQE_MLX4 ? 1024 : WQE_BLOCK;
	draw->qp.attr.index = below(draw, 200);
	draw->qp.attr.max_sge = MAX_ENTRIES;
	draw->qp.attr.max_inline = sizeof(draw->bytes);
	draw->qp.attr.max_tso_header = MAX_PIECE + 4; /* a spliced tag stays in the header */
	draw->qp.attr.inline_header = below(draw, 2) * CASE_INLINE_L2;
	draw->qp.attr.flags = family == WQE_MLX5 ? maybe(draw, WQE_QUEUE_SIGNATURE) : 0;

	draw->request = (struct case_wr){ .wr.op = op };
	wr->flags = maybe(draw, WQE_SIGNALED) | maybe(draw, WQE_SOLICITED) | maybe(draw, WQE_FENCE);
	if (family == WQE_MLX5) {
		wr->flags |= maybe(draw, WQE_FENCE_SMALL) | maybe(draw, WQE_FENCE_READS) |
			     maybe(draw, WQE_FENCE_STRONG) | maybe(draw, WQE_FIRST_ERROR) |
			     maybe(draw, WQE_RAISE_EVENT);
		draw->qp.after_umr = type == WQE_QP_RC && !below(draw, 4);
		draw->qp.attr.reg_fence = below(draw, 3);
	}
	if (type == WQE_QP_RAW && !is_mlx5s_own(op))
		wr->flags |= maybe(draw, WQE_CSUM) | maybe(draw, WQE_VLAN) |
			     maybe(draw, WQE_VLAN | WQE_VLAN_8021AD);
	draw_payload(draw, wr);
	draw_keys(draw, wr);
	draw_address(draw, family, wr);
	if (is_mlx5s_own(op))
		draw_mlx5s_own(draw, wr);
	else if (family == WQE_MLX5 && type == WQE_QP_RAW && below(draw, 2))
		draw_offloads(draw, wr);
}

static void expect_again(const struct case_qp *qp, const struct case_wr *request,
			 const struct wqe_view *view, const char *how)
{
	static struct outcome again;
	struct diag diag = { "" };
	char text[3000];

	if (!outcome_of_case(view->family, qp, request, &again, &diag) && !again.error &&
	    again.length == view->length && !memcmp(again.wqe, view->bytes, view->length))
		return;
	wqe_print(text, sizeof(text), view);
	ck_abort_msg("no round trip %.1000s (%s%s) for %.2500s", how, diag.text,
		     again.error ? again.reason : "", text);
}

static void check_in_c(const struct draw *draw, const struct wqe_view *view)
{
	static struct wqe_decoded decoded;
	static struct wqe_operands operands;
	struct case_wr request = draw->request;
	char text[3000];

	if (wqe_lint(view, NULL, 0) || wqe_decode_all(&decoded, &operands, view) ||
	    (is_mlx5s_own(request.wr.op) && decoded.wr.op != request.wr.op)) {
		wqe_print(text, sizeof(text), view);
		ck_abort_msg("not decoded as operation %d: %s", request.wr.op, text);
	}
	request.wr = decoded.wr;
	request.address = decoded.address;
	expect_again(&draw->qp, &request, view, "in C");
}

/* Through the text of the `qp` and `wr` that `wqe decode` prints. */
static void check_in_json(const struct wqe_view *view)
{
	static struct explanation explanation;
	static struct dump_entry entry;
	struct explain_options options = {
		.has_qp_type = true,
		.has_link = true,
		.qp_type = view->qp_type,
		.link = view->link,
	};
	struct vector vector;
	struct object record;
	struct diag diag;
	json_t *all, *json;
	char *text;

	entry = (struct dump_entry){ .kind = DUMP_WQE,
				     .family = view->family,
				     .size = view->length };
	memcpy(entry.bytes, view->bytes, view->length);
	memset(entry.present, true, view->length);
	explain(&explanation, &entry, &options);
	all = explain_json(&explanation);
	json = json_pack("{sO sO sO}", "family", json_object_get(all, "family"), "qp",
			 json_object_get(all, "qp"), "wr", json_object_get(all, "wr"));
	text = json_dumps(json, JSON_COMPACT);
	object_open(&record, json, &diag);
	vector_read(&record, &vector, true);
	if (object_close(&record))
		ck_abort_msg("%s in %.3000s", diag.text, text);
	expect_again(&vector.qp, &vector.wr, view, text);
	case_wr_free(&vector.wr);
	json_decref(json);
	json_decref(all);
	free(text);
}

/* Returns how many of the requests the library accepted. */
static uint32_t try_requests(enum wqe_family family, enum wqe_qp_type type, enum wqe_op op,
			     uint32_t tries)
{
	static struct outcome posted;
	static struct draw draw;
	uint32_t accepted = 0;
	struct diag diag;

	draw.seed = (uint64_t)family << 16 | type << 8 | op;
	while (tries--) {
		struct wqe_view view = { posted.wqe, .family = family, .qp_type = type };

		draw_case(&draw, family, type, op);
		if (outcome_of_case(family, &draw.qp, &draw.request, &posted, &diag))
			ck_abort_msg("%s", diag.text);
		if (posted.error)
			continue;
		view.length = posted.length;
		view.link = draw.qp.attr.link;
		view.flags = draw.qp.attr.caps & WQE_CAP_CRYPTO ? 0 : WQE_VIEW_ONE_BLOCK;
		check_in_c(&draw, &view);
		check_in_json(&view);
		accepted++;
	}
	return accepted;
}

TEST_LOOP(whatever_libwqe_builds_survives_a_round_trip, 2 * (WQE_QP_GSI + 1))
{
	const enum wqe_family family = _i % 2 ? WQE_MLX5 : WQE_MLX4;
	const enum wqe_qp_type type = _i / 2;
	uint32_t accepted = 0;

	if (family == WQE_MLX4 && type == WQE_QP_DCI)
		return;
	for (int op = 0; op < WQE_OP_COUNT; op++) {
		const uint32_t count =
			op == WQE_OP_RECV ? 0 : try_requests(family, type, op, TRIES);

		if (family == WQE_MLX5 && type == WQE_QP_RC && is_mlx5s_own(op))
			ck_assert_uint_gt(count, TRIES / 2);
		accepted += count;
	}
	ck_assert_uint_gt(accepted, TRIES / 8);
}

/* It has by far the most forms. */
TEST(any_configuration_of_a_key_survives_a_round_trip)
{
	ck_assert_uint_gt(try_requests(WQE_MLX5, WQE_QP_RC, WQE_OP_CONFIGURE_KEY, 10 * TRIES),
			  5 * (uintmax_t)TRIES);
}
