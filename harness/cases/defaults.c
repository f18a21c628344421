// SPDX-License-Identifier: MIT
/* Works out the queue limits that a case leaves unsaid, and encodes its address. */
#include "cases/outcome.h"
#include "cases/queue.h"

static bool is_power_of_two(uint32_t n)
{
	return n && !(n & (n - 1));
}

static int check_ring(const struct wqe_sq_attr *attr, struct diag *diag)
{
	uint64_t size = (uint64_t)attr->depth * attr->stride;

	if (!attr->depth || !attr->stride)
		return diag_set(diag, "qp.%s: this key is missing or 0",
				attr->depth ? "stride" : "depth");
	if (!is_power_of_two(attr->depth))
		return diag_set(diag, "qp.depth must be a power of two, not %u", attr->depth);
	if (!is_power_of_two(attr->stride) || attr->stride > OUTCOME_MAX_WQE)
		return diag_set(diag, "qp.stride must be a power of two up to %d, not %u",
				OUTCOME_MAX_WQE, attr->stride);
	if (size > (uint64_t)OUTCOME_MAX_RING_MIB << 20)
		return diag_set(diag,
				"qp.depth: a ring of %u slots is larger than the limit of %d MiB",
				attr->depth, OUTCOME_MAX_RING_MIB);
	if (attr->page_size &&
	    (!is_power_of_two(attr->page_size) || attr->page_size < attr->stride))
		return diag_set(diag,
				"qp.page_size must be a power of two that holds a slot, not %u",
				attr->page_size);
	return 0;
}

/* Keys that nothing would read, on this family or this kind of queue. */
static const char *misplaced_key(const struct queue_plan *plan)
{
	const struct case_qp *qp = &plan->qp;
	bool send = plan->kind == QUEUE_SEND;

	if (qp->after_umr && !(send && plan->family == WQE_MLX5))
		return "qp.after_umr is for mlx5 send queues";
	if (qp->attr.max_copy && !(send && plan->family == WQE_MLX5))
		return "qp.max_copy is for mlx5 send queues";
	if (qp->after_umr && qp->pending)
		return "qp.after_umr and qp.pending exclude each other";
	if (qp->attr.page_size && !send)
		return "qp.page_size is for send queues";
	if (qp->pending > qp->attr.depth)
		return "qp.pending is more than qp.depth";
	return NULL;
}

/* The limits that follow from the room in an mlx4 slot, as the stock provider reports them. */
static void size_mlx4(struct case_qp *qp)
{
	struct wqe_sq_attr *attr = &qp->attr;
	uint32_t size = attr->max_wqe_size ? attr->max_wqe_size : attr->stride;
	uint32_t header = attr->type == WQE_QP_UD ? 64 : attr->type == WQE_QP_RAW ? 16 : 32;
	uint32_t room = size > header ? size - header : 0;

	if (!qp->has_max_sge)
		attr->max_sge = room / 16;
	if (!qp->has_max_inline)
		attr->max_inline = room - 4 * ((room + 63) / 64);
}

/* On mlx5 the case's limits are a wish, which the provider rounds up to whole blocks. */
static void size_mlx5(struct case_qp *qp, const struct wqe_wr *wr)
{
	struct wqe_sq_attr *attr = &qp->attr;
	struct wqe_sq_attr granted = { 0 };

	if (!qp->has_max_sge) {
		attr->max_sge = wr->num_sge;
		for (uint32_t i = 0; !qp->has_max_inline && i < wr->num_pieces; i++)
			attr->max_inline += wr->pieces[i].length;
	}

	struct wqe_sq_wish wish = {
		.type = attr->type,
		.flags = attr->flags & WQE_QUEUE_IPOIB,
		.max_wr = 1,
		.max_sge = attr->max_sge,
		.max_inline = attr->max_inline,
		.max_tso_header = attr->max_tso_header,
	};

	/* No provider grants more, so there is no rule to follow: the limits stay as they are. */
	if (wqe_mlx5_sq_size(&wish, &granted))
		return;
	attr->max_inline = granted.max_inline;
	wish.max_wr = attr->depth / granted.depth;
	if (!attr->max_wr && wish.max_wr && !wqe_mlx5_sq_size(&wish, &granted))
		attr->max_wr = granted.max_wr;
}

static void encode_address(struct queue_plan *plan, struct wqe_address address)
{
	enum wqe_qp_type type = plan->qp.attr.type;

	plan->qp.attr.link = address.link;
	if (plan->family == WQE_MLX5) {
		plan->address_error = wqe_mlx5_av_init(&plan->av, &address);
	} else if (type == WQE_QP_SMI || type == WQE_QP_GSI) {
		if (plan->wr.mlx)
			plan->mlx = *plan->wr.mlx;
		plan->mlx.address = address;
		plan->wr.mlx = &plan->mlx;
		return;
	} else {
		if (address.link == WQE_LINK_ETHERNET && !plan->qp.ip_gids) {
			/* A case has no source GID, so a multicast address keeps its own VLAN. */
			address.flags |= WQE_ADDRESS_MAC_GIDS;
			(void)wqe_address_from_gids(&address, NULL);
		}
		plan->address_error = wqe_mlx4_av_init(&plan->av, &address);
	}
	if (type == WQE_QP_DCI)
		plan->wr.dc.av = &plan->av;
	else
		plan->wr.ud.av = &plan->av;
}

int queue_plan(struct queue_plan *plan, enum wqe_family family, const struct case_qp *qp,
	       const struct case_wr *wr, struct diag *diag)
{
	bool send = wr->wr.op != WQE_OP_RECV;

	*plan = (struct queue_plan){
		.family = family,
		.kind = send	? QUEUE_SEND :
			wr->srq ? QUEUE_SRQ :
				  QUEUE_RECV,
		.qp = *qp,
		.wr = wr->wr,
	};
	if (family != WQE_MLX4 && family != WQE_MLX5)
		return diag_set(diag, "family: this key is missing");
	if (family == WQE_MLX5 && send && !qp->attr.stride)
		plan->qp.attr.stride = WQE_BLOCK;
	if (check_ring(&plan->qp.attr, diag))
		return -1;
	if (misplaced_key(plan))
		return diag_set(diag, "%s", misplaced_key(plan));
	if (!send) {
		/* The other flags are the send queue's, and an SRQ is no part of the QP. */
		plan->qp.attr.flags &= wr->srq ? 0 : WQE_QUEUE_SIGNATURE;
		return 0;
	}

	if (family == WQE_MLX5)
		size_mlx5(&plan->qp, &wr->wr);
	else
		size_mlx4(&plan->qp);
	if (family == WQE_MLX4 || qp->attr.type != WQE_QP_RAW)
		plan->qp.attr.inline_header = 0;
	if (wr->has_address)
		encode_address(plan, wr->address);
	return 0;
}
