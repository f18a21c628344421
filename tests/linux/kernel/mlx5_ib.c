// SPDX-License-Identifier: MIT
/* Linux's mlx5_ib: a kernel QP is put together around the case's ring, and the driver posts. */
#include "drivers/infiniband/hw/mlx5/ah.c"
#include "drivers/infiniband/hw/mlx5/mr.c"
#include "drivers/infiniband/hw/mlx5/umr.c"
#include "drivers/infiniband/hw/mlx5/wr.c"

#include "mlx5_keys.h"
#include "mlx5_ring.h"
#include "verbs.h"

/* What the driver would have allocated. */
static struct {
	struct mlx5_hca_cap caps;
	struct mlx5_core_dev core;
	struct mlx5_ib_dev device;
	struct mlx5_sq_bfreg doorbell;
	struct mlx5_ib_pd pd;
	struct mlx5_ib_cq cq;
	struct mlx5_ib_qp qp;
	struct mlx5_ib_ah ah;
	struct mlx5_ib_mr mr;
	struct mlx5_klm translations[MLX5_IB_SQ_UMR_INLINE_THRESHOLD / sizeof(struct mlx5_klm)];
} our;

static u64 request_ids[WQE_MAX_DEPTH];
static u32 request_opcodes[WQE_MAX_DEPTH], request_heads[WQE_MAX_DEPTH];
static struct wr_list request_list[WQE_MAX_DEPTH];

/* The device's lowest source port, which the driver uses where there is no flow label. */
__be16 mlx5_get_roce_udp_sport_min(const struct mlx5_ib_dev *device,
				   const struct ib_gid_attr *source)
{
	return cpu_to_be16(verbs_post->request->address.udp_sport);
}

static void make_device(const struct linux_post *post)
{
	static const u8 fences[] = {
		[WQE_REG_FENCE_STRONG] = MLX5_FENCE_MODE_STRONG_ORDERING,
		[WQE_REG_FENCE_SMALL] = MLX5_FENCE_MODE_INITIATOR_SMALL,
		[WQE_REG_FENCE_NONE] = MLX5_FENCE_MODE_NONE,
	};

	memset(&our, 0, sizeof(our));
	our.core.caps.hca[MLX5_CAP_GENERAL] = &our.caps;
	our.device.mdev = &our.core;
	our.device.umr_fence = fences[post->attr->reg_fence];
	our.device.port_caps[0].has_smi = true;
	our.doorbell.map = post->blueflame;
	our.pd.ibpd.device = &our.device.ib_dev;
}

static void make_queue(const struct linux_post *post, enum ib_qp_type type)
{
	const struct wqe_sq_attr *attr = post->attr;
	const bool receives = post->wr->op == WQE_OP_RECV;
	struct mlx5_ib_qp *qp = &our.qp;
	struct mlx5_ib_wq *wq = receives ? &qp->rq : &qp->sq;

	qp->ibqp.device = &our.device.ib_dev;
	qp->ibqp.pd = &our.pd.ibpd;
	qp->ibqp.send_cq = qp->ibqp.recv_cq = &our.cq.ibcq;
	qp->type = type;
	qp->port = 1;
	qp->trans_qp.base.mqp.qpn = attr->qpn;
	qp->flags = attr->flags & WQE_QUEUE_IPOIB ? IB_QP_CREATE_IPOIB_UD_LSO : 0;
	qp->sq_signal_bits = attr->flags & WQE_QUEUE_SIGNAL_ALL ? MLX5_WQE_CTRL_CQ_UPDATE : 0;
	qp->next_fence = post->qp->after_umr ? MLX5_FENCE_MODE_INITIATOR_SMALL : 0;
	qp->max_inline_data = attr->max_inline;
	qp->bf.bfreg = &our.doorbell;
	qp->db.db = (__be32 *)post->record - (receives ? MLX5_RCV_DBR : MLX5_SND_DBR);
	*wq = (struct mlx5_ib_wq){
		.wrid = request_ids,
		.wr_data = request_opcodes,
		.wqe_head = request_heads,
		.w_list = request_list,
		.wqe_cnt = attr->depth,
		.max_post = 1,
		.max_gs =
			receives ? attr->stride / sizeof(struct mlx5_wqe_data_seg) : VERBS_MAX_SGE,
		.head = attr->index,
		.tail = attr->index,
		.cur_post = attr->index,
	};
	make_ring(&wq->fbc, post);
	if (!receives)
		wq->cur_edge = get_sq_edge(wq, attr->index % attr->depth);
}

static const char *make_region(const struct wqe_reg *reg)
{
	const bool is_klm = reg->translation == WQE_TRANSLATION_KLM;
	const bool in_wqe = reg->pages || reg->klms;
	struct mlx5_ib_mr *mr = &our.mr;

	our.pd.ibpd.local_dma_lkey = reg->list_lkey;
	mr->ibmr.iova = reg->addr;
	mr->ibmr.length = reg->length;
	mr->ibmr.page_size = 1U << reg->page_shift;
	mr->access_mode = is_klm ? MLX5_MKC_ACCESS_MODE_KLMS : MLX5_MKC_ACCESS_MODE_MTT;
	mr->desc_size = is_klm ? sizeof(struct mlx5_klm) : sizeof(struct mlx5_mtt);
	mr->desc_map = reg->list_addr;
	mr->descs = our.translations;
	mr->max_descs = reg->count;
	if (in_wqe != (reg->count * mr->desc_size <= sizeof(our.translations)))
		return "mlx5_ib puts exactly the lists of up to 64 bytes in the WQE";
	for (u32 i = 0; reg->pages && i < reg->count; i++)
		mlx5_set_page(&mr->ibmr, reg->pages[i]);
	for (u32 i = 0; reg->klms && i < reg->count; i++)
		our.translations[i] = (struct mlx5_klm){ .bcount = cpu_to_be32(reg->klms[i].length),
							 .key = cpu_to_be32(reg->klms[i].lkey),
							 .va = cpu_to_be64(reg->klms[i].addr) };
	mr->mmkey.ndescs = reg->count;
	return NULL;
}

