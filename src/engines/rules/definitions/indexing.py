"""Joining, padding, repeating and picking elements."""


def border(x, axis, size, value):
    return [filled([*x.shape[:axis], size, *x.shape[axis + 1 :]], value, x)] if size > 0 else []


def padded(x, axis, before, after, value):
    """A negative amount cuts."""
    kept = aten.slice.Tensor(x, axis, max(-before, 0), x.size(axis) + min(after, 0))
    assert x.size(axis) + min(before, 0) + min(after, 0) > 0
    return torch.cat([*border(x, axis, before, value), kept, *border(x, axis, after, value)], axis)


def padded_from(x, axis, amounts, value):
    return padded_from(padded(x, axis, amounts[0], amounts[1], value), axis - 1, amounts[2:], value) if amounts else x


def triangle(x, keeps):
    return keeps & x if x.dtype == torch.bool else torch.where(keeps, x, constant(0, x))


def diagonals(x):
    """For each element of a matrix, how far to the right of the main diagonal it is."""
    return positions(x.size(-1), x).unsqueeze(-2) - positions(x.size(-2), x).unsqueeze(-1)


class Stack:
    def pattern(tensors: object, dim):
        return torch.ops.aten.stack.default(tensors, dim)

    def replacement(tensors, dim):
        return torch.cat([tensor.unsqueeze(dim) for tensor in tensors], dim)


class Diff:
    def pattern(x: object, order, dim, prepend: object, append: object):
        assert order == 1 and x.dtype != torch.bool
        assert all(end is None or end.dtype == x.dtype for end in [prepend, append])
        return torch.ops.aten.diff.default(x, order, dim, prepend, append)

    def replacement(x, order, dim, prepend, append):
        whole = torch.cat([part for part in [prepend, x, append] if part is not None], dim)
        length = whole.size(dim) - 1
        return whole.narrow(dim, 1, length) - whole.narrow(dim, 0, length)


class ConstantPad:
    def pattern(x: object, amounts, value):
        return torch.ops.aten.constant_pad_nd.default(x, amounts, value)

    def replacement(x, amounts, value):
        return padded_from(x, x.dim() - 1, amounts, value)


class Pad:
    def pattern(x: object, amounts, mode, value):
        assert mode == "constant"
        return torch.ops.aten.pad.default(x, amounts, mode, value)

    def replacement(x, amounts, mode, value):
        return aten.constant_pad_nd.default(x, amounts, 0 if value is None else value)


class Repeat:
    def pattern(x: object, repeats):
        return torch.ops.aten.repeat.default(x, repeats)

    def replacement(x, repeats):
        sizes = [1] * (len(repeats) - x.dim()) + x.shape
        pairs = zip(repeats, sizes)
        spread = x.reshape(sum([[1, size] for size in sizes], [])).expand(sum(pairs, []))
        return spread.reshape([count * size for count, size in pairs])


class RepeatInterleave:
    def pattern(x: object, repeats, dim, output_size):
        assert dim is not None and x.dim() > 0
        return torch.ops.aten.repeat_interleave.self_int(x, repeats, dim, output_size=output_size)

    def replacement(x, repeats, dim, output_size):
        axis = dim % x.dim()
        spread = x.unsqueeze(axis + 1).expand([*x.shape[: axis + 1], repeats, *x.shape[axis + 1 :]])
        return spread.flatten(axis, axis + 1)


class Tril:
    def pattern(x: object, diagonal):
        return torch.ops.aten.tril.default(x, diagonal)

    def replacement(x, diagonal):
        return triangle(x, diagonals(x) <= diagonal)


class Triu:
    def pattern(x: object, diagonal):
        return torch.ops.aten.triu.default(x, diagonal)

    def replacement(x, diagonal):
        return triangle(x, diagonals(x) >= diagonal)


class PixelShuffle:
    def pattern(x: object, factor):
        return torch.ops.aten.pixel_shuffle.default(x, factor)

    def replacement(x, factor):
        channels, height, width = x.shape[-3:]
        kept = channels // (factor * factor)
        blocks = x.reshape([-1, kept, factor, factor, height, width]).permute([0, 1, 4, 2, 5, 3])
        return blocks.reshape([*x.shape[:-3], kept, height * factor, width * factor])


class PixelUnshuffle:
    def pattern(x: object, factor):
        return torch.ops.aten.pixel_unshuffle.default(x, factor)

    def replacement(x, factor):
        channels, height, width = x.size(-3), x.size(-2) // factor, x.size(-1) // factor
        blocks = x.reshape([-1, channels, height, factor, width, factor]).permute([0, 1, 3, 5, 2, 4])
        return blocks.reshape([*x.shape[:-3], channels * factor * factor, height, width])


class Embedding:
    def pattern(weight, indices: object, padding_index, scales_gradient, sparse):
        assert indices.dtype in [torch.int32, torch.int64]
        return torch.ops.aten.embedding.default(weight, indices, padding_index, scales_gradient, sparse)

    def replacement(weight, indices, padding_index, scales_gradient, sparse):
        return aten.index.Tensor(weight, [indices])


class IndexSelect:
    def pattern(x: object, dim, index: object):
        assert x.dim() > 0 and index.dim() == 1 and index.dtype in [torch.int32, torch.int64]
        return torch.ops.aten.index_select.default(x, dim, index)

    def replacement(x, dim, index):
        return aten.index.Tensor(x, [None] * (dim % x.dim()) + [index])


class OneHot:
    def pattern(x: object, classes):
        assert classes > 0
        return torch.ops.aten.one_hot.default(x, classes)

    def replacement(x, classes):
        return (x.unsqueeze(-1) == positions(classes, x)).to(torch.int64)


class SelectBackward:
    def pattern(grad, sizes, dim, index):
        return torch.ops.aten.select_backward.default(grad, sizes, dim, index)

    def replacement(grad, sizes, dim, index):
        return torch.select_scatter(filled(sizes, 0, grad), grad, dim, index)


class SliceBackward:
    def pattern(grad, sizes, dim, start, end, step):
        return torch.ops.aten.slice_backward.default(grad, sizes, dim, start, end, step)

    def replacement(grad, sizes, dim, start, end, step):
        return torch.slice_scatter(filled(sizes, 0, grad), grad, dim, start, end, step)
