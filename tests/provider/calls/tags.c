// SPDX-License-Identifier: MIT
/*
 * A list of tags, kept by the provider and by a user of libwqe side by side. Both post the same
 * operations and poll the same CQEs. The user frees entries as libwqe's events say, so an event
 * that is misread also shows in the entry that a later add names.
 */
#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emu/kernel/kernel.h"
#include "provider/calls/cqe.h"
#include "provider/calls/pollers.h"
#include "provider/calls/scenarios.h"
#include "support/random.h"

enum { DEPTH = 64, TAGS = 12, ENTRIES = TAGS + 1 };
enum { TOO_LATE = TM_CANCELED + 1, SYNC_DUE, FORMS };

/* Where an entry is, in the adapter's view. */
enum place { NOWHERE, LISTED, AWAITS_DATA };

static struct entry {
	enum place place;
	bool is_being_removed;
	uint64_t id;	  /* of its receive */
	uint16_t handled; /* the count of unexpected messages when it was added */
	uint32_t uses;	  /* it is free once the adapter and the operations on it are done */
} entries[ENTRIES];

/* By the producer counter; libwqe gets that counter as each operation's id. */
static struct operation {
	enum wqe_op op;
	bool is_signaled;
	uint32_t entry;
} operations[DEPTH];

static struct pollers pollers;
static struct wqe_mlx5_sq sq;
static uint8_t ring[DEPTH][WQE_BLOCK] __attribute__((aligned(WQE_BLOCK)));
static uint32_t free_entries[ENTRIES], first_free, last_free = TAGS;
static uint32_t posted, completed, seen[FORMS];
static uint16_t handled;
static uint64_t seed;

static void open_list(void)
{
	const struct stock_spec spec = { .family = WQE_MLX5,
					 .kind = STOCK_TAGS,
					 .depth = DEPTH,
					 .stride = WQE_BLOCK,
					 .max_tags = TAGS };
	static uint64_t ids[DEPTH], record, doorbell;
	static struct wqe_register bell = { .base = (uint8_t *)&doorbell };
	const struct wqe_sq_attr attr = { .type = WQE_QP_RC,
					  .qpn = emu_numbers.qpn,
					  .caps = WQE_CAP_TAGS,
					  .depth = DEPTH,
					  .ring = ring,
					  .ids = ids,
					  .max_sge = 1,
					  .record = &record,
					  .doorbell = &bell };

	pollers_open(&pollers, &spec);
	AGREE(0, wqe_mlx5_sq_init(&sq, &attr));
	for (uint32_t i = 0; i < ENTRIES; i++)
		free_entries[i] = i;
}

static void release(uint32_t entry)
{
	if (!--entries[entry].uses)
		free_entries[++last_free % ENTRIES] = entry;
}

/* Returns the handle that the provider gave. */
static uint32_t post_theirs(const struct wqe_wr *ours, uint64_t receive_id)
{
	const struct wqe_tag *tag = &ours->extra->tag;
	struct ibv_sge sge = { ours->sg->addr, ours->sg->length, ours->sg->lkey };
	struct ibv_ops_wr *bad, wr = {
		.wr_id = ours->id,
		.opcode = ours->op == WQE_OP_TAG_ADD	? IBV_WR_TAG_ADD :
			  ours->op == WQE_OP_TAG_REMOVE ? IBV_WR_TAG_DEL :
							  IBV_WR_TAG_SYNC,
		.flags = (ours->flags & WQE_SIGNALED ? IBV_OPS_SIGNALED : 0) |
			 (tag->has_handled ? IBV_OPS_TM_SYNC : 0),
		.tm = { .unexpected_cnt = tag->handled,
			.handle = ours->op == WQE_OP_TAG_REMOVE ? tag->entry : 0,
			.add = { receive_id, &sge, (int)ours->num_sge, tag->tag, tag->mask } },
	};

	AGREE(ibv_post_srq_ops(pollers.stock.srq, &wr, &bad), 0);
	return wr.tm.handle;
}

