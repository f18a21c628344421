/* SPDX-License-Identifier: MIT */
/* The memory that a request points to, if it was read from JSON. */
#ifndef CASES_WR_STORAGE_H
#define CASES_WR_STORAGE_H

#include "cases/request.h"

/* Zeroed memory that lives until case_wr_free(); or NULL, and an error on `object`. */
void *case_allocate(struct case_wr *request, struct object *object, size_t size);

#endif
