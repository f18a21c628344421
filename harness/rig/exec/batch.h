/* SPDX-License-Identifier: MIT */
/* Posting the requests that share a doorbell, and comparing their bytes with libwqe's encoding. */
#ifndef RIG_EXEC_BATCH_H
#define RIG_EXEC_BATCH_H

#include "rig/exec/setup.h"

/* One case on one leg, which is posted a batch at a time. */
struct rig_leg_run {
	struct rig_setup *setup;
	struct rig_leg *leg;
	const struct rig_case *c;
	const char *corrupt; /* the field of the subject to spoil, or NULL */
	struct rig_leg_result *result;

	uint64_t adapter_ns;
	/* A request that was to be refused ran out of retries: the refusal may have been lost. */
	bool lost_refusal;
	/* A wait was posted after its time, so a card that ignored it would have passed too. */
	bool late_wait;

	/* Private */
	bool unposted;			      /* a batch was refused */
	size_t first, count;		      /* the current batch */
	struct case_qp queues[RIG_MAX_BATCH]; /* the queue as each of its requests finds it */
};

/* Posts the current batch, and judges its bytes. Returns -1 if it was refused. */
int rig_batch_post(struct rig_leg_run *run, struct diag *diag);

#endif
