// SPDX-License-Identifier: MIT
/* A queue pair of any type with its CQ, made and connected through verbs, for either end. */
#include "rig/device/qp.h"

#include <errno.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "util/time.h"

#define RETRIES 7
/* Receives are posted beforehand, so only the case that wants it meets an RNR NAK. */
#define RNR_RETRIES 2
#define RNR_TIMER_640_US 12
#define ACK_TIMEOUT_UNIT_NS 4096ULL
#define ACK_TIMER_SLACK 4 /* an adapter may wait this many times as long as it is told to */
#define MAX_ACK_TIMEOUT 24

#define INIT_CONNECTED (IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS)
#define RTR_CONNECTED (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RTR_RESPONDER (RTR_CONNECTED | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define RTS_REQUESTER                                                           \
	(IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | \
	 IBV_QP_MAX_QP_RD_ATOMIC)

enum { TRANSITIONS = 3 };

/* The kernel refuses a transition that lacks an attribute, and one that has too many. */
static const int attributes[][TRANSITIONS] = {
	[IBV_QPT_RC] = { INIT_CONNECTED, RTR_RESPONDER, RTS_REQUESTER },
	[IBV_QPT_UC] = { INIT_CONNECTED, RTR_CONNECTED, IBV_QP_SQ_PSN },
	[IBV_QPT_UD] = { IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN },
	[IBV_QPT_RAW_PACKET] = { IBV_QP_PORT, 0, 0 },
	[IBV_QPT_XRC_SEND] = { INIT_CONNECTED, RTR_CONNECTED, RTS_REQUESTER },
	[IBV_QPT_XRC_RECV] = { INIT_CONNECTED, RTR_RESPONDER, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT },
};

/* A DC target is complete at RTR. */
static const int dc_target_attributes[TRANSITIONS] = {
	INIT_CONNECTED, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_MIN_RNR_TIMER
};
static const int dc_initiator_attributes[TRANSITIONS] = { IBV_QP_PKEY_INDEX | IBV_QP_PORT,
							  IBV_QP_AV | IBV_QP_PATH_MTU,
							  RTS_REQUESTER };

/* Some providers return NULL and leave errno alone. */
static int fail(const struct rig_qp *qp, const char *call, int err, struct diag *diag)
{
	if (err <= 0)
		err = EINVAL;
	diag_set(diag, "%s on %s: %s", call, qp->port->info.device, strerror(err));
	return -err;
}

static int create_cq(struct rig_qp *qp, const struct rig_shape *shape, struct diag *diag)
{
	/* After an error every request completes, and the provider may round the queue up. */
	struct ibv_cq_init_attr_ex attr = { .cqe = 4 * shape->requests + shape->receives + 1,
					    .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP };
	struct ibv_context *context = qp->port->context;

	if (shape->events) {
		attr.channel = qp->channel = ibv_create_comp_channel(context);
		if (!qp->channel)
			return fail(qp, "ibv_create_comp_channel", errno, diag);
	}
	if (shape->timestamps && qp->port->attr.completion_timestamp_mask) {
		struct ibv_cq_ex *cq = ibv_create_cq_ex(context, &attr);

		qp->timestamps = cq;
		qp->cq = cq ? ibv_cq_ex_to_cq(cq) : NULL;
	}
	if (!qp->cq)
		qp->cq = ibv_create_cq(context, (int)attr.cqe, NULL, qp->channel, 0);
	return qp->cq ? 0 : fail(qp, "ibv_create_cq", errno, diag);
}

