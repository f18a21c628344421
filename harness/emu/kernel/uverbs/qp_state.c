// SPDX-License-Identifier: MIT
/* The QP state machine: which attributes each transition needs, and which it allows. */
#include <string.h>

#include "emu/kernel/uverbs/commands.h"

#define PARTITION (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define PEER (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RESPONDER (IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define REQUESTER (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)
#define ACCESS IBV_QP_ACCESS_FLAGS
#define LIVE (IBV_QP_CUR_STATE | ACCESS | IBV_QP_PATH_MIG_STATE)
#define STATE(name) (1 << IBV_QPS_##name)

enum service { UD, UC, RC, XRC_SEND, XRC_RECV, RAW, DCI, DCT, SERVICES };

enum { MAX_TIMER = 31, MAX_RETRIES = 7 };

/* The rules of the InfiniBand specification, which Linux enforces for every driver, and
 * mlx5's for DC. */
static const struct transition {
	unsigned int from; /* a set of states */
	enum ibv_qp_state to;
	uint32_t needs[SERVICES], allows[SERVICES];
} transitions[] = {
	{ .from = ~0U, .to = IBV_QPS_RESET },
	{ .from = ~STATE(RESET), .to = IBV_QPS_ERR },
	{ .from = STATE(RESET),
	  .to = IBV_QPS_INIT,
	  .needs = { PARTITION | IBV_QP_QKEY, PARTITION | ACCESS, PARTITION | ACCESS,
		     PARTITION | ACCESS, PARTITION | ACCESS, IBV_QP_PORT, PARTITION,
		     PARTITION | ACCESS } },
	{ .from = STATE(INIT),
	  .to = IBV_QPS_INIT,
	  .allows = { PARTITION | IBV_QP_QKEY, PARTITION | ACCESS, PARTITION | ACCESS,
		      PARTITION | ACCESS, PARTITION | ACCESS, [DCI] = PARTITION } },
	{ .from = STATE(INIT),
	  .to = IBV_QPS_RTR,
	  .needs = { 0, PEER, PEER | RESPONDER, PEER, PEER | RESPONDER, [DCI] = IBV_QP_PATH_MTU,
		     [DCT] = IBV_QP_PATH_MTU | IBV_QP_AV | IBV_QP_MIN_RNR_TIMER },
	  .allows = { IBV_QP_PKEY_INDEX | IBV_QP_QKEY, IBV_QP_PKEY_INDEX | ACCESS,
		      IBV_QP_PKEY_INDEX | ACCESS, IBV_QP_PKEY_INDEX | ACCESS,
		      IBV_QP_PKEY_INDEX | ACCESS, [DCI] = IBV_QP_PKEY_INDEX | IBV_QP_AV } },
	{ .from = STATE(RTR),
	  .to = IBV_QPS_RTS,
	  .needs = { IBV_QP_SQ_PSN, IBV_QP_SQ_PSN, IBV_QP_SQ_PSN | REQUESTER,
		     IBV_QP_SQ_PSN | REQUESTER,
		     IBV_QP_SQ_PSN | IBV_QP_TIMEOUT, [DCI] = IBV_QP_SQ_PSN | REQUESTER },
	  .allows = { IBV_QP_CUR_STATE | IBV_QP_QKEY, LIVE, LIVE | IBV_QP_MIN_RNR_TIMER, LIVE,
		      LIVE | IBV_QP_MIN_RNR_TIMER, [DCI] = IBV_QP_MIN_RNR_TIMER } },
	{ .from = STATE(RTS) | STATE(SQD) | STATE(SQE),
	  .to = IBV_QPS_RTS,
	  .allows = { IBV_QP_CUR_STATE | IBV_QP_QKEY, LIVE, LIVE | IBV_QP_MIN_RNR_TIMER, LIVE,
		      LIVE | IBV_QP_MIN_RNR_TIMER, [DCI] = IBV_QP_MIN_RNR_TIMER } },
	{ .from = STATE(RTS),
	  .to = IBV_QPS_SQD,
	  .allows = { IBV_QP_EN_SQD_ASYNC_NOTIFY, IBV_QP_EN_SQD_ASYNC_NOTIFY,
		      IBV_QP_EN_SQD_ASYNC_NOTIFY, IBV_QP_EN_SQD_ASYNC_NOTIFY,
		      IBV_QP_EN_SQD_ASYNC_NOTIFY } },
	{ .from = STATE(SQD),
	  .to = IBV_QPS_SQD,
	  .allows = { IBV_QP_PKEY_INDEX | IBV_QP_QKEY, IBV_QP_AV | ACCESS,
		      IBV_QP_AV | ACCESS | REQUESTER | RESPONDER, IBV_QP_AV | ACCESS | REQUESTER,
		      IBV_QP_AV | ACCESS | IBV_QP_TIMEOUT | RESPONDER } },
};

