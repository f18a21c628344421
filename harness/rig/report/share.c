// SPDX-License-Identifier: MIT
/*
 * share.jsonl.gz: the device, the verdicts and the vectors of a run, in a form that is safe to
 * publish. Reasons and notes may quote addresses and host names, so it holds no free text.
 */
#include <arpa/inet.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <netinet/ether.h>
#include <stdlib.h>
#include <string.h>
#include <wqe/mlx5/layout.h>

#include "rig/report/coverage.h"
#include "rig/report/formats.h"
#include "util/bytes.h"
#include "util/jsonl.h"
#include "util/text.h"

/* From the networks that are set aside for benchmarks, and from the rig's own made-up MACs. */
#define MADE_UP_IPV4 "::ffff:198.18.0.1"
#define MADE_UP_IPV6 "2001:2::1"
#define MADE_UP_MAC "02:77:71:00:00:01"
#define MADE_UP_LINK_LOCAL "fe80::77:71ff:fe00:1" /* which holds that MAC */
#define MADE_UP_MEMORY UINT64_C(0x123456700000)

/* Replaces `real` wherever the hex text of a WQE has it. */
static void replace_bytes(char *wqe, const void *real, const void *made_up, size_t size)
{
	char from[2 * GID_SIZE + 1], to[2 * GID_SIZE + 1];

	hex_encode(from, real, size, NULL);
	hex_encode(to, made_up, size, NULL);
	for (; *wqe; wqe += 2)
		if (!strncmp(wqe, from, 2 * size))
			memcpy(wqe, to, 2 * size);
}

static void hide_gid(json_t *value, char *wqe)
{
	struct in6_addr real = { 0 }, made_up;

	inet_pton(AF_INET6, json_string_value(value), &real);
	json_string_set(value, IN6_IS_ADDR_V4MAPPED(&real)  ? MADE_UP_IPV4 :
			       IN6_IS_ADDR_LINKLOCAL(&real) ? MADE_UP_LINK_LOCAL :
							      MADE_UP_IPV6);
	inet_pton(AF_INET6, json_string_value(value), &made_up);
	replace_bytes(wqe, &real, &made_up, GID_SIZE);
}

static void hide_mac(json_t *value, char *wqe)
{
	struct ether_addr real = { 0 }, made_up;

	ether_aton_r(json_string_value(value), &real);
	ether_aton_r(MADE_UP_MAC, &made_up);
	json_string_set(value, MADE_UP_MAC);
	replace_bytes(wqe, &real, &made_up, MAC_SIZE);
}

static void hide_memory(json_t *value, char *wqe)
{
	uint8_t real[sizeof(uint64_t)], made_up[sizeof(uint64_t)];
	const char *text = json_string_value(value);
	json_t *hidden;
	uint64_t address;

	if (!text || !text_to_number(text, &address) || !address)
		return;
	store_be(real, sizeof(real), address);
	address = MADE_UP_MEMORY + address % RIG_BUFFER_SIZE;
	store_be(made_up, sizeof(made_up), address);
	hidden = value_hex_number(address);
	json_string_set(value, json_string_value(hidden));
	json_decref(hidden);
	replace_bytes(wqe, real, made_up, sizeof(real));
}

/* Wherever in a request it is, a memory address has a key that ends in "addr". */
static void hide_all_memory(json_t *json, char *wqe) /* NOLINT(misc-no-recursion) */
{
	const char *key;
	json_t *value;
	size_t i;

	json_array_foreach(json, i, value)
		hide_all_memory(value, wqe);
	json_object_foreach(json, key, value)
		if (fnmatch("*addr", key, 0) == 0)
			hide_memory(value, wqe);
		else
			hide_all_memory(value, wqe);
}

/* The WQE is searched, and not encoded again, so that its bytes stay the provider's. */
static void hide_addresses(json_t *wr, char *wqe)
{
	json_t *to = json_object_get(wr, "ud") ?: json_object_get(wr, "dc");
	json_t *av = json_object_get(to, "av");
	json_t *gid = json_object_get(json_object_get(av, "grh"), "dgid");

	if (gid)
		hide_gid(gid, wqe);
	if (json_object_get(av, "mac"))
		hide_mac(json_object_get(av, "mac"), wqe);
	hide_all_memory(wr, wqe);
}

