// SPDX-License-Identifier: MIT
/* The commands that make protection and XRC domains, regions, windows and address handles. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <wqe/layout.h>

#include "emu/kernel/uverbs/commands.h"
#include "emu/objects/dma.h"

/* Index and tag both change, so that no simple slip turns one valid key into another. */
#define KEY_STEP 0x101

#define RIGHTS                                                                       \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND)

int emu_alloc_pd(const struct emu_command *command)
{
	struct emu_object *pd = calloc(1, sizeof(*pd));

	if (!pd)
		return ENOMEM;
	emu_add(pd, EMU_PD, emu_numbers.pdn++, command->context, NULL);
	((struct ib_uverbs_alloc_pd_resp *)command->out)->pd_handle = pd->number;
	*(uint32_t *)command->driver_out = pd->number; /* first in both families' replies */
	return 0;
}

/* A domain that is opened from a file is shared by all who open that file. */
static int join_domain(struct emu_xrcd *xrcd, int fd, uint32_t flags)
{
	struct emu_xrcd *other;
	struct stat file;

	if (fstat(fd, &file))
		return EBADF;
	xrcd->device = file.st_dev;
	xrcd->inode = file.st_ino;
	emu_for_each(other, EMU_XRCD) {
		if (other->device == xrcd->device && other->inode == xrcd->inode) {
			xrcd->domain = other->domain;
			return flags & O_EXCL ? EINVAL : 0;
		}
	}
	return flags & O_CREAT ? 0 : EAGAIN;
}

int emu_open_xrcd(const struct emu_command *command)
{
	const struct ib_uverbs_open_xrcd *in = command->in;
	uint32_t number = emu_new_number(EMU_XRCD);
	struct emu_xrcd *xrcd;
	int error;

	if (!command->context->card.xrc_domains)
		return EOPNOTSUPP;
	xrcd = calloc(1, sizeof(*xrcd));
	if (!xrcd)
		return ENOMEM;
	xrcd->domain = number;
	error = (int)in->fd == -1 ? 0 : join_domain(xrcd, (int)in->fd, in->oflags);
	if (error) {
		free(xrcd);
		return error;
	}
	emu_add(xrcd, EMU_XRCD, number, command->context, NULL);
	((struct ib_uverbs_open_xrcd_resp *)command->out)->xrcd_handle = number;
	return 0;
}

static void release_key(void *object)
{
	struct emu_key *key = object;

	free(key->extents);
	free(key->pages.entries);
}

static bool key_is_taken(uint32_t key)
{
	uint32_t number = key >> EMU_KEY_TAG_BITS;

	return number <= WQE_END_OF_LIST_LKEY >> EMU_KEY_TAG_BITS ||
	       emu_find(EMU_KEY, number, NULL);
}

struct emu_key *emu_new_key(struct emu_object *pd, enum emu_key_type type, uint32_t *next)
{
	struct emu_key *key = calloc(1, sizeof(*key));

	if (!key)
		return NULL;
	while (emu_engine && key_is_taken(*next))
		*next += KEY_STEP;
	key->type = type;
	key->key = *next;
	key->pd = pd->number;
	*next += KEY_STEP;
	emu_add(key, EMU_KEY, key->key >> EMU_KEY_TAG_BITS, pd->context, release_key);
	emu_use(key, pd);
	return key;
}

static int check_region(const struct ib_uverbs_reg_mr *in)
{
	const uint32_t changes = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC;
	const uint32_t hints = IBV_ACCESS_HUGETLB | IBV_ACCESS_OPTIONAL_RANGE;
	bool writable = in->access_flags & IBV_ACCESS_LOCAL_WRITE;

	if (in->access_flags & ~(RIGHTS | IBV_ACCESS_ZERO_BASED | hints))
		return EOPNOTSUPP;
	if (in->access_flags & changes && !writable)
		return EINVAL;
	if (emu_engine && !emu_dma_probe(in->start, in->length, writable))
		return EFAULT;
	return 0;
}

int emu_reg_mr(const struct emu_command *command)
{
	const struct ib_uverbs_reg_mr *in = command->in;
	struct ib_uverbs_reg_mr_resp *out = command->out;
	struct emu_object *pd = emu_find(EMU_PD, in->pd_handle, command->context);
	int error = pd ? check_region(in) : EINVAL;
	struct emu_extent *extent;
	struct emu_key *key;

	if (error)
		return error;
	extent = malloc(sizeof(*extent));
	key = extent ? emu_new_key(pd, EMU_REGION, &emu_numbers.lkey) : NULL;
	if (!key) {
		free(extent);
		return ENOMEM;
	}
	*extent = (struct emu_extent){ .addr = in->start, .length = in->length, .direct = true };
	key->extents = extent;
	key->num_extents = 1;
	key->start = in->access_flags & IBV_ACCESS_ZERO_BASED ? 0 : in->hca_va;
	key->length = in->length;
	key->access = in->access_flags & RIGHTS;
	key->valid = key->local = true;
	out->mr_handle = key->object.number;
	out->lkey = out->rkey = key->key;
	return 0;
}

int emu_alloc_mw(const struct emu_command *command)
{
	const struct ib_uverbs_alloc_mw *in = command->in;
	struct ib_uverbs_alloc_mw_resp *out = command->out;
	struct emu_object *pd = emu_find(EMU_PD, in->pd_handle, command->context);
	struct emu_key *key;

	if (!pd || (in->mw_type != IBV_MW_TYPE_1 && in->mw_type != IBV_MW_TYPE_2))
		return EINVAL;
	key = emu_new_key(pd, in->mw_type, &emu_numbers.mw_rkey);
	if (!key)
		return ENOMEM;
	out->mw_handle = key->object.number;
	out->rkey = key->key;
	return 0;
}

/* Only mlx5 on Ethernet asks the kernel for an address handle: it wants the MAC. */
int emu_create_ah(const struct emu_command *command)
{
	const struct ib_uverbs_create_ah *in = command->in;
	struct mlx5_ib_create_ah_resp *reply = command->driver_out;
	struct emu_object *pd = emu_find(EMU_PD, in->pd_handle, command->context), *ah;
	unsigned int port = emu_card_port(&command->context->device, in->attr.port_num);
	uint16_t vlan;
	int error = pd ? emu_resolve(port, in->attr.grh.sgid_index, in->attr.grh.dgid, reply->dmac,
				     &vlan) :
			 EINVAL;

	if (error)
		return error;
	ah = calloc(1, sizeof(*ah));
	if (!ah)
		return ENOMEM;
	emu_add(ah, EMU_AH, emu_new_number(EMU_AH), command->context, NULL);
	emu_use(ah, pd);
	((struct ib_uverbs_create_ah_resp *)command->out)->ah_handle = ah->number;
	reply->response_length = sizeof(*reply);
	return 0;
}
