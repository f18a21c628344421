/* SPDX-License-Identifier: MIT */
/* The trials of abilities that take more than one plain request. */
#ifndef RIG_BRINGUP_TRIALS_H
#define RIG_BRINGUP_TRIALS_H

#include "rig/exec/setup.h"

/* Returns -1, with the cause, if the set-up lacks the ability. */
typedef int rig_trial_fn(struct rig_setup *setup, unsigned int operand, struct diag *diag);

/* The operands are a window's type, a right, twice a size in bytes, and twice a VLAN id. */
rig_trial_fn rig_try_bind, rig_try_window_right, rig_try_masked_atomics, rig_try_dc_masked_atomics,
	rig_try_vlan, rig_try_insertion;

/* Posts setup->probe as it stands, with the operand as further flags of its request. */
rig_trial_fn rig_try_with_libwqe;

/* The operand is the ability, for rig_key_trial(). */
rig_trial_fn rig_try_key;

/*
 * These take a payload's length and never fail. They set setup->drop_empty_reads and
 * setup->segments_unseen.
 */
rig_trial_fn rig_try_empty_reads, rig_try_segments;

#endif
