/* SPDX-License-Identifier: MIT */
/* One CQ that both the stock provider and libwqe poll, each with a consumer counter of its own. */
#ifndef PROVIDER_CALLS_POLLERS_H
#define PROVIDER_CALLS_POLLERS_H

#include <wqe/mlx5.h>

#include "provider/queue.h"

struct pollers {
	struct stock_queue stock;
	struct wqe_mlx5_cq cq;
	uint64_t record;
	/* What libwqe made of the last CQE. */
	struct wqe_completion done;
	struct wqe_event event;
};

void pollers_open(struct pollers *p, const struct stock_spec *spec);

/* Has libwqe poll the one CQE that is waiting for it. */
void pollers_poll_ours(struct pollers *p);

/* Ends the program unless the two values are the same. */
#define AGREE(theirs, ours) pollers_agree(#theirs, theirs, #ours, ours)
void pollers_agree(const char *their_name, uint64_t theirs, const char *our_name, uint64_t ours);

#endif
