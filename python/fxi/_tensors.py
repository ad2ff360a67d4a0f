"""Writes the values of constants and inputs as safetensors, which needs no package."""

import ctypes
import json
import operator
import struct
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

DTYPES = {
    "bool": "BOOL",
    "bfloat16": "BF16",
    "complex64": "C64",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2": "F8_E5M2",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
}


def constants(module: torch.fx.GraphModule) -> dict[str, torch.Tensor]:
    """The tensors that a graph and its subgraphs read from their modules, under the names that fxi gives them."""
    found = {}
    for prefix, part in module.named_modules():
        for node in part.graph.nodes if isinstance(part, torch.fx.GraphModule) else ():
            if node.op == "get_attr" and torch.is_tensor(value := operator.attrgetter(node.target)(part)):
                found[f"{prefix}.{node.target}".removeprefix(".")] = value
    return found


def write(path: Path, values: Mapping[str, Any]) -> list[str]:
    """Gives the names of the tensors that have no plain values to write. With no values, it writes no file."""
    # The compiler may be tracing, and would take these calls for the model's.
    with _disable_current_modes():
        plain = {name: _plain(value) for name, value in values.items()}
    tensors = {name: tensor for name, tensor in plain.items() if tensor is not None}
    if tensors:
        with tempfile.TemporaryDirectory(prefix=".fxi-", dir=path.parent) as root:
            staged = Path(root, path.name)
            _serialize(staged, tensors)
            staged.replace(path)
    return [name for name, value in values.items() if name not in tensors and torch.is_tensor(value)]


def _plain(value: Any) -> torch.Tensor | None:
    """A number becomes a tensor of rank 0."""
    if isinstance(value, int | float):
        return torch.tensor(value, dtype=torch.float64 if isinstance(value, float) else None, device="cpu")
    if type(value) not in (torch.Tensor, torch.nn.Parameter) or _dtype(value) is None:
        return None
    if value.is_meta or value.is_nested or value.layout != torch.strided:
        return None
    tensor: torch.Tensor = value.detach().cpu().resolve_conj().resolve_neg().contiguous()
    return tensor


def _dtype(tensor: torch.Tensor) -> str | None:
    return DTYPES.get(str(tensor.dtype).removeprefix("torch."))


def _serialize(path: Path, tensors: Mapping[str, torch.Tensor]) -> None:
    header, end = {}, 0
    for name, tensor in tensors.items():
        start, end = end, end + tensor.nbytes
        header[name] = {"dtype": _dtype(tensor), "shape": list(tensor.shape), "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for tensor in tensors.values():
            if tensor.nbytes:
                file.write((ctypes.c_char * tensor.nbytes).from_address(tensor.data_ptr()))
