// SPDX-License-Identifier: MIT
/*
 * mlx5's modes and its requests that send nothing, as other drivers write them. The bytes are put
 * together from those drivers' sources, and are not libwqe's output.
 */
#include <string.h>

#include "decode/sample.h"

#define STALE "a5a5a5a5 a5a5a5a5 a5a5a5a5 a5a5a5a5 "
#define RANGE "00000000 00010000 00000000 00002000"
#define LENGTH(bytes) "00000000 00000000 00000000 " bytes
#define PAGE_LIST "00000040 00000777 00000001 00000800"

/* Linux's UMR for a key with T10-DIF, and a BSF with it on the wire. */
#define LINUX_SIGNATURE(length)                                                              \
	UMR_START("10", "00", "a0", "00040004", "00000000 209e3343", "00009e00", "45000007", \
		  LENGTH(length))
#define WIRE_T10DIF(block, app_tag_mask)                    \
	"80ff" block "00 00000200 00000022 00000000 " ZEROS \
	"c0001111 22222222 01800000 0040" app_tag_mask " " ZEROS

/* SPDK's mask has neither the key's low byte nor the bit for BSFs. */
#define SPDK(mask)                                                                        \
	UMR_START("10", "00", "80", "00040004", "00000000 " mask, "00000000", "00000000", \
		  LENGTH("00000200"))                                                     \
	DATA ZEROS ZEROS ZEROS
#define XTS                                                                        \
	"81020000 00000200 01000000 00000000 00010203 04050607 08090a0b 0c0d0e0f " \
	"00000055 00000000 11121314 15161718 " ZEROS

static struct wqe_decoded decoded;
static struct wqe_operands operands;
static const struct wqe_wr *const wr = &decoded.wr;

/* None of these WQEs breaks a rule. */
static int decode_view(struct wqe_view view)
{
	struct wqe_problem problem = { .text = "" };

	ck_assert_msg(!wqe_lint(&view, &problem, 1), "byte %u: %s", problem.offset, problem.text);
	return wqe_decode_all(&decoded, &operands, &view);
}

static const struct wqe_extra *decode(enum wqe_op op, enum wqe_qp_type type, const char *hex)
{
	ck_assert_int_eq(decode_view(SAMPLE(hex, .family = WQE_MLX5, .qp_type = type)), 0);
	ck_assert_int_eq(wr->op, op);
	return wr->extra;
}

static const struct {
	uint8_t byte;
	uint32_t all, plain; /* from wqe_decode_all(), and from wqe_decode() */
} modes[] = {
	{ 0x20, WQE_FENCE_SMALL, 0 },
	{ 0x40, WQE_FENCE_READS, WQE_FENCE },
	{ 0x60, WQE_FENCE_STRONG, 0 },
	{ 0x80, WQE_FENCE, WQE_FENCE },
	{ 0x04, WQE_FIRST_ERROR, 0 },
	{ 0x08, WQE_SIGNALED, WQE_SIGNALED },
	{ 0x0e, WQE_SIGNALED | WQE_RAISE_EVENT | WQE_SOLICITED, WQE_SIGNALED | WQE_SOLICITED },
};

TEST_LOOP(each_mode_has_its_flags, COUNT_OF(modes))
{
	const uint8_t send[WQE_UNIT] = { [3] = WQE_OPCODE_SEND, [7] = 1, [11] = modes[_i].byte };
	const struct wqe_view view = sample_bytes((struct wqe_view){ MLX5(RC) }, send, WQE_UNIT);

	ck_assert_int_eq(decode_view(view), 0);
	ck_assert_uint_eq(wr->flags, modes[_i].all);
	ck_assert_int_eq(wqe_decode(&decoded, &view), 0);
	ck_assert_uint_eq(wr->flags, modes[_i].plain);
}

