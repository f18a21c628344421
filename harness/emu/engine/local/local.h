/* SPDX-License-Identifier: MIT */
/* The requests that send nothing. Each runs once all before it have completed, and in one go. */
#ifndef EMU_ENGINE_LOCAL_LOCAL_H
#define EMU_ENGINE_LOCAL_LOCAL_H

#include "emu/engine/core/keys.h"

/* table.c */

bool emu_is_local(enum wqe_op op);

/* Executes a request, and returns 0 or a syndrome. */
typedef uint8_t emu_local_request(struct emu_qp *qp, const struct emu_work *work);

emu_local_request emu_run_local;

/* waits.c */

/* Whether @wr is a wait whose CQE or time has yet to come. */
bool emu_local_stalls(const struct emu_qp *qp, const struct wqe_wr *wr);

emu_local_request emu_end_wait, emu_enable_sends;

/* copy.c */
emu_local_request emu_dump, emu_copy;

/* windows.c */
emu_local_request emu_bind_window, emu_invalidate;

/* For a SEND with invalidate. Returns false if the peer may not do that to @key. */
bool emu_invalidate_for_peer(const struct emu_qp *qp, uint32_t pd, uint32_t key);

/* registration.c */
emu_local_request emu_register_memory, emu_update_key, emu_revoke_key;

/* indirect.c */
emu_local_request emu_configure_key, emu_set_psv;

#endif
