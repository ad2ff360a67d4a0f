"""Traces PyTorch's operator samples with fake tensors on each device, and prints the graphs as a dump does.

Autograd needs the real device. So a sample and its backward pass are first traced on real CPU tensors, which also shows
that the sample is valid, and that graph is then traced again with fake tensors on each device.
"""

import contextlib
import importlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any
from unittest import mock

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch._subclasses.functional_tensor import FunctionalTensorMode, dispatch_functionalize
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from .calls import Call, Operand, resolve

# A setting, such as "rocm bf16", and the graph that was printed in it.
Trace = tuple[str, str]
Program = Callable[..., Any]

DEVICES = {"cpu": "cpu", "cuda": "cuda:0", "rocm": "cuda:0", "xpu": "xpu:0", "mps": "mps:0"}
# For any other operator, ROCm runs the same fake kernel as CUDA.
ASKS_FOR_ROCM = re.compile("attention|conv|_mm")
DECOMPOSED_ON = ("cpu", "cuda")
# Each precision, the dtype of its samples, and how many of them are taken.
PRECISIONS = (
    ("f32", torch.float32, 1),
    ("bf16", torch.bfloat16, 2),
    ("f16", torch.float16, 1),
    ("autocast", torch.float32, 2),
)
# Decomposed graphs of more nodes than this take long, and repeat what the shorter ones show.
MOST_NODES = 40


def printed(module: torch.fx.GraphModule) -> str:
    return module.print_readable(print_output=False, include_stride=True, include_device=True)


@contextlib.contextmanager
def autocast(device: str) -> Iterator[None]:
    """`torch.autocast` turns itself off where the device is missing."""
    kind = torch.device(DEVICES[device]).type
    torch.set_autocast_dtype(kind, torch.bfloat16)
    torch.set_autocast_enabled(kind, True)
    try:
        yield
    finally:
        torch.set_autocast_enabled(kind, False)
        torch.clear_autocast_cache()


def contiguous(tensor: torch.Tensor, **keywords: Any) -> Any:
    return torch.ops.aten.contiguous(tensor, **keywords)


@contextlib.contextmanager
def faking(device: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        mode = FakeTensorMode(allow_non_fake_inputs=True, allow_fallback_kernels=False, shape_env=ShapeEnv())
        if device == "rocm":
            # This is how PyTorch's fake kernels recognise ROCm. Their cache does not.
            mode.cache_enabled = False
            stack.enter_context(mock.patch("torch.version.hip", "7.0"))
            stack.enter_context(mock.patch("torch.cuda.is_available", lambda: True))
            stack.enter_context(mock.patch.object(FakeTensorMode, "avoid_device_init", True))
        if device in ("xpu", "mps"):
            # These methods ask for the device, and their operators do not.
            stack.enter_context(mock.patch.object(FakeTensor, "copy_", lambda *args: torch.ops.aten.copy_(*args)))
            stack.enter_context(mock.patch.object(FakeTensor, "contiguous", contiguous))
        with mode, enable_python_dispatcher(), torch.no_grad():
            yield


def on_fakes(program: Program, tensors: Sequence[torch.Tensor], device: str, *, decomposed: bool = False) -> str:
    with faking(device):
        fakes = [torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=DEVICES[device]) for x in tensors]
        if not decomposed:
            return printed(make_fx(program)(*fakes))
        table = importlib.import_module("torch._inductor.decomposition").select_decomp_table()
        return printed(make_fx(dispatch_functionalize(program, FunctionalTensorMode()), table)(*fakes))


def moved(value: Any, device: str) -> Any:
    return torch.device(DEVICES[device]) if isinstance(value, torch.device) else value


class Replay(torch.fx.Interpreter):
    """Runs a graph that was traced on the CPU on another device."""

    def __init__(self, module: torch.fx.GraphModule, device: str) -> None:
        super().__init__(module)
        self.device, self.extra_traceback = device, False

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        return target(*args, **{name: moved(value, self.device) for name, value in kwargs.items()})


