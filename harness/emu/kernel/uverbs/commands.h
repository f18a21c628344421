/* SPDX-License-Identifier: MIT */
/* The uverbs commands, as libibverbs writes them to the verbs file. */
#ifndef EMU_KERNEL_UVERBS_COMMANDS_H
#define EMU_KERNEL_UVERBS_COMMANDS_H

#include <errno.h>
#include <fcntl.h>
#include <rdma/mlx4-abi.h>
#include <rdma/mlx5-abi.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/stat.h>

#include "emu/card/shared.h"
#include "emu/objects/objects.h"

/* All four parts are zero-extended copies, so a provider of any age can send or take less. */
struct emu_command {
	struct emu_context *context;
	bool mlx5;
	bool extended;
	const void *in, *driver_in;
	void *out, *driver_out;
	size_t in_size, out_size, driver_out_size; /* as the provider gave them */
};

/* Runs one message. This and every handler return 0 or an errno value. */
int emu_dispatch(struct emu_context *context, const void *message, size_t length);

/* ioctl.c */
int emu_ioctl(struct emu_context *context, struct ib_uverbs_ioctl_hdr *call);

/* memory.c: a key that is not valid yet, numbered from *@next. NULL without memory. */
struct emu_key *emu_new_key(struct emu_object *pd, enum emu_key_type type, uint32_t *next);

/* qp_state.c */
int emu_change_qp(struct emu_qp *qp, struct ib_uverbs_modify_qp in);

/* The attributes that the QP must be given on its way to a state. */
uint32_t emu_needed_attributes(const struct emu_qp *qp, enum ibv_qp_state to);

typedef int emu_handler(const struct emu_command *command);

/* device.c */
emu_handler emu_get_context, emu_query_device, emu_query_port;
/* memory.c */
emu_handler emu_alloc_pd, emu_open_xrcd, emu_reg_mr, emu_alloc_mw, emu_create_ah;
/* cq.c */
emu_handler emu_create_channel, emu_create_cq, emu_resize_cq;
/* srq.c */
emu_handler emu_create_srq, emu_create_xsrq, emu_modify_srq, emu_query_srq;
/* qp.c */
emu_handler emu_create_qp;
/* qp_state.c */
emu_handler emu_modify_qp, emu_query_qp;
/* wq.c */
emu_handler emu_create_wq, emu_modify_wq, emu_create_wq_table;
/* rss.c */
emu_handler emu_create_rss_qp;
/* flow.c */
emu_handler emu_create_flow;
/* multicast.c */
emu_handler emu_attach_mcast, emu_detach_mcast;

enum {
	EMU_MAX_OBJECTS = 1 << 15,
	EMU_MLX5_MAX_SEND_WQE = 1024,
	EMU_MLX5_MAX_RECV_WQE = 512,
	EMU_MAX_WR = 1 << 15,
	EMU_MAX_SGE = 64,
	EMU_MAX_SRQ_SGE = 31,
	EMU_MAX_CQE = (1 << 22) - 1,
};

/* Striding queues: the size of a stride, and how many a WQE has. */
enum {
	EMU_MIN_LOG_STRIDE_SIZE = 6,
	EMU_MAX_LOG_STRIDE_SIZE = 13,
	EMU_MIN_LOG_STRIDES = 9,
	EMU_MAX_LOG_STRIDES = 16,
};

static inline uint32_t emu_round_up_pow2(uint32_t n)
{
	return n <= 1 ? 1 : 2U << (31 - __builtin_clz(n - 1));
}

/* Not through fstat(), which the emulator stands in for. 0 if @fd is not open. */
static inline ino_t emu_inode(int fd)
{
	struct stat file;

	return fstatat(fd, "", &file, AT_EMPTY_PATH) ? 0 : file.st_ino;
}

enum { EMU_MAX_FD = 1 << 16 };

/* Whether @fd is still the file that @inodes has for it. A signal handler may ask. */
static inline bool emu_has_inode(const ino_t inodes[EMU_MAX_FD], int fd)
{
	ino_t inode =
		fd >= 0 && fd < EMU_MAX_FD ? __atomic_load_n(&inodes[fd], __ATOMIC_RELAXED) : 0;

	/* dup2() and close_range() can take the number from us unseen. */
	return inode && inode == emu_inode(fd);
}

/* The MAC and VLAN for reaching @dgid from a port's GID. Returns 0 or an errno value. */
int emu_resolve(unsigned int port, unsigned int sgid_index, const uint8_t *dgid, uint8_t *mac,
		uint16_t *vlan);

#endif
