// SPDX-License-Identifier: MIT
/* A capture that joins TCP segments, as GRO does. It runs under "wqe emu". */
#include <string.h>

#include "rig/bringup/abilities.h"
#include "rig/bringup/bringup.h"
#include "rig/exec/run_case.h"
#include "support/suite.h"
#include "wire/offload.h"

/* The sniffer, but with every two TCP segments in one frame. */
static struct {
	struct rig_tap tap, *sniffer;
	uint8_t frame[2 * RIG_MAX_FRAME];
	size_t held;
} gro;

static int join_next(struct rig_tap *tap, struct wire_packet *packet, struct diag *diag)
{
	struct wire_layers layers;
	int count;

	(void)tap;
	while ((count = gro.sniffer->next(gro.sniffer, packet, diag)) > 0) {
		size_t skipped;

		wire_find_layers(packet->data, packet->length, &layers);
		if (!layers.tcp)
			break;
		skipped = gro.held ? layers.end : 0;
		memcpy(gro.frame + gro.held, packet->data + skipped, packet->length - skipped);
		gro.held += packet->length - skipped;
		if (skipped) {
			packet->data = gro.frame;
			packet->length = packet->wire_length = gro.held;
			gro.held = 0;
			break;
		}
	}
	return count;
}

static void ignore(const char *line)
{
	(void)line;
}

static const char *unseen(struct rig_setup *setup, enum wqe_op op)
{
	static struct rig_case c;
	struct rig_request *request;
	struct rig_result result;
	struct diag diag;
	const char *reason;

	rig_case_init(&c, WQE_QP_RAW);
	request = rig_gather(rig_case_add(&c, op), 1000);
	if (op == WQE_OP_TSO) {
		request->flags |= WQE_CSUM;
		request->frame = RIG_FRAME_TCP4;
		request->header_length = (uint16_t)rig_frame_header_size(RIG_FRAME_TCP4);
		request->mss = 500;
	}
	rig_case_finish(&c);
	ck_assert_int_eq(rig_journal_open(&setup->journal, NULL, WIRE_LINK_ETHERNET, &diag), 0);
	rig_run_case(setup, &c, NULL, &result);
	rig_journal_close(&setup->journal);
	ck_assert_int_eq(rig_result_state(&result), RIG_PASSED);
	reason = result.unseen;
	rig_result_free(&result);
	return reason;
}

TEST_LOOP(only_a_capture_that_joins_segments_leaves_tso_unchecked, 2)
{
	const struct rig_options options = { .near = { "mlx5_0", 0, RIG_ANY_GID },
					     .far.gid_index = RIG_ANY_GID,
					     .timeout_ms = 30000 };
	const struct rig_callbacks callbacks = { .say = ignore };
	const struct rig_traffic_needed needed = { .raw = true };
	struct diag diag;
	struct rig_setup *setup = rig_setup_open(&options, &callbacks, &needed, &diag);
	const char *reason;

	REQUIRE(setup);
	gro.sniffer = setup->capture.tap;
	gro.tap = (struct rig_tap){ .link = WIRE_LINK_ETHERNET, .next = join_next };
	if (_i)
		setup->capture.tap = &gro.tap;
	setup->needed.abilities = RIG_ABILITY(CAPTURE_SEGMENTS);
	rig_try_abilities(setup);
	ck_assert_ptr_null(unseen(setup, WQE_OP_SEND));
	reason = unseen(setup, WQE_OP_TSO);
	ck_assert(_i ? reason && strstr(reason, "gro off lro off") : !reason);
	setup->capture.tap = gro.sniffer;
	rig_setup_close(setup);
}
