/* SPDX-License-Identifier: MIT */
/* An indirect key of the stock provider, made and configured as a recorded call's "asked" says. */
#ifndef PROVIDER_CALLS_KEY_H
#define PROVIDER_CALLS_KEY_H

#include "cases/asked.h"
#include "provider/calls/cqe.h"
#include "provider/queue.h"

struct stock_key {
	struct mlx5dv_mkey *mkey;
	struct mlx5dv_dek *dek; /* or NULL */
};

void stock_key_create(struct stock_key *key, struct stock_queue *queue, const json_t *asked);
void stock_key_destroy(struct stock_key *key);

/* Builds the call that `asked` names, between ibv_wr_start() and ibv_wr_complete(). */
void stock_key_configure(const struct stock_key *key, struct mlx5dv_qp_ex *qp, const json_t *asked);

/* Gives `cqe` its opcode and the key, and has the provider poll it. */
void stock_key_fail(const struct stock_key *key, struct stock_queue *queue,
		    union signature_cqe cqe);

/* Fills `entries`, which has room for ASKED_MAX_ENTRIES, and returns how many they are. */
uint32_t stock_entries(struct ibv_sge *entries, const json_t *list);

#endif