static int create_xrc_target(struct rig_qp *qp, const struct rig_shape *shape, struct diag *diag)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_srq_init_attr_ex srq = {
		.attr = { .max_wr = shape->receives, .max_sge = shape->receive_sge },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
		.pd = qp->port->pd,
		.cq = qp->cq,
	};
	struct ibv_qp_init_attr_ex attr = { .qp_type = IBV_QPT_XRC_RECV,
					    .comp_mask = IBV_QP_INIT_ATTR_XRCD };

	qp->xrcd = ibv_open_xrcd(qp->port->context, &domain);
	if (!qp->xrcd)
		return fail(qp, "ibv_open_xrcd", errno, diag);
	srq.xrcd = attr.xrcd = qp->xrcd;
	qp->srq = ibv_create_srq_ex(qp->port->context, &srq);
	if (!qp->srq)
		return fail(qp, "ibv_create_srq_ex", errno, diag);
	if (ibv_get_srq_num(qp->srq, &qp->srqn))
		return fail(qp, "ibv_get_srq_num", EIO, diag);
	qp->qp = ibv_create_qp_ex(qp->port->context, &attr);
	return qp->qp ? 0 : fail(qp, "ibv_create_qp_ex", errno, diag);
}

static int create_srq(struct rig_qp *qp, const struct rig_shape *shape, struct diag *diag)
{
	struct ibv_srq_init_attr attr = { .attr = { .max_wr = shape->receives,
						    .max_sge = shape->receive_sge } };

	qp->srq = ibv_create_srq(qp->port->pd, &attr);
	return qp->srq ? 0 : fail(qp, "ibv_create_srq", errno, diag);
}

static int create_direct(struct rig_qp *qp, const struct rig_shape *shape,
			 struct ibv_qp_init_attr_ex *attr, struct mlx5dv_qp_init_attr *direct,
			 struct diag *diag)
{
	if (shape->direct_ops) {
		direct->comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS;
		direct->send_ops_flags = shape->direct_ops;
	}
	qp->qp = mlx5dv_create_qp(qp->port->context, attr, direct);
	return qp->qp ? 0 : fail(qp, "mlx5dv_create_qp", errno, diag);
}

static int create_dc(struct rig_qp *qp, const struct rig_shape *shape, struct diag *diag)
{
	struct ibv_qp_init_attr_ex attr = { .send_cq = qp->cq,
					    .recv_cq = qp->cq,
					    .srq = qp->srq,
					    .qp_type = IBV_QPT_DRIVER,
					    .comp_mask = IBV_QP_INIT_ATTR_PD,
					    .pd = qp->port->pd };
	struct mlx5dv_qp_init_attr dc = { .comp_mask = MLX5DV_QP_INIT_ATTR_MASK_DC };

	if (!(qp->port->info.features & RIG_MLX5))
		return fail(qp, "DC", EOPNOTSUPP, diag);
	if (qp->srq) {
		dc.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCT;
		dc.dc_init_attr.dct_access_key = RIG_DC_KEY;
	} else {
		dc.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI;
		attr.cap = (struct ibv_qp_cap){ .max_send_wr = shape->requests,
						.max_send_sge = shape->sge,
						.max_inline_data = shape->inline_bytes };
		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		attr.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM |
				      IBV_QP_EX_WITH_RDMA_WRITE |
				      IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ;
		if (qp->port->info.features & RIG_ATOMICS)
			attr.send_ops_flags |= IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP |
					       IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;
	}
	return create_direct(qp, shape, &attr, &dc, diag);
}

