// SPDX-License-Identifier: MIT
/* The UMRs by which a kernel changes a key over pages. A window serves as that key. */
#include <string.h>
#include <wqe/mlx5/layout.h>

#include "emu/local/local.h"

enum { SHIFT = 12, PAGE = 1 << SHIFT, PIECE = 8, PAGES = 2 * PIECE, LIST_AT = 60 * PAGE };
enum { START = 0x70000100, LENGTH = (PAGES - 1) * PAGE };

struct owner {
	struct driver driver;
	struct ibv_mw *window;
	uint32_t key, pd;
	uint32_t pages[PAGES]; /* the page of the buffer that each of the key's should be */
};

static void update(struct owner *owner, enum wqe_op op, struct wqe_key_update change,
		   enum wqe_status status)
{
	const struct wqe_extra extra = { .update = &change };

	change.key = owner->key;
	driver_run(&owner->driver, (struct wqe_wr){ .op = op, .extra = &extra }, status);
}

/* An update that gives one piece of the list every other page, downwards from @top. */
static struct wqe_key_update new_pages(struct owner *owner, uint32_t piece, uint32_t top,
				       uint32_t flags)
{
	const struct end *near = &owner->driver.pair.near;

	for (uint32_t i = 0; i < PIECE; i++) {
		owner->pages[piece * PIECE + i] = top - 2 * i;
		wqe_set(near->buffer + LIST_AT + i * WQE_MLX5_MTT_SIZE, WQE_MLX5_MTT_ENTRY,
			near->own.buffer + (top - 2 * i) * PAGE + 3);
	}
	return (struct wqe_key_update){ .flags = flags,
					.pd = owner->pd,
					.access = WQE_ACCESS_REMOTE_READ,
					.addr = START,
					.length = LENGTH,
					.page_shift = SHIFT,
					.list_lkey = near->mr->lkey,
					.list_addr = near->own.buffer + LIST_AT,
					.list_offset = piece * PIECE * WQE_MLX5_MTT_SIZE,
					.list_size = PIECE * WQE_MLX5_MTT_SIZE };
}

static void register_in_pieces(struct owner *owner)
{
	owner->key = ibv_inc_rkey(owner->key);
	update(owner, WQE_OP_UPDATE_KEY, new_pages(owner, 0, 20, WQE_UPDATE_FREE | WQE_UPDATE_MORE),
	       WQE_STATUS_SUCCESS);
	update(owner, WQE_OP_UPDATE_KEY, new_pages(owner, 1, 41, WQE_UPDATE_FREE),
	       WQE_STATUS_SUCCESS);
}

static void owner_open(struct owner *owner)
{
	local_open(&owner->driver, &(struct setup){ 0 });
	owner->window = ibv_alloc_mw(owner->driver.pair.near.pd, IBV_MW_TYPE_2);
	REQUIRE(owner->window);
	owner->key = owner->window->rkey;
	owner->pd = pd_number(owner->driver.pair.near.pd);
	register_in_pieces(owner);
}

static void owner_close(struct owner *owner)
{
	REQUIRE(!ibv_dealloc_mw(owner->window));
	driver_close(&owner->driver);
}

static void peer_does(const struct owner *owner, enum ibv_wr_opcode opcode, uint64_t addr,
		      uint32_t length, enum ibv_wc_status status)
{
	reach(&owner->driver.pair.far, opcode, (struct ibv_sge){ addr, length, owner->key },
	      status);
}

/* The peer reads from the key's @start, and must get the bytes of owner->pages. */
static void expect_pages(const struct owner *owner, uint64_t start, uint32_t length)
{
	const struct pair *pair = &owner->driver.pair;

	peer_does(owner, IBV_WR_RDMA_READ, start, length, IBV_WC_SUCCESS);
	for (size_t i = 0, at = start % PAGE; i < length; i++, at++)
		REQUIRE(pair->far.buffer[i] ==
			pair->near.buffer[owner->pages[at / PAGE] * PAGE + at % PAGE]);
}

TEST(pages_and_range_change_in_pieces)
{
	struct wqe_key_update moved;
	struct owner owner;

	owner_open(&owner);
	expect_pages(&owner, START, LENGTH);
	for (uint32_t piece = 0; piece < 2; piece++) {
		update(&owner, WQE_OP_UPDATE_KEY, new_pages(&owner, piece, 50 + piece, 0),
		       WQE_STATUS_SUCCESS);
		expect_pages(&owner, START, LENGTH);
	}
	moved = new_pages(&owner, 0, 30, WQE_UPDATE_RANGE);
	moved.addr = 5;
	moved.length = 3 * PAGE;
	update(&owner, WQE_OP_UPDATE_KEY, moved, WQE_STATUS_SUCCESS);
	expect_pages(&owner, 5, 3 * PAGE);
	peer_does(&owner, IBV_WR_RDMA_READ, 6, 3 * PAGE, IBV_WC_REM_ACCESS_ERR);
	owner_close(&owner);
}

