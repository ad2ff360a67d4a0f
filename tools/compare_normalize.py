"""Compare `fxi normalize` with PyTorch's own functions, byte for byte.

    python tools/compare_normalize.py [--fxi PATH] [FOLDER]

It compares the files of FOLDER (corpus/dialects) and seeded random texts that are full of odd white space, with and
without `--drop-empty-lines`. The exit status is 1 if anything differs.
"""

import argparse
import random
import subprocess
import sys
from pathlib import Path

from torch._dynamo.testing import empty_line_normalizer, normalize_gm

ROOT = Path(__file__).resolve().parent.parent
PIECES = [*"\n\n\n\n   ##a\t\r\x0b\x0c\x1c\x1f\x85\xa0\u200b\u2028\u3000\udcff", "\r\n", "é", "x = 1"]


def random_texts(count: int) -> dict[str, str]:
    generator = random.Random(0)
    texts = ("".join(generator.choices(PIECES, k=generator.randrange(40))) for _ in range(count))
    return {repr(text): text for text in texts}


def agrees(fxi: Path, text: str) -> bool:
    def run(*flags: str) -> str:
        given = text.encode(errors="surrogateescape")
        done = subprocess.run([fxi, "normalize", *flags], input=given, capture_output=True, check=True)
        return done.stdout.decode(errors="surrogateescape")

    normal = normalize_gm(text)
    return run() == normal and run("--drop-empty-lines") == empty_line_normalizer(normal)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "corpus" / "dialects")
    parser.add_argument("--fxi", type=Path, default=ROOT / "target" / "release" / "fxi")
    arguments = parser.parse_args()
    paths = sorted(path for path in arguments.folder.rglob("*") if path.is_file())
    files = {str(path): path.read_bytes().decode(errors="surrogateescape") for path in paths}
    failed = not files
    for kind, texts in [("files", files), ("random texts", random_texts(300))]:
        differing = [name for name, text in texts.items() if not agrees(arguments.fxi, text)]
        for name in differing:
            print(f"differs: {name}")
        print(f"{len(texts) - len(differing)} of {len(texts)} {kind} agree")
        failed = failed or bool(differing)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
