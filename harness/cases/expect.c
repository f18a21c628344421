// SPDX-License-Identifier: MIT
/* The "expect" object of a vector, to and from JSON: the bytes or the refusal that a post owes. */
#include <string.h>

#include "cases/expect.h"
#include "util/member.h"

/* In place of a part that the vector's source has no say on. */
#define UNDEFINED ".."

enum { WITH_VALUE = 1 };

#define STAMP(name, ...) MEMBER(#name, struct outcome_stamp, name, __VA_ARGS__)

static const struct member stamp_numbers[] = {
	STAMP(slot, MEMBER_PLAIN),
	STAMP(words, MEMBER_PLAIN),
	STAMP(value, MEMBER_HEX, WITH_VALUE),
	{ 0 },
};

static void read_word(struct object *o, const char *key, struct outcome_word *word)
{
	word->length = object_hex(o, key, sizeof(word->bytes), word->bytes, NULL);
}

static bool is_undefined(struct object *o, const char *key)
{
	const char *text = json_string_value(object_get(o, key));

	return text && !strcmp(text, UNDEFINED);
}

/* Returns the parts that it defines. Without stamps beside it, a doorbell says there are none. */
static unsigned int read_doorbell(struct object *expect, struct outcome_doorbell *doorbell)
{
	unsigned int parts = OUTCOME_DOORBELL | OUTCOME_STAMPS;
	struct object o;
	struct object blueflame;

	object_child(expect, "doorbell", &o);
	read_word(&o, "record", &doorbell->record);
	read_word(&o, "uar", &doorbell->uar);
	if (!is_undefined(&o, "blueflame")) {
		object_child(&o, "blueflame", &blueflame);
		object_require(&blueflame, "length");
		doorbell->blueflame_length = object_number(&blueflame, "length", 32);
		read_word(&blueflame, "ctrl", &doorbell->blueflame_ctrl);
		object_close(&blueflame);
		parts |= OUTCOME_BLUEFLAME;
	}
	object_close(&o);
	return o.json ? parts : 0;
}

/* Returns true if there are any. */
static bool read_stamps(struct object *o, struct outcome *expect)
{
	struct object stamp;
	bool fixed = object_child(o, "stamp", &stamp);

	members_read(&stamp, stamp_numbers, &expect->stamp);
	if (fixed && !object_get(&stamp, "value"))
		expect->stamp.value = UINT32_MAX;
	object_close(&stamp);
	expect->stamp_count = object_list(o, "stamps", OUTCOME_MAX_STAMPS);
	for (uint32_t i = 0; i < expect->stamp_count; i++) {
		object_element(o, "stamps", i, &stamp);
		members_read(&stamp, stamp_numbers, &expect->stamps[i]);
		object_close(&stamp);
	}
	expect->nop_length = object_hex(o, "nop", sizeof(expect->nop), expect->nop, NULL);
	return fixed || expect->stamp_count || expect->nop_length;
}

int expect_read(struct object *record, struct outcome *expect)
{
	struct object o;

	*expect = (struct outcome){ 0 };
	object_require(record, "expect");
	object_child(record, "expect", &o);
	expect->error = object_string(&o, "error");
	expect->reason = object_string(&o, "reason");
	/* These two describe the provider, and ask nothing of libwqe. */
	object_string(&o, "errno");
	object_number(&o, "spill", 32);

	if (!expect->error)
		object_require(&o, "wqe");
	expect->length = object_hex(&o, "wqe", sizeof(expect->wqe), expect->wqe, expect->defined);
	expect->next_index = object_number(&o, "next_index", 32);
	if (object_get(&o, "next_index"))
		expect->parts |= OUTCOME_NEXT_INDEX;
	expect->parts |= read_doorbell(&o, &expect->doorbell);
	if (is_undefined(&o, "stamp"))
		expect->parts &= ~OUTCOME_STAMPS;
	else if (read_stamps(&o, expect))
		expect->parts |= OUTCOME_STAMPS;
	if (object_close(&o))
		return -1;
	if (expect->error && (expect->length || expect->parts))
		return object_fail(&o, "error", "a refusal has no WQE, index, doorbell or stamp");
	return 0;
}

static json_t *word_json(const struct outcome_word *word)
{
	return word->length ? value_hex(word->bytes, word->length, NULL) : NULL;
}

static json_t *doorbell_json(const struct outcome *outcome)
{
	const struct outcome_doorbell *doorbell = &outcome->doorbell;
	json_t *json = json_pack("{so*so*}", "record", word_json(&doorbell->record), "uar",
				 word_json(&doorbell->uar));

	if (!(outcome->parts & OUTCOME_BLUEFLAME))
		json_object_set_new(json, "blueflame", json_string(UNDEFINED));
	else if (doorbell->blueflame_length)
		json_object_set_new(json, "blueflame",
				    json_pack("{siso*}", "length", (int)doorbell->blueflame_length,
					      "ctrl", word_json(&doorbell->blueflame_ctrl)));
	return json;
}

static void add_stamps(json_t *json, const struct outcome *outcome)
{
	json_t *stamps = json_array();

	if (outcome->stamp.words)
		json_object_set_new(
			json, "stamp",
			members_write(json_object(), stamp_numbers, &outcome->stamp,
				      outcome->stamp.value == UINT32_MAX ? 0 : WITH_VALUE));
	if (outcome->nop_length)
		json_object_set_new(json, "nop",
				    value_hex(outcome->nop, outcome->nop_length, NULL));
	for (uint32_t i = 0; i < outcome->stamp_count; i++)
		json_array_append_new(stamps, members_write(json_object(), stamp_numbers,
							    &outcome->stamps[i], WITH_VALUE));
	if (outcome->stamp_count)
		json_object_set(json, "stamps", stamps);
	json_decref(stamps);
}

json_t *expect_json(const struct outcome *outcome)
{
	/* The other labels say enough, and so compare equal to those of recorded vectors. */
	if (outcome->error)
		return json_pack("{ssss*}", "error", outcome->error, "reason",
				 strcmp(outcome->error, "invalid") ? NULL : outcome->reason);

	json_t *json = json_pack("{so}", "wqe",
				 value_hex(outcome->wqe, outcome->length, outcome->defined));

	if (outcome->parts & OUTCOME_NEXT_INDEX)
		json_object_set_new(json, "next_index", json_integer(outcome->next_index));
	if (outcome->parts & OUTCOME_DOORBELL)
		json_object_set_new(json, "doorbell", doorbell_json(outcome));
	if (outcome->parts & OUTCOME_STAMPS)
		add_stamps(json, outcome);
	else if (outcome->parts & OUTCOME_DOORBELL)
		json_object_set_new(json, "stamp", json_string(UNDEFINED));
	return json;
}
