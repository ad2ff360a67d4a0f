//! Costs are known of ATen calls, so a Dynamo-level graph is costed as the calls that it stands for.

use std::ops::Range;

use crate::analysis::{Cost, Site};
use crate::config::Config;
use crate::infer::{Inference, infer_with};
use crate::ir::Graph;

/// A graph at the level of ATen. The nodes of the original keep their ids in it.
pub(crate) struct Aten<'a> {
    original: (&'a Graph, &'a Inference),
    lowered: Option<(Inference, Graph)>,
}

impl<'a> Aten<'a> {
    pub(crate) fn new(graph: &'a Graph, inference: &'a Inference, config: &Config) -> Self {
        let lowered = inference.lowered(graph).map(|lowered| (infer_with(&lowered, config), lowered));
        Aten { original: (graph, inference), lowered }
    }

    pub(crate) fn typed(&self) -> (&Graph, &Inference) {
        self.lowered.as_ref().map_or(self.original, |(inference, graph)| (graph, inference))
    }

    /// The steps that a node of the original stands for: its own, and those that were put before it.
    pub(crate) fn steps(&self, cost: &Cost<'_>, site: Site<'_>) -> Range<usize> {
        let inserted = |id| self.typed().0.previous(id).filter(|id| id.index() >= site.graph.id_bound());
        let all = std::iter::successors(Some(site.id), |&id| inserted(id)).map(|id| cost.steps_of(id));
        all.filter(|steps| !steps.is_empty()).reduce(|later, earlier| earlier.start..later.end).unwrap_or(0..0)
    }
}
