/* SPDX-License-Identifier: MIT */
/* Reading a struct wqe_wr as a message, and refusing the members that a message has no place for.
 */
#ifndef WQE_INTERNAL_SEND_REQUEST_H
#define WQE_INTERNAL_SEND_REQUEST_H

#include "check.h"

/*
 * Whether the compiler can see the request, as it does a compound literal. The post is then
 * inlined, and all but one of its cases fold away; otherwise the same source is called out of
 * line. Nothing else in libwqe asks the compiler what it knows.
 */
#define WQE_IS_LITERAL(wr) WQE_IS_CONSTANT((wr)->reserved[0] | (wr)->reserved[1])

/* `op` and `transport` are passed apart so that a caller who knows them can make them constants. */
WQE_INLINE struct wqe_message wqe_message_of(const struct wqe_wr *wr, enum wqe_op op,
					     enum wqe_transport transport)
{
	struct wqe_message m;

	m.usual = false;
	m.stray = 0;
	m.op = op;
	m.transport = transport;
	m.flags = wr->flags;
	m.id = wr->id;
	m.pieces = wr->pieces;
	m.sg = wr->sg;
	m.num_pieces = wr->num_pieces;
	m.num_sge = wr->num_sge;
	m.imm = m.inlined = m.length = m.entries = 0;
	if (op == WQE_OP_SEND_IMM || op == WQE_OP_WRITE_IMM)
		m.imm = wr->imm;
	else if (op == WQE_OP_SEND_INV)
		m.imm = wr->invalidate_rkey;
	m.srqn = wr->srqn;
	m.remote = &wr->remote;
	m.atomic = &wr->atomic;
	m.ud = &wr->ud;
	m.dc = &wr->dc;
	m.eth = &wr->eth;
	m.extra = NULL;
	return m;
}

/* SENDs, WRITEs, READs and atomics come first in enum wqe_op. */
WQE_INLINE bool wqe_is_message(enum wqe_op op)
{
	return (uint32_t)op < WQE_USUAL_OPS;
}

/* Whether the request has exactly so many pieces and gather entries, in one comparison. */
WQE_INLINE bool wqe_has_lists(const struct wqe_wr *wr, uint32_t pieces, uint32_t entries)
{
	return (wr->num_pieces | (uint64_t)wr->num_sge << 32) == (pieces | (uint64_t)entries << 32);
}

/* The same for a caller that has counted the lists, and so can make their lengths constants too. */
WQE_INLINE struct wqe_message wqe_message_with(const struct wqe_wr *wr, enum wqe_op op,
					       enum wqe_transport transport, uint32_t pieces,
					       uint32_t entries)
{
	struct wqe_message m = wqe_message_of(wr, op, transport);

	m.num_pieces = pieces;
	m.num_sge = entries;
	return m;
}

/* The operation of a request that is known to be one from `first` to `last`. */
WQE_INLINE enum wqe_op wqe_op_between(const struct wqe_wr *wr, enum wqe_op first, enum wqe_op last)
{
	const enum wqe_op op = wr->op;

	WQE_ASSUME(op >= first && op <= last);
	return op;
}

/* Of a request that is known to be a WRITE or a READ, which differ only in their opcodes. */
WQE_INLINE enum wqe_op wqe_write_or_read(const struct wqe_wr *wr)
{
	return wr->op == WQE_OP_READ ? WQE_OP_READ : WQE_OP_WRITE;
}

/*
 * Refuses reserved room that is in use, unless a flag says that it holds wr->extra. Notes in
 * m->stray a destination that the transport cannot use, which would otherwise be dropped without a
 * word.
 */
WQE_INLINE int wqe_check_request(const struct wqe_wr *wr, struct wqe_message *m)
{
	const bool is_ud = m->transport == WQE_TRANSPORT_UD,
		   is_dc = m->transport == WQE_TRANSPORT_DC;
	const uint64_t reserved = wr->reserved[0] | wr->reserved[1];
	const uint64_t pointers = (is_ud ? 0 : (uintptr_t)wr->ud.av) |
				  (is_dc ? 0 : (uintptr_t)wr->dc.av) |
				  (m->transport == WQE_TRANSPORT_MLX ? 0 : (uintptr_t)wr->mlx);
	const uint32_t srqn = m->transport == WQE_TRANSPORT_XRC ? 0 : wr->srqn;
	const uint32_t numbers = (is_ud ? 0 : wr->ud.qpn) | (is_dc ? 0 : wr->dc.dctn);

	if (WQE_LIKELY(!(reserved | pointers | (srqn | numbers))))
		return 0;
	if (m->usual)
		return WQE_UNUSUAL;
	if (m->flags & WQE_EXTRA_FLAGS)
		m->extra = wr->extra;
	else if (reserved)
		return WQE_ERR_RESERVED;
	if (pointers || srqn || numbers > WQE_MAX_QPN)
		m->stray = pointers || srqn ? WQE_ERR_BAD_ADDRESS : WQE_ERR_RANGE;
	return 0;
}

/*
 * All that both families demand of an operation that sends nothing, and so has no destination.
 * Fills *m.
 */
WQE_INLINE int wqe_read_local(const struct wqe_sq *sq, const struct wqe_wr *wr,
			      struct wqe_message *m)
{
	const bool has_extra = (uint32_t)wr->op < WQE_OP_COUNT && wqe_op_in(wr->op, WQE_OPS_EXTRA);
	int err = !has_extra && wr->reserved[0] | wr->reserved[1] ? WQE_ERR_RESERVED :
								    wqe_check_op(sq, wr->op);

	*m = wqe_message_of(wr, wr->op, sq->transport);
	if (!err)
		err = wqe_check_flags(sq, m);
	if (err)
		return err;
	if (m->num_pieces)
		return WQE_ERR_BAD_INLINE;
	if (m->num_sge > wqe_op_in(m->op, WQE_OPS_ONE_ENTRY))
		return WQE_ERR_TOO_MANY_SGE;
	if ((m->num_sge && !m->sg) || (has_extra && !wr->extra))
		return WQE_ERR_INVALID;
	m->extra = wr->extra;
	m->length = m->num_sge ? m->sg->length : 0;
	m->imm = m->op == WQE_OP_DUMP ? wr->imm : 0;
	return m->transport == WQE_TRANSPORT_XRC && m->srqn > WQE_MAX_QPN ? WQE_ERR_RANGE : 0;
}

/* All that both families demand of a request that sends something. Fills *m. */
WQE_INLINE int wqe_read_request(const struct wqe_sq *sq, const struct wqe_wr *wr,
				struct wqe_message *m)
{
	int err;

	*m = wqe_message_of(wr, wr->op, sq->transport);
	err = wqe_check_request(wr, m);
	if (!err)
		err = wqe_check_message(sq, m);
	return err ? wqe_refusal(sq, m->op, err) : 0;
}

#endif
