"""Calls above the level of operators: modules, optimizers, autograd, compilers, collectives and CUDA utilities.

A workload holds what follows the imports. fxi reads the names from the keys of `STRUCTURAL`.
"""

from collections.abc import Callable
from typing import Any

import torch

nn, functional, distributed = torch.nn, torch.autograd.functional, torch.distributed
Entry = Callable[[torch.device], Callable[[], Any]]


def module(make: Callable[[], Any], *shapes: list[int], rows: int = 0) -> Entry:
    """Calls a module on random inputs, which are indices below `rows` if that is given."""

    def entry(device: torch.device) -> Callable[[], Any]:
        layer = make().to(device)
        inputs = [(torch.randint(rows, shape) if rows else torch.randn(shape)).to(device) for shape in shapes]
        return lambda: layer(*inputs)

    return entry


def optimizer(name: str) -> Entry:
    def entry(device: torch.device) -> Callable[[], Any]:
        layer = nn.Linear(3, 5).to(device)
        layer(torch.randn(2, 3, device=device)).sum().backward()
        return getattr(torch.optim, name)(layer.parameters(), lr=0.01).step

    return entry


def on_tensor(action: Callable[[torch.Tensor], Any], requires_grad: bool = False) -> Entry:
    def entry(device: torch.device) -> Callable[[], Any]:
        x = torch.randn(3, device=device, requires_grad=requires_grad)
        return lambda: action(x)

    return entry


def on_loss(action: Callable[[torch.Tensor, torch.Tensor], Any]) -> Entry:
    def entry(device: torch.device) -> Callable[[], Any]:
        x = torch.randn(3, device=device, requires_grad=True)
        loss = energy(x)
        return lambda: action(loss, x)

    return entry


def energy(x: torch.Tensor) -> torch.Tensor:
    return (x * x).sum()


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor) -> torch.Tensor:
        return x * 2

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> torch.Tensor:
        return gradient * 2


