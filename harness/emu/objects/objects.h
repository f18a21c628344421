/* SPDX-License-Identifier: MIT */
/*
 * The verbs objects of this process: what the fake kernel makes and the engine works on. One
 * lock, emu_lock(), guards them all.
 */
#ifndef EMU_OBJECTS_OBJECTS_H
#define EMU_OBJECTS_OBJECTS_H

#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>
#include <sys/queue.h>
#include <sys/types.h>
#include <wqe/layout.h>
#include <wqe/mmio.h>
#include <wqe/wr.h>

#include "emu/card/devices.h"
#include "util/array.h"
#include "wire/offload.h"

/* An object uses only objects of later kinds, so this is the order in which to destroy them. */
enum emu_kind {
	EMU_FLOW,
	EMU_MEMBERSHIP,
	EMU_QP,
	EMU_WQ_TABLE,
	EMU_WQ, /* a struct emu_qp: a raw QP that has only a receive queue */
	EMU_SRQ,
	EMU_CQ,
	EMU_CHANNEL,
	EMU_KEY,
	EMU_PSV, /* a struct emu_key_part */
	EMU_DEK, /* likewise */
	EMU_AH,
	EMU_DEVX_MEMORY,
	EMU_XRCD,
	EMU_PD,
	EMU_CONTEXT,
	EMU_KINDS
};

enum { EMU_MAX_USED = 4 };

/* The first member of every object. */
struct emu_object {
	enum emu_kind kind;
	uint32_t number; /* the adapter's, which is also the handle in commands */
	struct emu_context *context;
	void (*release)(void *object);
	uint64_t user_handle; /* what events call it */
	uint32_t completion_events, async_events;
	unsigned int users;
	struct emu_object *used[EMU_MAX_USED];
	LIST_ENTRY(emu_object) in_kind, in_bucket;
};

/* A stream of events: the program reads one end of a socket pair. */
struct emu_events {
	int reader, writer;
};

/* The dynamic UARs are those that the provider maps later, for thread domains. */
enum { EMU_MLX5_UARS = 8, EMU_MLX5_DYNAMIC_UARS = 64, EMU_MLX5_REGISTERS_PER_UAR = 4 };

/* Its number is the descriptor of its verbs file. */
struct emu_context {
	struct emu_object object;
	const struct emu_model *model;
	struct emu_device device;
	struct emu_card card;
	pid_t pid;
	uint8_t *pages; /* our own mapping of all that the provider can map */
	size_t page_size;
	struct emu_events async;
	struct wqe_mmio mmio; /* the engine's register hook */
	/* mlx4: what is left of the numbers that the newest range of work queues has */
	uint32_t next_wqn, end_wqn;
	/* mlx5: how many QPs ring each BlueFlame register */
	unsigned int register_users[(EMU_MLX5_UARS + EMU_MLX5_DYNAMIC_UARS) *
				    EMU_MLX5_REGISTERS_PER_UAR];
};

struct emu_xrcd {
	struct emu_object object;
	uint32_t domain; /* equal for two that were opened from one file */
	dev_t device;
	ino_t inode;
};

enum emu_key_type {
	EMU_REGION,
	EMU_WINDOW_1 = IBV_MW_TYPE_1,
	EMU_WINDOW_2 = IBV_MW_TYPE_2,
	EMU_INDIRECT, /* made through DEVX, and configured by UMRs */
};

/* A key's memory is a run of these: parts of other keys, or of the process itself. */
struct emu_extent {
	uint64_t addr;
	uint64_t length;
	uint32_t key;
	uint32_t stride; /* interleaved: how far it moves on in each round */
	bool direct;
};

enum { EMU_PAGE_PRESENT = 1 };

/* In place of extents, a key may have pages of one size. */
struct emu_page_list {
	uint64_t *entries; /* as in an MTT: an address, plus EMU_PAGE_PRESENT */
	uint32_t count;
	uint32_t shift;
};

enum { EMU_KEY_TAG_BITS = 8 };

/* What an indirect key was made with. */
struct emu_key_limits {
	uint32_t entries, bsfs;
	bool crypto, remote_invalidation;
};

/* A memory region, window or indirect key. Its number is the key without the tag. */
struct emu_key {
	struct emu_object object;
	enum emu_key_type type;
	uint32_t key;
	uint32_t pd;
	uint32_t qpn; /* a bound type 2 window serves this QP alone; otherwise 0 */
	uint32_t access;
	bool valid;
	bool local; /* may be used as an lkey */
	uint64_t start, length;
	struct emu_extent *extents;
	uint32_t num_extents;
	uint64_t round_length; /* not 0 if the extents are interleaved: the sum of their lengths */
	struct emu_page_list pages;
	struct emu_key_limits limits;
	bool has_signature;
};

