/* SPDX-License-Identifier: MIT */
/* What a caller tells libwqe about a queue, in the same terms for both families. */
#ifndef WQE_QUEUE_H
#define WQE_QUEUE_H

#include "mmio.h"
#include "wr.h"

/* Doorbell records hold 16 bits of the counter, which must tell a full ring from an empty one. */
enum { WQE_MAX_DEPTH = 1 << 15 };

/* A CQ's record holds 24 bits of the consumer index. */
enum { WQE_MAX_CQ_DEPTH = 1 << 23 };

#define WQE_MAX_MESSAGE 0x80000000U

/* What the device can do on a send queue. A request that needs more is refused. */
enum wqe_caps {
	WQE_CAP_ATOMICS = 1 << 0,
	WQE_CAP_MASKED_ATOMICS = 1 << 1,
	WQE_CAP_CSUM = 1 << 2,
	WQE_CAP_VLAN_INSERT = 1 << 3,
	WQE_CAP_MULTI_PACKET = 1 << 4, /* mlx5: enhanced multi-packet send */
	WQE_CAP_COMPACT_AV = 1 << 5,   /* mlx5 */
	WQE_CAP_TUNNELS = 1 << 6,      /* mlx5: it finds the inner headers of VXLAN or GRE itself */
	WQE_CAP_PARSER = 1 << 7,       /* mlx5: checksums at the offsets of a struct wqe_parser */
	WQE_CAP_PARSER_TSO = 1 << 8,   /* mlx5: TSO at them too */

	/* mlx5. These too depend on how the QP was created */
	WQE_CAP_CROSS_CHANNEL = 1 << 9, /* WQE_OP_WAIT and WQE_OP_SEND_ENABLE */
	WQE_CAP_WAIT_TIME = 1 << 10,
	WQE_CAP_COPY = 1 << 11,
	WQE_CAP_TAGS = 1 << 12, /* the QP is connected to itself, and has a tag-matching SRQ */

	/* mlx5: what a key can do to blocks */
	WQE_CAP_BLOCK_SIGNATURE = 1 << 13,
	WQE_CAP_CRYPTO_ONE_BLOCK = 1 << 14, /* a key may be no longer than one block */
	WQE_CAP_CRYPTO = 1 << 15,
};

enum wqe_queue_flags {
	WQE_QUEUE_SIGNAL_ALL = 1 << 0, /* send queues: every request completes with a CQE */
	WQE_QUEUE_SIGNATURE = 1 << 1,  /* mlx5 send and receive queues: WQEs are signed */
	WQE_QUEUE_NO_SIMD = 1 << 2,    /* bursts and batches of receives use scalar code */
	WQE_QUEUE_SHRINKING = 1 << 3,  /* mlx4 send queues: a WQE takes as many slots as it needs */
	WQE_QUEUE_CTRL_VLAN = 1 << 4,  /* mlx4 UD: repeat the VLAN tag in the control segment */
	WQE_QUEUE_TIMESTAMPS = 1 << 5, /* mlx4 CQs: created with completion timestamps */
	WQE_QUEUE_CYCLIC = 1 << 6,     /* mlx5 SRQs: slots are used in the ring's order */
	WQE_QUEUE_IPOIB = 1 << 12,     /* mlx5 UD: created for IPoIB's checksums and TSO */
};

/*
 * A send queue. The ring, the records, the registers and the ids stay the caller's, and must
 * outlive the queue. A limit of 0 in max_wr, max_wqe_size or max_message means the most that
 * the ring and the format allow.
 */
struct wqe_sq_attr {
	enum wqe_qp_type type;
	enum wqe_link link;
	uint32_t qpn;
	uint32_t flags; /* enum wqe_queue_flags */
	uint32_t caps;	/* enum wqe_caps */

	uint32_t depth;	 /* slots, a power of two up to 32768 */
	uint32_t stride; /* bytes in a slot; on mlx5 always 64, or 0 */
	uint32_t index;	 /* the producer counter to start at; 0 after RESET */
	void *ring;	 /* 64-byte aligned */
	uint64_t *ids;	 /* depth of them, or NULL to keep no request ids */

	uint32_t max_wr; /* requests outstanding */
	uint32_t max_sge;
	uint32_t max_inline;
	uint32_t max_tso_header; /* 0: no TSO */
	uint32_t max_wqe_size;	 /* bytes */
	uint32_t max_message;	 /* bytes */

	/* mlx5: the send word of the QP's doorbell record. mlx4 has none. */
	void *record;
	/* mlx4: the UAR page. mlx5: the BlueFlame register, which also takes plain doorbells. */
	struct wqe_register *doorbell;

	/* mlx5 */
	uint32_t inline_header; /* raw: frame bytes that must be in the WQE; 0, or 14 to 256 */
	uint32_t reg_fence;	/* enum wqe_reg_fence */

	struct wqe_register *blueflame; /* mlx4; or NULL */

	void *const *pages; /* in place of ring: its pages, in order, each 64-byte aligned */
	uint32_t page_size; /* a power of two that holds a slot */

