"""Compare fxi's rules with real PyTorch on the CPU.

    python -m tools.differential 'aten.conv*' --calls 500 --show 3

The first run collects valid calls from PyTorch's operator samples, which takes some minutes, and keeps them in
target/. The exit status is 1 if fxi gives a wrong answer, rejects a call that PyTorch runs, or has a rule that no
valid call confirms.
"""

import argparse
import fnmatch
import importlib
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from ..generate_schemas import REGISTRARS
from . import derived, graphs, oracle, verdict
from .calls import Call
from .families.traced import UNTRACEABLE
from .record import record
from .seeds import valid_calls
from .vary import vary

ROOT = Path(__file__).resolve().parents[2]
WRONG = ("false alarm", "wrong type", "wrong strides")


def overloads_with_rules(fxi: Path) -> dict[str, str | None]:
    """Each with the overload that its rule is derived from. Higher-order operators have no schema, and are left out."""
    listed = json.loads(subprocess.run([fxi, "ops", "--format", "json"], capture_output=True, check=True).stdout)["ops"]
    comparable = (op for op in listed if op["schema"] and not UNTRACEABLE.match(op["name"]))
    return {op["name"]: op["derived_from"] for op in comparable if op["rule"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("globs", nargs="*", default=["*"], help="overloads to test (default: all that have a rule)")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    parser.add_argument("--calls", type=int, default=300, help="varied calls for each overload")
    parser.add_argument("--graphs", type=int, metavar="N", help="compare N random graphs instead of single calls")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=int, default=1, help="examples for each overload and kind of difference")
    parser.add_argument("--kinds", default="", help="show only the kinds of difference that match this pattern")
    parser.add_argument("--record", action="store_true", help="rewrite tests/conformance.txt")
    args = parser.parse_args()
    for module in REGISTRARS:
        importlib.import_module(module)

    if args.graphs:
        parted = graphs.differences(args.fxi, args.graphs, args.seed)
        print(*sorted(parted, key=len)[: args.show], f"{args.graphs} graphs, {len(parted)} differ", sep="\n\n")
        return int(bool(parted))

    valid, origins = valid_calls(), overloads_with_rules(args.fxi)
    names = sorted(name for name in origins if any(fnmatch.fnmatchcase(name, glob) for glob in args.globs))
    derived.complete(valid, origins, names)
    calls: dict[str, Call] = {}
    for name in names:
        rng = Random(f"{args.seed}:{name}")
        calls.update((str(call), call) for call in valid[name][:10])
        calls.update((str(call), call) for call in (vary(rng.choice(valid[name]), rng) for _ in range(args.calls)))
    real, ours = oracle.answers(list(calls.values())), verdict.ask(args.fxi, list(calls))
    rows = [(call, a, b, verdict.verdict(call, a, b)) for call, a, b in zip(calls, ours, real, strict=True)]

    differences = defaultdict(list)
    for call, a, b, kind in rows:
        if kind not in (verdict.AGREES, verdict.SKIPPED, verdict.KNOWN) and re.search(args.kinds, kind):
            differences[call.partition("(")[0], kind].append(f"{call}\n    fxi: {a}\n    real: {b}")
    for (_, kind), examples in differences.items():
        for example in sorted(examples, key=len)[: args.show]:
            print(f"{kind} ({len(examples)}): {example}")
    ran = {call.partition("(")[0] for call, *answers in rows if verdict.confirms(*answers)} | graphs.ONLY_IN_GRAPHS
    if unconfirmed := [name for name in names if name not in ran]:
        print(f"no valid call agreed for {len(unconfirmed)} overloads: {' '.join(unconfirmed)}")
    totals = Counter(kind for *_, kind in rows)
    print(f"{len(names)} overloads, {len(rows)} calls: " + ", ".join(f"{n} {kind}" for kind, n in totals.most_common()))
    if args.record:
        record(ROOT / "tests" / "conformance.txt", rows, origins)
    return int(bool(unconfirmed) or any(totals[kind] for kind in WRONG))


if __name__ == "__main__":
    sys.exit(main())
