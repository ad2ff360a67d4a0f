"""Holds a graph after a pass to the graph before it."""

import copy
import operator
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ._checks import Config, Graph
from ._command import FxiError, run
from ._printing import readable


def assert_equivalent(
    before: Graph,
    after: Graph,
    *,
    example_inputs: Sequence[Any] | None = None,
    ignore: Iterable[str] = (),
    tol: float | None = None,
    seed: int | None = None,
    config: Config = None,
) -> None:
    """Raises `AssertionError` unless the two are proved or tested to compute the same, with no edge.

    Modules and exported programs are compared with their real weights and constants. `example_inputs` gives the types
    of a graph that has none. `ignore` names kinds of edge, such as `"layout"`, and `tol` accepts more than rounding.
    """
    __tracebackhide__ = True
    if before is after and not isinstance(before, str | os.PathLike):
        raise ValueError("both are one object: a pass that works in place needs `copy.deepcopy` of the graph before it")
    kinds = [ignore] if isinstance(ignore, str) else ignore
    options = {"tol": tol, "seed": seed, "config": config and os.fspath(config), "ignore": ",".join(kinds) or None}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    with tempfile.TemporaryDirectory(prefix="fxi-") as folder:
        sides = {"before": before, "after": after}
        paths = [_saved(graph, Path(folder, f"{name}.py"), example_inputs) for name, graph in sides.items()]
        done = run(["equiv", *flags, "--", *paths])
    lines = (done.stdout + done.stderr).replace(folder + os.sep, "").splitlines()
    report = "\n".join(line for line in lines if not line.startswith("To repeat it:"))
    if done.returncode == 1 or "\nUnknown: " in f"\n{report}":
        raise AssertionError(f"the graphs are not shown to be equivalent\n\n{report}")
    if done.returncode:
        raise FxiError(report)


def _saved(graph: Any, path: Path, example_inputs: Sequence[Any] | None) -> str:
    """The path of a file that holds the graph, with its values beside it."""
    if isinstance(graph, str) and "\n" in graph:
        path.write_text(graph, encoding="utf-8")
        return str(path)
    if isinstance(graph, str | os.PathLike):
        return os.fspath(graph)
    module = graph if hasattr(graph, "print_readable") else getattr(graph, "graph_module", None)
    if module is None:
        raise TypeError(f"expected a GraphModule, an ExportedProgram, text or a path, not {type(graph).__name__}")
    from . import _tensors

    if module is not graph:
        # Its own graph returns what it writes to buffers, and takes its weights under names that a pass may change.
        module = graph.module()
    path.write_text(readable(_typed(module, example_inputs)), encoding="utf-8")
    constants = _tensors.constants(module)
    # A tensor that has no values stands for any, but one whose values cannot be written may differ unseen.
    for name in _tensors.write(path.with_suffix(".constants.safetensors"), constants):
        if not constants[name].is_meta and type(constants[name]).__name__ != "FakeTensor":
            raise FxiError(f"the values of `{name}` cannot be compared, since it is no plain tensor")
    return str(path)


def _typed(module: Any, example_inputs: Sequence[Any] | None) -> Any:
    """A copy whose inputs and attributes have types, which a pass may have left out."""
    import torch

    typed = copy.copy(module)
    typed.graph = copy.deepcopy(module.graph)
    examples = iter(example_inputs or ())
    for node in typed.graph.nodes:
        if node.op == "get_attr" and torch.is_tensor(weight := operator.attrgetter(node.target)(module)):
            node.meta = node.meta | {"val": weight}
        if node.op == "placeholder" and (example := next(examples, None)) is not None:
            node.meta = node.meta | {"val": example}
    return typed
