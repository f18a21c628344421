// SPDX-License-Identifier: MIT
/* Decodes and lints an entry from a log, and words what it means. */
#include "dump/explain.h"

#include <ctype.h>
#include <inttypes.h>
#include <wqe/mlx5/cqe.h>

#include "cases/request.h"
#include "util/array.h"
#include "util/text.h"

static const struct {
	enum dump_note note;
	const char *text;
} note_texts[] = {
	{ DUMP_NOTE_LONG_ROW,
	  "A row has more bytes than its offsets allow; those at its end were left out" },
	{ DUMP_NOTE_DAMAGED,
	  "The hex has half a byte or a stray character; it was read up to there" },
	{ DUMP_NOTE_LAST_ROW,
	  "Rows are missing or mixed up; this one was taken as the last because it looks like it" },
	{ DUMP_NOTE_REPEATS_GUESSED,
	  "The rows have no offsets, so how many a * stands for is a guess; od -v prints them all" },
	{ DUMP_NOTE_UNMIXED,
	  "The rows lay among those of another dump, and only their order tells which are whose" },
	{ DUMP_NOTE_SWAPPED,
	  "The counter and the QP number were read as big-endian fields that were printed unswapped" },
	{ DUMP_NOTE_DISAGREES, "The heading and the bytes disagree; the values are the bytes'" },
	{ DUMP_NOTE_WRONG_WQE,
	  "The control segment names another queue or WQE than the CQE does: the slot was "
	  "overwritten, or no WQE starts in it" },
	{ DUMP_NOTE_BAD_SESSION,
	  "This compressed CQE is corrupt: its count is impossible, or it has no success for a title" },
	{ DUMP_NOTE_BAD_STRIDES,
	  "This CQE is corrupt, or not a striding queue's: no buffer has such strides" },
};

const struct name explain_operands[] = {
	{ "remote_addr", DUMP_REMOTE_ADDR },
	{ "rkey", DUMP_RKEY },
	{ "compare", DUMP_COMPARE },
	{ "compare_mask", DUMP_COMPARE_MASK },
	{ "swap", DUMP_SWAP },
	{ "swap_mask", DUMP_SWAP_MASK },
	{ "add", DUMP_ADD },
	{ "boundary", DUMP_BOUNDARY },
	{ 0 },
};

/* UCX's names for requests. */
static const struct {
	unsigned int opcode;
	enum wqe_op op;
} ops[] = {
	{ WQE_OPCODE_NOP, WQE_OP_NOP },
	{ WQE_OPCODE_SEND, WQE_OP_SEND },
	{ WQE_OPCODE_SEND_IMM, WQE_OP_SEND_IMM },
	{ WQE_OPCODE_RDMA_WRITE, WQE_OP_WRITE },
	{ WQE_OPCODE_RDMA_WRITE_IMM, WQE_OP_WRITE_IMM },
	{ WQE_OPCODE_RDMA_READ, WQE_OP_READ },
	{ WQE_OPCODE_ATOMIC_CS, WQE_OP_CMP_SWAP },
	{ WQE_OPCODE_ATOMIC_FA, WQE_OP_FETCH_ADD },
	{ WQE_OPCODE_MASKED_ATOMIC_CS, WQE_OP_MASKED_CMP_SWAP },
	{ WQE_OPCODE_MASKED_ATOMIC_FA, WQE_OP_MASKED_FETCH_ADD },
};

#define add_note(explanation, ...) \
	APPEND((explanation)->notes[(explanation)->note_count++], __VA_ARGS__)

