// SPDX-License-Identifier: MIT
/* The commands that open a context and describe the device and its ports. */
#include <endian.h>
#include <sys/param.h>
#include <wqe/mlx4/layout.h>

#include "emu/kernel/uverbs/commands.h"
#include "emu/objects/events.h"
#include "emu/objects/pages.h"

enum {
	MELLANOX_OUI = 0x02c9,
	MLX5_UAR_SHIFT = 12,
	LINK_POLLING = 2,
	LINK_UP = 5,
	WIDTH_4X = 2,
	SPEED_10G = 4,
	MKEY_UPDATE_TAG = 1 << 5, /* a UMR may change a key's low byte; older headers lack it */
};

static void describe_mlx4(const struct emu_card *card, struct mlx4_ib_alloc_ucontext_resp *reply)
{
	*reply = (struct mlx4_ib_alloc_ucontext_resp){
		.qp_tab_size = EMU_MAX_QPS,
		.dev_caps = card->cqe_size > WQE_MLX4_CQE_SIZE ? MLX4_USER_DEV_CAP_LARGE_CQE : 0,
		.cqe_size = card->cqe_size,
		.bf_reg_size = card->blueflame ? EMU_BLUEFLAME_REGISTER : 0,
		.bf_regs_per_page = 8,
	};
}

static void describe_mlx5(const struct emu_context *context,
			  struct mlx5_ib_alloc_ucontext_resp *reply)
{
	const struct emu_card *card = &context->card;

	*reply = (struct mlx5_ib_alloc_ucontext_resp){
		.qp_tab_size = EMU_MAX_QPS,
		.cache_line_size = WQE_BLOCK,
		.bf_reg_size = card->blueflame ? EMU_BLUEFLAME_REGISTER : 0,
		/* Not 0, or the provider would ask for UARs through ioctl(). */
		.tot_bfregs = 2 * EMU_MLX5_UARS,
		.num_dyn_bfregs =
			2 * (EMU_MLX5_DYNAMIC_UARS - 1), /* the provider takes one UAR more */
		.log_uar_size = MLX5_UAR_SHIFT,
		.num_uars_per_page = 1,
		.max_sq_desc_sz = EMU_MLX5_MAX_SEND_WQE,
		.max_rq_desc_sz = EMU_MLX5_MAX_RECV_WQE,
		.max_send_wqebb = EMU_MAX_WR,
		.max_recv_wr = EMU_MAX_WR,
		.max_srq_recv_wr = EMU_MAX_WR - 1,
		.num_ports = emu_device_ports(&context->device),
		.cqe_version = 1,
		.response_length = sizeof(*reply),
		.comp_mask = MLX5_IB_ALLOC_UCONTEXT_RESP_MASK_CORE_CLOCK_OFFSET | MKEY_UPDATE_TAG,
		.clock_info_versions = 1 << MLX5_IB_CLOCK_INFO_V1,
		.cmds_supp_uhw =
			MLX5_USER_CMDS_SUPP_UHW_QUERY_DEVICE | MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
		.eth_min_inline =
			card->inline_l2 ? MLX5_USER_INLINE_MODE_L2 : MLX5_USER_INLINE_MODE_NONE,
	};
}

int emu_get_context(const struct emu_command *command)
{
	struct ib_uverbs_get_context_resp *out = command->out;
	struct emu_context *context = command->context;
	int error = context->async.writer < 0 ? emu_events_open(&context->async) : EINVAL;

	if (error)
		return error;
	out->async_fd = context->async.reader;
	out->num_comp_vectors = 1;
	if (command->mlx5)
		describe_mlx5(context, command->driver_out);
	else
		describe_mlx4(&context->card, command->driver_out);
	emu_clock_update(context);
	return 0;
}

static uint32_t capabilities(const struct emu_card *card)
{
	return IBV_DEVICE_XRC | IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B |
	       (card->registration ? IBV_DEVICE_MEM_MGT_EXTENSIONS : 0) |
	       IBV_DEVICE_RC_RNR_NAK_GEN | IBV_DEVICE_SYS_IMAGE_GUID |
	       (card->csum_offload ? IBV_DEVICE_UD_IP_CSUM | IBV_DEVICE_RAW_IP_CSUM : 0) |
	       (card->flow_steering ? IBV_DEVICE_MANAGED_FLOW_STEERING : 0);
}

/*
 * As many entries as work on every type of QP: what fits mlx5's receive WQE, or follows mlx4's
 * address vector. Without an engine the mlx4 provider must be free to build any WQE.
 */
