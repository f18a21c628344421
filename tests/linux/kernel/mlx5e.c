// SPDX-License-Identifier: MIT
/*
 * Linux's mlx5e. It asks for a completion exactly when it rings the doorbell, so an unsignalled
 * request is posted as a packet that more will follow.
 */
#include "drivers/net/ethernet/mellanox/mlx5/core/en/xdp.c"
#include "drivers/net/ethernet/mellanox/mlx5/core/en_tx.c"

#include "mlx5_ring.h"
#include "packet.h"

enum {
	INNER_CHECKSUMS = WQE_CSUM_L3 | WQE_CSUM_INNER_L3 | WQE_CSUM_INNER_L4,
	FRAME_FLAGS = WQE_SIGNALED | WQE_CSUM | INNER_CHECKSUMS | WQE_VLAN | WQE_VLAN_8021AD |
		      WQE_METADATA | WQE_INTERLEAVED,
	MULTI_PACKET_BLOCKS = MLX5_SEND_WQE_MAX_WQEBBS - 1,
};

/* What the driver would have allocated. Each of its FIFOs has one place, which it reuses. */
static struct {
	struct net_device device;
	struct mlx5e_priv priv __aligned(NETDEV_ALIGN);
	struct mlx5e_txqsq sq, *queues[1];
	struct mlx5e_sq_stats stats;
	struct mlx5e_sq_dma mapping;
	struct sk_buff *packet, *numbered[2];
	struct mlx5e_ptpsq timestamps;
	struct mlx5e_xdpsq xdp;
	struct mlx5e_xdpsq_stats xdp_stats;
} our;
static_assert(offsetof(typeof(our), priv) == ALIGN(sizeof(our.device), NETDEV_ALIGN));

static struct mlx5e_tx_wqe_info block_info[WQE_MAX_DEPTH];
static struct mlx5e_xdp_wqe_info xdp_block_info[WQE_MAX_DEPTH];

static struct mlx5e_skb_fifo packet_fifo(u16 *producer, u16 *consumer)
{
	return (struct mlx5e_skb_fifo){ .fifo = &our.packet, .pc = producer, .cc = consumer };
}

static void make_queue(const struct linux_post *post)
{
	const struct wqe_sq_attr *attr = post->attr;
	struct mlx5e_txqsq *sq = &our.sq;

	memset(&our, 0, sizeof(our));
	our.priv.txq2sq = our.queues;
	our.queues[0] = sq;
	make_ring(&sq->wq.fbc, post);
	sq->wq.sz = attr->depth;
	sq->wq.db = post->record;
	sq->uar_map = post->blueflame;
	sq->sqn = attr->qpn;
	sq->pc = sq->cc = attr->index;
	sq->stats = &our.stats;
	sq->min_inline_mode = attr->inline_header ? MLX5_INLINE_MODE_L2 : MLX5_INLINE_MODE_NONE;
	sq->max_sq_mpw_wqebbs = MULTI_PACKET_BLOCKS;
	sq->db.wqe_info = block_info;
	sq->db.dma_fifo = &our.mapping;
	sq->db.skb_fifo = packet_fifo(&sq->skb_fifo_pc, &sq->skb_fifo_cc);
}

/* The driver's one use of flow metadata here: the 16-bit number of a packet to be timestamped. */
static void number_packet(struct sk_buff *skb, u16 number)
{
	struct mlx5e_ptpsq *timestamps = &our.timestamps;

	our.sq.ptpsq = timestamps;
	timestamps->ts_cqe_ctr_mask = U16_MAX;
	timestamps->skb_fifo_pc = number;
	/* A FIFO that counts as full would stop the queue, and so ring the doorbell. */
	timestamps->skb_fifo_cc = number + 1;
	timestamps->skb_fifo = packet_fifo(&timestamps->skb_fifo_pc, &timestamps->skb_fifo_cc);
	timestamps->skb_fifo.fifo = our.numbered;
	timestamps->skb_fifo.mask = ARRAY_SIZE(our.numbered) - 1;
	skb_shinfo(skb)->tx_flags |= SKBTX_HW_TSTAMP;
}

static const char *send_packet(const struct wqe_wr *wr, u32 inline_header, bool rings)
{
	struct sk_buff *skb = packet_make(wr, &our.sq.mkey_be);
	u32 inlined = 0;

	for (u32 i = 0; i < wr->num_pieces; i++)
		inlined += wr->pieces[i].length;
	if (!skb)
		return "mlx5e has no such packet";
	if (wr->op != WQE_OP_TSO && inlined > inline_header)
		return "mlx5e inlines only the headers of a single frame";
	if (wr->op != WQE_OP_TSO && inline_header &&
	    (inline_header < MLX5E_MIN_INLINE || skb_headlen(skb) < inline_header))
		return "mlx5e inlines 18 bytes or more, and only from the linear part";
	skb_set_network_header(skb, inline_header);
	if (wr->flags & WQE_METADATA)
		number_packet(skb, wr->extra->metadata);
	our.sq.txq = packet_queue(!rings);
	mlx5e_xmit(skb, &our.device);
	return NULL;
}

