"""Train small models of many families under autocast, by the README's recipe, and check the logs.

    python -m tools.try_models [--logs FOLDER] [--capture-only] [MODEL ...]

It needs transformers, timm and torchvision. Each model has random weights and takes one step, forward and backward,
with each back end. Inductor is stopped once it has logged its post-grad graph, since generating code takes most of the
time. A log that is already in the folder is kept. The exit status is 1 if there is a finding, or if 0.5% of the nodes
are unverified.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[1]
BACKENDS = ["inductor", "aot_eager"]
ENVIRONMENT = {"TORCH_LOGS": "graph_code,aot_graphs,post_grad_graphs", "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1"}
MOST_UNVERIFIED = 0.005

Example = tuple[nn.Module, dict[str, Any]]


def language(family: str, task: str, **sizes: Any) -> Example:
    import transformers

    config = transformers.AutoConfig.for_model(family, vocab_size=64, pad_token_id=0, **sizes)
    model = getattr(transformers, f"AutoModelFor{task}").from_config(config)
    return model, {name: torch.randint(1, 64, (2, 4)) for name in ("input_ids", "labels")}


def speech() -> Example:
    import transformers

    convolutions = {"conv_dim": (8, 8), "conv_stride": (4, 2), "conv_kernel": (8, 3), "num_conv_pos_embeddings": 4}
    config = transformers.AutoConfig.for_model(
        "wavlm", num_conv_pos_embedding_groups=2, mask_time_prob=0.0, layerdrop=0.0, **convolutions, **ENCODER
    )
    return transformers.AutoModel.from_config(config), {"input_values": torch.randn(2, 128)}


def vision(name: str, size: int = 32, **sizes: Any) -> Example:
    import timm

    return timm.create_model(name, num_classes=5, **sizes), {"x": torch.randn(2, 3, size, size)}


def poolformer() -> Example:
    import timm

    sizes = {"depths": (1, 1), "dims": (8, 16), "num_classes": 5, "drop_path_rate": 0.1}
    return timm.models.MetaFormer(norm_layers=timm.layers.GroupNorm1, **sizes), {"x": torch.randn(2, 3, 32, 32)}


def mobilenet() -> Example:
    from torchvision.models import mobilenetv3

    block = mobilenetv3.InvertedResidualConfig
    blocks = [block(8, 3, 16, 8, True, "HS", 1, 1, 1.0), block(8, 5, 16, 16, False, "RE", 2, 1, 1.0)]
    return mobilenetv3.MobileNetV3(blocks, 16, num_classes=5), {"x": torch.randn(2, 3, 16, 16)}


def densenet() -> Example:
    from torchvision.models import DenseNet

    return DenseNet(4, (2, 1), 8, drop_rate=0.1, num_classes=5), {"x": torch.randn(2, 3, 32, 32)}


def translator() -> Example:
    """`nn.Transformer`, which is built on `nn.MultiheadAttention`."""
    masks = {"tgt_mask": torch.ones(4, 4).triu(1).bool(), "src_key_padding_mask": torch.zeros(2, 6).bool()}
    model = nn.Transformer(16, 2, 1, 1, 32, batch_first=True)
    return model, {"src": torch.randn(2, 6, 16), "tgt": torch.randn(2, 4, 16), "tgt_is_causal": False, **masks}


def painter() -> Example:
    """An image-to-image network of the kind that style transfer uses."""
    down = [nn.ReflectionPad2d(1), nn.Conv2d(3, 8, 3, 2), nn.InstanceNorm2d(8, affine=True), nn.PReLU()]
    middle = [nn.Conv2d(8, 16, 1), nn.InstanceNorm2d(16, track_running_stats=True), nn.Dropout2d(), nn.PixelShuffle(2)]
    up = [nn.ConvTranspose2d(4, 4, 2, 2), nn.GroupNorm(2, 4), nn.Upsample(scale_factor=2, mode="bilinear"), nn.Tanh()]
    return nn.Sequential(*down, *middle, *up), {"input": torch.randn(2, 3, 8, 8)}


ENCODER = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
MODELS: dict[str, Callable[[], Example]] = {
    "mamba": lambda: language("mamba", "CausalLM", hidden_size=16, state_size=4, num_hidden_layers=1, use_cache=False),
    "t5": lambda: language(
        "t5", "Seq2SeqLM", d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2, decoder_start_token_id=0
    ),
    "deberta": lambda: language(
        "deberta-v2", "MaskedLM", relative_attention=True, pos_att_type=["p2c", "c2p"], position_buckets=4, **ENCODER
    ),
    "wavlm": speech,
    "translator": translator,
    "painter": painter,
    "mobilenet": mobilenet,
    "levit": lambda: vision("levit_128s", 64, img_size=64, embed_dim=(32, 32), depth=(1, 0), num_heads=(2, 2)),
    "poolformer": poolformer,
    "xcit": lambda: vision("xcit_nano_12_p16_224", img_size=32, depth=1, embed_dim=32, cls_attn_layers=1),
}
# These were first checked when the others passed, to see how well that carries over.
HELD_OUT: dict[str, Callable[[], Example]] = {
    "bloom": lambda: language("bloom", "CausalLM", hidden_size=16, n_layer=1, n_head=2, use_cache=False),
    "densenet": densenet,
    "cait": lambda: vision("cait_xxs24_224", img_size=32, depth=1, embed_dim=16, depth_token_only=1),
}


class Logged(BaseException):
    """Inductor has logged the graph that it was about to lower. It would wrap an `Exception`."""


@contextlib.contextmanager
def without_code_generation() -> Iterator[None]:
    """Has Inductor return its post-grad graph, to be run as it is."""
    from torch._inductor import compile_fx

    compile_graph = compile_fx._compile_fx_inner

    def up_to_lowering(graph: torch.fx.GraphModule, *arguments: Any, **options: Any) -> Any:
        with contextlib.suppress(Logged):
            return compile_graph(graph, *arguments, **options)
        graph.recompile()
        return torch._functorch.aot_autograd.make_boxed_func(graph.forward)

    with (
        mock.patch.object(compile_fx, "_compile_fx_inner", up_to_lowering),
        mock.patch.object(compile_fx, "maybe_disable_comprehensive_padding", side_effect=Logged),
    ):
        yield


def train(name: str, backend: str) -> None:
    torch.manual_seed(0)
    model, inputs = (MODELS | HELD_OUT)[name]()
    model.train()
    with without_code_generation():
        with torch.autocast("cpu"):
            result = torch.compile(lambda: model(**inputs), backend=backend)()
        (result if isinstance(result, Tensor) else result[0]).float().sum().backward()


def capture(name: str, backend: str, log: Path) -> None:
    command = [sys.executable, "-m", "tools.try_models", "--train", backend, name]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | ENVIRONMENT, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{name} failed with {backend}:\n{done.stderr[-3000:]}")
    log.write_text(done.stderr)


def check(fxi: Path, logs: list[Path]) -> bool:
    """Prints a line for each log and one for all, and says whether they pass."""
    calls = unverified = findings = 0
    for log in logs:
        done = subprocess.run([fxi, "check", log, "--format", "json"], capture_output=True, text=True)
        print(f"{log.name}: {done.stderr.strip()}")
        for file in json.loads(done.stdout)["files"]:
            calls += file["nodes"]
            unverified += file["unverified"]
            findings += len(file["diagnostics"])
    print(f"{findings} findings; {unverified} of {calls} nodes unverified ({unverified / calls:.2%})")
    return not findings and unverified < MOST_UNVERIFIED * calls


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join(MODELS | HELD_OUT))
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--logs", type=Path, help="keep the logs in this folder")
    parser.add_argument("--capture-only", action="store_true", help="write the logs and check nothing")
    parser.add_argument("--train", choices=BACKENDS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.train:
        train(arguments.models[0], arguments.train)
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.logs or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        names = arguments.models or MODELS | HELD_OUT
        logs = {folder / f"{name}_{backend}.log": (name, backend) for name in names for backend in BACKENDS}
        for log, (name, backend) in logs.items():
            if not log.exists():
                capture(name, backend, log)
        return int(not (arguments.capture_only or check(arguments.fxi.resolve(), list(logs))))


if __name__ == "__main__":
    sys.exit(main())
