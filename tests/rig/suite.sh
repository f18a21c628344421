# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The built-in suite on both emulated families: in one process, and between two.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

# private FOLDER: the run's device, and its GIDs, MACs and memory addresses as text and as WQE bytes.
private() {
	echo "$1_0"
	printf '%s\n' ffffc0000202 20010db80000000000000000
	jq -r '(.wire | .src, .dst), (.wr | (.ud // .dc).av.mac | values | ., gsub(":"; "")),
		(.wr | .. | objects | .remote_addr, .addr, .scratch_addr | values | select(length > 9) | .[2:]) |
		values' "$1/run.jsonl" | sort -u
}

declare -A only_on=([mlx4]=shrinking [mlx5]='dc signed reg_mr_ranges fence_modes raise_event
	dump copy wait_time key_list key_interleaved')
declare -A unrun=([mlx4]="${only_on[mlx5]} reg_mr_pages" [mlx5]='shrinking compact_av qp0_qp1')

for family in mlx4 mlx5; do
	run 0 rig --emulate $family --out $family --json "${patient[@]}"
	cp out all.json
	# The ideal card has no signatures or encryption, which local.sh tries.
	none out '(.result == "skipped") != (.name | test("t10dif|/crc|xts"))'
	jq -c 'select(.result != "skipped")' all.json | tee whole.json >out
	some out '.result == "passed"' 300
	none out '.result != "passed" or .completion.result != "passed" or .memory.result != "passed"'
	none out '.bytes.result != "passed" and .bytes.reason != "the provider did not build this WQE"'
	# Only what sends nothing, or in a format that is not public, goes without a wire check.
	none out '.wire.result != "passed" and (.name | test("^dci/|masked|bind|window|local_inv|reg_mr|/dump/|/copy/|configure_key|bad-lkey|flush") | not)'
	# A QP's own Q_Key is in no WQE, nor on mlx5 is the lack of a VLAN; the responder's address
	# handle is not in the record.
	none out '.wire.result == "passed" and (.name | test("^ud/(srq_)?recv/") | not) and
		(.wire.reason // "" | test("^$|: (qkey|vlan)") | not)'
	none out '(.name | contains("/blueflame/")) and .blueflame != 3'
	none out '(.name | contains("/doorbell/")) and .blueflame != 0'
	some out '.adapter_ns > 0' 300
	for kind in masked_cmp_swap nop tso insert-vlan; do
		some out ".name | contains(\"/$kind\")"
	done
	for kind in {rc,uc,ud,raw}/recv {rc,ud,xrc}/srq_recv {rc,uc,ud,raw}/typed; do
		some out "(.name | startswith(\"$kind/\")) and .bytes.result == \"passed\"" 3
	done
	# The table has a row for every kind, and tells those that the card cannot run.
	awk '/^  [a-z0-9_]+ +not run / { print $1 }' err >not-run
	for kind in ${unrun[$family]}; do
		holds not-run "$kind"
	done
	grep -E '^  [a-z0-9_]+ +not run +no case' err && fail "the suite lacks a kind"
	for kind in recv srq_recv recv_many typed ${only_on[$family]}; do
		grep -qE "^  $kind +ran +[1-9]" err || fail "$kind did not run"
		grep -qE "<code>$kind</code>.* ran</span>" $family/report.html || fail "report.html: $kind"
	done
	! grep -E '^(wqe emu|Note):' err || fail "the emulator or the rig complained"
	tail -n 3 err >last
	holds last "Ran on an emulated $family card"
	holds last "Report: $family/report.html"
	holds last " passed, 0 failed, $(count all.json '.result == "skipped"') skipped"
	[ "$(find $family -type f | wc -l)" -eq 6 ] || fail "not six files: $(ls -A $family)"
	well_formed $family/junit.xml
	[ "$(grep -c '^<testcase' $family/junit.xml)" -eq "$(wc -l <all.json)" ] || fail "junit.xml"
	[ "$(grep -c '^<details' $family/report.html)" -eq "$(wc -l <all.json)" ] || fail "report.html"
	! grep -qE '(src|href)="[^d]' $family/report.html || fail "the page needs another file"

	run 0 verify $family/run.jsonl $family/capture.pcap
	run 0 vectors $family/vectors.jsonl
	some $family/vectors.jsonl '.emulated and .fw_ver and .hca_type and .board_id and .provider' 300

	# The file for sharing has all of that, and none of the addresses in any spelling.
	cp out checked
	run 0 vectors $family/share.jsonl.gz
	cmp out checked || fail "the shared vectors are not the recorded ones"
	zcat $family/share.jsonl.gz >shared
	some shared ".run | .family == \"$family\" and .emulated and .finished and .passed > 300"
	some shared '.run.kinds | .srq_recv.result == "ran" and .reg_mr_pages.result == "not run"'
	diff <(verdicts all.json) <(verdicts <(jq '.verdict // empty' shared)) || fail "other verdicts"
	private $family >secrets
	[ "$(grep -cFf secrets $family/vectors.jsonl)" -gt 300 ] || fail "the search finds nothing"
	! grep -m 1 -Ff secrets shared || fail "the shared file holds an address"

	# shellcheck disable=SC2016 # the inner shell expands these
	WQE_RIG_TOKEN=secret run 0 emu --family $family -- bash -ec '
		"$WQE" rig --device "$1_0" --port 2 --listen 127.0.0.1:0 | {
			read -r _ _ address _
			"$WQE" rig --device "$1_0" --connect "$address" --out "$1-two" --json "${@:2}"
			cat >listener
		}' - $family "${patient[@]}"
	diff <(verdicts all.json) <(verdicts out) || fail "two processes gave other results"
	holds listener "The run is over"
done
some whole.json '.name | contains("/send_multi/")'
for kind in dci/write dci/typed rc/signed rc/recv/signed; do
	some whole.json "(.name | startswith(\"$kind/\")) and .bytes.result == \"passed\"" 3
done
conclude
