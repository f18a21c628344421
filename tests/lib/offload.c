// SPDX-License-Identifier: MIT
/* mlx5's rarer Ethernet offloads and IPoIB: their bytes, and each of their refusals. */

#include "lib/fixture/queue.h"

enum { OFFLOAD_CAPS = 2 * WQE_CAP_PARSER_TSO - 1, INNER = WQE_CSUM_INNER_L3 | WQE_CSUM_INNER_L4 };

static const uint8_t header[128] = { 0xa0, 0xa1, 0xa2, 0xa3, [43] = 0xbf };
static const struct wqe_sge buffers[] = { { 0x1000, 600, 0x77 }, { 0x2000, 70, 0x78 } };

static struct queue *open_with(enum wqe_family family, enum wqe_qp_type type, uint32_t flags,
			       uint32_t lacking_caps)
{
	struct queue *q = queue_open(family, type);

	q->attr.caps = OFFLOAD_CAPS & ~lacking_caps;
	q->attr.flags = flags;
	queue_start(q, 0);
	return q;
}

/* Posts the request as the queue's first, both ways, and returns its WQE. */
static const uint8_t *posted(struct queue *q, const struct wqe_wr *wr)
{
	uint64_t digest;

	queue_start(q, 0);
	ck_assert_int_eq(queue_post_general(q, wr), 0);
	digest = digest_of(0, q->memory, q->size);
	queue_start(q, 0);
	ck_assert_int_eq(queue_post(q, wr), 0);
	ck_assert_uint_eq(digest_of(0, q->memory, q->size), digest);
	return queue_slot(q, 0);
}

#define REQUEST(op_, ...) \
	(&(struct wqe_wr){ .op = WQE_OP_##op_, .sg = buffers, .num_sge = 1, __VA_ARGS__ })
#define PARSER(...) .extra = (&(struct wqe_extra){ .parser = { .outer_l3 = __VA_ARGS__ } })
#define REFUSES(q, error, ...) \
	ASSERT_REFUSED(queue_digest(q), queue_post(q, REQUEST(__VA_ARGS__)), WQE_ERR_##error)

TEST(a_first_error_completion_gives_way_to_a_signal)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_RAW, 0, 0);
	struct queue *all = open_with(WQE_MLX5, WQE_QP_RAW, WQE_QUEUE_SIGNAL_ALL, 0);

	ck_assert_uint_eq(posted(q, REQUEST(SEND, .flags = WQE_FIRST_ERROR))[11], 0x04);
	ck_assert_uint_eq(posted(q, REQUEST(SEND, .flags = WQE_FIRST_ERROR | WQE_SIGNALED))[11],
			  0x08);
	ck_assert_uint_eq(posted(all, REQUEST(SEND, .flags = WQE_FIRST_ERROR))[11], 0x08);
}

TEST(each_member_of_extra_is_read_only_with_its_flag)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_RAW, 0, 0);
	const struct wqe_extra extra = { .parser = { 14, 54, 62, 510, 0x33 },
					 .metadata = 0x01020304 };

	ASSERT_HEX(posted(q, REQUEST(SEND, .flags = WQE_METADATA, .extra = &extra)) + 16,
		   "00000000 00 00 0000 01020304 0000 0000");
	ASSERT_HEX(posted(q, REQUEST(SEND, .flags = WQE_PARSER | INNER, .extra = &extra)) + 16,
		   "1b07ff1f 30 33 0000 00000000 0000 0000");
	REFUSES(q, RESERVED, SEND, .extra = &extra);
	REFUSES(q, RESERVED, SEND, .flags = WQE_FIRST_ERROR | INNER, .reserved = { 8 });
}

