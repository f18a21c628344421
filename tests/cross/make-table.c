// SPDX-License-Identifier: MIT
/* Writes vector files as the C data of table.h, member by member: layouts differ among CPUs. */
#include <inttypes.h>
#include <stdlib.h>

#include "cases/provider_bug.h"
#include "cases/vector.h"
#include "util/jsonl.h"

/* Members that are zero are left out. */
#define NUMBER(object, member) print_number(#member, (object)->member)
#define ARRAY(object, member) \
	print_bytes(#member, (object)->member, sizeof((object)->member), "{", "}")
#define POINTER(object, member, length) \
	print_bytes(#member, (object)->member, length, "(const uint8_t[]){", "}")

static void print_number(const char *member, uint64_t value)
{
	if (value)
		printf(".%s = 0x%" PRIx64 ", ", member, value);
}

static void print_bytes(const char *member, const void *bytes, size_t length, const char *open,
			const char *close)
{
	if (!bytes)
		return;
	printf(".%s = %s", member, open);
	for (size_t i = 0; i < length; i++)
		printf("%u,", ((const uint8_t *)bytes)[i]);
	printf("%s%s, ", length ? "" : "0", close);
}

static void print_string(const char *text)
{
	putchar('"');
	for (; text && *text; text++)
		printf(*text == '"' || *text == '\\' || *text == '?' ? "\\%c" : "%c", *text);
	putchar('"');
}

static void print_qp(const struct case_qp *qp)
{
	printf("\n\t.qp = { .attr.ring = NULL, ");
	NUMBER(qp, attr.type);
	NUMBER(qp, attr.link);
	NUMBER(qp, attr.qpn);
	NUMBER(qp, attr.flags);
	NUMBER(qp, attr.caps);
	NUMBER(qp, attr.depth);
	NUMBER(qp, attr.stride);
	NUMBER(qp, attr.index);
	NUMBER(qp, attr.max_wr);
	NUMBER(qp, attr.max_sge);
	NUMBER(qp, attr.max_inline);
	NUMBER(qp, attr.max_tso_header);
	NUMBER(qp, attr.max_wqe_size);
	NUMBER(qp, attr.max_message);
	NUMBER(qp, attr.max_copy);
	NUMBER(qp, attr.inline_header);
	NUMBER(qp, attr.reg_fence);
	NUMBER(qp, attr.page_size);
	NUMBER(qp, attr.pd);
	NUMBER(qp, attr.port);
	NUMBER(qp, attr.qkey);
	NUMBER(qp, pending);
	NUMBER(qp, after_umr);
	NUMBER(qp, ip_gids);
	NUMBER(qp, has_link);
	NUMBER(qp, has_max_sge);
	NUMBER(qp, has_max_inline);
	printf("},");
}

static void print_address(const struct wqe_address *address)
{
	printf(".address = { ");
	NUMBER(address, link);
	NUMBER(address, flags);
	NUMBER(address, pd);
	NUMBER(address, port);
	NUMBER(address, sl);
	NUMBER(address, static_rate);
	NUMBER(address, path_bits);
	NUMBER(address, dlid);
	NUMBER(address, vlan);
	NUMBER(address, udp_sport);
	ARRAY(address, mac);
	ARRAY(address, grh.dgid);
	NUMBER(address, grh.flow_label);
	NUMBER(address, grh.sgid_index);
	NUMBER(address, grh.hop_limit);
	NUMBER(address, grh.tclass);
	printf("}, ");
}

static void print_entries(const char *member, const struct wqe_sge *entries, uint32_t count)
{
	if (!entries)
		return;
	printf(".%s = (const struct wqe_sge[]){ ", member);
	for (const struct wqe_sge *entry = entries; entry < entries + count; entry++)
		printf("{ 0x%" PRIx64 ", 0x%" PRIx32 ", 0x%" PRIx32 " }, ", entry->addr,
		       entry->length, entry->lkey);
	printf("{ 0 } }, ");
}

static void print_pieces(const struct wqe_wr *wr)
{
	printf(".pieces = (const struct wqe_piece[]){ ");
	for (const struct wqe_piece *p = wr->pieces; p < wr->pieces + wr->num_pieces; p++) {
		printf("{ .length = %zu, ", p->length);
		POINTER(p, data, p->length);
		printf("}, ");
	}
	printf("}, ");
}

static void print_bind(const struct wqe_bind *bind)
{
	printf(".bind = &(const struct wqe_bind){ .reserved = 0, ");
	NUMBER(bind, addr);
	NUMBER(bind, length);
	NUMBER(bind, mw_rkey);
	NUMBER(bind, new_rkey);
	NUMBER(bind, lkey);
	NUMBER(bind, access);
	NUMBER(bind, type);
	printf("}, ");
}

static void print_reg(const struct wqe_reg *reg)
{
	printf(".reg = &(const struct wqe_reg){ .reserved = 0, ");
	NUMBER(reg, addr);
	NUMBER(reg, length);
	NUMBER(reg, key);
	NUMBER(reg, access);
	NUMBER(reg, translation);
	NUMBER(reg, count);
	NUMBER(reg, list_addr);
	NUMBER(reg, list_lkey);
	NUMBER(reg, page_shift);
	print_entries("klms", reg->klms, reg->count);
	if (reg->pages) {
		printf(".pages = (const uint64_t[]){ ");
		for (uint32_t i = 0; i < reg->count; i++)
			printf("0x%" PRIx64 ", ", reg->pages[i]);
		printf("0 }, ");
	}
	printf("}, ");
}

static void print_mlx(const struct wqe_mlx *mlx)
{
	printf(".mlx = &(const struct wqe_mlx){ ");
	print_address(&mlx->address);
	ARRAY(mlx, sgid);
	ARRAY(mlx, smac);
	NUMBER(mlx, pkey);
	NUMBER(mlx, psn);
	NUMBER(mlx, vl);
	printf("}, ");
}

static void print_side(const char *member, const struct wqe_side *side)
{
	printf(".%s = { .guard = %u, ", member, side->guard);
	NUMBER(side, block_size);
	NUMBER(side, flags);
	NUMBER(side, psv);
	NUMBER(side, ref_tag);
	NUMBER(side, app_tag);
	printf("}, ");
}

static void print_signature(const struct wqe_signature *signature)
{
	printf(".signature = &(const struct wqe_signature){ ");
	print_side("memory", &signature->memory);
	print_side("wire", &signature->wire);
	NUMBER(signature, check_mask);
	NUMBER(signature, copy_mask);
	NUMBER(signature, has_copy_mask);
	printf("}, ");
}

static void print_crypto(const struct wqe_crypto *crypto)
{
	printf(".crypto = &(const struct wqe_crypto){ ");
	NUMBER(crypto, order);
	NUMBER(crypto, block_size);
	NUMBER(crypto, dek);
	ARRAY(crypto, tweak);
	ARRAY(crypto, key_tag);
	printf("}, ");
}

static void print_interleaved(const struct wqe_strided *entries, uint32_t count)
{
	printf(".interleaved = (const struct wqe_strided[]){ ");
	for (const struct wqe_strided *entry = entries; entry < entries + count; entry++)
		printf("{ 0x%" PRIx64 ", 0x%" PRIx32 ", 0x%" PRIx32 ", 0x%" PRIx32 " }, ",
		       entry->addr, entry->bytes, entry->skip, entry->lkey);
	printf("}, ");
}

static void print_config(const struct wqe_key_config *config)
{
	printf(".config = &(const struct wqe_key_config){ .key = 0x%" PRIx32 ", ", config->key);
	NUMBER(config, flags);
	NUMBER(config, access);
	NUMBER(config, signature_errors);
	NUMBER(config, count);
	NUMBER(config, rounds);
	print_entries("list", config->list, config->count);
	if (config->interleaved)
		print_interleaved(config->interleaved, config->count);
	if (config->signature)
		print_signature(config->signature);
	if (config->crypto)
		print_crypto(config->crypto);
	printf("}, ");
}

static void print_update(const struct wqe_key_update *update)
{
	printf(".update = &(const struct wqe_key_update){ .key = 0x%" PRIx32 ", ", update->key);
	NUMBER(update, flags);
	NUMBER(update, pd);
	NUMBER(update, access);
	NUMBER(update, addr);
	NUMBER(update, length);
	NUMBER(update, page_shift);
	NUMBER(update, list_lkey);
	NUMBER(update, list_addr);
	NUMBER(update, list_offset);
	NUMBER(update, list_size);
	printf("}, ");
}

static void print_extra(const struct wqe_extra *extra)
{
	printf(".extra = &(const struct wqe_extra){ .metadata = 0x%" PRIx32 ", ", extra->metadata);
	NUMBER(extra, parser.outer_l3);
	NUMBER(extra, parser.outer_l4);
	NUMBER(extra, parser.inner_l3);
	NUMBER(extra, parser.inner_l4);
	NUMBER(extra, parser.flags);
	NUMBER(extra, inline_frames);
	NUMBER(extra, point.number);
	NUMBER(extra, point.index);
	NUMBER(extra, time.value);
	NUMBER(extra, time.mask);
	NUMBER(extra, copy.addr);
	NUMBER(extra, copy.lkey);
	NUMBER(extra, copy.scratch_lkey);
	NUMBER(extra, copy.scratch_addr);
	NUMBER(extra, psv.number);
	NUMBER(extra, psv.value);
	NUMBER(extra, tag.tag);
	NUMBER(extra, tag.mask);
	NUMBER(extra, tag.entry);
	NUMBER(extra, tag.handled);
	NUMBER(extra, tag.has_handled);
	if (extra->config)
		print_config(extra->config);
	if (extra->update)
		print_update(extra->update);
	printf("}, ");
}

static void print_wr(const struct wqe_wr *wr)
{
	printf(".wr = { .id = 0x%" PRIx64 ", ", wr->id);
	NUMBER(wr, op);
	NUMBER(wr, flags);
	NUMBER(wr, num_pieces);
	NUMBER(wr, num_sge);
	NUMBER(wr, remote.addr);
	NUMBER(wr, remote.rkey);
	NUMBER(wr, imm);
	NUMBER(wr, invalidate_rkey);
	NUMBER(wr, srqn);
	NUMBER(wr, atomic.compare);
	NUMBER(wr, atomic.swap);
	NUMBER(wr, atomic.add);
	NUMBER(wr, atomic.compare_mask);
	NUMBER(wr, atomic.swap_mask);
	NUMBER(wr, atomic.boundary);
	NUMBER(wr, atomic.size);
	NUMBER(wr, ud.qpn);
	NUMBER(wr, ud.qkey);
	NUMBER(wr, dc.key);
	NUMBER(wr, dc.dctn);
	NUMBER(wr, dc.stream);
	POINTER(wr, eth.head, wr->eth.head_length);
	NUMBER(wr, eth.head_length);
	NUMBER(wr, eth.vlan_tag);
	POINTER(wr, tso.header, wr->tso.header_length);
	NUMBER(wr, tso.header_length);
	NUMBER(wr, tso.mss);
	print_entries("sg", wr->sg, wr->num_sge);
	if (wr->num_pieces)
		print_pieces(wr);
	if (wr->bind)
		print_bind(wr->bind);
	if (wr->reg)
		print_reg(wr->reg);
	if (wr->mlx)
		print_mlx(wr->mlx);
	if (wr->extra)
		print_extra(wr->extra);
	printf("}, ");
}

static void print_stamp(const struct outcome_stamp *stamp)
{
	printf("{ %" PRIu32 ", %" PRIu32 ", 0x%" PRIx32 " }, ", stamp->slot, stamp->words,
	       stamp->value);
}

static void print_outcome(const struct outcome *outcome)
{
	printf("\n\t.expect = { .stamp = ");
	print_stamp(&outcome->stamp);
	for (size_t i = 0; i < outcome->stamp_count; i++) {
		printf(".stamps[%zu] = ", i);
		print_stamp(&outcome->stamps[i]);
	}
	for (size_t i = 0; i < 2; i++) {
		const char *text = i ? outcome->reason : outcome->error;

		if (text) {
			printf(".%s = ", i ? "reason" : "error");
			print_string(text);
			printf(", ");
		}
	}
	NUMBER(outcome, parts);
	NUMBER(outcome, length);
	NUMBER(outcome, next_index);
	NUMBER(outcome, stamp_count);
	NUMBER(outcome, nop_length);
	print_bytes("wqe", outcome->wqe, outcome->length, "{", "}");
	print_bytes("defined", outcome->defined, outcome->length, "{", "}");
	print_bytes("nop", outcome->nop, outcome->nop_length, "{", "}");
	NUMBER(outcome, doorbell.record.length);
	ARRAY(outcome, doorbell.record.bytes);
	NUMBER(outcome, doorbell.uar.length);
	ARRAY(outcome, doorbell.uar.bytes);
	NUMBER(outcome, doorbell.blueflame_ctrl.length);
	ARRAY(outcome, doorbell.blueflame_ctrl.bytes);
	NUMBER(outcome, doorbell.blueflame_length);
	printf("},");
}

static int print_vector(json_t *json, size_t number, struct diag *diag)
{
	struct outcome expect;
	struct vector vector;
	struct object record;

	object_open(&record, json, diag);
	vector_read(&record, &vector, true);
	expect_read(&record, &expect);

	int result = object_close(&record);

	if (!result) {
		provider_bug_remove(&expect, vector.family, &vector.qp, &vector.wr);
		printf("static const struct table_row row%zu = {\n\t.name = ", number);
		print_string(vector.name);
		printf(", .family = %d,", vector.family);
		print_qp(&vector.qp);
		printf("\n\t.wr = { ");
		print_wr(&vector.wr.wr);
		print_address(&vector.wr.address);
		NUMBER(&vector.wr, has_address);
		NUMBER(&vector.wr, srq);
		printf("},");
		print_outcome(&expect);
		printf("\n};\n");
	}
	case_wr_free(&vector.wr);
	return result;
}

static int print_file(const char *path, size_t *count, struct diag *diag)
{
	struct jsonl reader;
	json_t *json;
	int result;

	if (jsonl_open(&reader, path, diag))
		return -1;
	while ((result = jsonl_read(&reader, &json, diag)) > 0) {
		result = print_vector(json, (*count)++, diag) ? jsonl_locate(&reader, diag) : 0;
		json_decref(json);
		if (result)
			break;
	}
	jsonl_close(&reader);
	return result;
}

int main(int argc, char **argv)
{
	struct diag diag;
	size_t count = 0;

	printf("#include \"cross/table.h\"\n\n");
	for (int i = 1; i < argc; i++) {
		if (print_file(argv[i], &count, &diag)) {
			fprintf(stderr, "%s\n", diag.text);
			return EXIT_FAILURE;
		}
	}
	printf("const struct table_row *const table_rows[] = {\n");
	for (size_t i = 0; i < count; i++)
		printf("\t&row%zu,\n", i);
	printf("};\nconst int table_row_count = %zu;\n", count);
	return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
