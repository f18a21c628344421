/* SPDX-License-Identifier: MIT */
/* The objects in "wr" that hold the operands of mlx5's own operations, to and from JSON. */
#ifndef CASES_WR_OPERANDS_H
#define CASES_WR_OPERANDS_H

#include "cases/request.h"

/* The key of the operation's object, or NULL if it has none. */
const char *operands_key(enum wqe_op op);

/* Reads the object of request->wr.op into `extra`, unless that is NULL, and refuses the others. */
void operands_read(struct object *wr, struct case_wr *request, struct wqe_extra *extra);
void operands_write(json_t *json, const struct wqe_wr *wr);

#endif
