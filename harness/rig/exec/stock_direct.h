/* SPDX-License-Identifier: MIT */
/* Posting, on the verbs leg, what only mlx5's direct verbs can: copies and keys' configurations. */
#ifndef RIG_EXEC_STOCK_DIRECT_H
#define RIG_EXEC_STOCK_DIRECT_H

#include "rig/exec/setup.h"

static inline bool rig_op_is_direct(enum wqe_op op)
{
	return op == WQE_OP_COPY || op == WQE_OP_CONFIGURE_KEY;
}

/* Posts and rings one such request, with its SET_PSVs. Returns 0 or an errno value. */
int rig_direct_post(const struct rig_leg *leg, const struct wqe_wr *wr, uint64_t id,
		    unsigned int send_flags);

#endif
