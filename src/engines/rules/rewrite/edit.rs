//! Changes one graph, after everything has been decided on its types.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Splice;
use crate::engines::rules::sketch::name_for;
use crate::infer::typed::site::results;
use crate::infer::{Site, Status, Typed};
use crate::ir::meta::Value;
use crate::ir::names::Names;
use crate::ir::{Annotation, Graph, Node, NodeId, Target};

#[derive(Default)]
pub(super) struct Edit {
    splices: Vec<Splice>,
    /// Each node whose readers are to read another.
    pub(super) merged: FxHashMap<NodeId, NodeId>,
    /// The nodes that go if nothing reads them.
    pub(super) removable: FxHashSet<NodeId>,
    /// The replaced nodes whose readers get another type.
    retyped: FxHashSet<NodeId>,
    /// The nodes whose annotation is all that is known of them.
    trusted: FxHashSet<NodeId>,
}

/// In the order of [`Typed::with_subgraphs`].
pub(super) fn each_graph(graph: &mut Graph, visit: &mut dyn FnMut(&mut Graph)) {
    visit(graph);
    graph
        .subgraphs
        .values_mut()
        .for_each(|subgraph| each_graph(subgraph, visit));
}

/// Whether a call is there for its result alone. An assertion has none.
pub(super) fn is_pure(site: Site<'_>) -> bool {
    let has_result =
        matches!(site.value(), Value::Tensor(_) | Value::Tuple(_)) || site.value().is_scalar();
    site.node().target.is_call() && has_result && site.effects().is_none()
}

impl Edit {
    /// What only the replaced nodes read goes with them.
    pub(super) fn of_splices(typed: Typed<'_>, splices: Vec<Splice>) -> Edit {
        let ids = |keeps: fn(&Site<'_>) -> bool| {
            typed.sites().filter(keeps).map(|site| site.id).collect()
        };
        let mut retyped = FxHashSet::default();
        for splice in &splices {
            for own in &splice.replaced {
                let given = Annotation::of(splice.instance.inference.value(own.new))
                    .map(|given| given.source);
                let differs = |id: &&NodeId| {
                    Annotation::of(typed.inference.value(**id)).map(|old| old.source) != given
                };
                retyped.extend(own.old.iter().filter(differs));
            }
        }
        Edit {
            splices,
            merged: FxHashMap::default(),
            removable: ids(|&site| site.users().len() > 0 && is_pure(site)),
            retyped,
            trusted: ids(|site| site.inference.status(site.id) != Status::Inferred),
        }
    }

    /// Gives the nodes whose annotations it has dropped.
    pub(super) fn apply(mut self, graph: &mut Graph) -> Vec<NodeId> {
        let mut names = Names::default();
        graph
            .nodes()
            .for_each(|(_, node)| names.reserve(node.name.clone()));
        let returned = FxHashSet::from_iter(results(graph).iter().filter_map(|arg| arg.as_node()));
        for splice in std::mem::take(&mut self.splices) {
            self.insert(graph, &splice, &mut names, &returned);
        }
        let (ids, mut stale) = (Vec::from_iter(graph.nodes().map(|(id, _)| id)), Vec::new());
        for &id in &ids {
            let (node, mut is_stale) = (graph.node_mut(id), false);
            node.map_operands(|operand| {
                let chain =
                    std::iter::successors(Some(operand), |own| self.merged.get(own).copied());
                chain
                    .inspect(|own| is_stale |= self.retyped.contains(own))
                    .last()
                    .unwrap_or(operand)
            });
            if is_stale && !self.trusted.contains(&id) {
                self.retyped.insert(id);
                stale.extend(node.annotation.take().map(|_| id));
            }
        }
        graph.erase_unneeded(&|id| !self.removable.contains(&id));
        stale.retain(|&id| graph.contains(id));
        stale
    }

    /// A backward graph takes what its forward returns by name, so such a node keeps its name.
    fn insert(
        &mut self,
        graph: &mut Graph,
        splice: &Splice,
        names: &mut Names,
        returned: &FxHashSet<NodeId>,
    ) {
        let (instance, root) = (&splice.instance, graph[splice.root].clone());
        let mut ids = FxHashMap::from_iter(
            instance
                .graph
                .inputs()
                .into_iter()
                .zip(instance.operands.iter().copied()),
        );
        for (id, node) in instance.calls() {
            let replaced = splice
                .replaced
                .iter()
                .filter(|own| own.new == id)
                .flat_map(|own| &own.old);
            let kept = replaced
                .into_iter()
                .find(|old| returned.contains(old))
                .map(|&old| graph[old].name.clone());
            let annotation = Annotation::of(instance.inference.value(id))
                .filter(|_| node.target != Target::Alias);
            let mut node = Node {
                name: kept.unwrap_or_else(|| names.unique(name_for(&node.target))),
                annotation: annotation.map(Arc::new),
                comment: root.comment.clone(),
                name_span: root.name_span,
                ..node.clone()
            };
            node.map_operands(|operand| ids[&operand]);
            ids.insert(id, graph.insert(node, Some(splice.root)));
        }
        splice
            .region
            .overtaken
            .iter()
            .for_each(|&id| graph.move_before(id, splice.root));
        for own in &splice.replaced {
            self.merged
                .extend(own.old.iter().map(|&old| (old, ids[&own.new])));
        }
        for &id in splice
            .region
            .nodes
            .iter()
            .chain(splice.replaced.iter().flat_map(|own| &own.old))
        {
            if graph.contains(id) {
                graph.erase(id);
            }
        }
    }
}
