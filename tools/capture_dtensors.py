"""Write the small programs on DTensors that the tests of `fxi equiv --ranks` read.

    python -m tools.capture_dtensors --out tests/fixtures/sharded

Each folder has a file for each rank, and the program on one device lies beside it. The logs are those of
`torch.compile`, and the other graphs are traced with their gradients by `make_fx`. The process group is fake.
"""

import argparse
import contextlib
import multiprocessing
import os
import re
from collections.abc import Callable
from pathlib import Path

import torch
import torch._dynamo  # Once, and not in each rank's process.
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.parallel import (
    ColwiseParallel,
    RowwiseParallel,
    SequenceParallel,
    loss_parallel,
    parallelize_module,
)
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.testing._internal.distributed.fake_pg import FakeStore

from tools.capture_sharded import like, local, named, save

LABELS = torch.zeros(8, dtype=torch.long)

# Each with its ranks, and its inputs with their placements.
TRACED: dict[str, tuple[Callable[..., Tensor], int, list[tuple[Tensor, Placement]]]] = {
    "uneven": (
        lambda x, up, down: (x @ up).relu() @ down,
        3,
        [(torch.zeros(7, 4), Shard(0)), (torch.zeros(4, 11), Shard(0)), (torch.zeros(11, 5), Shard(1))],
    ),
    "classes": (functional.cross_entropy, 2, [(torch.zeros(8, 12), Shard(1)), (LABELS, Replicate())]),
    "rows": (functional.cross_entropy, 2, [(torch.zeros(8, 12), Shard(0)), (LABELS, Shard(0))]),
    "norm": (lambda x: x / torch.linalg.vector_norm(x) - x.max(), 2, [(torch.zeros(8, 12), Shard(1))]),
}
LOGGED = {"sequence": 2, "grid": 4}


def trace(name: str, ranks: int, path: Path) -> None:
    function, _, inputs = TRACED[name]
    models = [whole for whole, _ in inputs]
    if ranks > 1:
        mesh = init_device_mesh("cpu", (ranks,))
        models = [distribute_tensor(whole, mesh, [placement], src_data_rank=None) for whole, placement in inputs]

    def placed(tensor: Tensor, model: Tensor) -> Tensor:
        if isinstance(tensor, DTensor) and isinstance(model, DTensor):
            wanted = [Replicate() if it.is_partial() else it for it in model.placements]
            return tensor.redistribute(placements=wanted)
        return tensor

    def run(*parts: Tensor) -> list[Tensor]:
        wholes = [like(part, model) for part, model in zip(parts, models, strict=True)]
        weights = [it for it in wholes if it.is_floating_point()]
        with loss_parallel() if name == "classes" and ranks > 1 else contextlib.nullcontext():
            result = function(*wholes)
            result = placed(result, result)
            gradients = torch.autograd.grad(result, weights, result.detach().cos())
        return [local(it) for it in (result, *map(placed, gradients, weights))]

    parts = [local(it).detach().requires_grad_(it.is_floating_point()) for it in models]
    module = make_fx(run, tracing_mode="fake", _allow_non_fake_inputs=True)(*parts)
    module.graph.eliminate_dead_code()
    save(named(module, list("abc"[: len(parts)])), path)


def log(name: str, ranks: int, path: Path) -> None:
    model, x = nn.Sequential(nn.Linear(8, 12, bias=False), nn.ReLU(), nn.Linear(12, 8, bias=False)), torch.zeros(6, 8)
    if name == "sequence":
        model.insert(0, nn.LayerNorm(8))
    if name == "sequence" and ranks > 1:
        styles = {
            "0": SequenceParallel(sequence_dim=0),
            "1": ColwiseParallel(input_layouts=Shard(0)),
            "3": RowwiseParallel(output_layouts=Shard(0)),
        }
        parallelize_module(model, init_device_mesh("cpu", (ranks,)), styles, src_data_rank=None)
        x = torch.zeros(3, 8)
    elif ranks > 1:
        mesh = init_device_mesh("cpu", (2, 2))
        x = distribute_tensor(x, mesh, [Shard(0), Replicate()], src_data_rank=None)
        for dim, layer in enumerate((model[0], model[2])):
            weight = layer.get_parameter("weight").detach()
            layer.weight = nn.Parameter(distribute_tensor(weight, mesh, [Replicate(), Shard(dim)], src_data_rank=None))
    with path.open("w") as file:
        os.dup2(file.fileno(), 2)
        torch._logging.set_logs(graph_code=True, aot_graphs=True)
        torch.compile(lambda x: model(x), backend="aot_eager", fullgraph=True)(x.requires_grad_())
    lines = [line for line in path.read_text().splitlines(keepends=True) if "fw_metadata=" not in line]
    path.write_text(re.sub(r"/\S*/(?=torch/|tools/)", "", "".join(lines)))


def capture(name: str, rank: int, ranks: int, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if ranks > 1:
        dist.init_process_group("fake", rank=rank, world_size=ranks, store=FakeStore())
    (trace if name in TRACED else log)(name, ranks, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    out = parser.parse_args().out
    for name, ranks in ({name: case[1] for name, case in TRACED.items()} | LOGGED).items():
        suffix = "py" if name in TRACED else "log"
        jobs = [(name, rank, ranks, out / name / f"rank{rank}.{suffix}") for rank in range(ranks)]
        for job in [(name, 0, 1, out / f"{name}.{suffix}"), *jobs]:
            process = multiprocessing.get_context("fork").Process(target=capture, args=job)
            process.start()
            process.join()
            if process.exitcode != 0:
                raise SystemExit(f"could not trace {job[-1]}")


if __name__ == "__main__":
    main()
