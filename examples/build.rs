//! Builds a two-layer network with a symbolic batch size, and prints it as a `full_graph` file.
//!
//!     cargo run --example build | fxi check -

use fxi::{DType, Diagnostic, GraphBuilder, NodeId, call};

fn linear(
    g: &mut GraphBuilder,
    x: NodeId,
    name: &str,
    [before, after]: [i64; 2],
) -> Result<NodeId, Diagnostic> {
    let weight = g.input(
        &format!("{name}_weight"),
        &format!("bf16[{after}, {before}][{before}, 1]cpu"),
    )?;
    let bias = g.input(&format!("{name}_bias"), &format!("bf16[{after}][1]cpu"))?;
    let transposed = call!(g, aten.permute.default(weight, [1, 0]))?;
    call!(g, aten.addmm.default(bias, x, transposed))
}

fn main() -> Result<(), Diagnostic> {
    let mut g = GraphBuilder::new();
    let x = g.input("x", "bf16[s0, 64][64, 1]cpu")?;
    let hidden = linear(&mut g, x, "up", [64, 256])?;
    let hidden = call!(g, aten.relu.default(hidden))?;
    eprintln!("the hidden layer is {}", g.value(hidden));

    // A call that PyTorch would reject is refused, and leaves the graph as it was.
    if let Err(mistake) = call!(g, aten.add.Tensor(hidden, x)) {
        eprintln!("no residual connection here: {}", mistake.message());
    }

    let logits = linear(&mut g, hidden, "down", [256, 10])?;
    let mean = call!(g, aten.mean.dim(logits, [0], dtype = DType::F32))?;
    g.output([logits, mean])?;
    print!("{}", g.finish()?);
    Ok(())
}
