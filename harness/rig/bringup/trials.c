// SPDX-License-Identifier: MIT
/* The trials of abilities that take more than one plain request. */
#include "rig/bringup/trials.h"

#include <sys/param.h>

#include "rig/bringup/probe.h"
#include "rig/device/firmware.h"
#include "rig/suite/builtin.h"
#include "wire/offload.h"

#define SEGMENTS 32
#define TCP4_HEADERS 54

enum { ETHERNET_PAGE = 1, ATOMIC_PAGE = 3 };

/* In this order, the lesser of two ends' answers holds for both. */
enum answer { NO, UNKNOWN, YES };

/* Whether the firmware has all of these bits in a capability. */
static enum answer ask(const struct rig_port *port, struct rig_capability field, unsigned int bits)
{
	int value = rig_firmware_capability(port->context, field);

	if (value < 0)
		return UNKNOWN;
	return ((unsigned int)value & bits) == bits ? YES : NO;
}

int rig_try_bind(struct rig_setup *setup, unsigned int type, struct diag *diag)
{
	/* What the window then allows is for the cases to show. */
	const struct rig_probe probe = { .ignore_memory = true };

	rig_case_add(rig_probe_begin(setup, WQE_QP_RC), WQE_OP_BIND_MW)->bind.type = type;
	return rig_probe_run(setup, &probe, diag);
}

int rig_try_window_right(struct rig_setup *setup, unsigned int access, struct diag *diag)
{
	bool type_1 = setup->features & RIG_WINDOW_1 && !setup->unable[RIG_CAN_BIND_1];
	struct rig_request *request;

	if (!type_1 && (!(setup->features & RIG_WINDOW_2) || setup->unable[RIG_CAN_BIND_2]))
		return 0;
	request = rig_case_add(rig_probe_begin(setup, WQE_QP_RC), WQE_OP_BIND_MW);
	request->bind.type = type_1 ? 1 : 2;
	request->bind.access |= access;
	return rig_probe_run(setup, NULL, diag);
}

/* No verb posts the probe. Anything but the card's own refusal is for the cases to show. */
int rig_try_with_libwqe(struct rig_setup *setup, unsigned int flags, struct diag *diag)
{
	const struct rig_probe probe = { .only_error_cqe = true };

	setup->probe.requests[0].flags |= flags;
	return rig_probe_run(setup, &probe, diag);
}

int rig_try_key(struct rig_setup *setup, unsigned int ability, struct diag *diag)
{
	rig_key_trial(rig_probe_begin(setup, WQE_QP_RC), (enum rig_ability)ability);
	return rig_probe_run(setup, NULL, diag);
}

static enum answer masks_atomics(const struct rig_port *port, enum wqe_qp_type type,
				 unsigned int size)
{
	const struct rig_capability atomic_operations = { ATOMIC_PAGE, 0x90, 16 };
	const struct rig_capability atomic_size_qp = { ATOMIC_PAGE, 0xb0, 16 };
	const struct rig_capability atomic_size_dc = { ATOMIC_PAGE, 0xd0, 16 };
	const unsigned int both_masked_operations = 0xc;

	return MIN(ask(port, atomic_operations, both_masked_operations),
		   ask(port, type == WQE_QP_DCI ? atomic_size_dc : atomic_size_qp, size));
}

static int try_masked_atomics(struct rig_setup *setup, enum wqe_qp_type type, unsigned int size,
			      struct diag *diag)
{
	/* Only a refusal counts against the device. A wrong result is for the cases to show. */
	const struct rig_probe probe = { .ignore_memory = true };
	const struct rig_responder *responder = setup->peer.local;
	struct rig_case *c = rig_probe_begin(setup, type);
	enum answer answer;

	/* Linux too takes mlx4's for granted. */
	if (setup->family != WQE_MLX5)
		return 0;
	answer = MIN(masks_atomics(&setup->legs[RIG_VERBS].port, type, size),
		     responder ? masks_atomics(&responder->port, type, size) : UNKNOWN);
	if (answer != UNKNOWN)
		return answer == YES ? 0 : diag_set(diag, "the firmware does not offer them");
	rig_case_add(c, WQE_OP_MASKED_CMP_SWAP);
	rig_case_add(c, WQE_OP_MASKED_FETCH_ADD);
	for (size_t i = 0; i < c->count && size == sizeof(uint32_t); i++) {
		c->requests[i].atomic = (struct wqe_atomic){ .size = size };
		c->requests[i].lengths[0] = size;
	}
	return rig_probe_run(setup, &probe, diag);
}

