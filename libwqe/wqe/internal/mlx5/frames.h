/* SPDX-License-Identifier: MIT */
/*
 * A burst of Ethernet frames on mlx5. Start reading at wqe_mlx5_post_burst_frames(), at the end.
 *
 * Most frames are plain: they stay in their buffers, ask for checksums at most, and ask for the
 * same as the frame before. A row of those needs two comparisons a frame. It becomes a multi-packet
 * WQE where the queue has them, and otherwise a run of SENDs of one block each.
 */
#ifndef WQE_INTERNAL_MLX5_FRAMES_H
#define WQE_INTERNAL_MLX5_FRAMES_H

#include "../send/frames.h"
#include "../vector.h"
#include "setup.h"
#include "typed.h"

/* How many of `most` frames, which is not 0, are plain from the first on. */
WQE_INLINE uint32_t wqe_mlx5_plain_frames(const struct wqe_mlx5_sq *sq,
					  const struct wqe_frames *burst,
					  const struct wqe_frame *frames, uint32_t most,
					  uint32_t header_length)
{
	return WQE_UNLIKELY(frames->flags & ~sq->plain_frame_flags) ?
		       0 :
		       wqe_like_frames(&sq->core, burst, frames, most, header_length);
}

/* When a WQE completes, as its control segment says it. `flags` are a burst's. */
WQE_INLINE uint32_t wqe_mlx5_frames_completion(const struct wqe_mlx5_sq *sq, uint32_t flags)
{
	return (flags | sq->core.signal) & WQE_SIGNALED ? (uint32_t)WQE_SIGNALED : flags;
}

/* ---- A WQE for each frame ---- */

/* What the WQEs of a run have in common, and the next one's place. */
struct wqe_mlx5_frame_run {
	uint8_t *wqe;
	uint64_t ctrl[2];
	struct wqe_mlx5_eth eth;
};

WQE_INLINE void wqe_mlx5_put_run_frame(struct wqe_mlx5_frame_run *run,
				       const struct wqe_frame *frame)
{
	const uint32_t skip = run->eth.header_length;
	const struct wqe_sge rest = { frame->sge.addr + skip, frame->sge.length - skip,
				      frame->sge.lkey };
	struct wqe_mlx5_cursor cursor = wqe_mlx5_flat(run->wqe, 0);
	uint64_t step = 0;

	run->eth.header = frame->data;
	wqe_store_unit(wqe_mlx5_next(&cursor), run->ctrl);
	wqe_mlx5_set_eth(&cursor, &run->eth);
	wqe_set_data(wqe_mlx5_next(&cursor), &rest);
	/* The index cannot carry into the opcode modifier, since a run ends with the ring. */
	wqe_put(&step, WQE_MLX5_CTRL_INDEX, 1);
	run->ctrl[0] += step;
	run->wqe += WQE_BLOCK;
}

/* Posts the plain frames from `first` on that have room in a row. Returns how many they are. */
WQE_INLINE uint32_t wqe_mlx5_post_frame_run_with(struct wqe_mlx5_sq *sq,
						 const struct wqe_frames *burst, uint32_t first,
						 uint32_t header_length)
{
	struct wqe_sq *core = &sq->core;
	const struct wqe_frame *frames = burst->frames + first;
	const uint32_t head = core->head, most = wqe_min(burst->count - first, core->limit - head);
	const uint32_t count =
		most ? wqe_mlx5_plain_frames(sq, burst, frames, most, header_length) : 0;
	const uint64_t first_id = burst->first_id + first;
	struct wqe_mlx5_frame_run run = WQE_ZEROED;

	if (!count)
		return 0;
	run.wqe = wqe_mlx5_head_block(sq);
	run.eth.flags = frames->flags & WQE_CSUM_FLAGS;
	run.eth.header_length = header_length;
	run.ctrl[0] = sq->qpn_bits;
	wqe_put(run.ctrl, WQE_MLX5_CTRL_INDEX, (uint16_t)head);
	wqe_put(run.ctrl, WQE_MLX5_CTRL_OPCODE, WQE_OPCODE_SEND);
	wqe_put(run.ctrl, WQE_CTRL_DS, 2 + wqe_mlx5_eth_size(&run.eth) / WQE_UNIT);
	wqe_put(run.ctrl, WQE_MLX5_CTRL_FM_CE_SE, wqe_mlx5_frames_completion(sq, burst->flags));
	core->head = head + count;
	sq->last = run.wqe + (size_t)(count - 1) * WQE_BLOCK;
	if (WQE_LIKELY(core->ids)) {
		uint64_t *ids = core->ids + ((head - core->skipped) & core->mask);

		WQE_FOR_EACH(i, count, ids[i] = first_id + i);
	}
	WQE_FOR_EACH(i, count, wqe_mlx5_put_run_frame(&run, &frames[i]));
	return count;
}

