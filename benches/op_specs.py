"""Time `fxi spec build` beside PyTorch's own table of sample calls, OpInfo, and time `fxi spec mine`.

    cargo build --release && python benches/op_specs.py [--fxi PATH] [CORPUS]

The peer makes the first sample of each of its operators, with tensors, and without the time that importing it takes.
Its entries are Python functions, each of which stands for one or more overloads.
"""

import argparse
import json
import resource
import statistics
import subprocess
import time
import warnings
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(fxi: Path, *arguments: str, runs: int) -> tuple[Any, float]:
    """The report, and the median CPU time of making it."""
    seconds = []
    for _ in range(runs):
        before = children_cpu()
        output = subprocess.check_output([fxi, "spec", *arguments, "--quiet", "--format", "json"])
        seconds.append(children_cpu() - before)
    return json.loads(output), statistics.median(seconds)


def peer() -> tuple[int, float, float]:
    """How many operators have a sample, and the CPU time of the import and of the samples."""
    warnings.simplefilter("ignore")
    start = time.process_time()
    import torch
    from torch.testing._internal.common_methods_invocations import op_db

    imported = time.process_time()
    dtypes = [(op, sorted(op.supported_dtypes("cpu"), key=lambda d: (d != torch.float32, str(d)))) for op in op_db]
    samples = [next(iter(op.sample_inputs("cpu", known[0])), None) for op, known in dtypes if known]
    return sum(sample is not None for sample in samples), imported - start, time.process_time() - imported


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus", help="a folder that holds models/")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target/release/fxi")
    flags = parser.parse_args()

    operators, importing, sampling = peer()
    built, building = timed(flags.fxi, "build", runs=5)
    mined, mining = timed(flags.fxi, "mine", str(flags.corpus / "models"), "--top", "1", runs=3)
    print("| Run | Gives | CPU s |\n|---|---|--:|")
    print(f"| OpInfo, after {importing:.1f} s of imports | a call of {operators:,} functions | {sampling:.2f} |")
    print(f"| `fxi spec build` | a call of {len(built['cases']):,} overloads | {building:.2f} |")
    covered = f"{mined['distinct']:,} cases for {mined['covered_calls']:,} of {mined['calls']:,} calls"
    print(f"| `fxi spec mine` | {covered} | {mining:.2f} |")


if __name__ == "__main__":
    main()
