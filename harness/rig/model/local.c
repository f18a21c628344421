// SPDX-License-Identifier: MIT
/* The operands and the effects of the requests that only mlx5 has, none of which sends anything. */
#include "rig/model/local.h"

#include <inttypes.h>
#include <string.h>
#include <wqe/mlx5/local.h>

/* The least that the mask of a wait covers, as in DPDK. */
#define CLOCK_RANGE_MS 8000

static int copy(struct rig_model *model, struct rig_step *step, const uint8_t *payload,
		struct diag *diag)
{
	const struct rig_layout *layout = &model->layout;
	struct rig_range to, scratch;

	if (step->length > layout->max_copy)
		return diag_set(diag, "the device copies at most %" PRIu64 " bytes",
				layout->max_copy);
	if (!rig_model_reserve(model, &model->local, step->length, false, &to) ||
	    !rig_model_reserve(model, &model->local, (uint64_t)2 * WQE_MLX5_SCRATCH_SIZE, true,
			       &scratch))
		return diag_set(diag, RIG_TOO_LARGE);
	scratch.offset += -scratch.offset % WQE_MLX5_SCRATCH_SIZE;
	memset(model->local.loose + scratch.offset, true, WQE_MLX5_SCRATCH_SIZE);
	if (rig_step_status(step) == WQE_STATUS_SUCCESS)
		memcpy(model->local.after + to.offset, payload, to.length);
	step->extra.copy = (struct wqe_copy){ .addr = layout->local_addr + to.offset,
					      .lkey = layout->lkey,
					      .scratch_addr = layout->local_addr + scratch.offset,
					      .scratch_lkey = layout->lkey };
	return 0;
}

static void wait_for_time(struct rig_model *model, struct rig_step *step, int delay_ms)
{
	const uint64_t khz = model->layout.clock_khz;
	struct wqe_time *time = &step->extra.time;

	time->value = model->layout.now + (uint64_t)(delay_ms * (int64_t)khz);
	time->mask = 1;
	while (time->mask < CLOCK_RANGE_MS * khz - 1)
		time->mask = time->mask << 1 | 1;
	if (delay_ms > 0)
		model->not_before = time->value;
}

/* Each entry is a whole buffer. They give way to the pieces that the key takes, in its order. */
static void interleave(struct rig_step *step, const struct rig_request *request)
{
	const uint32_t count = request->num_sge, rounds = request->key.rounds;

	for (uint32_t i = 0; i < count; i++)
		step->strided[i] = (struct wqe_strided){
			.addr = step->sg[i].addr,
			.bytes = step->sg[i].length / rounds - request->key.skips[i],
			.skip = request->key.skips[i],
			.lkey = step->sg[i].lkey,
		};
	for (uint32_t i = 0; i < count * rounds; i++) {
		const struct wqe_strided *buffer = &step->strided[i % count];
		uint64_t offset = (uint64_t)(i / count) * (buffer->bytes + buffer->skip);

		step->sg[i] =
			(struct wqe_sge){ buffer->addr + offset, buffer->bytes, buffer->lkey };
	}
	step->config.interleaved = step->strided;
	step->config.rounds = rounds;
}

static void configure(struct rig_model *model, struct rig_step *step,
		      const struct rig_request *request)
{
	struct wqe_key_config *config = &step->config;

	*config = (struct wqe_key_config){ .key = model->layout.key.key,
					   .flags = WQE_CONFIG_ACCESS,
					   .access = request->bind.access,
					   .count = request->num_sge };
	if (request->key.rounds)
		interleave(step, request);
	else
		config->list = step->sg;
	if (request->key.signature) {
		step->signature = *request->key.signature;
		config->signature = &step->signature;
		config->flags |= model->last_bind ? 0 : WQE_CONFIG_ERROR_COUNT;
	}
	if (request->key.crypto) {
		step->crypto = *request->key.crypto;
		config->crypto = &step->crypto;
	}
	if (model->transforms && !config->signature && !config->crypto)
		config->flags |= WQE_CONFIG_NO_BLOCKS;
	step->extra.config = config;
	step->request.wr.num_sge = 0;

	/* An indirect key's addresses start at 0. */
	step->bind = (struct wqe_bind){ .length = rig_key_length(request),
					.new_rkey = config->key,
					.access = config->access };
	model->last_bind = &step->bind;
	model->bound_ranges = step->sg;
	model->bound = model->indirect = true;
	model->transforms = config->signature || config->crypto;
}

int rig_effect_add_local(struct rig_model *model, size_t index, const uint8_t *payload,
			 struct diag *diag)
{
	const struct rig_request *request = &model->c->requests[index];
	struct rig_step *step = &model->steps[index];

	step->request.wr.extra = &step->extra;
	if (request->op == WQE_OP_COPY)
		return copy(model, step, payload, diag);
	if (request->op == WQE_OP_WAIT_TIME)
		wait_for_time(model, step, request->delay_ms);
	else if (request->op == WQE_OP_CONFIGURE_KEY)
		configure(model, step, request);
	return 0;
}

void rig_number_key(struct rig_step *configure, const struct rig_key_numbers *numbers)
{
	struct wqe_signature *signature = &configure->signature;
	struct rig_step *next = configure + 1;

	configure->crypto.dek = numbers->dek;
	if (!configure->config.signature)
		return;
	if (signature->memory.guard) {
		signature->memory.psv = numbers->memory_psv;
		next++->extra.psv = wqe_mlx5_psv_of(&signature->memory);
	}
	if (signature->wire.guard) {
		signature->wire.psv = numbers->wire_psv;
		next->extra.psv = wqe_mlx5_psv_of(&signature->wire);
	}
}

size_t rig_psvs_after(const struct wqe_wr *wr)
{
	return wr->op == WQE_OP_CONFIGURE_KEY ? rig_guards(wr->extra->config->signature) : 0;
}
