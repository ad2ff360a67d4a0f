"""Spoil stretches of real graphs, let PyTorch say which mutants truly differ, and count those that `fxi equiv` catches.

    python -m tools.mutate [--mutants N] [--seed N] [--keep FOLDER] [GRAPH ...]

A mutant truly differs if, run in `f64` on one of several sets of inputs, it moves a result by more than 1/1000 of that
result's largest element. Harmless rewrites are tried too. The peer is `torch.testing.assert_close` on one set of
ordinary inputs. The graphs, by default those of corpus/models, are executed, so give only your own. The exit status is
1 if a mutant that differs is proved, if a harmless rewrite is said to differ, or if under 99% are caught.
"""

import argparse
import collections
import contextlib
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import torch._inductor.inductor_prims
from safetensors.torch import load_file
from torch import Tensor

ROOT = Path(__file__).resolve().parents[1]
CALL = re.compile(r'^ +(\w+)(?:: "([^"]*)")? = (.*?)(?:;  .*)?$')
NAME = re.compile(r"(?<![\w.'])[A-Za-z_]\w*(?![\w.(']| =)")
LEAST_DIFFERENCE = 1e-3


@dataclass(frozen=True)
class Stretch:
    """Consecutive calls of a graph, with the values that its inputs had in a run of the whole."""

    inputs: dict[str, Tensor]
    calls: list[tuple[str, str]]
    types: dict[str, str]
    results: list[str]

    def text(self) -> str:
        inputs = "".join(f', {name}: "{self.types[name]}"' for name in self.inputs)
        body = "".join(f"    {name} = {call}\n" for name, call in self.calls)
        return f"def forward(self{inputs}):\n{body}    return ({', '.join(self.results)},)\n"


Edit = Callable[[str, list[str], random.Random], str]
"""Takes a call and, for its first operand, the earlier values of the same type."""


def swap(pattern: str, *choices: str) -> Edit:
    return lambda call, _, rng: re.sub(pattern, rng.choice(choices), call, count=1)


def number(pattern: str, change: Callable[[float, random.Random], float]) -> Edit:
    return lambda call, _, rng: re.sub(pattern, lambda found: str(change(float(found[0]), rng)), call, count=1)


def other_operand(call: str, alike: list[str], rng: random.Random) -> str:
    return re.sub(r"(?<=\()\w+", rng.choice(alike), call, count=1) if alike else call


def shuffled(call: str, _: list[str], rng: random.Random) -> str:
    def shuffle(found: re.Match[str]) -> str:
        items = found[2].split(", ")
        return f"{found[1]}[{', '.join(rng.sample(items, len(items)))}]"

    return re.sub(r"(permute\.default\(\w+, |cat\.default\()\[([^\]]*)\]", shuffle, call)


