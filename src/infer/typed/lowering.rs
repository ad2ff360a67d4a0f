//! The analyses know ATen calls, so a graph of PyTorch's Python API is lowered first.

use crate::config::Config;
use crate::infer::{Inference, infer_with};
use crate::ir::Graph;

/// A graph in ATen calls, which is the very graph if it has no others.
pub(crate) struct Lowered<'a> {
    original: (&'a Graph, &'a Inference),
    own: Option<(Graph, Inference)>,
}

impl<'a> Lowered<'a> {
    pub(crate) fn new(graph: &'a Graph, inference: &'a Inference, config: &Config) -> Lowered<'a> {
        let own = inference.lowered(graph).map(|mut lowered| {
            place_steps(graph, &mut lowered);
            let values = infer_with(&lowered, config);
            (lowered, values)
        });
        Lowered {
            original: (graph, inference),
            own,
        }
    }

    pub(crate) fn get(&self) -> (&Graph, &Inference) {
        self.own
            .as_ref()
            .map_or(self.original, |(graph, inference)| (graph, inference))
    }
}

/// The steps that lead up to a call have no text, so they take that call's place.
fn place_steps(original: &Graph, lowered: &mut Graph) {
    for (id, node) in original.nodes() {
        let steps: Vec<_> =
            std::iter::successors(lowered.previous(id), |&step| lowered.previous(step))
                .take_while(|&step| !original.contains(step))
                .collect();
        steps
            .into_iter()
            .for_each(|step| lowered.node_mut(step).name_span = node.name_span);
    }
    original
        .subgraphs()
        .zip(lowered.subgraphs.values_mut())
        .for_each(|(original, lowered)| place_steps(original, lowered));
}
