// SPDX-License-Identifier: MIT
/*
 * Built-in cases for mlx5's registration WQE. It needs a free key that takes a list of ranges.
 * Linux makes a type 2 window as just such a key, with room for four.
 */
#include "rig/suite/builtin.h"
#include "util/array.h"

#define MOST_RANGES 4

static struct rig_request *add_registration(struct rig_case *c, uint32_t ranges)
{
	struct rig_request *request = rig_case_add(c, WQE_OP_REG_MR);

	while (request->num_sge < ranges)
		rig_gather(request, 41 + 700 * request->num_sge);
	return request;
}

/* After these the responder tries the key, as it does a window. */
static void registrations(struct rig_source *source, enum wqe_qp_type type)
{
	struct rig_case *c;

	for (uint32_t ranges = 1; ranges <= MOST_RANGES; ranges++)
		add_registration(rig_case_begin(source, type, "reg_mr/ranges-%u", ranges), ranges);

	c = rig_case_begin(source, type, "reg_mr/list-in-memory");
	add_registration(c, 3)->bind.listed = true;

	c = rig_case_begin(source, type, "reg_mr/read-only");
	add_registration(c, 2)->bind.access = WQE_ACCESS_REMOTE_READ;

	c = rig_case_begin(source, type, "reg_mr/over-end");
	c->before_end = 2;
	add_registration(c, MOST_RANGES);

	c = rig_case_begin(source, type, "reg_mr/then-local_inv");
	add_registration(c, 2)->ends_batch = true;
	rig_case_add(c, WQE_OP_LOCAL_INV);

	c = rig_case_begin(source, type, "reg_mr/again");
	add_registration(c, 2)->ends_batch = true;
	rig_case_add(c, WQE_OP_LOCAL_INV);
	add_registration(c, 3);
}

/* The WRITE gathers through the new key, behind the small fence that it inherits. */
static void local_use(struct rig_source *source, enum wqe_qp_type type)
{
	struct rig_case *c = rig_case_begin(source, type, "reg_mr/then-write");
	struct rig_request *request = add_registration(c, MOST_RANGES);

	request->flags = 0;
	rig_gather(rig_case_add(c, WQE_OP_WRITE), (uint32_t)rig_request_length(request))
		->through_key = true;
	c->subject = 0;
}

void rig_suite_registration(struct rig_source *source)
{
	registrations(source, WQE_QP_RC);
	local_use(source, WQE_QP_RC);
	local_use(source, WQE_QP_UC);
	local_use(source, WQE_QP_XRC);
}
