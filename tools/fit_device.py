"""Fit the constants of a device's kernels to timings, and print the device's file.

    python -m tools.fit_device TIMINGS --device h100 --name my-h100 > my-h100.toml
    python -m tools.fit_device times.jsonl.xz --device src/engines/cost/devices/b200.toml --fresh

TIMINGS has a JSON object on each line: `text`, a graph, and `us`, its microseconds when compiled. An optional `id` is
PATTERN-SHAPES, and an optional `tier` sorts the summary. A file that ends in .json or .json.gz is taken for a Chrome
trace of `torch.profiler.profile(record_shapes=True)` in eager mode. Nothing is executed, and PyTorch is not needed.

The summary on standard error also judges the model on what it has not seen: the patterns are dealt into five parts,
and each is predicted by a fit to the other four.
"""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
import tomllib
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tools.profiled_calls import Timing, timings_of_trace

ROOT = Path(__file__).resolve().parent.parent
COMPLETE = ROOT / "src" / "engines" / "cost" / "devices" / "b200.toml"
PARTS, ROUNDS = 5, 80
# An error in the logarithm beyond this counts less and less, since some kernels are far slower than their like.
OUTLIER = 0.2
# How strongly a constant is held to its first value, beside one timing.
PRIOR = 0.003

Array: TypeAlias = NDArray[np.float64]


@dataclass
class Samples:
    """A row for each timing, and in `terms` a column for each constant."""

    terms: Array
    bounds: Array
    seconds: Array
    weights: Array

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Samples":
        return Samples(self.terms[rows], self.bounds[rows], self.seconds[rows], self.weights[rows])

    def predict(self, constants: Array) -> Array:
        return np.maximum(self.terms @ constants, self.bounds)

    def fit(self, start: Array) -> Array:
        """Gauss-Newton steps on the logarithms, which keeps every constant positive."""
        shift = np.zeros_like(start)
        for number in range(ROUNDS):
            parts = self.terms * start * np.exp(shift)
            totals = parts.sum(axis=1)
            errors, slopes = np.log(totals / self.seconds), parts / totals[:, None]
            trust = self.weights / (1 + (errors / max(OUTLIER, 1 - number / 30)) ** 2)
            curvature = slopes.T @ (slopes * trust[:, None]) + 0.02 * np.eye(len(start))
            shift -= np.clip(np.linalg.solve(curvature, slopes.T @ (trust * errors) + PRIOR * shift), -1, 1)
        return np.array([float(f"{constant:.3g}") for constant in start * np.exp(shift)])


def read_timings(path: Path) -> list[Timing]:
    if path.name.endswith((".json", ".json.gz")):
        return timings_of_trace(path)
    with lzma.open(path, "rt") if path.suffix == ".xz" else path.open() as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    timings = []
    for number, record in enumerate(records):
        name = record.get("id", str(number))
        # Every call of a library has its operator's name, so there each set of shapes is a pattern.
        pattern = name if name.startswith("aten.") else name.rsplit("-", 1)[0]
        timings.append(Timing(pattern, record.get("tier", "all"), record["text"], record["us"] / 1e6, True))
    return timings


def describe(fxi: Path, device: str, timings: list[Timing]) -> list[tuple[Timing, dict[str, float], float]]:
    """The timings that fxi can predict, each with the nominal seconds of its terms and its lower bound."""
    with tempfile.TemporaryDirectory() as folder:
        for number, timing in enumerate(timings):
            Path(folder, f"{number}.py").write_text(timing.text)
        flags = ["--fused", "--device", device, "--top=0", "--by=node", "--format=json", "--quiet"]
        run = subprocess.run([fxi, "cost", folder, *flags], capture_output=True, text=True)
    files = json.loads(run.stdout or "{}").get("files") or sys.exit(run.stderr or "there are no timings")
    described = []
    for file in files:
        timing, graph = timings[int(Path(file["path"]).stem)], (file.get("graphs") or [{}])[0]
        predicted = graph.get("predicted")
        if not predicted or predicted["untimed_calls"] or timing.seconds <= 0:
            continue
        terms = {name: own for name, own in predicted["terms"].items() if timing.is_graph or name != "graph.launch"}
        if terms:
            described.append((timing, terms, graph["fused_estimate"]["roofline_estimate"]["seconds"]))
    return described