ATEN = "torch.ops.aten"
FLOAT = r"(?<=[ (])-?\d+(\.\d+(e-?\d+)?|e-?\d+)(?=[,)])"
UNARY = "relu|tanh|erf|exp|sigmoid|sin|cos|neg|abs|rsqrt|sqrt|log|reciprocal"
SPOILERS: dict[str, Edit] = {
    "add for sub": swap(r"aten\.sub\.", "aten.add."),
    "sub for add": swap(r"aten\.add\.", "aten.sub."),
    "other product": swap(r"aten\.mul\.(Tensor|Scalar)", r"aten.div.\1", r"aten.add.\1"),
    "mul for div": swap(r"aten\.div\.(Tensor|Scalar)\b", r"aten.mul.\1"),
    "other function": swap(rf"aten\.({UNARY})\.", *(f"aten.{name}." for name in UNARY.split("|"))),
    "dropped function": swap(rf"aten\.({UNARY})\.", "aten.clone."),
    "swapped operands": swap(r"((?:sub|div)\.Tensor\(|b?mm\.default\()(\w+), (\w+)\)", r"\1\3, \2)"),
    "repeated operand": swap(r"((?:add|sub|mul)\.Tensor\()(\w+), (\w+)\)", r"\1\2, \2)", r"\1\3, \3)"),
    "other operand": other_operand,
    "scaled constant": number(FLOAT, lambda value, rng: value * rng.choice([-1, 0.5, 1.01, 2, 10])),
    "other comparison": swap(r"aten\.(gt|ge|lt|le|eq|ne)\.", *(f"aten.{it}." for it in ["gt", "ge", "lt", "le", "eq"])),
    "swapped branches": swap(r"(where\.self\(\w+), (\w+), (\w+)", r"\1, \3, \2"),
    "other reduction": swap(r"aten\.(sum\.dim_IntList|mean\.dim|amax\.default)", "aten.amin.default", "aten.mean.dim"),
    "other axis": swap(r"((?:sum|mean|amax)\.\w+\(\w+, )\[-?\d\]", r"\1[0]", r"\1[1]", r"\1[-2]"),
    "other order": shuffled,
    "shifted slice": lambda call, _, __: re.sub(
        r"(slice\.Tensor\(\w+, -?\d, )(\d+), (\d{1,5})\b", lambda m: f"{m[1]}{int(m[2]) + 1}, {int(m[3]) + 1}", call
    ),
    "corrected variance": swap(r"correction = 0", "correction = 1"),
    "added alpha": swap(r"((?:add|sub)\.Tensor\(\w+, \w+)\)", r"\1, alpha = 2)", r"\1, alpha = 0.99)"),
    "scaled bias": swap(r"(addmm\.default\(.*)\)", r"\1, beta = 0)", r"\1, beta = 0.5)"),
    "clamped operand": swap(r"^(.*(?:add|mul)\.Tensor\(.*)$", rf"\1|{ATEN}.clamp_max.default(@, 3)"),
    "flipped result": swap(r"^(.*(?:add|mul|mm|clone)\.\w+\(.*)$", rf"\1|{ATEN}.flip.default(@, [-1])"),
}
REWRITES: dict[str, Edit] = {
    "commuted": swap(r"((?:add|mul)\.Tensor\()([a-z]\w*), ([a-z]\w*)\)", r"\1\3, \2)"),
    "sub as add": swap(r"sub\.Tensor\(([a-z]\w*, [a-z]\w*)\)", r"add.Tensor(\1, alpha = -1)"),
    "split addmm": swap(r"addmm\.default\((\w+), (\w+, \w+)\)", rf"mm.default(\2)|{ATEN}.add.Tensor(@, \1)"),
    "rsqrt as power": swap(r"rsqrt\.default\((\w+)\)", r"pow.Tensor_Scalar(\1, -0.5)"),
    "div as product": swap(r"div\.Tensor\((\w+), ([a-z]\w*)\)", rf"reciprocal.default(\2)|{ATEN}.mul.Tensor(\1, @)"),
    "relu as clamp": swap(r"relu\.default\((\w+)\)", r"clamp_min.default(\1, 0)"),
    "exp by halves": swap(
        r"exp\.default\((\w+)\)", rf"mul.Tensor(\1, 0.5)|{ATEN}.exp.default(@)|{ATEN}.mul.Tensor(@, @)"
    ),
    "tanh by symmetry": swap(
        r"(tanh|erf|sin)\.default\((\w+)\)", rf"neg.default(\2)|{ATEN}.\1.default(@)|{ATEN}.neg.default(@)"
    ),
    "sum in reverse": swap(
        r"sum\.dim_IntList\((\w+), (\[-?\d\])", rf"flip.default(\1, \2)|{ATEN}.sum.dim_IntList(@, \2"
    ),
    "wider product": swap(
        r"^(.*\.mm\.default\(.*)$",
        rf"\1|{ATEN}._to_copy.default(@, dtype = torch.float64)|{ATEN}._to_copy.default(@, dtype = torch.float32)",
    ),
}


