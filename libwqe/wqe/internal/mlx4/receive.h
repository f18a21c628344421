/* SPDX-License-Identifier: MIT */
/* What an mlx4 CQE says of a packet, and the steps of the receive burst. */
#ifndef WQE_INTERNAL_MLX4_RECEIVE_H
#define WQE_INTERNAL_MLX4_RECEIVE_H

#include "../../mlx4/cq.h"
#include "../receive.h"

/* The four bytes with the OK bits and the headers' types start here. */
enum { WQE_MLX4_PARSED = WQE_FIELD_OFFSET(WQE_MLX4_CQE_IP_OK) };

WQE_INLINE uint32_t wqe_mlx4_l4_type(const uint8_t *cqe)
{
	if (wqe_get(cqe, WQE_MLX4_CQE_IPV4_FRAGMENT) ||
	    (wqe_get(cqe, WQE_MLX4_CQE_IPV6) && wqe_get(cqe, WQE_MLX4_CQE_IPV6_FRAGMENT)))
		return WQE_PACKET_FRAGMENT;
	return wqe_bits_if(cqe, WQE_MLX4_CQE_TCP, WQE_PACKET_TCP) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_UDP, WQE_PACKET_UDP);
}

WQE_INLINE uint32_t wqe_mlx4_tunnel_type(const uint8_t *cqe)
{
	if (!wqe_get(cqe, WQE_MLX4_CQE_TUNNEL))
		return 0;
	return WQE_PACKET_TUNNEL |
	       (wqe_get(cqe, WQE_MLX4_CQE_OUTER_IPV4) ? 0 : WQE_PACKET_TUNNEL_IPV6) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_OUTER_IP_OK, WQE_PACKET_TUNNEL_L3_OK) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_OUTER_L4_OK, WQE_PACKET_TUNNEL_L4_OK);
}

WQE_INLINE uint32_t wqe_mlx4_cqe_type(const uint8_t *cqe)
{
	return wqe_bits_if(cqe, WQE_MLX4_CQE_IPV4, WQE_PACKET_IPV4) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_IPV4_FRAGMENT, WQE_PACKET_IPV4) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_IPV6, WQE_PACKET_IPV6) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_IPV4_OPTIONS, WQE_PACKET_IP_OPTIONS) |
	       (wqe_get(cqe, WQE_MLX4_CQE_BAD_FCS) ? 0 : WQE_PACKET_L2_OK) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_IP_OK, WQE_PACKET_L3_OK) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_L4_OK, WQE_PACKET_L4_OK) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_8021Q, WQE_PACKET_VLAN) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_8021AD, WQE_PACKET_VLAN | WQE_PACKET_VLAN_8021AD) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_LLC, WQE_PACKET_LLC) |
	       wqe_bits_if(cqe, WQE_MLX4_CQE_SNAP, WQE_PACKET_SNAP) | wqe_mlx4_l4_type(cqe) |
	       wqe_mlx4_tunnel_type(cqe);
}

/* `done` is the same CQE's completion. */
WQE_INLINE void wqe_mlx4_packet_info(const uint8_t *cqe, const struct wqe_completion *done,
				     struct wqe_packet_info *info)
{
	WQE_MEMSET(info, 0, sizeof(*info));
	if (!wqe_completion_has_packet(done))
		return;
	info->timestamp = done->timestamp;
	info->type = wqe_mlx4_cqe_type(cqe);
	info->rss_hash = (uint32_t)wqe_get(cqe, WQE_MLX4_CQE_RSS_HASH);
	info->checksum = (uint16_t)wqe_get(cqe, WQE_MLX4_CQE_CHECKSUM);
	info->vlan_tag = done->vlan_tag;
	/* A timestamp takes the tag's place. */
	if (!(done->flags & WQE_COMPLETION_VLAN))
		info->type &= ~(uint32_t)(WQE_PACKET_VLAN | WQE_PACKET_VLAN_8021AD);
}

WQE_INLINE void wqe_mlx4_packet(struct wqe_packet *packet, const uint8_t *cqe, uint64_t id)
{
	wqe_packet_start(packet, id);
	packet->flow_tag = 0;
	packet->length = (uint32_t)wqe_get(cqe, WQE_MLX4_CQE_BYTE_COUNT);
	packet->rss_hash = (uint32_t)wqe_get(cqe, WQE_MLX4_CQE_RSS_HASH);
	packet->parsed_outer = cqe[WQE_FIELD_OFFSET(WQE_MLX4_CQE_TUNNEL)];
	WQE_MEMCPY(packet->parsed, cqe + WQE_MLX4_PARSED, sizeof(packet->parsed));
	packet->vlan_tag = (uint16_t)wqe_get(cqe, WQE_MLX4_CQE_VLAN_TAG);
}

#if WQE_SIMD
/* The same as a table. Each line is 4 bytes of the packet. */
WQE_INLINE const struct wqe_packet_order *wqe_mlx4_packet_order(void)
{
	/* clang-format off */
	static const struct wqe_packet_order order = {
		{
			WQE_ZERO_4,
			WQE_SWAP_4(WQE_MLX4_CQE_RSS_HASH),
			WQE_BYTE_OF(WQE_MLX4_CQE_TUNNEL, 0), WQE_ZERO_1, WQE_ZERO_2,
			WQE_ZERO_4,
			WQE_ZERO_4,
			WQE_ZERO_4,
			WQE_COPY_4(WQE_MLX4_CQE_IP_OK),
			WQE_ZERO_4,
		}, {
			WQE_SWAP_4(WQE_MLX4_CQE_BYTE_COUNT),
			WQE_ZERO_4,
			WQE_ZERO_4,
			WQE_ZERO_4,
			WQE_ZERO_4,
			WQE_ZERO_2, WQE_SWAP_2(WQE_MLX4_CQE_VLAN_TAG),
			WQE_ZERO_4,
			WQE_ZERO_4,
		},
		WQE_MLX4_CQE_SIZE
	};
	/* clang-format on */

	return &order;
}
#endif

