// SPDX-License-Identifier: MIT
/* What healthy hardware and real capture points do, and how far that excuses a gap. */
#include <stdlib.h>
#include <string.h>

#include "cases/request.h"
#include "support/suite.h"
#include "verify/scene.h"
#include "verify/traffic.h"
#include "wire/sample.h"

#define RC "'qp':{'type':'rc','qpn':17}"
#define GIDS "'src':'2001:db8::1','dst':'2001:db8::2'"
#define WIRE(psn) "'wire':{" GIDS ",'dqpn':18,'psn':" #psn ",'mtu':256"

static void assert_traffic_passes(struct traffic *traffic)
{
	char summary[64];

	traffic_write(traffic, scene_run_path(), scene_capture_path());
	snprintf(summary, sizeof(summary), "%lu passed, 0 failed, 0 skipped\n",
		 (unsigned long)traffic->requests_made);
	scene_verify_files();
	for (size_t line = 1; line <= json_array_size(scene.verdicts); line++)
		if (strcmp(scene_verdict(line, "result"), "passed") != 0)
			ck_abort_msg("%.1500s",
				     json_dumps(json_array_get(scene.verdicts, line - 1), 0));
	ck_assert_str_eq(scene.errors, summary);
}

TEST_LOOP(many_requests_in_flight_on_a_poor_network, 6 * NUM_KINDS)
{
	int variant = _i / NUM_KINDS;

	assert_traffic_passes(&(struct traffic){
		.seed = _i,
		.kind = FIRST_KIND + _i % NUM_KINDS,
		.frames = 2000,
		.loss = 2 * variant,
		.twice = variant % 2,
		.without_payloads = variant == 4,
		.with_xrc = true,
		.reuse_every = variant % 3,
	});
}

TEST(memory_does_not_grow)
{
	/* The spool's mapped pages come and go by up to 4 MiB. The capture grows by 14 MB. */
	const long slack_kib = 6144;
	struct traffic traffic = { .kind = WIRE_ROCE_V2_IPV4, .frames = 15000, .loss = 1 };
	long small;

	/* A sanitizer holds on to freed memory, and to where each block came from, unless told not
	 * to. */
	setenv("ASAN_OPTIONS", "quarantine_size_mb=0:malloc_context_size=0", 1);
	scene.unread = true;
	traffic_write(&traffic, scene_run_path(), scene_capture_path());
	ck_assert_int_eq(scene_verify_files(), 0);
	small = scene.peak_kib;

	traffic = (struct traffic){ .kind = WIRE_ROCE_V2_IPV4, .frames = 90000, .loss = 1 };
	assert_traffic_passes(&traffic);
	ck_assert_int_lt(scene.peak_kib, small + slack_kib);

	setenv("TMPDIR", "/nonexistent", 1);
	ck_assert_int_eq(scene_verify_files(), 2);
	ck_assert_ptr_nonnull(strstr(scene.errors, "temporary file in /nonexistent"));
}

static void add_frame(uint8_t opcode, uint32_t psn, uint8_t syndrome)
{
	struct wire_frame frame = sample_frame(WIRE_ROCE_V1, opcode);
	bool response = wire_is_response(opcode);

	frame.net.sgid[WIRE_GID_SIZE - 1] = response ? 2 : 1;
	frame.net.dgid[WIRE_GID_SIZE - 1] = response ? 1 : 2;
	frame.bth = (struct wire_bth){ .opcode = opcode, .dqpn = response ? 17 : 18, .psn = psn };
	frame.ext.syndrome = syndrome;
	frame.payload_len = 0;
	scene_add_frame(&frame);
}

static void add_send(uint32_t psn, const char *status)
{
	scene_add_line("{" RC ",'wr':{'op':'send'},'wire':{" GIDS
		       ",'dqpn':18,'psn':%u,'mtu':256,'status':'%s'}}",
		       psn, status);
}

TEST(the_last_ack_is_needed)
{
	for (int psn = 5; psn < 8; psn++) {
		add_send(psn, "success");
		add_frame(WIRE_SEND_ONLY, psn, 0);
	}
	add_frame(WIRE_ACK, 4, 0);
	add_frame(WIRE_ACK, 7, WIRE_NAK_SEQUENCE);
	scene_assert_fails(3, "missing", "frame", true);
	add_frame(WIRE_ACK, 7, 0);
	add_frame(WIRE_ACK, 8, WIRE_NAK_SEQUENCE);
	scene_assert_passes();
	add_frame(WIRE_ACK, 8, 0);
	scene_assert_fails(4, "unexplained", "psn", true);
}

