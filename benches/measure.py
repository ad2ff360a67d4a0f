"""What one run of a program costs."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Bench:
    fxi: Path
    corpus: Path
    each: bool

    def graphs(self) -> list[Path]:
        return sorted((self.corpus / "models").rglob("full_graph_*.py"))


@dataclass(frozen=True)
class Cost:
    """In seconds, start-up included."""

    cpu: float
    wall: float
    status: int = 0


def cost(command: Command, cwd: Path | None = None, worst_status: int = 1, stdin: Path | None = None) -> Cost:
    """Status 1, for faults and differences, is a job done."""
    with tempfile.TemporaryFile() as errors, open(stdin or os.devnull, "rb") as given:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, stdin=given, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if not 0 <= child.returncode <= worst_status:
            errors.seek(0)
            raise SystemExit(
                f"{' '.join(map(str, command[:8]))} failed: {errors.read()[-500:].decode(errors='replace')}"
            )
    return Cost(usage.ru_utime + usage.ru_stime, wall, child.returncode)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(one.cpu for one in costs), statistics.median(one.wall for one in costs))


def mean(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.mean(one.cpu for one in costs), statistics.mean(one.wall for one in costs))


def cost_and_peak(
    command: Command, cwd: Path | None = None, worst_status: int = 1, stdin: Path | None = None
) -> tuple[Cost, float]:
    """The peak is in MiB. It comes from GNU time, because a child of Python starts with Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        spent = cost(["time", "--format", "%M", "--output", peak.name, *command], cwd, worst_status, stdin)
        return spent, int(peak.read().split()[-1]) / 1024
