"""Compile models of many families and small programs that stress AOTAutograd, and run `fxi verify` on the logs.

    python -m tools.verify_models [--logs FOLDER] [--capture-only] [NAME ...]

It needs transformers, timm and torchvision. Each model trains for a step with dropout, and every other one does so
under autocast. Inductor is stopped once it has logged its post-grad graph. A log that is already in the folder is kept.
The exit status is 1 if a step differs, which is either a false alarm or a bug in PyTorch.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import collections
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .try_models import ENCODER, HELD_OUT, MODELS, ROOT, Example, language, vision, without_code_generation

DECODER = ENCODER | {"num_key_value_heads": 1, "use_cache": False}
FAMILIES: dict[str, Callable[[], Example]] = {
    **MODELS,
    **HELD_OUT,
    "gemma2": lambda: language("gemma2", "CausalLM", head_dim=8, **DECODER),
    "qwen3": lambda: language("qwen3", "CausalLM", head_dim=8, **DECODER),
    "gpt_neox": lambda: language("gpt_neox", "CausalLM", use_cache=False, **ENCODER),
    "albert": lambda: language("albert", "MaskedLM", embedding_size=8, **ENCODER),
    "electra": lambda: language("electra", "MaskedLM", embedding_size=8, **ENCODER),
    "distilbert": lambda: language("distilbert", "MaskedLM", dim=16, n_layers=1, n_heads=2, hidden_dim=32),
    "convnext": lambda: vision("convnext_atto", depths=(1, 1, 1, 1), dims=(8, 8, 16, 16), drop_path_rate=0.1),
    "swin": lambda: vision(
        "swin_tiny_patch4_window7_224", img_size=32, window_size=4, embed_dim=8, depths=(2,), num_heads=(2,)
    ),
}


def writes_with_gradient(x: Tensor, y: Tensor) -> Tensor:
    x.add_(y)
    return (x * 2).sin() + y


def views(x: Tensor, y: Tensor) -> tuple[Tensor, ...]:
    product = x * y
    return x.t(), product[0], product[1:], y, product


def writes_through_views(x: Tensor, y: Tensor) -> Tensor:
    z = x.clone()
    z[1:, ::2] += y[1:, ::2]
    z.t()[0].zero_()
    z.diagonal().mul_(2)
    return z


def checkpointed(x: Tensor, y: Tensor) -> Tensor:
    def block(x: Tensor) -> Tensor:
        return functional.dropout((x @ y).tanh(), 0.2).cos()

    result: Tensor = torch.utils.checkpoint.checkpoint(block, x, use_reentrant=False)
    return result


def branches(x: Tensor, y: Tensor) -> Any:
    return torch.cond(x.sum() > 0, lambda x, y: x.exp() * y, lambda x, y: x - y.relu(), (x, y))


def constants(x: Tensor, y: Tensor) -> Tensor:
    return x * torch.tensor([1.0, 2.0, 3.0, 4.0]) + torch.ones(4, 4).triu() * y + torch.full([4], 2.0).sqrt()


def draws(x: Tensor, y: Tensor) -> Tensor:
    return x * torch.rand_like(x) + torch.randn(4) * y + torch.bernoulli(y.sigmoid().detach()) + torch.randint(5, [4])


def inner_autocast(x: Tensor, y: Tensor) -> Tensor:
    with torch.autocast("cpu"):
        product = x @ y
    return product.float().softmax(-1) + x


def losses(x: Tensor, y: Tensor) -> Tensor:
    labels = y.argmax(-1)
    smooth = functional.cross_entropy(x, labels, label_smoothing=0.1)
    return smooth + functional.binary_cross_entropy_with_logits(x, y.sigmoid()) + functional.huber_loss(x, y)


def indexing(x: Tensor, y: Tensor) -> Tensor:
    order = y[0].argsort()
    return x[order].index_add(0, order, y).gather(1, order.expand(4, 4)).cumsum(0).roll(1, 1).flip(0)


PROGRAMS: dict[str, Callable[..., Any]] = {
    program.__name__: program
    for program in [
        *(writes_with_gradient, views, writes_through_views, checkpointed, branches),
        *(constants, draws, inner_autocast, losses, indexing),
    ]
}


def full_size() -> None:
    """Eight layers of Llama 3 8B, on tensors that have no memory."""
    import transformers
    from torch._subclasses import FakeTensorMode

    sizes = {"hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32, "num_key_value_heads": 8}
    config = transformers.LlamaConfig(vocab_size=128256, num_hidden_layers=8, use_cache=False, **sizes)
    with torch.device("meta"):
        model = transformers.LlamaForCausalLM(config).bfloat16()
    with FakeTensorMode(allow_non_fake_inputs=True), without_code_generation():
        tensors = {**dict(model.named_parameters()), **dict(model.named_buffers())}
        for path, tensor in tensors.items():
            owner, _, name = path.rpartition(".")
            fake = torch.empty_like(tensor, device="cpu")
            setattr(model.get_submodule(owner), name, torch.nn.Parameter(fake) if tensor.requires_grad else fake)
        tokens = torch.zeros(2, 4096, dtype=torch.int64)
        torch.compile(model)(input_ids=tokens, labels=tokens).loss.backward()


def step(name: str) -> None:
    torch.manual_seed(0)
    torch.compiler.reset()
    if name == full_size.__name__:
        return full_size()
    with without_code_generation():
        if name in PROGRAMS:
            result = torch.compile(PROGRAMS[name])(*(torch.randn(4, 4, requires_grad=True).clone() for _ in "xy"))
        else:
            model, inputs = FAMILIES[name]()
            with torch.autocast("cpu", enabled=list(FAMILIES).index(name) % 2 == 1):
                result = torch.compile(lambda: model.train()(**inputs))()
        (result if isinstance(result, Tensor) else result[-1 if name in PROGRAMS else 0]).float().sum().backward()


@contextlib.contextmanager
def errors_into(log: Path) -> Iterator[None]:
    """PyTorch's handlers hold the stream itself, so the descriptor is replaced."""
    original = os.dup(2)
    with log.open("w") as file:
        os.dup2(file.fileno(), 2)
        try:
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)


