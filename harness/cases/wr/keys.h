/* SPDX-License-Identifier: MIT */
/* The keys of the "wr" object, stated once for read.c and write.c. */
#ifndef CASES_WR_KEYS_H
#define CASES_WR_KEYS_H

#include "cases/request.h"
#include "util/member.h"

/* In JSON an SRQ has an opcode of its own, and inline data a flag. */
enum { CASE_OP_SRQ_RECV = WQE_OP_COUNT };
enum { CASE_INLINE = 1 << 30 };

/* The frames that "order" can place: one for each bit of wqe_extra.inline_frames. */
enum { CASE_MAX_ORDER = 64 };

/* The use to pass to members_write() with wr_numbers. */
#define OP(name) (1U << WQE_OP_##name)
#define ON_XRC (1U << 31)

/* A row whose key is its member's name. */
#define OF(type, name, ...) MEMBER(#name, struct type, name, __VA_ARGS__)

extern const struct name wr_flags[], wr_access[], wr_translations[], wr_parser_flags[];

/* Members of struct wqe_wr. */
extern const struct member wr_numbers[], ud_numbers[], dc_numbers[], tso_numbers[];

/* Members of struct wqe_sge, wqe_bind, wqe_reg, wqe_mlx and wqe_parser. */
extern const struct member sge_numbers[], bind_numbers[], reg_numbers[], mlx_numbers[],
	parser_numbers[];

#endif
