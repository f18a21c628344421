// SPDX-License-Identifier: MIT
/* The cases that a run's options select: built-in, random or the user's, filtered by --only. */
#include "rig/suite/selection.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "rig/suite/builtin.h"
#include "rig/suite/user_cases.h"
#include "util/jsonl.h"
#include "util/text.h"

bool rig_name_matches(const char *pattern, const char *name)
{
	if (!strpbrk(pattern, "*?["))
		return strstr(name, pattern);
	return !fnmatch(pattern, name, 0) || !strcmp(pattern, name);
}

static bool is_wanted(const struct rig_case_options *options, const char *name)
{
	for (size_t i = 0; i < options->num_only; i++)
		if (rig_name_matches(options->only[i], name))
			return true;
	return !options->num_only;
}

static bool filter(void *context, const struct rig_case *c)
{
	struct rig_selection *selection = context;
	unsigned int lacking = c->needs & RIG_OPTIONAL & ~selection->source.features;

	if (!is_wanted(selection->options, c->name))
		return true;
	if (lacking && !c->imported) {
		selection->left_out |= lacking & RIG_OTHER_CARDS ? 0 : lacking;
		return true;
	}
	selection->count++;
	selection->needed.abilities |= c->abilities;
	selection->needed.vias[c->via] = true;
	selection->needed.datagrams |= c->type == WQE_QP_UD;
	selection->needed.raw |= c->type == WQE_QP_RAW;
	return !selection->take || selection->take(selection->context, c);
}

void rig_selection_walk(struct rig_selection *selection, unsigned int features,
			bool (*take)(void *context, const struct rig_case *c), void *context)
{
	const struct rig_case_options *options = selection->options;
	struct rig_source *source = &selection->source;
	struct diag ignored;

	selection->take = take;
	selection->context = context;
	selection->count = selection->left_out = 0;
	source->features = features;
	source->take = filter;
	source->context = selection;
	source->stopped = source->building = false;
	if (!options->num_files && !options->random) {
		rig_suite_messages(source);
		rig_suite_memory(source);
		rig_suite_ring(source);
		rig_suite_datagrams(source);
		rig_suite_raw(source);
		rig_suite_offloads(source);
		rig_suite_typed(source);
		rig_suite_receives(source);
		rig_suite_streams(source);
		rig_suite_dc(source);
		rig_suite_registration(source);
		rig_suite_ring_modes(source);
		rig_suite_local(source);
		rig_suite_keys(source);
		rig_case_end(source);
	}
	for (size_t i = 0; i < json_array_size(selection->records) && !source->stopped; i++)
		rig_read_user_case(source, json_array_get(selection->records, i), &ignored);
	rig_random_cases(source, options->seed, options->random);
}

struct rig_selection *rig_selection_open(const struct rig_case_options *options, struct diag *diag)
{
	struct rig_selection *selection = calloc(1, sizeof(*selection));
	int err = 0;

	if (!selection) {
		diag_set(diag, "out of memory");
		return NULL;
	}
	selection->options = options;
	selection->records = json_array();
	for (size_t i = 0; i < options->num_files && !err; i++)
		err = rig_read_user_file(options->files[i], selection->records, diag);
	if (!err)
		rig_selection_walk(selection, UINT_MAX, NULL, NULL);
	if (!err && !selection->count)
		err = diag_set(diag, "no case matches --only; --list shows their names");
	if (!err)
		return selection;
	rig_selection_close(selection);
	return NULL;
}

void rig_selection_close(struct rig_selection *selection)
{
	json_decref(selection->records);
	free(selection);
}

static bool print_name(void *out, const struct rig_case *c)
{
	text_print(out, c->name);
	return fputc('\n', out) != EOF;
}

static bool print_json(void *out, const struct rig_case *c)
{
	return !jsonl_write(
		out, json_pack("{sssisoss*}", "name", c->name, "requests", (int)c->count, "needs",
			       value_flags(rig_feature_names, c->needs), "skipped", c->skip));
}

int rig_list_cases(const struct rig_case_options *options, FILE *out, bool json, struct diag *diag)
{
	struct rig_selection *selection = rig_selection_open(options, diag);

	if (!selection)
		return -1;
	rig_selection_walk(selection, UINT_MAX, json ? print_json : print_name, out);
	rig_selection_close(selection);
	return 0;
}
