/* SPDX-License-Identifier: MIT */
/* Part of <wqe/verbs.h>: adopting the queues and addresses of the mlx5 provider. */
#ifndef WQE_VERBS_MLX5_H
#define WQE_VERBS_MLX5_H

#include "../internal/verbs/mlx5.h"
#include "request.h"

/**
 * wqe_mlx5_device_open() - prepare to adopt the queues of a verbs context
 * @dev: the caller's object, which is filled in.
 * @context: an open verbs context. It stays the caller's, and must outlive @dev.
 *
 * Open one device object for a context, keep it in place while any of its queues is in use, and
 * adopt from one thread at a time.
 *
 * Return: 0; WQE_ERR_UNSUPPORTED if the device is not the mlx5 provider's; WQE_ERR_INVALID for a
 * NULL @context; or WQE_ERR_SYSTEM with errno set.
 */
WQE_HOST_API int wqe_mlx5_device_open(struct wqe_mlx5_device *dev, struct ibv_context *context)
{
	struct ibv_device_attr_ex attr;
	struct mlx5dv_context dv;
	int error = wqe_verbs_query_device(context, &attr);

	if (error)
		return error;
	if (!mlx5dv_is_supported(context->device))
		return WQE_ERR_UNSUPPORTED;
	error = wqe_mlx5_query_dv(
		context, MLX5DV_CONTEXT_MASK_SWP | MLX5DV_CONTEXT_MASK_TUNNEL_OFFLOADS, &dv);
	if (error)
		return error;
	wqe_device_init(&dev->common, context, &attr);
	dev->common.caps |= wqe_mlx5_ethernet_caps(&dv);
	return wqe_mlx5_learn_offloads(&dev->common);
}

/**
 * wqe_mlx5_device_close() - finish with a device object
 * @dev: from wqe_mlx5_device_open(). Its memory is free for reuse afterwards.
 *
 * Its queues must not be used afterwards. The verbs context stays open.
 */
WQE_HOST_API void wqe_mlx5_device_close(struct wqe_mlx5_device *dev)
{
	WQE_MEMSET(dev, 0, sizeof(*dev));
}

/**
 * wqe_mlx5_sq_attr_from_verbs() - describe a QP's send queue without adopting it
 * @attr: filled in. Its ring and record stay the provider's.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @qp: a verbs QP. It stays the caller's, and must outlive the queue.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * Use it to learn the ring's depth, or to change a limit before wqe_mlx5_sq_init(). The QP must
 * have left RESET. Queues that ring the same register get the same attr->doorbell, and must ring
 * under one lock.
 *
 * Return: 0; WQE_ERR_STATE in RESET; WQE_ERR_UNSUPPORTED if the QP has no send queue;
 * WQE_ERR_INVALID if it is another context's; WQE_ERR_NO_SPACE for too few ids or too many
 * registers; or WQE_ERR_SYSTEM with errno set.
 */
WQE_HOST_API int wqe_mlx5_sq_attr_from_verbs(struct wqe_sq_attr *attr, struct wqe_mlx5_device *dev,
					     struct ibv_qp *qp,
					     const struct wqe_verbs_options *options)
{
	int error = wqe_verbs_check(&dev->common, qp ? qp->context : NULL, &options);
	struct mlx5dv_qp dv;

	if (!error)
		error = wqe_verbs_sq_attr(attr, &dev->common, qp, options);
	if (!error)
		error = wqe_mlx5_dv_qp(&dv, qp);
	if (!error)
		error = wqe_device_register(&dev->common, dv.bf.reg, dv.bf.size, &attr->doorbell);
	if (error)
		return error;

	wqe_mlx5_learn_null_lkey(&dev->common, qp->pd);
	wqe_mlx5_learn_copy(attr, &dev->common, qp);
	attr->flags |= wqe_mlx5_verbs_signature();
	attr->ring = dv.sq.buf;
	attr->record = &dv.dbrec[MLX5_SND_DBR];
	attr->depth = dv.sq.wqe_cnt;
	attr->stride = dv.sq.stride;
	attr->max_wqe_size = wqe_mlx5_verbs_max_wqe_size(attr);
	if (attr->type == WQE_QP_RAW)
		attr->inline_header = wqe_mlx5_probe_inline_header(qp->pd, (uint8_t)attr->port);
	return wqe_verbs_ids(options, attr->depth, &attr->ids);
}

