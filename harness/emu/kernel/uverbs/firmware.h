/* SPDX-License-Identifier: MIT */
/* The mlx5 firmware commands that reach the card through DEVX. */
#ifndef EMU_KERNEL_UVERBS_FIRMWARE_H
#define EMU_KERNEL_UVERBS_FIRMWARE_H

#include <errno.h>

#include "emu/objects/objects.h"
#include "util/bytes.h"

enum { EMU_FIRMWARE_HEADER = 16, EMU_FIRMWARE_PAGE = 4096 };

/* A command, zero-extended, and its reply, which starts as zeros. */
struct emu_firmware_call {
	struct emu_context *context;
	uint64_t handle; /* of the object that it is about, or that it has made */
	uint8_t in[512];
	uint8_t out[EMU_FIRMWARE_HEADER + EMU_FIRMWARE_PAGE];
};

/* Returns 0 or an errno value: EOPNOTSUPP for a command that is not emulated. */
typedef int emu_firmware_handler(struct emu_firmware_call *call);

/* devx_caps.c */
emu_firmware_handler emu_query_capabilities;
/* devx_qp.c */
emu_firmware_handler emu_devx_modify_qp;
/* devx_objects.c */
emu_firmware_handler emu_devx_create, emu_devx_query;
int emu_devx_destroy(struct emu_context *context, uint64_t handle);

/* The firmware's structures count bits from the top of their first byte. */
static inline uint32_t emu_firmware_get(const uint8_t *bytes, unsigned int at, unsigned int width)
{
	return load_be32(bytes + at / 32 * sizeof(uint32_t)) << at % 32 >> (32 - width);
}

static inline void emu_firmware_put(uint8_t *bytes, unsigned int at, unsigned int width,
				    uint32_t value)
{
	uint8_t *word = bytes + at / 32 * sizeof(uint32_t);

	store_be(word, sizeof(uint32_t), load_be32(word) | value << (32 - at % 32 - width));
}

static inline uint16_t emu_firmware_opcode(const struct emu_firmware_call *call)
{
	return load_be16(call->in);
}

/* What the command applies to: a page of capabilities, or a type of object. */
static inline uint16_t emu_firmware_modifier(const struct emu_firmware_call *call)
{
	return load_be16(call->in + 6);
}

enum emu_firmware_status { EMU_BAD_PARAMETER = 3, EMU_BAD_RESOURCE = 5 };

/* The firmware's reason is in the reply, and Linux says only that there is one. */
static inline int emu_firmware_refuse(struct emu_firmware_call *call,
				      enum emu_firmware_status status)
{
	call->out[0] = status;
	return EREMOTEIO;
}

#endif