TEST(parser_offsets_must_fit_their_fields_and_the_frame)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_RAW, 0, 0);

	REFUSES(q, INVALID, SEND, .flags = WQE_PARSER);
	REFUSES(q, BAD_FLAGS, SEND, .flags = WQE_PARSER, PARSER(14, .flags = 4));
	REFUSES(q, MISALIGNED, SEND, .flags = WQE_PARSER, PARSER(14, 35));
	REFUSES(q, RANGE, SEND, .flags = WQE_PARSER, PARSER(14, 34, 64, 512));
	REFUSES(q, RANGE, SEND, .flags = WQE_PARSER | WQE_VLAN, PARSER(14, 34, 64, 508));
	REFUSES(q, BAD_HEADER, SEND, .flags = WQE_PARSER, PARSER(34, 0, 32));
	REFUSES(q, BAD_HEADER, TSO, .flags = WQE_PARSER, PARSER(14, 34, 64, 84),
		.tso = { header, 84, 1000 });
}

TEST(each_offload_needs_its_capability)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_RAW, 0, WQE_CAP_CSUM);

	REFUSES(q, NO_CSUM, SEND, .flags = WQE_CSUM_L3);
	q = open_with(WQE_MLX5, WQE_QP_RAW, 0, WQE_CAP_TUNNELS | WQE_CAP_PARSER_TSO);
	REFUSES(q, NO_CSUM, SEND, .flags = WQE_CSUM_INNER_L3);
	REFUSES(q, UNSUPPORTED, TSO, .flags = WQE_PARSER, PARSER(14), .tso = { header, 54, 1000 });
	posted(q, REQUEST(SEND, .flags = INNER | WQE_PARSER, PARSER(14, 0, 34, 54)));
	q = open_with(WQE_MLX5, WQE_QP_RAW, 0, WQE_CAP_PARSER);
	REFUSES(q, UNSUPPORTED, SEND, .flags = WQE_PARSER, PARSER(14));
}

TEST(only_raw_ethernet_on_mlx5_has_the_rarer_flags)
{
	static const uint32_t flags[] = { WQE_FIRST_ERROR,   WQE_CSUM_L3,    WQE_CSUM_L4,
					  WQE_CSUM_INNER_L3, WQE_PARSER,     WQE_CSUM_INNER_L4,
					  WQE_METADATA,	     WQE_INTERLEAVED };
	struct queue *mlx4 = open_with(WQE_MLX4, WQE_QP_RAW, 0, 0);
	struct queue *rc = open_with(WQE_MLX5, WQE_QP_RC, 0, 0);
	struct queue *ipoib = open_with(WQE_MLX5, WQE_QP_UD, WQE_QUEUE_IPOIB, 0);

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		REFUSES(mlx4, UNSUPPORTED, SEND, .flags = flags[i], .eth = { header, 14, 0 });
		REFUSES(mlx4, UNSUPPORTED, TSO, .flags = flags[i], .tso = { header, 54, 1000 });
		if (flags[i] == WQE_FIRST_ERROR)
			continue;
		REFUSES(rc, BAD_FLAGS, SEND, .flags = flags[i]);
		REFUSES(ipoib, BAD_FLAGS, SEND, .flags = flags[i], .ud.av = &ipoib->av);
	}
}

TEST(a_multi_packet_request_may_interleave_its_frames)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_RAW, 0, 0);
	const struct wqe_piece piece = { header, 14 };
	struct wqe_extra extra = { .inline_frames = 2 };
	const struct wqe_wr wr = { .op = WQE_OP_SEND_MULTI,
				   .flags = WQE_INTERLEAVED,
				   .pieces = &piece,
				   .num_pieces = 1,
				   .sg = buffers,
				   .num_sge = 2,
				   .extra = &extra };
	static const uint64_t wrong[] = { 0, 3, 8, 1 | 1ULL << 63 };

	ASSERT_HEX(posted(q, &wr) + 32, "00000258 00000077 0000000000001000"
					"8000000e a0a1a2a3 0000000000000000"
					"00000000 00000000 0000000000000000"
					"00000046 00000078 0000000000002000");
	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		extra.inline_frames = wrong[i];
		ASSERT_REFUSED(queue_digest(q), queue_post(q, &wr), WQE_ERR_INVALID);
	}
	REFUSES(q, BAD_FLAGS, SEND, .flags = WQE_INTERLEAVED, .extra = &extra);
}

