// SPDX-License-Identifier: MIT
/* mlx5's requests that read memory and send nothing: DMA copy, and DUMP, which drops the bytes. */
#include <sys/param.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/local/local.h"

enum { STEP = 16 << 10 };

/* Reads the request's gather entry, and writes it to @target unless that is NULL. */
static uint8_t move(const struct emu_qp *qp, const struct emu_work *work,
		    const struct wqe_copy *target)
{
	const struct wqe_wr *wr = &work->decoded->wr;
	uint8_t bytes[STEP], syndrome = emu_gather_check(qp, wr);

	for (uint32_t done = 0; !syndrome && done < work->length; done += STEP) {
		uint32_t length = MIN(work->length - done, STEP);

		syndrome = emu_gather(qp, wr, done, bytes, length);
		if (!syndrome && target &&
		    !emu_range_write(
			    qp, (struct emu_range){ target->lkey, target->addr + done, length },
			    bytes))
			syndrome = WQE_SYNDROME_LOCAL_PROTECTION;
	}
	return syndrome;
}

uint8_t emu_dump(struct emu_qp *qp, const struct emu_work *work)
{
	return move(qp, work, NULL);
}

uint8_t emu_copy(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_copy *copy = &work->decoded->wr.extra->copy;
	const struct emu_range target = { copy->lkey, copy->addr, work->length };
	const struct emu_range scratch = { copy->scratch_lkey, copy->scratch_addr,
					   WQE_MLX5_SCRATCH_SIZE };

	if (!qp->abilities.copies) {
		emu_explain(qp, "a copy needs a QP that was made with MLX5DV_QP_EX_WITH_MEMCPY");
		return WQE_SYNDROME_LOCAL_QP_OPERATION;
	}
	if (work->length > 1U << emu_card.log_max_copy) {
		emu_explain(qp, "a copy of %u bytes is longer than the card's %u", work->length,
			    1U << emu_card.log_max_copy);
		return WQE_SYNDROME_LOCAL_LENGTH;
	}
	if (!emu_allows_local(qp, qp->pd, scratch, IBV_ACCESS_LOCAL_WRITE) ||
	    !emu_allows_local(qp, qp->pd, target, IBV_ACCESS_LOCAL_WRITE))
		return WQE_SYNDROME_LOCAL_PROTECTION;
	return move(qp, work, copy);
}
