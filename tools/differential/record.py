"""Keeps a sample of PyTorch's answers as the project's own tests."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import torch

from .oracle import RAISED
from .verdict import AGREES, confirms

# Valid and invalid calls for each overload. A derived rule has little of its own to test.
KEPT_OF_WRITTEN, KEPT_OF_DERIVED = (3, 2), (1, 0)
# Longer lines are kept only where an overload has no other.
SHORT_LINE = 170


def overload(line: str) -> str:
    return line.partition("(")[0]


def interest(line: str) -> tuple[bool, int]:
    """Sorts short lines first, and among them those whose operands have more than one long dimension."""
    return len(line) > SHORT_LINE or not re.search(r"<\w+\[(\d+, )*[2-9], [2-9]", line), len(line)


def record(path: Path, rows: Iterable[tuple[str, str, str, str]], origins: dict[str, str | None]) -> None:
    """Writes, for each overload, a few of the calls on which fxi agrees, each unlike the others."""
    groups: dict[tuple[str, bool], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for call, ours, real, kind in rows:
        raised = real.startswith(RAISED)
        if kind == AGREES or confirms(ours, real, kind):
            # One for each of fxi's messages, or for each dtype and order of strides.
            key = re.sub(r"[-\d, ]+|\b[bcfiu]f?\d+", "", ours) if raised else re.sub(r"\b([2-9]|\d\d+)\b", "", real)
            # The tests find operands by their angle brackets, so the arrow of an `einsum` is escaped.
            call = call.replace("->", r"-\x3e")
            groups[overload(call), raised][key].append(f"{call} -> {RAISED if raised else real}")
    version = torch.__version__.split("+")[0]
    header = [f"# Answers of PyTorch {version}. Written by: python -m tools.differential --record"]
    # Overloads that this run left out keep their lines.
    untested = origins.keys() - {name for name, _ in groups}
    lines = [line for line in path.read_text().splitlines() if overload(line) in untested]
    for (name, raised), group in sorted(groups.items()):
        best = sorted((min(alike, key=len if raised else interest) for alike in group.values()), key=interest)
        kept = best[: (KEPT_OF_DERIVED if origins[name] else KEPT_OF_WRITTEN)[raised]]
        lines += [line for index, line in enumerate(kept) if len(line) <= SHORT_LINE or index == 0]
    path.write_text("\n".join(header + sorted(lines, key=overload)) + "\n")
