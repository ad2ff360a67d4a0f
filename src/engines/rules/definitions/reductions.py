"""Moments, norms and other reductions, in terms of sums and extremes."""


def moments(x, dim, correction, keepdim):
    """The variance and the mean."""
    axes = axes_of(x, dim)
    count = count_along(x, axes) - (1 if correction is None else correction)
    assert count > 0
    return ((x - x.mean(axes, True)) ** 2).sum(axes, keepdim) / count, x.mean(axes, keepdim)


def vector_norm(x, order, dim, keepdim):
    assert order > 0
    axes, sizes = axes_of(x, dim), x if order in [2, 4] else abs(x)
    return sizes.amax(axes, keepdim) if order == math.inf else (sizes**order).sum(axes, keepdim) ** (1 / order)


class Variance:
    def pattern(x, dim, correction, keepdim):
        return torch.ops.aten.var.correction(x, dim, correction=correction, keepdim=keepdim)

    def replacement(x, dim, correction, keepdim):
        return moments(x, dim, correction, keepdim)[0]


class VarianceOfAll:
    def pattern(x, unbiased):
        return torch.ops.aten.var.default(x, unbiased)

    def replacement(x, unbiased):
        return moments(x, None, 1 if unbiased else 0, False)[0]


class VarianceAlong:
    def pattern(x, dim, unbiased, keepdim):
        return torch.ops.aten.var.dim(x, dim, unbiased, keepdim)

    def replacement(x, dim, unbiased, keepdim):
        return moments(x, dim, 1 if unbiased else 0, keepdim)[0]


class Moments:
    def pattern(x, dim, correction, keepdim):
        return torch.ops.aten.var_mean.correction(x, dim, correction=correction, keepdim=keepdim)

    def replacement(x, dim, correction, keepdim):
        return moments(x, dim, correction, keepdim)


class MomentsOfAll:
    def pattern(x, unbiased):
        return torch.ops.aten.var_mean.default(x, unbiased)

    def replacement(x, unbiased):
        return moments(x, None, 1 if unbiased else 0, False)


class MomentsAlong:
    def pattern(x, dim, unbiased, keepdim):
        return torch.ops.aten.var_mean.dim(x, dim, unbiased, keepdim)

    def replacement(x, dim, unbiased, keepdim):
        return moments(x, dim, 1 if unbiased else 0, keepdim)


class Deviation:
    def pattern(x, dim, correction, keepdim):
        return torch.ops.aten.std.correction(x, dim, correction=correction, keepdim=keepdim)

    def replacement(x, dim, correction, keepdim):
        return torch.sqrt(moments(x, dim, correction, keepdim)[0])


class DeviationOfAll:
    def pattern(x, unbiased):
        return torch.ops.aten.std.default(x, unbiased)

    def replacement(x, unbiased):
        return torch.sqrt(aten.var.default(x, unbiased))


class DeviationAlong:
    def pattern(x, dim, unbiased, keepdim):
        return torch.ops.aten.std.dim(x, dim, unbiased, keepdim)

    def replacement(x, dim, unbiased, keepdim):
        return torch.sqrt(aten.var.dim(x, dim, unbiased, keepdim))


class DeviationAndMean:
    def pattern(x, dim, correction, keepdim):
        return torch.ops.aten.std_mean.correction(x, dim, correction=correction, keepdim=keepdim)

    def replacement(x, dim, correction, keepdim):
        var, mean = moments(x, dim, correction, keepdim)
        return torch.sqrt(var), mean


class VectorNorm:
    def pattern(x, order, dim, keepdim, dtype):
        return torch.ops.aten.linalg_vector_norm.default(x, order, dim, keepdim, dtype=dtype)

    def replacement(x, order, dim, keepdim, dtype):
        return vector_norm(x, order, dim, keepdim)


class NormOfAll:
    def pattern(x, order):
        return torch.ops.aten.norm.Scalar(x, order)

    def replacement(x, order):
        return vector_norm(x, order, None, False)


class NormAlong:
    def pattern(x, order, dim, keepdim):
        return torch.ops.aten.norm.ScalarOpt_dim(x, order, dim, keepdim)

    def replacement(x, order, dim, keepdim):
        return vector_norm(x, 2 if order is None else order, dim, keepdim)


class CosineSimilarity:
    def pattern(a, b, dim, eps):
        assert a.shape == b.shape
        return torch.ops.aten.cosine_similarity.default(a, b, dim, eps)

    def replacement(a, b, dim, eps):
        left, right = [x / vector_norm(x, 2, dim, True).clamp_min(eps) for x in [a, b]]
        return (left * right).sum(dim)


class LogSumExp:
    def pattern(x, dim, keepdim):
        return torch.ops.aten.logsumexp.default(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        axes = axes_of(x, dim)
        largest = x.amax(axes, True)
        shift = largest.masked_fill(abs(largest) == math.inf, 0)
        total = torch.exp(x - shift).sum(axes, keepdim)
        return torch.log(total) + shift.reshape(total.shape)


class MaxAlong:
    def pattern(x: object, dim, keepdim):
        return torch.ops.aten.max.dim(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        return x.amax([dim], keepdim)


class MinAlong:
    def pattern(x: object, dim, keepdim):
        return torch.ops.aten.min.dim(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        return x.amin([dim], keepdim)


class Any:
    def pattern(x: object):
        return torch.ops.aten.any.default(x)

    def replacement(x):
        return x.to(torch.bool).amax()


class AnyAlong:
    def pattern(x: object, dim, keepdim):
        return torch.ops.aten.any.dim(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        return x.to(torch.bool).amax([dim], keepdim)


class AnyAlongSeveral:
    def pattern(x: object, dim, keepdim):
        assert dim != []
        return torch.ops.aten.any.dims(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        return x.to(torch.bool).amax(axes_of(x, dim), keepdim)


class All:
    def pattern(x: object):
        return torch.ops.aten.all.default(x)

    def replacement(x):
        return ~torch.logical_not(x).any()


class AllAlong:
    def pattern(x: object, dim, keepdim):
        return torch.ops.aten.all.dim(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        return ~torch.logical_not(x).any(dim, keepdim)


class AllAlongSeveral:
    def pattern(x: object, dim, keepdim):
        return torch.ops.aten.all.dims(x, dim, keepdim)

    def replacement(x, dim, keepdim):
        return ~aten.any.dims(torch.logical_not(x), dim, keepdim)
