/* SPDX-License-Identifier: MIT */
/*
 * The one encoder of mlx5's SENDs, WRITEs, READs and atomics, on every transport but raw Ethernet.
 * Start reading at wqe_mlx5_encode_message().
 */
#ifndef WQE_INTERNAL_MLX5_MESSAGE_H
#define WQE_INTERNAL_MLX5_MESSAGE_H

#include "ring.h"

/* On such a queue even a plain SEND has an Ethernet segment, so none is usual. */
WQE_INLINE bool wqe_mlx5_is_ipoib(const struct wqe_sq *sq, const struct wqe_message *m)
{
	return !m->usual && m->transport == WQE_TRANSPORT_UD && sq->flags & WQE_QUEUE_IPOIB;
}

WQE_INLINE int wqe_mlx5_check_av(const struct wqe_sq *sq, const struct wqe_message *m)
{
	const struct wqe_av *av = wqe_message_av(m);

	if (!av || WQE_LIKELY(av->form == WQE_AV_MLX5))
		return 0;
	if (m->usual)
		return WQE_UNUSUAL;
	if (av->form != WQE_AV_MLX5_COMPACT)
		return WQE_ERR_BAD_ADDRESS;
	return sq->caps & WQE_CAP_COMPACT_AV ? 0 : WQE_ERR_UNSUPPORTED;
}

WQE_INLINE uint32_t wqe_mlx5_destination_size(const struct wqe_message *m)
{
	if (m->transport != WQE_TRANSPORT_UD && m->transport != WQE_TRANSPORT_DC)
		return m->transport == WQE_TRANSPORT_XRC ? WQE_UNIT : 0;
	return m->usual ? (uint32_t)WQE_MLX5_AV_SIZE : wqe_mlx5_av_size(wqe_message_av(m));
}

/*
 * What the message puts into the control segment. Its plain flags have the adapter's values. The
 * others are never usual, and whoever takes the room translates them.
 */
WQE_INLINE struct wqe_mlx5_ctrl wqe_mlx5_ctrl_of(const struct wqe_message *m)
{
	struct wqe_mlx5_ctrl ctrl = WQE_ZEROED;

	ctrl.opcode = wqe_common_opcode(m->op);
	if (WQE_IS_MASKED(m->op))
		ctrl.opmod = wqe_atomic_size(m->atomic) == 4 ? WQE_MLX5_OPMOD_ATOMIC_4 :
							       WQE_MLX5_OPMOD_ATOMIC_8;
	ctrl.fm_ce_se = m->usual && m->transport != WQE_TRANSPORT_RAW ?
				m->flags :
				m->flags & (WQE_PLAIN_FLAGS | (m->usual ? 0 : WQE_MODE_FLAGS));
	ctrl.stream = m->transport == WQE_TRANSPORT_DC ? m->dc->stream : 0;
	ctrl.imm = m->imm;
	return ctrl;
}

WQE_INLINE void wqe_mlx5_put_destination(struct wqe_mlx5_cursor *cursor,
					 const struct wqe_message *m)
{
	const uint32_t size = wqe_mlx5_destination_size(m);

	if (m->transport == WQE_TRANSPORT_UD)
		wqe_mlx5_put_av(cursor, m->ud->av, size, wqe_mlx5_ud_key(m->ud), m->ud->qpn);
	else if (m->transport == WQE_TRANSPORT_DC)
		wqe_mlx5_put_av(cursor, m->dc->av, size, m->dc->key, m->dc->dctn);
	else if (m->transport == WQE_TRANSPORT_XRC)
		wqe_mlx5_set_xrc(wqe_mlx5_next(cursor), m->srqn);
}

/* What follows the address vector of IPoIB: zeros, and an Ethernet segment. */
WQE_COLD void wqe_mlx5_put_ipoib(uint8_t *to, uint32_t flags)
{
	uint64_t eth[2] = { 0, 0 };

	wqe_mlx5_put_offloads(eth, flags, NULL);
	wqe_store_zero(to, WQE_MLX5_IPOIB_PAD_SIZE);
	wqe_store_unit(to + WQE_MLX5_IPOIB_PAD_SIZE, eth);
}

