// SPDX-License-Identifier: MIT
/* The operands of mlx5's requests that send nothing, but for those of UMR. */
#include "parts.h"

static void decode_time(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_time *time = &decoder->operands->extra.time;

	time->value = get(cursor, WQE_MLX5_WAIT_VALUE);
	time->mask = get(cursor, WQE_MLX5_WAIT_MASK);
	if (get(cursor, WQE_MLX5_WAIT_CONDITION) != WQE_MLX5_WAIT_CYCLIC_LESS || !time->mask ||
	    time->mask & (time->mask + 1))
		decoder->inexpressible = true;
}

static void decode_tag(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_tag *tag = &decoder->operands->extra.tag;
	struct wqe_wr *wr = &decoder->out->wr;

	/* Its control segment has no flags, but for the fence that a queue adds behind a UMR. */
	decoder->inexpressible |= (wr->flags & ~(uint32_t)WQE_FENCE_SMALL) != 0;
	wr->flags = get(cursor, WQE_MLX5_TAG_SIGNALED) ? WQE_SIGNALED : 0;
	tag->has_handled = get(cursor, WQE_MLX5_TAG_HAS_HANDLED);
	if (tag->has_handled)
		tag->handled = get(cursor, WQE_MLX5_TAG_HANDLED);
	if (wr->op != WQE_OP_TAG_SYNC)
		tag->entry = get(cursor, WQE_MLX5_TAG_ENTRY);
	if (wr->op == WQE_OP_TAG_ADD) {
		tag->tag = get(cursor, WQE_MLX5_TAG_TAG);
		tag->mask = get(cursor, WQE_MLX5_TAG_MASK);
	}
}

/* The request's one gather entry. Only a copy can ask for the 2 GiB that a count of 0 means. */
static void decode_entry(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_decoded *out = decoder->out;
	struct wqe_sge entry = get_klm(cursor);

	decoder->inexpressible |=
		get(cursor, WQE_DATA_INLINE) || (!entry.length && out->wr.op != WQE_OP_COPY);
	entry.length = entry.length ? entry.length : TWO_GIB;
	out->list.sg[0] = entry;
	out->wr.sg = out->list.sg;
	out->wr.num_sge = 1;
}

static void decode_target(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_copy *copy = &decoder->operands->extra.copy;
	const uint32_t source = cursor->segment.offset - WQE_UNIT;

	copy->addr = get(cursor, WQE_DATA_ADDR);
	copy->lkey = get(cursor, WQE_DATA_LKEY);
	if (get(cursor, WQE_DATA_HEADER) != get_at(cursor, source, WQE_DATA_HEADER))
		decoder->inexpressible = true;
}

void wqe_decode_local(struct decoder *decoder)
{
	const struct wqe_cursor *cursor = &decoder->cursor;
	struct wqe_extra *extra = &decoder->operands->extra;

	switch (cursor->layout) {
	case LAYOUT_MLX5_WAIT_CQ:
		extra->point.number = get(cursor, WQE_MLX5_QUEUE_NUMBER);
		extra->point.index = get(cursor, WQE_MLX5_QUEUE_CQE_INDEX);
		break;
	case LAYOUT_MLX5_SEND_ENABLE:
		extra->point.number = get(cursor, WQE_MLX5_QUEUE_NUMBER);
		extra->point.index = get(cursor, WQE_MLX5_QUEUE_PRODUCER);
		break;
	case LAYOUT_MLX5_WAIT_TIME:
		decode_time(decoder);
		break;
	case LAYOUT_MLX5_PSV:
		extra->psv.number = get(cursor, WQE_MLX5_PSV_NUMBER);
		extra->psv.value = get(cursor, WQE_MLX5_PSV_VALUE);
		break;
	case LAYOUT_MLX5_COPY:
		extra->copy.scratch_lkey = get(cursor, WQE_MLX5_COPY_SCRATCH_LKEY);
		extra->copy.scratch_addr = get(cursor, WQE_MLX5_COPY_SCRATCH_ADDR);
		decoder->inexpressible |= get(cursor, WQE_MLX5_COPY_CONTROL) ||
					  extra->copy.scratch_addr % WQE_MLX5_SCRATCH_SIZE;
		break;
	case LAYOUT_MLX5_TARGET:
		decode_target(decoder);
		break;
	case LAYOUT_MLX5_TAG:
		decode_tag(decoder);
		break;
	case LAYOUT_MLX5_SOURCE:
	case LAYOUT_MLX5_TAG_BUFFER:
		decode_entry(decoder);
		break;
	case LAYOUT_END_OF_LIST:
		break;
	default:
		decoder->inexpressible = true;
		break;
	}
}
