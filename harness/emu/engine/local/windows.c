// SPDX-License-Identifier: MIT
/* The requests that bind a memory window, and those that invalidate a key. */
#include <stdlib.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/local/key_changes.h"

static uint8_t invalidate(const struct emu_qp *qp, uint32_t pd, uint32_t key)
{
	struct emu_key *window = emu_changeable_key(pd, key);

	if (!window || (window->type != EMU_WINDOW_2 && !window->local))
		return emu_refuse_change(
			qp, key,
			"cannot be invalidated: it is no type 2 window or indirect key of this domain");
	if (window->valid && (window->key != key || (window->qpn && window->qpn != emu_qpn(qp))))
		return emu_refuse_change(
			qp, key,
			"cannot be invalidated: it is bound with another tag, or to another QP");
	window->valid = false;
	return 0;
}

uint8_t emu_invalidate(struct emu_qp *qp, const struct emu_work *work)
{
	return invalidate(qp, qp->pd, work->decoded->wr.invalidate_rkey);
}

bool emu_invalidate_for_peer(const struct emu_qp *qp, uint32_t pd, uint32_t key)
{
	const struct emu_key *found = emu_changeable_key(pd, key);

	if (found && found->type == EMU_INDIRECT && !found->limits.remote_invalidation) {
		emu_explain(qp, "key %#x was not made for a peer to invalidate", key);
		return false;
	}
	return !invalidate(qp, pd, key);
}

/* mlx5 spells out in the key's context what mlx4 works out from the kind of window. */
static void apply_context(struct emu_key *window, const uint8_t *wqe)
{
	const uint8_t *mkey = wqe + WQE_MLX5_UMR_SIZE - WQE_MLX5_MKEY_SIZE;
	uint32_t qpn = wqe_get(mkey, WQE_MLX5_MKEY_QPN);

	window->start = wqe_get(mkey, WQE_MLX5_MKEY_START);
	if (window->type == EMU_WINDOW_2)
		window->qpn = qpn == WQE_MLX5_ANY_QPN ? 0 : qpn;
}

uint8_t emu_bind_window(struct emu_qp *qp, const struct emu_work *work)
{
	const struct wqe_bind *bind = work->decoded->wr.bind;
	struct emu_key *window = emu_changeable_key(qp->pd, bind->new_rkey);
	const struct emu_range range = { bind->lkey, bind->addr, bind->length };
	uint32_t needed = IBV_ACCESS_MW_BIND |
			  (bind->access & EMU_REMOTE_CHANGES ? IBV_ACCESS_LOCAL_WRITE : 0);
	struct emu_extent *extent;

	if (!window || window->type != bind->type)
		return emu_refuse_change(qp, bind->new_rkey,
					 "is no window of this type and domain");
	if (window->type == EMU_WINDOW_2 && !emu_card.type_2_binds)
		return emu_refuse_change(qp, bind->new_rkey,
					 "is a type 2 window, which this card cannot bind");
	if (window->type == EMU_WINDOW_2 && window->valid)
		return emu_refuse_change(qp, window->key,
					 "must be invalidated before it is bound again");
	if (bind->length && !emu_allows_local(qp, qp->pd, range, needed))
		return WQE_SYNDROME_WINDOW_BIND;
	extent = malloc(sizeof(*extent));
	if (!extent)
		return WQE_SYNDROME_WINDOW_BIND;
	*extent =
		(struct emu_extent){ .addr = range.addr, .length = range.length, .key = range.key };
	emu_set_extents(window, extent, 1);
	window->key = bind->new_rkey;
	window->qpn = window->type == EMU_WINDOW_2 ? emu_qpn(qp) : 0;
	window->access = bind->access & EMU_REMOTE_RIGHTS;
	if (!emu_card.window_atomics)
		window->access &= ~WQE_ACCESS_ATOMIC;
	window->start = bind->access & WQE_ACCESS_ZERO_BASED ? 0 : bind->addr;
	window->length = bind->length;
	window->valid = bind->length;
	window->local = false;
	if (emu_family(qp) == WQE_MLX5)
		apply_context(window, work->bytes);
	return 0;
}
