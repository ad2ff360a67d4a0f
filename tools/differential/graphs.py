"""Short random graphs of views, copies and writes, which test how layouts and storages carry from line to line."""

from pathlib import Path
from random import Random
from typing import Any

import torch

from .calls import describe, operand, resolve
from .vary import other_layout
from .verdict import AGREES, classify, reports

LINES = 8
# An offset is known only in a storage that the graph has made, so no single call can confirm this rule.
ONLY_IN_GRAPHS = {"aten.sym_storage_offset.default"}


def random_line(rng: Random, tensors: dict[str, torch.Tensor]) -> tuple[str, list[Any]]:
    """An overload and its arguments, in which a string is the name of a tensor."""
    x, y = rng.choice(list(tensors)), rng.choice(list(tensors))
    shape, rank = list(tensors[x].shape), tensors[x].dim()
    a, b = rng.randrange(rank or 1), rng.randrange(rank or 1)
    merged = [*shape[:a], -1, *shape[a + 2 :]]
    choices: list[tuple[str, list[Any]]] = [
        *((name, [x, merged]) for name in ("view.default", "reshape.default", "_unsafe_view.default")),
        *((name, [x, a, b]) for name in ("transpose.int", "transpose_.default")),
        *((name, [x, a]) for name in ("unsqueeze.default", "unsqueeze_.default", "squeeze.dim", "squeeze_.dim")),
        *((name, [x, y]) for name in ("add.Tensor", "add_.Tensor", "mul_.Tensor", "copy.default", "lt.Tensor")),
        *(
            (name, [x])
            for name in ("clone.default", "relu.default", "neg_.default", "exp.default", "ones_like.default")
        ),
        ("permute.default", [x, rng.sample(range(rank), rank)]),
        ("slice.Tensor", [x, a, rng.choice((0, 1, -2)), None, rng.choice((1, 2))]),
        ("select.int", [x, a, rng.choice((0, -1))]),
        ("expand.default", [x, [3 if size == 1 else size for size in shape]]),
        ("sum.dim_IntList", [x, [a], True]),
        ("cat.default", [[x, y], a]),
        ("resize_.default", [x, [2, 2]]),
    ]
    name, args = rng.choice(choices)
    return f"aten.{name}", args


def random_graph(rng: Random) -> tuple[str, dict[str, str], int | None]:
    """A graph's text, each node's real type, and the line on which PyTorch raised, if it did."""
    shape = tuple(rng.choice((1, 2, 3, 4)) for _ in range(rng.randint(1, 4)))
    inputs = {name: other_layout(operand(torch.float32, shape), rng) for name in ("x", "y")}
    tensors = {name: value.build() for name, value in inputs.items()}
    types: dict[str, str] = {}
    lines = [
        "def forward(self, " + ", ".join(f'{name}: "{repr(value)[1:-1]}"' for name, value in inputs.items()) + "):"
    ]

    def bind(value: Any) -> Any:
        return [bind(item) for item in value] if isinstance(value, list) else tensors.get(value, value)

    for name in (f"n{index}" for index in range(LINES)):
        overload, args = random_line(rng, tensors)
        lines.append(f"{name} = torch.ops.{overload}({str(args)[1:-1].replace(chr(39), '')})")
        try:
            tensors[name] = resolve(overload)(*bind(args))
        except (RuntimeError, IndexError):
            return "\n    ".join([*lines, "return x\n"]), types, len(lines)
        types[name] = describe(tensors[name])
        lines.append(f"offset_{name} = torch.ops.aten.sym_storage_offset.default({name})")
        types[f"offset_{name}"] = describe(tensors[name].storage_offset())
    return "\n    ".join([*lines, "return x\n"]), types, None


def differences(fxi: Path, count: int, seed: int) -> list[str]:
    """The graphs on which fxi and PyTorch part, each with the place."""
    graphs = [random_graph(Random(f"{seed}:{index}")) for index in range(count)]
    found = []
    for (text, real, raised), report in zip(graphs, reports(fxi, [text for text, *_ in graphs]), strict=True):
        values = report["graphs"][0]["values"]
        errors = [d["line"] for d in report["diagnostics"] if d["severity"] == "error"]
        types = {n: t for n, t in real.items() if values[n] or not n.startswith("offset")}
        wrong = [
            f"{n} is {t}, not {values[n]}" for n, t in types.items() if classify(values[n] or "unknown", t) != AGREES
        ]
        if errors != ([raised] if raised else []):
            found.append(f"{text}PyTorch raises on line {raised}, and fxi has errors on {errors}")
        elif wrong:
            found.append(text + wrong[0])
    return found
