"""Run Dynamo-level graphs with `fxi run`, and compare the results with PyTorch's.

    python -m tools.compare_dynamo_values [--graphs FOLDER] [GLOB ...]

The programs are those whose calls take several ATen calls each: `nn.MultiheadAttention` with various options and masks,
`vmap`, Mamba, a region of autocast around the graph, the backward passes of compiled autograd, `flex_attention` with
its gradients, and recurrent layers on packed sequences. The exit status is 1 if a graph has a finding or an unverified
node, does not run, or gives other values.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import fnmatch
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from functorch.compile import make_boxed_compiler, nop
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch._dynamo.backends.common import aot_autograd
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.nn.attention import flex_attention
from torch.utils._pytree import tree_leaves

from .models import ConvNet, Transformer
from .try_models import MODELS

ROOT = Path(__file__).resolve().parents[1]
# As a share of a result's largest value.
TOLERANCE, NARROW_TOLERANCE = 1e-4, 3e-2

Backend = Callable[..., Any]
Program = Callable[[Backend], object]


def forward(function: Callable[[], object], autocast: bool = False) -> Program:
    def program(backend: Backend) -> object:
        with torch.autocast("cpu", enabled=autocast):
            return torch.compile(function, backend=backend, fullgraph=True)()

    return program


def backward(loss: Callable[[], Tensor]) -> Program:
    def program(backend: Backend) -> None:
        result = loss()
        with torch._dynamo.compiled_autograd._enable(torch.compile(backend=backend), dynamic=False):
            result.backward()

    return program


def attention(weights: bool, batch: tuple[int, ...], masks: str, options: dict[str, Any]) -> Callable[[], object]:
    layer = nn.MultiheadAttention(8, 2, **options).eval()
    for parameter in layer.parameters():
        nn.init.normal_(parameter, std=0.4)
    operands = [torch.randn(4, *batch, 8), torch.randn(4, *batch, layer.kdim), torch.randn(4, *batch, layer.vdim)]
    later, padding = torch.ones(4, 4).triu(1).bool(), (torch.arange(4) == 3).expand(*batch, 4).clone()
    keywords: dict[str, dict[str, Any]] = {
        "plain": {"average_attn_weights": False},
        "causal": {"attn_mask": later, "is_causal": True},
        "padded": {"attn_mask": later, "key_padding_mask": padding},
        "biased": {"attn_mask": torch.randn(2 * max(batch, default=1), 4, 4)},
    }
    return lambda: layer(*operands, need_weights=weights, **keywords[masks])


def mamba() -> Callable[[], object]:
    model, inputs = MODELS["mamba"]()
    return lambda: model(**inputs)[:2]


def mixture() -> Tensor:
    """A loss that reaches many small derivatives."""
    a, b = (torch.rand(2, 4, 6) + 0.1).requires_grad_(), torch.rand(6, requires_grad=True)
    left, right = a.split(3, -1)
    y = torch.cat([left.sigmoid(), -right.tanh()], -1) * b / (a.pow(2).mean(-1, keepdim=True) + 1).rsqrt()
    y = y - functional.silu(a).exp().log().sqrt() / 2 + functional.elu(y) * functional.softplus(y).reciprocal()
    y = y + functional.hardswish(y) + functional.hardsigmoid(y) + functional.hardtanh(y) + y.unbind(0)[1]
    y = torch.stack([1 - y[:, 1:], torch.where(y > 0, y.sin(), a.cos().abs())[:, :3]]).sum((0, 1))[None].squeeze(0)
    z = functional.scaled_dot_product_attention(a[None], a[None], a[None])
    z = functional.interpolate(functional.leaky_relu(functional.group_norm(functional.pad(z, (1, 1)), 2)), (6, 9))
    z = functional.avg_pool2d(functional.interpolate(z, scale_factor=2, mode="bilinear"), 2)
    z = functional.adaptive_avg_pool2d(z, 2)
    rows = a[torch.tensor([0, 1])].gather(1, torch.zeros(1, 1, 1).long()) + a.index_select(1, torch.tensor([2]))
    products = torch.baddbmm(a[:, :, :4], a, a.mT, beta=0.5, alpha=2)
    return y[0].mean() + a.split([2, 4], 2)[0].sum() + (z * z).sum() + rows.sum() + products.double().sum()


def flexible(shared_heads: int, is_masked: bool, is_trained: bool) -> Program:
    """The forward graph, or the backward one."""
    query = torch.randn(2, 4, 6, 16, requires_grad=is_trained)
    key, value = (torch.randn(2, 4 // shared_heads, 9, 16, requires_grad=is_trained) for _ in range(2))
    slopes = torch.rand(4)
    # The first query sees no key.
    mask = flex_attention.create_block_mask(lambda _b, _h, row, column: row > column, None, None, 6, 9, "cpu")

    def capped(score: Tensor, _batch: Tensor, head: Tensor, row: Tensor, column: Tensor) -> Tensor:
        return torch.tanh(score / 2) * 2 + slopes[head] * (row - column)

    def attend() -> Any:
        return flex_attention.flex_attention(query, key, value, capped, mask if is_masked else None, enable_gqa=True)

    def program(backend: Backend) -> None:
        compiler = aot_autograd(fw_compiler=nop, bw_compiler=make_boxed_compiler(backend))
        # PyTorch refuses gradients on the CPU only because Inductor has no kernel for them.
        with mock.patch.object(flex_attention, "_validate_device", lambda *_: None):
            result = torch.compile(attend, backend=compiler if is_trained else backend, fullgraph=True)()
            if is_trained:
                result.backward(torch.randn_like(result))

    return program


def packed(layer: Any) -> Program:
    """Dynamo does not trace these layers."""
    sequences = nn.utils.rnn.pack_sequence([torch.randn(length, 3) for length in (5, 3, 3, 1)])
    stacked, is_lstm = layer.num_layers * (1 + layer.bidirectional), layer.mode == "LSTM"
    states = [torch.randn(stacked, 4, size) for size in [layer.proj_size or 6, 6][: 1 + is_lstm]]
    operator = getattr(torch.ops.aten, layer.mode.lower()).data

    def run(data: Tensor, sizes: Tensor, *rest: Tensor) -> Any:
        first, weights = list(rest[:2]) if is_lstm else rest[0], list(rest[len(states) :])
        return operator(data, sizes, first, weights, layer.bias, layer.num_layers, 0.0, False, layer.bidirectional)

    inputs = [sequences.data, sequences.batch_sizes, *states, *(weight.detach() for weight in layer._flat_weights)]

    def program(backend: Backend) -> object:
        module = make_fx(run, pre_dispatch=True)(*inputs)
        module.graph.set_codegen(torch.fx.graph.CodeGen())
        module.recompile()
        return backend(module, inputs)(*inputs)

    return program


def programs() -> Iterator[tuple[str, Program]]:
    layers: list[dict[str, Any]] = [
        {},
        {"bias": False},
        {"add_bias_kv": True, "add_zero_attn": True},
        {"kdim": 5, "vdim": 3},
        {"add_bias_kv": True},
    ]
    options = itertools.cycle(layers)
    for weights, batch, masks in itertools.product([True, False], [(3,), ()], ["plain", "causal", "padded", "biased"]):
        name = f"attention_{masks}{'_weights' * weights}{'_unbatched' * (not batch)}"
        yield name, forward(attention(weights, batch, masks, next(options)))
    yield "attention_autocast", forward(attention(True, (3,), "padded", {}), autocast=True)
    yield "mamba", forward(mamba())
    yield "mamba_autocast", forward(mamba(), autocast=True)

    x, w, image = torch.randn(3, 4, 5), torch.randn(5, 2), torch.randn(2, 5, 3, 3)
    yield "vmap", forward(lambda: torch.vmap(lambda item: ((item @ w).softmax(0).sum() * w, w), 1, -1)(x))
    yield "vmap_nested", forward(lambda: torch.vmap(lambda a: torch.vmap(lambda b: (a[0] - b).amax(0))(x))(x))
    yield "response_norm", forward(lambda: [functional.local_response_norm(own, 2, 0.5) for own in (x, image)])

    tokens, language, net = torch.randint(0, 20, (2, 4)), Transformer(20, 8, 2, 1).eval(), ConvNet()
    yield "backward_language", backward(lambda: functional.cross_entropy(language(tokens).mT, tokens))
    yield "backward_images", backward(lambda: functional.mse_loss(net(torch.randn(2, 3, 16, 16)), torch.randn(2, 10)))
    yield "backward_mixture", backward(mixture)

    for heads, is_masked, is_trained in itertools.product([1, 2], [False, True], [False, True]):
        name = f"flex{'_grouped' * (heads > 1)}{'_masked' * is_masked}{'_backward' * is_trained}"
        yield name, flexible(heads, is_masked, is_trained)
    yield "packed_lstm", packed(nn.LSTM(3, 6, 2, bidirectional=True))
    yield "packed_lstm_projected", packed(nn.LSTM(3, 6, 2, proj_size=2))
    yield "packed_gru", packed(nn.GRU(3, 6, 2, bidirectional=True))
    yield "packed_rnn", packed(nn.RNN(3, 6, nonlinearity="relu", bias=False))


def with_plain_inputs(module: torch.fx.GraphModule, inputs: tuple[Any, ...]) -> list[Any]:
    """Makes each item of an input that is a list an input of its own, since `fxi run` takes tensors by name."""
    graph, plain = module.graph, []
    for node, value in list(zip(graph.find_nodes(op="placeholder"), inputs, strict=True)):
        if not isinstance(value, list):
            plain.append(value)
            continue
        for item in list(node.users):
            with graph.inserting_before(node):
                own = graph.placeholder(f"saved_{item.args[1]}")
            own.meta = item.meta
            plain.append(value[item.args[1]])
            item.replace_all_uses_with(own)
            graph.erase_node(item)
        graph.erase_node(node)
    module.recompile()
    return plain


def capture(program: Program, graph: Path) -> list[Tensor]:
    """Writes the program's one graph and its inputs, and returns its results."""
    results: list[Tensor] = []

    def backend(module: torch.fx.GraphModule, _: object) -> Callable[..., Any]:
        def run(*inputs: Any) -> Any:
            plain = with_plain_inputs(module, inputs)
            graph.write_text(module.print_readable(print_output=False, include_stride=True, include_device=True))
            names = [node.target for node in module.graph.find_nodes(op="placeholder")]
            tensors = {name: value.detach().contiguous().clone() for name, value in zip(names, plain, strict=True)}
            save_file(tensors, graph.with_suffix(".safetensors"))
            outputs = module(*plain)
            results.extend(leaf.detach().clone() for leaf in tree_leaves(outputs) if leaf is not None)
            return outputs

        return run

    torch._dynamo.reset()
    program(backend)
    return results


