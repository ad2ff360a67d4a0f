"""Write the graphs of a small Llama, alone and under PyTorch's own parallelisms, for `fxi equiv --ranks`.

    python -m tools.capture_sharded --out DIR [--kinds tp sp fsdp] [--ranks 2] [--layers 2]

Each graph takes the tokens, the targets and the weights, and returns the logits and the gradient of every weight. The
process group is fake and the graphs are traced but not run, so this needs no cluster.
"""

import argparse
import functools
import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
import torch._dynamo  # Once, and not in each rank's process.
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.parallel import (
    ColwiseParallel,
    ParallelStyle,
    PrepareModuleInput,
    RowwiseParallel,
    SequenceParallel,
    parallelize_module,
)
from torch.func import functional_call
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.testing._internal.distributed.fake_pg import FakeStore

HEAD = 4


@dataclass(frozen=True)
class Sizes:
    """They grow with the ranks, so that each rank has heads, rows and positions of its own."""

    ranks: int
    layers: int

    @property
    def width(self) -> int:
        return 2 * self.ranks * HEAD

    @property
    def vocabulary(self) -> int:
        return 11 * self.ranks


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.wq, self.wk, self.wv, self.wo = (nn.Linear(width, width // share, bias=False) for share in (1, 2, 2, 1))

    def forward(self, x: Tensor, turns: Tensor) -> Tensor:
        query, key, value = (part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.wq, self.wk, self.wv))
        query, key = (rotated(heads, turns) for heads in (query, key))
        key, value = (heads.unsqueeze(2).expand(-1, -1, 2, -1, -1).flatten(1, 2) for heads in (key, value))
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        return self.wo(mixed.transpose(1, 2).flatten(2))


def rotated(heads: Tensor, turns: Tensor) -> Tensor:
    first, second = heads.chunk(2, -1)
    return heads * turns.cos() + torch.cat([-second, first], -1) * turns.sin()


class Mlp(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.up = (nn.Linear(width, 3 * width, bias=False) for _ in range(2))
        self.down = nn.Linear(3 * width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(functional.silu(self.gate(x)) * self.up(x))


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first_norm, self.attention = nn.RMSNorm(width, 1e-5), Attention(width)
        self.second_norm, self.mlp = nn.RMSNorm(width, 1e-5), Mlp(width)

    def forward(self, x: Tensor, turns: Tensor) -> Tensor:
        x = x + self.attention(self.first_norm(x), turns)
        return x + self.mlp(self.second_norm(x))


class Llama(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.width)
        self.layers = nn.ModuleList(Layer(sizes.width) for _ in range(sizes.layers))
        self.norm, self.head = nn.RMSNorm(sizes.width, 1e-5), nn.Linear(sizes.width, sizes.vocabulary, bias=False)

    def forward(self, tokens: Tensor, turns: Tensor) -> Tensor:
        x = self.embedding(tokens)
        for layer in self.layers:
            x = layer(x, turns)
        return self.head(self.norm(x))


def plan(shards_sequence: bool) -> dict[str, ParallelStyle]:
    between = Shard(1) if shards_sequence else Replicate()
    styles: dict[str, ParallelStyle] = {
        "embedding": RowwiseParallel(input_layouts=Replicate(), output_layouts=between),
        "head": ColwiseParallel(input_layouts=between, output_layouts=Replicate()),
    }
    styles |= {
        f"layers.*.{name}": ColwiseParallel()
        for name in ("attention.wq", "attention.wk", "attention.wv", "mlp.gate", "mlp.up")
    }
    styles |= {f"layers.*.{name}": RowwiseParallel(output_layouts=between) for name in ("attention.wo", "mlp.down")}
    if shards_sequence:
        styles |= {name: SequenceParallel() for name in ("layers.*.first_norm", "layers.*.second_norm", "norm")}
        styles["layers.*.attention"] = PrepareModuleInput(
            input_layouts=(between, None), desired_input_layouts=(Replicate(), None)
        )
        styles["layers.*.mlp"] = PrepareModuleInput(input_layouts=between, desired_input_layouts=Replicate())
    return styles


def local(tensor: Tensor) -> Tensor:
    return tensor.to_local() if isinstance(tensor, DTensor) else tensor


def like(part: Tensor, model: Tensor) -> Tensor:
    if not isinstance(model, DTensor):
        return part
    return DTensor.from_local(part, model.device_mesh, model.placements, shape=model.shape, stride=model.stride())


def fully_sharded(mesh: DeviceMesh, weight: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """A rank's rows of a weight, and the way back to all of them, whose gradient is a mean over the ranks."""
    shard = distribute_tensor(local(weight).detach(), mesh, [Shard(0)], src_data_rank=None)

    def gathered(part: Tensor) -> Tensor:
        whole = like(part, shard)
        assert isinstance(whole, DTensor)
        return like(whole.full_tensor(grad_placements=[Partial("avg")]), weight)

    return shard.to_local(), gathered


def step(kind: str, sizes: Sizes) -> torch.fx.GraphModule:
    model, batch, batches = Llama(sizes), 2 * sizes.ranks, None
    if kind == "fsdp":
        batches = init_device_mesh("cpu", (sizes.ranks,))
    elif kind == "fsdp_tp":
        mesh = init_device_mesh("cpu", (2, sizes.ranks // 2), mesh_dim_names=("dp", "tp"))
        batches = mesh["dp"]
        parallelize_module(model, mesh["tp"], plan(shards_sequence=True), src_data_rank=None)
    elif kind != "single":
        parallelize_module(model, init_device_mesh("cpu", (sizes.ranks,)), plan(kind == "sp"), src_data_rank=None)
    weights = dict(model.named_parameters())
    held = [
        (local(it), functools.partial(like, model=it)) if batches is None else fully_sharded(batches, it)
        for it in weights.values()
    ]

    def run(tokens: Tensor, turns: Tensor, targets: Tensor, *parts: Tensor) -> list[Tensor]:
        whole = {name: restore(part) for name, part, (_, restore) in zip(weights, parts, held, strict=True)}
        logits = functional_call(model, whole, (tokens, turns))
        loss = -(logits.log_softmax(-1) * targets).sum(-1).mean()
        return [logits, *torch.autograd.grad(loss, parts)]

    rows, length = batch // (1 if batches is None else batches.size()), 3 * sizes.ranks
    data = [
        torch.zeros(rows, length, dtype=torch.long),
        torch.zeros(length, HEAD),
        torch.zeros(rows, length, sizes.vocabulary),
    ]
    module = make_fx(run, tracing_mode="fake", _allow_non_fake_inputs=True)(
        *data, *(part.detach().requires_grad_() for part, _ in held)
    )
    module.graph.eliminate_dead_code()
    return named(
        module, ["tokens", "turns", "targets", *(name.replace(".weight", "").replace(".", "_") for name in weights)]
    )


def named(module: torch.fx.GraphModule, names: list[str]) -> torch.fx.GraphModule:
    module.graph.set_codegen(torch.fx.graph.CodeGen())
    for node, name in zip(module.graph.find_nodes(op="placeholder", sort=True), names, strict=True):
        node.name = node.target = f"{name}_"
    module.recompile()
    return module


def save(module: torch.fx.GraphModule, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(module.print_readable(print_output=False, include_stride=True, include_device=True))


def capture(kind: str, sizes: Sizes, rank: int, path: Path) -> None:
    dist.init_process_group("fake", rank=rank, world_size=sizes.ranks, store=FakeStore())
    save(step(kind, sizes), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--kinds", nargs="+", default=["tp", "sp", "fsdp"], choices=["tp", "sp", "fsdp", "fsdp_tp"])
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--layers", type=int, default=2)
    arguments = parser.parse_args()
    sizes = Sizes(arguments.ranks, arguments.layers)
    for rank in range(sizes.ranks):
        for kind in arguments.kinds:
            # DTensor caches what it works out, and would hand one rank's place in the mesh to the next.
            path = arguments.out / kind / f"rank{rank}.py"
            process = multiprocessing.get_context("fork").Process(target=capture, args=(kind, sizes, rank, path))
            process.start()
            process.join()
            if process.exitcode != 0:
                raise SystemExit(f"could not trace {path}")
    # Autograd cannot be forked once it has run.
    save(step("single", sizes), arguments.out / "single.py")


if __name__ == "__main__":
    main()
