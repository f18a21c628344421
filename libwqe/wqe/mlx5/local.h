/* SPDX-License-Identifier: MIT */
/*
 * The segments of mlx5's requests that send nothing, but for those of UMR. Each setter writes all
 * that follows the control segment, and checks nothing. A DUMP needs only wqe_set_data().
 */
#ifndef WQE_MLX5_LOCAL_H
#define WQE_MLX5_LOCAL_H

#include "../internal/mlx5/bsf.h"

/**
 * wqe_mlx5_set_point() - write the segment that names a point in another queue
 * @cursor: where the segment goes. It moves past what is written.
 * @op: WQE_OP_WAIT or WQE_OP_SEND_ENABLE, whose indexes wrap at 2^24 and at 2^16.
 * @point: the queue and the index.
 *
 * The control segment holds DS 2.
 */
WQE_API void wqe_mlx5_set_point(struct wqe_mlx5_cursor *cursor, enum wqe_op op,
				const struct wqe_point *point)
{
	const uint64_t mask = op == WQE_OP_WAIT ? WQE_FIELD_MAX(WQE_MLX5_QUEUE_CQE_INDEX) :
						  WQE_FIELD_MAX(WQE_MLX5_QUEUE_PRODUCER);
	uint64_t seg[2] = { 0, 0 };

	wqe_put(seg, WQE_MLX5_QUEUE_INDEX, point->index & mask);
	wqe_put(seg, WQE_MLX5_QUEUE_NUMBER, point->number);
	wqe_mlx5_append_units(cursor, seg, 1);
}

/**
 * wqe_mlx5_set_time() - write the segment of a wait on time
 * @cursor: where the segment goes. It moves past what is written.
 * @time: when the queue goes on.
 *
 * The control segment holds WQE_MLX5_OPMOD_WAIT_TIME, and DS 3.
 */
WQE_API void wqe_mlx5_set_time(struct wqe_mlx5_cursor *cursor, const struct wqe_time *time)
{
	uint64_t seg[4] = { 0, 0, 0, 0 };

	wqe_put(seg, WQE_MLX5_WAIT_CONDITION, WQE_MLX5_WAIT_CYCLIC_LESS);
	wqe_put(seg, WQE_MLX5_WAIT_VALUE, time->value);
	wqe_put(seg, WQE_MLX5_WAIT_MASK, time->mask);
	wqe_mlx5_append_units(cursor, seg, 2);
}

/**
 * wqe_mlx5_set_copy() - write the segments of a DMA copy
 * @cursor: where the segment goes. It moves past what is written.
 * @source: the bytes to copy: from 1 up to 2 GiB.
 * @copy: where they go, and the adapter's scratch buffer.
 *
 * The control segment holds WQE_MLX5_OPMOD_COPY, and DS 4.
 */
WQE_API void wqe_mlx5_set_copy(struct wqe_mlx5_cursor *cursor, const struct wqe_sge *source,
			       const struct wqe_copy *copy)
{
	/* 2 GiB is written as 0. */
	const uint32_t count = source->length & (uint32_t)WQE_FIELD_MAX(WQE_DATA_BYTE_COUNT);
	const struct wqe_sge from = { source->addr, count, source->lkey },
			     to = { copy->addr, count, copy->lkey };
	uint64_t scratch[2] = { 0, 0 };

	wqe_put(scratch, WQE_MLX5_COPY_SCRATCH_LKEY, copy->scratch_lkey);
	wqe_put(scratch, WQE_MLX5_COPY_SCRATCH_ADDR, copy->scratch_addr);
	wqe_mlx5_append_units(cursor, scratch, 1);
	wqe_set_data(wqe_mlx5_next(cursor), &from);
	wqe_set_data(wqe_mlx5_next(cursor), &to);
}

/**
 * wqe_mlx5_psv_of() - the running signature that one side of a key starts with
 * @side: a side that has a guard.
 *
 * Return: the operand of the WQE_OP_SET_PSV that must follow the key's configuration.
 */
WQE_API struct wqe_psv wqe_mlx5_psv_of(const struct wqe_side *side)
{
	const uint64_t seed = side->flags & WQE_SIDE_SEED_ONES ? ~0ULL : 0;
	struct wqe_psv psv = { side->psv, 0 };
	uint64_t seg[2] = { 0, 0 };

	if (wqe_is_t10dif(side)) {
		wqe_put(seg, WQE_MLX5_PSV_GUARD, (uint16_t)seed);
		wqe_put(seg, WQE_MLX5_PSV_APP_TAG, side->app_tag);
		wqe_put(seg, WQE_MLX5_PSV_REF_TAG, side->ref_tag);
	} else if (side->guard == WQE_GUARD_CRC64_XP10) {
		wqe_put(seg, WQE_MLX5_PSV_VALUE, seed);
	} else {
		wqe_put(seg, WQE_MLX5_PSV_CRC32, (uint32_t)seed);
	}
	psv.value = seg[1];
	return psv;
}

/**
 * wqe_mlx5_set_psv() - write the segment that starts a running signature
 * @cursor: where the segment goes. It moves past what is written.
 * @psv: which one, and its value.
 *
 * The control segment holds DS 2.
 */
WQE_API void wqe_mlx5_set_psv(struct wqe_mlx5_cursor *cursor, const struct wqe_psv *psv)
{
	uint64_t seg[2] = { 0, 0 };

	wqe_put(seg, WQE_MLX5_PSV_NUMBER, psv->number);
	wqe_put(seg, WQE_MLX5_PSV_VALUE, psv->value);
	wqe_mlx5_append_units(cursor, seg, 1);
}

/**
 * wqe_mlx5_set_tag() - write the segments of an operation on a list of tags
 * @cursor: where the segment goes. It moves past what is written.
 * @op: WQE_OP_TAG_ADD, WQE_OP_TAG_REMOVE or WQE_OP_TAG_SYNC.
 * @tag: its operands.
 * @buffer: for an add, where the message goes; NULL or empty if it has no bytes.
 * @signaled: whether it is to complete with a CQE.
 *
 * The control segment holds no flags, and DS 3; DS 4 for an add.
 */
WQE_API void wqe_mlx5_set_tag(struct wqe_mlx5_cursor *cursor, enum wqe_op op,
			      const struct wqe_tag *tag, const struct wqe_sge *buffer,
			      bool signaled)
{
	const bool is_add = op == WQE_OP_TAG_ADD;
	uint64_t seg[4] = { 0, 0, 0, 0 };

	wqe_put(seg, WQE_MLX5_TAG_SIGNALED, signaled);
	if (tag->has_handled) {
		wqe_put(seg, WQE_MLX5_TAG_HAS_HANDLED, 1);
		wqe_put(seg, WQE_MLX5_TAG_HANDLED, (uint16_t)tag->handled);
	}
	if (op != WQE_OP_TAG_SYNC) {
		wqe_put(seg, WQE_MLX5_TAG_OPCODE, is_add ? WQE_MLX5_TAG_ADD : WQE_MLX5_TAG_REMOVE);
		wqe_put(seg, WQE_MLX5_TAG_ENTRY, tag->entry);
	}
	if (is_add) {
		wqe_put(seg, WQE_MLX5_TAG_TAG, tag->tag);
		wqe_put(seg, WQE_MLX5_TAG_MASK, tag->mask);
	}
	wqe_mlx5_append_units(cursor, seg, 2);
	if (is_add && buffer && buffer->length)
		wqe_set_data(wqe_mlx5_next(cursor), buffer);
	else if (is_add)
		wqe_set_end_of_list(wqe_mlx5_next(cursor));
}

#endif