TEST(an_rnr_nak_needs_a_retry)
{
	scene_load("ipv4-rc-rnr");
	scene_drop(3);
	scene_assert_fails(1, "missing", "frame", true);
}

TEST(an_error_needs_its_nak)
{
	scene_load("ipv4-rc-nak");
	scene_drop(6);
	scene_assert_fails(3, "missing", "frame", true);
}

TEST(a_nak_does_not_end_in_a_local_error)
{
	scene_load("ipv4-rc-nak");
	scene_set(2, "wire.status", "'flushed'");
	scene_assert_passes();
	scene_set(2, "wire.status", "'local_protection'");
	scene_assert_fails(2, "wrong", "syndrome", true);
}

TEST(errors_that_send_little_or_nothing)
{
	add_send(5, "IBV_WC_RETRY_EXC_ERR");
	add_send(6, "flushed");
	add_send(7, "flushed");
	scene_add_line("{" RC ",'wr':{'op':'send'},'wire':{'status':'local_protection'}}");
	add_frame(WIRE_SEND_ONLY, 5, 0);
	add_frame(WIRE_SEND_ONLY, 6, 0);
	ck_assert_int_eq(scene_verify(), 0);
	ck_assert_str_eq(scene.errors, "2 passed, 0 failed, 2 skipped\n");
	scene_drop(1);
	scene_assert_fails(1, "missing", "frame", false);
}

TEST_LOOP(mlx5s_own_requests_send_nothing, WQE_OP_COUNT - WQE_OP_WAIT)
{
	scene_add_line("{" RC ",'wr':{'op':'%s'},'wire':{}}",
		       name_by_value(case_ops, WQE_OP_WAIT + _i)->text);
	add_send(7, "success");
	add_frame(WIRE_SEND_ONLY, 7, 0);
	add_frame(WIRE_ACK, 7, 0);
	ck_assert_int_eq(scene_verify(), 0);
	ck_assert_ptr_nonnull(strstr(scene_verdict(1, "reason"), "sends no packet"));
	ck_assert_str_eq(scene.errors, "1 passed, 0 failed, 1 skipped\n");
}

TEST(what_has_no_public_format_is_never_a_pass)
{
	scene_add_line("{" RC ",'wr':{'op':'masked_fetch_add'}," WIRE(6) "}}");
	scene_add_line("{'qp':{'type':'dci','qpn':19},'wr':{'op':'send'}," WIRE(0) "}}");
	scene_add_line("{" RC ",'wr':{'op':'local_inv'},'wire':{}}");
	add_frame(0xc5, 6, 0);
	add_frame(WIRE_ATOMIC_ACK, 6, 0);
	ck_assert_int_eq(scene_verify(), 1);
	ck_assert_ptr_nonnull(strstr(scene.errors, "nothing was checked"));
	ck_assert_ptr_nonnull(strstr(scene_verdict(1, "reason"), "masked atomics"));
	ck_assert_ptr_nonnull(strstr(scene_verdict(2, "reason"), "DC"));

	add_send(7, "success");
	add_frame(WIRE_SEND_ONLY, 7, 0);
	add_frame(WIRE_ACK, 7, 0);
	ck_assert_int_eq(scene_verify(), 0);
	ck_assert_str_eq(scene.errors, "1 passed, 0 failed, 3 skipped\n");
}

TEST(the_same_request_on_a_qp_used_again_needs_its_own_frames)
{
	for (int round = 0; round < 2; round++) {
		add_send(5, "success");
		add_frame(WIRE_SEND_ONLY, 5, 0);
		add_frame(WIRE_SEND_ONLY, 5, 0);
		add_frame(WIRE_ACK, 5, 0);
	}
	scene_assert_passes();
	scene.num_frames = 3;
	scene_assert_fails(2, "missing", "frame", true);
}

TEST(either_end_may_announce_credits_but_not_refuse)
{
	struct wire_frame frame;

	add_send(5, "success");
	add_frame(WIRE_SEND_ONLY, 5, 0);
	add_frame(WIRE_ACK, 5, 0);
	frame = scene_parse(1);
	frame.bth.opcode = WIRE_ACK;
	frame.bth.psn = 900;
	frame.ext.syndrome = 3;
	scene_add_frame(&frame);
	scene_assert_passes();
	frame.ext.syndrome = WIRE_NAK_REMOTE_ACCESS;
	scene_replace(3, &frame);
	ck_assert_int_eq(scene_verify(), 1);
}

