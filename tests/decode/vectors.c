// SPDX-License-Identifier: MIT
/* Every golden vector decodes, lints clean and encodes again, whatever its stale bytes hold. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include <wqe/internal/op.h>
#include <wqe/mlx5/layout.h>

#include "cases/provider_bug.h"
#include "cases/vector.h"
#include "decode/sample.h"
#include "support/random.h"
#include "util/jsonl.h"

enum { TEXT_SIZE = 8192, RING_SIZE = 1024 };

struct golden {
	struct vector vector;
	struct outcome expect;
	struct wqe_view view; /* all but the bytes */
};

static struct wqe_view view_of(const struct vector *vector)
{
	const struct wqe_sq_attr *attr = &vector->qp.attr;
	struct wqe_view view = {
		.family = vector->family,
		.qp_type = attr->type,
		.link = vector->wr.has_address ? vector->wr.address.link : attr->link,
		.flags = WQE_VIEW_QPN | WQE_VIEW_INDEX,
		.qpn = attr->qpn,
		.index = attr->index,
		.depth = attr->depth,
	};

	if (vector->wr.wr.op == WQE_OP_RECV)
		view.entry = vector->wr.srq ? WQE_ENTRY_SRQ : WQE_ENTRY_RECV;
	view.flags |= attr->flags & WQE_QUEUE_SIGNATURE ? WQE_VIEW_SIGNED : 0;
	view.flags |= attr->inline_header ? WQE_VIEW_INLINE_L2 : 0;
	view.flags |= attr->caps & WQE_CAP_CRYPTO ? 0 : WQE_VIEW_ONE_BLOCK;
	return view;
}

static void each_vector_in(const char *path, void (*check)(const struct golden *golden),
			   uint32_t *count)
{
	static struct golden golden;
	struct jsonl reader;
	struct object record;
	struct diag diag;
	json_t *json;
	int status;

	ck_assert_msg(!jsonl_open(&reader, path, &diag), "%s", diag.text);
	while ((status = jsonl_read(&reader, &json, &diag)) == 1) {
		object_open(&record, json, &diag);
		vector_read(&record, &golden.vector, true);
		expect_read(&record, &golden.expect);
		if (object_close(&record))
			ck_abort_msg("%s:%lu: %s", path, reader.line, diag.text);
		if (!golden.expect.error) {
			golden.view = view_of(&golden.vector);
			check(&golden);
			++*count;
		}
		case_wr_free(&golden.vector.wr);
		json_decref(json);
	}
	ck_assert_msg(!status, "%s", diag.text);
	jsonl_close(&reader);
}

