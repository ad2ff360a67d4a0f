"""Time `fxi spec build` beside PyTorch's own table of sample calls, OpInfo, and time `fxi spec mine`.

The peer makes the first sample of each of its operators, with tensors, and without the time that importing it takes.
Its entries are Python functions, each of which stands for one or more overloads.
"""

import json
import subprocess
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benches.measure import Bench, Command, cost, median


def timed(fxi: Path, *arguments: str) -> tuple[Any, float]:
    """The report, and the median CPU time of making it."""
    command: Command = [fxi, "spec", *arguments, "--quiet", "--format", "json"]
    return json.loads(subprocess.check_output(command)), median([cost(command) for _ in range(3)]).cpu


def peer() -> tuple[int, float]:
    """How many operators have a sample, and the CPU time of the samples."""
    warnings.simplefilter("ignore")
    import torch
    from torch.testing._internal.common_methods_invocations import op_db

    imported = time.process_time()
    dtypes = [(op, sorted(op.supported_dtypes("cpu"), key=lambda d: (d != torch.float32, str(d)))) for op in op_db]
    samples = [next(iter(op.sample_inputs("cpu", known[0])), None) for op, known in dtypes if known]
    return sum(sample is not None for sample in samples), time.process_time() - imported


def report(bench: Bench) -> None:
    # OpInfo inspects the stack for each sample, and the frames of `python -m` would make that ten times as slow.
    with ThreadPoolExecutor(1) as own_stack:
        operators, sampling = own_stack.submit(peer).result()
    built, building = timed(bench.fxi, "build")
    mined, mining = timed(bench.fxi, "mine", str(bench.corpus / "models"), "--top", "1")
    print("| Run | Gives | CPU s |\n|---|---|--:|")
    print(f"| OpInfo | a call of {operators:,} functions | {sampling:.2f} |")
    print(f"| `fxi spec build` | a call of {len(built['cases']):,} overloads | {building:.2f} |")
    covered = f"{mined['distinct']:,} cases for {mined['covered_calls']:,} of {mined['calls']:,} calls"
    print(f"| `fxi spec mine` | {covered} | {mining:.2f} |")
