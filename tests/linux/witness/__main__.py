# SPDX-License-Identifier: MIT
"""What "make check-linux" and "make record-linux" run, at the top of the build."""

import argparse
import collections
import itertools
import json
import random
import sys

from generate.case import Object
from generate.limits import FAMILIES

from . import forms, shipped
from .differences import RULES, settled
from .programs import OUT, ask_libwqe, ask_linux
from .randomized import random_cases


def random_vectors(seed: int, count: int) -> list[Object]:
    cases = [json.loads(case.as_json()) for case in itertools.islice(random_cases(seed), count)]
    vectors = ask_linux("random", cases)
    for vector in vectors:
        if "unbuilt" in vector:
            sys.exit(f"{vector['name']}: {vector['unbuilt']}")
    return vectors


def must_pass(vectors: list[Object]) -> None:
    failures = ask_libwqe("settled", vectors)
    for report in failures[:10]:
        print(f"FAIL {report['name']} ({report['file']}:{report['line']})\n{report['text']}")
    if failures:
        sys.exit(f"libwqe and Linux differ on {len(failures)} of {len(vectors)} requests")


def must_fail(vectors: list[Object], why: str) -> None:
    if len(ask_libwqe("spoilt", vectors)) != len(vectors):
        sys.exit(f"libwqe passes a vector of {OUT}/spoilt.jsonl, although {why}")


def with_flipped_bit(r: random.Random, vector: Object) -> Object:
    wqe = vector["expect"]["wqe"]
    at = r.choice([i for i, digit in enumerate(wqe) if digit != "."])
    digit = int(wqe[at], 16) ^ 1 << r.randrange(4)
    return {**vector, "expect": {**vector["expect"], "wqe": f"{wqe[:at]}{digit:x}{wqe[at + 1:]}"}}


def check_random(seed: int, count: int) -> None:
    print(f"random cases: make check-linux SEED={seed} COUNT={count}")
    by_form, by_rule = collections.defaultdict(list), collections.defaultdict(list)
    vectors = []
    for recorded in random_vectors(seed, count):
        vector, rules = settled(recorded)
        vectors.append(vector)
        for form in forms.forms_of(recorded):
            by_form[form].append(vector)
        for rule in rules:
            by_rule[rule].append(recorded)
    must_pass(vectors)

    (OUT / "forms").write_text("".join(f"{len(by_form[f]):7}  {f}\n" for f in forms.ALL))
    if missing := [form for form in forms.ALL if not by_form[form]]:
        sys.exit("these forms got no case: " + ", ".join(missing))

    r = random.Random(seed)
    must_fail([with_flipped_bit(r, by_form[form][0]) for form in forms.ALL], "a bit was flipped")
    must_fail([found[0] for found in by_rule.values()], "it has one of the known differences")

    print("known differences:")
    for rule in RULES:
        print(f"{len(by_rule[rule]):7}  {rule}")
    print(f"{len(forms.ALL)} forms, each with {min(len(by_form[f]) for f in forms.ALL)} cases or "
          f"more (see {OUT}/forms); one flipped bit fails each")
    print(f"{len(vectors)} passed, 0 failed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="witness", description=__doc__)
    parser.add_argument("action", choices=("check", "record"))
    parser.add_argument("--seed", type=int, default=random.getrandbits(30))
    parser.add_argument("--count", type=int, default=20000)
    args = parser.parse_args()

    if args.action == "record":
        spare = random_vectors(0, args.count)
        for family in FAMILIES:
            shipped.record(family, spare)
    else:
        for family in FAMILIES:
            shipped.check(family)
        check_random(args.seed, args.count)


if __name__ == "__main__":
    main()
