// SPDX-License-Identifier: MIT
/* Writes CQEs in each family's format, and raises completion events. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wqe/mlx4/layout.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/core/station.h"
#include "emu/engine/queues/compression.h"
#include "emu/engine/queues/queues.h"
#include "emu/objects/events.h"
#include "emu/objects/pages.h"

enum { MAX_UNPUBLISHED = 4096, INDEX_MASK = 0xffffff, SMALL_PAYLOAD = 32, SEQUENCE_MASK = 3 };

/* The last byte of a CQE holds the owner bit, and is what hands it to the program. */
static struct {
	uint8_t *at, value;
} unpublished[MAX_UNPUBLISHED];
static size_t num_unpublished;

/* The part of a slot that ends with the CQE. */
static size_t written_size(const struct emu_cq *cq)
{
	return emu_family(cq) == WQE_MLX5 ? cq->ring.stride :
					    emu_mlx4_cqe_offset(cq) + WQE_MLX4_CQE_SIZE;
}

static bool publish(void)
{
	bool sent = emu_station_flush();

	for (size_t i = 0; i < num_unpublished; i++)
		__atomic_store_n(unpublished[i].at, unpublished[i].value, __ATOMIC_RELEASE);
	num_unpublished = 0;
	return sent;
}

/* Writes the entry that stops at @end into the slot for CQE @number, all but its last byte. */
static void place(const struct emu_cq *cq, uint32_t number, const uint8_t *end)
{
	uint8_t *slot = emu_slot(&cq->ring, number);
	size_t size = written_size(cq);

	if (num_unpublished == MAX_UNPUBLISHED)
		publish();
	memcpy(slot, end - size, size - 1);
	unpublished[num_unpublished].at = slot + size - 1;
	unpublished[num_unpublished++].value = end[-1];
}

static void end_run(struct emu_cq *cq)
{
	uint8_t entry[2 * WQE_MLX5_CQE_SIZE] = { 0 };

	if (!cq->run.count)
		return;
	emu_run_compress(cq);
	memcpy(entry + WQE_MLX5_CQE_SIZE, cq->run.title, WQE_MLX5_CQE_SIZE);
	place(cq, cq->run.first, entry + sizeof(entry));
	cq->run.count = 0;
}

bool emu_commit(void)
{
	struct emu_cq *cq;

	emu_for_each(cq, EMU_CQ)
		end_run(cq);
	return publish();
}

/* The vendor syndrome that users' reports most often show with an error, or 0 if none is known. */
static uint8_t vendor_syndrome(enum wqe_family family, const struct emu_completion *done)
{
	static const uint8_t usual[UINT8_MAX + 1] = {
		[WQE_SYNDROME_LOCAL_QP_OPERATION] = 0x68,
		[WQE_SYNDROME_LOCAL_PROTECTION] = 0x52,
		[WQE_SYNDROME_FLUSHED] = 0xf9,
		[WQE_SYNDROME_WINDOW_BIND] = 0x78,
		[WQE_SYNDROME_REMOTE_INVALID_REQUEST] = 0x8a,
		[WQE_SYNDROME_REMOTE_ACCESS] = 0x88,
		[WQE_SYNDROME_RETRY_EXCEEDED] = 0x81,
		[WQE_SYNDROME_RNR_RETRY_EXCEEDED] = 0x87,
	};
	const uint8_t bad_receive_buffer = 0x32;

	if (family == WQE_MLX4)
		return done->syndrome == WQE_SYNDROME_REMOTE_ACCESS ? usual[done->syndrome] : 0;
	if (!done->send && done->syndrome == WQE_SYNDROME_LOCAL_PROTECTION)
		return bad_receive_buffer;
	return done->vendor_err ? done->vendor_err : usual[done->syndrome];
}

static void format_mlx4_receive(uint8_t *cqe, const struct emu_completion *done)
{
	const struct wire_vlan *tag = &done->eth.tag[0];

	wqe_set(cqe, WQE_MLX4_CQE_IMM, done->imm);
	wqe_set(cqe, WQE_MLX4_CQE_SRC_QPN, done->src_qpn);
	wqe_set(cqe, WQE_MLX4_CQE_GRH, done->grh != WIRE_OTHER);
	if (done->eth.num_tags) {
		wqe_set(cqe, WQE_MLX4_CQE_8021Q, 1);
		wqe_set(cqe, WQE_MLX4_CQE_VLAN_TAG, tag->id);
		wqe_set(cqe, WQE_MLX4_CQE_PRIORITY, tag->priority);
	}
	memcpy(cqe + WQE_FIELD_OFFSET(WQE_MLX4_CQE_SMAC), done->eth.smac, WIRE_MAC_SIZE);
	if (!emu_card.ethernet) {
		wqe_set(cqe, WQE_MLX4_CQE_SL, done->lrh.sl);
		wqe_set(cqe, WQE_MLX4_CQE_SLID, done->lrh.slid);
	}
	if (done->packet)
		emu_packet_format_mlx4(cqe, done->packet);
}

