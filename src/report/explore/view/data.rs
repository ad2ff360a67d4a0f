//! What the page shows. `page/types.d.ts` describes the same objects for its scripts.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::View;
use super::fold::{Fold, Nodes};
use crate::analysis::binding::{Symbols, symbols_in};
use crate::analysis::lowering::Lowered;
use crate::analysis::{Cost, Site, bind, cost, units};
use crate::diag::Diagnostic;
use crate::diag::wording::{clip, commas};
use crate::fix::Places;
use crate::infer::{Inference, Status};
use crate::ir::{Graph, OrderedMap, Target};
use crate::meta::TensorType;
use crate::report::explore::{element_bytes, operation};
use crate::report::human::traced_from;
use crate::report::summary::summary;
use crate::sym::Dim;

const LONGEST_TEXT: usize = 1000;

pub(super) fn page(view: &View<'_>) -> Value {
    let (checked, graphs) = (view.file.checked, view.file.checked.every_graph());
    let numbers: FxHashMap<*const Graph, usize> =
        graphs.iter().enumerate().map(|(n, &(graph, _))| (graph as _, n)).collect();
    let nodes: Vec<Nodes> = graphs.iter().map(|&(graph, inference)| Nodes::new(graph, inference)).collect();
    let places = Places::new(checked);
    let finding = |finding: &Diagnostic| {
        let at = places.at(finding.span().range().start).map(|site| (numbers[&(site.graph as *const _)], site.id));
        json!({
            "severity": finding.severity().to_string(),
            "code": finding.code().name(),
            "message": finding.message(),
            "help": finding.help(),
            "line": view.file.positions(finding.span()).0.line,
            "graph": at.map(|(graph, _)| graph),
            "node": at.map(|(graph, id)| nodes[graph].place(id)),
        })
    };
    let top_level: FxHashMap<*const Graph, usize> =
        (1..).zip(checked.graphs()).map(|(n, (graph, _))| (graph as _, n)).collect();
    let drawn = |(&(graph, inference), nodes): (&(&Graph, &Inference), &Nodes<'_>)| {
        let title = match top_level.get(&(graph as *const _)) {
            Some(number) => format!("#{number} {}", graph.stage().unwrap_or(graph.name())),
            None => format!("↳ {}", graph.name()),
        };
        Drawing { view, nodes, numbers: &numbers, aten: Lowered::new(graph, inference, view.config) }.graph(title)
    };
    json!({
        "path": view.file.path,
        "summary": summary(1, 0, checked.counts()),
        "graphs": Value::from_iter(graphs.iter().zip(&nodes).map(drawn)),
        "findings": Value::from_iter(checked.diagnostics().iter().map(finding)),
    })
}

struct Drawing<'a> {
    view: &'a View<'a>,
    nodes: &'a Nodes<'a>,
    numbers: &'a FxHashMap<*const Graph, usize>,
    aten: Lowered<'a>,
}

