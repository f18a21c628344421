// SPDX-License-Identifier: MIT
/*
 * The rest of the kernel, for the drivers to link with. Their stubs that answer from the case are
 * in kernel/. These read no argument, so they do without the kernel's types.
 */
#include <err.h>
#include <stdlib.h>

#define RETURNS_ZERO(name) \
	long name(void);   \
	long name(void)    \
	{                  \
		return 0;  \
	}

#define NOT_REACHED(name)                                                       \
	void name(void);                                                        \
	void name(void)                                                         \
	{                                                                       \
		errx(EXIT_FAILURE, "the driver called %s(), a stub", __func__); \
	}

/* There is one thread, and no memory map: the stub for DMA uses only the offset in a page. */
unsigned long jiffies, page_offset_base, phys_base, vmemmap_base, current_task;

RETURNS_ZERO(__SCT__might_resched)
RETURNS_ZERO(__init_swait_queue_head)
RETURNS_ZERO(_raw_spin_lock_irqsave)
RETURNS_ZERO(_raw_spin_unlock_irqrestore)
RETURNS_ZERO(dma_sync_single_for_cpu)
RETURNS_ZERO(dma_sync_single_for_device)
RETURNS_ZERO(dma_unmap_page_attrs)
RETURNS_ZERO(down)
RETURNS_ZERO(free_pages)
RETURNS_ZERO(is_vmalloc_addr)
RETURNS_ZERO(mlx5e_skb_cb_hwtstamp_init)
RETURNS_ZERO(mutex_lock)
RETURNS_ZERO(mutex_unlock)
RETURNS_ZERO(skb_clone_tx_timestamp)
RETURNS_ZERO(up)

/* Errors, full queues, virtual functions and other features. */
NOT_REACHED(__SCK__might_resched)
NOT_REACHED(__SCK__preempt_schedule_notrace)
NOT_REACHED(__SCK__tp_func_xdp_exception)
NOT_REACHED(__dev_kfree_skb_any)
NOT_REACHED(__iowrite64_copy)
NOT_REACHED(__warn_printk)
NOT_REACHED(_dev_err)
NOT_REACHED(_dev_warn)
NOT_REACHED(_printk)
NOT_REACHED(_raw_spin_lock)
NOT_REACHED(_raw_spin_unlock)
NOT_REACHED(complete)
NOT_REACHED(dev_driver_string)
NOT_REACHED(en_print)
NOT_REACHED(eth_get_headlen)
NOT_REACHED(ipv6_find_hdr)
NOT_REACHED(mlx4_get_parav_qkey)
NOT_REACHED(mlx4_get_roce_gid_from_slave)
NOT_REACHED(mlx5_ib_gsi_post_recv)
NOT_REACHED(mlx5_ib_gsi_post_send)
NOT_REACHED(netdev_warn)
NOT_REACHED(netif_tx_wake_queue)
NOT_REACHED(refcount_warn_saturate)
NOT_REACHED(skb_copy_bits)
NOT_REACHED(skb_tstamp_tx)
NOT_REACHED(usleep_range_state)
