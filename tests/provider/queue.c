// SPDX-License-Identifier: MIT
/* Creating a stock provider's queue with a given geometry, and completing its requests. */
#include "provider/queue.h"

#include <endian.h>
#include <err.h>
#include <infiniband/mlx4dv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/kernel/kernel.h"

enum { SEGMENT = 16, MLX4_PREFETCH = 2048, FEW_COMPLETIONS = 7 };
enum { BLOCKS_PER_TAG_OPERATION = 4, UNTAGGED_RECEIVES = 15 };

struct geometry {
	uint32_t depth, stride;
};

static void *need(void *object, const char *call)
{
	if (!object)
		err(EXIT_FAILURE, "%s", call);
	return object;
}

static struct ibv_context *open_device(enum wqe_family family)
{
	struct ibv_device **list = need(ibv_get_device_list(NULL), "ibv_get_device_list");
	struct ibv_context *context = NULL;

	for (struct ibv_device **device = list; *device; device++)
		if (!strcmp(ibv_get_device_name(*device), family == WQE_MLX4 ? "mlx4_0" : "mlx5_0"))
			context = ibv_open_device(*device);
	ibv_free_device_list(list);
	return need(context, "ibv_open_device");
}

static uint64_t send_ops(enum ibv_qp_type type)
{
	uint64_t ud = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;
	uint64_t uc = ud | IBV_QP_EX_WITH_SEND_WITH_INV | IBV_QP_EX_WITH_RDMA_WRITE |
		      IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_LOCAL_INV |
		      IBV_QP_EX_WITH_BIND_MW;

	switch (type) {
	case IBV_QPT_RAW_PACKET:
		return IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_TSO;
	case IBV_QPT_UD:
		return ud;
	case IBV_QPT_UC:
		return uc;
	default:
		return uc | IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP |
		       IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;
	}
}

/* Returns the limits that the provider granted. */
static struct ibv_qp_cap create_qp(struct stock_queue *queue, struct ibv_qp_cap cap)
{
	const struct stock_spec *spec = &queue->spec;
	struct mlx5dv_qp_init_attr dv = {
		.comp_mask = (spec->type == IBV_QPT_DRIVER ? MLX5DV_QP_INIT_ATTR_MASK_DC : 0) |
			     (spec->dv_ops ? MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS : 0),
		.send_ops_flags = spec->dv_ops,
		.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI,
	};
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = spec->type,
		.cap = cap,
		.sq_sig_all = spec->sig_all,
		.send_cq = queue->cq,
		.recv_cq = queue->cq,
		.srq = queue->srq,
		.pd = queue->pd,
		.send_ops_flags = spec->wr_api ? send_ops(spec->type) : 0,
		.max_tso_header = spec->max_tso_header,
		.comp_mask = IBV_QP_INIT_ATTR_PD |
			     (spec->wr_api ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0) |
			     (spec->max_tso_header ? IBV_QP_INIT_ATTR_MAX_TSO_HEADER : 0),
	};

	if (dv.comp_mask)
		queue->qp = need(mlx5dv_create_qp(queue->context, &attr, &dv), "mlx5dv_create_qp");
	else
		queue->qp = need(ibv_create_qp_ex(queue->context, &attr), "ibv_create_qp_ex");
	queue->user_index = emu_numbers.user_index;
	return attr.cap;
}

/* The provider's own mapping is private; this one shows the same page. */
static uint8_t *map_mlx4_blueflame(const struct stock_queue *queue)
{
	long size = sysconf(_SC_PAGESIZE);
	void *page =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, queue->context->cmd_fd, size);

	return need(page == MAP_FAILED ? NULL : page, "mmap");
}

static struct geometry view_mlx4(struct stock_queue *queue)
{
	struct mlx4dv_qp qp = { 0 };
	struct mlx4dv_cq cq = { 0 };
	struct mlx4dv_srq srq = { 0 };
	struct mlx4dv_obj objects = {
		.qp = { queue->qp, &qp },
		.cq = { queue->cq, &cq },
		.srq = { queue->srq, &srq },
	};

