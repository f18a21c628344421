/* SPDX-License-Identifier: MIT */
/* Every kind of WQE that libwqe builds, and how to tell the cases that post it. */
#ifndef RIG_SUITE_KINDS_H
#define RIG_SUITE_KINDS_H

#include "rig/suite/case.h"

#define RIG_MAX_KINDS 64

/* A case posts a kind if one of its requests meets all that the row sets. */
struct rig_kind {
	const char *name;
	unsigned int needs;  /* enum rig_feature: what a device that does not run it may lack */
	uint32_t types, ops; /* a bit for each enum wqe_qp_type or enum wqe_op that will do */
	unsigned int traits; /* what else marks it: see kinds.c */
	const char *cases;   /* a shell pattern for the names of built-in cases */
	const char *never;   /* why the rig cannot post it, nor any of its `ops` */
};

/* Ends with a row that has no name. */
extern const struct rig_kind rig_kinds[];

/* A bit for each row of rig_kinds that the case posts. */
uint64_t rig_case_kinds(const struct rig_case *c);

/* Why the rig can post no request with this operation, or NULL. */
const char *rig_op_never(enum wqe_op op);

#endif
