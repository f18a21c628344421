/* SPDX-License-Identifier: MIT */
/* A case: one request and the queue that it is posted on. Nothing here knows JSON. */
#ifndef CASES_CASE_H
#define CASES_CASE_H

#include <wqe/queue.h>

/* What a case's device can do unless it says otherwise: everything, and crypto on many blocks. */
#define CASE_ALL_CAPS                                                                    \
	(WQE_CAP_ATOMICS | WQE_CAP_MASKED_ATOMICS | WQE_CAP_CSUM | WQE_CAP_VLAN_INSERT | \
	 WQE_CAP_MULTI_PACKET | WQE_CAP_COMPACT_AV | WQE_CAP_TUNNELS | WQE_CAP_PARSER |  \
	 WQE_CAP_PARSER_TSO | WQE_CAP_CROSS_CHANNEL | WQE_CAP_WAIT_TIME | WQE_CAP_COPY | \
	 WQE_CAP_TAGS | WQE_CAP_BLOCK_SIGNATURE | WQE_CAP_CRYPTO)

/* Bytes of a raw frame that mlx5 wants inline unless the device says otherwise. */
#define CASE_INLINE_L2 18

struct case_qp {
	/*
	 * Everything but the pointers, for a receive queue too. attr.index is the counter just
	 * before the post.
	 */
	struct wqe_sq_attr attr;
	uint32_t pending; /* earlier one-slot requests that have not completed */
	bool after_umr;	  /* mlx5: the WQE before this one was a local invalidate */
	bool ip_gids;	  /* mlx4: the port's GIDs are IP addresses */
	/* Without these, the link follows from the address and the limits from the geometry. */
	bool has_link, has_max_sge, has_max_inline;
};

/* A queue of which nothing is known but this. */
#define CASE_QP(qp_type, number)                            \
	((struct case_qp){ .attr = { .type = (qp_type),     \
				     .qpn = (number),       \
				     .caps = CASE_ALL_CAPS, \
				     .inline_header = CASE_INLINE_L2 } })

struct case_wr {
	/* ud.av and dc.av are not used, since an address vector belongs to one family. */
	struct wqe_wr wr;
	struct wqe_address address; /* the destination, for wr.mlx too */
	bool has_address;
	bool srq;		      /* a WQE_OP_RECV goes to an SRQ */
	struct case_storage *storage; /* what wr points to, if it was read from JSON */
};

#endif
