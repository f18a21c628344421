// SPDX-License-Identifier: MIT
/*
 * Finding out what no capability flag of verbs tells. A fault of libwqe's must not pass for
 * something that the device lacks, so libwqe has a part only where no verb can post the request
 * and the firmware cannot be asked.
 */
#include "rig/bringup/abilities.h"

#include <stdlib.h>

#include "rig/bringup/probe.h"
#include "rig/bringup/trials.h"
#include "rig/device/firmware.h"
#include "rig/exec/run_case.h"
#include "rig/suite/builtin.h"

#define TRIAL_ROOM 200
#define OTHER_VLAN 3001
#define NEEDS_DEVX "needs DEVX, which the kernel, the firmware or this user's rights do not allow"
#define NOT_EMULATED "not_emulated: the emulator moves no data through signatures or encryption"

static const char *ask_for_compact_vectors(const struct rig_setup *setup)
{
	const struct rig_capability compact_address_vector = { .page = 0, .at = 0x200, .width = 1 };
	int value;

	if (rig_setup_is_global(setup))
		return "needs a path without a GRH";
	value = rig_firmware_capability(setup->legs[RIG_VERBS].port.context,
					compact_address_vector);
	if (value < 0)
		return "needs DEVX, to ask whether the card takes compact address vectors";
	return value ? NULL : "needs compact address vectors";
}

static const char *ask_for_shrinking(const struct rig_setup *setup)
{
	const char *text = rig_setup_near(setup)->fw_ver;
	uint64_t parts[3];

	for (size_t i = 0; i < 3; i++) {
		char *end;

		parts[i] = strtoul(text, &end, 10);
		text = end + (*end == '.');
	}
	if (WQE_FIRMWARE(parts[0], parts[1], parts[2]) >= WQE_MLX4_SHRINKING_FIRMWARE)
		return NULL;
	return "needs firmware 2.2.232 or later, for the NOPs of a shrinking ring";
}

/* Linux withholds this flag where the firmware lets no UMR set a page size, as libwqe's does. */
static const char *ask_for_registration(const struct rig_setup *setup)
{
	const struct ibv_device_attr *attr = &setup->legs[RIG_VERBS].port.attr.orig_attr;

	if (attr->device_cap_flags & IBV_DEVICE_MEM_MGT_EXTENSIONS)
		return NULL;
	return "needs the memory management extensions";
}

/* Which clock a verbs QP goes by on such a card is not known. */
static const char *ask_for_cycles(const struct rig_setup *setup)
{
	return setup->offers.real_time ? "needs a card whose clock only counts cycles" : NULL;
}

