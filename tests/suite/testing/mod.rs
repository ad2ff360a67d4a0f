//! The helpers for tests: normalising, counting, comparing and reducing.

mod counts;
#[cfg(feature = "eval")]
mod equiv;
mod loss;
mod normalize;
#[cfg(feature = "eval")]
mod proofs;
mod reduce;
#[cfg(feature = "eval")]
mod reduce_pair;
#[cfg(feature = "eval")]
mod same;
#[cfg(feature = "eval")]
mod sharded;
mod variants;
#[cfg(feature = "eval")]
mod verdicts;
#[cfg(feature = "eval")]
mod verify;

use crate::scratch::Scratch;

const BEFORE: &str = "corpus/compare/before.py";
const AFTER: &str = "corpus/compare/after.py";

/// The text of a graph. `;` parts its lines, and `aten.` is short for `torch.ops.aten.`.
fn text(inputs: &str, body: &str) -> String {
    let lines: String = body
        .split(';')
        .map(|line| format!("    {}\n", line.trim()))
        .collect();
    format!(
        "def forward(self, {inputs}):\n{}",
        lines.replace("aten.", "torch.ops.aten.")
    )
}

fn graph(inputs: &str, body: &str) -> fxi::Graph {
    crate::support::graph(&text(inputs, body))
}

fn path(scratch: &Scratch, name: &str) -> String {
    scratch.path(name).to_str().unwrap().into()
}

/// Writes a file, and gives its path.
fn file(scratch: &Scratch, name: &str, contents: impl AsRef<[u8]>) -> String {
    scratch.write(name, contents);
    path(scratch, name)
}
