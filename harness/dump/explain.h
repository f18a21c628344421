/* SPDX-License-Identifier: MIT */
/* What an entry from a log means, and that as JSON or as text. */
#ifndef DUMP_EXPLAIN_H
#define DUMP_EXPLAIN_H

#include <stdio.h>

#include "cases/case.h"
#include "dump/advice.h"
#include "dump/entry.h"
#include "util/object.h"

#define EXPLAIN_MAX_PROBLEMS 128
#define EXPLAIN_MAX_NOTES 20
#define EXPLAIN_TEXT_SIZE 1024
#define EXPLAIN_NOTE_SIZE 200

/* What the user knows about the queues that the WQEs are from, and what earlier WQEs showed. */
struct explain_options {
	bool has_qp_type, has_link;
	enum wqe_qp_type qp_type;
	enum wqe_link link;
	uint32_t view_flags; /* enum wqe_view_flags */
	uint32_t qpn, index; /* the index moves on with each WQE */

	bool has_neighbour;
	enum wqe_qp_type neighbour; /* the type that the WQEs before this one have */
};

/* It points into itself and into the entry, so neither may be moved. */
struct explanation {
	const struct dump_entry *entry;
	struct wqe_view view; /* of the bytes whose fields can be named */
	char notes[EXPLAIN_MAX_NOTES][EXPLAIN_NOTE_SIZE];
	unsigned int note_count;

	/* WQEs, and CQEs whose message describes the failed request */
	bool has_request;
	struct case_wr request;
	struct wqe_decoded decoded;
	struct wqe_operands operands;

	/* WQEs */
	bool guessed; /* the QP type */
	struct wqe_problem problems[EXPLAIN_MAX_PROBLEMS];
	uint32_t problem_count;

	/* CQEs. The texts are sentences without their full stops, or empty. */
	char meaning[EXPLAIN_TEXT_SIZE];
	char vendor_meaning[EXPLAIN_TEXT_SIZE];
	bool has_confidence;
	enum wqe_confidence confidence;
	struct wqe_event event;	     /* of a known kind, or none */
	const struct advice *advice; /* NULL unless the entry is a failure with a status */
};

void explain(struct explanation *explanation, const struct dump_entry *entry,
	     struct explain_options *options);

/* The keys of a request that UCX gives in words, each with its enum dump_fact. */
extern const struct name explain_operands[];

/* Whether the entry is a CQE that has no WQE's opcode and index, as a signature error is. */
bool explain_names_no_wqe(const struct dump_entry *entry);

/* The name of the opcode of the entry's WQE, or NULL. */
const char *explain_opcode(const struct dump_entry *entry);

/* "mlx4", "mlx5" or "mthca"; for an application's line also "other" or "unknown". */
const char *explain_family(const struct dump_entry *entry);

/* What a CQE says of its packet, as an object; empty if it is not that of a received frame. */
json_t *explain_packet(const struct explanation *explanation);

/* The event of a CQE that has one, as an object. */
json_t *explain_event(const struct explanation *explanation);

/* NULL if memory runs out. */
json_t *explain_json(const struct explanation *explanation);

/* Escape sequences, which are empty unless the output is a terminal. */
struct explain_styles {
	const char *heading, *bytes, *fault, *note, *plain;
};

/* Of a whole ring, only failures and faulty WQEs get more than a line. */
void explain_print(FILE *stream, const struct explanation *explanation, bool with_advice,
		   const struct explain_styles *styles);

#endif
