/* SPDX-License-Identifier: MIT */
/* The operands that the mlx5 provider chooses for itself, and tells nobody but the adapter. */
#ifndef RIG_EXEC_PROVIDER_CHOICE_H
#define RIG_EXEC_PROVIDER_CHOICE_H

#include "cases/outcome.h"
#include "rig/model/model.h"

/*
 * Copies them from the provider's WQE into the step's request, so that libwqe can be asked for the
 * same one. Returns whether the request has any, and so must be encoded again.
 */
bool rig_adopt_provider_choice(struct rig_step *step, const struct outcome *wqe);

#endif
