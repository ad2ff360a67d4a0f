"""Ingest a corpus's graphs into an empty folder, and compare the result with what that corpus stores.

    python tools/compare_ingest.py CORPUS

For each model with a manifest it compares the patterns, the shape hashes, the occurrence counts and the node
accounting. It needs no PyTorch. The exit status is 1 if anything differs, or if the result does not sweep clean.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

FXI = Path(__file__).resolve().parent.parent / "target" / "release" / "fxi"


def load(path: Path) -> Any:
    return json.loads(path.read_text())


def facts(root: Path) -> dict[str, dict[str, Any]]:
    """What the corpus says of each model that has a manifest and graphs."""
    occurrences: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for path in root.glob("canonical/*/shapes.json"):
        for point in load(path)["points"]:
            for model, use in point["models"].items():
                occurrences[model][path.parent.name[-12:], point["shape_hash"]] = use["occurrences"]
    models = {}
    for path in root.glob("models/**/manifest.json"):
        key = path.parent.relative_to(root / "models").as_posix()
        if accounting := {
            sidecar.name: load(sidecar)["node_accounting"] for sidecar in path.parent.glob("*.meta.json")
        }:
            models[key] = {"patterns": sorted(load(path)["patterns"]), "points": occurrences[key], "calls": accounting}
    return models


def main() -> int:
    original = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        graphs, copy = Path(scratch, "models"), Path(scratch, "corpus")
        shutil.copytree(original / "models", graphs, ignore=shutil.ignore_patterns("*.json"))
        subprocess.run([FXI, "ingest", graphs, "--into", copy], stdout=subprocess.DEVNULL, check=True)
        status = subprocess.run([FXI, "sweep", copy], check=False).returncode
        stored, ingested = facts(original), facts(copy)
    differing = [(key, what) for key, model in stored.items() for what in model if ingested[key][what] != model[what]]
    for key, what in differing:
        print(f"{key}: the {what} differ")
    print(f"{len(stored) - len({key for key, _ in differing})} of {len(stored)} models are reproduced")
    return int(bool(status or differing or not stored))


if __name__ == "__main__":
    sys.exit(main())
