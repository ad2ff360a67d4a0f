//! Which module of the model each node belongs to. Start at [`Scopes`].

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::arrange::Arrange;
use crate::base::limits;
use crate::infer::{Inference, Site};
use crate::ir::{Graph, Name, NodeId, OrderedMap, Target};
use crate::ops::Operator;

/// A module's path, such as `layers.0.mlp`. The root's is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    path: Arc<str>,
    pub(crate) basis: Basis,
}

/// Where a scope's path comes from, the surest last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Basis {
    #[default]
    Nothing,
    Function,
    Parameter,
    Stated,
}

impl Scope {
    /// The path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether the dump names no module, so that the path comes from a parameter's or a function's name.
    pub fn is_derived(&self) -> bool {
        matches!(self.basis, Basis::Function | Basis::Parameter)
    }

    fn stated(path: &str) -> Scope {
        Scope {
            path: path.into(),
            basis: Basis::Stated,
        }
    }

    fn of_parameter(path: &str) -> Scope {
        Scope {
            path: path.into(),
            basis: Basis::Parameter,
        }
    }

    fn of_function(name: &str) -> Scope {
        Scope {
            path: name.into(),
            basis: Basis::Function,
        }
    }
}

/// A path, then each one that holds it, down to the root.
pub(crate) fn outward(path: &str) -> impl Iterator<Item = &str> {
    let cuts: smallvec::SmallVec<[usize; 8]> = path
        .match_indices('.')
        .take(limits::MODULE_DEPTH)
        .map(|(cut, _)| cut)
        .collect();
    let outer = cuts
        .into_iter()
        .rev()
        .filter(|&cut| cut > 0)
        .map(|cut| &path[..cut]);
    std::iter::once(path)
        .chain(outer)
        .chain((!path.is_empty()).then_some(""))
}

/// The scope of every node of a graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scopes {
    /// By node id.
    nodes: Vec<Scope>,
    subgraphs: OrderedMap<Name, Scopes>,
}

impl Scopes {
    /// Reads the scopes from the dump's comments, or else derives them from its names.
    pub(crate) fn new(graph: &Graph, inference: &Inference) -> Scopes {
        Scopes::with_ranges(graph, inference, &[])
    }

    pub(crate) fn of(&self, node: NodeId) -> &Scope {
        &self.nodes[node.index()]
    }

    /// The scopes within the subgraph with this name.
    pub(crate) fn subgraph(&self, name: &str) -> Option<&Scopes> {
        self.subgraphs.get(name)
    }

    /// Each range is a path with the places of its first and last node. They go before what the dump says, and the shortest wins.
    pub(crate) fn with_ranges(
        graph: &Graph,
        inference: &Inference,
        ranges: &[(&str, usize, usize)],
    ) -> Scopes {
        let mut given = vec![
            None;
            if ranges.is_empty() {
                0
            } else {
                graph.id_bound()
            }
        ];
        let mut ranges = ranges.to_vec();
        let nodes: Vec<_> = graph.nodes().filter(|_| !ranges.is_empty()).collect();
        ranges.arrange_by(|&(path, first, last)| (std::cmp::Reverse(last - first), path.len()));
        for (path, first, last) in ranges {
            // The steps of a lowered call stand on its line, and go with it.
            let span =
                Some(nodes[first].1.span()).filter(|&span| span != crate::base::diag::Span::NONE);
            let steps = nodes[..first]
                .iter()
                .rev()
                .take_while(|(_, node)| Some(node.span()) == span);
            let scope = Scope::stated(path);
            steps
                .chain(&nodes[first..=last])
                .for_each(|(id, _)| given[id.index()] = Some(scope.clone()));
        }
        let mut scopes = Scopes::within(
            graph,
            inference,
            &|id| given.get(id.index()).cloned().flatten(),
            &Scope::default(),
        );
        if scopes.states_any() {
            scopes.forget_derived(&Scope::default());
        }
        scopes
    }

    fn states_any(&self) -> bool {
        self.nodes.iter().any(|scope| scope.basis == Basis::Stated)
            || self.subgraphs.values().any(Scopes::states_any)
    }

