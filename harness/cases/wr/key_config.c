// SPDX-License-Identifier: MIT
/* The "config" object of a request that configures a key, to and from JSON. */
#include "cases/wr/key_config.h"

#include "cases/wr/keys.h"
#include "cases/wr/storage.h"

static const struct member config_numbers[] = {
	OF(wqe_key_config, key, MEMBER_HEX),
	OF(wqe_key_config, rounds, MEMBER_OPTIONAL),
	{ 0 },
};

/* The other flags say whether "access" and "signature_errors" are there. */
static const struct name config_flags[] = {
	{ "no_blocks", WQE_CONFIG_NO_BLOCKS },
	{ "same_signature", WQE_CONFIG_SAME_SIGNATURE },
	{ 0 },
};

static const struct member strided_numbers[] = {
	OF(wqe_strided, addr, MEMBER_HEX),
	OF(wqe_strided, bytes, MEMBER_PLAIN),
	OF(wqe_strided, skip, MEMBER_PLAIN),
	OF(wqe_strided, lkey, MEMBER_HEX),
	{ 0 },
};

static const struct name guards[] = {
	{ "none", WQE_GUARD_NONE },
	{ "t10dif_crc", WQE_GUARD_T10DIF_CRC },
	{ "t10dif_ip_checksum", WQE_GUARD_T10DIF_IP_CHECKSUM },
	{ "crc32", WQE_GUARD_CRC32 },
	{ "crc32c", WQE_GUARD_CRC32C },
	{ "crc64_xp10", WQE_GUARD_CRC64_XP10 },
	{ 0 },
};

static const struct name side_flags[] = {
	{ "seed_ones", WQE_SIDE_SEED_ONES },
	{ "count_ref_tag", WQE_SIDE_COUNT_REF_TAG },
	{ "app_escape", WQE_SIDE_APP_ESCAPE },
	{ "app_ref_escape", WQE_SIDE_APP_REF_ESCAPE },
	{ 0 },
};

static const struct member side_numbers[] = {
	OF(wqe_side, block_size, MEMBER_PLAIN),
	OF(wqe_side, psv, MEMBER_PLAIN),
	OF(wqe_side, app_tag, MEMBER_OPTIONAL | MEMBER_HEX),
	OF(wqe_side, ref_tag, MEMBER_OPTIONAL | MEMBER_HEX),
	{ 0 },
};

static const struct name orders[] = {
	{ "sign_then_encrypt", WQE_SIGN_THEN_ENCRYPT },
	{ "decrypt_then_sign", WQE_DECRYPT_THEN_SIGN },
	{ "encrypt_then_sign", WQE_ENCRYPT_THEN_SIGN },
	{ "sign_then_decrypt", WQE_SIGN_THEN_DECRYPT },
	{ 0 },
};

static const struct member crypto_numbers[] = {
	OF(wqe_crypto, block_size, MEMBER_PLAIN),
	OF(wqe_crypto, dek, MEMBER_PLAIN),
	{ 0 },
};

/* A list of structures of `size` bytes, whose length is added to *count. NULL if it is empty. */
static void *read_layout(struct object *config, struct case_wr *request, const char *key,
			 const struct member *numbers, size_t size, uint32_t *count)
{
	size_t length = object_list(config, key, CASE_MAX_ENTRIES);
	char *entries = length ? case_allocate(request, config, length * size) : NULL;

	for (size_t i = 0; entries && i < length; i++, ++*count) {
		struct object o;

		object_element(config, key, i, &o);
		members_read(&o, numbers, entries + i * size);
		object_close(&o);
	}
	return entries;
}

static void read_side(struct object *signature, const char *key, struct wqe_side *side)
{
	struct object o;

	if (!object_child(signature, key, &o))
		return;
	object_require(&o, "guard");
	side->guard = object_choice(&o, "guard", guards, WQE_GUARD_NONE);
	side->flags = object_flags(&o, "flags", side_flags);
	members_read(&o, side_numbers, side);
	object_close(&o);
}

static const struct wqe_signature *read_signature(struct object *config, struct case_wr *request)
{
	struct object o;
	struct wqe_signature *signature = object_child(config, "signature", &o) ?
						  case_allocate(request, &o, sizeof(*signature)) :
						  NULL;

	if (!signature)
		return NULL;
	read_side(&o, "memory", &signature->memory);
	read_side(&o, "wire", &signature->wire);
	signature->check_mask = object_number(&o, "check_mask", 8);
	signature->copy_mask = object_number(&o, "copy_mask", 8);
	signature->has_copy_mask = object_get(&o, "copy_mask");
	object_close(&o);
	return signature;
}

