//! Chooses values for integer inputs, so that a graph that indexes with them runs on made-up data.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::engines::partition::is_transparent;
use crate::infer::Inference;
use crate::ir::meta::Category;
use crate::ir::{Arg, Graph, Node, NodeId};

/// What the values of an integer tensor must be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Exactly(i64),
    /// Each position below this, once.
    Permutation(i64),
    Below(i64),
}

/// The `gen` option of each input or attribute that ends up as an index.
pub(crate) fn generators(graph: &Graph, inference: &Inference) -> FxHashMap<NodeId, Json> {
    let mut needs: FxHashMap<NodeId, Need> = FxHashMap::default();
    for (id, node) in graph.nodes().collect::<Vec<_>>().into_iter().rev() {
        // Arithmetic moves a value out of any range that fxi knows, and zeros are the best guess.
        let inherited = needs.get(&id).map(|&need| if keeps_values(node) { need } else { Need::Below(1) });
        let passed =
            inherited.into_iter().flat_map(|need| node.operands().into_iter().map(move |operand| (operand, need)));
        for (operand, need) in direct_needs(node, inference).unwrap_or_default().into_iter().chain(passed) {
            if inference.value(operand).as_tensor().is_some_and(|tensor| tensor.dtype.category() == Category::Integer) {
                needs.entry(operand).and_modify(|known| *known = need.min(*known)).or_insert(need);
            }
        }
    }
    let generator = |need| match need {
        Need::Exactly(value) => json!(["const", value]),
        Need::Permutation(length) => json!(["perm", length]),
        Need::Below(bound) => json!(["index", 0, bound]),
    };
    needs.into_iter().filter(|&(id, _)| !graph[id].target.is_call()).map(|(id, need)| (id, generator(need))).collect()
}

fn keeps_values(node: &Node) -> bool {
    const KEEPERS: [&str; 7] =
        ["clone", "convert_element_type", "where", "squeeze", "_unsafe_view", "cat", "constant_pad_nd"];
    is_transparent(&node.target) || KEEPERS.contains(&operator(node))
}

fn operator(node: &Node) -> &str {
    node.target.overload().and_then(|name| name.split('.').nth(1)).unwrap_or_default()
}

fn direct_needs(node: &Node, inference: &Inference) -> Option<Vec<(NodeId, Need)>> {
    let arg = |index: usize| node.args.get(index);
    let source = inference.value(arg(0)?.as_node()?).as_tensor()?;
    let below = |index: &Arg, dim: i64| {
        let size = source.shape.get(dim.checked_rem_euclid(source.rank() as i64)? as usize)?;
        // A symbolic size is at least 2.
        Some((index.as_node()?, Need::Below(size.as_int().unwrap_or(2).max(1))))
    };
    let each = |indices: &Arg| Some((0..).zip(indices.items()?).filter_map(|(dim, index)| below(index, dim)).collect());
    // In a stored pattern a list of sizes is an input.
    let integers = |list: &Arg| match list.as_node() {
        Some(id) => inference.value(id).dims().iter().map(|size| size.as_int()).collect::<Option<Vec<i64>>>(),
        None => list.items()?.iter().map(Arg::as_int).collect(),
    };
    match operator(node) {
        "embedding" => Some(vec![below(arg(1)?, 0)?]),
        "gather" | "scatter" | "scatter_add" | "scatter_reduce" | "index_add" | "index_select" | "index_copy" => {
            Some(vec![below(arg(2)?, arg(1)?.as_int()?)?])
        }
        // Filling a whole vector must leave no element as it was, because that may be uninitialised.
        "index_put"
            if let [index] = arg(1)?.items()?
                && inference.value(index.as_node()?).as_tensor()?.shape() == source.shape()
                && source.rank() == 1 =>
        {
            Some(vec![(
                index.as_node()?,
                source.shape[0].as_int().filter(|&length| length > 0).map_or(Need::Below(1), Need::Permutation),
            )])
        }
        "index" | "_unsafe_index" | "index_put" | "index_put_" | "_unsafe_index_put" => each(arg(1)?),
        "_unsafe_masked_index" | "_unsafe_masked_index_put_accumulate" => each(arg(2)?),
        // The one place in a window that is never padding is just past the padding.
        "_low_memory_max_pool_offsets_to_indices" => {
            let mut pairs = integers(arg(1)?)?.into_iter().zip(integers(arg(4)?)?);
            let offset = pairs.try_fold(0i64, |offset, (size, padding)| offset.checked_mul(size)?.checked_add(padding));
            Some(vec![(arg(0)?.as_node()?, Need::Exactly(offset?))])
        }
        _ => None,
    }
}

#[cfg(feature = "eval")]
impl super::Sidecar {
    /// The generators that a sidecar for this graph would name.
    pub(crate) fn index_generators(graph: &Graph, inference: &Inference) -> FxHashMap<NodeId, Json> {
        generators(graph, inference)
    }
}
