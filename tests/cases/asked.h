/* SPDX-License-Identifier: MIT */
/*
 * Reading a recorded call, as in requests.jsonl. docs/provider-check.md has the keys. Whatever is
 * absent reads as zero or false.
 */
#ifndef TESTS_CASES_ASKED_H
#define TESTS_CASES_ASKED_H

#include <err.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

enum { ASKED_MAX_ENTRIES = 64 }; /* of a layout: more than a WQE holds */

static inline uint64_t asked_number(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_string(value) ? strtoull(json_string_value(value), NULL, 16) :
				       (uint64_t)json_integer_value(value);
}

static inline bool asked_is_true(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static inline bool asked_is_text(const json_t *value, const char *text)
{
	return json_is_string(value) && !strcmp(json_string_value(value), text);
}

/* Whether the value under `key` is `text`, or is a list that has it. */
static inline bool asked_has(const json_t *object, const char *key, const char *text)
{
	const json_t *value = json_object_get(object, key);

	for (size_t i = 0; i < json_array_size(value); i++)
		if (asked_is_text(json_array_get(value, i), text))
			return true;
	return asked_is_text(value, text);
}

/* `bit` if asked_has(), and otherwise 0. */
static inline uint32_t asked_bit(const json_t *object, const char *key, const char *text,
				 uint32_t bit)
{
	return asked_has(object, key, text) ? bit : 0;
}

static inline void asked_bytes(const json_t *object, const char *key, void *bytes, size_t size)
{
	const json_t *value = json_object_get(object, key);

	if (json_string_length(value) != 2 * size ||
	    !hex_decode(json_string_value(value), size, bytes, NULL))
		errx(EXIT_FAILURE, "%s: expected %zu bytes", key, size);
}

static inline uint32_t asked_count(const json_t *entries)
{
	if (json_array_size(entries) > ASKED_MAX_ENTRIES)
		errx(EXIT_FAILURE, "a layout has more than %d entries", ASKED_MAX_ENTRIES);
	return json_array_size(entries);
}

#endif
