/* SPDX-License-Identifier: MIT */
/*
 * Each gives about `count` random CQEs to both pollers, and prints how many of each form there
 * were. It ends the program if the pollers disagree, or if a form did not occur.
 */
#ifndef PROVIDER_CALLS_SCENARIOS_H
#define PROVIDER_CALLS_SCENARIOS_H

#include <stdint.h>

void compare_tag_events(uint64_t seed, uint32_t count);
void compare_signature_errors(uint64_t seed, uint32_t count);

#endif