    /// Where modules are named, a node without one is the root's own.
    fn forget_derived(&mut self, root: &Scope) {
        self.nodes
            .iter_mut()
            .filter(|scope| scope.is_derived())
            .for_each(|scope| scope.clone_from(root));
        self.subgraphs
            .values_mut()
            .for_each(|subgraph| subgraph.forget_derived(root));
    }

    /// `outer` is the scope of the call that runs this graph.
    fn within(
        graph: &Graph,
        inference: &Inference,
        given: &dyn Fn(NodeId) -> Option<Scope>,
        outer: &Scope,
    ) -> Scopes {
        let mut scopes = Scopes {
            nodes: vec![outer.clone(); graph.id_bound()],
            subgraphs: OrderedMap::default(),
        };
        let mut owners: FxHashMap<NodeId, Scope> = FxHashMap::default();
        let lifted: FxHashMap<&str, &str> = graph
            .printing
            .lifted
            .iter()
            .map(|lifted| (&*lifted.input, &*lifted.path))
            .collect();
        let (mut comment, mut stated, mut function) = (None, None, None);
        for (id, node) in graph.nodes() {
            if comment != node.comment.as_ref().map(Arc::as_ptr) {
                comment = node.comment.as_ref().map(Arc::as_ptr);
                stated = node
                    .comment
                    .as_ref()
                    .and_then(|comment| comment.module())
                    .map(|path| Scope::stated(&path));
                function = node
                    .comment
                    .as_ref()
                    .and_then(|comment| comment.function())
                    .map(Scope::of_function);
            }
            let signed = || {
                Some(Scope::of_parameter(
                    lifted.get(node.name())?.rsplit_once('.')?.0,
                ))
            };
            let mut owner = signed().or_else(|| owner_by_name(graph, id));
            if owner.is_some() {
                owners.extend(owner.clone().map(|owner| (id, owner)));
            } else if !owners.is_empty() {
                node.for_each_leaf(|arg| {
                    owner = owner
                        .take()
                        .or_else(|| owners.get(&arg.as_node()?).cloned())
                });
                let kept = owner
                    .clone()
                    .filter(|_| is_still_parameter(Site::new(graph, inference, id), &owners));
                owners.extend(kept.map(|owner| (id, owner)));
            }
            let inherited = (outer.basis == Basis::Stated).then(|| outer.clone());
            if let Some(scope) = given(id)
                .or_else(|| stated.clone())
                .or(inherited)
                .or(owner)
                .or_else(|| function.clone())
            {
                scopes.nodes[id.index()] = scope;
            }
            if !graph.subgraphs.is_empty() && node.target.is_call() {
                let site = Site::new(graph, inference, id);
                for (body, values) in node.args.iter().filter_map(|arg| site.subgraph(arg)) {
                    let within =
                        || Scopes::within(body, values, &|_| given(id), &scopes.nodes[id.index()]);
                    scopes
                        .subgraphs
                        .entry(body.name.clone())
                        .or_insert_with(within);
                }
            }
        }
        scopes
    }
}

/// The module that an input, an attribute or a called submodule belongs to, by its name.
fn owner_by_name(graph: &Graph, id: NodeId) -> Option<Scope> {
    let node = &graph[id];
    match &node.target {
        Target::Module(path) => Some(Scope::of_parameter(path.trim_start_matches("self."))),
        Target::Attribute(path) => Some(Scope::of_parameter(
            path.trim_start_matches("self.").rsplit_once('.')?.0,
        )),
        Target::Input => {
            // Dynamo spells `self._modules['fc']._parameters['weight']` as `L_self_modules_fc_parameters_weight_`.
            let (modules, _) = node
                .name()
                .rsplit_once("_parameters_")
                .or(node.name().rsplit_once("_buffers_"))?;
            Some(Scope::of_parameter(
                &modules.split_once("_modules_")?.1.replace("_modules_", "."),
            ))
        }
        _ => None,
    }
}

/// Whether a node is a parameter under another name, in another layout or in another dtype.
fn is_still_parameter(site: Site<'_>, owners: &FxHashMap<NodeId, Scope>) -> bool {
    let keeps_elements = |operator: &Operator| {
        operator.converts() || (operator.may_share_storage() && !site.writes())
    };
    (site.node().target == Target::Alias || site.operator.is_some_and(keeps_elements))
        && site
            .at(0)
            .and_then(|arg| arg.as_node())
            .is_some_and(|id| owners.contains_key(&id))
}
