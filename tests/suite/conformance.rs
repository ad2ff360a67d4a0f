//! The rules against answers that real PyTorch gave, which `tools/differential` recorded.

use fxi::{Code, Severity, Value};

use crate::support::{graph, result_of};

pub fn recorded() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../conformance.txt").lines().skip(1).map(|line| line.rsplit_once(" -> ").unwrap())
}

/// Reads a result such as `(f32[2][1]cpu, None)`, through fxi's own annotations.
fn values(mut text: &str) -> Vec<Value> {
    let mut values = Vec::new();
    while let Some(end) = ["cpu", "None", "Sym("].iter().filter_map(|mark| Some(text.find(mark)? + mark.len())).min() {
        let end = if text[..end].ends_with("Sym(") { end + text[end..].find(')').unwrap() + 1 } else { end };
        let item = text[..end].trim_start_matches([' ', '(', ',', ')']);
        let graph = graph(&format!("class GraphModule:\n  def forward(self, x: \"{item}\"):\n    return x"));
        values.push(if item == "None" {
            Value::None
        } else {
            graph.nodes().next().unwrap().1.annotation().unwrap().claim().clone()
        });
        text = &text[end..];
    }
    values
}

fn flattened(value: &Value) -> Vec<Value> {
    match value {
        Value::Tuple(items) => items.iter().flat_map(flattened).collect(),
        other => vec![other.clone()],
    }
}

/// Strides that cannot matter are not compared.
fn agrees(ours: &Value, real: &Value) -> bool {
    let (Some(ours), Some(real)) = (ours.as_tensor(), real.as_tensor()) else { return ours == real };
    let matters = |axis: &usize| real.shape()[*axis].as_int() != Some(1) && real.numel().as_int() != Some(0);
    (ours.dtype(), ours.shape(), ours.device()) == (real.dtype(), real.shape(), real.device())
        && (0..real.rank())
            .filter(matters)
            .all(|axis| ours.strides().map(|s| s[axis]) == real.strides().map(|s| s[axis]))
}

#[test]
fn every_recorded_call_gets_pytorchs_answer() {
    let passes = |call, expected| match result_of(call) {
        Err(code) => expected == "error" && code.severity() == Severity::Error && code != Code::SyntaxError,
        Ok(value) => {
            let (ours, real) = (flattened(&value), values(expected));
            expected != "error" && ours.len() == real.len() && ours.iter().zip(&real).all(|(a, b)| agrees(a, b))
        }
    };
    let failures: Vec<_> =
        recorded().filter(|&(call, expected)| !passes(call, expected)).map(|case| (case, result_of(case.0))).collect();
    assert!(recorded().count() > 900);
    assert!(failures.is_empty(), "{} failures, the first: {:?}", failures.len(), failures[0]);
}
