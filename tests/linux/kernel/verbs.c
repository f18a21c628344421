// SPDX-License-Identifier: MIT
/* A case in the terms of the kernel's verbs, for both RDMA drivers. */
#include "verbs.h"

#include <rdma/ib_cache.h>

enum { VERBS_FLAGS = WQE_SIGNALED | WQE_SOLICITED | WQE_FENCE | WQE_FENCE_READS | WQE_CSUM };

const struct linux_post *verbs_post;

static const struct {
	enum wqe_op op;
	enum ib_wr_opcode opcode;
} opcodes[] = {
	{ WQE_OP_SEND, IB_WR_SEND },
	{ WQE_OP_SEND_IMM, IB_WR_SEND_WITH_IMM },
	{ WQE_OP_SEND_INV, IB_WR_SEND_WITH_INV },
	{ WQE_OP_WRITE, IB_WR_RDMA_WRITE },
	{ WQE_OP_WRITE_IMM, IB_WR_RDMA_WRITE_WITH_IMM },
	{ WQE_OP_READ, IB_WR_RDMA_READ },
	{ WQE_OP_CMP_SWAP, IB_WR_ATOMIC_CMP_AND_SWP },
	{ WQE_OP_FETCH_ADD, IB_WR_ATOMIC_FETCH_AND_ADD },
	{ WQE_OP_MASKED_CMP_SWAP, IB_WR_MASKED_ATOMIC_CMP_AND_SWP },
	{ WQE_OP_MASKED_FETCH_ADD, IB_WR_MASKED_ATOMIC_FETCH_AND_ADD },
	{ WQE_OP_LOCAL_INV, IB_WR_LOCAL_INV },
	{ WQE_OP_REG_MR, IB_WR_REG_MR },
	{ WQE_OP_TSO, IB_WR_LSO },
	/* Verbs have no NOP. Neither driver's table lists this opcode, so both post it as 0. */
	{ WQE_OP_NOP, IB_WR_RDMA_READ_WITH_INV },
};

int verbs_access(uint32_t access)
{
	return (access & WQE_ACCESS_LOCAL_WRITE ? IB_ACCESS_LOCAL_WRITE : 0) |
	       (access & WQE_ACCESS_REMOTE_WRITE ? IB_ACCESS_REMOTE_WRITE : 0) |
	       (access & WQE_ACCESS_REMOTE_READ ? IB_ACCESS_REMOTE_READ : 0) |
	       (access & WQE_ACCESS_ATOMIC ? IB_ACCESS_REMOTE_ATOMIC : 0) |
	       (access & WQE_ACCESS_RELAXED_WRITE ? IB_ACCESS_RELAXED_ORDERING : 0);
}

static void set_address(struct verbs_request *request, const struct linux_post *post)
{
	const struct wqe_address *address = &post->request->address;
	const struct wqe_grh *grh = &address->grh;
	struct rdma_ah_attr *attr = &request->address;
	union ib_gid dgid;

	attr->type =
		address->link == WQE_LINK_ETHERNET ? RDMA_AH_ATTR_TYPE_ROCE : RDMA_AH_ATTR_TYPE_IB;
	rdma_ah_set_port_num(attr, address->port);
	rdma_ah_set_sl(attr, address->sl);
	rdma_ah_set_static_rate(attr, address->static_rate);
	rdma_ah_set_dlid(attr, address->dlid);
	rdma_ah_set_path_bits(attr, address->path_bits);
	if (address->link == WQE_LINK_ETHERNET)
		memcpy(attr->roce.dmac, address->mac, ETH_ALEN);
	if (!(address->flags & WQE_ADDRESS_GRH))
		return;
	memcpy(dgid.raw, grh->dgid, sizeof(dgid));
	rdma_ah_set_grh(attr, &dgid, grh->flow_label, grh->sgid_index, grh->hop_limit, grh->tclass);
	attr->grh.sgid_attr = &request->source;
	request->source.index = grh->sgid_index;
	request->source.gid_type =
		address->flags & WQE_ADDRESS_ROCE_V2 ? IB_GID_TYPE_ROCE_UDP_ENCAP : IB_GID_TYPE_IB;
	if (post->wr->mlx)
		memcpy(request->source.gid.raw, post->wr->mlx->sgid, sizeof(dgid));
}

