"""Write src/ops/earlier_schemas.tsv: the signatures of earlier PyTorch versions that schemas.tsv does not cover.

Give it the macOS wheel of each minor version from 2.0 on. Those are small, and are only read as archives:

    for version in 2.0 2.1 ... 2.13; do
        pip download "torch==$version.*" --no-deps --only-binary :all: --platform macosx_14_0_arm64 \\
            --python-version 3.11 --dest wheels
    done
    python tools/generate_earlier_schemas.py wheels/*.whl
"""

import ast
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import torch

FOLDER = Path(__file__).resolve().parent.parent / "src" / "ops"
NATIVE = "torchgen/packaged/ATen/native/native_functions.yaml"
# The modules that define operators in Python, with their namespaces.
DEFINERS = {
    "torch/_prims/__init__.py": "prims",
    "torch/_inductor/inductor_prims.py": "prims",
    "torch/_inductor/overrides.py": "prims",
    "torch/ao/quantization/fx/_decomposed.py": "quantized_decomposed",
    "torch/distributed/_functional_collectives.py": "c10d_functional",
    "torch/distributed/_composable/fsdp/_fsdp_collectives.py": "fsdp",
    "torch/distributed/_composable/fsdp/_fsdp_param.py": "fsdp",
    "torch/distributed/fsdp/_fully_shard/_fsdp_collectives.py": "fsdp",
    "torch/distributed/fsdp/_fully_shard/_fsdp_param.py": "fsdp",
    "torch/distributed/_symmetric_memory/__init__.py": "symm_mem",
}
# Others are defined in C++, so their signatures are strings in the library. A piece of each tells its namespace.
LIBRARY = "torch/lib/libtorch_cpu.dylib"
MARKS = {
    b"ProcessGroup process_group": "c10d",
    b"str group_name)": "_c10d_functional",
    b"(Tensor variable,": "inductor",
}
SIGNATURE = re.compile(r"[\w.]+\([A-Za-z_][^ ,]* \w.*\) -> (\(.*\)|\S+)")


def declared(wheel: zipfile.ZipFile) -> Iterator[str]:
    for line in re.findall(r"^- func: (.*)", wheel.read(NATIVE).decode(), re.MULTILINE):
        # Named tensors cannot be traced.
        if "Dimname" not in line:
            yield f"aten::{line}"
    for path in sorted(DEFINERS.keys() & set(wheel.namelist())):
        for node in ast.walk(ast.parse(wheel.read(path))):
            text = " ".join(str(node.value).split()) if isinstance(node, ast.Constant) else ""
            if SIGNATURE.fullmatch(text):
                yield f"{DEFINERS[path]}::{text}"
    library = wheel.read(LIBRARY)
    for mark, namespace in MARKS.items():
        for found in re.finditer(re.escape(mark) + rb"[^\0]*", library):
            text = library[library.rfind(b"\0", 0, found.start()) + 1 : found.end()].decode()
            if SIGNATURE.fullmatch(text):
                yield f"{namespace}::{text}"


def covers(later: torch.FunctionSchema, earlier: torch.FunctionSchema) -> bool:
    """Whether each call of `earlier` is one of `later`, with results of the same kinds."""

    def kinds(schema: torch.FunctionSchema) -> list[str]:
        return [str(result.type) for result in schema.returns]

    def takes(ours: torch.Argument, theirs: torch.Argument) -> bool:
        widens = theirs.type.isSubtypeOf(ours.type) or (str(theirs.type), str(ours.type).removeprefix("Optional[")) in (
            ("int", "float"),
            ("Optional[int]", "number]"),
            ("int", "number"),
            ("float", "number"),
        )
        return widens and ours.has_default_value() >= theirs.has_default_value()

    def split(schema: torch.FunctionSchema) -> tuple[list[torch.Argument], dict[str, torch.Argument]]:
        return [p for p in schema.arguments if not p.kwarg_only], {p.name: p for p in schema.arguments}

    (placed, named), (placed_before, named_before) = split(later), split(earlier)
    pairs = [*zip(placed, placed_before, strict=False)]
    pairs += [(named[p.name], p) for p in named_before.values() if p.kwarg_only and p.name in named]
    supplied = {ours.name for ours, _ in pairs}
    return (
        kinds(later) == kinds(earlier)
        and len(pairs) == len(named_before)
        and all(takes(*pair) for pair in pairs)
        and all(p.name in supplied or p.has_default_value() for p in named.values())
    )


def name_of(schema: torch.FunctionSchema) -> str:
    return f"{schema.name.replace('::', '.')}.{schema.overload_name or 'default'}"


def main() -> None:
    found: list[tuple[str, str]] = []
    for path in map(Path, sys.argv[1:]):
        version = ".".join(path.name.split("-")[1].split(".")[:2])
        with zipfile.ZipFile(path) as wheel:
            found += [(version, text) for text in declared(wheel)]
    # Each text with the last version that has it, the latest first.
    last: dict[str, str] = {}
    for version, text in sorted(found, key=lambda entry: -int(entry[0].split(".")[1])):
        last.setdefault(text, version)
    current = dict(line.split("\t")[:2] for line in (FOLDER / "schemas.tsv").read_text().splitlines()[1:])
    kept: dict[str, list[torch.FunctionSchema]] = {}
    rows = []
    for text, version in last.items():
        schema = torch._C.parse_schema(text)
        name = name_of(schema)
        # The strings of the library include those of `_dtensor` and `symm_mem`, which also name their group.
        if name.startswith("_c10d_functional.") and name not in current:
            continue
        if name not in kept:
            kept[name] = [torch._C.parse_schema(f"any::name{current[name]}")] if name in current else []
        if not any(covers(later, schema) for later in kept[name]):
            kept[name].append(schema)
            rows.append((name, f"({str(schema).partition('(')[2]}", version))
    header = "# Generated by tools/generate_earlier_schemas.py. Columns: overload, signature, the last version with it."
    lines = ["\t".join(row) for row in sorted(rows, key=lambda row: row[0])]
    (FOLDER / "earlier_schemas.tsv").write_text("\n".join([header, *lines]) + "\n")
    print(f"{len(rows)} signatures")


if __name__ == "__main__":
    main()
