"""Llama 3 8B in three pieces, which are compiled and sharded one by one. Each calls its main input `x`, so that
Dynamo gives the batch and the sequence the same symbols in all of them."""

import torch
from torch import Tensor, nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import Replicate
from torch.distributed.tensor.parallel import ColwiseParallel, ParallelStyle, RowwiseParallel, parallelize_module
from torch.nn import functional

VOCABULARY, WIDTH, HIDDEN, HEAD, KEY_HEADS, LAYERS = 128256, 4096, 14336, 128, 8, 32


def linear(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False)


def rotate(x: Tensor, angles: Tensor) -> Tensor:
    first, second = x.float().chunk(2, -1)
    cos, sin = angles.unsqueeze(2).unbind(0)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.merge = linear(WIDTH, WIDTH), linear(WIDTH, WIDTH)
        self.key, self.value = linear(WIDTH, KEY_HEADS * HEAD), linear(WIDTH, KEY_HEADS * HEAD)

    def forward(self, x: Tensor, angles: Tensor) -> Tensor:
        query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        query, key, value = (own.transpose(1, 2) for own in (rotate(query, angles), rotate(key, angles), value))
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        return self.merge(mixed.transpose(1, 2).flatten(2))


class Mlp(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate, self.up, self.down = linear(WIDTH, HIDDEN), linear(WIDTH, HIDDEN), linear(HIDDEN, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(functional.silu(self.gate(x)) * self.up(x))


class Embedding(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(VOCABULARY, WIDTH, _weight=torch.empty(VOCABULARY, WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        return self.table(x)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.attention = nn.RMSNorm(WIDTH, 1e-5), Attention()
        self.mlp_norm, self.mlp = nn.RMSNorm(WIDTH, 1e-5), Mlp()

    def forward(self, x: Tensor, angles: Tensor) -> Tensor:
        x = x + self.attention(self.attention_norm(x), angles)
        return x + self.mlp(self.mlp_norm(x))


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.output = nn.RMSNorm(WIDTH, 1e-5), linear(WIDTH, VOCABULARY)

    def forward(self, x: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self.output(self.norm(x)).flatten(0, 1).float(), labels.flatten())


class Llama(nn.Module):
    def __init__(self, layers: int = LAYERS) -> None:
        super().__init__()
        self.embedding, self.head = Embedding(), Head()
        self.blocks = nn.ModuleList(Block() for _ in range(layers))

    def pieces(self) -> list[nn.Module]:
        return [self.embedding, *self.blocks, self.head]

    def split(self, mesh: DeviceMesh) -> None:
        """Tensor parallelism, as in Megatron."""
        styles: dict[str, ParallelStyle] = {
            "embedding.table": ColwiseParallel(output_layouts=Replicate()),
            "head.output": ColwiseParallel(output_layouts=Replicate()),
        }
        for name in ("attention.query", "attention.key", "attention.value", "mlp.gate", "mlp.up"):
            styles[f"blocks.*.{name}"] = ColwiseParallel()
        for name in ("attention.merge", "mlp.down"):
            styles[f"blocks.*.{name}"] = RowwiseParallel()
        parallelize_module(self, mesh, styles, src_data_rank=None)

    def forward(self, tokens: Tensor, angles: Tensor, labels: Tensor) -> Tensor:
        x = self.embedding(tokens)
        for block in self.blocks:
            x = block(x, angles)
        return self.head(x, labels)
