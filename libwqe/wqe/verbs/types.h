/* SPDX-License-Identifier: MIT */
/* Part of <wqe/verbs.h>: the structures that its calls take. */
#ifndef WQE_VERBS_TYPES_H
#define WQE_VERBS_TYPES_H

#include <infiniband/verbs.h>

#include "../queue.h"

/* mlx5 gives a context 16 BlueFlame registers unless asked for more, and one a thread domain. */
enum { WQE_DEVICE_REGISTERS = 128 };

/* What the devices of both families hold. Queues point into it, so it must not move. */
struct wqe_device {
	struct ibv_context *context;
	/* The way to the registers. It may be replaced before a queue or the clock is taken. */
	struct wqe_mmio mmio;
	uint32_t caps;		 /* enum wqe_caps that hold on every queue */
	uint32_t verbs_caps;	 /* enum ibv_device_cap_flags */
	uint64_t timestamp_mask; /* 0: the device does not stamp completions */
	uint32_t clock_khz;

	/* Private */
	uint32_t num_registers;
	struct wqe_register registers[WQE_DEVICE_REGISTERS];
	uint32_t null_lkey; /* mlx5: the key of ibv_alloc_null_mr(), whose bytes go nowhere */
	uint32_t max_copy;  /* mlx5: bytes in a WQE_OP_COPY; 0 if the device has none */
	uint32_t reserved[6];
};

struct wqe_mlx4_device {
	struct wqe_device common;

	/* Private */
	void *blueflame_page;
	struct wqe_register *blueflame;
};

struct wqe_mlx5_device {
	struct wqe_device common;
};

enum { WQE_MLX4_BLUEFLAME_SIZE = 256 }; /* half the register of 512 bytes of a ConnectX-3 */

/* What verbs does not tell about a queue. NULL, like all zeros, is safe on every adapter. */
struct wqe_verbs_options {
	uint64_t *ids;	  /* room for request ids, or NULL to keep none */
	uint32_t num_ids; /* at least the ring's depth, which the _attr_ functions tell */
	uint32_t flags;	  /* enum wqe_queue_flags to add */

	/* Send queues */
	uint32_t caps;		 /* enum wqe_caps to add, on the caller's word */
	uint32_t max_tso_header; /* as given when the QP was created */
	uint32_t blueflame_size; /* mlx4: 0 for plain doorbells, or WQE_MLX4_BLUEFLAME_SIZE */

	uint8_t port; /* mlx4 CQs: the port whose link layer applies; 0 means 1 */
	uint64_t reserved[2];

	struct wqe_recv_mode mode; /* mlx5 CQs and work queues: as they were created */
	uint32_t wq_max_sge;	   /* work queues: as when it was created; 0 means 1 */
	uint32_t reserved_end;
};

enum {
	WQE_VERBS_MAX_SGE = 64,	  /* more than fit in a WQE */
	WQE_VERBS_FRAME_HEAD = 18 /* the most of a raw frame that an adapter wants in the WQE */
};

/* A request with room for what it points to. It points into itself, so it must not be copied. */
struct wqe_verbs_request {
	struct wqe_wr wr;

	/* Private */
	struct wqe_sge sg[WQE_VERBS_MAX_SGE];
	struct wqe_piece pieces[WQE_VERBS_MAX_SGE];
	struct wqe_bind bind;
	uint8_t head[WQE_VERBS_FRAME_HEAD];
};

struct wqe_clock {
	struct wqe_register counter; /* for wqe_clock_read() */
	uint64_t mask;		     /* the bits of a count that a completion's timestamp has */
	uint32_t khz;		     /* for wqe_cycles_to_ns(); 0 if the device does not say */
	int info_errno;		     /* mlx5: why info is NULL */
	const void *info;	     /* mlx5: for wqe_clock_info_read() */

	/* Private */
	void *mapping; /* its start, which the counter's address does not tell */
	uint64_t reserved[2];
};

/*
 * Nothing in libwqe defines this. A preloaded library that stands in for the adapter does, so as
 * to see every register access of a program that was not written with it in mind.
 */
WQE_EXPORT __attribute__((__weak__)) const struct wqe_mmio *
wqe_verbs_mmio_hook(struct ibv_context *context);

/**
 * wqe_qp_type_from_verbs() - convert a verbs QP type
 * @type: set on success.
 * @verbs_type: a QP's type. IBV_QPT_DRIVER stands for a DC initiator.
 *
 * Return: 0 with *@type set, or WQE_ERR_UNSUPPORTED for a type that has no send queue.
 */
WQE_HOST_API int wqe_qp_type_from_verbs(enum wqe_qp_type *type, enum ibv_qp_type verbs_type)
{
	static const struct {
		enum ibv_qp_type verbs;
		enum wqe_qp_type ours;
	} types[] = {
		{ IBV_QPT_RC, WQE_QP_RC },	    { IBV_QPT_UC, WQE_QP_UC },
		{ IBV_QPT_UD, WQE_QP_UD },	    { IBV_QPT_XRC_SEND, WQE_QP_XRC },
		{ IBV_QPT_RAW_PACKET, WQE_QP_RAW }, { IBV_QPT_DRIVER, WQE_QP_DCI },
	};

	for (size_t i = 0; i < sizeof(types) / sizeof(types[0]); i++) {
		if (types[i].verbs == verbs_type) {
			*type = types[i].ours;
			return 0;
		}
	}
	return WQE_ERR_UNSUPPORTED;
}

#endif
