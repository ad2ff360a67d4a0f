"""How the time of `fxi equiv --ranks` grows with the ranks, beside `fxi check` on the same files."""

import tempfile
from pathlib import Path

from benches.measure import Bench, cost, median

LAYERS, TOKENS, WIDTH, HIDDEN = 16, 4096, 1024, 4096


def layers(ranks: int) -> str:
    """One rank's graph of MLPs with tensor and sequence parallelism."""
    inputs, lines = [f'x0: "f32[{TOKENS // ranks}, {WIDTH}]"'], []
    for n in range(LAYERS):
        inputs += [f'up{n}: "f32[{WIDTH}, {HIDDEN // ranks}]"', f'down{n}: "f32[{HIDDEN // ranks}, {WIDTH}]"']
        gathered = f"_c10d_functional.all_gather_into_tensor.default(normed{n}, {ranks}, '0')"
        scattered = f"_c10d_functional.reduce_scatter_tensor.default(terms{n}, 'sum', {ranks}, '0')"
        lines += [
            (f"normed{n}", f"aten.rms_norm.default(x{n}, [{WIDTH}])"),
            (f"whole{n}", gathered if ranks > 1 else f"aten.clone.default(normed{n})"),
            (f"hidden{n}", f"aten.mm.default(whole{n}, up{n})"),
            (f"active{n}", f"aten.gelu.default(hidden{n})"),
            (f"terms{n}", f"aten.mm.default(active{n}, down{n})"),
            (f"own{n}", scattered if ranks > 1 else f"aten.clone.default(terms{n})"),
            (f"x{n + 1}", f"aten.add.Tensor(x{n}, own{n})"),
        ]
    body = "".join(f"    {name} = torch.ops.{call}\n" for name, call in lines)
    return f"def forward(self, {', '.join(inputs)}):\n{body}    return (x{LAYERS},)\n"


def report(bench: Bench) -> None:
    print("| Ranks | `equiv --ranks`, CPU s | `check`, CPU s |\n|--:|--:|--:|")
    for ranks in (8, 64):
        with tempfile.TemporaryDirectory() as scratch:
            single, folder = Path(scratch, "single.py"), Path(scratch, "ranks")
            single.write_text(layers(1))
            folder.mkdir()
            for rank in range(ranks):
                (folder / f"rank{rank}.py").write_text(layers(ranks))
            ours = median([cost([bench.fxi, "equiv", single, "--ranks", folder], worst_status=0) for _ in range(3)])
            floor = median([cost([bench.fxi, "check", "--jobs", "1", folder]) for _ in range(3)])
        print(f"| {ranks} | {ours.cpu:.2f} | {floor.cpu:.2f} |")
