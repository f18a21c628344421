/* SPDX-License-Identifier: MIT */
/*
 * The refusals that both families make of a send. All of them come before the first store, so a
 * refused request changes nothing.
 */
#ifndef WQE_INTERNAL_SEND_CHECK_H
#define WQE_INTERNAL_SEND_CHECK_H

#include "sq.h"

enum {
	/* They have the values of mlx5's control segment, which saves translating them. */
	WQE_PLAIN_FLAGS = WQE_SOLICITED | WQE_SIGNALED | WQE_FENCE,
	WQE_MODE_FLAGS = WQE_RAISE_EVENT | WQE_FIRST_ERROR | WQE_FENCE_STRONG | WQE_FENCE_SMALL |
			 WQE_FENCE_READS,
	WQE_VLAN_FLAGS = WQE_VLAN | WQE_VLAN_8021AD,
	WQE_KNOWN_FLAGS = WQE_PLAIN_FLAGS | WQE_VLAN_FLAGS | (int)WQE_CSUM,
	WQE_CSUM_FLAGS =
		WQE_CSUM | WQE_CSUM_L3 | WQE_CSUM_L4 | WQE_CSUM_INNER_L3 | WQE_CSUM_INNER_L4,
	WQE_EXTRA_FLAGS = WQE_PARSER | WQE_METADATA | WQE_INTERLEAVED,
	/* Only raw Ethernet has these, and its family checks them. None of them is usual. */
	WQE_RARE_FLAGS = (WQE_CSUM_FLAGS & ~WQE_CSUM) | WQE_EXTRA_FLAGS | (int)WQE_FIRST_ERROR,
	WQE_RIGHTS = WQE_ACCESS_LOCAL_WRITE | WQE_ACCESS_REMOTE_WRITE | WQE_ACCESS_REMOTE_READ |
		     WQE_ACCESS_ATOMIC,
	WQE_MAX_READ_SGE = 30, /* a READ's WQE may have 512 bytes */
	WQE_MAC_SIZE = 6,
	WQE_ETH_HEADER_SIZE = 14,
	WQE_VLAN_TAG_SIZE = 4,
	WQE_TAGGED_HEADER_SIZE = 18,
};

WQE_INLINE int wqe_check_op(const struct wqe_sq *sq, enum wqe_op op)
{
	if ((uint32_t)op >= WQE_OP_COUNT || !wqe_op_in(op, sq->ops))
		return WQE_ERR_BAD_OPCODE;
	if (wqe_op_in(op, WQE_OPS_PLAIN_ATOMIC) && !(sq->caps & WQE_CAP_ATOMICS))
		return WQE_ERR_NO_ATOMICS;
	if (WQE_IS_MASKED(op) && !(sq->caps & WQE_CAP_MASKED_ATOMICS))
		return WQE_ERR_NO_ATOMICS;
	return 0;
}

/*
 * The error to report for a request in which a check found `err`, or 0. An operation that the queue
 * lacks comes first, since it explains whatever else seems wrong.
 */
WQE_COLD int wqe_refusal(const struct wqe_sq *sq, enum wqe_op op, int err)
{
	const int op_err = wqe_check_op(sq, op);

	return err && op_err && err != WQE_ERR_RESERVED ? op_err : err;
}

WQE_INLINE int wqe_check_flags(const struct wqe_sq *sq, const struct wqe_message *m)
{
	const uint32_t flags = m->flags;
	const uint32_t rare = !m->usual && m->transport == WQE_TRANSPORT_RAW ? WQE_RARE_FLAGS : 0;
	const uint32_t known =
		wqe_op_sends(m->op) ? WQE_KNOWN_FLAGS | rare : (uint32_t)WQE_PLAIN_FLAGS;

	if (WQE_LIKELY(!(flags & ~(uint32_t)WQE_PLAIN_FLAGS)))
		return 0;
	if (m->usual && m->transport != WQE_TRANSPORT_RAW)
		return WQE_UNUSUAL;
	if (flags & ~(known | (m->usual ? 0 : sq->mode_flags)))
		return WQE_ERR_BAD_FLAGS;
	if (flags & WQE_CSUM && !(sq->caps & WQE_CAP_CSUM))
		return WQE_ERR_NO_CSUM;
	if (flags & WQE_VLAN_FLAGS && (sq->transport != WQE_TRANSPORT_RAW || !(flags & WQE_VLAN)))
		return WQE_ERR_BAD_FLAGS;
	return 0;
}

