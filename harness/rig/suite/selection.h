/* SPDX-License-Identifier: MIT */
/* The cases that a run's options select: built-in, random or the user's, filtered by --only. */
#ifndef RIG_SUITE_SELECTION_H
#define RIG_SUITE_SELECTION_H

#include <stdio.h>

#include "rig/suite/case.h"

#define RIG_MAX_REPEATS 32 /* of --only and of --cases */

/* With neither files nor random cases, the built-in suite runs. */
struct rig_case_options {
	const char *files[RIG_MAX_REPEATS], *only[RIG_MAX_REPEATS];
	size_t num_files, num_only;
	unsigned long random;
	uint64_t seed;
};

/* What the selected cases use, so that nothing else need be tried. */
struct rig_traffic_needed {
	bool vias[RIG_VIAS], datagrams, raw;
	uint64_t abilities;
};

struct rig_selection {
	const struct rig_case_options *options;
	json_t *records; /* the user's cases */
	struct rig_traffic_needed needed;
	size_t count;	       /* on a device that has everything; after a walk, on that device */
	unsigned int left_out; /* after a walk: RIG_OPTIONAL features that cases were dropped for */

	/* Private */
	struct rig_source source;
	bool (*take)(void *context, const struct rig_case *c);
	void *context;
};

/* Reads the user's files. Returns NULL if one is bad, or if nothing is selected. */
struct rig_selection *rig_selection_open(const struct rig_case_options *options, struct diag *diag);

/* Hands each case to `take`, which may be NULL, until that returns false. */
void rig_selection_walk(struct rig_selection *selection, unsigned int features,
			bool (*take)(void *context, const struct rig_case *c), void *context);

void rig_selection_close(struct rig_selection *selection);

/* A shell pattern must match the whole name; plain text, any part of it. */
bool rig_name_matches(const char *pattern, const char *name);

/* Prints the names of the cases that `options` selects, on any device. */
int rig_list_cases(const struct rig_case_options *options, FILE *out, bool json, struct diag *diag);

#endif
