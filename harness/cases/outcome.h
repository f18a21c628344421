/* SPDX-License-Identifier: MIT */
/* What posting a case does, or should do: a vector's "expect". Nothing here knows JSON. */
#ifndef CASES_OUTCOME_H
#define CASES_OUTCOME_H

#include "cases/case.h"
#include "util/diag.h"

enum {
	OUTCOME_MAX_WQE = 2048, /* a send WQE, or a whole receive slot */
	OUTCOME_MAX_NOP = 68,	/* control and datagram segments, and an inline header */
	OUTCOME_MAX_STAMPS = 8,
	OUTCOME_BLUEFLAME_HALF = 256,
	OUTCOME_MAX_RING_MIB = 64,
};

/* A few bytes; none if length is 0. */
struct outcome_word {
	uint32_t length;
	uint8_t bytes[8];
};

struct outcome_doorbell {
	struct outcome_word record, uar;
	struct outcome_word blueflame_ctrl;
	uint32_t blueflame_length; /* 0: the plain doorbell, even where there is BlueFlame */
};

/* mlx4: `value` went to the first word of `words` 64-byte chunks in a row. */
struct outcome_stamp {
	uint32_t slot, words, value;
};

/* The parts of an outcome that an expectation may leave unchecked. */
enum outcome_part {
	OUTCOME_NEXT_INDEX = 1 << 0,
	OUTCOME_DOORBELL = 1 << 1,
	OUTCOME_STAMPS = 1 << 2, /* and the NOP */
	OUTCOME_BLUEFLAME =
		1 << 3, /* with the doorbell: whether and how the WQE is copied instead */
	OUTCOME_EVERYTHING =
		OUTCOME_NEXT_INDEX | OUTCOME_DOORBELL | OUTCOME_STAMPS | OUTCOME_BLUEFLAME,
};

struct outcome {
	/* A refusal has only these: its label, and wqe_error_name() where that is known. */
	const char *error, *reason;

	unsigned int parts; /* enum outcome_part */
	uint32_t length;
	uint8_t wqe[OUTCOME_MAX_WQE];
	bool defined[OUTCOME_MAX_WQE]; /* false for "..": undefined, or not written */
	uint32_t next_index;
	struct outcome_doorbell doorbell;

	struct outcome_stamp stamp; /* fixed-size WQEs: from the slot's second chunk on */
	struct outcome_stamp stamps[OUTCOME_MAX_STAMPS]; /* shrinking WQEs: from its first */
	uint32_t stamp_count;
	uint32_t nop_length; /* shrinking WQEs: the padding that follows, up to its filler */
	uint8_t nop[OUTCOME_MAX_NOP];
};

enum outcome_status {
	OUTCOME_POSTED = 0,	 /* or refused; the outcome tells */
	OUTCOME_NO_QUEUE = -1,	 /* the case describes a queue that cannot exist */
	OUTCOME_MISBEHAVED = -2, /* libwqe wrote where it must not, or depended on stale bytes */
};

/* Posts the case with libwqe on a ring in memory, rings the doorbell, and reports what changed. */
enum outcome_status outcome_of_case(enum wqe_family family, const struct case_qp *qp,
				    const struct case_wr *wr, struct outcome *outcome,
				    struct diag *diag);

/* The label that vectors have for an enum wqe_error. */
const char *outcome_label(int error);

/* Whether byte `offset` of the WQE is as expected. Where that is "..", libwqe owes a zero. */
bool outcome_byte_matches(const struct outcome *expected, const struct outcome *actual,
			  uint32_t offset);

/* Returns 0 if `actual` meets `expected`, or -1 with the first difference in `diag`. */
int outcome_compare(const struct outcome *expected, const struct outcome *actual,
		    struct diag *diag);

#endif
