"""Write the graphs of corpus/distributed: a tensor-parallel block and a mixture-of-experts block.

    python -m tools.capture_distributed

The process group is fake and the graphs are traced but not run, so this needs no cluster.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as collectives
from torch import Tensor, nn
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.nn import functional
from torch.testing._internal.distributed.fake_pg import FakeStore

ROOT = Path(__file__).resolve().parent.parent
WIDTH, HEAD, HIDDEN, TOKENS = 2048, 128, 8192, 4096


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4))

    def forward(self, x: Tensor) -> Tensor:
        heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        mixed = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], is_causal=True)
        return self.merge(mixed.transpose(1, 2).flatten(2))


class Mlp(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.up, self.down = nn.Linear(WIDTH, HIDDEN, bias=False), nn.Linear(HIDDEN, WIDTH, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(functional.gelu(self.up(x)))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention, self.mlp = Attention(), Mlp()

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(x)
        return x + self.mlp(x)


class Mixture(nn.Module):
    """Each rank holds two of the experts, and sends every token to the two that the router picks."""

    def __init__(self) -> None:
        super().__init__()
        self.ranks = dist.get_world_size()
        self.router = nn.Linear(WIDTH, 2 * self.ranks, bias=False)
        self.experts = nn.ModuleList([Mlp(), Mlp()])

    def forward(self, x: Tensor) -> Tensor:
        world = dist.group.WORLD
        weights, choices = self.router(x).softmax(-1).topk(2)
        choices = choices.flatten()
        order = choices.argsort(stable=True)
        sent = choices.new_zeros(2 * self.ranks).scatter_add(0, choices, torch.ones_like(choices))
        received = collectives.all_to_all_single(sent, None, None, world).view(self.ranks, 2)
        send_splits = sent.view(self.ranks, 2).sum(1).tolist()
        receive_splits = received.sum(1).tolist()
        loads = received.sum(0).tolist()
        for size in send_splits + receive_splits + loads:
            torch._check(size >= 0)
        torch._check(sum(send_splits) == choices.size(0))
        torch._check(sum(loads) == sum(receive_splits))

        rows = collectives.all_to_all_single(x[order // 2], receive_splits, send_splits, world)
        owners = torch.arange(2).repeat(self.ranks).repeat_interleave(received.flatten(), output_size=rows.size(0))
        by_expert = owners.argsort(stable=True)
        parts = [expert(part) for expert, part in zip(self.experts, rows[by_expert].split(loads), strict=True)]
        rows = torch.cat(parts)[by_expert.argsort()]
        rows = collectives.all_to_all_single(rows, send_splits, receive_splits, world)
        return (rows[order.argsort()].view(-1, 2, WIDTH) * weights.unsqueeze(-1)).sum(1)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.moe = nn.LayerNorm(WIDTH), Mixture()

    def forward(self, x: Tensor) -> Tensor:
        return x + self.moe(self.norm(x))


def tensor_parallel() -> tuple[nn.Module, Tensor]:
    columns = {name: ColwiseParallel() for name in ("attention.query", "attention.key", "attention.value", "mlp.up")}
    rows = {name: RowwiseParallel() for name in ("attention.merge", "mlp.down")}
    mesh = init_device_mesh("cpu", (dist.get_world_size(),))
    return parallelize_module(Block(), mesh, columns | rows, src_data_rank=None), torch.empty(2, TOKENS // 2, WIDTH)


def mixture_of_experts() -> tuple[nn.Module, Tensor]:
    return Layer(), torch.empty(TOKENS, WIDTH)


class Captured(Exception):
    """Ends the call once its graphs are written."""


def save(module: torch.fx.GraphModule, path: Path) -> None:
    stacks = ["nn_module_stack", "fwd_nn_module_stack"]
    text = module.print_readable(print_output=False, include_stride=True, include_device=True, additional_meta=stacks)
    text = re.sub(r"File: \S*/site-packages/", "File: ", text.replace(f"{ROOT}/", ""))
    # The keys of a module stack are addresses, which change from run to run.
    keys: dict[str, int] = {}
    text = re.sub(r"'(\d{10,})", lambda key: f"'{keys.setdefault(key[1], len(keys))}", text)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def capture(make: Callable[[], tuple[nn.Module, Tensor]], name: str, rank: int, ranks: int) -> None:
    def partition(*arguments: Any, **keywords: Any) -> None:
        halves = min_cut_rematerialization_partition(*arguments, **keywords)
        for phase, module in zip(("forward", "backward"), halves, strict=True):
            save(module, ROOT / "corpus" / "distributed" / name.format(phase=phase, rank=rank))
        raise Captured

    dist.init_process_group("fake", rank=rank, world_size=ranks, store=FakeStore())
    torch.compiler.reset()
    model, example = make()
    backend = aot_autograd(fw_compiler=lambda module, _: module, partition_fn=partition)
    try:
        torch.compile(model, backend=backend, fullgraph=True)(example.requires_grad_())
    except torch._dynamo.exc.BackendCompilerFailed as failure:
        with suppress(Captured):
            raise failure.inner_exception from None
    dist.destroy_process_group()


def main() -> None:
    torch.set_default_dtype(torch.bfloat16)
    torch.compiler.config.force_disable_caches = True
    torch._dynamo.config.capture_scalar_outputs = True
    for rank in range(2):
        capture(tensor_parallel, "tp/{phase}_rank{rank}.py", rank, ranks=2)
    capture(mixture_of_experts, "moe/{phase}.py", 0, ranks=4)


if __name__ == "__main__":
    main()