	/* mlx4 */
	uint32_t pd;   /* shrinking UD rings name the protection domain and port in their NOPs */
	uint32_t port; /* likewise */
	uint32_t qkey; /* MLX QPs: the QP's own, for requests whose Q_Key has bit 31 set */

	__extension__ union {
		uint64_t reserved[4]; /* zero, but for what the members below take */
		struct {
			uint64_t max_copy;    /* mlx5: bytes in a WQE_OP_COPY; 0 for 2 GiB */
			uint32_t page_offset; /* mlx5: the bytes of pages[0] before the ring */
			uint32_t reserved_end[5];
		};
	};
};

/* mlx5: the fence that the device asks for on a registration. */
enum wqe_reg_fence { WQE_REG_FENCE_STRONG, WQE_REG_FENCE_SMALL, WQE_REG_FENCE_NONE };

/*
 * What a send queue is to hold. wqe_mlx4_sq_size() and wqe_mlx5_sq_size() turn it into the
 * geometry and limits of a struct wqe_sq_attr.
 */
struct wqe_sq_wish {
	enum wqe_qp_type type;
	uint32_t flags; /* enum wqe_queue_flags; WQE_QUEUE_SHRINKING allows that mode */
	uint32_t caps;	/* enum wqe_caps; masked atomics need room */
	uint32_t max_wr;
	uint32_t max_sge;
	uint32_t max_inline;
	uint32_t max_tso_header;

	/* The device; 0 means the format's own limit */
	uint32_t device_max_depth;
	uint32_t device_max_wqe_size;
	uint32_t page_size; /* mlx4: not 0 if the ring will be a list of pages */
	uint64_t firmware;  /* mlx4: WQE_FIRMWARE() */

	uint64_t reserved[2];
};

#define WQE_FIRMWARE(major, minor, patch) \
	((uint64_t)(major) << 32 | (uint64_t)(minor) << 16 | (uint64_t)(patch))

enum wqe_compression { WQE_COMPRESSION_NONE, WQE_COMPRESSION_BASIC, WQE_COMPRESSION_ENHANCED };

/* What a mini CQE holds besides its byte count. */
enum wqe_mini_cqe {
	WQE_MINI_CQE_HASH,
	WQE_MINI_CQE_CHECKSUM,
	WQE_MINI_CQE_FLOW_TAG_STRIDE,
	WQE_MINI_CQE_CHECKSUM_STRIDE,
	WQE_MINI_CQE_HEADER_STRIDE,
};

/*
 * mlx5: how a receive queue and its CQ were created, which their entries do not tell. Give both the
 * same. All zeros means neither compression nor striding.
 */
struct wqe_recv_mode {
	uint8_t compression; /* enum wqe_compression */
	uint8_t mini_cqe;    /* enum wqe_mini_cqe */

	/* A cyclic striding queue. Every receive that completes on the CQ must be of this kind. */
	uint8_t log_stride_size; /* 6 to 13 */
	uint8_t log_strides;	 /* in a buffer: 3 to 16 */
	bool two_byte_shift;	 /* each packet starts 2 bytes into its first stride */

	uint8_t reserved[3];
};

/* A receive queue or an SRQ. */
struct wqe_rq_attr {
	void *ring;	  /* or, with page_size, an array of pointers to its pages, in order */
	void *record;	  /* the 32-bit word that counts receives */
	uint64_t *ids;	  /* depth of them, or NULL */
	uint32_t depth;	  /* slots, a power of two up to 32768 */
	uint32_t stride;  /* bytes, a power of two */
	uint32_t max_sge; /* 0: as many as a slot holds */
	uint32_t max_wr;  /* receive queues; 0: as many as the ring holds */
	uint32_t index;	  /* the producer counter to start at; 0 after RESET */
	uint32_t qpn; /* to tell other QPs' completions, or 0; on mlx5 also part of the signature */
	uint32_t flags; /* enum wqe_queue_flags */
	__extension__ union {
		uint32_t reserved[3]; /* zero, but for what the member below takes */
		struct {
			uint32_t page_size; /* mlx5: a power of two that holds a slot; or 0 */
			uint32_t reserved_end[2];
		};
	};
	struct wqe_recv_mode mode; /* an SRQ cannot be striding */
};

struct wqe_cq_attr {
	void *ring;   /* or, with page_size, an array of pointers to its pages, in order */
	void *record; /* two 32-bit words: consumer index, arming */
	struct wqe_register *uar; /* the UAR page; NULL if the CQ is never armed */
	uint32_t depth;		  /* entries, a power of two */
	uint32_t entry_size;	  /* mlx4: 32, 64, 128 or 256. mlx5: 64 or 128 */
	uint32_t cqn;
	uint32_t index;	    /* the consumer counter to start at; 0 for a new CQ */
	uint32_t flags;	    /* enum wqe_queue_flags */
	enum wqe_link link; /* mlx4: tells an SL from a priority */
	__extension__ union {
		uint64_t reserved[1]; /* zero, but for what the member below takes */
		struct {
			uint32_t page_size; /* mlx5: a power of two that holds an entry; or 0 */
			uint32_t reserved_end;
		};
	};
	struct wqe_recv_mode mode;
};

#endif
