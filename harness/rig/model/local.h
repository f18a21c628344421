/* SPDX-License-Identifier: MIT */
/* The operands and the effects of the requests that only mlx5 has, none of which sends anything. */
#ifndef RIG_MODEL_LOCAL_H
#define RIG_MODEL_LOCAL_H

#include "rig/model/model.h"

/* As rig_effect_add(). */
int rig_effect_add_local(struct rig_model *model, size_t index, const uint8_t *payload,
			 struct diag *diag);

/* Puts the numbers of the PSVs and the DEK in a key's configuration, and in its SET_PSVs. */
void rig_number_key(struct rig_step *configure, const struct rig_key_numbers *numbers);

/* How many SET_PSVs follow a request and belong to it. */
size_t rig_psvs_after(const struct wqe_wr *wr);

#endif
