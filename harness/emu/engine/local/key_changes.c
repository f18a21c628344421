// SPDX-License-Identifier: MIT
/* What the requests that change a key have in common. */
#include "emu/engine/local/key_changes.h"

#include <stdlib.h>

uint8_t emu_refuse_change(const struct emu_qp *qp, uint32_t key, const char *why)
{
	emu_explain(qp, "key %#x %s", key, why);
	return WQE_SYNDROME_WINDOW_BIND;
}

struct emu_key *emu_changeable_key(uint32_t pd, uint32_t key)
{
	struct emu_key *found = emu_key_at(key);

	return found && found->type != EMU_REGION && found->pd == pd ? found : NULL;
}

void emu_set_extents(struct emu_key *key, struct emu_extent *extents, uint32_t count)
{
	free(key->extents);
	free(key->pages.entries);
	key->extents = extents;
	key->num_extents = count;
	key->round_length = 0;
	key->pages = (struct emu_page_list){ 0 };
}

void emu_set_pages(struct emu_key *key, struct emu_page_list pages)
{
	emu_set_extents(key, NULL, 0);
	key->pages = pages;
}
