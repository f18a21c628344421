/* SPDX-License-Identifier: MIT */
/*
 * NOP, the waits, SEND_ENABLE, DUMP and copy. They leave nothing pending in the queue, so the
 * shared queue takes them too.
 */
#ifndef WQE_INTERNAL_MLX5_LOCAL_STATELESS_H
#define WQE_INTERNAL_MLX5_LOCAL_STATELESS_H

#include "../../../mlx5/local.h"
#include "../../send/check.h"
#include "form.h"

/* Of a request that has passed wqe_read_local(). */
WQE_INLINE int wqe_mlx5_check_stateless(const struct wqe_sq *sq, const struct wqe_message *m)
{
	const struct wqe_extra *extra = m->extra;
	const int err = wqe_mlx5_check_form(sq->caps, m->op);

	if (err || m->op == WQE_OP_NOP)
		return err;
	if (m->op == WQE_OP_WAIT || m->op == WQE_OP_SEND_ENABLE)
		return wqe_fits(WQE_MLX5_QUEUE_NUMBER, extra->point.number) ? 0 : WQE_ERR_RANGE;
	if (m->op == WQE_OP_WAIT_TIME)
		return extra->time.mask && !(extra->time.mask & (extra->time.mask + 1)) ?
			       0 :
			       WQE_ERR_INVALID;

	/* The adapter would take an empty entry for 2 GiB. */
	if (!m->length)
		return WQE_ERR_INVALID;
	if (m->op == WQE_OP_DUMP)
		return wqe_fits(WQE_DATA_BYTE_COUNT, m->length) ? 0 : WQE_ERR_RANGE;
	if (m->length > sq->max_copy)
		return WQE_ERR_MESSAGE_TOO_LARGE;
	return extra->copy.scratch_addr % WQE_MLX5_SCRATCH_SIZE ? WQE_ERR_MISALIGNED : 0;
}

WQE_INLINE void wqe_mlx5_put_stateless(struct wqe_mlx5_cursor *cursor, const struct wqe_message *m)
{
	if (m->op == WQE_OP_WAIT || m->op == WQE_OP_SEND_ENABLE)
		wqe_mlx5_set_point(cursor, m->op, &m->extra->point);
	else if (m->op == WQE_OP_WAIT_TIME)
		wqe_mlx5_set_time(cursor, &m->extra->time);
	else if (m->op == WQE_OP_DUMP)
		wqe_set_data(wqe_mlx5_next(cursor), m->sg);
	else if (m->op == WQE_OP_COPY)
		wqe_mlx5_set_copy(cursor, m->sg, &m->extra->copy);
}

#endif
