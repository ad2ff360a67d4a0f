"""Extra calls for src/ops/rules/quantization."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, decomposed = torch.ops.aten, torch.ops.quantized_decomposed


def rounding() -> Iterator[Callable[[], Any]]:
    x, scale, zero = torch.ones(2, 3, 4), torch.ones(3), torch.zeros(3, dtype=torch.int32)
    yield partial(aten.fake_quantize_per_tensor_affine, x, 0.5, 0, -8, 7)
    yield partial(aten.fake_quantize_per_tensor_affine.tensor_qparams, x, scale[:1], zero[:1], -8, 7)
    yield partial(aten.fake_quantize_per_channel_affine, x, scale, zero, 1, -8, 7)
    yield partial(aten._fake_quantize_learnable_per_tensor_affine, x, scale[:1], zero[:1].float(), -8, 7)
    yield partial(aten._fake_quantize_learnable_per_channel_affine, x, scale, zero.float(), 1, -8, 7)
    yield partial(aten.fake_quantize_per_tensor_affine_cachemask_backward, x, x.bool())
    yield partial(aten.fake_quantize_per_channel_affine_cachemask_backward, x, x.bool())
    on, observed = torch.ones(1, dtype=torch.int64), (torch.zeros(1), torch.ones(1), torch.ones(1), zero[:1])
    for op in (aten.fused_moving_avg_obs_fake_quant, aten._fused_moving_avg_obs_fq_helper):
        yield partial(op, x, on, on, *observed, 0.01, -8, 7, 0)


def conversions() -> Iterator[Callable[[], Any]]:
    x, scale, zero, grid = torch.ones(4, 6), torch.ones(1), torch.zeros(1, dtype=torch.int64), (-8, 7, torch.int8)
    for name, input, result in (("quantize", x, ()), ("dequantize", x.char(), (torch.float32,))):
        per_tensor, per_channel, per_token, per_group = (
            getattr(decomposed, f"{name}_per_{unit}") for unit in ("tensor", "channel", "token", "channel_group")
        )
        yield partial(per_tensor.default, input, 0.5, 0, *grid)
        yield partial(per_tensor.tensor, input, scale, zero, *grid)
        yield partial(per_tensor.tensor2, input, scale, zero, zero - 8, zero + 7, torch.int8)
        yield partial(per_channel, input, scale.repeat(6), zero.repeat(6), 1, *grid)
        yield partial(per_token, input, scale.repeat(4, 1), zero.repeat(4, 1), *grid, *result)
        yield partial(per_group, input, scale.repeat(4, 2), zero.repeat(4, 2), *grid, 3, *result)
    for op in (decomposed.choose_qparams, decomposed.choose_qparams_symmetric):
        yield partial(op.tensor, x, -8, 7, 1e-5, torch.int8)
    for op in (decomposed.choose_qparams_per_token_asymmetric, decomposed._choose_qparams_per_token_asymmetric_impl):
        yield partial(op, x, torch.int8)
    yield partial(decomposed.convert_element_type.no_fuse, x, torch.float16)


def programs() -> Iterator[Callable[[], Any]]:
    yield from rounding()
    yield from conversions()