/* Of a message that has passed wqe_check_flags(). */
WQE_INLINE bool wqe_has_csum(const struct wqe_message *m)
{
	return (!m->usual || m->transport == WQE_TRANSPORT_RAW) && m->flags & WQE_CSUM;
}

/* Likewise. */
WQE_INLINE bool wqe_has_rare_flags(const struct wqe_message *m)
{
	return !m->usual && m->transport == WQE_TRANSPORT_RAW && m->flags & WQE_RARE_FLAGS;
}

WQE_INLINE bool wqe_has_too_many_entries(const struct wqe_sq *sq, const struct wqe_message *m)
{
	return m->num_sge > sq->max_sge || (m->op == WQE_OP_READ && m->num_sge > WQE_MAX_READ_SGE);
}

/* Sets m->inlined. */
WQE_INLINE int wqe_check_pieces(const struct wqe_sq *sq, struct wqe_message *m)
{
	/* A frame's header does not count against max_inline. */
	const size_t longest =
		m->transport == WQE_TRANSPORT_RAW ? (uint32_t)WQE_MAX_SIZE : sq->max_inline;
	size_t length = 0;

	for (uint32_t i = 0; i < m->num_pieces; i++) {
		const struct wqe_piece *piece = &m->pieces[i];

		if (m->usual && WQE_UNLIKELY(piece->length - 1 >= longest))
			return WQE_UNUSUAL;
		WQE_ASSUME(!m->usual || piece->length - 1 < WQE_MAX_SIZE);
		if (WQE_UNLIKELY(piece->length > WQE_MAX_SIZE - length))
			return WQE_ERR_INLINE_TOO_LARGE;
		if (WQE_UNLIKELY(!piece->data) && piece->length)
			return WQE_ERR_INVALID;
		length += piece->length;
	}
	m->inlined = (uint32_t)length;
	return 0;
}

/* Of the bytes for inline segments. One usual piece has had this check in wqe_check_pieces(). */
WQE_INLINE int wqe_check_inlined(const struct wqe_sq *sq, const struct wqe_message *m,
				 uint32_t inlined)
{
	if (!inlined || (m->usual && m->num_pieces == 1 && m->transport != WQE_TRANSPORT_RAW))
		return 0;
	return WQE_UNLIKELY(inlined > sq->max_inline) ? WQE_ERR_INLINE_TOO_LARGE : 0;
}

/*
 * Counts an empty entry as 4 GiB. So one comparison stops it, an entry or a message that is too
 * long, an operation that this queue lacks, and a post for another transport.
 */
WQE_INLINE int wqe_check_longest(const struct wqe_sq *sq, struct wqe_message *m)
{
	uint64_t length = (uint64_t)m->inlined + m->num_sge;

	/* Or GCC warns that the unrolled steps, which the count skips, read past a short list. */
	if (m->num_sge > 1)
		WQE_HIDE_ORIGIN(m->sg);
	WQE_FOR_EACH_ENTRY(m, i, length += m->sg[i].length - 1);
	m->length = (uint32_t)length;
	/* An empty message is legal wherever a byte is. */
	return WQE_LIKELY(length - (length != 0) < sq->longest[m->transport][m->op]) ? 0 :
										       WQE_UNUSUAL;
}

/* Tells apart all that sq->longest stops. An empty entry is legal. */
WQE_INLINE int wqe_check_each_limit(const struct wqe_sq *sq, struct wqe_message *m)
{
	uint64_t length = m->inlined;

	if (wqe_check_op(sq, m->op))
		return WQE_ERR_BAD_OPCODE;
	if (wqe_has_too_many_entries(sq, m))
		return WQE_ERR_TOO_MANY_SGE;
	for (uint32_t i = 0; i < m->num_sge; i++) {
		if (!wqe_fits(WQE_DATA_BYTE_COUNT, m->sg[i].length))
			return WQE_ERR_RANGE;
		length += m->sg[i].length;
		m->entries -= !m->sg[i].length;
	}
	if (length > sq->max_message)
		return WQE_ERR_MESSAGE_TOO_LARGE;
	m->length = (uint32_t)length;
	return m->transport == sq->transport ? 0 : WQE_ERR_BAD_ADDRESS;
}

