// SPDX-License-Identifier: MIT
/* Posting and polling through the stock provider, as the verbs leg does. */
#include "rig/exec/stock_verbs.h"

#include <endian.h>
#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>

#include "rig/exec/stock_direct.h"
#include "rig/model/local.h"

static const enum ibv_wr_opcode opcodes[WQE_OP_COUNT] = {
	[WQE_OP_SEND] = IBV_WR_SEND,
	[WQE_OP_SEND_IMM] = IBV_WR_SEND_WITH_IMM,
	[WQE_OP_SEND_INV] = IBV_WR_SEND_WITH_INV,
	[WQE_OP_WRITE] = IBV_WR_RDMA_WRITE,
	[WQE_OP_WRITE_IMM] = IBV_WR_RDMA_WRITE_WITH_IMM,
	[WQE_OP_READ] = IBV_WR_RDMA_READ,
	[WQE_OP_CMP_SWAP] = IBV_WR_ATOMIC_CMP_AND_SWP,
	[WQE_OP_FETCH_ADD] = IBV_WR_ATOMIC_FETCH_AND_ADD,
	[WQE_OP_LOCAL_INV] = IBV_WR_LOCAL_INV,
	[WQE_OP_BIND_MW] = IBV_WR_BIND_MW,
	[WQE_OP_TSO] = IBV_WR_TSO,
};

static unsigned int send_flags(const struct wqe_wr *wr)
{
	return (wr->flags & WQE_SIGNALED ? IBV_SEND_SIGNALED : 0) |
	       (wr->flags & WQE_SOLICITED ? IBV_SEND_SOLICITED : 0) |
	       (wr->flags & WQE_FENCE ? IBV_SEND_FENCE : 0) |
	       (wr->flags & WQE_CSUM ? IBV_SEND_IP_CSUM : 0) |
	       (wr->num_pieces ? IBV_SEND_INLINE : 0);
}

/* struct ibv_send_wr overlays these, so each is set only for the opcodes that own it. */
static void set_operands(const struct rig_leg *leg, const struct wqe_wr *wr, struct ibv_send_wr *to)
{
	if (rig_op_has_imm(wr->op))
		to->imm_data = htobe32(wr->imm);
	else
		to->invalidate_rkey = wr->invalidate_rkey;

	if (leg->shape.type == IBV_QPT_UD) {
		to->wr.ud.ah = leg->ah;
		to->wr.ud.remote_qpn = wr->ud.qpn;
		to->wr.ud.remote_qkey = wr->ud.qkey;
	} else if (rig_op_is_atomic(wr->op)) {
		to->wr.atomic.remote_addr = wr->remote.addr;
		to->wr.atomic.rkey = wr->remote.rkey;
		to->wr.atomic.compare_add =
			wr->op == WQE_OP_CMP_SWAP ? wr->atomic.compare : wr->atomic.add;
		to->wr.atomic.swap = wr->atomic.swap;
	} else {
		to->wr.rdma.remote_addr = wr->remote.addr;
		to->wr.rdma.rkey = wr->remote.rkey;
	}
	to->qp_type.xrc.remote_srqn = wr->srqn;

	if (wr->op == WQE_OP_TSO) {
		to->tso.hdr = (void *)wr->tso.header;
		to->tso.hdr_sz = (uint16_t)wr->tso.header_length;
		to->tso.mss = wr->tso.mss;
	} else if (wr->op == WQE_OP_BIND_MW) {
		/* Keeping a type 2 window's key up to date is left to its user. */
		leg->window->rkey = wr->bind->mw_rkey;
		to->bind_mw.mw = leg->window;
		to->bind_mw.rkey = wr->bind->new_rkey;
		to->bind_mw.bind_info =
			(struct ibv_mw_bind_info){ leg->port.mr, wr->bind->addr, wr->bind->length,
						   wr->bind->access };
	}
}

static void convert_entries(const struct wqe_wr *wr, struct ibv_sge *sg)
{
	for (uint32_t i = 0; i < wr->num_sge; i++)
		sg[i] = (struct ibv_sge){ wr->sg[i].addr, wr->sg[i].length, wr->sg[i].lkey };
}

static void convert(const struct rig_leg *leg, const struct wqe_wr *wr, struct ibv_send_wr *to,
		    struct ibv_sge *sg)
{
	*to = (struct ibv_send_wr){ .wr_id = wr->id,
				    .sg_list = sg,
				    .num_sge = (int)(wr->num_pieces + wr->num_sge),
				    .opcode = opcodes[wr->op],
				    .send_flags = send_flags(wr) };
	for (uint32_t i = 0; i < wr->num_pieces; i++)
		*sg++ = (struct ibv_sge){ (uintptr_t)wr->pieces[i].data,
					  (uint32_t)wr->pieces[i].length, 0 };
	convert_entries(wr, sg);
	set_operands(leg, wr, to);
}

static void begin_dc_request(struct ibv_qp_ex *qp, const struct wqe_wr *wr)
{
	const struct wqe_remote *remote = &wr->remote;

	qp->wr_id = wr->id;
	qp->wr_flags = send_flags(wr) & ~(unsigned int)IBV_SEND_INLINE;
	switch (wr->op) {
	case WQE_OP_SEND_IMM:
		ibv_wr_send_imm(qp, htobe32(wr->imm));
		break;
	case WQE_OP_WRITE:
		ibv_wr_rdma_write(qp, remote->rkey, remote->addr);
		break;
	case WQE_OP_WRITE_IMM:
		ibv_wr_rdma_write_imm(qp, remote->rkey, remote->addr, htobe32(wr->imm));
		break;
	case WQE_OP_READ:
		ibv_wr_rdma_read(qp, remote->rkey, remote->addr);
		break;
	case WQE_OP_CMP_SWAP:
		ibv_wr_atomic_cmp_swp(qp, remote->rkey, remote->addr, wr->atomic.compare,
				      wr->atomic.swap);
		break;
	case WQE_OP_FETCH_ADD:
		ibv_wr_atomic_fetch_add(qp, remote->rkey, remote->addr, wr->atomic.add);
		break;
	default:
		ibv_wr_send(qp);
	}
}