WQE_OUTLINE uint32_t wqe_mlx5_post_frame_run(struct wqe_mlx5_sq *sq, const struct wqe_frames *burst,
					     uint32_t first)
{
	if (sq->core.head == sq->core.limit)
		wqe_mlx5_set_limit(sq);
	/* Most cards want either no header or 18 bytes of it, and both fit one block. */
	if (sq->inline_header == WQE_MLX5_L2_HEADER_SIZE)
		return wqe_mlx5_post_frame_run_with(sq, burst, first, WQE_MLX5_L2_HEADER_SIZE);
	return sq->inline_header ? 0 : wqe_mlx5_post_frame_run_with(sq, burst, first, 0);
}

/* Posts any frame at all, or says what is wrong with it. */
WQE_OUTLINE int wqe_mlx5_post_burst_frame(struct wqe_mlx5_sq *sq, const struct wqe_frames *burst,
					  uint32_t i)
{
	struct wqe_frame_operands operands;
	struct wqe_message m = wqe_frame_message(burst, i, &operands);

	return wqe_mlx5_post_message(sq, &m);
}

/* ---- Many frames in one WQE ---- */

/* The frames that a multi-packet WQE takes. */
struct wqe_mlx5_multi {
	uint32_t count;
	uint32_t plain; /* so many of them, from the first on, are known to be plain */
	uint32_t size;	/* of their segments, in bytes */
};

WQE_INLINE struct wqe_mlx5_multi wqe_mlx5_plain_multi(uint32_t count)
{
	const struct wqe_mlx5_multi multi = { count, count, count * WQE_UNIT };

	return multi;
}

/* The bytes of a frame's segment; 0 if it is faulty, or needs a WQE of its own. */
WQE_INLINE uint32_t wqe_mlx5_multi_frame_size(const struct wqe_mlx5_sq *sq,
					      const struct wqe_frames *burst,
					      const struct wqe_frame *frame)
{
	const uint32_t flags = frame->flags, length = frame->sge.length;

	if (WQE_UNLIKELY(length < WQE_ETH_HEADER_SIZE) ||
	    WQE_UNLIKELY(length > sq->core.longest[WQE_TRANSPORT_RAW][WQE_OP_SEND]))
		return 0;
	if (WQE_UNLIKELY(flags & ~sq->plain_frame_flags) &&
	    (flags & ~(uint32_t)WQE_FRAME_FLAGS || (flags & WQE_VLAN_FLAGS) == WQE_VLAN_8021AD ||
	     wqe_mlx5_check_offloads(sq, WQE_OP_SEND, flags,
				     flags & WQE_EXTRA_FLAGS ? frame->extra : NULL, length)))
		return 0;
	if (wqe_frame_is_inline(burst, frame))
		return wqe_mlx5_inline_size(wqe_mlx5_eth_inlined(length, flags));
	/* The adapter could only give a tag to every frame of the WQE or to none. */
	return flags & WQE_VLAN ? 0 : (uint32_t)WQE_UNIT;
}

/* The Ethernet segment that a sound frame asks for. */
WQE_INLINE void wqe_mlx5_multi_eth(uint64_t words[2], const struct wqe_frame *frame)
{
	words[0] = words[1] = 0;
	wqe_mlx5_put_offloads(words, frame->flags,
			      frame->flags & WQE_EXTRA_FLAGS ? frame->extra : NULL);
}

WQE_INLINE bool wqe_mlx5_same_offloads(const struct wqe_frame *a, const struct wqe_frame *b)
{
	uint64_t of_a[2], of_b[2];

	if (WQE_LIKELY(a->flags == b->flags && !(a->flags & WQE_EXTRA_FLAGS)))
		return true;
	wqe_mlx5_multi_eth(of_a, a);
	wqe_mlx5_multi_eth(of_b, b);
	return of_a[0] == of_b[0] && of_a[1] == of_b[1];
}