def constants_of(text: str) -> dict[str, float]:
    kernels = tomllib.loads(text).get("kernels", {})
    return {f"{kind}.{term}": constant for kind, terms in kernels.items() for term, constant in terms.items()}


def summarize(timings: list[Timing], samples: Samples, fitted: Array, unseen: Array) -> None:
    print("| Timings | Number | Within 25%, fitted | Left out | Left out, by pattern | Median error |", file=sys.stderr)
    print("|---|--:|--:|--:|--:|--:|", file=sys.stderr)
    for tier in sorted({timing.tier for timing in timings}):
        rows = np.array([timing.tier == tier for timing in timings])
        errors = [abs(own[rows] / samples.seconds[rows] - 1) for own in (fitted, unseen)]
        by_pattern = np.average(errors[1] <= 0.25, weights=samples.weights[rows] ** 2)
        shares = [np.mean(errors[0] <= 0.25), np.mean(errors[1] <= 0.25), by_pattern, np.median(errors[1])]
        print(f"| {tier} | {rows.sum():,} | {' | '.join(f'{share:.1%}' for share in shares)} |", file=sys.stderr)


def device_text(head: str, constants: dict[str, float], band: Array) -> str:
    name = json.dumps(tomllib.loads(head)["name"])
    tables = defaultdict(list)
    for key, constant in sorted(constants.items()):
        kind, term = key.split(".")
        tables[kind].append(f"{term} = {constant:g}")
    rows = "".join(f"{kind} = {{ {', '.join(terms)} }}\n" for kind, terms in tables.items())
    return f"{head}[fit]\ndevice = {name}\nlow = {band[0]:.3g}\nhigh = {band[1]:.3g}\n\n[kernels]\n{rows}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("timings", type=Path)
    parser.add_argument("--device", required=True, help="the name or the file of the device whose rates are kept")
    parser.add_argument("--name", default="mine", help="what to call the result, unless a file names it")
    parser.add_argument("--fresh", action="store_true", help="start from 1, and not from the present constants")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    arguments = parser.parse_args()

    is_file = arguments.device.endswith(".toml")
    own = Path(arguments.device).read_text() if is_file else f"like = {json.dumps(arguments.device)}\n\n"
    head = own.split("[fit]")[0].split("[kernels")[0]
    if "name" not in tomllib.loads(head):
        head = f"name = {json.dumps(arguments.name)}\n{head}"
    present = {} if arguments.fresh else constants_of(COMPLETE.read_text()) | constants_of(own)

    given = read_timings(arguments.timings)
    described = describe(arguments.fxi, arguments.device, given)
    print(f"fxi can predict {len(described):,} of {len(given):,} timings.", file=sys.stderr)
    if len(described) < 2 * PARTS:
        sys.exit("That is too few to fit.")
    timings = [timing for timing, _, _ in described]
    names = sorted({name for _, terms, _ in described for name in terms})
    # A pattern with hundreds of shapes must not decide the constants for all others.
    shapes = Counter(timing.pattern for timing in timings)
    samples = Samples(
        np.array([[terms.get(name, 0.0) for name in names] for _, terms, _ in described]),
        np.array([bound for _, _, bound in described]),
        np.array([timing.seconds for timing in timings]),
        np.array([shapes[timing.pattern] ** -0.5 for timing in timings]),
    )
    start = np.array([present.get(name, 1.0) for name in names])
    parts = np.array([zlib.crc32(timing.pattern.encode()) % PARTS for timing in timings])
    constants, unseen = samples.fit(start), np.zeros(len(timings))
    for part in range(PARTS):
        unseen[parts == part] = samples[parts == part].predict(samples[parts != part].fit(start))
    summarize(timings, samples, samples.predict(constants), unseen)
    band = np.quantile(samples.seconds / unseen, [0.1, 0.9])
    print(device_text(head, constants_of(own) | dict(zip(names, constants, strict=True)), band), end="")


if __name__ == "__main__":
    main()
