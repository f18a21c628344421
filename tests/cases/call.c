// SPDX-License-Identifier: MIT
/* A call of rdma-core's mlx5 provider, as the requests that a user of libwqe would post instead. */
#include "cases/call.h"

static uint32_t read_entries(struct call *call, const json_t *list)
{
	for (uint32_t i = 0; i < asked_count(list); i++) {
		const json_t *entry = json_array_get(list, i);

		call->entries[i] = (struct wqe_sge){ asked_number(entry, "addr"),
						     asked_number(entry, "length"),
						     asked_number(entry, "lkey") };
	}
	return asked_count(list);
}

static void read_copy(struct call *call, const json_t *asked)
{
	const json_t *scratch = json_object_get(asked, "scratch");

	call->entries[0] =
		(struct wqe_sge){ asked_number(asked, "src_addr"), asked_number(asked, "length"),
				  asked_number(asked, "src_lkey") };
	call->extras[0].copy = (struct wqe_copy){ .addr = asked_number(asked, "dest_addr"),
						  .lkey = asked_number(asked, "dest_lkey"),
						  .scratch_addr = asked_number(scratch, "addr"),
						  .scratch_lkey = asked_number(scratch, "lkey") };
	call->wrs[0] = (struct wqe_wr){ .op = WQE_OP_COPY, .sg = call->entries, .num_sge = 1 };
}

static void read_tag(struct call *call, const json_t *asked)
{
	struct wqe_tag *tag = &call->extras[0].tag;
	struct wqe_wr *wr = call->wrs;

	*tag = (struct wqe_tag){ .tag = asked_number(asked, "tag"),
				 .mask = asked_number(asked, "mask"),
				 .entry = asked_number(asked, "handle"),
				 .handled = asked_number(asked, "unexpected_cnt"),
				 .has_handled = asked_has(asked, "flags", "tm_sync") };
	wr->op = asked_has(asked, "op", "del") ? WQE_OP_TAG_REMOVE : WQE_OP_TAG_SYNC;
	if (!asked_has(asked, "op", "add"))
		return;
	/* No entry has been freed, so they are still in order. */
	tag->entry = asked_number(asked, "tags_added_before") + 1;
	wr->op = WQE_OP_TAG_ADD;
	wr->sg = call->entries;
	wr->num_sge = read_entries(call, json_object_get(asked, "sg"));
}

static void read_layout(struct call *call, const json_t *asked)
{
	const json_t *interleaved = json_object_get(asked, "interleaved");
	const json_t *entries = json_object_get(interleaved, "entries");
	struct wqe_key_config *config = &call->config;

	config->count = read_entries(call, json_object_get(asked, "list"));
	config->list = config->count ? call->entries : NULL;
	for (uint32_t i = 0; i < asked_count(entries); i++) {
		const json_t *entry = json_array_get(entries, i);

		call->strided[config->count++] = (struct wqe_strided){
			asked_number(entry, "addr"), asked_number(entry, "bytes_count"),
			asked_number(entry, "bytes_skip"), asked_number(entry, "lkey")
		};
	}
	config->interleaved = interleaved ? call->strided : NULL;
	config->rounds = asked_number(interleaved, "repeat_count");
}

static enum wqe_guard read_guard(const json_t *side)
{
	if (asked_has(side, "type", "t10dif"))
		return asked_has(side, "guard", "crc") ? WQE_GUARD_T10DIF_CRC :
							 WQE_GUARD_T10DIF_IP_CHECKSUM;
	return asked_bit(side, "type", "crc32", WQE_GUARD_CRC32) |
	       asked_bit(side, "type", "crc32c", WQE_GUARD_CRC32C) |
	       asked_bit(side, "type", "crc64_xp10", WQE_GUARD_CRC64_XP10);
}

