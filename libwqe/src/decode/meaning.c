// SPDX-License-Identifier: MIT
/* The names of fields' values. */
#include "layouts.h"

#define NAME_OF(names, value) ((value) < COUNT(names) ? (names)[value] : NULL)

/* By the flags' upper four bits. */
static const char *checksum_names(uint64_t cs_flags)
{
	static const char *const names[] = {
		NULL,
		"inner L3",
		"inner L4",
		"inner L3 and L4",
		"L3",
		"L3, inner L3",
		"L3, inner L4",
		"L3, inner L3 and L4",
		"L4",
		"L4, inner L3",
		"L4, inner L4",
		"L4, inner L3 and L4",
		"L3 and L4",
		"L3 and L4, inner L3",
		"L3 and L4, inner L4",
		"L3 and L4, inner L3 and L4",
	};

	return NAME_OF(names, cs_flags >> 4);
}

/* By the two flags of the outer headers, then the two of the inner. */
static const char *parser_flag_names(uint64_t flags)
{
	static const char *const names[] = {
		NULL,
		"inner IPv6",
		"inner UDP",
		"inner IPv6 and UDP",
		"outer IPv6",
		"outer IPv6, inner IPv6",
		"outer IPv6, inner UDP",
		"outer IPv6, inner IPv6 and UDP",
		"outer UDP",
		"outer UDP, inner IPv6",
		"outer UDP, inner UDP",
		"outer UDP, inner IPv6 and UDP",
		"outer IPv6 and UDP",
		"outer IPv6 and UDP, inner IPv6",
		"outer IPv6 and UDP, inner UDP",
		"outer IPv6 and UDP, inner IPv6 and UDP",
	};

	return names[(flags >> 4 & 3) << 2 | (flags & 3)];
}

#define BLOCK_SIZE_NAME(size, code) [code] = #size " bytes",

static const char *block_format_name(uint64_t format)
{
	switch (format) {
	case WQE_MLX5_FORMAT_T10DIF:
		return "T10-DIF";
	case WQE_MLX5_FORMAT_CRC32:
		return "CRC32";
	case WQE_MLX5_FORMAT_CRC32 + WQE_MLX5_FORMAT_SEED_ZERO:
		return "CRC32 from 0";
	case WQE_MLX5_FORMAT_CRC32C:
		return "CRC32C";
	case WQE_MLX5_FORMAT_CRC32C + WQE_MLX5_FORMAT_SEED_ZERO:
		return "CRC32C from 0";
	case WQE_MLX5_FORMAT_CRC64_XP10:
		return "CRC64-XP10";
	case WQE_MLX5_FORMAT_CRC64_XP10 + WQE_MLX5_FORMAT_SEED_ZERO:
		return "CRC64-XP10 from 0";
	default:
		return NULL;
	}
}

const char *wqe_meaning_of(const struct wqe_cursor *cursor, enum meaning meaning, uint64_t value)
{
	static const char *const fences[] = { NULL, "small", "fence", "strong", "small and fence" };
	static const char *const completions[] = { "on error", "on first error", "always",
						   "always, with an event" };
	static const char *const modes[] = { "physical", "MTT", "KLM", "KSM" };
	static const char *const formats[] = { NULL, "32 bytes of payload", "64 bytes of payload",
					       "compressed" };
	static const char *const block_sizes[] = { WQE_MLX5_BLOCK_SIZES(BLOCK_SIZE_NAME) };
	static const char *const guards[] = { NULL, "CRC", "IP checksum" };
	static const char *const orders[] = { "sign, then encrypt", "decrypt, then sign",
					      "encrypt, then sign", "sign, then decrypt" };
	static const char *const tag_opcodes[] = { "sync", "add", "remove" };
	static const char *const tag_headers[] = { "no tag", "rendezvous", "finish", "eager" };

	switch (meaning) {
	case MEANS_OPCODE:
		return wqe_opcode_name(cursor->view->family, value);
	case MEANS_BYTE_COUNT:
		if (cursor->layout == LAYOUT_EMPTY_DATA)
			return "empty";
		return value ? NULL : "2 GiB";
	case MEANS_FENCE:
		return NAME_OF(fences, value);
	case MEANS_MLX4_COMPLETION:
		return value == WQE_MLX4_COMPLETION_ALWAYS ? "always" : NULL;
	case MEANS_MLX5_COMPLETION:
		return NAME_OF(completions, value);
	case MEANS_CHECKSUMS:
		return checksum_names(value);
	case MEANS_PARSER_FLAGS:
		return parser_flag_names(value);
	case MEANS_MODE:
		return NAME_OF(modes, value);
	case MEANS_SYNDROME:
		return wqe_status_name(wqe_status_from_syndrome(value));
	case MEANS_CQE_OPCODE:
		return wqe_cqe_opcode_name(cursor);
	case MEANS_CQE_FORMAT:
		return NAME_OF(formats, value);
	case MEANS_BLOCK_SIZE:
		return NAME_OF(block_sizes, value);
	case MEANS_BLOCK_FORMAT:
		return block_format_name(value);
	case MEANS_GUARD:
		return NAME_OF(guards, value);
	case MEANS_CRYPTO_ORDER:
		return NAME_OF(orders, value);
	case MEANS_CRYPTO_STANDARD:
		return value ? NULL : "AES-XTS";
	case MEANS_WAIT_CONDITION:
		return value == WQE_MLX5_WAIT_CYCLIC_LESS ? "cyclic less than" : NULL;
	case MEANS_TAG_OPCODE:
		return NAME_OF(tag_opcodes, value);
	case MEANS_EVENT:
		return wqe_event_name(value);
	case MEANS_TAG_HEADER:
		return NAME_OF(tag_headers, value);
	default:
		return NULL;
	}
}
