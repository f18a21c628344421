/* SPDX-License-Identifier: MIT */
/*
 * Posting the mlx5 requests that send nothing. Planning makes every check and changes nothing, so a
 * sequence can be planned whole before any of it is written.
 */
#ifndef WQE_INTERNAL_MLX5_LOCAL_POST_H
#define WQE_INTERNAL_MLX5_LOCAL_POST_H

#include "../../send/request.h"
#include "../ring.h"
#include "key.h"
#include "stateless.h"

/* A request that has been checked, and its control segment. */
struct wqe_mlx5_local {
	const struct wqe_wr *wr;
	struct wqe_message m;
	struct wqe_mlx5_ctrl ctrl;
};

/* Checks the operands of a UMR. Its control segment gets the key and the size. */
WQE_INLINE int wqe_mlx5_plan_umr(const struct wqe_mlx5_sq *sq, const struct wqe_wr *wr,
				 struct wqe_mlx5_ctrl *ctrl)
{
	int err;

	switch (wr->op) {
	case WQE_OP_LOCAL_INV:
		ctrl->imm = wr->invalidate_rkey;
		return 0;
	case WQE_OP_BIND_MW:
		err = wqe_mlx5_check_bind(wr->bind);
		if (err)
			return err;
		ctrl->imm = wr->bind->mw_rkey;
		ctrl->ds += wr->bind->length ? WQE_UNITS_PER_BLOCK : 0;
		return 0;
	case WQE_OP_REG_MR:
		err = wqe_mlx5_check_reg(wr->reg);
		if (err)
			return err;
		ctrl->imm = wr->reg->key;
		ctrl->ds = wqe_mlx5_reg_size(wr->reg) / WQE_UNIT;
		return 0;
	case WQE_OP_CONFIGURE_KEY:
		err = wqe_mlx5_check_config(sq->core.caps, wr->extra->config);
		if (err)
			return err;
		ctrl->imm = wr->extra->config->key;
		ctrl->ds = wqe_mlx5_config_size(wr->extra->config) / WQE_UNIT;
		return 0;
	default:
		err = wqe_mlx5_check_update(wr->op, wr->extra->update);
		if (err)
			return err;
		ctrl->imm = wr->extra->update->key;
		ctrl->ds += wr->op == WQE_OP_UPDATE_KEY && wr->extra->update->list_size;
		return 0;
	}
}

/* The fence that an operation has unasked: the device's on a registration, and Linux's. */
WQE_INLINE uint32_t wqe_mlx5_own_fence(const struct wqe_mlx5_sq *sq, enum wqe_op op)
{
	if (op == WQE_OP_REG_MR && sq->reg_fence != WQE_REG_FENCE_NONE)
		return sq->reg_fence == WQE_REG_FENCE_STRONG ? WQE_FENCE_STRONG : WQE_FENCE_SMALL;
	return op == WQE_OP_UPDATE_KEY || op == WQE_OP_REVOKE_KEY ? WQE_FENCE_SMALL : 0;
}

WQE_INLINE int wqe_mlx5_check_tag(const struct wqe_message *m)
{
	if (m->flags & ~(uint32_t)WQE_SIGNALED)
		return WQE_ERR_BAD_FLAGS;
	if (m->op != WQE_OP_TAG_SYNC && !wqe_fits(WQE_MLX5_TAG_ENTRY, m->extra->tag.entry))
		return WQE_ERR_RANGE;
	return wqe_fits(WQE_DATA_BYTE_COUNT, m->length) ? 0 : WQE_ERR_RANGE;
}

/* Makes every check but that of the room. */
WQE_COLD int wqe_mlx5_plan_local(const struct wqe_mlx5_sq *sq, const struct wqe_wr *wr,
				 struct wqe_mlx5_local *plan)
{
	const struct wqe_message *m = &plan->m;
	struct wqe_mlx5_ctrl *ctrl = &plan->ctrl;
	int err = wqe_read_local(&sq->core, wr, &plan->m);

