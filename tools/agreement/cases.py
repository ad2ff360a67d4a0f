"""A graph with its inputs, as both sides need it. Loading one executes its text, so give it only what you trust."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import math
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import torch._inductor.inductor_prims
from safetensors.torch import load_file
from torch.utils._dtype_abbrs import dtype_abbrs

ROOT = Path(__file__).resolve().parent.parent.parent
DTYPES = {name: dtype for dtype, name in dtype_abbrs.items()}
RANDOM = re.compile(r"torch\.ops\.\w+\.(?:inductor_(?:rand|seed)|rand|bernoulli|native_dropout|uniform|normal)")
LARGEST_POINT = 256e6


@dataclass
class Case:
    graph: Path
    specs: list[Any]
    point: str | None = None
    hints: dict[str, int] = field(default_factory=dict)

    @property
    def flags(self) -> list[str]:
        return ["--point", self.point] if self.point else []


def fxi(binary: Path, *arguments: object) -> str:
    done = subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError((done.stderr or done.stdout).partition("\n")[0])
    return done.stdout


def hints_of(document: Any) -> dict[str, int]:
    return {name: symbol["hint"] for name, symbol in document.get("symbols", {}).items()}


def model_graph(graph: Path) -> Case:
    sidecar = json.loads(graph.with_suffix(".meta.json").read_text())
    return Case(graph, sidecar["inputs"], hints=hints_of(sidecar))


def input_bytes(point: Any) -> int:
    tensors = [spec for spec in point["inputs"] if isinstance(spec[0], list)]
    return sum(math.prod(shape) * DTYPES[dtype].itemsize for shape, dtype, *_ in tensors)


def smallest_point(folder: Path) -> tuple[int, Case]:
    point = min(json.loads((folder / "shapes.json").read_text())["points"], key=input_bytes)
    return input_bytes(point), Case(folder / "repro.py", point["inputs"], point["shape_hash"])


def lowest_patterns(corpus: Path, count: int) -> list[Case]:
    """The lowest hashes that have no random operator and a point whose inputs take under 256 MB, at their smallest."""
    folders = sorted((corpus / "canonical").iterdir(), key=lambda folder: folder.name.rpartition("_")[2])
    points = (smallest_point(folder) for folder in folders if not RANDOM.search((folder / "repro.py").read_text()))
    return [case for size, case in points if size < LARGEST_POINT][:count]


def forward_of(text: str, **names: Any) -> Callable[..., Any]:
    """The graph as a function that runs on the CPU."""
    source = re.search(r"^class (\w+)\(.*?(?=^\S|\Z)", text, re.M | re.S)
    assert source
    names |= {"torch": torch, "inf": math.inf, "nan": math.nan, "device": lambda **_: torch.device("cpu")}
    exec(source[0], names)
    return names[source[1]]().forward


def generate(binary: Path, case: Case, file: Path) -> dict[str, torch.Tensor]:
    fxi(binary, "inputs", case.graph, *case.flags, "--save", file)
    return load_file(file)


def arguments(case: Case, values: dict[str, torch.Tensor], forward: Callable[..., Any]) -> list[Any]:
    """Fresh inputs for PyTorch, with the strides and offsets of the specs."""

    def argument(name: str, spec: Any) -> Any:
        value = values[name]
        if isinstance(spec[0], str):
            return value.tolist()
        options = spec[2] if len(spec) > 2 else {}
        strides = [eval(str(stride), dict(case.hints)) for stride in options.get("st", value.stride())]
        offset = options.get("off", 0)
        length = offset + 1 + sum(max(size - 1, 0) * step for size, step in zip(value.shape, strides, strict=True))
        distinct = tuple(slice(None if step else 1) for step in strides)
        laid_out = value.new_zeros(length).as_strided(value.shape, strides, offset)
        laid_out[distinct] = value[distinct]
        return laid_out

    names = forward.__code__.co_varnames[1:]
    return [argument(name, spec) for name, spec in zip(names, case.specs, strict=False)]
