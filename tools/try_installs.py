"""Install the committed fxi in each way of docs/guide/install.md, outside the checkout, and check a graph with each.

    pip install maturin pre-commit && python tools/try_installs.py

It builds without optimisation and without the evaluator. The fresh environment borrows this one's PyTorch.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
QUICK = ["--no-default-features", "--profile", "dev"]
TRAINING_STEP = """import torch
model, x = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.GELU(), torch.nn.Linear(16, 2)), torch.randn(4, 8)

import fxi
with fxi.capture("graphs"):
    torch.compile(model)(x).sum().backward()
"""


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def finds_the_fault(name: str, *command: str | Path) -> None:
    done = subprocess.run([*command, "full_graph_000.py"], capture_output=True, text=True)
    if done.returncode != 1 or "cannot multiply `relu`" not in done.stdout:
        raise SystemExit(f"{name} failed:\n{done.stdout}{done.stderr}")
    print(f"ok: {name}", flush=True)


def try_all() -> None:
    run("git", "clone", "--quiet", ROOT, "clone")
    shutil.copy(ROOT / "corpus" / "broken" / "missing_transpose.py", "full_graph_000.py")
    clone, install = Path("clone").absolute(), ["cargo", "install", "--quiet", "--locked", *QUICK]

    run(
        sys.executable,
        "-m",
        "maturin",
        "build",
        "--quiet",
        "--manifest-path",
        clone / "Cargo.toml",
        "--out",
        "dist",
        *QUICK,
    )
    run(sys.executable, "-m", "venv", "fresh")
    run("fresh/bin/pip", "install", "--quiet", "--no-index", *Path("dist").glob("*.whl"))
    finds_the_fault("the wheel", "fresh/bin/fxi", "check")
    next(Path("fresh").glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    # The second run would find everything in PyTorch's caches.
    for _ in range(2):
        run("fresh/bin/python", "-c", TRAINING_STEP)
    if len(list(Path("graphs").glob("*.py"))) != 4:
        raise SystemExit("each run must capture a forward and a backward graph")
    for command in ("check", "cost", "partition"):
        run("fresh/bin/fxi", command, "graphs")
    print("ok: a captured training step", flush=True)

    run(*install, "--root", "from-git", "--git", clone.as_uri(), "fxi")
    finds_the_fault("cargo install --git", "from-git/bin/fxi", "check")

    run("cargo", "package", "--quiet", "--no-verify", "--manifest-path", clone / "Cargo.toml", "--target-dir", "packed")
    run("tar", "xf", next(Path("packed/package").glob("*.crate")))
    run(*install, "--root", "from-crate", "--path", next(Path().glob("fxi-*")))
    finds_the_fault("cargo package", "from-crate/bin/fxi", "check")

    run("git", "init", "--quiet")
    run("git", "add", "full_graph_000.py")
    finds_the_fault("pre-commit", sys.executable, "-m", "pre_commit", "try-repo", clone, "fxi", "--files")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("CARGO_TARGET_DIR", str(ROOT / "target"))
        os.environ.update(MATURIN_PEP517_ARGS=" ".join(QUICK), PRE_COMMIT_HOME=f"{folder}/hooks")
        os.chdir(folder)
        try_all()


if __name__ == "__main__":
    main()
