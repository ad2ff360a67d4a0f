"""Layer, RMS, group and weight normalisation."""


def trailing(x, shape):
    return range(x.dim() - len(shape), x.dim())


def over_leading(x, axes):
    """The sum over the axes before those that are normalised."""
    return x.sum(range(axes[0])) if axes[0] > 0 else x


def standardised(x, axes, eps):
    """The values, the mean, and the reciprocal of the deviation."""
    var, mean = torch.var_mean(x, axes, correction=0, keepdim=True)
    rstd = torch.rsqrt(var + eps)
    return (x - mean) * rstd, mean, rstd


def through_statistics(grad, unit, rstd, axes):
    """The gradient of the input, given that of its standardised values `unit`."""
    count = count_along(unit, axes)
    return rstd / count * (grad * count - grad.sum(axes, True) - unit * (grad * unit).sum(axes, True))


def rms_norm(x, shape, weight, eps):
    least = 2.220446049250313e-16 if x.dtype == torch.float64 else 1.1920928955078125e-07
    rstd = torch.rsqrt((x**2).mean(trailing(x, shape), True) + (least if eps is None else eps))
    return times(x * rstd, weight), rstd


def in_groups(x, groups):
    return x.reshape([x.size(0), groups, x.size(1) // groups, math.prod(x.shape[2:])])


def group_norm(x, weight, bias, groups, eps):
    unit, mean, rstd = standardised(in_groups(x, groups), [2, 3], eps)
    y = plus(times(unit.reshape(x.shape), along(weight, 1, x)), along(bias, 1, x))
    return y, mean.flatten(1), rstd.flatten(1)


def weight_norm(direction, length, dim):
    assert direction.dim() > 1 and 0 <= dim < direction.dim()
    norm = torch.linalg.vector_norm(direction, 2, [axis for axis in range(direction.dim()) if axis != dim], True)
    assert length.shape == norm.shape
    return direction * (length / norm), norm


class LayerNorm:
    def pattern(x, shape, weight, bias, eps, cudnn):
        return torch.ops.aten.layer_norm.default(x, shape, weight, bias, eps, cudnn)

    def replacement(x, shape, weight, bias, eps, cudnn):
        return plus(times(standardised(x, trailing(x, listed(shape)), eps)[0], weight), bias)


class NativeLayerNorm:
    def pattern(x, shape, weight, bias, eps):
        return torch.ops.aten.native_layer_norm.default(x, shape, weight, bias, eps)

    def replacement(x, shape, weight, bias, eps):
        unit, mean, rstd = standardised(x, trailing(x, shape), eps)
        return plus(times(unit, weight), bias), mean, rstd


class LayerNormBackward:
    def pattern(grad, x, shape, mean, rstd, weight, bias, output_mask):
        assert grad.shape == x.shape and mean.shape == rstd.shape == x.shape[: -len(shape)] + [1] * len(shape)
        return torch.ops.aten.native_layer_norm_backward.default(grad, x, shape, mean, rstd, weight, bias, output_mask)

    def replacement(grad, x, shape, mean, rstd, weight, bias, output_mask):
        axes, unit = trailing(x, shape), (x - mean) * rstd
        of_input = through_statistics(times(grad, weight), unit, rstd, axes)
        of_weight = None if weight is None else over_leading(grad * unit, axes)
        return wanted([of_input, of_weight, None if bias is None else over_leading(grad, axes)], output_mask)


class RmsNorm:
    def pattern(x, shape, weight, eps):
        return torch.ops.aten.rms_norm.default(x, shape, weight, eps)

    def replacement(x, shape, weight, eps):
        return rms_norm(x, listed(shape), weight, eps)[0]


class FusedRmsNorm:
    def pattern(x, shape, weight, eps):
        return torch.ops.aten._fused_rms_norm.default(x, shape, weight, eps)

    def replacement(x, shape, weight, eps):
        return rms_norm(x, shape, weight, eps)


class RmsNormBackward:
    def pattern(grad, x, shape, rstd, weight, output_mask):
        assert grad.shape == x.shape and rstd.shape == x.shape[: -len(shape)] + [1] * len(shape)
        return torch.ops.aten._fused_rms_norm_backward.default(grad, x, shape, rstd, weight, output_mask)

    def replacement(grad, x, shape, rstd, weight, output_mask):
        axes, unit, scaled = trailing(x, shape), x * rstd, times(grad, weight)
        of_input = (scaled - unit / count_along(x, axes) * (unit * scaled).sum(axes, True)) * rstd
        return wanted([of_input, None if weight is None else over_leading(grad * unit, axes)], output_mask)


class GroupNorm:
    def pattern(x, groups, weight, bias, eps, cudnn):
        return torch.ops.aten.group_norm.default(x, groups, weight, bias, eps, cudnn)

    def replacement(x, groups, weight, bias, eps, cudnn):
        return group_norm(x, weight, bias, groups, eps)[0]


class NativeGroupNorm:
    def pattern(x, weight, bias, batch, channels, area, groups, eps):
        assert [batch, channels, area] == [x.size(0), x.size(1), math.prod(x.shape[2:])]
        return torch.ops.aten.native_group_norm.default(x, weight, bias, batch, channels, area, groups, eps)

    def replacement(x, weight, bias, batch, channels, area, groups, eps):
        return group_norm(x, weight, bias, groups, eps)


class GroupNormBackward:
    def pattern(grad, x, mean, rstd, weight, batch, channels, area, groups, output_mask):
        assert [batch, channels, area] == [x.size(0), x.size(1), math.prod(x.shape[2:])]
        assert mean.shape == rstd.shape == [batch, groups] and grad.shape == x.shape
        return torch.ops.aten.native_group_norm_backward.default(
            grad, x, mean, rstd, weight, batch, channels, area, groups, output_mask
        )

    def replacement(grad, x, mean, rstd, weight, batch, channels, area, groups, output_mask):
        mean, rstd = mean[:, :, None, None], rstd[:, :, None, None]
        unit = (in_groups(x, groups) - mean) * rstd
        of_input = through_statistics(in_groups(times(grad, along(weight, 1, x)), groups), unit, rstd, [2, 3])
        grad = in_groups(grad, groups)
        of_parameters = [terms.sum([0, 3]).flatten() for terms in [grad * unit, grad]]
        return wanted([of_input.reshape(x.shape), *of_parameters], output_mask)


class WeightNorm:
    def pattern(direction, length, dim):
        return torch.ops.aten._weight_norm.default(direction, length, dim)

    def replacement(direction, length, dim):
        return weight_norm(direction, length, dim)[0]


class WeightNormInterface:
    def pattern(direction, length, dim):
        return torch.ops.aten._weight_norm_interface.default(direction, length, dim)

    def replacement(direction, length, dim):
        return weight_norm(direction, length, dim)
