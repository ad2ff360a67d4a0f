"""Time `fxi cost` beside `fxi check`, and `fxi ranks` and `fxi dry-run` on 102 and on 1,024 ranks.

    cargo build --release && python benches/analysis.py [--fxi PATH] [CORPUS]

Times are the least CPU time of several runs on one thread, taken in turns.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUNS = 7


def cpu_seconds(command: list[str]) -> float:
    child = subprocess.Popen([*command, "--quiet", "--jobs", "1"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"fxi {command[1]} failed")
    return usage.ru_utime + usage.ru_stime


def compare(label: str, base: list[str], other: list[str]) -> None:
    runs = [(cpu_seconds(base), cpu_seconds(other)) for _ in range(RUNS)]
    first, second = map(min, zip(*runs, strict=True))
    print(f"| {label} | {first:.3f} | {second:.3f} | {second / first:.2f} |", flush=True)


def write_ranks(folder: Path, ranks: int) -> Path:
    """The tensor-parallel backward graph on pairs of ranks, with its first collective on all. Gives the config."""
    text = (ROOT / "corpus" / "distributed" / "tp" / "backward_rank0.py").read_text()
    (folder / "graphs").mkdir(parents=True)
    for rank in range(ranks):
        paired = text.replace("'sum', '0'", f"'sum', '{rank // 2 + 1}'")
        (folder / "graphs" / f"rank{rank}.py").write_text(paired.replace(f"'sum', '{rank // 2 + 1}'", "'sum', '0'", 1))
    (folder / "plan.yaml").write_text(f"world_size: {ranks}\ngraphs: graphs/rank{{rank}}.py\n")
    return folder / "plan.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus", help="a folder that holds models/")
    parser.add_argument("--fxi", default=str(ROOT / "target" / "release" / "fxi"))
    arguments = parser.parse_args()
    fxi, models = arguments.fxi, str(arguments.corpus / "models")

    print("| Runs | First, CPU s | Second, CPU s | Ratio |\n|---|--:|--:|--:|")
    compare("`check`, then `cost`", [fxi, "check", models], [fxi, "cost", models])
    with tempfile.TemporaryDirectory() as folder:
        few, many = (write_ranks(Path(folder, str(ranks)), ranks) for ranks in (102, 1024))
        compare("`ranks` on 102, then 1,024", *([fxi, "ranks", str(plan.parent / "graphs")] for plan in (few, many)))
        compare("`dry-run` on 102, then 1,024", *([fxi, "dry-run", str(plan)] for plan in (few, many)))


if __name__ == "__main__":
    main()
