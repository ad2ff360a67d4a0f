"""Time the language server beside `fxi check`, and `fxi diff` beside `git diff`, on the largest graph.

Each edit is a keystroke that plants a fault in the graph or takes it out again.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from benches.measure import Bench, Cost, cost, median

EDITS = 1000


def framed(message: dict[str, Any]) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Server:
    def __init__(self, fxi: Path) -> None:
        self.process = subprocess.Popen([fxi, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.exchange(id=1, method="initialize", params={"capabilities": {}})

    def exchange(self, **message: Any) -> Any:
        """Sends a message, and returns the next one that arrives."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(framed(message))
        self.process.stdin.flush()
        length = int(self.process.stdout.readline().split()[1])
        return json.loads(self.process.stdout.read(length + 2))

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 2**20


def row(name: str, runs: list[Cost]) -> Cost:
    middle = median(runs)
    print(f"| {name} | {middle.wall * 1000:.1f} | {middle.cpu * 1000:.1f} |")
    return middle


def editing(fxi: Path, graph: Path) -> None:
    text, server = graph.read_text(), Server(fxi)
    document = {"uri": graph.absolute().as_uri(), "version": 0}
    server.exchange(
        method="textDocument/didOpen", params={"textDocument": {**document, "languageId": "python", "text": text}}
    )
    found = (re.match(r' +\w+: "\w+\[(?=[1-9].* = torch\.ops)', line) for line in text.splitlines())
    places = [(line, match.end()) for line, match in enumerate(found) if match]
    edits, checks, memory = [], [], []
    for number in range(EDITS):
        (line, column), plants = places[number // 2 * 7 % len(places)], number % 2 == 0
        ends = {"start": {"line": line, "character": column}, "end": {"line": line, "character": column + (not plants)}}
        change = {"textDocument": document, "contentChanges": [{"range": ends, "text": "1" * plants}]}
        cpu, start = server.cpu_seconds(), time.perf_counter()
        diagnostics = server.exchange(method="textDocument/didChange", params=change)["params"]["diagnostics"]
        edits.append(Cost(wall=time.perf_counter() - start, cpu=server.cpu_seconds() - cpu))
        assert any(each["range"]["start"]["line"] == line for each in diagnostics) == plants
        memory.append(server.resident_mib())
        if number % 10 == 0:
            checks.append(cost([fxi, "check", graph]))
    server.process.communicate()

    print(f"{len(text.splitlines()):,} lines\n\n| Median of | Wall ms | CPU ms |\n|---|--:|--:|")
    check, edit = row("`fxi check`", checks), row("an edit, to its diagnostics", edits)
    print(f"\nAn edit over a check: {edit.wall / check.wall:.2f} in wall time, {edit.cpu / check.cpu:.2f} in CPU time")
    peaks = ", ".join(f"{max(memory[first : first + 200]):.1f}" for first in range(0, EDITS, 200))
    print(f"The most resident MiB in each 200 edits: {peaks}\n")


def layers(count: int, changed: int | None) -> str:
    """With one layer changed, the later nodes are numbered anew, as FX would number them."""
    weights = "".join(f', w_{n}: "f32[8, 8][8, 1]cpu"' for n in range(count))
    lines, hidden = [f'def forward(self, x: "f32[8, 8][8, 1]cpu"{weights}):'], "x"
    for n in range(count):
        calls = [
            f"mm.default({hidden}, w_{n})",
            *["relu.default({})"] * (1 + (n == changed)),
            f"add.Tensor({hidden}, {{}})",
        ]
        for call in calls:
            lines.append(f"v_{len(lines)} = torch.ops.aten.{call.format(f'v_{len(lines) - 1}')}")
        hidden = f"v_{len(lines) - 1}"
    return "\n    ".join([*lines, f"return ({hidden},)\n"])


def comparing(fxi: Path) -> None:
    print("| Two graphs that differ in one node | Wall ms | CPU ms |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.py"), Path(folder, "new.py")
        for nodes in (10_000, 100_000):
            old.write_text(layers(nodes // 4, None))
            new.write_text(layers(nodes // 4, nodes // 8))
            for name, program in (("fxi diff", [str(fxi), "diff"]), ("git diff", ["git", "diff", "--no-index"])):
                lines = subprocess.run([*program, old, new], capture_output=True).stdout.count(b"\n")
                row(
                    f"`{name}`, {nodes:,} nodes, prints {lines:,} lines", [cost([*program, old, new]) for _ in range(5)]
                )


def report(bench: Bench) -> None:
    editing(bench.fxi, max(bench.graphs(), key=lambda path: path.stat().st_size))
    comparing(bench.fxi)
