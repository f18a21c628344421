// SPDX-License-Identifier: MIT
/* What an adopted mlx5 queue learns of copies, signatures and encryption, and what it is told. */
#include "verbs/fixture.h"

#define LOCAL_CAPS                                                                 \
	(WQE_CAP_CROSS_CHANNEL | WQE_CAP_WAIT_TIME | WQE_CAP_COPY | WQE_CAP_TAGS | \
	 WQE_CAP_BLOCK_SIGNATURE | WQE_CAP_CRYPTO_ONE_BLOCK | WQE_CAP_CRYPTO)

static struct ibv_qp *copying_qp(void)
{
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_RC,
		.send_cq = fixture.cq,
		.recv_cq = fixture.cq,
		.cap = { 8, 8, 2, 2, 60 },
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = fixture.pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND,
	};
	struct mlx5dv_qp_init_attr direct = {
		.comp_mask = MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS,
		.send_ops_flags = MLX5DV_QP_EX_WITH_MEMCPY,
	};
	struct ibv_qp *qp = mlx5dv_create_qp(fixture.context, &attr, &direct);

	ck_assert_ptr_nonnull(qp);
	return qp;
}

static uint32_t caps_of(struct ibv_qp *qp, uint32_t stated)
{
	const struct wqe_verbs_options options = { .caps = stated };
	struct wqe_sq_attr attr;

	fixture_move(qp, IBV_QPS_INIT);
	ck_assert_int_eq(wqe_mlx5_sq_attr_from_verbs(&attr, &fixture.dev.mlx5, qp, &options), 0);
	return attr.caps & LOCAL_CAPS;
}

/* Each bit of the loop's index is one of the card's habits. */
TEST_LOOP(a_queue_learns_what_keys_can_do, 16)
{
	uint32_t due = 0;

	emu_card.signatures = _i & 1;
	emu_card.crypto = _i & 2;
	emu_card.multi_block_crypto = _i & 4;
	emu_card.devx = _i & 8;
	if (emu_card.devx && emu_card.signatures)
		due |= WQE_CAP_BLOCK_SIGNATURE;
	if (emu_card.devx && emu_card.crypto)
		due |= emu_card.multi_block_crypto ? WQE_CAP_CRYPTO : WQE_CAP_CRYPTO_ONE_BLOCK;
	fixture_open(MLX5);
	ck_assert_uint_eq(caps_of(fixture_qp(IBV_QPT_RC, NULL), 0), due);
}

/* The firmware gives 2 GiB as a logarithm of 0. */
TEST_LOOP(a_copy_is_held_to_the_devices_limit, 2)
{
	struct wqe_sge source = { 0x1000, _i ? 1U << 12 : 1U << 31, 1 };
	const struct wqe_wr copy = { .op = WQE_OP_COPY,
				     .sg = &source,
				     .num_sge = 1,
				     .extra = &(struct wqe_extra){ .copy.addr = 0x2000 } };
	struct wqe_mlx5_sq sq;

	emu_card.log_max_copy = _i ? 12 : 0;
	fixture_open(MLX5);
	ck_assert_int_eq(wqe_mlx5_sq_from_verbs(&sq, &fixture.dev.mlx5,
						fixture_move(copying_qp(), IBV_QPS_INIT), NULL),
			 0);
	ck_assert_int_eq(wqe_mlx5_post(&sq, &copy), 0);
	source.length++;
	ck_assert_int_eq(wqe_mlx5_post(&sq, &copy), WQE_ERR_MESSAGE_TOO_LARGE);
}

TEST(the_caller_states_what_verbs_cannot_tell)
{
	const uint32_t stated =
		WQE_CAP_CROSS_CHANNEL | WQE_CAP_WAIT_TIME | WQE_CAP_TAGS | WQE_CAP_COPY;

	fixture_open(MLX5);
	ck_assert_uint_eq(caps_of(copying_qp(), 0), WQE_CAP_COPY);
	ck_assert_uint_eq(caps_of(fixture_qp(IBV_QPT_RC, NULL), 0), 0);
	ck_assert_uint_eq(caps_of(fixture_qp(IBV_QPT_RC, NULL), stated), stated);
}
