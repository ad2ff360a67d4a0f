"""Saves the graphs that `torch.compile` compiles."""

import contextlib
import functools
import itertools
import json
import os
import re
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._command import find_command, run_json
from ._printing import readable


class CaptureWarning(UserWarning):
    """A graph could not be saved or did not pass, or nothing was compiled."""


@dataclass(frozen=True)
class SavedGraph:
    path: Path
    stamp: str
    """What its sidecar's `roundtrip` says: `ok`, or `failed: ` and the first reason."""


class Capture:
    """The graphs that have been saved in one folder. `capture` makes one."""

    def __init__(self, folder: Path, scopes: bool, relative_to: Path | None, source: Mapping[str, str]) -> None:
        self.folder = folder
        self.graphs: list[SavedGraph] = []
        self._scopes, self._relative_to, self._source = scopes, relative_to, source

    def save(self, module: Any) -> SavedGraph:
        """Writes a `GraphModule` as the next `full_graph_NNN.py`, with its sidecar checked and stamped."""
        from ._sidecar import sidecar

        text = readable(module, scopes=self._scopes)
        if self._relative_to is not None:
            text = re.sub(r"File: \S*/site-packages/", "File: ", text.replace(f"{self._relative_to}{os.sep}", ""))
        self.folder.mkdir(parents=True, exist_ok=True)
        # The files are judged as a corpus of one model, out of sight, and appear only when they are whole.
        with self._next_path() as path, tempfile.TemporaryDirectory(prefix=".fxi-", dir=self.folder) as root:
            staged = Path(root, "models", "suite", "mode", "model", path.name)
            staged.parent.mkdir(parents=True)
            staged.write_text(text, encoding="utf-8")
            staged_sidecar = staged.with_suffix(".meta.json")
            staged_sidecar.write_text(sidecar(module, path.name, self._source), encoding="utf-8")
            run_json("sweep", ["--stamp", "--", root])
            saved = SavedGraph(path, json.loads(staged_sidecar.read_text(encoding="utf-8"))["roundtrip"])
            staged_sidecar.replace(path.with_suffix(".meta.json"))
            staged.replace(path)
        self.graphs.append(saved)
        if saved.stamp != "ok":
            warnings.warn(f"{path}: {saved.stamp}", CaptureWarning, stacklevel=2)
        return saved

    def backend(self, module: Any, inputs: list[Any]) -> Callable[..., Any]:
        """A backend for `torch.compile` that saves what Inductor would lower, and then runs it with no compiler."""
        from torch._functorch.aot_autograd import make_boxed_func
        from torch._inductor.compile_fx import compile_fx, fake_tensor_prop
        from torch._inductor.fx_passes.post_grad import view_to_reshape

        def save(graph: Any, inputs: list[Any], **_: Any) -> Callable[..., Any]:
            view_to_reshape(graph)
            fake_tensor_prop(graph, inputs)
            graph.recompile()
            self._try_to_save(graph)
            return make_boxed_func(graph.forward)

        return compile_fx(module, inputs, inner_compile=save)

    def _try_to_save(self, module: Any) -> None:
        """Whatever goes wrong here must not stop the user's program."""
        try:
            self.save(module)
        except CaptureWarning:
            raise
        except Exception as error:
            warnings.warn(f"a graph was not saved in {self.folder}: {error!r}", CaptureWarning, stacklevel=2)

    @contextlib.contextmanager
    def _next_path(self) -> Iterator[Path]:
        """Holds the first free name against other threads and processes, such as the other ranks."""
        for number in itertools.count():
            path = self.folder / f"full_graph_{number:03}.py"
            claim = self.folder / f".{path.name}.claim"
            try:
                claim.touch(exist_ok=False)
            except FileExistsError:
                continue
            try:
                # A sidecar without its graph is somebody's file too.
                if not os.path.lexists(path) and not os.path.lexists(path.with_suffix(".meta.json")):
                    yield path
                    return
            finally:
                claim.unlink()


def _patch(config: Any, **settings: bool) -> Any:
    """Changes, for a block, those of the settings that this version of PyTorch has."""
    return config.patch({name: value for name, value in settings.items() if hasattr(config, name)})


@contextlib.contextmanager
def capture(
    folder: str | os.PathLike[str],
    *,
    scopes: bool = True,
    relative_to: str | os.PathLike[str] | None = None,
    source: Mapping[str, str] | None = None,
) -> Iterator[Capture]:
    """Saves each graph that Inductor is given within the block, forward and backward. No file is overwritten.

    So that everything is compiled afresh, it resets `torch.compile` and turns its caches of graphs off for the while.
    `scopes` notes each node's module. `relative_to` takes a folder, and that of the installed packages, out of the
    paths in comments. `source` goes into each sidecar.
    """
    import torch
    import torch._functorch.config
    import torch._inductor.compile_fx as inductor

    find_command()
    root = None if relative_to is None else Path(relative_to).absolute()
    captured = Capture(Path(folder).absolute(), scopes, root, source or {})
    passes, state = inductor._recursive_post_grad_passes, threading.local()

    @functools.wraps(passes)
    def save_first(module: Any, *arguments: Any, **keywords: Any) -> Any:
        # The passes call themselves for each subgraph, which is saved with its parent.
        is_nested, state.is_busy = getattr(state, "is_busy", False), True
        try:
            if not is_nested:
                captured._try_to_save(module)
            return passes(module, *arguments, **keywords)
        finally:
            state.is_busy = is_nested

    torch.compiler.reset()
    inductor._recursive_post_grad_passes = save_first
    try:
        # Settings hold for one thread, and autograd would compile a GPU's backward graph on another.
        with (
            _patch(torch._inductor.config, fx_graph_cache=False, fx_graph_remote_cache=False),
            _patch(
                torch._functorch.config,
                enable_autograd_cache=False,
                enable_remote_autograd_cache=False,
                force_non_lazy_backward_lowering=True,
            ),
        ):
            yield captured
    finally:
        inductor._recursive_post_grad_passes = passes
    if not captured.graphs:
        message = "no graph was captured: call a function that `torch.compile` has made, with its default backend"
        warnings.warn(message, CaptureWarning, stacklevel=3)
