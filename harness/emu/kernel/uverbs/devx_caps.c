// SPDX-License-Identifier: MIT
/* Answers the firmware command QUERY_HCA_CAP, by which DEVX asks what an mlx5 card can do. */
#include "emu/kernel/uverbs/commands.h"
#include "emu/kernel/uverbs/firmware.h"

enum { QUERY_HCA_CAP = 0x100 };
enum { GENERAL_PAGE = 0, ETHERNET_PAGE = 1, ATOMIC_PAGE = 3, CRYPTO_PAGE = 0x1a };

struct capability {
	uint16_t at, width;
	uint32_t value;
};

#define LOG2(power) ((uint32_t)__builtin_ctz(power))

static void put(uint8_t *page, const struct capability *list, size_t count)
{
	for (const struct capability *field = list; field < list + count; field++)
		emu_firmware_put(page, field->at, field->width, field->value);
}

/* The comments give the names that Linux, rdma-core and UCX have for the fields. */
static void describe_general(const struct emu_context *context, uint8_t *page)
{
	const struct emu_card *card = &context->card;
	const struct capability list[] = {
		{ 0x080, 8, LOG2(EMU_MAX_WR) },		 /* log_max_srq_sz */
		{ 0x088, 8, LOG2(EMU_MAX_WR) },		 /* log_max_qp_sz */
		{ 0x09b, 5, LOG2(EMU_MAX_OBJECTS) },	 /* log_max_qp */
		{ 0x0ab, 5, LOG2(EMU_MAX_OBJECTS) },	 /* log_max_srq */
		{ 0x0c8, 8, LOG2(EMU_MAX_CQE + 1) },	 /* log_max_cq_sz */
		{ 0x0db, 5, LOG2(EMU_MAX_OBJECTS) },	 /* log_max_cq */
		{ 0x12a, 6, LOG2(EMU_MAX_RD_ATOMIC) },	 /* log_max_ra_req_dc */
		{ 0x13a, 6, LOG2(EMU_MAX_RD_ATOMIC) },	 /* log_max_ra_res_dc */
		{ 0x14a, 6, LOG2(EMU_MAX_RD_ATOMIC) },	 /* log_max_ra_req_qp */
		{ 0x15a, 6, LOG2(EMU_MAX_RD_ATOMIC) },	 /* log_max_ra_res_qp */
		{ 0x1b6, 2, card->ethernet },		 /* port_type */
		{ 0x1b8, 8, context->device.num_ports }, /* num_ports */
		{ 0x1c3, 5, LOG2(EMU_MAX_MESSAGE) },	 /* log_max_msg */
		{ 0x1fc, 4, 1 },			 /* cqe_version */
		{ 0x200, 1, 1 },			 /* compact_address_vector */
		{ 0x208, 1, 1 }, /* umr_modify_atomic_disabled: it takes a key made by DEVX */
		{ 0x214, 1, 1 }, /* wq_signature */
		{ 0x215, 1, 1 }, /* sctr_data_cqe */
		{ 0x21a, 1, card->dc },			    /* dct */
		{ 0x21c, 1, card->ethernet },		    /* eth_net_offloads */
		{ 0x21d, 1, card->ethernet && card->roce }, /* roce */
		{ 0x21e, 1, 1 },			    /* atomic */
		{ 0x220, 1, 1 },			    /* cq_oi */
		{ 0x221, 1, 1 },			    /* cq_resize */
		{ 0x23c, 4, 0xf },			    /* xrc, ud, uc, rc */
		{ 0x260, 1, card->blueflame },		    /* bf */
		{ 0x26b, 5, LOG2(EMU_BLUEFLAME_REGISTER) }, /* log_bf_reg_size */
		{ 0x290, 16, EMU_MLX5_MAX_SEND_WQE },	    /* max_wqe_sz_sq */
		{ 0x2b0, 16, EMU_MLX5_MAX_RECV_WQE },	    /* max_wqe_sz_rq */
		{ 0x2d0, 16, EMU_MLX5_MAX_SEND_WQE },	    /* max_wqe_sz_sq_dc */
		{ 0x4e0, 32, context->model->clock_khz },   /* device_frequency_khz */
	};

	put(page, list, ARRAY_COUNT(list));
}

