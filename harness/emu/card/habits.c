// SPDX-License-Identifier: MIT
/* The table of habits, and how a model's are applied to the card. */
#include "emu/card/habits.h"

#include <stddef.h>
#include <string.h>

#define AT(member) offsetof(struct emu_card, member)

enum {
	ANY = EMU_ANY_CARD,
	MLX4 = EMU_MLX4_ONLY,
	MLX5 = EMU_MLX5_ONLY,
	ETHERNET = EMU_ETHERNET_ONLY,
	INFINIBAND = EMU_INFINIBAND_ONLY,
};

const struct emu_habit emu_habits[] = {
	{ "device-per-port", AT(device_per_port), MLX5,
	  "each port is a device: mlx5_0 and mlx5_1" },
	{ "vf", AT(vf), MLX5, "one more device is a virtual function on port 1" },
	{ "representor", AT(representor), MLX5 | ETHERNET,
	  "mlx5_0 has one more port, which is active and has no GIDs" },
	{ "roce", AT(roce), MLX5 | ETHERNET,
	  "RoCE is on; otherwise there are only raw QPs, and no GID table" },
	{ "roce-v2", AT(roce_v2), ETHERNET, "each address has a RoCE v2 GID as well" },
	{ "vlan", AT(vlan), ETHERNET, "each port has an interface on VLAN 100" },
	{ "vlan-link-local", AT(vlan_link_local), ETHERNET,
	  "that interface has its parent's link-local address too" },
	{ "link-local-address", AT(link_local_address), ETHERNET,
	  "the link-local GID is an address of the interface, so libibverbs can look it up" },
	{ "grh-required", AT(grh_required), INFINIBAND, "port 2 refuses a path without a GRH" },
	{ "credit-acks", AT(credit_acks), ANY,
	  "an RC QP announces its credits at RTR and when receives are posted" },
	{ "reused-qpns", AT(reused_qpns), ANY, "a new QP gets the lowest free number" },
	{ "strict-reads", AT(strict_reads), MLX4, "a READ with an empty entry fails" },
	{ "aligned-lists", AT(aligned_lists), MLX5,
	  "a UMR's list must be aligned to 2048 bytes, not just 64" },
	{ "ud-v1", AT(ud_v1), MLX4 | ETHERNET,
	  "a datagram from a RoCE v2 GID goes out as RoCE v1" },
	{ "ud-v2-lost", AT(ud_v2_lost), MLX4 | ETHERNET, "a datagram from a RoCE v2 GID is lost" },
	{ "devx", AT(devx), MLX5, "DEVX commands are allowed" },
	{ "dc", AT(dc), MLX5, "DC QPs can be made" },
	{ "masked-atomics-32", AT(masked_atomics_32), MLX5, "masked atomics of 4 bytes work" },
	{ "masked-atomics-64", AT(masked_atomics_64), MLX5, "masked atomics of 8 bytes work" },
	{ "dc-masked-atomics", AT(dc_masked_atomics), MLX5, "masked atomics work on DC too" },
	{ "xrc-domains", AT(xrc_domains), ANY,
	  "XRC, which is always advertised, can have a domain opened" },
	{ "type-2-binds", AT(type_2_binds), ANY,
	  "type 2 windows, which are always advertised, can be bound" },
	{ "window-atomics", AT(window_atomics), ANY, "atomics work through a window" },
	{ "send-invalidate", AT(send_invalidate), ANY, "a SEND can invalidate a window" },
	{ "registration", AT(registration), MLX5,
	  "a UMR may set a key's page size, as each registration does" },
	{ "user-registration", AT(user_registration), MLX5,
	  "a user's QP may post a registration, which no flag tells" },
	{ "dma-copy", AT(dma_copy), MLX5, "a QP can copy from one key to another" },
	{ "cross-channel", AT(cross_channel), MLX5,
	  "a QP can wait for a CQE, and let another QP run" },
	{ "wait-on-time", AT(wait_on_time), MLX5, "a QP can wait for the card's clock" },
	{ "signatures", AT(signatures), MLX5,
	  "a key can be given T10-DIF or CRC32, but then moves no data" },
	{ "newer-signatures", AT(newer_signatures), MLX5,
	  "signatures include CRC32C, CRC64 and blocks of 4048 bytes" },
	{ "crypto", AT(crypto), MLX5, "a key can be given AES-XTS, but then moves no data" },
	{ "multi-block-crypto", AT(multi_block_crypto), MLX5,
	  "such a key may be longer than one block" },
	{ "steering", AT(flow_steering), ETHERNET, "flows, and so sniffers, can be made" },
	{ "inline-l2", AT(inline_l2), MLX5 | ETHERNET,
	  "a raw WQE must hold the Ethernet header, and so no tag or further packets" },
	{ "vlan-insert", AT(vlan_insert), MLX5 | ETHERNET, "a raw WQE can have a tag inserted" },
	{ "vlan-filter", AT(vlan_filter), ETHERNET,
	  "raw frames for a VLAN that the port lacks are dropped" },
	{ "compression", AT(compression), MLX5 | ETHERNET,
	  "a CQ can compress the CQEs of raw frames" },
	{ "striding", AT(striding), MLX5 | ETHERNET, "a work queue can be a striding one" },
	{ "ib-sniffer", AT(ib_sniffer), MLX5 | INFINIBAND,
	  "a raw QP without a send queue can sniff" },
	{ "sniffer-sends", AT(sniffer_sends), MLX5 | ETHERNET, "a QP with a send queue can sniff" },
	{ "sniffer-loopback", AT(sniffer_loopback), ANY,
	  "a sniffer sees frames from a port to itself" },
	{ "sniffer-loss", AT(sniffer_loss), ANY, "a sniffer misses one frame in 97" },
	{ 0 },
};

const struct emu_habit *emu_next_habit(const char **list)
{
	const char *name = *list;
	size_t length = strcspn(name, ",");

	*list += length + (name[length] == ',');
	for (const struct emu_habit *habit = emu_habits; habit->name; habit++)
		if (strlen(habit->name) == length && !strncmp(habit->name, name, length))
			return habit;
	return NULL;
}

const char *emu_habit_limit(const struct emu_habit *habit, const struct emu_card *card)
{
	bool mlx5 = emu_models[card->model].family == WQE_MLX5;

	if (habit->scope & (mlx5 ? MLX4 : MLX5))
		return mlx5 ? "mlx4" : "mlx5";
	if (habit->scope & (card->ethernet ? INFINIBAND : ETHERNET))
		return card->ethernet ? "InfiniBand" : "Ethernet";
	return NULL;
}

const struct emu_model *emu_find_model(const char *name)
{
	for (const struct emu_model *model = emu_models; model < emu_models + EMU_MODELS; model++)
		if (!strcmp(model->name, name))
			return model;
	return NULL;
}

static void switch_habits(struct emu_card *card, const char *list, bool on)
{
	while (list && *list) {
		const struct emu_habit *habit = emu_next_habit(&list);

		if (habit && !emu_habit_limit(habit, card))
			*emu_habit_flag(card, habit) = on;
	}
}

void emu_card_choose(struct emu_card *card, const struct emu_model *model, bool ethernet)
{
	card->model = model - emu_models;
	card->cqe_size = model->cqe_size;
	card->ethernet = card->ip_gids = card->flow_steering = card->csum_offload = ethernet;
	switch_habits(card, model->with, true);
	switch_habits(card, model->without, false);
}
