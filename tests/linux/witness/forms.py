# SPDX-License-Identifier: MIT
"""The forms of WQE that the check must cover. They are read off what Linux built."""

from generate.case import Object
from generate.limits import ATOMICS, SENDS, WRITES

DATAGRAMS = ["send", "send_imm"]
NETWORKS = ["LRH", "GRH", "RoCE v1", "IPv4", "IPv6"]
REQUIRED = {
    "mlx4_ib": [
        *(f"rc {op}" for op in SENDS + WRITES + ATOMICS + [
            "read", "masked_cmp_swap", "masked_fetch_add", "local_inv", "reg_mr", "nop"]),
        *(f"uc {op}" for op in DATAGRAMS + WRITES + ["local_inv", "reg_mr", "nop"]),
        *(f"{qp} {op}" for qp in ("ud", "smi", "gsi") for op in DATAGRAMS),
        *(f"gsi over {network}" for network in NETWORKS),
        "smi over LRH", "gsi with a VLAN", "ud over GRH", "ud over RoCE v1", "ud tso", "checksums",
        "big LSO header", "paged ring", "recv",
    ],
    "mlx4_en": ["raw send", "raw tso", "inline", "checksums", "802.1Q tag", "802.1ad tag"],
    "mlx5_ib": [
        *(f"{qp} {op}" for qp in ("rc", "xrc")
          for op in SENDS + WRITES + ["read", "reg_mr", "nop"]),
        *(f"uc {op}" for op in DATAGRAMS + WRITES + ["nop"]),
        *(f"{qp} {op}" for qp in ("ud", "smi", "gsi", "ipoib") for op in DATAGRAMS),
        *(f"{kind} {place}" for kind in ("mtt", "klm") for place in ("in the WQE", "in memory")),
        "ud over GRH", "ud over RoCE v1", "ud over IPv6", "ipoib tso", "checksums", "inline",
        "after a UMR", "fence for reads", "wrapped", "across pages", "recv", "rc set_psv",
        "rc revoke_key", "new rights", "new pages", "first piece", "middle piece", "last piece",
        "offset above 16 bits", "free key", "whole address space", "relaxed ordering",
    ],
    "mlx5e": [
        "raw send", "raw tso", "raw nop", "raw send_multi", "inline", "interleaved", "checksums",
        "inner checksums", "metadata", "802.1Q tag", "802.1ad tag", "tag inserted", "tag spliced",
        "raw dump", "paged ring",
    ],
}
ALL = [f"{driver}: {form}" for driver, forms in REQUIRED.items() for form in forms]


def network_of(av: Object) -> str:
    if "mac" not in av:
        return "GRH" if "grh" in av else "LRH"
    if "udp_sport" not in av:
        return "RoCE v1"
    return "IPv4" if av["grh"]["dgid"].startswith("::ffff:") else "IPv6"


def features_of_update(update: Object, wqe: str) -> dict[str, object]:
    is_later, more = bool(update.get("list_offset")), "more" in update["flags"]
    pieces = [["new pages", "first piece"], ["last piece", "middle piece"]]
    return {
        pieces[is_later][more] if "list_size" in update else "new rights": True,
        "offset above 16 bits": int(wqe[64:72], 16),
        "free key": "free" in update["flags"],
        "whole address space": int(wqe[152:154], 16) & 0x80,
        "relaxed ordering": "relaxed_read" in update["access"],
    }


def forms_of(vector: Object) -> list[str]:
    qp, wr, wqe = vector["qp"], vector["wr"], vector["expect"]["wqe"]
    driver, flags = vector["source"].split()[-1], wr.get("flags", [])
    kind = "ipoib" if qp.get("ipoib") else qp["type"]
    av, reg = wr.get("ud", {}).get("av"), wr.get("reg", {})
    is_tagged, in_wqe = "vlan_tag" in wr, bool({"pages", "klms"} & reg.keys())
    blocks = -(-len(wqe) // 128) * (wr["op"] != "recv")
    features: dict[str, object] = {
        "recv" if wr["op"] == "recv" else f"{kind} {wr['op']}": True,
        f"{kind} over {network_of(av or {})}": av is not None,
        f"{kind} with a VLAN": "vlan" in (av or {}),
        f"{reg.get('translation')} in {'the WQE' if in_wqe else 'memory'}": bool(reg),
        "802.1ad tag" if "vlan_8021ad" in flags else "802.1Q tag": is_tagged,
        "tag inserted" if wqe[56:58] == "80" else "tag spliced": is_tagged,
        "after a UMR": qp.get("after_umr"),
        "big LSO header": wqe[6:8] == "4e",
        "checksums": "csum" in flags,
        "inline": "data" in wr,
        "inner checksums": "csum_inner_l4" in flags,
        "interleaved": "order" in wr,
        "metadata": "metadata" in wr,
        "paged ring": "page_size" in qp,
        "fence for reads": "fence_reads" in flags,
        "wrapped": blocks > qp["depth"] - qp["index"] % qp["depth"],
        "across pages": "page_size" in qp and blocks > 64 - qp["index"] % 64,
    }
    if wr["op"] == "update_key":
        features.update(features_of_update(wr["update"], wqe))
    return [f"{driver}: {form}" for form in REQUIRED[driver] if features.get(form)]