/* $WQE_VECTORS, a shell pattern, names other files: fresh cases from the providers, say. */
static void each_vector(void (*check)(const struct golden *golden))
{
	const char *pattern = getenv("WQE_VECTORS");
	uint32_t count = 0;
	glob_t files;

	ck_assert_int_eq(glob(pattern ? pattern : VECTORS_DIR "/*.jsonl", 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++)
		each_vector_in(files.gl_pathv[i], check, &count);
	globfree(&files);
	ck_assert_uint_gt(count, 0);
}

static void expect_true(bool condition, const char *what, const struct golden *golden,
			const struct wqe_view *view)
{
	char text[TEXT_SIZE];

	if (condition)
		return;
	wqe_print(text, sizeof(text), view);
	ck_abort_msg("%s: %s\n%.3000s", golden->vector.name, what, text);
}

/* Fill 0 is zeros, 1 is ones, and any other the seed of random bytes. */
static struct wqe_view with_stale_bytes(const struct golden *golden, uint64_t fill)
{
	const struct outcome *expect = &golden->expect;
	uint64_t seed = fill << 32 | golden->view.qpn;
	uint8_t bytes[OUTCOME_MAX_WQE] = { 0 };
	uint8_t change = 0;

	for (uint32_t i = 0; i < expect->length; i++) {
		uint8_t stale = fill < 2 ? -fill : random_next(&seed);

		bytes[i] = expect->defined[i] ? expect->wqe[i] : stale;
		change ^= expect->defined[i] ? 0 : stale;
	}
	if (golden->view.flags & WQE_VIEW_SIGNED && golden->view.entry == WQE_ENTRY_SEND)
		bytes[WQE_FIELD_OFFSET(WQE_MLX5_CTRL_SIGNATURE)] ^= change;
	/* Exactly one insert flag in this byte is not stale: the adapter would add a VLAN tag. */
	if (golden->view.family == WQE_MLX4 && golden->view.entry == WQE_ENTRY_SEND &&
	    !expect->defined[6] && (bytes[6] == 0x40 || bytes[6] == 0x80))
		bytes[6] |= 1;
	/* Nor is a stale KLM of a possible length: nothing tells it from a spare one. */
	if (fill && golden->vector.wr.wr.op == WQE_OP_REG_MR && golden->vector.wr.wr.reg->klms)
		for (uint32_t i = 0; i < expect->length; i += WQE_UNIT)
			bytes[i] |= expect->defined[i] ? 0 : 0xc0;
	return sample_bytes(golden->view, bytes, expect->length);
}

static void check_round_trip(const struct golden *golden, const struct wqe_view *view)
{
	static struct wqe_decoded decoded;
	static struct wqe_operands operands;
	static struct outcome again;
	struct case_wr wr = { .srq = golden->vector.wr.srq };
	struct diag diag = { "" };
	struct outcome expect = golden->expect;
	struct wqe_problem problem;
	bool broken = wqe_lint(view, &problem, 1), same, bug;

	expect_true(!wqe_decode_all(&decoded, &operands, view), "does not decode", golden, view);
	expect_true(decoded.wr.op == golden->vector.wr.wr.op, "is another operation", golden, view);

	wr.wr = decoded.wr;
	wr.address = decoded.address;
	wr.has_address = decoded.wr.ud.av || decoded.wr.dc.av || decoded.wr.mlx;
	if (outcome_of_case(view->family, &golden->vector.qp, &wr, &again, &diag))
		expect_true(false, diag.text, golden, view);
	expect_true(!again.error, again.reason, golden, view);
	bug = provider_bug_remove(&expect, view->family, &golden->vector.qp, &wr);
	expect_true(bug ? broken && problem.rule == WQE_RULE_READ_EMPTY_ENTRY : !broken,
		    bug ? "has an empty entry that lint misses" : "breaks a rule", golden, view);
	same = again.length == expect.length;
	for (uint32_t i = 0; same && i < again.length; i++)
		same = outcome_byte_matches(&expect, &again, i);
	expect_true(same, "encodes to other bytes", golden, view);
}

/* A receive's signature also covers the empty entries that were dropped from it. */
static bool loses_empty_entries(const struct golden *golden)
{
	const struct wqe_wr *wr = &golden->vector.wr.wr;

	for (uint32_t i = 0; i < wr->num_sge; i++)
		if (!wr->sg[i].length && wr->op == WQE_OP_RECV &&
		    golden->view.flags & WQE_VIEW_SIGNED)
			return true;
	return false;
}

static void check_stale(const struct golden *golden)
{
	for (uint64_t fill = 0; fill < 5 && !loses_empty_entries(golden); fill++) {
		struct wqe_view view = with_stale_bytes(golden, fill);

		check_round_trip(golden, &view);
		wqe_guess(&view, WQE_GUESS_LINK);
		expect_true(!golden->vector.wr.has_address || view.link == golden->view.link,
			    "is taken for another link", golden, &view);
	}
}

TEST(vectors_survive_a_round_trip_with_any_stale_bytes)
{
	each_vector(check_stale);
}

static void check_wrapped(const struct golden *golden)
{
	struct wqe_view whole = with_stale_bytes(golden, 2);
	char expected[TEXT_SIZE], text[TEXT_SIZE];
	uint8_t bytes[RING_SIZE], ring[RING_SIZE] = { 0 };
	size_t length = whole.length;

	if (whole.family != WQE_MLX5 || whole.entry != WQE_ENTRY_SEND)
		return;
	wqe_print(expected, sizeof(expected), &whole);
	memcpy(bytes, whole.bytes, length);
	for (size_t before = WQE_BLOCK; before < length; before += WQE_BLOCK) {
		struct wqe_view view;

		memcpy(ring + RING_SIZE - before, bytes, before);
		memcpy(ring, bytes + before, length - before);
		view = sample_bytes(golden->view, ring, RING_SIZE);
		view.flags |= WQE_VIEW_RING;
		view.start = RING_SIZE - before;
		check_round_trip(golden, &view);
		wqe_print(text, sizeof(text), &view);
		expect_true(!strcmp(text, expected), "reads otherwise when wrapped", golden, &view);
	}
}

TEST(vectors_read_the_same_wrapped_at_any_block)
{
	each_vector(check_wrapped);
}

static void check_blueflame(const struct golden *golden)
{
	const struct outcome_word *ctrl = &golden->expect.doorbell.blueflame_ctrl;
	struct wqe_view view = with_stale_bytes(golden, 2);

	if (view.family != WQE_MLX4 || !golden->expect.doorbell.blueflame_length)
		return;
	memcpy((void *)view.bytes, ctrl->bytes, ctrl->length);
	view.flags |= WQE_VIEW_BLUEFLAME;
	check_round_trip(golden, &view);
}

TEST(blueflame_forms_survive_a_round_trip)
{
	each_vector(check_blueflame);
}

static void check_padding(const struct golden *golden)
{
	static struct wqe_decoded decoded;
	struct wqe_view view = { .family = golden->view.family, .qp_type = golden->view.qp_type };
	uint8_t bytes[WQE_MAX_SIZE];

	if (!golden->expect.nop_length)
		return;
	memset(bytes, 0xff, sizeof(bytes));
	memcpy(bytes, golden->expect.nop, golden->expect.nop_length);
	view = sample_bytes(view, bytes, sizeof(bytes));
	expect_true(!wqe_lint(&view, NULL, 0), "has a NOP that breaks a rule", golden, &view);
	expect_true(!wqe_decode(&decoded, &view) && decoded.control.padding,
		    "has a NOP that is not taken for padding", golden, &view);
}

TEST(the_nops_of_shrinking_rings_are_valid_padding)
{
	each_vector(check_padding);
}

static void check_truncated(const struct golden *golden)
{
	static struct wqe_decoded decoded;

	for (uint32_t length = 0; length < golden->expect.length; length += 1 + length / 16) {
		struct wqe_view view = sample_bytes(golden->view, golden->expect.wqe, length);
		struct wqe_problem problems[WQE_MAX_DS];
		uint32_t count, first = 0;

		if (view.entry != WQE_ENTRY_SEND)
			return;
		expect_true(wqe_decode(&decoded, &view) == WQE_ERR_TRUNCATED, "is not truncated",
			    golden, &view);
		count = wqe_lint(&view, problems, WQE_MAX_DS);
		while (first < count && problems[first].rule == WQE_RULE_READ_EMPTY_ENTRY)
			first++;
		expect_true(count == first + 1 && problems[first].rule == WQE_RULE_TRUNCATED,
			    "has more than its truncation wrong", golden, &view);
	}
}

TEST(a_vector_cut_short_is_truncated_and_nothing_else)
{
	each_vector(check_truncated);
}

/* The bytes cannot tell RC from UC, nor any type by a request that stays local. */
static bool reads_alike(const struct golden *golden, enum wqe_qp_type guess)
{
	enum wqe_qp_type type = golden->view.qp_type;
	enum wqe_op op = golden->vector.wr.wr.op;

	if (!wqe_op_sends(op))
		return guess == WQE_QP_RC || guess == type;
	if (golden->view.family == WQE_MLX5 && (type == WQE_QP_SMI || type == WQE_QP_GSI))
		return guess == WQE_QP_UD;
	if (type == WQE_QP_SMI && golden->view.link == WQE_LINK_ETHERNET)
		return guess == WQE_QP_GSI;
	return guess == (type == WQE_QP_UC ? WQE_QP_RC : type);
}

static void check_guess(const struct golden *golden)
{
	struct wqe_view view = with_stale_bytes(golden, 0);

	/* Any 16 bytes pass for DC's compact address vector, so it is a last resort. */
	if (view.entry != WQE_ENTRY_SEND ||
	    (view.qp_type == WQE_QP_DCI && golden->vector.wr.address.flags & WQE_ADDRESS_COMPACT))
		return;
	view = (struct wqe_view){ .bytes = view.bytes,
				  .length = view.length,
				  .family = view.family };
	expect_true(!wqe_guess(&view, WQE_GUESS_QP_TYPE | WQE_GUESS_LINK), "has no clean reading",
		    golden, &view);
	expect_true(reads_alike(golden, view.qp_type), "is taken for another type", golden, &view);

	view.family = 0;
	wqe_guess(&view, WQE_GUESS_FAMILY | WQE_GUESS_QP_TYPE | WQE_GUESS_LINK);
	expect_true(view.family == golden->view.family, "is taken for the other family", golden,
		    &view);
}

TEST(the_queue_of_a_vector_is_guessed_from_its_bytes)
{
	each_vector(check_guess);
}
