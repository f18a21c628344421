/* SPDX-License-Identifier: MIT */
/* Reading the CQEs of tag matching and of signature errors. */
#ifndef WQE_INTERNAL_MLX5_RECV_EVENT_H
#define WQE_INTERNAL_MLX5_RECV_EVENT_H

#include "../../../event.h"
#include "../cqe.h"

/* Its enum wqe_event_kind, which may be an unknown one; 0 for a CQE that is not about tags. */
WQE_INLINE uint32_t wqe_mlx5_tag_event(const uint8_t *cqe)
{
	const uint32_t opcode = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_OPCODE);
	const bool is_receive =
		opcode >= WQE_MLX5_CQE_RESP_WRITE_IMM && opcode <= WQE_MLX5_CQE_RESP_SEND_INV;

	if ((!is_receive && opcode != WQE_MLX5_CQE_NO_PACKET) ||
	    wqe_get(cqe, WQE_MLX5_CQE_APPLICATION) != WQE_MLX5_APPLICATION_TAGS)
		return 0;
	return (uint32_t)wqe_get(cqe, WQE_MLX5_TAG_CQE_EVENT);
}

WQE_INLINE bool wqe_mlx5_is_match(uint32_t kind)
{
	return kind == WQE_EVENT_TAG_MATCHED || kind == WQE_EVENT_TAG_DATA ||
	       (kind >= WQE_EVENT_TAG_MATCHED_RENDEZVOUS && kind <= WQE_EVENT_TAG_CANCELLED);
}

WQE_INLINE void wqe_mlx5_read_signature_error(const uint8_t *cqe, struct wqe_signature_error *error)
{
	error->key = (uint32_t)wqe_get(cqe, WQE_MLX5_SIG_CQE_KEY);
	error->failed = (wqe_get(cqe, WQE_MLX5_SIG_CQE_BAD_GUARD) ? WQE_T10DIF_GUARD : 0) |
			(wqe_get(cqe, WQE_MLX5_SIG_CQE_BAD_APP_TAG) ? WQE_T10DIF_APP_TAG : 0) |
			(wqe_get(cqe, WQE_MLX5_SIG_CQE_BAD_REF_TAG) ? WQE_T10DIF_REF_TAG : 0);
	error->expected = wqe_get(cqe, WQE_MLX5_SIG_CQE_EXPECTED_HIGH) << 32 |
			  wqe_get(cqe, WQE_MLX5_SIG_CQE_EXPECTED_LOW);
	error->actual = wqe_get(cqe, WQE_MLX5_SIG_CQE_ACTUAL_HIGH) << 32 |
			wqe_get(cqe, WQE_MLX5_SIG_CQE_ACTUAL_LOW);
	error->offset = wqe_get(cqe, WQE_MLX5_SIG_CQE_OFFSET);
	error->in_memory = wqe_get(cqe, WQE_MLX5_SIG_CQE_MEMORY);
	error->of_transfer = wqe_get(cqe, WQE_MLX5_SIG_CQE_TRANSFER);
}

WQE_INLINE void wqe_mlx5_read_match(const uint8_t *cqe, uint32_t kind, struct wqe_completion *done,
				    struct wqe_tag_event *tag)
{
	done->op = done->flags & WQE_COMPLETION_RECV ? done->op : WQE_OP_SEND;
	done->byte_len = (uint32_t)wqe_get(cqe, WQE_MLX5_CQE_BYTE_COUNT);
	tag->entry = (uint32_t)wqe_get(cqe, WQE_MLX5_TAG_CQE_ENTRY);
	if (kind == WQE_EVENT_TAG_DATA || kind == WQE_EVENT_TAG_CANCELLED)
		return;
	tag->header = (uint32_t)wqe_get(cqe, WQE_MLX5_TAG_CQE_KIND);
	tag->context = (uint32_t)wqe_get(cqe, WQE_MLX5_TAG_CQE_CONTEXT);
	tag->tag = wqe_get(cqe, WQE_MLX5_TAG_CQE_TAG);
}

WQE_INLINE void wqe_mlx5_read_list_operation(const uint8_t *cqe, uint32_t kind,
					     struct wqe_completion *done, struct wqe_tag_event *tag)
{
	done->op = kind == WQE_EVENT_TAG_ADDED ? WQE_OP_TAG_ADD : WQE_OP_TAG_SYNC;
	tag->unexpected = (uint16_t)wqe_get(cqe, WQE_MLX5_TAG_CQE_UNEXPECTED);
	if (kind == WQE_EVENT_TAG_REMOVED) {
		done->op = WQE_OP_TAG_REMOVE;
		tag->too_late = !wqe_get(cqe, WQE_MLX5_TAG_CQE_SUCCESS);
	}
}

/* Fills *event, and corrects *done, which was read as an ordinary completion. */
WQE_INLINE void wqe_mlx5_read_event(const uint8_t *cqe, struct wqe_completion *done,
				    struct wqe_event *event)
{
	const uint32_t kind = wqe_mlx5_tag_event(cqe);

	WQE_MEMSET(event, 0, sizeof(*event));
	if (wqe_get(cqe, WQE_MLX5_CQE_OPCODE) == WQE_MLX5_CQE_SIG_ERR) {
		event->kind = WQE_EVENT_SIGNATURE_ERROR;
		wqe_mlx5_read_signature_error(cqe, &event->signature);
		return;
	}
	event->kind = (enum wqe_event_kind)kind;
	if (!kind || kind == WQE_EVENT_TAG_UNEXPECTED || kind == WQE_EVENT_TAG_NONE)
		return;

	done->status = WQE_STATUS_SUCCESS;
	if (wqe_mlx5_is_match(kind))
		wqe_mlx5_read_match(cqe, kind, done, &event->tag);
	else if (kind >= WQE_EVENT_TAG_ADDED && kind <= WQE_EVENT_TAG_SYNCED)
		wqe_mlx5_read_list_operation(cqe, kind, done, &event->tag);
	else
		done->status = WQE_STATUS_GENERAL;
	/* None of these has used a slot of the SRQ. */
	done->flags = (done->flags & ~(uint32_t)WQE_COMPLETION_RECV) | WQE_COMPLETION_OTHER;
}

#endif