static int create_plain(struct rig_qp *qp, const struct rig_shape *shape, struct diag *diag)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = qp->cq,
		.srq = qp->srq,
		.cap = { .max_send_wr = shape->requests,
			 .max_send_sge = shape->shrinking ? 1 : shape->sge,
			 .max_inline_data = shape->shrinking ? 0 : shape->inline_bytes },
		.qp_type = shape->type,
		.sq_sig_all = shape->signal_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = qp->port->pd,
		.max_tso_header = (uint16_t)shape->tso_header,
	};
	int err;

	/* An XRC sender has no receive queue; mlx4 refuses an empty one on any other type. */
	if (shape->type != IBV_QPT_XRC_SEND)
		attr.recv_cq = qp->cq;
	if (shape->type != IBV_QPT_XRC_SEND && !qp->srq) {
		attr.cap.max_recv_wr = shape->receives ? shape->receives : 1;
		attr.cap.max_recv_sge = shape->receives ? shape->receive_sge : 1;
	}
	if (shape->tso_header)
		attr.comp_mask |= IBV_QP_INIT_ATTR_MAX_TSO_HEADER;
	/* These only size the ring. Older providers leave room for a UMR only if they are told of
	 * one. */
	if (shape->direct_ops) {
		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		attr.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_LOCAL_INV;
		return create_direct(qp, shape, &attr, &(struct mlx5dv_qp_init_attr){ 0 }, diag);
	}
	if (shape->signature && setenv(RIG_SIGNATURE_VARIABLE, "1", true))
		return fail(qp, "setenv", errno, diag);
	qp->qp = ibv_create_qp_ex(qp->port->context, &attr);
	err = qp->qp ? 0 : fail(qp, "ibv_create_qp_ex", errno, diag);
	if (shape->signature)
		unsetenv(RIG_SIGNATURE_VARIABLE);
	return err;
}

int rig_qp_create(struct rig_qp *qp, struct rig_port *port, const struct rig_shape *shape,
		  struct diag *diag)
{
	int err;

	*qp = (struct rig_qp){ .port = port, .sends = shape->requests };
	err = create_cq(qp, shape, diag);
	if (err)
		return err;
	errno = 0;
	if (shape->type == IBV_QPT_XRC_RECV)
		return create_xrc_target(qp, shape, diag);
	err = shape->srq ? create_srq(qp, shape, diag) : 0;
	if (err)
		return err;
	return (shape->type == IBV_QPT_DRIVER ? create_dc : create_plain)(qp, shape, diag);
}

struct ibv_ah_attr rig_path_address(const struct rig_port *port, const struct rig_path *path)
{
	struct ibv_ah_attr address = { .dlid = path->dlid, .port_num = port->info.number };

	if (path->global) {
		address.is_global = 1;
		address.grh.sgid_index = path->gid_index;
		address.grh.hop_limit = RIG_HOP_LIMIT;
		memcpy(address.grh.dgid.raw, path->dgid, GID_SIZE);
	}
	return address;
}

/* The longest timeout, 4.096 us times a power of two, whose retries all fit in the limit. */
static uint8_t ack_timeout(uint32_t limit_ms)
{
	uint64_t share_ns = limit_ms * NS_PER_MS / (RETRIES + 1) / ACK_TIMER_SLACK;
	uint8_t code = 1;

	while (code < MAX_ACK_TIMEOUT && ACK_TIMEOUT_UNIT_NS << (code + 1) <= share_ns)
		code++;
	return code;
}

static void describe_path(const struct rig_qp *qp, const struct rig_path *path,
			  struct ibv_qp_attr *attr)
{
	attr->qp_access_flags = qp->qp->qp_type == IBV_QPT_UC ? IBV_ACCESS_REMOTE_WRITE :
								rig_port_remote_access(qp->port);
	attr->qkey = RIG_QKEY;
	attr->ah_attr = rig_path_address(qp->port, path);
	attr->path_mtu = rig_mtu_code(path->mtu);
	attr->dest_qp_num = path->dqpn;
	attr->rq_psn = path->receive_psn;
	attr->sq_psn = path->send_psn;
	/* DC has a limit of its own, which verbs does not tell. */
	attr->max_rd_atomic = qp->qp->qp_type == IBV_QPT_DRIVER ? 1 : path->reads;
	attr->max_dest_rd_atomic = path->reads;
	attr->min_rnr_timer = RNR_TIMER_640_US;
	attr->timeout = ack_timeout(path->timeout_ms);
	attr->retry_cnt = RETRIES;
	attr->rnr_retry = RNR_RETRIES;
}