TEST(dpdk_waits_and_enables_on_a_raw_queue)
{
	const struct wqe_extra *extra =
		decode(WQE_OP_WAIT, WQE_QP_RAW,
		       "0000010f 00004802 00000004 00000000 00000000 00000000 00000fff 00000432");

	ck_assert(extra->point.number == 0x432 && extra->point.index == 0xfff);
	ck_assert_uint_eq(wr->flags, WQE_FIRST_ERROR);
	extra = decode(WQE_OP_SEND_ENABLE, WQE_QP_RAW,
		       "00000017 00004802 00000008 00000000 00000000 00000000 00008000 00000049");
	ck_assert(extra->point.number == 0x49 && extra->point.index == 0x8000);
	extra = decode(WQE_OP_WAIT_TIME, WQE_QP_RAW,
		       "0200000f 00004803 00000004 00000000 00000005 00000000 00000000 00000000"
		       "00000003 1dcd6500 00000007 ffffffff");
	ck_assert(extra->time.value == 0x31dcd6500 && extra->time.mask == WQE_REAL_TIME_MASK);
}

TEST(gpunetio_does_not_reduce_the_index_that_it_waits_for)
{
	const struct wqe_extra *extra =
		decode(WQE_OP_WAIT, WQE_QP_RC,
		       "0000000f 00004802 00000008 00000000 a5a5a5a5 a5a5a5a5 12000007 00000432");

	ck_assert_uint_eq(extra->point.index, 7);
}

TEST(nvshmem_dumps_on_dc_without_an_address_and_linux_for_tls)
{
	ck_assert_ptr_null(
		decode(WQE_OP_DUMP, WQE_QP_DCI, "00000023 00004802 00000048 00000000" DATA));
	ck_assert(wr->flags == (WQE_SIGNALED | WQE_FENCE_READS) && !wr->dc.av);
	ck_assert(wr->num_sge == 1 && wr->sg->length == 512 && wr->sg->lkey == 0x11223344);
	decode(WQE_OP_DUMP, WQE_QP_RAW, "00000023 00004802 00000020 00007700" DATA);
	ck_assert_uint_eq(wr->imm, 0x7700);
}

TEST(a_copy_has_its_source_first)
{
	const struct wqe_extra *extra =
		decode(WQE_OP_COPY, WQE_QP_RC,
		       "0100002f 00004804 00000008 a5a5a5a5 00000000 00000009 00000000 00000040"
		       "00000000 00000001 00000000 00000002 00000000 00000003 00000000 00000004");

	ck_assert(wr->sg->length == 1U << 31 && wr->sg->lkey == 1 && wr->sg->addr == 2 && !wr->imm);
	ck_assert(extra->copy.lkey == 3 && extra->copy.addr == 4);
	ck_assert(extra->copy.scratch_lkey == 9 && extra->copy.scratch_addr == 64);
}

TEST(stale_fields_of_a_tag_segment_are_not_read)
{
	const struct wqe_extra *extra = decode(
		WQE_OP_TAG_REMOVE, WQE_QP_RC,
		"00000028 00004803 00000000 00000000 20800003 a5a5a5a5 a5a5a5a5 a5a5a5a5" STALE);

	ck_assert(wr->flags == WQE_SIGNALED && extra->tag.entry == 3);
	ck_assert(!extra->tag.has_handled && !extra->tag.handled && !extra->tag.tag);
}

TEST(linux_revokes_a_key_and_changes_its_rights)
{
	const struct wqe_key_update *update =
		decode(WQE_OP_REVOKE_KEY, WQE_QP_RC,
		       UMR_START("08", "28", "80", "00000000", "00000000 20000080", "40000000",
				 "00000007", LENGTH("00000000")))
			->update;

	ck_assert(update->key == 0x1234 && update->pd == 7);
	update = decode(WQE_OP_UPDATE_KEY, WQE_QP_RC,
			UMR_START("08", "28", "c0", "00000000", "00008000 023e0080", "00041c00",
				  "00000008", LENGTH("00000000")))
			 ->update;
	ck_assert_uint_eq(update->flags, WQE_UPDATE_ACCESS | WQE_UPDATE_ATOMIC |
						 WQE_UPDATE_RELAXED_WRITE |
						 WQE_UPDATE_RELAXED_READ);
	ck_assert_uint_eq(update->access, WQE_ACCESS_LOCAL_WRITE | WQE_ACCESS_REMOTE_READ |
						  WQE_ACCESS_RELAXED_WRITE);
	ck_assert(update->pd == 8 && !update->list_size);
}

#define FIRST_PIECE                                                                          \
	UMR_START("09", "28", "20", "00040000", "00000000 00000000", "00000400", "00000007", \
		  RANGE)                                                                     \
	PAGE_LIST
