"""Finds and runs the `fxi` command."""

import functools
import importlib.metadata
import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class FxiError(Exception):
    """fxi could not do the job: there is no graph, a path cannot be read, or the configuration is broken."""


def find_command() -> str:
    """The path of the command: `$FXI`, else the one that was installed with this module, else the one on `PATH`."""
    if found := os.environ.get("FXI") or _installed() or shutil.which("fxi"):
        return found
    raise FxiError("the fxi command was not found: install the wheel, or set FXI to its path")


@functools.cache
def _installed() -> str | None:
    try:
        files = importlib.metadata.files("fxi") or []
    except importlib.metadata.PackageNotFoundError:
        return None
    commands = [Path(str(file.locate())) for file in files if file.name in ("fxi", "fxi.exe")]
    return next((os.path.normpath(path) for path in commands if path.is_file()), None)


def run(arguments: Sequence[str], text: str = "") -> subprocess.CompletedProcess[str]:
    command = [find_command(), "--color=never", *arguments]
    try:
        return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace", check=False)
    except OSError as error:
        raise FxiError(f"cannot run {command[0]}: {error.strerror}") from error


def run_json(command: str, arguments: Sequence[str], text: str = "") -> Any:
    """The command's report. Findings are no exception here, but a job that could not be done is."""
    done = run([command, "--format=json", *arguments], text)
    if done.returncode in (0, 1):
        return json.loads(done.stdout)
    report = json.loads(done.stdout) if done.returncode == 2 and done.stdout else {}
    reasons = [
        f"{file['path']}: {finding['message']}"
        for file in report.get("files", [])
        if not file["graphs"]
        for finding in file["diagnostics"]
    ]
    raise FxiError("\n".join(reasons) or done.stderr.strip() or f"fxi ended with status {done.returncode}")
