/* SPDX-License-Identifier: MIT */
/* A case's ring as both mlx5 drivers know it: a list of pages, even if they are contiguous. */
#ifndef LINUX_KERNEL_MLX5_RING_H
#define LINUX_KERNEL_MLX5_RING_H

#include <linux/mlx5/driver.h>

#include "linux/drivers.h"

static inline void make_ring(struct mlx5_frag_buf_ctrl *ring, const struct linux_post *post)
{
	static struct mlx5_buf_list pages[LINUX_MAX_PAGES];

	for (u32 i = 0; i < post->page_count; i++)
		pages[i].buf = post->pages[i];
	mlx5_init_fbc(pages, ilog2(post->attr->stride), ilog2(post->attr->depth), ring);
}

#endif
