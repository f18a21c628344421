# SPDX-License-Identifier: MIT
"""Print calls for tests/provider/calls/record: mlx5's copies, keys and lists of tags."""

import argparse
import itertools
import json
from collections.abc import Iterator
from random import Random

from .case import Object
from .forms import BLOCK_SIZES, CRCS, REFUSALS, RIGHTS, T10DIF_FLAGS, forms_of

ROOM = 52  # units for a layout and its BSFs, on the recorder's QP
LONGEST_LIST = (1 << 31) - 1  # rdma-core 44 sums a list in an int
GOLDEN_DRAWS = 5000
MADE_FOR: list[list[str]] = [[], ["crypto"], *[["signature"], ["signature", "crypto"]] * 3]


def bits(r: Random, count: int) -> str:
    return hex(r.getrandbits(count))


def some(r: Random, names: list[str]) -> list[str]:
    return [name for name in names if r.random() < 0.4]


def up_to(r: Random, most: int) -> int:
    """From 1, with the limit and small numbers as likely as large ones."""
    return r.choice((most, r.randint(1, most), r.randint(1, min(most, 300))))


def entry(r: Random, **sizes: int) -> Object:
    return {"addr": bits(r, 64), **sizes, "lkey": bits(r, 32)}


def copy(r: Random) -> Object:
    limit = r.choice((0, 0, 1 << r.randint(12, 30)))
    # The recorder maps the scratch buffer, so its address must be a free one.
    scratch = 0x3A_0000_0000 + 64 * r.getrandbits(24)
    return {"call": "mlx5dv_wr_memcpy", "flags": some(r, ["signaled", "solicited", "fence"]),
            "dest_lkey": bits(r, 32), "dest_addr": bits(r, 64),
            "src_lkey": bits(r, 32), "src_addr": bits(r, 64), "length": up_to(r, limit or 1 << 31),
            "max_copy": limit, "scratch": {"addr": hex(scratch), "lkey": bits(r, 32)}}


def tag(r: Random) -> Object:
    op, before = r.choice(("add", "add", "del", "sync")), r.choice((r.randint(1, 20), 1000))
    asked: Object = {"call": "ibv_post_srq_ops", "op": op,
                     "flags": some(r, ["signaled", "tm_sync"]),
                     "unexpected_cnt": r.getrandbits(32), "tags_added_before": before}
    if op == "add":
        buffers = [entry(r, length=r.choice((0, up_to(r, (1 << 31) - 1))))]
        asked.update(tag=bits(r, 64), mask=bits(r, 64), sg=buffers * (r.random() < 0.8))
    if op == "del":
        asked["handle"] = r.randrange(before)
    return asked