WQE_INLINE void wqe_mlx5_put_atomic(struct wqe_mlx5_cursor *cursor, enum wqe_op op,
				    const struct wqe_atomic *atomic)
{
	const uint64_t swap_add = wqe_atomic_swap_add(op, atomic),
		       compare = wqe_atomic_compare(op, atomic);
	const bool has_masks = op == WQE_OP_MASKED_CMP_SWAP;

	if (WQE_IS_MASKED(op) && wqe_atomic_size(atomic) == 4) {
		const struct wqe_mlx5_atomic4 narrow = {
			(uint32_t)swap_add,
			(uint32_t)compare,
			has_masks ? (uint32_t)atomic->swap_mask : 0,
			has_masks ? (uint32_t)atomic->compare_mask : 0,
		};

		wqe_mlx5_set_atomic4(wqe_mlx5_next(cursor), &narrow);
		return;
	}
	wqe_set_atomic(wqe_mlx5_next(cursor), swap_add, compare);
	if (has_masks)
		wqe_set_atomic(wqe_mlx5_next(cursor), atomic->swap_mask, atomic->compare_mask);
}

/* An entry, less the first *skip bytes. An empty one would mean 2 GiB, so it is left out. */
WQE_INLINE void wqe_mlx5_put_entry(struct wqe_mlx5_cursor *cursor, const struct wqe_message *m,
				   const struct wqe_sge *sge, uint32_t *skip)
{
	const uint32_t skipped = m->usual ? *skip : wqe_min(*skip, sge->length);
	const struct wqe_sge rest = { sge->addr + skipped, sge->length - skipped, sge->lkey };

	if (m->usual || rest.length)
		wqe_set_data(wqe_mlx5_next(cursor), &rest);
	*skip -= skipped;
}

WQE_INLINE void wqe_mlx5_put_gather(struct wqe_mlx5_cursor *cursor, const struct wqe_message *m,
				    uint32_t skip)
{
	WQE_FOR_EACH_ENTRY(m, i, wqe_mlx5_put_entry(cursor, m, &m->sg[i], &skip));
}

WQE_INLINE uint32_t wqe_mlx5_ipoib_size(const struct wqe_sq *sq, const struct wqe_message *m)
{
	return wqe_mlx5_is_ipoib(sq, m) ? (uint32_t)WQE_MLX5_IPOIB_PAD_SIZE + WQE_UNIT : 0;
}

/* mlx5's own checks of a message that has passed wqe_check_message(). Sets *size, its WQE's. */
WQE_INLINE int wqe_mlx5_size_message(const struct wqe_sq *sq, const struct wqe_message *m,
				     uint32_t *size)
{
	int err = wqe_mlx5_check_av(sq, m);

	if (WQE_LIKELY(!err))
		err = wqe_check_inlined(sq, m, m->inlined);
	if (WQE_LIKELY(!err))
		*size = WQE_UNIT + wqe_mlx5_destination_size(m) + wqe_mlx5_ipoib_size(sq, m) +
			wqe_remote_size(m) + wqe_mlx5_inline_size(m->inlined) +
			m->entries * WQE_UNIT;
	return err;
}

/* Which of the peer's memory the message is about, and where its bytes are. */
WQE_INLINE void wqe_mlx5_put_operands(struct wqe_mlx5_cursor *cursor, const struct wqe_message *m)
{
	if (WQE_IS_REMOTE(m->op))
		wqe_set_raddr(wqe_mlx5_next(cursor), m->remote);
	if (WQE_IS_ATOMIC(m->op))
		wqe_mlx5_put_atomic(cursor, m->op, m->atomic);
	if (m->inlined)
		wqe_mlx5_put_inline(cursor, m->pieces, m->num_pieces, 0, m->inlined);
	wqe_mlx5_put_gather(cursor, m, 0);
}

/*
 * Writes the WQE of a message that has passed wqe_check_message(). The adapter reads the segments
 * in this order: the control segment says what to do and how long the WQE is; then come where to
 * send it, and its operands.
 */
WQE_INLINE int wqe_mlx5_encode_message(struct wqe_mlx5_sq *sq, const struct wqe_message *m)
{
	const uint32_t ipoib_size = wqe_mlx5_ipoib_size(&sq->core, m);
	struct wqe_mlx5_cursor cursor;
	struct wqe_mlx5_ctrl ctrl;
	uint32_t size = 0;
	int err = wqe_mlx5_size_message(&sq->core, m, &size);

	if (WQE_UNLIKELY(err))
		return err;
	ctrl = wqe_mlx5_ctrl_of(m);
	err = wqe_mlx5_begin(sq, m, &ctrl, size, &cursor);
	if (WQE_UNLIKELY(err))
		return err;

	wqe_mlx5_put_destination(&cursor, m);
	if (ipoib_size)
		wqe_mlx5_put_ipoib(wqe_mlx5_at(&cursor, 0), m->flags);
	cursor.offset += ipoib_size;
	wqe_mlx5_put_operands(&cursor, m);
	return wqe_mlx5_end(sq, m);
}

#endif
