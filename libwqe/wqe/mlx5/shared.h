/* SPDX-License-Identifier: MIT */
/*
 * An mlx5 send queue that many threads post to at once, on a CPU or in a CUDA kernel. Any thread
 * may make any of these calls at any time, but for init. They exist only inline, and <wqe/mlx5.h>
 * leaves them out, since they need atomic operations of 64 bits.
 */
#ifndef WQE_MLX5_SHARED_H
#define WQE_MLX5_SHARED_H

#include "../internal/mlx5/shared/post.h"
#include "cq.h"

/* Its members are private, and it is larger than its type: see wqe_mlx5_shared_size(). */
struct wqe_mlx5_shared;

/**
 * wqe_mlx5_shared_size() - the memory that a shared queue needs
 * @depth: of its ring.
 *
 * Return: the size in bytes.
 */
WQE_API size_t wqe_mlx5_shared_size(uint32_t depth)
{
	return sizeof(struct wqe_mlx5_shared) + (size_t)depth * sizeof(uint64_t);
}

/**
 * wqe_mlx5_shared_init() - set up a shared send queue on the caller's ring
 * @q: the caller's memory for the queue, aligned to 8.
 * @size: its bytes, at least wqe_mlx5_shared_size().
 * @sq: the ring's description, as for wqe_mlx5_sq_init(), of a QP that is not raw Ethernet. The
 *	ring and the record stay the caller's, and must outlive the queue. The register is copied,
 *	and nobody may use it for BlueFlame. `ids` and `max_wr` are not used.
 * @cq: the QP's send CQ, on which nothing else completes. It is copied: do not poll it again.
 * @options: or NULL for the defaults. Only its `proxy` must outlive the queue.
 *
 * It touches nothing but @q, which holds no pointer to itself. So the other memory may be a GPU's,
 * and @q may be copied there before its first use. The record must hold sq->index already, as a new
 * QP's does. To start afresh after a failure, reset the QP, empty the CQ, and call this again.
 *
 * Return: 0; WQE_ERR_NO_SPACE; WQE_ERR_UNSUPPORTED for a raw, IPoIB or signed QP, a compressed CQ,
 * or a ring in pages; WQE_ERR_INVALID unless there is either a record or WQE_SHARED_NO_RECORD; or
 * an error of wqe_mlx5_sq_init().
 */
WQE_API int wqe_mlx5_shared_init(struct wqe_mlx5_shared *q, size_t size,
				 const struct wqe_sq_attr *sq, const struct wqe_mlx5_cq *cq,
				 const struct wqe_shared_options *options)
{
	const struct wqe_shared_options defaults = WQE_ZEROED;
	struct wqe_sq_shape shape;
	int err;

	options = options ? options : &defaults;
	err = wqe_mlx5_shared_check_attr(sq, &cq->core, options);
	if (err)
		return err;
	if (size < wqe_mlx5_shared_size(sq->depth))
		return WQE_ERR_NO_SPACE;
	if ((uintptr_t)q % sizeof(uint64_t))
		return WQE_ERR_MISALIGNED;

	WQE_MEMSET(q, 0, wqe_mlx5_shared_size(sq->depth));
	q->collapsed = options->flags & WQE_SHARED_COLLAPSED_CQ;
	shape = wqe_mlx5_shape(sq->type);
	shape.kind.ops &= ((1U << WQE_USUAL_OPS) - 1) | WQE_OPS_STATELESS;
	/* The queue signals requests of its own accord, and needs their CQEs after an error too. */
	shape.mode_flags &= ~(uint32_t)WQE_FIRST_ERROR;
	/* Each block in flight may end in a CQE, and the CQ must not overflow. */
	shape.capacity = q->collapsed ? sq->depth : wqe_min(sq->depth, cq->core.mask + 1);
	/* So a signalled request always lies between a waiting one and the room that it needs. */
	shape.max_wqe_size = shape.capacity / 2 * WQE_BLOCK;
	q->signal_interval = wqe_max(shape.capacity / 4, 1);
	wqe_sq_setup(&q->core, sq, &shape);
	q->core.caps &= ~(uint32_t)WQE_CAP_CSUM;
	q->cq = cq->core;
	q->proxy = options->proxy;
	q->reserved = q->rung = q->done = sq->index;
	return wqe_mlx5_bell_init(&q->bell, sq);
}

