"""Whole networks, traced to the ATen graphs that fxi runs."""

# mypy: disable-error-code="import-not-found, import-untyped"

from dataclasses import dataclass
from pathlib import Path

import torch
import torchvision
import transformers
from safetensors.torch import save_file
from torch._decomp import core_aten_decompositions
from torch.fx.experimental.proxy_tensor import make_fx

LANGUAGE_MODEL = "distilbert/distilgpt2"
PROMPT = "A compiler that checks its own output can be trusted further than one that does not, because "


@dataclass
class Network:
    name: str
    module: torch.nn.Module
    example: torch.Tensor

    def write(self, folder: Path) -> tuple[Path, Path]:
        """The graph and the file of its inputs, which are the weights and the example."""
        state = dict(self.module.named_parameters()) | dict(self.module.named_buffers())

        def forward(*values: torch.Tensor) -> tuple[torch.Tensor]:
            return (torch.func.functional_call(self.module, dict(zip(state, values, strict=False)), values[-1]),)

        values = [value.detach() for value in [*state.values(), self.example]]
        with torch.no_grad():
            traced = make_fx(forward, core_aten_decompositions(), _error_on_data_dependent_ops=False)(*values)
        names = [node.target for node in traced.graph.find_nodes(op="placeholder")]
        given = dict(zip(names, values, strict=True)) | dict(traced.named_buffers())
        graph, inputs = folder / "graph.py", folder / "inputs.safetensors"
        graph.write_text(traced.print_readable(print_output=False, include_stride=True, include_device=True))
        save_file({name: value.contiguous() for name, value in given.items()}, inputs)
        return graph, inputs


class Logits(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model(tokens, use_cache=False).logits


def language_model(batch: int = 1, length: int = 128) -> Network:
    tokens = transformers.AutoTokenizer.from_pretrained(LANGUAGE_MODEL)(PROMPT * length, truncation=True).input_ids[
        :length
    ]
    model = transformers.AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL)
    return Network(f"distilgpt2, {batch} x {length} tokens", Logits(model).eval(), torch.tensor([tokens] * batch))


def convolutional(name: str, batch: int = 8) -> Network:
    torch.manual_seed(0)
    model = torchvision.models.get_model(name).eval()
    return Network(f"{name}, {batch} images of 224 x 224", model, torch.randn(batch, 3, 224, 224))