static const char *send_packets(const struct wqe_wr *wr, bool rings)
{
	const char *obstacle = NULL;

	set_bit(MLX5E_SQ_STATE_MPWQE, &our.sq.state);
	for (u32 i = 0; i < wr->num_sge && !obstacle; i++) {
		struct wqe_wr frame = *wr;

		frame.sg = &wr->sg[i];
		frame.num_sge = 1;
		obstacle = send_packet(&frame, 0, rings && i + 1 == wr->num_sge);
	}
	mlx5e_tx_mpwqe_ensure_complete(&our.sq);
	return obstacle;
}

/* Only XDP puts frames inline in a multi-packet WQE: the short ones, while its queue is busy. */
static const char *send_xdp_frames(const struct wqe_wr *wr, bool rings)
{
	u64 order = wr->flags & WQE_INTERLEAVED ? wr->extra->inline_frames :
						  BIT_ULL(wr->num_pieces) - 1;
	const struct wqe_piece *piece = wr->pieces;
	const struct wqe_sge *entry = wr->sg;
	struct mlx5e_xdpsq *sq = &our.xdp;

	if (wr->flags & ~(WQE_SIGNALED | WQE_INTERLEAVED))
		return "mlx5e has no offloads on XDP";
	*sq = (struct mlx5e_xdpsq){ .wq = our.sq.wq,
				    .uar_map = our.sq.uar_map,
				    .sqn = our.sq.sqn,
				    .pc = our.sq.pc,
				    .cc = our.sq.cc,
				    .stats = &our.xdp_stats,
				    .db.wqe_info = xdp_block_info,
				    .hw_mtu = U16_MAX,
				    .max_sq_mpw_wqebbs = MULTI_PACKET_BLOCKS,
				    .xdpi_fifo_pc = MLX5E_XDP_INLINE_WATERMARK_HIGH };
	for (u32 i = 0; i < wr->num_pieces + wr->num_sge; i++, order >>= 1) {
		struct mlx5e_xmit_data frame = { 0 };

		if (order & 1) {
			frame.data = (void *)piece->data;
			frame.len = piece++->length;
		} else {
			sq->mkey_be = cpu_to_be32(entry->lkey);
			frame.dma_addr = entry->addr;
			frame.len = entry++->length;
		}
		if ((frame.len <= MLX5E_XDP_INLINE_WQE_SZ_THRSD) != (order & 1))
			return "mlx5e inlines exactly the XDP frames of up to 252 bytes";
		mlx5e_xmit_xdp_frame_mpwqe(sq, &frame, NULL, 0);
	}
	if (sq->mpwqe.wqe)
		mlx5e_xdp_mpwqe_complete(sq);
	if (rings)
		mlx5e_xmit_xdp_doorbell(sq);
	our.sq.pc = sq->pc;
	return NULL;
}

static const char *send_request(const struct linux_post *post, bool rings)
{
	const struct wqe_wr *wr = post->wr;

	switch (wr->op) {
	case WQE_OP_SEND:
	case WQE_OP_TSO:
		return send_packet(wr, post->attr->inline_header, rings);
	case WQE_OP_SEND_MULTI:
		return wr->num_pieces ? send_xdp_frames(wr, rings) : send_packets(wr, rings);
	case WQE_OP_NOP:
		if (rings)
			mlx5e_tx_flush(&our.sq);
		else
			mlx5e_post_nop(&our.sq.wq, our.sq.sqn, &our.sq.pc);
		return NULL;
	default:
		return "mlx5e has no such opcode";
	}
}

__visible const char *linux_mlx5e(struct linux_post *post)
{
	const struct wqe_sq_attr *attr = post->attr;
	const u32 flags = post->wr->flags, checksums = flags & (WQE_CSUM | INNER_CHECKSUMS);
	const char *obstacle;

	if (flags & ~FRAME_FLAGS || attr->flags & WQE_QUEUE_SIGNATURE ||
	    (checksums && checksums != WQE_CSUM && checksums != INNER_CHECKSUMS) ||
	    (flags & WQE_METADATA && post->wr->extra->metadata > U16_MAX))
		return "mlx5e has no such flags or metadata";
	make_queue(post);
	obstacle = send_request(post, flags & WQE_SIGNALED || attr->flags & WQE_QUEUE_SIGNAL_ALL);
	post->slots = (u16)(our.sq.pc - attr->index);
	if (our.stats.nop || our.xdp_stats.nops)
		return "mlx5e pads with NOPs where a WQE might cross the end of a page";
	if (our.stats.mpwqe_blks > 1 || our.xdp_stats.mpwqe > 1)
		return "mlx5e spreads these frames over several WQEs";
	return obstacle;
}
