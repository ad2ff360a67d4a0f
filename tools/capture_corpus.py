"""Write the graphs and sidecars of corpus/models, by running tools/models.py through torch.compile on the CPU.

    python -m tools.capture_corpus

Each graph is the one that Inductor would lower: after autograd, its decompositions and its joint passes.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch._inductor.compile_fx import compile_fx, fake_tensor_prop
from torch._inductor.fx_passes.post_grad import view_to_reshape
from torch.utils._dtype_abbrs import dtype_abbrs

from .models import ConvNet, Transformer

ROOT = Path(__file__).resolve().parent.parent
SUITE = "tiny"


def spec(name: str, value: Any, symbols: dict[str, Any]) -> list[Any]:
    """One entry of a sidecar. The symbols that it uses are added to `symbols`."""

    def written(size: Any) -> int | str:
        if isinstance(size, int):
            return size
        for symbol in size.node.expr.free_symbols:
            symbols[str(symbol)] = {"hint": int(size.node.shape_env.backed_var_to_val[symbol]), "range": [2, None]}
        return str(size)

    if isinstance(value, torch.SymInt):
        return ["I", value.node.hint, written(value)]
    if not isinstance(value, torch.Tensor):
        return ["sc", value]
    options: dict[str, Any] = {"n": name, "dev": value.device.type}
    if not value.is_contiguous():
        options["st"] = [written(stride) for stride in value.stride()]
    return [[written(size) for size in value.shape], dtype_abbrs[value.dtype], options]


def sidecar(module: torch.fx.GraphModule, graph: str, mode: str, model: str) -> str:
    symbols: dict[str, Any] = {}
    inputs = [spec(node.name, node.meta["val"], symbols) for node in module.graph.find_nodes(op="placeholder")]
    results = [node and node.meta["val"] for node in module.graph.output_node().args[0]]
    outputs = [spec(f"output_{index}", value, symbols) for index, value in enumerate(results)]
    source = {"kind": "model", "suite": SUITE, "mode": mode, "model": model, "graph": graph}
    # Each spec stands on one line, so it goes in as a string and is unquoted afterwards.
    lines = [json.dumps(entry, separators=(",", ":")) for entry in inputs + outputs]
    marks = [f"@{index}" for index in range(len(lines))]
    document = {
        "schema_version": 2,
        "inputs": marks[: len(inputs)],
        "outputs": marks[len(inputs) :],
        "tensor_attrs": {},
    }
    document |= ({"symbols": dict(sorted(symbols.items()))} if symbols else {}) | {"graph": graph, "source": source}
    return re.sub(r'"@(\d+)"', lambda mark: lines[int(mark[1])], json.dumps(document, indent=2)) + "\n"


def capture(mode: str, name: str, model: nn.Module, example: torch.Tensor) -> None:
    folder = ROOT / "corpus" / "models" / SUITE / mode / name
    folder.mkdir(parents=True, exist_ok=True)
    numbers = iter(range(1000))

    def save(module: torch.fx.GraphModule, inputs: list[Any], **_: Any) -> Callable[..., Any]:
        view_to_reshape(module)
        fake_tensor_prop(module, inputs)
        module.recompile()
        text = module.print_readable(print_output=False, include_stride=True, include_device=True)
        text = re.sub(r"^class .*?\(", "class GraphModule(", text).replace(f"{ROOT}/", "")
        text = re.sub(r"File: \S*/site-packages/", "File: ", text)
        path = folder / f"full_graph_{next(numbers):03}.py"
        path.write_text(text)
        path.with_suffix(".meta.json").write_text(sidecar(module, path.name, mode, name))
        return torch._functorch.aot_autograd.make_boxed_func(module.forward)

    torch.compiler.reset()
    compiled = torch.compile(
        model.train(mode == "train"), backend=partial(compile_fx, inner_compile=save), fullgraph=True
    )
    with torch.set_grad_enabled(mode == "train"):
        result = compiled(example)
        if mode == "train":
            result.backward(torch.ones_like(result))


def main() -> None:
    torch.manual_seed(0)
    torch.compiler.config.force_disable_caches = True
    for mode in ("infer", "train"):
        capture(mode, "transformer", Transformer(), torch.randint(200, (3, 20)))
        images = torch.randn(5, 3, 32, 32).to(memory_format=torch.channels_last)
        capture(mode, "convnet", ConvNet().to(memory_format=torch.channels_last), images)
    tokens, images = torch.randint(200, (3, 20)), torch.randn(5, 3, 64, 48)
    torch._dynamo.mark_dynamic(tokens, [0, 1])
    torch._dynamo.mark_dynamic(images, [0, 2, 3])
    capture("train", "transformer_dynamic", Transformer(depth=1), tokens)
    capture("infer", "convnet_dynamic", ConvNet(), images)


if __name__ == "__main__":
    main()