def run(text: str, inputs: dict[str, Tensor], *, wide: bool = False) -> Any:
    def converted(value: Tensor) -> Tensor:
        return value.double() if wide and value.is_floating_point() else value.clone()

    scope: dict[str, Any] = {"torch": torch, "device": torch.device, "inf": math.inf, "nan": math.nan}
    exec(text.replace("torch.float32", "torch.float64") if wide else text, scope)
    return scope["forward"](None, *map(converted, inputs.values()))


def whole(fxi: Path, path: Path, scratch: Path) -> Stretch | None:
    """With the value of every node among its inputs. `None` with symbols, attributes, 16 bits or large inputs."""
    text = re.sub(r"#.*", "", path.read_text()).replace("aten.view.", "aten.reshape.")
    types = dict(re.findall(r'(\w+): "([^"]*)"', text))
    if "Sym(" in text or "self." in text or re.search(r'"b?f16', text):
        return None
    saved = scratch / "inputs.safetensors"
    command: list[str | Path] = [fxi, "inputs", "--force", "--memory-limit=256MiB", path, "--save", saved]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        return None
    inputs = load_file(saved)
    calls = [(found[1], found[3]) for line in text.splitlines() if (found := CALL.match(line))]
    values = run(Stretch(inputs, calls, types, ["locals()"]).text(), inputs)[0]
    return Stretch(values | inputs, calls, types, [])


def stretch_of(graph: Stretch, rng: random.Random) -> Stretch | None:
    start = rng.randrange(len(graph.calls))
    calls = graph.calls[start : start + rng.choice([4, 8, 16, 32])]
    made = dict(calls)
    read = [name for _, call in calls for name in NAME.findall(call) if name in graph.inputs]
    inputs = {name: graph.inputs[name] for name in read if name not in made}
    results = [name for name in made if name not in read and name in graph.types]
    has_effects = any(re.search(r"_\.\w+\(|inductor_|rand|empty", call) for _, call in calls)
    is_plain = all(isinstance(value, Tensor) for value in inputs.values()) and not has_effects
    return Stretch(inputs, calls, graph.types, results) if is_plain and inputs and results else None


def edited(stretch: Stretch, edit: Edit, rng: random.Random) -> Stretch | None:
    """Changes one call. An edit may give several, parted by `|`, in which `@` is the one before."""
    for place in rng.sample(range(len(stretch.calls)), len(stretch.calls)):
        name, call = stretch.calls[place]
        earlier = [*stretch.inputs, *(name for name, _ in stretch.calls[:place])]
        operand = (re.search(r"(?<=\()\w+", call) or [""])[0]
        alike = [it for it in earlier if it != operand and stretch.types.get(it, 0) == stretch.types.get(operand)]
        if (parts := edit(call, alike, rng).split("|")) != [call]:
            names = [*(f"{name}_part{index}" for index in range(len(parts) - 1)), name]
            new = [
                (own, part.replace("@", names[index - 1]))
                for index, (own, part) in enumerate(zip(names, parts, strict=True))
            ]
            return replace(stretch, calls=stretch.calls[:place] + new + stretch.calls[place + 1 :])
    return None


def trials(inputs: dict[str, Tensor]) -> Iterator[dict[str, Tensor]]:
    """The values of the real run, and then others for the floats."""
    yield inputs
    changes: list[Callable[[Tensor], Tensor]] = [
        torch.randn_like,
        lambda value: value * 1e-3,
        lambda value: value * 8,
        lambda value: (value * 2).round(),
    ]
    for change in changes:
        yield {name: change(value) if value.is_floating_point() else value for name, value in inputs.items()}


def differs(before: Stretch, after: Stretch) -> bool:
    for inputs in trials(before.inputs):
        for ours, theirs in zip(*(run(side.text(), inputs, wide=True) for side in (before, after)), strict=True):
            is_finite = ours.isfinite() & theirs.isfinite()
            ours, theirs = ours[is_finite].double(), theirs[is_finite].double()
            if ours.numel() and (ours - theirs).abs().max() > LEAST_DIFFERENCE * ours.abs().max() + 1e-12:
                return True
    return False


