// SPDX-License-Identifier: MIT
/* A leg's QP and its connection to the responder, with the window and address that a case needs. */
#include "rig/exec/connection.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

/*
 * The first connection wraps its PSN at once. The others start far apart, since an adapter may
 * give a QP number out again, and a capture tells its users apart only by their PSNs.
 */
#define FIRST_PSN 0xfffff0
#define PSN_STEP 0x2f0f13
#define FAR_PSN_OFFSET 0x800000

static void release_case(struct rig_leg *leg)
{
	if (leg->window)
		ibv_dealloc_mw(leg->window);
	if (leg->ah)
		ibv_destroy_ah(leg->ah);
	rig_key_destroy(&leg->key);
	leg->window = NULL;
	leg->ah = NULL;
}

void rig_leg_disconnect(struct rig_leg *leg)
{
	/* Stop the QP first: after a failure it may still be using a key or the address. */
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };

	if (leg->qp.qp && (leg->window || leg->key.mkey || leg->ah))
		ibv_modify_qp(leg->qp.qp, &attr, IBV_QP_STATE);
	release_case(leg);
	rig_driver_release(leg->driver);
	rig_qp_destroy(&leg->qp);
}

static bool suits(const struct rig_leg *leg, const struct rig_case *c,
		  const struct rig_route *route)
{
	const struct rig_shape *have = &leg->shape, *want = &c->shape;

	/* A UD QP serves any route, so tagged and untagged WQEs come to share its slots. */
	return leg->qp.qp && !c->fresh && (leg->route == route || c->type == WQE_QP_UD) &&
	       have->type == want->type && have->requests == want->requests &&
	       have->sge == want->sge && have->inline_bytes == want->inline_bytes &&
	       have->tso_header == want->tso_header && have->signal_all == want->signal_all &&
	       have->receives == want->receives && have->receive_sge == want->receive_sge &&
	       have->srq == want->srq && have->signature == want->signature &&
	       have->shrinking == want->shrinking && have->events == want->events &&
	       have->direct_ops == want->direct_ops;
}

/* The responder's raw QPs have the addresses before these. */
static void own_mac(const struct rig_leg *leg, uint8_t mac[MAC_SIZE])
{
	rig_test_mac(mac, RIG_LEGS + leg->leg_id);
}

static struct rig_path path_between(const struct rig_setup *setup, const struct rig_leg *leg,
				    const struct rig_gid *from, const struct rig_gid *to,
				    uint16_t dlid)
{
	uint8_t reads = leg->port.info.reads;
	struct rig_path path = {
		.gid_index = from->index,
		.dlid = dlid,
		.global = rig_setup_is_global(setup),
		.mtu = setup->mtu,
		.reads = reads < setup->peer.info.reads ? reads : setup->peer.info.reads,
		.timeout_ms = setup->options->timeout_ms,
	};

	memcpy(path.dgid, to->raw, GID_SIZE);
	return path;
}

static int join(struct rig_setup *setup, struct rig_leg *leg, struct diag *diag)
{
	const struct rig_route *route = leg->route;
	struct rig_path out =
		path_between(setup, leg, &route->near, &route->far, setup->peer.info.lid);
	struct rig_path back =
		path_between(setup, leg, &route->far, &route->near, leg->port.info.lid);
	uint8_t mac[MAC_SIZE];
	int err;

	leg->psn = wire_psn_add(FIRST_PSN, setup->connections++ * PSN_STEP);
	leg->connection = setup->connections;
	leg->far_psn = wire_psn_add(leg->psn, FAR_PSN_OFFSET);
	out.send_psn = back.receive_psn = leg->psn;
	out.receive_psn = back.send_psn = leg->far_psn;
	back.dqpn = leg->qp.qp->qp_num;
	rig_test_mac(mac, leg->leg_id);
	err = rig_peer_open(&setup->peer, leg->leg_id, leg->shape.type, &back, mac, &leg->far,
			    diag);
	out.dqpn = leg->far.qpn;
	if (!err)
		err = rig_qp_connect(&leg->qp, &out, diag);
	if (err || leg->shape.type != IBV_QPT_RAW_PACKET || !leg->shape.receives)
		return err;
	own_mac(leg, mac);
	return rig_qp_steer(&leg->qp, mac, diag);
}

