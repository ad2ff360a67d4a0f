//! Carries what calls demand of their operands back to a graph's inputs, in one pass from its end.

use rustc_hash::FxHashMap;

use crate::infer::typed::site::spread;
use crate::infer::{Inference, Site};
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Graph, NodeId, Target};
use crate::ops::Form;
use crate::ops::facts::values::Flow;

/// Something that a value should be.
pub(super) trait Demand: Clone {
    /// Whether what later calls demand of a tensor is also demanded of a call that writes to it.
    const FOLLOWS_WRITES: bool;

    /// What a call demands whatever becomes of its result.
    fn raised(call: &Call<'_>) -> Vec<(NodeId, Self)>;

    /// What the operands must be for the result to meet this demand.
    fn passed(&self, call: &Call<'_>) -> Vec<(NodeId, Self)>;

    /// One demand for both. `earlier` comes from a call before those that `self` comes from.
    fn merged(self, earlier: Self) -> Self;
}

/// Where the elements of a value come from, copies aside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Given,
    Constant(f64),
    Computed,
}

/// A node, or one item of a `_foreach_` call.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) site: Site<'a>,
    item: Option<usize>,
    sources: &'a [Source],
}

impl<'a> Call<'a> {
    pub(super) fn flow(&self) -> Option<Flow> {
        match self.site.node().target {
            Target::Alias => Some(Flow::Copies("")),
            _ => self.site.operator?.flow(),
        }
    }

    /// What is given for these parameters.
    pub(super) fn args(&self, names: &'static str) -> Vec<&'a Arg> {
        let Some(operator) = self.site.operator else {
            return self.site.node().args.iter().collect();
        };
        let items = |arg: &'a Arg| match (arg.items(), self.item) {
            (Some(items), Some(item)) => items.get(item..=item).unwrap_or_default(),
            _ => spread(arg),
        };
        operator
            .places(names)
            .filter_map(|place| self.site.at(place))
            .flat_map(items)
            .collect()
    }

    pub(super) fn arg(&self, names: &'static str) -> Option<&'a Arg> {
        self.args(names).first().copied()
    }

    /// The same demand of each node among these arguments.
    pub(super) fn each<D: Clone>(&self, names: &'static str, demand: D) -> Vec<(NodeId, D)> {
        self.args(names)
            .into_iter()
            .filter_map(|arg| Some((arg.as_node()?, demand.clone())))
            .collect()
    }

    pub(super) fn source(&self, arg: &Arg) -> Source {
        match arg.kind {
            ArgKind::Node(id) => self.sources[id.index()],
            ArgKind::Int(value) => Source::Constant(value as f64),
            ArgKind::Float(value) => Source::Constant(value),
            ArgKind::Bool(value) => Source::Constant(value.into()),
            _ => Source::Computed,
        }
    }

    pub(super) fn constant(&self, arg: &Arg) -> Option<f64> {
        if let Source::Constant(value) = self.source(arg) {
            Some(value)
        } else {
            None
        }
    }

    /// For a sum or a difference: the terms that are not constant with their factors, and the sum of the others.
    pub(super) fn terms(&self) -> Option<(Vec<(NodeId, f64)>, f64)> {
        let alpha = self
            .arg("alpha")
            .map_or(Some(1.0), |alpha| self.constant(alpha))?;
        let factors = match self.flow()? {
            Flow::Adds(own, other) => [own, other * alpha],
            Flow::SubtractsSelf => [-alpha, 1.0],
            Flow::Negates => [-1.0, 0.0],
            _ => return None,
        };
        let (mut terms, mut shift) = (Vec::new(), 0.0);
        for (arg, factor) in self.args("self|other").into_iter().zip(factors) {
            match self.constant(arg) {
                Some(value) => shift += value * factor,
                None => terms.push((arg.as_node()?, factor)),
            }
        }
        Some((terms, shift))
    }

    fn own_source(&self) -> Source {
        let of_all = |args: Vec<&Arg>| {
            let sources = args.into_iter().map(|arg| self.source(arg));
            sources
                .reduce(|a, b| if a == b { a } else { Source::Computed })
                .unwrap_or(Source::Computed)
        };
        match (self.flow(), &self.site.node().target) {
            (Some(Flow::Copies(names)), _) => of_all(self.args(names)),
            (Some(Flow::Fills(value)), _) => Source::Constant(value),
            (_, Target::GetItem) => of_all(self.site.node().args.iter().take(1).collect()),
            (_, target) if !target.is_call() => Source::Given,
            _ => Source::Computed,
        }
    }

    /// The tensor that an in-place call writes to.
    fn written(&self) -> Option<NodeId> {
        let first = self
            .site
            .operator?
            .schema
            .parameters
            .first()
            .filter(|first| first.ty.written)?;
        self.arg(first.name)?.as_node()
    }
}

/// What is demanded of the inputs and attributes of a graph, and of those of its subgraphs.
pub(crate) struct Traced<D> {
    pub(crate) own: FxHashMap<NodeId, D>,
    #[cfg_attr(
        not(feature = "eval"),
        expect(dead_code, reason = "only generated inputs follow it")
    )]
    pub(crate) subgraphs: FxHashMap<String, Traced<D>>,
}

