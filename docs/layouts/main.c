// SPDX-License-Identifier: MIT
/* Draws the pictures of docs/layouts.md into the current directory, from WQEs that it posts. */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <wqe/mlx4.h>
#include <wqe/mlx5.h>

#include "draw.h"

enum { DEPTH = 16, STRIDE = 256, QPN = 0x100, FRAME_HEADER = 18, RECV_STRIDE = 64 };

static _Alignas(WQE_BLOCK) uint8_t ring[DEPTH * STRIDE];
static const uint8_t bytes[STRIDE];
static const struct wqe_sge buffer = { 0x1000, 64, 1 }, result = { 0x1000, 8, 1 };
static uint64_t record;
static struct wqe_av av;

#define INLINE(length) .pieces = &(struct wqe_piece){ bytes, length }, .num_pieces = 1

static const struct example {
	const char *file, *title;
	enum wqe_qp_type type;
	bool mlx4_only;
	struct wqe_wr wr;
} examples[] = {
	{ "write", "RDMA WRITE with an immediate",
	  .wr = { WQE_OP_WRITE_IMM, .sg = &buffer, .num_sge = 1 } },
	{ "inline", "SEND of 20 inline bytes", .wr = { WQE_OP_SEND, INLINE(20) } },
	{ "ud", "SEND on UD, InfiniBand with a GRH", WQE_QP_UD,
	  .wr = { WQE_OP_SEND, .sg = &buffer, .num_sge = 1, .ud = { &av, QPN, 1 } } },
	{ "atomic", "compare-and-swap", .wr = { WQE_OP_CMP_SWAP, .sg = &result, .num_sge = 1 } },
	{ "raw", "raw Ethernet frame", WQE_QP_RAW,
	  .wr = { WQE_OP_SEND, .sg = &buffer, .num_sge = 1, .eth = { bytes, FRAME_HEADER, 0 } } },
	{ "mlx4-split", "SEND of 110 inline bytes", .mlx4_only = true,
	  .wr = { WQE_OP_SEND, INLINE(110) } },
};

static const struct wqe_strided strided[] = { { 0x1000, 512, 0, 1 }, { 0x9000, 8, 0, 1 } };
static const struct wqe_signature t10dif = { .wire = { WQE_GUARD_T10DIF_CRC, 512, .psv = 1 } };
static const struct wqe_crypto xts = { .block_size = 512 };
static const struct wqe_extra operands = {
	.time.mask = WQE_REAL_TIME_MASK,
	.config = &(const struct wqe_key_config){ 1, WQE_CONFIG_ACCESS | WQE_CONFIG_ERROR_COUNT,
						  .interleaved = strided, .count = 2, .rounds = 8,
						  .signature = &t10dif, .crypto = &xts },
	.update = &(const struct wqe_key_update){ 1, WQE_UPDATE_FREE | WQE_UPDATE_ATOMIC,
						  .length = 4096, .list_size = WQE_BLOCK },
	.tag.has_handled = true,
};

#define LOCAL(op, ...) .wr = { WQE_OP_##op, .extra = &operands, __VA_ARGS__ }
#define ONE_ENTRY .sg = &buffer, .num_sge = 1

/* mlx5's own requests. Neighbours that name the same file share a picture. */
static const struct example mlx5_examples[] = {
	{ "mlx5-wait", "WAIT on a CQ", LOCAL(WAIT) },
	{ "mlx5-wait", "WAIT on time", LOCAL(WAIT_TIME) },
	{ "mlx5-wait", "SEND_ENABLE", LOCAL(SEND_ENABLE) },
	{ "mlx5-copy", "DUMP", .wr = { WQE_OP_DUMP, ONE_ENTRY } },
	{ "mlx5-copy", "copy", LOCAL(COPY, ONE_ENTRY) },
	{ "mlx5-configure", "UMR: an interleaved key with T10-DIF on the wire, and AES-XTS",
	  LOCAL(CONFIGURE_KEY) },
	{ "mlx5-configure", "SET_PSV", LOCAL(SET_PSV) },
	{ "mlx5-update", "UMR: new pages for a free key", LOCAL(UPDATE_KEY) },
	{ "mlx5-update", "UMR: revoking a key", LOCAL(REVOKE_KEY) },
	{ "mlx5-tag", "adding a tag", LOCAL(TAG_ADD, ONE_ENTRY) },
	{ "mlx5-tag", "removing a tag", LOCAL(TAG_REMOVE) },
};

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", wqe_strerror(error));
}