static void read_exactly(struct object *o, const char *key, uint8_t *bytes, size_t size)
{
	size_t length = object_hex(o, key, size, bytes, NULL);

	if (length != size && object_get(o, key))
		object_fail(o, key, "expected %zu bytes, not %zu", size, length);
}

static const struct wqe_crypto *read_crypto(struct object *config, struct case_wr *request)
{
	struct object o;
	struct wqe_crypto *crypto = object_child(config, "crypto", &o) ?
					    case_allocate(request, &o, sizeof(*crypto)) :
					    NULL;

	if (!crypto)
		return NULL;
	crypto->order = object_choice(&o, "order", orders, WQE_SIGN_THEN_ENCRYPT);
	members_read(&o, crypto_numbers, crypto);
	read_exactly(&o, "tweak", crypto->tweak, sizeof(crypto->tweak));
	read_exactly(&o, "key_tag", crypto->key_tag, sizeof(crypto->key_tag));
	object_close(&o);
	return crypto;
}

const struct wqe_key_config *key_config_read(struct object *o, struct case_wr *request)
{
	struct wqe_key_config *config = case_allocate(request, o, sizeof(*config));

	if (!config)
		return NULL;
	members_read(o, config_numbers, config);
	config->flags = object_flags(o, "flags", config_flags) |
			(object_get(o, "access") ? WQE_CONFIG_ACCESS : 0) |
			(object_get(o, "signature_errors") ? WQE_CONFIG_ERROR_COUNT : 0);
	config->access = object_flags(o, "access", wr_access);
	config->signature_errors = object_number(o, "signature_errors", 32);
	config->list =
		read_layout(o, request, "list", sge_numbers, sizeof(*config->list), &config->count);
	config->interleaved = read_layout(o, request, "interleaved", strided_numbers,
					  sizeof(*config->interleaved), &config->count);
	if (config->list && config->interleaved)
		object_fail(o, "interleaved", "give either this or \"list\"");
	if (config->list && config->rounds)
		object_fail(o, "rounds", "this goes with \"interleaved\", not with \"list\"");
	config->signature = read_signature(o, request);
	config->crypto = read_crypto(o, request);
	return config;
}

static void write_layout(json_t *json, const char *key, const struct member *numbers,
			 const void *entries, size_t size, uint32_t count)
{
	if (!entries)
		return;

	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, members_write(json_object(), numbers,
							  (const char *)entries + i * size, 0));
	json_object_set_new(json, key, list);
}

static void write_side(json_t *signature, const char *key, const struct wqe_side *side)
{
	if (!side->guard)
		return;

	json_t *json = json_pack("{soso}", "guard", value_choice(guards, side->guard), "flags",
				 value_flags(side_flags, side->flags));

	json_object_set_new(signature, key, members_write(json, side_numbers, side, 0));
}

static json_t *signature_json(const struct wqe_signature *signature)
{
	json_t *json = json_object();

	write_side(json, "memory", &signature->memory);
	write_side(json, "wire", &signature->wire);
	json_object_set_new(json, "check_mask", value_hex_number(signature->check_mask));
	if (signature->has_copy_mask)
		json_object_set_new(json, "copy_mask", value_hex_number(signature->copy_mask));
	return json;
}

static json_t *crypto_json(const struct wqe_crypto *crypto)
{
	json_t *json = json_pack("{so}", "order", value_choice(orders, crypto->order));

	members_write(json, crypto_numbers, crypto, 0);
	json_object_set_new(json, "tweak", value_hex(crypto->tweak, sizeof(crypto->tweak), NULL));
	json_object_set_new(json, "key_tag",
			    value_hex(crypto->key_tag, sizeof(crypto->key_tag), NULL));
	return json;
}

void key_config_write(json_t *json, const struct wqe_key_config *config)
{
	const uint32_t flags = config->flags & (WQE_CONFIG_NO_BLOCKS | WQE_CONFIG_SAME_SIGNATURE);

	members_write(json, config_numbers, config, 0);
	if (flags)
		json_object_set_new(json, "flags", value_flags(config_flags, flags));
	if (config->flags & WQE_CONFIG_ACCESS)
		json_object_set_new(json, "access", value_flags(wr_access, config->access));
	if (config->flags & WQE_CONFIG_ERROR_COUNT)
		json_object_set_new(json, "signature_errors",
				    json_integer(config->signature_errors));
	write_layout(json, "list", sge_numbers, config->list, sizeof(*config->list), config->count);
	write_layout(json, "interleaved", strided_numbers, config->interleaved,
		     sizeof(*config->interleaved), config->count);
	if (config->signature)
		json_object_set_new(json, "signature", signature_json(config->signature));
	if (config->crypto)
		json_object_set_new(json, "crypto", crypto_json(config->crypto));
}
