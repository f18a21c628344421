/* SPDX-License-Identifier: MIT */
/* A row for each mlx5 request that sends nothing: its control segment, and what it needs. */
#ifndef WQE_INTERNAL_MLX5_LOCAL_FORM_H
#define WQE_INTERNAL_MLX5_LOCAL_FORM_H

#include "../../../mlx5/ctrl.h"
#include "../../../queue.h"

struct wqe_mlx5_form {
	uint8_t opcode;
	uint8_t opmod;
	uint8_t ds;   /* a UMR's lists come on top; 0 for an operation that has no row */
	uint32_t cap; /* the enum wqe_caps that it needs, or 0 */
};

WQE_INLINE struct wqe_mlx5_form wqe_mlx5_form_of(uint8_t opcode, uint8_t opmod, uint8_t ds,
						 uint32_t cap)
{
	const struct wqe_mlx5_form form = { opcode, opmod, ds, cap };

	return form;
}

WQE_INLINE struct wqe_mlx5_form wqe_mlx5_local_form(enum wqe_op op)
{
	switch (op) {
	case WQE_OP_NOP:
		return wqe_mlx5_form_of(WQE_OPCODE_NOP, 0, 1, 0);
	case WQE_OP_LOCAL_INV:
	case WQE_OP_BIND_MW:
	case WQE_OP_REG_MR:
	case WQE_OP_CONFIGURE_KEY:
	case WQE_OP_UPDATE_KEY:
	case WQE_OP_REVOKE_KEY:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_UMR, 0, 8, 0);
	case WQE_OP_SET_PSV:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_SET_PSV, 0, 2, WQE_CAP_BLOCK_SIGNATURE);
	case WQE_OP_WAIT:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_WAIT, WQE_MLX5_OPMOD_WAIT_CQ, 2,
					WQE_CAP_CROSS_CHANNEL);
	case WQE_OP_WAIT_TIME:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_WAIT, WQE_MLX5_OPMOD_WAIT_TIME, 3,
					WQE_CAP_WAIT_TIME);
	case WQE_OP_SEND_ENABLE:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_SEND_ENABLE, 0, 2, WQE_CAP_CROSS_CHANNEL);
	case WQE_OP_DUMP:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_DUMP, 0, 2, 0);
	case WQE_OP_COPY:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_MMO, WQE_MLX5_OPMOD_COPY, 4, WQE_CAP_COPY);
	case WQE_OP_TAG_ADD:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_TAG_MATCHING, 0, 4, WQE_CAP_TAGS);
	case WQE_OP_TAG_REMOVE:
	case WQE_OP_TAG_SYNC:
		return wqe_mlx5_form_of(WQE_MLX5_OPCODE_TAG_MATCHING, 0, 3, WQE_CAP_TAGS);
	default:
		return wqe_mlx5_form_of(0, 0, 0, 0);
	}
}

WQE_INLINE int wqe_mlx5_check_form(uint32_t caps, enum wqe_op op)
{
	const struct wqe_mlx5_form form = wqe_mlx5_local_form(op);

	if (!form.ds)
		return WQE_ERR_BAD_OPCODE;
	return form.cap & ~caps ? WQE_ERR_UNSUPPORTED : 0;
}

/* Such a request has no destination, and so no stream either. */
WQE_INLINE void wqe_mlx5_name_local(struct wqe_mlx5_ctrl *ctrl, enum wqe_op op)
{
	const struct wqe_mlx5_form form = wqe_mlx5_local_form(op);

	ctrl->opcode = form.opcode;
	ctrl->opmod = form.opmod;
	ctrl->ds = form.ds;
	ctrl->stream = 0;
}

#endif
