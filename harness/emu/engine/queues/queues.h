/* SPDX-License-Identifier: MIT */
/* The program's queues as the adapter uses them: WQEs are taken out, and CQEs put in. */
#ifndef EMU_ENGINE_QUEUES_QUEUES_H
#define EMU_ENGINE_QUEUES_QUEUES_H

#include "emu/engine/core/report.h"
#include "emu/engine/queues/packet.h"

struct emu_completion {
	bool send;
	bool solicited;
	bool demands_event;
	uint8_t opcode; /* a send's own, or WQE_RECV_OPCODE_* */
	uint8_t syndrome, vendor_err;
	uint16_t index;
	uint32_t qpn, user_index, byte_count, imm;
	uint32_t src_qpn;
	enum wire_kind grh; /* UD: what the buffer starts with */
	struct wire_eth eth;
	struct wire_lrh lrh;
	const struct emu_packet *packet; /* raw Ethernet, or NULL */
	const uint8_t *payload;		 /* mlx5: byte_count bytes for the CQE to carry, or NULL */

	/* A striding queue: the strides that are used up, and whether no packet is in them. */
	uint16_t first_stride, strides;
	bool filler;
};

/* completion.c */

/* The payload that a CQE of @cq can carry. */
uint32_t emu_cqe_room(const struct emu_cq *cq);

/* Fills in who the completion is for, and writes it. The program sees it after emu_commit(). */
void emu_complete(struct emu_cq *cq, struct emu_qp *qp, struct emu_completion *completion);

/* Sends the frames that are ready, and only then shows the program the CQEs that are. */
bool emu_commit(void);

/* Writes the CQE that tells of a resize. Fails with EINVAL if the unread ones would not fit. */
int emu_end_cq_ring(struct emu_cq *cq, uint32_t new_count);

/* Raises the CQ's event if it is armed for one, or a WQE demands one. Returns whether it did. */
bool emu_cq_run(struct emu_cq *cq);

/* work.c */

/* Lints and decodes a WQE whose turn has come, or sets its syndrome. */
void emu_work_prepare(struct emu_qp *qp, struct emu_work *work);

/* Completes and frees the oldest request. */
void emu_work_finish(struct emu_qp *qp, uint8_t syndrome);

/* Ends the oldest request in error, and stops the send queue. */
void emu_work_fail(struct emu_qp *qp, uint8_t syndrome);
void emu_work_free(struct emu_work *work);

/* receive.c */

/* Makes sure that the QP holds a receive WQE; false if there is none. @xrc_srq may be NULL. */
bool emu_receive_take(struct emu_qp *qp, struct emu_srq *xrc_srq);

/* Puts bytes into the receive that the QP holds. Returns 0 or a syndrome. */
uint8_t emu_receive_scatter(struct emu_qp *qp, uint32_t offset, const void *data, uint32_t length);
void emu_receive_complete(struct emu_qp *qp, struct emu_completion *completion);

/* All three, for a frame that is a whole message. Returns false if it is lost. */
bool emu_receive_frame(struct emu_qp *qp, const void *data, struct emu_completion *completion);

/* Ends the receive that the QP holds in error, and the QP with it. */
void emu_receive_fail(struct emu_qp *qp, uint8_t syndrome);
void emu_receive_flush(struct emu_qp *qp);

#endif
