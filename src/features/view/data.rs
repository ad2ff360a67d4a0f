//! What the page shows. `page/types.d.ts` describes the same objects for its scripts.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fold::{Fold, Member, Nodes};
use super::{Placed, View};
use crate::base::wording::{clip, commas};
use crate::engines::binding::{Symbols, bind, symbols_in};
use crate::engines::cost::{Cost, cost};
use crate::infer::typed::Typed;
use crate::infer::typed::lowering::Lowered;
use crate::infer::{Site, Status};
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::ir::{Graph, OrderedMap, Target};
use crate::output::human::traced_from;
use crate::output::nodes::{element_bytes, line_of, operation};
use crate::output::summary::summary;

const LONGEST_TEXT: usize = 1000;

#[derive(Serialize)]
pub(super) struct PageData {
    path: String,
    summary: String,
    graphs: Vec<GraphData>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    severity: String,
    code: &'static str,
    message: String,
    help: String,
    line: usize,
    graph: Option<usize>,
    node: Option<usize>,
}

#[derive(Serialize)]
struct GraphData {
    title: String,
    flops: String,
    peak: String,
    estimated: bool,
    note: String,
    fold: Fold,
    folds: OrderedMap<Fold, Vec<Member>>,
    origins: Vec<String>,
    regions: Vec<String>,
    memory: Option<Memory>,
    nodes: Vec<NodeData>,
}

#[derive(Default, Serialize)]
struct NodeData {
    name: String,
    kind: &'static str,
    operator: String,
    call: String,
    r#type: String,
    line: usize,
    operands: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flops: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subgraph: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trusted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<usize>,
    #[serde(skip_serializing_if = "String::is_empty")]
    scope: String,
}

#[derive(Serialize)]
struct Memory {
    calls: Vec<usize>,
    bytes: Vec<i64>,
    storages: Vec<Storage>,
}

#[derive(Serialize)]
struct Storage {
    maker: usize,
    bytes: Option<i64>,
    first: usize,
    last: usize,
}

pub(super) fn page(view: &View<'_>) -> PageData {
    let shared = view.shared_graphs();
    let graphs = shared.nodes();
    let numbers: FxHashMap<*const Graph, usize> = (0..)
        .zip(&graphs)
        .map(|(number, nodes)| (std::ptr::from_ref(nodes.typed.graph), number))
        .collect();
    let top_level: FxHashMap<*const Graph, usize> = (1..)
        .zip(&shared.copies)
        .map(|(number, (graph, _))| (std::ptr::from_ref(graph), number))
        .collect();
    let drawn = |nodes: &Nodes<'_>| {
        let Typed { graph, inference } = nodes.typed;
        let title = match top_level.get(&std::ptr::from_ref(graph)) {
            Some(number) => format!(
                "#{number} {}",
                view.redaction.text(graph.stage().unwrap_or(graph.name()))
            ),
            None => format!("↳ {}", graph.name()),
        };
        Drawing {
            view,
            nodes,
            numbers: &numbers,
            aten: Lowered::new(graph, inference, view.config),
        }
        .graph(title)
    };
    let finding = |(finding, at): Placed<'_>| Finding {
        severity: finding.severity().to_string(),
        code: finding.code().name(),
        message: view.redaction.text(finding.message()),
        help: view.redaction.text(finding.help()),
        line: line_of(view.file, finding.span()),
        graph: at.map(|(graph, _)| graph),
        node: at.map(|(_, node)| node),
    };
    PageData {
        path: view.shared_path(),
        summary: summary(1, 0, view.file.checked.counts()),
        graphs: graphs.iter().map(drawn).collect(),
        findings: shared.findings(&graphs).into_iter().map(finding).collect(),
    }
}

struct Drawing<'a> {
    view: &'a View<'a>,
    nodes: &'a Nodes<'a>,
    numbers: &'a FxHashMap<*const Graph, usize>,
    aten: Lowered<'a>,
}