/* Adds the frames that can share the WQE, up to `most` in all and in `room` bytes. */
WQE_INLINE void wqe_mlx5_extend_multi(const struct wqe_mlx5_sq *sq, const struct wqe_frames *burst,
				      const struct wqe_frame *frames, struct wqe_mlx5_multi *multi,
				      uint32_t most, uint32_t room)
{
	for (; multi->count < most; multi->count++) {
		const uint32_t size = wqe_mlx5_multi_frame_size(sq, burst, &frames[multi->count]);

		if (!size || size > room - multi->size ||
		    !wqe_mlx5_same_offloads(frames, &frames[multi->count]))
			return;
		multi->size += size;
	}
}

/* The segments of frames that wqe_mlx5_extend_multi() has added. */
WQE_OUTLINE void wqe_mlx5_put_multi(uint8_t *to, const struct wqe_frames *burst,
				    const struct wqe_frame *frame, uint32_t count)
{
	struct wqe_mlx5_cursor cursor = wqe_mlx5_flat(to, 0);

	for (; count; count--, frame++) {
		const uint8_t *data = (const uint8_t *)frame->data;
		const uint32_t length = frame->sge.length;

		if (!wqe_frame_is_inline(burst, frame)) {
			wqe_set_data(wqe_mlx5_next(&cursor), &frame->sge);
		} else if (WQE_LIKELY(!(frame->flags & WQE_VLAN))) {
			const struct wqe_piece whole = { data, length };

			wqe_mlx5_put_inline(&cursor, &whole, 1, 0, length);
		} else {
			const uint32_t tag = wqe_mlx5_tag_bytes(frame->flags, frame->vlan_tag);
			const struct wqe_piece tagged[] = {
				{ data, WQE_MLX5_MACS_SIZE },
				{ &tag, sizeof(tag) },
				{ data + WQE_MLX5_MACS_SIZE, length - WQE_MLX5_MACS_SIZE },
			};

			wqe_mlx5_set_inline(&cursor, tagged, 3);
		}
	}
}

#if WQE_SIMD
WQE_TARGET_16 WQE_OUTLINE void wqe_mlx5_put_plain_16(uint8_t *to, const struct wqe_frame *frames,
						     size_t count)
{
	const wqe_bytes16 order = { WQE_ORDER_DATA };

	WQE_FOR_EACH(i, count, wqe_store16(to + i * WQE_UNIT, wqe_load16(&frames[i].sge), order));
}
#endif

/* The data segments of plain frames. */
WQE_INLINE void wqe_mlx5_put_plain(enum wqe_simd simd, uint8_t *to, const struct wqe_frame *frames,
				   size_t count)
{
#if WQE_SIMD
	if (WQE_LIKELY(simd != WQE_SIMD_NONE)) {
		wqe_mlx5_put_plain_16(to, frames, count);
		return;
	}
#else
	(void)simd;
#endif
	for (size_t i = 0; i < count; i++)
		wqe_set_data(to + i * WQE_UNIT, &frames[i].sge);
}

/*
 * Posts the WQE of the frames from `first` on that `multi` describes, with the burst's flags and
 * `more_flags`. Returns 0, or what wqe_mlx5_begin() returns for a message that is `usual` or not.
 */
WQE_INLINE int wqe_mlx5_encode_multi(struct wqe_mlx5_sq *sq, const struct wqe_frames *burst,
				     uint32_t first, const struct wqe_mlx5_multi *multi,
				     uint32_t more_flags, bool usual)
{
	const struct wqe_frame *frames = burst->frames + first;
	struct wqe_mlx5_ctrl ctrl = WQE_ZEROED;
	struct wqe_message m = WQE_ZEROED;
	struct wqe_mlx5_cursor cursor;
	uint64_t eth[2];
	uint8_t *segments;
	int err;

	m.usual = usual;
	m.id = burst->first_id + first + multi->count - 1;
	ctrl.opcode = WQE_MLX5_OPCODE_MULTI_PACKET;
	ctrl.fm_ce_se = wqe_mlx5_frames_completion(sq, burst->flags | more_flags);
	err = wqe_mlx5_begin(sq, &m, &ctrl, WQE_MLX5_MULTI_HEAD_SIZE + multi->size, &cursor);
	if (WQE_UNLIKELY(err))
		return err;

	wqe_mlx5_multi_eth(eth, frames);
	wqe_store_unit(wqe_mlx5_next(&cursor), eth);
	segments = wqe_mlx5_at(&cursor, 0);
	wqe_mlx5_put_plain(sq->core.simd, segments, frames, multi->plain);
	if (multi->plain != multi->count)
		wqe_mlx5_put_multi(segments + (size_t)multi->plain * WQE_UNIT, burst,
				   frames + multi->plain, multi->count - multi->plain);
	return wqe_mlx5_end(sq, &m);
}

