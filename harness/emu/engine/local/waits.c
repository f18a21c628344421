// SPDX-License-Identifier: MIT
/* mlx5's requests that tie a send queue to a CQ, to the clock, or to another send queue. */
#include <wqe/mlx5/layout.h>

#include "emu/engine/core/station.h"
#include "emu/engine/local/local.h"
#include "emu/objects/pages.h"

/* Whether a counter of which only @mask is compared is less than half its range short of @goal. */
static bool is_before(uint64_t counter, uint64_t goal, uint64_t mask)
{
	return ((counter - goal) & mask) > mask / 2;
}

static const struct emu_cq *awaited_cq(const struct emu_qp *qp, const struct wqe_wr *wr)
{
	return emu_find(EMU_CQ, wr->extra->point.number, qp->object.context);
}

/* A WAIT that cannot work does not stall, so that it goes on to fail. */
bool emu_local_stalls(const struct emu_qp *qp, const struct wqe_wr *wr)
{
	const struct emu_cq *cq;

	if (wr->op == WQE_OP_WAIT_TIME)
		return is_before(emu_clock_update(qp->object.context), wr->extra->time.value,
				 wr->extra->time.mask);
	cq = wr->op == WQE_OP_WAIT && qp->abilities.master ? awaited_cq(qp, wr) : NULL;
	return cq && is_before(cq->produced, wr->extra->point.index + 1,
			       WQE_FIELD_MAX(WQE_MLX5_QUEUE_CQE_INDEX));
}

static bool is_master(const struct emu_qp *qp)
{
	if (!qp->abilities.master)
		emu_explain(qp, "WAIT on a CQ and SEND_EN need a QP with cd_master");
	return qp->abilities.master;
}

uint8_t emu_end_wait(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_wr *wr = &work->decoded->wr;

	if (!is_master(qp))
		return WQE_SYNDROME_LOCAL_QP_OPERATION;
	if (awaited_cq(qp, wr))
		return 0;
	emu_explain(qp, "it waits for CQ %#x, which this context does not have",
		    wr->extra->point.number);
	return WQE_SYNDROME_LOCAL_QP_OPERATION;
}

/* It is the other queue's doorbell record and doorbell in one. What it has allowed stays so. */
uint8_t emu_enable_sends(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_point *point = &work->decoded->wr.extra->point;
	const struct emu_qp *other = emu_find(EMU_QP, point->number, qp->object.context);
	struct emu_fetcher *fetcher;

	if (!is_master(qp))
		return WQE_SYNDROME_LOCAL_QP_OPERATION;
	if (!other || !other->abilities.managed) {
		emu_explain(qp,
			    "it enables QP %#x, which is no QP of this context with cd_slave_send",
			    point->number);
		return WQE_SYNDROME_LOCAL_QP_OPERATION;
	}
	fetcher = &other->progress->fetcher;
	if (is_before(fetcher->enabled, point->index, WQE_FIELD_MAX(WQE_MLX5_QUEUE_PRODUCER))) {
		fetcher->enabled = point->index;
		fetcher->rung = true;
		emu_station_wake();
	}
	return 0;
}