static struct wqe_sq_attr send_attr(enum wqe_family family, enum wqe_qp_type type)
{
	static _Alignas(WQE_BLOCK) uint8_t page[WQE_BLOCK];
	static struct wqe_register doorbell;

	must(wqe_register_init(&doorbell, page, 0, NULL));
	memset(ring, 0, sizeof(ring));
	return (struct wqe_sq_attr){
		.type = type,
		.link = type == WQE_QP_RAW ? WQE_LINK_ETHERNET : WQE_LINK_INFINIBAND,
		.qpn = QPN,
		.caps = WQE_CAP_ATOMICS | WQE_CAP_CROSS_CHANNEL | WQE_CAP_WAIT_TIME | WQE_CAP_COPY |
			WQE_CAP_TAGS | WQE_CAP_BLOCK_SIGNATURE | WQE_CAP_CRYPTO,
		.depth = DEPTH,
		.stride = family == WQE_MLX4 ? STRIDE : WQE_BLOCK,
		.ring = ring,
		.max_sge = 1,
		.max_inline = 200,
		.record = &record,
		.doorbell = &doorbell,
		.inline_header = family == WQE_MLX5 && type == WQE_QP_RAW ? FRAME_HEADER : 0,
	};
}

static void draw_send(struct picture *picture, enum wqe_family family,
		      const struct example *example)
{
	const struct wqe_address address = { .flags = WQE_ADDRESS_GRH, .port = 1, .dlid = 1 };
	const struct wqe_sq_attr attr = send_attr(family, example->type);
	const struct wqe_view view = { ring, sizeof(ring), .family = family, .qp_type = attr.type,
				       .link = attr.link };
	struct wqe_mlx4_sq mlx4;
	struct wqe_mlx5_sq mlx5;
	char title[100];

	if (family == WQE_MLX4) {
		must(wqe_mlx4_av_init(&av, &address));
		must(wqe_mlx4_sq_init(&mlx4, &attr));
		must(wqe_mlx4_post(&mlx4, &example->wr));
	} else {
		must(wqe_mlx5_av_init(&av, &address));
		must(wqe_mlx5_sq_init(&mlx5, &attr));
		must(wqe_mlx5_post(&mlx5, &example->wr));
	}
	snprintf(title, sizeof(title), "mlx%d: %s", family, example->title);
	draw_wqe(picture, title, &view);
}

static void draw_mlx5_examples(struct picture *picture)
{
	const size_t count = sizeof(mlx5_examples) / sizeof(*mlx5_examples);

	for (size_t i = 0; i < count;) {
		const char *file = mlx5_examples[i].file;

		picture_open(picture);
		while (i < count && !strcmp(mlx5_examples[i].file, file))
			draw_send(picture, WQE_MLX5, &mlx5_examples[i++]);
		picture_save(picture, file);
	}
}

