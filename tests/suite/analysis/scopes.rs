//! Which module a call belongs to.

use fxi::analysis::{Scope, cost};
use serde_json::json;

use super::{MATRICES, assert_fails, graph_text, run_with};
use crate::support::{fxi, graph, read};

fn scopes_of(inputs: &str, body: &str) -> Vec<String> {
    let graph = graph(&graph_text(inputs, body));
    let inference = fxi::infer(&graph);
    let shown = |scope: &Scope| {
        format!(
            "{}{}",
            scope.path(),
            if scope.is_derived() { "?" } else { "" }
        )
    };
    cost(&graph, &inference)
        .steps()
        .iter()
        .map(|step| shown(&step.scope))
        .collect()
}

#[test]
fn a_scope_comes_from_the_module_stack_or_the_annotation() {
    let body = r#"
        # nn_module_stack: {'1': ("L['self'].layers", <class 'A'>), '2': ("L['self']._modules['layers'][0].mlp", <class 'B'>)} # File: m.py:1 in forward, code: a
        a = aten.neg.default(x)
        # nn_module_stack: {'L__self__': ('', 'Net'), 'L__self__head': ('head', 'Linear')} # Annotation: {'module_fqn': 'other'} File: m.py:2 in forward, code: b
        b = aten.neg.default(x)
        # Annotation: {'module_fqn': 'layers.1'} File: m.py:3 in forward, code: c
        c = aten.neg.default(x)
        # File: m.py:4 in forward, code: print("'module_fqn': 'no'")
        d = aten.neg.default(x)
        return (d,)"#;
    assert_eq!(
        scopes_of(MATRICES, body),
        ["layers.0.mlp", "head", "layers.1", ""]
    );
}

#[test]
fn without_those_a_scope_is_derived_from_a_parameter_or_a_function() {
    let body = "first = aten.neg.default(x)\nweight = L_self_modules_layers_modules_0_modules_fc_parameters_weight_
        # File: m.py:9 in project, code: y\nt = aten.t.default(weight)\nmm = aten.mm.default(x, t)\nrelu = aten.relu.default(mm)\nreturn (relu,)";
    let inputs = r#"x: "f32[4, 8]", L_self_modules_layers_modules_0_modules_fc_parameters_weight_: "f32[6, 8]""#;
    assert_eq!(
        scopes_of(inputs, body),
        ["", "layers.0.fc?", "layers.0.fc?", "project?"]
    );
}

#[test]
fn a_scope_includes_those_within_it_and_the_dearest_comes_first() {
    let report = &fxi(&[
        "cost",
        "corpus/distributed/tp/forward_rank0.py",
        "--format",
        "json",
    ])
    .json()["files"][0]["graphs"][0];
    let flops = |name: &str| {
        report["scopes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|scope| scope["scope"] == name)
            .unwrap()["flops"]
            .as_i64()
            .unwrap()
    };
    assert_eq!(
        (flops("mlp.up"), flops("mlp")),
        (2 * 4096 * 2048 * 4096, 4 * 4096 * 2048 * 4096)
    );
    assert_eq!(report["flops"], flops("mlp") + flops("attention"));
    assert_eq!(
        json!([
            report["scopes"][0]["scope"],
            report["operators"][0]["operator"]
        ]),
        json!(["mlp", "aten.mm.default"])
    );
}

#[test]
fn an_exported_program_has_the_scopes_of_its_signature_and_keeps_to_its_ranges() {
    let report = fxi(&["cost", "corpus/dialects/export_mlp.txt", "--format", "json"]).json();
    let scopes = report["files"][0]["graphs"][0]["scopes"]
        .as_array()
        .unwrap();
    assert_eq!(
        scopes.iter().find(|scope| scope["scope"] == "up").unwrap()["flops"],
        2 * 12 * 16 * 32
    );

    let text = read("corpus/dialects/export_attention_dynamic.txt");
    let symbol = text
        .split_once("Range constraints: {")
        .unwrap()
        .1
        .split(':')
        .next()
        .unwrap();
    assert_fails(
        &run_with(
            &[("g.txt", &text)],
            &format!("cost g.txt --bind {symbol}=99999999"),
        ),
        1,
        "was exported for",
    );
}
