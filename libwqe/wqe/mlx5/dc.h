/* SPDX-License-Identifier: MIT */
/* mlx5's typed posts for a DC initiator: those of typed.h, each with a target of its own. */
#ifndef WQE_MLX5_DC_H
#define WQE_MLX5_DC_H

#include "../internal/mlx5/typed.h"
#include "sq.h"

/**
 * wqe_mlx5_dc_send() - send a message to a DC target
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_dc_send(struct wqe_mlx5_sq *sq, struct wqe_dc to, struct wqe_payload payload,
			     uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND, &payload, id, flags);

	wqe_message_to_dc(&m, &to);
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_dc_send_imm() - send a message with an immediate to a DC target
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @imm: 32 bits, in host order, that the peer's completion carries.
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_dc_send_imm(struct wqe_mlx5_sq *sq, struct wqe_dc to,
				 struct wqe_payload payload, uint32_t imm, uint64_t id,
				 uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_SEND_IMM, &payload, id, flags);

	wqe_message_to_dc(&m, &to);
	m.imm = imm;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_dc_write() - write to a DC target's memory
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
 * @payload: the bytes to send, from wqe_buffer(), wqe_inline() or their kin.
 * @remote: where the bytes go in the peer's memory, from wqe_remote_at().
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * The peer gets no completion.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_dc_write(struct wqe_mlx5_sq *sq, struct wqe_dc to, struct wqe_payload payload,
			      struct wqe_remote remote, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_WRITE, &payload, id, flags);

	wqe_message_to_dc(&m, &to);
	m.remote = &remote;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_dc_write_imm() - write to a DC target's memory, and tell it so
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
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
WQE_API int wqe_mlx5_dc_write_imm(struct wqe_mlx5_sq *sq, struct wqe_dc to,
				  struct wqe_payload payload, struct wqe_remote remote,
				  uint32_t imm, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_WRITE_IMM, &payload, id, flags);

	wqe_message_to_dc(&m, &to);
	m.remote = &remote;
	m.imm = imm;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_dc_read() - read from a DC target's memory
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
 * @payload: the buffers that get the bytes, from wqe_buffer() or wqe_gather(); at most 30.
 * @remote: where the bytes are in the peer's memory, from wqe_remote_at().
 * @id: any value; the completion gives it back if the queue keeps ids.
 * @flags: WQE_SOLICITED, and the fences and ways to complete of enum wqe_flags; or 0.
 *
 * Return: as wqe_mlx5_post().
 */
WQE_API int wqe_mlx5_dc_read(struct wqe_mlx5_sq *sq, struct wqe_dc to, struct wqe_payload payload,
			     struct wqe_remote remote, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_READ, &payload, id, flags);

	wqe_message_to_dc(&m, &to);
	m.remote = &remote;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_dc_cmp_swap() - replace a word of a DC target's if it has an expected value
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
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
WQE_API int wqe_mlx5_dc_cmp_swap(struct wqe_mlx5_sq *sq, struct wqe_dc to,
				 struct wqe_payload payload, struct wqe_remote remote,
				 uint64_t compare, uint64_t swap, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_CMP_SWAP, &payload, id, flags);
	const struct wqe_atomic operands = { compare, swap, 0, 0, 0, 0, 8 };

	wqe_message_to_dc(&m, &to);
	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_post_message(sq, &m);
}

/**
 * wqe_mlx5_dc_fetch_add() - add to a word of a DC target's
 * @sq: the send queue of a DC initiator.
 * @to: the address vector, which is copied into the WQE; the target's key and number; a stream.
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
WQE_API int wqe_mlx5_dc_fetch_add(struct wqe_mlx5_sq *sq, struct wqe_dc to,
				  struct wqe_payload payload, struct wqe_remote remote,
				  uint64_t add, uint64_t id, uint32_t flags)
{
	struct wqe_message m = wqe_message_start(WQE_OP_FETCH_ADD, &payload, id, flags);
	const struct wqe_atomic operands = { 0, 0, add, 0, 0, 0, 8 };

	wqe_message_to_dc(&m, &to);
	m.remote = &remote;
	m.atomic = &operands;
	return wqe_mlx5_post_message(sq, &m);
}

#endif