static const char *post_send(const struct linux_post *post, struct verbs_request *request)
{
	const bool registers = post->wr->op == WQE_OP_REG_MR;
	const char *obstacle = registers ? make_region(post->wr->reg) : NULL;
	struct rdma_ah_init_attr address = { .ah_attr = &request->address };
	const struct ib_send_wr *bad;

	if (obstacle)
		return obstacle;
	if (registers)
		request->reg.mr = &our.mr.ibmr;
	if (post->request->has_address) {
		our.ah.ibah.device = &our.device.ib_dev;
		request->ud.ah = &our.ah.ibah;
		if (mlx5_ib_create_ah(&our.ah.ibah, &address, NULL))
			return "mlx5_ib refuses the address";
	}
	if (mlx5_ib_post_send(&our.qp.ibqp, &request->send, &bad, false))
		return "mlx5_ib refuses it";
	if (registers && our.qp.sq.cur_post == (u16)(post->attr->index + 1))
		return "mlx5_ib posts this UMR without its segments";
	return NULL;
}

/* The driver sets a PSV only after a signature UMR, so this calls the function for that one WQE. */
static const char *post_psv(const struct linux_post *post)
{
	const struct wqe_psv *psv = &post->wr->extra->psv;
	struct ib_sig_domain domain = { .sig_type = IB_SIG_TYPE_T10_DIF,
					.sig.dif = { .bg = psv->value >> 48,
						     .app_tag = psv->value >> 32,
						     .ref_tag = psv->value } };
	const struct ib_send_wr registration = { .opcode = IB_WR_REG_MR_INTEGRITY };
	struct mlx5_wqe_ctrl_seg *ctrl;
	void *segment, *edge;
	unsigned int index;
	int size;

	if (post->wr->flags != WQE_SOLICITED || !post->qp->after_umr)
		return "mlx5_ib sets a PSV after a UMR, solicited and unsignalled";
	if (handle_psv(&our.device, &our.qp, &registration, &ctrl, &segment, &size, &edge, &index,
		       0, &domain, psv->number, our.qp.next_fence))
		return "mlx5_ib refuses it";
	mlx5r_ring_db(&our.qp, 1, ctrl);
	return NULL;
}

static const char *post_request(const struct linux_post *post)
{
	const struct ib_recv_wr *bad;
	struct verbs_request request;
	const char *obstacle;

	if (post->wr->op == WQE_OP_UPDATE_KEY || post->wr->op == WQE_OP_REVOKE_KEY)
		return change_key(post, &our.qp, &our.mr);
	if (post->wr->op == WQE_OP_SET_PSV)
		return post_psv(post);
	obstacle = verbs_translate(&request, post);
	if (obstacle)
		return obstacle;
	if (post->wr->op != WQE_OP_RECV)
		return post_send(post, &request);
	return mlx5_ib_post_recv(&our.qp.ibqp, &request.recv, &bad, false) ? "mlx5_ib refuses it" :
									     NULL;
}

static const char *missing_feature(const struct linux_post *post)
{
	const struct wqe_sq_attr *attr = post->attr;
	const enum wqe_op op = post->wr->op;

	if (attr->type == WQE_QP_DCI)
		return "mlx5_ib has no code for posting on DC";
	if (op >= WQE_OP_CMP_SWAP && op <= WQE_OP_MASKED_FETCH_ADD)
		return "mlx5_ib has no atomics";
	if (attr->flags & WQE_QUEUE_SIGNATURE)
		return "mlx5_ib signs the wrong bytes";
	if (post->wr->srqn)
		return "mlx5_ib never writes the XRC segment";
	if (op == WQE_OP_LOCAL_INV)
		return "mlx5_ib invalidates with another UMR than rdma-core";
	if (op == WQE_OP_NOP && attr->type != WQE_QP_RC && attr->type != WQE_QP_UC &&
	    attr->type != WQE_QP_XRC)
		return "mlx5_ib posts nothing on UD without an address";
	return NULL;
}

__visible const char *linux_mlx5_ib(struct linux_post *post)
{
	static const int types[] = {
		[WQE_QP_RC] = IB_QPT_RC,   [WQE_QP_UC] = IB_QPT_UC,
		[WQE_QP_UD] = IB_QPT_UD,   [WQE_QP_XRC] = IB_QPT_XRC_INI,
		[WQE_QP_SMI] = IB_QPT_SMI, [WQE_QP_GSI] = MLX5_IB_QPT_HW_GSI,
	};
	const char *obstacle = missing_feature(post);

	if (obstacle)
		return obstacle;
	make_device(post);
	make_queue(post, types[post->attr->type]);
	obstacle = post_request(post);
	post->slots = post->wr->op == WQE_OP_RECV ? our.qp.rq.head - post->attr->index :
						    (u16)(our.qp.sq.cur_post - post->attr->index);
	return obstacle;
}
