/* SPDX-License-Identifier: MIT */
/* What rdma-core knows of the CQEs of tags and signatures, but keeps out of its public headers. */
#ifndef PROVIDER_CALLS_CQE_H
#define PROVIDER_CALLS_CQE_H

#include <infiniband/mlx5dv.h>

/* mlx5_cqe64.app, and then its app_op. */
enum { APP_TAG_MATCHING = 1 };
enum tag_cqe {
	TM_CONSUMED = 1,
	TM_EXPECTED,
	TM_UNEXPECTED,
	TM_NO_TAG,
	TM_APPEND,
	TM_REMOVE,
	TM_NOOP,
	TM_CONSUMED_SW_RNDV = 9,
	TM_CONSUMED_MSG,
	TM_CONSUMED_MSG_SW_RNDV,
	TM_CANCELED,
};

#define TM_SUCCESS 0x80000000U /* in tm_cqe.success */

union signature_cqe {
	struct mlx5_cqe64 any;
	struct {
		uint8_t reserved[16];
		__be32 expected_high, actual_high, expected_low, actual_low;
		__be16 syndrome;
		uint8_t of_transfer, in_memory;
		__be32 key;
		__be64 offset;
	};
};

enum { SYNDROME_GUARD = 0x2000, SYNDROME_APP_TAG = 0x1000, SYNDROME_REF_TAG = 0x800 };

#endif
