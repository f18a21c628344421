// SPDX-License-Identifier: MIT
/* Posting the requests that share a doorbell, and comparing their bytes with libwqe's encoding. */
#include "rig/exec/batch.h"

#include <stdio.h>

#include "cases/provider_bug.h"
#include "rig/exec/corrupt.h"
#include "rig/exec/provider_choice.h"
#include "rig/exec/retarget.h"
#include "rig/exec/stock_verbs.h"
#include "rig/model/local.h"

/* Of a long case, only its first requests and its subject become vectors. */
#define MOST_VECTORS 4

static struct rig_step *step_of(const struct rig_leg_run *run, size_t i)
{
	return &run->setup->model.steps[run->first + i];
}

static bool is_subject(const struct rig_leg_run *run, size_t i)
{
	return run->first + i == run->c->subject;
}

static bool is_filler(const struct rig_leg_run *run, size_t i)
{
	return run->c->requests[run->first + i].filler;
}

static int encode(const struct rig_leg_run *run, size_t i, struct diag *diag)
{
	struct outcome *reference = &run->setup->references[i];

	if (outcome_of_case(run->leg->ring.family, &run->queues[i], &step_of(run, i)->request,
			    reference, diag) != OUTCOME_POSTED)
		return -1;
	if (reference->error)
		return diag_set(diag, "libwqe refuses request %zu: %s", run->first + i,
				reference->reason ? reference->reason : reference->error);
	return 0;
}

/* Before either leg posts, so that nothing which libwqe refuses ever reaches the adapter. */
static int encode_batch(struct rig_leg_run *run, struct diag *diag)
{
	struct case_qp *queue = &run->leg->ring.qp;

	for (size_t i = 0; i < run->count; i++) {
		enum wqe_op op = step_of(run, i)->request.wr.op;

		run->queues[i] = *queue;
		if (is_filler(run, i))
			queue->attr.index++;
		else if (encode(run, i, diag))
			return -1;
		else
			queue->attr.index = run->setup->references[i].next_index;
		queue->after_umr = run->leg->ring.family == WQE_MLX5 && rig_op_changes_key(op);
	}
	return 0;
}

static void keep_vector(const struct rig_leg_run *run, size_t i, const struct outcome *wqe)
{
	size_t index = run->first + i;
	char name[RIG_NAME_SIZE + sizeof("#512")];

	if (index >= MOST_VECTORS && !is_subject(run, i))
		return;
	snprintf(name, sizeof(name), is_subject(run, i) ? "%s" : "%s#%zu", run->c->name, index);
	rig_journal_vector(&run->setup->journal, name, run->leg->ring.family, &run->queues[i],
			   &step_of(run, i)->request, wqe);
}

/*
 * On the verbs leg this is the comparison that counts. On libwqe's it shows that a burst, or a
 * ring with a history, gives the same bytes as the single post that the provider vouches for.
 */
static void judge_bytes(const struct rig_leg_run *run, size_t i)
{
	const struct outcome *reference = &run->setup->references[i];
	struct rig_verdict *verdict = &run->result->checks[RIG_BYTES];
	const struct rig_ring *ring = &run->leg->ring;
	bool verbs = run->leg->leg_id == RIG_VERBS, differs = false;
	bool compared = !run->setup->options->no_compare && (verbs || !run->c->wqe);
	struct outcome wqe;
	struct diag diag;

	rig_ring_read(ring, run->queues[i].attr.index, &wqe);
	if (verbs && ring->family == WQE_MLX5 && rig_adopt_provider_choice(step_of(run, i), &wqe) &&
	    !is_filler(run, i) && encode(run, i, &diag))
		rig_judge(verdict, RIG_FAILED, "%s", diag.text);
	if (is_filler(run, i) || verdict->state == RIG_FAILED)
		return;
	if (verbs) {
		rig_ring_excuse_stale(ring, &step_of(run, i)->request, reference, &wqe);
		keep_vector(run, i, &wqe);
		provider_bug_remove(&wqe, ring->family, &run->queues[i], &step_of(run, i)->request);
	}
	if (compared)
		differs = rig_ring_compare(ring, &wqe, verbs ? "the provider" : "the ring",
					   reference, &diag);
	if (differs)
		rig_judge(verdict, RIG_FAILED, "request %zu: %s", run->first + i, diag.text);
	else if (compared)
		rig_pass(verdict);
	if (differs || is_subject(run, i))
		rig_drawing_set(&run->result->drawing, run->first + i, ring, &wqe,
				verbs || !run->c->wqe ? reference : NULL);
}

static int post_own_bytes(const struct rig_leg_run *run, size_t i, struct diag *diag)
{
	uint8_t wqe[WQE_MAX_SIZE];
	struct rig_ring *ring = &run->leg->ring;
	size_t length = run->c->wqe_length;
	int err;

	if (rig_retarget(ring, &run->setup->model, &run->setup->references[i], wqe, diag))
		return -1;
	err = wqe_any_post_raw(&run->leg->driver->qp, wqe, length, run->first + i);
	return err ? diag_set(diag, "libwqe refuses the WQE: %s", rig_driver_error(err)) : 0;
}

static int post_with_libwqe(const struct rig_leg_run *run, struct diag *diag)
{
	struct rig_driver *driver = run->leg->driver;
	const struct wqe_wr *burst[RIG_MAX_BATCH];
	int err = 0;

	for (size_t i = 0; i < run->count && !err; i++) {
		burst[i] = &step_of(run, i)->request.wr;
		if (run->c->wqe && is_subject(run, i)) {
			if (post_own_bytes(run, i, diag))
				return -1;
		} else if (run->c->typed && burst[i]->op == WQE_OP_CONFIGURE_KEY) {
			const struct wqe_key_config *config = burst[i]->extra->config;
			const struct wqe_wr *last;

			i += rig_psvs_after(burst[i]);
			last = &step_of(run, i)->request.wr;
			err = wqe_any_configure_key(&driver->qp, config, last->id, last->flags);
		} else if (!run->c->burst) {
			err = rig_driver_post(driver, &step_of(run, i)->request, run->c->typed);
		}
	}
	if (run->c->burst)
		err = rig_driver_burst(driver, burst, run->count);
	return err ? diag_set(diag, "libwqe refuses it: %s", rig_driver_error(err)) : 0;
}

static int ring_doorbell(const struct rig_leg_run *run, struct diag *diag)
{
	int blueflame = rig_driver_doorbell(run->leg->driver, run->c->plain_doorbell);

	if (blueflame < 0)
		return diag_set(diag, "the doorbell failed: %s", rig_driver_error(blueflame));
	run->result->doorbells++;
	run->result->blueflames += (unsigned int)blueflame;
	return 0;
}

int rig_batch_post(struct rig_leg_run *run, struct diag *diag)
{
	struct rig_leg *leg = run->leg;

	if (!leg->driver)
		return rig_verbs_post(leg, step_of(run, 0), run->count, diag);
	rig_ring_poison(&leg->ring, run->count);
	if (encode_batch(run, diag))
		return -1;
	if (leg->leg_id == RIG_VERBS ? rig_verbs_post(leg, step_of(run, 0), run->count, diag) :
				       post_with_libwqe(run, diag))
		return -1;
	for (size_t i = 0; i < run->count; i++) {
		if (run->corrupt && is_subject(run, i))
			rig_corrupt_field(&leg->ring, run->queues[i].attr.index, run->corrupt);
		judge_bytes(run, i);
	}
	return leg->leg_id == RIG_LIBWQE ? ring_doorbell(run, diag) : 0;
}
