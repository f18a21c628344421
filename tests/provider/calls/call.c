// SPDX-License-Identifier: MIT
/* One call of the stock provider, made on a fresh device as a line of requests.jsonl asks. */
#include "provider/calls/call.h"

#include <endian.h>
#include <errno.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/kernel/kernel.h"
#include "provider/calls/firmware.h"
#include "provider/calls/key.h"

enum {
	LARGEST_INLINE = 828, /* with which a layout and its BSFs may take 832 bytes */
	SCRATCH_SIZE = 64,
	MODES_BYTE = 11,
	FENCE_MASK = 0xe0,
	LOCAL_INV_BLOCKS = 2,
};

/* The provider allocates a copy's scratch buffer itself. It is made to get the one asked for. */
static void *scratch;

__attribute__((visibility("default"))) int posix_memalign(void **memory, size_t alignment,
							  size_t size)
{
	*memory = scratch && alignment == SCRATCH_SIZE && size == SCRATCH_SIZE ?
			  scratch :
			  memalign(alignment, size);
	return *memory ? 0 : ENOMEM;
}

/* It stays mapped for the process's second shot. */
static void place_scratch(const json_t *buffer)
{
	const uintptr_t address = asked_number(buffer, "addr"), size = sysconf(_SC_PAGESIZE);
	void *page = (void *)(address - address % size);

	if (!scratch && mmap(page, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != page)
		err(EXIT_FAILURE, "cannot put the scratch buffer at %p", page);
	scratch = (void *)address;
	emu_numbers.lkey = asked_number(buffer, "lkey");
}

static void open_queue(struct stock_queue *queue, const json_t *line, const json_t *asked)
{
	const bool copies = asked_has(asked, "call", "mlx5dv_wr_memcpy");
	const uint64_t key_ops = MLX5DV_QP_EX_WITH_MR_LIST | MLX5DV_QP_EX_WITH_MR_INTERLEAVED |
				 MLX5DV_QP_EX_WITH_MKEY_CONFIGURE;
	const struct stock_spec spec = {
		.family = WQE_MLX5,
		.kind = asked_has(asked, "call", "ibv_post_srq_ops") ? STOCK_TAGS : STOCK_SEND,
		.type = asked_has(line, "qp_type", "dci") ? IBV_QPT_DRIVER : IBV_QPT_RC,
		.depth = asked_number(asked, "ring_blocks"),
		.stride = CALL_BLOCK,
		.sig_all = asked_is_true(asked, "sig_all"),
		.max_sge = 1,
		.max_inline = copies ? 0 : LARGEST_INLINE,
		.wr_api = true,
		.dv_ops = copies ? MLX5DV_QP_EX_WITH_MEMCPY : key_ops,
		.max_tags = asked_number(asked, "tags_added_before") + 1,
	};

	firmware = (struct firmware){
		.crypto_one_block = json_is_false(json_object_get(asked, "multi_block_xts")),
		.max_copy = asked_number(asked, "max_copy"),
	};
	emu_card.ethernet = false;
	emu_numbers.qpn = asked_number(line, "qpn");
	if (copies)
		place_scratch(json_object_get(asked, "scratch"));
	stock_open(queue, &spec);
}

/* Its low 16 bits, from the doorbell record. */
static uint16_t producer_counter(const struct stock_queue *queue)
{
	return queue->record[2] << 8 | queue->record[3];
}

static int post_wr(struct stock_queue *queue, const struct stock_key *key, const json_t *asked)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(queue->qp);
	struct mlx5dv_qp_ex *dv = mlx5dv_qp_ex_from_ibv_qp_ex(qp);

	ibv_wr_start(qp);
	qp->wr_flags = asked_bit(asked, "flags", "signaled", IBV_SEND_SIGNALED) |
		       asked_bit(asked, "flags", "solicited", IBV_SEND_SOLICITED) |
		       asked_bit(asked, "flags", "fence", IBV_SEND_FENCE) |
		       asked_bit(asked, "flags", "inline", IBV_SEND_INLINE);
	if (key->mkey)
		stock_key_configure(key, dv, asked);
	else
		mlx5dv_wr_memcpy(dv, asked_number(asked, "dest_lkey"),
				 asked_number(asked, "dest_addr"), asked_number(asked, "src_lkey"),
				 asked_number(asked, "src_addr"), asked_number(asked, "length"));
	return ibv_wr_complete(qp);
}

static void post_send(struct stock_queue *queue)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND }, *bad;

	if (ibv_post_send(queue->qp, &wr, &bad))
		errx(EXIT_FAILURE, "ibv_post_send failed");
}

static void post_local_inv(struct stock_queue *queue)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(queue->qp);

	ibv_wr_start(qp);
	qp->wr_flags = 0;
	ibv_wr_local_inv(qp, 0);
	if (ibv_wr_complete(qp))
		errx(EXIT_FAILURE, "ibv_wr_local_inv failed");
}

