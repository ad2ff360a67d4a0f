"""Extra calls and known differences for src/ops/rules/linalg."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

EMPTY = r"<\w+\[(\d+, )*0[],]"

KNOWN: dict[str, str] = {
    rf"^aten\._trilinear\..*{EMPTY}.* -> (?!error)": "with an empty operand, sizes that differ are not compared",
    r"^aten\.fft_rfftfreq\.\w+\(-[123],?": "halving a small negative length happens to give a valid size",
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
    yield partial(aten.chain_matmul, [batch[0], batch[0, :, :2]])
    for order in ("fro", "nuc"):
        yield partial(aten.linalg_cond.p_str, batch, order)
    yield partial(aten.orgqr, batch, batch[:, 0])
    for function in (aten.linalg_pinv, aten.linalg_matrix_rank):
        yield partial(function.default, batch, 0.1)
    yield partial(aten.linalg_pinv.rcond_tensor, batch, torch.ones(2))
    yield partial(aten.linalg_matrix_rank.tol_tensor, batch, torch.ones(2))


def signals() -> Iterator[Callable[[], Any]]:
    for signal in (torch.ones(40), torch.ones(2, 40), torch.ones(2, 40, dtype=torch.complex64)):
        for window in (None, torch.ones(6)):
            yield partial(aten.stft.default, signal, 8, 2, 6, window, False, None, True)
            yield partial(aten.stft.default, signal, 8, 3, 6, window, False, False, False, True)
            yield partial(aten.stft.center, signal, 8, None, 6, window, True, "reflect", False, None, True)


def programs() -> Iterator[Callable[[], Any]]:
    for family in (products, matrices, signals):
        yield from family()
