"""Overhears the graphs that `torch.compile` can log, so that `fxi verify` needs no log of the user's."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch._inductor.compile_fx

from ._tensors import constants

ARTIFACTS = ("graph_code", "aot_joint_graph", "aot_graphs", "post_grad_graphs")

Finished = Callable[[str, dict[str, torch.Tensor]], None]
"""Takes the log of a compilation, and its graphs' constants by the graph's number and their names: `3/name`."""


class _Listener:
    def __init__(self, finished: Finished) -> None:
        self._finished = finished
        self._format = torch._logging._internal.TorchLogsFormatter().format
        self._messages: list[str] = []
        self._constants: dict[str, torch.Tensor] = {}
        self._graphs = 0
        self.failures: list[Exception] = []

    def hear(self, record: logging.LogRecord) -> None:
        self._messages.append(self._format(record) + "\n")
        if "TRACED GRAPH" in self._messages[-1]:
            self._graphs += 1
            for module in _printed_modules(record):
                self._constants |= {f"{self._graphs}/{name}": value for name, value in constants(module).items()}

    def finish(self, *_: Any) -> None:
        text, values, graphs = "".join(self._messages), self._constants, self._graphs
        self._messages, self._constants, self._graphs = [], {}, 0
        try:
            if graphs:
                self._finished(text, values)
        except Exception as failure:
            # Raised within Dynamo's callback, it would keep all later callbacks from running.
            self.failures.append(failure)


def _printed_modules(record: logging.LogRecord) -> Iterator[torch.fx.GraphModule]:
    """PyTorch logs a graph as a lazy string, whose function holds the module."""
    for argument in record.args or ():
        for cell in getattr(getattr(argument, "func", None), "__closure__", None) or ():
            if isinstance(cell.cell_contents, torch.fx.GraphModule):
                yield cell.cell_contents


@contextlib.contextmanager
def _tapped(logger: logging.Logger, listener: _Listener) -> Iterator[None]:
    """The user's handlers get what they would have got, and no more."""
    level, least = logger.level, logger.getEffectiveLevel()

    def tap(record: logging.LogRecord) -> bool:
        listener.hear(record)
        return record.levelno >= least

    logger.addFilter(tap)
    logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.removeFilter(tap)


@contextlib.contextmanager
def overheard(finished: Finished) -> Iterator[None]:
    """Calls `finished` as each compilation within the block ends. What that raises is raised when the block ends."""
    listener, callbacks = _Listener(finished), torch._dynamo.callback_handler
    with contextlib.ExitStack() as stack:
        for name in torch._logging._internal.log_registry.get_artifact_log_qnames():
            if name.rpartition(".__")[2] in ARTIFACTS:
                stack.enter_context(_tapped(logging.getLogger(name), listener))
        callbacks.register_end_callback(listener.finish)
        try:
            yield
        finally:
            # `torch.compiler.reset` drops every callback.
            with contextlib.suppress(ValueError):
                callbacks.remove_end_callback(listener.finish)
    listener.finish()
    if listener.failures:
        raise listener.failures[0]
