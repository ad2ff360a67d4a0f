"""Time `fxi run` beside eager PyTorch on the CPU, with the same threads and the same inputs.

Each side runs a graph several times in one process, and its fastest run
counts. Neither time includes reading files; fxi's includes inferring and planning the graph, every time.
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from benches.measure import Bench
from tools.agreement.cases import arguments, forward_of, fxi, generate, lowest_patterns
from tools.agreement.networks import convolutional, language_model

PATTERNS = 200
REPEATS = 3


def eager_seconds(call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(REPEATS))


def fxi_seconds(bench: Bench, graph: Path, *flags: object) -> float:
    settings = ["--jobs", torch.get_num_threads(), "--repeat", REPEATS, "--format", "json"]
    return json.loads(fxi(bench.fxi, "run", graph, *flags, *settings))["seconds"]


def time_networks(bench: Bench, scratch: Path) -> None:
    print("| Network, in f32 | PyTorch | fxi | fxi's time over PyTorch's |\n|---|--:|--:|--:|")
    for make in [
        partial(language_model, 4),
        partial(convolutional, "resnet18"),
        partial(convolutional, "mobilenet_v2"),
    ]:
        network = make()
        graph, inputs = network.write(scratch)
        theirs = eager_seconds(partial(network.module, network.example))
        ours = fxi_seconds(bench, graph, "--inputs", inputs)
        print(f"| {network.name} | {theirs * 1e3:.0f} ms | {ours * 1e3:.0f} ms | {ours / theirs:.2f} |", flush=True)


def time_patterns(bench: Bench, scratch: Path) -> None:
    ratios = []
    for case in lowest_patterns(bench.corpus, PATTERNS):
        inputs, forward = scratch / f"{case.graph.parent.name}.safetensors", forward_of(case.graph.read_text())
        call = partial(forward, *arguments(case, generate(bench.fxi, case, inputs), forward))
        try:
            theirs = eager_seconds(call)
        except (RuntimeError, IndexError) as error:
            print(f"{case.graph.parent.name} is left out, because PyTorch raises: {error}")
            continue
        ours = fxi_seconds(bench, case.graph, *case.flags, "--inputs", inputs)
        inputs.unlink()
        ratios.append(ours / theirs)
        if bench.each:
            print(
                f"{case.graph.parent.name:40}{theirs * 1e3:10.3f} ms{ours * 1e3:10.3f} ms{ratios[-1]:8.2f}", flush=True
            )
    mean = statistics.geometric_mean(ratios)
    print(f"{len(ratios)} patterns: fxi's time over PyTorch's is {mean:.2f} as a geometric mean,", end=" ")
    print(f"from {min(ratios):.2f} to {max(ratios):.2f}. fxi is faster on {sum(ratio < 1 for ratio in ratios)}.")


def report(bench: Bench) -> None:
    torch.set_grad_enabled(False)
    with tempfile.TemporaryDirectory() as scratch:
        for threads, timing in ((2, time_networks), (1, time_patterns)):
            torch.set_num_threads(threads)
            print(f"\nPyTorch {torch.__version__}, threads: {threads}\n")
            timing(bench, Path(scratch))
