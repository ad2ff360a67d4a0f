"""Measure the memory that PyTorch's composite operators hold while they run.

    python -m tools.measure_composites            renew the figures in tests/fixtures/composites.txt
    python -m tools.measure_composites --survey   list every composite that PyTorch's operator samples reach

A composite has no kernel of its own, and calls other operators. A dispatch mode follows those calls, and adds up the
storages that are live after each. The survey gives the most that a composite held beyond its operands and results, as
a multiple of the largest of them. The calls in the fixture are executed as Python.
"""

import argparse
import itertools
import re
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._dtype_abbrs import dtype_abbrs
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

FIXTURE = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "composites.txt"
DTYPES = {name: dtype for dtype, name in dtype_abbrs.items()}
SCALAR_BYTES = 8
SAMPLES = {torch.float32: 30, torch.bfloat16: 6, torch.int64: 6}

Storages = dict[StorageWeakRef, int]


def storages_of(values: Any) -> Storages:
    tensors = (leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor) and leaf.layout == torch.strided)
    return {StorageWeakRef(tensor.untyped_storage()): tensor.untyped_storage().nbytes() for tensor in tensors}


@cache
def composite_key(operator: Any) -> Any:
    """The dispatch key under which the operator is written in terms of others, if it has no kernel for the CPU."""
    with suppress(RuntimeError):
        for key in ["CPU", "CompositeImplicitAutograd", "CompositeExplicitAutograd"]:
            if torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), key):
                return getattr(torch._C.DispatchKey, key) if key.startswith("Composite") else None
    return None


@dataclass
class RunningCall:
    operator: Any
    operands: Storages
    made: Storages = field(default_factory=dict)
    peak: int = 0

    def note(self, results: Storages) -> None:
        both = (self.made | results).items()
        self.made = {own: size for own, size in both if not own.expired() and own not in self.operands}
        self.peak = max(self.peak, sum(size for size in self.made.values() if size > SCALAR_BYTES))


class Composites(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.running: list[RunningCall] = []
        self.ratios: dict[str, float] = defaultdict(float)

    def __torch_dispatch__(self, operator: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
        key, keywords = composite_key(operator), keywords or {}
        # A few operators, such as `detach`, call themselves under a dispatch mode.
        if key is None or any(outer.operator is operator for outer in self.running):
            result = operator(*arguments, **keywords)
            for outer in self.running:
                outer.note(storages_of(result))
            return result
        call = RunningCall(operator, storages_of((arguments, keywords)))
        self.running.append(call)
        try:
            with self:
                result = operator._op_dk(key, *arguments, **keywords)
        finally:
            self.running.pop()
        results = [size for own, size in storages_of(result).items() if own not in call.operands]
        ratio = (call.peak - sum(results)) / max([*call.operands.values(), *results, 1])
        self.ratios[str(operator)] = max(self.ratios[str(operator)], ratio)
        return result


def peak_of(call: str) -> int:
    """The most bytes that are live during a call whose tensors are written like `<f32[4, 8][8, 1]cpu>`."""
    operands: list[torch.Tensor] = []

    def operand(written: re.Match[str]) -> str:
        operands.append(torch.empty_strided(eval(written[2]), eval(written[3]), dtype=DTYPES[written[1]]).fill_(1))
        return f"operands[{len(operands) - 1}]"

    code = re.sub(r"<(\w+)(\[.*?\])(\[.*?\])cpu>", operand, call)
    mode, whole = Composites(), RunningCall(None, storages_of(operands))
    mode.running.append(whole)
    with torch.inference_mode(), mode:
        eval(code, {"aten": torch.ops.aten, "torch": torch, "operands": operands})
    return sum(whole.operands.values()) + whole.peak


def renew() -> None:
    calls = [line.partition(" -> ")[0] for line in FIXTURE.read_text().splitlines()]
    lines = [f"{call} -> {peak_of(call)}" if call.startswith("aten.") else call for call in calls]
    FIXTURE.write_text("\n".join(lines) + "\n")


def survey() -> None:
    from torch.testing._internal.common_methods_invocations import op_db

    mode = Composites()
    for info, (dtype, count) in itertools.product(op_db, SAMPLES.items()):
        samples = info.sample_inputs("cpu", dtype) if dtype in info.supported_dtypes("cpu") else []
        for sample in itertools.islice(samples, count):
            with suppress(Exception), torch.inference_mode(), mode:
                info.op(sample.input, *sample.args, **sample.kwargs)
    for name, ratio in sorted(mode.ratios.items()):
        print(f"{name}\t{ratio:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--survey", action="store_true")
    warnings.simplefilter("ignore")
    (survey if parser.parse_args().survey else renew)()


if __name__ == "__main__":
    main()
