/* SPDX-License-Identifier: MIT */
/*
 * A message: the arguments of the one function in each family that checks and encodes a SEND, a
 * WRITE, a READ or an atomic. A typed post fills it from its parameters, and wqe_F_post() from a
 * request. It never leaves the function that it is made in, so it lives in registers, and whatever
 * is constant in it folds.
 *
 * A post runs that function with `usual` set, and only if that fails once more without. The first
 * run gives up, having changed nothing, at whatever is rare: an empty entry, a WQE that wraps, any
 * error. So the compiler makes straight-line code of it, and puts the second run out of the way.
 */
#ifndef WQE_INTERNAL_SEND_MESSAGE_H
#define WQE_INTERNAL_SEND_MESSAGE_H

#include "../../payload.h"
#include "../op.h"

/* What stands between the control segment and the operation. */
enum wqe_transport {
	WQE_TRANSPORT_CONNECTED,
	WQE_TRANSPORT_XRC,
	WQE_TRANSPORT_UD,
	WQE_TRANSPORT_DC,
	WQE_TRANSPORT_RAW,
	WQE_TRANSPORT_MLX,
};

/* The exported typed posts can know nothing of their payloads, so there they share one body. */
#ifndef WQE_TYPED_POST
#define WQE_TYPED_POST WQE_INLINE
#endif

/* What a step returns in place of 0 or an error when a message is not usual. */
enum { WQE_UNUSUAL = 1 };

struct wqe_message {
	bool usual;
	enum wqe_op op;
	enum wqe_transport transport;
	uint32_t flags;
	uint64_t id;
	const struct wqe_piece *pieces;
	const struct wqe_sge *sg;
	uint32_t num_pieces;
	uint32_t num_sge;
	uint32_t imm; /* or the key to invalidate; 0 if the operation has neither */

	/* Each is read only by the operations or the transport that it belongs to. */
	uint32_t srqn;
	const struct wqe_remote *remote;
	const struct wqe_atomic *atomic;
	const struct wqe_ud *ud;
	const struct wqe_dc *dc;
	const struct wqe_eth *eth;     /* may be NULL */
	const struct wqe_extra *extra; /* NULL unless a flag or the operation asks for it */

	int stray; /* the error for a destination of another kind in the request, or 0 */

	/* What wqe_check_payload() finds */
	uint32_t inlined; /* bytes in the pieces */
	uint32_t length;  /* bytes in the pieces and the gather entries */
	uint32_t entries; /* gather entries that are not empty */
};

/* Runs `step` for each i below m->num_sge. A usual message's first four get straight-line code. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `step` is a statement */
#define WQE_FOR_EACH_ENTRY(m, i, step)                             \
	do {                                                       \
		const uint32_t unrolled = (m)->usual ? 4 : 0;      \
                                                                   \
		WQE_UNROLL                                         \
		for (uint32_t i = 0; i < unrolled; i++) {          \
			if (i == (m)->num_sge)                     \
				break;                             \
			step;                                      \
		}                                                  \
		for (uint32_t i = unrolled; i < (m)->num_sge; i++) \
			step;                                      \
	} while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The start of every typed post: a message on a connected QP. It points into *payload. */
WQE_INLINE struct wqe_message wqe_message_start(enum wqe_op op, const struct wqe_payload *payload,
						uint64_t id, uint32_t flags)
{
	struct wqe_message m;

	m.usual = false;
	m.stray = 0;
	m.op = op;
	m.transport = WQE_TRANSPORT_CONNECTED;
	m.flags = flags;
	m.id = id;
	m.pieces = &payload->piece;
	m.sg = payload->has_list ? payload->list : &payload->buffer;
	m.num_pieces = payload->has_piece;
	/* The second arm shows GCC, for a payload that it cannot see, that `buffer` is no array. */
	m.num_sge = payload->has_list ? payload->num_sge : payload->num_sge != 0;
	m.imm = m.srqn = m.inlined = m.length = m.entries = 0;
	m.remote = NULL;
	m.atomic = NULL;
	m.ud = NULL;
	m.dc = NULL;
	m.eth = NULL;
	m.extra = NULL;
	return m;
}

WQE_INLINE void wqe_message_to_ud(struct wqe_message *m, const struct wqe_ud *ud)
{
	m->transport = WQE_TRANSPORT_UD;
	m->ud = ud;
}

WQE_INLINE void wqe_message_to_dc(struct wqe_message *m, const struct wqe_dc *dc)
{
	m->transport = WQE_TRANSPORT_DC;
	m->dc = dc;
}

/* The bytes of the remote address and atomic segments. */
WQE_INLINE uint32_t wqe_remote_size(const struct wqe_message *m)
{
	if (!WQE_IS_REMOTE(m->op))
		return 0;
	if (!WQE_IS_ATOMIC(m->op))
		return WQE_UNIT;
	return m->op == WQE_OP_MASKED_CMP_SWAP && wqe_atomic_size(m->atomic) == 8 ? 3 * WQE_UNIT :
										    2 * WQE_UNIT;
}

#endif
