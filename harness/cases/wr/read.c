// SPDX-License-Identifier: MIT
/* Reads a work request from the "wr" object of a case. */
#include <string.h>
#include <sys/param.h>

#include "cases/wr/keys.h"
#include "cases/wr/operands.h"
#include "cases/wr/storage.h"

#define MAX_HEAD 256 /* bytes of a frame's start that are kept; no family reads as many */

struct reader {
	struct object o; /* "wr" itself */
	const struct case_qp *qp;
	struct case_wr *request;
	struct wqe_wr *wr;
};

static void *allocate(struct reader *r, size_t size)
{
	return case_allocate(r->request, &r->o, size);
}

static struct wqe_piece read_bytes(struct reader *r, struct object *o, const char *key,
				   json_t *value)
{
	size_t size = json_string_length(value) / 2;
	uint8_t *bytes = allocate(r, size <= CASE_MAX_BYTES ? size : 0);

	if (!bytes)
		return (struct wqe_piece){ "", 0 };
	return (struct wqe_piece){ bytes,
				   object_hex_element(o, key, value, CASE_MAX_BYTES, bytes, NULL) };
}

static void read_pieces(struct reader *r)
{
	size_t count = object_list(&r->o, "data", CASE_MAX_ENTRIES);
	struct wqe_piece *pieces = count ? allocate(r, count * sizeof(*pieces)) : NULL;

	r->wr->pieces = pieces;
	r->wr->num_pieces = pieces ? count : 0;
	for (size_t i = 0; i < r->wr->num_pieces; i++)
		pieces[i] =
			read_bytes(r, &r->o, "data", json_array_get(object_get(&r->o, "data"), i));
}

/* libwqe takes the start of a frame in one run, so a head counts if it continues the last. */
static void read_head(struct reader *r, struct object *entry, uint64_t offset, uint32_t length)
{
	struct wqe_eth *eth = &r->wr->eth;
	json_t *value = object_get(entry, "head");

	if (!value)
		return;

	struct wqe_piece head = read_bytes(r, entry, "head", value);
	size_t taken = MIN(head.length, length);

	if (!eth->head)
		eth->head = allocate(r, MAX_HEAD);
	if (!eth->head || offset != eth->head_length)
		return;
	taken = MIN(taken, MAX_HEAD - offset);
	memcpy((uint8_t *)eth->head + offset, head.data, taken);
	eth->head_length += taken;
}

/* Gather entries, or KLMs, which have no heads. */
static const struct wqe_sge *read_entries(struct reader *r, struct object *parent, const char *key,
					  uint32_t *count)
{
	size_t length = object_list(parent, key, CASE_MAX_ENTRIES);
	struct wqe_sge *entries = length ? allocate(r, length * sizeof(*entries)) : NULL;
	uint64_t offset = 0;

	*count = entries ? length : 0;
	for (size_t i = 0; i < *count; i++) {
		struct object o;

		object_element(parent, key, i, &o);
		members_read(&o, sge_numbers, &entries[i]);
		if (parent == &r->o)
			read_head(r, &o, offset, entries[i].length);
		offset += entries[i].length;
		object_close(&o);
	}
	return entries;
}

static void read_destination(struct reader *r, const char *key, const struct member *numbers)
{
	struct object o;

	if (!object_child(&r->o, key, &o))
		return;
	members_read(&o, numbers, r->wr);
	r->request->has_address = case_address_read(&o, r->qp, &r->request->address);
	object_close(&o);
}

static void read_tso(struct reader *r)
{
	struct object o;

	if (!object_child(&r->o, "tso", &o))
		return;

	struct wqe_piece header = read_bytes(r, &o, "header", object_get(&o, "header"));

	r->wr->tso.header = header.data;
	r->wr->tso.header_length = header.length;
	members_read(&o, tso_numbers, r->wr);
	object_close(&o);
}

/* Starts on the structure under `key`, and reads its numbers; NULL if it is absent. */
static void *read_part(struct reader *r, const char *key, struct object *o, size_t size,
		       const struct member *numbers)
{
	void *part = object_child(&r->o, key, o) ? allocate(r, size) : NULL;

	if (part)
		members_read(o, numbers, part);
	return part;
}

static void read_bind(struct reader *r)
{
	struct object o;
	struct wqe_bind *bind = read_part(r, "bind", &o, sizeof(*bind), bind_numbers);

	if (!bind)
		return;
	bind->access = object_flags(&o, "access", wr_access);
	r->wr->bind = bind;
	object_close(&o);
}

static const uint64_t *read_pages(struct reader *r, struct object *reg, uint32_t *count)
{
	size_t length = object_list(reg, "pages", CASE_MAX_ENTRIES);
	uint64_t *pages = length ? allocate(r, length * sizeof(*pages)) : NULL;

	*count = pages ? length : 0;
	for (size_t i = 0; i < *count; i++)
		pages[i] = object_number_element(reg, "pages",
						 json_array_get(object_get(reg, "pages"), i), 64);
	return pages;
}

