// SPDX-License-Identifier: MIT
/* The operands that the mlx5 provider chooses for itself, and tells nobody but the adapter. */
#include "rig/exec/provider_choice.h"

#include <wqe/mlx5/layout.h>

#include "rig/model/local.h"

/* For flow label 0 it draws a UDP port for each address handle. */
static bool adopt_udp_port(struct case_wr *request, const uint8_t *av)
{
	if (!request->has_address || !(request->address.flags & WQE_ADDRESS_ROCE_V2) ||
	    request->address.grh.flow_label)
		return false;
	request->address.udp_sport = (uint16_t)wqe_get(av, WQE_MLX5_AV_UDP_SPORT);
	return true;
}

/* It has one such buffer for each protection domain. */
static void adopt_scratch(struct wqe_copy *copy, const uint8_t *segment)
{
	copy->scratch_addr = wqe_get(segment, WQE_MLX5_COPY_SCRATCH_ADDR);
	copy->scratch_lkey = (uint32_t)wqe_get(segment, WQE_MLX5_COPY_SCRATCH_LKEY);
}

/* The BSFs end the WQE, the one for encryption last. */
static void adopt_key_numbers(struct rig_step *step, const struct outcome *wqe)
{
	struct rig_key_numbers numbers = { 0 };
	uint32_t at = wqe->length;

	if (at < WQE_MLX5_UMR_SIZE)
		return;
	if (step->config.crypto) {
		at -= WQE_MLX5_BSF_SIZE;
		numbers.dek = (uint32_t)wqe_get(wqe->wqe + at, WQE_MLX5_CRYPTO_DEK);
	}
	if (step->config.signature) {
		at -= WQE_MLX5_BSF_SIZE;
		numbers.memory_psv = (uint32_t)wqe_get(wqe->wqe + at, WQE_MLX5_BSF_MEMORY_PSV);
		numbers.wire_psv = (uint32_t)wqe_get(wqe->wqe + at, WQE_MLX5_BSF_WIRE_PSV);
	}
	rig_number_key(step, &numbers);
}

bool rig_adopt_provider_choice(struct rig_step *step, const struct outcome *wqe)
{
	switch (step->request.wr.op) {
	case WQE_OP_COPY:
		adopt_scratch(&step->extra.copy, wqe->wqe + WQE_UNIT);
		return true;
	case WQE_OP_CONFIGURE_KEY:
		adopt_key_numbers(step, wqe);
		return true;
	case WQE_OP_SET_PSV: /* its number has come from the configuration before it */
		return true;
	default:
		return adopt_udp_port(&step->request, wqe->wqe + WQE_UNIT);
	}
}
