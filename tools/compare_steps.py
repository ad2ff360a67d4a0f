"""Hold `fxi dry-run` against PyTorch's memory trackers, on the training steps of Llama 8B in corpus/distributed/llama.

    python -m tools.compare_steps [--capture] [PLAN…]

The tensors and the process group are fake, so this needs no GPU. Each piece of the model is traced once, and
AOTAutograd's runtime then runs those graphs call by call, under PyTorch's own FSDP2 and optimizer. The tracker sees the
second step, in which the optimizer has its state. It fails if a peak is off by more than 5%.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.backends.debugging import boxed_nop
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch._subclasses import FakeTensorMode
from torch.distributed._tools.fsdp2_mem_tracker import FSDPMemTracker
from torch.distributed._tools.mem_tracker import MemTracker
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor
from torch.testing._internal.distributed.fake_pg import FakeStore
from torch.utils.checkpoint import checkpoint

from tools.capture_distributed import ROOT, save
from tools.llama import HEAD, WIDTH, Block, Llama

FOLDER = ROOT / "corpus" / "distributed" / "llama"
RANKS, TOLERANCE = 8, 0.05


@dataclass
class Setting:
    """What the plan of the same name says."""

    sequence: int = 8192
    micro_batches: int = 1
    splits_tensors: bool = False
    recomputes: bool = False
    keeps_gathered: bool = False
    optimizer: str = "fused"


SETTINGS = {
    "fsdp": Setting(),
    "recomputed": Setting(recomputes=True),
    "tp": Setting(sequence=4096, splits_tensors=True),
    "accumulated": Setting(sequence=1024, micro_batches=4, optimizer="foreach"),
    "short": Setting(sequence=128, optimizer="foreach"),
    "gathered": Setting(sequence=2048, keeps_gathered=True),
}

Runner = Callable[..., Tensor]


class Traced(Exception):
    """Ends a call once its graphs are made."""


def inputs(batch: int, sequence: int) -> tuple[Tensor, Tensor, Tensor]:
    tokens = torch.zeros(batch, sequence, dtype=torch.int64)
    return tokens, torch.empty(2, sequence, HEAD // 2, dtype=torch.float32), tokens.clone()


def trace(piece: nn.Module, examples: tuple[Tensor, ...], prefix: str | None) -> Runner:
    """A function that runs the graphs of `piece`, with the parameters of any module like it."""
    made: dict[str, Any] = {}

    def partition(*arguments: Any, **keywords: Any) -> Any:
        halves = min_cut_rematerialization_partition(*arguments, **keywords)
        for phase, module in zip(("forward", "backward"), halves, strict=True):
            if prefix:
                save(module, FOLDER / f"{prefix}_{phase}.py")
        return halves

    def backend(graph: torch.fx.GraphModule, given: list[Any]) -> Callable[..., Any]:
        made["sources"] = [node.meta["grapharg"].source.name for node in graph.graph.find_nodes(op="placeholder")]
        made["run"] = aot_autograd(fw_compiler=boxed_nop, partition_fn=partition)(graph, given)
        raise Traced

    try:
        torch.compile(piece.forward, backend=backend, fullgraph=True)(*examples)
    except torch._dynamo.exc.BackendCompilerFailed as failure:
        if not isinstance(failure.inner_exception, Traced):
            raise

    def run(module: nn.Module, x: Tensor, other: Tensor | None = None) -> Tensor:
        frame = {"L": {"self": module, "x": x, "angles": other, "labels": other}}
        return made["run"](*(eval(source, frame) for source in made["sources"]))[0]

    return run


def build(setting: Setting, mesh: DeviceMesh, layers: int) -> Llama:
    model = Llama(layers)
    if setting.splits_tensors:
        model.split(mesh)
    return model


def trace_pieces(setting: Setting, captures: bool) -> dict[type, Runner]:
    """The batch and the sequence are symbols, but under tensor parallelism, where DTensor cannot trace them."""
    torch.compiler.reset()
    torch.set_default_dtype(torch.bfloat16)
    mesh = init_device_mesh("cpu", (RANKS,))
    with torch.device("meta"):
        model = build(setting, mesh, layers=1)
    model.to_empty(device="cpu")
    tokens, angles, labels = inputs(1, setting.sequence) if setting.splits_tensors else inputs(3, 80)
    x = torch.empty(*tokens.shape, WIDTH, requires_grad=True)
    for tensor, axes in ((tokens, [0, 1]), (x, [0, 1]), (labels, [0, 1]), (angles, [1])):
        torch._dynamo.mark_dynamic(tensor, [] if setting.splits_tensors else axes)
    runners = {}
    for piece, examples in zip(model.pieces(), [(tokens,), (x, angles), (x, labels)], strict=True):
        name = ("tp_" if setting.splits_tensors else "") + type(piece).__name__.lower()
        runners[type(piece)] = trace(piece, examples, name if captures else None)
    return runners


def tracked_peak(setting: Setting, runners: dict[type, Runner]) -> int:
    torch.set_default_dtype(torch.bfloat16 if setting.splits_tensors else torch.float32)
    mesh = init_device_mesh("cpu", (RANKS,))
    with FakeTensorMode(allow_non_fake_inputs=True):
        model = build(setting, mesh, layers=32)
        for piece in model.pieces():
            forward: Runner = partial(runners[type(piece)], piece)
            if setting.recomputes and isinstance(piece, Block):
                forward = partial(checkpoint, forward, use_reentrant=False)
            vars(piece)["forward"] = forward
        if not setting.splits_tensors:
            policy = MixedPrecisionPolicy(torch.bfloat16, torch.float32, cast_forward_inputs=False)
            for module in [*model.pieces(), model]:
                keeps = setting.keeps_gathered or module is model.head
                fully_shard(module, mesh=mesh, mp_policy=policy, reshard_after_forward=not keeps)
        # One call of the optimizer cannot take both plain tensors and DTensors.
        groups = [[own for own in model.parameters() if isinstance(own, DTensor) == split] for split in (True, False)]
        optimizer = torch.optim.AdamW([{"params": group} for group in groups if group], **{setting.optimizer: True})
        batch = inputs(1, setting.sequence)
        model(*batch).backward()
        optimizer.step()
        optimizer.zero_grad()

        tracker = MemTracker() if setting.splits_tensors else FSDPMemTracker(model, optimizer)
        tracker.track_external(model, optimizer, *batch)
        with tracker:
            for _ in range(setting.micro_batches):
                tracker.reset_mod_stats()
                model(*batch).backward()
            optimizer.step()
    return max(device["Total"] for device in tracker.get_tracker_snapshot("peak").values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plans", nargs="*", metavar="PLAN", help=", ".join(SETTINGS))
    parser.add_argument("--capture", action="store_true", help="write the graphs again")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    arguments = parser.parse_args()
    torch.compiler.config.force_disable_caches = True
    dist.init_process_group("fake", rank=0, world_size=RANKS, store=FakeStore())

    print("| Plan | PyTorch's tracker | fxi | Error |\n|---|--:|--:|--:|")
    runners: dict[bool, dict[type, Runner]] = {}
    errors = []
    for name in arguments.plans or SETTINGS:
        setting = SETTINGS[name]
        if setting.splits_tensors not in runners:
            runners[setting.splits_tensors] = trace_pieces(setting, arguments.capture)
        tracked = tracked_peak(setting, runners[setting.splits_tensors])
        print(f"| `{name}.yaml` | {tracked:,} | ", end="", flush=True)
        command = [arguments.fxi, "dry-run", FOLDER / f"{name}.yaml", "--format=json", "--quiet", "--memory-limit=1TiB"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
        predicted = report["ranks"][0]["peak_live_bytes"]
        errors.append(predicted / tracked - 1)
        print(f"{predicted:,} | {errors[-1]:+.2%} |", flush=True)
    sys.exit(max(map(abs, errors)) > TOLERANCE)


if __name__ == "__main__":
    main()
