/* SPDX-License-Identifier: MIT */
/*
 * What all cases of a run share: the responder, the routes, the capture, and the two legs. A leg is
 * one way of posting: through stock verbs, or through libwqe.
 */
#ifndef RIG_EXEC_SETUP_H
#define RIG_EXEC_SETUP_H

#include "rig/capture/recorder.h"
#include "rig/device/driver.h"
#include "rig/device/firmware.h"
#include "rig/device/ring.h"
#include "rig/exec/options.h"
#include "rig/model/model.h"
#include "rig/record/journal.h"

#define RIG_MAX_NOTES 32
#define RIG_MAX_IGNORED_FIELDS 8
#define RIG_MAX_TRIED_ROUTES 24

/* A pair of GIDs that has been seen to carry traffic. */
struct rig_route {
	struct rig_gid near, far;
	const char *missing;	  /* why there is none, or NULL */
	const char *no_datagrams; /* why UD cannot use it, or NULL */
	const char *unseen;	  /* why the capture does not see it, or NULL */
};

struct rig_tried_route {
	struct rig_route route;
	struct diag failure; /* empty if it carries RC */
};

/* One way of posting, in a verbs context of its own. */
struct rig_leg {
	enum rig_leg_id leg_id;
	struct rig_port port;
	struct rig_driver *driver; /* NULL without a ConnectX. On the verbs leg it only looks */

	/* The connection lasts until a case fails or needs another; qp.qp is NULL if none. */
	struct rig_qp qp;
	struct rig_ring ring;
	struct rig_shape shape;
	const struct rig_route *route;
	struct rig_peer_qp far;
	uint32_t psn, far_psn;
	unsigned int connection; /* its number in the run */

	/* The current case's. */
	struct ibv_mw *window;
	struct rig_key key;
	struct ibv_ah *ah;
	bool libwqe_refused; /* its queue or address, which stock verbs had made */
};

struct rig_setup {
	const struct rig_options *options;
	const struct rig_callbacks *callbacks;
	struct rig_traffic_needed needed;
	struct rig_leg legs[RIG_LEGS];
	struct rig_peer peer;
	enum wqe_family family;	  /* or 0 */
	unsigned int features;	  /* enum rig_feature: what cases may use */
	struct rig_offers offers; /* mlx5 */
	uint32_t mtu;
	/* UD takes the same pair of GIDs if it can, and otherwise the next that works. */
	struct rig_route routes[RIG_VIAS], datagram_routes[RIG_VIAS];
	struct rig_tried_route tried[RIG_MAX_TRIED_ROUTES];
	size_t num_tried;
	const char *raw_missing, *raw_unseen; /* likewise for raw Ethernet */
	const char *offload_unseen;	      /* and for frames that the adapter rewrites */
	const char *segments_unseen;	      /* and for runs of TCP segments */
	const char *unable[RIG_ABILITIES];    /* why the set-up lacks each, or NULL */
	bool drop_empty_reads; /* the verbs leg must leave empty entries out of a READ */
	unsigned int connections;

	struct rig_capture capture;
	struct rig_port capture_port; /* open only if --capture names an RDMA device */
	const char *no_capture;	      /* why capture.tap is NULL */
	struct rig_journal journal;
	/* Fields of frames that this capture point shows wrongly, whoever posted them. */
	const char *ignored_fields[RIG_MAX_IGNORED_FIELDS];
	size_t num_ignored_fields;

	/* What a reader of the results must know about this set-up. */
	char *notes[RIG_MAX_NOTES];
	size_t num_notes;

	/* Room for one case at a time. */
	struct rig_model model;
	struct rig_peer_state far_state;
	struct rig_case prelude, probe;
	struct outcome references[RIG_MAX_BATCH];
	/* The CRC of the model's `transformed` range, if the verbs leg has passed. */
	bool has_stock_crc;
	unsigned long stock_crc;
};

/* Tells the user, and keeps the text for the reports. It lasts as long as the set-up. */
const char *rig_setup_note(struct rig_setup *setup, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline const struct rig_port_info *rig_setup_near(const struct rig_setup *setup)
{
	return &setup->legs[RIG_VERBS].port.info;
}

static inline const struct rig_route *rig_setup_route(const struct rig_setup *setup,
						      const struct rig_case *c)
{
	return &(c->type == WQE_QP_UD ? setup->datagram_routes : setup->routes)[c->via];
}

/* Whether frames carry GIDs. On InfiniBand they do if either port requires that. */
static inline bool rig_setup_is_global(const struct rig_setup *setup)
{
	return setup->features & RIG_ETHERNET || rig_setup_near(setup)->grh_required ||
	       setup->peer.info.grh_required;
}

static inline enum wqe_link rig_setup_link(const struct rig_setup *setup)
{
	return setup->features & RIG_ETHERNET ? WQE_LINK_ETHERNET : WQE_LINK_INFINIBAND;
}

#endif