impl Drawing<'_> {
    fn graph(&self, title: String) -> GraphData {
        let (graph, inference) = self.aten.get();
        let (nodes, own) = (self.nodes, symbols_in(graph, inference));
        let sized = |&name: &&str| Some((name.to_owned(), *self.view.symbols.get(name)?));
        let symbols: Symbols = own.iter().filter_map(sized).collect();
        let values = symbols.iter().map(|(name, &value)| (&**name, value));
        let bound = (!symbols.is_empty()).then(|| bind(graph, inference, values, self.view.config));
        let fault = bound.as_ref().and_then(|bound| bound.diagnostics().next());
        let cost = match bound.as_ref().filter(|_| fault.is_none()) {
            Some(bound) => cost(bound.graph(), bound.inference()),
            None => cost(graph, inference),
        };
        let sizes = commas(
            symbols
                .iter()
                .map(|(name, value)| format!("{name} = {value}")),
        )
        .to_string();
        let memory = self.memory(&cost);
        let note = match fault {
            Some(fault) => format!(
                "The graph rejects {sizes}: {}. Give other sizes with --bind.",
                fault.message()
            ),
            None if memory.is_none() && own.len() > symbols.len() => {
                "Memory depends on data. Give the sizes with --bind.".into()
            }
            None if memory.is_none() => {
                "Too little is known of the sizes to draw the memory.".into()
            }
            None if symbols.is_empty() => String::new(),
            None => format!("at {sizes}"),
        };

        let (regions, mut origins, mut owners) = (
            nodes.regions(),
            OrderedMap::<String, ()>::default(),
            FxHashMap::default(),
        );
        let node = |(place, &site): (usize, &Site<'_>)| {
            let owner = site
                .value()
                .as_tensor()
                .and_then(TensorType::storage)
                .map(|id| *owners.entry(id).or_insert(place));
            NodeData {
                origin: site
                    .node()
                    .origin()
                    .map(|origin| origins.insert_full(traced_from(&origin), ()).0),
                owner: owner.filter(|&owner| owner != place),
                region: regions[place],
                ..self.node(place, site, &cost)
            }
        };
        GraphData {
            title,
            flops: units::flops(cost.flops()),
            peak: units::bytes(cost.peak().bytes),
            estimated: cost.is_estimate(),
            note,
            fold: self.view.fold.unwrap_or_else(|| nodes.best_fold()),
            folds: Fold::ALL
                .into_iter()
                .map(|fold| (fold, nodes.fold(fold)))
                .collect(),
            nodes: nodes.sites.iter().enumerate().map(node).collect(),
            origins: origins.into_keys().collect(),
            regions: nodes.region_labels(),
            memory,
        }
    }

    fn node(&self, place: usize, site: Site<'_>, cost: &Cost<'_>) -> NodeData {
        let (node, value, status) = (site.node(), site.value(), site.inference.status(site.id));
        let flops: Dim = cost.steps()[self.aten.steps(cost, site)]
            .iter()
            .filter_map(|step| step.flops)
            .sum();
        NodeData {
            name: clip(node.name(), LONGEST_TEXT).into(),
            kind: self.kind(place, site, flops),
            operator: clip(&node.target.to_string(), LONGEST_TEXT).into(),
            call: operation(site, LONGEST_TEXT),
            r#type: if value.is_known() {
                clip(&value.to_string(), LONGEST_TEXT).into()
            } else {
                String::new()
            },
            line: line_of(self.view.file, node.span()),
            operands: self.nodes.operands[place].clone(),
            size: element_bytes(value).map(units::bytes),
            flops: flops.as_int().filter(|&flops| flops > 0),
            subgraph: site
                .graph
                .subgraph_of(node)
                .and_then(|inner| self.numbers.get(&(inner as *const _)).copied()),
            trusted: status.is_unverified() || status == Status::Rejected,
            scope: clip(self.nodes.scopes.of(site.id).path(), 200).into(),
            ..NodeData::default()
        }
    }

    /// What a node is coloured by.
    fn kind(&self, place: usize, site: Site<'_>, flops: Dim) -> &'static str {
        let storage = |site: Site<'_>| site.value().as_tensor().and_then(TensorType::storage);
        let operand = self.nodes.operands[place]
            .first()
            .map(|&operand| self.nodes.sites[operand]);
        match &site.node().target {
            Target::Output => "end",
            Target::GetItem | Target::Alias => "view",
            target if target.is_input() || matches!(target, Target::Attribute(_)) => "end",
            _ if !flops.is(0) => "product",
            _ if site
                .operator
                .is_some_and(|operator| operator.has_tag("reduction")) =>
            {
                "reduction"
            }
            _ if !site.writes()
                && storage(site).is_some()
                && storage(site) == operand.and_then(storage) =>
            {
                "view"
            }
            _ => "other",
        }
    }

    /// `None` unless there is a call, and a number for every size.
    fn memory(&self, cost: &Cost<'_>) -> Option<Memory> {
        let levels: Vec<i64> = cost
            .timeline()
            .into_iter()
            .map(Dim::as_int)
            .collect::<Option<_>>()?;
        // A subgraph's steps count as the call that runs them.
        let (mut calls, mut bytes, mut call_of_step) =
            (Vec::new(), Vec::new(), vec![0; levels.len()]);
        for (place, &site) in self.nodes.sites.iter().enumerate() {
            let steps = self.aten.steps(cost, site);
            if let Some(&most) = levels[steps.clone()].iter().max() {
                call_of_step[steps].fill(calls.len());
                calls.push(place);
                bytes.push(most);
            }
        }
        let graph = cost.steps().last().map(|step| step.site.graph);
        let storages = cost
            .storages()
            .iter()
            .filter(|block| !block.live.is_empty() && !block.bytes.is(0))
            .map(|block| {
                let (first, last) = (
                    call_of_step[block.live.start],
                    call_of_step[block.live.end - 1],
                );
                let is_own = graph.is_some_and(|graph| std::ptr::eq(graph, block.maker.graph));
                let is_drawn =
                    is_own && block.maker.id.index() < self.nodes.sites[0].graph.id_bound();
                let maker = if is_drawn {
                    self.nodes.place(block.maker.id)
                } else {
                    calls[first]
                };
                Storage {
                    maker,
                    bytes: block.bytes.as_int(),
                    first,
                    last,
                }
            });
        let storages = (!calls.is_empty()).then(|| storages.collect())?;
        Some(Memory {
            calls,
            bytes,
            storages,
        })
    }
}
