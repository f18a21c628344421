#!/bin/bash
# SPDX-License-Identifier: MIT
# libwqe passes every shipped vector, and wqe vectors notices each way of being wrong.
# shellcheck source=tests/cases/common.sh
. "${top_srcdir:?}/tests/cases/common.sh"

run 0 vectors
[ "$(cat out)" = "$(cat "$vectors"/*.jsonl | wc -l) passed, 0 failed, 0 skipped" ] || fail "count"

# Release 0.1's derived vectors. They also hold the stamps and doorbells on which Linux has no say.
run 0 vectors "$top_srcdir/tests/cases/derived-0.1.jsonl.gz"
holds out "195 passed, 0 failed, 0 skipped"

# spoilt NAME FILTER MESSAGE
spoilt() {
	vector "$1" "$2" >one.jsonl
	run 1 vectors one.jsonl
	holds out "FAIL $1 (one.jsonl:1)"
	holds out "$3"
	[ "$(tail -n 1 out)" = "0 passed, 1 failed, 0 skipped" ] || fail "summary"
}

write4=mlx4/rc/write-stride-128-index-65536
write5=mlx5/xrc/write-signaled-fence
inline4=mlx4/rc/write-inline-5
shrinking=mlx4/rc/write-shrinking-two-slots-at-125-then-nop
refused=mlx5/ud/send-refused-sge

spoilt $write4 '.wr.rkey = 1' 'raddr.rkey (byte 24): expected 0x440d2edc, got 0x1'
spoilt $write5 '.wr.sg[0].length = 904' 'expected 903, got 904'
spoilt $inline4 '.wr.data = ["cf3444be6f"]' '(byte 40): expected 6e, got 6f'
spoilt $inline4 '.expect.wqe += "00000000000000000000000000000000"' 'expected 64 bytes, got 48'
spoilt $write4 '.expect.wqe |= sub("440d2edc"; "........")' 'raddr.rkey'
spoilt $write5 '.expect.next_index = 2' 'next_index: expected 2, got 1'
spoilt $write5 '.expect.doorbell.record = "00000002"' 'doorbell.record: expected 00000002, got 00000001'
spoilt $write4 '.expect.doorbell.uar = "00000000"' 'doorbell.uar'
spoilt $write5 'del(.expect.doorbell.blueflame)' 'blueflame.length: expected 0, got 64'
spoilt $inline4 '.expect.doorbell.blueflame.ctrl = "0000000800000003"' 'blueflame.ctrl'
spoilt $write4 '.expect.stamp.slot += 1' 'stamp: expected 1 words of 0xffffffff in slot 18'
spoilt $write4 'del(.expect.stamp)' 'stamp: expected 0 words'
spoilt $shrinking '.expect.stamps[0].value = "0xffffffff"' 'stamps: expected 3 words of 0xffffffff'
spoilt $shrinking 'del(.expect.nop)' 'nop: expected none, got 2000'
spoilt $refused '.expect.error = "too_large"' 'expected the refusal too_large, got too_many_sge'
spoilt $refused '.wr.sg |= .[1:]' 'but libwqe posts it'
spoilt $write5 '.qp.max_sge = 0' 'expected a WQE, but libwqe refuses: too_many_sge'
spoilt mlx5/rc/srq_recv-stride-64-sge-1 '.expect.wqe |= sub("^\\.\\."; "00")' 'expected 00, got ..'

# What the rig records: notes on the device, and no doorbell.
vector $write4 '.device = {fw_ver: "2.42.5000"} | .expect |= {wqe, next_index}' >rig.jsonl
run 0 vectors rig.jsonl - < <(cat rig.jsonl)
holds out "2 passed, 0 failed"

# A source with no say on BlueFlame or on the stamp still has one on the rest.
undefined='.expect.doorbell.blueflame = ".." | .expect.stamp = ".."'
{ vector $write4 "$undefined" && vector $write5 "$undefined"; } | run 0 vectors -
spoilt $write4 "$undefined | .expect.doorbell.uar = \"00000000\"" 'doorbell.uar'

# The example in the format's description.
# shellcheck disable=SC2016 # a Markdown fence
sed -n '/^```json/,/^```/{/^```/!p}' "$vectors/FORMAT.md" >example.json
run 0 vectors --verbose example.json
holds out "PASS first (example.json:1)"

# One failure does not stop the rest, and --json prints nothing else.
{ vector $write4 '.wr.rkey = 1' && vector $write5; } >two.jsonl
run 1 vectors --json two.jsonl
[ "$(jq -sc 'map([.line, .result])' out)" = '[[1,"failed"],[2,"passed"]]' ] || fail "--json"
holds err "1 passed, 1 failed, 0 skipped"

# A name cannot drive the terminal.
vector $write4 '.wr.rkey = 1 | .name = "é\u001b[2J\n1 passed"' >name.jsonl
run 1 vectors name.jsonl
holds out 'FAIL é\x1b[2J\x0a1 passed'

# Nothing checked is not a pass.
run 2 vectors /dev/null
holds err "no vectors"
vector $write4 'del(.expect)' >case.jsonl
run 2 vectors case.jsonl
holds err "case.jsonl:1: expect: this key is missing"
