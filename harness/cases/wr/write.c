// SPDX-License-Identifier: MIT
/* Writes a work request as the "wr" object of a case. */
#include "cases/wr/keys.h"
#include "cases/wr/operands.h"

#define WITHOUT_PAYLOAD                                                                        \
	(OP(LOCAL_INV) | OP(BIND_MW) | OP(REG_MR) | OP(NOP) | OP(WAIT) | OP(WAIT_TIME) |       \
	 OP(SEND_ENABLE) | OP(CONFIGURE_KEY) | OP(UPDATE_KEY) | OP(REVOKE_KEY) | OP(SET_PSV) | \
	 OP(TAG_REMOVE) | OP(TAG_SYNC))
#define WITHOUT_DESTINATION (WITHOUT_PAYLOAD | OP(RECV) | OP(DUMP) | OP(COPY) | OP(TAG_ADD))

static json_t *pieces_json(const struct wqe_wr *wr)
{
	json_t *list = json_array();

	for (uint32_t i = 0; i < wr->num_pieces; i++)
		json_array_append_new(list,
				      value_hex(wr->pieces[i].data, wr->pieces[i].length, NULL));
	return list;
}

/* The frame's head is dealt out among the entries that it came from. */
static json_t *entries_json(const struct wqe_sge *entries, uint32_t count, const uint8_t *head,
			    uint32_t head_length)
{
	json_t *list = json_array();

	for (uint32_t i = 0; i < count; i++) {
		json_t *entry = members_write(json_object(), sge_numbers, &entries[i], 0);
		uint32_t share = entries[i].length < head_length ? entries[i].length : head_length;

		if (head && share) {
			json_object_set_new(entry, "head", value_hex(head, share, NULL));
			head += share;
			head_length -= share;
		}
		json_array_append_new(list, entry);
	}
	return list;
}

static json_t *destination_json(const struct case_wr *request, const struct member *numbers)
{
	const struct wqe_wr *wr = &request->wr;
	json_t *json = members_write(json_object(), numbers, wr, 0);

	if (request->has_address || wr->mlx)
		json_object_set_new(json, "av",
				    case_address_json(request->has_address ? &request->address :
									     &wr->mlx->address));
	return json;
}

static json_t *tso_json(const struct wqe_wr *wr)
{
	json_t *header =
		value_hex(wr->tso.header, wr->tso.header ? wr->tso.header_length : 0, NULL);

	return members_write(json_pack("{so}", "header", header), tso_numbers, wr, 0);
}

static json_t *bind_json(const struct wqe_bind *bind)
{
	json_t *json = members_write(json_object(), bind_numbers, bind, 0);

	json_object_set_new(json, "access", value_flags(wr_access, bind->access));
	return json;
}

static json_t *reg_json(const struct wqe_reg *reg)
{
	json_t *json = members_write(json_object(), reg_numbers, reg, 0);

	json_object_set_new(json, "access", value_flags(wr_access, reg->access));
	json_object_set_new(json, "translation", value_choice(wr_translations, reg->translation));
	if (reg->translation == WQE_TRANSLATION_KLM && reg->klms) {
		json_object_set_new(json, "klms", entries_json(reg->klms, reg->count, NULL, 0));
	} else if (reg->translation == WQE_TRANSLATION_MTT && reg->pages) {
		json_t *pages = json_array();

		for (uint32_t i = 0; i < reg->count; i++)
			json_array_append_new(pages, value_hex_number(reg->pages[i]));
		json_object_set_new(json, "pages", pages);
	}
	return json;
}

static json_t *mlx_json(const struct wqe_mlx *mlx)
{
	json_t *json = members_write(json_object(), mlx_numbers, mlx, 0);

	if (mlx->address.flags & WQE_ADDRESS_GRH)
		json_object_set_new(json, "sgid", value_gid(mlx->sgid));
	if (mlx->address.link == WQE_LINK_ETHERNET)
		json_object_set_new(json, "smac", value_mac(mlx->smac));
	return json;
}

static json_t *parser_json(const struct wqe_parser *parser)
{
	json_t *json = members_write(json_object(), parser_numbers, parser, 0);

	json_object_set_new(json, "flags", value_flags(wr_parser_flags, parser->flags));
	return json;
}

static json_t *order_json(const struct wqe_wr *wr)
{
	json_t *list = json_array();

	for (uint32_t i = 0; i < wr->num_pieces + wr->num_sge && i < CASE_MAX_ORDER; i++)
		json_array_append_new(
			list, json_string(wr->extra->inline_frames >> i & 1 ? "data" : "sg"));
	return list;
}

static void add_extra(json_t *json, const struct wqe_wr *wr)
{
	if (wr->flags & WQE_PARSER)
		json_object_set_new(json, "parser", parser_json(&wr->extra->parser));
	if (wr->flags & WQE_METADATA)
		json_object_set_new(json, "metadata", value_hex_number(wr->extra->metadata));
	if (wr->flags & WQE_INTERLEAVED)
		json_object_set_new(json, "order", order_json(wr));
}

static void add_destination(json_t *json, const struct case_wr *request, enum wqe_qp_type type)
{
	bool management = type == WQE_QP_SMI || type == WQE_QP_GSI;

	if (type == WQE_QP_UD || management)
		json_object_set_new(json, "ud", destination_json(request, ud_numbers));
	if (type == WQE_QP_DCI)
		json_object_set_new(json, "dc", destination_json(request, dc_numbers));
	if (management && request->wr.mlx)
		json_object_set_new(json, "mlx", mlx_json(request->wr.mlx));
}

json_t *case_wr_json(const struct case_wr *wr, enum wqe_qp_type type)
{
	const struct wqe_wr *w = &wr->wr;
	uint32_t op = (uint32_t)w->op < WQE_OP_COUNT ? 1U << w->op : 0;
	bool all_inline = w->num_pieces && !w->num_sge;
	json_t *json = json_pack(
		"{soso}", "op", value_choice(case_ops, wr->srq ? CASE_OP_SRQ_RECV : w->op), "flags",
		value_flags(wr_flags, (w->flags & ~CASE_INLINE) | (all_inline ? CASE_INLINE : 0)));
	bool names_srq = type == WQE_QP_XRC && (w->srqn || !(op & WITHOUT_DESTINATION));

	members_write(json, wr_numbers, w, op | (names_srq ? ON_XRC : 0));
	if (w->flags & WQE_VLAN)
		json_object_set_new(json, "vlan_tag", json_integer(w->eth.vlan_tag));
	if (!(op & WITHOUT_DESTINATION) || (wr->has_address && w->op == WQE_OP_NOP))
		add_destination(json, wr, type);
	if (w->op == WQE_OP_TSO)
		json_object_set_new(json, "tso", tso_json(w));
	if (w->op == WQE_OP_BIND_MW && w->bind)
		json_object_set_new(json, "bind", bind_json(w->bind));
	if (w->op == WQE_OP_REG_MR && w->reg)
		json_object_set_new(json, "reg", reg_json(w->reg));
	add_extra(json, w);
	operands_write(json, w);
	if (w->num_pieces)
		json_object_set_new(json, "data", pieces_json(w));
	if (w->num_sge || !(w->num_pieces || op & WITHOUT_PAYLOAD))
		json_object_set_new(
			json, "sg",
			entries_json(w->sg, w->num_sge, w->eth.head, w->eth.head_length));
	return json;
}