impl Drawing<'_> {
    fn graph(&self, title: String) -> Value {
        let (graph, inference) = self.aten.get();
        let (nodes, own) = (self.nodes, symbols_in(graph, inference));
        let symbols: Symbols = self
            .view
            .symbols
            .iter()
            .filter(|(name, _)| own.contains(&***name))
            .map(|(name, &value)| (name.clone(), value))
            .collect();
        let values = symbols.iter().map(|(name, &value)| (&**name, value));
        let bound = (!symbols.is_empty()).then(|| bind(graph, inference, values, self.view.config));
        let fault = bound.as_ref().and_then(|bound| bound.diagnostics().next());
        let cost = match bound.as_ref().filter(|_| fault.is_none()) {
            Some(bound) => cost(bound.graph(), bound.inference()),
            None => cost(graph, inference),
        };
        let sizes = commas(symbols.iter().map(|(name, value)| format!("{name} = {value}"))).to_string();
        let memory = self.memory(&cost);
        let note = match fault {
            Some(fault) => format!("The graph rejects {sizes}: {}. Give other sizes with --bind.", fault.message()),
            None if memory.is_null() && own.len() > symbols.len() => {
                "Memory depends on data. Give the sizes with --bind.".into()
            }
            None if memory.is_null() => "Too little is known of the sizes to draw the memory.".into(),
            None if symbols.is_empty() => String::new(),
            None => format!("at {sizes}"),
        };

        let (regions, mut origins, mut owners) =
            (nodes.regions(), OrderedMap::<String, ()>::default(), FxHashMap::default());
        let mut node = |(place, &site): (usize, &Site<'_>)| {
            let mut node = self.node(place, site, &cost);
            let owner =
                site.value().as_tensor().and_then(TensorType::storage).map(|id| *owners.entry(id).or_insert(place));
            let origin = site.node().origin().map(|origin| origins.insert_full(traced_from(&origin), ()).0);
            let optional = [
                ("origin", json!(origin)),
                ("owner", json!(owner.filter(|&owner| owner != place))),
                ("region", json!(regions[place])),
                ("scope", json!(Some(clip(nodes.scopes.of(site.id).path(), 200)).filter(|path| !path.is_empty()))),
            ];
            optional.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| node[key] = value);
            node
        };
        let drawn = Value::from_iter(nodes.sites.iter().enumerate().map(&mut node));
        let mut graph = json!({
            "title": title,
            "flops": units::flops(cost.flops()),
            "peak": units::bytes(cost.peak().bytes),
            "estimated": cost.is_estimate(),
            "note": note,
            "fold": self.view.fold.unwrap_or_else(|| nodes.best_fold()),
            "folds": {"scope": nodes.fold(Fold::Scope), "line": nodes.fold(Fold::Line), "region": nodes.fold(Fold::Region), "none": nodes.fold(Fold::None)},
            "origins": Vec::from_iter(origins.into_keys()),
            "regions": Value::from_iter((0..nodes.partitioning.regions().len()).map(|index| nodes.region_label(index))),
        });
        (graph["memory"], graph["nodes"]) = (memory, drawn);
        graph
    }

    fn node(&self, place: usize, site: Site<'_>, cost: &Cost<'_>) -> Value {
        let (node, value) = (site.node(), site.value());
        let flops: Dim = cost.steps()[self.aten.steps(cost, site)].iter().filter_map(|step| step.flops).sum();
        let mut drawn = json!({
            "name": clip(node.name(), LONGEST_TEXT),
            "kind": self.kind(place, site, flops),
            "operator": clip(&node.target.to_string(), LONGEST_TEXT),
            "call": operation(site, LONGEST_TEXT),
            "type": if value.is_known() { clip(&value.to_string(), LONGEST_TEXT).into() } else { String::new() },
            "line": self.view.file.positions(node.span()).0.line,
            "operands": self.nodes.operands[place],
        });
        let subgraph = match &node.target {
            Target::Attribute(path) | Target::Module(path) => {
                site.graph.subgraphs.get(path.trim_start_matches("self."))
            }
            _ => None,
        };
        let status = site.inference.status(site.id);
        let optional = [
            ("size", json!(element_bytes(value).map(units::bytes))),
            ("flops", json!(flops.as_int().filter(|&flops| flops > 0))),
            ("subgraph", json!(subgraph.and_then(|subgraph| self.numbers.get(&(subgraph as *const _))))),
            ("trusted", json!((status.is_unverified() || status == Status::Rejected).then_some(true))),
        ];
        optional.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| drawn[key] = value);
        drawn
    }

    /// What a node is coloured by.
    fn kind(&self, place: usize, site: Site<'_>, flops: Dim) -> &'static str {
        let storage = |site: Site<'_>| site.value().as_tensor().and_then(TensorType::storage);
        let operand = self.nodes.operands[place].first().map(|&operand| self.nodes.sites[operand]);
        let writes = site.operator.is_some_and(|operator| operator.schema.parameters.iter().any(|p| p.ty.written));
        match &site.node().target {
            Target::Output => "end",
            Target::GetItem | Target::Alias => "view",
            target if target.is_input() || matches!(target, Target::Attribute(_)) => "end",
            _ if !flops.is(0) => "product",
            _ if site.operator.is_some_and(|operator| operator.has_tag("reduction")) => "reduction",
            _ if !writes && storage(site).is_some() && storage(site) == operand.and_then(storage) => "view",
            _ => "other",
        }
    }

    /// `null` unless there is a call, and a number for every size.
    fn memory(&self, cost: &Cost<'_>) -> Value {
        let Some(levels) = cost.timeline().into_iter().map(Dim::as_int).collect::<Option<Vec<i64>>>() else {
            return Value::Null;
        };
        // A subgraph's steps count as the call that runs them.
        let (mut calls, mut bytes, mut call_of_step) = (Vec::new(), Vec::new(), vec![0; levels.len()]);
        for (place, &site) in self.nodes.sites.iter().enumerate() {
            let steps = self.aten.steps(cost, site);
            if let Some(&most) = levels[steps.clone()].iter().max() {
                call_of_step[steps].fill(calls.len());
                calls.push(place);
                bytes.push(most);
            }
        }
        let graph = cost.steps().last().map(|step| step.site.graph);
        let storages =
            cost.storages().iter().filter(|block| !block.live.is_empty() && !block.bytes.is(0)).map(|block| {
                let (first, last) = (call_of_step[block.live.start], call_of_step[block.live.end - 1]);
                let is_own = graph.is_some_and(|graph| std::ptr::eq(graph, block.maker.graph));
                let is_drawn = is_own && block.maker.id.index() < self.nodes.sites[0].graph.id_bound();
                let maker = if is_drawn { self.nodes.place(block.maker.id) } else { calls[first] };
                json!({"maker": maker, "bytes": block.bytes.as_int(), "first": first, "last": last})
            });
        if calls.is_empty() {
            Value::Null
        } else {
            json!({"calls": calls, "bytes": bytes, "storages": Value::from_iter(storages)})
        }
    }
}