#define FIELD(bit, name, limit)                                                   \
	{                                                                         \
		bit, offsetof(struct ib_uverbs_modify_qp, name),                  \
			sizeof(((struct ib_uverbs_modify_qp *)NULL)->name), limit \
	}

static const struct field {
	uint32_t bit;
	uint32_t offset, size;
	uint32_t limit; /* of a one-byte field; 0 for none */
} fields[] = {
	FIELD(IBV_QP_EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify, 0),
	FIELD(IBV_QP_ACCESS_FLAGS, qp_access_flags, 0),
	FIELD(IBV_QP_PORT, port_num, EMU_PORTS),
	FIELD(IBV_QP_QKEY, qkey, 0),
	FIELD(IBV_QP_AV, dest, 0),
	FIELD(IBV_QP_PATH_MTU, path_mtu, IBV_MTU_4096),
	FIELD(IBV_QP_TIMEOUT, timeout, MAX_TIMER),
	FIELD(IBV_QP_RETRY_CNT, retry_cnt, MAX_RETRIES),
	FIELD(IBV_QP_RNR_RETRY, rnr_retry, MAX_RETRIES),
	FIELD(IBV_QP_RQ_PSN, rq_psn, 0),
	FIELD(IBV_QP_MAX_QP_RD_ATOMIC, max_rd_atomic, EMU_MAX_RD_ATOMIC),
	FIELD(IBV_QP_MIN_RNR_TIMER, min_rnr_timer, MAX_TIMER),
	FIELD(IBV_QP_SQ_PSN, sq_psn, 0),
	FIELD(IBV_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic, EMU_MAX_RD_ATOMIC),
	FIELD(IBV_QP_PATH_MIG_STATE, path_mig_state, 0),
	FIELD(IBV_QP_DEST_QPN, dest_qp_num, 0),
};

static enum service service_of(const struct emu_qp *qp)
{
	static const uint8_t services[] = {
		[IBV_QPT_UD] = UD,
		[IBV_QPT_UC] = UC,
		[IBV_QPT_RC] = RC,
		[IBV_QPT_XRC_SEND] = XRC_SEND,
		[IBV_QPT_XRC_RECV] = XRC_RECV,
		[IBV_QPT_RAW_PACKET] = RAW,
		[EMU_QPT_DCI] = DCI,
		[EMU_QPT_DCT] = DCT,
	};

	return services[qp->type];
}

static const struct transition *find_transition(const struct emu_qp *qp, enum ibv_qp_state to)
{
	if (qp->type == EMU_QPT_DCT && to == IBV_QPS_RTS)
		return NULL;
	for (size_t i = 0; i < ARRAY_COUNT(transitions); i++)
		if (transitions[i].to == to && transitions[i].from & 1U << qp->state)
			return &transitions[i];
	return NULL;
}

uint32_t emu_needed_attributes(const struct emu_qp *qp, enum ibv_qp_state to)
{
	const struct transition *rule = find_transition(qp, to);

	return rule ? rule->needs[service_of(qp)] : 0;
}

static bool transition_allowed(const struct emu_qp *qp, enum ibv_qp_state to, uint32_t mask)
{
	const struct transition *rule = find_transition(qp, to);
	uint32_t needs = emu_needed_attributes(qp, to);

	return rule && (mask & needs) == needs &&
	       !(mask & ~(needs | rule->allows[service_of(qp)] | IBV_QP_STATE));
}

static bool values_allowed(const struct ib_uverbs_modify_qp *in)
{
	uint32_t mask = in->attr_mask;

	for (size_t i = 0; i < ARRAY_COUNT(fields); i++)
		if (mask & fields[i].bit && fields[i].limit &&
		    ((const uint8_t *)in)[fields[i].offset] > fields[i].limit)
			return false;
	return !(mask & IBV_QP_PORT && !in->port_num) &&
	       !(mask & IBV_QP_PATH_MTU && !in->path_mtu) &&
	       !(mask & IBV_QP_PKEY_INDEX && in->pkey_index);
}

/* All that can refuse the command. It changes only the destination MAC, and that last. */
static int check(struct emu_qp *qp, const struct ib_uverbs_modify_qp *in, enum ibv_qp_state to)
{
	const struct ib_uverbs_qp_dest *dest = &in->dest;
	struct emu_gid source;
	uint16_t vlan;

	if (in->attr_mask & (IBV_QP_ALT_PATH | IBV_QP_RATE_LIMIT | IBV_QP_CAP))
		return EOPNOTSUPP;
	if (!transition_allowed(qp, to, in->attr_mask) || !values_allowed(in))
		return EINVAL;
	if (!(in->attr_mask & IBV_QP_AV))
		return 0;
	if (dest->port_num != qp->attr.port_num ||
	    (emu_port_needs_grh(dest->port_num) && !dest->is_global))
		return EINVAL;
	/* A DC QP has no one peer, and InfiniBand no MAC. */
	if (emu_is_dc(qp) || !emu_card.ethernet)
		return !dest->is_global || emu_port_gid(dest->port_num, dest->sgid_index, &source) ?
			       0 :
			       EINVAL;
	return emu_resolve(dest->port_num, dest->sgid_index, dest->dgid, qp->dmac, &vlan);
}

