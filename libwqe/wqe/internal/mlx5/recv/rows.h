/* SPDX-License-Identifier: MIT */
/*
 * The receive burst's shortcuts for a CQ with a mode. Each takes a row of the usual packets, and
 * stops before anything else: a filler, a buffer's end, a CQE in doubt. The general route then
 * decides about that one.
 */
#ifndef WQE_INTERNAL_MLX5_RECV_ROWS_H
#define WQE_INTERNAL_MLX5_RECV_ROWS_H

#include "packet.h"
#include "reader.h"

/* Whether the CQ and the queue agree on the strides, or that there are none. */
WQE_INLINE bool wqe_strides_agree(const struct wqe_recv_mode *a, const struct wqe_recv_mode *b)
{
	return a->log_strides == b->log_strides && a->log_stride_size == b->log_stride_size &&
	       a->two_byte_shift == b->two_byte_shift;
}

/*
 * Places a packet whose `length` is still a striding CQE's whole byte count. Returns false unless
 * it starts at stride *used, fits its strides, and leaves some of the buffer.
 */
WQE_INLINE bool wqe_mlx5_place_packet(const struct wqe_recv_mode *mode, uint32_t *used,
				      uint32_t stride_index, struct wqe_packet *packet)
{
	/* With the filler bit above them, they are too many. */
	const uint32_t strides = packet->length >> WQE_FIELD_SHIFT(WQE_MLX5_CQE_STRIDES, 32);
	const uint32_t length = packet->length & WQE_FIELD_MAX(WQE_MLX5_CQE_STRIDING_BYTES);

	if (stride_index != *used || strides - 1 >= WQE_FIELD_MAX(WQE_MLX5_CQE_STRIDES) ||
	    stride_index + strides >= wqe_strides(mode) ||
	    wqe_stride_shift(mode) + length > strides << mode->log_stride_size)
		return false;
	packet->length = length;
	packet->offset = (stride_index << mode->log_stride_size) + wqe_stride_shift(mode);
	packet->flags = WQE_COMPLETION_MORE;
	*used += strides;
	return true;
}

/* Full CQEs of a striding queue. */
WQE_OUTLINE uint32_t wqe_mlx5_take_striding_row(struct wqe_cq *cq, struct wqe_rq *rq,
						struct wqe_packet *packets, uint32_t most)
{
	const struct wqe_recv_mode mode = rq->mode;
	const uint64_t id = rq->ids[rq->tail & rq->mask];
	const uint8_t *cqe = wqe_cq_flat_entry(cq, cq->index);
	const size_t step = cq->entry_size;
	const uint32_t ready = wqe_packet_row_ready(
		cqe + WQE_FIELD_OFFSET(WQE_MLX5_CQE_OP_OWN), step,
		wqe_min(most, (~cq->index & cq->mask) + 1), wqe_mlx5_frame_byte(cq));
	uint32_t used = rq->strides_used, i = 0;

	for (; i < ready; i++, cqe += step) {
		wqe_mlx5_packet(&packets[i], cqe, id);
		if (!wqe_mlx5_place_packet(&mode, &used,
					   (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_STRIDE_INDEX),
					   &packets[i]))
			break;
	}
	cq->index += i;
	rq->strides_used = used;
	return i;
}

/* Whether the rest of a session differs from its last packet only in place, length and hash. */
WQE_INLINE bool wqe_mlx5_session_is_row(const struct wqe_mlx5_session *session,
					const struct wqe_rq *rq)
{
	const uint32_t format = session->mode.mini_cqe;

	if (!session->taken || format == WQE_MINI_CQE_FLOW_TAG_STRIDE ||
	    format == WQE_MINI_CQE_HEADER_STRIDE ||
	    wqe_get(session->cqe, WQE_MLX5_CQE_OPCODE) != WQE_MLX5_CQE_RESP_SEND)
		return false;
	if (wqe_is_striding(&rq->mode))
		return session->next_index == rq->strides_used;
	return !rq->early && !((session->next_index - rq->tail) & rq->mask);
}

/* The mini CQEs of a session that has begun. `striding` is a constant. */
WQE_INLINE uint32_t wqe_mlx5_take_minis(struct wqe_mlx5_cq *cq, struct wqe_rq *rq, bool striding,
					struct wqe_packet *packets, uint32_t most)
{
	struct wqe_mlx5_session *session = &cq->session;
	const struct wqe_recv_mode mode = session->mode;
	const uint32_t buffers = striding ? most : rq->head - rq->tail;
	const uint32_t count = wqe_min(wqe_min(most, buffers), session->count - session->taken);
	uint32_t used = rq->strides_used, i = 0;
	struct wqe_packet like;

	wqe_mlx5_packet(&like, session->cqe, 0);
	for (; i < count; i++, session->taken++) {
		const uint8_t *mini = wqe_mlx5_session_mini(session);
		struct wqe_packet *packet = &packets[i];

		wqe_mlx5_cq_fetch_minis(cq, cq->core.index + i);
		*packet = like;
		packet->id = rq->ids[(rq->tail + (striding ? 0 : i)) & rq->mask];
		packet->length = (uint32_t)wqe_get(mini, WQE_MLX5_MINI_BYTE_COUNT);
		if (mode.mini_cqe == WQE_MINI_CQE_HASH)
			packet->rss_hash = (uint32_t)wqe_get(mini, WQE_MLX5_MINI_RSS_HASH);
		if (striding &&
		    !wqe_mlx5_place_packet(
			    &mode, &used,
			    mode.mini_cqe == WQE_MINI_CQE_CHECKSUM_STRIDE ?
				    (uint32_t)wqe_get(mini, WQE_MLX5_MINI_STRIDE_INDEX) :
				    used,
			    packet))
			break;
		wqe_mlx5_cq_void(cq, cq->core.index + i);
	}
	if (striding) {
		cq->core.index += i;
		session->next_index = rq->strides_used = used;
	} else {
		wqe_packet_row_retire(&cq->core, rq, i);
		session->next_index += i;
	}
	return i;
}

WQE_OUTLINE uint32_t wqe_mlx5_take_session_row(struct wqe_mlx5_cq *cq, struct wqe_rq *rq,
					       struct wqe_packet *packets, uint32_t most)
{
	if (!wqe_mlx5_session_is_row(&cq->session, rq))
		return 0;
	if (wqe_is_striding(&rq->mode))
		return wqe_mlx5_take_minis(cq, rq, true, packets, most);
	return wqe_mlx5_take_minis(cq, rq, false, packets, most);
}

#endif
