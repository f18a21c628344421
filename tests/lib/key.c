// SPDX-License-Identifier: MIT
/*
 * Configuring, updating and revoking mlx5 keys: the refusals, and what the helper posts. The bytes
 * of a configuration are checked against the stock provider's in tests/cases.
 */

#include "lib/fixture/local.h"

#define CONFIGURE(...)       \
	LOCAL(CONFIGURE_KEY, \
	      EXTRA(.config = &(struct wqe_key_config){ .key = 0x1234, __VA_ARGS__ }))
#define SIGNATURE(...) .signature = (&(struct wqe_signature){ __VA_ARGS__ })
#define SIDE(guard_, size, ...)                                              \
	{                                                                    \
		.guard = WQE_GUARD_##guard_, .block_size = size, __VA_ARGS__ \
	}
#define CRYPTO(order_, size, ...) \
	.crypto = (&(struct wqe_crypto){ .order = order_, .block_size = size, __VA_ARGS__ })
#define LIST(bytes) .list = (&(struct wqe_sge){ .length = (bytes) }), .count = 1
#define STRIDED(...) .interleaved = (&(struct wqe_strided){ __VA_ARGS__ }), .count = 1
#define UPDATE(op, ...) \
	LOCAL(op, EXTRA(.update = &(struct wqe_key_update){ .key = 0xabcdef12, __VA_ARGS__ }))

#define ZERO_UNIT "00000000 00000000 00000000 00000000"

static const struct wqe_sge entries[64];

TEST(a_bad_layout_is_refused)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);

	REFUSED(INVALID, LOCAL(CONFIGURE_KEY, EXTRA(.config = NULL)));
	REFUSED(INVALID, CONFIGURE(.count = 1));
	REFUSED(INVALID, CONFIGURE(.list = entries));
	REFUSED(INVALID, CONFIGURE(.list = entries, STRIDED(.bytes = 1), .rounds = 1));
	REFUSED(INVALID, CONFIGURE(STRIDED(.bytes = 1)));
	REFUSED(RANGE, CONFIGURE(STRIDED(.bytes = 65535, .skip = 1), .rounds = 1));
	REFUSED(RANGE, CONFIGURE(STRIDED(.bytes = 1, .skip = UINT32_MAX), .rounds = 1));
	REFUSED(WINDOW_TOO_LARGE, CONFIGURE(LIST((1U << 31) + 1)));
	REFUSED(WQE_TOO_LARGE, CONFIGURE(.list = entries, .count = 53));
	REFUSED(WQE_TOO_LARGE, CONFIGURE(.list = entries, .count = 1U << 28));
	REFUSED(WQE_TOO_LARGE, CONFIGURE(.list = entries, .count = 49, SIGNATURE(.check_mask = 0)));
	local_post(q, CONFIGURE(.list = entries, .count = 52));
	local_post(q, CONFIGURE(STRIDED(.bytes = 65534, .skip = 1), .rounds = UINT32_MAX));
}

TEST(so_are_flags_that_contradict_the_rest)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);

	REFUSED(BAD_FLAGS, CONFIGURE(.flags = 1 << 4));
	REFUSED(BAD_FLAGS, CONFIGURE(.access = WQE_ACCESS_REMOTE_READ));
	REFUSED(BAD_FLAGS, CONFIGURE(.flags = WQE_CONFIG_ACCESS, .access = WQE_ACCESS_ZERO_BASED));
	REFUSED(BAD_FLAGS, CONFIGURE(.flags = WQE_CONFIG_SAME_SIGNATURE));
	REFUSED(BAD_FLAGS, CONFIGURE(.flags = WQE_CONFIG_NO_BLOCKS, SIGNATURE(.check_mask = 0)));
	REFUSED(BAD_FLAGS, CONFIGURE(.flags = WQE_CONFIG_NO_BLOCKS, CRYPTO(0, 512)));
	REFUSED(BAD_FLAGS, CONFIGURE(.flags = WQE_CONFIG_SAME_SIGNATURE, SIGNATURE(.check_mask = 0),
				     CRYPTO(0, 512)));
}

