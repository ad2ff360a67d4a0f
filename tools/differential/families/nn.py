"""Extra calls and known differences for src/ops/rules/nn."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

aten, prims = torch.ops.aten, torch.ops.prims

UNCHECKED = "the CPU's kernel does not compare these, and may read or write out of bounds"
UNUSED = "PyTorch does not look at an argument that this call happens not to need"
SIZES = r" -> error: `\w+` must have (shape|\d|at least \d)"
LAYER = r"^aten\.(lstm|gru|rnn_\w+)\.(input|data)\("
BATCH_NORM = r"^aten\.(_?native_batch_norm|_batch_norm_|batch_norm_backward)"

KNOWN: dict[str, str] = {
    rf"^aten\.\w*(pool|_pad)\dd\w*_backward\..*{SIZES}": UNCHECKED,
    r"^aten\.max_pool3d_with_indices_backward\..* -> error: (`padding`|`dilation`|a window)": UNCHECKED,
    r"^aten\.convolution_backward\..*(`dilation` must have no item|must have shape \[0,)": UNUSED,
    r"^aten\._?adaptive_avg_pool\dd\.default\(<\w+\[0,.*`output_size` must have no item": UNUSED,
    rf"{BATCH_NORM}.*{SIZES}": UNCHECKED,
    rf"{BATCH_NORM}.* and `x4` is \w+, but they must have one dtype": "a running variance may be cast",
    r"^aten\.(conv3d|conv_transpose3d|_?convolution\w*)\.\w+\(<b?f16"
    r".* -> \(?b?f16\[(\d+, ){3,4}\d+\]": "only some CPUs have oneDNN's half-precision kernels",
    r"^aten\.native_group_norm(_backward)?\..*(>|None), 0, \d+, -?\d+, \d+, .* -> error": (
        "with `N` = 0, nothing is checked"
    ),
    r"^aten\.native_layer_norm_backward\..* -> error: `x[0-3]` must have \d+ element": UNCHECKED,
    rf"^aten\.(_fused_rms_norm|_weight_norm\w*|_log_softmax_backward_data|_embedding_bag\w*_backward)"
    rf"\..*{SIZES}": UNCHECKED,
    r"^aten\._weight_norm\.default\(<f16.*cannot broadcast": UNCHECKED,
    rf"^aten\._scaled_dot_product_flash_attention_for_cpu.*({SIZES}|do not fit|cannot broadcast)": UNCHECKED,
    r"^aten\.scaled_dot_product_attention\..* and `x2` .* do not fit": UNCHECKED,
    r"^aten\.(_fused_(adamw?|adagrad|sgd)_?|batch_norm_update_stats)\..* -> error: .*elements?, but": UNCHECKED,
    r"^aten\.(thnn_conv2d|_?slow_conv\w+)\..* -> error: .*(`padding` must|is empty|must have shape|takes \d)": (
        "these kernels leave such checks to `convolution`"
    ),
    r"^aten\.mkldnn_rnn_layer(_backward)?\..* -> error: .* dimensions here": "oneDNN is given bare pointers",
    rf"{LAYER}.* -> error: .*(must have (shape|one dtype)|dimensions? here|`params` must hold|`num_layers` must)": (
        "the CPU broadcasts states and biases or ignores their sizes, which cuDNN and the modules reject"
    ),
    r"^aten\.(lstm|gru|rnn_\w+)\.data\((?!<\w+\[8, [^>]*>, <i64\[5\]\[[12]\])": (
        "the values of `batch_sizes` must add up to the rows"
    ),
}

Programs = Iterator[Callable[[], Any]]
ones = torch.ones


def programs() -> Programs:
    for family in (windows, resampling, norms, others, losses, recurrent, slow_kernels, fused, optimizers):
        yield from family()


def windows() -> Programs:
    for shape, spatial in (((2, 3, 8, 7), 2), ((3, 8, 7), 2), ((1, 3, 6, 5, 7), 3), ((2, 1, 3, 7), 2)):
        window = [[value] * spatial for value in (3, 2, 1, 1)]
        yield partial(prims._low_memory_max_pool_with_offsets, ones(shape), *window, spatial == 3)
        offsets = torch.zeros(shape, dtype=torch.int8)
        yield partial(prims._low_memory_max_pool_offsets_to_indices, offsets, window[0], [9] * spatial, *window[1:])
    convolution = ones(2, 4, 6, 5), ones(6, 2, 3, 2), ones(6), [1, 1], [1, 0], [1, 1], False, [0, 0], 2
    yield partial(aten._convolution.default, *convolution, False, False, True, True)
    yield partial(aten._convolution.deprecated, *convolution, False, False, True)
    for spatial in (1, 2, 3):
        for batch in ((), (2,)):
            image = ones(*batch, 4, *(6, 5, 7)[:spatial], requires_grad=True)
            for kernel in (2, 3):
                weight = ones(6, 4, *[kernel] * spatial)
                yield partial(getattr(aten, f"conv{spatial}d").padding, image, weight, None, [1], "same")
            for name in (f"max_pool{spatial}d", f"max_pool{spatial}d_with_indices"):
                yield partial(getattr(aten, name), image, [2] * spatial)
            if spatial > 1:
                samples = torch.zeros(2, 4, spatial)
                yield partial(
                    getattr(aten, f"fractional_max_pool{spatial}d"), image, [2] * spatial, [3] * spatial, samples
                )


def resampling() -> Programs:
    for spatial, names in enumerate((["linear1d"], ["bilinear2d", "bicubic2d"], ["trilinear3d"]), 1):
        smooth = [f"upsample_{name}" for name in names]
        if spatial == 2:
            smooth += [f"_upsample_{name}2d_aa" for name in ("bilinear", "bicubic", "lanczos")]
        image = ones(2, 3, *(4, 5, 3)[:spatial], requires_grad=True)
        for name in (f"upsample_nearest{spatial}d", f"_upsample_nearest_exact{spatial}d", *smooth):
            corners = [False] * (name in smooth)
            yield partial(getattr(aten, name).vec, image, [6] * spatial, *corners, None)
            yield partial(getattr(aten, name).vec, image, None, *corners, [1.5] * spatial)
    for shape in ((2, 4, 3), (2, 4, 3, 5), (2, 4, 3, 5, 2)):
        yield partial(aten.native_channel_shuffle, ones(shape), 2)
        yield partial(aten.channel_shuffle, ones(shape), 2)
    yield partial(aten.affine_grid_generator_backward, ones(2, 4, 5, 2), [2, 3, 4, 5], False)
    yield partial(aten.affine_grid_generator, ones(2, 3, 4, requires_grad=True), [2, 3, 4, 5, 2], False)


def norms() -> Programs:
    for shape in ((2, 4), (2, 4, 3), (2, 4, 3, 5), (2, 4, 3, 5, 2)):
        for dtype in (torch.float32, torch.bfloat16):
            image = ones(shape, dtype=dtype, requires_grad=True)
            batch = image, ones(4), ones(4), ones(4), ones(4)
            for name in (
                "_native_batch_norm_legit_no_training",
                "_batch_norm_no_update",
                "_batch_norm_with_update_functional",
            ):
                yield partial(getattr(aten, name), *batch, 0.1, 1e-5)
            for training in (False, True):
                yield partial(aten._native_batch_norm_legit_functional, *batch, training, 0.1, 1e-5)
            yield partial(aten.group_norm, image, 2, ones(4), ones(4))
            yield partial(aten.layer_norm, image, shape[-1:], ones(shape[-1]), ones(shape[-1]))
            for name in ("rms_norm", "_fused_rms_norm"):
                yield partial(getattr(aten, name), image, shape[-1:], ones(shape[-1], dtype=dtype), None)
                yield partial(getattr(aten, name), image, shape[1:], None, None)
        for dim in (0, 1, len(shape) - 1):
            gain = ones([size if axis == dim else 1 for axis, size in enumerate(shape)])
            yield partial(aten._weight_norm, ones(shape, requires_grad=True), gain, dim)


def others() -> Programs:
    for shape in ((3, 4), (2, 4, 3, 5)):
        for name in ("dropout", "alpha_dropout", "feature_dropout", "feature_alpha_dropout", "native_dropout"):
            yield partial(getattr(aten, name), ones(shape), 0.5, True)
        for name in ("special_softmax", "special_log_softmax"):
            yield partial(getattr(aten, name), ones(shape), 1)
        for training in (False, True):
            yield partial(aten.rrelu_with_noise_functional, ones(shape), ones(shape), 0.1, 0.3, training)
    indices, offsets = torch.zeros(6, dtype=torch.int64), torch.zeros(3, dtype=torch.int64)
    yield partial(aten.embedding_backward, ones(6, 4), indices, 5, -1, False, False)
    for mode in range(3):
        for last in (False, True):
            for op in (aten.embedding_bag.default, aten._embedding_bag, aten._embedding_bag_forward_only):
                yield partial(op, ones(5, 4), indices, offsets, False, mode, False, None, last)
        bags = ones(3, 4), indices, indices, offsets + 2, torch.zeros(3, 4, dtype=torch.int64)
        yield partial(aten._embedding_bag_dense_backward, *bags, 5, False, mode, None)


def losses() -> Programs:
    scores, targets = torch.ones(6, 2, 4, requires_grad=True), torch.ones(2, 3, dtype=torch.int64)
    for lengths in (([6, 5], [3, 2]), (torch.tensor([6, 5]), torch.tensor([3, 2]))):
        yield partial(aten._ctc_loss, scores, targets, *lengths)
        yield partial(aten.ctc_loss, scores, targets, *lengths)


def recurrent() -> Programs:
    nn, steps = torch.nn, torch.ones(5, 2, 3)
    packed = nn.utils.rnn.pack_padded_sequence(steps, [5, 3])
    for cell in (nn.RNNCell, partial(nn.RNNCell, nonlinearity="relu"), nn.GRUCell, nn.LSTMCell):
        for bias in (False, True):
            yield partial(cell(3, 4, bias), steps[0])
    for layer in (nn.RNN, partial(nn.RNN, nonlinearity="relu"), nn.GRU, nn.LSTM, partial(nn.LSTM, proj_size=2)):
        for options in ({}, {"batch_first": True, "bias": False}, {"num_layers": 2, "bidirectional": True}):
            yield partial(layer(3, 4, **options), steps)
            yield partial(layer(3, 4, **options), packed)


def slow_kernels() -> Programs:
    for spatial, plain in ((2, ("thnn_conv2d", "_slow_conv2d_forward")), (3, ("slow_conv3d", "slow_conv3d_forward"))):
        image, weight = ones(2, 4, *(6, 5, 7)[:spatial]), ones(4, 4, *(3, 2, 2)[:spatial])
        for name in (*plain, f"slow_conv_dilated{spatial}d", f"slow_conv_transpose{spatial}d"):
            for bias in (None, ones(4)):
                yield partial(getattr(aten, name), image, weight, weight.shape[2:], bias, [2] * spatial, [1] * spatial)
        yield partial(aten._convolution_mode, image, weight, None, [1] * spatial, "same", [1] * spatial, 1)
    yield partial(aten.conv_tbc, ones(6, 2, 4), ones(3, 4, 5), ones(5), 1)


def fused() -> Programs:
    x, projections = ones(2, 5, 8), (ones(24, 8), ones(24), ones(8, 8), ones(8))
    for with_weights, average in ((False, True), (True, True), (True, False)):
        yield partial(aten._native_multi_head_attention, x, x, x, 8, 2, *projections, None, with_weights, average)
    rest = *[ones(8)] * 4, ones(6, 8), ones(6), ones(8, 6), ones(8)
    yield partial(aten._transformer_encoder_layer_fwd, x, 8, 2, *projections, True, False, 1e-5, *rest)
    yield partial(aten._masked_softmax, x, x < 0, 2, 2)
    yield partial(aten.batch_norm_update_stats, x, ones(5), ones(5), 0.1)
    yield partial(aten.embedding_renorm_, ones(5, 4), torch.tensor([0, 2]), 1.0, 2.0)
    weights, state = (ones(16, 3), ones(16, 4), ones(16), ones(16)), ones(2, 4)
    layer = ones(5, 2, 3), *weights, state, state
    yield partial(aten.mkldnn_rnn_layer, *layer, False, [], 2, 4, 1, True, False, False, False)


def optimizers() -> Programs:
    def lists(number: int) -> list[list[torch.Tensor]]:
        return [[ones(2, 3), ones(4)] for _ in range(number)]

    steps, shared = [ones(()), ones(())], {"weight_decay": 0.0, "maximize": False}
    for overload, lr in (("default", 0.1), ("tensor_lr", ones(()))):
        for op in (aten._fused_adam_, aten._fused_adamw_):
            moments = {"beta1": 0.9, "beta2": 0.9, "eps": 1e-8, "amsgrad": False}
            yield partial(getattr(op, overload), *lists(4), [], steps, lr=lr, **moments, **shared)
        momentum = {"momentum": 0.5, "dampening": 0.0, "nesterov": False, "is_first_step": False}
        yield partial(getattr(aten._fused_sgd_, overload), *lists(3), lr=lr, **momentum, **shared)
        yield partial(getattr(aten._fused_adagrad_, overload), *lists(3), steps, lr=lr, lr_decay=0.0, eps=0.1, **shared)
    yield partial(aten._amp_foreach_non_finite_check_and_unscale_, *lists(1), ones(1), ones(1))
    yield partial(aten._amp_update_scale_, ones(1), ones(1, dtype=torch.int32), ones(1), 2.0, 0.5, 10)
