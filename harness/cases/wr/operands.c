// SPDX-License-Identifier: MIT
/* The objects in "wr" that hold the operands of mlx5's own operations, to and from JSON. */
#include "cases/wr/operands.h"

#include "cases/wr/key_config.h"
#include "cases/wr/keys.h"
#include "cases/wr/storage.h"

#define EXTRA(part, name, ...) MEMBER(#name, struct wqe_extra, part.name, __VA_ARGS__)

static const struct member point_numbers[] = {
	EXTRA(point, number, MEMBER_PLAIN),
	EXTRA(point, index, MEMBER_PLAIN),
	{ 0 },
};

static const struct member time_numbers[] = {
	EXTRA(time, value, MEMBER_HEX),
	EXTRA(time, mask, MEMBER_HEX),
	{ 0 },
};

static const struct member copy_numbers[] = {
	EXTRA(copy, addr, MEMBER_HEX),
	EXTRA(copy, lkey, MEMBER_HEX),
	EXTRA(copy, scratch_addr, MEMBER_HEX),
	EXTRA(copy, scratch_lkey, MEMBER_HEX),
	{ 0 },
};

static const struct member psv_numbers[] = {
	EXTRA(psv, number, MEMBER_PLAIN),
	EXTRA(psv, value, MEMBER_HEX),
	{ 0 },
};

static const struct member tag_numbers[] = {
	EXTRA(tag, tag, MEMBER_HEX, OP(TAG_ADD)),
	EXTRA(tag, mask, MEMBER_HEX, OP(TAG_ADD)),
	EXTRA(tag, entry, MEMBER_PLAIN, OP(TAG_ADD) | OP(TAG_REMOVE)),
	{ 0 },
};

static const struct member no_numbers[] = { { 0 } };

#define OF_PAGES(name, style) OF(wqe_key_update, name, MEMBER_OPTIONAL | (style), OP(UPDATE_KEY))

static const struct member update_numbers[] = {
	OF(wqe_key_update, key, MEMBER_HEX), OF(wqe_key_update, pd, MEMBER_PLAIN),
	OF_PAGES(addr, MEMBER_HEX),	     OF_PAGES(length, MEMBER_HEX),
	OF_PAGES(page_shift, MEMBER_PLAIN),  OF_PAGES(list_lkey, MEMBER_HEX),
	OF_PAGES(list_addr, MEMBER_HEX),     OF_PAGES(list_offset, MEMBER_HEX),
	OF_PAGES(list_size, MEMBER_PLAIN),   { 0 },
};

static const struct name update_flags[] = {
	{ "access", WQE_UPDATE_ACCESS },
	{ "range", WQE_UPDATE_RANGE },
	{ "free", WQE_UPDATE_FREE },
	{ "more", WQE_UPDATE_MORE },
	{ "atomic", WQE_UPDATE_ATOMIC },
	{ "relaxed_write", WQE_UPDATE_RELAXED_WRITE },
	{ "relaxed_read", WQE_UPDATE_RELAXED_READ },
	{ 0 },
};

static void refuse_key(struct object *o, const char *key, enum wqe_op op)
{
	if (object_get(o, key))
		object_fail(o, key, "the op \"%s\" does not take this",
			    name_by_value(case_ops, op)->text);
}

/* A number that only another operation has would be lost without a word. */
static void read_numbers(struct object *o, const struct member *numbers, void *base, enum wqe_op op)
{
	members_read(o, numbers, base);
	for (const struct member *m = numbers; m->key; m++)
		if (m->uses && !(m->uses & 1U << op))
			refuse_key(o, m->key, op);
}

static void read_config(struct object *o, struct case_wr *request, struct wqe_extra *extra)
{
	extra->config = key_config_read(o, request);
}

static void write_config(json_t *json, const struct wqe_wr *wr)
{
	if (wr->extra->config)
		key_config_write(json, wr->extra->config);
}

