// SPDX-License-Identifier: MIT
/* Every golden vector, through the runner of "wqe vectors" and back through the decoder. */
#include <wqe/decode.h>

#include "cross/table.h"
#include "support/suite.h"

static void post(const struct table_row *row)
{
	static struct outcome actual;
	struct diag diag;

	if (outcome_of_case(row->family, &row->qp, &row->wr, &actual, &diag) ||
	    outcome_compare(&row->expect, &actual, &diag))
		ck_abort_msg("%s: %s", row->name, diag.text);
}

static void decode(const struct table_row *row)
{
	const struct wqe_view view = { .bytes = row->expect.wqe,
				       .length = row->expect.length,
				       .family = row->family,
				       .qp_type = row->qp.attr.type,
				       .link = row->wr.has_address ? row->wr.address.link :
								     row->qp.attr.link };
	const struct wqe_wr *wr = &row->wr.wr;
	static struct wqe_decoded decoded;
	static struct wqe_operands operands;
	struct wqe_problem problem;

	if (wqe_lint(&view, &problem, 1))
		ck_abort_msg("%s: %s", row->name, problem.text);
	if (wqe_decode_all(&decoded, &operands, &view) || decoded.wr.op != wr->op)
		ck_abort_msg("%s does not decode", row->name);
	if (wr->op == WQE_OP_WRITE || wr->op == WQE_OP_READ)
		REQUIRE(decoded.wr.remote.addr == wr->remote.addr &&
			decoded.wr.remote.rkey == wr->remote.rkey);
}

TEST_LOOP(vector, table_row_count)
{
	const struct table_row *row = table_rows[_i];

	post(row);
	if (row->expect.length && row->wr.wr.op != WQE_OP_RECV)
		decode(row);
}