#define LAST_PIECE                                                                           \
	UMR_START("09", "28", "30", "00040100", "00000000 201e20c3", "00000400", "00000007", \
		  RANGE)                                                                     \
	PAGE_LIST

TEST(linux_gives_a_free_key_its_pages_in_pieces)
{
	const struct wqe_key_update *update =
		decode(WQE_OP_UPDATE_KEY, WQE_QP_RC, FIRST_PIECE)->update;

	ck_assert(update->flags == (WQE_UPDATE_FREE | WQE_UPDATE_MORE) && !update->list_offset);
	update = decode(WQE_OP_UPDATE_KEY, WQE_QP_RC, LAST_PIECE)->update;
	ck_assert_uint_eq(update->flags, WQE_UPDATE_FREE | WQE_UPDATE_RANGE | WQE_UPDATE_ACCESS);
	ck_assert(update->addr == 0x10000 && update->length == 0x2000 && update->page_shift == 12);
	ck_assert(update->list_offset == 4096 && update->list_size == 64);
	ck_assert(update->list_lkey == 0x777 && update->list_addr == 0x100000800);
}

TEST(linux_leaves_the_padding_of_a_signature_key_stale)
{
	const struct wqe_key_config *config =
		decode(WQE_OP_CONFIGURE_KEY, WQE_QP_RC,
		       LINUX_SIGNATURE("00000200") DATA STALE STALE STALE WIRE_T10DIF("01", "ffff"))
			->config;
	const struct wqe_side *wire = &config->signature->wire;

	ck_assert(config->key == 0x1234 && config->count == 1 && config->list->length == 512);
	ck_assert_uint_eq(config->flags, WQE_CONFIG_ACCESS | WQE_CONFIG_ERROR_COUNT);
	ck_assert(!config->signature_errors && !config->signature->memory.guard && !config->crypto);
	ck_assert(wire->guard == WQE_GUARD_T10DIF_CRC && wire->block_size == 512 &&
		  wire->psv == 0x22);
	ck_assert(wire->flags == WQE_SIDE_COUNT_REF_TAG && wire->app_tag == 0x1111 &&
		  wire->ref_tag == 0x22222222);

	config =
		decode(WQE_OP_CONFIGURE_KEY, WQE_QP_RC,
		       LINUX_SIGNATURE(
			       "00000410") "00000208 00000400 00000002 a5a50002"
					   "02000200 00000001 00000000 00001000 00080008 00000001 00000000 00009000" STALE
						   WIRE_T10DIF("01", "ffff"))
			->config;
	ck_assert(config->count == 2 && config->rounds == 2 && !config->list);
	ck_assert(config->interleaved[1].bytes == 8 && config->interleaved[1].addr == 0x9000);

	ck_assert_uint_eq(
		decode(WQE_OP_SET_PSV, WQE_QP_RC,
		       "00000020 00004802 00000022 00000000 00000022 00000000 00001111 22222222")
			->psv.value,
		0x111122222222);
	ck_assert_uint_eq(wr->flags, WQE_FENCE_SMALL | WQE_SOLICITED);
}

TEST(the_order_of_a_tweak_depends_on_the_device)
{
	const struct wqe_crypto *crypto =
		decode(WQE_OP_CONFIGURE_KEY, WQE_QP_RC, SPDK("20000001") XTS)->config->crypto;

	ck_assert(crypto->order == WQE_ENCRYPT_THEN_SIGN && crypto->block_size == 512);
	ck_assert(crypto->dek == 0x55 && crypto->key_tag[0] == 0x11 && crypto->tweak[0] == 0x0f);
	ck_assert_int_eq(
		decode_view(SAMPLE(SPDK("20000001") XTS, MLX5(RC), .flags = WQE_VIEW_ONE_BLOCK)),
		0);
	ck_assert_uint_eq(wr->extra->config->crypto->tweak[15], 0x0f);
}

#define TRANSFER_CRC     \
	SPDK("20000201") \
	"80ff0000 00000200 00000000 00000000 03000000 00000000 42000022 00000000" ZEROS ZEROS

