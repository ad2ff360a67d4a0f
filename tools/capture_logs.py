"""Write corpus/logs/old.log and new.log: the logs of one small program, before and after a few edits.

python -m tools.capture_logs
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "corpus" / "logs"

OLD = """\
import torch

def norm(x):
    return torch.nn.functional.layer_norm(x, (8,), eps=1e-5)

def score(x):
    y = x.view(-1, 4).transpose(0, 1).softmax(-1)
    return y * 2

def pool(x, mode):
    return x.sum() if mode == "sum" else x.mean()

torch._dynamo.config.recompile_limit = 2
x, compile = torch.ones(4, 8), torch.compile(backend="aot_eager")
compile(norm)(x.clone().requires_grad_()).sum().backward()
compile(score)(x)
for mode in ["sum"]:
    compile(pool)(x, mode)
"""

EDITS = {
    "def norm": "def prepare(x):\n    return x.cos()\n\ndef norm",
    "compile(norm)": "compile(prepare)(x)\ncompile(norm)",
    "1e-5": "1e-6",
    "view(-1, 4).transpose(0, 1).softmax(-1)": "reshape(8, 4).t().softmax(1)\n    y.max().item()",
    '["sum"]': '["sum", "mean", "average"]',
}


def log_of(program: str) -> str:
    settings = {"TORCH_LOGS": "graph_code,aot_graphs,graph_breaks,recompiles"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.py").write_text(program, encoding="utf-8")
        command = [sys.executable, "model.py"]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | settings, capture_output=True, text=True, check=True
        )
    # A guard's comment has only the end of a path.
    return re.sub(rf"[\w/]*{Path(folder).name}/", "", done.stderr).replace(sys.prefix, "/opt/venv")


def main() -> None:
    new = OLD
    for before, after in EDITS.items():
        new = new.replace(before, after)
    FOLDER.mkdir(exist_ok=True)
    for name, program in {"old": OLD, "new": new}.items():
        (FOLDER / f"{name}.log").write_text(log_of(program), encoding="utf-8")


if __name__ == "__main__":
    main()