/* Posts one WQE with as many of the frames from `first` on as can share it. Returns how many. */
WQE_OUTLINE uint32_t wqe_mlx5_post_multi(struct wqe_mlx5_sq *sq, const struct wqe_frames *burst,
					 uint32_t first)
{
	const struct wqe_frame *frames = burst->frames + first;
	const uint32_t largest =
		wqe_min(wqe_mlx5_largest_multi(sq), wqe_sq_free_slots(&sq->core) * WQE_BLOCK);
	struct wqe_mlx5_multi multi;
	uint32_t room, most;

	if (WQE_UNLIKELY(!largest))
		return 0;
	room = largest - WQE_MLX5_MULTI_HEAD_SIZE;
	most = wqe_min(wqe_min(burst->count - first, sq->multi_frames), room / WQE_UNIT);
	multi = wqe_mlx5_plain_multi(wqe_mlx5_plain_frames(sq, burst, frames, most, 0));
	if (multi.count != most)
		wqe_mlx5_extend_multi(sq, burst, frames, &multi, most, room);
	if (!multi.count || (wqe_mlx5_encode_multi(sq, burst, first, &multi, 0, true) &&
			     wqe_mlx5_encode_multi(sq, burst, first, &multi, 0, false)))
		return 0;
	return multi.count;
}

/* Posts the burst if all its frames are plain and make one usual WQE; otherwise changes nothing. */
WQE_INLINE bool wqe_mlx5_post_usual_multi(struct wqe_mlx5_sq *sq, const struct wqe_frames *burst)
{
	const struct wqe_mlx5_multi multi = wqe_mlx5_plain_multi(burst->count);

	return multi.count - 1 < sq->multi_frames &&
	       WQE_LIKELY(wqe_mlx5_plain_frames(sq, burst, burst->frames, multi.count, 0) ==
			  multi.count) &&
	       WQE_LIKELY(!wqe_mlx5_encode_multi(sq, burst, 0, &multi, burst->last_flags, true));
}

/* ---- The burst ---- */

/* The adapter reads nothing before the doorbell, so the newest WQE may still change. */
WQE_INLINE void wqe_mlx5_signal_last(struct wqe_mlx5_sq *sq)
{
	const uint64_t before = wqe_get(sq->last, WQE_MLX5_CTRL_FM_CE_SE);

	wqe_store_field(sq->last, WQE_MLX5_CTRL_COMPLETION,
			WQE_MLX5_SIGNALED >> WQE_FIELD_SHIFT(WQE_MLX5_CTRL_COMPLETION, 8));
	/* The signature is an XOR of bytes, so it changes in the same bits. */
	if (WQE_UNLIKELY(sq->core.flags & WQE_QUEUE_SIGNATURE))
		wqe_store_field(sq->last, WQE_MLX5_CTRL_SIGNATURE,
				wqe_get(sq->last, WQE_MLX5_CTRL_SIGNATURE) ^ before ^
					wqe_get(sq->last, WQE_MLX5_CTRL_FM_CE_SE));
}

/* Whether a frame that started no multi-packet WQE would have, in an empty ring. */
WQE_COLD bool wqe_mlx5_lacks_only_room(const struct wqe_mlx5_sq *sq, const struct wqe_frames *burst,
				       const struct wqe_frame *frame)
{
	const uint32_t size = sq->multi_frames ? wqe_mlx5_multi_frame_size(sq, burst, frame) : 0;

	return size && WQE_MLX5_MULTI_HEAD_SIZE + size <= wqe_mlx5_largest_multi(sq);
}

/* Any burst that has passed wqe_check_frames(). A frame that starts no row goes on its own. */
WQE_INLINE int wqe_mlx5_post_burst_frames(struct wqe_mlx5_sq *sq, const struct wqe_frames *burst)
{
	uint32_t taken = 0;
	int err = 0;

	while (taken != burst->count) {
		const uint32_t more = sq->multi_frames ? wqe_mlx5_post_multi(sq, burst, taken) :
							 wqe_mlx5_post_frame_run(sq, burst, taken);

		taken += more;
		if (WQE_LIKELY(more))
			continue;
		err = wqe_mlx5_lacks_only_room(sq, burst, &burst->frames[taken]) ?
			      WQE_ERR_QUEUE_FULL :
			      wqe_mlx5_post_burst_frame(sq, burst, taken);
		if (err)
			break;
		taken++;
	}
	if (taken && burst->last_flags)
		wqe_mlx5_signal_last(sq);
	return wqe_frames_result(taken, err);
}

#endif
