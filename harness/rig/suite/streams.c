// SPDX-License-Identifier: MIT
/*
 * Built-in cases for mlx5's RSS, compressed CQEs and striding queues. In each, the responder sends
 * a stream of frames to work queues.
 */
#include "rig/suite/builtin.h"
#include "util/array.h"

/* A card compresses only what comes quickly, and short frames come quickest. */
#define SHORT 140
/* With these, some frames do not fit the rest of a buffer, and so bring a filler. */
#define MIDDLING 600
#define LONG 1500

#define BASIC(format) .compression = WQE_COMPRESSION_BASIC, .mini_cqe = WQE_MINI_CQE_##format
/* Strides of 2^log bytes, and the fewest in a buffer that every card takes. */
#define STRIDES(log) .log_stride_size = (log), .log_strides = 9

enum {
	IPV4 = IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4,
	IPV6 = IBV_RX_HASH_SRC_IPV6 | IBV_RX_HASH_DST_IPV6,
	TCP = IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP,
	UDP = IBV_RX_HASH_SRC_PORT_UDP | IBV_RX_HASH_DST_PORT_UDP,
};

/* The first is also the trial of whether the set-up has RSS at all. */
static const struct {
	const char *name;
	struct rig_stream stream;
} rows[] = {
	{ "rss-udp4", { RIG_FRAME_UDP4, SHORT, 2, { 4, .hash_fields = IPV4 | UDP } } },
	{ "rss-tcp6", { RIG_FRAME_TCP6, SHORT, 2, { 4, .hash_fields = IPV6 | TCP } } },
	{ "rss-addresses", { RIG_FRAME_TCP4, SHORT, 5, { 2, .hash_fields = IPV4 } } },

	{ "compressed-hash",
	  { RIG_FRAME_UDP4, SHORT, 6, { 1, IPV4 | UDP, .mode = { BASIC(HASH) } } } },
	{ "compressed-checksum",
	  { RIG_FRAME_TCP4, SHORT, 6, { 1, IPV4 | TCP, .mode = { BASIC(CHECKSUM) } } } },
	{ "compressed-128-byte-cqes",
	  { RIG_FRAME_UDP6, SHORT, 6, { 1, IPV6 | UDP, 128, { BASIC(HASH) } } } },
	{ "compressed-4-queues",
	  { RIG_FRAME_UDP4, SHORT, 6, { 4, IPV4 | UDP, .mode = { BASIC(HASH) } } } },

	{ "striding-64", { RIG_FRAME_UDP4, LONG, 6, { 1, IPV4 | UDP, .mode = { STRIDES(6) } } } },
	{ "striding-256-shifted",
	  { RIG_FRAME_TCP4,
	    LONG,
	    6,
	    { 1, IPV4 | TCP, .mode = { STRIDES(8), .two_byte_shift = true } } } },
	{ "striding-compressed-stride-index",
	  { RIG_FRAME_UDP4,
	    MIDDLING,
	    6,
	    { 1, IPV4 | UDP, .mode = { STRIDES(6), BASIC(CHECKSUM_STRIDE) } } } },
	{ "striding-compressed-hash",
	  { RIG_FRAME_UDP4, MIDDLING, 6, { 1, IPV4 | UDP, .mode = { STRIDES(6), BASIC(HASH) } } } },
};

static void fill_in(struct rig_case *c, const struct rig_stream *stream)
{
	c->stream = *stream;
	c->needs = RIG_MLX5;
	/* The provider cannot poll a compressed CQ, nor post to a striding queue. */
	c->libwqe_only = stream->queues.mode.compression || stream->queues.mode.log_strides;
	rig_gather(rig_case_add_receive(c, WQE_OP_SEND, stream->longest), stream->longest);
}

void rig_stream_trial(struct rig_case *c)
{
	fill_in(c, &rows[0].stream);
}

void rig_suite_streams(struct rig_source *source)
{
	for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
		struct rig_case *c = rig_case_begin(source, WQE_QP_RAW, "recv/%s", rows[i].name);

		fill_in(c, &rows[i].stream);
		c->abilities = RIG_ABILITY(RSS);
	}
}
