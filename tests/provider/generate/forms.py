# SPDX-License-Identifier: MIT
"""Count the forms of the recorded calls on standard input, and fail if one has no case."""

import collections
import json
import sys
from collections.abc import Iterator

from .case import Object

BLOCK_SIZES = [512, 520, 4048, 4096, 4160]
CRCS = ["crc32", "crc32c", "crc64_xp10"]
RIGHTS = ["local_write", "remote_read", "remote_write", "atomic"]
T10DIF_FLAGS = ["ref_remap", "app_escape", "app_ref_escape"]
REFUSALS = ["empty copy", "long copy", "copy mask on unlike sides", "order with two sides",
            "more than one block", "4 GiB with a BSF"]
MODES = ["signaled", "solicited", "fence", "sig_all", "after_umr"]
KEYS = ["plain", "signature", "crypto", "signature+crypto"]

FORMS = {
    "copy": ["rc", "dci", "2 GiB", "device's limit", *MODES],
    "tag": ["add", "add of no buffer", "del", "sync", "signaled", "tm_sync", "entry over 255"],
    "call": ["mr_list", "mr_interleaved", "mkey_configure"],
    "key": [*KEYS, *MODES, *RIGHTS, "no setter", "new low byte", "list", "interleaved",
            "4 GiB or more"],
    **{side: ["t10dif crc", "t10dif ip_checksum", *CRCS, *map(str, BLOCK_SIZES), *T10DIF_FLAGS,
              "seed 0", "seed of ones", "alone"] for side in ("mem", "wire")},
    "sides": ["unlike", "copy mask", "same app_tag", "same ref_tag",
              *(f"alike {kind}" for kind in ["t10dif", *CRCS])],
    "signature": MODES,
    **{key: ["reset", "kept", "kept after odd errors", "kept after even errors"]
       for key in ("signature key", "signature+crypto key")},
    "crypto": ["one block", "many blocks", "with a signature", "with an empty signature",
               "with the old signature", "written again", *map(str, BLOCK_SIZES),
               *(f"{verb} {order}_crypto_on_tx" for verb in ("encrypt", "decrypt")
                 for order in ("before", "after"))],
    "ring": ["UMR wraps", "wrap before a BSF", "wrap before a SET_PSV", "counter wraps",
             "1 WQE", "2 WQEs", "3 WQEs"],
    "refused": REFUSALS,
}


def named(group: str, *names: object) -> Iterator[str]:
    """Names that are false are left out."""
    return (f"{group}: {name}" for name in names if name)


def modes(asked: Object) -> list[str]:
    return [mode for mode in MODES if mode in asked["flags"] or asked.get(mode)]


def tag_forms(asked: Object) -> Iterator[str]:
    empty = asked["op"] == "add" and not sum(entry["length"] for entry in asked["sg"])
    return named("tag", "add of no buffer" if empty else asked["op"], *asked["flags"],
                 asked.get("handle", 0) > 255 and "entry over 255")


def signature_forms(signature: Object) -> Iterator[str]:
    sides = {name: signature[name] for name in ("mem", "wire") if name in signature}
    for name, side in sides.items():
        seed = int(side.get("seed") or side["guard_seed"], 16)
        yield from named(name, f"t10dif {side['guard']}" if "guard" in side else side["type"],
                         side["block_size"], *side.get("flags", []),
                         "seed of ones" if seed else "seed 0", len(sides) == 1 and "alone")
    if len(sides) == 2:
        same = {key for key, value in sides["mem"].items() if sides["wire"].get(key) == value}
        alike = {"type", "block_size"} <= same
        yield from named("sides", f"alike {sides['mem']['type']}" if alike else "unlike",
                         "copy_mask" in signature and "copy mask")
        if alike and "copy_mask" not in signature:
            yield from named("sides", *(f"same {key}" for key in same & {"app_tag", "ref_tag"}))


