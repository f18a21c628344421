/* SPDX-License-Identifier: MIT */
/* The "config" object of a request that configures a key, to and from JSON. */
#ifndef CASES_WR_KEY_CONFIG_H
#define CASES_WR_KEY_CONFIG_H

#include "cases/request.h"

/* The result lives as long as `request`, and is NULL if memory ran out. The caller closes `o`. */
const struct wqe_key_config *key_config_read(struct object *o, struct case_wr *request);

/* Adds its keys to `json`. */
void key_config_write(json_t *json, const struct wqe_key_config *config);

#endif
