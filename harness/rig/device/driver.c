// SPDX-License-Identifier: MIT
/* The rig's use of <wqe/wqe.h>: one adopted QP at a time, and the time that its requests take. */
#include "rig/device/driver.h"

#include <stdlib.h>
#include <string.h>

#include "rig/device/typed_posts.h"

/* The largest WQE of a shrinking ring, and what it holds after the longest header, which is UD's.
 */
#define SHRINKING_WQE_SIZE 512
#define SHRINKING_SGE 28
#define SHRINKING_INLINE 420

const char *rig_driver_error(int error)
{
	return error == WQE_ERR_SYSTEM ? strerror(errno) : wqe_strerror(error);
}

enum wqe_family rig_driver_family(struct ibv_context *context)
{
	int family = wqe_family_from_verbs(context);

	return family > 0 ? (enum wqe_family)family : 0;
}

struct rig_driver *rig_driver_open(struct rig_port *port, struct diag *diag)
{
	struct rig_driver *driver = calloc(1, sizeof(*driver));
	int err;

	if (!driver) {
		diag_set(diag, "out of memory");
		return NULL;
	}
	driver->port = port;
	err = wqe_any_open(&driver->dev, port->context);
	if (err) {
		diag_set(diag, "libwqe cannot use %s: %s", port->info.device,
			 rig_driver_error(err));
		free(driver);
		return NULL;
	}
	driver->has_clock = !wqe_any_clock_open(&driver->clock, &driver->dev);
	return driver;
}

void rig_driver_close(struct rig_driver *driver)
{
	if (!driver)
		return;
	if (driver->has_clock)
		wqe_clock_close(&driver->clock);
	wqe_any_close(&driver->dev);
	free(driver);
}

void rig_driver_release(struct rig_driver *driver)
{
	if (driver) {
		wqe_any_remove(&driver->qp);
		wqe_any_srq_remove(&driver->srq);
		wqe_any_cq_remove(&driver->cq);
	}
}

/* Verbs tells none of these capabilities. The rig uses one only where it has found it. */
static struct wqe_verbs_options options_for(const struct rig_driver *driver,
					    const struct rig_shape *shape)
{
	unsigned int features = driver->port->info.features;

	return (struct wqe_verbs_options){
		.caps = (features & RIG_MASKED_ATOMICS ? WQE_CAP_MASKED_ATOMICS : 0) |
			(features & RIG_VLAN_INSERT ? WQE_CAP_VLAN_INSERT : 0) |
			(features & RIG_MLX5 ? WQE_CAP_COMPACT_AV | WQE_CAP_WAIT_TIME : 0),
		.flags = shape->signature ? WQE_QUEUE_SIGNATURE : 0,
		.max_tso_header = shape->tso_header,
	};
}

static int describe_receives(struct rig_driver *driver, const struct rig_qp *qp,
			     const struct wqe_verbs_options *options, struct wqe_sq_attr *attr)
{
	struct wqe_any_device *dev = &driver->dev;
	bool ethernet = driver->port->info.features & RIG_ETHERNET;
	struct wqe_rq_attr rq;
	int err;

	if (dev->family == WQE_MLX4)
		err = qp->srq ? wqe_mlx4_srq_attr_from_verbs(&rq, &dev->mlx4, qp->srq, options) :
				wqe_mlx4_rq_attr_from_verbs(&rq, &dev->mlx4, qp->qp, options);
	else
		err = qp->srq ? wqe_mlx5_srq_attr_from_verbs(&rq, &dev->mlx5, qp->srq, options) :
				wqe_mlx5_rq_attr_from_verbs(&rq, &dev->mlx5, qp->qp, options);
	if (err)
		return err;
	*attr = (struct wqe_sq_attr){ .type = WQE_QP_XRC,
				      .link = ethernet ? WQE_LINK_ETHERNET : WQE_LINK_INFINIBAND,
				      .qpn = qp->qp->qp_num,
				      .flags = rq.flags,
				      .depth = rq.depth,
				      .stride = rq.stride,
				      .ring = rq.ring };
	return qp->xrcd ? 0 : wqe_qp_type_from_verbs(&attr->type, qp->qp->qp_type);
}

/* The adapter knows only a ring's stride and depth, so any ring of small slots can shrink. */
static void let_shrink(struct wqe_sq_attr *attr)
{
	attr->flags |= WQE_QUEUE_SHRINKING | WQE_QUEUE_SIGNAL_ALL;
	attr->max_wr = 0;
	attr->max_wqe_size = SHRINKING_WQE_SIZE;
	attr->max_sge = SHRINKING_SGE;
	attr->max_inline = SHRINKING_INLINE;
}

int rig_driver_describe(struct rig_driver *driver, const struct rig_qp *qp,
			const struct rig_shape *shape, struct wqe_sq_attr *attr)
{
	const struct wqe_verbs_options options = options_for(driver, shape);
	int err;

	if (shape->receives)
		return describe_receives(driver, qp, &options, attr);
	err = wqe_any_sq_attr(attr, &driver->dev, qp->qp, &options);
	if (!err && shape->shrinking)
		let_shrink(attr);
	return err;
}

