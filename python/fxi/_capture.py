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
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._command import find_command, run, run_json
from ._printing import readable

CONSTANTS, INPUTS, SIDECAR = ".constants.safetensors", ".inputs.safetensors", ".meta.json"

Boxed = Callable[[list[Any]], Any]
"""A compiled graph, which takes its inputs as one list."""


class CaptureWarning(UserWarning):
    """A graph could not be saved or did not pass, a compilation was not verified, or nothing was compiled."""


@dataclass(frozen=True)
class SavedGraph:
    path: Path
    stamp: str
    """What its sidecar's `roundtrip` says: `ok`, or `failed: ` and the first reason."""


@dataclass(frozen=True)
class Verification:
    """What `fxi verify` said of one compilation."""

    verdict: str
    """`passed`, `failed` or `unknown`, for the exit statuses 0, 1 and 2."""
    report: str
    log: Path | None
    """The graphs of each stage, which are kept unless it passed."""


class Capture:
    """The graphs that have been saved in one folder. `capture` makes one."""

    def __init__(
        self, folder: Path, scopes: bool, relative_to: Path | None, source: Mapping[str, str], inputs: bool = False
    ) -> None:
        self.folder = folder
        self.graphs: list[SavedGraph] = []
        self.verifications: list[Verification] = []
        self._scopes, self._relative_to, self._source, self._inputs = scopes, relative_to, source, inputs

    def save(self, module: Any) -> SavedGraph:
        """Writes a `GraphModule` as the next `full_graph_NNN.py`, with its constants and its stamped sidecar."""
        from ._sidecar import sidecar
        from ._tensors import constants

        text = self._shortened(readable(module, scopes=self._scopes))
        # The files are judged as a corpus of one model, out of sight, and appear only when they are whole.
        with (
            self._next_path("full_graph", ".py") as path,
            tempfile.TemporaryDirectory(prefix=".fxi-", dir=self.folder) as root,
        ):
            staged = Path(root, "models", "suite", "mode", "model", path.name)
            staged.parent.mkdir(parents=True)
            staged.write_text(text, encoding="utf-8")
            staged_sidecar = staged.with_suffix(SIDECAR)
            staged_sidecar.write_text(sidecar(module, path.name, self._source), encoding="utf-8")
            run_json("sweep", ["--stamp", "--", root])
            saved = SavedGraph(path, json.loads(staged_sidecar.read_text(encoding="utf-8"))["roundtrip"])
            _write_values(path.with_suffix(CONSTANTS), constants(module))
            staged_sidecar.replace(path.with_suffix(SIDECAR))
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
            return self._saving_inputs(make_boxed_func(graph.forward), self._try_to_save(graph))

        return compile_fx(module, inputs, inner_compile=save)

    def _shortened(self, text: str) -> str:
        if self._relative_to is None:
            return text
        return re.sub(r"File: \S*/site-packages/", "File: ", text.replace(f"{self._relative_to}{os.sep}", ""))

    def _try_to_save(self, module: Any) -> tuple[Path, list[str]] | None:
        """Gives the graph's path and the names of its inputs."""
        with _only_warning(f"a graph was not saved in {self.folder}"):
            return self.save(module).path, [node.name for node in module.graph.nodes if node.op == "placeholder"]
        return None

    def _saving_inputs(self, compiled: Boxed, saved: tuple[Path, Sequence[str]] | None) -> Boxed:
        """While a graph is compiled its inputs are fake, so they are saved when it is first called."""
        if not self._inputs or saved is None:
            return compiled
        pending = [saved]

        @functools.wraps(compiled)
        def call(inputs: list[Any]) -> Any:
            while pending:
                path, names = pending.pop()
                with _only_warning(f"the inputs of {path} were not saved"):
                    _write_values(path.with_suffix(INPUTS), dict(zip(names, inputs, strict=True)))
            return compiled(inputs)

        return call

    def _verify(self, log: str, constants: Mapping[str, Any]) -> None:
        with _only_warning("a compilation was not verified"), self._next_path("stages", ".log") as path:
            _write_values(path.with_suffix(CONSTANTS), constants)
            path.write_text(self._shortened(log), encoding="utf-8")
            done = run(["verify", "--", str(path)])
            verdict = {0: "passed", 1: "failed"}.get(done.returncode, "unknown")
            report, kept = done.stdout + done.stderr, None if verdict == "passed" else path
            self.verifications.append(Verification(verdict, report, kept))
            if kept:
                warnings.warn(f"{path}: verification {verdict}\n{report}", CaptureWarning, stacklevel=2)
            else:
                path.unlink()
                path.with_suffix(CONSTANTS).unlink(missing_ok=True)

    @contextlib.contextmanager
    def _next_path(self, stem: str, suffix: str) -> Iterator[Path]:
        """Holds the first free name against other threads and processes, such as the other ranks."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count():
            path = self.folder / f"{stem}_{number:03}{suffix}"
            claim = self.folder / f".{path.name}.claim"
            try:
                claim.touch(exist_ok=False)
            except FileExistsError:
                continue
            try:
                # A sidecar without its graph is somebody's file too.
                if not any(os.path.lexists(path.with_suffix(end)) for end in (suffix, SIDECAR, CONSTANTS, INPUTS)):
                    yield path
                    return
            finally:
                claim.unlink()


@contextlib.contextmanager
def _only_warning(failure: str) -> Iterator[None]:
    """Whatever goes wrong within must not stop the user's program."""
    try:
        yield
    except CaptureWarning:
        raise
    except Exception as error:
        warnings.warn(f"{failure}: {error!r}", CaptureWarning, stacklevel=2)


