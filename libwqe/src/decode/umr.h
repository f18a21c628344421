/* SPDX-License-Identifier: MIT */
/* What an mlx5 UMR does, and what follows its context. */
#ifndef WQE_SRC_UMR_H
#define WQE_SRC_UMR_H

#include "cursor.h"

enum { UMR_CTRL_AT = WQE_UNIT, MKEY_AT = UMR_CTRL_AT + WQE_MLX5_UMR_CTRL_SIZE };

/* The adapter has one opcode for all of these. */
enum umr_kind {
	UMR_OTHER,
	UMR_LOCAL_INV,
	UMR_BIND,
	UMR_REGISTER,
	UMR_CONFIGURE,
	UMR_UPDATE,
	UMR_REVOKE,
};

enum umr_kind wqe_umr_kind(const struct wqe_cursor *cursor);

/* The enum wqe_update_flags that the mask and the checks of a UMR stand for. */
uint32_t wqe_update_flags(const struct wqe_cursor *cursor);

/* The layout of the current segment, which lies behind the context. */
enum layout wqe_next_in_umr(const struct wqe_cursor *cursor);

WQE_INLINE uint64_t umr_mask(const struct wqe_cursor *cursor)
{
	return get_at(cursor, UMR_CTRL_AT, WQE_MLX5_UMR_MASK);
}

WQE_INLINE uint32_t umr_flags(const struct wqe_cursor *cursor)
{
	return get_at(cursor, UMR_CTRL_AT, WQE_MLX5_UMR_FLAGS);
}

WQE_INLINE uint32_t list_size(const struct wqe_cursor *cursor)
{
	return WQE_UNIT * get_at(cursor, UMR_CTRL_AT, WQE_MLX5_UMR_LIST_UNITS);
}

/* Of a UMR that configures a key. */
WQE_INLINE uint32_t bsfs_size(const struct wqe_cursor *cursor)
{
	return WQE_UNIT * get_at(cursor, UMR_CTRL_AT, WQE_MLX5_UMR_BSF_UNITS);
}

#define BLOCK_SIZE_CASE(size, code) \
	case code:                  \
		return size;

/* 0 for a code that no request can give. */
WQE_INLINE uint32_t block_size_of(uint32_t code)
{
	switch (code) {
		WQE_MLX5_BLOCK_SIZES(BLOCK_SIZE_CASE)
	default:
		return 0;
	}
}

/* The enum wqe_access of the context, whether or not the mask applies them. */
WQE_INLINE uint32_t mkey_rights(const struct wqe_cursor *cursor)
{
	return (get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_ATOMIC) ? WQE_ACCESS_ATOMIC : 0) |
	       (get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_REMOTE_WRITE) ? WQE_ACCESS_REMOTE_WRITE : 0) |
	       (get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_REMOTE_READ) ? WQE_ACCESS_REMOTE_READ : 0) |
	       (get_at(cursor, MKEY_AT, WQE_MLX5_MKEY_LOCAL_WRITE) ? WQE_ACCESS_LOCAL_WRITE : 0);
}

#endif