static uint32_t max_sge(const struct emu_context *context)
{
	if (context->model->max_sge)
		return context->model->max_sge;
	if (context->model->family == WQE_MLX5)
		return EMU_MLX5_MAX_RECV_WQE / WQE_UNIT;
	return emu_engine ? WQE_MAX_DS - 1 - WQE_AV_SIZE / WQE_UNIT : EMU_MAX_SGE;
}

static void describe_device(const struct emu_context *context,
			    struct ib_uverbs_query_device_resp *reply)
{
	const uint16_t *firmware = context->model->firmware;

	*reply = (struct ib_uverbs_query_device_resp){
		.fw_ver = (uint64_t)firmware[0] << 32 | (uint64_t)firmware[1] << 16 | firmware[2],
		.node_guid = htobe64(context->device.guid),
		.sys_image_guid = htobe64(emu_port_guid(1)),
		.vendor_id = MELLANOX_OUI,
		.vendor_part_id = context->model->pci_id,
		.max_mr_size = UINT64_MAX,
		.page_size_cap = -(uint64_t)context->page_size,
		.device_cap_flags = capabilities(&context->card),
		.max_qp = EMU_MAX_OBJECTS,
		.max_qp_wr = EMU_MAX_WR,
		.max_sge = max_sge(context),
		.max_sge_rd = WQE_MLX4_MAX_READ_SGE,
		.max_cq = EMU_MAX_OBJECTS,
		.max_cqe = EMU_MAX_CQE,
		.max_mr = EMU_MAX_OBJECTS,
		.max_mw = EMU_MAX_OBJECTS,
		.max_pd = EMU_MAX_OBJECTS,
		.max_ah = EMU_MAX_OBJECTS,
		.max_srq = EMU_MAX_OBJECTS,
		.max_srq_wr = EMU_MAX_WR - 1,
		.max_srq_sge = EMU_MAX_SRQ_SGE,
		.max_qp_rd_atom = EMU_MAX_RD_ATOMIC,
		.max_qp_init_rd_atom = EMU_MAX_RD_ATOMIC,
		.max_res_rd_atom = EMU_MAX_RD_ATOMIC * EMU_MAX_OBJECTS,
		.atomic_cap = IBV_ATOMIC_HCA,
		.max_mcast_grp = EMU_MAX_OBJECTS,
		.max_mcast_qp_attach = EMU_MAX_OBJECTS,
		.max_total_mcast_qp_attach = EMU_MAX_OBJECTS,
		.max_pkeys = 1,
		.phys_port_cnt = emu_device_ports(&context->device),
	};
}

static void describe_offloads(const struct emu_command *command)
{
	const uint32_t raw_qps =
		emu_engine && !command->context->card.ethernet ? 0 : 1 << IBV_QPT_RAW_PACKET;
	struct mlx4_uverbs_ex_query_device_resp *mlx4 = command->driver_out;
	struct mlx5_ib_query_device_resp *mlx5 = command->driver_out;

	if (command->mlx5) {
		mlx5->response_length = MIN(sizeof(*mlx5), command->driver_out_size);
		mlx5->tso_caps = (struct mlx5_ib_tso_caps){ EMU_MAX_TSO, raw_qps };
		mlx5->sw_parsing_caps = (struct mlx5_ib_sw_parsing_caps){
			MLX5_IB_SW_PARSING | MLX5_IB_SW_PARSING_CSUM | MLX5_IB_SW_PARSING_LSO,
			raw_qps
		};
		mlx5->tunnel_offloads_caps =
			MLX5_IB_TUNNELED_OFFLOADS_VXLAN | MLX5_IB_TUNNELED_OFFLOADS_GRE;
		/* Its packets have no inline headers. */
		if (!command->context->card.inline_l2)
			mlx5->mlx5_ib_support_multi_pkt_send_wqes = MLX5_IB_SUPPORT_EMPW;
	} else {
		mlx4->response_length = MIN(sizeof(*mlx4), command->driver_out_size);
		mlx4->comp_mask = MLX4_IB_QUERY_DEV_RESP_MASK_CORE_CLOCK_OFFSET;
		mlx4->tso_caps = (struct mlx4_ib_tso_caps){ EMU_MAX_TSO, raw_qps };
	}
}

