"""Collects valid calls: those that PyTorch's own operator samples make, directly or through other operators."""

import contextlib
import functools
import importlib
import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from .calls import Call, freeze

SAMPLES_PER_OPERATOR = 40
CALLS_PER_OVERLOAD = 120


class Recorder(TorchDispatchMode):
    """Keeps each distinct call that succeeds, and follows it into its decompositions."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[str, dict[str, Call]] = defaultdict(dict)
        self.decompositions = importlib.import_module("torch._decomp").decomposition_table

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        try:
            call = Call(str(func), args, kwargs).map(freeze)
        except (ValueError, RuntimeError):
            return func(*args, **kwargs)
        result = func(*args, **kwargs)
        known = self.calls[call.overload]
        if str(call) not in known:
            known[str(call)] = call
            if len(known) <= CALLS_PER_OVERLOAD and not func._schema.is_mutable:
                for decomposition in filter(None, (func.decompose, self.decompositions.get(func))):
                    with contextlib.suppress(Exception), self:
                        decomposition(*args, **kwargs)
        return result


def sample_programs() -> Iterator[Callable[[], Any]]:
    """Each sample of each operator that PyTorch tests, as a function that runs it."""
    tests = importlib.import_module("torch.testing._internal.common_methods_invocations")
    foreach = [
        info
        for name in dir(tests)
        if name.startswith("foreach_") and name.endswith("_db")
        for info in getattr(tests, name)
    ]
    for info in (*tests.op_db, *foreach):
        supported = info.supported_dtypes("cpu")
        dtypes = [dtype for dtype in (torch.float32, torch.int64, torch.complex64) if dtype in supported]
        for dtype, share in zip(dtypes, (1, 8, 8), strict=False):
            with contextlib.suppress(Exception):
                samples = list(
                    itertools.islice(info.sample_inputs("cpu", dtype, requires_grad=dtype == torch.float32), 400)
                )
                for sample in random.sample(samples, min(len(samples), SAMPLES_PER_OPERATOR // share)):
                    yield functools.partial(info.op, sample.input, *sample.args, **sample.kwargs)


def harvest(programs: Iterator[Callable[[], Any]]) -> dict[str, list[Call]]:
    random.seed(0)
    torch.manual_seed(0)
    recorder = Recorder()
    for program in programs:
        with contextlib.suppress(Exception), recorder:
            results = [x for x in tree_leaves(program()) if isinstance(x, torch.Tensor) and x.requires_grad]
            torch.autograd.backward(results, [torch.ones_like(x) for x in results])
        # Without autograd, composite operators reach the recorder whole.
        with contextlib.suppress(Exception), torch.inference_mode(), recorder:
            program()
    return {
        name: random.sample(list(calls.values()), min(len(calls), CALLS_PER_OVERLOAD))
        for name, calls in recorder.calls.items()
    }
