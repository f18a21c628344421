/* SPDX-License-Identifier: MIT */
/* The work request: what a WQE says, in host order, for either adapter family. */
#ifndef WQE_WR_H
#define WQE_WR_H

#include "address.h"
#include "extra.h"

enum wqe_qp_type {
	WQE_QP_RC,
	WQE_QP_UC,
	WQE_QP_UD,
	WQE_QP_XRC, /* the initiator */
	WQE_QP_RAW, /* raw Ethernet */
	WQE_QP_DCI, /* mlx5: DC initiator */
	WQE_QP_SMI, /* QP0; on mlx4 an MLX QP, whose packet headers software builds */
	WQE_QP_GSI, /* QP1; likewise */
};

/* Beside each, what it reads of the request besides its payload and its destination. */
enum wqe_op {
	WQE_OP_SEND,
	WQE_OP_SEND_IMM,	 /* imm */
	WQE_OP_SEND_INV,	 /* invalidate_rkey */
	WQE_OP_WRITE,		 /* remote */
	WQE_OP_WRITE_IMM,	 /* remote, imm */
	WQE_OP_READ,		 /* remote */
	WQE_OP_CMP_SWAP,	 /* remote, atomic.compare, .swap */
	WQE_OP_FETCH_ADD,	 /* remote, atomic.add */
	WQE_OP_MASKED_CMP_SWAP,	 /* remote, atomic.compare, .swap, both masks, .size */
	WQE_OP_MASKED_FETCH_ADD, /* remote, atomic.add, .boundary, .size */
	WQE_OP_LOCAL_INV,	 /* invalidate_rkey; no payload */
	WQE_OP_BIND_MW,		 /* bind; no payload */
	WQE_OP_REG_MR,		 /* reg; no payload. Fast-register on mlx4, UMR on mlx5 */
	WQE_OP_TSO,		 /* tso; mlx4 calls it LSO */
	WQE_OP_SEND_MULTI,	 /* mlx5: each piece, then each gather entry, is one whole frame */
	WQE_OP_NOP,		 /* no payload */
	WQE_OP_RECV,		 /* for receive queues and SRQs */

	/* mlx5 only. They send nothing, and have no payload but the gather entry named here */
	WQE_OP_WAIT,	      /* extra->point: holds the queue until that CQE exists */
	WQE_OP_WAIT_TIME,     /* extra->time: holds it until then */
	WQE_OP_SEND_ENABLE,   /* extra->point: lets another send queue run */
	WQE_OP_DUMP,	      /* imm, 0 unless for TLS: reads one gather entry, and drops it */
	WQE_OP_COPY,	      /* extra->copy: copies one gather entry */
	WQE_OP_CONFIGURE_KEY, /* extra->config */
	WQE_OP_UPDATE_KEY,    /* extra->update */
	WQE_OP_REVOKE_KEY,    /* extra->update: the key becomes free, and goes to that PD */
	WQE_OP_SET_PSV,	      /* extra->psv */
	WQE_OP_TAG_ADD,	      /* extra->tag; a gather entry for the message, or none */
	WQE_OP_TAG_REMOVE,    /* extra->tag */
	WQE_OP_TAG_SYNC,      /* extra->tag */
};

/* One more than the last operation. It grows from release to release. */
#define WQE_OP_COUNT (WQE_OP_TAG_SYNC + 1)

/*
 * Unlike the adapter's numbers, these can be combined: a request waits for all that its fences
 * name, and completes in the strongest way that it asks for.
 */
enum wqe_flags {
	WQE_RAISE_EVENT = 1 << 0, /* mlx5: a CQE, and an event even if the CQ is not armed */
	WQE_SOLICITED = 1 << 1,
	WQE_FIRST_ERROR = 1 << 2, /* mlx5: no CQE if an earlier request has failed */
	WQE_SIGNALED = 1 << 3,
	WQE_FENCE_STRONG = 1 << 4, /* mlx5: waits until all earlier requests are complete */
	WQE_FENCE_SMALL = 1 << 5,  /* mlx5: waits for earlier local work, such as a UMR */
	WQE_FENCE_READS = 1 << 6,  /* mlx5: waits for earlier READs and atomics */
	WQE_FENCE = 1 << 7,	   /* the fence of verbs; on mlx5 the last two together */
	WQE_CSUM = 1 << 8,	   /* insert the IP and TCP or UDP checksums */
	WQE_VLAN = 1 << 9,	   /* raw Ethernet: insert eth.vlan_tag as an 802.1Q tag */
	WQE_VLAN_8021AD = 1 << 10, /* with WQE_VLAN: as an 802.1ad tag instead */

	/* mlx5 raw Ethernet: the checksums one by one. WQE_CSUM is the last two together */
	WQE_CSUM_INNER_L3 = 1 << 12,
	WQE_CSUM_INNER_L4 = 1 << 13,
	WQE_CSUM_L3 = 1 << 14,
	WQE_CSUM_L4 = 1 << 15,

	/* mlx5 raw Ethernet: each has one member of struct wqe_extra read */
	WQE_PARSER = 1 << 16,
	WQE_METADATA = 1 << 17,
	WQE_INTERLEAVED = 1 << 18,
};

