"""Shortens chains of views. An application is left out if anything could see a change of strides or of sharing."""


class IdleReshape:
    def pattern(x, sizes):
        y = aten.view.default(x, sizes)
        assert y.shape == x.shape
        return y

    def replacement(x, sizes):
        return x


class IdleExpand:
    def pattern(x, sizes):
        y = aten.expand.default(x, sizes)
        assert y.shape == x.shape
        return y

    def replacement(x, sizes):
        return x


class IdleSlice:
    def pattern(x, dim, start, end):
        y = aten.slice.Tensor(x, dim, start, end)
        assert y.shape == x.shape
        return y

    def replacement(x, dim, start, end):
        return x


class IdlePermute:
    def pattern(x, order):
        assert [axis % x.dim() for axis in order] == range(x.dim())
        return aten.permute.default(x, order)

    def replacement(x, order):
        return x


class IdleAlias:
    def pattern(x):
        return aten.alias.default(x)

    def replacement(x):
        return x


class ReshapeTwice:
    def pattern(x, first, sizes):
        return aten.view.default(aten.view.default(x, first), sizes)

    def replacement(x, first, sizes):
        return aten.reshape.default(x, sizes)


class ReshapeAfterUnsqueeze:
    def pattern(x, dim, sizes):
        return aten.view.default(aten.unsqueeze.default(x, dim), sizes)

    def replacement(x, dim, sizes):
        return aten.reshape.default(x, sizes)


class ReshapeAfterSqueeze:
    def pattern(x, dim, sizes):
        return aten.view.default(x.squeeze(dim), sizes)

    def replacement(x, dim, sizes):
        return aten.reshape.default(x, sizes)


class PermuteTwice:
    def pattern(x, first, second):
        return aten.permute.default(aten.permute.default(x, first), second)

    def replacement(x, first, second):
        return aten.permute.default(x, [first[axis] for axis in second])


class TransposeBack:
    def pattern(x, one, other):
        return x.transpose(one, other).transpose(one, other)

    def replacement(x, one, other):
        return x


class TransposeMatrixBack:
    def pattern(x):
        return x.t().t()

    def replacement(x):
        return x