STRUCTURAL: dict[str, Entry] = {
    "nn.Module.__call__": module(lambda: nn.Linear(3, 5), [2, 3]),
    "nn.Module.Linear.__call__": module(lambda: nn.Linear(3, 5), [2, 3]),
    "nn.Module.Bilinear.__call__": module(lambda: nn.Bilinear(3, 4, 5), [2, 3], [2, 4]),
    "nn.Module.Conv1d.__call__": module(lambda: nn.Conv1d(3, 4, 2), [2, 3, 6]),
    "nn.Module.Conv2d.__call__": module(lambda: nn.Conv2d(3, 4, 2), [2, 3, 6, 8]),
    "nn.Module.Conv3d.__call__": module(lambda: nn.Conv3d(3, 4, 2), [2, 3, 5, 6, 8]),
    "nn.Module.ConvTranspose2d.__call__": module(lambda: nn.ConvTranspose2d(3, 4, 2), [2, 3, 6, 8]),
    "nn.Module.BatchNorm1d.__call__": module(lambda: nn.BatchNorm1d(3), [2, 3, 6]),
    "nn.Module.BatchNorm2d.__call__": module(lambda: nn.BatchNorm2d(3), [2, 3, 6, 8]),
    "nn.Module.InstanceNorm2d.__call__": module(lambda: nn.InstanceNorm2d(3), [2, 3, 6, 8]),
    "nn.Module.GroupNorm.__call__": module(lambda: nn.GroupNorm(2, 4), [3, 4, 5]),
    "nn.Module.LayerNorm.__call__": module(lambda: nn.LayerNorm(5), [2, 3, 5]),
    "nn.Module.RMSNorm.__call__": module(lambda: nn.RMSNorm(5), [2, 3, 5]),
    "nn.Module.Embedding.__call__": module(lambda: nn.Embedding(7, 5), [2, 3], rows=7),
    "nn.Module.EmbeddingBag.__call__": module(lambda: nn.EmbeddingBag(7, 5), [2, 3], rows=7),
    "nn.Module.MultiheadAttention.__call__": module(lambda: nn.MultiheadAttention(8, 2), *[[3, 2, 8]] * 3),
    "nn.Module.TransformerEncoderLayer.__call__": module(lambda: nn.TransformerEncoderLayer(8, 2, 16), [3, 2, 8]),
    "nn.Module.RNN.__call__": module(lambda: nn.RNN(3, 5), [4, 2, 3]),
    "nn.Module.LSTM.__call__": module(lambda: nn.LSTM(3, 5), [4, 2, 3]),
    "nn.Module.GRU.__call__": module(lambda: nn.GRU(3, 5), [4, 2, 3]),
    "nn.Module.ReLU.__call__": module(nn.ReLU, [2, 3]),
    "nn.Module.GELU.__call__": module(nn.GELU, [2, 3]),
    "nn.Module.SiLU.__call__": module(nn.SiLU, [2, 3]),
    "nn.Module.Sigmoid.__call__": module(nn.Sigmoid, [2, 3]),
    "nn.Module.Tanh.__call__": module(nn.Tanh, [2, 3]),
    "nn.Module.Softmax.__call__": module(lambda: nn.Softmax(1), [2, 3]),
    "nn.Module.Dropout.__call__": module(nn.Dropout, [2, 3]),
    "nn.Module.Dropout2d.__call__": module(nn.Dropout2d, [2, 3, 6, 8]),
    "nn.Module.MaxPool2d.__call__": module(lambda: nn.MaxPool2d(2), [2, 3, 6, 8]),
    "nn.Module.AvgPool2d.__call__": module(lambda: nn.AvgPool2d(2), [2, 3, 6, 8]),
    "nn.Module.AdaptiveAvgPool2d.__call__": module(lambda: nn.AdaptiveAvgPool2d(2), [2, 3, 6, 8]),
    "nn.Module.Sequential.__call__": module(lambda: nn.Sequential(nn.Linear(3, 5), nn.ReLU()), [2, 3]),
    "Optimizer.step": optimizer("SGD"),
    "Optimizer.SGD.step": optimizer("SGD"),
    "Optimizer.Adam.step": optimizer("Adam"),
    "Optimizer.AdamW.step": optimizer("AdamW"),
    "Optimizer.RMSprop.step": optimizer("RMSprop"),
    "Optimizer.Adagrad.step": optimizer("Adagrad"),
    "Optimizer.Adadelta.step": optimizer("Adadelta"),
    "Optimizer.NAdam.step": optimizer("NAdam"),
    "Optimizer.RAdam.step": optimizer("RAdam"),
    "Optimizer.Adamax.step": optimizer("Adamax"),
    "Optimizer.ASGD.step": optimizer("ASGD"),
    "torch.Tensor.backward": on_loss(lambda loss, x: loss.backward()),
    "torch.autograd.grad": on_loss(lambda loss, x: torch.autograd.grad(loss, x)),
    "torch.autograd.backward": on_loss(lambda loss, x: torch.autograd.backward(loss)),
    "torch.autograd.Function.apply": on_tensor(lambda x: Double.apply(x), requires_grad=True),
    "torch.autograd.functional.jacobian": on_tensor(lambda x: functional.jacobian(energy, x)),
    "torch.autograd.functional.hessian": on_tensor(lambda x: functional.hessian(energy, x)),
    "torch.autograd.functional.vjp": on_tensor(lambda x: functional.vjp(energy, x)),
    "torch.autograd.functional.jvp": on_tensor(lambda x: functional.jvp(energy, x, x)),
    # This back end needs no C++ compiler and no Triton.
    "torch.compile": on_tensor(lambda x: torch.compile(energy, backend="aot_eager")(x)),
    "torch.jit.trace": on_tensor(lambda x: torch.jit.trace(energy, x)(x)),
    "torch.jit.script": on_tensor(lambda x: torch.jit.script(energy)(x)),
    "torch.distributed.all_reduce": on_tensor(lambda x: distributed.all_reduce(x)),
    "torch.distributed.broadcast": on_tensor(lambda x: distributed.broadcast(x, 0)),
    "torch.distributed.reduce": on_tensor(lambda x: distributed.reduce(x, 0)),
    "torch.distributed.all_gather": on_tensor(lambda x: distributed.all_gather([torch.empty_like(x)], x)),
    "torch.distributed.reduce_scatter": on_tensor(lambda x: distributed.reduce_scatter(torch.empty_like(x), [x])),
    "torch.distributed.barrier": on_tensor(lambda x: distributed.barrier()),
    "torch.cuda.synchronize": on_tensor(lambda x: torch.cuda.synchronize()),
    "torch.cuda.empty_cache": on_tensor(lambda x: torch.cuda.empty_cache()),
    "torch.cuda.Stream": on_tensor(lambda x: torch.cuda.Stream().synchronize()),
    "torch.cuda.Event": on_tensor(lambda x: torch.cuda.Event().record()),
    "torch.cuda.current_device": on_tensor(lambda x: torch.cuda.current_device()),
    "torch.cuda.set_device": on_tensor(lambda x: torch.cuda.set_device(x.device)),
    "torch.cuda.memory_allocated": on_tensor(lambda x: torch.cuda.memory_allocated()),
    "torch.cuda.reset_peak_memory_stats": on_tensor(lambda x: torch.cuda.reset_peak_memory_stats()),
    "torch.cuda.manual_seed": on_tensor(lambda x: torch.cuda.manual_seed(0)),
}
