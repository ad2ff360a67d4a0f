//! One rank's collectives, in order. It is all that is kept of the rank's graphs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::engines::binding::{calls_of, predicate};
use crate::engines::cost::runs_triton_kernel;
use crate::engines::distributed::collective::Collective;
use crate::infer::higher_order::Calls;
use crate::infer::typed::site::spread;
use crate::infer::{Inference, Site};
use crate::ir::{Comment, Graph, Name, NodeId, OrderedMap, Target};
use crate::ops::Operator;
use crate::ops::facts::collectives::CollectiveKind;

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
    /// The calls that may communicate in ways that are not known, by what is said of them. Each has its file.
    pub(super) unjudged: OrderedMap<String, (usize, Diagnostic)>,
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
        self.end = graph
            .output()
            .filter(|_| !self.is_cut)
            .map(|output| (file, graph[output].span()));
    }

    /// Says that all of its graphs are in the file with this number.
    pub(crate) fn move_to(&mut self, file: usize) {
        self.events.iter_mut().for_each(|event| event.file = file);
        self.unjudged.values_mut().for_each(|(own, _)| *own = file);
        self.end = self.end.map(|(_, span)| (file, span));
    }

    pub(super) fn append(&mut self, next: &Schedule) {
        if !self.is_cut {
            self.early_reads.extend(
                next.early_reads
                    .iter()
                    .map(|(event, finding)| (self.events.len() + event, finding.clone())),
            );
            self.events.extend_from_slice(&next.events);
            for (message, first) in &next.unjudged {
                self.unjudged
                    .entry(message.clone())
                    .or_insert_with(|| first.clone());
            }
            (self.end, self.is_cut) = (next.end, next.is_cut);
        }
    }

    /// Whether what follows its events is not known.
    pub(super) fn is_partial(&self) -> bool {
        self.is_cut
    }

    pub(super) fn collectives(&self) -> impl Iterator<Item = &Collective> {
        self.events.iter().map(|event| &event.collective)
    }

    fn leave_unjudged(&mut self, file: usize, site: Site<'_>, why: &str, help: Option<&str>) {
        self.unjudged
            .entry(format!("`{}` {why}", site.callee()))
            .or_insert_with_key(|message| {
                let finding = Diagnostic::new(Code::UnjudgedCall, message.clone())
                    .label(site.node().span(), "not compared");
                (
                    file,
                    site.own(
                        help.into_iter()
                            .fold(finding, |finding, help| finding.with_help(help)),
                    ),
                )
            });
    }

    fn walk(&mut self, file: usize, graph: &Graph, inference: &Inference) {
        // For each name of a result, its event, which is in `pending` until it is waited for.
        let (mut results, mut pending) = (FxHashMap::default(), FxHashSet::default());
        for site in Site::all(graph, inference) {
            self.is_cut |= matches!(&site.node().target, Target::Broken(line) if line.contains("torch.ops.") && !line.contains("torch.ops.aten."));
            if self.is_cut {
                return;
            }
            if !pending.is_empty() {
                self.follow_results(site, &mut results, &mut pending);
            }
            if let Some(collective) = Collective::of(site) {
                let (node, event) = (site.node(), self.events.len());
                if site
                    .operator
                    .and_then(Operator::communication)
                    .is_some_and(|own| own.is_asynchronous)
                {
                    let writes = site.writes() || collective.kind == CollectiveKind::Receive;
                    let written = site.arg("out").or(site.at(0)).filter(|_| writes);
                    let names = written
                        .into_iter()
                        .flat_map(spread)
                        .filter_map(|arg| arg.as_node())
                        .chain([site.id]);
                    results.extend(names.map(|id| (id, event)));
                    pending.insert(event);
                }
                if collective
                    .transfers
                    .iter()
                    .any(|transfer| transfer.peer.is_none() || transfer.tag.is_none())
                {
                    let help = "the sends and receives on its group have not been paired";
                    self.leave_unjudged(
                        file,
                        site,
                        "does not say which peer and tag it is for",
                        Some(help),
                    );
                }
                let (name, comment) = (node.name.clone(), node.comment.clone());
                self.events.push(Event {
                    collective,
                    node: name,
                    comment,
                    file,
                    span: node.target_span,
                });
            } else if !self.enter(file, site) && may_communicate(site) {
                self.leave_unjudged(
                    file,
                    site,
                    "may communicate with other ranks, and fxi cannot tell how",
                    None,
                );
            }
        }
    }

    fn walk_nested(&mut self, file: usize, graph: &Graph, inference: &Inference) {
        self.nested_nodes += graph.len();
        self.is_cut |= self.nested_nodes > limits::NESTED_NODES;
        self.walk(file, graph, inference);
    }

    /// Walks the subgraphs that a call runs. Gives whether it is such a call, and the dump prints them.
    fn enter(&mut self, file: usize, site: Site<'_>) -> bool {
        if let Target::Module(_) = site.node().target
            && let Some(graph) = site.graph.subgraph_of(site.node())
            && let Some(inference) = site.inference.subgraph(graph.name())
        {
            self.walk_nested(file, graph, inference);
            return true;
        }
        let is_printed = || {
            site.node()
                .args
                .iter()
                .any(|arg| site.subgraph(arg).is_some())
        };
        let Some(calls) = calls_of(site).filter(|_| is_printed()) else {
            return false;
        };
        let run = |schedule: &mut Schedule, index: usize| {
            let start = schedule.events.len();
            if let Some((graph, inference)) = site.at(index).and_then(|arg| site.subgraph(arg)) {
                schedule.walk_nested(file, graph, inference);
            }
            start
        };
        let (kept, is_certain) = match (calls, predicate(site, |size| size)) {
            (Calls::Operator { .. }, _) => return false,
            (Calls::Attention, _) => return true,
            (Calls::Once { body, .. }, _) => {
                run(self, body);
                return true;
            }
            (
                Calls::Branch {
                    branches: [yes, no],
                    ..
                },
                Some(truth),
            ) => {
                run(self, if truth { yes } else { no });
                return true;
            }
            (
                Calls::Branch {
                    branches: [yes, no],
                    ..
                },
                None,
            ) => {
                let (first, second) = (run(self, yes), run(self, no));
                let calls = |events: &[Event]| {
                    events
                        .iter()
                        .map(|event| event.collective.clone())
                        .collect::<Vec<_>>()
                };
                let agree = calls(&self.events[first..second]) == calls(&self.events[second..]);
                (if agree { second } else { first }, agree)
            }
            (Calls::While { body, .. } | Calls::EachSlice { body, .. }, _) => {
                let start = run(self, body);
                (start, start == self.events.len())
            }
        };
        self.events.truncate(kept);
        self.early_reads.retain(|(event, _)| *event < kept);
        if !is_certain {
            self.is_cut = true;
            let help = "all ranks must take the same branch, or go round equally often";
            self.leave_unjudged(
                file,
                site,
                "decides which collectives run, so those from here on were not compared",
                Some(help),
            );
        }
        true
    }

    fn follow_results(
        &mut self,
        site: Site<'_>,
        results: &mut FxHashMap<NodeId, usize>,
        pending: &mut FxHashSet<usize>,
    ) {
        let (node, storage) = (
            site.node(),
            site.value().as_tensor().and_then(|tensor| tensor.storage()),
        );
        node.for_each_leaf(|arg| {
            let Some(&event) = arg
                .as_node()
                .and_then(|id| results.get(&id))
                .filter(|event| pending.contains(*event))
            else {
                return;
            };
            let is_view = !site.writes()
                && storage.is_some()
                && site.value_of(arg).as_tensor().and_then(|own| own.storage()) == storage;
            if site.operator.is_some_and(Operator::waits_for_collective) {
                pending.remove(&event);
            } else if is_view
                || matches!(node.target, Target::GetItem | Target::Alias)
                || site.operator.is_some_and(Operator::hands_on_collective)
            {
                results.insert(site.id, event);
            } else if site.operator.is_some_and(|operator| !operator.asks_sizes())
                || matches!(node.target, Target::Operator(_))
            {
                let Event {
                    node: name, span, ..
                } = &self.events[event];
                let message = format!(
                    "`{}` reads the result of `{name}` before it is waited for",
                    node.name()
                );
                let finding =
                    Diagnostic::new(Code::UnwaitedResult, message).label(arg.span, "read here");
                self.early_reads.push((
                    event,
                    site.own(finding.label(*span, "this may still be running")),
                ));
                pending.remove(&event);
            }
        });
    }
}

/// A declared operator communicates only if its declaration says so. A broken line has a finding of its own.
fn may_communicate(site: Site<'_>) -> bool {
    match site.operator {
        Some(operator) => operator.communicates(),
        None => {
            site.node().target.is_call() && !runs_triton_kernel(site) && site.effects().acts_outside
        }
    }
}
