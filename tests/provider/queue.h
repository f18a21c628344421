/* SPDX-License-Identifier: MIT */
/*
 * One queue of a stock provider on the fake kernel, and a view of its memory. The formats come
 * from rdma-core's headers and never from libwqe's, since this is a witness against those.
 * A failure ends the process with a message.
 */
#ifndef PROVIDER_QUEUE_H
#define PROVIDER_QUEUE_H

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <wqe/address.h>

/* STOCK_TAGS is the send queue that mlx5 hides in a tag-matching SRQ. It has no `qp`. */
enum stock_kind { STOCK_SEND, STOCK_RECV, STOCK_SRQ, STOCK_TAGS };

struct stock_spec {
	enum wqe_family family;
	enum stock_kind kind;
	enum ibv_qp_type type;	/* IBV_QPT_DRIVER is a DC initiator */
	uint32_t depth, stride; /* the provider must arrive at exactly these */
	uint32_t completions;	/* that the CQ must hold; 0 for a few */
	bool sig_all;

	/* mlx5 */
	uint32_t max_sge, max_inline, max_tso_header; /* send queues */
	bool signature;
	bool wr_api;	   /* the QP is for ibv_wr_*() */
	uint64_t dv_ops;   /* and for these of mlx5dv_wr_*() */
	uint32_t max_tags; /* STOCK_TAGS */
};

struct stock_queue {
	struct stock_spec spec;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_srq *srq;
	uint32_t max_wr, max_sge, max_inline; /* as the provider granted them */

	uint8_t *ring;
	uint8_t *record;    /* mlx4 send queues have none */
	uint8_t *doorbell;  /* send queues only */
	uint8_t *blueflame; /* the register's first half, or NULL */

	uint8_t *cq_ring;
	uint32_t cq_depth, cq_entry_size, cq_index, user_index;
};

/* Call emu_kernel_start() first. The device is as emu_card says. */
void stock_open(struct stock_queue *queue, const struct stock_spec *spec);
void stock_close(struct stock_queue *queue);

/* Writes any mlx5 CQE, and sets its owner bit. */
void stock_write_mlx5_cqe(struct stock_queue *queue, struct mlx5_cqe64 cqe);

/* Writes the CQE for the WQE at `index`, as the adapter would. */
void stock_write_cqe(struct stock_queue *queue, uint32_t index);

/* Writes that CQE and returns the wr_id that ibv_poll_cq() then reports. */
uint64_t stock_complete(struct stock_queue *queue, uint32_t index);

#endif