static void add_notes(struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	unsigned int guesses = entry->notes & (DUMP_NOTE_KIND_GUESSED | DUMP_NOTE_FAMILY_GUESSED);

	if (dump_is_truncated(entry))
		add_note(explanation, "The dump is truncated: it has %zu of %zu bytes",
			 dump_present_bytes(entry), entry->size);
	if (dump_has(&entry->facts, DUMP_CUT))
		add_note(explanation, "The message is truncated, and its last number may be too");
	for (size_t i = 0; i < ARRAY_COUNT(note_texts); i++)
		if (entry->notes & note_texts[i].note)
			add_note(explanation, "%s", note_texts[i].text);
	if (dump_has(&entry->facts, DUMP_VENDOR_BASE))
		add_note(explanation, "The vendor code has no 0x, and was read as %s",
			 dump_get(&entry->facts, DUMP_VENDOR_BASE) == 16 ? "hex" : "decimal");
	if (dump_has(&entry->facts, DUMP_EXPECTED_INDEX))
		add_note(explanation,
			 "Its place in the ring calls for index %" PRIu64
			 ". Two threads that post at once leave this trace",
			 dump_get(&entry->facts, DUMP_EXPECTED_INDEX));
	if (entry->title_line)
		add_note(explanation,
			 "This is mini CQE %u of its session, laid over the title at line %lu",
			 entry->mini_cqe, entry->title_line);
	if (dump_get(&entry->facts, DUMP_CQE_FORMAT) == WQE_MLX5_FORMAT_COMPRESSED &&
	    !(entry->notes & DUMP_NOTE_BAD_SESSION))
		add_note(
			explanation,
			"The CQE is compressed; --compression and --mini-cqe unpack it from its slots");
	if (guesses == DUMP_NOTE_FAMILY_GUESSED)
		add_note(explanation, "The family is a guess; --family sets it");
	else if (guesses == DUMP_NOTE_KIND_GUESSED)
		add_note(explanation, "The kind of entry is a guess; --as sets it");
	else if (guesses)
		add_note(
			explanation,
			"The family and the kind of entry are guesses; --family and --as set them");
	if (entry->notes & DUMP_NOTE_ORDER_GUESSED)
		add_note(explanation, "The %u-bit words were read %s; --word-order sets that",
			 8 * entry->word_size,
			 entry->little_endian ? "as a little-endian host prints them" :
						"in memory order");
}

/* The Ethernet driver also runs IPoIB, whose WQEs have an address vector where others have 0. */
static enum wqe_qp_type ethernet_queue_type(const struct dump_entry *entry)
{
	bool ipoib = entry->family == WQE_MLX5 && dump_wqe_size(entry) > WQE_BLOCK &&
		     wqe_get(entry->bytes + WQE_UNIT, WQE_MLX5_AV_EXTENDED) &&
		     wqe_get(entry->bytes, WQE_MLX5_CTRL_OPCODE) != WQE_MLX5_OPCODE_UMR;

	return ipoib && !entry->in_ring ? WQE_QP_UD : WQE_QP_RAW;
}

static bool is_connected(enum wqe_qp_type type)
{
	return type == WQE_QP_RC || type == WQE_QP_XRC || type == WQE_QP_DCI;
}

/* On mlx5, what sends nothing looks the same on every type of QP. */
static bool shows_qp_type(const struct dump_entry *entry)
{
	const uint32_t opcode = dump_get(&entry->facts, DUMP_WQE_OPCODE);

	return entry->family == WQE_MLX5 ? wqe_op_sends(wqe_mlx5_op(opcode)) :
					   opcode != WQE_OPCODE_NOP;
}

/* A broken WQE of one connected type may be a sound one of another, but a queue has one type. */
static void heed_neighbour(struct explanation *explanation, struct explain_options *options,
			   uint32_t unknown)
{
	const struct dump_entry *entry = explanation->entry;
	struct wqe_view *view = &explanation->view;

	options->has_neighbour &= entry->follows;
	if (options->has_neighbour && is_connected(options->neighbour) &&
	    is_connected(view->qp_type)) {
		view->qp_type = options->neighbour;
		wqe_guess(view, unknown & ~WQE_GUESS_QP_TYPE);
	} else if (shows_qp_type(entry) && !wqe_lint(view, NULL, 0)) {
		options->has_neighbour = true;
		options->neighbour = view->qp_type;
	}
}

static void choose_queue(struct explanation *explanation, struct explain_options *options)
{
	const struct dump_entry *entry = explanation->entry;
	struct wqe_view *view = &explanation->view;
	uint32_t unknown = options->has_link ? 0 : WQE_GUESS_LINK;

	view->link = options->link;
	view->flags = options->view_flags;
	view->qpn = options->qpn;
	view->index = options->index;
	options->index += entry->kind == DUMP_WQE && entry->family == WQE_MLX5 ?
				  (dump_wqe_size(entry) + WQE_BLOCK - 1) / WQE_BLOCK :
				  1;
	explanation->guessed = !options->has_qp_type;
	if (options->has_qp_type)
		view->qp_type = options->qp_type;
	else if (entry->printer && entry->printer->ethernet)
		view->qp_type = ethernet_queue_type(entry);
	else
		unknown |= WQE_GUESS_QP_TYPE;
	wqe_guess(view, unknown);
	if (unknown & WQE_GUESS_QP_TYPE && entry->kind == DUMP_WQE)
		heed_neighbour(explanation, options, unknown);
	if (dump_has(&entry->facts, DUMP_EXPECTED_INDEX)) {
		view->flags |= WQE_VIEW_INDEX;
		view->index = dump_get(&entry->facts, DUMP_EXPECTED_INDEX);
	}
}

