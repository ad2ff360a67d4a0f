//! One rank's collectives, in order. It is all that is kept of the rank's graphs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::engines::cost::{Body, predicate};
use crate::engines::distributed::collective::Collective;
use crate::infer::typed::site::spread;
use crate::infer::{Inference, Site};
use crate::ir::{Comment, Graph, Name, NodeId, Target};

#[derive(Clone, Debug)]
pub(super) struct Event {
    pub(super) collective: Collective,
    pub(super) node: Name,
    pub(super) comment: Option<Arc<Comment>>,
    pub(super) file: usize,
    pub(super) span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    pub(super) events: Vec<Event>,
    /// The file and the place of the last `return`. `None` if data decides what follows the events.
    pub(super) end: Option<(usize, Span)>,
    /// Results that are read before they are waited for, each with its event.
    pub(super) early_reads: Vec<(usize, Diagnostic)>,
    is_cut: bool,
    nested_nodes: usize,
}

impl Schedule {
    /// Appends a graph of the file with this number.
    pub(crate) fn add(&mut self, file: usize, graph: &Graph, inference: &Inference) {
        // Any of the lines that someone has left out may be a collective.
        self.is_cut |= graph.printing.is_elided;
        self.walk(file, graph, inference);
        // Of a graph that is cut off, the rest is not known.
        self.is_cut |= graph.output().is_none();
        self.end = graph.output().filter(|_| !self.is_cut).map(|output| (file, graph[output].span()));
    }

    /// Says that all of its graphs are in the file with this number.
    pub(crate) fn move_to(&mut self, file: usize) {
        self.events.iter_mut().for_each(|event| event.file = file);
        self.end = self.end.map(|(_, span)| (file, span));
    }

    pub(super) fn append(&mut self, next: &Schedule) {
        if !self.is_cut {
            self.early_reads
                .extend(next.early_reads.iter().map(|(event, finding)| (self.events.len() + event, finding.clone())));
            self.events.extend_from_slice(&next.events);
            (self.end, self.is_cut) = (next.end, next.is_cut);
        }
    }

    /// Whether some collectives cannot be compared: their group has no name, or data decides whether they run.
    pub(super) fn is_partial(&self) -> bool {
        self.is_cut || self.events.iter().any(|event| event.collective.group.is_none())
    }

    fn walk(&mut self, file: usize, graph: &Graph, inference: &Inference) {
        // For each name of a result, its event, which is in `pending` until it is waited for.
        let (mut results, mut pending) = (FxHashMap::default(), FxHashSet::default());
        for site in Site::all(graph, inference) {
            self.is_cut |= matches!(&site.node().target, Target::Broken(line) if line.contains("_c10d_functional"));
            if self.is_cut {
                return;
            }
            if !pending.is_empty() {
                self.follow_results(site, &mut results, &mut pending);
            }
            if let Some(collective) = Collective::of(site) {
                let (node, event) = (site.node(), self.events.len());
                let written = site.arg("out").or(site.at(0)).filter(|_| site.writes() || collective.kind == "irecv");
                let names = written.into_iter().flat_map(spread).filter_map(|arg| arg.as_node()).chain([site.id]);
                results.extend(names.map(|id| (id, event)));
                pending.insert(event);
                let (name, comment) = (node.name.clone(), node.comment.clone());
                self.events.push(Event { collective, node: name, comment, file, span: node.target_span });
            } else if let Some(body) = Body::of(site) {
                self.enter(file, site, body);
            }
        }
    }

    fn enter(&mut self, file: usize, site: Site<'_>, body: Body) {
        let run = |schedule: &mut Schedule, index: usize| {
            let start = schedule.events.len();
            if let Some((graph, inference)) = site.at(index).and_then(|arg| site.subgraph(arg)) {
                schedule.nested_nodes += graph.len();
                schedule.is_cut |= schedule.nested_nodes > limits::NESTED_NODES;
                schedule.walk(file, graph, inference);
            }
            start
        };
        let (kept, is_certain) = match (body, predicate(site, |size| size)) {
            (Body::Once { body, .. }, _) => {
                run(self, body);
                return;
            }
            (Body::Branch, Some(truth)) => {
                run(self, if truth { 1 } else { 2 });
                return;
            }
            (Body::Branch, None) => {
                let (first, second) = (run(self, 1), run(self, 2));
                let calls = |events: &[Event]| events.iter().map(|event| event.collective.clone()).collect::<Vec<_>>();
                let agree = calls(&self.events[first..second]) == calls(&self.events[second..]);
                (if agree { second } else { first }, agree)
            }
            (Body::Loop { body, .. }, _) => {
                let start = run(self, body);
                (start, start == self.events.len())
            }
        };
        self.events.truncate(kept);
        self.early_reads.retain(|(event, _)| *event < kept);
        self.is_cut |= !is_certain;
    }

    fn follow_results(
        &mut self,
        site: Site<'_>,
        results: &mut FxHashMap<NodeId, usize>,
        pending: &mut FxHashSet<usize>,
    ) {
        let (node, storage) = (site.node(), site.value().as_tensor().and_then(|tensor| tensor.storage()));
        node.for_each_leaf(|arg| {
            let Some(&event) = arg.as_node().and_then(|id| results.get(&id)).filter(|event| pending.contains(*event))
            else {
                return;
            };
            let is_view = !site.writes()
                && storage.is_some()
                && site.value_of(arg).as_tensor().and_then(|own| own.storage()) == storage;
            if site.stem() == "wait_tensor" {
                pending.remove(&event);
            } else if is_view
                || matches!(node.target, Target::GetItem | Target::Alias)
                || site.stem() == "_wrap_tensor_autograd"
            {
                results.insert(site.id, event);
            } else if site.operator.is_some() && !site.stem().starts_with("sym_")
                || matches!(node.target, Target::Operator(_))
            {
                let Event { node: name, span, .. } = &self.events[event];
                let message = format!("`{}` reads the result of `{name}` before it is waited for", node.name());
                let finding = Diagnostic::new(Code::UnwaitedResult, message).label(arg.span, "read here");
                self.early_reads.push((event, site.own(finding.label(*span, "this may still be running"))));
                pending.remove(&event);
            }
        });
    }
}
