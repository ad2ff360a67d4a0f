"""`equiv` beside `check`: on each graph of the corpus against a rewording of it, and against one with a wrong node."""

import re
import statistics
import tempfile
from pathlib import Path

from benches.measure import ROOT, Bench, cost, median

ATEN = "torch.ops.aten"
LINE = r'^( +)(\w+)(: "[^"]*") = torch\.ops\.aten\.'
EVERY = 8


def reworded(text: str) -> str:
    """The same function in other calls."""
    product = rf"\1\2_mm = {ATEN}.mm.default(\5, \6)\n\1\2\3 = {ATEN}.add.Tensor(\2_mm, \4)"
    text = re.sub(LINE + r"addmm\.default\((\w+), (\w+), (\w+)\)", product, text, flags=re.MULTILINE)
    root = rf"\1\2_root = {ATEN}.sqrt.default(\4)\n\1\2\3 = {ATEN}.reciprocal.default(\2_root)"
    text = re.sub(LINE + r"rsqrt\.default\((\w+)\)", root, text, flags=re.MULTILINE)
    text = re.sub(r"permute\.default\((\w+), \[1, 0\]\)", r"t.default(\1)", text)
    return text.replace("aten.view.default", "aten.reshape.default")


def spoiled(text: str) -> str:
    """With a sum near the middle turned into a difference."""
    middle = len(text) // 2
    return text[:middle] + text[middle:].replace("aten.add.Tensor", "aten.sub.Tensor", 1)


def seconds(bench: Bench, command: str, *paths: Path) -> tuple[float, int]:
    runs = [cost([bench.fxi, command, *paths, "--jobs=1", "--quiet"], worst_status=2) for _ in range(3)]
    return median(runs).cpu, runs[0].status


def report(bench: Bench) -> None:
    graphs = sorted(bench.graphs(), key=lambda path: -len(path.read_text().splitlines()))
    with tempfile.TemporaryDirectory() as folder:
        other = Path(folder, "other.py")
        for title, edit, paths in [("reworded", reworded, graphs[::EVERY]), ("one wrong node", spoiled, graphs[:5])]:
            ratios, totals, passed = [], [0.0, 0.0], 0
            for path in paths:
                other.write_text(edit(path.read_text()))
                (checking, _), (comparing, status) = (seconds(bench, name, path, other) for name in ("check", "equiv"))
                ratios.append(comparing / checking)
                totals, passed = [totals[0] + checking, totals[1] + comparing], passed + (status == 0)
                if bench.each:
                    print(f"{checking:8.3f} s{comparing:8.3f} s  status {status}  {path}", flush=True)
            print(
                f"- {title}, {len(paths)} graphs, of which {passed} pass: `equiv` takes "
                f"{totals[1] / totals[0]:.1f} times the `check` of both files in all, "
                f"{statistics.median(ratios):.1f} at the median, and {max(ratios):.1f} at most"
            )
    small, _ = seconds(bench, "equiv", *(ROOT / "corpus/compare" / name for name in ("before.py", "after.py")))
    print(f"- the small pair in corpus/compare: {small * 1000:.0f} ms")
