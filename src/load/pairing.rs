//! Finds the forward of each backward graph in a log, as the graphs go by.

use rustc_hash::FxHashMap;

use super::backward::{Names, Returned, takes_tangents};
use crate::base::diag::Diagnostic;
use crate::infer::Inference;
use crate::ir::Graph;
use crate::source::{Provenance, Source};

/// The most forwards that wait at once. Those of a run that never goes backward would pile up.
const WAITING: usize = 4096;

/// The graphs of one stage of one compilation, in one process.
#[derive(PartialEq, Eq, Hash)]
struct Series {
    process: (u64, Option<u64>),
    rank: Option<u32>,
    compile_id: Option<String>,
    /// `None` for the partitioner's pair, which has two stages.
    stage: Option<String>,
}

struct Forward {
    returned: Returned,
    aot_id: Option<u64>,
    line: usize,
}

#[derive(Default)]
pub(super) struct Pairing {
    /// `None` where it is not known which forward the next backward belongs to.
    waiting: FxHashMap<Series, Option<Forward>>,
}

impl Pairing {
    /// Takes the graphs in the order of the log. Gives the findings of a backward.
    pub(super) fn visit(
        &mut self,
        source: &Source,
        graph: &Graph,
        inference: &Inference,
    ) -> Vec<Diagnostic> {
        let Provenance {
            process,
            rank,
            compile_id,
            aot_id,
            ..
        } = &graph.printing.provenance;
        let (names, is_backward, stage) = match graph.stage() {
            Some(Provenance::FORWARD) => (Names::Binding, false, None),
            Some(Provenance::BACKWARD) => (Names::Binding, true, None),
            Some(stage) if stage.ends_with("post_grad_graph") => {
                (Names::Hints, takes_tangents(graph), Some(stage))
            }
            _ => return Vec::new(),
        };
        let series = Series {
            process: *process,
            rank: *rank,
            compile_id: compile_id.clone(),
            stage: stage.map(Into::into),
        };
        if is_backward {
            let Some(forward) = self.waiting.get_mut(&series).and_then(Option::take) else {
                return Vec::new();
            };
            self.waiting.remove(&series);
            let is_its_own = forward.aot_id == *aot_id
                && (names == Names::Binding || forward.returned.seems_to_serve(graph));
            let name = format!("the forward on line {}", forward.line);
            return if is_its_own {
                forward.returned.mismatches(graph, names, &name)
            } else {
                Vec::new()
            };
        }
        if self.waiting.len() >= WAITING {
            self.waiting.clear();
        }
        // The partitioner prints its two graphs together. Inductor compiles a backward when it is first needed, so
        // the backwards of a graph that DDP has split come in an order that the log does not tell.
        let is_ambiguous = names == Names::Hints && self.waiting.contains_key(&series);
        let forward = Returned::of(graph, inference)
            .filter(|_| !is_ambiguous)
            .map(|returned| Forward {
                returned,
                aot_id: *aot_id,
                line: source.position(graph.printing.extent.start).line,
            });
        self.waiting.insert(series, forward);
        Vec::new()
    }
}
