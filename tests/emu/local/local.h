/* SPDX-License-Identifier: MIT */
/* What the tests of mlx5's requests that send nothing share. */
#ifndef TESTS_EMU_LOCAL_LOCAL_H
#define TESTS_EMU_LOCAL_LOCAL_H

#include <infiniband/mlx5dv.h>

#include "emu/driver.h"

#define KEY_RIGHTS (IBV_ACCESS_LOCAL_WRITE | REMOTE_RIGHTS)

/* ---- The stock provider ---- */

/* Opens a pair whose QPs can configure keys and copy. The near buffer is random, the far one 0. */
void stock_open(struct pair *pair);

/* An indirect key. @flags are further enum mlx5dv_mkey_init_attr_flags. */
struct mlx5dv_mkey *make_key(struct ibv_pd *pd, uint32_t flags, uint16_t entries);

uint32_t pd_number(struct ibv_pd *pd);

/* One signalled request goes between these two. The second waits for its completion. */
struct mlx5dv_qp_ex *stock_begin(const struct end *end);
struct ibv_wc stock_end(const struct end *end, enum ibv_wc_status status);

/* Gives @key one range of the end's buffer. */
void map_key(const struct end *end, struct mlx5dv_mkey *key, uint32_t access, struct ibv_sge range);

/* WRITEs from, or READs to, the start of the peer's buffer. */
void transfer(const struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge local,
	      enum ibv_wc_status status);

/* The same between the start of the end's own buffer and a key of the peer's. */
void reach(const struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge remote,
	   enum ibv_wc_status status);

/* ---- libwqe ---- */

/* As driver_open(), but libwqe lets every request through. The near buffer is random. */
void local_open(struct driver *driver, const struct setup *setup);

/* The bits of a QP's context, in the last byte of their word. */
enum { CD_MASTER = 1, CD_SLAVE_SEND = 2, CD_SLAVE_RECEIVE = 4 };

/* Takes the QP through RESET to INIT with these bits. Returns 0 or an errno value. */
int set_cross_channel(const struct end *end, uint8_t bits);

struct wqe_wr write_request(const struct driver *driver, const struct wqe_sge *sge, size_t offset);

/* As expect_no_completion(), for a CQ that libwqe has adopted. */
void expect_stall(struct driver *driver);

#endif