	if (mlx4dv_init_obj(&objects,
			    MLX4DV_OBJ_QP | MLX4DV_OBJ_CQ | (queue->srq ? MLX4DV_OBJ_SRQ : 0)))
		errx(EXIT_FAILURE, "mlx4dv_init_obj failed");
	queue->cq_ring = cq.buf.buf;
	queue->cq_depth = cq.cqe_cnt;
	queue->cq_entry_size = cq.cqe_size;
	switch (queue->spec.kind) {
	case STOCK_SEND:
		queue->ring = (uint8_t *)qp.buf.buf + qp.sq.offset;
		queue->doorbell = (uint8_t *)qp.sdb;
		queue->blueflame = emu_card.blueflame ? map_mlx4_blueflame(queue) : NULL;
		return (struct geometry){ qp.sq.wqe_cnt, 1U << qp.sq.wqe_shift };
	case STOCK_RECV:
		queue->ring = (uint8_t *)qp.buf.buf + qp.rq.offset;
		queue->record = (uint8_t *)qp.rdb;
		return (struct geometry){ qp.rq.wqe_cnt, 1U << qp.rq.wqe_shift };
	default:
		queue->ring = srq.buf.buf;
		queue->record = (uint8_t *)srq.db;
		return (struct geometry){ srq.tail + 1, 1U << srq.wqe_shift };
	}
}

/* Only the kernel is told of this QP, which is the newest. */
static struct geometry view_tag_list(struct stock_queue *queue)
{
	const struct emu_qp *qp = need(emu_find(EMU_QP, emu_numbers.qpn - 1, NULL), "emu_find");

	queue->ring = qp->sq.base;
	queue->record = (uint8_t *)qp->send_record;
	queue->user_index = qp->srq->user_index;
	return (struct geometry){ qp->sq.count, qp->sq.stride };
}

static struct geometry view_mlx5(struct stock_queue *queue)
{
	struct mlx5dv_qp qp = { 0 };
	struct mlx5dv_cq cq = { 0 };
	struct mlx5dv_srq srq = { 0 };
	struct mlx5dv_obj objects = {
		.qp = { queue->qp, &qp },
		.cq = { queue->cq, &cq },
		.srq = { queue->srq, &srq },
	};

	if (mlx5dv_init_obj(&objects, (queue->qp ? MLX5DV_OBJ_QP : 0) | MLX5DV_OBJ_CQ |
					      (queue->srq ? MLX5DV_OBJ_SRQ : 0)))
		errx(EXIT_FAILURE, "mlx5dv_init_obj failed");
	queue->cq_ring = cq.buf;
	queue->cq_depth = cq.cqe_cnt;
	queue->cq_entry_size = cq.cqe_size;
	switch (queue->spec.kind) {
	case STOCK_SEND:
		queue->ring = qp.sq.buf;
		queue->record = (uint8_t *)&qp.dbrec[MLX5_SND_DBR];
		queue->doorbell = qp.bf.reg;
		queue->blueflame = qp.bf.size ? qp.bf.reg : NULL;
		return (struct geometry){ qp.sq.wqe_cnt, qp.sq.stride };
	case STOCK_RECV:
		queue->ring = qp.rq.buf;
		queue->record = (uint8_t *)&qp.dbrec[MLX5_RCV_DBR];
		return (struct geometry){ qp.rq.wqe_cnt, qp.rq.stride };
	case STOCK_TAGS:
		return view_tag_list(queue);
	default:
		queue->ring = srq.buf;
		queue->record = (uint8_t *)srq.dbrec;
		return (struct geometry){ srq.tail + 1, srq.stride };
	}
}

/* As much as fits the wanted geometry. */
static struct ibv_qp_cap mlx4_send_wish(const struct stock_spec *spec)
{
	uint32_t segments = spec->type == IBV_QPT_UD ? 4 : spec->type == IBV_QPT_RAW_PACKET ? 1 : 2;
	uint32_t headroom = MLX4_PREFETCH / spec->stride + 1;

	if (spec->depth <= headroom || spec->stride < segments * SEGMENT)
		errx(EXIT_FAILURE, "depth or stride is too small");
	return (struct ibv_qp_cap){ .max_send_wr = spec->depth - headroom,
				    .max_send_sge = spec->stride / SEGMENT - segments };
}

