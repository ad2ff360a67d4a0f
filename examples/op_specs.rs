//! Writes a workload with a case of one's own: `cargo run --example op_specs -- DIR`.

use fxi::spec::{Case, Catalog, Platform, Values, Workload};
use fxi::{GraphBuilder, call};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Every row of the index is the same, so each write collides.
    let mut g = GraphBuilder::new();
    let table = g.input("table", "f32[1000, 64]")?;
    let rows = g.input("rows", "i64[256]")?;
    let updates = g.input("updates", "f32[256, 64]")?;
    call!(g, aten.index_add.default(table, 0, rows, updates))?;

    let mut catalog = Catalog::new(Platform::Cpu);
    catalog.add(Case::with_values(
        g.graph(),
        [("rows", Values::Constant(7.0))],
    )?);

    let mut cases = Vec::new();
    for overload in [
        "aten.index_add.default",
        "aten.index_add_.default",
        "aten.index_add.out",
        "aten.mm.default",
    ] {
        cases.extend(catalog.cases(overload)?);
    }
    cases.iter().for_each(|case| println!("{case}"));
    if let Some(folder) = std::env::args_os().nth(1) {
        Workload::new(cases).write(folder)?;
    }
    Ok(())
}
