// SPDX-License-Identifier: MIT
/* Scores the guess that some bytes are a WQE or a CQE. Logs are full of hex that is neither. */
#include "dump/split/score.h"

#include <string.h>
#include <wqe/mlx4/layout.h>

#include "util/bytes.h"

enum {
	/* No CQE has anything but a payload, or DPDK's mark, before this. */
	MLX5_CQE_UNUSED = WQE_FIELD_OFFSET(WQE_MLX5_CQE_RSS_HASH),
	MLX5_MAX_PAYLOAD = 64,
};

/* Bits of a control segment that no driver sets. */
static const uint8_t mlx4_unused[WQE_UNIT] = { [0] = 0x47, [3] = 0xa0, [7] = 0x80, [11] = 0x40 };
static const uint8_t mlx5_unused[WQE_UNIT] = { [0] = 0xf0, [7] = 0xc0, [11] = 0x11 };

static uint64_t opcode_of(const uint8_t *control, enum wqe_family family)
{
	return wqe_get(control, family == WQE_MLX4 ? WQE_MLX4_CTRL_OPCODE : WQE_MLX5_CTRL_OPCODE);
}

/* Mostly zero bytes make a NOP, so it counts only in the form that fills the end of a ring. */
static bool is_filler(const uint8_t *control, enum wqe_family family)
{
	if (family == WQE_MLX4)
		return wqe_get(control, WQE_MLX4_CTRL_NEC) && !wqe_get(control, WQE_CTRL_IMM);
	return wqe_get(control, WQE_CTRL_DS) == 1 && !wqe_get(control, WQE_MLX5_CTRL_OPMOD) &&
	       !wqe_get(control, WQE_MLX5_CTRL_STREAM) && !wqe_get(control, WQE_CTRL_IMM);
}

enum score score_control(const uint8_t *bytes, enum wqe_family family)
{
	const uint8_t *unused = family == WQE_MLX4 ? mlx4_unused : mlx5_unused;
	uint64_t completion = wqe_get(bytes, WQE_MLX4_CTRL_COMPLETION);
	uint64_t opcode = opcode_of(bytes, family);

	if (!wqe_get(bytes, WQE_CTRL_DS) || !wqe_opcode_name(family, opcode))
		return SCORE_WRONG;
	for (size_t i = 0; i < WQE_UNIT; i++)
		if (bytes[i] & unused[i])
			return SCORE_POSSIBLE;
	if (opcode == WQE_OPCODE_NOP && !is_filler(bytes, family))
		return SCORE_POSSIBLE;
	if (family == WQE_MLX4 ? completion && completion != WQE_MLX4_COMPLETION_ALWAYS :
				 !wqe_get(bytes, WQE_MLX5_CTRL_QPN))
		return SCORE_POSSIBLE;
	return SCORE_LIKELY;
}

enum score score_wqe(struct dump_entry *entry)
{
	uint32_t unknown = WQE_GUESS_QP_TYPE | WQE_GUESS_LINK;

	if (!entry->family) {
		enum score mlx4 = score_control(entry->bytes, WQE_MLX4);
		enum score mlx5 = score_control(entry->bytes, WQE_MLX5);

		entry->family = mlx4 > mlx5 ? WQE_MLX4 : WQE_MLX5;
		unknown |= mlx4 == mlx5 && mlx4 != SCORE_WRONG ? WQE_GUESS_FAMILY : 0;
	}

	enum score score = score_control(entry->bytes, entry->family);

	if (score == SCORE_WRONG || !dump_holds(entry, 0, WQE_UNIT))
		return SCORE_WRONG;

	struct wqe_view view = dump_view(entry);
	bool sound = !wqe_guess(&view, unknown) && view.length >= dump_wqe_size(entry);

	entry->family = view.family;
	if (score == SCORE_LIKELY && sound && dump_wqe_size(entry) > WQE_UNIT &&
	    opcode_of(entry->bytes, entry->family) != WQE_OPCODE_NOP)
		return SCORE_CERTAIN;
	return score;
}

static bool is_syndrome(uint64_t syndrome)
{
	return wqe_status_from_syndrome(syndrome) != WQE_STATUS_GENERAL;
}

static bool is_mlx5_error(const uint8_t *cqe)
{
	uint64_t opcode = wqe_get(cqe, WQE_MLX5_CQE_OPCODE);

	return opcode == WQE_MLX5_CQE_REQ_ERR || opcode == WQE_MLX5_CQE_RESP_ERR;
}

static enum score score_mlx5_error(const uint8_t *cqe, bool starts_blank)
{
	if (!is_syndrome(wqe_get(cqe, WQE_MLX5_CQE_SYNDROME)) ||
	    wqe_get(cqe, WQE_MLX5_CQE_FORMAT) ||
	    !wqe_opcode_name(WQE_MLX5, wqe_get(cqe, WQE_MLX5_CQE_WQE_OPCODE)))
		return SCORE_POSSIBLE;
	return starts_blank && wqe_get(cqe, WQE_MLX5_CQE_QPN) ? SCORE_CERTAIN : SCORE_LIKELY;
}

