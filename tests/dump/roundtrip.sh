#!/bin/bash
# SPDX-License-Identifier: MIT
# What wqe decode makes of each send vector's bytes is a case that gives those bytes again.
set -euo pipefail

command -v jq >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# One file of vectors for each family, QP type and link.
jq -r 'select(.expect.wqe and (.wr.op | test("recv") | not)) |
	"\(.family)-\(.qp.type)-\(.qp.link // if .wr.ud.av.mac then "eth" else "ib" end) \(tojson)"' \
	"${top_srcdir:?}"/vectors/*.jsonl | awk '{ file = $1; sub(/^[^ ]* /, ""); print >file }'

for cases in mlx*; do
	IFS=- read -r family type link <<<"$cases"
	jq -r .expect.wqe "$cases" |
		"$WQE" decode --as wqe --json --family "$family" --qp-type "$type" --link "$link" \
			>decoded || [ $? -eq 1 ]
	paste "$cases" decoded >>pairs
done

# A vector, then its decoding. The request goes on the vector's queue, then on the output's.
# The mlx4 provider does break one rule. A tweak is decoded as on a device that encrypts many blocks.
jq -cn 'inputs as $vector | input | select(all(.problems[]; .rule == "read_empty_entry")) |
	{family, qp, wr, expect: {wqe: $vector.expect.wqe}} |
	. + {name: $vector.name, qp: ($vector.qp | del(.crypto, .crypto_one_block))},
	. + {name: "\($vector.name) as decoded"}' pairs >again
"$WQE" vectors again | tee out
grep -q "^$((2 * $(wc -l <pairs))) passed" out