static void set_operands(struct verbs_request *request, const struct wqe_wr *wr)
{
	const bool swaps = wr->op == WQE_OP_CMP_SWAP || wr->op == WQE_OP_MASKED_CMP_SWAP;

	if (wr->op == WQE_OP_SEND_INV || wr->op == WQE_OP_LOCAL_INV)
		request->send.ex.invalidate_rkey = wr->invalidate_rkey;
	else
		request->send.ex.imm_data = cpu_to_be32(wr->imm);

	switch (wr->op) {
	case WQE_OP_WRITE:
	case WQE_OP_WRITE_IMM:
	case WQE_OP_READ:
		request->rdma.remote_addr = wr->remote.addr;
		request->rdma.rkey = wr->remote.rkey;
		break;
	case WQE_OP_CMP_SWAP:
	case WQE_OP_FETCH_ADD:
	case WQE_OP_MASKED_CMP_SWAP:
	case WQE_OP_MASKED_FETCH_ADD:
		request->atomic.remote_addr = wr->remote.addr;
		request->atomic.rkey = wr->remote.rkey;
		request->atomic.compare_add = swaps ? wr->atomic.compare : wr->atomic.add;
		request->atomic.compare_add_mask =
			swaps ? wr->atomic.compare_mask : wr->atomic.boundary;
		request->atomic.swap = wr->atomic.swap;
		request->atomic.swap_mask = wr->atomic.swap_mask;
		break;
	case WQE_OP_REG_MR:
		request->reg.key = wr->reg->key;
		request->reg.access = verbs_access(wr->reg->access);
		break;
	default:
		request->ud.remote_qpn = wr->ud.qpn;
		request->ud.remote_qkey = wr->ud.qkey;
		request->ud.header = (void *)wr->tso.header;
		request->ud.hlen = wr->tso.header_length;
		request->ud.mss = wr->tso.mss;
	}
}

const char *verbs_translate(struct verbs_request *request, const struct linux_post *post)
{
	const struct wqe_wr *wr = post->wr;
	const uint32_t count = wr->num_pieces + wr->num_sge;
	size_t row = 0;

	verbs_post = post;
	memset(request, 0, sizeof(*request));
	if (wr->num_pieces && wr->num_sge)
		return "verbs cannot follow inline data with gather entries";
	if (count > VERBS_MAX_SGE || wr->flags & ~VERBS_FLAGS)
		return "verbs have no such flag, or not so many entries";
	if (post->request->address.flags & (WQE_ADDRESS_COMPACT | WQE_ADDRESS_LOOPBACK))
		return "verbs have no compact or forced-loopback address";
	for (uint32_t i = 0; i < wr->num_sge; i++)
		request->sg[i] =
			(struct ib_sge){ wr->sg[i].addr, wr->sg[i].length, wr->sg[i].lkey };
	for (uint32_t i = 0; i < wr->num_pieces; i++)
		request->sg[i] =
			(struct ib_sge){ (uintptr_t)wr->pieces[i].data, wr->pieces[i].length };
	if (wr->op == WQE_OP_RECV) {
		request->recv = (struct ib_recv_wr){ .sg_list = request->sg, .num_sge = count };
		return post->request->srq ? "the SRQ code is not built" : NULL;
	}

	while (opcodes[row].op != wr->op)
		if (++row == ARRAY_SIZE(opcodes))
			return "the kernel's verbs have no such opcode";
	request->send = (struct ib_send_wr){
		.opcode = opcodes[row].opcode,
		.sg_list = request->sg,
		.num_sge = count,
		.send_flags = (wr->flags & WQE_SIGNALED ? IB_SEND_SIGNALED : 0) |
			      (wr->flags & WQE_SOLICITED ? IB_SEND_SOLICITED : 0) |
			      (wr->flags & (WQE_FENCE | WQE_FENCE_READS) ? IB_SEND_FENCE : 0) |
			      (wr->flags & WQE_CSUM ? IB_SEND_IP_CSUM : 0) |
			      (wr->num_pieces ? IB_SEND_INLINE : 0),
	};
	set_operands(request, wr);
	if (post->request->has_address)
		set_address(request, post);
	return NULL;
}

/* Stubs for the port's tables, which answer from the case. */

enum rdma_link_layer rdma_port_get_link_layer(struct ib_device *device, u32 port)
{
	return verbs_post->request->address.link == WQE_LINK_ETHERNET ? IB_LINK_LAYER_ETHERNET :
									IB_LINK_LAYER_INFINIBAND;
}

int rdma_read_gid_l2_fields(const struct ib_gid_attr *source, u16 *vlan, u8 *smac)
{
	const struct wqe_address *address = &verbs_post->request->address;

	*vlan = address->flags & WQE_ADDRESS_VLAN ? address->vlan : 0xffff;
	if (verbs_post->wr->mlx)
		memcpy(smac, verbs_post->wr->mlx->smac, ETH_ALEN);
	return 0;
}

int ib_get_cached_pkey(struct ib_device *device, u32 port, int index, u16 *pkey)
{
	*pkey = verbs_post->wr->mlx->pkey;
	return 0;
}

bool rdma_is_zero_gid(const union ib_gid *gid)
{
	return !gid->global.subnet_prefix && !gid->global.interface_id;
}
