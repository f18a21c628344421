/* SPDX-License-Identifier: MIT */
/* The encoders of mlx5's raw Ethernet WQEs: one frame, a TCP segment for the adapter to split, and
 * many frames. */
#ifndef WQE_INTERNAL_MLX5_FRAME_H
#define WQE_INTERNAL_MLX5_FRAME_H

#include "../send/frame.h"
#include "message.h"
#include "offload.h"

WQE_INLINE struct wqe_mlx5_eth wqe_mlx5_eth_of(const struct wqe_message *m, uint32_t header_length)
{
	struct wqe_mlx5_eth eth = WQE_ZEROED;

	eth.header_length = header_length;
	eth.flags = m->usual ? m->flags & WQE_KNOWN_FLAGS : m->flags;
	eth.vlan_tag = wqe_frame_vlan_tag(m);
	return eth;
}

/* How many gather entries reach past their first `skip` bytes. */
WQE_INLINE uint32_t wqe_mlx5_entries_after(const struct wqe_message *m, uint32_t skip)
{
	uint32_t entries = 0;

	if (!skip || m->usual)
		return m->entries;
	for (uint32_t i = 0; i < m->num_sge; i++) {
		entries += m->sg[i].length > skip;
		skip -= wqe_min(skip, m->sg[i].length);
	}
	return entries;
}

/*
 * A frame whose first `header_length` bytes go into the Ethernet segment, where the adapter's
 * switch looks for them. They are taken off the front of the pieces, and then of the entries.
 */
WQE_INLINE int wqe_mlx5_encode_frame_with(struct wqe_mlx5_sq *sq, const struct wqe_message *m,
					  uint32_t header_length)
{
	const uint32_t from_pieces = wqe_min(header_length, m->inlined);
	const uint32_t from_entries = header_length - from_pieces,
		       inlined = m->inlined - from_pieces;
	struct wqe_mlx5_eth eth = wqe_mlx5_eth_of(m, header_length);
	struct wqe_mlx5_ctrl ctrl = wqe_mlx5_ctrl_of(m);
	struct wqe_mlx5_cursor cursor;
	uint32_t size;
	int err;

	if (WQE_UNLIKELY(m->flags & WQE_VLAN && !header_length &&
			 !(sq->core.caps & WQE_CAP_VLAN_INSERT)))
		return WQE_ERR_UNSUPPORTED;
	if (WQE_UNLIKELY(wqe_check_frame(m, header_length)))
		return WQE_ERR_BAD_HEADER;
	err = wqe_mlx5_check_rare_flags(sq, m, m->length);
	if (err)
		return err;
	if (m->usual && from_entries && WQE_UNLIKELY(m->sg->length <= from_entries))
		return WQE_UNUSUAL;
	if (WQE_UNLIKELY(wqe_check_inlined(&sq->core, m, inlined)))
		return WQE_ERR_INLINE_TOO_LARGE;
	size = WQE_UNIT + wqe_mlx5_eth_size(&eth) + wqe_mlx5_inline_size(inlined) +
	       wqe_mlx5_entries_after(m, from_entries) * WQE_UNIT;
	err = wqe_mlx5_begin(sq, m, &ctrl, size, &cursor);
	if (WQE_UNLIKELY(err))
		return err;

	if (header_length)
		eth.header = wqe_frame_start(m, header_length, sq->frame_start);
	wqe_mlx5_set_eth_extra(&cursor, &eth, m->extra);
	if (inlined)
		wqe_mlx5_put_inline(&cursor, m->pieces, m->num_pieces, from_pieces, inlined);
	wqe_mlx5_put_gather(&cursor, m, from_entries);
	return wqe_mlx5_end(sq, m);
}

WQE_INLINE int wqe_mlx5_encode_frame(struct wqe_mlx5_sq *sq, const struct wqe_message *m)
{
	if (!m->usual)
		return wqe_mlx5_encode_frame_with(sq, m, sq->inline_header);
	/* Most cards want either no header or 18 bytes of it. As constants, those lengths fold. */
	if (sq->inline_header == WQE_MLX5_L2_HEADER_SIZE && WQE_LIKELY(!(m->flags & WQE_VLAN)))
		return wqe_mlx5_encode_frame_with(sq, m, WQE_MLX5_L2_HEADER_SIZE);
	return WQE_LIKELY(!sq->inline_header) ? wqe_mlx5_encode_frame_with(sq, m, 0) : WQE_UNUSUAL;
}

/*
 * The adapter repeats the headers before each `mss` bytes of the gather entries. On IPoIB it sends
 * each packet as a datagram.
 */
