# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Each way in which a real card may differ from the ideal one, with the few cases that it touches.
# Arguments name the tests to run. $RIG may name another build's wqe, to run on these cards.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

# on STATUS 'EMULATOR-OPTIONS' RIG-OPTION...
on() {
	local card device=mlx5_0

	read -ra card <<<"$2"
	[[ $2 != *@(mlx4|cx3)* ]] || device=mlx4_0
	run "$1" emu "${card[@]}" -- "${RIG:-$WQE}" rig --device $device "${patient[@]}" \
		--out results --force --json "${@:3}"
}

# only_skipped PATTERN REASON: those cases are skipped for that reason, and all the others pass.
only_skipped() {
	some out '.result == "passed"'
	some out '.result == "skipped"'
	none out ".result != if .name | test(\"$1\") then \"skipped\" else \"passed\" end"
	none out ".result == \"skipped\" and (.reason | contains(\"$2\") | not)"
}

all_pass() {
	some out '.result == "passed"'
	none out '.result != "passed" or .wire.result != "passed"'
}

# A probe that is lost takes the whole time limit, so only CI asks for those tests, and link_down.
brief=(--timeout 5s)

credit_acks() {
	on 0 '--card cx5' --only rc/send/length-64
	all_pass
	run 0 frames --json results/capture.pcap
	# Those of the requester's QPs answer nothing.
	some out '.opcode == 17 and (.src | endswith("192.0.2.1"))' 2
	some out '.opcode == 17 and .syndrome == 1' 2
}

empty_reads() {
	on 0 '--card cx3 --with steering' --only '*/read/gather-*empty*' --only signal-all-1
	all_pass
	none out '.bytes.result != "passed" or .completion.result != "passed"'
	holds err "read_empty_entry"
	holds err "the verbs leg leaves empty entries out"
	run 0 verify results/run.jsonl results/capture.pcap
	run 0 vectors results/vectors.jsonl
}

datagrams_as_v1() {
	local cases=(--only ud/send/length-256 --only 'ud/address/*-class' --only rc/address)

	# With nothing captured, only the responder can tell.
	on 0 '--card cx3pro' "${cases[@]}"
	only_skipped 'ud/address/ipv' 'carry UD'
	holds err "sends it as RoCE v1"
	on 0 '--card cx3pro --with steering' "${cases[@]}"
	none out '.result == "passed" and .wire.result != "passed"'
	some results/run.jsonl '.qp.type == "rc" and .wire.roce_version == 2'
	jq -c 'if .qp.type == "ud" then .wire.roce_version = 2 else . end' results/run.jsonl >wrong.jsonl
	run 1 verify wrong.jsonl results/capture.pcap
	holds out "wrong roce_version"
}

datagrams_lost() {
	on 0 '--card cx3pro --with steering,ud-v2-lost' --only ud/send/length-256 "${brief[@]}"
	all_pass
	holds err "UD moves to v1"
}

filtered_tags() {
	on 0 '--card cx3 --with steering,vlan-filter --without vlan' --only insert-vlan \
		--only raw/send/length-60 "${brief[@]}"
	only_skipped insert-vlan 'tagged for VLAN 100'
}

no_insertion() {
	for without in vlan-insert vlan-insert,devx; do
		on 0 "--card cx5 --without $without" --only insert-vlan --only raw/send/length-60
		only_skipped insert-vlan wqe_vlan_insert
	done
	on 0 '--card cx5 --without devx' --only insert-vlan
	all_pass
}

address_on_vlan_and_parent() {
	run 0 emu --card cx3 --without link-local-address -- "${RIG:-$WQE}" rig --list-devices --json
	some out '[.gids[] | select(.gid | startswith("fe80")) | .vlan] == [null, 100]' 2
	on 0 '--card cx3 --with steering' --only 'address/vlan'
	all_pass
	run 0 frames --json results/capture.pcap
	none out '.vlan != 100'
	on 0 '--card cx3 --with steering --without link-local-address' --only ud/send/length-256
	all_pass
}

grh_at_one_end() {
	on 0 '--card cx5 --link ib --with grh-required' --only '*/send/length-2'
	none out '(.result == "passed") == (.name | startswith("raw/"))'
	holds err "to mlx5_1 port 1"
	run 0 frames --json results/capture.pcap
	some out '.src'
	none out '.src == null'
}

cqe_strides() {
	for size in 32 64 128 256; do
		on 0 "--card cx3 --cqe-size $size" --only rc/batch/ --only rc/write/error-then-flush
		some out '.result == "passed"' 2
	done
}