/**
 * wqe_mlx5_sq_from_verbs() - adopt a QP's send queue
 * @sq: the caller's object, which is filled in.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @qp: a verbs QP. It stays the caller's, and must outlive the queue.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * The QP must have left RESET, and verbs must not post to it, before or after. Adopt its CQ too:
 * the provider cannot complete requests that it has not seen. After a reset of the QP, call
 * wqe_mlx5_sq_reset(). For WQE_OP_COPY, create the QP with MLX5DV_QP_EX_WITH_MEMCPY.
 *
 * Return: 0; WQE_ERR_STATE if the queue has been used; or an error of
 * wqe_mlx5_sq_attr_from_verbs() or wqe_mlx5_sq_init().
 */
WQE_HOST_API int wqe_mlx5_sq_from_verbs(struct wqe_mlx5_sq *sq, struct wqe_mlx5_device *dev,
					struct ibv_qp *qp, const struct wqe_verbs_options *options)
{
	struct wqe_sq_attr attr;
	int error = wqe_mlx5_sq_attr_from_verbs(&attr, dev, qp, options);

	if (!error)
		error = wqe_verbs_check_unused(attr.record);
	return error ? error : wqe_mlx5_sq_init(sq, &attr);
}

/**
 * wqe_mlx5_rq_attr_from_verbs() - describe a QP's receive queue without adopting it
 * @attr: filled in. Its ring and record stay the provider's.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @qp: a verbs QP. It stays the caller's, and must outlive the queue.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * Return: 0; WQE_ERR_UNSUPPORTED if the QP has no receive queue; WQE_ERR_INVALID if it is another
 * context's; WQE_ERR_NO_SPACE for too few ids; or WQE_ERR_SYSTEM with errno set.
 */
WQE_HOST_API int wqe_mlx5_rq_attr_from_verbs(struct wqe_rq_attr *attr, struct wqe_mlx5_device *dev,
					     struct ibv_qp *qp,
					     const struct wqe_verbs_options *options)
{
	int error = wqe_verbs_check(&dev->common, qp ? qp->context : NULL, &options);
	struct mlx5dv_qp dv;

	if (!error)
		error = wqe_verbs_rq_attr(attr, qp, options);
	if (!error)
		error = wqe_mlx5_dv_qp(&dv, qp);
	if (error)
		return error;
	wqe_mlx5_learn_null_lkey(&dev->common, qp->pd);
	attr->flags |= wqe_mlx5_verbs_signature();
	/* A raw QP's CQEs hold a flow tag in place of its number, which only a signature needs. */
	if (qp->qp_type == IBV_QPT_RAW_PACKET && !(attr->flags & WQE_QUEUE_SIGNATURE))
		attr->qpn = 0;
	attr->ring = dv.rq.buf;
	attr->record = &dv.dbrec[MLX5_RCV_DBR];
	attr->depth = dv.rq.wqe_cnt;
	attr->stride = dv.rq.stride;
	return wqe_verbs_rq_finish(attr, options);
}

/**
 * wqe_mlx5_rq_from_verbs() - adopt a QP's receive queue
 * @rq: the caller's object, which is filled in.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @qp: a verbs QP. It stays the caller's, and must outlive the queue.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * Verbs must not post to it, before or after. After a reset of the QP, call wqe_mlx5_rq_reset().
 * A raw Ethernet QP receives from INIT on, so ring its receive doorbell only once it is in RTR, as
 * the provider does.
 *
 * Return: 0; WQE_ERR_STATE if the queue has been used; or an error of
 * wqe_mlx5_rq_attr_from_verbs() or wqe_mlx5_rq_init().
 */
