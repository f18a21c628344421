// SPDX-License-Identifier: MIT
/* Linux's mlx4_ib: a kernel QP is put together around the case's ring, and the driver posts. */
#include "drivers/infiniband/core/packer.c"
#include "drivers/infiniband/core/ud_header.c"
#include "drivers/infiniband/hw/mlx4/ah.c"
#include "drivers/infiniband/hw/mlx4/qp.c"

#include "verbs.h"

/* What the driver would have allocated. */
static struct {
	struct mlx4_dev_persistent persistent;
	struct mlx4_dev core;
	struct mlx4_ib_dev device;
	struct mlx4_ib_pd pd;
	struct mlx4_ib_cq cq;
	struct mlx4_ib_qp qp;
	struct mlx4_ib_sqp special;
	struct mlx4_ib_ah ah;
	struct mlx4_ib_mr mr;
} our;

static u64 request_ids[WQE_MAX_DEPTH];
static struct mlx4_buf_list ring_pages[LINUX_MAX_PAGES];

int mlx4_ib_gid_index_to_real_index(struct mlx4_ib_dev *device, const struct ib_gid_attr *source)
{
	return source->index;
}

static void make_queue(const struct linux_post *post, enum mlx4_ib_qp_type type)
{
	const struct wqe_sq_attr *attr = post->attr;
	struct mlx4_ib_qp *qp = &our.qp;

	memset(&our, 0, sizeof(our));
	our.core.persist = &our.persistent;
	our.core.caps.stat_rate_support = U16_MAX;
	our.device.dev = &our.core;
	our.device.uar_map = post->uar;

	for (u32 i = 0; i < post->page_count; i++)
		ring_pages[i].buf = post->pages[i];
	qp->buf = (struct mlx4_buf){ .direct = ring_pages[0],
				     .page_list = ring_pages,
				     .nbufs = attr->page_size ? post->page_count : 1 };
	qp->ibqp.device = &our.device.ib_dev;
	qp->ibqp.send_cq = qp->ibqp.recv_cq = &our.cq.ibcq;
	qp->mlx4_ib_qp_type = type;
	qp->port = 1;
	qp->flags = attr->max_tso_header ? MLX4_IB_QP_LSO : 0;
	qp->doorbell_qpn = swab32(attr->qpn << 8);
	qp->db.db = post->record;
	if (attr->flags & WQE_QUEUE_SIGNAL_ALL)
		qp->sq_signal_bits = cpu_to_be32(MLX4_WQE_CTRL_CQ_UPDATE);
	qp->sq = qp->rq = (struct mlx4_ib_wq){
		.wrid = request_ids,
		.wqe_cnt = attr->depth,
		.wqe_shift = ilog2(attr->stride),
		.max_post = 1,
		.max_gs = attr->stride / sizeof(struct mlx4_wqe_data_seg),
		.head = attr->index,
		.tail = attr->index,
	};
	qp->sq_next_wqe = attr->index;
	qp->sq_spare_wqes = MLX4_IB_SQ_HEADROOM(qp->sq.wqe_shift);
}

/* What QP0 and QP1 take from the QP and the port, and not from the request. */
static void make_special(const struct linux_post *post, const struct ib_gid_attr *source)
{
	const struct wqe_mlx *mlx = post->wr->mlx;
	struct gid_entry *entry = &our.device.iboe.gids[0].gids[source->index];
	union sl2vl_tbl_to_u64 lanes;

	our.qp.ibqp.qp_num = post->attr->type == WQE_QP_GSI;
	our.qp.sqp = &our.special;
	our.special.qkey = post->attr->qkey;
	our.special.send_psn = mlx->psn;
	entry->gid = source->gid;
	entry->gid_type = source->gid_type;
	memset(&lanes, mlx->vl << 4 | mlx->vl, sizeof(lanes));
	atomic64_set(&our.device.sl2vl[0], lanes.sl64);
}

static int make_objects(struct verbs_request *request, const struct linux_post *post)
{
	const struct wqe_reg *reg = post->wr->reg;

	if (post->wr->op == WQE_OP_REG_MR) {
		our.mr.ibmr.iova = reg->addr;
		our.mr.ibmr.length = reg->length;
		our.mr.ibmr.page_size = 1U << reg->page_shift;
		our.mr.page_map = reg->list_addr;
		request->reg.mr = &our.mr.ibmr;
	}
	if (post->wr->mlx)
		make_special(post, &request->source);
	if (!post->request->has_address)
		return 0;
	our.pd.pdn = post->request->address.pd;
	our.ah.ibah = (struct ib_ah){ .device = &our.device.ib_dev,
				      .pd = &our.pd.ibpd,
				      .sgid_attr = &request->source,
				      .type = request->address.type };
	request->ud.ah = &our.ah.ibah;
	return mlx4_ib_create_ah(&our.ah.ibah,
				 &(struct rdma_ah_init_attr){ .ah_attr = &request->address }, NULL);
}

static const char *missing_feature(const struct linux_post *post)
{
	const struct wqe_sq_attr *attr = post->attr;
	const u16 udp_sport = post->request->address.udp_sport;

	if (attr->flags & WQE_QUEUE_SHRINKING)
		return "mlx4_ib no longer has shrinking WQEs";
	if (attr->flags & WQE_QUEUE_CTRL_VLAN)
		return "mlx4_ib no longer repeats the VLAN tag in the control segment";
	if (attr->type == WQE_QP_XRC)
		return "mlx4_ib has no code for posting on XRC";
	if (post->wr->num_pieces)
		return "mlx4_ib has no inline data";
	if (post->wr->op == WQE_OP_NOP && attr->type == WQE_QP_UD)
		return "mlx4_ib posts nothing on UD without an address";
	if (udp_sport && udp_sport != MLX4_ROCEV2_QP1_SPORT)
		return "mlx4_ib has one UDP source port";
	return NULL;
}

__visible const char *linux_mlx4_ib(struct linux_post *post)
{
	static const enum mlx4_ib_qp_type types[] = {
		[WQE_QP_RC] = MLX4_IB_QPT_RC,	[WQE_QP_UC] = MLX4_IB_QPT_UC,
		[WQE_QP_UD] = MLX4_IB_QPT_UD,	[WQE_QP_SMI] = MLX4_IB_QPT_SMI,
		[WQE_QP_GSI] = MLX4_IB_QPT_GSI,
	};
	const struct ib_send_wr *bad_send;
	const struct ib_recv_wr *bad_recv;
	struct verbs_request request;
	const char *obstacle = missing_feature(post) ?: verbs_translate(&request, post);
	int error;

	if (obstacle)
		return obstacle;
	make_queue(post, types[post->attr->type]);
	if (post->wr->op == WQE_OP_RECV) {
		error = mlx4_ib_post_recv(&our.qp.ibqp, &request.recv, &bad_recv);
		post->slots = our.qp.rq.head - post->attr->index;
	} else {
		error = make_objects(&request, post) ?:
				mlx4_ib_post_send(&our.qp.ibqp, &request.send, &bad_send);
		post->slots = our.qp.sq_next_wqe - post->attr->index;
	}
	return error ? "mlx4_ib refuses it" : NULL;
}
