// SPDX-License-Identifier: MIT
/* Built-in cases that configure an indirect key of mlx5: layouts, signatures and encryption. */
#include "rig/device/key.h"
#include "rig/suite/builtin.h"
#include "util/array.h"

#define BLOCK 512
#define DIF_SIZE 8
#define ALL_OF_T10DIF (WQE_T10DIF_GUARD | WQE_T10DIF_APP_TAG | WQE_T10DIF_REF_TAG)

/* clang-format off */
#define T10DIF(kind, size, side_flags)                                                  \
	{ .guard = WQE_GUARD_T10DIF_##kind, .block_size = (size), .flags = (side_flags), \
	  .app_tag = 0xf1e2, .ref_tag = 0xd3c4b5a6 }
#define CRC(kind, size, side_flags) \
	{ .guard = WQE_GUARD_##kind, .block_size = (size), .flags = (side_flags) }
#define XTS(crypto_order, size)                                                   \
	{ .order = (crypto_order), .block_size = (size), .key_tag = RIG_KEY_TAG, \
	  .tweak = { 0xf1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0x96 } }
/* clang-format on */

/*
 * These two ignore the signatures in memory, which are made-up bytes, and compute new ones for the
 * wire. A transfer then has the same length on both sides.
 */
static const struct wqe_signature new_t10dif = {
	.memory = T10DIF(CRC, BLOCK, 0),
	.wire = T10DIF(CRC, BLOCK, WQE_SIDE_COUNT_REF_TAG),
	.has_copy_mask = true,
};
static const struct wqe_signature new_crc32 = {
	.memory = CRC(CRC32, BLOCK, WQE_SIDE_SEED_ONES),
	.wire = CRC(CRC32, BLOCK, WQE_SIDE_SEED_ONES),
	.has_copy_mask = true,
};

static const struct wqe_signature t10dif_on_wire = {
	.wire = T10DIF(CRC, BLOCK, WQE_SIDE_COUNT_REF_TAG),
	.check_mask = ALL_OF_T10DIF,
};
static const struct wqe_crypto encrypt = XTS(WQE_SIGN_THEN_ENCRYPT, BLOCK);

static struct rig_request *add_list(struct rig_case *c, uint32_t entries)
{
	struct rig_request *request = rig_case_add(c, WQE_OP_CONFIGURE_KEY);

	while (request->num_sge < entries)
		rig_gather(request, 141 + 70 * request->num_sge);
	return request;
}

static void add_buffer(struct rig_request *request, uint32_t bytes, uint16_t skip)
{
	request->key.skips[request->num_sge] = skip;
	rig_gather(request, request->key.rounds * (bytes + skip));
}

static struct rig_request *add_interleaved(struct rig_case *c, uint32_t buffers)
{
	struct rig_request *request = rig_case_add(c, WQE_OP_CONFIGURE_KEY);

	request->key.rounds = 5;
	for (uint32_t i = 0; i < buffers; i++)
		add_buffer(request, 301 - 60 * i, (uint16_t)(7 * (buffers - 1 - i) + 4 * !i));
	return request;
}

/* It inherits a small fence. A READ must be too long for a CQE, whose payload the CPU delivers. */
static void add_use(struct rig_case *c, const struct rig_request *key, enum wqe_op op)
{
	c->subject = (size_t)(key - c->requests);
	c->requests[c->count - 1].flags = 0;
	rig_gather(rig_case_add(c, op), rig_key_length(key))->through_key = true;
}

/* After each of these the responder tries the key, as it does a window. */
static void layout(struct rig_source *source, const char *name,
		   struct rig_request *(*add)(struct rig_case *c, uint32_t count))
{
	static const enum wqe_op uses[] = { WQE_OP_WRITE, WQE_OP_READ, WQE_OP_COPY };
	/* Four entries fill a block of the WQE, and an interleaved layout has one before them. */
	static const uint32_t counts[] = { 1, 3, 4, 5 };
	struct rig_case *c;

	for (size_t i = 0; i < ARRAY_COUNT(counts); i++)
		add(rig_case_begin(source, WQE_QP_RC, "configure_key/%s-%u", name, counts[i]),
		    counts[i]);
	for (size_t i = 0; i < ARRAY_COUNT(uses); i++) {
		c = rig_case_begin(source, WQE_QP_RC, "configure_key/%s-then-%s", name,
				   rig_op_name(uses[i]));
		add_use(c, add(c, 3), uses[i]);
	}
	for (uint32_t slots = 3; slots; slots--) {
		c = rig_case_begin(source, WQE_QP_RC, "configure_key/%s-%u-before-end", name,
				   slots);
		c->before_end = slots;
		add(c, 5);
	}
}

static void changes(struct rig_source *source)
{
	struct rig_case *c = rig_case_begin(source, WQE_QP_RC, "configure_key/read-only");

	add_list(c, 2)->bind.access = WQE_ACCESS_REMOTE_READ;

	c = rig_case_begin(source, WQE_QP_RC, "configure_key/write-only");
	add_list(c, 2)->bind.access = WQE_ACCESS_LOCAL_WRITE | WQE_ACCESS_REMOTE_WRITE;

	c = rig_case_begin(source, WQE_QP_RC, "configure_key/then-local_inv");
	add_list(c, 2)->ends_batch = true;
	rig_case_add(c, WQE_OP_LOCAL_INV);

	c = rig_case_begin(source, WQE_QP_RC, "configure_key/again");
	add_list(c, 2)->ends_batch = true;
	rig_case_add(c, WQE_OP_LOCAL_INV);
	add_interleaved(c, 2);
}

/* A key over one buffer, and the SET_PSVs that its signature calls for. */
static struct rig_request *add_blocks(struct rig_case *c, uint32_t length,
				      const struct wqe_signature *signature,
				      const struct wqe_crypto *crypto)
{
	struct rig_request *request = rig_gather(rig_case_add(c, WQE_OP_CONFIGURE_KEY), length);

	request->key.signature = signature;
	request->key.crypto = crypto;
	c->subject = c->count - 1;
	for (size_t i = 0; i < rig_guards(signature); i++) {
		c->requests[c->count - 1].flags = 0;
		rig_case_add(c, WQE_OP_SET_PSV);
	}
	return request;
}

static struct rig_case *begin(struct rig_source *source, const char *name)
{
	return rig_case_begin(source, WQE_QP_RC, "configure_key/%s", name);
}

static void signatures(struct rig_source *source)
{
	static const struct {
		const char *name;
		uint32_t length;
		struct wqe_signature signature;
	} rows[] = {
		{ "t10dif-memory",
		  2 * (4096 + DIF_SIZE),
		  { .memory = T10DIF(IP_CHECKSUM, 4096, WQE_SIDE_SEED_ONES | WQE_SIDE_APP_ESCAPE),
		    .check_mask = WQE_T10DIF_GUARD } },
		{ "t10dif-both",
		  2 * (BLOCK + DIF_SIZE),
		  { .memory = T10DIF(IP_CHECKSUM, BLOCK, WQE_SIDE_COUNT_REF_TAG),
		    .wire = T10DIF(CRC, BLOCK, WQE_SIDE_COUNT_REF_TAG | WQE_SIDE_APP_REF_ESCAPE),
		    .check_mask = ALL_OF_T10DIF } },
		{ "crc32-wire",
		  2 * BLOCK,
		  { .wire = CRC(CRC32, BLOCK, WQE_SIDE_SEED_ONES),
		    .check_mask = WQE_CRC32_BYTES } },
		{ "crc32c-memory",
		  2 * (520 + 4),
		  { .memory = CRC(CRC32C, 520, 0), .check_mask = WQE_CRC32_BYTES } },
		{ "crc64-both",
		  4160 + 8,
		  { .memory = CRC(CRC64_XP10, 4160, WQE_SIDE_SEED_ONES),
		    .wire = CRC(CRC64_XP10, 4160, WQE_SIDE_SEED_ONES),
		    .check_mask = WQE_CRC64_BYTES } },
	};
	struct rig_request *request;
	struct rig_case *c;

	add_blocks(begin(source, "t10dif-wire"), 2 * BLOCK, &t10dif_on_wire, NULL);
	for (size_t i = 0; i < ARRAY_COUNT(rows); i++)
		add_blocks(begin(source, rows[i].name), rows[i].length, &rows[i].signature, NULL);

	/* As storage has it: the blocks in one buffer, and their signatures in another. */
	c = begin(source, "t10dif-interleaved");
	request = add_blocks(c, 4 * BLOCK, &rows[1].signature, NULL);
	request->key.rounds = 4;
	add_buffer(request, DIF_SIZE, 0);

	c = begin(source, "t10dif-typed");
	c->typed = true;
	add_blocks(c, rows[1].length, &rows[1].signature, NULL);

	c = begin(source, "t10dif-ended");
	add_blocks(c, 2 * BLOCK, &t10dif_on_wire, NULL);
	c->requests[c->count - 1].ends_batch = true;
	rig_case_add(c, WQE_OP_LOCAL_INV);
	add_use(c, add_list(c, 2), WQE_OP_WRITE);

	c = rig_case_begin(source, WQE_QP_RC, "set_psv/t10dif");
	add_blocks(c, 2 * BLOCK, &t10dif_on_wire, NULL);
	c->subject = 1;
}

static void encryption(struct rig_source *source)
{
	static const struct wqe_crypto decrypt = XTS(WQE_DECRYPT_THEN_SIGN, 4096),
				       then_sign = XTS(WQE_ENCRYPT_THEN_SIGN, BLOCK);

	add_blocks(begin(source, "xts-encrypt"), BLOCK, NULL, &encrypt);
	add_blocks(begin(source, "xts-decrypt"), 4096, NULL, &decrypt);
	add_blocks(begin(source, "xts-then-t10dif"), BLOCK, &t10dif_on_wire, &then_sign);
}

static void add_transfer(struct rig_case *c, uint32_t length, const struct wqe_signature *signature,
			 const struct wqe_crypto *crypto)
{
	add_use(c, add_blocks(c, length, signature, crypto), WQE_OP_WRITE);
}

void rig_key_trial(struct rig_case *c, enum rig_ability ability)
{
	if (ability == RIG_CAN_MOVE_SIGNED)
		add_transfer(c, 3 * (BLOCK + DIF_SIZE), &new_t10dif, NULL);
	else if (ability == RIG_CAN_MOVE_ENCRYPTED)
		add_transfer(c, BLOCK, NULL, &encrypt);
	else
		add_blocks(c, BLOCK, NULL, &encrypt);
}

static void transfers(struct rig_source *source)
{
	rig_key_trial(begin(source, "t10dif-then-write"), RIG_CAN_MOVE_SIGNED);
	add_transfer(begin(source, "crc32-then-write"), 3 * (BLOCK + 4), &new_crc32, NULL);
	rig_key_trial(begin(source, "xts-then-write"), RIG_CAN_MOVE_ENCRYPTED);
	add_transfer(begin(source, "xts-blocks-then-write"), 3 * BLOCK, NULL, &encrypt);
}

void rig_suite_keys(struct rig_source *source)
{
	layout(source, "list", add_list);
	layout(source, "interleaved", add_interleaved);
	changes(source);
	signatures(source);
	encryption(source);
	transfers(source);
}
