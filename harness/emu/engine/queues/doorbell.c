// SPDX-License-Identifier: MIT
/* Sees writes to the registers, by polling their pages or through libwqe's register hook. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <wqe/mlx4/layout.h>
#include <wqe/mlx5/layout.h>

#include "emu/engine/core/station.h"
#include "emu/engine/queues/send_ring.h"
#include "emu/kernel/verbs_file.h"
#include "emu/objects/pages.h"

enum { HALF = EMU_BLUEFLAME_REGISTER / 2, UAR_SIZE = 4096 };

static const struct emu_ring_ops *ring_ops(const struct emu_qp *qp)
{
	return emu_family(qp) == WQE_MLX5 ? &emu_mlx5_ring : &emu_mlx4_ring;
}

/* mlx4's doorbell is the QP number and a zero byte. All others start with a control segment. */
static uint32_t named_qpn(const struct emu_doorbell *doorbell)
{
	return doorbell->length == sizeof(uint32_t) ? wqe_get(doorbell->bytes, WQE_BYTES(0, 3)) :
						      wqe_get(doorbell->bytes, WQE_MLX5_CTRL_QPN);
}

static bool can_be_rung(const struct emu_qp *qp, const struct emu_context *context)
{
	return qp && qp->object.context == context && qp->sq.count && qp->state != IBV_QPS_RESET;
}

/* Returns the last WQE that it fetched, or NULL. */
static struct emu_work *ring(struct emu_qp *qp, bool exact)
{
	struct emu_fetcher *fetcher = &qp->progress->fetcher;

	fetcher->hooked |= exact;
	fetcher->named = true;
	fetcher->newest = NULL;
	fetcher->rung = fetcher->named = !ring_ops(qp)->fetch(qp, exact, clock_ns(CLOCK_MONOTONIC));
	return fetcher->newest;
}

/* The QP that a doorbell was meant for, if not for the one that it names. */
static struct emu_qp *find_waiting_qp(const struct emu_context *context)
{
	struct emu_qp *qp;

	emu_for_each(qp, EMU_QP)
		if (can_be_rung(qp, context) && emu_checks_rules(qp) &&
		    !qp->progress->fetcher.rung && ring_ops(qp)->has_new(qp))
			break;
	return qp;
}

static void mark_wrong_qpn(struct emu_qp *qp, bool exact)
{
	struct emu_work *last = ring(qp, exact);

	if (last)
		emu_mark_violation(
			qp, last,
			(struct emu_violation){ .rule = wqe_rule_name(WQE_RULE_WRONG_QPN),
						.text = "its doorbell names another QP" });
}

static bool is_repeat(const struct emu_qp *qp, const struct emu_doorbell *doorbell)
{
	const struct emu_fetcher *fetcher = &qp->progress->fetcher;

	/* Polling may have run ahead of a QP's first doorbell through the hook. */
	return (!fetcher->hooked && fetcher->fetched) ||
	       (doorbell->length >= sizeof(fetcher->last_control) &&
		!memcmp(doorbell->bytes, fetcher->last_control, sizeof(fetcher->last_control)));
}

static void take_doorbell(struct emu_context *context, const struct emu_doorbell *doorbell)
{
	uint32_t qpn = named_qpn(doorbell);
	struct emu_qp *qp = emu_find(EMU_QP, qpn, context), *meant = NULL;
	bool known = can_be_rung(qp, context);

	if (qp && qp->abilities.managed && qp->state != IBV_QPS_ERR)
		return;
	if (!qp ||
	    (doorbell->exact && !(known && (ring_ops(qp)->has_new(qp) || is_repeat(qp, doorbell) ||
					    !emu_checks_rules(qp)))))
		meant = find_waiting_qp(context);
	if (meant)
		mark_wrong_qpn(meant, doorbell->exact);
	else if (known)
		ring_ops(qp)->check(qp, doorbell, ring(qp, doorbell->exact));
	else if (!qp)
		emu_report(context, NULL, wqe_rule_name(WQE_RULE_WRONG_QPN),
			   "a doorbell names QP %#x, which this context does not have", qpn);
}

/* An adapter may or may not run such a WQE; we never do. */
static void warn_if_unrung(struct emu_qp *qp, uint64_t now)
{
	struct emu_fetcher *fetcher = &qp->progress->fetcher;

	if (fetcher->warned || qp->state != IBV_QPS_RTS || !emu_checks_rules(qp) ||
	    !ring_ops(qp)->has_new(qp) ||
	    !emu_doubt_persists(&fetcher->unrung, fetcher->fetched, now))
		return;
	fetcher->warned = true;
	emu_report(qp->object.context, qp, "no_doorbell",
		   "WQE %u: it is posted, but no doorbell has followed",
		   (uint16_t)fetcher->fetched);
}

void emu_fetch(struct emu_qp *qp, uint64_t now)
{
	struct emu_fetcher *fetcher = &qp->progress->fetcher;

	if (!qp->sq.count)
		return;
	if (!fetcher->rung)
		warn_if_unrung(qp, now);
	else if (ring_ops(qp)->fetch(qp, false, now))
		fetcher->rung = fetcher->named = false;
}

/* ---- Polling ---- */

static bool poll_mlx4_doorbell(struct emu_context *context)
{
	uint32_t *reg = (void *)(emu_page(context, EMU_MLX4_UAR_PAGE) + WQE_MLX4_UAR_SEND_DOORBELL);
	uint32_t value = __atomic_exchange_n(reg, 0, __ATOMIC_ACQUIRE);

	if (value)
		take_doorbell(context, &(struct emu_doorbell){ .bytes = (const uint8_t *)&value,
							       .length = sizeof(value) });
	return value;
}

