"""Extra calls and known differences for src/ops/rules/nn."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

KNOWN: dict[str, str] = {}


def programs() -> Iterator[Callable[[], Any]]:
    for shape, spatial in (((2, 3, 8, 7), 2), ((3, 8, 7), 2), ((1, 3, 6, 5, 7), 3), ((2, 1, 3, 7), 2)):
        window = [[value] * spatial for value in (3, 2, 1, 1)]
        yield partial(prims._low_memory_max_pool_with_offsets, torch.ones(shape), *window, spatial == 3)
        offsets = torch.zeros(shape, dtype=torch.int8)
        yield partial(prims._low_memory_max_pool_offsets_to_indices, offsets, window[0], [9] * spatial, *window[1:])
