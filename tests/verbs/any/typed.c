// SPDX-License-Identifier: MIT
/* Each typed post of <wqe/wqe.h>, as the provider at the other end sees it. */
#include <arpa/inet.h>

#include "verbs/any/fixture.h"

enum { IMM = 0x01020304, ROOM = 256 };

static struct wqe_payload buffer_at(size_t offset, uint32_t length)
{
	return wqe_buffer(ours.end.own.buffer + offset, length, ours.end.mr->lkey);
}

/* Takes the result of a signalled post whose id is 5, and sees that request through. */
static void finish(int posted)
{
	SUCCEEDS(posted);
	SUCCEEDS(wqe_any_doorbell(&ours.qp));
	next(&cq, 5, WQE_STATUS_SUCCESS);
}

static struct ibv_wc peer_gets(size_t offset, const char *text)
{
	struct ibv_wc wc = await(&ours.peer, IBV_WC_SUCCESS);

	ck_assert_mem_eq(ours.peer.buffer + offset, text, strlen(text));
	return wc;
}

TEST(sends_and_writes_arrive_with_their_operands)
{
	struct wqe_remote there;

	open_far((struct setup){ 0 });
	adopt_all();
	there = wqe_remote_at(ours.peer.own.buffer + ROOM, ours.peer.own.rkey);
	for (int i = 0; i < 3; i++)
		receive_bytes(&ours.peer, ROOM);
	memcpy(ours.end.buffer, "pointer", 8);

	finish(wqe_any_send(&ours.qp, wqe_inline("inline", 6), 5, WQE_SIGNALED));
	REQUIRE(!(peer_gets(0, "inline").wc_flags & IBV_WC_WITH_IMM));
	finish(wqe_any_send_imm(&ours.qp, buffer_at(0, 7), IMM, 5, WQE_SIGNALED));
	ck_assert_uint_eq(ntohl(peer_gets(0, "pointer").imm_data), IMM);
	finish(wqe_any_write(&ours.qp, buffer_at(0, 7), there, 5, WQE_SIGNALED));
	finish(wqe_any_write_imm(&ours.qp, wqe_inline("j", 1), there, IMM + 1, 5, WQE_SIGNALED));
	ck_assert_uint_eq(ntohl(peer_gets(ROOM, "jointer").imm_data), IMM + 1);
	close_all();
}

TEST(a_send_invalidates_the_peers_window)
{
	struct ibv_send_wr bind = { .opcode = IBV_WR_BIND_MW, .send_flags = IBV_SEND_SIGNALED };
	struct ibv_mw *window;

	open_far((struct setup){ 0 });
	adopt_all();
	window = ibv_alloc_mw(ours.peer.pd, IBV_MW_TYPE_2);
	REQUIRE(window);
	bind.bind_mw.mw = window;
	bind.bind_mw.rkey = ibv_inc_rkey(window->rkey);
	bind.bind_mw.bind_info = (struct ibv_mw_bind_info){ ours.peer.mr, ours.peer.own.buffer,
							    ROOM, IBV_ACCESS_REMOTE_READ };
	post(&ours.peer, bind);
	await(&ours.peer, IBV_WC_SUCCESS);
	receive_bytes(&ours.peer, ROOM);
	finish(wqe_any_send_inv(&ours.qp, wqe_inline("bye", 3), bind.bind_mw.rkey, 5,
				WQE_SIGNALED));
	ck_assert_uint_eq(peer_gets(0, "bye").invalidated_rkey, bind.bind_mw.rkey);
	REQUIRE(!ibv_dealloc_mw(window));
	close_all();
}

TEST(reads_and_atomics_bring_the_peers_value)
{
	struct wqe_remote there;
	uint64_t *replies;

	open_far((struct setup){ .signal_all = true });
	adopt_all();
	there = wqe_remote_at(ours.peer.own.buffer, ours.peer.own.rkey);
	replies = (void *)ours.end.buffer;
	*(uint64_t *)(void *)ours.peer.buffer = 40;
	finish(wqe_any_fetch_add(&ours.qp, buffer_at(0, 8), there, 2, 5, 0));
	finish(wqe_any_cmp_swap(&ours.qp, buffer_at(8, 8), there, 42, 7, 5, 0));
	finish(wqe_any_read(&ours.qp, buffer_at(16, 8), there, 5, 0));
	REQUIRE(replies[0] == 40 && replies[1] == 42 && replies[2] == 7);
	close_all();
}

TEST(datagrams_go_to_an_address_from_verbs)
{
	struct wqe_address address = { 0 };
	struct ibv_ah_attr path;
	struct wqe_av av;
	struct wqe_ud to;

	open_far((struct setup){ .type = IBV_QPT_UD });
	adopt_all();
	path = end_path(&ours.end);
	to = (struct wqe_ud){ &av, ours.peer.own.qpn, QKEY };
	SUCCEEDS(wqe_any_address(&address, &dev, ours.end.pd, &path));
	SUCCEEDS(wqe_any_av_init(&av, &dev, &address));
	receive_bytes(&ours.peer, ROOM);
	receive_bytes(&ours.peer, ROOM);
	finish(wqe_any_ud_send(&ours.qp, to, wqe_inline("one", 3), 5, WQE_SIGNALED));
	ck_assert_uint_eq(peer_gets(GRH_SIZE, "one").src_qp, ours.end.own.qpn);
	finish(wqe_any_ud_send_imm(&ours.qp, to, wqe_inline("two", 3), IMM, 5, WQE_SIGNALED));
	ck_assert_uint_eq(ntohl(peer_gets(GRH_SIZE, "two").imm_data), IMM);
	close_all();
}

TEST(a_frame_reaches_the_other_port)
{
	static const char frame[60] = "\2\0\0\0\0\1\2\0\0\0\0\2\x88\xb5 a frame";
	struct ibv_flow *flow;

	open_far((struct setup){ .type = IBV_QPT_RAW_PACKET });
	adopt_all();
	flow = steer(&ours.peer, 1);
	receive_bytes(&ours.peer, ROOM);
	finish(wqe_any_send_frame(&ours.qp, wqe_inline(frame, sizeof(frame)), NULL, 5,
				  WQE_SIGNALED));
	ck_assert_uint_eq(peer_gets(14, " a frame").byte_len, sizeof(frame));
	REQUIRE(!ibv_destroy_flow(flow));
	close_all();
}

TEST_LOOP(receives_are_posted_singly_and_in_batches, 2)
{
	const uint64_t ids[] = { 1, 2 };
	struct wqe_sge buffers[2];

	open_far((struct setup){ .srq = _i });
	adopt_all();
	buffers[0] = part(ROOM, ROOM);
	buffers[1] = part(2 * (size_t)ROOM, ROOM);
	if (_i) {
		SUCCEEDS(wqe_any_srq_recv(&srq, buffer_at(0, ROOM), 0));
		SUCCEEDS(wqe_any_srq_recv_many(&srq, buffers, ids, 2));
		wqe_any_srq_doorbell(&srq);
	} else {
		SUCCEEDS(wqe_any_recv(&ours.qp, buffer_at(0, ROOM), 0));
		SUCCEEDS(wqe_any_recv_many(&ours.qp, buffers, ids, 2));
		SUCCEEDS(wqe_any_doorbell(&ours.qp));
	}
	for (size_t id = 0; id < 3; id++) {
		peer_sends(&ours.peer, 10 + id, 1);
		next(&cq, id, WQE_STATUS_SUCCESS);
		ck_assert_uint_eq(ours.end.buffer[id * ROOM], 10 + id);
	}
	close_all();
}