WQE_HOST_API int wqe_mlx5_rq_from_verbs(struct wqe_mlx5_rq *rq, struct wqe_mlx5_device *dev,
					struct ibv_qp *qp, const struct wqe_verbs_options *options)
{
	struct wqe_rq_attr attr;
	int error = wqe_mlx5_rq_attr_from_verbs(&attr, dev, qp, options);

	if (!error)
		error = wqe_verbs_check_unused(attr.record);
	return error ? error : wqe_mlx5_rq_init(rq, &attr);
}

/**
 * wqe_mlx5_rq_attr_from_wq() - describe a work queue without adopting it
 * @attr: filled in. Its ring and record stay the provider's.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @wq: a verbs work queue. It stays the caller's, and must outlive the queue.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * Verbs does not tell whether it is striding, so @options must have its `mode`, and its
 * `wq_max_sge` if that is more than 1. They are checked against the size of the ring's slots.
 *
 * Return: 0; WQE_ERR_GEOMETRY if the slots are not what @options describe; WQE_ERR_UNSUPPORTED
 * for a mode that verbs cannot give a queue on this device;
 * WQE_ERR_INVALID if it is another context's; WQE_ERR_NO_SPACE for too few ids; or WQE_ERR_SYSTEM
 * with errno set.
 */
WQE_HOST_API int wqe_mlx5_rq_attr_from_wq(struct wqe_rq_attr *attr, struct wqe_mlx5_device *dev,
					  struct ibv_wq *wq,
					  const struct wqe_verbs_options *options)
{
	int error = wqe_verbs_check(&dev->common, wq ? wq->context : NULL, &options);
	struct mlx5dv_obj object;
	struct mlx5dv_rwq dv;

	WQE_MEMSET(&dv, 0, sizeof(dv));
	object.rwq.in = wq;
	object.rwq.out = &dv;
	if (!error)
		error = wqe_mlx5_verbs_check_mode(wq->context, &options->mode);
	if (!error)
		error = wqe_mlx5_dv_init(&object, MLX5DV_OBJ_RWQ);
	if (error)
		return error;
	WQE_MEMSET(attr, 0, sizeof(*attr));
	attr->flags = options->flags;
	attr->ring = dv.buf;
	attr->record = dv.dbrec;
	attr->depth = dv.wqe_cnt;
	attr->stride = dv.stride;
	wqe_mlx5_learn_null_lkey(&dev->common, wq->pd);
	/* The provider creates a signed work queue exactly when this variable exists. */
	if (getenv("MLX5_RWQ_SIGNATURE")) {
		attr->flags |= WQE_QUEUE_SIGNATURE;
		attr->qpn = wq->wq_num;
	}
	return wqe_verbs_wq_finish(attr,
				   (attr->flags & WQE_QUEUE_SIGNATURE ? 1U : 0U) +
					   wqe_is_striding(&options->mode),
				   options);
}

/**
 * wqe_mlx5_rq_from_wq() - adopt a work queue, such as one of those behind an RSS QP
 * @rq: the caller's object, which is filled in.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @wq: a verbs work queue. It stays the caller's, and must outlive the queue.
 * @options: as for wqe_mlx5_rq_attr_from_wq().
 *
 * Verbs must not post to it, before or after. Adopt its CQ too, with the same `mode`.
 * It receives once ibv_modify_wq() has made it ready. An RSS QP has no ring, and needs no adopting.
 *
 * Return: 0; WQE_ERR_STATE if the queue has been used; or an error of
 * wqe_mlx5_rq_attr_from_wq() or wqe_mlx5_rq_init().
 */
WQE_HOST_API int wqe_mlx5_rq_from_wq(struct wqe_mlx5_rq *rq, struct wqe_mlx5_device *dev,
				     struct ibv_wq *wq, const struct wqe_verbs_options *options)
{
	struct wqe_rq_attr attr;
	int error = wqe_mlx5_rq_attr_from_wq(&attr, dev, wq, options);

