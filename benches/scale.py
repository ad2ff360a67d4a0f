"""Measure each command on a large input and on one ten times its size, in each direction that it can grow.

A cell is how many times the CPU time grew, and then the peak memory. Each is the least of three runs on one thread.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benches.growing import (
    GRAPH,
    RULES,
    alone,
    cases,
    editing,
    files,
    findings,
    inputs,
    log,
    long_line,
    nodes,
    ranks,
    steps,
    symbols,
)
from benches.measure import Bench, cost_and_peak

# Each runs in a folder where `GRAPH` is the input, and `OTHER` a copy with one call changed.
ON_FILES = ["check", "check --advice", "check --diff", "infer", "find --op relu", "calls", "cost", "count"]
ON_FILES += ["partition", "spec mine", "find --pattern rules.txt", "cost --fused --device b200"]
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
    "verify": "verify steps.log --jobs 1",
    "rewrite": "rewrite INPUT --rules rules.txt",
    "reduce A B": "reduce INPUT OTHER",
    "same": "same saved.safetensors saved.safetensors",
    "reduce": "reduce INPUT -- grep -q relu {}",
    "lsp": "lsp",
    "spec coverage": "spec coverage INPUT --jobs 1",
    "spec workload": "spec workload --mine INPUT --out written --jobs 1",
    "spec compare": "spec compare run --truth run/trace.json",
}
ON_GRAPHS = set(COMMANDS) - {"spec compare"}
NUMERIC = {"inputs", "run", "equiv", "verify", "rewrite", "reduce A B", "same"}
ONE_GRAPH = NUMERIC | {"split", "view", "normalize", "extract", "dry-run", "reduce", "lsp"}


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        for path, contents in ((name, text), (f"other/{name}", text.replace("relu.default", "tanh.default", 1))):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(contents)


@dataclass(frozen=True)
class Direction:
    name: str
    size: int
    make: Callable[[int], dict[str, str]]
    path: str
    commands: set[str]


DIRECTIONS = [
    Direction("nodes", 10_000, alone(nodes), GRAPH, ON_GRAPHS),
    Direction("inputs", 2_000, alone(inputs), GRAPH, ON_GRAPHS),
    Direction("bytes in a line", 40_000, alone(long_line), GRAPH, ON_GRAPHS),
    Direction("symbols", 500, alone(symbols), GRAPH, ON_GRAPHS - {"dry-run"}),
    Direction("findings", 2_000, alone(findings), GRAPH, ON_GRAPHS - NUMERIC - {"dry-run", "reduce"}),
    Direction("files", 300, files, "models", ON_GRAPHS - ONE_GRAPH),
    Direction("ranks", 100, ranks, "models", {"ranks", "dry-run"}),
    Direction("MB of log", 10, log, "run.log", {"check", "list", "split"}),
    Direction("cases", 1_000, cases, GRAPH, {name for name in COMMANDS if name.startswith("spec ")}),
]


def prepare(bench: Bench, direction: Direction, folder: Path) -> None:
    """Makes what some commands read beside the graphs."""
    made_by = {"sweep": "ingest models --into .", "same": f"inputs {GRAPH} --save saved.safetensors"}
    for command in made_by.keys() & direction.commands:
        subprocess.run([bench.fxi, *made_by[command].split()], cwd=folder, capture_output=True, check=False)
    (folder / "rules.txt").write_text(RULES)
    if "verify" in direction.commands:
        (folder / "steps.log").write_text(steps((folder / GRAPH).read_text(), (folder / "other" / GRAPH).read_text()))
    (folder / "stdin").write_bytes(editing(folder / GRAPH) if "lsp" in direction.commands else b"")


def measure(bench: Bench, direction: Direction, size: int) -> dict[str, tuple[float, float]]:
    """For each command, its CPU seconds and its peak MiB."""
    measured = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, direction.make(size))
        prepare(bench, direction, folder)
        for command in (command for command in COMMANDS if command in direction.commands):
            other = "" if direction.name == "ranks" else f"other/{direction.path}"
            words = COMMANDS[command].replace("INPUT", direction.path).replace("OTHER", other)
            runs = []
            for _ in range(3):
                shutil.rmtree(folder / "written", ignore_errors=True)
                runs.append(cost_and_peak([bench.fxi, *words.split()], folder, stdin=folder / "stdin"))
            cpu, peak = measured[command] = min(cost.cpu for cost, _ in runs), min(peak for _, peak in runs)
            if bench.each:
                print(f"{size:10,} {direction.name:16}{command:28}{cpu:8.3f} s{peak:8.0f} MiB", flush=True)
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