enum score score_error_row(const uint8_t *row)
{
	uint8_t cqe[WQE_MLX5_CQE_SIZE] = { 0 };

	memcpy(cqe + MLX5_LAST_ROW, row, WQE_UNIT);
	return is_mlx5_error(cqe) ? score_mlx5_error(cqe, all_zero(row, 4)) : SCORE_WRONG;
}

/* Neither kind has a WQE's opcode, and a signature error says what failed. */
static bool tells_of_event(const struct dump_entry *entry)
{
	const struct wqe_view view = dump_view(entry);
	struct wqe_decoded_cqe cqe;
	struct wqe_event event;

	if (wqe_decode_event(&cqe, &event, &view) || !event.kind ||
	    wqe_get(entry->bytes, WQE_MLX5_CQE_WQE_OPCODE))
		return false;
	return event.kind != WQE_EVENT_SIGNATURE_ERROR ||
	       (event.signature.failed && all_zero(entry->bytes, WQE_UNIT));
}

static enum score score_mlx5_cqe(const struct dump_entry *entry)
{
	const uint8_t *cqe = entry->bytes;
	uint64_t opcode = wqe_get(cqe, WQE_MLX5_CQE_OPCODE);
	uint64_t format = wqe_get(cqe, WQE_MLX5_CQE_FORMAT);
	uint64_t count = wqe_get(cqe, WQE_MLX5_CQE_BYTE_COUNT);
	uint64_t wqe_opcode = wqe_get(cqe, WQE_MLX5_CQE_WQE_OPCODE);
	bool whole = !dump_is_truncated(entry);

	if (is_mlx5_error(cqe))
		return score_mlx5_error(cqe, whole ? all_zero(cqe, MLX5_CQE_UNUSED) :
						     all_zero(cqe + MLX5_LAST_ROW, 4));
	if (tells_of_event(entry))
		return SCORE_LIKELY;
	if (opcode > WQE_MLX5_CQE_NO_PACKET && opcode != WQE_MLX5_CQE_SIG_ERR)
		return SCORE_WRONG;
	if (!whole || !wqe_get(cqe, WQE_MLX5_CQE_QPN) || opcode > WQE_MLX5_CQE_RESP_SEND_INV ||
	    format == WQE_MLX5_FORMAT_COMPRESSED ||
	    (format ? !count || count > MLX5_MAX_PAYLOAD : !all_zero(cqe, MLX5_CQE_UNUSED)))
		return SCORE_POSSIBLE;
	if (opcode == WQE_MLX5_CQE_REQ ? !wqe_opcode || !wqe_opcode_name(WQE_MLX5, wqe_opcode) :
					 wqe_opcode != 0)
		return SCORE_POSSIBLE;
	return SCORE_LIKELY;
}

static enum score score_mlx4_cqe(const uint8_t *cqe)
{
	uint64_t opcode = wqe_get(cqe, WQE_MLX4_CQE_OPCODE);
	bool send = wqe_get(cqe, WQE_MLX4_CQE_IS_SEND);
	/* The end of an mlx5 error CQE would pass for a successful atomic. */
	bool plain = !cqe[0] && wqe_get(cqe, WQE_MLX4_CQE_QPN) &&
		     score_error_row(cqe + WQE_UNIT) < SCORE_CERTAIN;

	if (opcode == WQE_MLX4_CQE_OPCODE_ERROR) {
		if (!plain || !is_syndrome(wqe_get(cqe, WQE_MLX4_CQE_SYNDROME)))
			return SCORE_POSSIBLE;
		return wqe_get(cqe, WQE_MLX4_CQE_VENDOR_ERR) &&
				       !wqe_get(cqe, WQE_MLX4_CQE_TIMESTAMP_LOW) ?
			       SCORE_CERTAIN :
			       SCORE_LIKELY;
	}
	if (send ? !wqe_opcode_name(WQE_MLX4, opcode) : opcode > WQE_RECV_OPCODE_SEND_INVAL)
		return opcode == WQE_MLX4_CQE_OPCODE_RESIZE ? SCORE_POSSIBLE : SCORE_WRONG;
	/* A receive's last byte is too like any small number to go by. */
	return plain && send && opcode != WQE_OPCODE_NOP ? SCORE_LIKELY : SCORE_POSSIBLE;
}

enum score score_cqe(const struct dump_entry *entry)
{
	size_t last_row = entry->size - WQE_UNIT;

	if (!dump_holds(entry, last_row, WQE_UNIT) || all_zero(entry->bytes, entry->size))
		return SCORE_WRONG;
	if (entry->family == WQE_MLX4)
		return score_mlx4_cqe(entry->bytes);
	return score_mlx5_cqe(entry);
}