static struct wqe_side read_side(const json_t *side, uint32_t psv)
{
	const bool ones = asked_number(side, "seed") || asked_number(side, "guard_seed");
	/* Asked for both escapes, the provider takes this one. */
	const uint32_t escape = asked_has(side, "flags", "app_ref_escape") ?
					WQE_SIDE_APP_REF_ESCAPE :
					asked_bit(side, "flags", "app_escape", WQE_SIDE_APP_ESCAPE);

	return (struct wqe_side){
		.guard = read_guard(side),
		.block_size = asked_number(side, "block_size"),
		.flags = (ones ? WQE_SIDE_SEED_ONES : 0) | escape |
			 asked_bit(side, "flags", "ref_remap", WQE_SIDE_COUNT_REF_TAG),
		.psv = psv,
		.ref_tag = asked_number(side, "ref_tag"),
		.app_tag = asked_number(side, "app_tag"),
	};
}

static void read_signature(struct call *call, const json_t *signature, const json_t *mkey)
{
	call->signature = (struct wqe_signature){
		read_side(json_object_get(signature, "mem"), asked_number(mkey, "mem_psv")),
		read_side(json_object_get(signature, "wire"), asked_number(mkey, "wire_psv")),
		.check_mask = asked_number(signature, "check_mask"),
		.copy_mask = asked_number(signature, "copy_mask"),
		.has_copy_mask = json_object_get(signature, "copy_mask"),
	};
	call->config.signature = &call->signature;
}

static void read_crypto(struct call *call, const json_t *crypto, uint32_t dek)
{
	const bool sign_first = asked_has(crypto, "signature_order", "before_crypto_on_tx");

	if (asked_is_true(crypto, "encrypt_on_tx"))
		call->crypto.order = sign_first ? WQE_SIGN_THEN_ENCRYPT : WQE_ENCRYPT_THEN_SIGN;
	else
		call->crypto.order = sign_first ? WQE_SIGN_THEN_DECRYPT : WQE_DECRYPT_THEN_SIGN;
	call->crypto.block_size = asked_number(crypto, "data_unit_size");
	call->crypto.dek = dek;
	asked_bytes(crypto, "initial_tweak", call->crypto.tweak, sizeof(call->crypto.tweak));
	asked_bytes(crypto, "keytag", call->crypto.key_tag, sizeof(call->crypto.key_tag));
	call->config.crypto = &call->crypto;
}

/* The value is worked out here, so that wqe_mlx5_psv_of() has no part in a golden vector. */
static void add_psv(struct call *call, const json_t *side, uint32_t number)
{
	uint64_t value = asked_number(side, "seed");

	if (!side)
		return;
	if (asked_has(side, "type", "t10dif"))
		value = asked_number(side, "guard_seed") << 48 |
			asked_number(side, "app_tag") << 32 | asked_number(side, "ref_tag");
	else if (!asked_has(side, "type", "crc64_xp10"))
		value <<= 32;
	call->extras[call->count].psv = (struct wqe_psv){ number, value };
	call->wrs[call->count++].op = WQE_OP_SET_PSV;
}

/* What this call sets, or else what the earlier one did. */
static const json_t *in_force(const json_t *asked, const char *key, bool is_reset)
{
	const json_t *earlier = is_reset ? NULL : json_object_get(asked, "earlier_call");

	return json_object_get(json_object_get(asked, key) ? asked : earlier, key);
}