/**
 * wqe_mlx5_shared_post() - check a request and write its WQE to a shared queue
 * @q: the shared queue.
 * @me: this thread's producer, which gets the request's ticket.
 * @wr: a SEND, WRITE, READ, atomic or NOP, as for wqe_mlx5_post(). Its id is not used.
 *
 * Each thread's requests run in the order in which it posted them. The adapter learns of this one
 * at the next doorbell, whoever rings it. The queue signals some requests unasked, to make room.
 *
 * If the queue is full, a producer that has a wait function waits. Should that give up, the queue
 * stops for all, since the request's place in the ring cannot be given back.
 *
 * On a GPU, all the lanes in me->lanes must call the same post, with the same wait function or
 * none. They reserve once, and their requests follow each other in the order of the lanes. A lane
 * whose request is refused does not stop the others.
 *
 * Return: 0; an error of wqe_mlx5_post(), which changes nothing; WQE_ERR_QUEUE_FULL only without a
 * wait function; WQE_ERR_GEOMETRY if the lanes together need over half of the queue; or, if the
 * queue is full and has stopped, an error of wqe_mlx5_shared_wait().
 */
WQE_API int wqe_mlx5_shared_post(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				 const struct wqe_wr *wr)
{
	struct wqe_message m;
	uint32_t size;
	const int err = wqe_mlx5_shared_read_request(&q->core, wr, &m, &size);

	return wqe_mlx5_shared_submit(q, me, &m, size, err);
}

/**
 * wqe_mlx5_shared_post_many() - post several requests in a row, with one reservation
 * @q: the shared queue.
 * @me: this thread's producer, with no lanes. It gets the last request's ticket.
 * @wrs: the requests, as for wqe_mlx5_shared_post(). They must not change during the call.
 * @count: how many they are.
 *
 * All are posted, with no other thread's between them, or none is. Threads that post so contend
 * less.
 *
 * Return: as wqe_mlx5_shared_post(), for the first request that is refused; WQE_ERR_GEOMETRY if
 * they need over half of the queue; WQE_ERR_INVALID if @me has lanes.
 */
WQE_API int wqe_mlx5_shared_post_many(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				      const struct wqe_wr *wrs, uint32_t count)
{
	struct wqe_mlx5_run run;
	uint32_t size, blocks = 0;
	uint64_t end;

	if (me->lanes || (count && !wrs))
		return WQE_ERR_INVALID;
	for (uint32_t i = 0; i < count && blocks <= q->core.capacity; i++) {
		const int err = wqe_mlx5_shared_size_request(&q->core, &wrs[i], &size);

		if (WQE_UNLIKELY(err))
			return err;
		blocks += wqe_mlx5_blocks(size);
	}
	if (!blocks)
		return 0;
	run = wqe_mlx5_shared_reserve_together(q, me, blocks);
	if (WQE_UNLIKELY(run.failure))
		return wqe_mlx5_tell_failure(me, run.failure);

	end = run.start;
	for (uint32_t i = 0; i < count; i++)
		end = wqe_mlx5_shared_put_request(q, &wrs[i], end);
	me->ticket = end;
	wqe_mlx5_shared_publish(q, me, run.start, end);
	return 0;
}

/**
 * wqe_mlx5_shared_send() - send a message to the peer
 * @q: the shared queue of an RC or UC QP.
 * @me: this thread's producer, which gets the request's ticket.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @flags: as for wqe_mlx5_send(), but not WQE_FIRST_ERROR.
 *
 * Return: as wqe_mlx5_shared_post().
 */
WQE_API int wqe_mlx5_shared_send(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				 struct wqe_payload payload, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND, &payload, 0, flags);

	return wqe_mlx5_shared_post_message(q, me, &m);
}

/**
 * wqe_mlx5_shared_write() - write to the peer's memory
 * @q: the shared queue of an RC or UC QP.
 * @me: this thread's producer, which gets the request's ticket.
 * @payload: the bytes to write, from wqe_buffer(), wqe_inline() or their kin.
 * @remote: where they go, from wqe_remote_at().
 * @flags: as for wqe_mlx5_send(), but not WQE_FIRST_ERROR.
 *
 * Return: as wqe_mlx5_shared_post().
 */
WQE_API int wqe_mlx5_shared_write(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				  struct wqe_payload payload, struct wqe_remote remote,
				  uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_WRITE, &payload, 0, flags);

	m.remote = &remote;
	return wqe_mlx5_shared_post_message(q, me, &m);
}

/**
 * wqe_mlx5_shared_read() - read from the peer's memory
 * @q: the shared queue of an RC QP.
 * @me: this thread's producer, which gets the request's ticket.
 * @payload: where the bytes go, from wqe_buffer() or wqe_gather().
 * @remote: where they are, from wqe_remote_at().
 * @flags: as for wqe_mlx5_send(), but not WQE_FIRST_ERROR.
 *
 * Return: as wqe_mlx5_shared_post().
 */
WQE_API int wqe_mlx5_shared_read(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				 struct wqe_payload payload, struct wqe_remote remote,
				 uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_READ, &payload, 0, flags);

	m.remote = &remote;
	return wqe_mlx5_shared_post_message(q, me, &m);
}

