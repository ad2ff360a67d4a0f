"""Show that `fxi run` computes what PyTorch computes on the CPU.

    python -m tools.agreement                      every graph and stored pattern of corpus/
    python -m tools.agreement --patterns CORPUS    the 200 lowest patterns of a corpus
    python -m tools.agreement --model              the logits of distilgpt2, which is downloaded

This executes the graphs, so give it only a corpus that you trust.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import math
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.utils._dtype_abbrs import dtype_abbrs

from .cases import (
    RANDOM,
    ROOT,
    Case,
    arguments,
    forward_of,
    fxi,
    generate,
    lowest_patterns,
    model_graph,
    smallest_point,
)

# The largest root-mean-square error, over the root mean square of the result. Anything else must be equal.
TOLERANCES = {
    torch.float64: 1e-9,
    torch.float32: 1e-4,
    torch.complex64: 1e-4,
    torch.float16: 2e-3,
    torch.bfloat16: 1e-2,
}


def error_of(ours: torch.Tensor, theirs: Any, floor: float = 0) -> float:
    """As a share of the tolerance. NaNs and infinities must be in the same places."""
    theirs = torch.as_tensor(theirs)
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return math.inf
    if theirs.dtype not in TOLERANCES:
        return 0 if ours.equal(theirs) else math.inf
    tolerance, finite = max(TOLERANCES[theirs.dtype], floor), theirs.isfinite()
    if not finite.all():
        if not torch.allclose(ours[~finite], theirs[~finite], equal_nan=True):
            return math.inf
        ours, theirs = ours[finite], theirs[finite]
    distance = torch.linalg.vector_norm(ours - theirs, dtype=torch.promote_types(ours.dtype, torch.float64))
    size = torch.linalg.vector_norm(theirs, dtype=torch.promote_types(ours.dtype, torch.float64))
    return (distance / size / tolerance).nan_to_num(math.inf).item() if distance != 0 else 0


def with_draws_returned(text: str) -> tuple[str, list[str]]:
    """The graph, also returning what its random operators draw, so that PyTorch can be given the same."""
    draws = re.findall(rf"^ +(\w+)[^=\n]*= {RANDOM.pattern}", text, re.M)
    kept = re.sub(r";  [\w =]+ = None", "", text)
    return re.sub(r"(?s)(.*\n        return )([^\n]*)", rf"\1([{', '.join(draws)}], \2)", kept), draws


def raises(case: Case, values: dict[str, torch.Tensor]) -> bool:
    forward = forward_of(case.graph.read_text())
    try:
        forward(*arguments(case, values, forward))
    except (RuntimeError, IndexError) as error:
        return "out of" in str(error)
    return False


def compare(binary: Path, case: Case, scratch: Path) -> float | None:
    """The largest error of any result. `None` if the inputs hold an index that both sides refuse."""
    inputs, outputs, text = scratch / "in.safetensors", scratch / "out.safetensors", case.graph.read_text()
    values = generate(binary, case, inputs)
    copy = Path(shutil.copytree(case.graph.parent, scratch / "copy", dirs_exist_ok=True)) / case.graph.name
    returning, draws = with_draws_returned(text)
    copy.write_text(returning)
    try:
        fxi(binary, "run", copy, *case.flags, "--inputs", inputs, "--save", outputs)
    except RuntimeError as error:
        if "is out of range" in str(error) and raises(case, values):
            return None
        raise
    ours = load_file(outputs)

    drawn = {name: ours[f"output_{index}"] for index, name in enumerate(draws)}
    forward = forward_of(
        re.sub(rf"(?m)^( +)(\w+)[^=\n]*= {RANDOM.pattern}.*", r"\1\2 = drawn['\2']", text), drawn=drawn
    )
    theirs = forward(*arguments(case, values, forward))
    results = enumerate(theirs if isinstance(theirs, tuple | list) else [theirs], len(draws))
    # A wide result may have passed through a narrow float.
    floor = max((limit for dtype, limit in TOLERANCES.items() if f'"{dtype_abbrs[dtype]}[' in text), default=0)
    return max(error_of(ours[f"output_{index}"], result, floor) for index, result in results if result is not None)


def compare_all(binary: Path, cases: list[Case]) -> bool:
    errors: list[float | None] = []
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                errors.append(compare(binary, case, Path(scratch)))
                reason = f"the error is {errors[-1] or 0:.3g} times the tolerance"
            except (RuntimeError, IndexError) as failure:
                errors.append(math.inf)
                reason = str(failure)
        if (errors[-1] or 0) > 1:
            print(f"{len(errors)}. {case.graph}: {reason}", flush=True)
    agreeing, refused = [error for error in errors if error is not None and error <= 1], errors.count(None)
    print(f"{len(agreeing)} of {len(cases)} agree, {agreeing.count(0)} of them exactly.", end=" ")
    print(f"Among those, the largest error is {max(agreeing, default=0):.0%} of its tolerance.")
    if refused:
        print(f"On {refused} more, both sides raise for an index out of range.")
    return len(agreeing) + refused == len(cases)


def compare_logits(binary: Path) -> bool:
    from .networks import language_model

    network = language_model()
    with tempfile.TemporaryDirectory() as scratch:
        graph, inputs = network.write(Path(scratch))
        fxi(binary, "run", graph, "--inputs", inputs, "--save", Path(scratch) / "out.safetensors")
        ours, theirs = load_file(Path(scratch) / "out.safetensors")["output_0"], network.module(network.example)
        same = (ours.argmax(-1) == theirs.argmax(-1)).flatten()
        print(f"{network.name}: the same next token at {same.sum()} of {len(same)} positions.", end=" ")
        print(f"Logits reach {theirs.abs().max():.0f}, and differ by at most {(ours - theirs).abs().max():.1e}.")
        return bool(same.all()) and error_of(ours, theirs) <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target/release/fxi")
    parser.add_argument("--patterns", type=Path, metavar="CORPUS")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--model", action="store_true")
    options = parser.parse_args()
    torch.set_grad_enabled(False)
    if options.model:
        return not compare_logits(options.fxi)
    if options.patterns:
        return not compare_all(options.fxi, lowest_patterns(options.patterns, options.count))
    graphs = [model_graph(graph) for graph in sorted((ROOT / "corpus/models").rglob("full_graph_*.py"))]
    patterns = [smallest_point(folder)[1] for folder in sorted((ROOT / "corpus/canonical").iterdir())]
    return not compare_all(options.fxi, graphs + patterns)


if __name__ == "__main__":
    raise SystemExit(main())
