/* SPDX-License-Identifier: MIT */
/* mlx5: what a request can do to a memory key, besides binding and registering it. */
#ifndef WQE_KEY_H
#define WQE_KEY_H

#include "port.h"

struct wqe_sge;

/* One buffer of an interleaved layout. Each round takes `bytes` of it, and passes over `skip`. */
struct wqe_strided {
	uint64_t addr;
	uint32_t bytes; /* bytes + skip is at most 65535 */
	uint32_t skip;
	uint32_t lkey;
};

enum wqe_guard {
	WQE_GUARD_NONE,
	WQE_GUARD_T10DIF_CRC,
	WQE_GUARD_T10DIF_IP_CHECKSUM,
	WQE_GUARD_CRC32,
	WQE_GUARD_CRC32C,
	WQE_GUARD_CRC64_XP10,
};

enum wqe_side_flags {
	WQE_SIDE_SEED_ONES = 1 << 0, /* the guard starts as all ones, not as 0 */

	/* T10-DIF. The last two leave a block's guard unchecked; at most one may be given */
	WQE_SIDE_COUNT_REF_TAG = 1 << 1,  /* the reference tag grows by 1 with each block */
	WQE_SIDE_APP_ESCAPE = 1 << 2,	  /* if its application tag is all ones */
	WQE_SIDE_APP_REF_ESCAPE = 1 << 3, /* if both its tags are */
};

/* How the blocks are protected in memory, or on the wire. Without a guard, the rest is ignored. */
struct wqe_side {
	enum wqe_guard guard;
	uint32_t block_size; /* 512, 520, 4048, 4096 or 4160 */
	uint32_t flags;	     /* enum wqe_side_flags */
	uint32_t psv;	     /* the number of the adapter's running signature for this side */
	uint32_t ref_tag;    /* T10-DIF: that of the first block */
	uint16_t app_tag;    /* likewise */
};

/* Bytes of the signature that follows a block, for check_mask and copy_mask. */
enum wqe_signature_bytes {
	WQE_T10DIF_GUARD = 0xc0,
	WQE_T10DIF_APP_TAG = 0x30,
	WQE_T10DIF_REF_TAG = 0x0f,
	WQE_CRC32_BYTES = 0xf0,
	WQE_CRC64_BYTES = 0xff,
};

/* The adapter checks, strips, inserts or converts each block's signature as the key is used. */
struct wqe_signature {
	struct wqe_side memory;
	struct wqe_side wire;
	uint8_t check_mask; /* enum wqe_signature_bytes: those that are checked */
	/*
	 * Sides are alike if they have one block size, and both T10-DIF or the same CRC. Then the
	 * bytes that are set up alike pass unchanged, unless has_copy_mask names others.
	 */
	uint8_t copy_mask;
	bool has_copy_mask;
};

/* What happens to the bytes on their way out. On the way in it is undone. */
enum wqe_crypto_order {
	WQE_SIGN_THEN_ENCRYPT,
	WQE_DECRYPT_THEN_SIGN,
	WQE_ENCRYPT_THEN_SIGN, /* these two, with a signature on one side at most */
	WQE_SIGN_THEN_DECRYPT,
};

/* AES-XTS. Without a signature, `order` only tells encrypting from decrypting. */
struct wqe_crypto {
	enum wqe_crypto_order order;
	uint32_t block_size; /* as in struct wqe_side */
	uint32_t dek;	     /* the number of the adapter's object that holds the cipher's key */
	uint8_t tweak[16];   /* of the first block, least significant byte first */
	uint8_t key_tag[8];  /* what that object was created with, if it has a tag */
};

enum wqe_config_flags {
	WQE_CONFIG_ACCESS = 1 << 0,
	WQE_CONFIG_ERROR_COUNT = 1 << 1,    /* needed at first, and after each signature error */
	WQE_CONFIG_NO_BLOCKS = 1 << 2,	    /* ends any signature and encryption */
	WQE_CONFIG_SAME_SIGNATURE = 1 << 3, /* the key has *signature already: it is not written */
};

/*
 * For an indirect key, such as mlx5dv_create_mkey() makes. The key becomes valid, and what is not
 * given stays as it was, but `signature` and `crypto` are replaced together: a new signature alone
 * ends the encryption. A key that was made for both needs `signature` beside `crypto`, if only one
 * with no guards.
 */
struct wqe_key_config {
	uint32_t key;		   /* a new low byte here becomes the key's */
	uint32_t flags;		   /* enum wqe_config_flags */
	uint32_t access;	   /* WQE_CONFIG_ACCESS: enum wqe_access */
	uint32_t signature_errors; /* WQE_CONFIG_ERROR_COUNT: how many CQEs have told of one */

	/* A new layout: ranges of other keys, in a row or interleaved. At most one is given. */
	const struct wqe_sge *list;
	const struct wqe_strided *interleaved;
	uint32_t count;
	uint32_t rounds; /* interleaved */

	const struct wqe_signature *signature;
	const struct wqe_crypto *crypto;
};

enum wqe_update_flags {
	WQE_UPDATE_ACCESS = 1 << 0, /* pd and access */
	WQE_UPDATE_RANGE = 1 << 1,  /* addr, length and page_shift */
	WQE_UPDATE_FREE = 1 << 2,   /* the key is free, and becomes valid; implies the two above */
	WQE_UPDATE_MORE = 1 << 3,   /* pieces of the list follow, and the last changes the rest */

	/* With ACCESS or FREE: rights that only some devices can change, and that otherwise stay */
	WQE_UPDATE_ATOMIC = 1 << 4,
	WQE_UPDATE_RELAXED_WRITE = 1 << 5,
	WQE_UPDATE_RELAXED_READ = 1 << 6,
};

/* For a key over pages, as a kernel makes them. Revoking reads only `key` and `pd`. */
struct wqe_key_update {
	uint32_t key;
	uint32_t flags; /* enum wqe_update_flags */
	uint32_t pd;
	uint32_t access; /* enum wqe_access */

	/* The rest is for new pages, and is zero without them. */
	uint64_t addr;
	uint64_t length; /* 0 is the whole address space */
	uint32_t page_shift;

	/* The list or a piece of it, as wqe_mlx5_set_translations() fills it. */
	uint32_t list_lkey;
	uint64_t list_addr;   /* aligned to 2048 */
	uint64_t list_offset; /* bytes of the key's list before this piece; a multiple of 64 */
	uint32_t list_size;   /* bytes; likewise */
};

#endif
