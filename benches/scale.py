"""Measure each command on a large input and on one ten times its size, in each direction that it can grow.

A cell is how many times the CPU time grew, and then the peak memory. Each is the least of three runs on one thread.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benches.measure import ROOT, Bench, cost_and_peak

MATRIX = '"f32[8, 8][8, 1]cpu"'
GRAPH = "models/s/infer/m/full_graph_000.py"

# Each runs in a folder where `GRAPH` is the input, and `OTHER` a copy with one call changed.
ON_FILES = ["check", "check --advice", "check --diff", "infer", "find --op relu", "calls", "cost", "count"]
ON_FILES += ["partition", "spec mine"]
COMMANDS = {name: f"{name} INPUT --jobs 1" for name in ON_FILES} | {
    "list": "list INPUT",
    "split": "split INPUT --out written",
    "diff": "diff INPUT OTHER --jobs 1",
    "view": "view INPUT --out written/page.html",
    "normalize": "normalize INPUT --rename",
    "extract": "extract INPUT",
    "ingest": "ingest INPUT --into written --jobs 1",
    "sweep": "sweep . --jobs 1",
    "stats": "stats . --jobs 1",
    "ranks": "ranks INPUT OTHER --jobs 1",
    "dry-run": "dry-run plan.json --jobs 1",
    "inputs": "inputs INPUT --save written/inputs.safetensors",
    "run": "run INPUT --jobs 1",
    "equiv": "equiv INPUT OTHER --jobs 1",
}
ONE_GRAPH = {"split", "view", "normalize", "extract", "dry-run", "inputs", "run", "equiv"}


def forward(inputs: list[str], lines: list[str], results: list[str]) -> str:
    body = [f"def forward(self, {', '.join(inputs)}):", *lines, f"return ({', '.join(results)},)\n"]
    return "class GraphModule(torch.nn.Module):\n    " + "\n        ".join(body).replace("@", "torch.ops.aten.")


def nodes(count: int) -> str:
    """A residual network whose every layer reads one mask, and writes to one long pointwise chain."""
    lines = ["mask = @relu.default(w)", "h0 = @neg.default(x)", "total0 = @neg.default(w)"]
    for n in range(count // 5):
        lines += [f"mm{n} = @mm.default(h{n}, w)", f"masked{n} = @mul.Tensor(mm{n}, mask)"]
        lines += [f"h{n + 1} = @minimum.default(h{n}, masked{n})", f"side{n} = @mm.default(w, w)"]
        lines += [f"total{n + 1} = @add.Tensor(total{n}, side{n})"]
    return forward([f"x: {MATRIX}", f"w: {MATRIX}"], lines, [f"h{count // 5}", f"total{count // 5}"])


def inputs(count: int) -> str:
    lines = [f"y{n} = @relu.default(x{n})" for n in range(count)]
    return forward([f"x{n}: {MATRIX}" for n in range(count)], lines, [f"y{n}" for n in range(count)])


def long_line(length: int) -> str:
    lines = ["y = @relu.default(x)", f"joined = @cat.default([{'x, y, ' * (length // 6)}x])"]
    return forward([f"x: {MATRIX}"], lines, ["joined"])


def symbols(count: int) -> str:
    taken = [f'n{n}: "Sym(s{n})", x{n}: "f32[s{n}, 8][8, 1]cpu"' for n in range(count)]
    lines = []
    for n in range(count):
        lines += [f"is_small{n} = n{n} <= 64", f"held{n} = @_assert_scalar.default(is_small{n}, 'too large')"]
        lines += [f"size{n} = n{n} * 8", f"flat{n} = @view.default(x{n}, [size{n}])", f"y{n} = @relu.default(flat{n})"]
    return forward(taken, lines, [f"y{n}" for n in range(count)])


def findings(count: int) -> str:
    faults = ['a# : "f32[8, 9]" = @relu.default(x)', "b# = @neg.default(gone#)", "c# = @no_such#.default(x)"]
    faults += ["d# = @view.default(x, [3, #])", "e# = @neg.default(x,, x)"]
    return forward([f"x: {MATRIX}"], [fault.replace("#", str(n)) for n in range(count // 5) for fault in faults], ["x"])


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        for path, contents in ((name, text), (f"other/{name}", text.replace("relu.default", "tanh.default", 1))):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(contents)


def alone(graph: Callable[[int], str]) -> Callable[[int], dict[str, str]]:
    return lambda size: {GRAPH: graph(size), "plan.json": json.dumps({"world_size": 1, "graphs": GRAPH})}


def files(count: int) -> dict[str, str]:
    return {f"models/s/infer/m{n}/full_graph_000.py": nodes(25) for n in range(count)}


def ranks(count: int) -> dict[str, str]:
    """The tensor-parallel backward graph on pairs of ranks, with its first collective on all."""
    text = (ROOT / "corpus/distributed/tp/backward_rank0.py").read_text()
    groups = [f"'sum', '{rank // 2 + 1}'" for rank in range(count)]
    graphs = [text.replace("'sum', '0'", group).replace(group, "'sum', '0'", 1) for group in groups]
    plan = {"world_size": count, "graphs": "models/rank{rank}.py"}
    return {f"models/rank{rank}.py": graph for rank, graph in enumerate(graphs)} | {"plan.json": json.dumps(plan)}


def log(megabytes: int) -> dict[str, str]:
    prefix = "V0101 00:00:00.000000 7 torch/_dynamo/output_graph.py:1] [0/0] [__graph_code] "
    graphs = [*sorted((ROOT / "corpus/models").rglob("full_graph_*.py")), *(ROOT / "corpus/broken").iterdir()]
    lines = [prefix + line for graph in graphs for line in graph.read_text().splitlines()]
    step = "\n".join([*lines, *(f"step {step}: loss 0.25" for step in range(1000))]) + "\n"
    return {"run.log": step * (megabytes * 10**6 // len(step))}


@dataclass(frozen=True)
class Direction:
    name: str
    size: int
    make: Callable[[int], dict[str, str]]
    path: str
    commands: set[str]


DIRECTIONS = [
    Direction("nodes", 10_000, alone(nodes), GRAPH, set(COMMANDS)),
    Direction("inputs", 2_000, alone(inputs), GRAPH, set(COMMANDS)),
    Direction("bytes in a line", 40_000, alone(long_line), GRAPH, set(COMMANDS)),
    Direction("symbols", 500, alone(symbols), GRAPH, set(COMMANDS) - {"dry-run"}),
    Direction("findings", 2_000, alone(findings), GRAPH, set(COMMANDS) - {"dry-run", "inputs", "run", "equiv"}),
    Direction("files", 300, files, "models", set(COMMANDS) - ONE_GRAPH),
    Direction("ranks", 100, ranks, "models", {"ranks", "dry-run"}),
    Direction("MB of log", 10, log, "run.log", {"check", "list", "split"}),
]


def measure(bench: Bench, direction: Direction, size: int) -> dict[str, tuple[float, float]]:
    """For each command, its CPU seconds and its peak MiB."""
    measured = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, direction.make(size))
        if "sweep" in direction.commands:
            subprocess.run([bench.fxi, "ingest", "models", "--into", "."], cwd=folder, capture_output=True, check=False)
        for command in (command for command in COMMANDS if command in direction.commands):
            other = "" if direction.name == "ranks" else f"other/{direction.path}"
            words = COMMANDS[command].replace("INPUT", direction.path).replace("OTHER", other)
            runs = []
            for _ in range(3):
                shutil.rmtree(folder / "written", ignore_errors=True)
                runs.append(cost_and_peak([bench.fxi, *words.split()], folder))
            cpu, peak = measured[command] = min(cost.cpu for cost, _ in runs), min(peak for _, peak in runs)
            if bench.each:
                print(f"{size:10,} {direction.name:16}{command:16}{cpu:8.3f} s{peak:8.0f} MiB", flush=True)
    return measured


def report(bench: Bench) -> None:
    columns = []
    for direction in DIRECTIONS:
        small, large = (measure(bench, direction, direction.size * times) for times in (1, 10))
        columns.append(
            {name: f"{cpu / small[name][0]:.0f}, {peak / small[name][1]:.0f}" for name, (cpu, peak) in large.items()}
        )
    print("| From |", " | ".join(f"{direction.size:,} {direction.name}" for direction in DIRECTIONS), "|")
    print("|---|" + "--:|" * len(DIRECTIONS))
    for name in COMMANDS:
        print(f"| `{name}` |", " | ".join(column.get(name, "") for column in columns), "|")
