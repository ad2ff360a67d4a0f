"""What needs PyTorch. These are skipped without it."""

import inspect
import json
import subprocess
from pathlib import Path
from typing import Any

import pytest

import fxi

torch = pytest.importorskip("torch")


def network() -> Any:
    return torch.nn.Sequential(torch.nn.Linear(8, 6), torch.nn.ReLU(), torch.nn.Linear(6, 2))


def report(command: str, path: Path) -> Any:
    return json.loads(subprocess.check_output([fxi.find_command(), command, path, "--format", "json"]))["files"]


def test_a_program_is_checked_as_it_stands_after_a_faulty_pass() -> None:
    program = torch.export.export(network(), (torch.ones(4, 8),)).run_decompositions()
    fxi.assert_valid(program, strict=True)
    assert fxi.infer(program)["relu"] == "f32[4, 6][6, 1]cpu"
    (relu,) = program.graph.find_nodes(op="call_function", target=torch.ops.aten.relu.default)
    relu.target = torch.ops.aten.isnan.default
    assert [error.node for error in fxi.check(program.graph_module).errors] == ["relu"]


def test_a_training_step_is_captured_with_its_modules(tmp_path: Path) -> None:
    (tmp_path / "full_graph_000.py").write_text("kept")
    model, x = network(), torch.ones(8, 4).t()
    with fxi.capture(tmp_path) as captured:
        result = torch.compile(model, backend=captured.backend)(x)
        result.sum().backward()
    assert torch.allclose(result, model(x))
    assert [(saved.path.name, saved.stamp) for saved in captured.graphs] == [
        (f"full_graph_00{n}.py", "ok") for n in (1, 2)
    ]
    assert (tmp_path / "full_graph_000.py").read_text() == "kept"
    assert len(list(tmp_path.iterdir())) == 5
    assert "f32[4, 8][1, 4]cpu" in fxi.infer(captured.graphs[0].path).values()
    assert [file["graphs"][0]["flops"] for file in report("cost", tmp_path)] == [480, 576]
    prints_modules = "additional_meta" in inspect.signature(torch.fx.GraphModule.print_readable).parameters
    assert all(("'Linear')}" in saved.path.read_text()) == prints_modules for saved in captured.graphs)


def test_inductor_is_captured_with_subgraphs_constants_and_symbols(tmp_path: Path) -> None:
    def step(x: Any) -> Any:
        chosen = torch.cond(x.sum() > 0, lambda x: x @ x.t(), lambda x: x @ x.t() + 1, (x,))
        return chosen[:2, :2].flatten()[:3] * torch.tensor([1.0, 2.0, 4.0]), x.nonzero()

    x = torch.ones(5, 3)
    torch._dynamo.mark_dynamic(x, 0)
    with fxi.capture(tmp_path) as captured, torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        torch.compile(step, fullgraph=True)(x)
    (saved,) = captured.graphs
    sidecar = json.loads(saved.path.with_suffix(".meta.json").read_text())
    assert (saved.stamp, sidecar["roundtrip"], len(sidecar["tensor_attrs"])) == ("ok", "ok", 1)
    assert [symbol.get("hint") for symbol in sidecar["symbols"].values()] == [5, None]
    assert any(name.startswith("true_graph_0.") for name in fxi.infer(saved.path))


def test_a_sidecar_without_a_graph_is_kept_and_settings_that_pytorch_lacks_are_left_out(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "full_graph_000.meta.json").write_text("kept")
    module = torch.fx.experimental.proxy_tensor.make_fx(lambda x: x.neg())(torch.ones(3))
    settings = pytest.importorskip("torch._functorch.config")._config
    monkeypatch.delitem(settings, "force_non_lazy_backward_lowering", raising=False)
    with fxi.capture(tmp_path) as captured:
        assert captured.save(module).path.name == "full_graph_001.py"
    assert (tmp_path / "full_graph_000.meta.json").read_text() == "kept"


def test_a_faulty_graph_is_kept_stamped_and_warned_of(tmp_path: Path) -> None:
    module = torch.fx.experimental.proxy_tensor.make_fx(lambda x: x.neg())(torch.ones(3))
    list(module.graph.nodes)[1].meta["val"] = torch.ones(4)
    with pytest.warns(fxi.CaptureWarning, match="failed: .*annotated"), fxi.capture(tmp_path) as captured:
        saved = captured.save(module)
    assert saved.path.exists()
    with pytest.warns(fxi.CaptureWarning, match="no graph was captured"), fxi.capture(tmp_path):
        pass


def test_a_pass_is_held_to_the_real_weights() -> None:
    from torch.nn.utils.fusion import fuse_linear_bn_eval

    model, x = torch.nn.Sequential(torch.nn.Linear(8, 6), torch.nn.BatchNorm1d(6)), torch.randn(4, 8)
    model(x)
    before = torch.export.export(model.eval(), (x,))
    fxi.assert_equivalent(before, before.run_decompositions())

    fused = torch.nn.Sequential(fuse_linear_bn_eval(*model))
    fxi.assert_equivalent(before, torch.export.export(fused, (x,)), ignore=["non-finite"])
    fused[0].bias.data += 0.01
    with pytest.raises(AssertionError, match="Differs"):
        fxi.assert_equivalent(before, torch.export.export(fused, (x,)))


def test_a_traced_module_takes_its_types_from_examples() -> None:
    before, after = (torch.fx.symbolic_trace(function) for function in (lambda x: x * 2, lambda x: x + 2))
    with pytest.raises(AssertionError, match="Differs"):
        fxi.assert_equivalent(before, after, example_inputs=[torch.ones(3)])


@pytest.mark.parametrize("uses_inductor", [False, True])
def test_a_graph_runs_again_on_its_saved_constants_and_inputs(tmp_path: Path, uses_inductor: bool) -> None:
    def step(x: Any) -> Any:
        return x.mul_(torch.tensor([1.0, 2.0, 4.0] * 4)).sum()

    x = torch.arange(24.0).reshape(12, 2).t()
    torch._dynamo.mark_dynamic(x, 0)
    with fxi.capture(tmp_path, inputs=True) as captured:
        expected = torch.compile(step, backend="inductor" if uses_inductor else captured.backend)(x)
    path = captured.graphs[0].path
    command: list[str | Path] = [fxi.find_command(), "run", path, "--inputs", path.with_suffix(".inputs.safetensors")]
    assert f" {int(expected)}" in subprocess.check_output(command, text=True)


def test_each_compilation_is_verified_and_only_a_wrong_one_is_kept(tmp_path: Path, capfd: Any) -> None:
    def step(x: Any) -> Any:
        return (x * torch.tensor([1.0, 2.0, 4.0] * 4)).sin()

    def miscompile(graph: Any) -> None:
        for node in graph.find_nodes(op="call_function", target=torch.ops.aten.sin.default):
            node.target = torch.ops.aten.cos.default

    with pytest.warns(fxi.CaptureWarning, match="failed"), fxi.capture(tmp_path, verify=True) as captured:
        torch.compile(step)(torch.ones(12))
        assert [(each.verdict, each.log) for each in captured.verifications] == [("passed", None)]
        with torch._inductor.config.patch(post_grad_custom_post_pass=miscompile):
            torch.compile(step)(torch.ones(2, 12))
    wrong = captured.verifications[1]
    assert (wrong.verdict, list(tmp_path.glob("*.log"))) == ("failed", [wrong.log])
    assert "cos" in wrong.report
    assert "TRACED GRAPH" not in capfd.readouterr().err
