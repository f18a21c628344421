// SPDX-License-Identifier: MIT
/*
 * record SOURCE [FILE]: prints each case with the "expect" that the installed provider produces,
 * and SOURCE as its "source". The reader of cases is the harness's, but no encoder or layout of
 * libwqe is used.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cases/vector.h"
#include "provider/expect.h"
#include "provider/recorder.h"

enum { MLX5_BLOCK = 64, SMALLEST_STRIDE = 16 };

static enum ibv_qp_type verbs_type(enum wqe_qp_type type)
{
	static const enum ibv_qp_type types[] = {
		[WQE_QP_RC] = IBV_QPT_RC,	   [WQE_QP_UC] = IBV_QPT_UC,
		[WQE_QP_UD] = IBV_QPT_UD,	   [WQE_QP_XRC] = IBV_QPT_XRC_SEND,
		[WQE_QP_RAW] = IBV_QPT_RAW_PACKET, [WQE_QP_DCI] = IBV_QPT_DRIVER,
	};

	if (type >= sizeof(types) / sizeof(types[0]))
		errx(EXIT_FAILURE, "user space cannot create this type of QP");
	return types[type];
}

static bool is_text(const json_t *value, const char *text)
{
	return json_is_string(value) && !strcmp(json_string_value(value), text);
}

/* libwqe has no use for this flag, but an inline request of no pieces differs for a provider. */
static bool has_inline_flag(const json_t *json)
{
	const json_t *flags = json_object_get(json_object_get(json, "wr"), "flags");

	for (size_t i = 0; i < json_array_size(flags); i++)
		if (is_text(json_array_get(flags, i), "inline"))
			return true;
	return false;
}

static struct provider_case describe(const struct vector *vector, const json_t *json)
{
	const struct wqe_sq_attr *attr = &vector->qp.attr;
	bool send = vector->wr.wr.op != WQE_OP_RECV;

	return (struct provider_case){
		.spec = {
			.family = vector->family,
			.kind = send ? STOCK_SEND : vector->wr.srq ? STOCK_SRQ : STOCK_RECV,
			.type = verbs_type(attr->type),
			.depth = attr->depth,
			.stride = send && vector->family == WQE_MLX5 ? MLX5_BLOCK : attr->stride,
			.sig_all = attr->flags & WQE_QUEUE_SIGNAL_ALL,
			.max_sge = attr->max_sge,
			.max_inline = attr->max_inline,
			.max_tso_header = attr->max_tso_header,
			.signature = attr->flags & WQE_QUEUE_SIGNATURE,
			.wr_api = is_text(json_object_get(json, "api"), "wr"),
		},
		.qp = &vector->qp,
		.request = &vector->wr,
		.is_inline = has_inline_flag(json),
	};
}

/* Why the case cannot be put to a provider, or NULL. */
static const char *obstacle(const struct provider_case *c)
{
	const struct stock_spec *spec = &c->spec;
	const struct wqe_wr *wr = &c->request->wr;
	bool addressed = spec->kind == STOCK_SEND &&
			 (spec->type == IBV_QPT_UD || spec->type == IBV_QPT_DRIVER);
	bool local = wr->op == WQE_OP_BIND_MW || wr->op == WQE_OP_LOCAL_INV;
	uint32_t index = c->qp->attr.index;

	if (!spec->family || !spec->depth || spec->stride < SMALLEST_STRIDE)
		return "family, depth and stride are needed";
	if (c->qp->attr.flags & ~(WQE_QUEUE_SIGNAL_ALL | WQE_QUEUE_SIGNATURE))
		return "the providers have no such queue";
	if (spec->family == WQE_MLX4 &&
	    (spec->wr_api || spec->signature || c->qp->after_umr || spec->max_tso_header))
		return "api \"wr\", signature, after_umr and max_tso_header are for mlx5";
	if (spec->type == IBV_QPT_DRIVER && !spec->wr_api)
		return "dci needs api \"wr\"";
	if (c->request->has_address != addressed && !local)
		return "ud and dci sends, and only they, need an address";
	if (wr->op == WQE_OP_BIND_MW && !wr->bind)
		return "bind_mw needs \"bind\"";
	if (c->qp->pending > index || (c->qp->after_umr && (index < 2 || c->qp->pending)))
		return "index leaves no room for the earlier requests";
	return NULL;
}

static void answer(json_t *json, const char *source)
{
	struct provider_case c;
	struct object record;
	struct vector vector;
	struct diag diag;

	object_open(&record, json, &diag);
	vector_read(&record, &vector, true);
	if (object_close(&record))
		errx(EXIT_FAILURE, "%s", diag.text);
	c = describe(&vector, json);
	if (obstacle(&c))
		errx(EXIT_FAILURE, "%s", obstacle(&c));

	post_map_head(&vector.wr.wr);
	expect_record(json, &c);
	json_object_set_new(json, "source", json_string(source));
	recorder_print(json);
}

int main(int argc, char **argv)
{
	return recorder_main(argc, argv, answer);
}