static void format_mlx4(uint8_t *cqe, const struct emu_cq *cq, const struct emu_completion *done)
{
	wqe_set(cqe, WQE_MLX4_CQE_QPN, done->qpn);
	wqe_set(cqe, WQE_MLX4_CQE_WQE_INDEX, done->index);
	wqe_set(cqe, WQE_MLX4_CQE_BYTE_COUNT, done->byte_count);
	wqe_set(cqe, WQE_MLX4_CQE_SYNDROME, done->syndrome);
	wqe_set(cqe, WQE_MLX4_CQE_VENDOR_ERR, vendor_syndrome(WQE_MLX4, done));
	wqe_set(cqe, WQE_MLX4_CQE_OWNER, !!(cq->produced & cq->ring.count));
	wqe_set(cqe, WQE_MLX4_CQE_IS_SEND, done->send);
	wqe_set(cqe, WQE_MLX4_CQE_OPCODE,
		done->syndrome ? WQE_MLX4_CQE_OPCODE_ERROR : done->opcode);
	if (!done->send)
		format_mlx4_receive(cqe, done);
	if (cq->timestamps) {
		uint64_t cycles = emu_clock_update(cq->object.context);

		wqe_set(cqe, WQE_MLX4_CQE_TIMESTAMP_LOW, cycles);
		wqe_set(cqe, WQE_MLX4_CQE_TIMESTAMP_HIGH,
			cycles >> WQE_FIELD_WIDTH(WQE_MLX4_CQE_TIMESTAMP_LOW));
	}
}

static void format_mlx5_receive(uint8_t *cqe, const struct emu_completion *done)
{
	wqe_set(cqe, WQE_MLX5_CQE_IMM, done->imm);
	wqe_set(cqe, WQE_MLX5_CQE_SRC_QPN, done->src_qpn);
	wqe_set(cqe, WQE_MLX5_CQE_SOLICITED, done->solicited);
	if (done->grh != WIRE_OTHER) {
		/* On RoCE the service level's place tells which header came. */
		wqe_set(cqe, WQE_MLX5_CQE_GRH, 1);
		wqe_set(cqe, WQE_MLX5_CQE_SL,
			done->grh == WIRE_ROCE_V2_IPV4 ? WQE_MLX5_L3_IPV4 :
			done->grh == WIRE_ROCE_V2_IPV6 ? WQE_MLX5_L3_IPV6 :
							 0);
	}
	if (!emu_card.ethernet) {
		wqe_set(cqe, WQE_MLX5_CQE_SL, done->lrh.sl);
		wqe_set(cqe, WQE_MLX5_CQE_SLID, done->lrh.slid);
	}
	if (done->packet)
		emu_packet_format_mlx5(cqe, done->packet);
}

/* The stride takes the place of the WQE's index, and the byte count shares its word. */
static void format_strides(uint8_t *cqe, const struct emu_completion *done)
{
	enum { FILLER = WQE_BIT(44, 4, 31), STRIDES_USED = WQE_BITS(44, 4, 29, 16) };

	wqe_set(cqe, EMU_MLX5_CQE_STRIDING_WQE, done->index);
	wqe_set(cqe, WQE_MLX5_CQE_WQE_INDEX, done->first_stride);
	wqe_set(cqe, FILLER, done->filler);
	wqe_set(cqe, STRIDES_USED, done->strides);
}

