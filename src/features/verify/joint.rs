//! Takes the forward out of a joint graph, for a step that has no backward on its other side.

use crate::infer::Typed;
use crate::ir::{Arg, ArgKind, Graph};

/// What computes the first `results` outputs, or has an effect before the backward begins. Nodes keep their ids.
pub(super) fn forward_of(joint: Typed<'_>, results: usize) -> Graph {
    let mut graph = joint.graph.clone();
    let Some(output) = graph.output() else {
        return graph;
    };
    let mut returned = Vec::<Arg>::new();
    graph[output].for_each_leaf(|leaf| returned.push(leaf.clone()));
    returned.truncate(results);
    graph.node_mut(output).args = [ArgKind::Tuple(returned.into()).into()].into();

    // The writes to inputs come last, after the backward.
    let (mut is_backward, mut is_kept, mut has_begun) = (
        vec![false; graph.id_bound()],
        vec![false; graph.id_bound()],
        false,
    );
    for site in joint.sites().filter(|site| site.id != output) {
        let (node, effects) = (site.node(), site.effects());
        let follows = node.is_tangent()
            || site
                .operands()
                .any(|operand| is_backward[operand.id.index()]);
        has_begun |= follows && node.target.is_call();
        is_backward[site.id.index()] = follows;
        is_kept[site.id.index()] = !follows
            && (node.target.is_input()
                || !effects.writes.is_empty()
                || (!has_begun && !effects.is_none()));
    }
    is_kept[output.index()] = true;
    graph.erase_unneeded(&|id| is_kept[id.index()]);
    graph
}
