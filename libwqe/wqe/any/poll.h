/* SPDX-License-Identifier: MIT */
/* Part of <wqe/wqe.h>: taking completions, and waiting for them. */
#ifndef WQE_ANY_POLL_H
#define WQE_ANY_POLL_H

#include "../internal/any/poll.h"

/**
 * wqe_any_poll_many() - take the completions that are ready, and finish their requests
 * @cq: an adopted CQ.
 * @done: the caller's array, filled from its start.
 * @most: its length.
 *
 * Each completion is treated as by wqe_any_poll(). One that matches no request keeps its place
 * among the others, with a `count` of 0, WQE_COMPLETION_OTHER and WQE_STATUS_GENERAL.
 *
 * Return: the number taken, which may be 0; WQE_ERR_NOT_ADOPTED; or an error of
 * wqe_mlx5_poll_many().
 */
WQE_HOST_API int wqe_any_poll_many(struct wqe_any_cq *cq, struct wqe_completion *done,
				   uint32_t most)
{
	const int count = WQE_ANY_CALL(cq, poll_many, done, most);
	bool held = false;

	for (int i = 0; i < count; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.*): the poll has filled in `count` of them */
		held |= done[i].payload != NULL;
		if (WQE_LIKELY(wqe_any_complete(cq, &done[i])))
			continue;
		done[i].flags |= WQE_COMPLETION_OTHER;
		done[i].status = WQE_STATUS_GENERAL;
	}
	if (held)
		wqe_mlx5_cq_release(&cq->mlx5);
	return count;
}

/**
 * wqe_any_poll() - take one completion, if there is one, and finish its request
 * @cq: an adopted CQ.
 * @done: the caller's object, which is filled in.
 *
 * It finds the completion's queue, frees the slots, and sets `id`. A send's completion also stands
 * for the unsignalled sends before it, `count` in all. The request may have failed: read `status`.
 *
 * A payload that came in the CQE is copied to the request's buffers, whose addresses must
 * therefore be this process's. The call changes the CQ's QPs and SRQs, so no other thread may be
 * posting to them.
 *
 * Return: 1; 0 if there is none; WQE_ERR_BAD_COMPLETION if the one taken matches no request, as
 * happens to a QP that was not adopted, whose number is then in `qpn`; or an error of
 * wqe_any_poll_many().
 */
WQE_HOST_API int wqe_any_poll(struct wqe_any_cq *cq, struct wqe_completion *done)
{
	const int count = wqe_any_poll_many(cq, done, 1);

	return count > 0 && !done->count ? (int)WQE_ERR_BAD_COMPLETION : count;
}

/**
 * wqe_any_poll_events() - poll a CQ whose QPs use keys with signatures
 * @cq: an adopted CQ.
 * @done: the caller's array, filled from its start.
 * @events: the caller's array, which gets one event for each completion.
 * @most: the length of both.
 *
 * As wqe_any_poll_many(), which cannot tell which key a signature error is of. A completion that
 * wqe_mlx5_poll_events() gives with WQE_COMPLETION_OTHER is left as it is. On mlx4 every event is
 * WQE_EVENT_NONE.
 *
 * Return: as wqe_any_poll_many().
 */
WQE_HOST_API int wqe_any_poll_events(struct wqe_any_cq *cq, struct wqe_completion *done,
				     struct wqe_event *events, uint32_t most)
{
	int count;

	if (cq->family != WQE_MLX5) {
		count = wqe_any_poll_many(cq, done, most);
		for (int i = 0; i < count; i++)
			WQE_MEMSET(&events[i], 0, sizeof(*events));
		return count;
	}
	count = wqe_mlx5_poll_events(&cq->mlx5, done, events, most);
	for (int i = 0; i < count; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.*): the poll has filled in `count` of them */
		if (done[i].flags & WQE_COMPLETION_OTHER || wqe_any_complete(cq, &done[i]))
			continue;
		done[i].flags |= WQE_COMPLETION_OTHER;
		done[i].status = WQE_STATUS_GENERAL;
	}
	return count;
}

