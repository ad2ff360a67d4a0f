//! Gives ExecuTorch's spellings of operators the names of the overloads that they wrap.

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::ir::{Graph, Name, NodeId, Target};

/// Code has flattened names, and `print(graph)` and people write dotted ones.
const MODULES: [&str; 8] = [
    "executorch_exir_dialects_edge__ops_",
    "executorch_exir_dialects_backend__ops_",
    "executorch.exir.dialects.edge._ops.",
    "executorch.exir.dialects.backend._ops.",
    "executorch.exir.dialects._ops.ops.edge.",
    "executorch.exir.dialects._ops.ops.backend.",
    "exir_ops.edge.",
    "exir_ops.backend.",
];

/// No operator's name is longer. Each pair of underscores in it is tried.
const LONGEST_NAME: usize = 128;

/// A call whose operator is not known keeps its name, and is counted as unverified.
pub(super) fn resolve(graph: &mut Graph, config: &Config) {
    let mut known: FxHashMap<&str, Option<Name>> = FxHashMap::default();
    let resolved = graph.nodes().filter_map(|(id, node)| {
        let Target::Function(name) = &node.target else {
            return None;
        };
        let name = Some(name).filter(|name| name.starts_with("ex"))?;
        let spelt = MODULES
            .iter()
            .find_map(|module| name.strip_prefix(module))?;
        let full_name = || overload(spelt, config).map(|name| format!("torch.ops.{name}").into());
        Some((id, known.entry(spelt).or_insert_with(full_name).clone()?))
    });
    for (id, name) in resolved.collect::<Vec<(NodeId, Name)>>() {
        graph.node_mut(id).target = Target::Function(name.into());
    }
    graph
        .subgraphs
        .values_mut()
        .for_each(|subgraph| resolve(subgraph, config));
}

/// In `aten_sum_dim_IntList`, only the table can tell which two underscores were dots.
fn overload(spelt: &str, config: &Config) -> Option<String> {
    let exists = |name: &String| config.operator(name).is_some();
    if spelt.contains('.') || spelt.len() > LONGEST_NAME {
        return Some(spelt.into()).filter(exists);
    }
    let underscores = || spelt.match_indices('_').map(|(at, _)| at);
    let pairs = underscores().flat_map(|first| {
        underscores()
            .filter(move |&last| last > first)
            .map(move |last| (first, last))
    });
    pairs
        .map(|(first, last)| {
            format!(
                "{}.{}.{}",
                &spelt[..first],
                &spelt[first + 1..last],
                &spelt[last + 1..]
            )
        })
        .find(exists)
}
