"""Run a corpus's graphs in PyTorch on the CPU, and hold `fxi cost` against what really happens.

    python -m tools.compare_memory [--fxi PATH] [CORPUS]

A dispatch mode adds up the storages that are live after each call. The profiler gives the allocator's peak, which
includes the kernels' workspace, and PyTorch's own counter the FLOPs. It fails if a predicted peak is off by more
than 5%, or if a graph is said to fit below the allocator's peak. The graphs are executed as Python, so use it only on a
corpus that you trust.
"""

import argparse
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Callable
from itertools import accumulate
from math import inf, nan
from pathlib import Path
from typing import Any

import torch
import torch._inductor.inductor_prims
import torch.distributed as dist
import torch.distributed._functional_collectives
from torch.multiprocessing.reductions import StorageWeakRef
from torch.testing._internal.distributed.fake_pg import FakeStore
from torch.utils._dtype_abbrs import dtype_abbrs
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

ROOT = Path(__file__).resolve().parent.parent
TOLERANCE = 0.05
DTYPES = {name: dtype for dtype, name in dtype_abbrs.items()}


class LiveStorages(TorchDispatchMode):
    def __init__(self, inputs: list[Any]) -> None:
        super().__init__()
        self.sizes: dict[StorageWeakRef, int] = {}
        self.peak = self.note(inputs)

    def note(self, values: Any) -> int:
        self.sizes = {storage: size for storage, size in self.sizes.items() if not storage.expired()}
        for tensor in tree_leaves(values):
            if isinstance(tensor, torch.Tensor):
                self.sizes[StorageWeakRef(tensor.untyped_storage())] = tensor.untyped_storage().nbytes()
        return sum(self.sizes.values())

    def __torch_dispatch__(self, operator: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
        result = operator(*arguments, **(keywords or {}))
        self.peak = max(self.peak, self.note(result))
        return result


def make_input(annotation: str, hints: dict[str, int]) -> Any:
    """Zeros are valid indices, and memory does not depend on the values."""
    names = {"Max": max, "Min": min, **hints}
    if symbol := re.fullmatch(r"Sym\((.*)\)", annotation):
        return eval(symbol[1], names)
    tensor = re.fullmatch(r"(\w+)(\[.*\])(\[.*\]).*", annotation)
    assert tensor, annotation
    made = torch.empty_strided(eval(tensor[2], names), eval(tensor[3], names), dtype=DTYPES[tensor[1]])
    # An i8 input holds places in 3 by 3 pooling windows, and only the middle one is never padding.
    return made.fill_(4 if made.dtype == torch.int8 else 0)


def load(path: Path, hints: dict[str, int]) -> tuple[Callable[..., Any], list[Any]]:
    scope: dict[str, Any] = {"torch": torch, "device": torch.device, "inf": inf, "nan": nan}
    exec(path.read_text().replace("device(type='cuda', index=0)", "device(type='cpu')"), scope)
    forward = scope["GraphModule"]().forward
    # An input without a type is an object that is only passed on, such as a device mesh.
    types = [forward.__annotations__.get(name) for name in inspect.signature(forward).parameters]
    return forward, [annotation and make_input(annotation, hints) for annotation in types]


def allocator_peak(forward: Callable[..., Any], inputs: list[Any]) -> int:
    with torch.profiler.profile(profile_memory=True) as profile:
        forward(*inputs)
    events = [event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]"]
    changes = (event.nbytes() for event in sorted(events, key=lambda event: event.start_ns()))
    return LiveStorages(inputs).peak + max(accumulate(changes), default=0)


def compare(fxi: Path, path: Path) -> tuple[float, bool, str]:
    """The relative error of the predicted peak, whether it wrongly fits, and the rest of the graph's row."""
    sidecar = path.with_suffix(".meta.json")
    symbols = json.loads(sidecar.read_text()).get("symbols", {}) if sidecar.exists() else {}
    hints = {name: symbol["hint"] for name, symbol in symbols.items()}
    flags = [f"--bind={name}={hint}" for name, hint in hints.items()]
    command = [str(fxi), "cost", str(path), "--quiet", "--format=json", *flags]

    def ask(limit: int) -> dict[str, Any]:
        answer = subprocess.run([*command, f"--memory-limit={limit}"], stdout=subprocess.PIPE)
        return dict(json.loads(answer.stdout)["files"][0]["graphs"][0])

    forward, inputs = load(path, hints)
    with LiveStorages(inputs) as live:
        forward(*inputs)
    with FlopCounterMode(display=False) as counter:
        forward(*inputs)
    real = allocator_peak(forward, inputs)
    predicted = ask(real - 1)
    error, least = predicted["peak_live_bytes"] / live.peak - 1, ask(predicted["peak_live_bytes"])
    need = least.get("can_need_bytes", least["memory_limit"])
    peaks = f"{predicted['peak_live_bytes']:,} | {live.peak:,} | {error:+.1%} | {real:,} | {need:,}"
    return error, bool(predicted["fits"]), f"{peaks} | {predicted['flops']:,} | {counter.get_total_flops():,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus", help="a folder that holds models/")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    arguments = parser.parse_args()
    dist.init_process_group("fake", rank=0, world_size=2, store=FakeStore())
    graphs = sorted(arguments.corpus.glob("models/**/full_graph_*.py"))
    graphs += sorted(arguments.corpus.glob("distributed/tp/*_rank0.py"))

    print("| Graph | fxi's peak | Live storages | Error | Allocator | Fits from | fxi's FLOPs | PyTorch's FLOPs |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    errors, wrong_fits = [], 0
    for path in graphs:
        error, fits, row = compare(arguments.fxi, path)
        wrong_fits += fits
        errors.append(abs(error))
        print(f"| {path.relative_to(arguments.corpus).with_suffix('')} | {row} |", flush=True)
    print(f"\nThe largest error in {len(errors)} graphs is {max(errors):.1%}. {wrong_fits} fit below their real peak.")
    sys.exit(max(errors) > TOLERANCE or wrong_fits > 0)


if __name__ == "__main__":
    main()
