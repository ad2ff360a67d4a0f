"""The functions that need no PyTorch."""

import subprocess
import sys
from pathlib import Path

import pytest

import fxi

BROKEN = Path(__file__).parents[2] / "corpus" / "broken" / "missing_transpose.py"
GRAPH = """def forward(self, x: "f32[4, 6][6, 1]cpu"):  # é
    t = torch.ops.aten.t.default(x)
    own = torch.ops.mylib.kernel.default(t)
    return (own,)
"""


def test_a_path_and_its_text_give_the_same_finding() -> None:
    graphs: list[fxi.Graph] = [BROKEN, str(BROKEN), BROKEN.parent, BROKEN.read_text()]
    for graph in graphs:
        report = fxi.check(graph)
        assert not report
        assert [(error.code, error.line, error.node) for error in report.errors] == [("shape-mismatch", 5, "mm")]


def test_what_is_not_inferred_is_none_and_is_counted() -> None:
    assert fxi.infer(GRAPH) == {"x": "f32[4, 6][6, 1]cpu", "t": "f32[6, 4][1, 6]cpu", "own": None}
    report = fxi.check(GRAPH)
    assert (bool(report), report.nodes, report.unverified) == (True, 4, 1)


def test_the_assertion_shows_the_line_at_fault() -> None:
    fxi.assert_valid(GRAPH)
    with pytest.raises(AssertionError, match="no rule for `mylib"):
        fxi.assert_valid(GRAPH, strict=True)
    with pytest.raises(AssertionError, match=r"(?s)cannot multiply.*torch\.ops\.aten\.mm\.default.*1 error"):
        fxi.assert_valid(BROKEN)


def test_a_configuration_is_followed(tmp_path: Path) -> None:
    config = tmp_path / "-fxi.toml"
    config.write_text('ignore = ["shape-mismatch"]')
    assert fxi.check(BROKEN, config=config)
    config.write_text("ignore = [")
    with pytest.raises(fxi.FxiError, match=r"fxi\.toml:1:"):
        fxi.check(BROKEN, config=config)


def test_what_holds_no_graph_never_passes(tmp_path: Path) -> None:
    cases: list[tuple[fxi.Graph, str]] = [
        ("import os\n", "ordinary Python"),
        ("--help", "cannot read"),
        (tmp_path, "no file"),
    ]
    for graph, reason in cases:
        with pytest.raises(fxi.FxiError, match=reason):
            fxi.assert_valid(graph)
    with pytest.raises(fxi.FxiError, match="holds 2"):
        fxi.infer(GRAPH + GRAPH)
    with pytest.raises(TypeError, match="not int"):
        fxi.check(3)  # type: ignore[arg-type]


def test_the_module_runs_as_the_command_and_leaves_pytorch_alone() -> None:
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "fxi", "check", BROKEN], capture_output=True)
    assert (done.returncode, b"torch" in done.stderr) == (1, False)


def test_only_graphs_that_are_shown_to_be_equivalent_pass() -> None:
    def graph(call: str) -> str:
        return f'def forward(self, x: "f32[4]"):\n    y = torch.ops.{call}\n    return (y,)\n'

    doubled = graph("aten.add.Tensor(x, x)")
    fxi.assert_equivalent(doubled, graph("aten.mul.Tensor(x, 2)"))
    with pytest.raises(AssertionError, match=r"after\.py:2: y(.|\n)*A gives all 2\.0 and B gives all 3\.0"):
        fxi.assert_equivalent(doubled, graph("aten.mul.Tensor(x, 3)"))
    with pytest.raises(AssertionError, match="Unknown: "):
        fxi.assert_equivalent(doubled, graph("mylib.kernel.default(x)"))
    with pytest.raises(fxi.FxiError, match="no FX graph"):
        fxi.assert_equivalent(doubled, "print(1)\n")

    copy, view = graph("aten.clone.default(x)"), graph("aten.alias.default(x)")
    fxi.assert_equivalent(copy, view, ignore=["aliasing"])
    with pytest.raises(AssertionError, match=r"edge \[aliasing\]"):
        fxi.assert_equivalent(copy, view)
