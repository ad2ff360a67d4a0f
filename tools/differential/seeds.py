"""The valid calls that variations start from."""

import copyreg
import multiprocessing
import pickle
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from .calls import Call
from .families import programs, traced
from .harvest import harvest, sample_programs

CACHE = Path(__file__).resolve().parents[2] / "target" / f"differential-{torch.__version__}.pickle"


def collect(source: Callable[[], Iterator[Callable[[], Any]]], path: Path) -> None:
    warnings.simplefilter("ignore")
    copyreg.pickle(torch.memory_format, lambda value: (getattr, (Torch(), str(value).removeprefix("torch."))))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(pickle.dumps(harvest(source())))


class Torch:
    """Pickles as the `torch` module."""

    def __reduce__(self) -> tuple[Any, ...]:
        return __import__, ("torch",)


def collected(source: Callable[[], Iterator[Callable[[], Any]]], path: Path) -> dict[str, list[Call]]:
    if not path.exists():
        # In a process of its own: the oracle forks, which is not safe once PyTorch has started threads.
        collector = multiprocessing.Process(target=collect, args=(source, path))
        collector.start()
        collector.join()
    return pickle.loads(path.read_bytes())


def valid_calls() -> dict[str, list[Call]]:
    calls = collected(sample_programs, CACHE)
    with tempfile.TemporaryDirectory() as folder:
        for name, more in collected(programs, Path(folder, "calls")).items():
            calls[name] = more + calls.get(name, [])
    for call in traced.calls():
        calls.setdefault(call.overload, []).insert(0, call)
    return calls
