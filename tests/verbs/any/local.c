// SPDX-License-Identifier: MIT
/* mlx5's own requests through <wqe/wqe.h>, and their refusal on mlx4. */
#include "verbs/any/fixture.h"

static void start(void)
{
	open_far((struct setup){ 0 });
	adopt_all();
}

TEST(a_sequence_completes_or_is_refused)
{
	struct wqe_sge byte;
	const struct wqe_wr wrs[] = {
		{ .op = WQE_OP_NOP, .flags = WQE_FENCE_STRONG },
		{ .op = WQE_OP_DUMP, .flags = WQE_SIGNALED, .id = 5, .sg = &byte, .num_sge = 1 },
	};

	start();
	byte = part(0, 1);
	ck_assert_int_eq(wqe_any_post_sequence(&ours.qp, wrs, 2),
			 is_mlx5() ? 0 : WQE_ERR_BAD_OPCODE);
	SUCCEEDS(wqe_any_doorbell(&ours.qp));
	if (is_mlx5())
		ck_assert_int_eq(next(&cq, 5, WQE_STATUS_SUCCESS).op, WQE_OP_DUMP);
	SUCCEEDS(wqe_any_remove(&ours.qp));
	ck_assert_int_eq(wqe_any_post_sequence(&ours.qp, wrs, 2), WQE_ERR_NOT_ADOPTED);
	close_all();
}

/* The emulator checks no signatures, so this writes the next CQE in its place. */
static void forge_signature_error(uint32_t key)
{
	const struct wqe_cq *core = &cq.mlx5.core;
	uint8_t *cqe = wqe_cq_entry(core, core->index);

	memset(cqe, 0, WQE_MLX5_CQE_SIZE);
	wqe_set(cqe, WQE_MLX5_SIG_CQE_KEY, key);
	wqe_set(cqe, WQE_MLX5_CQE_QPN, ours.qp.verbs->qp_num);
	wqe_set(cqe, WQE_MLX5_CQE_OPCODE, WQE_MLX5_CQE_SIG_ERR);
	wqe_set(cqe, WQE_MLX5_CQE_OWNER, wqe_cq_lap(core, core->index));
}

TEST(the_poll_for_events_finishes_requests_and_names_a_failed_key)
{
	struct wqe_event event = { .kind = WQE_EVENT_TAG_DATA };
	struct wqe_completion done;
	uint32_t room;
	int count;

	start();
	room = wqe_any_send_room(&ours.qp);
	write_byte(&ours, 6);
	for (int ms = 0; !(count = wqe_any_poll_events(&cq, &done, &event, 1)); ms++)
		REQUIRE(ms < PATIENCE_MS && poll(NULL, 0, 1) <= 0);
	ck_assert(count == 1 && !done.status && done.id == 6 && !event.kind);
	ck_assert_uint_eq(wqe_any_send_room(&ours.qp), room);
	if (is_mlx5()) {
		forge_signature_error(0x4321);
		ck_assert_int_eq(wqe_any_poll_events(&cq, &done, &event, 1), 1);
		ck_assert(event.kind == WQE_EVENT_SIGNATURE_ERROR && event.signature.key == 0x4321);
		ck_assert(done.flags == WQE_COMPLETION_OTHER && !done.count);
	}
	close_all();
}

static void send_through_a_key(void)
{
	struct mlx5dv_mkey_init_attr attr = { ours.end.pd, MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT,
					      2 };
	struct mlx5dv_mkey *key = mlx5dv_create_mkey(&attr);
	const struct wqe_sge list[] = { part(3, 2), part(0, 3) };
	struct wqe_key_config config = { .list = list, .count = 2 };

	REQUIRE(key);
	config.key = key->lkey;
	memcpy(ours.end.buffer, "llohe", 6);
	receive_bytes(&ours.peer, 5);
	SUCCEEDS(wqe_any_configure_key(&ours.qp, &config, 4, 0));
	SUCCEEDS(wqe_any_send(&ours.qp, wqe_buffer(0, 5, key->lkey), 5, WQE_SIGNALED));
	SUCCEEDS(wqe_any_doorbell(&ours.qp));
	ck_assert_uint_eq(next(&cq, 5, WQE_STATUS_SUCCESS).count, 2);
	await(&ours.peer, IBV_WC_SUCCESS);
	ck_assert_mem_eq(ours.peer.buffer, "hello", 5);
	REQUIRE(!mlx5dv_destroy_mkey(key));
}

static void refuse_each(void)
{
	const struct wqe_extra extra = { .config = &(struct wqe_key_config){ .key = 0x100 } };
	const uint32_t room = wqe_any_send_room(&ours.qp);

	for (enum wqe_op op = WQE_OP_WAIT; op < WQE_OP_COUNT; op++) {
		const struct wqe_wr wr = { .op = op, .extra = op == WQE_OP_DUMP ? NULL : &extra };

		ck_assert_int_eq(wqe_any_post(&ours.qp, &wr), WQE_ERR_BAD_OPCODE);
	}
	ck_assert_int_eq(wqe_any_configure_key(&ours.qp, extra.config, 0, 0), WQE_ERR_BAD_OPCODE);
	ck_assert_int_eq(wqe_any_send(&ours.qp, wqe_inline("a", 1), 0, WQE_FENCE_STRONG),
			 WQE_ERR_BAD_FLAGS);
	ck_assert_uint_eq(wqe_any_send_room(&ours.qp), room);
}

TEST(mlx5_configures_a_key_and_mlx4_refuses_all_that_it_lacks)
{
	start();
	if (is_mlx5())
		send_through_a_key();
	else
		refuse_each();
	close_all();
}
