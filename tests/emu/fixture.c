// SPDX-License-Identifier: MIT
/* Opens, connects and drives the queue pairs of the emulator's tests. */
#include "emu/fixture.h"

#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAUSE_US = 30, MAX_PAUSES = 1000000, QUIET_US = 20000, PATIENCE_MS = 60000 };

struct ibv_context *open_device(void)
{
	int count;
	struct ibv_device **devices = ibv_get_device_list(&count);
	struct ibv_context *context;

	ck_assert_msg(devices && count == 1, "run this under \"wqe emu\"");
	context = ibv_open_device(devices[0]);
	ibv_free_device_list(devices);
	REQUIRE(context);
	return context;
}

bool is_mlx5(void)
{
	struct ibv_context *context = open_device();
	bool mlx5 = !strcmp(ibv_get_device_name(context->device), "mlx5_0");

	ibv_close_device(context);
	return mlx5;
}

static uint16_t lid_of(struct ibv_context *context, uint8_t port)
{
	struct ibv_port_attr attr;

	REQUIRE(!ibv_query_port(context, port, &attr));
	return attr.lid;
}

bool is_infiniband(void)
{
	struct ibv_context *context = open_device();
	bool has_lid = lid_of(context, 1);

	ibv_close_device(context);
	return has_lid;
}

static void create_cq(struct end *end)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = end->setup.cq_size ? end->setup.cq_size : 255,
					    .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP };

	end->channel = ibv_create_comp_channel(end->context);
	REQUIRE(end->channel);
	if (end->setup.timestamps) {
		end->cq_ex = ibv_create_cq_ex(end->context, &attr);
		end->cq = ibv_cq_ex_to_cq(end->cq_ex);
	} else {
		end->cq = ibv_create_cq(end->context, (int)attr.cqe, NULL, end->channel, 0);
	}
	REQUIRE(end->cq);
}

static void create_srq(struct end *end)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_srq_init_attr_ex attr = {
		.attr = { .max_wr = end->setup.cap.max_recv_wr,
			  .max_sge = end->setup.cap.max_recv_sge },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.pd = end->pd,
	};

	if (end->setup.type == IBV_QPT_XRC_RECV) {
		attr.comp_mask |= IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ;
		attr.srq_type = IBV_SRQT_XRC;
		attr.xrcd = end->xrcd = ibv_open_xrcd(end->context, &domain);
		attr.cq = end->cq;
	}
	end->srq = ibv_create_srq_ex(end->context, &attr);
	REQUIRE(end->srq);
	if (end->xrcd)
		REQUIRE(!ibv_get_srq_num(end->srq, &end->own.srqn));
}

static void create_qp(struct end *end)
{
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = end->setup.type,
		.cap = end->setup.cap,
		.sq_sig_all = end->setup.signal_all,
		.send_cq = end->cq,
		.recv_cq = end->setup.type == IBV_QPT_XRC_SEND ? NULL : end->cq,
		.srq = end->srq,
		.comp_mask = IBV_QP_INIT_ATTR_PD |
			     (end->setup.tso_header ? IBV_QP_INIT_ATTR_MAX_TSO_HEADER : 0),
		.pd = end->pd,
		.max_tso_header = end->setup.tso_header,
	};

	if (end->xrcd)
		attr = (struct ibv_qp_init_attr_ex){ .qp_type = IBV_QPT_XRC_RECV,
						     .comp_mask = IBV_QP_INIT_ATTR_XRCD,
						     .xrcd = end->xrcd };
	if (end->setup.mlx5_ops) {
		struct mlx5dv_qp_init_attr dv = { .comp_mask =
							  MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS,
						  .send_ops_flags = end->setup.mlx5_ops };

		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		end->qp = mlx5dv_create_qp(end->context, &attr, &dv);
	} else {
		end->qp = ibv_create_qp_ex(end->context, &attr);
	}
	REQUIRE(end->qp);
}