/* The operation, its flags and its payload. Sets m->inlined, m->length and m->entries. */
WQE_INLINE int wqe_check_payload(const struct wqe_sq *sq, struct wqe_message *m)
{
	int err = wqe_check_flags(sq, m);

	if (WQE_UNLIKELY(err))
		return err;
	if (WQE_UNLIKELY(m->num_pieces && m->op > WQE_OP_WRITE_IMM && m->op != WQE_OP_SEND_MULTI))
		return WQE_ERR_BAD_INLINE;
	if (WQE_UNLIKELY(m->num_sge > 1 && wqe_has_too_many_entries(sq, m)))
		return WQE_ERR_TOO_MANY_SGE;
	if (WQE_UNLIKELY((m->num_pieces && !m->pieces) || (m->num_sge && !m->sg)))
		return WQE_ERR_INVALID;
	err = wqe_check_pieces(sq, m);
	if (WQE_UNLIKELY(err))
		return err;
	m->entries = m->num_sge;
	return m->usual ? wqe_check_longest(sq, m) : wqe_check_each_limit(sq, m);
}

/* The address vector of a UD or DC message; NULL for any other. */
WQE_INLINE const struct wqe_av *wqe_message_av(const struct wqe_message *m)
{
	if (m->transport == WQE_TRANSPORT_UD)
		return m->ud->av;
	return m->transport == WQE_TRANSPORT_DC ? m->dc->av : NULL;
}

WQE_INLINE int wqe_check_destination(const struct wqe_message *m)
{
	uint32_t number = m->transport == WQE_TRANSPORT_XRC ? m->srqn : 0;

	if (m->transport == WQE_TRANSPORT_UD || m->transport == WQE_TRANSPORT_DC) {
		if (WQE_UNLIKELY(!wqe_message_av(m)))
			return WQE_ERR_BAD_ADDRESS;
		number = m->transport == WQE_TRANSPORT_UD ? m->ud->qpn : m->dc->dctn;
	} else if (m->transport == WQE_TRANSPORT_MLX) {
		number = m->ud->qpn;
	}
	return WQE_UNLIKELY(number > WQE_MAX_QPN) ? WQE_ERR_RANGE : 0;
}

WQE_INLINE int wqe_check_atomic(const struct wqe_message *m)
{
	const struct wqe_atomic *atomic = m->atomic;
	const uint32_t size = WQE_IS_MASKED(m->op) && atomic->size == 4 ? 4 : 8;
	uint64_t operands = wqe_atomic_swap_add(m->op, atomic) | wqe_atomic_compare(m->op, atomic);

	if (WQE_UNLIKELY(atomic->size & ~size) ||
	    WQE_UNLIKELY(m->num_sge != 1 || m->length != size))
		return WQE_ERR_BAD_ATOMIC;
	if (WQE_UNLIKELY(m->remote->addr & (size - 1)))
		return WQE_ERR_MISALIGNED;
	if (m->op == WQE_OP_MASKED_CMP_SWAP)
		operands |= atomic->swap_mask | atomic->compare_mask;
	return size == 4 && operands >> 32 ? WQE_ERR_RANGE : 0;
}

/* All that both families demand of a message. */
WQE_INLINE int wqe_check_message(const struct wqe_sq *sq, struct wqe_message *m)
{
	int err = wqe_check_payload(sq, m);

	if (WQE_LIKELY(!err))
		err = m->stray ? m->stray : wqe_check_destination(m);
	if (WQE_LIKELY(!err) && WQE_IS_ATOMIC(m->op))
		err = wqe_check_atomic(m);
	return err;
}

/* For WQEs that the caller makes: `size` bytes, in whole units. */
WQE_INLINE int wqe_check_size(const struct wqe_sq *sq, size_t size)
{
	if (!size || size % WQE_UNIT)
		return WQE_ERR_MALFORMED;
	return size > sq->max_wqe_size ? WQE_ERR_WQE_TOO_LARGE : 0;
}

WQE_INLINE int wqe_check_raw(const struct wqe_sq *sq, const void *wqe, size_t size)
{
	int err = wqe ? wqe_check_size(sq, size) : WQE_ERR_INVALID;

	return !err && wqe_get(wqe, WQE_CTRL_DS) * WQE_UNIT != size ? WQE_ERR_MALFORMED : err;
}

#endif
