"""Write the `.pt2` archives that the docs and the tests read, with PyTorch's own results for them.

    python -m tools.capture_archives

Run it once with the current PyTorch, and once with 2.8, which pickles the weights.
"""

import math
import re
from pathlib import Path
from typing import Any

import torch
from torch import nn

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures" / "archives"


class Gated(nn.Module):
    """It has each kind of lifted input, tied and transposed weights, a Python constant and subgraphs."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.head = nn.Embedding(10, 4), nn.Linear(4, 10, bias=False)
        self.head.weight = self.embed.weight
        self.mix = nn.Parameter(torch.randn(4, 4).t())
        self.register_buffer("shift", torch.randn(4), persistent=False)
        self.table = torch.randn(12)[5:9]

    def forward(self, ids: torch.Tensor, scale: float) -> torch.Tensor:
        x = self.embed(ids) @ self.mix * scale + self.shift + self.table
        x = torch.cond(x.sum() > 0, lambda x: x.relu(), lambda x: x.tanh(), (x,))
        return self.head(x.sort(-1).values)


class Odd(nn.Module):
    """It has symbolic arithmetic, a size that depends on data, and uncommon literals."""

    def forward(self, x: torch.Tensor) -> tuple[Any, ...]:
        count = (x > 0).sum().item()
        torch._check(count >= 0)
        rest = x.new_ones(x.shape[0] // 4 + 1, 2 * count)
        masked = x.masked_fill(x < 0, -math.inf).div(2, rounding_mode="floor").to(torch.float64)
        return rest, masked, x.split(2, 1)[1], x[:, torch.tensor([2, 0])], None


def save(program: Any, path: Path) -> None:
    """No path of this machine goes into the archive."""
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            trace = node.meta.get("stack_trace", "").replace(f"{ROOT}/", "")
            node.meta["stack_trace"] = re.sub(r'File "\S*/site-packages/', 'File "', trace)
            node.meta.pop("from_node", None)
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.export.save(program, path)


def without_checksums(archive: bytes) -> bytes:
    """A zero checksum is not checked, so a fuzzer's changes to this seed reach the JSON."""
    return re.sub(rb"(PK\x01\x02.{12}).{4}", rb"\1" + bytes(4), archive, flags=re.DOTALL)


def main() -> None:
    torch.manual_seed(0)
    model, ids = Gated(), torch.randint(10, (2, 3))
    gated = torch.export.export(model, (ids, 0.5), dynamic_shapes=({1: torch.export.Dim("length", max=8)}, None))
    if torch.__version__.startswith("2.8."):
        save(gated, FIXTURES / "gated_2_8.pt2")
        return
    from safetensors.torch import save_file

    save(gated, ROOT / "corpus" / "archives" / "gated.pt2")
    (FIXTURES / "seed.pt2").write_bytes(without_checksums((ROOT / "corpus" / "archives" / "gated.pt2").read_bytes()))
    save_file({"ids": ids}, ROOT / "corpus" / "archives" / "ids.safetensors")
    odd = torch.export.export(Odd(), (torch.randn(6, 4),), dynamic_shapes=({0: 2 * torch.export.Dim("half", max=5)},))
    save(odd, FIXTURES / "odd.pt2")
    (FIXTURES / "odd.txt").write_text(str(odd), encoding="utf-8")
    state = {name: value.detach().contiguous().clone() for name, value in (gated.state_dict | gated.constants).items()}
    save_file(state, FIXTURES / "gated_state.safetensors")
    save_file({"output_0": model(ids, 0.5).detach()}, FIXTURES / "gated_results.safetensors")


if __name__ == "__main__":
    main()
