/* SPDX-License-Identifier: MIT */
/* A completion: what a CQE says, in host order, for either adapter family. */
#ifndef WQE_COMPLETION_H
#define WQE_COMPLETION_H

#include "wr.h"

/* The values of enum ibv_wc_status. */
enum wqe_status {
	WQE_STATUS_SUCCESS = 0,
	WQE_STATUS_LOCAL_LENGTH = 1,
	WQE_STATUS_LOCAL_QP_OPERATION = 2,
	WQE_STATUS_LOCAL_PROTECTION = 4,
	WQE_STATUS_FLUSHED = 5,
	WQE_STATUS_WINDOW_BIND = 6,
	WQE_STATUS_BAD_RESPONSE = 7,
	WQE_STATUS_LOCAL_ACCESS = 8,
	WQE_STATUS_REMOTE_INVALID_REQUEST = 9,
	WQE_STATUS_REMOTE_ACCESS = 10,
	WQE_STATUS_REMOTE_OPERATION = 11,
	WQE_STATUS_RETRY_EXCEEDED = 12,
	WQE_STATUS_RNR_RETRY_EXCEEDED = 13,
	WQE_STATUS_REMOTE_ABORT = 16,
	WQE_STATUS_GENERAL = 21,
};

/* Each status but the first and the last, its syndrome in an error CQE, and its name. */
#define WQE_SYNDROMES(X)                                          \
	X(LOCAL_LENGTH, 0x01, "local_length")                     \
	X(LOCAL_QP_OPERATION, 0x02, "local_qp_operation")         \
	X(LOCAL_PROTECTION, 0x04, "local_protection")             \
	X(FLUSHED, 0x05, "flushed")                               \
	X(WINDOW_BIND, 0x06, "window_bind")                       \
	X(BAD_RESPONSE, 0x10, "bad_response")                     \
	X(LOCAL_ACCESS, 0x11, "local_access")                     \
	X(REMOTE_INVALID_REQUEST, 0x12, "remote_invalid_request") \
	X(REMOTE_ACCESS, 0x13, "remote_access")                   \
	X(REMOTE_OPERATION, 0x14, "remote_operation")             \
	X(RETRY_EXCEEDED, 0x15, "retry_exceeded")                 \
	X(RNR_RETRY_EXCEEDED, 0x16, "rnr_retry_exceeded")         \
	X(REMOTE_ABORT, 0x22, "remote_abort")

#define WQE_SYNDROME_CONSTANT(id, syndrome, name) WQE_SYNDROME_##id = (syndrome),
#define WQE_SYNDROME_TO_STATUS(id, syndrome, name) \
	case syndrome:                             \
		return WQE_STATUS_##id;
#define WQE_STATUS_TO_NAME(id, syndrome, name) \
	case WQE_STATUS_##id:                  \
		return name;

enum wqe_syndrome { WQE_SYNDROMES(WQE_SYNDROME_CONSTANT) };

enum wqe_completion_flags {
	WQE_COMPLETION_RECV = 1 << 0, /* of a receive queue or SRQ; otherwise of a send queue */
	WQE_COMPLETION_GRH = 1 << 1,  /* the first 40 bytes of the buffer hold a GRH */
	WQE_COMPLETION_CSUM_OK = 1 << 2,
	WQE_COMPLETION_VLAN = 1 << 3,	   /* vlan_tag is valid */
	WQE_COMPLETION_SOLICITED = 1 << 4, /* mlx5 */
	WQE_COMPLETION_OTHER = 1 << 5, /* no queue retires it; status is GENERAL, but for a tag */

	/* Striding receive queues */
	WQE_COMPLETION_FILLER = 1 << 6, /* no packet: it only uses up strides */
	WQE_COMPLETION_MORE = 1 << 7,	/* set by retire: the adapter still has the buffer */
};

struct wqe_completion {
	enum wqe_status status;
	/*
	 * The request that was executed; for a receive, the sender's. mlx5 reports every UMR as
	 * WQE_OP_REG_MR, both waits as WQE_OP_WAIT, and a failed operation on tags as
	 * WQE_OP_TAG_SYNC. After an error it is WQE_OP_NOP if the CQE does not tell.
	 */
	enum wqe_op op;
	uint32_t flags; /* enum wqe_completion_flags */
	uint32_t qpn;
	uint32_t byte_len; /* receives, READs and atomics */
	uint16_t wqe_index;
	uint8_t syndrome;
	uint8_t vendor_err;
	uint64_t timestamp; /* adapter cycles; mlx4 only on a timestamping CQ */

	/* Set by retire: this request's id, and handles for the ids of all that it completes. */
	uint64_t id;
	uint32_t first;
	uint32_t count;

	/* mlx5: bytes that came in the CQE and not in the request's buffers. */
	const void *payload;
	uint32_t payload_length;

	uint32_t user_index; /* mlx5: the user index, or with CQE version 0 the SRQ number */

	/* Receives */
	uint32_t imm;	  /* the immediate in host order, the invalidated key, or the P_Key index */
	uint32_t src_qpn; /* UD; on an mlx4 XRC target, the SRQ number */
	uint16_t slid;
	uint16_t vlan_tag;
	uint8_t sl;
	uint8_t path_bits;

	uint8_t reserved[6];

	/* Striding receive queues */
	uint32_t offset; /* of the packet in its buffer */
	uint16_t stride_index;
	uint16_t strides; /* that it uses up */

	uint8_t reserved_end[3];
	bool is_frame; /* mlx5: an Ethernet frame, for which a raw QP has a flow tag in qpn */
};

/* What most callers need of a completion, as wqe_mlx4_poll_retire() and its twin give it. */
struct wqe_result {
	uint64_t id; /* of the completed request */
	const void
		*payload;  /* mlx5: if not NULL, the byte_len bytes are here, not in the buffers */
	uint32_t byte_len; /* receives, READs and atomics */
	uint16_t count;	   /* the requests that it completes */
	uint8_t status;	   /* enum wqe_status */
	uint8_t flags;	   /* WQE_COMPLETION_RECV, _FILLER and _MORE */
	union {
		uint32_t imm;	 /* receives: as in struct wqe_completion */
		uint32_t offset; /* receives of a striding queue: likewise */
		uint32_t first;	 /* sends: the handle for the id of the oldest of them */
	};
	uint8_t op; /* enum wqe_op; for a receive, the sender's */
	uint8_t vendor_err;
};

/**
 * wqe_status_from_syndrome() - the status for an error CQE's syndrome
 * @syndrome: the byte from the CQE.
 *
 * Return: the status; WQE_STATUS_GENERAL for an unknown syndrome.
 */
WQE_API enum wqe_status wqe_status_from_syndrome(uint8_t syndrome)
{
	switch (syndrome) {
		WQE_SYNDROMES(WQE_SYNDROME_TO_STATUS)
	default:
		return WQE_STATUS_GENERAL;
	}
}

/**
 * wqe_status_name() - name a completion status
 * @status: any value.
 *
 * Return: a constant string such as "success" or "remote_access".
 */
WQE_API const char *wqe_status_name(enum wqe_status status)
{
	switch (status) {
		WQE_SYNDROMES(WQE_STATUS_TO_NAME)
	case WQE_STATUS_SUCCESS:
		return "success";
	default:
		return "general";
	}
}

#endif
