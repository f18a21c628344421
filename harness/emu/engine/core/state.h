/* SPDX-License-Identifier: MIT */
/*
 * What the engine remembers about each QP. The engine is the adapter's part: it executes what a
 * process puts in its queues. One thread runs it in passes, and all of it works under emu_lock().
 */
#ifndef EMU_ENGINE_CORE_STATE_H
#define EMU_ENGINE_CORE_STATE_H

#include <wqe/decode.h>

#include "emu/card/shared.h"
#include "emu/objects/objects.h"
#include "util/time.h"

enum {
	EMU_BURST = 64, /* packets that a QP may send in a pass, so that all get their turn */
	EMU_MAX_ENTRIES = 64,
	EMU_MAX_CQE_PAYLOAD = 64,
};

/* A broken rule. */
struct emu_violation {
	const char *rule; /* NULL for none */
	const char *text;
	bool before_lint; /* it is the cause of whatever lint would find */
};

/* A send WQE, from its doorbell to its completion. */
struct emu_work {
	STAILQ_ENTRY(emu_work) link;
	uint32_t counter, slots;
	uint8_t opcode;
	bool signaled;
	bool demands_event; /* mlx5: its CQE raises one even if the CQ is not armed */
	bool no_error_cqe;
	bool first_error_only; /* mlx5: it is flushed in silence once an error has been reported */
	uint32_t view_flags;   /* enum wqe_view_flags */
	struct emu_violation violation;

	struct wqe_decoded *decoded; /* once its turn has come */
	struct wqe_operands *operands;
	uint8_t syndrome; /* it fails, as soon as all before it have completed */
	uint8_t vendor_err;
	uint32_t length;
	uint32_t first_psn, packets; /* once it has begun */
	uint8_t reply[EMU_MAX_CQE_PAYLOAD];
	uint32_t reply_length; /* of a reply that goes into the CQE */

	uint32_t size; /* 0 if it stands for a WQE that could not be fetched */
	uint8_t bytes[];
};

/* Something that looks wrong, but may only be a post that another thread is half way through. */
struct emu_doubt {
	uint32_t counter;
	unsigned int passes; /* 0 when there is none */
	uint64_t since;
};

/* mlx4: what a slot's first chunk held when it was last fetched. */
struct emu_slot_digest {
	uint32_t first_word, checksum;
};

struct emu_fetcher {
	uint32_t fetched, completed; /* counters, in slots */
	uint32_t enabled;	     /* mlx5, a managed queue: how far SEND_EN has let it run */
	bool rung;		     /* a register of the context was written */
	bool named;		     /* and the write that was seen named this QP */
	bool hooked;		     /* its doorbells come through the register hook */
	bool failing;		     /* a fault is on its way, so look for no more */
	bool warned;
	struct emu_doubt doubt, unrung;
	struct emu_slot_digest *digests;
	struct emu_work *newest;		/* valid only right after the fetch that set it */
	uint8_t last_control[sizeof(uint64_t)]; /* how the newest WQE starts */
};

struct emu_requester {
	STAILQ_HEAD(, emu_work) works;
	struct emu_work *sending; /* the next to send a packet, or NULL */
	uint32_t sent;		  /* how many of its packets have gone */
	uint32_t unacknowledged;  /* the oldest PSN without an answer */
	uint32_t high_psn;	  /* the lowest PSN never sent */
	unsigned int reads;	  /* READs and atomics under way */
	unsigned int retries, rnr_retries;
	bool reported_error;
	bool resent; /* for a gap in the responses, since the last progress */
	uint64_t waiting_since, deadline, rnr_until;
};

/* A receive WQE that has been taken from its queue. */
struct emu_receive {
	bool held;
	uint16_t index;
	uint32_t pd;
	uint32_t srqn; /* XRC */
	uint32_t strides_used;
	uint32_t num_sge;
	struct wqe_sge sg[EMU_MAX_ENTRIES];
};

/* A response that waits for its turn. */
struct emu_reply {
	TAILQ_ENTRY(emu_reply) link;
	enum wire_message message;
	uint32_t psn, msn;
	uint8_t syndrome;
	uint64_t value; /* an atomic's result, or a READ's address */
	uint32_t rkey, length, sent;
};

