// SPDX-License-Identifier: MIT
/* Opening a run's set-up, and trying each part of it before the first case. */
#include "rig/bringup/bringup.h"

#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include "rig/bringup/abilities.h"
#include "rig/bringup/route.h"
#include "rig/exec/connection.h"
#include "rig/host/discover.h"
#include "util/text.h"

/* What Linux sets aside of an interface's MTU when it works out a RoCE port's. */
#define ROCE_HEADERS 96

/* The provider knows nothing of libwqe's WQEs, so the legs share no QP, CQ or register. */
static int open_legs(struct rig_setup *setup, struct diag *diag)
{
	/* Each case says for itself whether its QP signs. */
	unsetenv(RIG_SIGNATURE_VARIABLE);
	for (enum rig_leg_id leg_id = 0; leg_id < RIG_LEGS; leg_id++) {
		struct rig_leg *leg = &setup->legs[leg_id];

		leg->leg_id = leg_id;
		if (rig_port_open(&leg->port, &setup->options->near, false, diag))
			return -1;
		setup->family = rig_driver_family(leg->port.context);
		if (!setup->family) {
			rig_setup_note(setup, "%s is no ConnectX, so only the verbs leg runs",
				       leg->port.info.device);
			return 0;
		}
		leg->driver = rig_driver_open(&leg->port, diag);
		if (!leg->driver)
			return -1;
	}
	return 0;
}

/*
 * tcpdump takes an RDMA device for an interface, as DEVICE or DEVICE:PORT, but libpcap cannot read
 * one without blocking. So such a name goes to the rig's own sniffer.
 */
static struct rig_tap *open_named_tap(struct rig_setup *setup, const char *name, struct diag *diag)
{
	char device[RIG_TEXT_SIZE];
	struct rig_port_choice choice = { .device = device, .gid_index = RIG_ANY_GID };
	const struct rig_port_info *near = rig_setup_near(setup);
	const char *colon = strchrnul(name, ':');
	uint64_t number = 0;

	snprintf(device, sizeof(device), "%.*s", (int)(colon - name), name);
	if (if_nametoindex(name) || !rig_device_exists(device))
		return rig_tap_interface(name, diag);
	if (*colon && (!text_to_number(colon + 1, &number) || !number || number > UINT8_MAX)) {
		diag_set(diag, "cannot capture on %s: '%s' is no port number", name, colon + 1);
		return NULL;
	}
	choice.number =
		number || strcmp(device, near->device) != 0 ? (uint8_t)number : near->number;
	if (rig_port_inspect(&setup->capture_port, &choice, diag))
		return NULL;
	return rig_tap_sniffer(&setup->capture_port, near->mtu, diag);
}

static int open_capture(struct rig_setup *setup, struct diag *diag)
{
	struct rig_port *port = &setup->legs[RIG_VERBS].port;
	const struct rig_options *options = setup->options;

	if (options->capture == RIG_CAPTURE_NONE) {
		setup->no_capture =
			"nothing was captured; check a capture made elsewhere with 'wqe verify'";
		return 0;
	}
	setup->capture.tap = options->capture == RIG_CAPTURE_INTERFACE ?
				     open_named_tap(setup, options->interface, diag) :
				     rig_tap_sniffer(port, port->info.mtu, diag);
	if (!setup->capture.tap && options->capture != RIG_CAPTURE_AUTO)
		return -1;
	if (!setup->capture.tap)
		setup->no_capture =
			rig_setup_note(setup, "the wire is not checked: %s", diag->text);
	return 0;
}

static int find_common_features(struct rig_setup *setup, struct diag *diag)
{
	const struct rig_port_info *near = rig_setup_near(setup), *far = &setup->peer.info;
	uint32_t most = near->mtu < far->mtu ? near->mtu : far->mtu;

	if ((near->features ^ far->features) & RIG_ETHERNET)
		return diag_set(diag,
				"%s port %u and %s port %u: one is Ethernet, the other InfiniBand",
				near->device, near->number, far->device, far->number);
	if (setup->options->mtu > most)
		return diag_set(
			diag,
			"--mtu %u is above the ports' %u; on Ethernet, raise the interfaces' MTU to %u",
			setup->options->mtu, most, setup->options->mtu + ROCE_HEADERS);
	setup->mtu = setup->options->mtu ? setup->options->mtu : most;
	setup->features = near->features & (far->features | ~(unsigned int)RIG_NEEDED_OF_BOTH);
	if (!(setup->features & RIG_ETHERNET))
		setup->features |= RIG_INFINIBAND;
	/* Their wire format is not public, so it may differ between the families. */
	if ((near->features ^ far->features) & (RIG_MLX4 | RIG_MLX5))
		setup->features &= ~(unsigned int)RIG_MASKED_ATOMICS;
	return 0;
}

