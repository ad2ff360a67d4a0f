"""Checks a graph, and infers its types."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from ._command import FxiError, run, run_json
from ._printing import Printable, readable


class Exported(Protocol):
    """An `ExportedProgram`."""

    @property
    def graph_module(self) -> Printable: ...


Graph: TypeAlias = Printable | Exported | str | os.PathLike[str]
"""A `GraphModule`, an `ExportedProgram`, a dump's text, or a path. A string without a line break is a path."""

Config: TypeAlias = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Diagnostic:
    """One finding. The path is `-` unless the graph came from a file."""

    code: str
    severity: str
    message: str
    help: str
    path: str
    line: int
    column: int
    node: str | None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"


@dataclass(frozen=True)
class Report:
    """What a check found. It is true if there is no error."""

    diagnostics: tuple[Diagnostic, ...]
    graphs: int
    nodes: int
    unverified: int
    """The calls whose result was trusted and not inferred."""

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(finding for finding in self.diagnostics if finding.severity == "error")

    def __bool__(self) -> bool:
        return not self.errors

    def __str__(self) -> str:
        totals = f"nodes: {self.nodes}, errors: {len(self.errors)}, unverified: {self.unverified}"
        return "\n".join([*map(str, self.diagnostics), totals])


def check(graph: Graph, *, config: Config = None) -> Report:
    """Checks a graph, or every graph in a file or a folder. `config` names an `fxi.toml`."""
    return _report(run_json("check", *_invocation(graph, config))["files"])


def infer(graph: Graph, *, config: Config = None) -> Mapping[str, str | None]:
    """Each node's type as PyTorch annotates it, or `None` if nothing is known. A subgraph's names are `subgraph.node`.

    A line that has an error keeps its own annotation, so `check` a graph that is in doubt.
    """
    graphs = [found for file in run_json("infer", *_invocation(graph, config))["files"] for found in file["graphs"]]
    if len(graphs) != 1:
        raise FxiError(f"infer takes one graph, and this holds {len(graphs)}: pick one, as in 'run.log#3'")
    return _values(graphs[0], "")


def assert_valid(graph: Graph, *, strict: bool = False, config: Config = None) -> None:
    """Raises `AssertionError`, with the lines at fault, if the graph has an error.

    With `strict`, a warning or an unverified node fails too.
    """
    __tracebackhide__ = True
    arguments, text = _invocation(graph, config)
    report = _report(run_json("check", arguments, text)["files"])
    if not report or (strict and (report.diagnostics or report.unverified)):
        shown = run(["check", *arguments], text)
        raise AssertionError(f"the graph does not pass fxi's check\n\n{shown.stdout}{shown.stderr.splitlines()[0]}")


def _invocation(graph: Graph, config: Config) -> tuple[list[str], str]:
    """The command's last arguments, and its standard input."""
    flags = [] if config is None else [f"--config={os.fspath(config)}"]
    if isinstance(graph, str) and "\n" in graph:
        return [*flags, "-"], graph
    if isinstance(graph, str | os.PathLike):
        return [*flags, "--", os.fspath(graph)], ""
    module = graph if hasattr(graph, "print_readable") else getattr(graph, "graph_module", None)
    if module is None:
        raise TypeError(f"expected a GraphModule, an ExportedProgram, text or a path, not {type(graph).__name__}")
    return [*flags, "-"], readable(module)


def _report(files: list[Any]) -> Report:
    fields = ("code", "severity", "message", "help", "line", "column", "node")
    diagnostics = tuple(
        Diagnostic(path=file["path"], **{field: finding[field] for field in fields})
        for file in files
        for finding in file["diagnostics"]
    )
    return Report(diagnostics, *(sum(file[count] for file in files) for count in ("graphs", "nodes", "unverified")))


def _values(graph: Any, prefix: str) -> dict[str, str | None]:
    values = {prefix + name: value for name, value in graph["values"].items()}
    for name, subgraph in graph["subgraphs"].items():
        values |= _values(subgraph, f"{prefix}{name}.")
    return values
