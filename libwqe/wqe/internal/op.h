/* SPDX-License-Identifier: MIT */
/* What each operation is made of, where it is legal, and its opcode. */
#ifndef WQE_INTERNAL_OP_H
#define WQE_INTERNAL_OP_H

#include "../layout.h"
#include "../wr.h"

#define WQE_OP_BIT(name) (1 << WQE_OP_##name)

/* Sets of operations */
enum {
	WQE_OPS_DATAGRAM = WQE_OP_BIT(SEND) | WQE_OP_BIT(SEND_IMM),
	WQE_OPS_WRITE = WQE_OP_BIT(WRITE) | WQE_OP_BIT(WRITE_IMM),
	WQE_OPS_PLAIN_ATOMIC = WQE_OP_BIT(CMP_SWAP) | WQE_OP_BIT(FETCH_ADD),
	WQE_OPS_MASKED_ATOMIC = WQE_OP_BIT(MASKED_CMP_SWAP) | WQE_OP_BIT(MASKED_FETCH_ADD),
	WQE_OPS_ATOMIC = WQE_OPS_PLAIN_ATOMIC | WQE_OPS_MASKED_ATOMIC,
	WQE_OPS_REMOTE = WQE_OPS_WRITE | WQE_OP_BIT(READ) | WQE_OPS_ATOMIC,
	WQE_OPS_KEY = WQE_OP_BIT(LOCAL_INV) | WQE_OP_BIT(BIND_MW) | WQE_OP_BIT(REG_MR),
	WQE_OPS_LOCAL = WQE_OPS_KEY | WQE_OP_BIT(NOP),

	WQE_OPS_UC = WQE_OPS_DATAGRAM | WQE_OPS_WRITE | WQE_OPS_LOCAL,
	WQE_OPS_RC = WQE_OPS_UC | WQE_OP_BIT(SEND_INV) | WQE_OPS_REMOTE,

	/* mlx5's own */
	WQE_OPS_WAIT = WQE_OP_BIT(WAIT) | WQE_OP_BIT(WAIT_TIME) | WQE_OP_BIT(SEND_ENABLE),
	WQE_OPS_CONFIGURE = WQE_OP_BIT(CONFIGURE_KEY) | WQE_OP_BIT(UPDATE_KEY) |
			    WQE_OP_BIT(REVOKE_KEY) | WQE_OP_BIT(SET_PSV),
	WQE_OPS_TAG = WQE_OP_BIT(TAG_ADD) | WQE_OP_BIT(TAG_REMOVE) | WQE_OP_BIT(TAG_SYNC),

	/* Of those that send nothing: which read wr->extra, and which take a gather entry */
	WQE_OPS_EXTRA = WQE_OPS_WAIT | WQE_OP_BIT(COPY) | WQE_OPS_CONFIGURE | WQE_OPS_TAG,
	WQE_OPS_ONE_ENTRY = WQE_OP_BIT(DUMP) | WQE_OP_BIT(COPY) | WQE_OP_BIT(TAG_ADD),

	/* They neither depend on the WQE before them nor affect the next */
	WQE_OPS_STATELESS = WQE_OP_BIT(NOP) | WQE_OPS_WAIT | WQE_OP_BIT(DUMP) | WQE_OP_BIT(COPY),
};

/* Only the operations before this can be usual: SENDs, WRITEs, READs and atomics. */
enum { WQE_USUAL_OPS = WQE_OP_MASKED_FETCH_ADD + 1 };

WQE_INLINE bool wqe_op_in(enum wqe_op op, uint32_t set)
{
	return set >> op & 1;
}

/* For any value of `op`. */
WQE_INLINE bool wqe_op_sends(enum wqe_op op)
{
	return (uint32_t)op < WQE_USUAL_OPS || op == WQE_OP_TSO || op == WQE_OP_SEND_MULTI;
}

