"""Products of matrices and vectors, in terms of `mm`, `bmm` and sums."""


def with_term(product, term, beta, alpha):
    """With a `beta` of 0 the term is not read, so that its NaNs do not spread."""
    return product * alpha if beta == 0 else product * alpha + term * beta


def broadcast(ours, theirs):
    pairs = zip([1] * (len(theirs) - len(ours)) + ours, [1] * (len(ours) - len(theirs)) + theirs)
    return [own if own == other or other == 1 else other for own, other in pairs]


def batched(a, b):
    batch = broadcast(a.shape[:-2], b.shape[:-2])
    left, right = [x.expand(batch + x.shape[-2:]).reshape([math.prod(batch), *x.shape[-2:]]) for x in [a, b]]
    return torch.bmm(left, right).reshape([*batch, a.size(-2), b.size(-1)])


def folded(a, b):
    """Where `b` is one matrix or vector, all the rows of `a` are one matrix."""
    left, right = a.reshape([math.prod(a.shape[:-1]), a.size(-1)]), b if b.dim() == 2 else b.unsqueeze(1)
    return torch.mm(left, right).reshape(a.shape[:-1] + b.shape[1:])


def labels(term, rank):
    """The letters of an einsum's term. Each axis under its `...` has its place from the end."""
    parts = term.split("...")
    return list(term) if len(parts) == 1 else [*parts[0], *range(len(term) - 3 - rank, 0), *parts[1]]


def distinct(items):
    return [item for place, item in enumerate(items) if items.index(item) == place]


def aligned(x, own, order):
    """With an axis for each label of `order`."""
    assert distinct(own) == own
    moved = x.permute([own.index(label) for label in order if label in own])
    return moved.reshape([x.size(own.index(label)) if label in own else 1 for label in order])


class Matmul:
    def pattern(a, b):
        return torch.ops.aten.matmul.default(a, b)

    def replacement(a, b):
        return folded(a, b) if b.dim() <= 2 else batched(a, b) if a.dim() > 1 else batched(a[None], b).squeeze(-2)


class Linear:
    def pattern(x, weight, bias):
        return torch.ops.aten.linear.default(x, weight, bias)

    def replacement(x, weight, bias):
        return plus(x @ weight.t(), bias)


class MatrixTimesVector:
    def pattern(matrix, vector):
        return torch.ops.aten.mv.default(matrix, vector)

    def replacement(matrix, vector):
        return matrix @ vector


class Dot:
    def pattern(a, b):
        return torch.ops.aten.dot.default(a, b)

    def replacement(a, b):
        return a @ b


class Outer:
    def pattern(a, b):
        return torch.ops.aten.outer.default(a, b)

    def replacement(a, b):
        return a.unsqueeze(1) * b


class Addmm:
    def pattern(term, a, b, beta, alpha):
        return torch.ops.aten.addmm.default(term, a, b, beta=beta, alpha=alpha)

    def replacement(term, a, b, beta, alpha):
        return with_term(torch.mm(a, b), term, beta, alpha)


class Addmv:
    def pattern(term, matrix, vector, beta, alpha):
        return torch.ops.aten.addmv.default(term, matrix, vector, beta=beta, alpha=alpha)

    def replacement(term, matrix, vector, beta, alpha):
        return with_term(matrix @ vector, term, beta, alpha)


class Addr:
    def pattern(term, a, b, beta, alpha):
        return torch.ops.aten.addr.default(term, a, b, beta=beta, alpha=alpha)

    def replacement(term, a, b, beta, alpha):
        return with_term(torch.outer(a, b), term, beta, alpha)


class Baddbmm:
    def pattern(term, a, b, beta, alpha):
        return torch.ops.aten.baddbmm.default(term, a, b, beta=beta, alpha=alpha)

    def replacement(term, a, b, beta, alpha):
        return with_term(torch.bmm(a, b), term, beta, alpha)


class Addbmm:
    def pattern(term, a, b, beta, alpha):
        return torch.ops.aten.addbmm.default(term, a, b, beta=beta, alpha=alpha)

    def replacement(term, a, b, beta, alpha):
        return with_term(torch.bmm(a, b).sum(0), term, beta, alpha)


class Einsum:
    def pattern(equation, tensors, path):
        assert "->" in equation
        return torch.ops.aten.einsum.default(equation, tensors, path=path)

    def replacement(equation, tensors, path):
        terms, result = equation.replace(" ", "").split("->")
        terms = [labels(term, x.dim()) for term, x in zip(terms.split(","), tensors)]
        every = distinct(sum(terms, []))
        kept = labels(result, len(result) - 3 + len([label for label in every if isinstance(label, int)]))
        order = kept + [label for label in every if label not in kept]
        product = math.prod(aligned(x, own, order) for x, own in zip(tensors, terms))
        return product.sum(range(len(kept), len(order))) if order != kept else product