/* But for the last, the values of enum ibv_access_flags. */
enum wqe_access {
	WQE_ACCESS_LOCAL_WRITE = 1 << 0,
	WQE_ACCESS_REMOTE_WRITE = 1 << 1,
	WQE_ACCESS_REMOTE_READ = 1 << 2,
	WQE_ACCESS_ATOMIC = 1 << 3,
	WQE_ACCESS_ZERO_BASED = 1 << 5, /* windows only */

	/* WQE_OP_UPDATE_KEY only: the adapter's writes, or its reads, may pass each other on the
	   bus */
	WQE_ACCESS_RELAXED_WRITE = 1 << 20,
	WQE_ACCESS_RELAXED_READ = 1 << 21,
};

/* Laid out like struct ibv_sge. The address may be a bus address: libwqe never follows it. */
struct wqe_sge {
	uint64_t addr;
	uint32_t length;
	uint32_t lkey;
};

/* Bytes that are copied into the WQE. */
struct wqe_piece {
	const void *data;
	size_t length;
};

struct wqe_remote {
	uint64_t addr;
	uint32_t rkey;
};

struct wqe_atomic {
	uint64_t compare;
	uint64_t swap;
	uint64_t add;
	uint64_t compare_mask;
	uint64_t swap_mask;
	uint64_t boundary; /* a set bit stops the carry out of that bit */
	uint32_t size;	   /* of the operand: 8, or 4 for mlx5's masked atomics. 0 means 8 */
};

struct wqe_ud {
	const struct wqe_av *av;
	uint32_t qpn;
	uint32_t qkey;
};

struct wqe_dc {
	const struct wqe_av *av;
	uint64_t key;
	uint32_t dctn;
	uint16_t stream;
};

/*
 * A raw frame is its pieces followed by its gather entries. mlx4 needs the first 6 bytes in the
 * WQE, and mlx5 as many as the queue's inline_header. Where the pieces are shorter than that,
 * head is a copy of the first bytes that the gather entries describe.
 */
struct wqe_eth {
	const void *head;
	uint32_t head_length;
	uint16_t vlan_tag; /* priority in bits 15:13, id in 11:0 */
};

struct wqe_tso {
	const void *header; /* Ethernet through TCP; the gather entries hold what follows */
	uint32_t header_length;
	uint16_t mss; /* TCP payload bytes in each packet */
};

struct wqe_bind {
	uint64_t addr;
	uint64_t length;   /* 0 unbinds a type 1 window */
	uint32_t mw_rkey;  /* the window's key now; mlx4 does not need it */
	uint32_t new_rkey; /* its key afterwards */
	uint32_t lkey;	   /* the region's */
	uint32_t access;   /* enum wqe_access */
	uint32_t type;	   /* 1 or 2 */
	uint32_t reserved;
};

enum wqe_translation {
	WQE_TRANSLATION_MTT, /* pages of one size */
	WQE_TRANSLATION_KLM, /* mlx5: ranges of other keys */
};

/*
 * A memory registration. Its translations are in a list at list_addr, which is aligned to 64 bytes
 * on mlx4 and to 2048 on mlx5; or, on mlx5 and if pages or klms is given, in the WQE itself.
 */
struct wqe_reg {
	uint64_t addr;
	uint64_t length;
	uint32_t key;
	uint32_t access; /* enum wqe_access */
	enum wqe_translation translation;
	uint32_t count;		    /* of translations */
	const uint64_t *pages;	    /* MTT: bus addresses */
	const struct wqe_sge *klms; /* KLM */
	uint64_t list_addr;
	uint32_t list_lkey;  /* mlx5 */
	uint32_t page_shift; /* MTT: log2 of the page size */
	uint64_t reserved;
};

/* mlx4 QP0 and QP1: what goes into the packet's headers, besides ud.qpn and ud.qkey. */
struct wqe_mlx {
	struct wqe_address address; /* stands in for ud.av */
	uint8_t sgid[16];	    /* with a GRH */
	uint8_t smac[6];	    /* Ethernet */
	uint16_t pkey;
	uint32_t psn;
	uint8_t vl; /* InfiniBand QP1: from the SL-to-VL table. QP0 always uses 15 */
	uint8_t reserved[11];
};

/*
 * The payload is the pieces, which are copied inline, followed by the gather entries. Operands
 * that the opcode does not use are ignored. A destination (srqn, ud, dc, mlx) that the queue does
 * not use must be zero.
 */
struct wqe_wr {
	enum wqe_op op;
	uint32_t flags; /* enum wqe_flags */
	uint64_t id;
	const struct wqe_piece *pieces;
	const struct wqe_sge *sg;
	uint32_t num_pieces;
	uint32_t num_sge;
	struct wqe_remote remote;
	uint32_t imm; /* host order: 0x01020304 goes on the wire as 01 02 03 04 */
	uint32_t invalidate_rkey;
	uint32_t srqn; /* XRC */
	struct wqe_atomic atomic;
	struct wqe_ud ud;
	struct wqe_dc dc;
	struct wqe_eth eth;
	struct wqe_tso tso;
	const struct wqe_bind *bind;
	const struct wqe_reg *reg;
	const struct wqe_mlx *mlx;
	union {
		uint64_t reserved[2]; /* zero, unless a flag or the operation asks for *extra */
		const struct wqe_extra *extra;
	};
};

#endif