TEST(a_bad_signature_is_refused)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);

	REFUSED(INVALID, CONFIGURE(SIGNATURE(.wire = SIDE(CRC32, 1024))));
	REFUSED(INVALID, CONFIGURE(SIGNATURE(.memory = { .guard = 6, .block_size = 512 })));
	REFUSED(RANGE, CONFIGURE(SIGNATURE(.memory = SIDE(CRC32, 512, .psv = 1 << 24))));
	REFUSED(BAD_FLAGS,
		CONFIGURE(SIGNATURE(.wire = SIDE(CRC32, 512, .flags = WQE_SIDE_COUNT_REF_TAG))));
	REFUSED(BAD_FLAGS, CONFIGURE(SIGNATURE(.wire = SIDE(T10DIF_CRC, 512,
							    .flags = WQE_SIDE_APP_ESCAPE |
								     WQE_SIDE_APP_REF_ESCAPE))));
	REFUSED(INVALID, CONFIGURE(SIGNATURE(.memory = SIDE(CRC32, 512), .wire = SIDE(CRC32C, 512),
					     .has_copy_mask = true)));
	REFUSED(RANGE, CONFIGURE(STRIDED(.bytes = 2), .rounds = 1U << 31,
				 SIGNATURE(.wire = SIDE(CRC32, 512))));
	q = local_open(WQE_QP_RC, 0, WQE_CAP_BLOCK_SIGNATURE);
	REFUSED(UNSUPPORTED, CONFIGURE(SIGNATURE(.wire = SIDE(CRC32, 512))));
}

TEST(so_is_encryption_that_the_device_cannot_do)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);
	const struct wqe_signature both = { .memory = SIDE(CRC32, 512), .wire = SIDE(CRC32, 512) };

	REFUSED(INVALID, CONFIGURE(CRYPTO(4, 512)));
	REFUSED(INVALID, CONFIGURE(CRYPTO(0, 0)));
	REFUSED(RANGE, CONFIGURE(CRYPTO(0, 512, .dek = 1 << 24)));
	REFUSED(RANGE, CONFIGURE(STRIDED(.bytes = 2), .rounds = 1U << 31, CRYPTO(0, 512)));
	REFUSED(UNSUPPORTED, CONFIGURE(.signature = &both, CRYPTO(WQE_ENCRYPT_THEN_SIGN, 512)));
	REFUSED(UNSUPPORTED, CONFIGURE(.signature = &both, CRYPTO(WQE_SIGN_THEN_DECRYPT, 512)));
	local_post(q, CONFIGURE(.signature = &both, CRYPTO(WQE_DECRYPT_THEN_SIGN, 512)));

	q = local_open(WQE_QP_RC, 0, WQE_CAP_CRYPTO);
	REFUSED(UNSUPPORTED, CONFIGURE(LIST(513), CRYPTO(0, 512)));
	local_post(q, CONFIGURE(LIST(512), CRYPTO(0, 512)));
	q = local_open(WQE_QP_RC, 0, WQE_CAP_CRYPTO | WQE_CAP_CRYPTO_ONE_BLOCK);
	REFUSED(UNSUPPORTED, CONFIGURE(LIST(512), CRYPTO(0, 512)));
}

TEST(the_helper_posts_all_three_requests_or_none)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);
	struct wqe_mlx5_sq *sq = &q->sq.mlx5;
	const struct wqe_key_config config = { SIGNATURE(.memory = SIDE(CRC32, 512, .psv = 1),
							 .wire = SIDE(CRC32, 512, .psv = 2)) };
	struct wqe_completion done = { .qpn = QPN, .wqe_index = 66 };

	/* The UMR takes three blocks, and wraps. */
	queue_start(q, 62);
	ck_assert_int_eq(wqe_mlx5_configure_key(sq, &config, 7, WQE_RAISE_EVENT), 0);
	ASSERT_HEX(queue_slot(q, 62), "00003e25 1234080c 00000000");
	ASSERT_HEX(queue_slot(q, 65), "00004120 12340802 00000020 00000000 00000001");
	ASSERT_HEX(queue_slot(q, 66), "00004220 12340802 0000002c 00000000 00000002");
	ck_assert_uint_eq(local_post(q, LOCAL(SEND, .id = 8))[11], 0x20);
	REQUIRE(!queue_retire(q, &done) && done.id == 7 && done.count == 3);

	while (wqe_mlx5_sq_room(sq) > 4)
		local_post(q, LOCAL(NOP, .id = 9));
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_configure_key(sq, &config, 7, 0),
		       WQE_ERR_QUEUE_FULL);
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_configure_key(sq, NULL, 7, 0), WQE_ERR_INVALID);
}