TEST(numbered_connections_do_not_acknowledge_each_other)
{
	add_send(5, "success");
	add_send(500, "success");
	scene_set(1, "wire.connection_number", "1");
	scene_set(2, "wire.connection_number", "2");
	add_frame(WIRE_SEND_ONLY, 5, 0);
	add_frame(WIRE_ACK, 499, 0);
	add_frame(WIRE_SEND_ONLY, 500, 0);
	add_frame(WIRE_ACK, 500, 0);
	scene_assert_fails(1, "missing", "frame", true);
	add_frame(WIRE_ACK, 5, 0);
	scene_assert_passes();
}

TEST(a_cut_record_excuses_the_frames_that_follow_it)
{
	FILE *record;

	add_send(5, "success");
	add_frame(WIRE_SEND_ONLY, 5, 0);
	add_frame(WIRE_SEND_ONLY, 6, 0);
	add_frame(WIRE_ACK, 6, 0);
	ck_assert_int_eq(scene_verify(), 1);
	record = fopen(scene_run_path(), "a");
	REQUIRE(record && fputs("{\"name\":\"ne", record) >= 0 && !fclose(record));
	ck_assert_int_eq(scene_verify_files(), 0);
	ck_assert_ptr_nonnull(strstr(scene.errors, "not checked: 2 frames of no request"));
	ck_assert_ptr_nonnull(strstr(scene.errors, "1 passed, 0 failed"));
}

TEST(frames_and_lines_in_any_order)
{
	size_t lines;

	scene_load("vlan-ipv4-all");
	for (size_t number = 2; number <= scene.num_frames; number++) {
		scene_copy(number, 1);
		scene_drop(number + 1);
	}
	scene_assert_passes();
	lines = json_array_size(scene.lines);
	for (size_t i = 1; i < lines; i++) {
		json_array_insert(scene.lines, 0, json_array_get(scene.lines, i));
		json_array_remove(scene.lines, i + 1);
	}
	scene_assert_passes();
}

/* Frames 7 to 10 are the READ and its three responses. */
TEST(a_retried_read_may_bring_newer_data)
{
	struct wire_frame frame;

	scene_load("ipv4-dumpcap");
	scene_copy(10, 11);
	scene.frames[10].bytes[60] ^= 1;
	sample_fix_icrc(scene.link, scene.frames[10].bytes, scene.frames[10].length);
	scene_assert_fails(3, "wrong", "payload", true);

	scene_copy(7, 11);
	frame = scene_parse(11);
	frame.bth.psn += 2;
	frame.ext.va += 512;
	frame.ext.dma_len -= 512;
	scene_replace(11, &frame);
	scene_assert_passes();
	frame.ext.va--;
	scene_replace(11, &frame);
	scene_assert_fails(3, "wrong", "va", true);
}

static const size_t snapshot_lengths[] = { 54, 64, 96, 128 };

TEST_LOOP(a_short_snapshot_leaves_fields_unchecked, COUNT_OF(snapshot_lengths))
{
	const size_t limit = snapshot_lengths[_i];

	scene_load(_i ? "vlan-ipv4-all" : "ipv4-rc-nak");
	for (size_t number = 1; number <= scene.num_frames; number++) {
		struct scene_frame *frame = &scene.frames[number];

		frame->wire_length = frame->length;
		frame->length = frame->length < limit ? frame->length : limit;
	}
	scene_assert_passes();
	ck_assert_str_eq(
		scene_verdict(_i ? 7 : 2, "unchecked"),
		_i ? "payload, icrc (cut off in the capture)" :
		     "va, rkey, dma_len, syndrome, payload, icrc (cut off in the capture)");
}

TEST(a_datagram_without_an_address_vector)
{
	scene_load("ipv4-ud");
	scene_set(1, "wr.ud.av", NULL);
	scene_set(2, "wire.payload", NULL);
	scene_set(2, "wr.ud.qkey", "'0x80000000'");
	scene_assert_passes();
	ck_assert_str_eq(scene_verdict(1, "unchecked"),
			 "dmac, vlan, vlan_prio, tclass (not in the run record)");
	ck_assert_str_eq(scene_verdict(2, "unchecked"), "qkey, payload (not in the run record)");
}
