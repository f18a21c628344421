// SPDX-License-Identifier: MIT
/* What mlx5dv_mkey_check() and wqe_mlx5_poll_events() make of the CQE of a signature error. */
#include <endian.h>
#include <errno.h>
#include <stdio.h>

#include "provider/calls/key.h"
#include "provider/calls/pollers.h"
#include "provider/calls/scenarios.h"
#include "support/random.h"

enum guard { T10DIF, CRC32, CRC64, GUARDS };
enum { OF_APP_TAG = GUARDS, OF_REF_TAG, OF_TRANSFER, FORMS };

static const char *const form_names[FORMS] = { "t10dif",  "crc32",   "crc64_xp10",
					       "app_tag", "ref_tag", "whole transfer" };

static struct pollers pollers;
static uint32_t seen[FORMS];

static void configure(struct stock_key *key, enum guard memory, enum guard wire, uint32_t number)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(pollers.stock.qp);
	json_t *asked =
		json_pack("{s{sIss}s{s{sssi}s{sssi}}}", "mkey", "key", (json_int_t)number,
			  "made_for", "signature", "signature", "mem", "type", form_names[memory],
			  "block_size", 512, "wire", "type", form_names[wire], "block_size", 512);

	stock_key_create(key, &pollers.stock, asked);
	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_INLINE;
	stock_key_configure(key, mlx5dv_qp_ex_from_ibv_qp_ex(qp), asked);
	AGREE(ibv_wr_complete(qp), 0);
	json_decref(asked);
}

/* The bytes of a signature that `mask` names, which are in a row. */
static uint64_t bytes_of(uint64_t signature, uint32_t mask)
{
	const int below = 8 * __builtin_ctz(mask), width = 8 * __builtin_popcount(mask);

	return signature >> below & UINT64_MAX >> (64 - width);
}

/* Of several failed fields the provider reports the last. */
static void compare_field(const struct mlx5dv_mkey_err *theirs,
			  const struct wqe_signature_error *ours, enum guard guard)
{
	static const uint32_t guard_bytes[] = { WQE_T10DIF_GUARD, WQE_CRC32_BYTES,
						WQE_CRC64_BYTES };
	enum mlx5dv_mkey_err_type type = MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD;
	uint32_t mask = guard_bytes[guard], form = guard;

	if (ours->failed & WQE_T10DIF_REF_TAG) {
		type = MLX5DV_MKEY_SIG_BLOCK_BAD_REFTAG;
		mask = WQE_T10DIF_REF_TAG;
		form = OF_REF_TAG;
	} else if (ours->failed & WQE_T10DIF_APP_TAG) {
		type = MLX5DV_MKEY_SIG_BLOCK_BAD_APPTAG;
		mask = WQE_T10DIF_APP_TAG;
		form = OF_APP_TAG;
	} else {
		AGREE(WQE_T10DIF_GUARD, ours->failed);
	}
	AGREE(theirs->err_type, type);
	AGREE(theirs->err.sig.expected_value, bytes_of(ours->expected, mask));
	AGREE(theirs->err.sig.actual_value, bytes_of(ours->actual, mask));
	AGREE(theirs->err.sig.offset, ours->offset);
	seen[form]++;
}

static void compare_error(const struct stock_key *key, enum guard memory, enum guard wire,
			  uint64_t *seed)
{
	const struct wqe_signature_error *ours = &pollers.event.signature;
	struct mlx5dv_mkey_err theirs;
	union signature_cqe cqe;

	random_fill(seed, &cqe, sizeof(cqe));
	cqe.in_memory = random_below(seed, 2);
	cqe.of_transfer = !random_below(seed, 8);
	/* Any of the three bits, which are neighbours. */
	cqe.syndrome = htobe16((cqe.in_memory ? memory : wire) == T10DIF ?
				       SYNDROME_REF_TAG * (1 + random_below(seed, 7)) :
				       SYNDROME_GUARD);
	stock_key_fail(key, &pollers.stock, cqe);
	pollers_poll_ours(&pollers);
	AGREE(WQE_EVENT_SIGNATURE_ERROR, pollers.event.kind);
	AGREE(WQE_COMPLETION_OTHER, pollers.done.flags);
	AGREE(key->mkey->lkey, ours->key);

	/* The provider knows only the signatures of blocks. */
	AGREE(mlx5dv_mkey_check(key->mkey, &theirs), ours->of_transfer ? EINVAL : 0);
	if (ours->of_transfer)
		seen[OF_TRANSFER]++;
	else
		compare_field(&theirs, ours, ours->in_memory ? memory : wire);
}

void compare_signature_errors(uint64_t seed, uint32_t count)
{
	const struct stock_spec spec = { .family = WQE_MLX5,
					 .type = IBV_QPT_RC,
					 .depth = 256,
					 .stride = WQE_BLOCK,
					 .max_inline = WQE_BLOCK,
					 .wr_api = true,
					 .dv_ops = MLX5DV_QP_EX_WITH_MKEY_CONFIGURE };

	pollers_open(&pollers, &spec);
	for (uint32_t sides = 0; sides < GUARDS * GUARDS; sides++) {
		struct stock_key key;

		configure(&key, sides / GUARDS, sides % GUARDS, (uint32_t)random_next(&seed));
		for (uint32_t i = 0; i < count / (GUARDS * GUARDS); i++)
			compare_error(&key, sides / GUARDS, sides % GUARDS, &seed);
		stock_key_destroy(&key);
	}
	stock_close(&pollers.stock);

	printf("signature errors read alike:");
	for (int form = 0; form < FORMS; form++) {
		if (!seen[form])
			errx(EXIT_FAILURE, "no signature error of the form \"%s\"",
			     form_names[form]);
		printf(" %s %u%s", form_names[form], seen[form], form + 1 < FORMS ? "," : "\n");
	}
}