/* The provider remembers a key's signature and cipher. A user of libwqe says them again. */
static void read_blocks(struct call *call, const json_t *asked)
{
	const json_t *mkey = json_object_get(asked, "mkey");
	const bool signs = asked_has(mkey, "made_for", "signature");
	const bool encrypts = asked_has(mkey, "made_for", "crypto");
	const bool is_reset = signs && asked_is_true(asked, "reset_signature");
	const json_t *signature = in_force(asked, "signature", is_reset);
	const json_t *crypto = in_force(asked, "crypto", false);
	const bool is_new = json_object_get(asked, "signature");
	const bool writes_bsfs =
		is_new || json_object_get(asked, "crypto") || (is_reset && encrypts);
	struct wqe_key_config *config = &call->config;

	config->signature_errors = asked_number(mkey, "signature_errors");
	if (signs && (config->signature_errors || !json_object_get(asked, "earlier_call")))
		config->flags |= WQE_CONFIG_ERROR_COUNT;

	const bool restarts = is_new || (signature && config->flags & WQE_CONFIG_ERROR_COUNT);

	if (writes_bsfs && crypto)
		read_crypto(call, crypto, asked_number(asked, "dek"));
	if (signs && (writes_bsfs || restarts))
		read_signature(call, signature, mkey);
	if (restarts && !writes_bsfs)
		config->flags |= WQE_CONFIG_SAME_SIGNATURE;
	if (signs && !encrypts && !signature)
		config->flags |= WQE_CONFIG_NO_BLOCKS;
	if (restarts) {
		add_psv(call, json_object_get(signature, "mem"), call->signature.memory.psv);
		add_psv(call, json_object_get(signature, "wire"), call->signature.wire.psv);
	}
	/* With a new cipher the provider writes the old signature again, but lets it run on. */
	call->is_sequence = restarts || !signature || !writes_bsfs;
}

static void read_config(struct call *call, const json_t *asked)
{
	call->config = (struct wqe_key_config){
		.key = asked_number(json_object_get(asked, "mkey"), "key"),
		.flags = json_object_get(asked, "access") ? WQE_CONFIG_ACCESS : 0,
		.access = asked_bit(asked, "access", "local_write", WQE_ACCESS_LOCAL_WRITE) |
			  asked_bit(asked, "access", "remote_write", WQE_ACCESS_REMOTE_WRITE) |
			  asked_bit(asked, "access", "remote_read", WQE_ACCESS_REMOTE_READ) |
			  asked_bit(asked, "access", "atomic", WQE_ACCESS_ATOMIC),
	};
	read_layout(call, asked);
	read_blocks(call, asked);
	call->extras[0].config = &call->config;
	call->wrs[0].op = WQE_OP_CONFIGURE_KEY;
}

static void read_queue(struct case_qp *qp, const json_t *line, const json_t *asked)
{
	*qp = CASE_QP(asked_has(line, "qp_type", "dci") ? WQE_QP_DCI : WQE_QP_RC,
		      asked_number(line, "qpn"));
	qp->attr.depth = asked_number(asked, "ring_blocks");
	qp->attr.flags = asked_is_true(asked, "sig_all") ? WQE_QUEUE_SIGNAL_ALL : 0;
	qp->attr.max_copy = asked_number(asked, "max_copy");
	qp->after_umr = asked_is_true(asked, "after_umr");
	if (json_is_false(json_object_get(asked, "multi_block_xts")))
		qp->attr.caps ^= WQE_CAP_CRYPTO | WQE_CAP_CRYPTO_ONE_BLOCK;
}

void call_read(struct call *call, const json_t *line)
{
	const json_t *asked = json_object_get(line, "asked");

	*call = (struct call){ .count = 1 };
	read_queue(&call->qp, line, asked);
	call->flags = asked_bit(asked, "flags", "signaled", WQE_SIGNALED) |
		      asked_bit(asked, "flags", "solicited", WQE_SOLICITED) |
		      asked_bit(asked, "flags", "fence", WQE_FENCE);
	if (asked_has(asked, "call", "mlx5dv_wr_memcpy"))
		read_copy(call, asked);
	else if (asked_has(asked, "call", "ibv_post_srq_ops"))
		read_tag(call, asked);
	else
		read_config(call, asked);
	for (uint32_t i = 0; i < call->count; i++) {
		call->wrs[i].flags = call->flags & ~(i + 1 < call->count ? WQE_SIGNALED : 0);
		call->wrs[i].extra = &call->extras[i];
	}
}