static void note_doubts(struct explanation *explanation)
{
	const uint32_t place = WQE_VIEW_QPN | WQE_VIEW_INDEX;
	const struct wqe_view *view = &explanation->view;

	if (view->family == WQE_MLX5 && view->entry == WQE_ENTRY_RECV &&
	    view->flags & WQE_VIEW_SIGNED && (view->flags & place) != place)
		add_note(
			explanation,
			"The signature is not checked: it covers the QP number and the counter, which --qpn and --index give");
	if (view->family == WQE_MLX4 && explanation->decoded.wr.flags & WQE_VLAN &&
	    !explanation->entry->printer)
		add_note(
			explanation,
			"Bytes 4 to 6 ask for a VLAN tag, but rdma-core never writes them: on its queues they are left over from an earlier WQE");
}

/* The fences that are told of the queue, since drivers add them after a UMR or to a registration.
 */
static uint32_t unasked_fences(enum wqe_qp_type type, enum wqe_op op)
{
	if (!is_connected(type) && type != WQE_QP_UC)
		return 0;
	return WQE_FENCE_SMALL | (op == WQE_OP_REG_MR ? WQE_FENCE_STRONG : 0);
}

static void explain_wqe(struct explanation *explanation, struct explain_options *options)
{
	const struct wqe_decoded *decoded = &explanation->decoded;
	const struct wqe_view *view = &explanation->view;

	choose_queue(explanation, options);

	uint32_t count = wqe_lint(view, explanation->problems, EXPLAIN_MAX_PROBLEMS);

	explanation->problem_count = count < EXPLAIN_MAX_PROBLEMS ? count : EXPLAIN_MAX_PROBLEMS;
	wqe_decode_all(&explanation->decoded, &explanation->operands, view);
	note_doubts(explanation);
	explanation->has_request = decoded->control.has_request;
	explanation->request = (struct case_wr){
		.wr = decoded->wr,
		.address = decoded->address,
		.has_address = decoded->wr.ud.av || decoded->wr.dc.av,
		.srq = view->entry == WQE_ENTRY_SRQ,
	};
	explanation->request.wr.flags &= ~unasked_fences(view->qp_type, decoded->wr.op);
}

/* The request as far as UCX's words give it: they hold no inline bytes and no address vector. */
static void request_from_words(struct explanation *explanation)
{
	const struct dump_facts *facts = &explanation->entry->facts;
	uint64_t flags = dump_get(facts, DUMP_FLAGS);
	struct wqe_wr *wr = &explanation->request.wr;
	bool described = dump_has(facts, DUMP_WQE_OPCODE) &&
			 (dump_has(facts, DUMP_FLAGS) || dump_has(facts, DUMP_INLINE_LENGTH) ||
			  facts->num_sge);

	*wr = (struct wqe_wr){
		.op = WQE_OP_RECV,
		.flags = (flags & 1 ? WQE_SIGNALED : 0) | (flags & 2 ? WQE_FENCE : 0) |
			 (flags & 4 ? WQE_SOLICITED : 0),
		.sg = facts->sg,
		.num_sge = facts->num_sge,
		.remote = { dump_get(facts, DUMP_REMOTE_ADDR), dump_get(facts, DUMP_RKEY) },
		.atomic = { .compare = dump_get(facts, DUMP_COMPARE),
			    .swap = dump_get(facts, DUMP_SWAP),
			    .add = dump_get(facts, DUMP_ADD),
			    .compare_mask = dump_get(facts, DUMP_COMPARE_MASK),
			    .swap_mask = dump_get(facts, DUMP_SWAP_MASK),
			    .boundary = dump_get(facts, DUMP_BOUNDARY),
			    .size = dump_get(facts, DUMP_OPERAND_BITS) / 8 },
	};
	explanation->has_request = explanation->request.srq =
		dump_get(facts, DUMP_RECEIVE) && facts->num_sge;
	for (size_t i = 0; i < ARRAY_COUNT(ops) && described; i++) {
		if (ops[i].opcode == dump_get(facts, DUMP_WQE_OPCODE)) {
			wr->op = ops[i].op;
			explanation->request.srq = false;
			explanation->has_request = true;
		}
	}
}

