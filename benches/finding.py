"""Time `fxi find --pattern` beside `torch.fx`'s `SubgraphMatcher`, with the same file of patterns on the same graphs.

Both start from the text. The peer executes and traces each graph, and those that it cannot trace are left out on both
sides. It fails unless both find as many matches of each pattern in each file.
"""

import json
import runpy
import subprocess
import time
from collections import Counter
from math import inf, nan
from pathlib import Path
from typing import Any

import torch
import torch._inductor.inductor_prims
from torch.fx.passes.utils.matcher_utils import SubgraphMatcher
from torch.overrides import TorchFunctionMode

from benches.measure import ROOT, Bench, Command, cost

PATTERNS = ROOT / "examples/rules/common.py"
RUNS = 15


class Recording(TorchFunctionMode):
    """The tracer alone would run a call that has no traced operand, such as `full`."""

    def __init__(self, tracer: Any) -> None:
        super().__init__()
        self.tracer = tracer

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if isinstance(func, torch._ops.OpOverload):
            return self.tracer.create_proxy("call_function", func, args, kwargs or {})
        return func(*args, **(kwargs or {}))


def traced(path: Path) -> Any:
    scope: dict[str, Any] = {"torch": torch, "device": torch.device, "inf": inf, "nan": nan}
    text = path.read_text()
    exec(text, scope)
    module = next(own for own in scope.values() if isinstance(own, type) and issubclass(own, torch.nn.Module))()
    for after in text.split(" = self.")[1:]:
        name = after.split(maxsplit=1)[0].rstrip(";")
        if name.isidentifier() and not hasattr(module, name):
            module.register_buffer(name, torch.empty(1))
    tracer = torch.fx.Tracer()
    with Recording(tracer):
        return tracer.trace(module)


def report(bench: Bench) -> None:
    defined = runpy.run_path(str(PATTERNS))
    classes: dict[str, Any] = {name: own for name, own in defined.items() if hasattr(own, "pattern")}
    matchers = {
        name: SubgraphMatcher(torch.fx.Tracer().trace(vars(own)["pattern"]), remove_overlapping_matches=False)
        for name, own in classes.items()
        if isinstance(own, type)
    }
    graphs, theirs, loading, matching = [], Counter[tuple[str, str]](), 0.0, 0.0
    for path in bench.graphs():
        start = time.process_time()
        try:
            graph = traced(path)
        except Exception:
            continue
        loaded = time.process_time()
        theirs.update((str(path), name) for name, matcher in matchers.items() for _ in matcher.match(graph))
        loading, matching = loading + loaded - start, matching + time.process_time() - loaded
        graphs.append(path)

    common: Command = ["--quiet", "--jobs", "1", *graphs]
    find: Command = [bench.fxi, "find", "--pattern", PATTERNS, *common]
    found = json.loads(subprocess.run([*find, "--format", "json"], stdout=subprocess.PIPE, check=False).stdout)
    ours = Counter((file["path"], match["rule"]) for file in found["files"] for match in file["matches"])
    if ours != theirs:
        raise SystemExit(f"only fxi finds {dict(ours - theirs)}, and only the peer {dict(theirs - ours)}")
    runs = [(cost(find), cost([bench.fxi, "check", *common])) for _ in range(RUNS)]
    # Matching is the small difference of two large times, so the runs that the machine disturbed least count.
    whole, reading = (min(one.cpu for one in own) for own in zip(*runs, strict=True))

    print(f"{len(graphs)} of {len(bench.graphs())} graphs, and {ours.total():,} matches on each side.\n")
    print("| CPU s | Reading | Matching | Both |\n|---|--:|--:|--:|")
    print(f"| `torch.fx` | {loading:.2f} | {matching:.2f} | {loading + matching:.2f} |")
    print(f"| `fxi find --pattern` | {reading:.2f} | {whole - reading:.2f} | {whole:.2f} |")
    print(f"\nThe peer takes {(loading + matching) / whole:.0f} times as long in all.")