TEST(a_key_is_free_until_its_last_piece)
{
	struct owner owner;

	owner_open(&owner);
	update(&owner, WQE_OP_REVOKE_KEY, (struct wqe_key_update){ .pd = owner.pd },
	       WQE_STATUS_SUCCESS);
	update(&owner, WQE_OP_UPDATE_KEY,
	       new_pages(&owner, 0, 20, WQE_UPDATE_FREE | WQE_UPDATE_MORE), WQE_STATUS_SUCCESS);
	peer_does(&owner, IBV_WR_RDMA_READ, START, 1, IBV_WC_REM_ACCESS_ERR);
	owner_close(&owner);
}

TEST(a_revoked_key_is_registered_again_from_any_domain)
{
	struct owner owner;

	owner_open(&owner);
	for (int i = 0; i < 2; i++)
		update(&owner, WQE_OP_REVOKE_KEY, (struct wqe_key_update){ .pd = owner.pd + 100 },
		       WQE_STATUS_SUCCESS);
	register_in_pieces(&owner);
	expect_pages(&owner, START, LENGTH);
	owner_close(&owner);
}

static const struct {
	uint32_t flags, access, other_pd;
	enum ibv_wr_opcode opcode;
	bool allowed;
} rights[] = {
	{ 0, WQE_ACCESS_LOCAL_WRITE | WQE_ACCESS_REMOTE_WRITE, 0, IBV_WR_RDMA_WRITE, true },
	{ 0, WQE_ACCESS_LOCAL_WRITE | WQE_ACCESS_REMOTE_WRITE, 0, IBV_WR_RDMA_READ, false },
	{ 0, WQE_ACCESS_REMOTE_READ, 100, IBV_WR_RDMA_READ, false },
	{ WQE_UPDATE_ATOMIC, KEY_RIGHTS, 0, IBV_WR_ATOMIC_FETCH_AND_ADD, true },
	{ 0, KEY_RIGHTS, 0, IBV_WR_ATOMIC_FETCH_AND_ADD, false },
};

TEST_LOOP(rights_and_domain_change, COUNT_OF(rights))
{
	struct owner owner;

	owner_open(&owner);
	update(&owner, WQE_OP_UPDATE_KEY,
	       (struct wqe_key_update){ .flags = WQE_UPDATE_ACCESS | rights[_i].flags,
					.pd = owner.pd + rights[_i].other_pd,
					.access = rights[_i].access },
	       WQE_STATUS_SUCCESS);
	peer_does(&owner, rights[_i].opcode, START, sizeof(uint64_t),
		  rights[_i].allowed ? IBV_WC_SUCCESS : IBV_WC_REM_ACCESS_ERR);
	owner_close(&owner);
}

/* A length of 0 is the whole address space, of which only the listed pages can be used. */
TEST_LOOP(an_absent_page_fails_when_it_is_used, 2)
{
	struct wqe_key_update change;
	struct owner owner;

	owner_open(&owner);
	change = new_pages(&owner, 0, 20, WQE_UPDATE_RANGE);
	change.addr = change.length = 0;
	memset(owner.driver.pair.near.buffer + LIST_AT + WQE_MLX5_MTT_SIZE, 0, WQE_MLX5_MTT_SIZE);
	update(&owner, WQE_OP_UPDATE_KEY, change, WQE_STATUS_SUCCESS);
	expect_pages(&owner, 0, PAGE);
	peer_does(&owner, IBV_WR_RDMA_READ, _i ? PAGES * PAGE : PAGE, 1, IBV_WC_REM_ACCESS_ERR);
	owner_close(&owner);
}

enum { IN_USE, FREE, BAD_LIST, FAR_OFFSET, SMALL_PAGES, INDIRECT, REGION, REVOKED_REGION, FAULTS };

TEST_LOOP(a_bad_update_fails, FAULTS)
{
	struct wqe_key_update change;
	struct mlx5dv_mkey *indirect;
	struct owner owner;

	owner_open(&owner);
	indirect = make_key(owner.driver.pair.near.pd, 0, PIECE);
	change = new_pages(&owner, 0, 20,
			   _i == IN_USE || _i == INDIRECT ? WQE_UPDATE_FREE : WQE_UPDATE_RANGE);
	if (_i == FREE)
		update(&owner, WQE_OP_REVOKE_KEY, change, WQE_STATUS_SUCCESS);
	change.list_lkey += _i == BAD_LIST;
	if (_i == FAR_OFFSET)
		change.list_offset = 1ULL << 40;
	if (_i == SMALL_PAGES)
		change.page_shift = 3;
	if (_i >= INDIRECT)
		owner.key = _i == INDIRECT ? indirect->lkey : owner.driver.pair.near.mr->lkey;
	update(&owner, _i == REVOKED_REGION ? WQE_OP_REVOKE_KEY : WQE_OP_UPDATE_KEY, change,
	       WQE_STATUS_WINDOW_BIND);
	REQUIRE(!mlx5dv_destroy_mkey(indirect));
	owner_close(&owner);
}
