/* SPDX-License-Identifier: MIT */
/* Random operands for mlx5's own requests, most of which the library accepts. */
#ifndef TESTS_DECODE_OPERANDS_H
#define TESTS_DECODE_OPERANDS_H

#include <wqe/decode.h>

struct drawn_operands {
	struct wqe_operands operands;
	struct wqe_sge list[WQE_MAX_DS];
};

/* Fills *drawn. Returns the `extra` in it, which suits every such operation. */
const struct wqe_extra *draw_operands(struct drawn_operands *drawn, uint64_t *seed);

#endif
