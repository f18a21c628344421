// SPDX-License-Identifier: MIT
/* The DUMP of mlx5e's TLS offload, which Debian's configuration leaves out. It rings no doorbell.
 */
#define CONFIG_MLX5_EN_TLS 1

#include "drivers/net/ethernet/mellanox/mlx5/core/en_accel/ktls_tx.c"

#include "mlx5_ring.h"
#include "packet.h"

enum { TIS_SHIFT = 8 };

__visible const char *linux_mlx5e_dump(struct linux_post *post)
{
	static struct mlx5e_tx_wqe_info block_info[WQE_MAX_DEPTH];
	static struct mlx5e_sq_dma mapping;
	static struct mlx5e_txqsq sq;
	const struct wqe_sq_attr *attr = post->attr;
	const struct wqe_wr *wr = post->wr;

	if (wr->flags || attr->flags || wr->imm % (1 << TIS_SHIFT) || wr->num_sge != 1)
		return "mlx5e's DUMP has one entry, a TIS number and no flags";
	sq = (struct mlx5e_txqsq){ .sqn = attr->qpn,
				   .pc = attr->index,
				   .db.wqe_info = block_info,
				   .db.dma_fifo = &mapping };
	make_ring(&sq.wq.fbc, post);

	/* The driver dumps fragments, and a packet's first entry is not one. */
	const struct wqe_sge entries[] = { *wr->sg, *wr->sg };
	struct sk_buff *skb =
		packet_make(&(struct wqe_wr){ .sg = entries, .num_sge = 2 }, &sq.mkey_be);

	if (!skb || tx_post_resync_dump(&sq, skb_shinfo(skb)->frags, wr->imm >> TIS_SHIFT))
		return "mlx5e refuses it";
	post->slots = (u16)(sq.pc - attr->index);
	return NULL;
}
