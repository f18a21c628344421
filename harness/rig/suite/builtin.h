/* SPDX-License-Identifier: MIT */
/* The cases that the rig makes itself: the built-in suite, and random ones. */
#ifndef RIG_SUITE_BUILTIN_H
#define RIG_SUITE_BUILTIN_H

#include "rig/suite/case.h"

/* Case N depends only on the seed, on N and on the source's features. */
void rig_random_cases(struct rig_source *source, uint64_t seed, unsigned long count);

/* The parts of the built-in suite. The taker leaves out what needs a RIG_OPTIONAL feature. */
void rig_suite_messages(struct rig_source *source);
void rig_suite_memory(struct rig_source *source);
void rig_suite_ring(struct rig_source *source);
void rig_suite_datagrams(struct rig_source *source);
void rig_suite_raw(struct rig_source *source);
void rig_suite_offloads(struct rig_source *source);
void rig_suite_typed(struct rig_source *source);
void rig_suite_receives(struct rig_source *source);
void rig_suite_streams(struct rig_source *source);
void rig_suite_dc(struct rig_source *source);
void rig_suite_registration(struct rig_source *source);
void rig_suite_ring_modes(struct rig_source *source);
void rig_suite_local(struct rig_source *source);
void rig_suite_keys(struct rig_source *source);

/* The n-th of a run of requests that differ in opcode, in size and in where their payload is. */
struct rig_request *rig_suite_add_mixed(struct rig_case *c, uint32_t n);

/* Inline sends one byte short of, on and past each 64-byte boundary, given where the first is. */
void rig_suite_inline(struct rig_source *source, enum wqe_qp_type type, enum wqe_op op,
		      uint32_t first_on_mlx4, uint32_t first_on_mlx5);

/* Makes a new raw case a stream that stock verbs can run, and that needs only RSS. */
void rig_stream_trial(struct rig_case *c);

/* Makes a new RC case the one that tries RIG_CAN_ENCRYPT, or either RIG_CAN_MOVE_. */
void rig_key_trial(struct rig_case *c, enum rig_ability ability);

#endif