def fault(fxi: Path, graph: Path, expected: list[Tensor], tolerance: float) -> tuple[str | None, float]:
    """What is wrong, if anything, and the largest difference."""
    checked = subprocess.run([fxi, "check", graph, "--format", "json"], capture_output=True, text=True)
    if any(file["diagnostics"] or file["unverified"] for file in json.loads(checked.stdout)["files"]):
        return checked.stderr.strip(), 0
    saved = graph.with_suffix(".results.safetensors")
    command: list[str | Path] = [fxi, "run", graph, "--inputs", graph.with_suffix(".safetensors"), "--save", saved]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return (done.stdout + done.stderr).partition("\n")[0], 0
    ours = load_file(saved)
    pairs = [(ours[f"output_{index}"].double(), real.double()) for index, real in enumerate(expected)]
    worst = max(float((own - real).abs().max() / real.abs().max().clamp_min(1e-2)) for own, real in pairs)
    return None if worst <= tolerance else "other values", worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("globs", nargs="*", default=["*"], help="names of programs, such as 'attention*'")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--graphs", type=Path, help="keep the graphs and their tensors in this folder")
    arguments, failures = parser.parse_args(), 0
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.graphs or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name, program in programs():
            if any(fnmatch.fnmatchcase(name, glob) for glob in arguments.globs):
                graph, tolerance = folder / f"{name}.py", NARROW_TOLERANCE if "autocast" in name else TOLERANCE
                problem, worst = fault(arguments.fxi, graph, capture(program, graph), tolerance)
                failures += problem is not None
                print(f"{name}: {problem or 'agrees'} (off by {worst:.1e})", flush=True)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
