/* SPDX-License-Identifier: MIT */
/* Reading the capabilities of an mlx5 card that plain verbs does not report. */
#ifndef RIG_DEVICE_FIRMWARE_H
#define RIG_DEVICE_FIRMWARE_H

#include <infiniband/verbs.h>
#include <stdbool.h>

/* A field of a page of QUERY_HCA_CAP. As in the firmware, `at` counts bits from the page's top. */
struct rig_capability {
	uint16_t page, at, width;
};

/* Returns its value, or -1 where the kernel, the firmware or the user's rights allow no DEVX. */
int rig_firmware_capability(struct ibv_context *context, struct rig_capability field);

/* What the stock provider says that the card offers. It asks through DEVX too. */
enum rig_offer {
	RIG_OFFERS_DEVX = 1 << 0,
	RIG_OFFERS_COPY = 1 << 1,
	RIG_OFFERS_SIGNATURES = 1 << 2,
	RIG_OFFERS_CRC32C = 1 << 3,
	RIG_OFFERS_CRC64 = 1 << 4,
	RIG_OFFERS_XTS = 1 << 5, /* with keys that are given in plaintext */
	RIG_OFFERS_XTS_MANY = 1 << 6,
	RIG_OFFERS_WAIT_TIME = 1 << 7,
};

struct rig_offers {
	unsigned int bits; /* enum rig_offer */
	uint64_t max_copy;
	bool real_time; /* its queues may keep time in seconds and nanoseconds, not in cycles */
};

struct rig_offers rig_firmware_offers(struct ibv_context *context);

#endif
