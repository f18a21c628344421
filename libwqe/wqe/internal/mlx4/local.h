/* SPDX-License-Identifier: MIT */
/* The mlx4 requests that send nothing: the three that change a memory key, and the NOP. */
#ifndef WQE_INTERNAL_MLX4_LOCAL_H
#define WQE_INTERNAL_MLX4_LOCAL_H

#include "../../mlx4/key.h"
#include "../send/key.h"
#include "../send/request.h"
#include "ring.h"

WQE_INLINE int wqe_mlx4_check_reg(const struct wqe_reg *reg)
{
	const int err = wqe_check_reg(reg, WQE_BLOCK);

	if (err)
		return err;
	if (reg->translation != WQE_TRANSLATION_MTT || reg->pages)
		return WQE_ERR_UNSUPPORTED;
	return reg->count > WQE_MLX4_MAX_FAST_REG_PAGES ? WQE_ERR_RANGE : 0;
}

WQE_COLD int wqe_mlx4_post_local(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr)
{
	uint8_t *wqe = wqe_mlx4_slot(sq, sq->core.head);
	uint32_t opcode = WQE_OPCODE_NOP, size = WQE_UNIT;
	struct wqe_mlx4_ctrl ctrl;
	struct wqe_message m;
	int err = wqe_read_local(&sq->core, wr, &m);

	if (err)
		return err;
	if (wr->op == WQE_OP_LOCAL_INV) {
		opcode = WQE_MLX4_OPCODE_LOCAL_INVAL;
		size += WQE_MLX4_INVAL_SIZE;
	} else if (wr->op == WQE_OP_BIND_MW) {
		opcode = WQE_MLX4_OPCODE_BIND_MW;
		size += WQE_MLX4_BIND_SIZE;
		err = wqe_check_bind(wr->bind);
	} else if (wr->op == WQE_OP_REG_MR) {
		opcode = WQE_MLX4_OPCODE_FAST_REG;
		size += WQE_MLX4_FAST_REG_SIZE;
		err = wqe_mlx4_check_reg(wr->reg);
	} else if (wr->op != WQE_OP_NOP) {
		err = WQE_ERR_BAD_OPCODE;
	} else if (sq->core.transport == WQE_TRANSPORT_UD) {
		size += WQE_MLX4_DATAGRAM_SIZE;
	}
	if (!err)
		err = wqe_mlx4_check_room(sq, size);
	if (err)
		return err;

	if (wr->op == WQE_OP_LOCAL_INV)
		wqe_mlx4_set_local_inv(wqe + WQE_UNIT, wr->invalidate_rkey);
	else if (wr->op == WQE_OP_BIND_MW)
		wqe_mlx4_set_bind(wqe + WQE_UNIT, wr->bind);
	else if (wr->op == WQE_OP_REG_MR)
		wqe_mlx4_set_reg(wqe + WQE_UNIT, wr->reg);
	else
		wqe_mlx4_put_filler(sq, wqe, size);
	ctrl = wqe_mlx4_ctrl_start(opcode, size, wr->flags);
	if (wr->op != WQE_OP_NOP)
		ctrl.srcrb_flags |= WQE_MLX4_STRONG_ORDER;
	if (sq->core.transport == WQE_TRANSPORT_XRC)
		ctrl.srcrb_flags |= wqe_bits32(WQE_MLX4_CTRL_SRQN, wr->srqn);
	return wqe_mlx4_hand_over(sq, &ctrl, wr->flags, wr->id);
}

#endif
