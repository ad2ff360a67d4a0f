"""Compare fxi with real PyTorch on calls of the Python API: functions, methods and random indexing.

    python -m tools.compare_python_api [--autocast DEVICE] [GLOB ...]

Each of PyTorch's operator samples is printed by FX as a graph of one call, run on the CPU, and inferred by fxi. The
exit status is 1 if fxi gives a wrong type or rejects a call that PyTorch runs.

With `--autocast`, each call is made in a region of autocast to bf16, once on f32 operands and once on bf16 ones, and
only dtypes and shapes are compared. Calls on `cuda` are made with fake tensors, so they need no GPU.
"""

import argparse
import contextlib
import fnmatch
import functools
import itertools
import json
import logging
import operator
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch._subclasses import FakeTensorMode
from torch.utils._pytree import tree_leaves, tree_map_only

from .differential.calls import describe
from .differential.verdict import AGREES, classify

ROOT = Path(__file__).resolve().parents[1]
WRONG = ("false alarm", "wrong type", "wrong strides")
OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift"]
OPERATORS += ["eq", "lt", "ge", "iadd", "imul", "itruediv", "ior"]


@dataclass(frozen=True)
class Case:
    family: str
    text: str
    answer: str


def case(family: str, target: Any, args: tuple[Any, ...], keywords: dict[str, Any], region: str = "") -> Case | None:
    """`target` is a function, or the name of a method. `region` is the device for which autocast is on."""
    graph = torch.fx.Graph()

    def lift(value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        node = graph.placeholder(f"x{len(graph.nodes)}")
        node.meta["val"] = value
        return node

    if any(isinstance(leaf, torch.Tensor) and leaf.layout != torch.strided for leaf in tree_leaves((args, keywords))):
        return None
    is_method = isinstance(target, str)
    lifted = torch.fx.node.map_aggregate((args, keywords), lift)
    if region:
        graph.call_function(torch.amp.autocast_mode._enter_autocast, (region, torch.bfloat16, True, None))
    graph.output(graph.create_node("call_method" if is_method else "call_function", target, *lifted, name="out"))
    text = graph.python_code("self", verbose=True, include_stride=True, include_device=True).src
    try:
        result = getattr(args[0], target)(*args[1:], **keywords) if is_method else target(*args, **keywords)
    except Exception as error:
        return Case(family, text, f"error: {error}")
    result = args[0] if target is operator.setitem else result
    is_typed = all(isinstance(leaf, torch.Tensor) and leaf.layout == torch.strided for leaf in tree_leaves(result))
    return Case(family, text, describe(tuple(result) if isinstance(result, tuple) else result)) if is_typed else None


@contextlib.contextmanager
def autocast(device: str) -> Iterator[None]:
    """`torch.autocast` turns itself off for a device that the machine lacks."""
    torch.set_autocast_dtype(device, torch.bfloat16)
    torch.set_autocast_enabled(device, True)
    try:
        with FakeTensorMode() if device == "cuda" else contextlib.nullcontext():
            yield
    finally:
        torch.set_autocast_enabled(device, False)


def under_autocast(device: str, family: str, target: Any, operands: Any, takes_bf16: bool) -> Iterator[Case | None]:
    def moved(tensor: torch.Tensor, floats: torch.dtype) -> torch.Tensor:
        dtype = floats if tensor.dtype == torch.float32 else tensor.dtype
        return torch.empty(tensor.shape, dtype=dtype, device="cuda:0") if device == "cuda" else tensor.to(dtype)

    # A fake tensor accepts a dtype for which there is no kernel.
    for floats in [torch.float32] + [torch.bfloat16] * (takes_bf16 or device == "cpu"):
        with autocast(device):
            args, keywords = tree_map_only(torch.Tensor, functools.partial(moved, floats=floats), operands)
            made = case(family, target, args, keywords, device)
        yield made if made and not made.answer.startswith("error") else None


def sampled(globs: list[str], count: int, region: str | None) -> Iterator[Case | None]:
    from torch.testing._internal.common_methods_invocations import op_db

    for info in (info for info in op_db if any(fnmatch.fnmatchcase(info.name, glob) for glob in globs)):
        function = functools.reduce(lambda owner, name: getattr(owner, name, None), info.name.split("."), torch)
        methods = [name for name in (info.name, f"{info.name}_") if callable(getattr(torch.Tensor, name, None))]
        dtypes = [dtype for dtype in (torch.float32, torch.int64) if info.supports_dtype(dtype, "cpu")]
        if region:
            methods, dtypes = methods[: not callable(function)], [dtype for dtype in dtypes if dtype.is_floating_point]
        for target, dtype in itertools.product([function, *methods] if callable(function) else methods, dtypes):
            samples = list(info.sample_inputs("cpu", dtype))
            for sample in Random(0).sample(samples, min(count, len(samples))):
                if not isinstance(target, str) or isinstance(sample.input, torch.Tensor):
                    family = f"Tensor.{target}" if isinstance(target, str) else info.name
                    operands = (sample.input, *sample.args), sample.kwargs
                    if region:
                        takes_bf16 = info.supports_dtype(torch.bfloat16, region)
                        yield from under_autocast(region, family, target, operands, takes_bf16)
                    else:
                        yield case(family, target, *operands)


def random_index(rng: Random) -> Any:
    bound = [None, None, 0, 1, 2, -1, -2, 9]
    choices = [
        None,
        ...,
        rng.randint(-2, 3),
        slice(None),
        slice(rng.choice(bound), rng.choice(bound), rng.choice([None, 1, 2])),
        [0, 1],
        torch.zeros(rng.choice([(), (2,), (3, 1)]), dtype=torch.int64),
        torch.ones(rng.choice([(2,), (3,), (2, 3)]), dtype=torch.bool),
    ]
    return rng.choice(choices)


def syntax(count: int) -> Iterator[Case | None]:
    rng = Random(0)
    for _ in range(count):
        items = [random_index(rng) for _ in range(rng.randint(1, 4))]
        index = items[0] if len(items) == 1 else tuple(items)
        x = torch.ones(rng.choice([(2, 3), (2, 3, 4), (3, 2, 3, 2)])).transpose(0, rng.choice([0, 1]))
        yield case("getitem", operator.getitem, (x, index), {})
        value = rng.choice([1.5, torch.ones(()), torch.ones(1, 1, 1, 1, 1), torch.ones(2), torch.ones(3)])
        yield case("setitem", operator.setitem, (x, index, value), {})
    tensors = [torch.ones(3, 2, dtype=dtype).t() for dtype in (torch.float16, torch.int32, torch.bool)]
    for name, tensor, other in itertools.product(OPERATORS, tensors, [2, 0.5, True, torch.ones(3), *tensors]):
        yield case(name, getattr(operator, name), (tensor.clone(), other), {})
        yield case(name, getattr(operator, name), (other, tensor), {}) if not name.startswith("i") else None


def answers(fxi: Path, cases: list[Case], only_verified: bool) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for index, own in enumerate(cases):
            Path(folder, f"{index:07}.py").write_text(own.text)
        done = subprocess.run([fxi, "infer", folder, "--format", "json"], capture_output=True, check=False)
    reports = {int(Path(report["path"]).stem): report for report in json.loads(done.stdout)["files"]}
    for report in map(reports.get, range(len(cases))):
        if report is None:
            yield "unknown"
            continue
        errors = [f"error: {found['message']}" for found in report["diagnostics"] if found["severity"] == "error"]
        graph = report["graphs"][0]
        value = None if only_verified and "out" in graph["trusted"] else graph["values"].get("out")
        yield errors[0] if errors else value or "unknown"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("globs", nargs="*", default=["*"], help="names of samples, such as 'nn.functional.*'")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--samples", type=int, default=12, help="for each function and dtype")
    parser.add_argument("--show", metavar="KIND", help="also show examples of this kind, such as unknown")
    parser.add_argument("--autocast", choices=["cpu", "cuda"], help="make the calls under autocast for this device")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()

    samples = sampled(args.globs, args.samples, args.autocast)
    cases = [own for own in itertools.chain(samples, () if args.autocast else syntax(2000)) if own]
    examples = defaultdict(list)
    for own, ours in zip(cases, answers(args.fxi, cases, bool(args.autocast)), strict=True):
        shown = (
            " ".join(own.text.split())
            .removeprefix("def forward(self, ")
            .partition("; " if not args.autocast else "return")[0]
        )
        kind = classify(ours, own.answer)
        kind = AGREES if args.autocast and "strides" in kind else kind
        examples[kind, own.family].append(f"{shown}\n    fxi: {ours}\n    real: {own.answer}")
    totals: Counter[str] = Counter()
    for (kind, family), found in sorted(examples.items()):
        totals[kind] += len(found)
        if kind in WRONG or kind == args.show:
            print(f"{kind} ({len(found)}), {family}: {min(found, key=len)}")
    for kind in sorted(set(totals) - {AGREES, *WRONG}):
        print(f"{kind}:", *(f"{family} ({len(found)})" for (own, family), found in examples.items() if own == kind))
    print(f"{len(cases)} calls: " + ", ".join(f"{count} {kind}" for kind, count in totals.most_common()))
    return int(any(totals[kind] for kind in WRONG))


if __name__ == "__main__":
    sys.exit(main())
