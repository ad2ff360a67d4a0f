"""Runs `Before` and `After` on inputs on which they differ: `python repro.py [DEVICE]`. It fails while they do."""

import math
import sys
from typing import Any

import torch
import torch._inductor.inductor_prims

inf, nan = math.inf, math.nan
DEVICE = sys.argv[1] if __name__ == "__main__" and len(sys.argv) > 1 else "cpu"


def device(type: str, index: int | None = None) -> torch.device:
    return torch.device(DEVICE)


def tensor(values: list[Any], dtype: torch.dtype, shape: list[int]) -> torch.Tensor:
    return torch.tensor(values, dtype=dtype, device=DEVICE).reshape(shape)


def outcome(module: torch.nn.Module, inputs: list[Any]) -> Any:
    torch.manual_seed(0)
    try:
        return module(*(value.clone() if isinstance(value, torch.Tensor) else value for value in inputs))
    except (RuntimeError, IndexError) as error:
        return error


def compare(before: torch.nn.Module, after: torch.nn.Module, inputs: list[Any]) -> None:
    expected, actual = outcome(before, inputs), outcome(after, inputs)
    print(f"inputs: {inputs}\nbefore: {expected!r}\nafter:  {actual!r}")
    raised = [isinstance(side, Exception) for side in (expected, actual)]
    assert raised[0] == raised[1], "only one side raises"
    if not any(raised):
        # An absolute tolerance would hide a difference between small values.
        torch.testing.assert_close(actual, expected, rtol=1e-6, atol=0, equal_nan=True)
        for ours, theirs in zip(expected, actual, strict=True):
            if isinstance(ours, torch.Tensor) and ours.is_floating_point():
                assert (ours.signbit() == theirs.signbit())[ours == 0].all(), "a zero has the other sign"