def peer_fails(expected: Any, actual: Any) -> bool:
    try:
        torch.testing.assert_close(actual, expected, equal_nan=True)
    except AssertionError:
        return True
    return False


def judged(fxi: Path, texts: list[str], scratch: Path) -> str:
    """The verdict, or `edge` for one that passes with an edge of values."""
    paths = [scratch / "before.py", scratch / "after.py"]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    command = [str(fxi), "equiv", *map(str, paths), "--format=json", "--isolated", "-j1", "--ignore=layout,aliasing"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    verdict: str = report.get("verdict", "refused")
    return f"{verdict}+edge" if report.get("edges") and verdict in ("proved", "tested") else verdict


def mutants(graphs: list[Stretch], rng: random.Random) -> Iterator[tuple[str, list[str], bool]]:
    """Each distinct one that keeps its types: the edit, both texts, and whether the peer fails it."""
    seen = set()
    while True:
        name, edit = rng.choice([*(REWRITES if rng.random() < 0.1 else SPOILERS).items()])
        if not (before := stretch_of(rng.choice(graphs), rng)) or not (after := edited(before, edit, rng)):
            continue
        texts = [before.text(), after.text()]
        if (key := hash(tuple(texts))) in seen:
            continue
        seen.add(key)
        try:
            expected, actual = (run(text, before.inputs) for text in texts)
            keeps_types = all((a.dtype, a.shape) == (b.dtype, b.shape) for a, b in zip(expected, actual, strict=True))
            if keeps_types and (name in REWRITES or differs(before, after)):
                yield name, texts, peer_fails(expected, actual)
        except (RuntimeError, IndexError):
            continue


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="*", type=Path, metavar="GRAPH")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--mutants", type=int, default=20_000, help="how many that truly differ are wanted")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="write each pair that gets a wrong verdict to this folder")
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    spoiled, harmless, ways = collections.Counter[str](), collections.Counter[str](), set()
    peer = collections.Counter[bool]()
    # An interrupted run reports what it has counted.
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(KeyboardInterrupt):
        paths = arguments.graphs or sorted((ROOT / "corpus" / "models").rglob("full_graph_*.py"))
        graphs = [graph for path in paths if (graph := whole(arguments.fxi, path, Path(folder)))]
        for index, (name, texts, is_failed) in enumerate(mutants(graphs, random.Random(arguments.seed))):
            verdict, is_spoiled = judged(arguments.fxi, texts, Path(folder)), name in SPOILERS
            (spoiled if is_spoiled else harmless)[verdict] += 1
            peer[is_spoiled] += is_failed
            ways.add(name)
            if arguments.keep and verdict not in (["differs"] if is_spoiled else ["proved", "tested"]):
                arguments.keep.mkdir(exist_ok=True)
                (arguments.keep / f"{verdict}_{name.replace(' ', '_')}_{index}.py").write_text("\n".join(texts))
            if spoiled.total() == arguments.mutants:
                break
    caught = 1 - (spoiled["proved"] + spoiled["tested"]) / spoiled.total()
    print(f"{spoiled.total()} mutants that differ, of {len(graphs)} graphs in {len(ways & SPOILERS.keys())} ways")
    print(f"  fxi: {dict(spoiled)}; {caught:.2%} do not pass\n  assert_close fails {peer[True] / spoiled.total():.2%}")
    print(f"{harmless.total()} harmless rewrites\n  fxi: {dict(harmless)}\n  assert_close fails {peer[False]}")
    return int(bool(spoiled["proved"] or spoiled["proved+edge"] or harmless["differs"]) or caught < 0.99)


if __name__ == "__main__":
    sys.exit(main())
