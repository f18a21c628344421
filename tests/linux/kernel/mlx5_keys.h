/* SPDX-License-Identifier: MIT */
/*
 * The part of mlx5_ib.c that calls umr.c, which revokes and updates keys. A long list of pages
 * goes in pieces, of which a case is one: the driver posts them all, and the others go to a QP
 * that nothing reads.
 */
#ifndef LINUX_KERNEL_MLX5_KEYS_H
#define LINUX_KERNEL_MLX5_KEYS_H

#include "verbs.h"

static struct {
	const struct wqe_key_update *update;
	struct mlx5_ib_qp *qp, other_qp;
	struct pci_dev pci;
	struct ib_umem pages;
	size_t piece_size; /* the largest buffer that the driver can get */
	u64 pieces_before, pages_left;
} change;

static void choose_qp(void)
{
	struct mlx5_ib_qp *qp = change.pieces_before-- ? &change.other_qp : change.qp;

	qp->sq.tail = qp->sq.head;
	to_mdev(qp->ibqp.device)->umrc.qp = &qp->ibqp;
}

/* Stubs. Each UMR succeeds at once, and the pages are many but all at address 0. */

void wait_for_completion(struct completion *done)
{
	container_of(done, struct mlx5r_umr_context, done)->status = IB_WC_SUCCESS;
	choose_qp();
}

unsigned long __get_free_pages(gfp_t flags, unsigned int order)
{
	static u8 list[MLX5_MAX_UMR_CHUNK] __aligned(PAGE_SIZE);

	return order <= get_order(change.piece_size) ? (unsigned long)list : 0;
}

dma_addr_t dma_map_page_attrs(struct device *device, struct page *page, size_t offset, size_t size,
			      enum dma_data_direction direction, unsigned long attrs)
{
	return change.update->list_addr;
}

void __rdma_block_iter_start(struct ib_block_iter *iterator, struct scatterlist *list,
			     unsigned int count, unsigned long page_size)
{
	*iterator = (struct ib_block_iter){ .__pg_bit = ilog2(page_size) };
}

bool __rdma_block_iter_next(struct ib_block_iter *iterator)
{
	return change.pages_left--;
}

bool pcie_relaxed_ordering_enabled(struct pci_dev *device)
{
	return change.update->access & WQE_ACCESS_RELAXED_READ;
}

static void make_other_qp(void)
{
	static u8 ring[PAGE_SIZE] __aligned(PAGE_SIZE);
	static struct mlx5_buf_list page = { .buf = ring };
	static __be32 record[2];
	static u64 doorbell;
	static struct mlx5_sq_bfreg reg = { .map = &doorbell };
	struct mlx5_ib_qp *qp = &change.other_qp;

	*qp = *change.qp;
	qp->db.db = record;
	qp->bf.bfreg = &reg;
	qp->sq.wqe_cnt = PAGE_SIZE / MLX5_SEND_WQE_BB;
	qp->sq.cur_post = 0;
	mlx5_init_fbc(&page, ilog2(MLX5_SEND_WQE_BB), ilog2(qp->sq.wqe_cnt), &qp->sq.fbc);
	qp->sq.cur_edge = get_sq_edge(&qp->sq, 0);
}

/* The driver falls back to smaller pieces when memory is short. Returns 0 if none fits the case. */
static size_t piece_size_of(const struct wqe_key_update *update)
{
	static const size_t sizes[] = { MLX5_MAX_UMR_CHUNK, MLX5_SPARE_UMR_CHUNK, PAGE_SIZE };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (update->list_offset % sizes[i] == 0 &&
		    (update->flags & WQE_UPDATE_MORE ? update->list_size == sizes[i] :
						       update->list_size <= sizes[i]))
			return sizes[i];
	return 0;
}

static const char *give_pages(struct mlx5_ib_mr *mr, const struct wqe_key_update *update)
{
	const u32 flags = update->flags;

	change.piece_size = piece_size_of(update);
	if (!change.piece_size || update->list_offset > 4 * MLX5_MAX_UMR_CHUNK)
		return "mlx5_ib does not cut a list of pages so";
	change.pieces_before = update->list_offset / change.piece_size;
	change.pages_left = (update->list_offset + update->list_size) / sizeof(struct mlx5_mtt) +
			    !!(flags & WQE_UPDATE_MORE);
	change.pages.length = change.pages_left << update->page_shift;
	mr->umem = &change.pages;
	mr->page_shift = update->page_shift;
	mr->ibmr.iova = update->addr;
	mr->ibmr.length = update->length;
	choose_qp();
	if (mlx5r_umr_update_mr_pas(
		    mr, (flags & WQE_UPDATE_FREE ? MLX5_IB_UPD_XLT_ENABLE : 0) |
				(flags & WQE_UPDATE_RANGE ? MLX5_IB_UPD_XLT_ADDR : 0) |
				(flags & WQE_UPDATE_ACCESS ? MLX5_IB_UPD_XLT_ACCESS : 0)))
		return "mlx5_ib refuses it";
	return NULL;
}

static const char *change_key(const struct linux_post *post, struct mlx5_ib_qp *qp,
			      struct mlx5_ib_mr *mr)
{
	const struct wqe_key_update *update = post->wr->extra->update;
	struct mlx5_ib_dev *device = to_mdev(qp->ibqp.device);
	void *caps = device->mdev->caps.hca[MLX5_CAP_GENERAL]->cur;
	struct ib_pd *pd = qp->ibqp.pd;
	int error;

	if (post->wr->flags || !qp->sq_signal_bits)
		return "mlx5_ib changes keys on a QP that signals everything, and with no flags";
	if (update->access & WQE_ACCESS_RELAXED_READ &&
	    !(update->access & WQE_ACCESS_RELAXED_WRITE))
		return "mlx5_ib relaxes reads only together with writes";
	memset(&change, 0, sizeof(change));
	change.update = update;
	change.qp = qp;
	make_other_qp();
	MLX5_SET(cmd_hca_cap, caps, atomic, !!(update->flags & WQE_UPDATE_ATOMIC));
	MLX5_SET(cmd_hca_cap, caps, relaxed_ordering_write_umr,
		 !!(update->flags & WQE_UPDATE_RELAXED_WRITE));
	MLX5_SET(cmd_hca_cap, caps, relaxed_ordering_read_umr,
		 !!(update->flags & WQE_UPDATE_RELAXED_READ));
	device->mdev->pdev = &change.pci;
	device->umrc.pd = pd;
	to_mpd(pd)->pdn = update->pd;
	pd->local_dma_lkey = update->list_lkey;
	mr->ibmr.device = qp->ibqp.device;
	mr->ibmr.pd = pd;
	mr->mmkey.key = update->key;
	mr->access_flags = verbs_access(update->access);

	if (post->wr->op == WQE_OP_UPDATE_KEY && update->list_size)
		return give_pages(mr, update);
	choose_qp();
	error = post->wr->op == WQE_OP_REVOKE_KEY ?
			mlx5r_umr_revoke_mr(mr) :
			mlx5r_umr_rereg_pd_access(mr, pd, mr->access_flags);
	return error ? "mlx5_ib refuses it" : NULL;
}

#endif
