"""Write the graphs and sidecars of corpus/models, by running tools/models.py through torch.compile on the CPU.

    FXI=target/release/fxi python -m tools.capture_corpus

Each graph is the one that Inductor would lower: after autograd, its decompositions and its joint passes.
"""

from pathlib import Path

import torch
from torch import nn

from python import fxi

from .models import ConvNet, Transformer

ROOT = Path(__file__).resolve().parent.parent
SUITE = "tiny"


def capture(mode: str, name: str, model: nn.Module, example: torch.Tensor) -> None:
    folder = ROOT / "corpus" / "models" / SUITE / mode / name
    for stale in folder.glob("full_graph_*"):
        stale.unlink()
    source = {"suite": SUITE, "mode": mode, "model": name}
    with (
        fxi.capture(folder, scopes=False, relative_to=ROOT, source=source) as captured,
        torch.set_grad_enabled(mode == "train"),
    ):
        result = torch.compile(model.train(mode == "train"), backend=captured.backend, fullgraph=True)(example)
        if mode == "train":
            result.backward(torch.ones_like(result))


def main() -> None:
    torch.manual_seed(0)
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
