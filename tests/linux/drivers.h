/* SPDX-License-Identifier: MIT */
/*
 * Linux's drivers, as the recorder calls them. The files in kernel/ are built with the kernel's
 * headers and the recorder with the C library's, so this is all that the two sides share.
 */
#ifndef LINUX_DRIVERS_H
#define LINUX_DRIVERS_H

#include "cases/case.h"

enum { LINUX_PAGE = 4096, LINUX_MAX_PAGES = 1024 };

struct linux_post {
	const struct wqe_sq_attr *attr; /* its pointers are not set */
	const struct case_qp *qp;
	const struct case_wr *request;
	const struct wqe_wr *wr;

	void *const *pages; /* where each LINUX_PAGE bytes of the ring are */
	uint32_t page_count;
	void *record, *uar, *blueflame;

	uint32_t slots; /* set by the driver: how far its producer counter moved */
};

/* Each posts the request and returns NULL, or returns why that driver cannot build it. */
const char *linux_mlx4_ib(struct linux_post *post);
const char *linux_mlx4_en(struct linux_post *post);
const char *linux_mlx5_ib(struct linux_post *post);
const char *linux_mlx5e(struct linux_post *post);
const char *linux_mlx5e_dump(struct linux_post *post);

#endif
