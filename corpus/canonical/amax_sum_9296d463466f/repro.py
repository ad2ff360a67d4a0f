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
    def forward(self, arg0_1: "f32[12, 20, 20]", arg1_1: "b8[20, 20]", arg2_1: "f32[]", arg3_1: "i64[2]", _shape_param_0, _shape_param_1, _shape_param_2, _shape_param_3):
        # No stacktrace found for following nodes
        view: "f32[3, 4, 20, 20]" = torch.ops.aten.view.default(arg0_1, _shape_param_0);  arg0_1 = _shape_param_0 = None
        div: "f32[3, 4, 20, 20]" = torch.ops.aten.div.Tensor(view, 3.4641016151377544);  view = None
        where: "f32[3, 4, 20, 20]" = torch.ops.aten.where.self(arg1_1, arg2_1, div);  arg1_1 = arg2_1 = div = None
        amax: "f32[3, 4, 20, 1]" = torch.ops.aten.amax.default(where, [-1], True)
        sub: "f32[3, 4, 20, 20]" = torch.ops.aten.sub.Tensor(where, amax);  where = amax = None
        exp: "f32[3, 4, 20, 20]" = torch.ops.aten.exp.default(sub);  sub = None
        sum_1: "f32[3, 4, 20, 1]" = torch.ops.aten.sum.dim_IntList(exp, [-1], True)
        div_1: "f32[3, 4, 20, 20]" = torch.ops.aten.div.Tensor(exp, sum_1);  exp = sum_1 = None
        inductor_lookup_seed: "i64[]" = torch.ops.prims.inductor_lookup_seed.default(arg3_1, 1);  arg3_1 = None
        inductor_random: "f32[3, 4, 20, 20]" = torch.ops.prims.inductor_random.default(_shape_param_1, inductor_lookup_seed, 'rand');  _shape_param_1 = inductor_lookup_seed = None
        gt: "b8[3, 4, 20, 20]" = torch.ops.aten.gt.Scalar(inductor_random, 0.1);  inductor_random = None
        mul: "f32[3, 4, 20, 20]" = torch.ops.aten.mul.Tensor(gt, div_1)
        mul_1: "f32[3, 4, 20, 20]" = torch.ops.aten.mul.Tensor(mul, 1.1111111111111112);  mul = None
        expand: "f32[3, 4, 20, 20]" = torch.ops.aten.expand.default(mul_1, _shape_param_2);  mul_1 = _shape_param_2 = None
        view_1: "f32[12, 20, 20]" = torch.ops.aten.view.default(expand, _shape_param_3);  expand = _shape_param_3 = None
        permute: "f32[12, 20, 20]" = torch.ops.aten.permute.default(view_1, [0, 2, 1])
        return (div_1, gt, view_1, permute)


if __name__ == "__main__":
    run(Repro(), stored_points())