/**
 * wqe_mlx5_shared_cmp_swap() - compare and swap a word of the peer's
 * @q: the shared queue of an RC QP.
 * @me: this thread's producer, which gets the request's ticket.
 * @payload: one buffer of 8 bytes, that gets the word's old value.
 * @remote: the word, aligned to 8, from wqe_remote_at().
 * @compare: the value that the word must have.
 * @swap: its new value if it has.
 * @flags: as for wqe_mlx5_send(), but not WQE_FIRST_ERROR.
 *
 * Return: as wqe_mlx5_shared_post().
 */
WQE_API int wqe_mlx5_shared_cmp_swap(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				     struct wqe_payload payload, struct wqe_remote remote,
				     uint64_t compare, uint64_t swap, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_CMP_SWAP, &payload, 0, flags);
	const struct wqe_atomic operands = { compare, swap, 0, 0, 0, 0, 8 };

	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_shared_post_message(q, me, &m);
}

/**
 * wqe_mlx5_shared_fetch_add() - add to a word of the peer's
 * @q: the shared queue of an RC QP.
 * @me: this thread's producer, which gets the request's ticket.
 * @payload: one buffer of 8 bytes, that gets the word's old value.
 * @remote: the word, aligned to 8, from wqe_remote_at().
 * @add: what to add.
 * @flags: as for wqe_mlx5_send(), but not WQE_FIRST_ERROR.
 *
 * Return: as wqe_mlx5_shared_post().
 */
WQE_API int wqe_mlx5_shared_fetch_add(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				      struct wqe_payload payload, struct wqe_remote remote,
				      uint64_t add, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_FETCH_ADD, &payload, 0, flags);
	const struct wqe_atomic operands = { 0, 0, add, 0, 0, 0, 8 };

	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_shared_post_message(q, me, &m);
}

/**
 * wqe_mlx5_shared_doorbell() - tell the adapter of all requests that are ready
 * @q: the shared queue.
 *
 * Each producer rings after its last post, or waits; of a warp, one lane is enough. A request that
 * lies behind an unfinished one goes with the doorbell of that one's thread. A thread that finds
 * another ringing returns at once, and that one rings again.
 *
 * Return: 0, or WQE_ERR_REGISTER, which stops the queue.
 */
WQE_API int wqe_mlx5_shared_doorbell(struct wqe_mlx5_shared *q)
{
	return wqe_mlx5_shared_ring(q);
}

/**
 * wqe_mlx5_shared_wait() - wait until a request has completed, and all before it
 * @q: the shared queue.
 * @me: this thread's producer.
 * @ticket: any producer's `ticket` after it posted the request, with WQE_SIGNALED. An unsignalled
 *	request completes only with a later signalled one.
 *
 * It rings the doorbell, and polls the CQ as needed. The first failure stops the queue, and every
 * wait for that request or a later one gets the same error. With a collapsed CQ, so may the wait
 * for an earlier request that succeeded. If the queue has stopped for any reason but a CQE's error,
 * requests may still be in flight: reset the QP before their buffers are used again.
 *
 * Return: 0; WQE_ERR_PENDING if there is no wait function, or it gave up; WQE_ERR_INVALID for a
 * ticket that was never given out; or why the queue has stopped: WQE_ERR_FAILED with the cause in
 * @me, WQE_ERR_REGISTER, WQE_ERR_BAD_COMPLETION, or WQE_ERR_UNSUPPORTED for a CQE with payload.
 */
WQE_API int wqe_mlx5_shared_wait(struct wqe_mlx5_shared *q, struct wqe_producer *me,
				 uint64_t ticket)
{
	uint64_t failure;

	if (ticket > wqe_sync_load(&q->reserved))
		return WQE_ERR_INVALID;
	/* Also for a ticket that is complete: the caller may have posted more since. */
	wqe_mlx5_shared_ring(q);
	if (ticket <= wqe_sync_load(&q->done))
		return 0;
	failure = wqe_mlx5_shared_await(q, ticket, 0, me->wait, me->context);
	return failure ? wqe_mlx5_tell_failure(me, failure) : 0;
}

/**
 * wqe_mlx5_shared_drain() - wait until all that was posted before has completed
 * @q: the shared queue.
 * @me: this thread's producer, which gets the ticket of the signalled NOP that this posts.
 *
 * Call it before a buffer that requests may still use is cleared or freed, and before a kernel
 * ends.
 *
 * Return: 0, or an error of wqe_mlx5_shared_post() or wqe_mlx5_shared_wait().
 */
WQE_API int wqe_mlx5_shared_drain(struct wqe_mlx5_shared *q, struct wqe_producer *me)
{
	const struct wqe_payload none = wqe_gather(NULL, 0);
	const struct wqe_message m = wqe_message_start(WQE_OP_NOP, &none, 0, WQE_SIGNALED);
	const int err = wqe_mlx5_shared_submit(q, me, &m, WQE_UNIT, 0);

	return err ? err : wqe_mlx5_shared_wait(q, me, me->ticket);
}

#endif