/* One picture serves both families, which the comparisons here make sure of. */
static void draw_receives(struct picture *picture)
{
	const struct wqe_wr wr = { WQE_OP_RECV, .sg = &buffer, .num_sge = 1 };
	struct wqe_rq_attr attr = { .record = &record, .depth = 2, .stride = RECV_STRIDE };
	struct wqe_view view = { ring, 2 * (size_t)WQE_UNIT, .family = WQE_MLX5 };
	uint8_t *other = ring + sizeof(ring) / 2;
	struct wqe_mlx4_srq mlx4_srq;
	struct wqe_mlx5_srq mlx5_srq;
	struct wqe_mlx4_rq mlx4_rq;
	struct wqe_mlx5_rq mlx5_rq;

	for (int shared = 0; shared <= 1; shared++) {
		memset(ring, 0, sizeof(ring));
		attr.ring = ring;
		must(shared ? wqe_mlx5_srq_init(&mlx5_srq, &attr) :
			      wqe_mlx5_rq_init(&mlx5_rq, &attr));
		must(shared ? wqe_mlx5_post_srq_recv(&mlx5_srq, &wr) :
			      wqe_mlx5_post_recv(&mlx5_rq, &wr));
		attr.ring = other;
		must(shared ? wqe_mlx4_srq_init(&mlx4_srq, &attr) :
			      wqe_mlx4_rq_init(&mlx4_rq, &attr));
		must(shared ? wqe_mlx4_post_srq_recv(&mlx4_srq, &wr) :
			      wqe_mlx4_post_recv(&mlx4_rq, &wr));
		if (memcmp(ring, other, RECV_STRIDE) != 0)
			errx(EXIT_FAILURE,
			     "the families' receives differ, so each needs a picture");
		view.entry = shared ? WQE_ENTRY_SRQ : WQE_ENTRY_RECV;
		view.length = (size_t)(2 + shared) * WQE_UNIT;
		draw_wqe(picture,
			 shared ? "mlx4 and mlx5: receive on an SRQ" : "mlx4 and mlx5: receive",
			 &view);
	}
}

/* A ring a little way into its second lap, whose WQEs take one to four chunks. */
static void draw_stamps(struct picture *picture)
{
	enum { NEXT = 3, HEADROOM = WQE_MLX4_PREFETCH / STRIDE + 1 };
	static const size_t lengths[] = { 200, 20, 100, 160, 200 };
	struct wqe_sq_attr attr = send_attr(WQE_MLX4, WQE_QP_RC);
	void *const page = ring;
	const char *notes[DEPTH];
	struct wqe_mlx4_sq sq;

	/* Given as a list of one page, or clang-tidy loses track of the ring and reports that. */
	attr.ring = NULL;
	attr.pages = &page;
	attr.page_size = sizeof(ring);
	must(wqe_mlx4_sq_init(&sq, &attr));
	for (uint32_t i = 0; i < DEPTH + NEXT; i++) {
		const size_t length = lengths[i % (sizeof(lengths) / sizeof(*lengths))];

		must(wqe_mlx4_post(&sq, &(struct wqe_wr){ WQE_OP_SEND, INLINE(length) }));
		must(wqe_mlx4_doorbell(&sq));
		must(wqe_mlx4_sq_retire(&sq,
					&(struct wqe_completion){ .qpn = QPN, .wqe_index = i }));
	}
	for (int slot = 0; slot < DEPTH; slot++) {
		if (slot < NEXT)
			notes[slot] = "posted on this lap";
		else if (slot < NEXT + HEADROOM)
			notes[slot] =
				slot == NEXT ? "headroom; the next post goes here" : "headroom";
		else
			notes[slot] = slot == NEXT + HEADROOM ? "the next post stamps this slot" :
								"as the first lap left it";
	}
	draw_ring(picture, "mlx4: the first word of each chunk of a send ring", ring, DEPTH, STRIDE,
		  notes);
}

int main(void)
{
	struct picture picture;

	for (size_t i = 0; i < sizeof(examples) / sizeof(*examples); i++) {
		picture_open(&picture);
		if (!examples[i].mlx4_only)
			draw_send(&picture, WQE_MLX5, &examples[i]);
		draw_send(&picture, WQE_MLX4, &examples[i]);
		picture_save(&picture, examples[i].file);
	}
	draw_mlx5_examples(&picture);
	picture_open(&picture);
	draw_receives(&picture);
	picture_save(&picture, "receive");
	picture_open(&picture);
	draw_stamps(&picture);
	picture_save(&picture, "mlx4-stamps");
	return EXIT_SUCCESS;
}
