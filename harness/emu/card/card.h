/* SPDX-License-Identifier: MIT */
/* What the emulated card is: its model, its habits and the addresses of its ports. */
#ifndef EMU_CARD_CARD_H
#define EMU_CARD_CARD_H

#include <net/if.h>
#include <wqe/address.h>

#include "wire/frame.h"

#define EMU_BOARD_ID "WQE_emulated"
#define EMU_NO_VLAN 0xffff
#define EMU_DEFAULT_IPV4 0xc0000201 /* 192.0.2.1 */

enum {
	EMU_PORTS = 2,
	EMU_GID_TABLE = 16, /* as on a real port, the table ends in empty entries */
	EMU_VLAN = 100,
	EMU_NETDEV_MTU = 9000,
	EMU_MAX_QPS = 1 << 16,
	EMU_MAX_RD_ATOMIC = 16,
	EMU_MAX_MESSAGE = 1 << 30,
	EMU_MAX_TSO = 1 << 18,
	EMU_BLUEFLAME_REGISTER = 512, /* two halves */
};

/* A kind of card. The first of each family is an ideal one, with no habit that could trip a
 * program. */
struct emu_model {
	const char *name; /* on the command line */
	enum wqe_family family;
	unsigned int pci_id;
	uint16_t firmware[3];
	bool ethernet_only;
	uint32_t clock_khz;
	unsigned int clock_bits;
	unsigned int cqe_size;	    /* mlx4 */
	unsigned int max_sge;	    /* 0 for as many as fit a WQE */
	const char *with, *without; /* how its habits differ from the ideal card's; may be NULL */
};

enum { EMU_FAMILIES = 2, EMU_MODELS = 7 };
extern const struct emu_model emu_models[EMU_MODELS];

/* A context takes these as they are when it is opened. habits.c says what each habit means. */
struct emu_card {
	unsigned int model;	   /* its place in emu_models */
	bool ethernet;		   /* otherwise InfiniBand */
	bool blueflame;		   /* the context reply gives a register size */
	bool csum_offload;	   /* checksum offload is advertised */
	bool ip_gids;		   /* mlx4: MAC and VLAN come from a neighbour lookup */
	unsigned int cqe_size;	   /* mlx4: the stride of a CQ */
	unsigned int log_max_copy; /* mlx5: of the longest DMA copy */
	uint32_t ipv4;		   /* port 1's; every other address is derived from it */

	/* Habits */
	bool device_per_port, vf, representor;
	bool roce, roce_v2, vlan, vlan_link_local, link_local_address, grh_required;
	bool credit_acks, reused_qpns, strict_reads, aligned_lists, ud_v1, ud_v2_lost;
	bool devx, dc, masked_atomics_32, masked_atomics_64, dc_masked_atomics, xrc_domains;
	bool type_2_binds, window_atomics, send_invalidate, registration, user_registration;
	bool flow_steering, inline_l2, vlan_insert, vlan_filter, compression, striding;
	bool dma_copy, cross_channel, wait_on_time;
	bool signatures, newer_signatures, crypto, multi_block_crypto;
	bool ib_sniffer, sniffer_sends, sniffer_loopback, sniffer_loss;
};

extern struct emu_card emu_card;

/* The fake kernel on its own shows a card of each family, so the family must be given. */
static inline const struct emu_model *emu_model(enum wqe_family family)
{
	const struct emu_model *chosen = &emu_models[emu_card.model];

	return chosen->family == family ? chosen : &emu_models[family == WQE_MLX5];
}

/* A tag to insert would take the place of an inline header. */
static inline bool emu_inserts_tags(const struct emu_card *card)
{
	return card->vlan_insert && !card->inline_l2;
}

/* Each address takes this many entries of a GID table: RoCE v1, and then v2. */
static inline unsigned int emu_roce_versions(void)
{
	return emu_card.roce_v2 ? 2 : 1;
}

struct emu_gid {
	uint8_t raw[WIRE_GID_SIZE];
	bool roce_v2;
	uint16_t vlan; /* or EMU_NO_VLAN */
};

static inline bool emu_port_exists(unsigned int port)
{
	return port >= 1 && port <= EMU_PORTS;
}

static inline unsigned int emu_gid_table_size(unsigned int port)
{
	return emu_port_exists(port) && emu_card.roce ? EMU_GID_TABLE : 0;
}

/* Whether the port refuses a path without a GRH. */
static inline bool emu_port_needs_grh(unsigned int port)
{
	return emu_card.ethernet || (emu_card.grh_required && port == EMU_PORTS);
}

/* What the card's frames start with. */
static inline enum wire_link emu_wire_link(void)
{
	return emu_card.ethernet ? WIRE_LINK_ETHERNET : WIRE_LINK_INFINIBAND;
}

void emu_port_mac(unsigned int port, uint8_t *mac);

/* An InfiniBand port's LID is its number. Those of multicast groups start here. */
enum { EMU_FIRST_MULTICAST_LID = 0xc000, EMU_MULTICAST_QPN = 0xffffff };

/* The port's IP addresses, as an Ethernet port's GID table lists them. False after the last. */
bool emu_port_address(unsigned int port, unsigned int index, struct emu_gid *gid);

/* Entry @index of a port's GID table. Returns false for an empty entry or no such port. */
bool emu_port_gid(unsigned int port, unsigned int index, struct emu_gid *gid);

/* Whether @raw is one of the port's GIDs on @vlan. */
bool emu_port_has_gid(unsigned int port, const uint8_t *raw, uint16_t vlan);

uint64_t emu_port_guid(unsigned int port);

/* The network interfaces that GIDs belong to: one for each port, and one for its VLAN. */
struct emu_netdev {
	char name[IF_NAMESIZE];
	unsigned int ifindex;
	unsigned int port;
	uint16_t vlan;
};

enum { EMU_NETDEVS = 2 * EMU_PORTS };

struct emu_netdev emu_netdev(unsigned int number);
struct emu_netdev emu_netdev_of(unsigned int port, uint16_t vlan);

#endif
