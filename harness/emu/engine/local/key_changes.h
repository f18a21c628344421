/* SPDX-License-Identifier: MIT */
/* What the requests that change a key have in common. */
#ifndef EMU_ENGINE_LOCAL_KEY_CHANGES_H
#define EMU_ENGINE_LOCAL_KEY_CHANGES_H

#include "emu/engine/local/local.h"

enum {
	EMU_REMOTE_CHANGES = WQE_ACCESS_REMOTE_WRITE | WQE_ACCESS_ATOMIC,
	EMU_REMOTE_RIGHTS = EMU_REMOTE_CHANGES | WQE_ACCESS_REMOTE_READ,
	EMU_RIGHTS = EMU_REMOTE_RIGHTS | WQE_ACCESS_LOCAL_WRITE,
};

/* Explains why a key stays as it is, and returns the syndrome for that. */
uint8_t emu_refuse_change(const struct emu_qp *qp, uint32_t key, const char *why);

/* The window or indirect key with this index in @pd, or NULL. No WQE may change a region. */
struct emu_key *emu_changeable_key(uint32_t pd, uint32_t key);

/* Each replaces all that the key was made of, and takes over an allocation. */
void emu_set_extents(struct emu_key *key, struct emu_extent *extents, uint32_t count);
void emu_set_pages(struct emu_key *key, struct emu_page_list pages);

#endif