TEST(the_helper_counts_each_set_psv_as_a_request)
{
	struct queue *q = local_open(WQE_QP_RC, WQE_QUEUE_SIGNAL_ALL, 0);
	struct wqe_mlx5_sq *sq = &q->sq.mlx5;
	const struct wqe_key_config one = { SIGNATURE(.wire = SIDE(CRC32, 512, .psv = 2)) };
	const struct wqe_key_config two = { SIGNATURE(.memory = SIDE(CRC32, 512, .psv = 1),
						      .wire = SIDE(CRC32, 512, .psv = 2)) };

	q->attr.max_wr = 2;
	queue_start(q, 0);
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_configure_key(sq, &two, 7, 0), WQE_ERR_GEOMETRY);
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_configure_key(sq, &one, 7, WQE_CSUM),
		       WQE_ERR_BAD_FLAGS);
	ck_assert_int_eq(wqe_mlx5_configure_key(sq, &one, 7, WQE_FENCE | WQE_SIGNALED), 0);
	ASSERT_HEX(queue_slot(q, 0), "00000025 1234080c 00000080");
	ASSERT_HEX(queue_slot(q, 3), "00000320 12340802 00000088 00000000 00000002");
	ASSERT_REFUSED(queue_digest(q), wqe_mlx5_configure_key(sq, &one, 7, 0), WQE_ERR_QUEUE_FULL);
}

TEST(revoking_and_updating_have_linuxs_bytes)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);

	ASSERT_HEX(
		local_post(q, UPDATE(REVOKE_KEY, .pd = 0x345678, .flags = ~0U, .list_size = 1)),
		"00000025 12340808 00000020 abcdef12 80000000 00000000 00000000 20000080" ZERO_UNIT
			ZERO_UNIT
		"40000000 ffffff12 00000000 00345678" ZERO_UNIT ZERO_UNIT ZERO_UNIT "eeee");
	ASSERT_HEX(
		local_post(q, UPDATE(UPDATE_KEY, .pd = 9,
				     .flags = WQE_UPDATE_ACCESS | WQE_UPDATE_RELAXED_READ,
				     .access = WQE_ACCESS_REMOTE_READ | WQE_ACCESS_RELAXED_READ)),
		"00000225 12340808 00000020 abcdef12 c0000000 00000000 00008000 001e0080" ZERO_UNIT
			ZERO_UNIT "00001400 ffffff12 00000000 00000009" ZERO_UNIT ZERO_UNIT
		"00000000 00000000 00000040 00000000 eeee");
	ASSERT_HEX(
		local_post(q, UPDATE(UPDATE_KEY, .flags = WQE_UPDATE_FREE | WQE_UPDATE_ATOMIC,
				     .addr = 0x5000, .page_shift = 12, .list_lkey = 0x77,
				     .list_addr = 0x800, .list_offset = 0x123456780,
				     .list_size = 128)),
		"00000425 12340809 00000020 abcdef12 30000000 00085678 00000000 203e20c3"
		"00001234 00000000 00000000 00000000" ZERO_UNIT
		"00000400 ffffff12 00000000 80000000 00000000 00005000 00000000 00000000" ZERO_UNIT
		"00000000 00000000 0000000c 00000000 00000080 00000077 00000000 00000800 eeee");
	ASSERT_HEX(local_post(q, UPDATE(UPDATE_KEY, .flags = WQE_UPDATE_FREE | WQE_UPDATE_MORE,
					.list_size = 64)) +
			   16,
		   "20000000 00040000 00000000 00000000");
}

TEST(a_bad_update_is_refused)
{
	struct queue *q = local_open(WQE_QP_RC, 0, 0);

	REFUSED(INVALID, LOCAL(UPDATE_KEY, EXTRA(.update = NULL)));
	REFUSED(INVALID, LOCAL(REVOKE_KEY, EXTRA(.update = NULL)));
	REFUSED(RANGE, UPDATE(REVOKE_KEY, .pd = 1 << 24));
	REFUSED(BAD_FLAGS, UPDATE(UPDATE_KEY, .flags = 1 << 7));
	REFUSED(BAD_FLAGS, UPDATE(UPDATE_KEY, .list_size = 64, .access = WQE_ACCESS_ZERO_BASED));
	REFUSED(INVALID, UPDATE(UPDATE_KEY, .flags = 0));
	REFUSED(INVALID, UPDATE(UPDATE_KEY, .flags = WQE_UPDATE_ACCESS | WQE_UPDATE_RANGE));
	REFUSED(INVALID, UPDATE(UPDATE_KEY, .flags = WQE_UPDATE_ACCESS, .length = 1));
	REFUSED(MISALIGNED, UPDATE(UPDATE_KEY, .list_size = 64, .list_addr = 1024));
	REFUSED(MISALIGNED, UPDATE(UPDATE_KEY, .list_size = 64, .list_offset = 32));
	REFUSED(MISALIGNED, UPDATE(UPDATE_KEY, .list_size = 8));
	REFUSED(RANGE, UPDATE(UPDATE_KEY, .list_size = 1 << 20));
	REFUSED(RANGE, UPDATE(UPDATE_KEY, .list_size = 64, .list_offset = 1ULL << 52));
	REFUSED(RANGE, UPDATE(UPDATE_KEY, .list_size = 64, .page_shift = 32));
}