masked_atomics() {
	for without in masked-atomics-32 masked-atomics-32,devx; do
		on 0 "--card cx5 --without $without" --only rc/masked
		only_skipped 4-bytes 'masked atomics of 4 bytes'
	done
	on 0 '--card cx5 --without masked-atomics-32,masked-atomics-64,devx' --only rc/masked \
		--only rc/cmp_swap
	only_skipped masked 'masked atomics of'
	for without in dc-masked-atomics dc-masked-atomics,devx; do
		on 0 "--card cx5 --without $without" --only '*/masked_cmp_swap/equal' --only dci/fetch_add
		only_skipped dci/masked 'masked atomics of 8 bytes on DC'
	done
}

refused_registration() {
	on 0 '--card cx5 --without user-registration' --only '*/reg_mr/*' --only 'rc/bind_mw/type2'
	only_skipped reg_mr "takes a registration on a user's QP"
	holds err "ended in local_qp_operation"
}

refused_before_posting() {
	on 0 '--card cx5 --without xrc-domains' --only rc/send/length-64 --only xrc/reg_mr
	only_skipped xrc/ ibv_open_xrcd
	some out '.differs and (.name | startswith("xrc/send"))'
	some out '.name == "xrc/reg_mr/then-write" and (.differs | not)'
}

windows() {
	local cases=(--only 'rc/bind_mw/type?' --only 'rc/bind_mw/*-only' --only rc/send_inv/length-64)

	on 0 '--card cx3 --without type-2-binds' "${cases[@]}"
	only_skipped 'type2|send_inv' 'stock verbs'
	on 0 '--card cx5 --without window-atomics' "${cases[@]}"
	only_skipped 'type.$' 'atomics through a window'
	on 0 '--card cx5 --without send-invalidate' "${cases[@]}"
	only_skipped send_inv 'SEND with invalidate'
}

device_differs() {
	local cases=(--only 'rc/write/length-6[34]') qpn

	# The second request of each QP fails, and a probe makes only one.
	on 0 '--card cx5 --fault request=2,status=remote_operation' "${cases[@]}"
	only_skipped length-64 'the device differs'
	some out '.differs and (.reason | contains("remote_operation"))'
	holds err "1 passed, 0 failed, 1 skipped"
	holds results/junit.xml '<skipped message="the device differs'
	holds results/report.html 'completion failed:'
	none results/vectors.jsonl '.name | contains("length-64")'

	# On one leg alone, or in another way on each, it is a failure.
	qpn=$(jq -r 'select(.name | contains("libwqe")) | .qp.qpn' results/run.jsonl | tail -n 1)
	on 1 "--card cx5 --fault request=2,status=remote_operation,qp=$qpn" "${cases[@]}"
	on 1 "--card cx5 --fault request=2,status=remote_access,qp=$qpn --fault request=2,status=remote_operation" \
		"${cases[@]}"
	none out '.differs'
}

link_down() {
	on 1 '--card cx5 --fault port=1,after=12' --capture none --mtu 256 \
		--only 'rc/write/length-[0]' --only 'rc/write/length-409[6]'
	none out '.result == "failed"'
	some out '.reason // "" | startswith("the link went down during this case")'
	holds err "the link went down"
}

reused_qpns() {
	on 0 '--family mlx5 --with reused-qpns' --only '*c/*/error-*' --only 'rc/*/length-64'
	some out '.wire.result == "passed"' 12
	jq -c 'select(.wire.connection_number) | [.qp.qpn, .wire.connection_number]' results/run.jsonl |
		sort -u | cut -d , -f 1 | uniq -d | grep -q . || fail "no QP number came back"
}

other_port() {
	on 0 '--card cx5 --with representor,vf' --only rc/send/length-64
	holds err "to mlx5_1 port 1"
	on 0 '--card cx5 --with vf --fault port=2' --only rc/send/length-64
	holds err "to mlx5_0 port 1"
}

sniffer_shape() {
	on 0 '--card cx5 --without sniffer-sends' --only rc/send/length-64
	all_pass
	on 0 '--card cx5 --link ib' --only rc/send/length-64
	all_pass
}

sniffer_gaps() {
	on 0 '--card cx5 --with sniffer-loss' --mtu 256 --only 'rc/*/length-*'
	some out '.wire.result == "not checked"'
	some out '.wire.result == "passed"' 20
	on 0 '--card cx5 --without sniffer-loopback' --peer-port 1 --only rc/send/length-64
	none out '.wire.result != "not checked"'
}

roce_off() {
	on 2 '--card cx5 --without roce'
	holds err "enable_roce"
}

tests_in_c() {
	[ -x "${top_builddir:?}/tests/rig/check-on-card" ] || return 77
	run 0 emu --card cx5 --with wait-on-time -- "$top_builddir/tests/rig/check-on-card"
}

[ $# -gt 0 ] || set -- credit_acks empty_reads datagrams_as_v1 no_insertion \
	address_on_vlan_and_parent grh_at_one_end cqe_strides masked_atomics windows device_differs \
	refused_registration refused_before_posting \
	reused_qpns other_port sniffer_shape sniffer_gaps roce_off tests_in_c
for test; do
	echo "$test"
	$test
done
