//! The differences as the page of `fxi view` takes them. Changes that touch one another make one window.

use rustc_hash::FxHashMap;

use super::report::Compared;
use super::{Change, Kind, not_compared, unprinted};
use crate::base::wording::many;
use crate::features::view::comparison::{Comparison, Verdict, Window};
use crate::infer::{Site, Typed};
use crate::ir::OrderedMap;

impl<'a> Compared<'a> {
    pub(super) fn side_by_side(&self) -> Vec<Comparison<'a>> {
        let comparisons = self.graphs.iter().map(|own| {
            let graphs = own.graphs;
            Comparison {
                graphs,
                verdict: match graphs {
                    [None, _] => Verdict::Added,
                    [_, None] => Verdict::Removed,
                    _ if !own.changes.is_empty() => Verdict::Changed,
                    _ if self.is_partial => Verdict::Unknown,
                    _ => Verdict::Same,
                },
                notes: self.gaps(graphs[0].filter(|_| own.changes.is_empty())),
                pairs: own.pairs.clone(),
                windows: Vec::from_iter(touching(&own.changes).map(|changes| window(&changes))),
                parting: own.changes.first().map_or([None; 2], |first| first.sides()),
            }
        });
        comparisons.collect()
    }

    /// What was not compared. `unchanged` is a graph in which no difference was found.
    fn gaps(&self, unchanged: Option<Typed<'_>>) -> Vec<String> {
        let missing = "Lines are missing from the files, which may differ there.";
        let named = unchanged.map(unprinted).filter(|&count| count > 0);
        let missing = self.is_partial.then(|| missing.into());
        missing.into_iter().chain(named.map(not_compared)).collect()
    }
}

impl<'a> Change<'a> {
    fn sides(&self) -> [Option<Site<'a>>; 2] {
        [self.old, self.new]
    }
}

/// Sets of changes whose nodes read one another in either graph, in the order of the first of each.
fn touching<'c, 'a>(changes: &'c [Change<'a>]) -> impl Iterator<Item = Vec<&'c Change<'a>>> {
    let sites = |(index, change): (usize, &Change<'a>)| {
        change
            .sides()
            .into_iter()
            .flatten()
            .map(move |site| (site, index))
    };
    let all = || changes.iter().enumerate().flat_map(sites);
    let indices = FxHashMap::from_iter(all().map(|(site, index)| (site.key(), index)));
    let mut parents = Vec::from_iter(0..changes.len());
    let root = |parents: &mut [usize], mut index: usize| {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    };
    for (site, index) in all() {
        for &other in site.operands().filter_map(|read| indices.get(&read.key())) {
            let own = root(&mut parents, index);
            parents[own] = root(&mut parents, other);
        }
    }
    let mut sets = OrderedMap::<usize, Vec<_>>::default();
    for (index, change) in changes.iter().enumerate() {
        let set = sets.entry(root(&mut parents, index)).or_default();
        set.push(change);
    }
    sets.into_values()
}

fn window<'a>(changes: &[&Change<'a>]) -> Window<'a> {
    let are_all = |kind: Kind| changes.iter().all(|change| change.kind() == kind);
    let mut notes = Vec::new();
    for change in changes {
        let name = change.new.or(change.old).map_or("", |at| at.node().name());
        let details = change.details.iter();
        notes.extend(details.map(|it| format!("{name}: {} {} → {}", it.what, it.old, it.new)));
        if !change.consequences.is_empty() {
            let later = many(change.consequences.len(), "later node");
            notes.push(format!("{name} changes the type of {later}"));
        }
    }
    Window {
        nodes: [0, 1].map(|side| Vec::from_iter(changes.iter().filter_map(|it| it.sides()[side]))),
        verdict: match (are_all(Kind::Added), are_all(Kind::Removed)) {
            (true, _) => Verdict::Added,
            (_, true) => Verdict::Removed,
            _ => Verdict::Changed,
        },
        notes,
    }
}
