/* SPDX-License-Identifier: MIT */
/* Reading an mlx5 CQE into a completion that starts as zeros. */
#ifndef WQE_INTERNAL_MLX5_CQE_H
#define WQE_INTERNAL_MLX5_CQE_H

#include "../../mlx5/layout.h"
#include "../completion.h"
#include "../op.h"
#include "../store.h"

/* Where an entry of this size has its CQE; -1 for a size that mlx5 does not have. */
WQE_INLINE int wqe_mlx5_cqe_offset(size_t entry_size)
{
	if (entry_size == WQE_MLX5_CQE_SIZE)
		return 0;
	return entry_size == 2 * (size_t)WQE_MLX5_CQE_SIZE ? WQE_MLX5_CQE_SIZE : -1;
}

/* WQE_OP_NOP for an opcode that is not mlx5's own. */
WQE_INLINE enum wqe_op wqe_mlx5_own_op(uint32_t opcode)
{
	switch (opcode) {
	case WQE_MLX5_OPCODE_UMR:
		return WQE_OP_REG_MR;
	case WQE_MLX5_OPCODE_MULTI_PACKET:
		return WQE_OP_SEND_MULTI;
	case WQE_MLX5_OPCODE_WAIT:
		return WQE_OP_WAIT;
	case WQE_MLX5_OPCODE_SEND_ENABLE:
		return WQE_OP_SEND_ENABLE;
	case WQE_MLX5_OPCODE_DUMP:
		return WQE_OP_DUMP;
	case WQE_MLX5_OPCODE_MMO:
		return WQE_OP_COPY;
	case WQE_MLX5_OPCODE_SET_PSV:
		return WQE_OP_SET_PSV;
	case WQE_MLX5_OPCODE_TAG_MATCHING:
		return WQE_OP_TAG_SYNC;
	default:
		return WQE_OP_NOP;
	}
}

WQE_INLINE enum wqe_op wqe_mlx5_op(uint32_t opcode)
{
	const enum wqe_op op = wqe_common_op(opcode);

	return WQE_LIKELY(op != WQE_OP_NOP) ? op : wqe_mlx5_own_op(opcode);
}

/* What every CQE tells. */
WQE_INLINE void wqe_mlx5_cqe_start(const uint8_t *cqe, struct wqe_completion *done)
{
	done->qpn = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_QPN);
	done->wqe_index = (uint16_t)wqe_get(cqe, WQE_MLX5_CQE_WQE_INDEX);
	done->user_index = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_USER_INDEX);
}

WQE_INLINE void wqe_mlx5_cqe_send(const uint8_t *cqe, struct wqe_completion *done)
{
	const uint32_t opcode = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_WQE_OPCODE);

	wqe_mlx5_cqe_start(cqe, done);
	done->timestamp = wqe_get(cqe, WQE_MLX5_CQE_TIMESTAMP);
	/* Those up to TSO bring no bytes back. */
	if (WQE_LIKELY(opcode - WQE_OPCODE_SEND_INVAL < WQE_OPCODE_TSO)) {
		done->op = wqe_common_op(opcode);
		return;
	}
	done->op = wqe_mlx5_op(opcode);
	if (wqe_op_in(done->op, WQE_OPS_PLAIN_ATOMIC))
		done->byte_len = 8;
	else if (wqe_op_in(done->op, WQE_OP_BIT(READ) | WQE_OPS_MASKED_ATOMIC))
		done->byte_len = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_BYTE_COUNT);
}

WQE_INLINE void wqe_mlx5_cqe_recv(const uint8_t *cqe, struct wqe_completion *done)
{
	const uint32_t opcode = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_OPCODE);
	uint32_t flags = WQE_COMPLETION_RECV |
			 (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_SOLICITED) * WQE_COMPLETION_SOLICITED;

	wqe_mlx5_cqe_start(cqe, done);
	done->timestamp = wqe_get(cqe, WQE_MLX5_CQE_TIMESTAMP);
	done->op = wqe_received_op(opcode - WQE_MLX5_CQE_RESP_WRITE_IMM);
	done->byte_len = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_BYTE_COUNT);
	done->imm = (uint32_t)(opcode == WQE_MLX5_CQE_RESP_SEND ?
				       wqe_get(cqe, WQE_MLX5_CQE_PKEY_INDEX) :
				       wqe_get(cqe, WQE_MLX5_CQE_IMM));
	done->slid = (uint16_t)wqe_get(cqe, WQE_MLX5_CQE_SLID);
	done->path_bits = (uint8_t)wqe_get(cqe, WQE_MLX5_CQE_PATH_BITS);
	done->src_qpn = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_SRC_QPN);
	done->sl = (uint8_t)wqe_get(cqe, WQE_MLX5_CQE_SL);
	done->is_frame = wqe_get(cqe, WQE_MLX5_CQE_L2_OK);
	if (wqe_get(cqe, WQE_MLX5_CQE_GRH))
		flags |= WQE_COMPLETION_GRH;
	if (wqe_get(cqe, WQE_MLX5_CQE_L3_OK) && wqe_get(cqe, WQE_MLX5_CQE_L4_OK))
		flags |= WQE_COMPLETION_CSUM_OK;
	if (WQE_UNLIKELY(wqe_get(cqe, WQE_MLX5_CQE_VLAN_STRIPPED))) {
		flags |= WQE_COMPLETION_VLAN;
		done->vlan_tag = (uint16_t)wqe_get(cqe, WQE_MLX5_CQE_VLAN_TAG);
	}
	done->flags = flags;
}

