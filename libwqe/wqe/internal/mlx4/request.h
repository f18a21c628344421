/* SPDX-License-Identifier: MIT */
/*
 * From a struct wqe_wr to the mlx4 encoder for its shape. There is no encoding here: each function
 * only tells the compiler something about the request, so that the encoder's other branches fold.
 */
#ifndef WQE_INTERNAL_MLX4_REQUEST_H
#define WQE_INTERNAL_MLX4_REQUEST_H

#include "local.h"
#include "mlx.h"
#include "typed.h"

WQE_INLINE int wqe_mlx4_encode_request(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr,
				       struct wqe_message *m)
{
	const int err = wqe_check_request(wr, m);

	return WQE_UNLIKELY(err) ? err : wqe_mlx4_check_and_encode(sq, m);
}

/* Posts the request if it is a usual one of this shape; otherwise changes nothing. */
WQE_INLINE bool wqe_mlx4_post_usual(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr,
				    struct wqe_message m)
{
	m.usual = true;
	return WQE_LIKELY(!wqe_mlx4_encode_request(sq, wr, &m));
}

/* Posts any request at all, or says what is wrong with it. */
WQE_COLD int wqe_mlx4_post_any(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr)
{
	struct wqe_message m;
	int err;

	if (!wqe_op_sends(wr->op))
		return wqe_mlx4_post_local(sq, wr);
	err = wqe_read_request(&sq->core, wr, &m);
	if (err)
		return err;

	if (m.op == WQE_OP_TSO)
		return wqe_mlx4_post_tso(sq, &m, &wr->tso);
	return m.transport == WQE_TRANSPORT_MLX ? wqe_mlx4_post_mlx(sq, wr, &m) :
						  wqe_mlx4_encode_message(sq, &m);
}

/* A SEND, WRITE, READ or atomic, all inline, so that the request need never be in memory. */
WQE_INLINE int wqe_mlx4_post_as(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr, enum wqe_op op,
				enum wqe_transport transport)
{
	struct wqe_message m = wqe_message_of(wr, op, transport);

	if (wqe_mlx4_post_usual(sq, wr, m))
		return 0;
	/* A request for SRQ 0 looks like one for a connected QP. */
	if (transport == WQE_TRANSPORT_CONNECTED && sq->core.transport == WQE_TRANSPORT_XRC)
		m.transport = WQE_TRANSPORT_XRC;
	return wqe_refusal(&sq->core, op, wqe_mlx4_encode_request(sq, wr, &m));
}

/* A request that the compiler can see: all but the transport that it names fold away. */
WQE_INLINE int wqe_mlx4_post_literal(struct wqe_mlx4_sq *sq, const struct wqe_wr *wr)
{
	const enum wqe_op op = wr->op;

	if (!wqe_is_message(op) || wr->mlx)
		return wqe_mlx4_post_any(sq, wr);
	if (wr->ud.av)
		return wqe_mlx4_post_as(sq, wr, op, WQE_TRANSPORT_UD);
	if (op == WQE_OP_SEND && sq->core.transport == WQE_TRANSPORT_RAW)
		return wqe_mlx4_post_as(sq, wr, WQE_OP_SEND, WQE_TRANSPORT_RAW);
	return wqe_mlx4_post_as(sq, wr, op, wr->srqn ? WQE_TRANSPORT_XRC : WQE_TRANSPORT_CONNECTED);
}

#endif
