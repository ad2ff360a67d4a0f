"""Run a workload of op specs in real PyTorch on the CPU, and hold fxi to what it claims of each case.

    python tools/run_workload.py [--fxi PATH] [--keep DIR] [ARGUMENTS OF fxi spec workload]

It checks that 99% of the valid cases give the predicted shapes and dtypes, that each of those calls the very overload
that it names, that every rejected case raises, and that `fxi spec compare` finds them in the profiler's trace.
"""

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

ROOT = Path(__file__).resolve().parent.parent
FLOOR = 0.99
# torch.profiler itself leaves no event for the elementwise prims, or for these three.
UNRECORDED = ("prims.", "aten.is_complex.", "aten.size.", "_c10d_functional._wrap_tensor_autograd.")


class FirstCall(TorchDispatchMode):
    """Notes the first overload that reaches the dispatcher, and stops there."""

    def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        raise StopIteration(str(overload))


def run_through(folder: Path, ids: list[str]) -> tuple[dict[str, dict[str, str]], list[Path]]:
    """Runs the script, going on after each crash. Returns how each case ended, and the traces that were written."""
    start, traces, endings = 0, list[Path](), {}
    while start < len(ids):
        trace = folder / f"trace{len(traces) or ''}.json"
        trace.unlink(missing_ok=True)
        flags = ["--device", "cpu", "--timeout", "120", "--trace", str(trace), *(["--from", ids[start]] * bool(start))]
        done = subprocess.run([sys.executable, folder / "workload.py", *flags], capture_output=True, text=True)
        if "START " not in done.stderr:
            sys.exit(done.stderr)
        lines = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
        endings = {line["id"]: line for line in lines if "id" in line}
        traces += [trace] * trace.exists()
        start = ids.index(lines[-1]["id"]) + 1
    return endings, traces


def dispatched(folder: Path, wanted: set[str]) -> dict[str, str | None]:
    """By case, the overload that a dispatch mode sees. Inference mode keeps autograd from decomposing it first."""
    workload, cpu = runpy.run_path(str(folder / "workload.py")), torch.device("cpu")
    seen: dict[str, str | None] = {}
    with ExitStack() as stack, torch.inference_mode():
        workload["join_group"](cpu, stack)
        for case in map(json.loads, workload["CASES"].strip().splitlines()):
            if case.get("id") in wanted:
                action, seen[case["id"]] = workload["prepare"](case, cpu), None
                try:
                    with FirstCall():
                        action()
                except StopIteration as stop:
                    seen[case["id"]] = stop.value
    return seen


def tally(what: str, total: int, misses: list[str], floor: float = 1.0) -> bool:
    for miss in misses:
        print(f"  {miss}")
    if total:
        print(f"{total - len(misses):,} of {total:,} {what} ({1 - len(misses) / total:.2%})")
    return total - len(misses) >= floor * total


def check(fxi: Path, folder: Path, arguments: list[str]) -> bool:
    if subprocess.run([fxi, "spec", "workload", "--device", "cpu", "--out", folder, *arguments]).returncode > 1:
        return False
    cases = json.loads((folder / "manifest.json").read_text())["cases"]
    endings, traces = run_through(folder, [case["id"] for case in cases])

    def ended_as(status: str, what: str, group: list[dict[str, Any]], floor: float = 1.0) -> bool:
        others = [(case, endings[case["id"]]) for case in group if endings[case["id"]]["status"] != status]
        misses = [f"{case['call'] or case['id']}: {ending.get('detail', 'it crashed')}" for case, ending in others]
        return tally(what, len(group), misses, floor)

    structural = [case for case in cases if case["source"] == "structural"]
    rejected = [case for case in cases if "rejected" in case]
    valid = [case for case in cases if case["source"] != "structural" and "rejected" not in case]
    overloads = {case["id"]: case["overload"] for case in valid if endings[case["id"]]["status"] == "ok"}
    seen = dispatched(folder, set(overloads))
    others = [f"{name} called {overload}" for name, overload in seen.items() if overload != overloads[name]]
    checks = [
        ended_as("ok", "valid cases give the predicted shapes and dtypes", valid, FLOOR),
        tally("of those call the very overload that they name", len(seen), others),
        ended_as("rejected", "rejected cases raise", rejected),
        ended_as("ok", "structural entries run", structural),
    ]
    compare = [str(fxi), "spec", "compare", str(folder), "--format=json", "-q", *[f"--truth={path}" for path in traces]]
    verdicts = json.loads(subprocess.run(compare, stdout=subprocess.PIPE).stdout)["cases"]
    recorded = [case for case in verdicts if case["id"] in overloads and not case["id"].startswith(UNRECORDED)]
    unseen = [f"{case['id']}: {case['reason']}" for case in recorded if case["verdict"] != "pass"]
    # A process that crashes writes no trace.
    has_crashed = any(ending["status"] == "started" for ending in endings.values())
    return all(checks) and not has_crashed and tally("recorded cases pass `fxi spec compare`", len(recorded), unseen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target/release/fxi")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the workload, its results and its trace here")
    flags, arguments = parser.parse_known_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if check(flags.fxi, flags.keep or Path(scratch), arguments) else 1)


if __name__ == "__main__":
    main()
