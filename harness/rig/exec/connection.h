/* SPDX-License-Identifier: MIT */
/* A leg's QP and its connection to the responder, with the window and address that a case needs. */
#ifndef RIG_EXEC_CONNECTION_H
#define RIG_EXEC_CONNECTION_H

#include "rig/exec/setup.h"

/* Keeps the connection if it suits the case, or makes another. Returns 0 or a negative errno. */
int rig_leg_connect(struct rig_setup *setup, struct rig_leg *leg, const struct rig_case *c,
		    struct diag *diag);

/* Destroys the QP and its CQ. */
void rig_leg_disconnect(struct rig_leg *leg);

/* Makes the window and the address that the case needs, and says where everything is. */
int rig_leg_prepare(struct rig_setup *setup, struct rig_leg *leg, const struct rig_case *c,
		    struct rig_layout *layout, struct diag *diag);

/* Then adds what mlx5's own requests need. If that fails, the device cannot run the case. */
int rig_leg_prepare_local(const struct rig_setup *setup, struct rig_leg *leg,
			  const struct rig_case *c, struct rig_layout *layout, struct diag *diag);

#endif
