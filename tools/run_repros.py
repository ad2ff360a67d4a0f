"""Run the repros that fxi writes in real PyTorch on the CPU, and compare their results with the inferred types.

    python tools/run_repros.py [CORPUS] [--sample N]

It extracts regions of the corpus's graphs, and also runs stored patterns that fxi wrote. Repros whose tensors are
larger than 64 MB are left out. This executes the repros, so give it only a corpus that you trust.
"""

import argparse
import contextlib
import io
import json
import math
import random
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MOST_ELEMENTS = 16_000_000


def fxi(*arguments: object) -> Any:
    done = subprocess.run([ROOT / "target/release/fxi", *map(str, arguments)], capture_output=True, check=True)
    return json.loads(done.stdout)["files"] if done.stdout else None


def is_small(repro: Path) -> bool:
    shapes = repro.with_name("shapes.json")
    text = repro.read_text() + (shapes.read_text() if shapes.exists() else "")
    lists = re.findall(r'(?:"\w+|\[)\[([\d, ]+)\]', text)
    return all(math.prod(map(int, sizes.split(","))) <= MOST_ELEMENTS for sizes in lists)


def printed_by(repro: Path) -> list[str]:
    sys.argv = [str(repro), "cpu"]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(repro), run_name="__main__")
    return output.getvalue().splitlines()


def run_extracted(repro: Path) -> None:
    [report] = fxi("check", repro, "--format", "json")
    if report["diagnostics"] or report["unverified"]:
        raise ValueError(f"it does not check clean: {report}")
    values = fxi("infer", repro, "--format", "json")[0]["graphs"][0]["values"]
    returned = re.findall(r"\w+", re.findall(r"^        return \((.*)\)", repro.read_text(), re.M)[-1])
    for name, real in zip(returned, printed_by(repro), strict=True):
        if not values[name].startswith(real) and not re.search(r"\bs\d", values[name]):
            raise ValueError(f"{name} is {real}, not {values[name]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus")
    parser.add_argument("--sample", type=int, default=300, help="how many of each kind to try")
    args, rng, outcomes = parser.parse_args(), random.Random(0), []

    regions = {
        region["pattern_hash"] or region["strict_hash"]: (file["path"], region["strict_hash"])
        for file in fxi("partition", args.corpus / "models", "--format", "json")
        for region in file["graphs"][0]["partitions"]
    }
    stored = [path for path in sorted(args.corpus.glob("canonical/*/repro.py")) if "stored_points" in path.read_text()]
    with tempfile.TemporaryDirectory() as scratch:
        jobs: list[tuple[Path, Any]] = [
            (path, printed_by) for path in rng.sample(stored, min(args.sample, len(stored)))
        ]
        for graph, region in rng.sample(list(regions.values()), min(args.sample, len(regions))):
            jobs.append((Path(scratch, f"{region}.py"), run_extracted))
            fxi("extract", graph, "--region", region, "--out", jobs[-1][0])
        for repro, run in (job for job in jobs if is_small(job[0])):
            try:
                run(repro)
                outcomes.append(True)
            except Exception as error:
                print(f"{repro}: {error!r:.300}")
                outcomes.append(False)
    print(f"{sum(outcomes)} of {len(outcomes)} repros ran")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