def _write_values(path: Path, values: Mapping[str, Any]) -> None:
    from ._tensors import write

    if left_out := write(path, values):
        reason = "fake, sparse, of a subclass, or of a dtype that safetensors lacks"
        warnings.warn(f"{path} lacks {', '.join(left_out)}: {reason}", CaptureWarning, stacklevel=2)


@contextlib.contextmanager
def _hooked(captured: Capture) -> Iterator[None]:
    """Saves each graph as Inductor's passes begin, and wraps what Inductor then makes of it."""
    import torch._inductor.compile_fx as inductor

    passes, generate, state = inductor._recursive_post_grad_passes, inductor.fx_codegen_and_compile, threading.local()

    @functools.wraps(passes)
    def save_first(module: Any, *arguments: Any, **keywords: Any) -> Any:
        # The passes call themselves for each subgraph, which is saved with its parent.
        is_nested, state.is_busy = getattr(state, "is_busy", False), True
        try:
            if not is_nested:
                state.saved = captured._try_to_save(module)
            return passes(module, *arguments, **keywords)
        finally:
            state.is_busy = is_nested

    @functools.wraps(generate)
    def wrap_result(*arguments: Any, **keywords: Any) -> Any:
        state.saved = None
        compiled: Any = generate(*arguments, **keywords)
        if getattr(compiled, "current_callable", None):
            compiled.current_callable = captured._saving_inputs(compiled.current_callable, state.saved)
        return compiled

    inductor._recursive_post_grad_passes, inductor.fx_codegen_and_compile = save_first, wrap_result
    try:
        yield
    finally:
        inductor._recursive_post_grad_passes, inductor.fx_codegen_and_compile = passes, generate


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
    inputs: bool = False,
    verify: bool = False,
) -> Iterator[Capture]:
    """Saves each graph that Inductor is given within the block, forward and backward. No file is overwritten.

    So that everything is compiled afresh, it resets `torch.compile` and turns its caches of graphs off for the while.
    `scopes` notes each node's module. `relative_to` takes a folder, and that of the installed packages, out of the
    paths in comments. `source` goes into each sidecar. `inputs` saves what each graph is first called with, weights
    included. `verify` runs `fxi verify` as each compilation ends, and warns unless it passes.
    """
    import torch
    import torch._functorch.config
    import torch._inductor.config

    from ._stages import overheard

    find_command()
    root = None if relative_to is None else Path(relative_to).absolute()
    captured = Capture(Path(folder).absolute(), scopes, root, source or {}, inputs)
    torch.compiler.reset()
    # Settings hold for one thread, and autograd would compile a GPU's backward graph on another.
    with (
        _hooked(captured),
        overheard(captured._verify) if verify else contextlib.nullcontext(),
        _patch(torch._inductor.config, fx_graph_cache=False, fx_graph_remote_cache=False),
        _patch(
            torch._functorch.config,
            enable_autograd_cache=False,
            enable_remote_autograd_cache=False,
            force_non_lazy_backward_lowering=True,
        ),
    ):
        yield captured
    if not captured.graphs:
        message = "no graph was captured: call a function that `torch.compile` has made, with its default backend"
        warnings.warn(message, CaptureWarning, stacklevel=3)
