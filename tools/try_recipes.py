"""Get a graph out of PyTorch in each way that docs/guide/check.md gives, and check what comes out.

    python -m tools.try_recipes

It needs tabulate, and tries tlparse too if that is on the PATH. The exit status is 1 if a dump has an error, or has
typed inputs and an unverified node.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = """
import contextlib, pathlib, torch

model = torch.nn.Sequential(torch.nn.Linear(6, 8), torch.nn.GELU(), torch.nn.LayerNorm(8))
x = torch.ones(4, 6)

def save(gm, _):
    text = gm.print_readable(print_output=False, include_stride=True, include_device=True)
    for name, text in {"readable.py": text, "code.py": gm.code, "module.txt": gm, "graph.txt": gm.graph}.items():
        pathlib.Path(name).write_text(str(text))
    with open("table.txt", "w") as file, contextlib.redirect_stdout(file):
        gm.graph.print_tabular()
    return gm

torch.compile(model, backend=save)(x)
pathlib.Path("export.txt").write_text(str(torch.export.export(model, (x,))))
torch.compile(model)(x).sum().backward()
"""
ENVIRONMENT = {
    "TORCH_LOGS": "graph_code,aot_graphs,post_grad_graphs",
    "TORCH_TRACE": "trace",
    "TORCH_COMPILE_DEBUG": "1",
    "TORCHDYNAMO_REPRO_AFTER": "aot",
    "TORCHDYNAMO_REPRO_LEVEL": "3",
    "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1",
}
TYPED = ["run.log", "trace", "torch_compile_debug", "readable.py", "export.txt"]
UNTYPED = ["code.py", "module.txt", "graph.txt", "table.txt"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    fxi, failures = parser.parse_args().fxi.resolve(), 0
    with tempfile.TemporaryDirectory() as folder, Path(folder, "run.log").open("w") as log:
        subprocess.run(
            [sys.executable, "-c", PROGRAM], cwd=folder, env=os.environ | ENVIRONMENT, stderr=log, check=True
        )
        dumps = TYPED + UNTYPED + [str(path.relative_to(folder)) for path in Path(folder).rglob("minifier_launcher.py")]
        if shutil.which("tlparse"):
            trace = next(Path(folder, "trace").iterdir())
            subprocess.run(["tlparse", trace, "--no-browser", "-o", "tl"], cwd=folder, capture_output=True, check=True)
            dumps.append("tl")
        for dump in dumps:
            done = subprocess.run([fxi, "check", dump, "--format", "json"], cwd=folder, capture_output=True, text=True)
            unverified = sum(file["unverified"] for file in json.loads(done.stdout)["files"])
            failures += bool(done.returncode or (unverified and dump not in UNTYPED))
            print(f"{Path(dump).name}: {done.stderr.strip()}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
