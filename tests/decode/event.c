// SPDX-License-Identifier: MIT
/* The CQEs of tag matching and of signature errors, laid out as rdma-core reads them. */
#include <string.h>

#include "decode/sample.h"

/* `event` is byte 41, and `opcode` the CQE's. */
#define TAG_CQE(start, event, opcode)                                                   \
	start " " ZEROS "00000000 00000000 01" event "0005 00000040 00000000 00000000 " \
	      "00000048 000000" opcode "0"
#define HEADER "03000000 00000077 01020304 05060708"
#define LIST(success) success "000000 00090000 00000000 00000000"
#define BAD_REF_TAG                                                                      \
	ZEROS "aaaa1111 aaaa1111 00000007 00000008 08000001 00001234 00000000 00000200 " \
	      "00000000 00000000 00000048 000000c0"

static struct wqe_decoded_cqe cqe;
static struct wqe_event event;
static char text[1024];

static int decode(const char *hex)
{
	const struct wqe_view view = SAMPLE(hex, MLX5(RC), .entry = WQE_ENTRY_CQE);

	wqe_print(text, sizeof(text), &view);
	return wqe_decode_event(&cqe, &event, &view);
}

TEST(a_match_has_its_entry_and_the_header_of_its_message)
{
	ck_assert_int_eq(decode(TAG_CQE(HEADER, "0a", "2")), 0);
	ck_assert(event.kind == WQE_EVENT_TAG_MESSAGE && event.tag.entry == 5);
	ck_assert(event.tag.tag == 0x0102030405060708 && cqe.completion.byte_len == 64);
	ck_assert(strstr(text, "cqe: header 3 (eager), context 0x77, tag 0x102030405060708,"));
	ck_assert(strstr(text, "event 10 (tag_message), entry 5, byte_count 64, timestamp"));
	ck_assert(strstr(text, "\n  a message has matched a tag, and its data has arrived\n"));

	ck_assert_int_eq(decode(TAG_CQE(HEADER, "01", "6")), 0);
	ck_assert(strstr(text, "event 1 (tag_matched), entry 5, byte_count 64, qpn"));
	ck_assert_int_eq(decode(TAG_CQE(HEADER, "02", "2")), 0);
	ck_assert(strstr(text, "entry 5") && !strstr(text, "context"));
}

TEST(a_remove_may_come_too_late)
{
	ck_assert_int_eq(decode(TAG_CQE(LIST("80"), "06", "6")), 0);
	ck_assert(cqe.completion.op == WQE_OP_TAG_REMOVE && !event.tag.too_late);
	ck_assert(strstr(text, "cqe: removed, unexpected 9,") && !strstr(text, "entry 5"));
	ck_assert_int_eq(decode(TAG_CQE(LIST("00"), "06", "6")), 0);
	ck_assert(event.tag.too_late && strstr(text, "cqe: unexpected 9,"));
}

TEST(a_signature_error_says_what_failed_and_where)
{
	ck_assert_int_eq(decode(BAD_REF_TAG), 0);
	ck_assert(event.kind == WQE_EVENT_SIGNATURE_ERROR && event.signature.key == 0x1234);
	ck_assert(strstr(text, "cqe: expected_high 0xaaaa1111, actual_high 0xaaaa1111, "
			       "expected_low 0x7, actual_low 0x8, bad_ref_tag, of_transfer 0, "
			       "in_memory 1, mkey 0x1234, block_offset 0x200, qpn 0x48"));
}

TEST(other_cqes_have_no_event_or_an_unknown_one)
{
	const struct wqe_view frame = SAMPLE(TAG_CQE(HEADER, "0a", "2"), MLX5(RAW));

	ck_assert_int_eq(wqe_decode_event(&cqe, &event, &frame), 0);
	ck_assert_int_eq(event.kind, WQE_EVENT_NONE);
	ck_assert_int_eq(decode(TAG_CQE(HEADER, "0a", "0")), 0);
	ck_assert(!event.kind && !strstr(text, "event"));
	ck_assert_int_eq(decode(TAG_CQE(HEADER, "08", "6")), WQE_ERR_UNSUPPORTED);
	ck_assert(strstr(text, "event 8,") && !wqe_event_name(event.kind));
	ck_assert_int_eq(decode(ZEROS), WQE_ERR_TRUNCATED);
}
