/* SPDX-License-Identifier: MIT */
/*
 * mlx5's typed posts: a function for each operation. Each makes every check, and then either writes
 * the whole WQE or changes nothing. Ring the doorbell after one post or after many. XRC, TSO,
 * multi-packet sends and the requests that send nothing go through wqe_mlx5_post().
 */
#ifndef WQE_MLX5_TYPED_H
#define WQE_MLX5_TYPED_H

#include "../internal/mlx5/typed.h"
#include "sq.h"

/**
 * wqe_mlx5_send() - send a message to the peer
 * @sq: the send queue of an RC or UC QP.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The peer must have posted a receive for it.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_send(struct wqe_mlx5_sq *sq, struct wqe_payload payload, uint64_t id,
			  uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND, &payload, id, flags);

	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_send_imm() - send a message with an immediate
 * @sq: the send queue of an RC or UC QP.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @imm: 32 bits, in host order, that the peer's completion carries.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_send_imm(struct wqe_mlx5_sq *sq, struct wqe_payload payload, uint32_t imm,
			      uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND_IMM, &payload, id, flags);

	m.imm = imm;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_send_inv() - send a message that invalidates one of the peer's keys
 * @sq: the send queue of an RC QP.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @rkey: the key, which the peer can no longer be reached by once the message has arrived.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_send_inv(struct wqe_mlx5_sq *sq, struct wqe_payload payload, uint32_t rkey,
			      uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND_INV, &payload, id, flags);

	m.imm = rkey;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_write() - write to the peer's memory
 * @sq: the send queue of an RC or UC QP.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @remote: where the bytes go in the peer's memory, from wqe_remote_at().
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The peer gets no completion.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_write(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
			   struct wqe_remote remote, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_WRITE, &payload, id, flags);

	m.remote = &remote;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_write_imm() - write to the peer's memory, and tell it so
 * @sq: the send queue of an RC or UC QP.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @remote: where the bytes go in the peer's memory, from wqe_remote_at().
 * @imm: 32 bits, in host order, that the peer's completion carries.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * It uses up one of the peer's receives, but not that receive's buffers.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_write_imm(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
			       struct wqe_remote remote, uint32_t imm, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_WRITE_IMM, &payload, id, flags);

	m.remote = &remote;
	m.imm = imm;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_read() - read from the peer's memory
 * @sq: the send queue of an RC QP.
 * @payload: the buffers that get the bytes, from wqe_buffer() or wqe_gather(); at most 30.
 * @remote: where the bytes are in the peer's memory, from wqe_remote_at().
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_read(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
			  struct wqe_remote remote, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_READ, &payload, id, flags);

	m.remote = &remote;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_cmp_swap() - replace a word of the peer's if it has an expected value
 * @sq: the send queue of an RC QP.
 * @payload: one buffer of 8 bytes, from wqe_buffer(), that gets the word's old value.
 * @remote: the peer's word, aligned to 8 bytes, from wqe_remote_at().
 * @compare: the value that the word must have.
 * @swap: the value that it then gets.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The queue needs WQE_CAP_ATOMICS.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_cmp_swap(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
			      struct wqe_remote remote, uint64_t compare, uint64_t swap,
			      uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_CMP_SWAP, &payload, id, flags);
	const struct wqe_atomic operands = { compare, swap, 0, 0, 0, 0, 8 };

	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_fetch_add() - add to a word of the peer's
 * @sq: the send queue of an RC QP.
 * @payload: one buffer of 8 bytes, from wqe_buffer(), that gets the word's old value.
 * @remote: the peer's word, aligned to 8 bytes, from wqe_remote_at().
 * @add: what to add, modulo 2^64.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The queue needs WQE_CAP_ATOMICS.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_fetch_add(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
			       struct wqe_remote remote, uint64_t add, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_FETCH_ADD, &payload, id, flags);
	const struct wqe_atomic operands = { 0, 0, add, 0, 0, 0, 8 };

	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_masked_cmp_swap() - compare and swap some bits of a word of the peer's
 * @sq: the send queue of an RC QP.
 * @payload: one buffer of the word's size, that gets its old value.
 * @remote: the peer's word, aligned to its size.
 * @operands: compare, swap, both masks, and size, which is 8 or 4.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The queue needs WQE_CAP_MASKED_ATOMICS.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_masked_cmp_swap(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
				     struct wqe_remote remote, struct wqe_atomic operands,
				     uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_MASKED_CMP_SWAP, &payload, id, flags);

	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_masked_fetch_add() - add to the separate fields of a word of the peer's
 * @sq: the send queue of an RC QP.
 * @payload: one buffer of the word's size, that gets its old value.
 * @remote: the peer's word, aligned to its size.
 * @operands: add, boundary, and size, which is 8 or 4.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The queue needs WQE_CAP_MASKED_ATOMICS.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_masked_fetch_add(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
				      struct wqe_remote remote, struct wqe_atomic operands,
				      uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_MASKED_FETCH_ADD, &payload, id, flags);

	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_ud_send() - send a datagram
 * @sq: the send queue of a UD QP.
 * @to: the address vector, which is copied into the WQE; the QP number; and the Q_Key.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * It must fit the path's MTU.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_ud_send(struct wqe_mlx5_sq *sq, struct wqe_ud to, struct wqe_payload payload,
			     uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND, &payload, id, flags);

	wqe_message_to_ud(&m, &to);
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_ud_send_imm() - send a datagram with an immediate
 * @sq: the send queue of a UD QP.
 * @to: the address vector, which is copied into the WQE; the QP number; and the Q_Key.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @imm: 32 bits, in host order, that the peer's completion carries.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_ud_send_imm(struct wqe_mlx5_sq *sq, struct wqe_ud to,
				 struct wqe_payload payload, uint32_t imm, uint64_t id,
				 uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND_IMM, &payload, id, flags);

	wqe_message_to_ud(&m, &to);
	m.imm = imm;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_send_frame() - send an Ethernet frame
 * @sq: the send queue of a raw Ethernet QP.
 * @payload: the frame, without its FCS; usually from wqe_header_buffer().
 * @eth: the tag for WQE_VLAN, and a copy of the frame's first bytes if they are not inline; or
 *	NULL. It is read now and not kept.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SIGNALED, WQE_SOLICITED, WQE_FENCE, WQE_CSUM, WQE_VLAN and WQE_VLAN_8021AD, or 0.
 *
 * The adapter needs as many of the frame's first bytes in the WQE as the queue's inline_header.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_send_frame(struct wqe_mlx5_sq *sq, struct wqe_payload payload,
				const struct wqe_eth *eth, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND, &payload, id, flags);

	m.transport = WQE_TRANSPORT_RAW;
	m.eth = eth;
	return wqe_mlx5_post_message(sq, &m);
}

#endif
