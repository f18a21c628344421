/* SPDX-License-Identifier: MIT */
/* The parts of the decoder that have files of their own. Each reads the current segment. */
#ifndef WQE_SRC_PARTS_H
#define WQE_SRC_PARTS_H

#include "walk.h"

struct decoder {
	struct wqe_cursor cursor;
	struct wqe_decoded *out;
	struct wqe_operands *operands; /* NULL for wqe_decode() */
	uint32_t copied;	       /* bytes of out->data in use */
	bool malformed;
	bool inexpressible;
};

WQE_INLINE struct wqe_sge get_klm(const struct wqe_cursor *cursor)
{
	return (struct wqe_sge){
		.addr = get(cursor, WQE_DATA_ADDR),
		.length = get(cursor, WQE_DATA_HEADER),
		.lkey = get(cursor, WQE_DATA_LKEY),
	};
}

WQE_INLINE void copy_field(void *to, const uint8_t *bytes, uint32_t field)
{
	WQE_MEMCPY(to, bytes + WQE_FIELD_OFFSET(field), WQE_FIELD_SIZE(field));
}

void wqe_decode_inline(struct decoder *decoder);
void wqe_decode_pointer(struct decoder *decoder);
void wqe_decode_tso(struct decoder *decoder, uint32_t mss_field);
void wqe_decode_eth(struct decoder *decoder);

void wqe_decode_datagram(struct wqe_decoded *out, const struct wqe_cursor *cursor);

/* Bind, local invalidate and registration, and their translations. */
void wqe_decode_memory(struct wqe_decoded *out, const struct wqe_cursor *cursor);

/* mlx5: the waits, SEND_ENABLE, DUMP, copy, SET_PSV and operations on tags. */
void wqe_decode_local(struct decoder *decoder);

/* mlx5: configuring, updating and revoking a key. The second is for after the walk. */
void wqe_decode_key(struct decoder *decoder);
void wqe_finish_key(struct decoder *decoder);

/* After the walk: moves the packet headers of an MLX QP from the inline data to out->mlx. */
int wqe_decode_mlx(struct wqe_decoded *out, const struct wqe_cursor *cursor);

#endif
