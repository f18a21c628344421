# SPDX-License-Identifier: MIT
"""Runs the recorder and "wqe vectors". The current folder is the top of the build."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from generate.case import Object

BUILT = Path("tests/linux")
OUT = BUILT / "out"


def read(path: Path) -> list[Object]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write(path: Path, vectors: Iterable[Object]) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(v, separators=(",", ":")) + "\n" for v in vectors))
    return path


def kernel() -> str:
    return "Linux " + (BUILT / "source/version").read_text()


def ask_linux(name: str, cases: list[Object]) -> list[Object]:
    """Each case with Linux's own "expect", or with "unbuilt"."""
    answers = OUT / f"{name}.jsonl"
    command = [str(BUILT / "record"), kernel(), str(write(OUT / f"{name}.cases", cases))]
    with answers.open("w") as output:
        status = subprocess.run(command, stdout=output).returncode
    vectors = read(answers)
    if status or len(vectors) != len(cases):
        sys.exit(f"the recorder stopped with status {status} after {len(vectors)} cases")
    return vectors


def ask_libwqe(name: str, vectors: list[Object]) -> list[Object]:
    """The report on each vector that libwqe fails."""
    command = ["./wqe", "vectors", "--json", str(write(OUT / f"{name}.jsonl", vectors))]
    done = subprocess.run(command, capture_output=True, text=True)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode not in (0, 1) or len(reports) != len(vectors):
        sys.exit(f"wqe vectors checked {len(reports)} of {len(vectors)}: {done.stderr}")
    return [report for report in reports if report["result"] != "passed"]