/* Each of these turns a row of CQEs into packets. */

WQE_OUTLINE void wqe_mlx4_packets_scalar(struct wqe_packet *packets, const uint8_t *cqe,
					 size_t step, const uint64_t *ids, size_t count)
{
	WQE_FOR_EACH(i, count, wqe_mlx4_packet(&packets[i], cqe + i * step, ids[i]));
}

#if WQE_SIMD
WQE_TARGET_16 WQE_OUTLINE void wqe_mlx4_packets_16(struct wqe_packet *packets, const uint8_t *cqe,
						   size_t step, const uint64_t *ids, size_t count)
{
	WQE_FOR_EACH(i, count,
		     wqe_packet_16(&packets[i], cqe + i * step, ids[i], wqe_mlx4_packet_order()));
}
#endif

#if WQE_SIMD_WIDE
WQE_TARGET_32 WQE_OUTLINE void wqe_mlx4_packets_32(struct wqe_packet *packets, const uint8_t *cqe,
						   size_t step, const uint64_t *ids, size_t count)
{
	WQE_FOR_EACH(i, count,
		     wqe_packet_32(&packets[i], cqe + i * step, ids[i], wqe_mlx4_packet_order()));
}
#endif

WQE_INLINE void wqe_mlx4_packets(enum wqe_simd simd, struct wqe_packet *packets, const uint8_t *cqe,
				 size_t step, const uint64_t *ids, size_t count)
{
#if WQE_SIMD_WIDE
	if (WQE_LIKELY(simd == WQE_SIMD_AVX2)) {
		wqe_mlx4_packets_32(packets, cqe, step, ids, count);
		return;
	}
#endif
#if WQE_SIMD
	if (simd != WQE_SIMD_NONE) {
		wqe_mlx4_packets_16(packets, cqe, step, ids, count);
		return;
	}
#endif
	(void)simd;
	wqe_mlx4_packets_scalar(packets, cqe, step, ids, count);
}

/* Takes a row of packets, and returns its length. */
WQE_INLINE uint32_t wqe_mlx4_take_packet_row(struct wqe_cq *cq, struct wqe_rq *rq,
					     struct wqe_packet *packets, uint32_t most)
{
	const uint32_t frame = wqe_bits32(WQE_MLX4_CQE_OPCODE, WQE_RECV_OPCODE_SEND) |
			       wqe_bits32(WQE_MLX4_CQE_OWNER, wqe_cq_lap(cq, cq->index));
	const uint8_t *cqe = wqe_cq_flat_entry(cq, cq->index);
	const size_t step = cq->entry_size;
	uint32_t count;

	if (WQE_UNLIKELY(cq->timestamps) || WQE_UNLIKELY(!rq->ids))
		return 0;
	count = wqe_packet_row_ready(cqe + WQE_FIELD_OFFSET(WQE_MLX4_CQE_OWNER), step,
				     wqe_packet_row_limit(cq, rq, most), (uint8_t)frame);
	/* The last CQE stands for the row: it must be the queue's, as far as that can tell. */
	if (!count ||
	    WQE_UNLIKELY(rq->qpn && wqe_get(cqe + (count - 1) * step, WQE_MLX4_CQE_QPN) != rq->qpn))
		return 0;
	wqe_mlx4_packets(rq->simd, packets, cqe, step, wqe_packet_row_retire(cq, rq, count), count);
	return count;
}

/* Takes one packet of any kind. Returns 1, 0 if there is none, or an error. */
WQE_INLINE int wqe_mlx4_take_packet(struct wqe_cq *cq, struct wqe_mlx4_rq *rq,
				    struct wqe_packet *packet, struct wqe_packet_info *info)
{
	const uint8_t *cqe = wqe_cq_flat_entry(cq, cq->index);
	struct wqe_completion done = WQE_ZEROED;

	if (!wqe_mlx4_poll_begin(cq, 1))
		return 0;
	wqe_mlx4_cqe_read(cqe, cq->timestamps, true, &done);
	if (wqe_mlx4_rq_retire(rq, &done))
		return WQE_ERR_BAD_COMPLETION;
	if (wqe_completion_has_packet(&done))
		wqe_mlx4_packet(packet, cqe, done.id);
	else
		wqe_packet_empty(packet, &done);
	if (cq->timestamps) {
		packet->vlan_tag = 0;
		wqe_set(&packet->parsed_outer, WQE_MLX4_CQE_8021Q, 0);
		wqe_set(&packet->parsed_outer, WQE_MLX4_CQE_8021AD, 0);
	}
	if (info)
		wqe_mlx4_packet_info(cqe, &done, info);
	cq->index++;
	return 1;
}

/* Goes on from `taken` packets with all that one row does not cover, and ends the poll. */
WQE_OUTLINE int wqe_mlx4_take_packets(struct wqe_cq *cq, struct wqe_mlx4_rq *rq,
				      struct wqe_packet *packets, struct wqe_packet_info *infos,
				      uint32_t taken, uint32_t most)
{
	int found = 0;

	while (taken < most) {
		found = wqe_mlx4_take_packet(cq, rq, packets + taken, infos ? infos + taken : NULL);
		if (found <= 0)
			break;
		if (++taken < most && !infos)
			taken += wqe_mlx4_take_packet_row(cq, &rq->core, packets + taken,
							  most - taken);
	}
	if (!taken)
		return found;
	wqe_cq_give_back(cq);
	return (int)taken;
}

#endif
