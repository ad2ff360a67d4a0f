"""Patterns that most transformers have. `torch.fx` can trace them too."""

import torch

aten = torch.ops.aten


class Gelu:
    def pattern(x):
        gate = aten.add.Tensor(aten.erf.default(aten.mul.Tensor(x, 0.7071067811865476)), 1)
        return aten.mul.Tensor(aten.mul.Tensor(x, 0.5), gate)


class Silu:
    def pattern(x):
        return aten.div.Tensor(x, aten.add.Tensor(aten.exp.default(aten.neg.default(x)), 1))


class Softmax:
    def pattern(x, dim):
        weights = aten.exp.default(aten.sub.Tensor(x, aten.amax.default(x, [dim], True)))
        return aten.div.Tensor(weights, aten.sum.dim_IntList(weights, [dim], True))


class RootMeanSquare:
    def pattern(x, eps):
        squares = aten.mean.dim(aten.pow.Tensor_Scalar(x, 2), [-1], True)
        return aten.rsqrt.default(aten.add.Tensor(squares, eps))
