// SPDX-License-Identifier: MIT
/* Reads a run record, whose requests are given as "wr" objects or as WQE bytes. */
#include <stdlib.h>
#include <wqe/decode.h>

#include "cases/vector.h"
#include "util/jsonl.h"
#include "verify/packet/expect.h"
#include "verify/record.h"
#include "verify/state.h"
#include "verify/verify.h"

/* A dump of a whole slot or of whole blocks is longer than its WQE. */
#define MAX_WQE_BYTES 4096

/* One line, and all that its request points to. */
struct line {
	struct verify_request request;
	struct vector vector;
	struct wqe_decoded decoded;
	struct wqe_operands operands;
	int decode_error;
	char name[sizeof("line 18446744073709551615")];
};

static void take_wqe(struct object *record, struct line *line)
{
	const struct case_qp *qp = &line->vector.qp;
	struct wqe_decoded *decoded = &line->decoded;
	uint8_t bytes[MAX_WQE_BYTES];
	bool defined[MAX_WQE_BYTES];
	struct wqe_view view = {
		.bytes = bytes,
		.length = object_hex(record, "wqe", sizeof(bytes), bytes, defined),
		.family = line->vector.family,
		.qp_type = qp->attr.type,
		.link = qp->attr.link,
	};

	object_require(record, "family");
	if (!view.family)
		return;
	if (!qp->has_link)
		wqe_guess(&view, WQE_GUESS_LINK);
	line->decode_error = wqe_decode_all(decoded, &line->operands, &view);
	if (line->decode_error)
		return;
	line->request.wr = &decoded->wr;
	line->request.address = decoded->wr.ud.av ? &decoded->address : NULL;
	if (!line->request.qpn && view.family == WQE_MLX5)
		line->request.qpn = decoded->control.qpn;
}

/* Returns the payload's storage.  Errors are left in @record. */
static uint8_t *read_line(struct object *record, struct line *line)
{
	struct verify_request *request = &line->request;
	const struct case_wr *wr = &line->vector.wr;
	bool has_wqe = object_get(record, "wqe");
	bool numbered;
	uint8_t *payload;

	vector_read(record, &line->vector, !has_wqe);
	*request = (struct verify_request){
		.name = line->vector.name ? line->vector.name : line->name,
		.family = line->vector.family,
		.qp_type = line->vector.qp.attr.type,
		.qpn = line->vector.qp.attr.qpn,
		.wr = has_wqe ? NULL : &wr->wr,
		.address = !has_wqe && wr->has_address ? &wr->address : NULL,
	};
	line->decode_error = 0;
	/* Given both, the bytes count: they are what the adapter read. */
	if (has_wqe)
		take_wqe(record, line);
	numbered = expect_numbered(request->qp_type, request->wr);
	payload = verify_wire_read(record, numbered, &request->wire);

	if (numbered && !request->qpn && request->qp_type != WQE_QP_UC)
		object_fail(record, "qp", "needs \"qpn\", which responses and datagrams carry");
	/* A broken WQE has its place in a record, but not with a good completion. */
	if (line->decode_error && line->decode_error != WQE_ERR_UNSUPPORTED &&
	    request->wire.status == WQE_STATUS_SUCCESS)
		object_fail(record, "wqe", "%s; \"wqe decode --as wqe\" shows more",
			    wqe_strerror(line->decode_error));
	return payload;
}

static int add_line(struct verify *verify, json_t *json, unsigned long number, struct diag *diag)
{
	struct object record;
	struct line line;
	uint8_t *payload;
	int err;

	if (!json_object_get(json, "name"))
		snprintf(line.name, sizeof(line.name), "line %lu", number);
	object_open(&record, json, diag);
	payload = read_line(&record, &line);
	err = object_close_extensible(&record);
	if (!err)
		err = verify_add(verify, &line.request, diag);
	case_wr_free(&line.vector.wr);
	free(payload);
	return err;
}

int verify_add_file(struct verify *verify, const char *path, struct diag *diag)
{
	struct jsonl reader;
	int got = jsonl_open(&reader, path, diag);

	for (json_t *json; !got && (got = jsonl_read(&reader, &json, diag)) > 0; json_decref(json))
		got = add_line(verify, json, reader.line, diag) ? jsonl_locate(&reader, diag) : 0;
	verify->record_cut = reader.cut;
	if (reader.cut)
		diag_set(diag, "%s is cut off; it is read up to its last whole line",
			 input_name(path));
	jsonl_close(&reader);
	return verify->record_cut ? 1 : got;
}
