"""Runs operator cases in PyTorch, each in a range named `fxi:<id>`. Written by `fxi spec workload`.

Exit status: 0 if every case did as expected, 1 if some did not, 2 for a bad flag, 3 if the device died.
"""

import argparse
import contextlib
import faulthandler
import gzip
import importlib
import importlib.util
import json
import math
import os
import pathlib
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TextIO

# On ROCm a fault is reported by whichever call comes next, unless kernels are serialised before torch is loaded.
if (package := importlib.util.find_spec("torch")) and any(
    pathlib.Path(folder, "lib", "libtorch_hip.so").exists() for folder in package.submodule_search_locations or []
):
    os.environ.setdefault("AMD_SERIALIZE_KERNEL", "3")

import torch

Case = dict[str, Any]
Action = Callable[[], Any]
# Given a device, it makes what it needs and returns the action under test.
Snippet = Callable[[torch.device], Action]

DEFINED_ON_IMPORT = {
    "prims": "torch._inductor.inductor_prims",
    "quantized_decomposed": "torch.ao.quantization.fx._decomposed",
    "_c10d_functional": "torch.distributed._functional_collectives",
}


def generate(shape: list[int], dtype: torch.dtype, options: dict[str, Any]) -> torch.Tensor:
    """The values of an input, on the CPU, in a dtype that converts to its own."""
    count, wide = math.prod(shape), dtype if dtype.is_complex or dtype == torch.float64 else torch.float32
    if count == 0:
        return torch.zeros(shape)
    if "data" in options:
        return torch.tensor(options["data"], dtype=torch.float64).reshape(shape)
    match options.get("gen"):
        case ["const", value]:
            return torch.full(shape, value)
        case ["index", low, high]:
            return torch.randint(low, high, shape)
        case ["uniform", low, high]:
            return torch.rand(shape) * (high - low) + low
        case ["perm", size]:
            return torch.randperm(size).repeat(count // size + 1)[:count].reshape(shape)
        case ["distinct", size, axis]:
            steps = torch.randperm(size)[: shape[axis]].reshape([-1] + [1] * (len(shape) - axis - 1))
            return (steps + torch.randint(size, [*shape[:axis], 1, *shape[axis + 1 :]])) % size
        case ["offsets", total]:
            return (torch.arange(count) * total // max(count - 1, 1)).reshape(shape)
        case ["sorted"]:
            return (torch.randn(shape) * 2).sort().values
        case ["positive_definite"]:
            factor = torch.randn(shape, dtype=wide)
            return factor @ factor.mH + shape[-1] * torch.eye(shape[-1])
        case ["invertible"]:
            return torch.rand(shape) * 2 - 1 + (max(shape[-2:]) + 1) * torch.eye(*shape[-2:])
    if dtype.is_floating_point or dtype.is_complex:
        return torch.randn(shape, dtype=wide)
    return torch.randint(2 if dtype == torch.bool else max(shape, default=100), shape)


def make_inputs(case: Case, device: torch.device) -> list[torch.Tensor]:
    inputs, buffers = [], dict[int, torch.Tensor]()
    for shape, name, *rest in case["inputs"]:
        dtype, options = getattr(torch, name), rest[0] if rest else {}
        place = options.get("dev", device)
        strides = options.get("st") or torch.empty(shape, device="meta").stride()
        if (group := options.get("alias")) is None:
            tensor = torch.empty_strided(shape, strides, dtype=dtype, device=place)
        else:
            if group not in buffers:
                size = -(-case["alias_group_nbytes"][group] // 16) * 16
                buffers[group] = torch.zeros(size, dtype=torch.uint8, device=place)
            tensor = buffers[group].view(dtype).as_strided(shape, strides, options["off"])
        # Along an expanded dimension there is only one element to write.
        once = tuple(slice(1) if stride == 0 else slice(None) for stride in strides)
        shape = shape if "data" in options else list(tensor[once].shape)
        tensor[once].copy_(generate(shape, dtype, options)[once])
        inputs.append(tensor)
    return inputs


def find_overload(name: str) -> Any:
    namespace, packet, overload = name.split(".")
    if namespace in DEFINED_ON_IMPORT and not hasattr(getattr(torch.ops, namespace), packet):
        importlib.import_module(DEFINED_ON_IMPORT[namespace])
    return getattr(getattr(getattr(torch.ops, namespace), packet), overload)


def prepare(case: Case, device: torch.device) -> Action:
    """Makes the inputs and runs the set-up. What it returns makes the call under test, and nothing else."""
    inputs, results = make_inputs(case, device), list[Any]()

    def decode(data: Any) -> Any:
        match data:
            case list():
                return [decode(item) for item in data]
            case {"input": index}:
                return inputs[index]
            case {"result": [step, item]}:
                return results[step] if item is None else results[step][item]
            case {"float": text}:
                return float(text)
            case {"complex": [real, imaginary]}:
                return complex(float(real), float(imaginary))
            case {"torch": name}:
                return getattr(torch, name)
            case {"device": kind}:
                return torch.device(kind or device)
        return data

    def bind(name: str, args: list[Any], keywords: dict[str, Any]) -> Action:
        overload, args, keywords = find_overload(name), decode(args), {k: decode(v) for k, v in keywords.items()}
        return lambda: overload(*args, **keywords)

    for call in case["calls"][:-1]:
        results.append(bind(*call)())
    return bind(*case["calls"][-1])


def flatten(result: Any) -> list[Any]:
    return [leaf for item in result for leaf in flatten(item)] if isinstance(result, list | tuple) else [result]


def describe(result: Any) -> Any:
    if isinstance(result, torch.Tensor):
        return [list(result.shape), str(result.dtype).removeprefix("torch.")]
    return None if result is None else ["sym", result] if isinstance(result, int) else type(result).__name__


def agrees(expected: Any, found: Any) -> bool:
    """A size that depends on data is `None`, and agrees with any."""
    match expected, found:
        case [list(sizes), dtype], [list(real), real_dtype] if len(sizes) == len(real):
            return dtype == real_dtype and all(size in (None, own) for size, own in zip(sizes, real, strict=True))
    return expected in ("any", found)


def mismatch(case: Case, result: Any) -> str | None:
    expected, found = case.get("results"), [describe(leaf) for leaf in flatten(result)]
    if expected is None or (len(expected) == len(found) and all(map(agrees, expected, found))):
        return None
    return f"expected {json.dumps(expected)}, but got {json.dumps(found)}"


def synchronize(device: torch.device) -> None:
    if device.type not in ("cpu", "meta"):
        getattr(torch, device.type).synchronize(device)


def is_alive(device: torch.device) -> bool:
    try:
        torch.ones(2, device=device).add_(1)
        synchronize(device)
    except Exception:
        return False
    return True


@contextlib.contextmanager
def marked(name: str, device: torch.device) -> Iterator[None]:
    # PyTorch's NVTX calls are ROCTX ones on ROCm.
    native = torch.cuda.nvtx.range("{}", name) if device.type == "cuda" else contextlib.nullcontext()
    with native, torch.profiler.record_function(name):
        yield


def join_group(device: torch.device, stack: contextlib.ExitStack) -> None:
    """Makes the default process group, of this process alone, which meets through a file."""
    if not torch.distributed.is_initialized():
        store = torch.distributed.FileStore(
            os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "group"), 1
        )
        torch.distributed.init_process_group(
            None if device.type != "cpu" else "gloo", store=store, rank=0, world_size=1
        )
        stack.callback(torch.distributed.destroy_process_group)


def run_case(case: Case, snippet: Snippet | None, device: torch.device, stack: contextlib.ExitStack) -> tuple[str, str]:
    """The status (`ok`, `rejected`, `raised` or `wrong`), and what there is to say about it."""
    is_under_test = False
    try:
        torch.manual_seed(0)
        if case["id"].startswith(("torch.distributed.", "_c10d_functional.")):
            join_group(device, stack)
        action = snippet(device) if snippet else prepare(case, device)
        synchronize(device)
        with marked(f"fxi:{case['id']}", device):
            is_under_test = True
            result = action()
            synchronize(device)
        problem = f"it should have raised for {case['raises']}" if "raises" in case else mismatch(case, result)
    except Exception as error:
        text = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        return "rejected" if is_under_test and "raises" in case else "raised", text
    return ("wrong", problem) if problem else ("ok", "")


def run_all(cases: list[Case], snippets: dict[str, Snippet], flags: argparse.Namespace, saved: TextIO) -> int:
    def record(line: str, **fields: str) -> None:
        print(json.dumps(fields), file=saved, flush=True)
        print(line, file=sys.stderr, flush=True)

    failures = 0
    with contextlib.ExitStack() as stack:
        for case in cases:
            name = case["id"]
            record(f"START {name}", id=name, status="started")
            if flags.timeout:
                # A thread ends the process, because no Python code runs while a kernel hangs.
                faulthandler.dump_traceback_later(flags.timeout, exit=True)
            status, detail = run_case(case, snippets.get(name), flags.device, stack)
            is_fine = status in ("ok", "rejected")
            is_dead = status != "ok" and not is_alive(flags.device)
            faulthandler.cancel_dump_traceback_later()
            record(f"OK {name}" if is_fine else f"FAIL {name} {detail}", id=name, status=status, detail=detail)
            if is_dead:
                record("DEVICE_DEAD", id=name, status="device-dead", detail=detail)
                return 3
            failures += not is_fine
    print(f"Ran {len(cases)} of the cases on {flags.device}: {failures} failed.", file=sys.stderr)
    return min(failures, 1)


@contextlib.contextmanager
def traced(path: pathlib.Path | None) -> Iterator[None]:
    if path is None:
        yield
        return
    try:
        settings = torch.profiler._ExperimentalConfig(capture_overload_names=True)
    except TypeError:
        settings = None
    with torch.profiler.profile(record_shapes=True, experimental_config=settings) as profile:
        yield
    profile.export_chrome_trace(str(path))


def is_replaceable(path: pathlib.Path, mark: bytes) -> bool:
    """Whether nothing is lost by writing here. An earlier output of the same kind has `mark` near its start."""
    if not path.is_file():
        return True
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            start = file.read(1 << 20)
    except (OSError, EOFError):
        return False
    return not start or mark in start


def main(data: str, snippets: dict[str, Snippet]) -> int:
    head, *cases = map(json.loads, data.strip().splitlines())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default=head["device"], help="where to run (default: %(default)s)")
    parser.add_argument("--only", metavar="ID", action="append", help="run this case alone; may be repeated")
    parser.add_argument("--from", metavar="ID", dest="first", help="go on from this case, and keep earlier results")
    parser.add_argument("--timeout", metavar="S", type=float, help="end the run if one case takes longer")
    parser.add_argument("--trace", metavar="FILE", type=pathlib.Path, help="write a torch.profiler trace")
    parser.add_argument("--results", metavar="FILE", type=pathlib.Path, help="default: results.jsonl beside the script")
    parser.add_argument("--import", metavar="MODULE", dest="modules", action="append", help="load custom operators")
    parser.add_argument("--force", action="store_true", help="replace files that are not earlier results or traces")
    flags = parser.parse_args()
    path = flags.results or pathlib.Path(__file__).with_name("results.jsonl")
    for output, mark in (path, b'{"schema": 1, "workload": "'), (flags.trace, b'"traceEvents"'):
        if output and not flags.force and not is_replaceable(output, mark):
            parser.error(f"{output} is not an earlier output of this kind: write elsewhere, or replace it with --force")

    ids = [case["id"] for case in cases]
    for name in filter(None, [flags.first, *(flags.only or [])]):
        if name not in ids:
            parser.error(f"there is no case called {name}")
    if flags.timeout is not None and not flags.timeout > 0:
        parser.error("--timeout must be above 0")
    if flags.trace and not flags.trace.parent.is_dir():
        parser.error(f"there is no folder {flags.trace.parent} for the trace")
    try:
        flags.device = torch.device(flags.device)
    except RuntimeError as error:
        parser.error(str(error))
    if not is_alive(flags.device):
        parser.error(f"this PyTorch cannot run a kernel on {flags.device}: choose another --device")
    for module in flags.modules or []:
        importlib.import_module(module)
    cases = cases[ids.index(flags.first) if flags.first else 0 :]
    cases = [case for case in cases if not flags.only or case["id"] in flags.only]

    warnings.simplefilter("ignore")
    faulthandler.enable()
    with path.open("a" if flags.first else "w", encoding="utf-8") as saved, traced(flags.trace):
        print(json.dumps({"schema": 1, "workload": head["workload"], "device": str(flags.device)}), file=saved)
        return run_all(cases, snippets, flags, saved)
