//! Running graphs: the evaluator, its inputs, and the commands `run` and `inputs`.

mod answers;
mod bad_input;
mod claims;
mod commands;
mod device;
mod dynamo;
mod inputs;
mod laws;
mod layers;
mod non_finite;
mod plausible;
mod semantics;
mod signed_views;
mod wild;

use fxi::eval::{Error, Generator, NamedData, Outcome, Runner};

use crate::support::graph;

const MODELS: &str = "corpus/models/tiny";

/// A graph of these parameters and lines, in which `aten.` and `prims.` stand for their full names.
fn text(parameters: &str, lines: &[&str]) -> String {
    let body = lines
        .join("\n    ")
        .replace("aten.", "torch.ops.aten.")
        .replace("prims.", "torch.ops.prims.");
    format!("def forward(self, {parameters}):\n    {body}\n")
}

fn run(text: &str, given: NamedData) -> Result<Outcome, Error> {
    let graph = graph(text);
    Runner::new().run(&graph, &Generator::new().given(given).inputs(&graph)?)
}

fn numbers(outcome: &Outcome) -> Vec<Vec<f64>> {
    outcome
        .outputs()
        .iter()
        .filter_map(|data| data.to_tensor())
        .map(|tensor| tensor.to_f64())
        .collect()
}

/// The results of lines that start from `x`, which is `[0, 1, 2, 3, 4, 5]`.
#[track_caller]
fn on_six(lines: &[&str]) -> Vec<Vec<f64>> {
    numbers(&run(&text("x: 'f32[6]'", lines), six()).unwrap())
}

fn six() -> NamedData {
    NamedData::from_iter([(
        "x",
        fxi::eval::Tensor::from_i64(fxi::DType::F32, &[6], &[0, 1, 2, 3, 4, 5]),
    )])
}

#[track_caller]
fn assert_close(ours: &[f64], theirs: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), theirs.len());
    let scale = theirs
        .iter()
        .fold(1f64, |largest, value| largest.max(value.abs()));
    for (index, (a, b)) in ours.iter().zip(theirs).enumerate() {
        assert!(
            (a - b).abs() <= tolerance * scale || (a.is_nan() && b.is_nan()),
            "element {index} is {a}, not {b}"
        );
    }
}
