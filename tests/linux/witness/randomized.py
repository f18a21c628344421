# SPDX-License-Identifier: MIT
"""An endless stream of requests that Linux's drivers can build, drawn from a seed."""

import itertools
from collections.abc import Callable
from random import Random

from generate.case import Case, Cases, Object
from generate.limits import ATOMICS, SENDS, WRITES
from generate.randomized import add_address, random_index, split_randomly

PAGE, BLOCK = 4096, 64
LARGEST_BLOCKS = 16
RIGHTS = ["local_write", "remote_read", "remote_write", "atomic"]
DATAGRAMS = ["send", "send_imm"]
MASKED = ["masked_cmp_swap", "masked_fetch_add"]
TUNNEL_CHECKSUMS = ["csum_l3", "csum_inner_l3", "csum_inner_l4"]


def some(r: Random, items: list[str]) -> list[str]:
    return [item for item in items if r.random() < 0.4]


def start(r: Random, family: str, qp_type: str, op: str, label: str, flags: list[str]) -> Case:
    depth = (16 if family == "mlx5" else 64) << r.randrange(5)
    flags = flags + ["solicited"] * (qp_type != "raw" and op in SENDS + ["write_imm"])
    c = Case(family, qp_type, op, label, flags=some(r, ["signaled"] + flags), depth=depth,
             index=random_index(r, depth), sig_all=r.random() < 0.2)
    if family == "mlx5" and depth * BLOCK > PAGE and r.random() < 0.5:
        c.qp["page_size"] = PAGE
        if r.random() < 0.5:
            c.qp["index"] = (c.qp["index"] | PAGE // BLOCK - 1) - r.randrange(4)
    return c


def stay_in_page(c: Case, blocks: int) -> None:
    """Moves an mlx5 WQE back, so that this many blocks fit before the end of its page."""
    per_page = min(PAGE // BLOCK, c.qp["depth"])
    c.qp["index"] -= max(0, c.qp["index"] % per_page + blocks - per_page)


def gather(r: Random, c: Case, most: int, may_be_empty: bool = True) -> Case:
    count = r.choice((1, 1, r.randint(0, 4), r.randint(0, most)))
    return c.sg(*(r.randrange(1, 1 << 24) * (not may_be_empty or r.random() < 0.95)
                  for _ in range(count)))


def lengths(r: Random, most: int, first: int = 1) -> list[int]:
    """Of the entries of a packet, none of which is empty."""
    return [r.randint(first, 1500)] + [r.randint(1, 150) for _ in range(r.randint(0, most - 1))]


def add_masked_atomic(c: Case) -> Case:
    swaps = c.op == "masked_cmp_swap"
    keys = ["compare", "swap", "compare_mask", "swap_mask"] if swaps else ["add", "boundary"]
    c.wr.update({key: c.hex(64) for key in keys}, remote_addr=c.hex(64, 8), rkey=c.hex(32))
    return c.sg(8)


def add_registration(r: Random, c: Case) -> Case:
    """mlx5_ib puts a list of up to 64 bytes in the WQE."""
    is_klm = c.family == "mlx5" and r.random() < 0.5
    in_wqe = c.family == "mlx5" and r.random() < 0.5
    fit, shift = 4 if is_klm else 8, r.randint(12, 30)
    count = r.randint(1, fit) if in_wqe else r.randint(1 + fit * (c.family == "mlx5"), 511)
    offset = r.randrange(1 << shift)
    reg: Object = {"key": c.hex(32), "addr": hex(int(c.hex(62, 1 << shift), 16) + offset),
                   "length": hex(r.randint(1, (count << shift) - offset)),
                   "access": some(r, RIGHTS), "translation": "klm" if is_klm else "mtt"}
    if not is_klm:
        reg["page_shift"] = shift
    if not in_wqe:
        reg.update(count=count, list_addr=c.hex(63, 2048 if c.family == "mlx5" else 64))
        if c.family == "mlx5":
            reg["list_lkey"] = c.hex(32)
    elif is_klm:
        reg["klms"] = [{"addr": c.hex(63), "length": r.randint(1, 1 << 31), "lkey": c.hex(32)}
                       for _ in range(count)]
        reg["length"] = hex(sum(klm["length"] for klm in reg["klms"]))
    else:
        reg["pages"] = [c.hex(63, 1 << shift) for _ in range(count)]
    c.wr["reg"] = reg
    return c


def as_special(c: Case, qp_type: str) -> Case:
    """QP0 and QP1 are addressed as UD is."""
    c.name = c.name.replace("/ud/", f"/{qp_type}/")
    c.qp["type"] = qp_type
    return c


def mlx4_slots(r: Random, c: Case, size: int, may_be_paged: bool = True) -> Case:
    """A stride that holds `size` bytes and the gather entries."""
    size += 16 * len(c.wr.get("sg", []))
    c.qp["stride"] = min(max(64, 1 << (size - 1).bit_length()) << (r.random() < 0.3), 1024)
    if may_be_paged and r.random() < 0.3:
        c.qp["page_size"] = PAGE
    return c


def mlx4_connected(r: Random, label: str) -> Case:
    qp_type = r.choice(("rc", "rc", "uc"))
    ops = DATAGRAMS + WRITES + ["local_inv", "reg_mr", "reg_mr", "nop"]
    op = r.choice(ops + (["send_inv", "read"] + ATOMICS + 2 * MASKED) * (qp_type == "rc"))
    c = start(r, "mlx4", qp_type, op, label, ["fence"])
    if op in MASKED:
        add_masked_atomic(c)
    elif op in ATOMICS:
        c.payload()
    elif op == "reg_mr":
        add_registration(r, c)
    elif op not in ("local_inv", "nop"):
        gather(r, c, 30, may_be_empty=op != "read")
    return mlx4_slots(r, c, 32 if op in SENDS + WRITES + ["read"] else 64)


def mlx4_datagram(r: Random, label: str) -> Case:
    op = r.choice(DATAGRAMS + ["tso"])
    c = start(r, "mlx4", "ud", op, label, ["csum"])
    add_address(r, c)
    if c.qp["link"] == "eth" and "csum" in c.wr["flags"]:
        c.wr["flags"].remove("csum")
    if op != "tso":
        return mlx4_slots(r, c.sg(*split_randomly(r, r.randint(0, 4096))), 64)
    header = r.randint(14, 192)
    return mlx4_slots(r, c.tso(header).sg(*lengths(r, 8)), 64 + header + 20)


def mlx4_special(r: Random, label: str) -> Case:
    c = start(r, "mlx4", "ud", r.choice(DATAGRAMS), label, ["fence"])
    qp_type = r.choice(("smi", "gsi", "gsi", "gsi"))
    mlx: Object = {"pkey": c.hex(16), "psn": r.getrandbits(24)}
    sgid = f"2001:db8::{r.getrandbits(16):x}:{r.getrandbits(16):x}"
    if qp_type == "smi" or r.random() < 0.35:
        c.ib(grh={} if r.random() < 0.5 else None, path_bits=r.randrange(128))
        if r.random() < 0.1:
            c.wr["ud"]["av"]["dlid"] = "0xffff"
        mlx["vl"] = r.randrange(15)
    else:
        av = c.roce(r.choice((None, r.randrange(4095))), ip=True).wr["ud"]["av"]
        mlx["smac"] = av["mac"] if r.random() < 0.1 else r.randbytes(6).hex(":")
        if r.random() < 0.66:
            av["udp_sport"] = 0xC000
            if r.random() < 0.5:
                sgid, av["grh"]["dgid"] = ("::ffff:10.{}.{}.{}".format(*r.randbytes(3))
                                           for _ in range(2))
    c.wr["mlx"] = {**mlx, "sgid": sgid}
    c.wr["ud"]["qkey"], c.qp["qkey"] = c.hex(32), c.hex(32)
    c.sg(*r.choice(([256], lengths(r, 6))))
    return mlx4_slots(r, as_special(c, qp_type), 144)


def start_frame(r: Random, family: str, op: str, label: str) -> Case:
    c = start(r, family, "raw", op, label, ["csum"] * (op != "nop"))
    if op in ("send", "tso") and r.random() < 0.5:
        c.wr["vlan_tag"] = c.hex(16)
        c.wr["flags"] += some(r, ["vlan_8021ad"])
    return c


def mlx4_frame(r: Random, label: str) -> Case:
    c = start_frame(r, "mlx4", r.choice(("send", "tso")), label)
    header = r.randint(14, 192) if c.op == "tso" else 0
    if not header and r.random() < 0.5:
        return mlx4_slots(r, c.inline(*split_randomly(r, r.randint(17, 104))), 128, False)
    (c.tso(header) if header else c).sg(*lengths(r, 18, first=14))
    for entry in c.wr["sg"]:
        entry["lkey"] = c.wr["sg"][0]["lkey"]
    return mlx4_slots(r, c, 16 + (header and header + 20), False)


def add_mlx5_payload(r: Random, c: Case) -> Case:
    if c.op != "read" and r.random() < 0.5:
        return c.inline(*split_randomly(r, r.randint(1, r.choice((64, 256, 800)))))
    return c.sg(*split_randomly(r, r.randint(0, 4096))) if c.type == "ud" else gather(r, c, 30)


def mlx5_connected(r: Random, label: str) -> Case:
    qp_type = r.choice(("rc", "rc", "uc", "xrc"))
    ops = DATAGRAMS + WRITES + ["nop"] + (["send_inv", "read"] + 4 * ["reg_mr"]) * (qp_type != "uc")
    op = r.choice(ops)
    fence = "fence" if op == "reg_mr" else r.choice(("fence", "fence_reads"))
    c = start(r, "mlx5", qp_type, op, label, [fence])
    c.wr.pop("srqn", None)
    if c.op == "reg_mr":
        c.qp["reg_fence"] = r.choice(("strong", "small", "none"))
        add_registration(r, c)
        if qp_type == "xrc":  # its gap makes mlx5_ib miss the end of a page
            stay_in_page(c, 4)
    elif c.op != "nop":
        add_mlx5_payload(r, c)
    if c.qp["index"] >= 2 and r.random() < 0.2:
        c.qp["after_umr"] = True
    return c


def add_new_pages(r: Random, c: Case, update: Object) -> None:
    """The sizes of piece are those that mlx5_ib tries, as memory runs short."""
    piece = r.choices((PAGE, 1 << 16, (1 << 20) - BLOCK), (10, 5, 1))[0]
    more = r.random() < 0.3
    update["flags"] += some(r, ["access", "range", "free"]) + ["more"] * more
    update.update(addr=c.hex(64), length=c.hex(48) if r.random() < 0.9 else 0,
                  page_shift=r.randint(12, 30), list_lkey=c.hex(32), list_addr=c.hex(63, 2048),
                  list_offset=piece * r.choice((0, 0, 1, 2, 3)),
                  list_size=piece if more else BLOCK * r.randint(1, piece // BLOCK))


def mlx5_key(r: Random, label: str) -> Case:
    op = r.choice(["revoke_key", "set_psv"] + 5 * ["update_key"])
    c = start(r, "mlx5", "rc", op, label, [])
    if op == "set_psv":
        c.qp.update(after_umr=True, index=max(c.qp["index"], 2))
        c.wr.update(flags=["solicited"], psv={"number": c.hex(24), "value": c.hex(64)})
        return c
    update: Object = {"key": c.hex(32), "pd": c.hex(24)}
    c.qp["sig_all"] = True
    c.wr.update(flags=[], update=update)
    if op == "revoke_key":
        return c
    relaxed = ["relaxed_write", "relaxed_read"]
    update.update(flags=some(r, ["atomic"] + relaxed),
                  access=some(r, RIGHTS) + relaxed[:r.randrange(3)])
    if r.random() < 0.25:
        update["flags"].append("access")
    else:
        add_new_pages(r, c, update)
    return c


def mlx5_dump(r: Random, label: str) -> Case:
    c = start(r, "mlx5", "raw", "dump", label, [])
    c.qp["sig_all"] = False
    c.wr.update(flags=[], imm=c.hex(32, 256))
    return c.sg(r.randint(1, 1 << 16))


def mlx5_datagram(r: Random, label: str) -> Case:
    kind = r.choice(("ud", "ud", "ipoib", "ipoib", "smi", "gsi"))
    op = r.choice(DATAGRAMS + 2 * ["tso"] * (kind == "ipoib"))
    c = start(r, "mlx5", "ud", op, label, ["csum"] * (kind == "ipoib"))
    if kind in ("ud", "gsi"):
        add_address(r, c)
    else:
        c.ib(grh={} if r.random() < 0.5 else None)
    if kind == "ipoib":
        c.qp["ipoib"] = True
    if op == "tso":
        return c.tso(r.randint(14, 192)).sg(*lengths(r, 8))
    add_mlx5_payload(r, c)
    return as_special(c, kind) if kind in ("smi", "gsi") else c


def add_frames(r: Random, c: Case) -> Case:
    """Inline frames are built by the code for XDP, which inlines exactly the short ones."""
    if "csum" in c.wr["flags"] or r.random() < 0.4:
        return c.sg(*(r.randint(14, 9000) for _ in range(r.choice((1, 2, r.randint(1, 58))))))
    order = ["data"] * r.randint(1, 3) + ["sg"] * r.randint(0, 6)
    c.wr["data"] = [r.randbytes(r.randint(14, r.choice((64, 180)))).hex()
                    for _ in range(order.count("data"))]
    if r.random() < 0.5:
        c.wr["order"] = r.sample(order, len(order))
    c.qp["max_sge"] = len(order)
    return c.sg(*(r.randint(253, 9000) for _ in range(order.count("sg"))))


def mlx5_frame(r: Random, label: str) -> Case:
    c = start_frame(r, "mlx5", r.choice(3 * ["send", "tso", "send_multi"] + ["nop"]), label)
    stay_in_page(c, 1 if c.op == "nop" else LARGEST_BLOCKS)
    if c.op == "send_multi" or r.random() < 0.5:
        c.qp["inline_l2"] = False
    if c.op == "send_multi":
        return add_frames(r, c)
    if c.op == "nop":
        return c
    if "csum" not in c.wr["flags"] and r.random() < 0.3:
        c.wr["flags"] += TUNNEL_CHECKSUMS
    if r.random() < 0.3:
        c.wr["metadata"] = c.hex(16)
    return (c.tso(r.randint(14, 192)) if c.op == "tso" else c).sg(*lengths(r, 18, first=18))


def receive(r: Random, label: str) -> Case:
    stride, depth = 16 << r.randrange(6), 4 << r.randrange(7)
    c = Case(r.choice(("mlx4", "mlx5")), r.choice(("rc", "ud")), "recv", label, stride=stride,
             depth=depth, index=random_index(r, depth))
    return c.sg(*(r.randrange(1, 1 << 26) for _ in range(r.randint(0, stride // 16))))


BUILDERS: dict[Callable[[Random, str], Case], float] = {
    mlx4_connected: 5, mlx4_datagram: 2, mlx4_special: 3, mlx4_frame: 2, mlx5_connected: 5,
    mlx5_datagram: 3, mlx5_frame: 4, mlx5_key: 3, mlx5_dump: 0.3, receive: 1,
}


def random_cases(seed: int) -> Cases:
    r = Random(seed)
    for n in itertools.count():
        build = r.choices(list(BUILDERS), list(BUILDERS.values()))[0]
        yield build(r, f"linux-{seed}-{n}")
