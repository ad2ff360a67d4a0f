"""One call of one overload, apart from PyTorch's tensors, and its text as a graph."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._dtype_abbrs import dtype_abbrs

LITERALS = (bool, int, float, complex, str, torch.dtype, torch.device, torch.layout, torch.memory_format, type(None))
MOST_ELEMENTS = 5000


@dataclass(frozen=True)
class Operand:
    """A tensor argument. Its values are repeated or cut to fit, so that its shape can be changed freely."""

    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    values: tuple[Any, ...]
    device: str = "cpu"

    def build(self) -> torch.Tensor:
        extent = 0 if 0 in self.shape else 1 + sum((n - 1) * s for n, s in zip(self.shape, self.strides, strict=True))
        if self.device != "cpu":
            return torch.empty_strided(self.shape, self.strides, dtype=self.dtype, device=self.device)
        tensor = torch.zeros(extent, dtype=self.dtype).as_strided(self.shape, self.strides).detach()
        if self.values and extent:
            values = torch.tensor(self.values, dtype=torch.float64 if isinstance(self.values[0], float) else None)
            values = values.repeat(-(-tensor.numel() // len(values)))[: tensor.numel()].reshape(self.shape)
            first = tuple(slice(0, 1) if stride == 0 else slice(None) for stride in self.strides)
            tensor[first].copy_(values[first])
        return tensor

    def __repr__(self) -> str:
        return f"<{dtype_abbrs[self.dtype]}{list(self.shape)}{list(self.strides)}{self.device}>"


def operand(dtype: torch.dtype, shape: tuple[int, ...], device: str = "cpu") -> Operand:
    """A contiguous tensor of ones."""
    return Operand(dtype, shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), (1,), device)


@dataclass(frozen=True)
class Call:
    overload: str
    args: tuple[Any, ...]
    keywords: dict[str, Any]

    def map(self, change: Callable[[Any], Any]) -> "Call":
        """The call with each tensor and literal changed."""

        def walk(value: Any) -> Any:
            return [walk(item) for item in value] if isinstance(value, list | tuple) else change(value)

        return Call(self.overload, tuple(walk(self.args)), {name: walk(value) for name, value in self.keywords.items()})

    def is_fake(self) -> bool:
        """Whether it needs a GPU, and so can only be traced."""
        return "cuda" in str(self)

    def __str__(self) -> str:
        written = [*map(repr, self.args), *(f"{name} = {value!r}" for name, value in self.keywords.items())]
        return f"{self.overload}({', '.join(written)})"


def resolve(overload: str) -> Any:
    namespace, name, variant = overload.split(".")
    return getattr(getattr(getattr(torch.ops, namespace), name), variant)


def freeze(value: Any) -> Any:
    """An argument as an Operand or a literal. Raises ValueError for what a dump cannot show."""
    if isinstance(value, LITERALS):
        return value
    if type(value) not in (torch.Tensor, torch.nn.Parameter) or value.layout != torch.strided or value.is_nested:
        raise ValueError(type(value))
    if value.dtype not in dtype_abbrs or value.numel() > MOST_ELEMENTS or not value.is_cpu or value._is_zerotensor():
        raise ValueError(value.dtype)
    return Operand(value.dtype, tuple(value.shape), value.stride(), tuple(value.detach().flatten().tolist()))


def describe(result: Any) -> str:
    """A result as `fxi infer` spells it."""
    if isinstance(result, torch.Tensor):
        if result.layout != torch.strided or result.is_nested:
            raise NotImplementedError(result.layout)
        return f"{dtype_abbrs[result.dtype]}{list(result.shape)}{list(result.stride())}{result.device}"
    if isinstance(result, list | tuple):
        return f"({', '.join(map(describe, result))}{',' * (len(result) == 1)})"
    return "None" if result is None else f"Sym({result})"


def graph(call: str) -> str:
    """The dump of a graph that makes this call, which is named `out`."""
    inputs: list[str] = []

    def declare(match: re.Match[str]) -> str:
        inputs.append(f', x{len(inputs)}: "{match[1]}"')
        return f"x{len(inputs) - 1}"

    line = re.sub(r"<(\w+\[[^<>]*)>", declare, call)
    header = f"class GraphModule(torch.nn.Module):\n    def forward(self{''.join(inputs)}):\n"
    return f"{header}        out = torch.ops.{line}\n        return (out,)\n"
