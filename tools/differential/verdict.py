"""Asks fxi about calls, and classes each answer against PyTorch's."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .calls import graph
from .families import KNOWN_DIFFERENCES
from .oracle import NO_ANSWER, RAISED

AGREES, SKIPPED, KNOWN = "agrees", "skipped", "known"
# Few enough that fxi lists every finding.
GRAPHS_PER_FILE, LINES_PER_GRAPH = 300, 4
TENSOR = re.compile(r"(\w+)\[([^\]]*)\](?:\[([^\]]*)\])?([\w:]+)|Sym\(((?:[^()]|\([^()]*\))*)\)|None|unknown")
# These depend on the values in a tensor or on the machine, which no dump shows.
BEYOND_TYPES = re.compile(
    r"out of bounds|[Ii]ndex.* out of range(?! for tensor of size)|ZeroDivision|singular|positive.definite|converge"
    r"|allocate memory|Could not run|invalid (max )?index|elements of (input|target)|primitive|NVIDIA driver|MKL"
    r"|Class values|out of DATA bounds|ones in mask|allocated size|offsets\[|tried to access index|rows of lengths"
    r"|index >= 0|not in the valid range|division by zero|weights cannot be negative|weights sum to zero"
    r"|overlap add min|must be sorted|Length of all samples"
)


def reports(fxi: Path, texts: list[str]) -> list[Any]:
    """What `fxi infer` says of a file with each text."""
    with tempfile.TemporaryDirectory() as folder:
        for index, text in enumerate(texts):
            Path(folder, f"{index:07}.py").write_text(text)
        done = subprocess.run([fxi, "infer", folder, "--format", "json"], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)["files"]


def ask(fxi: Path, calls: list[str]) -> list[str]:
    """For each call, its inferred type or its error."""
    starts = range(0, len(calls), GRAPHS_PER_FILE)
    found = []
    for report in reports(fxi, ["".join(map(graph, calls[start : start + GRAPHS_PER_FILE])) for start in starts]):
        errors = {
            (d["line"] - 1) // LINES_PER_GRAPH: f"{RAISED}: {d['message']}"
            for d in reversed(report["diagnostics"])
            if d["severity"] == "error"
        }
        found += [errors.get(index) or one["values"]["out"] or "unknown" for index, one in enumerate(report["graphs"])]
    return found


def compare(ours: re.Match[str], real: re.Match[str]) -> str:
    if ours[0] == "unknown":
        return "unknown"
    if not (ours[1] and real[1]):
        is_symbolic = ours[5] and real[5] and not re.fullmatch(r"-?\d+|True|False", ours[5])
        return AGREES if ours[0] == real[0] or is_symbolic else "wrong type"
    sizes, real_sizes = ours[2].split(", "), real[2].split(", ")
    # A size that depends on data is a symbol, and may be anything.
    fits = len(sizes) == len(real_sizes) and all(
        a in (b, "?") or "u" in a for a, b in zip(sizes, real_sizes, strict=True)
    )
    if not fits or (ours[1], ours[4]) != (real[1], real[4]):
        return "wrong type"
    if "?" in sizes:
        return "unknown"
    if "0" in real_sizes or not real[2]:
        return AGREES
    if ours[3] is None:
        return "unknown strides"
    strides = zip(real_sizes, ours[3].split(", "), real[3].split(", "), strict=True)
    return AGREES if all(size == "1" or a == b or "u" in a for size, a, b in strides) else "wrong strides"


def verdict(call: str, ours: str, real: str) -> str:
    kind = classify(ours, real)
    case = f"{call} -> {ours}"
    return (
        KNOWN if kind not in (AGREES, SKIPPED) and any(re.search(known, case) for known in KNOWN_DIFFERENCES) else kind
    )


def classify(ours: str, real: str) -> str:
    if real == NO_ANSWER:
        return SKIPPED
    if real.startswith(RAISED):
        if ours.startswith(RAISED):
            return AGREES
        if BEYOND_TYPES.search(real):
            return SKIPPED
        return "missed kernel" if "not implemented for" in real else "missed error"
    if ours.startswith(RAISED):
        return "false alarm"
    mine, theirs = list(TENSOR.finditer(ours)), list(TENSOR.finditer(real))
    if ours == "unknown" or len(mine) != len(theirs):
        return "unknown" if ours == "unknown" else "wrong type"
    kinds = {compare(*pair) for pair in zip(mine, theirs, strict=True)}
    return next(
        (kind for kind in ("wrong type", "wrong strides", "unknown strides", "unknown") if kind in kinds), AGREES
    )


def confirms(ours: str, real: str, kind: str) -> bool:
    """Whether the call is valid and fxi has its type, but for side results that only the kernel can size."""
    return not real.startswith(RAISED) and (kind == AGREES or (kind == "unknown" and ours.startswith("(")))
