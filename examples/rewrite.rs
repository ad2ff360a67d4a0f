//! A small pass: turns `reciprocal(sqrt(x))` into `rsqrt(x)`, and prints the graph again.
//!
//!     cargo run --example rewrite corpus/models/tiny/infer/convnet/full_graph_000.py

use std::error::Error;

use fxi::{Graph, GraphBuilder, NodeId, Source, call};

/// The first operand of `node`, if it is a call of `overload`.
fn operand_of(graph: &Graph, node: NodeId, overload: &str) -> Option<NodeId> {
    let node = &graph[node];
    node.args()
        .first()?
        .as_node()
        .filter(|_| node.target().overload() == Some(overload))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: rewrite GRAPH")?;
    let graph = fxi::parse(&Source::read(path)?)
        .graphs
        .pop()
        .ok_or("the file holds no graph")?;
    let matches: Vec<[NodeId; 2]> = graph
        .nodes()
        .filter_map(|(reciprocal, _)| {
            let sqrt = operand_of(&graph, reciprocal, "aten.reciprocal.default")?;
            operand_of(&graph, sqrt, "aten.sqrt.default").and(Some([reciprocal, sqrt]))
        })
        .collect();

    let mut g = GraphBuilder::edit(graph);
    for &[reciprocal, sqrt] in &matches {
        let x = g.graph()[sqrt].operands()[0];
        g.insert_before(reciprocal)?;
        let rsqrt = call!(g, aten.rsqrt.default(x))?;
        g.replace_uses(reciprocal, rsqrt)?;
        g.erase(reciprocal)?;
        if g.users(sqrt).is_empty() {
            g.erase(sqrt)?;
        }
    }
    eprintln!("rewrote {} places", matches.len());
    print!("{}", g.finish()?);
    Ok(())
}
