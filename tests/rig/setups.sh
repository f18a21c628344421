# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Other ports, GIDs, MTUs and captures, cards that lack something, and random cases.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

# A copy sends nothing, and so would have no wire check.
few=(--only '*/gather-2' --only '*[!y]/length-4097' --only '*/tso/tcp4' --out results --force --json)

# on FAMILY STATUS [EMULATOR-OPTION...] -- RIG-OPTION...
on() {
	local family=$1 status=$2 card=()

	shift 2
	while [ "$1" != -- ]; do
		card+=("$1")
		shift
	done
	shift
	run "$status" emu --family "$family" "${card[@]}" -- \
		"$WQE" rig --device "${family}_0" "${patient[@]}" "$@"
}

all_pass() {
	some out '.result == "passed"'
	none out '.result != "passed" or .wire.result != "passed"'
}

for family in mlx4 mlx5; do
	on $family 0 --no-mmio-hook -- --port 2 --peer-port 2 --mtu 256 "${few[@]}"
	all_pass
	holds err "port 2 to ${family}_0 port 2"
	holds err "MTU 256"

	on $family 0 -- --gid-index 0 --peer-device ${family}_0 --peer-port 2 "${few[@]}"
	all_pass
	holds err "v1, GID 0"

	on $family 0 -- --gid-index 9 --only ud/address/grh --only ud/address/ipv4 "${few[@]}"
	holds err "v2-ipv6 on VLAN 100"
	none out '(.name | contains("ipv4")) != (.result == "skipped")'

	on $family 0 -- --random 150 --seed 7 --out results --force --json
	all_pass
	[ "$(wc -l <out)" -eq 150 ] || fail "not 150 random cases"
	name=$(jq -r .name out | tail -n 1)
	jq -c "select(.name | startswith(\"$name \")) | .wr | [.op, .flags, .imm]" results/run.jsonl >all
	on $family 0 -- --random 150 --seed 7 --only "$name" --out results --force
	jq -c '.wr | [.op, .flags, .imm]' results/run.jsonl | diff all - || fail "$name differs alone"
done

# A ConnectX-3 as it comes: a check that cannot be made is no pass.
on mlx4 0 --no-sniffer -- "${few[@]}"
holds err log_num_mgm_entry_size=-1
none out '.wire.result == "passed"'
none out '(.name | startswith("raw/")) != (.result == "skipped")'
on mlx4 2 --no-sniffer -- --capture sniffer "${few[@]}"
holds err log_num_mgm_entry_size=-1

# A ConnectX-4 Lx, which has no room for a tag or for more packets beside its inline header.
on mlx5 0 --inline-l2 -- --only 'raw/*' --out results --force --json
all_pass
none out '.name | test("insert-vlan|send_multi")'
holds err "leaves out what needs VLAN insertion"
run 0 vectors results/vectors.jsonl

MLX5_CQE_SIZE=128 on mlx5 0 -- --only signal-all --out results --force --json
all_pass

# One message of more frames than the sniffer has room for, all sent while the rig is not looking,
# may lose some. That must never count against the card, nor as a wire check that passed.
echo '{"qp":{"type":"rc"},"wr":{"op":"write","flags":["signaled"],"sg":[{"length":1000000}]}}' >long
on mlx5 0 -- --cases long --mtu 256 --out results --force --json
wire=$(jq -r .wire.result out)
if "$WQE" verify results/run.jsonl results/capture.pcap >/dev/null; then
	[ "$wire" = passed ] || fail "a whole capture was $wire"
else
	[ "$wire" = "not checked" ] || fail "a capture with gaps was $wire"
	holds err "the capture lacks frames"
fi

# An RDMA device, named as for tcpdump.
on mlx5 0 -- --capture mlx5_0 "${few[@]}"
all_pass
on mlx4 0 -- --capture mlx4_0:2 "${few[@]}"
all_pass
holds results/report.html "sniffer QP on mlx4_0 port 2"
on mlx5 2 -- --capture mlx5_0:3 "${few[@]}"
holds err "has no port 3"

# A capture made elsewhere.
on mlx5 0 --pcap elsewhere.pcap -- --capture none "${few[@]}"
none out '.wire.result != "not checked"'
run 0 verify results/run.jsonl elsewhere.pcap

# What cannot work is refused with advice, before an earlier run's results are touched.
cp results/run.jsonl kept
on mlx5 2 -- --port 3 "${few[@]}"
holds err "has no port 3"
on mlx5 2 -- --gid-index 77 "${few[@]}"
holds err "has no GID 77"
on mlx5 2 -- --gid-index 0 --peer-gid-index 3 "${few[@]}"
holds err "no such GIDs in common"
on mlx5 2 --drop 100 -- --gid-index 3 --peer-port 2 "${few[@]}" --timeout 200
holds err "cannot reach"
cmp kept results/run.jsonl || fail "a run that did not start changed the results"

run 0 rig --emulate mlx4 --list-devices --connectx
holds out "mlx4_0 port 2: emulated mlx4, Ethernet"
holds out "VLAN 100"
run 0 rig --emulate=mlx5 --list-devices --json
some out '.device == "mlx5_0" and .active and .emulated and (.gids | length) == 10' 2
