// SPDX-License-Identifier: MIT
/* A case as a socket buffer, for both Ethernet drivers. */
#include "packet.h"

#include <linux/dma-mapping.h>
#include <linux/if_vlan.h>

enum { LINEAR_ROOM = 2048 };

/* Drivers read only a packet's headers, so there is no memory behind the rest of it. */
static u8 linear[PAGE_SIZE] __aligned(PAGE_SIZE);
static struct page fragment_pages[MAX_SKB_FRAGS];

static struct {
	const struct wqe_sge *entries;
	u32 first_entry_offset; /* in the linear part */
	__be32 *key;
} mapping;

/* Per-CPU data is addressed from a segment base, which in a process is 0. */
struct softnet_data softnet_data;

static u32 append(u32 length, const void *bytes, size_t count)
{
	if (count && length + count <= LINEAR_ROOM / 2)
		memcpy(linear + length, bytes, count);
	return length + count;
}

static void set_offloads(struct sk_buff *skb, const struct wqe_wr *wr)
{
	if (wr->flags & (WQE_CSUM | WQE_CSUM_L3))
		skb->ip_summed = CHECKSUM_PARTIAL;
	skb->encapsulation = !!(wr->flags & WQE_CSUM_INNER_L4);
	if (wr->flags & WQE_VLAN)
		__vlan_hwaccel_put_tag(
			skb, htons(wr->flags & WQE_VLAN_8021AD ? ETH_P_8021AD : ETH_P_8021Q),
			wr->eth.vlan_tag);
	if (wr->op != WQE_OP_TSO)
		return;
	skb_shinfo(skb)->gso_size = wr->tso.mss;
	skb_shinfo(skb)->gso_segs = 1;
	skb_shinfo(skb)->gso_type = SKB_GSO_TCPV4;
	/*
	 * The drivers take all up to the end of the TCP header. A case's header is any bytes, so
	 * TCP is said to start right after it, where the zeros give it a length of 0.
	 */
	skb_set_transport_header(skb, wr->tso.header_length);
	skb_set_inner_transport_header(skb, wr->tso.header_length);
}

struct sk_buff *packet_make(const struct wqe_wr *wr, __be32 *key)
{
	static struct sk_buff skb;
	u32 length = 0;

	memset(linear, 0, sizeof(linear));
	skb = (struct sk_buff){ .head = linear, .data = linear, .end = LINEAR_ROOM };
	refcount_set(&skb.users, 1);
	if (wr->op == WQE_OP_TSO)
		length = append(length, wr->tso.header, wr->tso.header_length);
	for (u32 i = 0; i < wr->num_pieces; i++)
		length = append(length, wr->pieces[i].data, wr->pieces[i].length);
	if (length > LINEAR_ROOM / 2 || wr->num_sge > 1 + MAX_SKB_FRAGS)
		return NULL;
	if (wr->op != WQE_OP_TSO)
		append(length, wr->eth.head, wr->eth.head_length);
	mapping.entries = wr->sg;
	mapping.first_entry_offset = length;
	mapping.key = key;

	skb.len = length;
	for (u32 i = 0; i < wr->num_sge; i++) {
		if (!wr->sg[i].length)
			return NULL;
		skb.len += wr->sg[i].length;
		if (!i)
			continue;
		skb.data_len += wr->sg[i].length;
		skb_shinfo(&skb)->frags[skb_shinfo(&skb)->nr_frags++] =
			(skb_frag_t){ .bv_page = &fragment_pages[i - 1],
				      .bv_len = wr->sg[i].length };
	}
	set_offloads(&skb, wr);
	return &skb;
}

struct netdev_queue *packet_queue(bool more)
{
	static struct netdev_queue queue;

	memset(&queue, 0, sizeof(queue));
	queue.dql.adj_limit = DQL_MAX_LIMIT;
	__this_cpu_write(softnet_data.xmit.more, more);
	return &queue;
}

dma_addr_t dma_map_page_attrs(struct device *device, struct page *page, size_t offset, size_t size,
			      enum dma_data_direction direction, unsigned long attrs)
{
	const bool is_fragment = page >= fragment_pages && page < fragment_pages + MAX_SKB_FRAGS;
	const struct wqe_sge *entry = &mapping.entries[is_fragment ? 1 + page - fragment_pages : 0];

	if (mapping.key)
		*mapping.key = cpu_to_be32(entry->lkey);
	return entry->addr + offset - (is_fragment ? 0 : mapping.first_entry_offset);
}