static void describe_receive_offloads(const struct emu_command *command)
{
	const struct emu_card *card = &command->context->card;
	struct ib_uverbs_ex_query_device_resp *out = command->out;
	struct mlx4_uverbs_ex_query_device_resp *mlx4 = command->driver_out;
	struct mlx5_ib_query_device_resp *mlx5 = command->driver_out;

	if (!card->ethernet)
		return;
	out->max_wq_type_rq = EMU_MAX_OBJECTS;
	out->rss_caps = (struct ib_uverbs_rss_caps){
		.supported_qpts = 1 << IBV_QPT_RAW_PACKET,
		.max_rwq_indirection_tables = EMU_MAX_OBJECTS,
		.max_rwq_indirection_table_size = 1 << EMU_MAX_LOG_WQ_TABLE,
	};
	if (!command->mlx5) {
		mlx4->rss_caps.rx_hash_fields_mask = EMU_RSS_FIELDS;
		mlx4->rss_caps.rx_hash_function = MLX4_IB_RX_HASH_FUNC_TOEPLITZ;
		return;
	}
	out->raw_packet_caps |= IBV_RAW_PACKET_CAP_CVLAN_STRIPPING;
	mlx5->rss_caps.rx_hash_fields_mask = EMU_RSS_FIELDS;
	mlx5->rss_caps.rx_hash_function = MLX5_RX_HASH_FUNC_TOEPLITZ;
	if (card->compression) {
		mlx5->cqe_comp_caps.max_num = EMU_MAX_RUN;
		mlx5->cqe_comp_caps.supported_format =
			MLX5_IB_CQE_RES_FORMAT_HASH | MLX5_IB_CQE_RES_FORMAT_CSUM |
			(card->striding ? MLX5_IB_CQE_RES_FORMAT_CSUM_STRIDX : 0);
		mlx5->flags |= MLX5_IB_QUERY_DEV_RESP_FLAGS_CQE_128B_COMP;
	}
	if (card->striding)
		mlx5->striding_rq_caps = (struct mlx5_ib_striding_rq_caps){
			.min_single_stride_log_num_of_bytes = EMU_MIN_LOG_STRIDE_SIZE,
			.max_single_stride_log_num_of_bytes = EMU_MAX_LOG_STRIDE_SIZE,
			.min_single_wqe_log_num_of_strides = EMU_MIN_LOG_STRIDES,
			.max_single_wqe_log_num_of_strides = EMU_MAX_LOG_STRIDES,
			.supported_qpts = 1 << IBV_QPT_RAW_PACKET,
		};
}

int emu_query_device(const struct emu_command *command)
{
	struct ib_uverbs_ex_query_device_resp *out = command->out;
	const struct emu_context *context = command->context;

	describe_device(context, &out->base);
	if (!command->extended)
		return 0;
	out->response_length = MIN(sizeof(*out), command->out_size);
	out->device_cap_flags_ex = out->base.device_cap_flags;
	out->hca_core_clock = context->model->clock_khz;
	out->timestamp_mask = (1ULL << context->model->clock_bits) - 1;
	out->raw_packet_caps = context->card.csum_offload ? IBV_RAW_PACKET_CAP_IP_CSUM : 0;
	describe_offloads(command);
	describe_receive_offloads(command);
	return 0;
}

int emu_query_port(const struct emu_command *command)
{
	const struct ib_uverbs_query_port *in = command->in;
	const struct emu_card *card = &command->context->card;
	const struct emu_device *device = &command->context->device;
	unsigned int port = emu_card_port(device, in->port_num);
	bool down = emu_port_is_down(emu_shared, port);
	bool needs_grh = card->ethernet ? card->ip_gids : emu_port_needs_grh(port);

	if (!in->port_num || in->port_num > emu_device_ports(device))
		return EINVAL;
	*(struct ib_uverbs_query_port_resp *)command->out = (struct ib_uverbs_query_port_resp){
		.state = down ? IBV_PORT_DOWN : IBV_PORT_ACTIVE,
		.phys_state = down ? LINK_POLLING : LINK_UP,
		.max_vl_num = 1,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = IBV_MTU_4096,
		.active_width = WIDTH_4X,
		.active_speed = SPEED_10G,
		.max_msg_sz = EMU_MAX_MESSAGE,
		.gid_tbl_len = emu_gid_table_size(port),
		.pkey_tbl_len = 1,
		.lid = card->ethernet ? 0 : port,
		.sm_lid = !card->ethernet,
		.port_cap_flags = card->ip_gids ? IBV_PORT_IP_BASED_GIDS : 0,
		.link_layer = card->ethernet ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND,
		.flags = needs_grh ? IBV_QPF_GRH_REQUIRED : 0,
	};
	return 0;
}