/* What a key's BSF refers to: a running signature, or a cipher's key. */
struct emu_key_part {
	struct emu_object object;
	uint32_t pd;
	uint8_t opaque[8]; /* a DEK keeps these for its owner */
};

struct emu_channel {
	struct emu_object object;
	struct emu_events events;
	ino_t inode;
};

/* Entries in the program's memory. */
struct emu_ring {
	uint8_t *base;
	uint32_t count; /* a power of two, or 0 */
	uint32_t stride;
};

static inline uint8_t *emu_slot(const struct emu_ring *ring, uint32_t index)
{
	return ring->base + (size_t)(index & (ring->count - 1)) * ring->stride;
}

enum { EMU_MAX_RUN = 64, EMU_MINI_CQE_SIZE = 8 };

/* mlx5: consecutive CQEs that wait to be compressed. */
struct emu_run {
	uint32_t first, count; /* the first one's number; 0 if there are none */
	uint8_t title[WQE_BLOCK];
	uint8_t minis[EMU_MAX_RUN * EMU_MINI_CQE_SIZE];
};

struct emu_cq {
	struct emu_object object;
	struct emu_ring ring;
	uint32_t *record; /* the consumer index, then the arm word */
	struct emu_channel *channel;
	bool timestamps, ignore_overrun;
	uint8_t mini_format; /* enum mlx5_ib_cqe_comp_res_format, or 0 for no compression */

	uint32_t produced;
	uint32_t read_at_resize; /* the consumer index just after a recent resize, or 0 */
	uint32_t solicited;	 /* the value of produced after the newest solicited CQE */
	uint32_t notified;	 /* likewise, after the CQE that raised the last event */
	bool any_solicited;
	uint32_t arm_sequence;	  /* what the next arming must carry */
	uint32_t demanded_events; /* by WQEs, whether or not the CQ is armed; not raised yet */
	bool overrun;
	struct emu_completion *overrun_error; /* the error that follows an overrun, until it fits */
	struct emu_run run;
};

/* mlx5: how each WQE of a striding queue is cut up. */
struct emu_strides {
	uint32_t count; /* 0 for any other queue */
	uint32_t size;
	uint32_t shift; /* the bytes left free before each packet */
};

/* The adapter's view of a receive queue or an SRQ. */
struct emu_rq {
	struct emu_ring ring;
	uint32_t *record;
	uint32_t first_entry; /* its offset in a WQE */
	struct emu_strides strides;
	uint16_t taken;
	uint16_t head; /* SRQ: the next WQE of the linked list */
};

struct emu_srq {
	struct emu_object object;
	struct emu_rq rq;
	uint32_t pd;
	uint32_t max_sge, limit;
	/* XRC */
	struct emu_xrcd *xrcd;
	struct emu_cq *cq;
	uint32_t user_index;
};

enum { EMU_MAX_LOG_WQ_TABLE = 7 };

/* An indirection table: the low bits of a hash pick one of its work queues. */
struct emu_wq_table {
	struct emu_object object;
	uint32_t count;
	struct emu_qp *wqs[1 << EMU_MAX_LOG_WQ_TABLE];
};

enum {
	EMU_RSS_IPV4 = IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4,
	EMU_RSS_IPV6 = IBV_RX_HASH_SRC_IPV6 | IBV_RX_HASH_DST_IPV6,
	EMU_RSS_TCP = IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP,
	EMU_RSS_UDP = IBV_RX_HASH_SRC_PORT_UDP | IBV_RX_HASH_DST_PORT_UDP,
	EMU_RSS_FIELDS = EMU_RSS_IPV4 | EMU_RSS_IPV6 | EMU_RSS_TCP | EMU_RSS_UDP,
};

struct emu_rss {
	struct emu_wq_table *table; /* NULL unless the QP is an RSS QP */
	uint32_t fields;
	uint8_t key[WIRE_TOEPLITZ_KEY_SIZE];
};

/* Types of QP besides enum ibv_qp_type, where both are IBV_QPT_DRIVER. */
enum { EMU_QPT_DCI = IBV_QPT_XRC_RECV + 1, EMU_QPT_DCT };

/* mlx5: what firmware commands have switched on since the QP was last reset. */
struct emu_qp_abilities {
	bool copies;
	bool master;  /* it may post WAIT on a CQ, and SEND_EN */
	bool managed; /* its send queue runs as far as SEND_EN says, whatever its doorbells do */
};

struct emu_qp {
	struct emu_object object;
	unsigned int type; /* enum ibv_qp_type, or one of the two above */
	enum ibv_qp_state state;
	uint32_t pd;
	struct emu_cq *send_cq, *recv_cq;
	struct emu_srq *srq;
	struct emu_xrcd *xrcd;
	struct ibv_qp_cap cap;
	bool signal_all;

	struct emu_ring sq;
	struct emu_rq rq;
	struct emu_rss rss;

