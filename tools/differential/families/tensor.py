"""Extra calls and known differences for src/ops/rules/tensor."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

UNUSED = "PyTorch lets a negative size or stride through where it happens not to be used"
KNOWN: dict[str, str] = {
    r"^(aten._reshape_alias\w*|aten.tile|aten.repeat|aten.masked_scatter_backward)\..*no item below 0": UNUSED,
    r"^(\w+.(new_)?empty_strided|prims.uniform|prims.broadcast_in_dim)\..*no item below 0": UNUSED,
    r"^aten.gradient.tensorarray.* do not fit": "PyTorch may broadcast coordinates of another length, to no purpose",
    r"^aten._unsafe_masked_index.default\(<\w+\[0": "the shortcut for an empty tensor gives a shape of its own",
    r"^aten.diff.\w+\(<[^>]*>, 0, ": "with an order of 0, PyTorch makes a copy after only some of its checks",
    r"^quantized_decomposed.dequantize_per_tensor.*must be real": "a complex scale passes through Python's arithmetic",
    r"^aten._unsafe_index.*at least one tensor": "PyTorch lets a call without an index through if the tensor is empty",
    r"^aten.resolve_(conj|neg).*-> \w+\[[^]]+\]cpu$": "a flag that dumps do not show decides whether it copies",
    r"^prims.prod.*twice": "PyTorch reduces one dimension at a time, so a repeated number names another",
}


def programs() -> Iterator[Callable[[], Any]]:
    cpu, seed = torch.device("cpu"), torch.tensor(1)
    yield partial(prims.inductor_seed, cpu)
    for dtype in (torch.int32, torch.uint8, torch.bool):
        yield partial(prims.maximum_value, dtype)
        yield partial(prims.minimum_value, dtype)
    yield partial(prims.inductor_rand_eager_offset, 4, cpu)
    yield partial(aten._functional_sym_constrain_range, 3, 0, 5, seed)
    yield partial(aten._functional_sym_constrain_range_for_size, 3, 0, 5, seed)
    for size in ([3], [2, 3], [2, 3, 4, 5]):
        yield partial(prims.inductor_seeds, size[0], cpu)
        yield partial(prims.inductor_lookup_seed, torch.arange(size[0]), 1)
        yield partial(prims.inductor_random, size, seed, "rand")
        yield partial(prims.inductor_randint, 0, 5, size, seed)
        yield partial(aten.lift_fresh_copy, torch.ones(size))
        for program in (views, factories, draws, lookups, composites):
            yield from program(torch.rand(size))


def views(x: torch.Tensor) -> Iterator[Callable[[], Any]]:
    for op in (aten._neg_view, aten.adjoint, aten.conj, aten.zero):
        yield partial(op.default, x)
    for op in (aten.swapaxes.default, aten.swapdims.default, aten.moveaxis.int):
        yield partial(op, x, 0, -1)
    for op in (aten.concat, aten.concatenate, aten.row_stack):
        yield partial(op.default, [x, x])
    for op in (aten.split.sizes, aten.unsafe_split_with_sizes.default):
        yield partial(op, x, [1, len(x) - 1])
    for op in (prims.copy_strided, prims.inductor_force_stride_order):
        yield partial(op, x, list(x.stride()))
    for dtype in (torch.int32, torch.uint8, torch.float64):
        yield partial(aten.view.dtype, x.repeat(*x.shape[:-1], 2), dtype)
        yield partial(prims.view_of_dtype, x, dtype)
    for op in (prims.real, prims.imag):
        yield partial(op, x.cfloat())
    yield partial(aten._lazy_clone, x)
    yield partial(aten._stack, [x, x], -1)
    yield partial(aten.moveaxis.intlist, x, [0], [-1])
    yield partial(aten.meshgrid.default, [x.flatten(), x.flatten()[:2]])
    yield partial(aten._reshape_alias, x, [2], [1])
    yield partial(aten.to.other, x, x.double())
    yield partial(prims.collapse, x, 0, x.dim() - 1)
    yield partial(prims.reshape, x, [x.numel()])
    yield partial(prims.device_put, x, x.device)


def factories(x: torch.Tensor) -> Iterator[Callable[[], Any]]:
    size, options = list(x.shape), {"dtype": x.dtype, "device": x.device, "requires_grad": False}
    for op in (aten.bartlett_window, aten.blackman_window, aten.hamming_window, aten.hann_window, aten.kaiser_window):
        for more in ((), (False,), (True, 0.5), (True, 0.5, 0.5)):
            yield partial(op, len(x), *more, dtype=x.dtype)
    yield partial(aten.fill_diagonal_, x.clone(), 1)
    yield partial(aten.fill.Tensor, x, x.sum())
    yield partial(aten.fill_.Tensor, x.clone(), x.sum())
    yield partial(prims.empty, size, **options)
    yield partial(prims.empty_permuted, size, list(range(x.dim()))[::-1], **options)
    yield partial(prims.full, size, 2, **options)
    yield partial(prims.full_like, x, 2, **options)


def draws(x: torch.Tensor) -> Iterator[Callable[[], Any]]:
    size, options = list(x.shape), {"generator": None, "dtype": x.dtype}
    for op in (aten.cauchy, aten.exponential, aten.log_normal, aten.uniform, aten.normal_functional):
        yield partial(op.default, x, 0.25)
    for op in (aten.geometric.default, aten.bernoulli.p):
        yield partial(op, x, 0.25)
    for op in (aten.bernoulli.Tensor, aten.bernoulli_.Tensor):
        yield partial(op, x.clone(), x)
    for op in (aten.random, aten.random_):
        for bounds in ((), (2,), (0, 2)):
            yield partial(op, x.clone(), *bounds)
    yield partial(aten._sample_dirichlet, x)
    yield partial(aten.randint_like.Tensor, x, torch.tensor(2))
    yield partial(aten.binomial, x * 9, x)
    yield partial(aten.poisson, x)
    yield partial(aten._standard_gamma, x)
    yield partial(aten.normal.float_Tensor, 1.0, x)
    yield partial(aten.randperm.default, len(x), dtype=torch.int32)
    for op, arguments in (
        (aten.rand.generator, [size]),
        (aten.randn.generator, [size]),
        (aten.rand_like.generator, [x]),
        (aten.randn_like.generator, [x]),
        (aten.randint.generator, [2, size]),
        (aten.randint.low_generator, [0, 2, size]),
        (aten.randint_like.generator, [x, 2]),
        (aten.randint_like.low_generator_dtype, [x, 0, 2]),
        (aten.randint_like.Tensor_generator, [x, torch.tensor(2)]),
        (aten.randperm.generator, [len(x)]),
    ):
        yield partial(op, *arguments, **options)


def lookups(x: torch.Tensor) -> Iterator[Callable[[], Any]]:
    for op in (aten._aminmax.dim, aten._logcumsumexp, aten.unique_dim_consecutive, prims.prepare_softmax_online):
        yield partial(op, x, -1)
    yield partial(aten._index_put_impl, x, [torch.tensor([0, 1])], x[0])
    yield partial(prims._unsafe_index_put_, x.clone(), [torch.tensor([0, 1])], x[0])
    yield partial(aten.nonzero_numpy, x)
    yield partial(aten._aminmax.default, x)
    yield partial(aten.special_logsumexp, x, [0])
    yield partial(aten.norm.ScalarOpt_dtype, x, 2, dtype=torch.float64)
    yield partial(aten.norm.ScalarOpt_dim_dtype, x, 2, [0], True, dtype=torch.float64)
    yield partial(aten.bucketize.Scalar, 0.5, x.flatten())
    yield partial(aten.isin.Scalar_Tensor, 1, x)
    yield partial(aten.isin.Tensor_Scalar, x, 1)
    yield partial(aten.scatter.value_reduce, x, 0, x.long(), 2, reduce="add")


def composites(x: torch.Tensor) -> Iterator[Callable[[], Any]]:
    yield partial(aten.frobenius_norm.dim, x, [0, -1][: x.dim()], True)
    yield partial(aten.nuclear_norm.dim, x, [0, 1])
    yield partial(aten.nuclear_norm.default, x)
    yield partial(aten.linalg__powsum, x, 2, [0])
    for dim in (0, -1, x.dim() - 1):
        yield partial(aten.norm_except_dim, x, 2, dim)
    yield partial(aten.vander, x, 4)
    yield partial(aten.trapz.dx, x, dx=0.5)
    yield partial(aten.gradient.scalarint, x, spacing=2, dim=0)
    yield partial(aten.gradient.scalararray, x, spacing=2, dim=[0])
    yield partial(aten.gradient.array, x, dim=[0])
    for kind, spacing in (("scalarray", [2]), ("tensorarray", [torch.arange(len(x))])):
        yield partial(getattr(aten.gradient, f"{kind}int"), x, spacing=spacing, dim=0)
    yield partial(aten.gradient.scalarrayarray, x, spacing=[2], dim=[0])
    yield partial(aten.flatten_dense_tensors, [x, x[0]])
    yield partial(aten.unflatten_dense_tensors, torch.ones(x.numel() * 2), [x, x[0]])
    for first in (False, True):
        yield partial(aten.pad_sequence, [x, x[:1]], first)
        yield partial(aten._pack_padded_sequence, x[None].expand(len(x), *x.shape), torch.ones(len(x)).long(), first)
        yield partial(aten._pad_packed_sequence, x, torch.ones(len(x)).long(), first, 0, 4)
    yield partial(aten._reshape_copy, x, [-1])
    yield partial(prims.resize, x[:0].clone(), x.shape)
    for op in (aten._is_all_true, aten._is_any_true):
        yield partial(op, x > 0)