WQE_INLINE int wqe_mlx5_post_tso(struct wqe_mlx5_sq *sq, const struct wqe_message *m,
				 const struct wqe_tso *tso)
{
	const uint32_t pad = wqe_mlx5_is_ipoib(&sq->core, m) ? WQE_MLX5_IPOIB_PAD_SIZE : 0;
	struct wqe_mlx5_eth eth = wqe_mlx5_eth_of(m, tso->header_length);
	struct wqe_mlx5_ctrl ctrl = wqe_mlx5_ctrl_of(m);
	struct wqe_mlx5_cursor cursor;
	int err = wqe_check_tso(&sq->core, tso);

	eth.header = tso->header;
	eth.mss = tso->mss;
	if (!err)
		err = wqe_mlx5_check_av(&sq->core, m);
	if (!err)
		err = wqe_mlx5_check_rare_flags(sq, m, tso->header_length);
	if (!err)
		err = wqe_mlx5_begin(sq, m, &ctrl,
				     WQE_UNIT + wqe_mlx5_destination_size(m) + pad +
					     wqe_mlx5_eth_size(&eth) + m->entries * WQE_UNIT,
				     &cursor);
	if (err)
		return err;
	wqe_mlx5_put_destination(&cursor, m);
	if (pad)
		wqe_store_zero(wqe_mlx5_next(&cursor), WQE_MLX5_IPOIB_PAD_SIZE);
	wqe_mlx5_set_eth_extra(&cursor, &eth, m->extra);
	wqe_mlx5_put_gather(&cursor, m, 0);
	return wqe_mlx5_end(sq, m);
}

/* Whether `order` has a set bit for each piece, and a clear one for each gather entry. */
WQE_INLINE bool wqe_mlx5_is_order_of(const struct wqe_message *m, uint64_t order)
{
	uint32_t pieces = 0;

	for (uint32_t i = 0; i < m->num_pieces + m->num_sge; i++, order >>= 1)
		pieces += order & 1;
	return !order && pieces == m->num_pieces;
}

/* Checks a request in which each piece and each gather entry is a whole frame. Sets *size. */
WQE_INLINE int wqe_mlx5_check_frames(const struct wqe_mlx5_sq *sq, const struct wqe_message *m,
				     uint32_t *size)
{
	uint32_t shortest = WQE_MAX_MESSAGE;
	int err;

	/* All frames share one Ethernet segment, so it can hold no header and no tag. */
	if (!(sq->core.caps & WQE_CAP_MULTI_PACKET) || sq->inline_header)
		return WQE_ERR_UNSUPPORTED;
	if (m->flags & WQE_VLAN)
		return WQE_ERR_BAD_FLAGS;
	if (!m->num_pieces && !m->num_sge)
		return WQE_ERR_BAD_HEADER;
	if (m->inlined > sq->core.max_inline)
		return WQE_ERR_INLINE_TOO_LARGE;
	*size = (2 + m->num_sge) * WQE_UNIT;
	for (uint32_t i = 0; i < m->num_pieces; i++) {
		shortest = wqe_min(shortest, (uint32_t)m->pieces[i].length);
		*size += wqe_mlx5_inline_size((uint32_t)m->pieces[i].length);
	}
	for (uint32_t i = 0; i < m->num_sge; i++)
		shortest = wqe_min(shortest, m->sg[i].length);
	if (shortest < WQE_ETH_HEADER_SIZE)
		return WQE_ERR_BAD_HEADER;
	if (*size / WQE_UNIT > WQE_MLX5_MAX_MULTI_PACKET_DS)
		return WQE_ERR_WQE_TOO_LARGE;
	err = wqe_mlx5_check_rare_flags(sq, m, shortest);
	if (!err && m->flags & WQE_INTERLEAVED && !wqe_mlx5_is_order_of(m, m->extra->inline_frames))
		return WQE_ERR_INVALID;
	return err;
}

WQE_INLINE int wqe_mlx5_post_frames(struct wqe_mlx5_sq *sq, const struct wqe_message *m)
{
	const struct wqe_mlx5_eth eth = wqe_mlx5_eth_of(m, 0);
	struct wqe_mlx5_ctrl ctrl = wqe_mlx5_ctrl_of(m);
	struct wqe_mlx5_cursor cursor;
	uint32_t size, piece = 0, entry = 0;
	uint64_t order;
	int err = wqe_mlx5_check_frames(sq, m, &size);

	ctrl.opcode = WQE_MLX5_OPCODE_MULTI_PACKET;
	if (!err)
		err = wqe_mlx5_begin(sq, m, &ctrl, size, &cursor);
	if (err)
		return err;
	wqe_mlx5_set_eth_extra(&cursor, &eth, m->extra);
	order = m->flags & WQE_INTERLEAVED ? m->extra->inline_frames : (1ULL << m->num_pieces) - 1;
	for (; piece < m->num_pieces || entry < m->num_sge; order >>= 1) {
		if (order & 1)
			wqe_mlx5_set_inline(&cursor, &m->pieces[piece++], 1);
		else
			wqe_set_data(wqe_mlx5_next(&cursor), &m->sg[entry++]);
	}
	return wqe_mlx5_end(sq, m);
}

#endif