static bool poll_halves(struct emu_context *context, uint8_t *reg)
{
	bool any = false;

	for (size_t half = 0; half < EMU_BLUEFLAME_REGISTER; half += HALF) {
		uint64_t value = __atomic_load_n((uint64_t *)(reg + half), __ATOMIC_RELAXED);

		if (!value)
			continue;
		any = true;
		value = __atomic_exchange_n((uint64_t *)(reg + half), 0, __ATOMIC_ACQUIRE);
		/* A 32-bit host writes it in two parts, so what we got may be half. */
		if (sizeof(long) == sizeof(value))
			take_doorbell(context,
				      &(struct emu_doorbell){ .bytes = (const uint8_t *)&value,
							      .length = sizeof(value) });
	}
	return any;
}

static bool poll_context(struct emu_context *context)
{
	bool any = false;

	if (context->model->family == WQE_MLX4) {
		any = poll_mlx4_doorbell(context);
		return poll_halves(context, emu_page(context, EMU_MLX4_BLUEFLAME_PAGE)) || any;
	}
	for (unsigned int i = 0; i < ARRAY_COUNT(context->register_users); i++) {
		unsigned int uar = i / EMU_MLX5_REGISTERS_PER_UAR;
		size_t offset = EMU_MLX5_FIRST_REGISTER +
				i % EMU_MLX5_REGISTERS_PER_UAR * EMU_BLUEFLAME_REGISTER;

		if (!context->register_users[i])
			continue;
		if (uar >= EMU_MLX5_UARS) {
			uar += EMU_MLX5_DYNAMIC_UAR_PAGES - EMU_MLX5_UARS;
			any |= poll_halves(context, emu_page(context, uar) + offset);
			continue;
		}
		any |= poll_halves(context, emu_page(context, EMU_MLX5_UAR_PAGES + uar) + offset);
		any |= poll_halves(context,
				   emu_page(context, EMU_MLX5_UNCACHED_UAR_PAGES + uar) + offset);
	}
	return any;
}

/* Each write replaces the last, so one that was seen stands for any number that were not. */
bool emu_poll_doorbells(void)
{
	struct emu_context *context;
	struct emu_qp *qp;
	bool any = false;

	emu_for_each(context, EMU_CONTEXT) {
		if (!poll_context(context))
			continue;
		any = true;
		emu_for_each(qp, EMU_QP)
			if (can_be_rung(qp, context) && !qp->progress->fetcher.hooked)
				qp->progress->fetcher.rung = true;
	}
	return any;
}

/* ---- The hook ---- */

/* An mlx5 WQE that wraps the ring is copied in two writes. */
static bool is_first_part(struct emu_context *context, const struct emu_doorbell *doorbell)
{
	const struct emu_qp *qp = emu_find(EMU_QP, named_qpn(doorbell), context);
	uint32_t blocks = doorbell->length / WQE_BLOCK;

	return blocks && context->model->family == WQE_MLX5 && can_be_rung(qp, context) &&
	       doorbell->length < wqe_get(doorbell->bytes, WQE_CTRL_DS) * WQE_UNIT &&
	       (wqe_get(doorbell->bytes, WQE_MLX5_CTRL_INDEX) + blocks) % qp->sq.count == 0;
}

static int take_write(struct emu_context *context, size_t offset, const void *data, size_t length)
{
	static __thread uint8_t copy[HALF];
	bool mlx4_doorbell = offset == WQE_MLX4_UAR_SEND_DOORBELL;
	size_t start = mlx4_doorbell ? 0 : offset % HALF;
	const struct emu_doorbell doorbell = { copy, start + length, true };

	if (offset == WQE_UAR_CQ_DOORBELL)
		return 0; /* the arm word in the doorbell record says the same */
	if (doorbell.length > HALF || start % WQE_BLOCK ||
	    (mlx4_doorbell ? length != sizeof(uint32_t) : length < sizeof(uint64_t))) {
		emu_report(context, NULL, "bad_register",
			   "no register takes %zu bytes at offset %#zx", length, offset);
		return -EINVAL;
	}
	memcpy(copy + start, data, length);
	if (!is_first_part(context, &doorbell))
		take_doorbell(context, &doorbell);
	return 0;
}

static int hook_write(void *file, void *reg, const void *data, size_t length)
{
	struct emu_context *context;
	int error = -EACCES;

	emu_lock();
	context = emu_file_context((int)(intptr_t)file);
	if (context) {
		error = take_write(context, (uintptr_t)reg % UAR_SIZE, data, length);
		emu_station_wake();
	}
	emu_unlock();
	return error;
}

/* Only the clock is ever read, and this way it is not a pass behind. */
static int hook_read(void *file, const void *reg, void *data, size_t length)
{
	struct emu_context *context;

	emu_lock();
	context = emu_file_context((int)(intptr_t)file);
	if (context)
		emu_clock_update(context);
	memcpy(data, reg, length);
	emu_unlock();
	return 0;
}

EMU_STAND_IN const struct wqe_mmio *wqe_verbs_mmio_hook(struct ibv_context *verbs)
{
	struct emu_context *context;

	emu_lock();
	context = emu_shared && emu_shared->mmio_hook ? emu_file_context(verbs->cmd_fd) : NULL;
	if (context)
		context->mmio = (struct wqe_mmio){ .write = hook_write,
						   .read = hook_read,
						   .context = (void *)(intptr_t)verbs->cmd_fd };
	emu_unlock();
	return context ? &context->mmio : NULL;
}
