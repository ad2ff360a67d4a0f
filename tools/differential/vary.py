"""Makes new calls from valid ones, by changing dtypes, layouts, shapes and literals. Many are then invalid."""

import dataclasses
from collections.abc import Callable
from random import Random
from typing import Any

import torch

from .calls import Call, Operand

DTYPES = (
    *(torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.complex64),
    *(torch.int64, torch.int32, torch.int8, torch.uint8, torch.bool),
)
FORMATS = (torch.contiguous_format, torch.preserve_format, torch.channels_last)


def laid_out(operand: Operand, shape: tuple[int, ...], fastest_first: list[int], gaps: list[int]) -> Operand:
    strides, step = [0] * len(shape), 1
    for axis, gap in zip(fastest_first, gaps, strict=True):
        strides[axis] = step * gap
        step = max(strides[axis] * max(shape[axis], 1), step)
    return dataclasses.replace(operand, shape=shape, strides=tuple(strides))


def other_layout(operand: Operand, rng: Random) -> Operand:
    rank = len(operand.shape)
    order, gaps = list(reversed(range(rank))), [1] * rank
    if rank in (4, 5) and rng.random() < 0.5:
        order = [1, *order[:-2], 0]
    elif rng.random() < 0.7:
        rng.shuffle(order)
    if rank and rng.random() < 0.4:
        gaps[rng.randrange(rank)] = rng.choice((0, 2))
    return laid_out(operand, operand.shape, order, gaps)


def other_shape(operand: Operand, rng: Random) -> Operand:
    shape = list(operand.shape)
    axis, choice = rng.randrange(len(shape) or 1), rng.random()
    if not shape or choice < 0.2:
        shape.insert(rng.choice((0, len(shape))), rng.choice((1, 2)))
    elif choice < 0.4:
        del shape[axis]
    elif choice < 0.45:
        shape = []
    else:
        shape[axis] = rng.choice((0, 1, 1, shape[axis] + 1, shape[axis] + 1, shape[axis] * 2, max(shape[axis] - 1, 0)))
    return laid_out(operand, tuple(shape), list(reversed(range(len(shape)))), [1] * len(shape))


def other_literal(value: Any, rng: Random) -> Any:
    match value:
        case bool():
            return not value
        case int():
            return rng.choice((0, 1, -1, -2, 2, 17, value + 1, value - 1))
        case float():
            return rng.choice((0.0, -1.5, 0.5, 2, True, 3.0))
        case str():
            return "bogus"
        case torch.dtype():
            return rng.choice(DTYPES)
        case torch.memory_format():
            return rng.choice(FORMATS)
        case list() if value and rng.random() < 0.6:
            index = rng.randrange(len(value))
            return [*value[:index], other_literal(value[index], rng), *value[index + 1 :]]
        case list():
            return rng.choice((value[:-1], value + value[-1:], []))
    return value


def change_one_operand(call: Call, change: Callable[[Operand], Operand], rng: Random) -> Call:
    position = iter(range(10**6))
    chosen = rng.randrange(str(call).count("cpu>") or 1)
    return call.map(lambda x: change(x) if isinstance(x, Operand) and next(position) == chosen else x)


def change_one_literal(call: Call, rng: Random) -> Call:
    values: dict[Any, Any] = {**dict(enumerate(call.args)), **call.keywords}
    if keys := [key for key, value in values.items() if not isinstance(value, Operand | None)]:
        key = rng.choice(keys)
        values[key] = other_literal(values[key], rng)
    return Call(call.overload, tuple(values[i] for i in range(len(call.args))), {k: values[k] for k in call.keywords})


def change_main_dtype(call: Call, rng: Random) -> Call:
    """Every operand that has the first one's dtype gets another, so that the call tends to stay valid."""
    dtypes: list[torch.dtype] = []

    def change(value: Any) -> Any:
        if not isinstance(value, Operand):
            return value
        if not dtypes:
            dtypes.extend((value.dtype, rng.choice(DTYPES)))
        return dataclasses.replace(value, dtype=dtypes[1]) if value.dtype == dtypes[0] else value

    return call.map(change)


def change_out_dtype(call: Call, rng: Random) -> Call:
    name = rng.choice([name for name, value in call.keywords.items() if isinstance(value, Operand)])
    changed = dataclasses.replace(call.keywords[name], dtype=rng.choice(DTYPES))
    return dataclasses.replace(call, keywords=call.keywords | {name: changed})


def vary(call: Call, rng: Random) -> Call:
    # Fake tensors check too little to judge a call that may be invalid.
    if call.is_fake():
        return call
    if any(isinstance(value, Operand) for value in call.keywords.values()) and rng.random() < 0.2:
        return change_out_dtype(call, rng)
    if rng.random() < 0.3:
        call = change_main_dtype(call, rng)
    choice = rng.random()
    if choice < 0.1:
        call = change_one_operand(call, lambda x: dataclasses.replace(x, dtype=rng.choice(DTYPES)), rng)
    elif choice < 0.35:
        call = change_one_operand(call, lambda x: other_shape(x, rng), rng)
    elif choice < 0.6:
        call = change_one_literal(call, rng)
    if rng.random() < 0.6:
        call = call.map(lambda x: other_layout(x, rng) if isinstance(x, Operand) and rng.random() < 0.7 else x)
    return call