/* For a device that is no ConnectX: what a capture is to show of a datagram's address. */
static int plain_address(struct rig_leg *leg, struct ibv_ah_attr *attr, struct wqe_address *address)
{
	bool ethernet = leg->port.info.features & RIG_ETHERNET;

	*address = (struct wqe_address){
		.link = ethernet ? WQE_LINK_ETHERNET : WQE_LINK_INFINIBAND,
		.flags = attr->is_global ? WQE_ADDRESS_GRH : 0,
		.port = attr->port_num,
		.sl = attr->sl,
		.dlid = attr->dlid,
		.grh = { .flow_label = attr->grh.flow_label,
			 .sgid_index = attr->grh.sgid_index,
			 .hop_limit = UINT8_MAX, /* the kernel puts in its route's */
			 .tclass = attr->grh.traffic_class },
	};
	memcpy(address->grh.dgid, attr->grh.dgid.raw, GID_SIZE);
	if (ethernet && ibv_resolve_eth_l2_from_gid(leg->port.context, attr, address->mac, NULL))
		return WQE_ERR_BAD_ADDRESS;
	return 0;
}

static int make_address(const struct rig_setup *setup, struct rig_leg *leg,
			const struct rig_case *c, struct wqe_address *address, struct diag *diag)
{
	const struct rig_route *route = leg->route;
	struct rig_path path =
		path_between(setup, leg, &route->near, &route->far, setup->peer.info.lid);
	struct ibv_ah_attr attr;
	int err;

	path.global |= c->ud.grh;
	attr = rig_path_address(&leg->port, &path);
	attr.sl = c->ud.sl;
	attr.static_rate = c->ud.static_rate;
	if (path.global) {
		attr.grh.flow_label = c->ud.flow_label;
		attr.grh.traffic_class = c->ud.tclass;
		attr.grh.hop_limit = c->ud.hop_limit;
	}
	err = leg->driver ? wqe_any_address(address, &leg->driver->dev, leg->port.pd, &attr) :
			    plain_address(leg, &attr, address);
	/* libwqe's leg needs no handle, but one tells whose failure this is. */
	if (leg->leg_id == RIG_VERBS || err) {
		leg->ah = ibv_create_ah(leg->port.pd, &attr);
		if (!leg->ah)
			return diag_set(diag,
					"ibv_create_ah: %s; can the two GIDs ping each other?",
					strerror(errno));
	}
	if (err) {
		leg->libwqe_refused = true;
		return diag_set(diag, "cannot resolve the address: %s", rig_driver_error(err));
	}
	if (c->ud.compact)
		address->flags |= WQE_ADDRESS_COMPACT;
	/* mlx4's provider takes the VLAN of the first interface that has the source address. */
	if (setup->family == WQE_MLX4 &&
	    (address->flags & WQE_ADDRESS_VLAN ? address->vlan : RIG_UNTAGGED) != route->near.vlan)
		return diag_set(
			diag,
			"the provider looks this GID up on another interface, which has the same address");
	/* Only mlx4 has the tag in the WQE, but the frames must have it on any device. */
	if (route->near.vlan != RIG_UNTAGGED && setup->family != WQE_MLX4) {
		address->flags |= WQE_ADDRESS_VLAN;
		address->vlan = route->near.vlan;
	}
	return 0;
}

static int hand_over(const struct rig_setup *setup, struct rig_leg *leg, const struct rig_case *c,
		     struct diag *diag)
{
	enum wqe_entry entry = !leg->shape.receives ? WQE_ENTRY_SEND :
			       leg->shape.srq	    ? WQE_ENTRY_SRQ :
						      WQE_ENTRY_RECV;
	struct wqe_sq_attr attr;
	struct wqe_address address;
	int err = rig_driver_describe(leg->driver, &leg->qp, &leg->shape, &attr);

	/* The NOPs of a shrinking UD ring name the protection domain, as an address does. */
	if (!err && leg->shape.shrinking && c->type == WQE_QP_UD) {
		if (make_address(setup, leg, c, &address, diag))
			return -EIO;
		attr.pd = address.pd;
	}
	if (!err && leg->leg_id == RIG_LIBWQE)
		err = rig_driver_adopt(leg->driver, &leg->qp, &leg->shape, &attr);
	if (err) {
		leg->libwqe_refused = true;
		diag_set(diag, "libwqe cannot take the queue: %s", rig_driver_error(err));
		return -EIO;
	}
	rig_ring_init(&leg->ring, setup->family, entry, &attr);
	leg->ring.qp.ip_gids =
		setup->family == WQE_MLX4 && leg->port.link.port_cap_flags & IBV_PORT_IP_BASED_GIDS;
	return 0;
}

