"""Prints a `GraphModule` with all that fxi can use."""

import contextlib
import inspect
import re
from collections.abc import Iterator
from typing import Any, Protocol

STACK = "nn_module_stack"


class Printable(Protocol):
    """A `GraphModule`."""

    def print_readable(self, print_output: bool, include_stride: bool, include_device: bool) -> str: ...


def readable(module: Any, *, scopes: bool = False) -> str:
    """The text, with strides and devices, and with each node's module in a comment if PyTorch can print that."""
    scopes = scopes and "additional_meta" in inspect.signature(module.print_readable).parameters
    options = {"additional_meta": [STACK]} if scopes else {}
    with _innermost_modules(module) if scopes else contextlib.nullcontext():
        text = module.print_readable(print_output=False, include_stride=True, include_device=True, **options)
    # Its own name can be `<lambda>`, which is not Python.
    return re.sub(r"^class .*?\(", "class GraphModule(", text)


@contextlib.contextmanager
def _innermost_modules(module: Any) -> Iterator[None]:
    """For the while, each node's stack holds only its innermost module. A gradient's is that of its forward node."""
    nodes = [node for part in module.modules() if hasattr(part, "print_readable") for node in part.graph.nodes]
    originals = [node.meta for node in nodes]
    try:
        for node in nodes:
            stack = node.meta.get(STACK) or node.meta.get(f"fwd_{STACK}")
            node.meta = {key: value for key, value in node.meta.items() if key != STACK}
            if stack:
                path, kind = list(stack.values())[-1]
                node.meta[STACK] = {"module": (path, getattr(kind, "__name__", str(kind)).rpartition(".")[2])}
        yield
    finally:
        for node, meta in zip(nodes, originals, strict=True):
            node.meta = meta