	if (!err)
		err = wqe_mlx5_check_form(sq->core.caps, m->op);
	if (err)
		return err;
	plan->wr = wr;
	WQE_MEMSET(ctrl, 0, sizeof(*ctrl));
	wqe_mlx5_name_local(ctrl, m->op);
	ctrl->imm = m->imm;

	/* An operation on tags asks for its CQE in its own segment. */
	if (ctrl->opcode == WQE_MLX5_OPCODE_TAG_MATCHING)
		return wqe_mlx5_check_tag(m);
	ctrl->fm_ce_se = wqe_mlx5_modes(m->flags | sq->core.signal | wqe_mlx5_own_fence(sq, m->op));
	if (ctrl->opcode == WQE_MLX5_OPCODE_UMR)
		return wqe_mlx5_plan_umr(sq, wr, ctrl);
	if (m->op == WQE_OP_SET_PSV)
		return wqe_fits(WQE_MLX5_PSV_NUMBER, m->extra->psv.number) ? 0 : WQE_ERR_RANGE;
	return wqe_mlx5_check_stateless(&sq->core, m);
}

/* All that follows the control segment. */
WQE_INLINE void wqe_mlx5_put_local(struct wqe_mlx5_cursor *cursor, const struct wqe_sq *sq,
				   const struct wqe_wr *wr, const struct wqe_message *m)
{
	if (m->op == WQE_OP_LOCAL_INV)
		wqe_mlx5_set_local_inv(cursor);
	else if (m->op == WQE_OP_BIND_MW)
		wqe_mlx5_set_bind(cursor, wr->bind, sq->qpn);
	else if (m->op == WQE_OP_REG_MR)
		wqe_mlx5_set_reg(cursor, wr->reg);
	else if (m->op == WQE_OP_CONFIGURE_KEY)
		wqe_mlx5_set_config(cursor, m->extra->config, sq->caps);
	else if (m->op == WQE_OP_UPDATE_KEY)
		wqe_mlx5_set_update(cursor, m->extra->update);
	else if (m->op == WQE_OP_REVOKE_KEY)
		wqe_mlx5_set_revoke(cursor, m->extra->update->key, m->extra->update->pd);
	else if (m->op == WQE_OP_SET_PSV)
		wqe_mlx5_set_psv(cursor, &m->extra->psv);
	else if (wqe_op_in(m->op, WQE_OPS_TAG))
		wqe_mlx5_set_tag(cursor, m->op, &m->extra->tag, m->num_sge ? m->sg : NULL,
				 m->flags | sq->signal);
	else
		wqe_mlx5_put_stateless(cursor, m);
}

/* Fails only for want of room. */
WQE_COLD int wqe_mlx5_write_local(struct wqe_mlx5_sq *sq, const struct wqe_mlx5_local *plan)
{
	struct wqe_mlx5_ctrl ctrl = plan->ctrl;
	struct wqe_mlx5_cursor cursor;
	const int err = wqe_mlx5_begin_any(sq, &ctrl, plan->m.id);

	if (err)
		return err;
	/* The plan has settled how it completes, even on a queue that signals everything. */
	wqe_store_field(sq->building, WQE_MLX5_CTRL_FM_CE_SE, plan->ctrl.fm_ce_se);
	cursor = wqe_mlx5_flat(sq->building, WQE_UNIT);
	wqe_mlx5_put_local(&cursor, &sq->core, plan->wr, &plan->m);
	return wqe_mlx5_end_any(sq);
}

WQE_INLINE int wqe_mlx5_post_local(struct wqe_mlx5_sq *sq, const struct wqe_wr *wr)
{
	struct wqe_mlx5_local plan;
	const int err = wqe_mlx5_plan_local(sq, wr, &plan);

	return err ? err : wqe_mlx5_write_local(sq, &plan);
}