/* With 128-byte entries there are 64 bytes before @cqe. */
static void format_mlx5(uint8_t *cqe, const struct emu_cq *cq, const struct emu_completion *done)
{
	wqe_set(cqe, WQE_MLX5_CQE_QPN, done->qpn);
	wqe_set(cqe, WQE_MLX5_CQE_USER_INDEX, done->user_index);
	wqe_set(cqe, WQE_MLX5_CQE_WQE_INDEX, done->index);
	wqe_set(cqe, WQE_MLX5_CQE_WQE_OPCODE, done->send ? done->opcode : 0);
	wqe_set(cqe, WQE_MLX5_CQE_OWNER, !!(cq->produced & cq->ring.count));
	if (done->syndrome) {
		wqe_set(cqe, WQE_MLX5_CQE_OPCODE,
			done->send ? WQE_MLX5_CQE_REQ_ERR : WQE_MLX5_CQE_RESP_ERR);
		wqe_set(cqe, WQE_MLX5_CQE_SYNDROME, done->syndrome);
		wqe_set(cqe, WQE_MLX5_CQE_VENDOR_ERR, vendor_syndrome(WQE_MLX5, done));
		return;
	}
	wqe_set(cqe, WQE_MLX5_CQE_OPCODE,
		done->send ? WQE_MLX5_CQE_REQ : WQE_MLX5_CQE_RESP_WRITE_IMM + done->opcode);
	wqe_set(cqe, WQE_MLX5_CQE_BYTE_COUNT, done->byte_count);
	wqe_set(cqe, WQE_MLX5_CQE_TIMESTAMP, emu_clock_update(cq->object.context));
	if (!done->send)
		format_mlx5_receive(cqe, done);
	if (done->payload) {
		bool small = done->byte_count <= SMALL_PAYLOAD;

		wqe_set(cqe, WQE_MLX5_CQE_FORMAT,
			small ? WQE_MLX5_FORMAT_PAYLOAD_32 : WQE_MLX5_FORMAT_PAYLOAD_64);
		memcpy(small ? cqe : cqe - WQE_MLX5_CQE_SIZE, done->payload, done->byte_count);
	}
}

uint32_t emu_cqe_room(const struct emu_cq *cq)
{
	return cq->ring.stride > WQE_MLX5_CQE_SIZE ? EMU_MAX_CQE_PAYLOAD : SMALL_PAYLOAD;
}

static void write_cqe(struct emu_cq *cq, const struct emu_qp *qp, const struct emu_completion *done)
{
	uint8_t entry[2 * WQE_MLX5_CQE_SIZE] = { 0 }, *end = entry + sizeof(entry);
	bool mlx5 = emu_family(cq) == WQE_MLX5;
	bool compresses = cq->mini_format && !done->syndrome && (done->packet || done->filler);
	size_t start = sizeof(entry) - (mlx5 ? WQE_MLX5_CQE_SIZE : WQE_MLX4_CQE_SIZE);

	(mlx5 ? format_mlx5 : format_mlx4)(entry + start, cq, done);
	if (done->strides)
		format_strides(entry + start, done);
	emu_trace(qp, cq->produced,
		  &(struct wqe_view){ .bytes = entry,
				      .length = sizeof(entry),
				      .start = start,
				      .family = emu_family(cq),
				      .entry = WQE_ENTRY_CQE,
				      .qp_type = emu_view_type(qp),
				      .link = emu_link(),
				      .flags = cq->timestamps ? WQE_VIEW_TIMESTAMPS : 0 });
	if (!compresses || !emu_run_can_take(cq, entry + start, done->filler))
		end_run(cq);
	if (compresses)
		emu_run_add(cq, entry + start);
	else
		place(cq, cq->produced, end);
	if (cq->produced++ - cq->read_at_resize > cq->ring.count)
		cq->read_at_resize = 0;
	cq->demanded_events += done->demands_event && cq->channel;
	if (done->solicited || done->syndrome) {
		cq->solicited = cq->produced;
		cq->any_solicited = true;
	}
}

static uint32_t unread(const struct emu_cq *cq)
{
	uint32_t count = (cq->produced - emu_read_record(cq->record)) & INDEX_MASK;

	/* mlx5's provider steps over a resize's CQE, but records that only at its next poll. */
	return cq->produced - cq->read_at_resize < count && cq->read_at_resize ?
		       cq->produced - cq->read_at_resize :
		       count;
}

static bool is_full(const struct emu_cq *cq)
{
	return !cq->ignore_overrun && unread(cq) >= cq->ring.count;
}

