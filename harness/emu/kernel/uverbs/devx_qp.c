// SPDX-License-Identifier: MIT
/*
 * The firmware commands that change a QP's state, as verbs would say them. UCX connects its QPs
 * in this way on any card whose capabilities it can read. Two of them also switch on what verbs
 * cannot.
 */
#include <string.h>

#include "emu/kernel/uverbs/commands.h"
#include "emu/kernel/uverbs/firmware.h"

enum {
	RESET_TO_INIT = 0x502,
	INIT_TO_RTR,
	RTR_TO_RTS,
	TO_ERROR = 0x507,
	TO_RESET = 0x50a,
	INIT_TO_INIT = 0x50e,
};

/* Where the QP's context starts in the command, and its path in that. They count bits. */
enum { CONTEXT = 0xc0, PATH = CONTEXT + 0xc0 };

enum { CD_SLAVE_RECEIVE = CONTEXT + 0x49d, CD_SLAVE_SEND, CD_MASTER };

/* The context's extension: whether the command has it, whether it sets `mmo`, and that bit. */
enum { HAS_EXTENSION = 0x40, SETS_COPY = 0x87c, COPY = 0x882 };

static struct ib_uverbs_qp_dest read_path(const struct emu_qp *qp, const uint8_t *in)
{
	bool roce = qp->object.context->card.ethernet;
	struct ib_uverbs_qp_dest dest = {
		.is_global = roce || emu_firmware_get(in, PATH + 0x28, 1),
		.dlid = emu_firmware_get(in, PATH + 0x30, 16),
		.sgid_index = emu_firmware_get(in, PATH + 0x48, 8),
		.hop_limit = emu_firmware_get(in, PATH + 0x58, 8),
		/* On RoCE v2 it is given as a DSCP. */
		.traffic_class = emu_firmware_get(in, PATH + 0x64, 8) |
				 emu_firmware_get(in, PATH + 0x10a, 6) << 2,
		.flow_label = emu_firmware_get(in, PATH + 0x6c, 20),
		.sl = roce ? emu_firmware_get(in, PATH + 0x121, 3) :
			     emu_firmware_get(in, PATH + 0x124, 4),
		.port_num = emu_device_port(&qp->object.context->device, qp->attr.port_num),
	};

	memcpy(dest.dgid, in + (PATH + 0x80) / 8, sizeof(dest.dgid));
	return dest;
}

static struct ib_uverbs_modify_qp read_context(const struct emu_qp *qp, const uint8_t *in)
{
	return (struct ib_uverbs_modify_qp){
		.dest = read_path(qp, in),
		.pkey_index = emu_firmware_get(in, PATH + 0x10, 16),
		.timeout = emu_firmware_get(in, PATH + 0x40, 5),
		.port_num = emu_firmware_get(in, PATH + 0x128, 8),
		.path_mtu = emu_firmware_get(in, CONTEXT + 0x40, 3),
		.dest_qp_num = emu_firmware_get(in, CONTEXT + 0xa8, 24),
		.max_rd_atomic = 1U << emu_firmware_get(in, CONTEXT + 0x388, 3),
		.retry_cnt = emu_firmware_get(in, CONTEXT + 0x38d, 3),
		.rnr_retry = emu_firmware_get(in, CONTEXT + 0x390, 3),
		.sq_psn = emu_firmware_get(in, CONTEXT + 0x3c8, 24),
		.max_dest_rd_atomic = 1U << emu_firmware_get(in, CONTEXT + 0x488, 3),
		.qp_access_flags =
			emu_firmware_get(in, CONTEXT + 0x490, 1) * IBV_ACCESS_REMOTE_READ |
			emu_firmware_get(in, CONTEXT + 0x491, 1) * IBV_ACCESS_REMOTE_WRITE |
			emu_firmware_get(in, CONTEXT + 0x492, 1) * IBV_ACCESS_REMOTE_ATOMIC,
		.min_rnr_timer = emu_firmware_get(in, CONTEXT + 0x4a3, 5),
		.rq_psn = emu_firmware_get(in, CONTEXT + 0x4a8, 24),
		.qkey = emu_firmware_get(in, CONTEXT + 0x540, 32),
	};
}

static int change_state(struct emu_qp *qp, const struct emu_firmware_call *call)
{
	struct ib_uverbs_modify_qp change = read_context(qp, call->in);

	switch (emu_firmware_opcode(call)) {
	case RESET_TO_INIT:
		change.qp_state = IBV_QPS_INIT;
		break;
	case INIT_TO_RTR:
		change.qp_state = IBV_QPS_RTR;
		if (qp->type == IBV_QPT_RC)
			change.attr_mask = IBV_QP_ACCESS_FLAGS;
		break;
	case RTR_TO_RTS:
		change.qp_state = IBV_QPS_RTS;
		break;
	case TO_ERROR:
		change.qp_state = IBV_QPS_ERR;
		break;
	case TO_RESET:
		change.qp_state = IBV_QPS_RESET;
		break;
	default:
		return EOPNOTSUPP;
	}
	change.attr_mask |= IBV_QP_STATE | emu_needed_attributes(qp, change.qp_state);
	return emu_change_qp(qp, change);
}

/* The provider sends this after each move to INIT, for a QP that was made for copies. */
static int enable_copies(struct emu_qp *qp, struct emu_firmware_call *call)
{
	if (!emu_firmware_get(call->in, HAS_EXTENSION, 1) ||
	    !emu_firmware_get(call->in, SETS_COPY, 1))
		return EOPNOTSUPP;
	if (qp->state != IBV_QPS_INIT || !call->context->card.dma_copy)
		return emu_firmware_refuse(call, EMU_BAD_PARAMETER);
	qp->abilities.copies = emu_firmware_get(call->in, COPY, 1);
	return 0;
}

/*
 * A card takes the cross-channel bits when a QP is made. libibverbs will not pass them on, and DEVX
 * makes no QP here, so they are taken from the first context that the QP is given.
 */
static int leave_reset(struct emu_qp *qp, struct emu_firmware_call *call)
{
	const struct emu_qp_abilities asked = {
		.master = emu_firmware_get(call->in, CD_MASTER, 1),
		.managed = emu_firmware_get(call->in, CD_SLAVE_SEND, 1),
	};
	int error;

	if (emu_firmware_get(call->in, CD_SLAVE_RECEIVE, 1))
		return EOPNOTSUPP;
	if (qp->state != IBV_QPS_RESET ||
	    ((asked.master || asked.managed) && !call->context->card.cross_channel))
		return emu_firmware_refuse(call, EMU_BAD_PARAMETER);
	error = change_state(qp, call);
	if (!error)
		qp->abilities = asked;
	return error;
}

int emu_devx_modify_qp(struct emu_firmware_call *call)
{
	struct emu_qp *qp = emu_find(EMU_QP, call->handle, call->context);

	if (!qp)
		return EOPNOTSUPP;
	if (emu_firmware_opcode(call) == INIT_TO_INIT)
		return enable_copies(qp, call);
	if (emu_firmware_opcode(call) == RESET_TO_INIT)
		return leave_reset(qp, call);
	return change_state(qp, call);
}
