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
    def forward(self, arg0_1: "f32[5, 24, 8, 8]", arg1_1: "f32[5, 24, 8, 8]", arg2_1: "f32[5, 24, 8, 8]", arg3_1: "f32[]", arg4_1: "f32[5, 24, 8, 8]", arg5_1: "f32[1, 24, 1, 1]", arg6_1: "f32[24]", arg7_1: "f32[24]"):
        # No stacktrace found for following nodes
        add: "f32[5, 24, 8, 8]" = torch.ops.aten.add.Tensor(arg0_1, arg1_1);  arg0_1 = arg1_1 = None
        le: "b8[5, 24, 8, 8]" = torch.ops.aten.le.Scalar(arg2_1, 0);  arg2_1 = None
        where: "f32[5, 24, 8, 8]" = torch.ops.aten.where.self(le, arg3_1, add);  le = arg3_1 = add = None
        sum_1: "f32[24]" = torch.ops.aten.sum.dim_IntList(where, [0, 2, 3])
        sub: "f32[5, 24, 8, 8]" = torch.ops.aten.sub.Tensor(arg4_1, arg5_1);  arg4_1 = arg5_1 = None
        mul: "f32[5, 24, 8, 8]" = torch.ops.aten.mul.Tensor(where, sub)
        sum_2: "f32[24]" = torch.ops.aten.sum.dim_IntList(mul, [0, 2, 3]);  mul = None
        mul_1: "f32[24]" = torch.ops.aten.mul.Tensor(sum_1, 0.003125)
        unsqueeze: "f32[1, 24]" = torch.ops.aten.unsqueeze.default(mul_1, 0);  mul_1 = None
        unsqueeze_1: "f32[1, 24, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze, 2);  unsqueeze = None
        unsqueeze_2: "f32[1, 24, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_1, 3);  unsqueeze_1 = None
        mul_2: "f32[24]" = torch.ops.aten.mul.Tensor(sum_2, 0.003125)
        mul_3: "f32[24]" = torch.ops.aten.mul.Tensor(arg6_1, arg6_1)
        mul_4: "f32[24]" = torch.ops.aten.mul.Tensor(mul_2, mul_3);  mul_2 = mul_3 = None
        unsqueeze_3: "f32[1, 24]" = torch.ops.aten.unsqueeze.default(mul_4, 0);  mul_4 = None
        unsqueeze_4: "f32[1, 24, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_3, 2);  unsqueeze_3 = None
        unsqueeze_5: "f32[1, 24, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_4, 3);  unsqueeze_4 = None
        mul_5: "f32[24]" = torch.ops.aten.mul.Tensor(arg6_1, arg7_1);  arg7_1 = None
        unsqueeze_6: "f32[1, 24]" = torch.ops.aten.unsqueeze.default(mul_5, 0);  mul_5 = None
        unsqueeze_7: "f32[1, 24, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_6, 2);  unsqueeze_6 = None
        unsqueeze_8: "f32[1, 24, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_7, 3);  unsqueeze_7 = None
        mul_6: "f32[5, 24, 8, 8]" = torch.ops.aten.mul.Tensor(sub, unsqueeze_5);  sub = unsqueeze_5 = None
        sub_1: "f32[5, 24, 8, 8]" = torch.ops.aten.sub.Tensor(where, mul_6);  mul_6 = None
        sub_2: "f32[5, 24, 8, 8]" = torch.ops.aten.sub.Tensor(sub_1, unsqueeze_2);  sub_1 = unsqueeze_2 = None
        mul_7: "f32[5, 24, 8, 8]" = torch.ops.aten.mul.Tensor(sub_2, unsqueeze_8);  sub_2 = unsqueeze_8 = None
        mul_8: "f32[24]" = torch.ops.aten.mul.Tensor(sum_2, arg6_1);  sum_2 = arg6_1 = None
        return (where, sum_1, mul_7, mul_8)


if __name__ == "__main__":
    run(Repro(), stored_points())
