"""Batch and instance normalisation. What a call saves when it does not train depends on the device, and is left out."""


def all_but_channels(x):
    return [0, *range(2, x.dim())]


def scaled(x, mean, rstd, weight, bias):
    return plus(times((x - mean) * rstd, along(weight, 1, x)), along(bias, 1, x))


def by_running_statistics(x, weight, bias, mean, var, eps):
    return scaled(x, along(mean, 1, x), along(torch.rsqrt(var + eps), 1, x), weight, bias)


def by_own_statistics(x, axes, weight, bias, eps):
    """The result, the mean, the reciprocal of the deviation, and the variance."""
    var, mean = torch.var_mean(x, axes, correction=0, keepdim=True)
    rstd = torch.rsqrt(var + eps)
    return scaled(x, mean, rstd, weight, bias), mean.flatten(), rstd.flatten(), var.flatten()


def normalised(x, weight, bias, mean, var, training, eps):
    is_own = training or mean is None
    return by_own_statistics(x, all_but_channels(x), weight, bias, eps)[:3] if is_own else [
        by_running_statistics(x, weight, bias, mean, var, eps)
    ]


def trained(x, weight, bias, mean, var, momentum, eps):
    """The three results, and then the new running statistics."""
    y, own_mean, rstd, own_var = by_own_statistics(x, all_but_channels(x), weight, bias, eps)
    count = count_along(x, all_but_channels(x))
    assert count > 1
    unbiased = own_var * count / (count - 1)
    return y, own_mean, rstd, own_mean * momentum + mean * (1 - momentum), unbiased * momentum + var * (1 - momentum)


class BatchNorm:
    def pattern(x, weight, bias, mean, var, training, momentum, eps, cudnn):
        assert training == (mean is None) == (var is None)
        return torch.ops.aten.batch_norm.default(x, weight, bias, mean, var, training, momentum, eps, cudnn)

    def replacement(x, weight, bias, mean, var, training, momentum, eps, cudnn):
        return normalised(x, weight, bias, mean, var, training, eps)[0]


class NativeBatchNorm:
    def pattern(x, weight, bias, mean, var, training, momentum, eps):
        assert training == (mean is None) == (var is None)
        return torch.ops.aten.native_batch_norm.default(x, weight, bias, mean, var, training, momentum, eps)

    def replacement(x, weight, bias, mean, var, training, momentum, eps):
        return normalised(x, weight, bias, mean, var, training, eps)


class BatchNormWithoutStatistics:
    def pattern(x, weight, bias, training, momentum, eps):
        assert training
        return torch.ops.aten._native_batch_norm_legit.no_stats(x, weight, bias, training, momentum, eps)

    def replacement(x, weight, bias, training, momentum, eps):
        return normalised(x, weight, bias, None, None, training, eps)


class BatchNormWithoutTraining:
    def pattern(x, weight, bias, mean, var, momentum, eps):
        return torch.ops.aten._native_batch_norm_legit_no_training.default(x, weight, bias, mean, var, momentum, eps)

    def replacement(x, weight, bias, mean, var, momentum, eps):
        return by_running_statistics(x, weight, bias, mean, var, eps)


class BatchNormWithoutUpdate:
    def pattern(x, weight, bias, mean, var, momentum, eps):
        return torch.ops.aten._batch_norm_no_update.default(x, weight, bias, mean, var, momentum, eps)

    def replacement(x, weight, bias, mean, var, momentum, eps):
        return by_running_statistics(x, weight, bias, mean, var, eps)


class FunctionalBatchNorm:
    def pattern(x, weight, bias, mean, var, training, momentum, eps):
        return torch.ops.aten._native_batch_norm_legit_functional.default(
            x, weight, bias, mean, var, training, momentum, eps
        )

    def replacement(x, weight, bias, mean, var, training, momentum, eps):
        return trained(x, weight, bias, mean, var, momentum, eps) if training else [
            by_running_statistics(x, weight, bias, mean, var, eps), None, None, mean, var
        ]


class FunctionalBatchNormWithUpdate:
    def pattern(x, weight, bias, mean, var, momentum, eps):
        return torch.ops.aten._batch_norm_with_update_functional.default(x, weight, bias, mean, var, momentum, eps)

    def replacement(x, weight, bias, mean, var, momentum, eps):
        results = trained(x, weight, bias, mean, var, momentum, eps)
        return *results[:3], None, *results[3:]


class InstanceNorm:
    def pattern(x, weight, bias, mean, var, use_input_stats, momentum, eps, cudnn):
        assert use_input_stats and mean is None and var is None and x.dim() > 2
        return torch.ops.aten.instance_norm.default(x, weight, bias, mean, var, use_input_stats, momentum, eps, cudnn)

    def replacement(x, weight, bias, mean, var, use_input_stats, momentum, eps, cudnn):
        return by_own_statistics(x, range(2, x.dim()), weight, bias, eps)[0]


class BatchNormBackward:
    def pattern(grad, x, weight, running_mean, running_var, mean, rstd, train, eps, output_mask):
        assert grad.shape == x.shape
        return torch.ops.aten.native_batch_norm_backward.default(
            grad, x, weight, running_mean, running_var, mean, rstd, train, eps, output_mask
        )

    def replacement(grad, x, weight, running_mean, running_var, mean, rstd, train, eps, output_mask):
        axes = all_but_channels(x)
        count = count_along(x, axes)
        centred = x - along(mean if train else running_mean, 1, x)
        rstd = along(rstd if train else torch.rsqrt(running_var + eps), 1, x)
        total, moment = grad.sum(axes, True), (grad * centred).sum(axes, True)
        through = grad - centred * (moment / count * (rstd * rstd)) - total / count if train else grad
        of_input = through * times(rstd, along(weight, 1, x))
        return wanted([of_input, (moment * rstd).flatten(), total.flatten()], output_mask)