void end_open(struct end *end, const struct setup *setup, bool far)
{
	*end = (struct end){ .setup = *setup, .port = far && !setup->same_port ? 2 : 1 };
	if (!setup->type)
		end->setup.type = IBV_QPT_RC;
	if (far && setup->type == IBV_QPT_XRC_SEND)
		end->setup.type = IBV_QPT_XRC_RECV;
	if (!setup->cap.max_send_wr)
		end->setup.cap = (struct ibv_qp_cap){ 64, 64, 4, 4, 200 };
	end->context = open_device();
	end->pd = ibv_alloc_pd(end->context);
	end->buffer =
		mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(end->pd && end->buffer != MAP_FAILED);
	end->mr = ibv_reg_mr(end->pd, end->buffer, BUFFER_SIZE, ALL_RIGHTS);
	REQUIRE(end->mr);
	create_cq(end);
	if (end->setup.type == IBV_QPT_XRC_RECV || setup->srq)
		create_srq(end);
	create_qp(end);
	end->own.lid = lid_of(end->context, end->port);
	REQUIRE(!ibv_query_gid(end->context, end->port, end->own.lid ? 0 : setup->gid,
			       &end->own.gid));
	end->own.qpn = end->qp->qp_num;
	end->own.rkey = end->mr->rkey;
	end->own.buffer = (uintptr_t)end->buffer;
}

struct ibv_ah_attr end_path(const struct end *end)
{
	return (struct ibv_ah_attr){
		.is_global = !end->own.lid || end->setup.gid % 2,
		.dlid = end->peer.lid,
		.port_num = end->port,
		.sl = 3,
		.grh = { .dgid = end->peer.gid,
			 .sgid_index = end->own.lid ? 0 : end->setup.gid,
			 .hop_limit = 64 },
	};
}

void end_connect(struct end *end, const struct address *peer)
{
	enum ibv_qp_type type = end->setup.type;
	bool datagram = type == IBV_QPT_UD, raw = type == IBV_QPT_RAW_PACKET;
	bool responds = type == IBV_QPT_RC || type == IBV_QPT_XRC_RECV;
	bool retries = type == IBV_QPT_RC || type == IBV_QPT_XRC_SEND;
	const int masks[] = {
		IBV_QP_PORT |
			(raw ? 0 :
			       IBV_QP_PKEY_INDEX | (datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS)),
		(raw || datagram ? 0 :
				   IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) |
			(responds ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0),
		(raw ? 0 : IBV_QP_SQ_PSN) | (retries || responds ? IBV_QP_TIMEOUT : 0) |
			(retries ? IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC :
				   0),
	};
	struct ibv_qp_attr attr = {
		.port_num = end->port,
		.qkey = QKEY,
		.qp_access_flags = REMOTE_RIGHTS,
		.path_mtu = end->setup.mtu ? end->setup.mtu : IBV_MTU_1024,
		.dest_qp_num = peer->qpn,
		.rq_psn = FIRST_PSN,
		.sq_psn = FIRST_PSN,
		.max_dest_rd_atomic = 16,
		.max_rd_atomic = 16,
		.min_rnr_timer = 12,
		.timeout = end->setup.timeout ? end->setup.timeout : 9,
		.retry_cnt = 7,
		.rnr_retry = end->setup.few_rnr_retries ? 2 : 7,
	};

	end->peer = *peer;
	attr.ah_attr = end_path(end);
	for (size_t i = 0; i < COUNT_OF(masks); i++) {
		attr.qp_state = IBV_QPS_INIT + i;
		ck_assert_int_eq(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | masks[i]), 0);
	}
	if (datagram) {
		end->ah = ibv_create_ah(end->pd, &attr.ah_attr);
		REQUIRE(end->ah);
	}
}

void end_close(struct end *end)
{
	REQUIRE(!end->ah || !ibv_destroy_ah(end->ah));
	REQUIRE(!ibv_destroy_qp(end->qp));
	REQUIRE(!end->srq || !ibv_destroy_srq(end->srq));
	REQUIRE(!end->xrcd || !ibv_close_xrcd(end->xrcd));
	REQUIRE(!ibv_destroy_cq(end->cq) && !ibv_destroy_comp_channel(end->channel));
	REQUIRE(!ibv_dereg_mr(end->mr) && !ibv_dealloc_pd(end->pd));
	REQUIRE(!ibv_close_device(end->context));
	munmap(end->buffer, BUFFER_SIZE);
}

void pair_open(struct pair *pair, const struct setup *setup)
{
	end_open(&pair->near, setup, false);
	end_open(&pair->far, setup, true);
	end_connect(&pair->near, &pair->far.own);
	end_connect(&pair->far, &pair->near.own);
}

void pair_close(struct pair *pair)
{
	end_close(&pair->near);
	end_close(&pair->far);
}

struct ibv_sge entry(const struct end *end, size_t offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)end->buffer + offset, length, end->mr->lkey };
}