static void apply(struct emu_qp *qp, const struct ib_uverbs_modify_qp *in)
{
	for (size_t i = 0; i < ARRAY_COUNT(fields); i++)
		if (in->attr_mask & fields[i].bit)
			memcpy((uint8_t *)&qp->attr + fields[i].offset,
			       (const uint8_t *)in + fields[i].offset, fields[i].size);
	qp->attr.sq_psn &= WIRE_PSN_MASK;
	qp->attr.rq_psn &= WIRE_PSN_MASK;
	qp->attr.dest_qp_num &= WIRE_QPN_MASK;
}

/* Linux drops what one half of an XRC connection has no use for, and programs rely on it. */
static uint32_t ignored_bits(const struct emu_qp *qp)
{
	if (qp->type == IBV_QPT_XRC_SEND)
		return RESPONDER;
	return qp->type == IBV_QPT_XRC_RECV ? REQUESTER & ~IBV_QP_TIMEOUT : 0;
}

/* Without an engine any change is accepted: the providers heed only the state and the port. */
int emu_change_qp(struct emu_qp *qp, struct ib_uverbs_modify_qp in)
{
	const struct emu_device *device = &qp->object.context->device;
	enum ibv_qp_state from, to;
	int error;

	if (emu_engine)
		emu_engine->before_change();
	from = qp->state;
	in.port_num = emu_card_port(device, in.port_num);
	in.dest.port_num = emu_card_port(device, in.dest.port_num);
	in.attr_mask &= ~ignored_bits(qp);
	to = in.attr_mask & IBV_QP_STATE ? in.qp_state : from;
	error = emu_engine ? check(qp, &in, to) : 0;
	if (error)
		return error;
	apply(qp, &in);
	qp->state = to;
	if (to == IBV_QPS_RESET)
		qp->abilities = (struct emu_qp_abilities){ 0 };
	if (emu_engine)
		emu_engine->qp_modified(qp, from);
	return 0;
}

int emu_modify_qp(const struct emu_command *command)
{
	const struct ib_uverbs_modify_qp *in = command->in;
	struct emu_qp *qp = emu_find(EMU_QP, in->qp_handle, command->context);

	if (!qp)
		return EINVAL;
	if (qp->rss.table && command->mlx5)
		return ENOSYS; /* it has no states, and this is Linux's answer */
	if (qp->type == EMU_QPT_DCT)
		*(struct mlx5_ib_modify_qp_resp *)command->driver_out =
			(struct mlx5_ib_modify_qp_resp){ .response_length = sizeof(
								 struct mlx5_ib_modify_qp_resp),
							 .dctn = qp->object.number };
	return emu_change_qp(qp, *in);
}

int emu_query_qp(const struct emu_command *command)
{
	const struct ib_uverbs_query_qp *in = command->in;
	const struct emu_qp *qp = emu_find(EMU_QP, in->qp_handle, command->context);
	const struct emu_device *device = &command->context->device;
	struct ib_uverbs_query_qp_resp *out = command->out;

	if (!qp)
		return EINVAL;
	*out = (struct ib_uverbs_query_qp_resp){
		.dest = qp->attr.dest,
		.max_send_wr = qp->cap.max_send_wr,
		.max_recv_wr = qp->cap.max_recv_wr,
		.max_send_sge = qp->cap.max_send_sge,
		.max_recv_sge = qp->cap.max_recv_sge,
		.max_inline_data = qp->cap.max_inline_data,
		.qkey = qp->attr.qkey,
		.rq_psn = qp->attr.rq_psn,
		.sq_psn = qp->attr.sq_psn,
		.dest_qp_num = qp->attr.dest_qp_num,
		.qp_access_flags = qp->attr.qp_access_flags,
		.qp_state = qp->state,
		.cur_qp_state = qp->state,
		.path_mtu = qp->type == IBV_QPT_UD ? IBV_MTU_4096 : qp->attr.path_mtu,
		.path_mig_state = qp->attr.path_mig_state,
		.sq_draining = qp->draining,
		.max_rd_atomic = qp->attr.max_rd_atomic,
		.max_dest_rd_atomic = qp->attr.max_dest_rd_atomic,
		.min_rnr_timer = qp->attr.min_rnr_timer,
		.port_num = emu_device_port(device, qp->attr.port_num),
		.timeout = qp->attr.timeout,
		.retry_cnt = qp->attr.retry_cnt,
		.rnr_retry = qp->attr.rnr_retry,
		.sq_sig_all = qp->signal_all,
	};
	out->dest.port_num = emu_device_port(device, out->dest.port_num);
	return 0;
}
