//! Tests a small pass, which turns `x ** 2` into `x * x`, under several settings.
//!
//!     cargo run --example test_pass

use std::error::Error;

use fxi::testing::{Expected, Setting, Variants, count};
use fxi::{DType, Diagnostic, Graph, GraphBuilder, MemoryFormat, call};

fn model(setting: Setting) -> Result<Graph, Diagnostic> {
    let mut g = GraphBuilder::new();
    let x = g.input("x", &setting.tensor(&[2, 3, 4, 4]))?;
    let square = call!(g, aten.pow.Tensor_Scalar(x, 2))?;
    let mean = call!(g, aten.mean.dim(square, [1]))?;
    g.output([mean])?;
    g.finish()
}

fn multiply_out(graph: &Graph) -> Result<Graph, Diagnostic> {
    let mut g = GraphBuilder::edit(graph.clone());
    for (id, node) in graph
        .nodes()
        .filter(|(_, node)| node.target().overload() == Some("aten.pow.Tensor_Scalar"))
    {
        if node.args()[1].as_int() == Some(2) {
            let x = g.graph()[id].operands()[0];
            g.insert_before(id)?;
            let product = call!(g, aten.mul.Tensor(x, x))?;
            g.replace_uses(id, product)?;
            g.erase(id)?;
        }
    }
    g.finish()
}

fn leaves_no_power(setting: Setting) -> Result<(), Box<dyn Error>> {
    let expected = Expected::new().ops(2).calls_of("aten.pow.Tensor_Scalar", 0);
    assert_eq!(
        expected.check(&count([&multiply_out(&model(setting)?)?])),
        []
    );
    Ok(())
}

#[cfg(feature = "eval")]
fn keeps_values(setting: Setting) -> Result<(), Box<dyn Error>> {
    let before = model(setting)?;
    let found = fxi::testing::equiv(&before, &multiply_out(&before)?)?;
    assert!(found.holds(), "{found}");
    Ok(())
}

fn main() {
    let variants = Variants::new([
        ("plain", Setting::new()),
        ("dynamic", Setting::new().symbolic(true)),
        (
            "half_nhwc",
            Setting::new()
                .dtype(DType::F16)
                .layout(MemoryFormat::ChannelsLast),
        ),
    ])
    .test("leaves_no_power", leaves_no_power);
    #[cfg(feature = "eval")]
    let variants = variants.test("keeps_values", keeps_values);
    variants.assert();
    println!("{} cases passed", variants.cases().len());
}
