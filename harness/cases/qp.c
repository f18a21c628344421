// SPDX-License-Identifier: MIT
/* The "qp" object of a case, to and from JSON: the queue that the request is posted on. */
#include "cases/request.h"
#include "util/member.h"

#define QPN_BITS 24

const struct name case_families[] = { { "mlx4", WQE_MLX4 }, { "mlx5", WQE_MLX5 }, { 0 } };

const struct name case_qp_types[] = {
	{ "rc", WQE_QP_RC },   { "uc", WQE_QP_UC },   { "ud", WQE_QP_UD },
	{ "xrc", WQE_QP_XRC }, { "raw", WQE_QP_RAW }, { "dci", WQE_QP_DCI },
	{ "smi", WQE_QP_SMI }, { "gsi", WQE_QP_GSI }, { 0 },
};

const struct name case_links[] = {
	{ "ib", WQE_LINK_INFINIBAND },
	{ "eth", WQE_LINK_ETHERNET },
	{ 0 },
};

static const struct name reg_fences[] = {
	{ "strong", WQE_REG_FENCE_STRONG },
	{ "small", WQE_REG_FENCE_SMALL },
	{ "none", WQE_REG_FENCE_NONE },
	{ 0 },
};

static const struct name flags[] = {
	{ "sig_all", WQE_QUEUE_SIGNAL_ALL },  { "signature", WQE_QUEUE_SIGNATURE },
	{ "shrinking", WQE_QUEUE_SHRINKING }, { "ctrl_vlan", WQE_QUEUE_CTRL_VLAN },
	{ "ipoib", WQE_QUEUE_IPOIB },	      { 0 },
};

static const struct name caps[] = {
	{ "csum_offload", WQE_CAP_CSUM },
	{ "atomics", WQE_CAP_ATOMICS },
	{ "masked_atomics", WQE_CAP_MASKED_ATOMICS },
	{ "vlan_insert", WQE_CAP_VLAN_INSERT },
	{ "multi_packet", WQE_CAP_MULTI_PACKET },
	{ "compact_av", WQE_CAP_COMPACT_AV },
	{ "tunnels", WQE_CAP_TUNNELS },
	{ "parser", WQE_CAP_PARSER },
	{ "parser_tso", WQE_CAP_PARSER_TSO },
	{ "cross_channel", WQE_CAP_CROSS_CHANNEL },
	{ "wait_time", WQE_CAP_WAIT_TIME },
	{ "copy", WQE_CAP_COPY },
	{ "tags", WQE_CAP_TAGS },
	{ "block_signature", WQE_CAP_BLOCK_SIGNATURE },
	{ "crypto", WQE_CAP_CRYPTO },
	{ "crypto_one_block", WQE_CAP_CRYPTO_ONE_BLOCK },
	{ 0 },
};

/* Zero is a limit like any other for these two, so their presence is kept apart. */
enum { GIVEN_SGE = 1 << 0, GIVEN_INLINE = 1 << 1 };

#define ATTR(name, ...) MEMBER(#name, struct case_qp, attr.name, __VA_ARGS__)

static const struct member numbers[] = {
	ATTR(qpn, MEMBER_PLAIN),
	ATTR(depth, MEMBER_OPTIONAL),
	ATTR(stride, MEMBER_OPTIONAL),
	ATTR(index, MEMBER_OPTIONAL),
	ATTR(max_sge, MEMBER_PLAIN, GIVEN_SGE),
	ATTR(max_inline, MEMBER_PLAIN, GIVEN_INLINE),
	ATTR(max_wr, MEMBER_OPTIONAL),
	ATTR(max_tso_header, MEMBER_OPTIONAL),
	ATTR(max_wqe_size, MEMBER_OPTIONAL),
	ATTR(max_message, MEMBER_OPTIONAL),
	ATTR(max_copy, MEMBER_OPTIONAL | MEMBER_HEX),
	ATTR(page_size, MEMBER_OPTIONAL),
	ATTR(pd, MEMBER_OPTIONAL),
	ATTR(port, MEMBER_OPTIONAL),
	ATTR(qkey, MEMBER_OPTIONAL | MEMBER_HEX),
	MEMBER("pending", struct case_qp, pending, MEMBER_OPTIONAL),
	{ 0 },
};

int case_qp_read(struct object *record, struct case_qp *qp)
{
	struct wqe_sq_attr *attr = &qp->attr;
	struct object o;

	*qp = (struct case_qp){ 0 };
	object_require(record, "qp");
	object_child(record, "qp", &o);
	object_require(&o, "type");
	attr->type = object_choice(&o, "type", case_qp_types, WQE_QP_RC);
	attr->link =
		object_choice(&o, "link", case_links,
			      attr->type == WQE_QP_RAW ? WQE_LINK_ETHERNET : WQE_LINK_INFINIBAND);
	attr->qpn = object_number(&o, "qpn", QPN_BITS);
	members_read(&o, numbers, qp);
	attr->flags = switches_read(&o, flags, 0);
	attr->caps = switches_read(&o, caps, CASE_ALL_CAPS);
	attr->inline_header = object_bool(&o, "inline_l2", true) ? CASE_INLINE_L2 : 0;
	if (object_get(&o, "inline_header"))
		attr->inline_header = object_number(&o, "inline_header", 32);
	if (object_get(&o, "inline_header") && object_get(&o, "inline_l2"))
		object_fail(&o, "inline_header", "give either this or \"inline_l2\"");
	attr->reg_fence = object_choice(&o, "reg_fence", reg_fences, WQE_REG_FENCE_STRONG);
	qp->after_umr = object_bool(&o, "after_umr", false);
	qp->ip_gids = object_bool(&o, "ip_gids", false);
	qp->has_link = object_get(&o, "link");
	qp->has_max_sge = object_get(&o, "max_sge");
	qp->has_max_inline = object_get(&o, "max_inline");
	return object_close(&o);
}

json_t *case_qp_json(const struct case_qp *qp)
{
	const struct wqe_sq_attr *attr = &qp->attr;
	json_t *json = json_pack("{so}", "type", value_choice(case_qp_types, attr->type));

	members_write(json, numbers, qp,
		      (qp->has_max_sge || attr->max_sge ? GIVEN_SGE : 0) |
			      (qp->has_max_inline || attr->max_inline ? GIVEN_INLINE : 0));
	if (qp->has_link || attr->link != WQE_LINK_INFINIBAND)
		json_object_set_new(json, "link", value_choice(case_links, attr->link));
	switches_write(json, flags, attr->flags, 0);
	switches_write(json, caps, attr->caps, CASE_ALL_CAPS);
	if (attr->type == WQE_QP_RAW && !attr->inline_header)
		json_object_set_new(json, "inline_l2", json_false());
	else if (attr->type == WQE_QP_RAW && attr->inline_header != CASE_INLINE_L2)
		json_object_set_new(json, "inline_header", json_integer(attr->inline_header));
	if (attr->reg_fence != WQE_REG_FENCE_STRONG)
		json_object_set_new(json, "reg_fence", value_choice(reg_fences, attr->reg_fence));
	if (qp->after_umr)
		json_object_set_new(json, "after_umr", json_true());
	if (qp->ip_gids)
		json_object_set_new(json, "ip_gids", json_true());
	return json;
}