/* The offsets are those of Linux's handle_qpt_ud() and set_eth_seg(). */
TEST(ipoib_has_zeros_and_an_ethernet_segment_after_the_address)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_UD, WQE_QUEUE_IPOIB, 0);
	const struct wqe_ud to = { &q->av, 0x4567, 0x89ab };
	const uint8_t *wqe =
		posted(q, REQUEST(TSO, .flags = WQE_CSUM, .ud = to, .tso = { header, 44, 2004 }));

	ASSERT_HEX(wqe, "0000000e 1234080a 00000000 00000000 000089ab 00000000 80004567");
	ck_assert(is_filled(wqe + 64, 16, 0));
	ASSERT_HEX(wqe + 80, "00000000 c0 00 07d4 00000000 002c a0a1 a2a3");
	ASSERT_HEX(wqe + 137, "bf 000000000000 00000258 00000077 0000000000001000");

	wqe = posted(q, REQUEST(SEND, .flags = WQE_CSUM | WQE_SIGNALED, .ud = to));
	ASSERT_HEX(wqe, "0000000a 12340807 00000008 00000000 000089ab");
	ck_assert(is_filled(wqe + 64, 20, 0));
	ASSERT_HEX(wqe + 84, "c0000000 0000000000000000 00000258 00000077 0000000000001000");

	queue_start(q, 0);
	ck_assert_int_eq(wqe_mlx5_ud_send(&q->sq.mlx5, to, wqe_buffer(0x1000, 600, 0x77), 0, 0), 0);
	ASSERT_HEX(wqe + 84, "00000000 0000000000000000 00000258 00000077 0000000000001000");
}

TEST(ipoib_refuses_what_it_cannot_send)
{
	struct queue *q = open_with(WQE_MLX5, WQE_QP_UD, WQE_QUEUE_IPOIB, WQE_CAP_CSUM);
	struct queue *plain = open_with(WQE_MLX5, WQE_QP_UD, 0, 0);
	const struct wqe_tso tso = { header, 44, 2004 };

	REFUSES(plain, BAD_OPCODE, TSO, .ud.av = &plain->av, .tso = tso);
	REFUSES(q, BAD_ADDRESS, TSO, .tso = tso);
	REFUSES(q, BAD_ADDRESS, TSO, .ud.av = &queue_open(WQE_MLX4, WQE_QP_UD)->av, .tso = tso);
	REFUSES(q, BAD_HEADER, TSO, .ud.av = &q->av, .tso = { header, 257, 2004 });
	REFUSES(q, BAD_FLAGS, TSO, .flags = WQE_VLAN, .ud.av = &q->av, .tso = tso);
	REFUSES(q, NO_CSUM, TSO, .flags = WQE_CSUM, .ud.av = &q->av, .tso = tso);
	REQUIRE(!wqe_mlx5_av_init(
		&q->av, &(struct wqe_address){ .flags = WQE_ADDRESS_COMPACT, .dlid = 1 }));
	REFUSES(q, UNSUPPORTED, SEND, .ud.av = &q->av);
	q->attr.link = WQE_LINK_ETHERNET;
	ck_assert_int_eq(queue_init(q), WQE_ERR_BAD_FLAGS);
	q->attr.link = WQE_LINK_INFINIBAND;
	q->attr.type = WQE_QP_RC;
	ck_assert_int_eq(queue_init(q), WQE_ERR_BAD_FLAGS);
}

TEST(sizing_leaves_room_for_ipoib)
{
	const struct wqe_sq_wish wish = { .type = WQE_QP_UD,
					  .flags = WQE_QUEUE_IPOIB,
					  .max_wr = 4,
					  .max_sge = 1,
					  .max_tso_header = 48 };
	struct wqe_sq_attr attr = { 0 };

	/* 64 + 16 + 64 + 16 bytes are three blocks; without IPoIB's 32 they would be two. */
	ck_assert_int_eq(wqe_mlx5_sq_size(&wish, &attr), 0);
	ck_assert_uint_eq(attr.depth / attr.max_wr, 3);
	ck_assert_uint_eq(attr.flags, WQE_QUEUE_IPOIB);
}