int rig_qp_connect(struct rig_qp *qp, const struct rig_path *path, struct diag *diag)
{
	static const struct {
		enum ibv_qp_state state;
		const char *call;
	} steps[TRANSITIONS] = {
		{ IBV_QPS_INIT, "ibv_modify_qp to INIT" },
		{ IBV_QPS_RTR, "ibv_modify_qp to RTR" },
		{ IBV_QPS_RTS, "ibv_modify_qp to RTS" },
	};
	struct ibv_qp_attr attr = { .port_num = qp->port->info.number };
	const int *masks = qp->qp->qp_type != IBV_QPT_DRIVER ? attributes[qp->qp->qp_type] :
			   qp->srq			     ? dc_target_attributes :
							       dc_initiator_attributes;
	bool stops_at_rtr = masks == dc_target_attributes || (!path && !qp->sends);

	if (path)
		describe_path(qp, path, &attr);
	for (int i = 0; i < (stops_at_rtr ? TRANSITIONS - 1 : TRANSITIONS); i++) {
		int err;

		attr.qp_state = steps[i].state;
		err = ibv_modify_qp(qp->qp, &attr, IBV_QP_STATE | masks[i]);
		/* A card may have atomics on its other QPs, and none on DC. */
		if (err == EOPNOTSUPP && masks == dc_target_attributes) {
			attr.qp_access_flags &= ~(unsigned int)IBV_ACCESS_REMOTE_ATOMIC;
			err = ibv_modify_qp(qp->qp, &attr, IBV_QP_STATE | masks[i]);
		}
		if (err)
			return fail(qp, steps[i].call, err, diag);
	}
	return 0;
}

int rig_qp_steer(struct rig_qp *qp, const uint8_t *mac, struct diag *diag)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth eth;
	} rule = {
		.attr = { .type = IBV_FLOW_ATTR_SNIFFER,
			  .size = sizeof(rule.attr),
			  .port = qp->port->info.number },
		.eth = { .type = IBV_FLOW_SPEC_ETH, .size = sizeof(rule.eth) },
	};

	/* The address is all that mlx4 can match here: it ignores an EtherType. */
	if (mac) {
		rule.attr.type = IBV_FLOW_ATTR_NORMAL;
		rule.attr.size = sizeof(rule);
		rule.attr.num_of_specs = 1;
		memcpy(rule.eth.val.dst_mac, mac, MAC_SIZE);
		memset(rule.eth.mask.dst_mac, 0xff, MAC_SIZE);
	}
	qp->flow = ibv_create_flow(qp->qp, &rule.attr);
	return qp->flow ? 0 : fail(qp, "ibv_create_flow", errno, diag);
}

int rig_qp_receive(struct rig_qp *qp, uint64_t id, struct ibv_sge *sg, int num_sge,
		   struct diag *diag)
{
	struct ibv_recv_wr wr = { .wr_id = id, .sg_list = sg, .num_sge = num_sge }, *bad;
	int err =
		qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp->qp, &wr, &bad);

	return err ? fail(qp, "posting a receive", err, diag) : 0;
}

bool rig_qp_take_event(const struct rig_qp *qp, unsigned int timeout_ms)
{
	struct pollfd channel = { .fd = qp->channel->fd, .events = POLLIN };
	struct ibv_cq *cq;
	void *cq_context;

	if (poll(&channel, 1, (int)timeout_ms) <= 0 ||
	    ibv_get_cq_event(qp->channel, &cq, &cq_context))
		return false;
	ibv_ack_cq_events(cq, 1);
	return true;
}

void rig_qp_destroy(struct rig_qp *qp)
{
	if (qp->flow)
		ibv_destroy_flow(qp->flow);
	if (qp->qp)
		ibv_destroy_qp(qp->qp);
	if (qp->srq)
		ibv_destroy_srq(qp->srq);
	if (qp->xrcd)
		ibv_close_xrcd(qp->xrcd);
	if (qp->cq)
		ibv_destroy_cq(qp->cq);
	if (qp->channel)
		ibv_destroy_comp_channel(qp->channel);
	*qp = (struct rig_qp){ 0 };
}
