"""Time the checker beside PyTorch's fake tensors, on the same graphs.

The peer's graphs are dealt into rounds, and each of fxi's commands runs whole after each round, so that both sides meet
the same load on the machine. The peer's time is a sum over the rounds, so fxi's is their mean.
Graphs that the peer cannot run are left out on both sides, except in the sweep.
"""

import json
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benches.measure import ROOT, Bench, Command, Cost, cost, cost_and_peak, mean, median

ROUNDS = 9
RUNS = [("check", "1"), ("check", "2"), ("cost", "1"), ("partition", "1"), ("sweep", "1")]


class Peer:
    def __init__(self) -> None:
        script = ROOT / "benches" / "peer.py"
        self.process = subprocess.Popen(
            [sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.cpu, self.peak_mib = 0.0, 0.0

    def runs(self, graph: Path) -> bool:
        assert self.process.stdin and self.process.stdout
        print(graph, file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        self.cpu, self.peak_mib = self.cpu + (answer["seconds"] or 0), answer["peak_kib"] / 1024
        return answer["seconds"] is not None


def twice_at_once(command: Command) -> Cost:
    """Two processes share nothing, so they show how much the machine's second core can give."""
    with ThreadPoolExecutor(2) as pool:
        return max(pool.map(cost, [command] * 2), key=lambda spent: spent.wall)


def report(bench: Bench) -> None:
    found, peer = bench.graphs(), Peer()
    graphs, costs = list(found), defaultdict[tuple[str, str], list[Cost]](list)

    def command(name: str, jobs: str) -> Command:
        return [bench.fxi, name, "--quiet", "--jobs", jobs, *([bench.corpus] if name == "sweep" else graphs)]

    for number in range(ROUNDS):
        failed = [graph for graph in found[number::ROUNDS] if not peer.runs(graph)]
        if failed:
            graphs = [graph for graph in graphs if graph not in failed]
            costs.clear()
        for run in RUNS:
            costs[run].append(cost(command(*run)))
        costs["check", "twice"].append(twice_at_once(command("check", "1")))
    peer.process.communicate()
    checked = subprocess.run([*command("check", "1"), "--format", "json"], stdout=subprocess.PIPE, check=False)
    nodes = sum(file["nodes"] for file in json.loads(checked.stdout)["files"])

    print(f"{len(graphs)} of {len(found)} graphs, {nodes:,} nodes.\n")
    print("| Run | CPU s | Wall s | µs a node | Peak MiB | Peer's CPU time over this |\n|---|--:|--:|--:|--:|--:|")
    print(f"| FakeTensorMode | {peer.cpu:.2f} | | {peer.cpu / nodes * 1e6:.1f} | {peer.peak_mib:.0f} | 1 |")
    for run in RUNS:
        own, (_, peak) = mean(costs[run]), cost_and_peak(command(*run))
        figures = (
            f"{own.cpu:.2f} | {own.wall:.2f} | {own.cpu / nodes * 1e6:.1f} | {peak:.0f} | {peer.cpu / own.cpu:.0f}"
        )
        print(f"| `fxi {run[0]} --jobs {run[1]}` | {figures} |")
    one, two, twice = (mean(costs["check", jobs]).wall for jobs in ("1", "2", "twice"))
    small: Command = [bench.fxi, "check", ROOT / "corpus/models/tiny/infer/convnet/full_graph_000.py"]
    print(f"\nTwo threads check {one / two:.2f} times as fast as one, and two processes {2 * one / twice:.2f}.")
    print(f"One small file takes {median([cost(small) for _ in range(50)]).wall * 1000:.1f} ms.")
