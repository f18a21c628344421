// SPDX-License-Identifier: MIT
/* What the tests of mlx5's requests that send nothing share. */
#include "emu/local/local.h"

#include <unistd.h>

#include "support/random.h"

enum { QUIET_US = 20000 };

static void fill(const struct end *end)
{
	uint64_t seed = 17;

	random_fill(&seed, end->buffer, BUFFER_SIZE);
}

void stock_open(struct pair *pair)
{
	pair_open(pair, &(struct setup){ .cap = { 16, 16, 2, 2, 400 },
					 .mlx5_ops = MLX5DV_QP_EX_WITH_MEMCPY |
						     MLX5DV_QP_EX_WITH_MR_LIST |
						     MLX5DV_QP_EX_WITH_MR_INTERLEAVED |
						     MLX5DV_QP_EX_WITH_MKEY_CONFIGURE });
	fill(&pair->near);
}

struct mlx5dv_mkey *make_key(struct ibv_pd *pd, uint32_t flags, uint16_t entries)
{
	struct mlx5dv_mkey *key = mlx5dv_create_mkey(&(struct mlx5dv_mkey_init_attr){
		.pd = pd,
		.create_flags = MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT | flags,
		.max_entries = entries });

	REQUIRE(key);
	return key;
}

uint32_t pd_number(struct ibv_pd *pd)
{
	struct mlx5dv_pd dv = { 0 };

	REQUIRE(!mlx5dv_init_obj(&(struct mlx5dv_obj){ .pd = { pd, &dv } }, MLX5DV_OBJ_PD));
	return dv.pdn;
}

struct mlx5dv_qp_ex *stock_begin(const struct end *end)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(end->qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED | IBV_SEND_INLINE;
	return mlx5dv_qp_ex_from_ibv_qp_ex(qp);
}

struct ibv_wc stock_end(const struct end *end, enum ibv_wc_status status)
{
	ck_assert_int_eq(ibv_wr_complete(ibv_qp_to_qp_ex(end->qp)), 0);
	return await(end, status);
}

void map_key(const struct end *end, struct mlx5dv_mkey *key, uint32_t access, struct ibv_sge range)
{
	mlx5dv_wr_mr_list(stock_begin(end), key, access, 1, &range);
	stock_end(end, IBV_WC_SUCCESS);
}

void transfer(const struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge local,
	      enum ibv_wc_status status)
{
	post(end, request(end, opcode, &local, 0));
	await(end, status);
}

void reach(const struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge remote,
	   enum ibv_wc_status status)
{
	struct end aimed = *end;

	aimed.peer.buffer = remote.addr;
	aimed.peer.rkey = remote.lkey;
	transfer(&aimed, opcode, entry(end, 0, remote.length), status);
}

void local_open(struct driver *driver, const struct setup *setup)
{
	driver_open(driver, setup);
	fill(&driver->pair.near);
	driver->attr.caps |= WQE_CAP_CROSS_CHANNEL | WQE_CAP_WAIT_TIME | WQE_CAP_COPY |
			     WQE_CAP_TAGS | WQE_CAP_BLOCK_SIGNATURE | WQE_CAP_CRYPTO;
	driver->attr.max_copy = 0;
	REQUIRE(!wqe_mlx5_sq_init(&driver->five.sq, &driver->attr));
}

int set_cross_channel(const struct end *end, uint8_t bits)
{
	enum { RESET_TO_INIT = 0x502, CONTEXT = 24, PORT = CONTEXT + 61, BITS = CONTEXT + 147 };
	uint8_t in[272] = { RESET_TO_INIT >> 8, RESET_TO_INIT & 0xff }, out[16];

	wqe_set(in, WQE_BYTES(9, 3), end->qp->qp_num);
	in[PORT] = end->port;
	in[BITS] = bits;
	move_to(end, IBV_QPS_RESET);
	return mlx5dv_devx_qp_modify(end->qp, in, sizeof(in), out, sizeof(out));
}

struct wqe_wr write_request(const struct driver *driver, const struct wqe_sge *sge, size_t offset)
{
	return (struct wqe_wr){ .op = WQE_OP_WRITE,
				.flags = WQE_SIGNALED,
				.remote = driver_remote(driver, offset),
				.sg = sge,
				.num_sge = 1 };
}

void expect_stall(struct driver *driver)
{
	struct wqe_completion done;

	usleep(QUIET_US);
	ck_assert_int_eq(wqe_mlx5_poll(&driver->five.cq, &done), 0);
}
