/* SPDX-License-Identifier: MIT */
/* Reads and writes the program's memory through lkeys and rkeys. */
#ifndef EMU_ENGINE_CORE_KEYS_H
#define EMU_ENGINE_CORE_KEYS_H

#include "emu/engine/core/report.h"

/* A range of addresses under a key. */
struct emu_range {
	uint32_t key;
	uint64_t addr, length;
};

/* The key that has this index, whatever its tag and state; or NULL. */
struct emu_key *emu_key_at(uint32_t key);

/* Whether @qp, in domain @pd, may use the range with these enum ibv_access_flags. Explains a no. */
bool emu_allows_local(const struct emu_qp *qp, uint32_t pd, struct emu_range range,
		      uint32_t rights);
bool emu_allows_remote(const struct emu_qp *qp, uint32_t pd, struct emu_range range,
		       uint32_t rights);

/* These check no rights. They fail if the key or the memory has gone. */
bool emu_range_read(const struct emu_qp *qp, struct emu_range range, void *data);
bool emu_range_write(const struct emu_qp *qp, struct emu_range range, const void *data);

/* Where a range is, if it is in one piece and can be written; otherwise NULL. */
void *emu_range_pointer(const struct emu_qp *qp, struct emu_range range);

/* The bytes in a request's pieces and gather entries. */
uint64_t emu_payload_length(const struct wqe_wr *wr);

/* The next three return 0 or a syndrome. */
uint8_t emu_gather_check(const struct emu_qp *qp, const struct wqe_wr *wr);
uint8_t emu_gather(const struct emu_qp *qp, const struct wqe_wr *wr, uint32_t offset, uint8_t *data,
		   uint32_t length);

/* Writes through the gather entries of @wr. With NULL @data it only tells whether it could. */
uint8_t emu_scatter(const struct emu_qp *qp, uint32_t pd, const struct wqe_wr *wr, uint32_t offset,
		    const uint8_t *data, uint32_t length);

#endif