/* Most are tried with one request through stock verbs. Where no verb can, the device is asked. */
static const struct trial {
	const char *reason;
	enum wqe_qp_type type;
	enum wqe_op op;
	bool srq, signature, stream;
	bool untried;	      /* the device's word is enough */
	bool beyond_emulator; /* which fails the trial, and says so itself */
	unsigned int needs;
	unsigned int offers;	/* enum rig_offer */
	enum rig_ability after; /* it is not tried without this one, unless that is 0 */
	unsigned int operand;	/* of `run` */
	const char *(*ask)(const struct rig_setup *setup);
	rig_trial_fn *run; /* for those that take more than one plain request */
} trials[RIG_ABILITIES] = {
	[RIG_CAN_RECEIVE] = { "needs a responder whose sends arrive", WQE_QP_RC,
			      .op = WQE_OP_RECV },
	[RIG_CAN_RECEIVE_UD] = { "needs a responder whose datagrams arrive", WQE_QP_UD,
				 .op = WQE_OP_RECV },
	[RIG_CAN_RECEIVE_RAW] = { "needs a responder whose raw frames arrive", WQE_QP_RAW,
				  .op = WQE_OP_RECV },
	[RIG_CAN_RSS] = { "needs RSS that spreads frames by the Toeplitz hash", WQE_QP_RAW,
			  .stream = true },
	[RIG_CAN_SRQ] = { "needs shared receive queues", WQE_QP_RC, WQE_OP_RECV, .srq = true },
	[RIG_CAN_XRC_SRQ] = { "needs a responder whose XRC sends arrive", WQE_QP_XRC, WQE_OP_RECV,
			      .srq = true },
	[RIG_CAN_DC] = { "needs DC at both ends", WQE_QP_DCI, .op = WQE_OP_SEND },
	[RIG_CAN_DC_ATOMICS] = { "needs atomics on DC", WQE_QP_DCI, .op = WQE_OP_FETCH_ADD },
	[RIG_CAN_SIGN] = { "needs signed WQEs", WQE_QP_RC, WQE_OP_SEND, .signature = true },
	[RIG_CAN_SIGN_RECEIVES] = { "needs signed receives", WQE_QP_RC, WQE_OP_RECV,
				    .signature = true },
	[RIG_CAN_COMPACT] = { .needs = RIG_MLX5, .ask = ask_for_compact_vectors, .untried = true },
	[RIG_CAN_SHRINK] = { .needs = RIG_MLX4, .ask = ask_for_shrinking, .untried = true },
	[RIG_CAN_BIND_1] = { "needs type 1 windows that stock verbs can bind",
			     .needs = RIG_WINDOW_1, .run = rig_try_bind, .operand = 1 },
	[RIG_CAN_BIND_2] = { "needs type 2 windows that stock verbs can bind",
			     .needs = RIG_WINDOW_2, .run = rig_try_bind, .operand = 2 },
	[RIG_CAN_REGISTER] = { "needs a card that takes a registration on a user's QP", WQE_QP_RC,
			       WQE_OP_REG_MR, .ask = ask_for_registration,
			       .run = rig_try_with_libwqe },
	[RIG_CAN_WINDOW_ATOMICS] = { "needs atomics through a window", .needs = RIG_ATOMICS,
				     .run = rig_try_window_right, .operand = WQE_ACCESS_ATOMIC },
	[RIG_CAN_SEND_INV] = { "needs a SEND with invalidate that works with stock verbs",
			       WQE_QP_RC, .op = WQE_OP_SEND_INV },
	[RIG_CAN_MASK_8] = { "needs masked atomics of 8 bytes at both ends",
			     .needs = RIG_MASKED_ATOMICS, .run = rig_try_masked_atomics,
			     .operand = sizeof(uint64_t) },
	[RIG_CAN_MASK_4] = { "needs masked atomics of 4 bytes at both ends",
			     .needs = RIG_MASKED_ATOMICS, .run = rig_try_masked_atomics,
			     .operand = sizeof(uint32_t) },
	[RIG_CAN_DC_MASK_8] = { "needs masked atomics of 8 bytes on DC", WQE_QP_DCI,
				WQE_OP_FETCH_ADD, .needs = RIG_MASKED_ATOMICS,
				.run = rig_try_dc_masked_atomics, .operand = sizeof(uint64_t) },
	[RIG_CAN_DC_MASK_4] = { "needs masked atomics of 4 bytes on DC", WQE_QP_DCI,
				WQE_OP_FETCH_ADD, .needs = RIG_MASKED_ATOMICS,
				.run = rig_try_dc_masked_atomics, .operand = sizeof(uint32_t) },
	[RIG_CAN_TEST_VLAN] = { "needs a link that carries raw frames tagged for VLAN 100",
				WQE_QP_RAW, .needs = RIG_VLAN_INSERT, .run = rig_try_vlan,
				.operand = RIG_TEST_VLAN },
	[RIG_CAN_ANY_VLAN] = { "needs a link that carries raw frames with any tag", WQE_QP_RAW,
			       .needs = RIG_VLAN_INSERT, .run = rig_try_vlan,
			       .operand = OTHER_VLAN },
	[RIG_CAN_INSERT_TAGS] = { "needs the capability wqe_vlan_insert", WQE_QP_RAW,
				  .needs = RIG_VLAN_INSERT, .run = rig_try_insertion,
				  .operand = RIG_TEST_VLAN },
	[RIG_CAN_RAISE_EVENT] = { "needs a card that takes a request for an event",
				  .needs = RIG_MLX5, .run = rig_try_with_libwqe,
				  .operand = WQE_RAISE_EVENT },
	[RIG_CAN_DUMP] = { "needs a card that takes a DUMP", WQE_QP_RC, WQE_OP_DUMP,
			   .run = rig_try_with_libwqe },
	[RIG_CAN_WAIT_TIME] = { "needs a card that waits on time", WQE_QP_RAW, WQE_OP_WAIT_TIME,
				.needs = RIG_MLX5, .offers = RIG_OFFERS_WAIT_TIME,
				.ask = ask_for_cycles, .run = rig_try_with_libwqe },
	[RIG_CAN_COPY] = { "needs DMA copy", WQE_QP_RC, WQE_OP_COPY, .needs = RIG_MLX5,
			   .offers = RIG_OFFERS_COPY },
	[RIG_CAN_DC_COPY] = { "needs DMA copy on DC", WQE_QP_DCI, WQE_OP_COPY, .needs = RIG_MLX5,
			      .offers = RIG_OFFERS_COPY },
	[RIG_CAN_CONFIGURE] = { "needs indirect keys that stock verbs can configure", WQE_QP_RC,
				WQE_OP_CONFIGURE_KEY, .needs = RIG_MLX5,
				.offers = RIG_OFFERS_DEVX },
	[RIG_CAN_SIGN_BLOCKS] = { "needs signature offload", .needs = RIG_MLX5,
				  .offers = RIG_OFFERS_SIGNATURES, .untried = true },
	[RIG_CAN_CRC32C] = { "needs CRC32C signatures", .needs = RIG_MLX5,
			     .offers = RIG_OFFERS_CRC32C, .untried = true },
	[RIG_CAN_CRC64] = { "needs CRC64 signatures", .needs = RIG_MLX5, .offers = RIG_OFFERS_CRC64,
			    .untried = true },
	[RIG_CAN_ENCRYPT] = { "needs AES-XTS with a key in plaintext", .needs = RIG_MLX5,
			      .offers = RIG_OFFERS_XTS, .after = RIG_CAN_CONFIGURE,
			      .run = rig_try_key, .operand = RIG_CAN_ENCRYPT },
	[RIG_CAN_ENCRYPT_MANY] = { "needs AES-XTS of several blocks under one key",
				   .needs = RIG_MLX5, .offers = RIG_OFFERS_XTS_MANY,
				   .untried = true },
	[RIG_CAN_MOVE_SIGNED] = { "needs a card that moves data through a key with signatures",
				  .needs = RIG_MLX5, .offers = RIG_OFFERS_SIGNATURES,
				  .beyond_emulator = true, .after = RIG_CAN_CONFIGURE,
				  .run = rig_try_key, .operand = RIG_CAN_MOVE_SIGNED },
	[RIG_CAN_MOVE_ENCRYPTED] = { "needs a card that moves data through a key with encryption",
				     .needs = RIG_MLX5, .beyond_emulator = true,
				     .after = RIG_CAN_ENCRYPT, .run = rig_try_key,
				     .operand = RIG_CAN_MOVE_ENCRYPTED },
	[RIG_CAN_READ_EMPTY] = { .run = rig_try_empty_reads, .operand = RIG_PROBE_LENGTH },
	[RIG_CAN_CAPTURE_SEGMENTS] = { .type = WQE_QP_RAW,
				       .needs = RIG_TSO,
				       .run = rig_try_segments,
				       .operand = TRIAL_ROOM },
};

