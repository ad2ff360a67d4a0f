"""Extra calls and known differences for src/ops/rules/tensor."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

KNOWN: dict[str, str] = {}


def programs() -> Iterator[Callable[[], Any]]:
    cpu, seed = torch.device("cpu"), torch.tensor(1)
    yield partial(prims.inductor_seed, cpu)
    for size in ([3], [2, 3], [2, 3, 4, 5]):
        yield partial(prims.inductor_seeds, size[0], cpu)
        yield partial(prims.inductor_lookup_seed, torch.arange(size[0]), 1)
        yield partial(prims.inductor_random, size, seed, "rand")
        yield partial(prims.inductor_randint, 0, 5, size, seed)
        yield partial(aten.lift_fresh_copy, torch.ones(size))
