#!/bin/bash
# SPDX-License-Identifier: MIT
# The stock provider's recorded copies, keys and tags decode to cases that give their bytes again,
# and the CQEs of tags and signatures decode to events.
set -euo pipefail
trap 'echo "failed at line $LINENO" >&2' ERR

command -v jq >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
recorded=${top_srcdir:?}/tests/cases/requests.jsonl

# Nothing is said of the family or the QP.
for stale in 00 ff a5; do
	jq -r .wqe "$recorded" | sed "s/\.\./$stale/g" | "$WQE" decode --as wqe --json >decoded
	jq -se 'all(.problems == []) and all(.[].segments[]; .name != "unknown")' decoded >/dev/null
	paste "$recorded" decoded | jq -cn 'inputs as $line | input |
		{name: $line.name, family, qp, wr, expect: {wqe: $line.wqe}}' >again
	"$WQE" vectors again | tee out
	grep -q '^33 passed, 0 failed' out
done

zeros='00000000 00000000 00000000 00000000'
end='00000000 00000000 00000048'

# event HEX JSON WORDS
event() {
	xargs -n 4 <<<"$1" >rows
	"$WQE" decode --json rows >found
	jq -e --argjson wanted "$2" '.event == $wanted' found >/dev/null
	"$WQE" decode rows >found
	grep -q "$3" found
}

event "$zeros aaaa1111 bbbb1111 00000007 00000007 20000001 00001234 00000000 00000200 $end 000000c0" \
	'{"kind": "signature_error", "key": "0x1234", "failed": ["guard"], "side": "memory",
	  "expected": "0xaaaa111100000007", "actual": "0xbbbb111100000007", "offset": "0x200",
	  "of_transfer": false}' 'mlx5 CQE: event signature_error, QP 0x48$'
event "03000000 00000077 01020304 05060708 $zeros 00000000 00000000 010a0005 00000040 $end 00000020" \
	'{"kind": "tag_message", "entry": 5, "header": "eager", "context": "0x77",
	  "tag": "0x102030405060708"}' 'has matched a tag'
event "00000000 00090000 00000000 00000000 $zeros 00000000 00000000 01060000 00000000 $end 00000060" \
	'{"kind": "tag_removed", "unexpected": 9, "too_late": true}' 'event tag_removed'
