//! One graph's nodes as they are drawn, known by their places in its order.

use indexmap::IndexSet;

use crate::config::Config;
use crate::engines::partition::{Partitioning, partition};
use crate::engines::scope::Scopes;
use crate::infer::Site;
use crate::infer::typed::Typed;
use crate::infer::typed::lowering::Lowered;
use crate::ir::{NodeId, Target};

pub(super) struct Nodes<'a> {
    pub(super) typed: Typed<'a>,
    /// Dynamo's aliases are only other names, and are not among these.
    pub(super) sites: Vec<Site<'a>>,
    /// By node id. An alias has the place of the node that it names.
    places: Vec<usize>,
    /// What each reads, without repeats.
    pub(super) operands: Vec<Vec<usize>>,
    pub(super) aten: Lowered<'a>,
    pub(super) scopes: Scopes,
    pub(super) partitioning: Partitioning,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(typed: Typed<'a>, config: &Config) -> Nodes<'a> {
        let Typed { graph, inference } = typed;
        let (mut sites, mut places) = (Vec::new(), vec![0; graph.id_bound()]);
        for site in typed.sites() {
            let alias = Some(site.node()).filter(|node| node.target == Target::Alias);
            places[site.id.index()] = match alias.and_then(|node| node.args.first()?.as_node()) {
                Some(named) => places[named.index()],
                None => {
                    sites.push(site);
                    sites.len() - 1
                }
            };
        }
        let distinct = |site: &Site<'_>| {
            let operands = site.operands().map(|operand| places[operand.id.index()]);
            Vec::from_iter(IndexSet::<usize>::from_iter(operands))
        };
        Nodes {
            typed,
            operands: sites.iter().map(distinct).collect(),
            sites,
            places,
            aten: Lowered::new(graph, inference, config),
            scopes: Scopes::new(graph, inference),
            partitioning: partition(graph, inference),
        }
    }

    pub(super) fn place(&self, id: NodeId) -> usize {
        self.places[id.index()]
    }

    /// Whether a node is an input or an attribute, which is drawn by its readers.
    pub(super) fn is_given(&self, place: usize) -> bool {
        let target = &self.sites[place].node().target;
        target.is_input() || matches!(target, Target::Attribute(_))
    }

    pub(super) fn is_output(&self, place: usize) -> bool {
        self.sites[place].node().target == Target::Output
    }

    /// The ATen calls that a node stands for, from the last to the first.
    pub(super) fn aten_calls(&self, place: usize) -> impl Iterator<Item = Site<'_>> {
        let aten = Typed::from(self.aten.get());
        let inserted = move |&id: &NodeId| {
            let previous = aten.graph.previous(id);
            previous.filter(|&id| !self.typed.graph.contains(id))
        };
        std::iter::successors(Some(self.sites[place].id), inserted).map(move |id| aten.site(id))
    }

    /// The places of a region's nodes.
    pub(super) fn region(&self, index: usize) -> impl Iterator<Item = usize> {
        let ids = self.partitioning.regions()[index].nodes().iter();
        ids.filter_map(|&id| Some(self.place(id)).filter(|&place| self.sites[place].id == id))
    }

    /// By place, the index of each node's region.
    pub(super) fn regions(&self) -> Vec<Option<usize>> {
        let mut regions = vec![None; self.sites.len()];
        for index in 0..self.partitioning.regions().len() {
            self.region(index)
                .for_each(|place| regions[place] = Some(index));
        }
        regions
    }

    pub(super) fn region_labels(&self) -> Vec<String> {
        (1..)
            .zip(self.partitioning.regions())
            .map(|(number, region)| format!("region {number}: {}", region.label()))
            .collect()
    }
}
