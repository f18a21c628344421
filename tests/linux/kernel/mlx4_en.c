// SPDX-License-Identifier: MIT
/*
 * Linux's mlx4_en. Its ring is one of 64-byte blocks, so a case's slot is several of them, and it
 * stamps only what has completed.
 */
#include "drivers/net/ethernet/mellanox/mlx4/en_tx.c"

#include "packet.h"

enum { FRAME_FLAGS = WQE_SIGNALED | WQE_CSUM | WQE_VLAN | WQE_VLAN_8021AD };

/* What the driver would have allocated. */
static struct {
	struct net_device device;
	struct mlx4_en_priv priv __aligned(NETDEV_ALIGN);
	struct mlx4_en_port_profile profile;
	struct mlx4_en_tx_ring ring, *rings[1];
} our;
static_assert(offsetof(typeof(our), priv) == ALIGN(sizeof(our.device), NETDEV_ALIGN));

static struct mlx4_en_tx_info block_info[LINUX_MAX_PAGES * LINUX_PAGE / TXBB_SIZE];

void iowrite32(u32 value, void __iomem *address)
{
	writel(value, address);
}

static void make_queue(const struct linux_post *post)
{
	const struct wqe_sq_attr *attr = post->attr;
	const struct wqe_wr *wr = post->wr;
	const u32 blocks = attr->stride / TXBB_SIZE;

	memset(&our, 0, sizeof(our));
	our.priv.port_up = true;
	our.priv.prof = &our.profile;
	our.priv.flags = MLX4_EN_FLAG_ENABLE_HW_LOOPBACK;
	our.priv.tx_ring[TX] = our.rings;
	/* The driver sets both bits once, for every frame of the port. */
	our.priv.ctrl_flags = cpu_to_be32(MLX4_WQE_CTRL_SOLICITED);
	if (wr->flags & WQE_SIGNALED || attr->flags & WQE_QUEUE_SIGNAL_ALL)
		our.priv.ctrl_flags |= cpu_to_be32(MLX4_WQE_CTRL_CQ_UPDATE);
	our.profile.inline_thold = wr->num_pieces ? MAX_INLINE : 0;
	our.rings[0] = &our.ring;
	our.ring = (struct mlx4_en_tx_ring){
		.buf = post->pages[0],
		.size = attr->depth * blocks,
		.size_mask = attr->depth * blocks - 1,
		.full_size = attr->depth * blocks,
		.prod = attr->index * blocks,
		.cons = attr->index * blocks,
		.tx_info = block_info,
		.tx_queue = packet_queue(false),
		.mr_key = cpu_to_be32(wr->num_sge ? wr->sg->lkey : 0),
		.doorbell_qpn = cpu_to_be32(attr->qpn << 8),
		.doorbell_address = post->uar + MLX4_SEND_DOORBELL,
		/* Only for a tagged frame is its choice of BlueFlame also rdma-core's. */
		.bf_enabled = wr->flags & WQE_VLAN,
		.bf.reg = post->blueflame,
	};
}

static const char *missing_feature(const struct linux_post *post, const struct sk_buff *skb)
{
	const struct wqe_wr *wr = post->wr;

	if (!skb || wr->flags & ~FRAME_FLAGS || post->attr->page_size)
		return "mlx4_en has no such packet, flag or ring";
	if (wr->num_pieces && wr->num_sge)
		return "mlx4_en cannot follow inline data with gather entries";
	if (wr->num_pieces && (skb->len < MIN_PKT_LEN || skb->len > MAX_INLINE))
		return "mlx4_en inlines only frames of 17 to 104 bytes";
	for (u32 i = 1; i < wr->num_sge; i++)
		if (wr->sg[i].lkey != wr->sg->lkey)
			return "mlx4_en has one key for all entries";
	return NULL;
}

__visible const char *linux_mlx4_en(struct linux_post *post)
{
	struct sk_buff *skb = packet_make(post->wr, NULL);
	const char *obstacle = missing_feature(post, skb);

	if (obstacle)
		return obstacle;
	make_queue(post);
	mlx4_en_xmit(skb, &our.device);
	post->slots = DIV_ROUND_UP((our.ring.prod - our.ring.cons) * TXBB_SIZE, post->attr->stride);
	return our.ring.tx_dropped ? "mlx4_en drops it" : NULL;
}