	if (!error)
		error = wqe_verbs_check_unused(attr.record);
	return error ? error : wqe_mlx5_rq_init(rq, &attr);
}

/**
 * wqe_mlx5_srq_attr_from_verbs() - describe an unused SRQ without adopting it
 * @attr: filled in. Its ring and record stay the provider's.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @srq: a verbs SRQ. It stays the caller's, and must outlive the queue.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * Return: 0; WQE_ERR_STATE if it has been used, which hides its depth; WQE_ERR_INVALID if it is
 * another context's; WQE_ERR_NO_SPACE for too few ids; or WQE_ERR_SYSTEM with errno set.
 */
WQE_HOST_API int wqe_mlx5_srq_attr_from_verbs(struct wqe_rq_attr *attr, struct wqe_mlx5_device *dev,
					      struct ibv_srq *srq,
					      const struct wqe_verbs_options *options)
{
	int error = wqe_verbs_check(&dev->common, srq ? srq->context : NULL, &options);
	struct mlx5dv_obj object;
	struct mlx5dv_srq dv;

	WQE_MEMSET(&dv, 0, sizeof(dv));
	object.srq.in = srq;
	object.srq.out = &dv;
	if (!error)
		error = wqe_mlx5_dv_init(&object, MLX5DV_OBJ_SRQ);
	if (error)
		return error;
	wqe_mlx5_learn_null_lkey(&dev->common, srq->pd);
	WQE_MEMSET(attr, 0, sizeof(*attr));
	attr->ring = dv.buf;
	attr->record = dv.dbrec;
	attr->stride = dv.stride;
	return wqe_verbs_srq_finish(attr, dv.head, dv.tail, options);
}

/**
 * wqe_mlx5_srq_from_verbs() - adopt an SRQ
 * @srq: the caller's object, which is filled in.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @verbs_srq: a verbs SRQ. It stays the caller's, and must outlive @srq.
 * @options: or NULL for the defaults. Only its `ids` must outlive the queue.
 *
 * Verbs must not post to it, before or after, and every CQ that it completes on must be adopted.
 *
 * Return: 0, or an error of wqe_mlx5_srq_attr_from_verbs() or wqe_mlx5_srq_init().
 */
WQE_HOST_API int wqe_mlx5_srq_from_verbs(struct wqe_mlx5_srq *srq, struct wqe_mlx5_device *dev,
					 struct ibv_srq *verbs_srq,
					 const struct wqe_verbs_options *options)
{
	struct wqe_rq_attr attr;
	int error = wqe_mlx5_srq_attr_from_verbs(&attr, dev, verbs_srq, options);

	return error ? error : wqe_mlx5_srq_init(srq, &attr);
}

/**
 * wqe_mlx5_cq_from_verbs() - adopt a CQ
 * @cq: the caller's object, which is filled in.
 * @dev: from wqe_mlx5_device_open(), on the same context. It must outlive the queue.
 * @verbs_cq: a verbs CQ. It stays the caller's, and must outlive @cq.
 * @options: or NULL for the defaults. It is not kept.
 *
 * Verbs must not poll, arm or resize it, before or after. The provider stops cleaning it, so call
 * wqe_mlx5_cq_purge() when one of its QPs is reset or destroyed, and wqe_mlx5_cq_event() after
 * each ibv_get_cq_event(). By default the provider lets the adapter put small payloads in the CQE,
 * so pass each completion to wqe_mlx5_deliver().
 *
 * Verbs does not tell whether the CQ is compressed or its work queues are striding: say so in the
 * `mode` of @options.
 *
 * Return: 0; WQE_ERR_STATE if it has been polled, which is found only once the provider has
 * stopped cleaning it; WQE_ERR_INVALID if it is another context's; WQE_ERR_UNSUPPORTED for a mode
 * that verbs cannot give a CQ on this device;
 * WQE_ERR_SYSTEM with errno set; or an error of wqe_mlx5_cq_init().
 */