/* For SENDs, WRITEs, READs and atomics, which come in that order: the compiler can fold a range. */
#define WQE_IS_REMOTE(op) ((op) >= WQE_OP_WRITE && (op) <= WQE_OP_MASKED_FETCH_ADD)
#define WQE_IS_ATOMIC(op) ((op) >= WQE_OP_CMP_SWAP && (op) <= WQE_OP_MASKED_FETCH_ADD)
#define WQE_IS_MASKED(op) ((op) >= WQE_OP_MASKED_CMP_SWAP && (op) <= WQE_OP_MASKED_FETCH_ADD)

/* Of the operations whose opcode is the same in both families; that of a NOP for any other. */
WQE_INLINE uint8_t wqe_common_opcode(enum wqe_op op)
{
	/* In the order of enum wqe_op */
	static const uint8_t opcodes[WQE_OP_COUNT] = {
		WQE_OPCODE_SEND,
		WQE_OPCODE_SEND_IMM,
		WQE_OPCODE_SEND_INVAL,
		WQE_OPCODE_RDMA_WRITE,
		WQE_OPCODE_RDMA_WRITE_IMM,
		WQE_OPCODE_RDMA_READ,
		WQE_OPCODE_ATOMIC_CS,
		WQE_OPCODE_ATOMIC_FA,
		WQE_OPCODE_MASKED_ATOMIC_CS,
		WQE_OPCODE_MASKED_ATOMIC_FA,
		WQE_OPCODE_NOP, /* the three on keys differ between the families */
		WQE_OPCODE_NOP,
		WQE_OPCODE_NOP,
		WQE_OPCODE_TSO,
	};

	return opcodes[op];
}

/* The other way round; WQE_OP_NOP for an opcode that the families do not share. */
WQE_INLINE enum wqe_op wqe_common_op(uint32_t opcode)
{
	switch (opcode) {
	case WQE_OPCODE_SEND:
		return WQE_OP_SEND;
	case WQE_OPCODE_SEND_IMM:
		return WQE_OP_SEND_IMM;
	case WQE_OPCODE_SEND_INVAL:
		return WQE_OP_SEND_INV;
	case WQE_OPCODE_RDMA_WRITE:
		return WQE_OP_WRITE;
	case WQE_OPCODE_RDMA_WRITE_IMM:
		return WQE_OP_WRITE_IMM;
	case WQE_OPCODE_RDMA_READ:
		return WQE_OP_READ;
	case WQE_OPCODE_ATOMIC_CS:
		return WQE_OP_CMP_SWAP;
	case WQE_OPCODE_ATOMIC_FA:
		return WQE_OP_FETCH_ADD;
	case WQE_OPCODE_MASKED_ATOMIC_CS:
		return WQE_OP_MASKED_CMP_SWAP;
	case WQE_OPCODE_MASKED_ATOMIC_FA:
		return WQE_OP_MASKED_FETCH_ADD;
	case WQE_OPCODE_TSO:
		return WQE_OP_TSO;
	default:
		return WQE_OP_NOP;
	}
}

/* The sender's operation, from a WQE_RECV_OPCODE_*. */
WQE_INLINE enum wqe_op wqe_received_op(uint32_t opcode)
{
	static const uint8_t ops[] = { WQE_OP_WRITE_IMM, WQE_OP_SEND, WQE_OP_SEND_IMM,
				       WQE_OP_SEND_INV };

	return (enum wqe_op)ops[opcode % sizeof(ops)];
}

/* What an atomic operation takes from its operands: the size, and the two values of its segment. */

WQE_INLINE uint32_t wqe_atomic_size(const struct wqe_atomic *atomic)
{
	return atomic->size ? atomic->size : 8;
}

WQE_INLINE uint64_t wqe_atomic_swap_add(enum wqe_op op, const struct wqe_atomic *atomic)
{
	return op == WQE_OP_FETCH_ADD || op == WQE_OP_MASKED_FETCH_ADD ? atomic->add : atomic->swap;
}

WQE_INLINE uint64_t wqe_atomic_compare(enum wqe_op op, const struct wqe_atomic *atomic)
{
	if (op == WQE_OP_FETCH_ADD)
		return 0;
	return op == WQE_OP_MASKED_FETCH_ADD ? atomic->boundary : atomic->compare;
}

#endif