static void make_case(struct rig_setup *setup, const struct trial *trial)
{
	struct rig_case *c = rig_probe_begin(setup, trial->type);

	c->shape.srq = trial->srq;
	c->shape.signature = trial->signature;
	if (trial->stream)
		rig_stream_trial(c);
	else if (trial->op == WQE_OP_RECV)
		rig_gather(rig_case_add_receive(c, WQE_OP_SEND, RIG_PROBE_LENGTH), TRIAL_ROOM);
	else if (rig_op_is_atomic(trial->op) || trial->op == WQE_OP_WAIT_TIME)
		rig_case_add(c, trial->op);
	else
		rig_gather(rig_case_add(c, trial->op), RIG_PROBE_LENGTH);
	rig_case_finish(c);
}

/* Returns why the set-up lacks the ability, or NULL. */
static const char *run_trial(struct rig_setup *setup, const struct trial *trial)
{
	const char *obstacle;
	struct diag cause;

	if (trial->needs & ~setup->features)
		return rig_feature_missing(trial->needs & ~setup->features);
	if (trial->after && setup->unable[trial->after])
		return setup->unable[trial->after];
	if (trial->offers & ~setup->offers.bits)
		return setup->offers.bits ? trial->reason : NEEDS_DEVX;
	obstacle = trial->ask ? trial->ask(setup) : NULL;
	if (obstacle || trial->untried)
		return obstacle;
	make_case(setup, trial);
	obstacle = rig_reason_to_skip(setup, &setup->probe);
	if (obstacle)
		return obstacle;
	if (!(trial->run ? trial->run(setup, trial->operand, &cause) :
			   rig_probe_run(setup, NULL, &cause)))
		return NULL;
	rig_setup_note(setup, "skipping what %s: %s", trial->reason, cause.text);
	return trial->beyond_emulator && rig_is_emulated(rig_setup_near(setup)) ? NOT_EMULATED :
										  trial->reason;
}

void rig_try_abilities(struct rig_setup *setup)
{
	_Static_assert(RIG_ABILITIES <= 64, "a set of abilities is one word");
	for (enum rig_ability ability = 0; ability < RIG_ABILITIES; ability++)
		if (setup->needed.abilities >> ability & 1 && !setup->peer.lost)
			setup->unable[ability] = run_trial(setup, &trials[ability]);
}
