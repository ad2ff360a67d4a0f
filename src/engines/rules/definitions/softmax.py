"""Softmax and its logarithm."""


def shifted(x, dim):
    return x - x.amax([dim], True)


def softmax(x, dim):
    weights = torch.exp(shifted(x, dim))
    return weights / weights.sum([dim], True)


def log_softmax(x, dim):
    lowered = shifted(x, dim)
    return lowered - torch.log(torch.exp(lowered).sum([dim], True))


class Softmax:
    def pattern(x, dim, dtype):
        return torch.ops.aten.softmax.int(x, dim, dtype)

    def replacement(x, dim, dtype):
        return softmax(x, dim)


class SoftmaxKernel:
    def pattern(x, dim, half_to_float):
        return torch.ops.aten._softmax.default(x, dim, half_to_float)

    def replacement(x, dim, half_to_float):
        return softmax(x, dim)


class SafeSoftmax:
    """A row that is wholly masked gives zeros."""

    def pattern(x, dim, dtype):
        return torch.ops.aten._safe_softmax.default(x, dim, dtype)

    def replacement(x, dim, dtype):
        return torch.where((x == -math.inf).all(dim, True), 0, softmax(x, dim))


class LogSoftmax:
    def pattern(x, dim, dtype):
        return torch.ops.aten.log_softmax.int(x, dim, dtype)

    def replacement(x, dim, dtype):
        return log_softmax(x, dim)


class LogSoftmaxKernel:
    def pattern(x, dim, half_to_float):
        return torch.ops.aten._log_softmax.default(x, dim, half_to_float)

    def replacement(x, dim, half_to_float):
        return log_softmax(x, dim)


class OnlineSoftmax:
    def pattern(x, dim):
        return torch.ops.prims.prepare_softmax_online.default(x, dim)

    def replacement(x, dim):
        return x.amax([dim], True), torch.exp(shifted(x, dim)).sum([dim], True)


class SoftmaxBackward:
    def pattern(grad, y, dim, dtype):
        return torch.ops.aten._softmax_backward_data.default(grad, y, dim, dtype)

    def replacement(grad, y, dim, dtype):
        return (grad - (grad * y).sum([dim], True)) * y


class LogSoftmaxBackward:
    def pattern(grad, y, dim, dtype):
        return torch.ops.aten._log_softmax_backward_data.default(grad, y, dim, dtype)

    def replacement(grad, y, dim, dtype):
        return grad - torch.exp(y) * grad.sum([dim], True)