/* The rest of the general page: what requests that send nothing can do. */
static void describe_local(const struct emu_card *card, uint8_t *page)
{
	const bool newer = card->signatures && card->newer_signatures;
	const bool multi_block = card->crypto && card->multi_block_crypto;
	const struct capability list[] = {
		{ 0x06b, 5, card->dma_copy ? card->log_max_copy : 0 }, /* log_dma_mmo_max_size */
		{ 0x122, 1, card->dma_copy },			       /* qpc_extension */
		{ 0x147, 1, newer },				       /* sig_crc64_xp10 */
		{ 0x148, 1, newer },				       /* sig_crc32c */
		{ 0x1f0, 1, newer },				       /* sig_block_4048 */
		{ 0x217, 1, card->signatures },			       /* sho */
		{ 0x22c, 1, card->cross_channel },		       /* cd */
		{ 0x3f1, 1, card->crypto && !multi_block }, /* aes_xts_single_block_le_tweak */
		{ 0x3f2, 1, multi_block },		    /* aes_xts_multi_block_be_tweak */
		{ 0x433, 1, card->crypto },		    /* general_obj_types: DEK */
		{ 0x469, 1, card->crypto },		    /* crypto */
		{ 0x480, 1, card->signatures },		    /* sigerr_domain_and_sig_type */
		{ 0x68c, 1, card->wait_on_time },	    /* wait_on_time */
		{ 0x748, 1, card->dma_copy },		    /* dma_mmo_qp */
	};

	put(page, list, ARRAY_COUNT(list));
}

static void describe_ethernet(const struct emu_card *card, uint8_t *page)
{
	const uint32_t inline_l2 = 0, inline_nothing = 2;
	const struct capability list[] = {
		{ 0x00, 1, card->csum_offload },			   /* csum_cap */
		{ 0x07, 1, emu_inserts_tags(card) },			   /* wqe_vlan_insert */
		{ 0x0b, 5, LOG2(EMU_MAX_TSO) },				   /* max_lso_cap */
		{ 0x12, 2, card->inline_l2 ? inline_l2 : inline_nothing }, /* wqe_inline_mode */
		{ 0x1a, 1, !card->inline_l2 }, /* enhanced_multi_pkt_send_wqe */
	};

	put(page, list, ARRAY_COUNT(list));
}

static void describe_atomics(const struct emu_card *card, uint8_t *page)
{
	const uint32_t plain = 0x3,
		       masked = 0xc; /* each is a compare-and-swap and a fetch-and-add */
	uint32_t sizes = (card->masked_atomics_32 ? 4 : 0) | (card->masked_atomics_64 ? 8 : 0);
	const struct capability list[] = {
		{ 0x40, 2, 1 }, /* atomic_req_8B_endianness_mode: the host's byte order */
		{ 0x46, 1, 1 }, /* supported_atomic_req_8B_endianness_mode_1 */
		{ 0x90, 16, plain | (sizes ? masked : 0) },	   /* atomic_operations */
		{ 0xb0, 16, sizes },				   /* atomic_size_qp */
		{ 0xd0, 16, card->dc_masked_atomics ? sizes : 0 }, /* atomic_size_dc */
	};

	put(page, list, ARRAY_COUNT(list));
}

int emu_query_capabilities(struct emu_firmware_call *call)
{
	/* The lowest bit asks for the current values or the highest, which are the same here. */
	unsigned int number = emu_firmware_modifier(call) >> 1;
	const struct emu_card *card = &call->context->card;
	uint8_t *page = call->out + EMU_FIRMWARE_HEADER;

	if (emu_firmware_opcode(call) != QUERY_HCA_CAP)
		return EOPNOTSUPP;
	if (number == GENERAL_PAGE) {
		describe_general(call->context, page);
		describe_local(card, page);
	} else if (number == ETHERNET_PAGE && card->ethernet) {
		describe_ethernet(card, page);
	} else if (number == ATOMIC_PAGE) {
		describe_atomics(card, page);
	} else if (number == CRYPTO_PAGE && card->crypto) {
		/* DEKs are given in plain text, so nothing about wrapped ones is set. */
		emu_firmware_put(page, 0x2b, 5, LOG2(EMU_MAX_OBJECTS)); /* log_max_num_deks */
	}
	return 0; /* the other pages are of features that the card lacks, and stay zero */
}
