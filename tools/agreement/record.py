"""Write tests/suite/numeric/answers.txt: PyTorch's results for the calls of tests/conformance.txt, on fxi's inputs.

    python -m tools.agreement.record [--fxi PATH]

A result is recorded as two sums, which the test holds fxi's result against without needing PyTorch.
"""

import argparse
import json
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch.utils._pytree import tree_leaves

from .cases import RANDOM, ROOT, Case, arguments, forward_of, fxi, generate

LEFT_OUT = re.compile(
    # Values that are random or uninitialised, the order of ties, and what a failed factorisation leaves.
    r"empty|resize|topk|kthvalue|svd|_grouped_mm|_embedding_bag|cholesky_ex"
    r"|linalg_eigh|mkldnn_rnn_layer|dropout|multinomial|cauchy|exponential|geometric|log_normal"
    # Kernels that ignore some operands' strides, and calls that read gaps or write to one place twice.
    r"|flash_attention_for_cpu.*\b0[,\]]|int8pack|_weight_norm_interface|no_stats_out|as_strided.default\(<c64"
    r"|_unsafe_index_put_.*\[0, "
    # PyTorch rounds each step of these to a narrow dtype, and fxi rounds once.
    r"|(upsample_bi|affine_grid|_loss_backward)[\w.]*\(<[ui]8|matrix_exp.*f16"
)


def graph_of(call: str) -> tuple[str, list[str]]:
    types = re.findall(r"<(.*?)>", call)
    # Values follow from names, so these are the names that the tests give.
    numbers = iter(range(1, 2 * len(types), 2))
    line = re.sub(r"<.*?>", lambda _: f"x{next(numbers)}", call)
    inputs = "".join(f', x{2 * index + 1}: "{written}"' for index, written in enumerate(types))
    body = f"        out = torch.ops.{line}\n        return (out,)\n"
    return f"class GraphModule(torch.nn.Module):\n    def forward(self{inputs}):\n{body}", types


def sums(result: Any) -> str:
    """The sum with weights that depend on the position, and the sum of magnitudes. What is not finite counts as 7."""
    tensor = torch.as_tensor(result).resolve_conj()
    values = (torch.view_as_real(tensor) if tensor.is_complex() else tensor).double().flatten().nan_to_num(7, 7, -7)
    return f"{(values * torch.arange(1, len(values) + 1).double().cos()).sum():.7g} {values.abs().sum():.7g}"


def unconstrained(binary: Path, text: str, scratch: Path) -> dict[str, torch.Tensor]:
    """The inputs that are no integers, drawn without the call, so that they also lie outside of its domain."""
    (scratch / "bare.py").write_text(text.partition("out = ")[0] + "return ()\n")
    values = generate(binary, Case(scratch / "bare.py", []), scratch / "bare.safetensors")
    return {n: x for n, x in values.items() if x.is_floating_point() or x.is_complex() or x.dtype == torch.bool}


def answer(binary: Path, call: str, scratch: Path) -> str | None:
    text, types = graph_of(call)
    (scratch / "graph.py").write_text(text)
    specs = [[[], "", {"st": json.loads("[" + written.split("[")[2].split("]")[0] + "]")}] for written in types]
    case, forward = Case(scratch / "graph.py", specs), forward_of(text)
    try:
        values = generate(binary, case, scratch / "in.safetensors") | unconstrained(binary, text, scratch)
        results = forward(*arguments(case, values, forward))
        save_file(values, scratch / "all.safetensors")
        fxi(binary, "run", case.graph, "--inputs", scratch / "all.safetensors")
    except (RuntimeError, IndexError, NameError, ValueError, TypeError):
        return None
    return "; ".join(sums(result) for result in tree_leaves(results) if result is not None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target/release/fxi")
    binary = parser.parse_args().fxi
    warnings.simplefilter("ignore")
    rows = [line.partition(" -> ") for line in (ROOT / "tests/conformance.txt").read_text().splitlines()[1:]]
    calls = [call for call, _, result in rows if result != "error" and not LEFT_OUT.search(call)]
    lines = [f"# Answers of PyTorch {torch.__version__} on the CPU. Written by: python -m tools.agreement.record"]
    with tempfile.TemporaryDirectory() as scratch:
        for call in calls:
            if not RANDOM.match(f"torch.ops.{call}") and (found := answer(binary, call, Path(scratch))):
                lines.append(f"{call} -> {found}")
    (ROOT / "tests/suite/numeric/answers.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
