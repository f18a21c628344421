/* SPDX-License-Identifier: MIT */
/* A call of rdma-core's mlx5 provider, as the requests that a user of libwqe would post instead. */
#ifndef TESTS_CASES_CALL_H
#define TESTS_CASES_CALL_H

#include "cases/asked.h"
#include "cases/case.h"

enum { CALL_MAX_WQES = 3 };

/* It points into itself, so it must not be moved. */
struct call {
	struct case_qp qp; /* before the first WQE, but for attr.index */
	uint32_t flags;
	uint32_t count;
	struct wqe_wr wrs[CALL_MAX_WQES]; /* one for each WQE */
	bool is_sequence;		  /* wqe_mlx5_configure_key() stands for them all */

	struct wqe_extra extras[CALL_MAX_WQES];
	struct wqe_key_config config;
	struct wqe_signature signature;
	struct wqe_crypto crypto;
	struct wqe_sge entries[ASKED_MAX_ENTRIES];
	struct wqe_strided strided[ASKED_MAX_ENTRIES];
};

/* Reads the line's "qp_type", "qpn" and "asked", and never its "wqe". */
void call_read(struct call *call, const json_t *line);

#endif
