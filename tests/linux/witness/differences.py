# SPDX-License-Identifier: MIT
"""Where Linux is known to build other bytes than libwqe. docs/encoding.md gives the reasons.

Each rule turns exactly the bytes that Linux is known to write into those that libwqe owes. It
makes no byte undefined, so whatever else either side wrote there still fails the comparison.
"""

import copy
from collections.abc import Callable

from generate.case import Object

UNIT = 16
AV = 16  # in both families the address follows the control segment


def number(value: int | str) -> int:
    return int(value, 0) if isinstance(value, str) else value


class Wqe:
    """A recorded vector whose WQE can be read and changed by offset."""

    def __init__(self, vector: Object) -> None:
        self.family, self.qp, self.wr = vector["family"], vector["qp"], vector["wr"]
        self.expect = vector["expect"]
        self.av: Object = self.wr.get("ud", {}).get("av", {})
        self.is_mlx = self.family == "mlx4" and self.qp["type"] in ("smi", "gsi")

    def digits(self, offset: int, size: int) -> str:
        return str(self.expect["wqe"][2 * offset:2 * (offset + size)])

    def get(self, offset: int, size: int = 1) -> int:
        return int(self.digits(offset, size), 16)

    def put(self, offset: int, size: int, value: int) -> None:
        old = self.expect["wqe"]
        self.expect["wqe"] = f"{old[:2 * offset]}{value:0{2 * size}x}{old[2 * (offset + size):]}"

    def swap(self, offset: int, size: int, mask: int, linux: int, ours: int) -> None:
        value = self.get(offset, size)
        if value & mask == linux:
            self.put(offset, size, value & ~mask | ours)


def mlx4_empty_entry(w: Wqe) -> None:
    if w.family == "mlx4" and w.wr["op"] != "recv" and not w.is_mlx:
        entries = w.wr.get("sg", [])
        first = len(w.expect["wqe"]) // 2 - UNIT * len(entries)
        for i, entry in enumerate(entries):
            if not entry["length"]:
                w.swap(first + UNIT * i, 4, 0xFFFFFFFF, 0, 0x80000000)


def mlx4_roce_address(w: Wqe) -> None:
    if w.family != "mlx4" or w.is_mlx or "mac" not in w.av:
        return
    w.swap(AV + 5, 1, 0xFF, 0, 0x80)  # GRH present
    if "vlan" in w.av:
        w.swap(AV, 1, 0x20, 0, 0x20)
    else:
        w.swap(AV + 40, 2, 0xFFFF, 0xFFFF, 0)
    if w.av["grh"]["dgid"].startswith("ff"):
        if w.qp.get("ip_gids"):
            w.swap(AV + 6, 2, 0xFFFF, 0xC000, 0)
        else:
            w.swap(AV, 1, 0x80, 0, 0x80)  # force loopback


def mlx_immediate_in_control(w: Wqe) -> None:
    if w.is_mlx and w.wr["op"] == "send_imm" and "mac" not in w.av:
        w.swap(14, 2, 0xFFFF, number(w.wr["imm"]) & 0xFFFF, 0)


def mlx_lengths(w: Wqe) -> None:
    def place(offset: int) -> int:
        """Of a byte of the headers, which are two inline segments of which the first has 44."""
        return offset + (20 if offset < 44 else 24)

    def add(offset: int, amount: int) -> None:
        w.put(place(offset), 2, w.get(place(offset), 2) + amount)

    if not w.is_mlx:
        return
    immediate = 4 * (w.wr["op"] == "send_imm")
    pad = -sum(entry["length"] for entry in w.wr.get("sg", [])) % 4
    network = 8 if "mac" not in w.av else 18 if "vlan" in w.av else 14
    is_ipv4 = "udp_sport" in w.av and w.av["grh"]["dgid"].startswith("::ffff:")
    if "mac" not in w.av:
        add(4, immediate // 4)  # the LRH counts words
    if is_ipv4:
        add(network + 2, immediate + pad)
        checksum = w.get(place(network + 10), 2)
        w.put(place(network + 10), 2, (checksum - immediate - pad) % 0xFFFF)
    elif "grh" in w.av:
        add(network + 4, immediate)
    if "udp_sport" in w.av:
        add(network + (20 if is_ipv4 else 40) + 4, immediate + pad)


def mlx5_fence(w: Wqe) -> None:
    if w.family != "mlx5" or w.wr["op"] == "recv":
        return
    fenced = "fence" in w.wr["flags"]
    device = {"strong": 0x60, "small": 0x20, "none": 0}[w.qp.get("reg_fence", "strong")]
    if w.wr["op"] != "reg_mr":
        if fenced:
            w.swap(11, 1, 0xE0, 0x40, 0x80)
    elif device != 0x60 and (fenced or w.qp.get("after_umr")):
        w.swap(11, 1, 0xE0, device, 0x80 if fenced else 0x20)


def mlx5_roce_address(w: Wqe) -> None:
    if w.family == "mlx5" and "mac" in w.av:
        w.swap(AV + 28, 1, 0x40, 0x40, 0)  # GRH present
        if "udp_sport" in w.av:
            w.swap(AV + 26, 1, 0x02, 0x02, w.av["grh"]["tclass"] & 0x02)  # ECN


def mlx5_static_rate(w: Wqe) -> None:
    rate = w.av.get("static_rate", 0)
    if w.family == "mlx5" and 2 <= rate <= 10:
        w.swap(AV + 12, 1, 0xF0, rate << 4, rate + 5 << 4)


def mlx5_xrc_gap(w: Wqe) -> None:
    if w.family != "mlx5" or w.qp["type"] != "xrc" or w.wr["op"] not in ("nop", "reg_mr"):
        return
    if w.digits(UNIT, UNIT) != ".." * UNIT:
        return
    wqe = w.digits(0, UNIT) + w.expect["wqe"][4 * UNIT:]
    if {"pages", "klms"} & w.wr.get("reg", {}).keys():
        # Linux rounds such a WQE up to whole blocks, the gap included.
        wqe = wqe.rstrip(".").ljust(2 * 12 * UNIT, ".")
    units = len(wqe) // (2 * UNIT)
    w.expect["wqe"] = wqe
    w.put(7, 1, units)
    w.expect["next_index"] = w.qp["index"] + (units + 3) // 4
    w.expect["doorbell"].update(record=f"{w.expect['next_index'] & 0xFFFF:08x}", uar=w.digits(0, 8))


RULES: dict[str, Callable[[Wqe], None]] = {
    "mlx4: an empty gather entry": mlx4_empty_entry,
    "mlx4: an Ethernet address": mlx4_roce_address,
    "mlx4: QP1's immediate in the control segment": mlx_immediate_in_control,
    "mlx4: QP0's and QP1's length fields": mlx_lengths,
    "mlx5: a fence": mlx5_fence,
    "mlx5: a RoCE address": mlx5_roce_address,
    "mlx5: a static rate": mlx5_static_rate,
    "mlx5: the XRC segment in a UMR or a NOP": mlx5_xrc_gap,
}


def settled(vector: Object) -> tuple[Object, list[str]]:
    """The vector as libwqe must pass it, and the rules that changed it."""
    vector = {**vector, "expect": copy.deepcopy(vector["expect"])}
    wqe, applied = Wqe(vector), []
    for name, rule in RULES.items():
        before = wqe.expect["wqe"]
        rule(wqe)
        if wqe.expect["wqe"] != before:
            applied.append(name)
    return vector, applied
