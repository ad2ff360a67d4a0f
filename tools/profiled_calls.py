"""Turns the calls in a trace of PyTorch's profiler into graphs of one call, each with its time."""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

DTYPES = {
    "float": "f32",
    "double": "f64",
    "c10::Half": "f16",
    "c10::BFloat16": "bf16",
    "long int": "i64",
    "int": "i32",
    "bool": "b8",
}


@dataclass
class Timing:
    pattern: str
    tier: str
    text: str
    seconds: float
    # Whether the time includes launching a whole graph, and not just its kernels.
    is_graph: bool


def graph_of(event: dict[str, Any]) -> str | None:
    """None if the profiler has not recorded every operand."""
    details = event["args"]
    columns = [details.get(key) for key in ("Input type", "Input Dims", "Input Strides", "Concrete Inputs")]
    if None in columns:
        return None
    inputs, arguments = [], []
    for number, (kind, shape, strides, literal) in enumerate(zip(*columns, strict=False)):
        if kind in DTYPES:
            inputs.append(f'x{number}: "{DTYPES[kind]}{shape}{strides}cuda:0"')
            arguments.append(f"x{number}")
        elif kind in ("", "Scalar", "ScalarList"):
            arguments.append(literal or "None")
        else:
            return None
    name = event["name"].removeprefix("aten::")
    # The profiler lists keyword arguments as if they were positional. They are last, and do not change the time.
    keywords = {"add": 1, "add_": 1, "sub": 1, "sub_": 1, "addmm": 2, "baddbmm": 2}.get(name, 0)
    keywords += name.startswith("_scaled_dot_product")
    arguments = arguments[: len(arguments) - keywords]
    while arguments[-1:] == ["None"]:
        arguments.pop()
    call = f"torch.ops.aten.{name}({', '.join(arguments)})"
    return f"def forward(self, {', '.join(inputs)}):\n    out = {call}\n    return (out,)\n"


def timings_of_trace(path: Path) -> list[Timing]:
    """A call's time is that of the kernels which it launches. Equal calls give their median."""
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        events = [event for event in json.load(file)["traceEvents"] if "args" in event]
    busy: dict[int, float] = defaultdict(float)
    for event in events:
        if event.get("cat") == "kernel":
            busy[event["args"].get("External id")] += event["dur"]
    calls = [event for event in events if event.get("cat") == "cpu_op" and event["name"].startswith("aten::")]
    times = defaultdict(list)
    # The libraries' own operators, such as `cudnn_convolution`, count towards the `convolution` around them.
    outer: dict[str, Any] | None = None
    totals: list[tuple[dict[str, Any], list[float]]] = []
    for call in sorted(calls, key=lambda call: (call["tid"], call["ts"], -call["dur"])):
        if not (outer and outer["tid"] == call["tid"] and call["ts"] < outer["ts"] + outer["dur"]):
            outer = call if call["name"].startswith(("aten::convolution", "aten::_scaled_dot_product")) else None
            totals.append((call, []))
        totals[-1][1].append(busy.get(call["args"].get("External id"), 0.0))
    for call, durations in totals:
        if sum(durations) > 0 and (text := graph_of(call)):
            times[text].append(sum(durations) / 1e6)
    return [Timing(text, "calls", text, median(seconds), False) for text, seconds in times.items()]
