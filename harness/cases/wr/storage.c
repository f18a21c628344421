// SPDX-License-Identifier: MIT
/* The memory that a request points to, if it was read from JSON. */
#include "cases/wr/storage.h"

#include <stdalign.h>
#include <stdlib.h>

/* One allocation of a request. */
struct case_storage {
	struct case_storage *next;
	alignas(max_align_t) uint8_t bytes[];
};

void *case_allocate(struct case_wr *request, struct object *object, size_t size)
{
	struct case_storage *storage = calloc(1, sizeof(*storage) + size);

	if (!storage) {
		diag_set(object->diag, "out of memory");
		return NULL;
	}
	storage->next = request->storage;
	request->storage = storage;
	return storage->bytes;
}

void case_wr_free(struct case_wr *wr)
{
	while (wr->storage) {
		struct case_storage *first = wr->storage;

		wr->storage = first->next;
		free(first);
	}
}