WQE_INLINE void wqe_mlx5_cqe_error(const uint8_t *cqe, uint32_t opcode, struct wqe_completion *done)
{
	done->op = WQE_OP_NOP;
	if (opcode != WQE_MLX5_CQE_REQ_ERR && opcode != WQE_MLX5_CQE_RESP_ERR) {
		done->status = WQE_STATUS_GENERAL;
		done->flags = WQE_COMPLETION_OTHER;
		return;
	}
	done->syndrome = (uint8_t)wqe_get(cqe, WQE_MLX5_CQE_SYNDROME);
	done->vendor_err = (uint8_t)wqe_get(cqe, WQE_MLX5_CQE_VENDOR_ERR);
	done->status = wqe_status_from_syndrome(done->syndrome);
	if (opcode == WQE_MLX5_CQE_RESP_ERR)
		done->flags = WQE_COMPLETION_RECV;
	else
		done->op = wqe_mlx5_op((uint32_t)wqe_get(cqe, WQE_MLX5_CQE_WQE_OPCODE));
}

/* `doubled` says that the 64 bytes before the CQE belong to its entry. */
WQE_INLINE void wqe_mlx5_cqe_payload(const uint8_t *cqe, uint32_t format, bool doubled,
				     struct wqe_completion *done)
{
	if (format == WQE_MLX5_FORMAT_PAYLOAD_32) {
		done->payload = cqe;
		done->payload_length = wqe_min(done->byte_len, WQE_MLX5_CQE_SIZE / 2);
	} else if (doubled) {
		done->payload = cqe - WQE_MLX5_CQE_SIZE;
		done->payload_length = wqe_min(done->byte_len, WQE_MLX5_CQE_SIZE);
	}
}

/* Whether the CQE is a send's success with no payload in it: opcode and format are both 0. */
WQE_INLINE bool wqe_mlx5_cqe_is_plain_send(const uint8_t *cqe)
{
	return (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_OP_OWN) < wqe_bits32(WQE_MLX5_CQE_FORMAT, 1);
}

/* Likewise for a receive's. */
WQE_INLINE bool wqe_mlx5_cqe_is_plain_recv(const uint8_t *cqe)
{
	const uint32_t format = WQE_FIELD_MASK32(WQE_MLX5_CQE_FORMAT);
	const uint32_t after_first = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_OP_OWN) -
				     wqe_bits32(WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_RESP_WRITE_IMM);

	/* Receives have four opcodes in a row. */
	return !(after_first & (format | ~(wqe_bits32(WQE_MLX5_CQE_OPCODE, 4) - 1)));
}

/* Reads any CQE. `doubled` says that the 64 bytes before it belong to its entry. */
WQE_OUTLINE int wqe_mlx5_cqe_read(const uint8_t *cqe, bool doubled, struct wqe_completion *done)
{
	const uint32_t opcode = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_OPCODE),
		       format = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_FORMAT);

	if (format == WQE_MLX5_FORMAT_COMPRESSED)
		return WQE_ERR_COMPRESSED;
	wqe_completion_clear(done);
	if (opcode > WQE_MLX5_CQE_RESP_SEND_INV) {
		wqe_mlx5_cqe_start(cqe, done);
		wqe_mlx5_cqe_error(cqe, opcode, done);
		return 0;
	}
	if (opcode == WQE_MLX5_CQE_REQ)
		wqe_mlx5_cqe_send(cqe, done);
	else
		wqe_mlx5_cqe_recv(cqe, done);
	if (format != WQE_MLX5_FORMAT_PLAIN)
		wqe_mlx5_cqe_payload(cqe, format, doubled, done);
	return 0;
}

#endif
