"""Time `fxi run` beside eager PyTorch on the CPU, with the same threads and the same inputs.

    cargo build --release && python -m benches.evaluator [--patterns CORPUS] [--threads N]

Without a corpus it times whole networks. Each side runs a graph several times in one process, and its fastest run
counts. Neither time includes reading files; fxi's includes inferring and planning the graph, every time.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from tools.agreement.cases import ROOT, arguments, forward_of, fxi, generate, lowest_patterns


def eager_seconds(call: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def fxi_seconds(options: argparse.Namespace, graph: Path, *flags: object) -> float:
    settings = ["--jobs", options.threads, "--repeat", options.repeats, "--format", "json"]
    return json.loads(fxi(options.fxi, "run", graph, *flags, *settings))["seconds"]


def time_networks(options: argparse.Namespace, scratch: Path) -> None:
    from tools.agreement.networks import convolutional, language_model

    print("| Network, in f32 | PyTorch | fxi | fxi's time over PyTorch's |\n|---|--:|--:|--:|")
    for make in [
        partial(language_model, 4),
        partial(convolutional, "resnet18"),
        partial(convolutional, "mobilenet_v2"),
    ]:
        network = make()
        graph, inputs = network.write(scratch)
        theirs = eager_seconds(partial(network.module, network.example), options.repeats)
        ours = fxi_seconds(options, graph, "--inputs", inputs)
        print(f"| {network.name} | {theirs * 1e3:.0f} ms | {ours * 1e3:.0f} ms | {ours / theirs:.2f} |", flush=True)


def time_patterns(options: argparse.Namespace, scratch: Path) -> None:
    ratios = []
    for case in lowest_patterns(options.patterns, options.count):
        inputs, forward = scratch / f"{case.graph.parent.name}.safetensors", forward_of(case.graph.read_text())
        call = partial(forward, *arguments(case, generate(options.fxi, case, inputs), forward))
        try:
            theirs = eager_seconds(call, options.repeats)
        except (RuntimeError, IndexError) as error:
            print(f"{case.graph.parent.name} is left out, because PyTorch raises: {error}")
            continue
        ours = fxi_seconds(options, case.graph, *case.flags, "--inputs", inputs)
        inputs.unlink()
        ratios.append(ours / theirs)
        if options.each:
            print(
                f"{case.graph.parent.name:40}{theirs * 1e3:10.3f} ms{ours * 1e3:10.3f} ms{ratios[-1]:8.2f}", flush=True
            )
    mean = statistics.geometric_mean(ratios)
    print(f"{len(ratios)} patterns: fxi's time over PyTorch's is {mean:.2f} as a geometric mean,", end=" ")
    print(f"from {min(ratios):.2f} to {max(ratios):.2f}. fxi is faster on {sum(ratio < 1 for ratio in ratios)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target/release/fxi")
    parser.add_argument("--patterns", type=Path, metavar="CORPUS")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--each", action="store_true", help="print a line for each pattern")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    print(f"PyTorch {torch.__version__}, threads: {options.threads}")
    with tempfile.TemporaryDirectory() as scratch:
        (time_patterns if options.patterns else time_networks)(options, Path(scratch))


if __name__ == "__main__":
    main()
