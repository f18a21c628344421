// SPDX-License-Identifier: MIT
/* A WAIT that is posted after its time. It runs under "wqe emu". */
#include <string.h>

#include "rig/bringup/bringup.h"
#include "rig/exec/run_case.h"
#include "support/suite.h"

static void ignore(const char *line)
{
	(void)line;
}

TEST(a_wait_that_is_posted_too_late_is_not_checked)
{
	const struct rig_options options = { .near = { "mlx5_0", 0, RIG_ANY_GID },
					     .far.gid_index = RIG_ANY_GID,
					     .timeout_ms = 30000 };
	const struct rig_callbacks callbacks = { .say = ignore };
	const struct rig_traffic_needed needed = { .raw = true };
	static struct rig_case c;
	struct diag diag;
	struct rig_setup *setup = rig_setup_open(&options, &callbacks, &needed, &diag);
	const struct rig_verdict *verdict;
	struct rig_result result;

	REQUIRE(setup);
	/* To the rig a millisecond is then one microsecond, which it cannot keep. */
	setup->legs[RIG_LIBWQE].driver->clock.khz /= 1000;
	rig_case_init(&c, WQE_QP_RAW);
	rig_case_add(&c, WQE_OP_WAIT_TIME)->delay_ms = 1;
	rig_gather(rig_case_add(&c, WQE_OP_SEND), RIG_MIN_FRAME);
	rig_case_finish(&c);
	ck_assert_int_eq(rig_journal_open(&setup->journal, NULL, WIRE_LINK_ETHERNET, &diag), 0);
	rig_run_case(setup, &c, NULL, &result);
	rig_journal_close(&setup->journal);

	verdict = &result.legs[RIG_LIBWQE].checks[RIG_COMPLETION];
	ck_assert_int_eq(verdict->state, RIG_UNCHECKED);
	ck_assert_ptr_nonnull(strstr(verdict->text, "time had passed"));
	ck_assert_int_eq(rig_result_check(&result, RIG_MEMORY), RIG_PASSED);
	rig_result_free(&result);
	rig_setup_close(setup);
}
