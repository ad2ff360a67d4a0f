"""Check PyTorch FX graphs, infer their types, and capture what `torch.compile` compiles.

Each function runs the `fxi` command. Only `capture` imports PyTorch.
"""

from ._capture import Capture, CaptureWarning, SavedGraph, Verification, capture
from ._checks import Diagnostic, Graph, Report, assert_valid, check, infer
from ._command import FxiError, find_command
from ._equivalence import assert_equivalent

__all__ = [
    "Capture",
    "CaptureWarning",
    "Diagnostic",
    "FxiError",
    "Graph",
    "Report",
    "SavedGraph",
    "Verification",
    "assert_equivalent",
    "assert_valid",
    "capture",
    "check",
    "find_command",
    "infer",
]
