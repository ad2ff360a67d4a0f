"""Inputs of any size, in each direction that one can grow."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benches.editor import framed
from benches.measure import ROOT

MATRIX = '"f32[8, 8][8, 1]cpu"'
GRAPH = "models/s/infer/m/full_graph_000.py"
RULES = """
class Rectified:
    def pattern(x):
        return aten.relu.default(x)

    def replacement(x):
        return aten.clamp_min.default(x, 0)


class Added:
    def pattern(total, a, b):
        return aten.add.Tensor(total, aten.mm.default(a, b))

    def replacement(total, a, b):
        return aten.addmm.default(total, a, b)
"""


def forward(inputs: list[str], lines: list[str], results: list[str]) -> str:
    body = [f"def forward(self, {', '.join(inputs)}):", *lines, f"return ({', '.join(results)},)\n"]
    return "class GraphModule(torch.nn.Module):\n    " + "\n        ".join(body).replace("@", "torch.ops.aten.")


def nodes(count: int) -> str:
    """A residual network whose every layer reads one mask, and writes to one long pointwise chain."""
    lines = ["mask = @relu.default(w)", "h0 = @neg.default(x)", "total0 = @neg.default(w)"]
    for n in range(count // 5):
        lines += [f"mm{n} = @mm.default(h{n}, w)", f"masked{n} = @mul.Tensor(mm{n}, mask)"]
        lines += [f"h{n + 1} = @minimum.default(h{n}, masked{n})", f"side{n} = @mm.default(w, w)"]
        lines += [f"total{n + 1} = @add.Tensor(total{n}, side{n})"]
    return forward([f"x: {MATRIX}", f"w: {MATRIX}"], lines, [f"h{count // 5}", f"total{count // 5}"])


def inputs(count: int) -> str:
    lines = [f"y{n} = @relu.default(x{n})" for n in range(count)]
    return forward([f"x{n}: {MATRIX}" for n in range(count)], lines, [f"y{n}" for n in range(count)])


def long_line(length: int) -> str:
    lines = ["y = @relu.default(x)", f"joined = @cat.default([{'x, y, ' * (length // 6)}x])"]
    return forward([f"x: {MATRIX}"], lines, ["joined"])


def symbols(count: int) -> str:
    taken = [f'n{n}: "Sym(s{n})", x{n}: "f32[s{n}, 8][8, 1]cpu"' for n in range(count)]
    lines = []
    for n in range(count):
        lines += [f"is_small{n} = n{n} <= 64", f"held{n} = @_assert_scalar.default(is_small{n}, 'too large')"]
        lines += [f"size{n} = n{n} * 8", f"flat{n} = @view.default(x{n}, [size{n}])", f"y{n} = @relu.default(flat{n})"]
    return forward(taken, lines, [f"y{n}" for n in range(count)])


def findings(count: int) -> str:
    faults = ['a# : "f32[8, 9]" = @relu.default(x)', "b# = @neg.default(gone#)", "c# = @no_such#.default(x)"]
    faults += ["d# = @view.default(x, [3, #])", "e# = @neg.default(x,, x)"]
    return forward([f"x: {MATRIX}"], [fault.replace("#", str(n)) for n in range(count // 5) for fault in faults], ["x"])


def alone(graph: Callable[[int], str]) -> Callable[[int], dict[str, str]]:
    return lambda size: {GRAPH: graph(size), "plan.json": json.dumps({"world_size": 1, "graphs": GRAPH})}


def files(count: int) -> dict[str, str]:
    return {f"models/s/infer/m{n}/full_graph_000.py": nodes(25) for n in range(count)}


def ranks(count: int) -> dict[str, str]:
    """The tensor-parallel backward graph on pairs of ranks, with its first collective on all."""
    text = (ROOT / "corpus/distributed/tp/backward_rank0.py").read_text()
    groups = [f"'sum', '{rank // 2 + 1}'" for rank in range(count)]
    graphs = [text.replace("'sum', '0'", group).replace(group, "'sum', '0'", 1) for group in groups]
    plan = {"world_size": count, "graphs": "models/rank{rank}.py"}
    return {f"models/rank{rank}.py": graph for rank, graph in enumerate(graphs)} | {"plan.json": json.dumps(plan)}


def log(megabytes: int) -> dict[str, str]:
    prefix = "V0101 00:00:00.000000 7 torch/_dynamo/output_graph.py:1] [0/0] [__graph_code] "
    graphs = [*sorted((ROOT / "corpus/models").rglob("full_graph_*.py")), *(ROOT / "corpus/broken").iterdir()]
    lines = [prefix + line for graph in graphs for line in graph.read_text().splitlines()]
    step = "\n".join([*lines, *(f"step {step}: loss 0.25" for step in range(1000))]) + "\n"
    return {"run.log": step * (megabytes * 10**6 // len(step))}


def steps(before: str, after: str) -> str:
    """The log of a compilation in which Inductor turns the one graph into the other."""
    stages = [("aot_graphs", "Forward graph 0", before), ("post_grad_graphs", "AFTER POST GRAD", after)]
    return "".join(
        f"V0101 00:00:00.000000 7 torch/compile.py:1] [0/0] [__{artifact}] {line}\n"
        for artifact, title, graph in stages
        for line in ["TRACED GRAPH", f" ===== {title} =====", *graph.splitlines()]
    )


def cases(count: int) -> dict[str, str]:
    """The tests' recorded run, repeated under new names, and a graph with as many distinct calls."""
    recorded = ROOT / "tests/fixtures/spec"
    manifest, trace = (json.loads((recorded / name).read_text()) for name in ("manifest.json", "trace.json"))
    header, *results = (recorded / "results.jsonl").read_text().splitlines(keepends=True)
    timed = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    lasts = max(event["ts"] + event["dur"] for event in timed) - min(event["ts"] for event in timed) + 1
    ids = re.compile("|".join(re.escape(case["id"]) for case in manifest["cases"]))
    all_cases, events, lines = [], [], [header]
    for n in range(count // len(manifest["cases"])):
        renamed = partial(ids.sub, rf"\g<0>{n}")
        all_cases += json.loads(renamed(json.dumps(manifest["cases"])))
        events += [event | {"name": renamed(event["name"]), "ts": event["ts"] + n * lasts} for event in timed]
        lines += map(renamed, results)
    calls = [f"y{n} = @constant_pad_nd.default(x, [{n % 100}, {n // 100}])" for n in range(count)]
    return {
        GRAPH: forward([f"x: {MATRIX}"], calls, ["x"]),
        "run/manifest.json": json.dumps(manifest | {"cases": all_cases}),
        "run/trace.json": json.dumps(trace | {"traceEvents": events}),
        "run/results.jsonl": "".join(lines),
    }


def editing(graph: Path) -> bytes:
    """What an editor sends to open a file and ask for all that it shows."""
    text = graph.read_text()
    document = {"textDocument": {"uri": graph.as_uri(), "version": 0, "languageId": "python", "text": text}}
    start, end = {"line": 0, "character": 0}, {"line": text.count("\n"), "character": 0}
    first_input = {"line": 1, "character": len("    def forward(self, ")}
    asked = {"textDocument": {"uri": graph.as_uri()}, "range": {"start": start, "end": end}, "position": first_input}
    asked |= {"context": {"includeDeclaration": True, "diagnostics": []}}
    questions = ["diagnostic", "inlayHint", "documentSymbol", "documentLink", "hover", "references", "codeAction"]
    messages: list[dict[str, object]] = [
        {"id": "first", "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": document},
    ]
    messages += [{"id": name, "method": f"textDocument/{name}", "params": asked} for name in questions]
    messages += [{"id": "last", "method": "shutdown"}, {"method": "exit"}]
    return b"".join(map(framed, messages))
