# SPDX-License-Identifier: MIT
"""The files in vectors/ that Linux has a say on: its own, and the derived ones."""

import collections
import sys
from pathlib import Path

from generate.case import Object

from .differences import settled
from .forms import forms_of
from .programs import ask_linux, kernel, read, write

VECTORS = Path(__file__).resolve().parents[3] / "vectors"
EXAMPLES = 2  # of each form


def path(family: str, kind: str) -> Path:
    return VECTORS / f"{family}-{kind}.jsonl"


def agrees(linux: Object, derived: Object) -> bool:
    """Whether Linux's "expect" agrees with the derived one wherever it has a say."""
    def parts(expect: Object) -> Object:
        return {"wqe": expect["wqe"].replace("..", "00"), "next_index": expect["next_index"],
                "stamp": expect.get("stamp"), "blueflame": None, **expect.get("doorbell", {})}

    ours, theirs = parts(derived), parts(linux)
    if "doorbell" not in linux:
        del theirs["blueflame"]
    return all(value in ("..", ours[key]) for key, value in theirs.items())


def sort_derived(family: str) -> tuple[list[Object], list[Object], collections.Counter[str]]:
    """Linux's vectors for the derived ones that it reproduces; the others; and why those stay."""
    derived = read(path(family, "derived"))
    reproduced, left, reasons = [], [], collections.Counter[str]()
    for vector, answer in zip(derived, ask_linux(f"{family}-derived", derived)):
        reason = answer.get("unbuilt")
        if not reason:
            amended, rules = settled(answer)
            if not agrees(amended["expect"], vector["expect"]):
                sys.exit(f"{kernel()} contradicts the derived vector {vector['name']}")
            reason = "the same, but for known differences" if rules else None
        if reason:
            left.append(vector)
            reasons[reason] += 1
        else:
            reproduced.append(answer)
    return reproduced, left, reasons


def check(family: str) -> None:
    golden = read(path(family, "linux"))
    for vector, answer in zip(golden, ask_linux(f"{family}-linux", golden)):
        if answer.get("expect") != vector["expect"]:
            sys.exit(f"{kernel()} no longer gives the vector {vector['name']}")
    print(f"{family}: {kernel()} gives the same {len(golden)} vectors")
    reproduced, left, reasons = sort_derived(family)
    if reproduced:
        sys.exit(f"Linux builds {reproduced[0]['name']}, so it need not be derived: "
                 "run make record-linux")
    print(f"{family}: {len(left)} vectors are derived")
    for reason, count in reasons.most_common():
        print(f"{count:7}  {reason}")


def is_exemplary(vector: Object) -> bool:
    """It needs no rule, and is not on XRC, whose segment Linux leaves unwritten."""
    return vector["qp"]["type"] != "xrc" and not settled(vector)[1]


def record(family: str, spare: list[Object]) -> None:
    """Records Linux's file anew. `spare` are vectors for the forms that it has too few of."""
    golden = ask_linux(f"{family}-linux", read(path(family, "linux")))
    reproduced, left, _ = sort_derived(family)
    golden += reproduced
    for vector in golden:
        if "unbuilt" in vector:
            sys.exit(f"{vector['name']}: {vector['unbuilt']}")
    counts = collections.Counter(form for vector in golden for form in forms_of(vector))
    names = {vector["name"] for vector in golden}
    for vector in spare:
        if (vector["family"] == family and vector["name"] not in names and is_exemplary(vector)
                and any(counts[form] < EXAMPLES for form in forms_of(vector))):
            golden.append(vector)
            counts.update(forms_of(vector))
    write(path(family, "linux"), golden)
    write(path(family, "derived"), left)
    print(f"{family}: {len(golden)} vectors from {kernel()}; {len(reproduced)} were derived")