static void read_reg(struct reader *r)
{
	struct object o;
	struct wqe_reg *reg = read_part(r, "reg", &o, sizeof(*reg), reg_numbers);
	uint32_t pages;
	uint32_t klms;

	if (!reg)
		return;
	reg->access = object_flags(&o, "access", wr_access);
	reg->pages = read_pages(r, &o, &pages);
	reg->klms = read_entries(r, &o, "klms", &klms);
	reg->translation = object_choice(&o, "translation", wr_translations,
					 klms ? WQE_TRANSLATION_KLM : WQE_TRANSLATION_MTT);
	r->wr->reg = reg;
	if (object_close(&o) || !(pages + klms))
		return;
	if (reg->translation == WQE_TRANSLATION_KLM ? pages : klms)
		object_fail(&o, "translation", "\"mtt\" takes pages, and \"klm\" takes klms");
	if (reg->count && reg->count != pages + klms)
		object_fail(&o, "count", "%u, but the list has %u", reg->count, pages + klms);
	reg->count = pages + klms;
}

static void read_mlx(struct reader *r)
{
	struct object o;
	struct wqe_mlx *mlx = read_part(r, "mlx", &o, sizeof(*mlx), mlx_numbers);

	if (!mlx)
		return;
	object_gid(&o, "sgid", mlx->sgid);
	object_mac(&o, "smac", mlx->smac);
	mlx->address = r->request->address;
	r->wr->mlx = mlx;
	object_close(&o);
}

/* Each element names the list that the next frame comes from. */
static uint64_t read_order(struct reader *r)
{
	size_t count = object_list(&r->o, "order", CASE_MAX_ORDER), pieces = 0;
	uint64_t order = 0;

	for (size_t i = 0; i < count; i++) {
		json_t *element = json_array_get(object_get(&r->o, "order"), i);
		const char *list = json_is_string(element) ? json_string_value(element) : "";

		if (strcmp(list, "data") == 0) {
			order |= 1ULL << i;
			pieces++;
		} else if (strcmp(list, "sg") != 0) {
			object_expected(&r->o, "order", element, "\"data\" or \"sg\"");
		}
	}
	if (pieces != r->wr->num_pieces || count - pieces != r->wr->num_sge)
		object_fail(&r->o, "order",
			    "must have one element for each of \"data\" and \"sg\"");
	return order;
}

static void read_extra(struct reader *r)
{
	const uint32_t flags = (object_get(&r->o, "parser") ? WQE_PARSER : 0) |
			       (object_get(&r->o, "metadata") ? WQE_METADATA : 0) |
			       (object_get(&r->o, "order") ? WQE_INTERLEAVED : 0);
	struct wqe_extra *extra =
		flags || operands_key(r->wr->op) ? allocate(r, sizeof(*extra)) : NULL;
	struct object o;

	operands_read(&r->o, r->request, extra);
	if (!extra)
		return;
	if (object_child(&r->o, "parser", &o)) {
		members_read(&o, parser_numbers, &extra->parser);
		extra->parser.flags = object_flags(&o, "flags", wr_parser_flags);
		object_close(&o);
	}
	extra->metadata = object_number(&r->o, "metadata", 32);
	extra->inline_frames = flags & WQE_INTERLEAVED ? read_order(r) : 0;
	r->wr->flags |= flags;
	r->wr->extra = extra;
}

static void read_operation(struct reader *r)
{
	uint32_t op = object_choice(&r->o, "op", case_ops, WQE_OP_NOP);

	object_require(&r->o, "op");
	r->request->srq = op == CASE_OP_SRQ_RECV;
	r->wr->op = r->request->srq ? WQE_OP_RECV : op;
	r->wr->flags = object_flags(&r->o, "flags", wr_flags);
	r->wr->eth.vlan_tag = object_number(&r->o, "vlan_tag", 16);
	if (object_get(&r->o, "vlan_tag"))
		r->wr->flags |= WQE_VLAN;
	members_read(&r->o, wr_numbers, r->wr);
}

int case_wr_read(struct object *record, const struct case_qp *qp, struct case_wr *wr)
{
	struct reader r = { .qp = qp, .request = wr, .wr = &wr->wr };

	*wr = (struct case_wr){ 0 };
	object_require(record, "wr");
	object_child(record, "wr", &r.o);
	read_operation(&r);
	read_pieces(&r);
	r.wr->sg = read_entries(&r, &r.o, "sg", &r.wr->num_sge);
	read_destination(&r, "ud", ud_numbers);
	read_destination(&r, "dc", dc_numbers);
	read_tso(&r);
	read_bind(&r);
	read_reg(&r);
	read_mlx(&r);
	read_extra(&r);
	object_close(&r.o);

	if (r.wr->flags & CASE_INLINE && r.wr->num_sge)
		object_fail(&r.o, "sg", "with the inline flag, the payload goes in \"data\"");
	if (object_get(&r.o, qp->attr.type == WQE_QP_DCI ? "ud" : "dc"))
		object_fail(&r.o, "dc", "a dci QP takes \"dc\", and no other QP does");
	r.wr->flags &= ~CASE_INLINE;
	return object_close(&r.o);
}
