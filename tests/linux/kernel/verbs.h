/* SPDX-License-Identifier: MIT */
/* A case in the terms of the kernel's verbs, for both RDMA drivers. */
#ifndef LINUX_KERNEL_VERBS_H
#define LINUX_KERNEL_VERBS_H

#include <rdma/ib_verbs.h>

#include "linux/drivers.h"

enum { VERBS_MAX_SGE = 64 };

/* The driver's file adds the objects: ud.ah and reg.mr. */
struct verbs_request {
	union {
		struct ib_send_wr send;
		struct ib_rdma_wr rdma;
		struct ib_atomic_wr atomic;
		struct ib_ud_wr ud;
		struct ib_reg_wr reg;
		struct ib_recv_wr recv;
	};
	struct ib_sge sg[VERBS_MAX_SGE];
	struct rdma_ah_attr address;
	struct ib_gid_attr source;
};

/* Returns NULL, or why verbs cannot express the request. */
const char *verbs_translate(struct verbs_request *request, const struct linux_post *post);

int verbs_access(uint32_t access);

/* The case that is being posted, for the stubs that stand in for the port's tables. */
extern const struct linux_post *verbs_post;

#endif
