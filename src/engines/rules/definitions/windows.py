"""Convolution and pooling. Each has one spelling that is not defined further, with a number for each axis."""


def each(value, count):
    return listed(value) * count if len(listed(value)) == 1 else value


def convolved(x, weight, bias, stride, padding, dilation, transposed, extra, groups):
    spatial = weight.dim() - 2
    is_batched = x.dim() == weight.dim()
    window = [each(value, spatial) for value in [stride, padding, dilation]]
    extra = each(extra if transposed else 0, spatial)
    y = aten.convolution.default(x if is_batched else x[None], weight, None, *window, transposed, extra, groups)
    y = plus(y, along(bias, 1, y))
    return y if is_batched else y[0]


def named_padding(name, weight, dilation):
    reaches = [(size - 1) * gap for size, gap in zip(weight.shape[2:], each(dilation, weight.dim() - 2))]
    assert name == "valid" or all(reach % 2 == 0 for reach in reaches)
    return 0 if name == "valid" else [reach // 2 for reach in reaches]


def window(spatial, kernel, stride, others):
    return [each(value, spatial) for value in [kernel, stride or kernel, *others]]


def pooled_to(x, sizes):
    """Where each window is as large as the others."""
    pairs = zip(x.shape[-2:], each(sizes, 2))
    assert all(size % count == 0 for size, count in pairs)
    kernel = [size // count for size, count in pairs]
    return x.mean([-2, -1], True) if kernel == x.shape[-2:] else F.avg_pool2d(x, kernel)


class Convolution:
    def pattern(x, weight, bias, stride, padding, dilation, transposed, extra, groups):
        assert bias is not None or any(each(own, x.dim() - 2) != own for own in [stride, padding, dilation, extra])
        return torch.ops.aten.convolution.default(x, weight, bias, stride, padding, dilation, transposed, extra, groups)

    def replacement(x, weight, bias, stride, padding, dilation, transposed, extra, groups):
        return convolved(x, weight, bias, stride, padding, dilation, transposed, extra, groups)


class Conv1d:
    def pattern(x, weight, bias, stride, padding, dilation, groups):
        return torch.ops.aten.conv1d.default(x, weight, bias, stride, padding, dilation, groups)

    def replacement(x, weight, bias, stride, padding, dilation, groups):
        return convolved(x, weight, bias, stride, padding, dilation, False, 0, groups)


class Conv2d:
    def pattern(x, weight, bias, stride, padding, dilation, groups):
        return torch.ops.aten.conv2d.default(x, weight, bias, stride, padding, dilation, groups)

    def replacement(x, weight, bias, stride, padding, dilation, groups):
        return convolved(x, weight, bias, stride, padding, dilation, False, 0, groups)


class Conv3d:
    def pattern(x, weight, bias, stride, padding, dilation, groups):
        return torch.ops.aten.conv3d.default(x, weight, bias, stride, padding, dilation, groups)

    def replacement(x, weight, bias, stride, padding, dilation, groups):
        return convolved(x, weight, bias, stride, padding, dilation, False, 0, groups)


class Conv1dWithNamedPadding:
    def pattern(x, weight, bias, stride, name, dilation, groups):
        return torch.ops.aten.conv1d.padding(x, weight, bias, stride, name, dilation, groups)

    def replacement(x, weight, bias, stride, name, dilation, groups):
        return convolved(x, weight, bias, stride, named_padding(name, weight, dilation), dilation, False, 0, groups)


class Conv2dWithNamedPadding:
    def pattern(x, weight, bias, stride, name, dilation, groups):
        return torch.ops.aten.conv2d.padding(x, weight, bias, stride, name, dilation, groups)

    def replacement(x, weight, bias, stride, name, dilation, groups):
        return convolved(x, weight, bias, stride, named_padding(name, weight, dilation), dilation, False, 0, groups)


class ConvTranspose1d:
    def pattern(x, weight, bias, stride, padding, extra, groups, dilation):
        return torch.ops.aten.conv_transpose1d.default(x, weight, bias, stride, padding, extra, groups, dilation)

    def replacement(x, weight, bias, stride, padding, extra, groups, dilation):
        return convolved(x, weight, bias, stride, padding, dilation, True, extra, groups)


class ConvTranspose2d:
    def pattern(x, weight, bias, stride, padding, extra, groups, dilation):
        return torch.ops.aten.conv_transpose2d.input(x, weight, bias, stride, padding, extra, groups, dilation)

    def replacement(x, weight, bias, stride, padding, extra, groups, dilation):
        return convolved(x, weight, bias, stride, padding, dilation, True, extra, groups)


class ConvTranspose3d:
    def pattern(x, weight, bias, stride, padding, extra, groups, dilation):
        return torch.ops.aten.conv_transpose3d.input(x, weight, bias, stride, padding, extra, groups, dilation)

    def replacement(x, weight, bias, stride, padding, extra, groups, dilation):
        return convolved(x, weight, bias, stride, padding, dilation, True, extra, groups)


class MaxPool1d:
    def pattern(x, kernel, stride, padding, dilation, ceil_mode):
        return torch.ops.aten.max_pool1d.default(x, kernel, stride, padding, dilation, ceil_mode)

    def replacement(x, kernel, stride, padding, dilation, ceil_mode):
        parts = zip([1, 1, 0, 1], window(1, kernel, stride, [padding, dilation]))
        return aten.max_pool2d.default(x.unsqueeze(-2), *[[first, *own] for first, own in parts], ceil_mode).squeeze(-2)


class MaxPool2d:
    def pattern(x, kernel, stride, padding, dilation, ceil_mode):
        return torch.ops.aten.max_pool2d.default(x, kernel, stride, padding, dilation, ceil_mode)

    def replacement(x, kernel, stride, padding, dilation, ceil_mode):
        return aten.max_pool2d_with_indices.default(x, *window(2, kernel, stride, [padding, dilation]), ceil_mode)[0]


class MaxPool3d:
    def pattern(x, kernel, stride, padding, dilation, ceil_mode):
        return torch.ops.aten.max_pool3d.default(x, kernel, stride, padding, dilation, ceil_mode)

    def replacement(x, kernel, stride, padding, dilation, ceil_mode):
        return aten.max_pool3d_with_indices.default(x, *window(3, kernel, stride, [padding, dilation]), ceil_mode)[0]


class MaxPool2dWithIndices:
    def pattern(x, kernel, stride, padding, dilation, ceil_mode):
        assert window(2, kernel, stride, [padding, dilation]) != [kernel, stride, padding, dilation]
        return torch.ops.aten.max_pool2d_with_indices.default(x, kernel, stride, padding, dilation, ceil_mode)

    def replacement(x, kernel, stride, padding, dilation, ceil_mode):
        return aten.max_pool2d_with_indices.default(x, *window(2, kernel, stride, [padding, dilation]), ceil_mode)


class MaxPoolWithOffsets:
    def pattern(x, kernel, stride, padding, dilation, ceil_mode):
        return torch.ops.prims._low_memory_max_pool_with_offsets.default(
            x, kernel, stride, padding, dilation, ceil_mode
        )

    def replacement(x, kernel, stride, padding, dilation, ceil_mode):
        rest = [kernel, stride, padding, dilation, ceil_mode]
        return aten.max_pool2d.default(x, *rest) if len(kernel) == 2 else aten.max_pool3d.default(x, *rest)


class AvgPool1d:
    def pattern(x, kernel, stride, padding, ceil_mode, counts_padding):
        return torch.ops.aten.avg_pool1d.default(x, kernel, stride, padding, ceil_mode, counts_padding)

    def replacement(x, kernel, stride, padding, ceil_mode, counts_padding):
        parts = [[first, *own] for first, own in zip([1, 1, 0], window(1, kernel, stride, [padding]))]
        return aten.avg_pool2d.default(x.unsqueeze(-2), *parts, ceil_mode, counts_padding).squeeze(-2)


class AvgPool2d:
    def pattern(x, kernel, stride, padding, ceil_mode, counts_padding, divisor):
        assert window(2, kernel, stride, [padding]) != [kernel, stride, padding]
        return torch.ops.aten.avg_pool2d.default(x, kernel, stride, padding, ceil_mode, counts_padding, divisor)

    def replacement(x, kernel, stride, padding, ceil_mode, counts_padding, divisor):
        return aten.avg_pool2d.default(x, *window(2, kernel, stride, [padding]), ceil_mode, counts_padding, divisor)


class AdaptiveAvgPool1d:
    def pattern(x, size):
        return torch.ops.aten.adaptive_avg_pool1d.default(x, size)

    def replacement(x, size):
        return aten.adaptive_avg_pool2d.default(x.unsqueeze(-2), [1, *listed(size)]).squeeze(-2)


class AdaptiveAvgPool2d:
    def pattern(x, sizes):
        return torch.ops.aten.adaptive_avg_pool2d.default(x, sizes)

    def replacement(x, sizes):
        pair = each(sizes, 2)
        return x.mean([-2, -1], True) if pair == [1, 1] else aten._adaptive_avg_pool2d.default(x, pair)


class EvenAdaptiveAvgPool2d:
    def pattern(x, sizes):
        return torch.ops.aten._adaptive_avg_pool2d.default(x, sizes)

    def replacement(x, sizes):
        return pooled_to(x, sizes)
