// SPDX-License-Identifier: MIT
/* The models of card, and the addresses of their ports. */
#include "emu/card/card.h"

#include <stdio.h>
#include <string.h>

#include "util/bytes.h"

#define MAC_PREFIX 0x0257	  /* locally administered; the IPv4 address follows */
#define VLAN_IPV4_NET 0xc6336400U /* 198.51.100.0/24 */
#define IPV6_NET 0x20010db8U	  /* 2001:db8::/32 */
#define FIRST_IFINDEX 0x575100U	  /* far above any that a host hands out */

#define MLX4 .family = WQE_MLX4, .clock_khz = 427000, .clock_bits = 48
#define MLX5 .family = WQE_MLX5, .clock_khz = 156250, .clock_bits = 63
#define MLX4_HABITS "credit-acks,strict-reads,vlan-link-local"
#define MLX5_HABITS "credit-acks,device-per-port,aligned-lists,ib-sniffer,vlan-link-local"
#define MLX5_LACKS "dma-copy,wait-on-time" /* these came with BlueField-2 and ConnectX-7 */

/* clang-format off */
const struct emu_model emu_models[EMU_MODELS] = {
	{ "mlx4", MLX4, .pci_id = 0x1007, .firmware = { 2, 42, 5000 }, .cqe_size = 32 },
	{ "mlx5", MLX5, .pci_id = 0x1017, .firmware = { 16, 35, 1000 } },
	{ "cx3", MLX4, .pci_id = 0x1003, .firmware = { 2, 42, 5000 }, .cqe_size = 64, .max_sge = 32,
	  .with = MLX4_HABITS, .without = "steering,roce-v2" },
	{ "cx3pro", MLX4, .pci_id = 0x1007, .firmware = { 2, 42, 5000 }, .cqe_size = 64, .max_sge = 32,
	  .with = MLX4_HABITS ",ud-v1", .without = "steering" },
	{ "cx4lx", MLX5, .pci_id = 0x1015, .firmware = { 14, 32, 1010 }, .max_sge = 30,
	  .ethernet_only = true, .with = MLX5_HABITS ",inline-l2", .without = MLX5_LACKS ",dc" },
	{ "cx5", MLX5, .pci_id = 0x1017, .firmware = { 16, 35, 1000 }, .max_sge = 30,
	  .with = MLX5_HABITS ",signatures", .without = MLX5_LACKS },
	{ "cx6dx", MLX5, .pci_id = 0x101d, .firmware = { 22, 35, 1012 }, .max_sge = 30,
	  .ethernet_only = true, .with = MLX5_HABITS ",signatures,newer-signatures,crypto",
	  .without = MLX5_LACKS },
};
/* clang-format on */

struct emu_card emu_card = {
	.ethernet = true,
	.blueflame = true,
	.csum_offload = true,
	.ip_gids = true,
	.cqe_size = 32,
	.log_max_copy = 21,
	.ipv4 = EMU_DEFAULT_IPV4,
	.roce = true,
	.roce_v2 = true,
	.vlan = true,
	.link_local_address = true,
	.devx = true,
	.dc = true,
	.masked_atomics_32 = true,
	.masked_atomics_64 = true,
	.dc_masked_atomics = true,
	.xrc_domains = true,
	.type_2_binds = true,
	.window_atomics = true,
	.registration = true,
	.user_registration = true,
	.send_invalidate = true,
	.flow_steering = true,
	.vlan_insert = true,
	.compression = true,
	.striding = true,
	.dma_copy = true,
	.cross_channel = true,
	.wait_on_time = true,
	.sniffer_sends = true,
	.sniffer_loopback = true,
};

/* In the order of the GID table. */
enum address { LINK_LOCAL, IPV4, IPV6, VLAN_IPV4, VLAN_IPV6, VLAN_LINK_LOCAL };

static uint32_t port_ipv4(unsigned int port)
{
	return emu_card.ipv4 + port - 1;
}

void emu_port_mac(unsigned int port, uint8_t *mac)
{
	store_be(store_be(mac, 2, MAC_PREFIX), 4, port_ipv4(port));
}

uint64_t emu_port_guid(unsigned int port)
{
	const uint64_t universal_bit = 2ULL << 56, filler = 0xfffeULL << 24;
	uint8_t mac[WIRE_MAC_SIZE];

	emu_port_mac(port, mac);
	return ((uint64_t)load_be24(mac) << 40 | filler | load_be24(mac + 3)) ^ universal_bit;
}

static enum address last_address(void)
{
	if (!emu_card.vlan)
		return IPV6;
	return emu_card.vlan_link_local ? VLAN_LINK_LOCAL : VLAN_IPV6;
}

bool emu_port_address(unsigned int port, unsigned int index, struct emu_gid *gid)
{
	const uint64_t mapped = 0xffffULL << 32, global = (uint64_t)IPV6_NET << 32;
	uint32_t ipv4 = port_ipv4(port);
	uint8_t host = (uint8_t)ipv4;
	const uint64_t halves[][2] = {
		[LINK_LOCAL] = { 0xfe80ULL << 48, emu_port_guid(port) },
		[IPV4] = { 0, mapped | ipv4 },
		[IPV6] = { global, host },
		[VLAN_IPV4] = { 0, mapped | VLAN_IPV4_NET | host },
		[VLAN_IPV6] = { global | EMU_VLAN << 16, host },
		[VLAN_LINK_LOCAL] = { 0xfe80ULL << 48, emu_port_guid(port) },
	};
	enum address address = index / emu_roce_versions();

	*gid = (struct emu_gid){ .vlan = EMU_NO_VLAN };
	if (!emu_port_exists(port) || address > last_address())
		return false;
	store_be(store_be(gid->raw, 8, halves[address][0]), 8, halves[address][1]);
	gid->roce_v2 = index % emu_roce_versions();
	if (address >= VLAN_IPV4)
		gid->vlan = EMU_VLAN;
	return true;
}

bool emu_port_gid(unsigned int port, unsigned int index, struct emu_gid *gid)
{
	/* An InfiniBand port has only the first, which holds its GUID. */
	bool listed = emu_card.ethernet ? emu_card.roce : !index;

	return emu_port_address(port, listed ? index : EMU_GID_TABLE, gid);
}

bool emu_port_has_gid(unsigned int port, const uint8_t *raw, uint16_t vlan)
{
	struct emu_gid gid;

	for (unsigned int index = 0; emu_port_gid(port, index, &gid); index += emu_roce_versions())
		if (gid.vlan == vlan && !memcmp(gid.raw, raw, sizeof(gid.raw)))
			return true;
	return false;
}

struct emu_netdev emu_netdev(unsigned int number)
{
	struct emu_netdev netdev = {
		.ifindex = FIRST_IFINDEX + number,
		.port = number % EMU_PORTS + 1,
		.vlan = number < EMU_PORTS ? EMU_NO_VLAN : EMU_VLAN,
	};

	if (netdev.vlan == EMU_NO_VLAN)
		snprintf(netdev.name, sizeof(netdev.name), "emu%u", netdev.port);
	else
		snprintf(netdev.name, sizeof(netdev.name), "emu%u.%u", netdev.port, EMU_VLAN);
	return netdev;
}

struct emu_netdev emu_netdev_of(unsigned int port, uint16_t vlan)
{
	return emu_netdev(port - 1 + (vlan == EMU_NO_VLAN ? 0 : EMU_PORTS));
}