static void read_update(struct object *o, struct case_wr *request, struct wqe_extra *extra)
{
	struct wqe_key_update *update = case_allocate(request, o, sizeof(*update));

	if (!update)
		return;
	read_numbers(o, update_numbers, update, request->wr.op);
	if (request->wr.op == WQE_OP_REVOKE_KEY) {
		refuse_key(o, "flags", WQE_OP_REVOKE_KEY);
		refuse_key(o, "access", WQE_OP_REVOKE_KEY);
	}
	update->flags = object_flags(o, "flags", update_flags);
	update->access = object_flags(o, "access", wr_access);
	extra->update = update;
}

static void write_update(json_t *json, const struct wqe_wr *wr)
{
	const struct wqe_key_update *update = wr->extra->update;

	if (!update)
		return;
	members_write(json, update_numbers, update, 1U << wr->op);
	if (wr->op == WQE_OP_UPDATE_KEY) {
		json_object_set_new(json, "flags", value_flags(update_flags, update->flags));
		json_object_set_new(json, "access", value_flags(wr_access, update->access));
	}
}

static void read_handled(struct object *o, struct case_wr *request, struct wqe_extra *extra)
{
	(void)request;
	extra->tag.handled = object_number(o, "handled", 32);
	extra->tag.has_handled = object_get(o, "handled");
}

static void write_handled(json_t *json, const struct wqe_wr *wr)
{
	if (wr->extra->tag.has_handled)
		json_object_set_new(json, "handled", json_integer(wr->extra->tag.handled));
}

static const struct operands {
	const char *key;
	uint32_t ops;
	const struct member *numbers; /* of struct wqe_extra */
	/* For the rest of the object, if there is more. */
	void (*read)(struct object *o, struct case_wr *request, struct wqe_extra *extra);
	void (*write)(json_t *json, const struct wqe_wr *wr);
} table[] = {
	{ "point", OP(WAIT) | OP(SEND_ENABLE), point_numbers, NULL, NULL },
	{ "time", OP(WAIT_TIME), time_numbers, NULL, NULL },
	{ "copy", OP(COPY), copy_numbers, NULL, NULL },
	{ "config", OP(CONFIGURE_KEY), no_numbers, read_config, write_config },
	{ "update", OP(UPDATE_KEY) | OP(REVOKE_KEY), no_numbers, read_update, write_update },
	{ "psv", OP(SET_PSV), psv_numbers, NULL, NULL },
	{ "tag", OP(TAG_ADD) | OP(TAG_REMOVE) | OP(TAG_SYNC), tag_numbers, read_handled,
	  write_handled },
	{ 0 },
};

static const struct operands *operands_of(enum wqe_op op)
{
	for (const struct operands *row = table; (uint32_t)op < WQE_OP_COUNT && row->key; row++)
		if (row->ops & 1U << op)
			return row;
	return NULL;
}

const char *operands_key(enum wqe_op op)
{
	const struct operands *own = operands_of(op);

	return own ? own->key : NULL;
}

void operands_read(struct object *wr, struct case_wr *request, struct wqe_extra *extra)
{
	const struct operands *own = operands_of(request->wr.op);
	const char *op = object_string(wr, "op");
	struct object o;

	for (const struct operands *row = table; row->key; row++)
		if (object_get(wr, row->key) && row != own && op)
			object_fail(wr, row->key, "the op \"%s\" does not take this", op);
	if (!own || !extra)
		return;
	/* An absent object reads as an empty one. */
	object_child(wr, own->key, &o);
	read_numbers(&o, own->numbers, extra, request->wr.op);
	if (own->read)
		own->read(&o, request, extra);
	object_close(&o);
}

void operands_write(json_t *json, const struct wqe_wr *wr)
{
	const struct operands *own = operands_of(wr->op);

	if (!own || !wr->extra)
		return;

	json_t *operands = members_write(json_object(), own->numbers, wr->extra, 1U << wr->op);

	if (own->write)
		own->write(operands, wr);
	json_object_set_new(json, own->key, operands);
}