int rig_leg_connect(struct rig_setup *setup, struct rig_leg *leg, const struct rig_case *c,
		    struct diag *diag)
{
	const struct rig_route *route = rig_setup_route(setup, c);
	bool keep = suits(leg, c, route);
	int err;

	leg->route = route;
	leg->libwqe_refused = false;
	if (keep)
		return 0;
	rig_leg_disconnect(leg);
	leg->shape = c->shape;
	leg->shape.timestamps = leg->leg_id == RIG_LIBWQE && !rig_case_receives(c);
	err = rig_qp_create(&leg->qp, &leg->port, &leg->shape, diag);
	if (!err)
		err = join(setup, leg, diag);
	if (!err && leg->driver)
		err = hand_over(setup, leg, c, diag);
	if (err)
		rig_leg_disconnect(leg);
	return err;
}

static int make_window(struct rig_leg *leg, const struct rig_case *c, struct diag *diag)
{
	for (const struct rig_request *request = c->requests; request < c->requests + c->count;
	     request++) {
		if (request->op != WQE_OP_BIND_MW && request->op != WQE_OP_REG_MR)
			continue;
		leg->window = ibv_alloc_mw(leg->port.pd, (enum ibv_mw_type)request->bind.type);
		return leg->window ? 0 : diag_set(diag, "ibv_alloc_mw: %s", strerror(errno));
	}
	return 0;
}

static int make_key(struct rig_leg *leg, const struct rig_case *c, struct diag *diag)
{
	struct rig_key_wish wish = { .numbered = leg->leg_id == RIG_LIBWQE };

	for (const struct rig_request *request = c->requests; request < c->requests + c->count;
	     request++) {
		if (request->op != WQE_OP_CONFIGURE_KEY)
			continue;
		/* An interleaved layout has an entry of its own before those of its buffers. */
		if (wish.entries <= request->num_sge)
			wish.entries = (uint16_t)(request->num_sge + 1);
		wish.signature |= !!request->key.signature;
		wish.crypto |= !!request->key.crypto;
	}
	return wish.entries ? rig_key_create(&leg->key, &leg->port, &wish, diag) : 0;
}

int rig_leg_prepare_local(const struct rig_setup *setup, struct rig_leg *leg,
			  const struct rig_case *c, struct rig_layout *layout, struct diag *diag)
{
	if (make_key(leg, c, diag))
		return -1;
	layout->key = leg->key.numbers;
	layout->max_copy = setup->offers.max_copy;
	if (!(c->abilities & RIG_ABILITY(WAIT_TIME)))
		return 0;
	layout->clock_khz = leg->driver->clock.khz;
	if (!layout->clock_khz || wqe_clock_read(&leg->driver->clock.counter, &layout->now))
		return diag_set(diag, "the adapter's clock cannot be read");
	return 0;
}

int rig_leg_prepare(struct rig_setup *setup, struct rig_leg *leg, const struct rig_case *c,
		    struct rig_layout *layout, struct diag *diag)
{
	release_case(leg);
	/*
	 * No two cases or legs send the same bytes, which is all that tells raw frames apart. But
	 * legs that are to be compared with each other must.
	 */
	*layout = (struct rig_layout){
		.seed = crc32(0, (const Bytef *)c->name, (uInt)strlen(c->name)) +
			(rig_case_transforms(c) ? 0 : (uint64_t)setup->journal.num_records << 32),
		.local_addr = (uintptr_t)leg->port.buffer,
		.remote_addr = setup->peer.addr,
		.lkey = leg->port.mr->lkey,
		.rkey = setup->peer.rkey,
		.locked_rkey = setup->peer.locked_rkey,
		.qpn = leg->qp.qp->qp_num,
		.own_srqn = leg->qp.srqn,
		.far = leg->far,
		.mtu = setup->mtu,
		.atomics = setup->features & RIG_ATOMICS,
		.global = rig_setup_is_global(setup),
		.connectx = setup->family,
		.far_connectx = setup->peer.info.features & RIG_CONNECTX,
	};
	rig_test_mac(layout->mac, leg->leg_id);
	own_mac(leg, layout->own_mac);
	if (make_window(leg, c, diag))
		return -1;
	if (leg->window)
		layout->window_rkey = leg->window->rkey;
	return rig_case_is_addressed(c) ? make_address(setup, leg, c, &layout->address, diag) : 0;
}
