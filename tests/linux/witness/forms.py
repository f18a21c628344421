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
        "after a UMR", "wrapped", "recv",
    ],
    "mlx5e": [
        "raw send", "raw tso", "raw nop", "raw send_multi", "inline", "interleaved", "checksums",
        "inner checksums", "metadata", "802.1Q tag", "802.1ad tag", "tag inserted", "tag spliced",
    ],
}
ALL = [f"{driver}: {form}" for driver, forms in REQUIRED.items() for form in forms]


def network_of(av: Object) -> str:
    if "mac" not in av:
        return "GRH" if "grh" in av else "LRH"
    if "udp_sport" not in av:
        return "RoCE v1"
    return "IPv4" if av["grh"]["dgid"].startswith("::ffff:") else "IPv6"


def forms_of(vector: Object) -> list[str]:
    qp, wr, wqe = vector["qp"], vector["wr"], vector["expect"]["wqe"]
    driver, flags = vector["source"].split()[-1], wr.get("flags", [])
    kind = "ipoib" if qp.get("ipoib") else qp["type"]
    av, reg = wr.get("ud", {}).get("av"), wr.get("reg", {})
    is_tagged, in_wqe = "vlan_tag" in wr, bool({"pages", "klms"} & reg.keys())
    blocks_left = qp["depth"] - qp["index"] % qp["depth"]
    features = {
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
        "wrapped": wr["op"] != "recv" and len(wqe) // 2 > 64 * blocks_left,
    }
    return [f"{driver}: {form}" for form in REQUIRED[driver] if features.get(form)]
