// SPDX-License-Identifier: MIT
/*
 * events SEED COUNT: gives the installed mlx5 provider and libwqe the same CQEs of tag matching
 * and of signature errors, and compares what they report.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include "emu/kernel/kernel.h"
#include "provider/calls/scenarios.h"
#include "util/text.h"

enum { EXIT_USAGE = 2 };

int main(int argc, char **argv)
{
	uint64_t seed, count;

	if (argc != 3 || !text_to_number(argv[1], &seed) || !text_to_number(argv[2], &count) ||
	    count > UINT32_MAX)
		errx(EXIT_USAGE, "usage: events SEED COUNT");
	errno = emu_kernel_start();
	if (errno)
		err(EXIT_USAGE, "cannot start the fake kernel");
	emu_card.ethernet = false;
	compare_tag_events(seed, count);
	compare_signature_errors(seed, count);
	return EXIT_SUCCESS;
}