static int adopt_srq(struct rig_driver *driver, const struct rig_qp *qp)
{
	const struct wqe_verbs_options cq = { .port = driver->port->info.number };
	const struct wqe_verbs_options srq = { .ids = driver->srq_ids, .num_ids = RIG_MOST_IDS };
	int err = qp->xrcd ? wqe_any_cq_adopt(&driver->cq, &driver->dev, qp->cq, &cq) : 0;

	return err ? err :
		     wqe_any_srq_adopt(&driver->srq, &driver->dev, qp->srq,
				       qp->xrcd ? &driver->cq : NULL, &srq);
}

static int adopt_qp(struct rig_driver *driver, const struct rig_qp *qp,
		    const struct rig_shape *shape)
{
	struct wqe_verbs_options options = options_for(driver, shape);

	options.ids = driver->ids;
	options.num_ids = RIG_MOST_IDS;
	options.flags |= qp->timestamps ? WQE_QUEUE_TIMESTAMPS : 0;
	options.blueflame_size = WQE_MLX4_BLUEFLAME_SIZE;
	/* A virtual function has no BlueFlame page, and an old kernel maps it only once. */
	for (;; options.blueflame_size = 0) {
		int err = wqe_any_adopt(&driver->qp, &driver->dev, qp->qp, &driver->cq, &driver->cq,
					&options);

		if (err != WQE_ERR_SYSTEM || !options.blueflame_size)
			return err;
	}
}

int rig_driver_adopt(struct rig_driver *driver, const struct rig_qp *qp,
		     const struct rig_shape *shape, const struct wqe_sq_attr *attr)
{
	struct wqe_sq_attr shrinking = *attr;
	int err = qp->srq ? adopt_srq(driver, qp) : 0;

	driver->timed = driver->has_clock && qp->timestamps;
	/* An XRC target has no queue of its own. */
	if (!err && !qp->xrcd)
		err = adopt_qp(driver, qp, shape);
	if (err || !shape->shrinking)
		return err;
	shrinking.ids = driver->ids;
	return wqe_mlx4_sq_init(&driver->qp.sq.mlx4, &shrinking);
}

int rig_driver_post(struct rig_driver *driver, const struct case_wr *request, bool typed)
{
	struct wqe_wr wr = request->wr;
	struct wqe_av av;

	if (request->has_address) {
		int err = wqe_any_av_init(&av, &driver->dev, &request->address);

		if (err)
			return err;
		if (driver->qp.verbs->qp_type == IBV_QPT_DRIVER)
			wr.dc.av = &av;
		else
			wr.ud.av = &av;
	}
	if (typed)
		return rig_post_typed(&driver->qp, &driver->srq, &wr);
	return request->srq ? wqe_any_srq_post(&driver->srq, &wr) : wqe_any_post(&driver->qp, &wr);
}

static int receive_many(struct rig_driver *driver, const struct wqe_wr *const *requests,
			uint32_t count)
{
	struct wqe_sge buffers[RIG_MAX_BATCH];
	uint64_t ids[RIG_MAX_BATCH];

	for (uint32_t i = 0; i < count; i++) {
		buffers[i] = requests[i]->sg[0];
		ids[i] = requests[i]->id;
	}
	return driver->srq.family ? wqe_any_srq_recv_many(&driver->srq, buffers, ids, count) :
				    wqe_any_recv_many(&driver->qp, buffers, ids, count);
}

int rig_driver_burst(struct rig_driver *driver, const struct wqe_wr *const *requests, size_t count)
{
	struct wqe_burst_item items[RIG_MAX_BATCH];
	uint64_t add[RIG_MAX_BATCH], ids[RIG_MAX_BATCH];
	const struct wqe_burst burst = { .op = requests[0]->op,
					 .count = (uint32_t)count,
					 .items = items,
					 .add = add,
					 .ids = ids,
					 .last_flags = requests[count - 1]->flags };

	if (burst.op == WQE_OP_RECV)
		return receive_many(driver, requests, burst.count);
	for (size_t i = 0; i < count; i++) {
		const struct wqe_wr *wr = requests[i];

		items[i] = (struct wqe_burst_item){ wr->remote, wr->sg[0] };
		add[i] = wr->atomic.add;
		ids[i] = wr->id;
	}
	return wqe_any_burst(&driver->qp, &burst);
}

int rig_driver_doorbell(struct rig_driver *driver, bool plain)
{
	bool blueflame = !plain && wqe_any_uses_blueflame(&driver->qp);
	int err;

	if (driver->srq.family) {
		wqe_any_srq_doorbell(&driver->srq);
		return 0;
	}
	if (driver->timed && wqe_clock_read(&driver->clock.counter, &driver->rung_at))
		driver->timed = false;
	err = plain ? wqe_any_doorbell_plain(&driver->qp) : wqe_any_doorbell(&driver->qp);
	return err ? err : blueflame;
}

uint64_t rig_driver_elapsed_ns(const struct rig_driver *driver, const struct wqe_completion *done)
{
	uint64_t cycles = (done->timestamp - driver->rung_at) & driver->clock.mask, ns = 0;

	/* mlx4 may finish a WQE before its doorbell. */
	if (driver->timed && cycles <= driver->clock.mask / 2)
		wqe_cycles_to_ns(cycles, driver->clock.khz, &ns);
	return ns;
}
