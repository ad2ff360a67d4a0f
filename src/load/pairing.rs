//! Holds each backward graph of a log to its forward, as the graphs go by.

use rustc_hash::FxHashMap;

use super::backward::{Names, Returned};
use super::compilations::{Grouping, Sighting, Step};
use crate::base::diag::Diagnostic;
use crate::infer::Inference;
use crate::ir::Graph;
use crate::source::Source;

/// The most forwards whose results are kept at once. Those of a run that never goes backward would pile up.
const WAITING: usize = 4096;

struct Forward {
    returned: Returned,
    line: usize,
}

#[derive(Default)]
pub(super) struct Pairing {
    grouping: Grouping,
    /// By compilation and step.
    waiting: FxHashMap<(usize, Step), Forward>,
}

impl Pairing {
    /// Takes the graphs in the order of the log. Gives the findings of a backward.
    pub(super) fn visit(
        &mut self,
        source: &Source,
        graph: &Graph,
        inference: &Inference,
    ) -> Vec<Diagnostic> {
        let Some(sighting) = Sighting::of(source, graph) else {
            return Vec::new();
        };
        let placed = self.grouping.place(&sighting);
        let names = match &sighting.step {
            _ if placed.is_reprint => return Vec::new(),
            Step::Aot => Names::Binding,
            Step::PostGrad => Names::Hints,
            Step::Inductor(stage) if stage.ends_with("post_grad_graph") => Names::Hints,
            _ => return Vec::new(),
        };
        let key = (placed.group, sighting.step);
        if sighting.is_backward {
            let is_its_own = |forward: &Forward| {
                names == Names::Binding || forward.returned.seems_to_serve(graph)
            };
            let forward = self.waiting.remove(&key).filter(is_its_own);
            return forward.map_or_else(Vec::new, |Forward { returned, line }| {
                returned.mismatches(graph, names, &format!("the forward on line {line}"))
            });
        }
        if self.waiting.len() >= WAITING {
            self.waiting.clear();
        }
        if let Some(returned) = Returned::of(graph, inference) {
            let line = source.position(graph.printing.extent.start).line;
            self.waiting.insert(key, Forward { returned, line });
        }
        Vec::new()
    }
}