/// By node, and for a tuple also by item.
struct Demands<D>(FxHashMap<(NodeId, Option<usize>), D>);

impl<D: Demand> Demands<D> {
    fn add(&mut self, id: NodeId, item: Option<usize>, demand: D) {
        let merged = match self.0.remove(&(id, item)) {
            Some(known) => known.merged(demand),
            None => demand,
        };
        self.0.insert((id, item), merged);
    }

    fn visit(&mut self, call: &Call<'_>) {
        let written = call
            .written()
            .filter(|_| D::FOLLOWS_WRITES)
            .map(|id| (id, None));
        let keys = [(call.site.id, call.item)].into_iter().chain(written);
        let Some(demand) = keys
            .filter_map(|key| self.0.get(&key).cloned())
            .reduce(D::merged)
        else {
            return;
        };
        if let (Target::GetItem, [tuple, index]) =
            (&call.site.node().target, &call.site.node().args[..])
            && let Some(tuple) = call
                .site
                .operand(tuple)
                .filter(|tuple| matches!(tuple.value(), Value::Tuple(_)))
        {
            let item = index.as_int().and_then(|index| usize::try_from(index).ok());
            return self.add(tuple.id, item.filter(|_| items(tuple).is_some()), demand);
        }
        demand
            .passed(call)
            .into_iter()
            .for_each(|(id, demand)| self.add(id, None, demand));
    }
}

/// How many items a `_foreach_` call has.
fn items(site: Site<'_>) -> Option<usize> {
    site.operator?
        .form()
        .filter(|&(form, _)| form == Form::ForEach)?;
    site.node()
        .args
        .iter()
        .filter_map(|arg| Some(arg.items()?.len()))
        .max()
}

/// Each operand of a higher-order call with the input of a subgraph that takes it. The last ones belong together.
fn handed_over<'a>(site: Site<'a>) -> Vec<(NodeId, &'a Graph, NodeId)> {
    let mut leaves = Vec::new();
    site.node()
        .args
        .iter()
        .for_each(|arg| arg.for_each_leaf(&mut |leaf| leaves.push(leaf)));
    let mut pairs = Vec::new();
    for (body, _) in leaves.iter().filter_map(|leaf| site.subgraph(leaf)) {
        let operands = leaves.iter().rev().zip(body.inputs().into_iter().rev());
        pairs.extend(
            operands.filter_map(|(operand, input)| Some((operand.as_node()?, body, input))),
        );
    }
    pairs
}

pub(super) fn trace<D: Demand>(graph: &Graph, inference: &Inference) -> Traced<D> {
    let inner = |body: &Graph| {
        Some((
            body.name().to_owned(),
            trace::<D>(body, inference.subgraph(body.name())?),
        ))
    };
    let subgraphs: FxHashMap<_, _> = graph.subgraphs().filter_map(inner).collect();
    let (sites, mut sources) = (
        Vec::from_iter(Site::all(graph, inference)),
        vec![Source::Computed; graph.id_bound()],
    );
    for &site in &sites {
        sources[site.id.index()] = Call {
            site,
            item: None,
            sources: &sources,
        }
        .own_source();
    }

    let mut demands = Demands::<D>(FxHashMap::default());
    for &site in sites.iter().rev() {
        let whole = Call {
            site,
            item: None,
            sources: &sources,
        };
        match items(site) {
            Some(count) => (0..count).for_each(|item| {
                demands.visit(&Call {
                    item: Some(item),
                    ..whole
                })
            }),
            None => demands.visit(&whole),
        }
        D::raised(&whole)
            .into_iter()
            .for_each(|(id, demand)| demands.add(id, None, demand));
        for (operand, body, input) in if subgraphs.is_empty() {
            Vec::new()
        } else {
            handed_over(site)
        } {
            let demand = subgraphs
                .get(body.name())
                .and_then(|traced| traced.own.get(&input));
            demand
                .into_iter()
                .for_each(|demand| demands.add(operand, None, demand.clone()));
        }
    }
    let own = demands
        .0
        .into_iter()
        .filter(|((id, _), _)| !graph[*id].target.is_call());
    Traced {
        own: own.map(|((id, _), demand)| (id, demand)).collect(),
        subgraphs,
    }
}