int emu_end_cq_ring(struct emu_cq *cq, uint32_t new_count)
{
	uint8_t *slot = emu_slot(&cq->ring, cq->produced), *end = slot + written_size(cq);
	bool owner = cq->produced & cq->ring.count;
	uint32_t waiting = unread(cq);

	if (cq->overrun || waiting >= MIN(cq->ring.count, new_count))
		return EINVAL;
	emu_commit();
	memset(slot, 0, cq->ring.stride);
	if (emu_family(cq) == WQE_MLX5) {
		wqe_set(end - WQE_MLX5_CQE_SIZE, WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_RESIZE);
		wqe_set(end - WQE_MLX5_CQE_SIZE, WQE_MLX5_CQE_OWNER, owner);
	} else {
		wqe_set(end - WQE_MLX4_CQE_SIZE, WQE_MLX4_CQE_OPCODE, WQE_MLX4_CQE_OPCODE_RESIZE);
		wqe_set(end - WQE_MLX4_CQE_SIZE, WQE_MLX4_CQE_OWNER, owner);
	}
	/* Every unread CQE moves up by one. */
	cq->produced++;
	cq->solicited++;
	cq->notified++;
	cq->read_at_resize = cq->produced - waiting;
	return 0;
}

/* The completion that did not fit becomes an error, and the last that the CQ ever gives. */
static void overrun(struct emu_cq *cq, struct emu_qp *qp, const struct emu_completion *done)
{
	emu_report(cq->object.context, qp, "cq_overrun",
		   "a completion found all %u entries of CQ %#x unread", cq->ring.count,
		   cq->object.number);
	emu_async_event(&cq->object, IBV_EVENT_CQ_ERR);
	cq->overrun = true;
	cq->overrun_error = malloc(sizeof(*cq->overrun_error));
	if (cq->overrun_error) {
		*cq->overrun_error = *done;
		cq->overrun_error->packet = NULL;
		cq->overrun_error->syndrome = WQE_SYNDROME_LOCAL_QP_OPERATION;
	}
}

void emu_complete(struct emu_cq *cq, struct emu_qp *qp, struct emu_completion *completion)
{
	completion->qpn = emu_qpn(qp);
	if (qp->type != IBV_QPT_XRC_RECV)
		completion->user_index = qp->user_index;
	if (!cq->overrun && is_full(cq))
		overrun(cq, qp, completion);
	if (cq->overrun)
		emu_qp_fail(qp);
	else
		write_cqe(cq, qp, completion);
}

static void write_overrun_error(struct emu_cq *cq)
{
	const struct emu_qp *qp = emu_find(EMU_QP, cq->overrun_error->qpn, cq->object.context);

	if (!qp)
		qp = emu_find(EMU_WQ, cq->overrun_error->qpn, cq->object.context);
	if (qp && qp->state == IBV_QPS_ERR) {
		if (is_full(cq))
			return;
		write_cqe(cq, qp, cq->overrun_error);
		emu_commit();
	}
	free(cq->overrun_error);
	cq->overrun_error = NULL;
}

/*
 * The arm word in the doorbell record says all that the register does, and no other CQ overwrites
 * it. As on the adapters, a CQE that was unread at the arming raises the event too, unless it
 * has raised one before. Sets *cause to the value of cq->produced after that CQE.
 */
static bool event_is_due(const struct emu_cq *cq, uint32_t *cause)
{
	const uint32_t record[] = { 0, __atomic_load_n(&cq->record[1], __ATOMIC_ACQUIRE) };
	uint32_t index = wqe_get(record, WQE_CQ_RECORD_ARM_INDEX);
	uint32_t fresh = MIN((cq->produced - index) & INDEX_MASK, cq->produced - cq->notified);

	if (wqe_get(record, WQE_CQ_RECORD_ARM_SEQUENCE) != (cq->arm_sequence & SEQUENCE_MASK))
		return false;
	_Static_assert((int)WQE_MLX4_ARM_SOLICITED == (int)WQE_MLX5_ARM_SOLICITED, "one command");
	if (wqe_get(record, WQE_CQ_RECORD_ARM_COMMAND) == WQE_MLX5_ARM_SOLICITED) {
		*cause = cq->solicited;
		return cq->any_solicited && cq->produced - cq->solicited < fresh;
	}
	*cause = cq->produced - fresh + 1;
	return fresh;
}

bool emu_cq_run(struct emu_cq *cq)
{
	uint32_t cause;
	bool armed;

	if (cq->overrun_error)
		write_overrun_error(cq);
	if (!cq->channel)
		return false;
	armed = event_is_due(cq, &cause);
	if (!(armed || cq->demanded_events) || !emu_completion_event(cq))
		return false;
	if (armed)
		cq->notified = cause;
	if (cq->demanded_events)
		cq->demanded_events--;
	cq->arm_sequence++;
	return true;
}