WQE_HOST_API int wqe_mlx5_cq_from_verbs(struct wqe_mlx5_cq *cq, struct wqe_mlx5_device *dev,
					struct ibv_cq *verbs_cq,
					const struct wqe_verbs_options *options)
{
	int error = wqe_verbs_check(&dev->common, verbs_cq ? verbs_cq->context : NULL, &options);
	struct wqe_cq_attr attr;
	struct mlx5dv_obj object;
	struct mlx5dv_cq dv;

	WQE_MEMSET(&dv, 0, sizeof(dv));
	object.cq.in = verbs_cq;
	object.cq.out = &dv;
	if (!error)
		error = wqe_mlx5_verbs_check_mode(dev->common.context, &options->mode);
	if (!error)
		error = wqe_mlx5_dv_init(&object, MLX5DV_OBJ_CQ);
	if (error)
		return error;

	WQE_MEMSET(&attr, 0, sizeof(attr));
	attr.ring = dv.buf;
	attr.record = dv.dbrec;
	attr.depth = dv.cqe_cnt;
	attr.entry_size = dv.cqe_size;
	attr.cqn = dv.cqn;
	error = wqe_verbs_cq_finish(&attr, &dev->common, dv.cq_uar, options);
	return error ? error : wqe_mlx5_cq_init(cq, &attr);
}

/**
 * wqe_mlx5_address_from_verbs() - resolve verbs address attributes
 * @address: set on success.
 * @pd: the protection domain of the QPs that will send there.
 * @attr: as for ibv_create_ah(). It is not kept.
 *
 * Finds what @attr leaves out on Ethernet: the MAC, the RoCE version and the UDP source port,
 * which the provider draws at random if the flow label is 0. The VLAN is left out: the adapter
 * takes it from the source GID. Like ibv_create_ah(), it may wait for a neighbour lookup.
 *
 * Return: 0; WQE_ERR_BAD_ADDRESS or WQE_ERR_RANGE for attributes that the link cannot carry; or
 * WQE_ERR_SYSTEM with errno set.
 */
WQE_HOST_API int wqe_mlx5_address_from_verbs(struct wqe_address *address, struct ibv_pd *pd,
					     const struct ibv_ah_attr *attr)
{
	struct wqe_address found;
	struct ibv_port_attr port;
	struct mlx5dv_obj object;
	struct mlx5dv_ah dv;
	int error = wqe_verbs_address(&found, &object.ah.in, &port, pd, attr);

	if (error)
		return error;
	WQE_MEMSET(&dv, 0, sizeof(dv));
	object.ah.out = &dv;
	error = wqe_mlx5_dv_init(&object, MLX5DV_OBJ_AH);
	if (!error && found.link == WQE_LINK_ETHERNET) {
		WQE_MEMCPY(found.mac, dv.av->rmac, sizeof(found.mac));
		found.udp_sport = (uint16_t)wqe_get(dv.av, WQE_MLX5_AV_UDP_SPORT);
		if (found.udp_sport)
			found.flags |= WQE_ADDRESS_ROCE_V2;
	}
	wqe_verbs_destroy_ah(object.ah.in);
	if (!error)
		*address = found;
	return error;
}

/**
 * wqe_mlx5_av_from_verbs() - encode verbs address attributes, in place of ibv_create_ah()
 * @av: set on success.
 * @pd: the protection domain of the QPs that will send there.
 * @attr: as for ibv_create_ah(). It is not kept.
 *
 * The result needs no destroying, and serves UD and DC alike.
 *
 * Return: 0, or an error of wqe_mlx5_address_from_verbs() or wqe_mlx5_av_init().
 */
WQE_HOST_API int wqe_mlx5_av_from_verbs(struct wqe_av *av, struct ibv_pd *pd,
					const struct ibv_ah_attr *attr)
{
	struct wqe_address address;
	int error = wqe_mlx5_address_from_verbs(&address, pd, attr);

	return error ? error : wqe_mlx5_av_init(av, &address);
}

#endif
