/* SPDX-License-Identifier: MIT */
/* Receiving Ethernet packets on mlx5: what a CQE says of them, and the burst. */
#ifndef WQE_MLX5_RECEIVE_H
#define WQE_MLX5_RECEIVE_H

#include "../internal/mlx5/receive.h"

/**
 * wqe_mlx5_poll_packets() - take the completions that are ready, with all that they say of packets
 * @cq: the completion queue.
 * @done: the caller's room for @most completions.
 * @infos: room for as many of these. Each is all zeros unless its completion is a receive that
 *	succeeded, and no filler. It makes sense only for a raw QP or a work queue.
 * @most: how many to take at most.
 *
 * In all else it is wqe_mlx5_poll_many().
 *
 * Return: as wqe_mlx5_poll_many().
 */
WQE_API int wqe_mlx5_poll_packets(struct wqe_mlx5_cq *cq, struct wqe_completion *done,
				  struct wqe_packet_info *infos, uint32_t most)
{
	wqe_mlx5_poll_prepare(&cq->core);
	return wqe_mlx5_poll_each(cq, done, infos, most);
}

/**
 * wqe_mlx5_cqe_parse_packet() - read what a complete CQE says of its packet
 * @entry: the CQ's entry, which is only read.
 * @entry_size: its bytes: 64 or 128.
 * @info: filled in, as by wqe_mlx5_poll_packets().
 *
 * Return: as wqe_mlx5_cqe_parse().
 */
WQE_API int wqe_mlx5_cqe_parse_packet(const void *entry, size_t entry_size,
				      struct wqe_packet_info *info)
{
	struct wqe_completion done;
	const int err = wqe_mlx5_cqe_parse(entry, entry_size, &done);

	if (!err)
		wqe_mlx5_packet_info((const uint8_t *)entry + wqe_mlx5_cqe_offset(entry_size),
				     &done, info);
	return err;
}

/**
 * wqe_mlx5_recv_burst() - take the packets that have arrived, and refill the queue
 * @cq: a CQ on which nothing but @rq completes. Not every CQE is checked for that.
 * @rq: the receive queue of a raw QP, or a work queue.
 * @packets: the caller's room for @most packets.
 * @infos: room for as many of these, or NULL. With them the burst takes several times as long.
 * @most: how many to take at most.
 * @spares: empty buffers, or NULL to post none. The arrays are not kept; each buffer that is taken
 *	is the adapter's until a packet gives its id back.
 *
 * It polls and retires, then posts as many of @spares as @rq has room for, and rings its doorbell.
 * So a first call fills an empty queue. A receive that failed gives a packet too: look at each
 * status. On a striding queue a buffer holds many packets, and is the caller's again with the
 * one that lacks WQE_COMPLETION_MORE. That may be a filler, which has no bytes.
 *
 * Where the CPU has SIMD, it is used, with the same results. A queue that keeps ids and has room
 * for one entry in a slot costs least, in bursts of a multiple of four.
 *
 * Return: the number of packets, which may be 0. Only if there are none, an error:
 * WQE_ERR_BAD_COMPLETION if the next completion is not of @rq or has its payload in the CQE,
 * which leaves it for wqe_mlx5_poll(); or an error of that call or of wqe_mlx5_recv_many().
 */
WQE_API int wqe_mlx5_recv_burst(struct wqe_mlx5_cq *cq, struct wqe_mlx5_rq *rq,
				struct wqe_packet *packets, struct wqe_packet_info *infos,
				uint32_t most, struct wqe_spares *spares)
{
	uint32_t row = 0, wanted;
	int taken, err;

	if ((!wqe_mlx5_poll_prepare(&cq->core) ||
	     (wqe_mlx5_mode_allows_row(cq) && !cq->core.pages.list)) &&
	    !infos)
		row = wqe_mlx5_take_packet_row(&cq->core, &rq->core, packets, most);
	if (WQE_LIKELY(row == most)) {
		wqe_cq_give_back(&cq->core);
		taken = (int)row;
	} else {
		taken = wqe_mlx5_take_packets(cq, rq, packets, infos, row, most);
	}

	wanted = wqe_spares_wanted(&rq->core, spares);
	if (!wanted)
		return taken;
	err = wqe_mlx5_recv_many(rq, spares->buffers, spares->ids, wanted);
	if (WQE_UNLIKELY(err))
		return taken ? taken : err;
	wqe_spares_posted(&rq->core, spares, wanted);
	return taken;
}

/**
 * wqe_mlx5_packet_type() - what the adapter's parser found in a packet
 * @packet: a success from wqe_mlx5_recv_burst().
 *
 * The compiler works out only the bits that the caller goes on to test.
 *
 * Return: enum wqe_packet_type, as in struct wqe_packet_info.
 */
WQE_API uint32_t wqe_mlx5_packet_type(const struct wqe_packet *packet)
{
	uint8_t cqe[WQE_MLX5_PARSED + sizeof(packet->parsed)];

	cqe[WQE_FIELD_OFFSET(WQE_MLX5_CQE_TUNNEL)] = packet->parsed_outer;
	WQE_MEMCPY(cqe + WQE_MLX5_PARSED, packet->parsed, sizeof(packet->parsed));
	return wqe_mlx5_cqe_type(cqe);
}

#endif
