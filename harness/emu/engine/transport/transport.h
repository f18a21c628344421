/* SPDX-License-Identifier: MIT */
/* The protocols: how a request becomes frames, and what a frame that arrives does. */
#ifndef EMU_ENGINE_TRANSPORT_TRANSPORT_H
#define EMU_ENGINE_TRANSPORT_TRANSPORT_H

#include "emu/engine/queues/queues.h"

/* requester.c */

bool emu_requester_run(struct emu_qp *qp, uint64_t now);
void emu_requester_take(struct emu_qp *qp, const struct wire_frame *frame);

/* responder.c and replies.c */

void emu_responder_take(struct emu_qp *qp, const struct wire_frame *frame);

/* Queues a copy of @reply. One for a PSN that was answered before replaces all from there on. */
void emu_reply(struct emu_qp *qp, const struct emu_reply *reply);
void emu_acknowledge(struct emu_qp *qp, uint32_t psn, uint8_t syndrome);

/* With the habit credit-acks, tells the peer unasked of the receives that have been posted. */
void emu_announce_credits(struct emu_qp *qp);

bool emu_replies_run(struct emu_qp *qp);
void emu_replies_discard(struct emu_qp *qp);

/* The frame that a retransmitted request would get now. */
void emu_last_answer(const struct emu_qp *qp, struct wire_frame *frame);

/* datagram.c and raw.c: requests that need no answer. Each returns 0 or a syndrome. */

uint8_t emu_send_datagram(struct emu_qp *qp, const struct emu_work *work);
uint8_t emu_send_raw(struct emu_qp *qp, const struct emu_work *work);

void emu_datagram_take(struct emu_qp *qp, const struct wire_frame *frame);

/* steering.c: gives a frame to the raw QPs whose flows want it. */
void emu_steer(const struct emu_message *message, const uint8_t *frame, bool roce);

/* dc.c */

enum { EMU_DC_REQUEST = 0xd5 }; /* a vendor opcode of the emulator's own */

/* Whether @work is for the target that the initiator is connected to. */
bool emu_dc_is_connected(const struct emu_qp *qp, const struct emu_work *work);

/* Turns to the target of @work, when no request is under way. False for a bad address. */
bool emu_dc_connect(struct emu_qp *qp, const struct emu_work *work);

/* Sends what would be an RC request to the initiator's target. */
void emu_dc_send(const struct emu_qp *qp, const struct wire_frame *request);

/* A target takes a request, sends its answers, and forgets its initiators. */
void emu_dc_take(struct emu_qp *qp, const struct wire_frame *frame);
bool emu_dc_run(struct emu_qp *qp);
void emu_dc_discard(struct emu_qp *qp);

/* arrival.c: gives a frame from the cable to whichever QP it is for. */
void emu_take_message(const struct emu_message *message, const uint8_t *body);

#endif
