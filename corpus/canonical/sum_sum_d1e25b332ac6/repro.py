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
    def forward(self, arg0_1: "f32[5, 40]", arg1_1: "b8[5, 40, 4, 4]", arg2_1: "f32[5, 40, 4, 4]", arg3_1: "f32[1, 40, 1, 1]", arg4_1: "f32[40]", arg5_1: "f32[40]", _shape_param_0):
        # No stacktrace found for following nodes
        unsqueeze: "f32[5, 40, 1]" = torch.ops.aten.unsqueeze.default(arg0_1, 2);  arg0_1 = None
        unsqueeze_1: "f32[5, 40, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze, 3);  unsqueeze = None
        expand: "f32[5, 40, 4, 4]" = torch.ops.aten.expand.default(unsqueeze_1, _shape_param_0);  unsqueeze_1 = _shape_param_0 = None
        div: "f32[5, 40, 4, 4]" = torch.ops.aten.div.Scalar(expand, 16);  expand = None
        full: "f32[]" = torch.ops.aten.full.default([], 0.0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        where: "f32[5, 40, 4, 4]" = torch.ops.aten.where.self(arg1_1, full, div);  arg1_1 = div = None
        sum_1: "f32[40]" = torch.ops.aten.sum.dim_IntList(where, [0, 2, 3])
        sub: "f32[5, 40, 4, 4]" = torch.ops.aten.sub.Tensor(arg2_1, arg3_1);  arg2_1 = arg3_1 = None
        mul: "f32[5, 40, 4, 4]" = torch.ops.aten.mul.Tensor(where, sub)
        sum_2: "f32[40]" = torch.ops.aten.sum.dim_IntList(mul, [0, 2, 3]);  mul = None
        mul_1: "f32[40]" = torch.ops.aten.mul.Tensor(sum_1, 0.0125)
        unsqueeze_2: "f32[1, 40]" = torch.ops.aten.unsqueeze.default(mul_1, 0);  mul_1 = None
        unsqueeze_3: "f32[1, 40, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_2, 2);  unsqueeze_2 = None
        unsqueeze_4: "f32[1, 40, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_3, 3);  unsqueeze_3 = None
        mul_2: "f32[40]" = torch.ops.aten.mul.Tensor(sum_2, 0.0125)
        mul_3: "f32[40]" = torch.ops.aten.mul.Tensor(arg4_1, arg4_1)
        mul_4: "f32[40]" = torch.ops.aten.mul.Tensor(mul_2, mul_3);  mul_2 = mul_3 = None
        unsqueeze_5: "f32[1, 40]" = torch.ops.aten.unsqueeze.default(mul_4, 0);  mul_4 = None
        unsqueeze_6: "f32[1, 40, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_5, 2);  unsqueeze_5 = None
        unsqueeze_7: "f32[1, 40, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_6, 3);  unsqueeze_6 = None
        mul_5: "f32[40]" = torch.ops.aten.mul.Tensor(arg4_1, arg5_1);  arg5_1 = None
        unsqueeze_8: "f32[1, 40]" = torch.ops.aten.unsqueeze.default(mul_5, 0);  mul_5 = None
        unsqueeze_9: "f32[1, 40, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_8, 2);  unsqueeze_8 = None
        unsqueeze_10: "f32[1, 40, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_9, 3);  unsqueeze_9 = None
        mul_6: "f32[5, 40, 4, 4]" = torch.ops.aten.mul.Tensor(sub, unsqueeze_7);  sub = unsqueeze_7 = None
        sub_1: "f32[5, 40, 4, 4]" = torch.ops.aten.sub.Tensor(where, mul_6);  mul_6 = None
        sub_2: "f32[5, 40, 4, 4]" = torch.ops.aten.sub.Tensor(sub_1, unsqueeze_4);  sub_1 = unsqueeze_4 = None
        mul_7: "f32[5, 40, 4, 4]" = torch.ops.aten.mul.Tensor(sub_2, unsqueeze_10);  sub_2 = unsqueeze_10 = None
        mul_8: "f32[40]" = torch.ops.aten.mul.Tensor(sum_2, arg4_1);  sum_2 = arg4_1 = None
        return (full, where, sum_1, mul_7, mul_8)


if __name__ == "__main__":
    run(Repro(), stored_points())
