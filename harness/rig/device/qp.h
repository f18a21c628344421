/* SPDX-License-Identifier: MIT */
/* A queue pair of any type with its CQ, made and connected through verbs, for either end. */
#ifndef RIG_DEVICE_QP_H
#define RIG_DEVICE_QP_H

#include "rig/device/port.h"

#define RIG_QKEY 0x1c0ffee5
#define RIG_DC_KEY UINT64_C(0xd1c2b3a495867768)
#define RIG_HOP_LIMIT 64
#define RIG_MAX_RECEIVES 512
#define RIG_MAX_BATCH 64 /* requests behind one doorbell */

/* The mlx5 provider makes a QP that signs its WQEs exactly when this variable exists. */
#define RIG_SIGNATURE_VARIABLE "MLX5_QP_SIGNATURE"
#define RIG_MAX_TRAIN 32 /* raw frames that the responder sends behind one */

struct rig_shape {
	enum ibv_qp_type type; /* IBV_QPT_DRIVER is DC: the target with `srq`, else the initiator */
	uint32_t requests, sge, inline_bytes; /* of the send queue */
	uint32_t tso_header;
	uint32_t receives, receive_sge;
	bool srq; /* the receives are an SRQ's, as an XRC target's always are */
	bool signal_all;
	bool signature;	     /* mlx5 */
	bool shrinking;	     /* mlx4: the slots are as small as can be, and a WQE takes several */
	bool timestamps;     /* if the device has them */
	bool events;	     /* its CQ has a completion channel */
	uint64_t direct_ops; /* mlx5: enum mlx5dv_qp_create_send_ops_flags */
};

/* How one end reaches the other. */
struct rig_path {
	uint8_t gid_index;
	uint8_t dgid[GID_SIZE];
	uint16_t dlid;
	bool global; /* InfiniBand can do without a GRH */
	uint32_t mtu;
	uint8_t reads;
	uint32_t timeout_ms; /* all retransmissions together take less */
	uint32_t dqpn;
	uint32_t send_psn, receive_psn;
};

struct rig_qp {
	struct rig_port *port;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	bool timestamps;
	bool sends;	       /* it has a send queue */
	struct ibv_xrcd *xrcd; /* for IBV_QPT_XRC_RECV */
	struct ibv_srq *srq;
	uint32_t srqn; /* likewise */
	struct ibv_flow *flow;
};

/* These return 0 or a negative errno value. Call rig_qp_destroy() even after a failure. */
int rig_qp_create(struct rig_qp *qp, struct rig_port *port, const struct rig_shape *shape,
		  struct diag *diag);

/* Takes it to RTS. A raw QP needs no `path`, and without a send queue stops at RTR. */
int rig_qp_connect(struct rig_qp *qp, const struct rig_path *path, struct diag *diag);

/* Steers to a raw QP the frames for `mac`, or with NULL a copy of all that the port handles. */
int rig_qp_steer(struct rig_qp *qp, const uint8_t *mac, struct diag *diag);

int rig_qp_receive(struct rig_qp *qp, uint64_t id, struct ibv_sge *sg, int num_sge,
		   struct diag *diag);

/* Whether its CQ raises an event in time. The shape must have asked for `events`. */
bool rig_qp_take_event(const struct rig_qp *qp, unsigned int timeout_ms);

void rig_qp_destroy(struct rig_qp *qp);

struct ibv_ah_attr rig_path_address(const struct rig_port *port, const struct rig_path *path);

#endif
