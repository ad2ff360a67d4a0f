"""Time `fxi run` beside eager PyTorch and ONNX Runtime on the CPU, on one thread and the same inputs.

Each side runs a graph several times in one process. Of a whole network, the mean CPU time of the runs after the first
counts, and of a pattern the fastest run. No time includes reading files or ONNX Runtime's optimising of the graph;
fxi's includes inferring and planning the graph, every time.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnxruntime
import torch

from benches.measure import Bench, cost
from tools.agreement.cases import arguments, forward_of, fxi, generate, lowest_patterns
from tools.agreement.networks import Network, convolutional, language_model

PATTERNS = 200
REPEATS = 3
# The sides take turns on a network, so that all meet the same load on the machine.
ROUNDS = 6


def eager_seconds(call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(REPEATS))


def fxi_seconds(bench: Bench, graph: Path, *flags: object) -> float:
    settings = ["--jobs", 1, "--repeat", REPEATS, "--format", "json"]
    return json.loads(fxi(bench.fxi, "run", graph, *flags, *settings))["seconds"]


def cpu_seconds(call: Callable[[], object]) -> float:
    call()
    start = time.process_time()
    for _ in range(REPEATS):
        call()
    return (time.process_time() - start) / REPEATS


def fxi_cpu_seconds(bench: Bench, graph: Path, inputs: Path) -> float:
    once, often = (
        cost([bench.fxi, "run", graph, "--inputs", inputs, "--jobs", "1", "--repeat", str(runs)], worst_status=0).cpu
        for runs in (1, 1 + REPEATS)
    )
    return (often - once) / REPEATS


def onnx_runtime(network: Network, scratch: Path) -> Callable[[], object]:
    path, options = scratch / "network.onnx", onnxruntime.SessionOptions()
    torch.onnx.export(network.module, (network.example,), path, input_names=["example"], verbose=False)
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return partial(session.run, None, {"example": network.example.numpy()})


def time_networks(bench: Bench, scratch: Path) -> None:
    print("| Network, in f32 | PyTorch | ONNX Runtime | fxi | Over PyTorch's | Over ONNX Runtime's |")
    print("|---|--:|--:|--:|--:|--:|")
    for make in [
        partial(language_model, 4),
        partial(convolutional, "resnet18"),
        partial(convolutional, "mobilenet_v2"),
    ]:
        network = make()
        sides: list[Callable[[], float]] = [
            partial(cpu_seconds, partial(network.module, network.example)),
            partial(cpu_seconds, onnx_runtime(network, scratch)),
            partial(fxi_cpu_seconds, bench, *network.write(scratch)),
        ]
        rounds = [[side() for side in sides] for _ in range(ROUNDS)]
        *peers, ours = map(statistics.mean, zip(*rounds, strict=True))
        cells = [f"{seconds * 1e3:.0f} ms" for seconds in [*peers, ours]] + [f"{ours / peer:.2f}" for peer in peers]
        print(f"| {network.name} | {' | '.join(cells)} |", flush=True)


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
    torch.set_num_threads(1)
    print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}\n")
    with tempfile.TemporaryDirectory() as scratch:
        time_networks(bench, Path(scratch))
        print()
        time_patterns(bench, Path(scratch))