def layout(r: Random, kind: str, units: int, longest: int) -> Object:
    """At most `longest` bytes, in at most `units` of a WQE."""
    count = r.choice((r.randint(1, 5), up_to(r, units - (kind == "interleaved"))))
    if kind == "list":
        share = min(longest, LONGEST_LIST) // count
        return {"list": [entry(r, length=up_to(r, share)) for _ in range(count)]}
    sizes = [up_to(r, min(longest // count, 0xFFFF)) for _ in range(count)]
    entries = [entry(r, bytes_count=n, bytes_skip=r.choice((0, r.randint(0, 0xFFFF - n))))
               for n in sizes]
    rounds = up_to(r, min(longest // sum(sizes), 0xFFFF_FFFF))
    return {"interleaved": {"repeat_count": rounds, "entries": entries}}


def side(r: Random, kind: str, block_size: int) -> Object:
    if kind != "t10dif":
        ones = (1 << (64 if kind == "crc64_xp10" else 32)) - 1
        return {"type": kind, "block_size": block_size, "seed": hex(r.choice((0, ones)))}
    return {"type": kind, "block_size": block_size, "guard": r.choice(("crc", "ip_checksum")),
            "guard_seed": hex(r.choice((0, 0xFFFF))), "app_tag": bits(r, 16),
            "ref_tag": bits(r, 32), "flags": some(r, T10DIF_FLAGS)}


def any_side(r: Random) -> Object:
    return side(r, r.choice(CRCS + ["t10dif"] * 2), r.choice(BLOCK_SIZES))


def signature(r: Random, may_have_both: bool) -> Object:
    result: Object = {r.choice(("mem", "wire")): any_side(r), "check_mask": bits(r, 8)}
    if not may_have_both or r.random() < 0.3:
        return result
    memory, wire = any_side(r), any_side(r)
    if r.random() < 0.6:
        wire = side(r, memory["type"], memory["block_size"])
        wire.update({key: memory[key] for key in some(r, ["app_tag", "ref_tag"]) if key in memory})
        if r.random() < 0.3:
            result["copy_mask"] = bits(r, 8)
    return {**result, "mem": memory, "wire": wire}


def crypto(r: Random, may_have_both: bool) -> Object:
    """Only two of the four orders allow a signature on both sides."""
    encrypts = r.random() < 0.5
    signs_first = encrypts == may_have_both
    return {"standard": "aes_xts", "encrypt_on_tx": encrypts,
            "signature_order": ("before" if signs_first else "after") + "_crypto_on_tx",
            "data_unit_size": r.choice(BLOCK_SIZES),
            "initial_tweak": r.randbytes(16).hex(), "keytag": r.randbytes(8).hex()}


def setters(r: Random, made_for: list[str], longest: int, may_have_both: bool,
            chance_of_bsf: float) -> Object:
    asked: Object = {"call": "mlx5dv_wr_mkey_configure",
                     "flags": ["inline"] + some(r, ["signaled", "solicited", "fence"])}
    kind = r.choice(("list", "interleaved", None))
    if r.random() < 0.6:
        asked["access"] = some(r, RIGHTS)
    if kind:
        asked.update(layout(r, kind, ROOM - 4 * len(made_for), longest))
    if "signature" in made_for and r.random() < chance_of_bsf:
        asked["signature"] = signature(r, may_have_both)
    if "crypto" in made_for and r.random() < chance_of_bsf:
        asked["crypto"] = crypto(r, may_have_both)
    return asked


def configure(r: Random, made_for: list[str]) -> Object:
    many_blocks = "crypto" not in made_for or r.random() < 0.6
    longest = (1 << (32 if made_for else 64)) - 1 if many_blocks else min(BLOCK_SIZES)
    may_have_both = "crypto" not in made_for or r.random() < 0.5
    asked = setters(r, made_for, longest, may_have_both, 0.5)
    asked["mkey"] = {"key": hex(r.getrandbits(24) << 8 | r.choice((0, r.getrandbits(8)))),
                     "made_for": made_for}
    if r.random() < 0.6:
        asked["earlier_call"] = setters(r, made_for, longest, may_have_both, 0.8)
    if "signature" in made_for:
        errors = r.choice((0, 1, 2, r.randint(0, 5))) if "earlier_call" in asked else 0
        asked["mkey"].update(mem_psv=bits(r, 24), wire_psv=bits(r, 24), signature_errors=errors)
        asked["reset_signature"] = r.random() < 0.25
    if "crypto" in made_for:
        asked.update(dek=bits(r, 24), multi_block_xts=many_blocks)
    return asked


def register(r: Random) -> Object:
    kind = r.choice(("list", "interleaved"))
    return {"call": f"mlx5dv_wr_mr_{kind}", "flags": ["inline"] + some(r, ["signaled", "fence"]),
            "access": some(r, RIGHTS), **layout(r, kind, ROOM, (1 << 64) - 1),
            "mkey": {"key": hex(r.getrandbits(24) << 8), "made_for": []}}


def refusal(r: Random, reason: str) -> Object:
    if reason == "empty copy":
        return {**copy(r), "length": 0}
    if reason == "long copy":
        asked = copy(r)
        return {**asked, "length": (asked["max_copy"] or 1 << 31) + 1}
    memory, cipher = any_side(r), crypto(r, reason != "order with two sides")
    asked = {"call": "mlx5dv_wr_mkey_configure", "flags": ["inline"],
             "signature": {"mem": memory, "wire": memory}, "crypto": cipher, "dek": bits(r, 24),
             "mkey": {"key": bits(r, 32), "made_for": ["signature", "crypto"]},
             "multi_block_xts": reason != "more than one block"}
    if reason == "copy mask on unlike sides":
        other = r.choice([size for size in BLOCK_SIZES if size != memory["block_size"]])
        asked["signature"].update(wire={**memory, "block_size": other}, copy_mask=bits(r, 8))
    if reason == "more than one block":
        asked["list"] = [entry(r, length=cipher["data_unit_size"] + 1)]
    if reason == "4 GiB with a BSF":
        asked["interleaved"] = {"repeat_count": 1 << 20,
                                "entries": [entry(r, bytes_count=1 << 12, bytes_skip=0)]}
    return asked


def any_call(r: Random) -> tuple[str, Object]:
    """A label, and what is asked."""
    label = r.choices(("memcpy", "tag", "mr", "configure", "refused"), (2, 3, 1, 14, 1))[0]
    if label == "refused":
        reason = r.choice(REFUSALS)
        return f"refused/{reason}", refusal(r, reason)
    if label == "configure":
        return label, configure(r, r.choice(MADE_FOR))
    return label, {"memcpy": copy, "tag": tag, "mr": register}[label](r)


def random_calls(seed: int) -> Iterator[Object]:
    r = Random(seed)
    for n in itertools.count():
        label, asked = any_call(r)
        depth = asked["ring_blocks"] = 64 << r.randrange(3)
        # Earlier requests take the first lap, or for a list of tags the first few.
        laps = asked.get("tags_added_before", 0) // depth + r.randint(1, 3)
        start = laps * depth if r.random() < 0.95 else 0x10000 - depth
        if label != "tag":
            asked.update(sig_all=r.random() < 0.2, after_umr=r.random() < 0.2)
        yield {"name": f"mlx5/{label}/{seed}-{n}", "source": "", "family": "mlx5",
               "qp_type": r.choice(("rc", "dci")) if label == "memcpy" else "rc",
               "qpn": hex(r.randrange(2, 1 << 24)),
               "index": start + r.choice((r.randrange(depth), depth - r.randint(1, 8))),
               "asked": asked}


def golden_calls() -> Iterator[Object]:
    """From a fixed seed, each call that brings a new form and is not refused."""
    seen: set[str] = set()
    for call in itertools.islice(random_calls(0), GOLDEN_DRAWS):
        if "/refused/" not in call["name"] and not (forms := set(forms_of(call))) <= seen:
            seen |= forms
            yield call


def main() -> None:
    parser = argparse.ArgumentParser(prog="generate.calls", description=__doc__)
    parser.add_argument("--random", nargs=2, type=int, metavar=("SEED", "COUNT"),
                        help="default: the calls of the golden vectors")
    chosen = parser.parse_args().random
    for call in itertools.islice(random_calls(chosen[0]), chosen[1]) if chosen else golden_calls():
        print(json.dumps(call, separators=(",", ":")))


if __name__ == "__main__":
    main()
