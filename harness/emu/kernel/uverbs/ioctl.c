// SPDX-License-Identifier: MIT
/*
 * The commands that libibverbs sends by ioctl(). Those of the core it also knows how to write, so
 * only DEVX is answered here: firmware commands, and the two objects that UCX makes before it
 * believes their replies.
 */
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "emu/kernel/uverbs/commands.h"
#include "emu/kernel/uverbs/firmware.h"
#include "emu/objects/dma.h"

static struct ib_uverbs_attr *attribute(struct ib_uverbs_ioctl_hdr *call, uint16_t id)
{
	for (unsigned int i = 0; i < call->num_attrs; i++)
		if (call->attrs[i].attr_id == id)
			return &call->attrs[i];
	return NULL;
}

static int run_firmware_command(struct emu_firmware_call *command, emu_firmware_handler *run,
				const struct ib_uverbs_attr *in, const struct ib_uverbs_attr *out)
{
	int error;

	if (!in || !out || MIN(in->len, out->len) < EMU_FIRMWARE_HEADER)
		return EINVAL;
	if (!emu_dma_copy(command->in, emu_pointer(in->data), MIN(in->len, sizeof(command->in))) ||
	    !emu_dma_probe(out->data, out->len, true))
		return EFAULT;
	error = run(command);
	if (!emu_dma_copy(emu_pointer(out->data), command->out,
			  MIN(out->len, sizeof(command->out))))
		return EFAULT;
	return error;
}

static int ask_card(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	return run_firmware_command(&(struct emu_firmware_call){ .context = context },
				    emu_query_capabilities,
				    attribute(call, MLX5_IB_ATTR_DEVX_OTHER_CMD_IN),
				    attribute(call, MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT));
}

static int create_object(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	struct ib_uverbs_attr *handle = attribute(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE);
	struct emu_firmware_call command = { .context = context };
	int error;

	if (!handle)
		return EINVAL;
	error = run_firmware_command(&command, emu_devx_create,
				     attribute(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN),
				     attribute(call, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_OUT));
	handle->data = command.handle;
	return error;
}

static int modify_object(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	const struct ib_uverbs_attr *handle = attribute(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_HANDLE);

	if (!handle)
		return EINVAL;
	return run_firmware_command(
		&(struct emu_firmware_call){ .context = context, .handle = handle->data },
		emu_devx_modify_qp, attribute(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN),
		attribute(call, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_OUT));
}

static int query_object(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	const struct ib_uverbs_attr *handle = attribute(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_HANDLE);

	if (!handle)
		return EINVAL;
	return run_firmware_command(
		&(struct emu_firmware_call){ .context = context, .handle = handle->data },
		emu_devx_query, attribute(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_IN),
		attribute(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_OUT));
}

static int destroy_object(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	const struct ib_uverbs_attr *handle = attribute(call, MLX5_IB_ATTR_DEVX_OBJ_DESTROY_HANDLE);

	return handle ? emu_devx_destroy(context, handle->data) : EINVAL;
}

static int register_memory(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	const struct ib_uverbs_attr *addr = attribute(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR);
	const struct ib_uverbs_attr *length = attribute(call, MLX5_IB_ATTR_DEVX_UMEM_REG_LEN);
	const struct ib_uverbs_attr *id = attribute(call, MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID);
	struct ib_uverbs_attr *handle = attribute(call, MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE);
	uint32_t number = emu_new_number(EMU_DEVX_MEMORY);
	struct emu_object *memory;

	if (!addr || !length || !id || !handle || !length->data || id->len != sizeof(number))
		return EINVAL;
	if (!emu_dma_probe(addr->data, length->data, false) ||
	    !emu_dma_copy(emu_pointer(id->data), &number, sizeof(number)))
		return EFAULT;
	memory = calloc(1, sizeof(*memory));
	if (!memory)
		return ENOMEM;
	emu_add(memory, EMU_DEVX_MEMORY, number, context, NULL);
	handle->data = number;
	return 0;
}

static int deregister_memory(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	const struct ib_uverbs_attr *handle = attribute(call, MLX5_IB_ATTR_DEVX_UMEM_DEREG_HANDLE);
	void *memory = handle ? emu_find(EMU_DEVX_MEMORY, handle->data, context) : NULL;

	if (!memory)
		return EINVAL;
	emu_destroy(memory);
	return 0;
}

/* No event can be subscribed to, so the channel is a descriptor that never becomes readable. */
static int open_event_channel(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	struct ib_uverbs_attr *fd = attribute(call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_HANDLE);

	(void)context;
	if (!fd)
		return EINVAL;
	fd->data_s64 = eventfd(0, EFD_CLOEXEC);
	return fd->data_s64 < 0 ? errno : 0;
}

static const struct method {
	uint16_t object, method;
	int (*run)(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call);
} mlx5_methods[] = {
	{ MLX5_IB_OBJECT_DEVX, MLX5_IB_METHOD_DEVX_OTHER, ask_card },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_CREATE, create_object },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_MODIFY, modify_object },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_QUERY, query_object },
	{ MLX5_IB_OBJECT_DEVX_OBJ, MLX5_IB_METHOD_DEVX_OBJ_DESTROY, destroy_object },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_REG, register_memory },
	{ MLX5_IB_OBJECT_DEVX_UMEM, MLX5_IB_METHOD_DEVX_UMEM_DEREG, deregister_memory },
	{ MLX5_IB_OBJECT_DEVX_ASYNC_EVENT_FD, MLX5_IB_METHOD_DEVX_ASYNC_EVENT_FD_ALLOC,
	  open_event_channel },
};

/* Whether libibverbs, told that there is no ioctl(), has another way to do the same. */
static bool has_fallback(const struct ib_uverbs_ioctl_hdr *call)
{
	if (call->object_id == UVERBS_OBJECT_MR)
		return call->method_id == UVERBS_METHOD_MR_DESTROY;
	if (call->object_id == UVERBS_OBJECT_DEVICE &&
	    call->method_id == UVERBS_METHOD_QUERY_CONTEXT)
		return false;
	return call->object_id <= UVERBS_OBJECT_WQ && call->method_id < 1U << UVERBS_ID_NS_SHIFT;
}

int emu_ioctl(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call)
{
	if (!emu_dma_probe((uintptr_t)call, sizeof(*call), true) ||
	    !emu_dma_probe((uintptr_t)call->attrs, call->num_attrs * sizeof(*call->attrs), true))
		return EFAULT;
	if (has_fallback(call))
		return ENOTTY;
	if (context->model->family != WQE_MLX5)
		return EOPNOTSUPP;
	if (!context->card.devx)
		return EPERM;
	for (size_t i = 0; i < ARRAY_COUNT(mlx5_methods); i++)
		if (mlx5_methods[i].object == call->object_id &&
		    mlx5_methods[i].method == call->method_id)
			return mlx5_methods[i].run(context, call);
	return EOPNOTSUPP;
}