/* Plans one request of a sequence, and adds its blocks to *blocks. */
WQE_INLINE int wqe_mlx5_plan_member(const struct wqe_mlx5_sq *sq, const struct wqe_wr *wr,
				    struct wqe_mlx5_local *plan, uint32_t *blocks)
{
	const int err =
		wqe_op_sends(wr->op) ? WQE_ERR_BAD_OPCODE : wqe_mlx5_plan_local(sq, wr, plan);

	if (err)
		return err;
	*blocks += wqe_mlx5_blocks(plan->ctrl.ds * WQE_UNIT);
	return plan->ctrl.ds * WQE_UNIT > sq->core.max_wqe_size ? WQE_ERR_WQE_TOO_LARGE : 0;
}

WQE_INLINE int wqe_mlx5_check_sequence_room(const struct wqe_sq *core, uint32_t count,
					    uint32_t blocks)
{
	if (count > core->max_wr || blocks > core->capacity)
		return WQE_ERR_GEOMETRY;
	return count > wqe_sq_free_requests(core) || blocks > wqe_sq_free_slots(core) ?
		       WQE_ERR_QUEUE_FULL :
		       0;
}

WQE_COLD int wqe_mlx5_post_locals(struct wqe_mlx5_sq *sq, const struct wqe_wr *wrs, uint32_t count)
{
	struct wqe_mlx5_local plan;
	uint32_t blocks = 0;
	int err = count > sq->core.max_wr ? WQE_ERR_GEOMETRY : 0;

	for (uint32_t i = 0; !err && i < count; i++)
		err = wqe_mlx5_plan_member(sq, &wrs[i], &plan, &blocks);
	if (!err)
		err = wqe_mlx5_check_sequence_room(&sq->core, count, blocks);
	for (uint32_t i = 0; !err && i < count; i++)
		err = wqe_mlx5_post_local(sq, &wrs[i]);
	return err;
}

/*
 * A key's UMR, and a SET_PSV of one block for each side that has a guard. The UMR's checks cover
 * the others. One request is reused for all, since three would be too much for a kernel's stack.
 */
WQE_COLD int wqe_mlx5_post_key(struct wqe_mlx5_sq *sq, const struct wqe_key_config *config,
			       uint64_t id, uint32_t flags)
{
	const struct wqe_signature *signature = config ? config->signature : NULL;
	const uint32_t quiet = flags & ~(uint32_t)(WQE_SIGNALED | WQE_RAISE_EVENT);
	const struct wqe_side *sides[2];
	struct wqe_mlx5_local plan;
	struct wqe_extra extra;
	struct wqe_wr wr;
	uint32_t psvs = 0, blocks = 0;
	int err;

	if (signature && signature->memory.guard)
		sides[psvs++] = &signature->memory;
	if (signature && signature->wire.guard)
		sides[psvs++] = &signature->wire;
	WQE_MEMSET(&extra, 0, sizeof(extra));
	WQE_MEMSET(&wr, 0, sizeof(wr));
	wr.op = WQE_OP_CONFIGURE_KEY;
	wr.flags = flags;
	wr.id = id;
	wr.extra = &extra;
	extra.config = config;
	err = wqe_mlx5_plan_member(sq, &wr, &plan, &blocks);
	if (!err)
		err = wqe_mlx5_check_sequence_room(&sq->core, 1 + psvs, blocks + psvs);
	if (err)
		return err;

	/* Before a SET_PSV the UMR has no CQE, even on a queue that signals everything. */
	if (psvs)
		plan.ctrl.fm_ce_se = wqe_mlx5_modes(quiet);
	err = wqe_mlx5_write_local(sq, &plan);
	wr.op = WQE_OP_SET_PSV;
	for (uint32_t i = 0; !err && i < psvs; i++) {
		wr.flags = i + 1 < psvs ? quiet : flags;
		extra.psv = wqe_mlx5_psv_of(sides[i]);
		err = wqe_mlx5_plan_local(sq, &wr, &plan);
		if (!err)
			err = wqe_mlx5_write_local(sq, &plan);
	}
	return err;
}

#endif