/**
 * wqe_any_qp_of() - find the QP that a completion is for
 * @cq: the CQ that it was polled from.
 * @done: the completion.
 *
 * It takes about as many steps as the number of QPs on @cq has bits. Unlike `qpn`, it is right for
 * the receives of an mlx5 raw QP, which have their flow tag there.
 *
 * Return: the caller's object; NULL for a receive of an XRC SRQ, or a QP that is not adopted.
 */
WQE_HOST_API struct wqe_any_qp *wqe_any_qp_of(const struct wqe_any_cq *cq,
					      const struct wqe_completion *done)
{
	return wqe_any_find_qp(cq, done);
}

/**
 * wqe_any_id() - the id of one of the sends that a completion stands for
 * @qp: the QP that the completion is for.
 * @request: the completion's `first` for the oldest, `first` + 1 for the next, and so on.
 *
 * Ask before the next post to @qp.
 *
 * Return: the id; 0 if the QP keeps none.
 */
WQE_HOST_API uint64_t wqe_any_id(const struct wqe_any_qp *qp, uint32_t request)
{
	if (qp->sq.family == WQE_MLX4)
		return wqe_mlx4_sq_id(&qp->sq.mlx4, request);
	return qp->sq.family ? wqe_mlx5_sq_id(&qp->sq.mlx5, request) : 0;
}

/**
 * wqe_any_cq_arm() - ask for an event at the next completion
 * @cq: an adopted CQ that has a completion channel.
 * @solicited_only: only at the next solicited or failed one.
 *
 * It is for an event loop of your own; wqe_any_wait() needs no such call. Poll once more
 * afterwards, and then wait for the channel's file.
 *
 * Return: 0, WQE_ERR_NOT_ADOPTED or WQE_ERR_REGISTER.
 */
WQE_HOST_API int wqe_any_cq_arm(struct wqe_any_cq *cq, bool solicited_only)
{
	return WQE_ANY_CALL(cq, cq_arm, solicited_only);
}

/**
 * wqe_any_cq_event() - tell a CQ that its event has arrived
 * @dev: from wqe_any_open().
 * @verbs_cq: what ibv_get_cq_event() gave. Acknowledging the event stays the caller's task.
 *
 * Call it once for each event. The adapter ignores a CQ's next arming until then.
 *
 * Return: the caller's object for that CQ, or NULL if it is not adopted.
 */
WQE_HOST_API struct wqe_any_cq *wqe_any_cq_event(const struct wqe_any_device *dev,
						 const struct ibv_cq *verbs_cq)
{
	struct wqe_any_cq *cq = (struct wqe_any_cq *)wqe_any_adopted(dev, verbs_cq);

	if (cq)
		WQE_ANY_CALL_ALONE(cq, cq_event, (void)0);
	return cq;
}

/**
 * wqe_any_wait() - take one completion, sleeping until there is one
 * @cq: an adopted CQ that has a completion channel.
 * @done: the caller's object, which is filled in as by wqe_any_poll().
 * @timeout_ms: how long to sleep without an event; negative for no limit.
 *
 * It takes and acknowledges whatever events come on the channel. So CQs may share a channel only
 * if they are all adopted, and one thread waits for them with this call.
 *
 * Return: 1; 0 after the timeout; WQE_ERR_INVALID if the CQ has no channel; WQE_ERR_SYSTEM with
 * errno set, to EINTR after a signal; or an error of wqe_any_poll() or wqe_any_cq_arm().
 */
WQE_HOST_API int wqe_any_wait(struct wqe_any_cq *cq, struct wqe_completion *done, int timeout_ms)
{
	struct ibv_cq *woken = NULL;
	int result;

	if (cq->family && !cq->verbs->channel)
		return WQE_ERR_INVALID;
	while (!(result = wqe_any_poll(cq, done))) {
		result = wqe_any_cq_arm(cq, false);
		/* A completion that came just before the arming need not raise an event. */
		if (!result)
			result = wqe_any_poll(cq, done);
		if (result)
			break;
		result = wqe_any_take_event(cq->verbs->channel, timeout_ms, &woken);
		if (result <= 0)
			break;
		/* Its own event needs no look at the device, which another thread may be changing.
		 */
		if (woken == cq->verbs)
			WQE_ANY_CALL_ALONE(cq, cq_event, (void)0);
		else
			wqe_any_cq_event(cq->member.device, woken);
	}
	return result;
}

#endif
