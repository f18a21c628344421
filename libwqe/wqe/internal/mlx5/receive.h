/* SPDX-License-Identifier: MIT */
/* The steps of the mlx5 receive burst. */
#ifndef WQE_INTERNAL_MLX5_RECEIVE_H
#define WQE_INTERNAL_MLX5_RECEIVE_H

#include "../../mlx5/cq.h"
#include "recv/rows.h"

/* Each of these turns a row of CQEs into packets. */

WQE_OUTLINE void wqe_mlx5_packets_scalar(struct wqe_packet *packets, const uint8_t *cqe,
					 size_t step, const uint64_t *ids, size_t count)
{
	WQE_FOR_EACH(i, count, wqe_mlx5_packet(&packets[i], cqe + i * step, ids[i]));
}

#if WQE_SIMD
WQE_TARGET_16 WQE_OUTLINE void wqe_mlx5_packets_16(struct wqe_packet *packets, const uint8_t *cqe,
						   size_t step, const uint64_t *ids, size_t count)
{
	WQE_FOR_EACH(i, count,
		     wqe_packet_16(&packets[i], cqe + i * step, ids[i], wqe_mlx5_packet_order()));
}
#endif

#if WQE_SIMD_WIDE
WQE_TARGET_32 WQE_OUTLINE void wqe_mlx5_packets_32(struct wqe_packet *packets, const uint8_t *cqe,
						   size_t step, const uint64_t *ids, size_t count)
{
	WQE_FOR_EACH(i, count,
		     wqe_packet_32(&packets[i], cqe + i * step, ids[i], wqe_mlx5_packet_order()));
}
#endif

WQE_INLINE void wqe_mlx5_packets(enum wqe_simd simd, struct wqe_packet *packets, const uint8_t *cqe,
				 size_t step, const uint64_t *ids, size_t count)
{
#if WQE_SIMD_WIDE
	if (WQE_LIKELY(simd == WQE_SIMD_AVX2)) {
		wqe_mlx5_packets_32(packets, cqe, step, ids, count);
		return;
	}
#endif
#if WQE_SIMD
	if (simd != WQE_SIMD_NONE) {
		wqe_mlx5_packets_16(packets, cqe, step, ids, count);
		return;
	}
#endif
	(void)simd;
	wqe_mlx5_packets_scalar(packets, cqe, step, ids, count);
}

/* Whether the next CQEs of a CQ with a mode are full ones, if any, and each frees one buffer. */
WQE_INLINE bool wqe_mlx5_mode_allows_row(const struct wqe_mlx5_cq *cq)
{
	return !wqe_mlx5_cq_is_enhanced(cq) && !wqe_is_striding(&cq->session.mode) &&
	       !wqe_mlx5_session_is_open(&cq->session);
}

/* Takes a row of packets, and returns its length. */
WQE_INLINE uint32_t wqe_mlx5_take_packet_row(struct wqe_cq *cq, struct wqe_rq *rq,
					     struct wqe_packet *packets, uint32_t most)
{
	const uint8_t frame = wqe_mlx5_frame_byte(cq);
	const uint8_t *cqe = wqe_cq_flat_entry(cq, cq->index);
	const size_t step = cq->entry_size;
	uint32_t count, last;

	if (WQE_UNLIKELY(rq->early) || WQE_UNLIKELY(!rq->ids))
		return 0;
	count = wqe_packet_row_ready(cqe + WQE_FIELD_OFFSET(WQE_MLX5_CQE_OP_OWN), step,
				     wqe_packet_row_limit(cq, rq, most), frame);
	last = count - 1;
	/* A CQE of another queue would have shifted the last one's index. */
	if (!count ||
	    WQE_UNLIKELY((wqe_get(cqe + last * step, WQE_MLX5_CQE_WQE_INDEX) - rq->tail - last) &
			 rq->mask))
		return 0;
	wqe_mlx5_packets(rq->simd, packets, cqe, step, wqe_packet_row_retire(cq, rq, count), count);
	return count;
}

/* Takes a row of the kind that the CQ's mode and its next entries allow, and returns its length. */
WQE_INLINE uint32_t wqe_mlx5_take_any_row(struct wqe_mlx5_cq *cq, struct wqe_rq *rq,
					  struct wqe_packet *packets, uint32_t most)
{
	if (WQE_UNLIKELY(cq->core.pages.list))
		most = wqe_min(most, wqe_cq_enter_page(&cq->core));
	if (wqe_mlx5_mode_allows_row(cq))
		return wqe_mlx5_take_packet_row(&cq->core, rq, packets, most);
	if (!rq->ids || rq->head == rq->tail || !wqe_strides_agree(&cq->session.mode, &rq->mode))
		return 0;
	if (wqe_mlx5_session_is_open(&cq->session))
		return wqe_mlx5_take_session_row(cq, rq, packets, most);
	/* With enhanced compression each full CQE must be kept as a title. */
	if (wqe_mlx5_cq_is_enhanced(cq))
		return 0;
	return wqe_mlx5_take_striding_row(&cq->core, rq, packets, most);
}

/* Takes one packet of any kind. Returns 1, 0 if there is none, or an error. */
WQE_INLINE int wqe_mlx5_take_packet(struct wqe_mlx5_cq *cq, struct wqe_mlx5_rq *rq,
				    struct wqe_packet *packet, struct wqe_packet_info *info)
{
	struct wqe_completion done;
	const uint8_t *cqe;
	const int found = wqe_mlx5_cq_next(cq, &rq->core, &cqe, &done);

	if (found <= 0)
		return found;
	if (done.payload || wqe_mlx5_rq_retire(rq, &done))
		return WQE_ERR_BAD_COMPLETION;
	if (wqe_completion_has_packet(&done))
		wqe_mlx5_packet(packet, cqe, done.id);
	else
		wqe_packet_empty(packet, &done);
	packet->length = done.byte_len;
	packet->offset = done.offset;
	packet->flags = done.flags & (WQE_COMPLETION_FILLER | WQE_COMPLETION_MORE);
	if (info)
		wqe_mlx5_packet_info(cqe, &done, info);
	wqe_mlx5_cq_consume(cq, cqe);
	return 1;
}

/* Goes on from `taken` packets with all that one row does not cover, and ends the poll. */
WQE_OUTLINE int wqe_mlx5_take_packets(struct wqe_mlx5_cq *cq, struct wqe_mlx5_rq *rq,
				      struct wqe_packet *packets, struct wqe_packet_info *infos,
				      uint32_t taken, uint32_t most)
{
	while (taken < most) {
		const int found =
			wqe_mlx5_take_packet(cq, rq, packets + taken, infos ? infos + taken : NULL);

		if (found <= 0)
			return wqe_mlx5_cq_finish(cq, taken, found);
		if (++taken < most && !infos)
			taken +=
				wqe_mlx5_take_any_row(cq, &rq->core, packets + taken, most - taken);
	}
	return wqe_mlx5_cq_finish(cq, taken, 0);
}

#endif