/* A trial QP shows how many blocks one request is given. */
static struct ibv_qp_cap mlx5_send_wish(struct stock_queue *queue)
{
	const struct stock_spec *spec = &queue->spec;
	struct ibv_qp_cap cap = { .max_send_wr = 1,
				  .max_send_sge = spec->max_sge,
				  .max_inline_data = spec->max_inline };
	uint32_t blocks;

	create_qp(queue, cap);
	blocks = view_mlx5(queue).depth;
	if (spec->depth < blocks)
		errx(EXIT_FAILURE, "depth must be at least %u", blocks);
	cap.max_send_wr = spec->depth / blocks;
	emu_numbers.qpn = queue->qp->qp_num;
	ibv_destroy_qp(queue->qp);
	return cap;
}

static void create_send_queue(struct stock_queue *queue)
{
	struct ibv_qp_cap cap = queue->spec.family == WQE_MLX4 ? mlx4_send_wish(&queue->spec) :
								 mlx5_send_wish(queue);

	cap = create_qp(queue, cap);
	queue->max_wr = cap.max_send_wr;
	queue->max_sge = cap.max_send_sge;
	queue->max_inline = cap.max_inline_data;
}

static void create_recv_queue(struct stock_queue *queue)
{
	struct ibv_qp_cap cap = {
		.max_send_wr = 1,
		.max_recv_wr = queue->spec.depth,
		.max_recv_sge = queue->spec.stride / SEGMENT - queue->spec.signature,
	};

	cap = create_qp(queue, cap);
	queue->max_wr = cap.max_recv_wr;
	queue->max_sge = cap.max_recv_sge;
}

static void create_srq(struct stock_queue *queue)
{
	struct ibv_srq_init_attr init = {
		.attr.max_wr = queue->spec.depth - 1,
		.attr.max_sge = queue->spec.stride / SEGMENT - 1,
	};

	queue->srq = need(ibv_create_srq(queue->pd, &init), "ibv_create_srq");
	queue->max_wr = init.attr.max_wr;
	queue->max_sge = init.attr.max_sge;
	/* Its CQEs need a QP to name. */
	create_qp(queue, (struct ibv_qp_cap){ .max_send_wr = 1 });
}

static void create_tag_list(struct stock_queue *queue)
{
	struct ibv_srq_init_attr_ex init = {
		.attr = { .max_wr = UNTAGGED_RECEIVES, .max_sge = 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_CQ |
			     IBV_SRQ_INIT_ATTR_TM,
		.srq_type = IBV_SRQT_TM,
		.pd = queue->pd,
		.cq = queue->cq,
		.tm_cap = { queue->spec.max_tags, queue->spec.depth / BLOCKS_PER_TAG_OPERATION },
	};

	queue->srq = need(ibv_create_srq_ex(queue->context, &init), "ibv_create_srq_ex");
	queue->max_wr = init.tm_cap.max_ops;
}

static struct ibv_cq *create_cq(const struct stock_queue *queue)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = queue->spec.completions ? queue->spec.completions : FEW_COMPLETIONS,
		.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_TM_INFO,
	};

	if (queue->spec.kind == STOCK_TAGS)
		return ibv_cq_ex_to_cq(
			need(ibv_create_cq_ex(queue->context, &attr), "ibv_create_cq_ex"));
	return need(ibv_create_cq(queue->context, (int)attr.cqe, NULL, NULL, 0), "ibv_create_cq");
}

/* The providers heed only the state and the port: that is when they learn of checksum offload. */
static void bring_up(struct ibv_qp *qp)
{
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		struct ibv_qp_attr attr = { .qp_state = state, .port_num = 1 };

		if (ibv_modify_qp(qp, &attr,
				  IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0)))
			errx(EXIT_FAILURE, "ibv_modify_qp failed");
	}
}