/* The earlier call and the errors come first. Then SENDs bring the counter to `index`. */
static void prepare_send_queue(struct stock_queue *queue, const struct stock_key *key,
			       const json_t *asked, uint32_t index)
{
	const json_t *earlier = json_object_get(asked, "earlier_call");
	const uint32_t last = asked_is_true(asked, "after_umr") ? LOCAL_INV_BLOCKS : 0;

	if (earlier && post_wr(queue, key, earlier))
		errx(EXIT_FAILURE, "the provider refuses the earlier call");
	for (uint64_t i = asked_number(json_object_get(asked, "mkey"), "signature_errors"); i; i--)
		stock_key_fail(key, queue,
			       (union signature_cqe){ .syndrome = htobe16(SYNDROME_GUARD) });

	/* An earlier call needs a SEND behind it, to use up its fence. */
	if (producer_counter(queue) + !!earlier + last > index)
		errx(EXIT_FAILURE, "index leaves no room for the earlier requests");
	for (uint32_t i = producer_counter(queue); i < index - last; i++) {
		post_send(queue);
		stock_complete(queue, i);
	}
	if (last) {
		post_local_inv(queue);
		stock_complete(queue, index - last);
	}
}

static int post_tag(struct stock_queue *queue, const json_t *asked, uint32_t *handle)
{
	struct ibv_sge sg[ASKED_MAX_ENTRIES];
	struct ibv_ops_wr *bad;
	struct ibv_ops_wr wr = {
		.opcode = asked_has(asked, "op", "add") ? IBV_WR_TAG_ADD :
			  asked_has(asked, "op", "del") ? IBV_WR_TAG_DEL :
							  IBV_WR_TAG_SYNC,
		.flags = (int)(asked_bit(asked, "flags", "signaled", IBV_OPS_SIGNALED) |
			       asked_bit(asked, "flags", "tm_sync", IBV_OPS_TM_SYNC)),
		.tm = { .unexpected_cnt = asked_number(asked, "unexpected_cnt"),
			.handle = asked_number(asked, "handle"),
			.add = { .sg_list = sg,
				 .num_sge = (int)stock_entries(sg, json_object_get(asked, "sg")),
				 .tag = asked_number(asked, "tag"),
				 .mask = asked_number(asked, "mask") } },
	};
	const int error = ibv_post_srq_ops(queue->srq, &wr, &bad);

	*handle = wr.tm.handle;
	return error;
}

/* The adds come first, and then syncs bring the counter to `index`. */
static void prepare_tag_list(struct stock_queue *queue, uint32_t adds, uint32_t index)
{
	struct ibv_cq_ex *cq = (struct ibv_cq_ex *)queue->cq;

	if (adds > index)
		errx(EXIT_FAILURE, "index leaves no room for the earlier tags");
	for (uint32_t i = 0; i < index; i++) {
		struct ibv_ops_wr *bad,
			wr = { .opcode = i < adds ? IBV_WR_TAG_ADD : IBV_WR_TAG_SYNC,
			       .flags = IBV_OPS_SIGNALED };
		const struct mlx5_cqe64 cqe = {
			.srqn_uidx = htobe32(queue->user_index),
			.app = APP_TAG_MATCHING,
			.app_op = i < adds ? TM_APPEND : TM_NOOP,
			.op_own = MLX5_CQE_NO_PACKET << 4,
		};

		stock_write_mlx5_cqe(queue, cqe);
		if (ibv_post_srq_ops(queue->srq, &wr, &bad) ||
		    ibv_start_poll(cq, &(struct ibv_poll_cq_attr){ 0 }))
			errx(EXIT_FAILURE, "cannot get past index %u", i);
		ibv_end_poll(cq);
	}
}

static uint8_t *block_at(const struct stock_queue *queue, uint32_t index)
{
	return queue->ring + (size_t)(index % queue->spec.depth) * CALL_BLOCK;
}

void call_take(struct call_shot *shot, const json_t *line, uint8_t fill)
{
	const json_t *asked = json_object_get(line, "asked");
	const uint32_t index = asked_number(line, "index");
	struct stock_key key = { 0 };
	struct stock_queue queue;

	open_queue(&queue, line, asked);
	if (json_object_get(asked, "mkey"))
		stock_key_create(&key, &queue, asked);
	if (queue.qp)
		prepare_send_queue(&queue, &key, asked, index);
	else
		prepare_tag_list(&queue, asked_number(asked, "tags_added_before"), index);
	memset(queue.ring, fill, (size_t)queue.spec.depth * CALL_BLOCK);

	*shot = (struct call_shot){ .ring = calloc(queue.spec.depth, CALL_BLOCK),
				    .depth = queue.spec.depth,
				    .next_fence = -1 };
	if (!shot->ring)
		errx(EXIT_FAILURE, "out of memory");
	shot->error =
		queue.qp ? post_wr(&queue, &key, asked) : post_tag(&queue, asked, &shot->handle);
	shot->blocks = (uint16_t)(producer_counter(&queue) - index);
	for (size_t i = 0; i < shot->depth; i++)
		memcpy(shot->ring + i * CALL_BLOCK, block_at(&queue, index + i), CALL_BLOCK);
	if (queue.qp && !shot->error) {
		post_send(&queue);
		shot->next_fence = block_at(&queue, index + shot->blocks)[MODES_BYTE] & FENCE_MASK;
	}
	stock_key_destroy(&key);
	/* The provider would hand the scratch buffer to free(). The fake kernel drops the rest. */
	if (scratch)
		ibv_close_device(queue.context);
	else
		stock_close(&queue);
}