int rig_try_masked_atomics(struct rig_setup *setup, unsigned int size, struct diag *diag)
{
	return try_masked_atomics(setup, WQE_QP_RC, size, diag);
}

int rig_try_dc_masked_atomics(struct rig_setup *setup, unsigned int size, struct diag *diag)
{
	return try_masked_atomics(setup, WQE_QP_DCI, size, diag);
}

static void add_frame(struct rig_case *c, const uint8_t *bytes, size_t length)
{
	struct rig_request *request = rig_gather(rig_case_add(c, WQE_OP_SEND), (uint32_t)length);

	request->data = bytes;
	request->data_length = length;
}

int rig_try_vlan(struct rig_setup *setup, unsigned int vlan, struct diag *diag)
{
	uint8_t frame[RIG_PROBE_LENGTH + WIRE_TAG_SIZE] = { 0 };

	rig_frame_headers(frame, RIG_PROBE_LENGTH, RIG_FRAME_PLAIN);
	add_frame(rig_probe_begin(setup, WQE_QP_RAW), frame,
		  wire_insert_tag(frame, RIG_PROBE_LENGTH, WIRE_TPID_8021Q, (uint16_t)vlan));
	return rig_probe_run(setup, NULL, diag);
}

int rig_try_insertion(struct rig_setup *setup, unsigned int vlan, struct diag *diag)
{
	const struct rig_capability wqe_vlan_insert = { ETHERNET_PAGE, 0x07, 1 };
	/* Every mlx4 card inserts tags. */
	enum answer answer = setup->family == WQE_MLX5 ?
				     ask(&setup->legs[RIG_VERBS].port, wqe_vlan_insert, 1) :
				     YES;
	struct rig_request *request;

	if (answer != UNKNOWN)
		return answer == YES ? 0 : diag_set(diag, "the firmware does not offer it");
	/* A frame that the link drops would tell nothing of the adapter. */
	if (rig_try_vlan(setup, vlan, diag))
		return 0;
	request = rig_case_add(rig_probe_begin(setup, WQE_QP_RAW), WQE_OP_SEND);
	rig_gather(request, RIG_PROBE_LENGTH)->flags |= WQE_VLAN;
	request->vlan_tag = (uint16_t)vlan;
	return rig_probe_run(setup, NULL, diag);
}

/* A lone empty entry is known to fail on mlx4. One among others may. */
int rig_try_empty_reads(struct rig_setup *setup, unsigned int length, struct diag *diag)
{
	struct rig_case *c = rig_probe_begin(setup, WQE_QP_RC);

	rig_gather(rig_case_add(c, WQE_OP_READ), 0);
	rig_gather(rig_gather(rig_gather(rig_case_add(c, WQE_OP_READ), 0), length), 0);
	setup->drop_empty_reads = setup->family == WQE_MLX4 && rig_probe_run(setup, NULL, diag);
	if (setup->drop_empty_reads)
		rig_setup_note(
			setup,
			"the verbs leg leaves empty entries out of a READ, as libwqe does, since the device fails the provider's WQE: %s",
			diag->text);
	return 0;
}

/* GRO joins consecutive segments before a packet socket sees them, whatever their address. */
int rig_try_segments(struct rig_setup *setup, unsigned int mss, struct diag *diag)
{
	const struct rig_probe probe = {
		.unseen = &setup->segments_unseen,
		.what = "a run of TCP segments",
		.advice = "; if it joins them, run 'ethtool -K INTERFACE gro off lro off'",
	};
	uint8_t whole[SEGMENTS * RIG_MAX_FRAME] = { 0 }, frames[SEGMENTS][RIG_MAX_FRAME];
	const struct wire_tso tso = { whole, TCP4_HEADERS + (size_t)SEGMENTS * mss, TCP4_HEADERS,
				      mss };
	struct rig_case *c = rig_probe_begin(setup, WQE_QP_RAW);

	if (setup->raw_unseen)
		return 0;
	rig_frame_headers(whole, tso.length, RIG_FRAME_TCP4);
	for (size_t i = 0; i < SEGMENTS; i++)
		add_frame(c, frames[i], wire_tso_segment(&tso, i, frames[i]));
	rig_probe_run(setup, &probe, diag);
	return 0;
}