static void post_both(const struct operation *operation, const struct wqe_tag *tag)
{
	uint8_t *theirs = pollers.stock.ring + (size_t)(posted % DEPTH) * WQE_BLOCK;
	const struct wqe_sge buffer = { random_next(&seed), random_below(&seed, 4), 1 };
	const struct wqe_extra extra = { .tag = *tag };
	const struct wqe_wr wr = { .op = operation->op,
				   .flags = operation->is_signaled ? WQE_SIGNALED : 0,
				   .id = posted,
				   .sg = &buffer,
				   .num_sge = operation->op == WQE_OP_TAG_ADD,
				   .extra = &extra };

	memset(theirs, 0, WQE_BLOCK);
	memset(ring[posted % DEPTH], 0, WQE_BLOCK);

	const uint32_t handle = post_theirs(&wr, entries[operation->entry].id);

	AGREE(0, wqe_mlx5_post(&sq, &wr));
	AGREE(0, wqe_mlx5_doorbell(&sq));
	if (operation->op == WQE_OP_TAG_ADD)
		AGREE(handle, operation->entry);
	for (uint32_t i = 0; i < WQE_BLOCK; i++)
		AGREE(theirs[i], ring[posted % DEPTH][i]);
	operations[posted++ % DEPTH] = *operation;
}

static void post_operation(void)
{
	const uint32_t room = pollers.stock.max_wr - (posted - completed);
	/* Without a CQE to come, a full queue would stay so. */
	struct operation operation = { WQE_OP_TAG_SYNC, room == 1 || random_below(&seed, 2),
				       random_below(&seed, ENTRIES) };
	/* The provider compares all 32 bits of its count with the adapter's 16. */
	struct wqe_tag tag = { .tag = random_next(&seed),
			       .mask = random_next(&seed),
			       .entry = operation.entry,
			       .handled = (uint16_t)random_next(&seed),
			       .has_handled = random_below(&seed, 2) };
	struct entry *entry = &entries[operation.entry];

	if (!room)
		return;
	if (first_free != last_free && random_below(&seed, 2)) {
		operation.op = WQE_OP_TAG_ADD;
		operation.entry = free_entries[first_free++ % ENTRIES];
		tag.entry = free_entries[first_free % ENTRIES];
		handled = tag.has_handled ? tag.handled : handled;
		entries[operation.entry] = (struct entry){ .place = LISTED,
							   .id = random_next(&seed),
							   .handled = handled,
							   .uses = 1 + operation.is_signaled };
	} else if (entry->place == LISTED && !entry->is_being_removed) {
		operation.op = WQE_OP_TAG_REMOVE;
		entry->is_being_removed = true;
		entry->uses += operation.is_signaled;
	}
	post_both(&operation, &tag);
	if (operation.op == WQE_OP_TAG_REMOVE && !operation.is_signaled) {
		entry->place = NOWHERE;
		release(operation.entry);
	}
}

/* Whatever the event does not define is noise. */
static struct mlx5_cqe64 random_cqe(enum tag_cqe event)
{
	const bool has_packet = event != TM_CONSUMED && (event < TM_APPEND || event > TM_NOOP);
	const uint8_t opcode = random_below(&seed, 2) ? MLX5_CQE_RESP_SEND : MLX5_CQE_RESP_SEND_IMM;
	struct mlx5_cqe64 cqe;

	random_fill(&seed, &cqe, sizeof(cqe));
	cqe.srqn_uidx = htobe32(pollers.stock.user_index);
	cqe.app = APP_TAG_MATCHING;
	cqe.app_op = event;
	cqe.op_own = (has_packet ? opcode : MLX5_CQE_NO_PACKET) << 4;
	seen[event]++;
	return cqe;
}

/* What each of libwqe's events is in the terms of verbs. */
static const struct meaning {
	enum ibv_wc_opcode opcode;
	unsigned int flags;
	enum ibv_wc_status status;
} meanings[] = {
	[WQE_EVENT_TAG_MATCHED] = { IBV_WC_TM_RECV, IBV_WC_TM_MATCH, IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_MATCHED_RENDEZVOUS] = { IBV_WC_TM_RECV, IBV_WC_TM_MATCH,
					       IBV_WC_TM_RNDV_INCOMPLETE },
	[WQE_EVENT_TAG_DATA] = { IBV_WC_TM_RECV, IBV_WC_TM_DATA_VALID, IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_MESSAGE] = { IBV_WC_TM_RECV, IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID,
				    IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_MESSAGE_RENDEZVOUS] = { IBV_WC_TM_RECV,
					       IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID,
					       IBV_WC_TM_RNDV_INCOMPLETE },
	[WQE_EVENT_TAG_CANCELLED] = { IBV_WC_RECV, IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID,
				      IBV_WC_TM_RNDV_INCOMPLETE },
	[WQE_EVENT_TAG_UNEXPECTED] = { IBV_WC_TM_RECV, 0, IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_NONE] = { IBV_WC_TM_NO_TAG, 0, IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_ADDED] = { IBV_WC_TM_ADD, 0, IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_REMOVED] = { IBV_WC_TM_DEL, 0, IBV_WC_SUCCESS },
	[WQE_EVENT_TAG_SYNCED] = { IBV_WC_TM_SYNC, 0, IBV_WC_SUCCESS },
};

