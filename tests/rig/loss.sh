# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The RC and XRC cases on a cable that loses one frame in fifty.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

# Most of the time goes on waiting for retransmissions, so the families run side by side.
lossy() {
	mkdir "$1"
	cd "$1"
	run 0 emu --family "$1" --drop 2 --seed 6 --pcap arrived.pcap -- \
		"$WQE" rig --device "$1_0" --only 'rc/*' --only 'xrc/*' --out results --json
	some out '.wire.result == "passed"' 300
	none out '.result != (if .name | test("t10dif|/crc|xts") then "skipped" else "passed" end)'
	run 0 frames --json results/capture.pcap
	[ "$(jq -c '[.dqpn, .psn, .opcode]' out | sort | uniq -d | wc -l)" -gt 50 ] ||
		fail "hardly anything was sent twice"
}

lossy mlx4 &
first=$!
lossy mlx5 &
status=0
wait $! || status=1
wait $first || status=1
exit $status