struct ibv_send_wr request(const struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge *sge,
			   size_t offset)
{
	struct ibv_send_wr wr = { .opcode = opcode,
				  .send_flags = IBV_SEND_SIGNALED,
				  .sg_list = sge,
				  .num_sge = sge ? 1 : 0,
				  .qp_type.xrc.remote_srqn = end->peer.srqn };

	if (end->ah) {
		wr.wr.ud.ah = end->ah;
		wr.wr.ud.remote_qpn = end->peer.qpn;
		wr.wr.ud.remote_qkey = QKEY;
	} else if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD || opcode == IBV_WR_ATOMIC_CMP_AND_SWP) {
		wr.wr.atomic.remote_addr = end->peer.buffer + offset;
		wr.wr.atomic.rkey = end->peer.rkey;
	} else {
		wr.wr.rdma.remote_addr = end->peer.buffer + offset;
		wr.wr.rdma.rkey = end->peer.rkey;
	}
	return wr;
}

void post(const struct end *end, struct ibv_send_wr wr)
{
	struct ibv_send_wr *bad;

	REQUIRE(!ibv_post_send(end->qp, &wr, &bad));
}

void post_receive(const struct end *end, uint64_t id, struct ibv_sge *sg, int num_sge)
{
	struct ibv_recv_wr wr = { .wr_id = id, .sg_list = sg, .num_sge = num_sge }, *bad;

	REQUIRE(!(end->srq ? ibv_post_srq_recv(end->srq, &wr, &bad) :
			     ibv_post_recv(end->qp, &wr, &bad)));
}

void send_bytes(const struct end *end, uint32_t length)
{
	struct ibv_sge sge = entry(end, 0, length);

	post(end, request(end, IBV_WR_SEND, &sge, 0));
}

void receive_bytes(const struct end *end, uint32_t length)
{
	struct ibv_sge sge = entry(end, 0, length);

	post_receive(end, 0, &sge, 1);
}

void pause_briefly(unsigned int *pauses)
{
	if (++*pauses > MAX_PAUSES)
		ck_abort_msg("waited too long");
	usleep(PAUSE_US);
}

struct ibv_wc await(const struct end *end, enum ibv_wc_status status)
{
	unsigned int pauses = 0;
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(end->cq, 1, &wc)))
		pause_briefly(&pauses);
	REQUIRE(count == 1);
	if (wc.status != status)
		ck_abort_msg("\"%s\", not \"%s\"", ibv_wc_status_str(wc.status),
			     ibv_wc_status_str(status));
	return wc;
}

bool becomes_readable(int fd, int milliseconds)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1,
		    milliseconds < 0 ? PATIENCE_MS : milliseconds) == 1;
}

void await_event(const struct end *end, enum ibv_event_type type)
{
	struct ibv_async_event event;

	REQUIRE(becomes_readable(end->context->async_fd, -1));
	REQUIRE(!ibv_get_async_event(end->context, &event));
	ibv_ack_async_event(&event);
	ck_assert_str_eq(ibv_event_type_str(event.event_type), ibv_event_type_str(type));
}

void expect_no_completion(const struct end *end)
{
	struct ibv_wc wc;

	usleep(QUIET_US);
	ck_assert_int_eq(ibv_poll_cq(end->cq, 1, &wc), 0);
}

enum ibv_qp_state state_of(const struct end *end)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	REQUIRE(!ibv_query_qp(end->qp, &attr, IBV_QP_STATE, &init));
	return attr.qp_state;
}

void move_to(const struct end *end, enum ibv_qp_state state)
{
	ck_assert_int_eq(
		ibv_modify_qp(end->qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE),
		0);
}

static int heard[2], real_stderr;

void start_listening(void)
{
	real_stderr = dup(STDERR_FILENO);
	REQUIRE(!pipe(heard) && dup2(heard[1], STDERR_FILENO) >= 0);
	close(heard[1]);
}

void expect_rule(const char *rule)
{
	char text[1024] = "", wanted[64];

	REQUIRE(becomes_readable(heard[0], -1));
	usleep(QUIET_US);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	REQUIRE(read(heard[0], text, sizeof(text) - 1) > 0);
	close(heard[0]);
	snprintf(wanted, sizeof(wanted), ": %s: ", rule);
	ck_assert_msg(strstr(text, wanted) && strchr(text, '\n') == text + strlen(text) - 1,
		      "not one line about %s: %s", rule, text);
}
