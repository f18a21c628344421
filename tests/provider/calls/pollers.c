// SPDX-License-Identifier: MIT
/* One CQ that both the stock provider and libwqe poll, each with a consumer counter of its own. */
#include "provider/calls/pollers.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

void pollers_open(struct pollers *p, const struct stock_spec *spec)
{
	stock_open(&p->stock, spec);

	const struct wqe_cq_attr attr = { .ring = p->stock.cq_ring,
					  .record = &p->record,
					  .depth = p->stock.cq_depth,
					  .entry_size = p->stock.cq_entry_size };

	AGREE(0, wqe_mlx5_cq_init(&p->cq, &attr));
}

void pollers_poll_ours(struct pollers *p)
{
	struct wqe_completion done[2] = { 0 };
	struct wqe_event events[2] = { 0 };

	AGREE(1, wqe_mlx5_poll_events(&p->cq, done, events, 2));
	p->done = done[0];
	p->event = events[0];
}

void pollers_agree(const char *their_name, uint64_t theirs, const char *our_name, uint64_t ours)
{
	if (theirs != ours)
		errx(EXIT_FAILURE, "%s is %#" PRIx64 ", but %s is %#" PRIx64, their_name, theirs,
		     our_name, ours);
}
