"""Measure every figure of speed and scale in docs/internals/measurements.md, and print them as Markdown.

    python -m benches [CORPUS] [--only PART ...]

It builds fxi first. It needs Linux, GNU time, and the packages of tools/requirements.txt and
tools/agreement/requirements.txt; `editor`, `scale` and `refusals` need none. The peer executes the corpus's graphs.
"""

import argparse
import importlib
import subprocess
from pathlib import Path

from benches.measure import ROOT, Bench

PARTS = ["checking", "comparing", "finding", "sharding", "running", "editor", "op_specs", "scale", "refusals"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus", help="holds models/ and canonical/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--fxi", type=Path, help="measure this binary, and build none")
    parser.add_argument("--each", action="store_true", help="also print the measurements behind each summary")
    flags = parser.parse_args()
    if not flags.fxi:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    bench = Bench((flags.fxi or ROOT / "target/release/fxi").absolute(), flags.corpus.absolute(), flags.each)
    for part in flags.only:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"benches.{part}").report(bench)


if __name__ == "__main__":
    main()