static void explain_vendor_syndrome(struct explanation *explanation)
{
	const struct dump_entry *entry = explanation->entry;
	const struct dump_facts *facts = &entry->facts;
	uint64_t vendor = dump_get(facts, DUMP_VENDOR_ERR);
	struct wqe_evidence evidence = wqe_vendor_evidence(
		entry->family ?: WQE_MLX5, dump_syndrome(facts), vendor,
		dump_has(facts, DUMP_HW_ERR_SYND) ? (uint8_t)dump_get(facts, DUMP_HW_ERR_SYND) :
						    -1);

	APPEND(explanation->vendor_meaning, "Vendor syndrome 0x%02" PRIx64, vendor);
	if (entry->maker || vendor > UINT8_MAX) {
		APPEND(explanation->vendor_meaning,
		       " is from %s, not a ConnectX, so libwqe cannot explain it",
		       entry->maker ?: "another maker's device");
		return;
	}
	explanation->has_confidence = true;
	explanation->confidence = evidence.confidence;
	if (!evidence.text)
		APPEND(explanation->vendor_meaning,
		       " is in no report from a ConnectX that libwqe knows of");
	else
		APPEND(explanation->vendor_meaning, ": %s (%s)%s", evidence.text, evidence.basis,
		       entry->family ?
			       "" :
			       ". That holds for a ConnectX; the line does not name the device");
}

static const char *status_meaning(const struct dump_entry *entry)
{
	const struct dump_facts *facts = &entry->facts;

	if (dump_is_mthca(entry))
		return "this is from mthca, the driver of InfiniHost adapters: not a ConnectX, so "
		       "libwqe reads no more of it";
	if (dump_has(facts, DUMP_WC_STATUS))
		return advice_status_meaning(dump_get(facts, DUMP_WC_STATUS));
	if (dump_has(facts, DUMP_CQE_OPCODE) && !dump_has(facts, DUMP_FAILED))
		return "the entry completes no request";
	return "the log does not give the status";
}

static void explain_cqe(struct explanation *explanation, const struct explain_options *options)
{
	const struct dump_entry *entry = explanation->entry;
	const char *meaning = status_meaning(entry);
	struct wqe_decoded_cqe cqe;
	struct wqe_event event;

	if (options->has_qp_type && options->qp_type == WQE_QP_RAW) {
		explanation->view.qp_type = WQE_QP_RAW;
		explanation->view.link = WQE_LINK_ETHERNET;
	}
	if (!wqe_decode_event(&cqe, &event, &explanation->view) && event.kind) {
		explanation->event = event;
		meaning = wqe_event_meaning(event.kind);
	}
	snprintf(explanation->meaning, EXPLAIN_TEXT_SIZE, "%c%s", toupper(*meaning), meaning + 1);
	explanation->view.length = 0;
	if (dump_is_mthca(entry))
		return;
	/* The last byte says which fields there are, so gaps before it do not hide them. */
	if (entry->size && dump_holds(entry, entry->size - 1, 1))
		explanation->view.length = entry->size;
	if (dump_get(&entry->facts, DUMP_WC_STATUS))
		explanation->advice = advice_for(dump_get(&entry->facts, DUMP_WC_STATUS));
	if (dump_has(&entry->facts, DUMP_WC_STATUS) && dump_has(&entry->facts, DUMP_VENDOR_ERR))
		explain_vendor_syndrome(explanation);
	request_from_words(explanation);
}

void explain(struct explanation *explanation, const struct dump_entry *entry,
	     struct explain_options *options)
{
	*explanation = (struct explanation){ .entry = entry, .view = dump_view(entry) };
	add_notes(explanation);
	if (entry->kind == DUMP_CQE)
		explain_cqe(explanation, options);
	else
		explain_wqe(explanation, options);
}

bool explain_names_no_wqe(const struct dump_entry *entry)
{
	const uint64_t opcode = dump_get(&entry->facts, DUMP_CQE_OPCODE);

	return entry->family == WQE_MLX5 &&
	       (opcode == WQE_MLX5_CQE_NO_PACKET || opcode == WQE_MLX5_CQE_SIG_ERR);
}

const char *explain_opcode(const struct dump_entry *entry)
{
	const struct dump_facts *facts = &entry->facts;

	if (!dump_has(facts, DUMP_WQE_OPCODE) || dump_get(facts, DUMP_RECEIVE) ||
	    explain_names_no_wqe(entry))
		return NULL;
	return wqe_opcode_name(entry->family, dump_get(facts, DUMP_WQE_OPCODE));
}

const char *explain_family(const struct dump_entry *entry)
{
	if (!entry->family)
		return entry->maker ? "other" : "unknown";
	return dump_is_mthca(entry) ? "mthca" : name_by_value(case_families, entry->family)->text;
}
