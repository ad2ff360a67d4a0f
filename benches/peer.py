"""The peer: runs each graph file that standard input names under PyTorch's FakeTensorMode, and prints its cost.

Unlike fxi, this executes the files, so give it only graphs that you trust.
"""

import json
import math
import re
import resource
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
import torch._inductor.inductor_prims
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._dtype_abbrs import dtype_abbrs

DTYPES = {name: dtype for dtype, name in dtype_abbrs.items()}
# Every symbol gets one plain value, which spares the peer its much slower symbolic path.
SYMBOLS: dict[str, Any] = defaultdict(lambda: 32, Max=max, Min=min)


def fake(annotation: str) -> Any:
    if annotation.startswith("Sym("):
        return eval(annotation[3:], {}, SYMBOLS)
    dtype, shape, strides, device = re.split(r"\]\[|\[|\]", annotation)
    sizes = [eval(f"[{text}]", {}, SYMBOLS) for text in (shape, strides)]
    return torch.empty_strided(sizes[0], sizes[1], dtype=DTYPES[dtype], device=device)


def run(path: Path) -> None:
    text = path.read_text()
    scope: dict[str, Any] = {"torch": torch, "device": torch.device, "inf": math.inf, "nan": math.nan}
    exec(compile(text, path, "exec"), scope)
    module = scope["GraphModule"]()
    with FakeTensorMode(), torch.no_grad():
        for annotation, name in re.findall(r'"([^"]*)" = self\.(\w+)', text):
            setattr(module, name, fake(annotation))
        module.forward(*map(fake, module.forward.__annotations__.values()))


def main() -> None:
    torch.set_num_threads(1)
    for line in sys.stdin:
        start, seconds = time.process_time(), None
        try:
            run(Path(line.rstrip("\n")))
            seconds = time.process_time() - start
        except Exception as error:
            print(f"{line.strip()}: {error!r:.200}", file=sys.stderr)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps({"seconds": seconds, "peak_kib": peak}), flush=True)


if __name__ == "__main__":
    main()
