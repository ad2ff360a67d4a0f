"""For each group of rules: calls that PyTorch's operator samples never make, and differences that are meant.

A known difference is a pattern for `call -> fxi's answer`, with its reason. Nearly all are calls that PyTorch lets
through although they make no sense, or whose result depends on the machine.
"""

from collections.abc import Callable, Iterator
from typing import Any

from . import elementwise, forms, linalg, nn, quantization, tensor

KNOWN_DIFFERENCES = elementwise.KNOWN | forms.KNOWN | linalg.KNOWN | nn.KNOWN | tensor.KNOWN


def programs() -> Iterator[Callable[[], Any]]:
    for group in (elementwise, linalg, nn, quantization, tensor):
        yield from group.programs()
