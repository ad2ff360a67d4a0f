"""Losses, and their gradients."""

NONE = 0
MEAN = 1


def reduced(losses, reduction):
    return losses if reduction == NONE else losses.mean() if reduction == MEAN else losses.sum()


def share(grad, x, reduction):
    """What each element gets of the gradient."""
    return grad / x.numel() if reduction == MEAN else grad


def class_axis(scores):
    return 1 if scores.dim() > 1 else 0


def as_image(x):
    """PyTorch has kernels for ranks up to 2 and for rank 4, and reshapes the others."""
    return x if x.dim() in [1, 2, 4] else x.reshape([x.size(0), x.size(1), 1, math.prod(x.shape[2:])])


def of_target(values, target, counts):
    axis = class_axis(values)
    index = torch.where(counts, target, 0).unsqueeze(axis)
    return torch.gather(as_image(values), axis, as_image(index)).reshape(target.shape)


def total_weight(scores, target, weight, counts):
    spread = None if weight is None else along(weight, class_axis(scores), scores).expand(scores.shape)
    weights = counts if weight is None else torch.where(counts, of_target(spread, target, counts), 0)
    return weights.sum().to(scores.dtype)


def by_weight(losses, total, reduction):
    return losses.sum() / total if reduction == MEAN else reduced(losses, reduction)


def negative_likelihood(scores, target, weight, reduction, ignored):
    """The loss, and the total weight where the loss is reduced."""
    assert target.dtype == torch.int64 and target.dim() == scores.dim() - 1
    counts = target != ignored
    weighted = times(scores, along(weight, class_axis(scores), scores))
    total = total_weight(scores, target, weight, counts)
    loss = by_weight(torch.where(counts, -of_target(weighted, target, counts), 0), total, reduction)
    return loss, None if reduction == NONE else total


def negative_likelihood_backward(grad, scores, target, weight, reduction, ignored, total):
    assert target.dtype == torch.int64 and target.dim() == scores.dim() - 1
    axis = class_axis(scores)
    target = target.unsqueeze(axis)
    is_target = (along(positions(scores.size(axis), scores), axis, scores) == target) & (target != ignored)
    grad = grad / total if reduction == MEAN else grad.unsqueeze(axis) if grad.dim() > 0 else grad
    return torch.where(is_target, -times(grad, along(weight, axis, scores)), 0)


def of_probabilities(scores, target, weight, reduction, smoothing):
    axis = class_axis(scores)
    target = target * (1 - smoothing) + smoothing / scores.size(axis) if smoothing > 0 else target
    return reduced(-times(scores * target, along(weight, axis, scores)).sum(axis), reduction)


def smoothed(loss, scores, target, weight, reduction, ignored, smoothing):
    axis, counts = class_axis(scores), target != ignored
    others = torch.where(counts, -times(scores, along(weight, axis, scores)).sum(axis), 0)
    others = by_weight(others, total_weight(scores, target, weight, counts), reduction)
    return loss * (1 - smoothing) + others * (smoothing / scores.size(axis))


def of_classes(scores, target, weight, reduction, ignored, smoothing):
    loss = negative_likelihood(scores, target, weight, reduction, ignored)[0]
    return smoothed(loss, scores, target, weight, reduction, ignored, smoothing) if smoothing > 0 else loss


class MseLoss:
    def pattern(x, target, reduction):
        return torch.ops.aten.mse_loss.default(x, target, reduction)

    def replacement(x, target, reduction):
        return reduced((x - target) ** 2, reduction)


class L1Loss:
    def pattern(x, target, reduction):
        return torch.ops.aten.l1_loss.default(x, target, reduction)

    def replacement(x, target, reduction):
        return reduced(abs(x - target), reduction)


class SmoothL1Loss:
    def pattern(x, target, reduction, beta):
        return torch.ops.aten.smooth_l1_loss.default(x, target, reduction, beta)

    def replacement(x, target, reduction, beta):
        size = abs(x - target)
        return reduced(torch.where(size < beta, size**2 * 0.5 / beta, size - 0.5 * beta) if beta else size, reduction)


class HuberLoss:
    def pattern(x, target, reduction, delta):
        return torch.ops.aten.huber_loss.default(x, target, reduction, delta)

    def replacement(x, target, reduction, delta):
        size = abs(x - target)
        return reduced(torch.where(size < delta, size * 0.5 * size, (size - 0.5 * delta) * delta), reduction)


class BinaryCrossEntropy:
    def pattern(x, target, weight, reduction):
        assert x.shape == target.shape
        return torch.ops.aten.binary_cross_entropy.default(x, target, weight, reduction)

    def replacement(x, target, weight, reduction):
        losses = (target - 1) * torch.log1p(-x).clamp_min(-100) - target * torch.log(x).clamp_min(-100)
        return reduced(times(losses, weight), reduction)


