"""Measure `fxi check` on logs of growing length, beside `grep` on the same files.

    cargo build --release && python benches/long_log.py

Each log repeats a training step's graphs, a faulty graph and other output. It needs GNU time, and 1 GB of disk.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PREFIX = "V0101 00:00:00.000000 7 torch/_dynamo/output_graph.py:1] [0/0] [__graph_code] "


def stretch() -> str:
    graphs = [*sorted((ROOT / "corpus" / "models").rglob("full_graph_*.py")), *(ROOT / "corpus" / "broken").iterdir()]
    lines = [PREFIX + line for graph in graphs for line in graph.read_text().splitlines()]
    return "\n".join([*lines, *(f"step {step}: loss 0.25" for step in range(1000))]) + "\n"


def measure(command: list[str | Path]) -> str:
    done = subprocess.run(["time", "-f", "%U %S %M", *command], capture_output=True, text=True, check=False)
    user, system, peak = map(float, done.stderr.split()[-3:])
    return f"{user + system:.2f} | {peak / 1024:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    fxi, text = parser.parse_args().fxi, stretch()
    print("| Log, MB | `fxi check`, CPU s | Peak MiB | `grep -c`, CPU s | Peak MiB |\n|--:|--:|--:|--:|--:|")
    with tempfile.NamedTemporaryFile("w") as log:
        for megabytes in (10, 100, 1000):
            while log.tell() < megabytes * 10**6:
                log.write(text)
            log.flush()
            print(
                f"| {megabytes:,} | {measure([fxi, 'check', log.name])} | {measure(['grep', '-c', 'def ', log.name])} |"
            )


if __name__ == "__main__":
    main()