struct emu_responder {
	uint32_t msn;
	bool nak_sent;		   /* for the PSN that is expected now */
	uint8_t fatal_nak;	   /* the syndrome that ended the connection, or 0 */
	enum wire_message message; /* the one under way, or WIRE_MSG_UNKNOWN */
	uint32_t offset;	   /* in it */
	struct wire_ext write;	   /* its RETH */
	struct emu_receive receive;
	bool active;	/* a request has come */
	bool announced; /* its credits, when the doorbell record was: */
	uint16_t announced_record;
	TAILQ_HEAD(emu_replies, emu_reply) replies;
	/* A repeated atomic gets its first answer again. */
	struct {
		uint32_t psn;
		uint64_t value;
	} atomics[EMU_MAX_RD_ATOMIC];
	unsigned int num_atomics;
};

/* The target that a DC initiator is talking to. */
struct emu_dc_connection {
	uint32_t number; /* 0 for none; a later connection has a higher one */
	uint32_t first_psn;
	uint64_t key;
	struct wqe_av av;
};

struct emu_qp_progress {
	uint64_t requests; /* how many have had their turn; a reset does not clear it */
	uint64_t warned;   /* the rules that it has been warned of */
	struct emu_fetcher fetcher;
	struct emu_requester requester;
	struct emu_responder responder;
	struct wire_frame path; /* connected QPs: the headers that every frame starts from */
	struct emu_dc_connection connection;
	struct emu_dc_stream *streams; /* a DC target has one for each initiator */
};

static inline uint32_t emu_qpn(const struct emu_qp *qp)
{
	return qp->object.number;
}

static inline bool emu_is_reliable(const struct emu_qp *qp)
{
	return qp->type == IBV_QPT_RC || qp->type == IBV_QPT_XRC_SEND ||
	       qp->type == IBV_QPT_XRC_RECV || qp->type == EMU_QPT_DCI;
}

static inline enum wire_transport emu_wire_transport(const struct emu_qp *qp)
{
	if (qp->type == IBV_QPT_UD || qp->type == IBV_QPT_UC)
		return qp->type == IBV_QPT_UD ? WIRE_UD : WIRE_UC;
	return qp->type == IBV_QPT_RC || emu_is_dc(qp) ? WIRE_RC : WIRE_XRC;
}

/* The QP's type and link, as the decoder calls them. */
static inline enum wqe_qp_type emu_view_type(const struct emu_qp *qp)
{
	static const uint8_t qp_types[] = {
		[IBV_QPT_RC] = WQE_QP_RC,	 [IBV_QPT_UC] = WQE_QP_UC,
		[IBV_QPT_UD] = WQE_QP_UD,	 [IBV_QPT_RAW_PACKET] = WQE_QP_RAW,
		[IBV_QPT_XRC_SEND] = WQE_QP_XRC, [IBV_QPT_XRC_RECV] = WQE_QP_XRC,
		[EMU_QPT_DCI] = WQE_QP_DCI,	 [EMU_QPT_DCT] = WQE_QP_DCI,
	};

	return qp_types[qp->type];
}

static inline enum wqe_link emu_link(void)
{
	return emu_card.ethernet ? WQE_LINK_ETHERNET : WQE_LINK_INFINIBAND;
}

static inline uint32_t emu_mtu(const struct emu_qp *qp)
{
	return qp->type == IBV_QPT_UD ? WIRE_MAX_MTU : WIRE_MIN_MTU << (qp->attr.path_mtu - 1);
}

static inline bool emu_can_receive(const struct emu_qp *qp)
{
	return qp->state >= IBV_QPS_RTR && qp->state != IBV_QPS_ERR;
}

/* A doorbell record, which the program writes after the WQEs that it counts. */
static inline uint32_t emu_read_record(const uint32_t *record)
{
	return be32toh(__atomic_load_n(record, __ATOMIC_ACQUIRE));
}

/* Raises an asynchronous event about a QP. */
void emu_qp_event(struct emu_qp *qp, enum ibv_event_type type);

/* Moves a QP to the error state, where the next pass flushes it. */
void emu_qp_fail(struct emu_qp *qp);

#endif
