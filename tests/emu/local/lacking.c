// SPDX-License-Identifier: MIT
/* A ConnectX-4 Lx without cross-channel offers none of what it lacks, and refuses it. */
#include "emu/local/local.h"

TEST(nothing_is_offered)
{
	struct mlx5dv_context dv = { .comp_mask = MLX5DV_CONTEXT_MASK_WR_MEMCPY_LENGTH |
						  MLX5DV_CONTEXT_MASK_SIGNATURE_OFFLOAD |
						  MLX5DV_CONTEXT_MASK_CRYPTO_OFFLOAD };
	struct ibv_context *context = open_device();

	REQUIRE(!mlx5dv_query_device(context, &dv));
	ck_assert_uint_eq(dv.max_wr_memcpy_length, 0);
	ck_assert_uint_eq(dv.sig_caps.block_prot, 0);
	ck_assert_uint_eq(dv.crypto_caps.crypto_engines, 0);
	ibv_close_device(context);
}

TEST(the_commands_are_refused)
{
	uint8_t create_psv[16] = { 0x06, [8] = 0x10 }, out[32];
	struct end end;

	end_open(&end, &(struct setup){ 0 }, false);
	wqe_set(create_psv, WQE_BYTES(9, 3), pd_number(end.pd));
	ck_assert_ptr_null(mlx5dv_devx_obj_create(end.context, create_psv, sizeof(create_psv), out,
						  sizeof(out)));
	ck_assert_int_eq(errno, EOPNOTSUPP);
	ck_assert_int_eq(set_cross_channel(&end, CD_MASTER), EREMOTEIO);
	ck_assert_int_eq(set_cross_channel(&end, 0), 0);
	REQUIRE(!mlx5dv_destroy_mkey(make_key(end.pd, 0, 1)));
	end_close(&end);
}

TEST(a_wait_on_time_fails)
{
	const struct wqe_extra extra = { .time.mask = 1 };
	struct driver driver;

	local_open(&driver, &(struct setup){ 0 });
	driver_run(&driver, (struct wqe_wr){ .op = WQE_OP_WAIT_TIME, .extra = &extra },
		   WQE_STATUS_LOCAL_QP_OPERATION);
	driver_close(&driver);
}
