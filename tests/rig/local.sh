# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# mlx5's own requests: on cards that offer them or lack them, spoilt, and as users' cases.
# shellcheck source=tests/rig/common.sh
. "${top_srcdir:?}/tests/rig/common.sh"

everything='--family mlx5 --with signatures,newer-signatures,crypto,multi-block-crypto'
blocks=(--only t10dif --only configure_key/crc --only xts)

# on STATUS 'EMULATOR-OPTIONS' RIG-OPTION...
on() {
	local card

	read -ra card <<<"$2"
	run "$1" emu "${card[@]}" -- "$WQE" rig --device mlx5_0 "${patient[@]}" \
		--out results --force --json "${@:3}"
}

# skipped PATTERN REASON: there are such cases, and each is skipped for that reason.
skipped() {
	some out ".name | test(\"$1\")"
	none out "(.name | test(\"$1\")) and (.result != \"skipped\" or (.reason | contains(\"$2\") | not))"
}

# spoilt CASE FIELD CHECK [RIG-OPTION...]: that check catches a wrong field.
spoilt() {
	on 1 "$everything" --only "[${1:0:1}]${1:1}" --corrupt "$2" "${@:4}"
	some out ".name == \"$1\" and .result == \"passed\""
	some out ".name == \"$1!$2\" and .$3.result == \"failed\""
}

# The emulator takes such keys, but data through them is neither a pass nor a failure.
on 0 "$everything" "${blocks[@]}"
skipped then-write not_emulated
some out '.bytes.result == "passed" and .completion.result == "passed"' 13
none out '(.name | contains("then-write") | not) and .result != "passed"'
holds err "not_emulated: key"
grep -qE '^  signed_data +not run +not_emulated' err || fail "signed_data has no reason"
run 0 vectors results/share.jsonl.gz
some results/vectors.jsonl '.wr.op == "set_psv"' 10

on 0 '--card cx5' "${blocks[@]}" --only copy/length-1 --only wait_time
skipped xts "needs AES-XTS"
skipped crc32c "needs CRC32C"
skipped crc64 "needs CRC64"
skipped copy "needs DMA copy"
skipped wait_time "waits on time"
some out '.name == "rc/configure_key/crc32-wire" and .result == "passed"'

on 0 '--card cx6dx' --only xts
skipped xts-blocks "several blocks"
some out '.name == "rc/configure_key/xts-encrypt" and .bytes.result == "passed"'

on 0 "$everything --without devx" --only configure_key --only /copy/ --only wait_time --only rc/dump
skipped 'configure_key|copy|wait_time' "needs DEVX"
some out '.name == "rc/dump/length-1" and .result == "passed"'
for kind in wait send_enable update_key revoke_key tag_matching cyclic_srq paged_ring; do
	grep -qE "^  $kind +not run +(only|the provider|a verbs QP)" err || fail "$kind has no reason"
done

spoilt rc/configure_key/t10dif-wire wire_dif.ref_tag bytes
spoilt rc/configure_key/xts-encrypt crypto_bsf.tweak bytes
spoilt rc/set_psv/t10dif psv.value bytes

cat >own.jsonl <<'END'
{"name":"copy","qp":{"type":"rc"},"wr":{"op":"copy","copy":{"addr":"0x1000"},"sg":[{"length":700}]}}
{"name":"dump","qp":{"type":"rc"},"wr":{"op":"dump","flags":["fence_strong"],"sg":[{"length":1}]}}
{"name":"dump bytes","family":"mlx5","qp":{"type":"rc"},"wqe":"0000002300000002000000080000000000000004000000010000000000001000"}
{"name":"wait_time","qp":{"type":"rc"},"wr":{"op":"wait_time","time":{"value":1,"mask":255}}}
{"name":"event","qp":{"type":"ud"},"wr":{"op":"send","flags":["raise_event"]}}
END
for op in wait send_enable configure_key update_key revoke_key set_psv tag_add tag_remove tag_sync; do
	echo "{\"name\":\"no $op\",\"qp\":{\"type\":\"rc\"},\"wr\":{\"op\":\"$op\"}}"
done >>own.jsonl
on 0 '--family mlx5' --cases own.jsonl
none out '(.name | startswith("no ")) != (.result != "passed")'
# shellcheck disable=SC2016 # the variable is jq's
some out '.name[3:] as $op | .reason // "" | startswith($op + " is not run: ")' 9
some out '.name == "copy" and .bytes.result == "passed"'
run 1 rig --emulate mlx4 --cases own.jsonl --out results --force --json
skipped '^(copy|dump|wait_time|event)' "needs an mlx5 device"