def with_backward(program: Program) -> Program:
    def both(*tensors: torch.Tensor) -> list[Any]:
        results = tree_leaves(program(*tensors))
        roots = [x for x in results if isinstance(x, torch.Tensor) and x.requires_grad]
        if not roots:
            return results
        leaves = [x for x in tensors if x.requires_grad]
        return [*results, *torch.autograd.grad(roots, leaves, [torch.ones_like(x) for x in roots], allow_unused=True)]

    return both


def traces_of_sample(operator: Program, sample: Any, precision: str) -> Iterator[Trace]:
    leaves, structure = tree_flatten((sample.input, sample.args, sample.kwargs))
    tensors = [x for x in leaves if isinstance(x, torch.Tensor)]
    if precision == "autocast" and tensors and tensors[0].dtype == torch.float32:
        # An activation comes from a layer that ran in low precision, and the parameters stay f32.
        tensors[0] = tensors[0].detach().bfloat16().requires_grad_(tensors[0].requires_grad)

    def forward(device: str) -> Program:
        def program(*operands: torch.Tensor) -> Any:
            supply = iter(operands)
            given = [next(supply) if isinstance(x, torch.Tensor) else x for x in leaves]
            first, args, keywords = tree_unflatten(given, structure)
            keywords |= {"device": DEVICES[device]} if keywords.get("device") else {}
            with autocast(device) if precision == "autocast" else contextlib.nullcontext():
                return operator(first, *args, **keywords)

        return program

    def replay(device: str) -> Program:
        return lambda *operands: Replay(joint, device).run(*operands)

    try:
        joint = make_fx(with_backward(forward("cpu")), _error_on_data_dependent_ops=False)(*tensors)
    except Exception:
        return
    yield f"real-cpu {precision}", printed(joint)
    # The inputs are handed over one by one, whatever the traced function took.
    joint.graph.set_codegen(torch.fx.graph.CodeGen())
    for device in DEVICES:
        if device == "rocm" and not ASKS_FOR_ROCM.search(joint.code):
            continue
        with contextlib.suppress(Exception):
            yield f"{device} {precision}", on_fakes(replay(device), tensors, device)
        # Each device has its own list of operators for autocast.
        if precision == "autocast" and device not in ("cpu", "rocm"):
            with contextlib.suppress(Exception):
                yield f"{device} {precision}", on_fakes(forward(device), tensors, device)
        if device in DECOMPOSED_ON and precision in ("bf16", "autocast") and len(joint.graph.nodes) <= MOST_NODES:
            with contextlib.suppress(Exception):
                yield f"{device} {precision} decomposed", on_fakes(replay(device), tensors, device, decomposed=True)


def traces_of_operator(info: Any, seed: int) -> Iterator[Trace]:
    """`info` is one of PyTorch's `OpInfo`s."""
    rng = Random(f"{seed}:{info.full_name}")
    torch.manual_seed(seed)
    for precision, dtype, count in PRECISIONS:
        samples = []
        with contextlib.suppress(Exception):
            with_gradient = info.supports_autograd and dtype in info.supported_backward_dtypes("cpu")
            samples = list(itertools.islice(info.sample_inputs("cpu", dtype, requires_grad=with_gradient), 100))
        for sample in rng.sample(samples, min(count, len(samples))):
            yield from traces_of_sample(info.op, sample, precision)


def traces_of_call(call: Call) -> Iterator[Trace]:
    """For a call that only an accelerator has a kernel for."""
    operands = [x for x in tree_leaves((call.args, call.keywords)) if isinstance(x, Operand)]
    tensors = [torch.empty_strided(x.shape, x.strides, dtype=x.dtype) for x in operands]

    def on(device: str) -> Program:
        def program(*fakes: torch.Tensor) -> Any:
            supply = iter(fakes)
            given = call.map(lambda x: next(supply) if isinstance(x, Operand) else moved(x, device))
            return resolve(call.overload)(*given.args, **given.keywords)

        return program

    for device in DEVICES:
        if device != "cpu":
            with contextlib.suppress(Exception):
                yield f"{device} kernels", on_fakes(on(device), tensors, device)
