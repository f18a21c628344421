// SPDX-License-Identifier: MIT
/* A row for each request that sends nothing. */
#include "emu/engine/local/local.h"

static uint8_t do_nothing(struct emu_qp *qp, const struct emu_work *work)
{
	(void)qp, (void)work;
	return 0;
}

static emu_local_request *const requests[WQE_OP_COUNT] = {
	[WQE_OP_NOP] = do_nothing,
	[WQE_OP_WAIT] = emu_end_wait,
	[WQE_OP_WAIT_TIME] = do_nothing,
	[WQE_OP_SEND_ENABLE] = emu_enable_sends,
	[WQE_OP_DUMP] = emu_dump,
	[WQE_OP_COPY] = emu_copy,
	[WQE_OP_BIND_MW] = emu_bind_window,
	[WQE_OP_LOCAL_INV] = emu_invalidate,
	[WQE_OP_REG_MR] = emu_register_memory,
	[WQE_OP_UPDATE_KEY] = emu_update_key,
	[WQE_OP_REVOKE_KEY] = emu_revoke_key,
	[WQE_OP_CONFIGURE_KEY] = emu_configure_key,
	[WQE_OP_SET_PSV] = emu_set_psv,
};

bool emu_is_local(enum wqe_op op)
{
	return requests[op];
}

uint8_t emu_run_local(struct emu_qp *qp, const struct emu_work *work)
{
	return requests[work->decoded->wr.op](qp, work);
}
