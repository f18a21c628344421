#!/bin/bash
# SPDX-License-Identifier: MIT
# The WQEs that the stock provider built for copies, keys and tags, in requests.jsonl: from whole
# calls, and each as a request of its own.
# shellcheck source=tests/cases/common.sh
. "${top_srcdir:?}/tests/cases/common.sh"

replay=${top_builddir:?}/tests/cases/replay
recorded=$top_srcdir/tests/cases/requests.jsonl

"$replay" "$recorded" >vectors.jsonl 2>err || fail "libwqe differs from a recorded call"
run 0 vectors vectors.jsonl
[ "$(cat out)" = "33 passed, 0 failed, 0 skipped" ] || fail "count"
[ "$(jq .wqe "$recorded")" = "$(jq .expect.wqe vectors.jsonl)" ] || fail "the bytes were changed"

# noticed NAME FILTER TEXT: the replay fails with TEXT once a jq filter has changed that line.
noticed() {
	jq -c "if .name == \"mlx5/$1\" then $2 else . end" "$recorded" >changed.jsonl
	if "$replay" changed.jsonl >out 2>err; then
		fail "$2 went unnoticed in $1"
	fi
	holds err "$3"
}

noticed crc/crc32c-both-copy-mask/umr '.asked.signature.copy_mask = 1' "difference is at byte 194"
noticed t10dif/wire/set-psv-1 '.wqe |= .[:32] + ".." + .[34:36] + ".." + .[38:]' "at byte 18"
noticed t10dif/wire/set-psv-1 empty "expected WQE 2 of 2"
noticed mr-list/one '.next_fence = 0' "the fence 0x20"
noticed tag/sync '.errno = "EINVAL"' "libwqe posts it"
