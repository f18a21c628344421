/* SPDX-License-Identifier: MIT */
/*
 * The model of one case: its work requests, and the memory and completions that they must leave
 * behind. Nothing here touches a device or encodes a WQE.
 */
#ifndef RIG_MODEL_MODEL_H
#define RIG_MODEL_MODEL_H

#include "cases/case.h"
#include "rig/device/key.h"
#include "rig/peer/peer.h"
#include "rig/suite/case.h"

#define RIG_TOO_LARGE "too large for the rig's 1 MiB test buffers"
#define RIG_STATUS(status) (1U << (status))

/* The addresses, keys and numbers of one leg. */
struct rig_layout {
	uint64_t seed; /* of the made-up bytes */
	uint64_t local_addr, remote_addr;
	uint32_t lkey, rkey, locked_rkey;
	uint32_t window_rkey; /* of the requester's own window, before any bind */
	uint32_t qpn, own_srqn;
	struct rig_peer_qp far;
	uint32_t mtu;
	bool atomics;
	bool global; /* frames carry GIDs */
	bool connectx,
		far_connectx;	   /* other devices are held to less: see requests.c and effect.c */
	uint8_t mac[MAC_SIZE];	   /* raw Ethernet: where frames go */
	uint8_t own_mac[MAC_SIZE]; /* and where the responder's go */
	struct wqe_address address; /* UD and DC */

	/* mlx5 */
	struct rig_key_numbers key; /* of the case's indirect key */
	uint64_t max_copy;
	uint64_t now; /* by the adapter's clock, if the case waits for a time */
	uint32_t clock_khz;
};

/* The start of a test buffer. */
struct rig_image {
	size_t used;
	uint8_t before[RIG_BUFFER_SIZE], after[RIG_BUFFER_SIZE];
	bool loose[RIG_BUFFER_SIZE]; /* may hold anything afterwards */
};

/* A work request, and what becomes of it. */
struct rig_step {
	struct case_wr request;
	uint32_t statuses; /* RIG_STATUS() of each that is right */
	bool completes;
	const uint8_t *payload; /* sent, or read back; NULL if there is none */
	size_t length;
	uint64_t returned; /* by an atomic */

	struct rig_range target;      /* its part of the responder's buffer */
	const struct wqe_sge *ranges; /* where its entries' bytes are: not in them, through a key */
	struct wqe_piece pieces[RIG_MAX_PARTS];
	struct wqe_sge sg[RIG_MAX_PARTS];
	struct wqe_bind
		bind; /* of any other change to a key too: the range and rights that it gets */
	struct wqe_reg reg;
	struct wqe_extra extra;
	struct wqe_key_config config;
	struct wqe_strided strided[RIG_MAX_STRIDED];
	struct wqe_signature signature;
	struct wqe_crypto crypto;
};

/* A receive that must complete. */
struct rig_delivery {
	struct rig_receipt receipt;
	uint32_t padded_length; /* raw Ethernet: the length if the frame crossed a cable */
	size_t step;
};

struct rig_model {
	const struct rig_case *c;
	struct rig_layout layout;
	struct rig_image local, remote;
	struct rig_step steps[RIG_MAX_REQUESTS];

	struct rig_range receives[RIG_MAX_RECEIVES];
	size_t num_receives;
	struct rig_delivery deliveries[RIG_MAX_RECEIVES];
	size_t num_deliveries;

	/*
	 * Requests of the responder's: those that show what the case has done to a key, or else the
	 * message for each of its receives.
	 */
	struct rig_step accesses[RIG_MAX_REQUESTS];
	size_t num_accesses;

	bool invalidates; /* a window of the responder's: see rig_model_set_invalidated_key() */
	bool ends_in_error;
	uint64_t not_before; /* the adapter's time before which the case cannot end, or 0 */
	/*
	 * What a key's signatures or encryption write at the responder. The model cannot tell those
	 * bytes, so they are loose, and `after` holds them as they were in memory.
	 */
	struct rig_range transformed;

	/* Private */
	uint64_t random;
	const struct wqe_bind *last_bind;
	const struct wqe_sge *bound_ranges; /* where its bytes are */
	bool bound, indirect, transforms;
	size_t payloads_used;
	uint8_t payloads[RIG_BUFFER_SIZE];
};

/*
 * Reserves a range of made-up bytes between guard bytes; only an `aligned` one starts on a multiple
 * of 8. Returns false if the buffer is full.
 */
bool rig_model_reserve(struct rig_model *model, struct rig_image *image, uint64_t length,
		       bool aligned, struct rig_range *range);

/* Made-up bytes that lie in neither buffer; NULL if there is no room for them. */
uint8_t *rig_model_payload(struct rig_model *model, uint64_t length);

/* These three go through the first `length` bytes that a list names in the local buffer. */
void rig_model_scatter(struct rig_model *model, const struct wqe_sge *sg, const uint8_t *bytes,
		       size_t length);
void rig_model_gather(const struct rig_model *model, const struct wqe_sge *sg, uint8_t *bytes,
		      size_t length);
void rig_model_loosen(struct rig_model *model, const struct wqe_sge *sg, size_t length);

/* Puts bytes in an image before the case starts. */
void rig_image_preset(struct rig_image *image, size_t offset, const void *bytes, size_t length);

/* The likeliest of a step's right statuses. */
static inline enum wqe_status rig_step_status(const struct rig_step *step)
{
	return (enum wqe_status)__builtin_ctz(step->statuses);
}

#endif
