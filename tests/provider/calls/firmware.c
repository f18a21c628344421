// SPDX-License-Identifier: MIT
/* Answers what the fake kernel would refuse, and passes the rest on to it. */
#include "provider/calls/firmware.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <string.h>

#include "util/array.h"
#include "util/bytes.h"

/* Firmware commands, which start with one of these. */
enum {
	QUERY_CAPABILITIES = 0x100,
	CREATE_KEY = 0x200,
	ENABLE_COPY = 0x50e,
	CREATE_PSV = 0x600,
	CREATE_DEK = 0xa00,
};

enum { MODIFIER_AT = 6, GENERAL_PAGE = 1, NUMBER_AT = 8, REPLY_BODY_AT = 16 };

/* Bits of the general page, from the top of its first byte, by rdma-core's names. */
enum {
	LOG_DMA_MMO_MAX_SIZE_END = 0x70,
	SIG_CRC64_XP10 = 0x147,
	SIG_CRC32C = 0x148,
	SIG_BLOCK_4048 = 0x1f0,
	SHO = 0x217,
	AES_XTS_SINGLE_BLOCK = 0x3f1,
	AES_XTS_MULTI_BLOCK = 0x3f2,
	GENERAL_OBJECT_DEK = 0x433,
	CRYPTO = 0x469,
	SIGERR_DOMAIN_AND_SIG_TYPE = 0x480,
	DMA_MMO_QP = 0x748,
};

struct firmware firmware;

static void describe(uint8_t *page)
{
	const unsigned int bits[] = {
		SHO,
		SIGERR_DOMAIN_AND_SIG_TYPE,
		SIG_CRC64_XP10,
		SIG_CRC32C,
		SIG_BLOCK_4048,
		CRYPTO,
		GENERAL_OBJECT_DEK,
		firmware.crypto_one_block ? AES_XTS_SINGLE_BLOCK : AES_XTS_MULTI_BLOCK,
		DMA_MMO_QP,
	};

	for (size_t i = 0; i < ARRAY_COUNT(bits); i++)
		page[bits[i] / 8] |= 0x80 >> bits[i] % 8;
	if (firmware.max_copy)
		page[LOG_DMA_MMO_MAX_SIZE_END / 8 - 1] = __builtin_ctzll(firmware.max_copy);
}

/* The provider has zeroed the reply, which means success. */
static int run_command(const uint8_t *command, uint8_t *reply)
{
	if (!command || !reply)
		return EINVAL;
	switch (load_be16(command)) {
	case QUERY_CAPABILITIES:
		if (load_be16(command + MODIFIER_AT) == GENERAL_PAGE)
			describe(reply + REPLY_BODY_AT);
		return 0;
	case CREATE_KEY:
		store_be(reply + NUMBER_AT, 4, firmware.key >> 8);
		return 0;
	case CREATE_PSV:
		store_be(reply + REPLY_BODY_AT, 4, firmware.psvs[firmware.psvs_made++ % 2]);
		return 0;
	case CREATE_DEK:
		store_be(reply + NUMBER_AT, 4, firmware.dek);
		return 0;
	default:
		return load_be16(command) == ENABLE_COPY ? 0 : EOPNOTSUPP;
	}
}

static uint8_t *buffer_of(const struct ib_uverbs_ioctl_hdr *call, uint16_t id)
{
	for (unsigned int i = 0; i < call->num_attrs; i++)
		if (call->attrs[i].attr_id == id)
			return (uint8_t *)(uintptr_t)call->attrs[i].data;
	return NULL;
}

int __real_emu_file_ioctl(int fd, struct ib_uverbs_ioctl_hdr *call);
int __wrap_emu_file_ioctl(int fd, struct ib_uverbs_ioctl_hdr *call);

int __wrap_emu_file_ioctl(int fd, struct ib_uverbs_ioctl_hdr *call)
{
	static const struct method {
		uint16_t object, method, command, reply;
	} methods[] = {
		{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, MLX5_IB_ATTR_DEVX_OTHER_CMD_IN,
		  MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT },
		{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_CREATE,
		  MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_OUT },
		{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_MODIFY,
		  MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_OUT },
	};

	for (const struct method *m = methods; m < methods + ARRAY_COUNT(methods); m++)
		if (call->object_id == m->object && call->method_id == m->method)
			return run_command(buffer_of(call, m->command), buffer_of(call, m->reply));
	if (call->object_id == MLX5_IB_OBJECT_DEVX_OBJ &&
	    call->method_id == MLX5_IB_METHOD_DEVX_OBJ_DESTROY)
		return 0;
	return __real_emu_file_ioctl(fd, call);
}

int __real_emu_file_write(int fd, const void *message, size_t length);
int __wrap_emu_file_write(int fd, const void *message, size_t length);

/* Lets a UMR change a key's low byte. */
static int open_context(int fd, const struct ib_uverbs_cmd_hdr *header, size_t length)
{
	const struct ib_uverbs_get_context *command = (const void *)(header + 1);
	struct ib_uverbs_get_context_resp *reply = (void *)(uintptr_t)command->response;
	const int error = __real_emu_file_write(fd, header, length);

	if (!error)
		((struct mlx5_ib_alloc_ucontext_resp *)(reply + 1))->comp_mask |=
			MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_MKEY_UPDATE_TAG;
	return error;
}

/* Where nothing runs, a tag-matching SRQ is a plain one. */
static int create_srq(int fd, const void *message, size_t length)
{
	uint64_t copy[64];
	struct ib_uverbs_create_xsrq *command = (void *)((struct ib_uverbs_cmd_hdr *)copy + 1);

	if (length > sizeof(copy))
		return EINVAL;
	memcpy(copy, message, length);
	if (command->srq_type == IBV_SRQT_TM)
		command->srq_type = IBV_SRQT_BASIC;
	return __real_emu_file_write(fd, copy, length);
}

int __wrap_emu_file_write(int fd, const void *message, size_t length)
{
	const struct ib_uverbs_cmd_hdr *header = message;

	if (header->command == IB_USER_VERBS_CMD_GET_CONTEXT)
		return open_context(fd, header, length);
	if (header->command == IB_USER_VERBS_CMD_CREATE_XSRQ)
		return create_srq(fd, message, length);
	return __real_emu_file_write(fd, message, length);
}
