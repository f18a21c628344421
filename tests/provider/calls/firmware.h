/* SPDX-License-Identifier: MIT */
/*
 * Makes the fake kernel's mlx5 card seem to have signatures, encryption, copies and tag matching,
 * as far as the provider can tell before it posts. A program gets it by linking with
 * --wrap=emu_file_ioctl,--wrap=emu_file_write.
 */
#ifndef PROVIDER_CALLS_FIRMWARE_H
#define PROVIDER_CALLS_FIRMWARE_H

#include <stdbool.h>
#include <stdint.h>

struct firmware {
	/* Read when a device is opened. */
	bool crypto_one_block;
	uint64_t max_copy; /* a power of two, or 0 for 2 GiB */

	/* What the next objects get. */
	uint32_t key, dek;
	uint32_t psvs[2]; /* in turn: a key's memory side is made first */
	uint32_t psvs_made;
};

extern struct firmware firmware;

#endif