/* Compares what every CQE tells. The caller compares the rest, and calls ibv_end_poll(). */
static struct ibv_cq_ex *poll_both(struct mlx5_cqe64 cqe)
{
	struct ibv_cq_ex *cq = (struct ibv_cq_ex *)pollers.stock.cq;
	const struct wqe_event *event = &pollers.event;

	stock_write_mlx5_cqe(&pollers.stock, cqe);
	AGREE(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){ 0 }), 0);
	pollers_poll_ours(&pollers);
	if (event->kind > WQE_EVENT_TAG_CANCELLED)
		errx(EXIT_FAILURE, "libwqe reports the event %d", event->kind);

	const struct meaning *meaning = &meanings[event->kind];
	const unsigned int flags = ibv_wc_read_wc_flags(cq);

	AGREE(ibv_wc_read_opcode(cq), meaning->opcode);
	AGREE(flags & (IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID), meaning->flags);
	AGREE(cq->status, event->tag.too_late ? IBV_WC_TM_ERR : meaning->status);
	AGREE(WQE_STATUS_SUCCESS, pollers.done.status);
	AGREE(!!(flags & IBV_WC_WITH_IMM), pollers.done.op == WQE_OP_SEND_IMM);
	if (flags & IBV_WC_WITH_IMM)
		AGREE(be32toh(ibv_wc_read_imm_data(cq)), pollers.done.imm);
	return cq;
}

/* The adapter's part: the CQE of a signaled operation. */
static struct mlx5_cqe64 execute(const struct operation *operation)
{
	struct entry *entry = &entries[operation->entry];
	struct mlx5_cqe64 cqe = random_cqe(operation->op == WQE_OP_TAG_ADD    ? TM_APPEND :
					   operation->op == WQE_OP_TAG_REMOVE ? TM_REMOVE :
										TM_NOOP);

	if (random_below(&seed, 2))
		cqe.tm_cqe.hw_phase_cnt = htobe16(entry->handled);
	if (operation->op != WQE_OP_TAG_REMOVE)
		return cqe;
	cqe.tm_cqe.success &= ~htobe32(TM_SUCCESS);
	if (entry->place == LISTED) {
		cqe.tm_cqe.success |= htobe32(TM_SUCCESS);
		entry->place = NOWHERE;
	}
	return cqe;
}

static void complete_operation(void)
{
	const struct wqe_tag_event *tag = &pollers.event.tag;
	struct wqe_completion *done = &pollers.done;
	uint32_t at = completed;

	while (at != posted && !operations[at % DEPTH].is_signaled)
		at++;
	if (at == posted)
		return;

	struct ibv_cq_ex *cq = poll_both(execute(&operations[at % DEPTH]));

	AGREE(0, wqe_mlx5_tag_retire(&sq, done));
	AGREE(cq->wr_id, done->id);
	AGREE(at + 1 - completed, done->count);
	completed += done->count;

	const uint32_t entry = operations[done->id % DEPTH].entry;
	const bool sync_is_due =
		done->op != WQE_OP_TAG_SYNC && tag->unexpected != entries[entry].handled;

	AGREE(!!(ibv_wc_read_wc_flags(cq) & IBV_WC_TM_SYNC_REQ), sync_is_due);
	ibv_end_poll(cq);
	seen[SYNC_DUE] += sync_is_due;
	seen[TOO_LATE] += tag->too_late;
	if (done->op != WQE_OP_TAG_SYNC)
		release(entry);
	if (done->op == WQE_OP_TAG_REMOVE && !tag->too_late)
		release(entry);
}