/* ibv_post_send() has no way to name a DC target. */
static int post_dc(const struct rig_leg *leg, const struct rig_step *steps, size_t count)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(leg->qp.qp);

	ibv_wr_start(qp);
	for (size_t i = 0; i < count; i++) {
		const struct wqe_wr *wr = &steps[i].request.wr;
		struct ibv_data_buf pieces[RIG_MAX_PARTS];
		struct ibv_sge sg[RIG_MAX_PARTS];

		begin_dc_request(qp, wr);
		mlx5dv_wr_set_dc_addr(mlx5dv_qp_ex_from_ibv_qp_ex(qp), leg->ah, wr->dc.dctn,
				      wr->dc.key);
		for (uint32_t j = 0; j < wr->num_pieces; j++)
			pieces[j] = (struct ibv_data_buf){ (void *)wr->pieces[j].data,
							   wr->pieces[j].length };
		convert_entries(wr, sg);
		if (wr->num_pieces)
			ibv_wr_set_inline_data_list(qp, wr->num_pieces, pieces);
		else
			ibv_wr_set_sge_list(qp, wr->num_sge, sg);
	}
	return ibv_wr_complete(qp);
}

/* The mlx5 provider would sign each receive of a list with the number of the first. */
static int post_receives(struct rig_leg *leg, const struct rig_step *steps, size_t count,
			 struct diag *diag)
{
	struct ibv_sge sg[RIG_MAX_PARTS];

	for (size_t i = 0; i < count; i++) {
		const struct wqe_wr *wr = &steps[i].request.wr;

		convert_entries(wr, sg);
		if (rig_qp_receive(&leg->qp, wr->id, sg, (int)wr->num_sge, diag))
			return -1;
	}
	return 0;
}

static int post_sends(const struct rig_leg *leg, const struct rig_step *steps, size_t count)
{
	struct ibv_sge sg[RIG_MAX_BATCH][RIG_MAX_PARTS];
	struct ibv_send_wr list[RIG_MAX_BATCH] = { 0 }, *bad;

	for (size_t i = 0; i < count; i++) {
		convert(leg, &steps[i].request.wr, &list[i], sg[i]);
		list[i].next = i + 1 < count ? &list[i + 1] : NULL;
	}
	if (list->opcode == IBV_WR_BIND_MW && leg->window->type == IBV_MW_TYPE_1) {
		struct ibv_mw_bind bind = { list->wr_id, list->send_flags,
					    list->bind_mw.bind_info };

		return ibv_bind_mw(leg->qp.qp, leg->window, &bind);
	}
	return ibv_post_send(leg->qp.qp, list, &bad);
}

/* Posts the requests from the first on that one call of the provider takes, and counts them. */
static int post_some(struct rig_leg *leg, const struct rig_step *steps, size_t count, size_t *taken)
{
	const struct wqe_wr *wr = &steps->request.wr;

	if (rig_op_is_direct(wr->op)) {
		const struct wqe_wr *last = &steps[rig_psvs_after(wr)].request.wr;

		*taken = 1 + rig_psvs_after(wr);
		return rig_direct_post(leg, wr, last->id, send_flags(last));
	}
	*taken = 1;
	while (*taken < count && !rig_op_is_direct(steps[*taken].request.wr.op))
		++*taken;
	return (leg->shape.type == IBV_QPT_DRIVER ? post_dc : post_sends)(leg, steps, *taken);
}

int rig_verbs_post(struct rig_leg *leg, const struct rig_step *steps, size_t count,
		   struct diag *diag)
{
	int err = 0;

	if (leg->shape.receives)
		return post_receives(leg, steps, count, diag);
	for (size_t done = 0, taken; done < count && !err; done += taken)
		err = post_some(leg, steps + done, count - done, &taken);
	return err ? diag_set(diag, "the provider refuses it: %s", strerror(abs(err))) : 0;
}

static void describe_arrival(const struct ibv_wc *wc, struct wqe_completion *done)
{
	if (wc->opcode == IBV_WC_RECV_RDMA_WITH_IMM)
		done->op = WQE_OP_WRITE_IMM;
	else
		done->op = wc->wc_flags & IBV_WC_WITH_IMM ? WQE_OP_SEND_IMM : WQE_OP_SEND;
	done->flags = WQE_COMPLETION_RECV | (wc->wc_flags & IBV_WC_GRH ? WQE_COMPLETION_GRH : 0);
	done->imm = be32toh(wc->imm_data);
	done->src_qpn = wc->src_qp;
}

int rig_verbs_poll(struct rig_leg *leg, struct wqe_completion *done)
{
	struct ibv_wc wc = { 0 };
	int count = ibv_poll_cq(leg->qp.cq, 1, &wc);

	*done = (struct wqe_completion){ .id = wc.wr_id,
					 .status = (enum wqe_status)wc.status,
					 .vendor_err = (uint8_t)wc.vendor_err,
					 .byte_len = wc.byte_len };
	/* The opcodes of a driver's own requests have the bit that marks a receive. */
	if (wc.opcode == IBV_WC_RECV || wc.opcode == IBV_WC_RECV_RDMA_WITH_IMM)
		describe_arrival(&wc, done);
	return count < 0 ? -1 : count;
}
