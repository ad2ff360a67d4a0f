"""Hold fxi's rules for `_c10d_functional` against PyTorch's kernels, on a fake process group.

    python -m tools.compare_collectives [--fxi PATH]

Each call is made on tensors of several shapes and layouts. fxi must infer the same types, or reject the same calls.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives
from torch import Tensor
from torch.testing._internal.distributed.fake_pg import FakeStore
from torch.utils._dtype_abbrs import dtype_abbrs

ROOT = Path(__file__).resolve().parent.parent
OPERANDS: list[Callable[[], Tensor]] = [
    lambda: torch.ones(4, 6),
    lambda: torch.ones(6, 4).t(),
    lambda: torch.ones(4, 12, dtype=torch.bfloat16)[:, ::2],
    lambda: torch.ones(4, 3, 2, 5).to(memory_format=torch.channels_last),
    lambda: torch.ones(4, dtype=torch.int64),
    lambda: torch.ones(3, 2),
    lambda: torch.ones(0, 2),
    lambda: torch.ones(()),
]
CALLS = """
all_reduce.default(x, 'sum', '0')
all_reduce.default(x, 'mean', '0')
all_reduce.default(x, 'SUM', '0')
all_reduce_.default(x, 'max', '0')
all_reduce_coalesced.default([x, y], 'avg', '0')
all_reduce_coalesced_.default([x, y], 'min', '0')
broadcast.default(x, 0, '0')
broadcast_.default(x, 1, '0')
all_gather_into_tensor.default(x, 2, '0')
all_gather_into_tensor_coalesced.default([x, y], 2, '0')
reduce_scatter_tensor.default(x, 'sum', 2, '0')
reduce_scatter_tensor_coalesced.default([x, y], 'sum', 2, '0')
all_to_all_single.default(x, [2, 2], [2, 2], '0')
all_to_all_single.default(x, [1, 5], [1, 3], '0')
all_to_all_single.default(x, [2, 2], [2, 1], '0')
all_to_all_single.default(x, [2, -1], [2, 2], '0')
wait_tensor.default(x)
isend.default(x, 1, 0, '0')
irecv.default(x, 1, 0, '0')
batch_p2p_ops.default(['isend', 'irecv'], [1, 1], [0, 0], [x, y], '0')
batch_p2p_ops.default(['send'], [1], [0], [x], '0')
batch_p2p_ops.default(['isend'], [1, 1], [0], [x], '0')
batch_p2p_ops.default(['isend'], [1], [0], [x, y], '0')
""".strip().splitlines()


def annotation(value: Tensor | list[Tensor]) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(annotation, value))})"
    return f"{dtype_abbrs[value.dtype]}{list(value.shape)}{list(value.stride())}cpu"


def cases() -> Iterator[tuple[str, str | None]]:
    """Each graph, with the type of its result, or None if PyTorch rejects it."""
    for call in CALLS:
        for make in OPERANDS:
            x, y = make(), make()
            # These kernels index the first size without a check, and take the process down.
            if x.dim() == 0 and call.startswith(("reduce_scatter", "all_to_all")):
                continue
            header = f'def forward(self, x: "{annotation(x)}", y: "{annotation(y)}"):'
            graph = f"{header}\n    out = torch.ops._c10d_functional.{call}\n    return (out,)\n"
            try:
                yield graph, annotation(eval(f"torch.ops._c10d_functional.{call}", {"torch": torch, "x": x, "y": y}))
            except (RuntimeError, ValueError, IndexError):
                yield graph, None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    fxi = parser.parse_args().fxi
    dist.init_process_group("fake", rank=0, world_size=2, store=FakeStore())
    expected = list(cases())
    with tempfile.TemporaryDirectory() as folder:
        for number, (graph, _) in enumerate(expected):
            Path(folder, f"{number:04}.py").write_text(graph)
        done = subprocess.run([fxi, "infer", folder, "--quiet", "--format=json"], capture_output=True, check=False)
    differences = 0
    for (graph, wanted), file in zip(expected, json.loads(done.stdout)["files"], strict=True):
        if (inferred := file["graphs"][0]["values"]["out"]) != wanted:
            differences += 1
            print(f"{graph}    # PyTorch: {wanted or 'rejected'}; fxi: {inferred or 'rejected'}\n")
    print(f"{differences} differences in {len(expected)} calls.")
    sys.exit(differences > 0)


if __name__ == "__main__":
    main()
