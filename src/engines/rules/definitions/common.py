"""What the definitions in every file may call."""


def is_real(x):
    return x.dtype.is_floating_point


def constant(value, like):
    return aten.full.default([], value, dtype=like.dtype, device=like.device)


def filled(sizes, value, like):
    return aten.full.default(sizes, value, dtype=like.dtype, device=like.device)


def positions(count, like):
    return torch.arange(count, device=like.device)


def listed(value):
    return value if isinstance(value, list) else [value]


def axes_of(x, dim):
    return range(x.dim()) if dim is None or dim == [] else listed(dim)


def count_along(x, axes):
    return math.prod(x.size(axis) for axis in axes)


def times(x, factor):
    return x if factor is None else x * factor


def plus(x, term):
    return x if term is None else x + term


def along(vector, axis, x):
    """The vector in a shape that broadcasts along one axis of `x`."""
    return None if vector is None else vector.reshape([-1] + [1] * (x.dim() - axis - 1))


def wanted(gradients, output_mask):
    return [gradient if is_wanted else None for gradient, is_wanted in zip(gradients, output_mask)]
