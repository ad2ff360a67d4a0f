"""Runs `Repro` on generated inputs: `python repro.py [DEVICE]`. A device, if given, replaces every other."""

import json
import math
import pathlib
import sys
from typing import Any

import torch
import torch._inductor.inductor_prims
from torch.utils._dtype_abbrs import dtype_abbrs

inf, nan = math.inf, math.nan
DEVICE = sys.argv[1] if __name__ == "__main__" and len(sys.argv) > 1 else None


def device(type: str, index: int | None = None) -> torch.device:
    return torch.device(DEVICE) if DEVICE else torch.device(type, index)


def stored_points() -> Any:
    return json.loads(pathlib.Path(__file__).with_name("shapes.json").read_text())["points"]


def fill(count: int, dtype: torch.dtype, shape: list[int], generator: list[Any]) -> torch.Tensor:
    match generator:
        case ["const", value]:
            return torch.full([count], value)
        case ["index" | "randint", low, high]:
            return torch.randint(low, high, [count])
        case ["perm", length]:
            return torch.randperm(length).repeat(count // length + 1)[:count]
        case ["offsets", high]:
            return torch.linspace(0, high, count)
    if dtype.is_floating_point or dtype.is_complex:
        return torch.randn(count, dtype=dtype if dtype.is_complex else torch.float32)
    return torch.randint(2 if dtype == torch.bool else max([*shape, 1] if shape else [100]), [count])


def make_inputs(shape_config: dict[str, Any] | None = None) -> list[Any]:
    """The inputs of a point of `shapes.json`, or else those of its first."""
    return _default_make_inputs() if shape_config is None else inputs_at(shape_config)


def _default_make_inputs() -> list[Any]:
    return inputs_at(stored_points()[0])


def inputs_at(point: dict[str, Any]) -> list[Any]:
    dtypes = {name: dtype for dtype, name in dtype_abbrs.items()}
    inputs, buffers = [], dict[int, torch.Tensor]()
    for shape, detail, *rest in point["inputs"]:
        if isinstance(shape, str):
            inputs.append(detail)
            continue
        dtype, options = dtypes.get(detail) or getattr(torch, detail), rest[0] if rest else {}
        strides, offset = options.get("st") or torch.empty(shape, device="meta").stride(), options.get("off", 0)
        count = 0 if 0 in shape else offset + 1 + sum((n - 1) * step for n, step in zip(shape, strides, strict=True))
        group = options.get("alias", -1 - len(inputs))
        if group not in buffers:
            count = point["alias_group_nbytes"][group] // dtype.itemsize if group >= 0 else count
            values = fill(count, dtype, shape, options.get("gen", []))
            buffers[group] = values.to(device(options.get("dev", "cuda")), dtype)
        inputs.append(buffers[group].view(dtype).as_strided(shape, strides, offset))
    return inputs


def run(module: torch.nn.Module, points: list[dict[str, Any]]) -> None:
    torch.manual_seed(0)
    for point in points:
        results = module(*make_inputs(point))
        for result in results if isinstance(results, tuple) else [results]:
            print(f"{dtype_abbrs[result.dtype]}{list(result.shape)}" if isinstance(result, torch.Tensor) else result)


_repro_version = 3


class Repro(torch.nn.Module):
    def forward(self, arg0_1: "f32[5, 16, 32, 32]", arg1_1: "f32[16]", arg2_1: "f32[16]", arg3_1: "f32[16]", arg4_1: "f32[16]", _shape_param_0, _shape_param_1):
        # No stacktrace found for following nodes
        var_mean = torch.ops.aten.var_mean.correction(arg0_1, [0, 2, 3], correction = 0, keepdim = True)
        getitem: "f32[1, 16, 1, 1]" = var_mean[0]
        getitem_1: "f32[1, 16, 1, 1]" = var_mean[1];  var_mean = None
        add: "f32[1, 16, 1, 1]" = torch.ops.aten.add.Tensor(getitem, 1e-05)
        rsqrt: "f32[1, 16, 1, 1]" = torch.ops.aten.rsqrt.default(add);  add = None
        sub: "f32[5, 16, 32, 32]" = torch.ops.aten.sub.Tensor(arg0_1, getitem_1);  arg0_1 = None
        mul: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(sub, rsqrt);  sub = None
        squeeze: "f32[16]" = torch.ops.aten.squeeze.dims(getitem_1, [0, 2, 3])
        mul_1: "f32[16]" = torch.ops.aten.mul.Tensor(squeeze, 0.1);  squeeze = None
        mul_2: "f32[16]" = torch.ops.aten.mul.Tensor(arg1_1, 0.9)
        add_1: "f32[16]" = torch.ops.aten.add.Tensor(mul_1, mul_2);  mul_1 = mul_2 = None
        squeeze_1: "f32[16]" = torch.ops.aten.squeeze.dims(getitem, [0, 2, 3]);  getitem = None
        mul_3: "f32[16]" = torch.ops.aten.mul.Tensor(squeeze_1, 1.0001953506544248);  squeeze_1 = None
        mul_4: "f32[16]" = torch.ops.aten.mul.Tensor(mul_3, 0.1);  mul_3 = None
        mul_5: "f32[16]" = torch.ops.aten.mul.Tensor(arg2_1, 0.9)
        add_2: "f32[16]" = torch.ops.aten.add.Tensor(mul_4, mul_5);  mul_4 = mul_5 = None
        unsqueeze: "f32[16, 1]" = torch.ops.aten.unsqueeze.default(arg3_1, -1);  arg3_1 = None
        unsqueeze_1: "f32[16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze, -1);  unsqueeze = None
        mul_6: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(mul, unsqueeze_1);  mul = unsqueeze_1 = None
        unsqueeze_2: "f32[16, 1]" = torch.ops.aten.unsqueeze.default(arg4_1, -1);  arg4_1 = None
        unsqueeze_3: "f32[16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_2, -1);  unsqueeze_2 = None
        add_3: "f32[5, 16, 32, 32]" = torch.ops.aten.add.Tensor(mul_6, unsqueeze_3);  mul_6 = unsqueeze_3 = None
        relu: "f32[5, 16, 32, 32]" = torch.ops.aten.relu.default(add_3);  add_3 = None
        _low_memory_max_pool_with_offsets = torch.ops.prims._low_memory_max_pool_with_offsets.default(relu, _shape_param_0, _shape_param_1, [1, 1], [1, 1], False);  relu = _shape_param_0 = _shape_param_1 = None
        getitem_2: "f32[5, 16, 16, 16]" = _low_memory_max_pool_with_offsets[0]
        getitem_3: "i8[5, 16, 16, 16]" = _low_memory_max_pool_with_offsets[1];  _low_memory_max_pool_with_offsets = None
        copy_: "f32[16]" = torch.ops.aten.copy_.default(arg1_1, add_1);  arg1_1 = add_1 = None
        copy__1: "f32[16]" = torch.ops.aten.copy_.default(arg2_1, add_2);  arg2_1 = add_2 = None
        return (getitem_1, rsqrt, getitem_2, getitem_3, copy_, copy__1)


if __name__ == "__main__":
    run(Repro(), stored_points())
