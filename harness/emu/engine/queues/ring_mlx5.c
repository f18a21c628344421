// SPDX-License-Identifier: MIT
/* mlx5's send ring, where the doorbell record says how far the WQEs go. */
#include <string.h>
#include <sys/param.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/queues/send_ring.h"

/* The control segment's completion mode. */
enum { COMPLETE_ON_FIRST_ERROR = 1, COMPLETE_ALWAYS, COMPLETE_WITH_EVENT };

#define BAD_RECORD(why) ((struct emu_violation){ .rule = "doorbell_record", .text = (why) })

/* The blocks that the record, or SEND_EN, counts beyond those fetched; negative if it lags. */
static int32_t posted(const struct emu_qp *qp)
{
	const struct emu_fetcher *fetcher = &qp->progress->fetcher;
	/* A flush takes all that is posted, enabled or not. */
	bool managed = qp->abilities.managed && qp->state != IBV_QPS_ERR;
	uint32_t count = managed ? fetcher->enabled : emu_read_record(qp->send_record);
	uint16_t ahead = (uint16_t)(count - fetcher->fetched);

	return ahead > UINT16_MAX - qp->sq.count / 2 ? (int16_t)ahead : ahead;
}

static bool has_new(const struct emu_qp *qp)
{
	return posted(qp) > 0;
}

static struct emu_work *fetch_one(struct emu_qp *qp, uint32_t blocks_left)
{
	uint32_t counter = qp->progress->fetcher.fetched;
	uint32_t size = MAX(wqe_get(emu_slot(&qp->sq, counter), WQE_CTRL_DS), 1) * WQE_UNIT;
	uint32_t blocks = howmany(size, WQE_BLOCK);
	struct emu_work *work = emu_fetch_one(qp, size, MIN(blocks, blocks_left));

	if (!work)
		return NULL;
	work->opcode = wqe_get(work->bytes, WQE_MLX5_CTRL_OPCODE);
	work->signaled = wqe_get(work->bytes, WQE_MLX5_CTRL_COMPLETION) >= COMPLETE_ALWAYS;
	work->demands_event = wqe_get(work->bytes, WQE_MLX5_CTRL_COMPLETION) == COMPLETE_WITH_EVENT;
	work->first_error_only =
		wqe_get(work->bytes, WQE_MLX5_CTRL_COMPLETION) == COMPLETE_ON_FIRST_ERROR;
	/* The stock provider signs a WQE that wraps as if it went on past the ring. */
	if (qp->signature && counter % qp->sq.count + blocks <= qp->sq.count)
		work->view_flags = WQE_VIEW_SIGNED;
	if (blocks > blocks_left)
		emu_mark_violation(
			qp, work,
			(struct emu_violation){ "doorbell_record",
						"the doorbell record ends inside this WQE", true });
	return work;
}

/* After a fault the sizes cannot be trusted, so the flush looks for where WQEs start. */
static bool is_lost(const struct emu_qp *qp)
{
	uint32_t counter = qp->progress->fetcher.fetched;
	const uint8_t *control = emu_slot(&qp->sq, counter);

	return !emu_checks_rules(qp) && wqe_get(control, WQE_MLX5_CTRL_QPN) != emu_qpn(qp) &&
	       wqe_get(control, WQE_MLX5_CTRL_INDEX) != (uint16_t)counter;
}

static bool fetch(struct emu_qp *qp, bool exact, uint64_t now)
{
	struct emu_fetcher *fetcher = &qp->progress->fetcher;
	int32_t left = posted(qp);
	uint32_t end = fetcher->fetched + left;

	(void)exact, (void)now;
	if (left < 0 || left > 2 * (int32_t)qp->sq.count) {
		emu_mark_violation(qp, NULL,
				   BAD_RECORD("the doorbell record is far from the WQEs posted"));
		return true;
	}
	if (left && end - fetcher->completed > qp->sq.count)
		emu_mark_violation(
			qp, NULL,
			(struct emu_violation){
				.rule = "queue_overrun",
				.text = "WQEs were posted over ones that had not completed" });
	while (fetcher->fetched != end) {
		if (is_lost(qp))
			fetcher->fetched++;
		else if (!fetch_one(qp, end - fetcher->fetched))
			return false;
	}
	return true;
}

/* The record is written first, so even a stale doorbell cannot be ahead of it. */
static bool is_ahead_of_record(const struct emu_qp *qp, const uint8_t *control)
{
	uint16_t ahead =
		(uint16_t)(wqe_get(control, WQE_MLX5_CTRL_INDEX) - qp->progress->fetcher.fetched);

	return ahead < MIN(qp->sq.count, WQE_MAX_SIZE);
}

/* GPU libraries ring with the count of blocks in place of a WQE's index, and a size of 0. */
static void check_count(struct emu_qp *qp, const struct emu_doorbell *doorbell,
			struct emu_work *last)
{
	const uint16_t ahead = (uint16_t)(wqe_get(doorbell->bytes, WQE_MLX5_CTRL_INDEX) -
					  qp->progress->fetcher.fetched);

	if (ahead && is_ahead_of_record(qp, doorbell->bytes))
		emu_mark_violation(qp, last,
				   BAD_RECORD("the doorbell counts more than the doorbell record"));
}

static void check(struct emu_qp *qp, const struct emu_doorbell *doorbell, struct emu_work *last)
{
	const struct emu_fetcher *fetcher = &qp->progress->fetcher;
	bool is_newest =
		!memcmp(doorbell->bytes, fetcher->last_control, sizeof(fetcher->last_control));

	if (!wqe_get(doorbell->bytes, WQE_CTRL_DS)) {
		check_count(qp, doorbell, last);
	} else if (is_newest) {
		if (last && doorbell->length >= WQE_BLOCK)
			emu_check_copy(qp, doorbell, last);
	} else if (is_ahead_of_record(qp, doorbell->bytes)) {
		emu_mark_violation(
			qp, last,
			BAD_RECORD("the doorbell names a WQE beyond the doorbell record"));
	} else if (last &&
		   wqe_get(doorbell->bytes, WQE_MLX5_CTRL_INDEX) == (uint16_t)last->counter &&
		   doorbell->length >= WQE_BLOCK) {
		emu_check_copy(qp, doorbell, last);
	} else if (doorbell->exact) {
		emu_mark_violation(
			qp, last,
			BAD_RECORD(
				"the doorbell is not the start of the last WQE that the record counts"));
	}
}

const struct emu_ring_ops emu_mlx5_ring = { has_new, fetch, check };
