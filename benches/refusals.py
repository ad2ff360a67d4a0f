"""Give fxi input that is far past its limits, with its memory capped, and measure how soon it is done."""

import gzip
import subprocess
import tempfile
from pathlib import Path

from benches.growing import MATRIX, forward, nodes
from benches.measure import Bench, cost_and_peak

CAP_BYTES = 1 << 30
X = [f"x: {MATRIX}"]


def nested_calls(depth: int) -> str:
    """Each subgraph calls the next one twice."""
    lines = []
    for level in range(depth):
        call = "torch.ops.higher_order.invoke_subgraph(inner, 'inner', x)"
        body = ["inner = self.inner", f"a = {call}", f"b = {call}"] if level + 1 < depth else []
        text = forward(X, [*body, "y = @relu.default(x)"], ["y"]).replace(
            "GraphModule", "inner" if level else "GraphModule"
        )
        lines += ["    " * level + line for line in text.splitlines()]
    return "\n".join(lines) + "\n"


def endless_loop() -> str:
    looping = ["test = self.test", "body = self.body", "y = torch.ops.higher_order.while_loop(test, body, (x,), ())"]
    test = forward(X, ["same = @eq.Tensor(x, x)", "go = @any.default(same)"], ["go"]).replace("(go,)", "go")
    body = forward(X, ["y = @neg.default(x)"], ["y"])
    inner = test.replace("GraphModule", "test") + body.replace("GraphModule", "body")
    return forward(X, looping, ["y"]) + "".join(f"    {line}\n" for line in inner.splitlines())


def cases() -> list[tuple[str, str, str | bytes, str]]:
    """The limit, the input in words, its contents, and the command."""
    squares = [f"n{n + 1} = n{n} * n{n}" for n in range(1000)]
    equation = ",".join("ab" for _ in range(100_000))
    return [
        ("FILE_BYTES", "a graph of 400 MB", forward(X, ["#" * 400] * 10**6, ["x"]), "check"),
        ("PACKING_RATIO", "1 GB of blank lines, packed", gzip.compress(b"\n" * 10**7) * 100, "check"),
        ("STATEMENT_BYTES", "a line of 100 MB", forward(X, [f"y = f({'x, ' * 33_000_000})"], ["y"]), "check"),
        ("BRACKET_DEPTH", "a million brackets", forward(X, [f"y = f({'[' * 10**6})"], ["y"]), "check"),
        ("CLASS_DEPTH", "3,000 nested classes", "".join(f"{' ' * n}class A:\n" for n in range(3000)), "check"),
        ("RANK", "100,000 dimensions", forward([f'x: "f32[{"1, " * 100_000}]"'], [], ["x"]), "check"),
        (
            "GRAPH_RESULTS",
            "10,000 calls of 60,000 results",
            forward(['x: "f32[60000]"'], [f"y{n} = @unbind.int(x)" for n in range(10_000)], ["x"]),
            "check",
        ),
        (
            "EINSUM_OPERANDS",
            "100,000 operands",
            forward(X, [f"y = @einsum.default('{equation}', [{'x, ' * 100_000}])"], ["y"]),
            "check",
        ),
        (
            "EXPRESSION_SIZE",
            "a sum squared 1,000 times",
            forward(['n0: "Sym(s0 + s1 + 1)"'], squares, ["n1000"]),
            "check",
        ),
        ("DRAWN_NODES", "400,000 nodes", nodes(400_000), "view --out page.html"),
        ("NESTED_NODES", "2^40 calls of subgraphs", nested_calls(40), "cost"),
        ("PLAN_BYTES", "a plan of 100 MB", "graphs: [" + "a, " * 33_000_000 + "]", "dry-run"),
        ("WORLD_SIZE", "10^12 ranks", "world_size: 1000000000000\ngraphs: input\n", "dry-run"),
        ("RUN_BYTES", "an input of 4 TB", forward(['x: "f32[1000000, 1000000]"'], [], ["x"]), "run --jobs 1"),
        ("LOOP_ROUNDS", "a loop without end", endless_loop(), "run --jobs 1"),
    ]


def report(bench: Bench) -> None:
    print(f"Memory is capped at {CAP_BYTES >> 30} GiB.\n")
    print("| Limit | Input | Status | CPU s | Peak MiB |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for limit, description, contents, words in cases():
            Path(folder, "input").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
            command = ["prlimit", f"--data={CAP_BYTES}", str(bench.fxi), *words.split(), "input"]
            if bench.each:
                done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
                print(f"{done.stdout[:200]}{done.stderr[:300]}")
            spent, peak = cost_and_peak(command, Path(folder), worst_status=2)
            print(f"| `{limit}` | {description} | {spent.status} | {spent.cpu:.2f} | {peak:.0f} |", flush=True)
