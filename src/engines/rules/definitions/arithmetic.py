"""Pointwise arithmetic and logic."""


def is_bound_for(bound, x):
    """Whether a clamp leaves the dtype as it is, and takes the bound as it is."""
    return bound is None or is_real(x) or (x.dtype == torch.int64 and isinstance(bound, int))


def clamped(x, low, high):
    raised = x if low is None else torch.maximum(x, low)
    return raised if high is None else torch.minimum(raised, high)


def bound(value, x):
    return None if value is None else constant(value, x)


class Square:
    def pattern(x):
        return torch.ops.aten.square.default(x)

    def replacement(x):
        return x * x


class Rsqrt:
    def pattern(x):
        return torch.ops.aten.rsqrt.default(x)

    def replacement(x):
        return torch.reciprocal(torch.sqrt(x))


class Fma:
    def pattern(a, b, c):
        return torch.ops.prims.fma.default(a, b, c)

    def replacement(a, b, c):
        return a * b + c


class Addcmul:
    def pattern(x, a, b, value):
        return torch.ops.aten.addcmul.default(x, a, b, value=value)

    def replacement(x, a, b, value):
        return x + a * value * b


class Addcdiv:
    def pattern(x, a, b, value):
        return torch.ops.aten.addcdiv.default(x, a, b, value=value)

    def replacement(x, a, b, value):
        return x + a * value / b


class Lerp:
    def pattern(start, end, weight):
        return torch.ops.aten.lerp.Scalar(start, end, weight)

    def replacement(start, end, weight):
        gap = end - start
        return start + gap * weight if abs(weight) < 0.5 else end + gap * (weight - 1)


class LerpByTensor:
    def pattern(start, end, weight):
        return torch.ops.aten.lerp.Tensor(start, end, weight)

    def replacement(start, end, weight):
        is_far = abs(weight) >= 0.5
        return torch.where(is_far, weight - 1, weight) * (end - start) + torch.where(is_far, end, start)


class Clamp:
    def pattern(x: object, low, high):
        assert is_bound_for(low, x) and is_bound_for(high, x)
        return torch.ops.aten.clamp.default(x, low, high)

    def replacement(x, low, high):
        return clamped(x, bound(low, x), bound(high, x))


class ClampToTensors:
    def pattern(x, low, high):
        return torch.ops.aten.clamp.Tensor(x, low, high)

    def replacement(x, low, high):
        return clamped(x, low, high)


class Clip:
    def pattern(x: object, low, high):
        return torch.ops.aten.clip.default(x, low, high)

    def replacement(x, low, high):
        return torch.clamp(x, low, high)


class ClampMin:
    def pattern(x: object, low):
        return torch.ops.aten.clamp_min.default(x, low)

    def replacement(x, low):
        return torch.clamp(x, low, None)


class ClampMinToTensor:
    def pattern(x, low):
        return torch.ops.aten.clamp_min.Tensor(x, low)

    def replacement(x, low):
        return torch.maximum(x, low)


class ClampMax:
    def pattern(x: object, high):
        return torch.ops.aten.clamp_max.default(x, high)

    def replacement(x, high):
        return torch.clamp(x, None, high)


class ClampMaxToTensor:
    def pattern(x, high):
        return torch.ops.aten.clamp_max.Tensor(x, high)

    def replacement(x, high):
        return torch.minimum(x, high)


class MaskedFill:
    def pattern(x: object, mask: object, value):
        return torch.ops.aten.masked_fill.Scalar(x, mask, value)

    def replacement(x, mask, value):
        return torch.where(mask, constant(value, x), x)


class MaskedFillWithTensor:
    def pattern(x, mask: object, value):
        return torch.ops.aten.masked_fill.Tensor(x, mask, value)

    def replacement(x, mask, value):
        return torch.where(mask, value, x)


class IsNan:
    def pattern(x):
        return torch.ops.aten.isnan.default(x)

    def replacement(x):
        return x != x


class IsInf:
    def pattern(x):
        return torch.ops.aten.isinf.default(x)

    def replacement(x):
        return abs(x) == math.inf


class IsFinite:
    def pattern(x):
        return torch.ops.aten.isfinite.default(x)

    def replacement(x):
        return (x == x) & (abs(x) != math.inf)


class Xlogy:
    def pattern(x, y):
        return torch.ops.aten.xlogy.Tensor(x, y)

    def replacement(x, y):
        return torch.where(y != y, math.nan, torch.where(x == 0, 0, x * torch.log(y)))
