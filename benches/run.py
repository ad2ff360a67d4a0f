"""Time fxi beside PyTorch's fake tensors, on the same graphs and in one run.

    cargo build --release && python benches/run.py [CORPUS]

Graphs that the peer cannot run are left out on both sides, except in the sweep. It needs Linux and GNU time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FXI = str(ROOT / "target" / "release" / "fxi")


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float


def run_once(arguments: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen([FXI, *arguments, "--quiet"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"fxi {arguments[0]} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start)


def median_cost(arguments: list[str], runs: int = 5) -> Cost:
    costs = [run_once(arguments) for _ in range(runs)]
    return Cost(statistics.median(cost.cpu for cost in costs), statistics.median(cost.wall for cost in costs))


def peak_mib(arguments: list[str]) -> float:
    """Through GNU time, because a child of Python starts with Python's own peak."""
    done = subprocess.run(["time", "-f", "%M", FXI, *arguments, "--quiet"], capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def layered_graph(layers: int) -> str:
    """A residual network whose every layer reads one mask, and writes to one long pointwise chain."""
    lines = ['def forward(self, x: "f32[8, 8][8, 1]cpu", w: "f32[8, 8][8, 1]cpu"):']
    lines += ["mask = relu.default(w)", "h = neg.default(x)", "total = neg.default(w)"]
    for _ in range(layers):
        lines += ["mm = mm.default(h, w)", "masked = mul.Tensor(mm, mask)", "h = add.Tensor(h, masked)"]
        lines += ["side = mm.default(w, w)", "total = add.Tensor(total, side)"]
    return "\n    ".join([*lines, "return (h, total)\n"]).replace(" = ", " = torch.ops.aten.")


def partition_growth() -> float:
    """How many times longer a graph of 500,000 nodes takes than one of 50,000."""
    with tempfile.TemporaryDirectory() as folder:
        costs = []
        for layers in (10_000, 100_000):
            path = Path(folder, "graph.py")
            path.write_text(layered_graph(layers))
            costs.append(median_cost(["partition", str(path)], runs=3).cpu)
    return costs[1] / costs[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus", help="a folder that holds models/")
    corpus = parser.parse_args().corpus
    found = sorted(map(str, (corpus / "models").rglob("full_graph_*.py")))
    peer = json.loads(subprocess.check_output([sys.executable, ROOT / "benches" / "peer.py", *found]))
    graphs, peer_cpu = list(peer["seconds"]), sum(peer["seconds"].values())
    report = json.loads(subprocess.check_output([FXI, "check", "--quiet", "--format", "json", *graphs]))
    nodes = sum(file["nodes"] for file in report["files"])

    print(f"{len(graphs)} of {len(found)} graphs, {nodes:,} nodes. Importing PyTorch: {peer['import_seconds']:.1f} s\n")
    print("| Run | CPU s | Wall s | µs a node | Peak MiB | Peer's CPU time over this |\n|---|--:|--:|--:|--:|--:|")
    print(f"| FakeTensorMode | {peer_cpu:.2f} | | {peer_cpu / nodes * 1e6:.1f} | {peer['peak_kib'] / 1024:.0f} | 1 |")
    for command, jobs in (("check", "1"), ("check", "2"), ("partition", "1"), ("sweep", "1")):
        arguments = [command, "--jobs", jobs, *([str(corpus)] if command == "sweep" else graphs)]
        cost = median_cost(arguments)
        figures = f"{cost.cpu:.2f} | {cost.wall:.2f} | {cost.cpu / nodes * 1e6:.1f} | {peak_mib(arguments):.0f}"
        print(f"| `fxi {command} --jobs {jobs}` | {figures} | {peer_cpu / cost.cpu:.0f} |")
    small = ROOT / "corpus" / "models" / "tiny" / "infer" / "convnet" / "full_graph_000.py"
    print(f"\nOne small file, start-up included: {median_cost(['check', str(small)], runs=50).wall * 1000:.1f} ms")
    print(f"\nPartitioning ten times the nodes: {partition_growth():.1f} times the CPU time")


if __name__ == "__main__":
    main()