static void match(void)
{
	static const enum tag_cqe firsts[] = { TM_CONSUMED, TM_CONSUMED_SW_RNDV, TM_CONSUMED_MSG,
					       TM_CONSUMED_MSG_SW_RNDV },
				  seconds[] = { TM_EXPECTED, TM_CANCELED };
	const uint32_t number = random_below(&seed, ENTRIES);
	const struct wqe_event *event = &pollers.event;
	const enum place place = entries[number].place;
	struct ibv_wc_tm_info header;

	if (place == NOWHERE)
		return;

	struct mlx5_cqe64 cqe = random_cqe(place == LISTED ? firsts[random_below(&seed, 4)] :
							     seconds[random_below(&seed, 2)]);

	cqe.app_info = htobe16(number);

	struct ibv_cq_ex *cq = poll_both(cqe);

	AGREE(number, event->tag.entry);
	AGREE(cq->wr_id, entries[event->tag.entry].id);
	AGREE(ibv_wc_read_byte_len(cq), pollers.done.byte_len);
	AGREE(WQE_COMPLETION_OTHER,
	      pollers.done.flags & (WQE_COMPLETION_OTHER | WQE_COMPLETION_RECV));
	if (place == LISTED) {
		ibv_wc_read_tm_info(cq, &header);
		AGREE(header.tag, event->tag.tag);
		AGREE(header.priv, event->tag.context);
		AGREE(cqe.tmh.opcode, event->tag.header);
	}
	ibv_end_poll(cq);
	if (event->kind == WQE_EVENT_TAG_MATCHED ||
	    event->kind == WQE_EVENT_TAG_MATCHED_RENDEZVOUS) {
		entries[number].place = AWAITS_DATA;
	} else {
		entries[number].place = NOWHERE;
		release(number);
	}
}

/* A message that matches nothing takes an ordinary receive, whose id here is its slot. */
static void receive(void)
{
	struct mlx5_cqe64 cqe = random_cqe(random_below(&seed, 2) ? TM_UNEXPECTED : TM_NO_TAG);
	struct mlx5dv_srq view = { 0 };
	struct mlx5dv_obj objects = { .srq = { pollers.stock.srq, &view } };
	struct ibv_recv_wr *bad;

	AGREE(mlx5dv_init_obj(&objects, MLX5DV_OBJ_SRQ), 0);
	AGREE(ibv_post_srq_recv(pollers.stock.srq, &(struct ibv_recv_wr){ .wr_id = view.head },
				&bad),
	      0);
	cqe.wqe_counter = htobe16(view.head);

	struct ibv_cq_ex *cq = poll_both(cqe);

	AGREE(cq->wr_id, pollers.done.wqe_index);
	AGREE(ibv_wc_read_byte_len(cq), pollers.done.byte_len);
	AGREE(WQE_COMPLETION_RECV,
	      pollers.done.flags & (WQE_COMPLETION_OTHER | WQE_COMPLETION_RECV));
	ibv_end_poll(cq);
}

static void report(void)
{
	static const char *const names[FORMS] = {
		[TM_CONSUMED] = "matched",	[TM_EXPECTED] = "data",
		[TM_UNEXPECTED] = "unexpected", [TM_NO_TAG] = "no tag",
		[TM_APPEND] = "added",		[TM_REMOVE] = "removed",
		[TM_NOOP] = "synced",		[TM_CONSUMED_SW_RNDV] = "matched rendezvous",
		[TM_CONSUMED_MSG] = "message",	[TM_CONSUMED_MSG_SW_RNDV] = "message rendezvous",
		[TM_CANCELED] = "cancelled",	[TOO_LATE] = "too late",
		[SYNC_DUE] = "sync due",
	};

	printf("tag events read alike:");
	for (int form = 0; form < FORMS; form++) {
		if (!names[form])
			continue;
		if (!seen[form])
			errx(EXIT_FAILURE, "no tag event of the form \"%s\"", names[form]);
		printf(" %s %u%s", names[form], seen[form], form + 1 < FORMS ? "," : "\n");
	}
}

void compare_tag_events(uint64_t first_seed, uint32_t count)
{
	static void (*const steps[])(
		void) = { post_operation, post_operation, post_operation, complete_operation,
			  match,	  match,	  receive };

	seed = first_seed;
	open_list();
	while (pollers.stock.cq_index < count)
		steps[random_below(&seed, sizeof(steps) / sizeof(steps[0]))]();
	stock_close(&pollers.stock);
	report();
}