def crypto_forms(asked: Object, old_signature: bool) -> Iterator[str]:
    crypto = asked["crypto"]
    verb = "encrypt" if crypto["encrypt_on_tx"] else "decrypt"
    yield from named("crypto", "many blocks" if asked["multi_block_xts"] else "one block",
                     crypto["data_unit_size"], f"{verb} {crypto['signature_order']}")
    if "signature" in asked:
        yield "crypto: with a signature"
    elif "signature" in asked["mkey"]["made_for"]:
        yield f"crypto: with {'the old' if old_signature else 'an empty'} signature"


def key_forms(asked: Object) -> Iterator[str]:
    mkey, earlier = asked["mkey"], asked.get("earlier_call", {})
    kind = "+".join(mkey["made_for"]) or "plain"
    setters = asked.keys() & {"access", "list", "interleaved", "signature", "crypto"}
    rounds = asked.get("interleaved", {"repeat_count": 0, "entries": []})
    length = rounds["repeat_count"] * sum(entry["bytes_count"] for entry in rounds["entries"])
    yield from named("call", asked["call"].removeprefix("mlx5dv_wr_"))
    yield from named("key", kind, *modes(asked), *asked.get("access", []),
                     *setters & {"list", "interleaved"}, not setters and "no setter",
                     int(mkey["key"], 16) & 0xFF and "new low byte",
                     length >> 32 and "4 GiB or more")
    if "signature" in asked:
        yield from signature_forms(asked["signature"])
        yield from named("signature", *modes(asked))
        yield from named("crypto", "crypto" in earlier.keys() - asked.keys() and "written again")
    elif "signature" in earlier and "crypto" not in asked:
        errors = mkey["signature_errors"]
        kept = f"kept after {'odd' if errors % 2 else 'even'} errors" if errors else "kept"
        yield f"{kind} key: {'reset' if asked['reset_signature'] else kept}"
    if "crypto" in asked:
        yield from crypto_forms(asked, "signature" in earlier and not asked["reset_signature"])


def ring_forms(line: Object) -> Iterator[str]:
    asked, blocks = line["asked"], -(-len(line["wqe"]) // 128)
    room = asked["ring_blocks"] - line["index"] % asked["ring_blocks"]
    count = asked.get("wqe_count", 1)
    return named("ring", f"{count} WQE{'s' * (count > 1)}", blocks > room and "UMR wraps",
                 room == blocks - 1 and asked.keys() & {"signature", "crypto"}
                 and "wrap before a BSF",
                 room == blocks and count > 1 and "wrap before a SET_PSV",
                 line["index"] % 0x10000 + blocks >= 0x10000 and "counter wraps")


def forms_of(line: Object) -> Iterator[str]:
    """Of a call, or of the first line that was recorded for it."""
    asked = line["asked"]
    if "errno" in line:
        yield f"refused: {line['name'].split('/')[2]}"
    elif asked["call"] == "mlx5dv_wr_memcpy":
        yield from named("copy", line["qp_type"], *modes(asked),
                         asked["length"] == 1 << 31 and "2 GiB",
                         asked["length"] == asked["max_copy"] and "device's limit")
    elif asked["call"] == "ibv_post_srq_ops":
        yield from tag_forms(asked)
    else:
        yield from key_forms(asked)
    if "wqe" in line:
        yield from ring_forms(line)


def main() -> None:
    calls = [line for line in map(json.loads, sys.stdin) if line["asked"].get("wqe_number", 1) == 1]
    for call in calls:
        if ("errno" in call) != ("/refused/" in call["name"]):
            sys.exit(f"{call['name']}: the provider answered {call.get('errno', 'with a WQE')}")
    counts = collections.Counter(form for call in calls for form in forms_of(call))
    wanted = [form for group, names in FORMS.items() for form in named(group, *names)]
    if missing := [form for form in wanted if not counts[form]]:
        sys.exit("no case of " + "; ".join(missing))
    rarest = min(wanted, key=counts.__getitem__)
    print(f"{len(calls)} calls cover all {len(wanted)} forms; "
          f"the rarest has {counts[rarest]} ({rarest})")


if __name__ == "__main__":
    main()
