/* SPDX-License-Identifier: MIT */
/* An indirect key of mlx5, with the objects that its signatures and its encryption need. */
#ifndef RIG_DEVICE_KEY_H
#define RIG_DEVICE_KEY_H

#include <infiniband/mlx5dv.h>

#include "rig/device/port.h"

/* The tag that the rig's encryption keys are created with. */
#define RIG_KEY_TAG                                    \
	{                                              \
		't', 'e', 's', 't', ' ', 'k', 'e', 'y' \
	}

struct rig_key_wish {
	uint16_t entries;
	bool signature, crypto;
	/*
	 * The provider keeps to itself the numbers of the PSVs and DEKs that it makes. Whoever
	 * writes the WQEs in its place makes those objects through DEVX.
	 */
	bool numbered;
};

struct rig_key_numbers {
	uint32_t key, memory_psv, wire_psv, dek;
};

struct rig_key {
	struct mlx5dv_mkey *mkey; /* NULL if there is none */
	struct mlx5dv_dek *dek;
	struct mlx5dv_devx_obj *memory_psv, *wire_psv, *numbered_dek;
	struct rig_key_numbers numbers; /* without `numbered`, only the key's */
};

/* Call rig_key_destroy() even after a failure. */
int rig_key_create(struct rig_key *key, struct rig_port *port, const struct rig_key_wish *wish,
		   struct diag *diag);

void rig_key_destroy(struct rig_key *key);

#endif
