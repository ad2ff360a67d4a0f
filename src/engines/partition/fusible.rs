//! Which nodes Inductor can fuse.

use rustc_hash::FxHashMap;

use crate::ir::{Arg, Graph, Node, Target};
use crate::ops::Operator;

/// Inductor writes a longer concatenation with a kernel for each input.
const LONGEST_FUSED_CAT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fusibility {
    Barrier,
    /// Only rearranges metadata. Such nodes join a region, but do not make one.
    Transparent,
    Compute,
}

/// The list is the corpus format's, and so leaves out some views, such as `squeeze.dims`.
pub(crate) fn is_transparent(target: &Target) -> bool {
    const VIEWS: [&str; 12] = [
        "aten.view.default",
        "aten.reshape.default",
        "aten.permute.default",
        "aten.slice.Tensor",
        "aten.unsqueeze.default",
        "aten.squeeze.default",
        "aten.squeeze.dim",
        "aten.expand.default",
        "aten.t.default",
        "aten.transpose.int",
        "aten.select.int",
        "aten.as_strided.default",
    ];
    *target == Target::GetItem || target.overload().is_some_and(|name| VIEWS.contains(&name))
}

/// By node id.
pub(super) fn classify(graph: &Graph) -> Vec<Fusibility> {
    let of_target = |target: &Target| match target.overload().and_then(Operator::find) {
        _ if is_transparent(target) => Fusibility::Transparent,
        Some(operator) if operator.has_tag("fusible") => Fusibility::Compute,
        _ => Fusibility::Barrier,
    };
    let mut known = FxHashMap::default();
    let mut classes = vec![Fusibility::Barrier; graph.id_bound()];
    for (id, node) in graph.nodes().filter(|(_, node)| !is_long_cat(node)) {
        classes[id.index()] = *known
            .entry(&node.target)
            .or_insert_with(|| of_target(&node.target));
    }
    classes
}

fn is_long_cat(node: &Node) -> bool {
    let inputs = node
        .args
        .first()
        .or(node.keyword("tensors"))
        .and_then(Arg::items);
    inputs.is_some_and(|inputs| inputs.len() > LONGEST_FUSED_CAT)
        && node.target.overload() == Some("aten.cat.default")
}
