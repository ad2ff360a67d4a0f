"""Extra calls and known differences for src/ops/rules/linalg."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

KNOWN: dict[str, str] = {}


def programs() -> Iterator[Callable[[], Any]]:
    ones, offsets = partial(torch.ones, dtype=torch.bfloat16), torch.tensor([8, 16], dtype=torch.int32)
    yield partial(aten._grouped_mm, ones(16, 8), ones(2, 8, 24), offsets)
    yield partial(aten._grouped_mm, ones(8, 16), ones(16, 24), offsets)
    yield partial(aten._grouped_mm, ones(2, 8, 24), ones(24, 16), offsets)
    yield partial(aten._grouped_mm, ones(2, 16, 8), ones(2, 5, 8).mT)
