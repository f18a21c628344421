/* SPDX-License-Identifier: MIT */
/* A case as a socket buffer, for both Ethernet drivers. */
#ifndef LINUX_KERNEL_PACKET_H
#define LINUX_KERNEL_PACKET_H

#include <linux/netdevice.h>

#include "linux/drivers.h"

/*
 * Makes the packet of `wr`, which lasts until the next call. Its linear part is the TSO header or
 * the pieces, and then the first gather entry; each further entry is a fragment. Mapping a part
 * for DMA gives the address of its entry, and stores the entry's key in *key unless that is NULL.
 * Returns NULL if a packet cannot have these entries.
 */
struct sk_buff *packet_make(const struct wqe_wr *wr, __be32 *key);

/* An idle transmit queue. With `more`, the stack tells the driver not to ring the doorbell yet. */
struct netdev_queue *packet_queue(bool more);

#endif