	/* mlx5 */
	uint32_t *send_record;
	uint32_t user_index;
	unsigned int register_index;
	bool signature, strips_vlan;
	struct emu_qp_abilities abilities;
	bool scatter_receives, scatter_replies; /* small payloads go into the CQE */
	uint64_t dc_key;			/* what a DC target demands of its initiators */
	bool is_dc_stream; /* no QP of the program's: it answers one initiator for a DC target */

	struct ib_uverbs_modify_qp
		attr; /* with the card's port numbers; the engine advances both PSNs */
	uint8_t dmac[WIRE_MAC_SIZE];
	bool draining;			  /* in SQD, with requests still under way */
	struct emu_qp_progress *progress; /* the engine's */
};

static inline bool emu_is_dc(const struct emu_qp *qp)
{
	return qp->type == EMU_QPT_DCI || qp->type == EMU_QPT_DCT;
}

/* A flow matches a frame whose fields, laid out like this, equal its own under its mask. */
struct emu_flow_fields {
	struct ib_uverbs_flow_eth_filter eth;
	struct ib_uverbs_flow_ipv4_filter ipv4;
	struct ib_uverbs_flow_tcp_udp_filter ports;
	uint8_t is_ipv4, is_tcp, is_udp;
};

struct emu_flow {
	struct emu_object object;
	struct emu_qp *qp;
	enum ibv_flow_attr_type type;
	unsigned int port;
	uint16_t priority;
	uint32_t tag; /* mlx5: what the CQEs of its frames carry */
	struct emu_flow_fields value, mask;
};

/* A UD QP's place in a multicast group. */
struct emu_membership {
	struct emu_object object;
	struct emu_qp *qp;
	uint8_t gid[WIRE_GID_SIZE];
	uint16_t lid;
};

/* What the next object gets; each moves on after use. */
struct emu_numbers {
	uint32_t qpn; /* an engine numbers QPs itself, and finds neighbours itself */
	uint32_t pdn;
	uint32_t lkey;
	uint32_t mw_rkey;  /* or indirect key */
	uint32_t key_part; /* a PSV or a DEK */
	uint8_t neighbour_mac[WIRE_MAC_SIZE];
	uint16_t neighbour_vlan; /* or EMU_NO_VLAN */

	uint32_t user_index; /* told by mlx5's provider: what CQEs call the newest QP */
};

extern struct emu_numbers emu_numbers;

/* What the fake kernel tells an engine. Those that can fail return 0 or an errno value. */
struct emu_engine {
	int (*start)(void);	     /* a context is being opened */
	void (*before_change)(void); /* a QP is about to be modified */
	/* A QP is about to go, or a CQ to be resized: an adapter would have run what is posted. */
	void (*catch_up)(void);
	/* Sets *qpn, unless the QP has its number already, from claim_range(). */
	int (*add_qp)(struct emu_qp *qp, uint32_t *qpn);
	int (*claim_range)(uint32_t count, uint32_t *first);
	void (*qp_modified)(struct emu_qp *qp, enum ibv_qp_state old_state);
	void (*remove_qp)(struct emu_qp *qp);
	int (*end_cq_ring)(struct emu_cq *cq, uint32_t new_count);
	void (*flows_changed)(void); /* or multicast groups */
	int (*find_neighbour)(unsigned int port, const uint8_t *gid, uint8_t *mac);
	void (*forked)(void); /* in the child, which has none of the parent's objects */
};

/* NULL for the fake kernel on its own. */
extern const struct emu_engine *emu_engine;

void emu_lock(void);
void emu_unlock(void);

/* For exit(), which a signal handler may call while this very thread holds the lock. */
bool emu_lock_or_give_up(void);

/* Makes an object known under a number. @release, if any, is called just before it is freed. */
void emu_add(void *object, enum emu_kind kind, uint32_t number, struct emu_context *context,
	     void (*release)(void *object));

/* A number that no object of this kind has. */
uint32_t emu_new_number(enum emu_kind kind);

/* @used, which may be NULL, cannot be destroyed while @object exists. */
void emu_use(void *object, void *used);

/* The object with this number, or NULL. A NULL @context stands for any. */
void *emu_find(enum emu_kind kind, uint32_t number, const struct emu_context *context);

void emu_destroy(void *object);
void emu_destroy_all(struct emu_context *context);

void *emu_first(enum emu_kind kind);
void *emu_next(const void *object);

#define emu_for_each(variable, kind) \
	for ((variable) = emu_first(kind); (variable); (variable) = emu_next(variable))

static inline enum wqe_family emu_family(const void *object)
{
	return ((const struct emu_object *)object)->context->model->family;
}

/* Where the CQE lies in a slot of an mlx4 CQ: in the second half of 64 bytes, and else first. */
static inline uint32_t emu_mlx4_cqe_offset(const struct emu_cq *cq)
{
	return cq->ring.stride == 64 ? 32 : 0;
}

#endif
