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
    def forward(self, arg0_1: "f32[5, 16, 16, 16]", arg1_1: "f32[5, 16, 16, 16]", arg2_1: "i8[5, 16, 16, 16]", arg3_1: "f32[5, 16, 32, 32]", arg4_1: "f32[1, 16, 1, 1]", arg5_1: "f32[1, 16, 1, 1]", arg6_1: "f32[16]", arg7_1: "f32[16]", arg8_1: "f32[]", _shape_param_0, _shape_param_1, _shape_param_2, _shape_param_3, _shape_param_4, _shape_param_5, _shape_param_6):
        # No stacktrace found for following nodes
        add: "f32[5, 16, 16, 16]" = torch.ops.aten.add.Tensor(arg0_1, arg1_1);  arg0_1 = arg1_1 = None
        full: "f32[80, 1024]" = torch.ops.aten.full.default(_shape_param_0, 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False);  _shape_param_0 = None
        clone: "f32[5, 16, 16, 16]" = torch.ops.aten.clone.default(add, memory_format = torch.contiguous_format);  add = None
        view: "f32[80, 256]" = torch.ops.aten.view.default(clone, _shape_param_1);  clone = _shape_param_1 = None
        _low_memory_max_pool_offsets_to_indices: "i64[5, 16, 16, 16]" = torch.ops.prims._low_memory_max_pool_offsets_to_indices.default(arg2_1, _shape_param_2, _shape_param_3, _shape_param_4, [1, 1], [1, 1]);  arg2_1 = _shape_param_2 = _shape_param_3 = _shape_param_4 = None
        clone_1: "i64[5, 16, 16, 16]" = torch.ops.aten.clone.default(_low_memory_max_pool_offsets_to_indices, memory_format = torch.contiguous_format);  _low_memory_max_pool_offsets_to_indices = None
        view_1: "i64[80, 256]" = torch.ops.aten.view.default(clone_1, _shape_param_5);  clone_1 = _shape_param_5 = None
        scatter_add: "f32[80, 1024]" = torch.ops.aten.scatter_add.default(full, 1, view_1, view);  full = view_1 = view = None
        view_2: "f32[5, 16, 32, 32]" = torch.ops.aten.view.default(scatter_add, _shape_param_6);  scatter_add = _shape_param_6 = None
        clone_2: "f32[5, 16, 32, 32]" = torch.ops.aten.clone.default(view_2, memory_format = torch.channels_last);  view_2 = None
        sub: "f32[5, 16, 32, 32]" = torch.ops.aten.sub.Tensor(arg3_1, arg4_1)
        mul: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(sub, arg5_1);  sub = None
        unsqueeze: "f32[16, 1]" = torch.ops.aten.unsqueeze.default(arg6_1, -1)
        unsqueeze_1: "f32[16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze, -1);  unsqueeze = None
        mul_1: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(mul, unsqueeze_1);  mul = unsqueeze_1 = None
        unsqueeze_2: "f32[16, 1]" = torch.ops.aten.unsqueeze.default(arg7_1, -1);  arg7_1 = None
        unsqueeze_3: "f32[16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_2, -1);  unsqueeze_2 = None
        add_1: "f32[5, 16, 32, 32]" = torch.ops.aten.add.Tensor(mul_1, unsqueeze_3);  mul_1 = unsqueeze_3 = None
        relu: "f32[5, 16, 32, 32]" = torch.ops.aten.relu.default(add_1);  add_1 = None
        le: "b8[5, 16, 32, 32]" = torch.ops.aten.le.Scalar(relu, 0);  relu = None
        where: "f32[5, 16, 32, 32]" = torch.ops.aten.where.self(le, arg8_1, clone_2);  le = arg8_1 = clone_2 = None
        squeeze: "f32[16]" = torch.ops.aten.squeeze.dims(arg4_1, [0, 2, 3]);  arg4_1 = None
        unsqueeze_4: "f32[1, 16]" = torch.ops.aten.unsqueeze.default(squeeze, 0);  squeeze = None
        unsqueeze_5: "f32[1, 16, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_4, 2);  unsqueeze_4 = None
        unsqueeze_6: "f32[1, 16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_5, 3);  unsqueeze_5 = None
        sum_1: "f32[16]" = torch.ops.aten.sum.dim_IntList(where, [0, 2, 3])
        sub_1: "f32[5, 16, 32, 32]" = torch.ops.aten.sub.Tensor(arg3_1, unsqueeze_6);  arg3_1 = unsqueeze_6 = None
        mul_2: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(where, sub_1)
        sum_2: "f32[16]" = torch.ops.aten.sum.dim_IntList(mul_2, [0, 2, 3]);  mul_2 = None
        mul_3: "f32[16]" = torch.ops.aten.mul.Tensor(sum_1, 0.0001953125)
        unsqueeze_7: "f32[1, 16]" = torch.ops.aten.unsqueeze.default(mul_3, 0);  mul_3 = None
        unsqueeze_8: "f32[1, 16, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_7, 2);  unsqueeze_7 = None
        unsqueeze_9: "f32[1, 16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_8, 3);  unsqueeze_8 = None
        mul_4: "f32[16]" = torch.ops.aten.mul.Tensor(sum_2, 0.0001953125)
        squeeze_1: "f32[16]" = torch.ops.aten.squeeze.dims(arg5_1, [0, 2, 3]);  arg5_1 = None
        mul_5: "f32[16]" = torch.ops.aten.mul.Tensor(squeeze_1, squeeze_1)
        mul_6: "f32[16]" = torch.ops.aten.mul.Tensor(mul_4, mul_5);  mul_4 = mul_5 = None
        unsqueeze_10: "f32[1, 16]" = torch.ops.aten.unsqueeze.default(mul_6, 0);  mul_6 = None
        unsqueeze_11: "f32[1, 16, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_10, 2);  unsqueeze_10 = None
        unsqueeze_12: "f32[1, 16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_11, 3);  unsqueeze_11 = None
        mul_7: "f32[16]" = torch.ops.aten.mul.Tensor(squeeze_1, arg6_1);  arg6_1 = None
        unsqueeze_13: "f32[1, 16]" = torch.ops.aten.unsqueeze.default(mul_7, 0);  mul_7 = None
        unsqueeze_14: "f32[1, 16, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_13, 2);  unsqueeze_13 = None
        unsqueeze_15: "f32[1, 16, 1, 1]" = torch.ops.aten.unsqueeze.default(unsqueeze_14, 3);  unsqueeze_14 = None
        mul_8: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(sub_1, unsqueeze_12);  sub_1 = unsqueeze_12 = None
        sub_2: "f32[5, 16, 32, 32]" = torch.ops.aten.sub.Tensor(where, mul_8);  where = mul_8 = None
        sub_3: "f32[5, 16, 32, 32]" = torch.ops.aten.sub.Tensor(sub_2, unsqueeze_9);  sub_2 = unsqueeze_9 = None
        mul_9: "f32[5, 16, 32, 32]" = torch.ops.aten.mul.Tensor(sub_3, unsqueeze_15);  sub_3 = unsqueeze_15 = None
        mul_10: "f32[16]" = torch.ops.aten.mul.Tensor(sum_2, squeeze_1);  sum_2 = squeeze_1 = None
        return (sum_1, mul_9, mul_10)


if __name__ == "__main__":
    run(Repro(), stored_points())
