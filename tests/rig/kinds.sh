# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The kinds of WQE that only some set-ups run, and what the table of kinds says of them.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

# on STATUS 'EMULATOR-OPTIONS' RIG-OPTION...
on() {
	local card device=mlx5_0

	read -ra card <<<"$2"
	[[ $2 != *mlx4* ]] || device=mlx4_0
	run "$1" emu "${card[@]}" -- "$WQE" rig --device $device "${patient[@]}" \
		--out results --force --json "${@:3}"
}

# row KIND TEXT: how that kind's row goes on.
row() {
	grep -qE "^  $1 +$2" err || fail "the table has: $(grep "^  $1 " err)"
}

# spoilt 'EMULATOR-OPTIONS' CASE FIELD CHECK KIND: that check alone catches a wrong field.
spoilt() {
	on 1 "$1" --only "[${2:0:1}]${2:1}" --corrupt "$3" --no-compare
	some out ".name == \"$2\" and .result == \"passed\""
	some out ".name == \"$2!$3\" and .$4.result == \"failed\""
	row "$5" "failed +1 of 2"
}

# Only InfiniBand has compact address vectors, and only DEVX tells whether a card takes them.
on 0 '--family mlx5 --link ib --pcap cable.pcap' --only '*/compact/*'
some out '.name | startswith("dci/")' 5
some out '.name | startswith("ud/")' 5
none out '.result != "passed"'
none results/run.jsonl '(.name | contains("moving") | not) and (.wr | (.ud // .dc).av.compact | not)'
row compact_av "ran +13 cases"
run 0 verify results/run.jsonl cable.pcap
on 1 '--family mlx5 --link ib --without devx' --only '*/compact/*'
none out '.result != "skipped"'
row compact_av "not run +needs DEVX"
on 1 '--family mlx5 --link ib --with grh-required' --only '*/compact/*'
row compact_av "not run +needs a path without a GRH"

on 0 '--family mlx5 --without dc' --only 'dci/*' --only '[r]c/send/length-64'
none out '(.name | startswith("dci/")) != (.reason == "needs DC at both ends")'
holds err "skipping what needs DC at both ends: "
holds err mlx5dv_create_qp
row dc "not run +needs DC at both ends"
row send "ran +1 case"

# What bars the selected cases of a kind need not bar the kind.
on 1 '--family mlx5 --link ib' --only 'raw/send/*inline*'
row raw "not run +needs an Ethernet port"
row inline "not run +no case of this run posts it"

on 1 '--family mlx5 --without registration' --only '*/reg_mr/*'
none out '.result != "skipped"'
row reg_mr_ranges "not run +needs the memory management extensions"

# The frames of DC are not explained, and may go to a number that an RC QP has had. The two ends
# race for the free numbers, so now and then the requester gets none of its own back.
for try in {1..6}; do
	on 0 '--family mlx5 --with reused-qpns' --only '[rd]c*/write/length-64'
	none out '.result != "passed"'
	[ "$(jq .qp.qpn results/run.jsonl | sort -u | wc -l)" -ge 4 ] || break
	((try < 6)) || fail "no number came back"
done
jq -c 'select(.qp.type != "dci")' results/run.jsonl >without-dc.jsonl
run 1 verify without-dc.jsonl results/capture.pcap
holds out unexplained

for family in mlx4 mlx5; do
	spoilt "--family $family" rc/recv/scatter-2 data.addr memory recv
	spoilt "--family $family" xrc/srq_recv/scatter-2 data.lkey completion srq_recv
done
spoilt '--family mlx4' ud/shrinking/inline inline.data memory shrinking
spoilt '--family mlx5' dci/typed/write-buffer raddr.remote_addr memory dc
spoilt '--family mlx5' rc/reg_mr/ranges-3 klm.addr memory reg_mr_ranges
spoilt '--family mlx5' rc/signed/send ctrl.signature completion signed
spoilt '--family mlx5 --link ib' ud/compact/send data.addr memory compact_av

# Each lap of a shrinking ring ends in a NOP that no request asked for.
on 0 '--family mlx4 --trace' --only rc/shrinking/laps
[ "$(grep -c '(NOP)' err)" -ge 2 ] || fail "no NOP filled the ring's end"
