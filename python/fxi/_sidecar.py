"""Describes a graph's inputs and results in a sidecar of version 2."""

import json
import math
import operator
import re
from collections.abc import Mapping
from typing import Any

import torch


def sidecar(module: torch.fx.GraphModule, graph: str, source: Mapping[str, str]) -> str:
    """`graph` is the name of the graph's file."""
    symbols: dict[str, Any] = {}
    nodes = list(module.graph.nodes)
    results = torch.utils._pytree.tree_leaves(nodes[-1].args)
    attributes = {node.target: operator.attrgetter(node.target)(module) for node in nodes if node.op == "get_attr"}
    # Each spec stands on one line, so it goes in as a mark and is put in its place afterwards.
    lines: list[str] = []

    def mark(name: str | None, value: Any) -> str:
        value = value.meta.get("val", value.meta.get("example_value")) if isinstance(value, torch.fx.Node) else value
        lines.append(json.dumps(_spec(name, value, symbols), separators=(",", ":")))
        return f"\0{len(lines) - 1}"

    document: dict[str, Any] = {
        "schema_version": 2,
        "inputs": [mark(node.name, node) for node in nodes if node.op == "placeholder"],
        "outputs": [mark(f"output_{index}", result) for index, result in enumerate(results)],
        "tensor_attrs": {name: mark(None, value) for name, value in attributes.items() if torch.is_tensor(value)},
    }
    document |= {"symbols": dict(sorted(symbols.items()))} if symbols else {}
    document |= {"graph": graph, "source": {"kind": "model", **source, "graph": graph}}
    return re.sub(r'"\\u0000(\d+)"', lambda found: lines[int(found[1])], json.dumps(document, indent=2)) + "\n"


def _spec(name: str | None, value: Any, symbols: dict[str, Any]) -> list[Any]:
    """The symbols that the value uses are added to `symbols`."""

    def written(size: Any) -> int | str:
        if isinstance(size, int) or not size.node.expr.free_symbols:
            return int(size)
        symbols.update({str(symbol): _symbol(symbol, size.node.shape_env) for symbol in size.node.expr.free_symbols})
        return str(size)

    if isinstance(value, torch.SymInt):
        # A size that depends on data has no example, so it gets the least that is not special.
        return ["I", 2 if value.node.hint is None else int(value.node.hint), str(written(value))]
    if not isinstance(value, torch.Tensor):
        value = value.node.hint if isinstance(value, torch.SymFloat | torch.SymBool) else value
        return ["sc", value if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)) else None]
    options: dict[str, Any] = ({"n": name} if name else {}) | {"dev": value.device.type}
    shape = [written(size) for size in value.shape]
    if value.layout == torch.strided and not _is_plainly_contiguous(value):
        options["st"] = [written(stride) for stride in value.stride()]
    return [shape, _dtype_name(value.dtype), options]


def _is_plainly_contiguous(tensor: Any) -> bool:
    """`is_contiguous` would add guards to the graph that is being compiled, and fails on sizes that depend on data."""
    expected = 1
    for sizes in zip(reversed(tensor.shape), reversed(tensor.stride()), strict=True):
        size, stride = (each if isinstance(each, int) else each.node.expr for each in sizes)
        if size != 1 and stride != expected:
            return False
        expected *= size
    return True


def _symbol(symbol: Any, environment: Any) -> dict[str, Any]:
    hints = environment.backed_var_to_val if hasattr(environment, "backed_var_to_val") else environment.var_to_val
    bounds = environment.var_to_range[symbol]
    limits = [int(bound) if bound.is_Integer else None for bound in (bounds.lower, bounds.upper)]
    return ({"hint": int(hints[symbol])} if symbol in hints else {}) | {"range": limits}


def _dtype_name(dtype: Any) -> str:
    """As an annotation spells it."""
    return torch.fx.graph.dtype_abbrs[dtype]