static uint8_t byte_at(const char *wqe, size_t offset)
{
	const char digits[] = { wqe[2 * offset], wqe[2 * offset + 1], '\0' };

	return (uint8_t)strtoul(digits, NULL, 16);
}

/* A signature is an XOR over the WQE, so each bit that has changed there changes it too. */
static void mend_signature(json_t *wr, const char *real, char *wqe)
{
	const char *op = json_string_value(json_object_get(wr, "op"));
	size_t at = WQE_FIELD_OFFSET(op && !strcmp(op, "recv") ? WQE_MLX5_RECV_SIGNATURE :
								 WQE_MLX5_CTRL_SIGNATURE);
	uint8_t signature = byte_at(wqe, at);
	char digits[sizeof("ff")];

	for (size_t i = 0; wqe[2 * i]; i++)
		signature ^= byte_at(real, i) ^ byte_at(wqe, i);
	hex_encode(digits, &signature, 1, NULL);
	memcpy(wqe + 2 * at, digits, 2);
}

static void write_vector(FILE *out, json_t *vector, const char *name)
{
	json_t *bytes = json_object_get(json_object_get(vector, "expect"), "wqe");
	char wqe[2 * OUTCOME_MAX_WQE + 1];

	if (bytes) {
		snprintf(wqe, sizeof(wqe), "%s", json_string_value(bytes));
		hide_addresses(json_object_get(vector, "wr"), wqe);
		if (json_is_true(json_object_get(json_object_get(vector, "qp"), "signature")))
			mend_signature(json_object_get(vector, "wr"), json_string_value(bytes),
				       wqe);
		json_string_set(bytes, wqe);
		if (name)
			json_object_set_new(vector, "name", json_string(name));
		jsonl_write(out, json_incref(vector));
	}
	json_decref(vector);
}

static void write_verdict(FILE *out, const struct rig_result *result, const char *name)
{
	json_t *verdict = rig_result_json(result);

	json_object_del(verdict, "reason");
	for (enum rig_check check = 0; check < RIG_CHECKS; check++)
		json_object_del(json_object_get(verdict, rig_check_names[check]), "reason");
	if (name)
		json_object_set_new(verdict, "name", json_string(name));
	jsonl_write(out, json_pack("{so}", "verdict", verdict));
}

/* The device's name stays out, since udev may have made it from the port's GUID. */
static void write_run(FILE *out, const struct rig_report *report)
{
	const struct rig_setup *setup = report->setup;
	const struct rig_tally *tally = &report->summary->tally;
	json_t *run = rig_report_origin(rig_setup_near(setup));

	json_object_del(run, "source");
	json_object_update_new(
		run, json_pack("{ss ss* so si sb sI sI sI}", "libwqe", PACKAGE_VERSION, "family",
			       rig_family_name(rig_setup_near(setup)), "features",
			       value_flags(rig_feature_names, setup->features), "mtu", setup->mtu,
			       "finished", !report->summary->stopped.text[0], "passed",
			       (json_int_t)tally->passed, "failed", (json_int_t)tally->failed,
			       "skipped", (json_int_t)tally->skipped));
	json_object_set_new(run, "kinds", rig_coverage_json(report->summary->coverage));
	jsonl_write(out, json_pack("{so}", "run", run));
}

void rig_write_share(FILE *out, const void *context)
{
	const struct rig_report *report = context;
	FILE *spool = report->setup->journal.spool;
	char own[sizeof("own/18446744073709551615")];

	write_run(out, report);
	for (size_t i = 0; i < report->count; i++) {
		const struct rig_result *result = &report->results[i];
		const char *name = result->users_name ? own : NULL;
		char *line = NULL;
		size_t size = 0;

		/* Of a long soak run, the passes are only counted. */
		if (!result->detailed && !result->differs && rig_result_state(result) != RIG_FAILED)
			continue;
		snprintf(own, sizeof(own), "own/%zu", i + 1);
		write_verdict(out, result, name);
		if (result->users_data || !rig_seek_vectors(report, result))
			continue;
		while (ftell(spool) < result->vectors_end && getline(&line, &size, spool) > 0)
			write_vector(out, json_loads(line, 0, NULL), name);
		free(line);
	}
}
