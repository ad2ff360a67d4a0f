"""Extra calls and known differences for src/ops/rules/elementwise."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

KNOWN: dict[str, str] = {}


def programs() -> Iterator[Callable[[], Any]]:
    yield partial(aten.float_power_.Scalar, torch.ones(2, 3).double(), 2)
    yield partial(aten.float_power_.Tensor, torch.ones(2, 3).double(), torch.ones(3).double())
    for size in ([3], [2, 3], [2, 3, 4, 5]):
        yield partial(prims.fma, torch.ones(size), torch.ones(size[-1:]), torch.ones(size))
