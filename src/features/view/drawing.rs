//! What the page shows of one graph: its nodes, their groups and their costs.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fold::Folds;
use super::memory::{Memory, memory};
use super::nodes::Nodes;
use super::{Subject, View};
use crate::base::wording::{clip, commas};
use crate::engines::binding::{Symbols, bind, symbols_in};
use crate::engines::cost::{Cost, cost};
use crate::infer::{Site, Status, Typed};
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;
use crate::ir::{OrderedMap, Target, units};
use crate::output::human::traced_from;
use crate::output::nodes::{element_bytes, line_of, operation};

const LONGEST_TEXT: usize = 1000;

#[derive(Serialize)]
pub(super) struct Drawing {
    flops: String,
    peak: String,
    estimated: bool,
    note: String,
    #[serde(flatten)]
    folds: Folds,
    origins: Vec<String>,
    regions: Vec<String>,
    memory: Option<Memory>,
    nodes: Vec<NodeData>,
}

#[derive(Default, Serialize)]
struct NodeData {
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<String>,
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
    formula: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    uncounted: bool,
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

pub(super) struct Drawer<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) subject: &'a Subject<'a>,
    pub(super) nodes: &'a Nodes<'a>,
}

impl Drawer<'_> {
    pub(super) fn draw(&self) -> Drawing {
        let (nodes, (graph, inference)) = (self.nodes, self.nodes.aten.get());
        let own = symbols_in(graph, inference);
        let sized = |&name: &&str| Some((name.to_owned(), *self.subject.symbols.get(name)?));
        let symbols: Symbols = own.iter().filter_map(sized).collect();
        let values = symbols.iter().map(|(name, &value)| (&**name, value));
        let bound =
            (!symbols.is_empty()).then(|| bind(graph, inference, values, self.subject.config));
        let fault = bound.as_ref().and_then(|bound| bound.diagnostics().next());
        let costed = match bound.as_ref().filter(|_| fault.is_none()) {
            Some(bound) => Typed::new(bound.graph(), bound.inference()),
            None => Typed::new(graph, inference),
        };
        let cost = cost(costed.graph, costed.inference);
        let sizes = commas(
            symbols
                .iter()
                .map(|(name, value)| format!("{name} = {value}")),
        )
        .to_string();
        let memory = memory(self.view, nodes, costed, &cost);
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
        let mut origins = OrderedMap::default();
        Drawing {
            flops: match cost.is_counted_in_full() || !cost.flops().is_known() {
                true => units::flops(cost.flops()),
                false => format!("at least {}", units::flops(cost.flops())),
            },
            peak: units::bytes(cost.peak().bytes),
            estimated: cost.is_estimate(),
            note,
            folds: nodes.folds(self.view.fold),
            nodes: self.all_nodes(&cost, &mut origins),
            origins: origins.into_keys().collect(),
            regions: nodes.region_labels(),
            memory,
        }
    }

    fn all_nodes(&self, cost: &Cost<'_>, origins: &mut OrderedMap<String, ()>) -> Vec<NodeData> {
        let nodes = self.nodes;
        let (regions, modules, mut owners) =
            (nodes.regions(), nodes.modules(), FxHashMap::default());
        let node = |(place, &site): (usize, &Site<'_>)| {
            let storage = site.value().as_tensor().and_then(TensorType::storage);
            let owner = storage.map(|id| *owners.entry(id).or_insert(place));
            NodeData {
                origin: site
                    .node()
                    .origin()
                    .map(|origin| origins.insert_full(traced_from(&origin), ()).0),
                owner: owner.filter(|&owner| owner != place),
                region: regions[place],
                scope: clip(modules[place], LONGEST_TEXT).into(),
                ..self.node(place, site, cost)
            }
        };
        let mut all = Vec::from_iter(nodes.sites.iter().enumerate().map(node));
        for site in nodes.typed.sites() {
            let place = nodes.place(site.id);
            if nodes.sites[place].id != site.id {
                let alias = clip(site.node().name(), LONGEST_TEXT);
                all[place].aliases.push(alias.into());
            }
        }
        all
    }

    fn node(&self, place: usize, site: Site<'_>, cost: &Cost<'_>) -> NodeData {
        let (node, value, status) = (site.node(), site.value(), site.inference.status(site.id));
        let steps = &cost.steps()[self.nodes.aten.steps(cost, site)];
        let flops: Dim = steps.iter().filter_map(|step| step.flops).sum();
        let subgraph = site.graph.subgraph_of(node);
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
            line: line_of(self.subject.file, node.span()),
            operands: self.nodes.operands[place].clone(),
            size: element_bytes(value).map(units::bytes),
            flops: flops.as_int().filter(|&flops| flops > 0),
            formula: flops.as_int().is_none().then(|| units::flops(flops)),
            uncounted: steps.iter().any(|step| step.flops.is_none()),
            subgraph: subgraph
                .and_then(|inner| self.view.number(site.typed().subgraph(inner.name())?)),
            trusted: status.is_unverified() || status == Status::Rejected,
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
            _ if self.nodes.is_given(place) => "end",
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
}