static int reach_peer(struct rig_setup *setup, struct diag *diag)
{
	const struct rig_port_info *near = rig_setup_near(setup), *far = &setup->peer.info;
	struct diag cause;

	if (find_common_features(setup, diag))
		return -1;
	if (!rig_route_find(setup, RIG_VIA_DEFAULT, &cause))
		return 0;
	return diag_set(
		diag,
		"%s port %u cannot reach %s port %u: %s. Check the cable, and that the GIDs in "
		"'wqe rig --list-devices' can ping each other; or choose with --gid-index",
		near->device, near->number, far->device, far->number, cause.text);
}

static int start_local_peer(struct rig_setup *setup, const char *device, uint8_t number,
			    struct diag *diag)
{
	const struct rig_port_choice choice = { device, number, setup->options->far.gid_index };

	rig_peer_close(&setup->peer);
	return rig_peer_start_local(&setup->peer, &choice, diag) ? -1 : reach_peer(setup, diag);
}

/* Frames from a port to itself turn round inside the adapter, so a cable is worth trying first. */
static int open_peer(struct rig_setup *setup, struct diag *diag)
{
	const struct rig_port *port = &setup->legs[RIG_VERBS].port;
	const struct rig_options *options = setup->options;
	const struct rig_port_choice *far = &options->far;
	struct rig_siblings others;

	if (options->address) {
		if (rig_peer_connect(&setup->peer, options->address, options->token,
				     options->wait_ms, options->timeout_ms, diag))
			return -1;
		return reach_peer(setup, diag);
	}
	if (far->device || far->number)
		return start_local_peer(setup, far->device ? far->device : options->near.device,
					far->number, diag);
	rig_port_siblings(port, &others);
	for (size_t i = 0; i < others.count; i++) {
		if (!start_local_peer(setup, others.ports[i].device, others.ports[i].number, diag))
			return 0;
		rig_setup_note(setup, "%s, since %s",
			       i + 1 < others.count ? "trying the card's next port" :
						      "the port talks to itself",
			       diag->text);
	}
	return start_local_peer(setup, options->near.device, port->info.number, diag);
}

static void try_the_rest(struct rig_setup *setup)
{
	const struct rig_traffic_needed *needed = &setup->needed;
	struct diag diag;

	if (!(setup->features & RIG_ETHERNET))
		return;
	for (enum rig_via via = RIG_VIA_DEFAULT + 1; via < RIG_VIAS; via++)
		if (needed->vias[via] && rig_route_find(setup, via, &diag))
			rig_setup_note(setup, "skipping what %s: %s", setup->routes[via].missing,
				       diag.text);
	if (needed->raw && rig_route_try_raw(setup, &diag))
		rig_setup_note(setup, "skipping raw Ethernet: %s", diag.text);
}

struct rig_setup *rig_setup_open(const struct rig_options *options,
				 const struct rig_callbacks *callbacks,
				 const struct rig_traffic_needed *needed, struct diag *diag)
{
	struct rig_setup *setup = calloc(1, sizeof(*setup));

	if (!setup) {
		diag_set(diag, "out of memory");
		return NULL;
	}
	setup->options = options;
	setup->callbacks = callbacks;
	setup->needed = *needed;
	setup->peer.fd = -1;
	setup->journal.memory_fd = -1;
	if (open_legs(setup, diag) || open_capture(setup, diag) || open_peer(setup, diag)) {
		rig_setup_close(setup);
		return NULL;
	}
	if (setup->family == WQE_MLX5)
		setup->offers = rig_firmware_offers(setup->legs[RIG_VERBS].port.context);
	try_the_rest(setup);
	rig_try_abilities(setup);
	return setup;
}

void rig_setup_close(struct rig_setup *setup)
{
	if (setup->capture.tap)
		setup->capture.tap->close(setup->capture.tap);
	rig_port_close(&setup->capture_port);
	for (struct rig_leg *leg = setup->legs; leg < setup->legs + RIG_LEGS; leg++) {
		rig_leg_disconnect(leg);
		rig_driver_close(leg->driver);
		rig_port_close(&leg->port);
	}
	rig_peer_close(&setup->peer);
	rig_journal_close(&setup->journal);
	for (size_t i = 0; i < setup->num_notes; i++)
		free(setup->notes[i]);
	free(setup);
}
