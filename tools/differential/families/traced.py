"""Calls that need a GPU, a process group or Inductor. They are compared with PyTorch's fake tensors."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import torch

from ..calls import Call, Operand, operand

CUDA = torch.device("cuda:0")
# These run neither on the CPU nor on fake tensors, so their rules cannot be compared.
UNTRACEABLE = re.compile(
    r"aten\.(_?pin_memory|batch_norm_(stats|elemt|gather_stats\w*|backward_(reduce|elemt)))\."
    r"|(c10d|c10d_functional|_dtensor|streams|profiler|fsdp|inductor)\."
)


def tensor(*shape: int, dtype: torch.dtype = torch.bfloat16, order: tuple[int, ...] = ()) -> Operand:
    """`order` lists the dimensions from the slowest in memory to the fastest."""
    order = order or tuple(range(len(shape)))
    packed = operand(dtype, tuple(shape[axis] for axis in order), str(CUDA))
    strides = tuple(packed.strides[order.index(axis)] for axis in range(len(shape)))
    return dataclasses.replace(packed, shape=shape, strides=strides)


def floats(*shape: int) -> Operand:
    return tensor(*shape, dtype=torch.float32)


def call(overload: str, *args: Any, **keywords: Any) -> Call:
    return Call(overload, args, keywords)


def attention() -> Iterator[Call]:
    name, seed, sums = "aten._scaled_dot_product_{}.default".format, tensor(dtype=torch.int64), floats(2, 4, 10)
    for order in ((0, 1, 2, 3), (0, 2, 1, 3)):
        x, bias = tensor(2, 4, 10, 8, order=order), tensor(2, 4, 10, 10)
        yield call(name("flash_attention"), x, x, x)
        yield call(name("cudnn_attention"), x, x, x, None, True)
        yield call(name("efficient_attention"), x, x, x, None, True)
        saved = x, x, x, x, x, sums
        yield call(name("flash_attention_backward"), *saved, None, None, 10, 10, 0.0, False, seed, seed)
        yield call(name("cudnn_attention_backward"), *saved, seed, seed, None, None, None, 10, 10, 0.0, False)
        yield call(name("efficient_attention_backward"), x, x, x, x, bias, x, sums, seed, seed, 0.0, [True] * 4)


def layers() -> Iterator[Call]:
    channels, reserve = floats(3), tensor(0, dtype=torch.uint8)
    for order in ((0, 1, 2, 3), (0, 2, 3, 1)):
        x = tensor(2, 3, 4, 5, dtype=torch.float32, order=order)
        for training in (True, False):
            yield call("aten.cudnn_batch_norm.default", x, *[channels] * 4, training, 0.1, 1e-5)
    x = floats(2, 3, 4, 5)
    yield call("aten.cudnn_batch_norm_backward.default", x, x, *[channels] * 5, 1e-5, reserve)
    yield call("aten._fused_rms_norm_backward.default", x, x, [5], floats(2, 3, 4, 1), floats(5), [True, True])
    yield call("aten._thnn_fused_lstm_cell.default", *[floats(2, 16)] * 2, floats(2, 4), *[floats(16)] * 2)
    state, output = floats(2, 4), floats(5, 2, 4)
    forward = floats(5, 2, 3), floats(16, 3), floats(16, 4), floats(16), floats(16), state, state, output, state, state
    yield call("aten.mkldnn_rnn_layer.default", *forward[:7], False, [], 2, 4, 1, True, False, False, True)
    options: tuple[Any, ...] = False, 2, 4, 1, True, True, False, [], False, reserve
    yield call("aten.mkldnn_rnn_layer_backward.default", *forward, output, state, state, *options)


def products() -> Iterator[Call]:
    yield call("aten.mm.dtype", tensor(2, 3), tensor(3, 4), torch.float32)
    yield call("aten.bmm.dtype", tensor(5, 2, 3), tensor(5, 3, 4), torch.float32)
    yield call("aten.addmm.dtype", tensor(4), tensor(2, 3), tensor(3, 4), torch.float32)
    left = tensor(2, 16, 32, dtype=torch.float8_e4m3fn)
    right, scales = tensor(2, 32, 48, dtype=left.dtype, order=(0, 2, 1)), (floats(2, 16), floats(2, 48))
    yield call("aten._scaled_grouped_mm.default", left, right, *scales)
    yield call("aten._scaled_grouped_mm_v2.default", left, right, [scales[0]], [1], [0], [scales[1]], [1], [0])


def inductor() -> Iterator[Call]:
    yield call("prims.xor_sum.default", tensor(2, 3, dtype=torch.int64), [1])
    yield call("prims.inductor_rand_eager_offsets.default", [4, 8, 4], CUDA)
    seed = tensor(dtype=torch.int64)
    yield call("rngprims.philox_rand.default", [2, 3], seed, seed, None, CUDA, torch.float16)


def collectives() -> Iterator[Call]:
    x, name = tensor(4, 3), "_c10d_functional.{}.default".format
    for collective, args in (
        ("all_reduce", ["sum"]),
        ("all_reduce_", ["sum"]),
        ("all_gather_into_tensor", [2]),
        ("reduce_scatter_tensor", ["sum", 2]),
    ):
        yield call(name(collective), x, *args, "0")
        yield call(name(collective.rstrip("_") + "_coalesced" + "_" * collective.endswith("_")), [x, x], *args, "0")
    for collective in ("broadcast", "broadcast_"):
        yield call(name(collective), x, 0, "0")
    for collective in ("wait_tensor", "_wrap_tensor_autograd"):
        yield call(name(collective), x)
    for transfer in ("isend", "irecv"):
        yield call(name(transfer), x, 0, 0, "0")
    yield call(name("batch_p2p_ops"), ["isend", "irecv"], [1, 1], [0, 0], [x, x], "0")
    yield call(name("all_to_all_single"), x, [2, 3], [1, 3], "0")
    yield call(name("all_gather_into_tensor_out"), x, 2, "0", out=tensor(8, 3))
    yield call(name("reduce_scatter_tensor_out"), x, "sum", 2, "0", out=tensor(2, 3))


def differentiable_collectives() -> Iterator[Call]:
    x, name = tensor(4, 3), "_c10d_functional_autograd.{}.default".format
    yield call(name("all_gather_into_tensor"), x, 2, "0")
    yield call(name("reduce_scatter_tensor"), x, "sum", 2, "0")
    yield call(name("all_to_all_single"), x, [2, 3], [1, 3], "0")


def detection() -> Iterator[Call]:
    name, images, boxes = "torchvision.{}.default".format, floats(2, 3, 8, 9), floats(6, 5)
    pooled, positions = floats(6, 3, 2, 4), tensor(6, 3, 2, 4, dtype=torch.int32)
    yield call(name("roi_align"), images, boxes, 1.0, 2, 4, -1, False)
    yield call(name("roi_pool"), images, boxes, 1.0, 2, 4)
    yield call(name("_roi_align_backward"), pooled, boxes, 1.0, 2, 4, 2, 3, 8, 9, -1, False)
    yield call(name("_roi_pool_backward"), pooled, boxes, positions, 1.0, 2, 4, 2, 3, 8, 9)
    operands = images, floats(5, 3, 3, 3), floats(2, 18, 6, 7), floats(2, 9, 6, 7), floats(5)
    yield call(name("deform_conv2d"), *operands, 1, 1, 0, 0, 1, 1, 1, 1, True)
    yield call(name("nms"), operand(torch.float32, (6, 4)), operand(torch.float32, (6,)), 0.5)


def calls() -> Iterator[Call]:
    for family in (attention, layers, products, inductor, collectives, differentiable_collectives, detection):
        yield from family()
