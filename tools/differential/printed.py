"""Require that fxi accepts what PyTorch prints for its operator samples, on every device and in every precision.

    python -m tools.differential.printed 'nn.functional.*_norm' --show 3

The first run traces, which takes some minutes, and keeps the graphs. The exit status is 1 if fxi finds an error in one.
"""

import argparse
import fnmatch
import functools
import importlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SECONDS_PER_OPERATOR = 8
# The calls of families/traced.py are kept under this name.
KERNELS = "kernels"
# Findings that say nothing against a graph.
ADMISSIONS = ("no-rule",)
# Only the CPU's autocast widens these operands. Elsewhere fake tensors let through what the CPU's kernels refuse.
NO_KERNEL = re.compile(
    r"must be f32, f64, c64 or c128 here, but is bf16"
    r"|^aten\.(index_copy|grid_sampler_[23]d|polar|binary_cross_entropy)\..* one dtype"
)
# The operators of which tests/printed.txt keeps the shortest graphs, and what else these must call.
RECORDED = {
    "native_batch_norm": "",
    "native_layer_norm": "",
    "nn.functional.group_norm": "",
    "nn.functional.embedding_bag": "",
    "unique_consecutive": "",
    KERNELS: r"_attention\.",
}


def trace_into(path: Path, traces: Callable[[], Iterator[tuple[str, str]]]) -> None:
    """In a process of its own, because a missing device makes some operators abort."""
    partial = path.with_suffix(".partial")
    if child := os.fork():
        os.waitpid(child, 0)
        partial.rename(path)
        return
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_OPERATOR)
    try:
        with partial.open("w") as file:
            for trace in traces():
                print(json.dumps(trace), file=file, flush=True)
    finally:
        os._exit(0)


def trace_missing(cache: Path, is_wanted: Callable[[str], bool], seed: int) -> None:
    warnings.simplefilter("ignore")
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    torch.autograd.set_multithreading_enabled(False)
    for module in importlib.import_module("tools.generate_schemas").REGISTRARS:
        importlib.import_module(module)
    tracing, traced = (importlib.import_module(f".{name}", __package__) for name in ("tracing", "families.traced"))
    infos = importlib.import_module("torch.testing._internal.common_methods_invocations").op_db
    jobs: dict[str, Callable[[], Iterator[tuple[str, str]]]] = {
        KERNELS: lambda: (trace for call in traced.calls() for trace in tracing.traces_of_call(call))
    }
    # Pointwise operators share their rules, so an interrupted run should have the others.
    infos = sorted(infos, key=lambda info: "Ufunc" in type(info).__name__)
    jobs |= {info.full_name: functools.partial(tracing.traces_of_operator, info, seed) for info in infos}
    # What PyTorch imports and caches on first use is then shared by every child. This one has no backward pass,
    # after which a process could not fork.
    list(jobs["eq"]())
    cache.mkdir(parents=True, exist_ok=True)
    for name, job in jobs.items():
        if is_wanted(name) and not (cache / f"{name}.jsonl").exists():
            trace_into(cache / f"{name}.jsonl", job)


def check(fxi: Path, graphs: list[str]) -> list[Any]:
    """What `fxi check` says of each graph."""
    with tempfile.TemporaryDirectory() as folder:
        for index, text in enumerate(graphs):
            Path(folder, f"{index:07}.py").write_text(text)
        command = [str(fxi), "check", folder, "--isolated", "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)["files"]


def culprit(graph: str, line: int) -> str:
    """The overload that a line calls, or whose result it takes an item of."""
    text = graph.splitlines()[line - 1]
    if item := re.search(r" = (\w+)\[(\d+)\]", text):
        made = re.search(rf"\b{item[1]} = torch\.ops\.([\w.]+)", graph)
        return f"{made[1] if made else item[1]}[{item[2]}]"
    called = re.search(r"torch\.ops\.([\w.]+)", text)
    return called[1] if called else "other"


def record(traces: dict[str, list[tuple[str, str]]]) -> None:
    shortest: dict[tuple[str, ...], str] = {}
    for name, pattern in RECORDED.items():
        for setting, graph in sorted(traces.get(name, []), key=lambda trace: len(trace[1])):
            if setting.endswith(("bf16", "autocast", KERNELS)) and re.search(pattern, graph) and "[0, " not in graph:
                shortest.setdefault((name, setting, culprit(graph, 4) if name == KERNELS else ""), graph)
    graphs = dict.fromkeys(re.sub(r";.*| +#.*\n", "", graph) for _, graph in sorted(shortest.items()))
    header = "# Printed by PyTorch. Written by: python -m tools.differential.printed --record\n"
    (ROOT / "tests" / "printed.txt").write_text("\n".join([header, *graphs]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("globs", nargs="*", default=["*"], help="operators, as PyTorch's samples name them")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--cache", type=Path, default=ROOT / "target" / "printed", help="where the graphs are kept")
    parser.add_argument("--seed", type=int, default=0, help="chooses the samples")
    parser.add_argument("--show", type=int, default=1, help="examples for each overload and kind of finding")
    parser.add_argument("--no-trace", action="store_true", help="check the graphs that are kept, without PyTorch")
    parser.add_argument("--record", action="store_true", help="rewrite tests/printed.txt")
    args = parser.parse_args()

    def is_wanted(name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, glob) for glob in args.globs)

    cache = args.cache / str(args.seed)
    if not args.no_trace:
        trace_missing(cache, is_wanted, args.seed)
    paths = [path for path in sorted(cache.glob("*.jsonl")) if is_wanted(path.stem)]
    kept = {path.stem: [json.loads(line) for line in path.read_text().splitlines()] for path in paths}
    if args.record:
        record(kept)
    settings: dict[str, set[str]] = defaultdict(set)
    for setting, graph in (trace for traces in kept.values() for trace in traces):
        settings[graph].add(setting)

    findings: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    worst: Counter[str] = Counter()
    for graph, report in zip(settings, check(args.fxi, list(settings)), strict=True):
        found = [one for one in report["diagnostics"] if one["code"] not in ADMISSIONS]
        complaints = (f"{culprit(graph, one['line'])}: {one['message']}" for one in found)
        if any(map(NO_KERNEL.search, complaints)) and all("autocast" in one for one in settings[graph]):
            worst["no kernel"] += 1
            continue
        worst[min((one["severity"] for one in found), default="clean")] += 1
        for one in found:
            findings[one["severity"], culprit(graph, one["line"]), one["code"]].setdefault(graph, one["message"])
    for key, messages in sorted(findings.items()):
        where = sorted({setting.split()[0] for graph in messages for setting in settings[graph]})
        print(*key, f"({len(messages)} on {', '.join(where)})")
        for graph in sorted(messages, key=len)[: args.show]:
            print(f"    {messages[graph]}\n{graph}")
    traced = Counter(setting.split()[0] for group in settings.values() for setting in group)
    print(f"{sum(map(bool, kept.values()))} of {len(kept)} operators traced; graphs by device: {dict(traced)}")
    print(f"{len(settings)} distinct graphs; by their worst finding: {dict(worst)}")
    return int(worst["error"] > 0)


if __name__ == "__main__":
    sys.exit(main())
