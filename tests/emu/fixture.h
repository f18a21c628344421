/* SPDX-License-Identifier: MIT */
/* Two connected queue pairs, made with plain verbs on the only device there is. */
#ifndef TESTS_EMU_FIXTURE_H
#define TESTS_EMU_FIXTURE_H

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdlib.h>

#include "support/suite.h"

#define QKEY 0x11223344
#define FIRST_PSN 0xfffff0 /* so that every test crosses the wrap */
#define NO_HURRY 25	   /* a timeout of two minutes */
#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define ALL_RIGHTS (REMOTE_RIGHTS | IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND)

enum { BUFFER_SIZE = 256 << 10, GRH_SIZE = 40, GIDS = 10, GID_V2_IPV4 = 3, GID_VLAN_V2_IPV4 = 7 };

/* Zero picks a default. */
struct setup {
	enum ibv_qp_type type; /* RC; IBV_QPT_XRC_SEND gives the far end an XRC SRQ */
	int gid;	       /* InfiniBand has only one GID: there an odd index asks for a GRH */
	enum ibv_mtu mtu;
	struct ibv_qp_cap cap;
	int cq_size;
	uint32_t tso_header;
	uint64_t mlx5_ops; /* enum mlx5dv_qp_create_send_ops_flags */
	uint8_t timeout;
	bool srq, signal_all, same_port, timestamps;
	bool few_rnr_retries;
};

struct end {
	struct setup setup;
	uint8_t port;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_cq_ex *cq_ex; /* with timestamps */
	struct ibv_xrcd *xrcd;
	struct ibv_srq *srq;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	uint8_t *buffer;

	/* What the other end must know. */
	struct address {
		union ibv_gid gid;
		uint32_t qpn, srqn, rkey;
		uint16_t lid;
		uint64_t buffer;
	} own, peer;
};

/* Requests go from near, on port 1, to far, on port 2. Each has its own context. */
struct pair {
	struct end near, far;
};

bool is_mlx5(void);
bool is_infiniband(void);
struct ibv_context *open_device(void);

void end_open(struct end *end, const struct setup *setup, bool far);
struct ibv_ah_attr end_path(const struct end *end);
void end_connect(struct end *end, const struct address *peer);
void end_close(struct end *end);
void pair_open(struct pair *pair, const struct setup *setup);
void pair_close(struct pair *pair);

struct ibv_sge entry(const struct end *end, size_t offset, uint32_t length);

/* A signalled request, addressed to @offset in the peer's buffer where it has such an address. */
struct ibv_send_wr request(const struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge *sge,
			   size_t offset);
void post(const struct end *end, struct ibv_send_wr wr);
void post_receive(const struct end *end, uint64_t id, struct ibv_sge *sg, int num_sge);

/* Sends, or posts a receive for, @length bytes at the start of the buffer. */
void send_bytes(const struct end *end, uint32_t length);
void receive_bytes(const struct end *end, uint32_t length);

/* Waits for the next completion, which must have @status. */
struct ibv_wc await(const struct end *end, enum ibv_wc_status status);
void await_event(const struct end *end, enum ibv_event_type type);
bool becomes_readable(int fd, int milliseconds);

/* Waits long enough for the engine to have done whatever it was going to, as a rule. */
void expect_no_completion(const struct end *end);

/* Sleeps a little. Fails the test if called too often with one counter. */
void pause_briefly(unsigned int *pauses);

enum ibv_qp_state state_of(const struct end *end);
void move_to(const struct end *end, enum ibv_qp_state state);

/* Between these two calls, standard error must get just one line, which names @rule. */
void start_listening(void);
void expect_rule(const char *rule);

#endif
