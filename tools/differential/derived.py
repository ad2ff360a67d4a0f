"""Valid calls for overloads that nothing calls: from the overload that they are a form of, or from their schema."""

import itertools
from typing import Any

import torch
from torch.utils._dtype_abbrs import dtype_abbrs

from . import oracle
from .calls import Call, operand, resolve
from .verdict import TENSOR

DTYPES = {name: dtype for dtype, name in dtype_abbrs.items()}
CALLS_PER_FORM = 20
LITERALS: dict[str, Any] = {"int": 1, "number": 2, "float": 0.5, "bool": False, "List[int]": [2, 3], "str": "message"}


def spell(overload: str, values: dict[str, Any]) -> Call:
    """The call with these arguments, by position up to the first that is left out."""
    parameters = resolve(overload)._schema.arguments
    placed = list(itertools.takewhile(lambda p: p.name in values and not p.kwarg_only, parameters))
    named = [p.name for p in parameters[len(placed) :] if p.name in values]
    return Call(overload, tuple(values[p.name] for p in placed), {name: values[name] for name in named})


def from_schema(overload: str) -> list[Call]:
    """Guesses with tensors of one type. Those that PyTorch rejects still test that fxi does too."""
    calls = []
    for dtype, shape in itertools.product((torch.float32, torch.int64), ((2, 3), (2, 3, 4, 2), (1,))):
        by_type = LITERALS | {"Tensor": operand(dtype, shape), "List[Tensor]": [operand(dtype, shape)] * 2}
        values: dict[str, Any] = {}
        for parameter in resolve(overload)._schema.arguments:
            kind = str(parameter.type)
            if parameter.name in ("condition", "mask"):
                values[parameter.name] = operand(torch.bool, shape)
            elif not parameter.has_default_value() or parameter.name == "min":
                values[parameter.name] = by_type.get(
                    kind.removeprefix("Optional[")[:-1] if "Optional" in kind else kind
                )
        calls.append(
            spell(overload, values).map(lambda value: None if value == "message" and "mode" in overload else value)
        )
    return calls


def from_base(overload: str, base: Call, answer: str, empty_outs: bool) -> Call | None:
    """`base` again as a call of one of its forms. `answer` is what it returns."""
    own, theirs = resolve(overload)._schema.arguments, [p.name for p in resolve(base.overload)._schema.arguments]
    given = dict(zip(theirs, base.args, strict=False)) | base.keywords
    results = [
        operand(
            DTYPES[found[1]], (0,) if empty_outs else tuple(int(size) for size in found[2].split(",") if size), found[4]
        )
        for found in TENSOR.finditer(answer)
        if found[1]
    ]
    values: dict[str, Any] = {}
    for index, parameter in enumerate(own):
        source = parameter.name if parameter.name in theirs or index >= len(theirs) else theirs[index]
        is_list = str(parameter.type).startswith("List")
        if parameter.name == "scalars" and not is_list:
            values[parameter.name] = operand(torch.float32, (2,))
        elif "_foreach_" in overload and index > 0 and str(parameter.type) == "Tensor":
            values[parameter.name] = operand(torch.float32, ())
        elif parameter.is_out:
            if not results:
                return None
            values[parameter.name], results = (results, []) if is_list else (results[0], results[1:])
        elif source in given:
            values[parameter.name] = (
                [given[source]] * 2
                if is_list and "_foreach_" not in base.overload and "_foreach_" in overload
                else given[source]
            )
        elif not parameter.has_default_value():
            values[parameter.name] = [2, 2] if is_list else None if "Optional" in str(parameter.type) else 2
    return spell(overload, values)


def complete(calls: dict[str, list[Call]], origins: dict[str, str | None], wanted: list[str]) -> None:
    """Gives each wanted overload some calls. `origins` has the overload that each is derived from."""
    if bases := sorted({base for name in wanted if name not in calls and (base := origins[name])}):
        complete(calls, origins, bases)
    samples = [
        (name, call)
        for name in wanted
        if name not in calls and (base := origins[name])
        for call in calls.get(base, [])[:CALLS_PER_FORM]
    ]
    for index, ((name, call), answer) in enumerate(zip(samples, oracle.answers([c for _, c in samples]), strict=True)):
        # There is no `out` for a gradient that is not asked for.
        is_usable = not answer.startswith(oracle.RAISED) and (answer == "None" or "None" not in answer)
        if is_usable and (derived := from_base(name, call, answer, name in calls and index % 3 == 2)):
            calls.setdefault(name, []).append(derived)
    calls.update({name: from_schema(name) for name in wanted if name not in calls})