void stock_open(struct stock_queue *queue, const struct stock_spec *spec)
{
	static void (*const create[])(struct stock_queue *) = {
		[STOCK_SEND] = create_send_queue,
		[STOCK_RECV] = create_recv_queue,
		[STOCK_SRQ] = create_srq,
		[STOCK_TAGS] = create_tag_list,
	};
	struct geometry got;

	*queue = (struct stock_queue){ .spec = *spec };
	if (spec->signature)
		setenv("MLX5_QP_SIGNATURE", "1", 1);
	else
		unsetenv("MLX5_QP_SIGNATURE");
	queue->context = open_device(spec->family);
	queue->pd = need(ibv_alloc_pd(queue->context), "ibv_alloc_pd");
	queue->cq = create_cq(queue);
	create[spec->kind](queue);

	got = spec->family == WQE_MLX4 ? view_mlx4(queue) : view_mlx5(queue);
	if (got.depth != spec->depth || got.stride != spec->stride)
		errx(EXIT_FAILURE, "the provider made %u slots of %u bytes, not %u of %u",
		     got.depth, got.stride, spec->depth, spec->stride);
	if (queue->qp)
		bring_up(queue->qp);
}

void stock_close(struct stock_queue *queue)
{
	if (queue->spec.family == WQE_MLX4 && queue->blueflame)
		munmap(queue->blueflame, sysconf(_SC_PAGESIZE));
	if ((queue->qp && ibv_destroy_qp(queue->qp)) ||
	    (queue->srq && ibv_destroy_srq(queue->srq)) || ibv_destroy_cq(queue->cq) ||
	    ibv_dealloc_pd(queue->pd) || ibv_close_device(queue->context))
		errx(EXIT_FAILURE, "cannot destroy the queue");
}

/* The end of the CQ's next entry. In an entry of twice the size, the CQE is the second half. */
static void *take_cq_entry(struct stock_queue *queue, bool *odd_lap)
{
	*odd_lap = queue->cq_index & queue->cq_depth;
	return queue->cq_ring +
	       (size_t)(queue->cq_index++ % queue->cq_depth + 1) * queue->cq_entry_size;
}

void stock_write_mlx5_cqe(struct stock_queue *queue, struct mlx5_cqe64 cqe)
{
	bool odd_lap;
	struct mlx5_cqe64 *end = take_cq_entry(queue, &odd_lap);

	mlx5dv_set_cqe_owner(&cqe, odd_lap);
	end[-1] = cqe;
}

void stock_write_cqe(struct stock_queue *queue, uint32_t index)
{
	bool send = queue->spec.kind == STOCK_SEND, odd_lap;
	uint16_t counter = queue->srq ? index % queue->spec.depth : index;
	uint32_t qpn = queue->qp->qp_num;

	if (queue->spec.family == WQE_MLX5) {
		const struct mlx5_cqe64 cqe = {
			.srqn_uidx = htobe32(queue->user_index),
			.wqe_counter = htobe16(counter),
			.sop_drop_qpn = htobe32((send ? MLX5_OPCODE_SEND << 24 : 0) | qpn),
			.op_own = (send ? MLX5_CQE_REQ : MLX5_CQE_RESP_SEND) << 4,
		};

		stock_write_mlx5_cqe(queue, cqe);
		return;
	}

	struct mlx4_cqe *end = take_cq_entry(queue, &odd_lap);

	end[-1] = (struct mlx4_cqe){
		.vlan_my_qpn = htobe32(qpn),
		.wqe_index = htobe16(counter),
		.owner_sr_opcode =
			(odd_lap ? MLX4_CQE_OWNER_MASK : 0) |
			(send ? MLX4_CQE_IS_SEND_MASK | MLX4_OPCODE_SEND : MLX4_RECV_OPCODE_SEND),
	};
}

uint64_t stock_complete(struct stock_queue *queue, uint32_t index)
{
	enum ibv_wc_opcode opcode = queue->spec.kind == STOCK_SEND ? IBV_WC_SEND : IBV_WC_RECV;
	struct ibv_wc wc[2];

	stock_write_cqe(queue, index);
	if (ibv_poll_cq(queue->cq, 2, wc) != 1 || wc->status != IBV_WC_SUCCESS ||
	    wc->qp_num != queue->qp->qp_num || wc->opcode != opcode)
		errx(EXIT_FAILURE, "ibv_poll_cq did not accept the CQE for index %u", index);
	return wc->wr_id;
}
