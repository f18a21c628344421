// SPDX-License-Identifier: MIT
/*
 * record SOURCE [FILE]: prints each case with the "expect" that Linux's driver produces, and SOURCE
 * and the driver's name as its "source". A case that no driver builds gets "unbuilt", the reason.
 * Reading the case and the ring is the harness's work, but no encoder of libwqe reaches the ring.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cases/observe.h"
#include "cases/vector.h"
#include "linux/drivers.h"
#include "util/jsonl.h"

enum { EXIT_USAGE = 2 };

struct driver {
	const char *name;
	const char *(*post)(struct linux_post *post);
};

static struct driver driver_of(const struct queue_plan *plan)
{
	bool ethernet = plan->qp.attr.type == WQE_QP_RAW && plan->kind == QUEUE_SEND;

	if (plan->family == WQE_MLX4)
		return ethernet ? (struct driver){ "mlx4_en", linux_mlx4_en } :
				  (struct driver){ "mlx4_ib", linux_mlx4_ib };
	if (ethernet && plan->wr.op == WQE_OP_DUMP)
		return (struct driver){ "mlx5e", linux_mlx5e_dump };
	return ethernet ? (struct driver){ "mlx5e", linux_mlx5e } :
			  (struct driver){ "mlx5_ib", linux_mlx5_ib };
}

/* Returns NULL, or why the driver cannot build the case. */
static const char *post_over(struct snapshot *snapshot, const struct queue_plan *plan,
			     const struct case_wr *request, uint8_t fill)
{
	const struct wqe_sq_attr *attr = &plan->qp.attr;
	void *pages[LINUX_MAX_PAGES];
	const char *obstacle;

	if (snapshot_blank(snapshot, plan, fill))
		errx(EXIT_FAILURE, "out of memory");

	struct linux_post post = {
		.attr = attr,
		.qp = &plan->qp,
		.request = request,
		.wr = &request->wr,
		.pages = pages,
		.page_count = howmany(attr->depth * attr->stride, LINUX_PAGE),
		.record = snapshot->after + SNAPSHOT_RECORD,
		.uar = snapshot->after + SNAPSHOT_UAR,
		.blueflame = snapshot->after + SNAPSHOT_BLUEFLAME,
	};

	if (post.page_count > LINUX_MAX_PAGES || attr->page_size % LINUX_PAGE || plan->qp.pending)
		return "the recorder has no such ring, and no earlier requests";
	for (uint32_t i = 0; i < post.page_count; i++)
		pages[i] = snapshot->after + snapshot_ring_byte(plan, (uint64_t)i * LINUX_PAGE);
	obstacle = driver_of(plan).post(&post);
	snapshot->next_index = attr->index + post.slots;
	return obstacle;
}

/* The parts of a send's outcome that the driver leaves to a choice of its own. */
static unsigned int without_a_say(const struct queue_plan *plan, const struct outcome *outcome)
{
	const struct wqe_wr *wr = &plan->wr;
	bool is_empty_write =
		(wr->op == WQE_OP_WRITE || wr->op == WQE_OP_WRITE_IMM) && !wr->num_sge;

	/* mlx5e rings only for a signalled request, and neither mlx5 driver uses BlueFlame. */
	if (plan->family == WQE_MLX5)
		return outcome->doorbell.uar.length ? OUTCOME_BLUEFLAME : OUTCOME_DOORBELL;
	/* mlx4_en stamps on completion. It takes BlueFlame for every short frame without a tag. */
	if (plan->qp.attr.type == WQE_QP_RAW)
		return OUTCOME_STAMPS | (wr->flags & WQE_VLAN ? 0 : OUTCOME_BLUEFLAME);
	/* mlx4_ib never takes BlueFlame, which rdma-core does for these. */
	return wr->op == WQE_OP_READ || is_empty_write ? OUTCOME_BLUEFLAME : 0;
}

static int add_answer(json_t *json, const struct vector *vector, const char *source,
		      struct diag *diag)
{
	struct snapshot snapshots[2];
	struct queue_plan plan;
	struct outcome outcome;
	const char *obstacle;
	int error;

	if (queue_plan(&plan, vector->family, &vector->qp, &vector->wr, diag))
		return -1;
	post_over(&snapshots[0], &plan, &vector->wr, 0x00);
	obstacle = post_over(&snapshots[1], &plan, &vector->wr, 0xff);
	error = obstacle ? 0 : outcome_of_snapshots(&plan, snapshots, &outcome, diag);
	free(snapshots[0].after);
	free(snapshots[1].after);
	if (error)
		return error;

	json_object_del(json, "expect");
	json_object_set_new(json, "source", json_sprintf("%s %s", source, driver_of(&plan).name));
	if (obstacle)
		return json_object_set_new(json, "unbuilt", json_string(obstacle));
	if (plan.kind == QUEUE_SEND)
		outcome.parts &= ~without_a_say(&plan, &outcome);
	return json_object_set_new(json, "expect", expect_json(&outcome));
}

static int answer(json_t *json, const struct jsonl *reader, void *source, struct diag *diag)
{
	struct object record;
	struct vector vector;
	int error;

	(void)reader;
	object_open(&record, json, diag);
	vector_read(&record, &vector, true);
	error = object_close(&record) || add_answer(json, &vector, source, diag);
	case_wr_free(&vector.wr);
	if (!error && jsonl_write(stdout, json_incref(json)))
		err(EXIT_FAILURE, "standard output");
	return -error;
}

int main(int argc, char **argv)
{
	struct diag diag;

	if (argc < 2 || argc > 3 || argv[1][0] == '-')
		errx(EXIT_USAGE, "usage: record SOURCE [CASES] >VECTORS");
	if (jsonl_each(argc > 2 ? argv[2] : "-", answer, argv[1], &diag) < 0)
		errx(EXIT_FAILURE, "%s", diag.text);
	if (fflush(stdout))
		err(EXIT_FAILURE, "standard output");
	return EXIT_SUCCESS;
}