/* Sound WQEs, but no request gives them. */
static const struct {
	const char *hex;
	bool has_request;
} inexpressible[] = {
	/* One CRC over a transfer; blocks of 1 GiB; half of an application tag */
	{ TRANSFER_CRC, true },
	{ LINUX_SIGNATURE("00000200") DATA ZEROS ZEROS ZEROS WIRE_T10DIF("05", "ffff"), true },
	{ LINUX_SIGNATURE("00000200") DATA ZEROS ZEROS ZEROS WIRE_T10DIF("01", "00ff"), true },
	/* A length that is not the list's, as older rdma-core wrote from 2 GiB up */
	{ UMR_START(
		  "0c", "00", "80", "00040000", "00000000 20002001", "00000000", "00000000",
		  "00000000 00000000 ffffffff 80000000") "80000000 00000001 00000000 00000000" ZEROS
		  ZEROS ZEROS,
	  true },
	/* Another condition for a time; a DUMP of two entries; a copy of two lengths */
	{ "0200000f 00004803 00000000 00000000" ZEROS "00000000 00000001 00000000 000000ff", true },
	{ "00000023 00004803 00000000 00000000" DATA DATA, true },
	{ "0100002f 00004804 00000000 00000000" ZEROS DATA REPLY, true },
	/* A wait on memory; TLS progress; compression; an unknown operation on tags */
	{ "0100000f 00004803 00000000 00000000" DATA DATA, false },
	{ "01000020 00004803 00000000 00000000" DATA DATA, false },
	{ "0200002f 00004804 00000000 00000000" ZEROS DATA DATA, false },
	{ "00000028 00004803 00000000 00000000 70000000 00000000 00000000 00000000" ZEROS, false },
};

TEST_LOOP(what_no_request_gives_is_no_fault, COUNT_OF(inexpressible))
{
	ck_assert_int_eq(decode_view(SAMPLE(inexpressible[_i].hex, MLX5(RC))), WQE_ERR_UNSUPPORTED);
	ck_assert_int_eq(decoded.control.has_request, inexpressible[_i].has_request);
}

TEST(the_fields_of_a_bsf_are_printed)
{
	struct wqe_view view = SAMPLE(TRANSFER_CRC, MLX5(RC));
	char text[2048];

	wqe_print(text, sizeof(text), &view);
	ck_assert(strstr(text, "transfer_wire_format 0x42, transfer_wire_psv 0x22\n"));
	view = SAMPLE(SPDK("20000001") XTS, MLX5(RC));
	wqe_print(text, sizeof(text), &view);
	ck_assert_str_eq(
		strstr(text, "  +192"),
		"  +192 crypto_bsf: bsf_size 2, crypto, order 2 (encrypt, then sign), "
		"standard 0 (AES-XTS), data_size 0x200, block 1 (512 bytes), "
		"tweak 000102030405060708090a0b0c0d0e0f, dek 0x55, dek_tag 1112131415161718\n");
}

/* Programs written for release 0.1 know no other operations, and have no room for operands. */
TEST(wqe_decode_gives_no_further_operands)
{
	struct wqe_view view = SAMPLE("00000023 00004802 00000008 00000000" DATA, MLX5(RC));

	ck_assert_int_eq(wqe_decode(&decoded, &view), WQE_ERR_UNSUPPORTED);
	ck_assert(!decoded.control.has_request && !wr->op && !wr->flags && !wr->num_sge);
	view = SAMPLE(LAST_PIECE, MLX5(RC));
	ck_assert_int_eq(wqe_decode(&decoded, &view), 0);
	ck_assert(wr->op == WQE_OP_REG_MR && wr->reg->list_lkey == 0x777 && !wr->extra);
	view = SAMPLE(UMR_START("08", "28", "80", "00000000", "00000000 20000080", "40000000",
				"00000007", RANGE),
		      MLX5(RC));
	ck_assert_int_eq(wqe_decode(&decoded, &view), 0);
	ck_assert(wr->op == WQE_OP_LOCAL_INV && wr->invalidate_rkey == 0x1234);

	view = SAMPLE(
		"0000000a 00004803 00000000 00000000 00000000 00000000 00000077 00000000" DATA,
		MLX5(RAW));
	ck_assert_int_eq(wqe_decode(&decoded, &view), 0);
	ck_assert(!wr->flags && !wr->extra);
	ck_assert_int_eq(decode_view(view), 0);
	ck_assert(wr->flags == WQE_METADATA && wr->extra->metadata == 0x77);
}
