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
    def forward(self, arg0_1: "f32[60, 48]", arg1_1: "f32[48]", arg2_1: "f32[3, 20, 48]", arg3_1: "f32[20, 48]", arg4_1: "f32[3, 20, 1]", arg5_1: "f32[3, 20, 1]", arg6_1: "f32[3, 20, 48]", arg7_1: "i64[20]", arg8_1: "i64[3, 20]", _shape_param_0, _shape_param_1, _shape_param_2, _shape_param_3):
        # No stacktrace found for following nodes
        view: "f32[3, 20, 48]" = torch.ops.aten.view.default(arg0_1, _shape_param_0);  arg0_1 = _shape_param_0 = None
        mul: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(view, arg1_1);  arg1_1 = None
        mul_1: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(mul, 48)
        sum_1: "f32[3, 20, 1]" = torch.ops.aten.sum.dim_IntList(mul, [2], True)
        add: "f32[3, 20, 48]" = torch.ops.aten.add.Tensor(arg2_1, arg3_1);  arg2_1 = arg3_1 = None
        sub: "f32[3, 20, 48]" = torch.ops.aten.sub.Tensor(add, arg4_1);  add = arg4_1 = None
        mul_2: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(sub, arg5_1);  sub = None
        mul_3: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(mul, mul_2);  mul = None
        sum_2: "f32[3, 20, 1]" = torch.ops.aten.sum.dim_IntList(mul_3, [2], True);  mul_3 = None
        mul_4: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(mul_2, sum_2);  sum_2 = None
        sub_1: "f32[3, 20, 48]" = torch.ops.aten.sub.Tensor(mul_1, sum_1);  mul_1 = sum_1 = None
        sub_2: "f32[3, 20, 48]" = torch.ops.aten.sub.Tensor(sub_1, mul_4);  sub_1 = mul_4 = None
        div: "f32[3, 20, 1]" = torch.ops.aten.div.Tensor(arg5_1, 48);  arg5_1 = None
        mul_5: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(div, sub_2);  div = sub_2 = None
        mul_6: "f32[3, 20, 48]" = torch.ops.aten.mul.Tensor(view, mul_2);  mul_2 = None
        sum_3: "f32[48]" = torch.ops.aten.sum.dim_IntList(mul_6, [0, 1]);  mul_6 = None
        sum_4: "f32[48]" = torch.ops.aten.sum.dim_IntList(view, [0, 1]);  view = None
        add_1: "f32[3, 20, 48]" = torch.ops.aten.add.Tensor(arg6_1, mul_5);  arg6_1 = mul_5 = None
        sum_5: "f32[1, 20, 48]" = torch.ops.aten.sum.dim_IntList(add_1, [0], True)
        view_1: "f32[20, 48]" = torch.ops.aten.view.default(sum_5, _shape_param_1);  sum_5 = _shape_param_1 = None
        ge: "b8[20]" = torch.ops.aten.ge.Scalar(arg7_1, 0)
        lt: "b8[20]" = torch.ops.aten.lt.Scalar(arg7_1, 64)
        bitwise_and: "b8[20]" = torch.ops.aten.bitwise_and.Tensor(ge, lt);  ge = lt = None
        ne: "b8[20]" = torch.ops.aten.ne.Scalar(arg7_1, -1)
        bitwise_and_1: "b8[20]" = torch.ops.aten.bitwise_and.Tensor(bitwise_and, ne);  bitwise_and = ne = None
        unsqueeze: "b8[20, 1]" = torch.ops.aten.unsqueeze.default(bitwise_and_1, -1);  bitwise_and_1 = None
        full: "f32[64, 48]" = torch.ops.aten.full.default(_shape_param_2, 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False);  _shape_param_2 = None
        _unsafe_masked_index_put_accumulate: "f32[64, 48]" = torch.ops.aten._unsafe_masked_index_put_accumulate.default(full, unsqueeze, [arg7_1], view_1);  full = unsqueeze = arg7_1 = view_1 = None
        ge_1: "b8[3, 20]" = torch.ops.aten.ge.Scalar(arg8_1, 0)
        lt_1: "b8[3, 20]" = torch.ops.aten.lt.Scalar(arg8_1, 200)
        bitwise_and_2: "b8[3, 20]" = torch.ops.aten.bitwise_and.Tensor(ge_1, lt_1);  ge_1 = lt_1 = None
        ne_1: "b8[3, 20]" = torch.ops.aten.ne.Scalar(arg8_1, -1)
        bitwise_and_3: "b8[3, 20]" = torch.ops.aten.bitwise_and.Tensor(bitwise_and_2, ne_1);  bitwise_and_2 = ne_1 = None
        unsqueeze_1: "b8[3, 20, 1]" = torch.ops.aten.unsqueeze.default(bitwise_and_3, -1);  bitwise_and_3 = None
        full_1: "f32[200, 48]" = torch.ops.aten.full.default(_shape_param_3, 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False);  _shape_param_3 = None
        _unsafe_masked_index_put_accumulate_1: "f32[200, 48]" = torch.ops.aten._unsafe_masked_index_put_accumulate.default(full_1, unsqueeze_1, [arg8_1], add_1);  full_1 = unsqueeze_1 = arg8_1 = add_1 = None
        return (sum_3, sum_4, _unsafe_masked_index_put_accumulate, _unsafe_masked_index_put_accumulate_1)


if __name__ == "__main__":
    run(Repro(), stored_points())
