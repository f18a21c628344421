# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The rig can fail: with the byte comparison off, each field of each segment is spoilt in turn.
# Those that go unnoticed must be exactly the ones that docs/lab.md lists.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

# A case, the fields to spoil in it, and more options. Between them the cases have every segment
# that the emulator acts on; '[!c]*' leaves out a control segment that has nothing new.
sweeps() {
	cat <<'END'
rc/write_imm/solicited *
rc/send/inline-45 [!c]*
rc/read/length-64 [!c]*
rc/send_inv/length-64 ctrl.inv*
rc/write/error-then-flush ctrl.nec
rc/write/fenced-after-read ctrl.fence
rc/cmp_swap/equal [!c]*
rc/fetch_add/one [!c]*
rc/masked_cmp_swap/equal-but-for-low-bit atomic.*
rc/masked_fetch_add/xor atomic.*
rc/bind_mw/type2-zero-based *
rc/local_inv/bound-window *
xrc/send/length-64 *.srqn
ud/address/vlan-priority-3 datagram.*
ud/address/ipv6-flow-label datagram.*
raw/send/csum-tcp4 *
raw/send/length-60 ctrl.mac* --peer-port 1
raw/send/insert-vlan *
raw/tso/tcp6 *
rc/srq_recv/scatter-2 *
rc/recv/signed/scatter-2 signature.*
rc/signed/send ctrl.signature
rc/reg_mr/ranges-3 mkey.*
dci/write/length-64 datagram.dc*
rc/copy/length-64 [!c]*
rc/copy/length-4097 copy.*
raw/wait_time/ahead wait.*
rc/configure_key/interleaved-then-read [!c]*
END
}

# sweep FAMILY CASE FIELDS [OPTION...]
sweep() {
	local folder=$1/${2//\//-} status=0

	"$WQE" rig --emulate "$1" --only "[${2:0:1}]${2:1}" --corrupt "$3" --no-compare --json \
		--out "$folder" "${@:4}" >"$folder.json" 2>"$folder.log" || status=$?
	[ $status -le 1 ]
}

documented() {
	awk -F'|' -v family="$1" '$2 ~ family { print $3 }' "$top_srcdir/docs/lab.md" |
		grep -oE '[a-z_]+\.[a-z0-9_]+' | sort
}

touch err
for family in mlx4 mlx5; do
	mkdir $family
	# Many a spoilt WQE never completes, so the sweeps sit out their time limits together.
	jobs=()
	while read -ra words; do
		sweep $family "${words[@]}" --timeout 3000 &
		jobs+=($!)
	done < <(sweeps)
	for job in "${jobs[@]}"; do
		wait "$job" || fail "a sweep could not run: $(tail -qn 1 $family/*.log)"
	done

	jq -c '.field = (.name | split("!")[1])' $family/*.json >out
	none out '.bytes.result != "not checked"'
	none out '.field == null and .result != "passed"'
	for check in completion memory wire; do
		some out ".$check.result == \"failed\"" 10
	done
	some out '.wire.result == "failed" and .completion.result == "passed" and .memory.result == "passed"'
	jq -rs 'map(select(.field)) | group_by(.field)[] | select(all(.result == "passed")) | .[0].field' \
		out | sort >unseen
	diff <(documented $family) unseen || fail "$family: docs/lab.md lists other fields"
	echo "$family: $(jq -r '.field // empty' out | sort -u | wc -l) fields, $(wc -l <unseen) unseen"

	# The byte comparison does see those.
	run 1 rig --emulate $family --only ud/address/static-rate --corrupt datagram.static_rate \
		--out compared --force --json "${patient[@]}"
	some out '.bytes.result == "failed" and (.bytes.reason | contains("datagram.static_rate"))'
	holds compared/report.html '<mark>'
	holds compared/junit.xml '<failure type="bytes"'
done
