"""Valid calls of the overloads that PyTorch's operator samples never reach."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims


def inductor_programs() -> Iterator[Callable[[], Any]]:
    cpu, seed = torch.device("cpu"), torch.tensor(1)
    yield partial(prims.inductor_seed, cpu)
    for size in ([3], [2, 3], [2, 3, 4, 5]):
        yield partial(prims.inductor_seeds, size[0], cpu)
        yield partial(prims.inductor_lookup_seed, torch.arange(size[0]), 1)
        yield partial(prims.inductor_random, size, seed, "rand")
        yield partial(prims.inductor_randint, 0, 5, size, seed)
        yield partial(prims.fma, torch.ones(size), torch.ones(size[-1:]), torch.ones(size))
        yield partial(aten.lift_fresh_copy, torch.ones(size))
    for shape, spatial in (((2, 3, 8, 7), 2), ((3, 8, 7), 2), ((1, 3, 6, 5, 7), 3), ((2, 1, 3, 7), 2)):
        window = [[value] * spatial for value in (3, 2, 1, 1)]
        yield partial(prims._low_memory_max_pool_with_offsets, torch.ones(shape), *window, spatial == 3)
        offsets = torch.zeros(shape, dtype=torch.int8)
        yield partial(prims._low_memory_max_pool_offsets_to_indices, offsets, window[0], [9] * spatial, *window[1:])


def grouped_programs() -> Iterator[Callable[[], Any]]:
    ones, offsets = partial(torch.ones, dtype=torch.bfloat16), torch.tensor([8, 16], dtype=torch.int32)
    yield partial(aten._grouped_mm, ones(16, 8), ones(2, 8, 24), offsets)
    yield partial(aten._grouped_mm, ones(8, 16), ones(16, 24), offsets)
    yield partial(aten._grouped_mm, ones(2, 8, 24), ones(24, 16), offsets)
    yield partial(aten._grouped_mm, ones(2, 16, 8), ones(2, 5, 8).mT)


def programs() -> Iterator[Callable[[], Any]]:
    yield from inductor_programs()
    yield from grouped_programs()
