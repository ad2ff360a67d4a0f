"""Extra calls and known differences for src/ops/rules/linalg."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

EMPTY = r"<\w+\[(\d+, )*0[],]"
LAYER = r"^aten\.(lstm|gru|rnn_\w+)\.(input|data)\("

KNOWN: dict[str, str] = {
    rf"^aten\.(bmm|baddbmm|matmul|linalg_matmul|einsum|_trilinear)\..*{EMPTY}.* must have (one dtype|\d+ dim)": (
        "an empty product returns before its operands are compared"
    ),
    r"^(aten\._|prims\.)fft_(c2c|c2r|r2c)\..*(, \[|dim = \[)[^]]*-\d": (
        "the kernels do not wrap a negative dimension, and reach outside their buffers"
    ),
    r"^(aten\._|prims\.)fft_(c2c|c2r|r2c)\..* -> error: (.* twice|dimension \d+ is out of range)": (
        "the kernels do not check their dimensions"
    ),
    r"^aten\._(cdist_backward|euclidean_dist|weight_int8pack_mm)\..* -> error: .*(do not fit|dimensions here)": (
        "the kernel relies on its caller to check the shapes"
    ),
    r"^aten\.mkldnn_rnn_layer(_backward)?\..* -> error: .* dimensions here": "oneDNN is given bare pointers",
    r"^aten\.mkldnn_rnn_layer\..*, unknown\)$": "the workspace depends on oneDNN",
    rf"{LAYER}.* -> error: .*(must have shape|dimensions? here|`params` must hold|`num_layers` must)": (
        "the CPU broadcasts states and biases or ignores their sizes, which cuDNN and the modules reject"
    ),
    r"^aten\.(lstm|gru|rnn_\w+)\.data\(<[^>]*>, <i64\[(?!5\])": "the values of `batch_sizes` must add up to the rows",
}


def products() -> Iterator[Callable[[], Any]]:
    ones, offsets = partial(torch.ones, dtype=torch.bfloat16), torch.tensor([8, 16], dtype=torch.int32)
    yield partial(aten._grouped_mm, ones(16, 8), ones(2, 8, 24), offsets)
    yield partial(aten._grouped_mm, ones(8, 16), ones(16, 24), offsets)
    yield partial(aten._grouped_mm, ones(2, 8, 24), ones(24, 16), offsets)
    yield partial(aten._grouped_mm, ones(2, 16, 8), ones(2, 5, 8).mT)

    x, y = torch.ones(4, 6), torch.ones(6, 5)
    yield partial(aten._addmm_activation, torch.ones(5), x, y)
    yield partial(aten._int_mm, x.char(), y.char())
    yield partial(aten._weight_int8pack_mm, torch.ones(4, 32), torch.ones(8, 32).char(), torch.ones(8))
    yield partial(aten.linalg_matmul, x, y)
    yield partial(aten.ger, x[0], y[0])
    left, right = torch.ones(16, 32).to(torch.float8_e4m3fn), torch.ones(48, 32).to(torch.float8_e4m3fn).T
    yield partial(aten._scaled_mm, left, right, torch.ones(()), torch.ones(()))
    yield partial(aten._scaled_mm, left, right, torch.ones(16, 1), torch.ones(1, 48), out_dtype=torch.bfloat16)
    one = [torch.ones(())]
    yield partial(aten._scaled_mm_v2, left, right, one, [0], [0], one, [0], [0], None, torch.bfloat16)

    sizes = dict(zip("bhijkd", (2, 3, 4, 5, 6, 7), strict=True))
    for equation in (
        *("bhid,bhjd->bhij", "bihd,bjhd->bhij", "bhij,bjhd->bihd", "ij,jk->ki", "bid,hd->bhi", "bhi,hij->bhj"),
        *("i,j->ij", "i,j->ji", "bi,bj->bij", "bij,j->bij", "bi,hj->bhij", "ij,jk,kd->di", "bii->ib", "bhij->jb"),
    ):
        operands = [torch.ones([sizes[label] for label in term]) for term in equation.partition("-")[0].split(",")]
        yield partial(aten.einsum, equation, operands)
    yield partial(aten.einsum, "ij,jk,kd", [x, y, y.T], path=[1, 2, 0, 1])


def matrices() -> Iterator[Callable[[], Any]]:
    batch = torch.eye(3).repeat(2, 1, 1)
    for function in (aten.det, aten.slogdet, aten.inverse, aten.matrix_exp, aten._linalg_eigvals, aten._lu_with_info):
        yield partial(function, batch)
    yield partial(aten.matrix_power, batch, 3)
    yield partial(aten.orgqr, batch, batch[:, 0])
    for function in (aten.linalg_pinv, aten.linalg_matrix_rank):
        yield partial(function.default, batch, 0.1)
    yield partial(aten.linalg_pinv.rcond_tensor, batch, torch.ones(2))
    yield partial(aten.linalg_matrix_rank.tol_tensor, batch, torch.ones(2))


def rounding() -> Iterator[Callable[[], Any]]:
    x, scale, zero = torch.ones(2, 3, 4), torch.ones(3), torch.zeros(3, dtype=torch.int32)
    yield partial(aten.fake_quantize_per_tensor_affine, x, 0.5, 0, -8, 7)
    yield partial(aten.fake_quantize_per_tensor_affine.tensor_qparams, x, scale[:1], zero[:1], -8, 7)
    yield partial(aten.fake_quantize_per_channel_affine, x, scale, zero, 1, -8, 7)
    yield partial(aten._fake_quantize_learnable_per_tensor_affine, x, scale[:1], zero[:1].float(), -8, 7)
    yield partial(aten._fake_quantize_learnable_per_channel_affine, x, scale, zero.float(), 1, -8, 7)
    yield partial(aten.fake_quantize_per_tensor_affine_cachemask_backward, x, x.bool())
    yield partial(aten.fake_quantize_per_channel_affine_cachemask_backward, x, x.bool())


def losses() -> Iterator[Callable[[], Any]]:
    scores, targets = torch.ones(6, 2, 4, requires_grad=True), torch.ones(2, 3, dtype=torch.int64)
    for lengths in (([6, 5], [3, 2]), (torch.tensor([6, 5]), torch.tensor([3, 2]))):
        yield partial(aten._ctc_loss, scores, targets, *lengths)
        yield partial(aten.ctc_loss, scores, targets, *lengths)


def recurrent() -> Iterator[Callable[[], Any]]:
    nn, steps = torch.nn, torch.ones(5, 2, 3)
    packed = nn.utils.rnn.pack_padded_sequence(steps, [5, 3])
    for cell in (nn.RNNCell, partial(nn.RNNCell, nonlinearity="relu"), nn.GRUCell, nn.LSTMCell):
        for bias in (False, True):
            yield partial(cell(3, 4, bias), steps[0])
    for layer in (nn.RNN, partial(nn.RNN, nonlinearity="relu"), nn.GRU, nn.LSTM, partial(nn.LSTM, proj_size=2)):
        for options in ({}, {"batch_first": True, "bias": False}, {"num_layers": 2, "bidirectional": True}):
            yield partial(layer(3, 4, **options), steps)
            yield partial(layer(3, 4, **options), packed)


def programs() -> Iterator[Callable[[], Any]]:
    for family in (products, matrices, rounding, losses, recurrent):
        yield from family()
