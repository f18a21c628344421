/* SPDX-License-Identifier: MIT */
/* One call of the stock provider, made on a fresh device as a line of requests.jsonl asks. */
#ifndef PROVIDER_CALLS_CALL_H
#define PROVIDER_CALLS_CALL_H

#include <jansson.h>
#include <stdint.h>

enum { CALL_BLOCK = 64 };

struct call_shot {
	int error;	 /* what the provider returned */
	uint8_t *ring;	 /* for free(): the whole of it, unwrapped, from the call's first WQE on */
	uint32_t depth;	 /* blocks in it */
	uint32_t blocks; /* that the call took */
	uint32_t handle; /* of an added tag */
	int next_fence;	 /* of a SEND that follows the call; -1 on a list of tags */
};

/* The ring holds `fill` beforehand. Call emu_kernel_start() first. */
void call_take(struct call_shot *shot, const json_t *line, uint8_t fill);

#endif
