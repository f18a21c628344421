// SPDX-License-Identifier: MIT
/* Compares what a post did with what it should have done. */
#include "cases/outcome.h"

#include <stdio.h>
#include <string.h>

#include "util/text.h"

const char *outcome_label(int error)
{
	switch (error) {
	case WQE_ERR_INLINE_TOO_LARGE:
	case WQE_ERR_WQE_TOO_LARGE:
	case WQE_ERR_MESSAGE_TOO_LARGE:
	case WQE_ERR_WINDOW_TOO_LARGE:
		return "too_large";
	case WQE_ERR_TOO_MANY_SGE:
	case WQE_ERR_QUEUE_FULL:
	case WQE_ERR_BAD_OPCODE:
	case WQE_ERR_BAD_HEADER:
	case WQE_ERR_NO_CSUM:
		return wqe_error_name(error);
	default:
		return "invalid";
	}
}

static int compare_refusal(const struct outcome *expected, const struct outcome *actual,
			   struct diag *diag)
{
	if (!expected->error)
		return diag_set(diag, "expected a WQE, but libwqe refuses: %s", actual->reason);

	const char *wanted = expected->reason ? expected->reason : expected->error;

	if (!actual->error)
		return diag_set(diag, "expected the refusal %s, but libwqe posts it", wanted);
	if (strcmp(expected->error, actual->error) != 0)
		return diag_set(diag, "expected the refusal %s, got %s (%s)", expected->error,
				actual->error, actual->reason);
	if (expected->reason && strcmp(expected->reason, actual->reason) != 0)
		return diag_set(diag, "expected the refusal %s, got %s", wanted, actual->reason);
	return 0;
}

bool outcome_byte_matches(const struct outcome *expected, const struct outcome *actual,
			  uint32_t offset)
{
	if (offset >= expected->length || offset >= actual->length)
		return false;
	if (!actual->defined[offset])
		return !expected->defined[offset];
	return actual->wqe[offset] == (expected->defined[offset] ? expected->wqe[offset] : 0);
}

static int compare_wqe(const struct outcome *expected, const struct outcome *actual,
		       struct diag *diag)
{
	if (expected->length != actual->length)
		return diag_set(diag, "wqe: expected %u bytes, got %u", expected->length,
				actual->length);
	for (uint32_t i = 0; i < expected->length; i++)
		if (!outcome_byte_matches(expected, actual, i))
			return diag_set(diag, "wqe: the first difference is at byte %u", i);
	return 0;
}

static int compare_bytes(const char *key, const uint8_t *expected, uint32_t expected_length,
			 const uint8_t *actual, uint32_t actual_length, struct diag *diag)
{
	char texts[2][2 * OUTCOME_MAX_NOP + 1] = { "none", "none" };

	if (expected_length == actual_length && !memcmp(expected, actual, actual_length))
		return 0;
	if (expected_length)
		hex_encode(texts[0], expected, expected_length, NULL);
	if (actual_length)
		hex_encode(texts[1], actual, actual_length, NULL);
	return diag_set(diag, "%s: expected %s, got %s", key, texts[0], texts[1]);
}

static int compare_word(const char *key, const struct outcome_word *expected,
			const struct outcome_word *actual, struct diag *diag)
{
	return compare_bytes(key, expected->bytes, expected->length, actual->bytes, actual->length,
			     diag);
}

static int compare_number(const char *key, uint32_t expected, uint32_t actual, struct diag *diag)
{
	return expected == actual ?
		       0 :
		       diag_set(diag, "%s: expected %u, got %u", key, expected, actual);
}

static bool doorbells_differ(const struct outcome_doorbell *expected,
			     const struct outcome_doorbell *actual, bool blueflame,
			     struct diag *diag)
{
	if (compare_word("doorbell.record", &expected->record, &actual->record, diag) ||
	    compare_word("doorbell.uar", &expected->uar, &actual->uar, diag))
		return true;
	if (!blueflame)
		return false;
	return compare_number("doorbell.blueflame.length", expected->blueflame_length,
			      actual->blueflame_length, diag) ||
	       compare_word("doorbell.blueflame.ctrl", &expected->blueflame_ctrl,
			    &actual->blueflame_ctrl, diag);
}

static int compare_stamp(const char *key, const struct outcome_stamp *expected,
			 const struct outcome_stamp *actual, struct diag *diag)
{
	if (!memcmp(expected, actual, sizeof(*actual)) || !(expected->words | actual->words))
		return 0;
	return diag_set(diag, "%s: expected %u words of %#x in slot %u, got %u of %#x in slot %u",
			key, expected->words, expected->value, expected->slot, actual->words,
			actual->value, actual->slot);
}

static bool stamps_differ(const struct outcome *expected, const struct outcome *actual,
			  struct diag *diag)
{
	for (size_t i = 0; i < OUTCOME_MAX_STAMPS; i++)
		if (compare_stamp("stamps", &expected->stamps[i], &actual->stamps[i], diag))
			return true;
	return compare_stamp("stamp", &expected->stamp, &actual->stamp, diag) ||
	       compare_bytes("nop", expected->nop, expected->nop_length, actual->nop,
			     actual->nop_length, diag);
}

int outcome_compare(const struct outcome *expected, const struct outcome *actual, struct diag *diag)
{
	unsigned int parts = expected->parts;

	if (expected->error || actual->error)
		return compare_refusal(expected, actual, diag);
	if (compare_wqe(expected, actual, diag) ||
	    (parts & OUTCOME_NEXT_INDEX &&
	     compare_number("next_index", expected->next_index, actual->next_index, diag)) ||
	    (parts & OUTCOME_DOORBELL && doorbells_differ(&expected->doorbell, &actual->doorbell,
							  parts & OUTCOME_BLUEFLAME, diag)) ||
	    (parts & OUTCOME_STAMPS && stamps_differ(expected, actual, diag)))
		return -1;
	return 0;
}