class BinaryCrossEntropyWithLogits:
    def pattern(x, target, weight, pos_weight, reduction):
        return torch.ops.aten.binary_cross_entropy_with_logits.default(x, target, weight, pos_weight, reduction)

    def replacement(x, target, weight, pos_weight, reduction):
        emphasis = None if pos_weight is None else (pos_weight - 1) * target + 1
        return reduced(times((1 - target) * x - times(F.logsigmoid(x), emphasis), weight), reduction)


class KlDiv:
    def pattern(x, target, reduction, log_target):
        return torch.ops.aten.kl_div.default(x, target, reduction, log_target=log_target)

    def replacement(x, target, reduction, log_target):
        losses = torch.exp(target) * (target - x) if log_target else torch.xlogy(target, target) - target * x
        return reduced(losses, reduction)


class NllLoss:
    def pattern(scores, target: object, weight, reduction, ignored):
        return torch.ops.aten.nll_loss.default(scores, target, weight, reduction, ignored)

    def replacement(scores, target, weight, reduction, ignored):
        return negative_likelihood(scores, target, weight, reduction, ignored)[0]


class NllLoss2d:
    def pattern(scores, target: object, weight, reduction, ignored):
        return torch.ops.aten.nll_loss2d.default(scores, target, weight, reduction, ignored)

    def replacement(scores, target, weight, reduction, ignored):
        return negative_likelihood(scores, target, weight, reduction, ignored)[0]


class NllLossNd:
    def pattern(scores, target: object, weight, reduction, ignored):
        return torch.ops.aten.nll_loss_nd.default(scores, target, weight, reduction, ignored)

    def replacement(scores, target, weight, reduction, ignored):
        return negative_likelihood(scores, target, weight, reduction, ignored)[0]


class NllLossForward:
    def pattern(scores, target: object, weight, reduction, ignored):
        return torch.ops.aten.nll_loss_forward.default(scores, target, weight, reduction, ignored)

    def replacement(scores, target, weight, reduction, ignored):
        return negative_likelihood(scores, target, weight, reduction, ignored)


class NllLoss2dForward:
    def pattern(scores, target: object, weight, reduction, ignored):
        return torch.ops.aten.nll_loss2d_forward.default(scores, target, weight, reduction, ignored)

    def replacement(scores, target, weight, reduction, ignored):
        return negative_likelihood(scores, target, weight, reduction, ignored)


class CrossEntropy:
    def pattern(x, target: object, weight, reduction, ignored, smoothing):
        return torch.ops.aten.cross_entropy_loss.default(x, target, weight, reduction, ignored, smoothing)

    def replacement(x, target, weight, reduction, ignored, smoothing):
        scores = torch.log_softmax(x, class_axis(x))
        return of_probabilities(scores, target, weight, reduction, smoothing) if is_real(target) else (
            of_classes(scores, target, weight, reduction, ignored, smoothing)
        )


class MseLossBackward:
    def pattern(grad, x, target, reduction):
        return torch.ops.aten.mse_loss_backward.default(grad, x, target, reduction)

    def replacement(grad, x, target, reduction):
        return (x - target) * 2 * share(grad, x, reduction)


class SmoothL1LossBackward:
    def pattern(grad, x, target, reduction, beta):
        assert beta > 0
        return torch.ops.aten.smooth_l1_loss_backward.default(grad, x, target, reduction, beta)

    def replacement(grad, x, target, reduction, beta):
        error, grad = x - target, share(grad, x, reduction)
        return torch.where(abs(error) < beta, grad * error / beta, grad * torch.sign(error))


class HuberLossBackward:
    def pattern(grad, x, target, reduction, delta):
        return torch.ops.aten.huber_loss_backward.default(grad, x, target, reduction, delta)

    def replacement(grad, x, target, reduction, delta):
        error, grad = x - target, share(grad, x, reduction)
        return torch.where(error < -delta, -grad * delta, torch.where(error > delta, grad * delta, error * grad))


class BinaryCrossEntropyBackward:
    def pattern(grad, x, target, weight, reduction):
        assert x.shape == target.shape
        return torch.ops.aten.binary_cross_entropy_backward.default(grad, x, target, weight, reduction)

    def replacement(grad, x, target, weight, reduction):
        return times(share(grad, x, reduction) * (x - target) / (x * (1 - x)).clamp_min(1e-12), weight)


class NllLossBackward:
    def pattern(grad, scores, target: object, weight, reduction, ignored, total):
        return torch.ops.aten.nll_loss_backward.default(grad, scores, target, weight, reduction, ignored, total)

    def replacement(grad, scores, target, weight, reduction, ignored, total):
        return negative_likelihood_backward(grad, scores, target, weight, reduction, ignored, total)


class NllLoss2dBackward:
    def pattern(grad, scores, target: object, weight, reduction, ignored, total):
        return torch.ops.aten.nll_loss2d_backward.default(grad, scores, target, weight, reduction, ignored, total)

    def replacement(grad, scores, target, weight, reduction, ignored, total):
        return negative_likelihood_backward(grad, scores, target, weight, reduction, ignored, total)