def capture(logs: dict[str, Path]) -> None:
    torch.compiler.config.force_disable_caches = True
    torch._logging.set_logs(graph_code=True, aot_joint_graph=True, aot_graphs=True, post_grad_graphs=True)
    for name, log in logs.items():
        try:
            with errors_into(log):
                step(name)
        except Exception:
            log.unlink()
            print(f"{name} could not be compiled:\n{traceback.format_exc(-2)}", file=sys.stderr)


def verify(fxi: Path, logs: list[Path]) -> bool:
    done = subprocess.run([fxi, "verify", *logs, "--format", "json"], capture_output=True, text=True)
    verdicts: collections.Counter[str] = collections.Counter()
    for file in json.loads(done.stdout)["files"]:
        steps = file["steps"]
        verdicts.update(step["verdict"] for step in steps)
        edges = collections.Counter(edge["kind"] for step in steps for edge in step["edges"])
        print(f"{Path(file['path']).stem:22}", *(step["verdict"] for step in steps), dict(edges) or "")
    print(f"{dict(verdicts)}: {verdicts['proved'] / verdicts.total():.0%} proved")
    return not verdicts["differs"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*PROGRAMS, *FAMILIES, "full_size"]))
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--logs", type=Path, help="keep the logs in this folder")
    parser.add_argument("--capture-only", action="store_true", help="write the logs and verify nothing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.logs or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        logs = {name: folder / f"{name}.log" for name in arguments.names or [*PROGRAMS, *FAMILIES]}
        capture({name: log for name, log in logs.items() if not log.exists()})
        kept = [log for log in logs.values() if log.exists()]
        return int(not (arguments.capture_only or verify(arguments.fxi.resolve(), kept)))


if __name__ == "__main__":
    sys.exit(main())
