//! Says how paired nodes differ, and which change each changed type follows from.

use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::Pairing;
use super::outline::Outline;
use super::types::Symbols;
use super::{Change, Detail, surplus};
use crate::base::wording::{clip, commas};
use crate::infer::Site;
use crate::infer::typed::arguments::Meaning;
use crate::ir::{Arg, OrderedMap};

/// Of a list with more items than this, only those that differ are shown.
const SHORT_LIST: usize = 8;
const LONGEST_VALUE: usize = 200;

#[derive(Default)]
pub(super) struct Account<'a> {
    pub(super) changes: Vec<Change<'a>>,
    /// The nodes that correspond, changed or not.
    pub(super) pairs: Vec<[Site<'a>; 2]>,
    /// The new name of each old subgraph that paired nodes read.
    pub(super) subgraphs: FxHashMap<&'a str, &'a str>,
}

impl Account<'_> {
    pub(super) fn length(&self) -> usize {
        self.changes
            .iter()
            .map(|change| change.details.len().max(1))
            .sum()
    }
}

struct Comparison<'o, 'a> {
    outlines: &'o [Outline<'a>; 2],
    pairing: &'o Pairing,
}

pub(super) fn account<'a>(outlines: &[Outline<'a>; 2], pairing: &Pairing) -> Account<'a> {
    let (comparison, [old, new]) = (Comparison { outlines, pairing }, outlines);
    let (mut account, mut symbols, mut read_subgraphs) =
        (Account::default(), Symbols::default(), FxHashSet::default());
    let (mut moves, mut removals) = (comparison.moves(), comparison.removals());
    // For each new node whose type has changed, or may have, the change that it follows from.
    let mut causes: Vec<Option<usize>> = Vec::with_capacity(new.items.len());
    for (index, item) in new.items.iter().enumerate() {
        let removed = removals.remove(&index).into_iter().flatten();
        account
            .changes
            .extend(removed.map(|node| lone(Some(old.items[node].site), None)));
        let inherited = item.operands.iter().find_map(|&operand| causes[operand]);
        let Some(counterpart) = pairing[1][index] else {
            account.changes.push(lone(None, Some(item.site)));
            causes.push(inherited);
            continue;
        };
        let before = &old.items[counterpart];
        let mut details = comparison.calls([counterpart, index]);
        details.extend(moves.remove(&index).into_iter().flatten());
        if let (Some(ours), Some(theirs)) = (before.subgraph(), item.subgraph()) {
            if !account.subgraphs.contains_key(ours) && read_subgraphs.insert(theirs) {
                account.subgraphs.insert(ours, theirs);
            } else if account.subgraphs.get(ours) != Some(&theirs) {
                details.push(Detail::new("subgraph", ours, theirs));
            }
        }
        let sites = [before.site, item.site];
        account.pairs.push(sites);
        causes.push(account.trace_type(&mut symbols, sites, inherited, &mut details));
        if !details.is_empty() {
            account.changes.push(Change {
                details,
                ..lone(Some(sites[0]), Some(sites[1]))
            });
        }
    }
    account.changes.extend(
        removals
            .into_values()
            .flatten()
            .map(|node| lone(Some(old.items[node].site), None)),
    );
    account
}

fn lone<'a>(old: Option<Site<'a>>, new: Option<Site<'a>>) -> Change<'a> {
    Change {
        old,
        new,
        details: Vec::new(),
        consequences: Vec::new(),
        is_respelling: false,
    }
}

impl<'a> Account<'a> {
    /// Files a difference in a pair's types under its cause, or among its own `details`. Gives the change that its users inherit.
    fn trace_type(
        &mut self,
        symbols: &mut Symbols,
        sites: [Site<'a>; 2],
        inherited: Option<usize>,
        details: &mut Vec<Detail>,
    ) -> Option<usize> {
        let is_known = sites.iter().all(|site| site.value().is_known());
        match (
            symbols.difference(sites[0].value(), sites[1].value()),
            inherited,
        ) {
            (Some(difference), Some(cause)) => {
                // A traced graph spells out its sizes, so these change whenever their operand's do.
                details.retain(|detail| {
                    !(matches!(&*detail.what, "size" | "shape") && difference.what != "dtype")
                });
                self.changes[cause]
                    .consequences
                    .extend(details.is_empty().then_some(sites));
                inherited
            }
            (Some(difference), None) => {
                let is_said = details
                    .iter()
                    .any(|said| (&said.old, &said.new) == (&difference.old, &difference.new));
                details.extend((!is_said).then_some(difference));
                Some(self.changes.len())
            }
            (None, _) => {
                let claims = symbols.difference(sites[0].node().claim(), sites[1].node().claim());
                details.extend(claims.map(|claims| Detail {
                    what: format!("annotated {}", claims.what),
                    ..claims
                }));
                inherited.filter(|_| !is_known)
            }
        }
    }
}

impl Comparison<'_, '_> {
    /// The old nodes that have no counterpart, by the new node that they are listed before.
    fn removals(&self) -> FxHashMap<usize, Vec<usize>> {
        let (mut removals, mut place) = (FxHashMap::<usize, Vec<usize>>::default(), 0);
        for (node, counterpart) in self.pairing[0].iter().enumerate() {
            match counterpart {
                Some(counterpart) => place = counterpart + 1,
                None => removals.entry(place).or_default().push(node),
            }
        }
        removals
    }

    /// By new node: inputs that have changed places, and calls that have passed one that they depend on.
    fn moves(&self) -> FxHashMap<usize, Vec<Detail>> {
        let ([old, new], mut moves) = (self.outlines, FxHashMap::<usize, Vec<Detail>>::default());
        let place = |(place, &input): (usize, &usize)| {
            Some((
                place,
                old.inputs.binary_search(&self.pairing[1][input]?).ok()?,
            ))
        };
        let places: Vec<(usize, usize)> = new.inputs.iter().enumerate().filter_map(place).collect();
        let kept = longest_ascent(&Vec::from_iter(places.iter().map(|&(_, before)| before)));
        for (_, &(now, before)) in places
            .iter()
            .enumerate()
            .filter(|(index, _)| !kept.contains(index))
        {
            moves.entry(new.inputs[now]).or_default().push(Detail::new(
                "place among the inputs",
                before + 1,
                now + 1,
            ));
        }

        let mut said = FxHashSet::default();
        for (side, [was, is]) in [(0, ["after", "before"]), (1, ["before", "after"])] {
            for (node, writer) in self.outlines[side].dependencies() {
                let (Some(other), Some(other_writer)) =
                    (self.pairing[side][node], self.pairing[side][writer])
                else {
                    continue;
                };
                let (node, writer) = [(other, other_writer), (node, writer)][side];
                if other < other_writer && said.insert((node.min(writer), node.max(writer))) {
                    let name = new.items[writer].site.node().name();
                    moves.entry(node).or_default().push(Detail::new(
                        "order",
                        format!("{was} {name}"),
                        format!("{is} {name}"),
                    ));
                }
            }
        }
        moves
    }

    /// What an argument says, which is the same on both sides if it reads corresponding nodes.
    fn meaning<'x>(&self, side: usize, arg: &'x Arg) -> Meaning<'x, [Option<usize>; 2]> {
        Meaning::of(arg, &|id| {
            let node = self.outlines[side].index_of(id);
            let counterpart = self.pairing[side][node];
            if side == 0 {
                [Some(node), counterpart]
            } else {
                [counterpart, Some(node)]
            }
        })
    }

    fn calls(&self, pair: [usize; 2]) -> Vec<Detail> {
        let [old, new] = [0, 1].map(|side| &self.outlines[side].items[pair[side]]);
        let same_operands = old.operands.iter().map(|&a| self.pairing[0][a]).eq(new
            .operands
            .iter()
            .copied()
            .map(Some));
        if old.target != new.target {
            return vec![Detail::new(
                "operator",
                &old.site.node().target,
                &new.site.node().target,
            )];
        } else if old.call == new.call && same_operands {
            return Vec::new();
        }
        let mut by_name: OrderedMap<&str, [Option<&Arg>; 2]> = OrderedMap::default();
        for (side, item) in [old, new].into_iter().enumerate() {
            item.arguments
                .iter()
                .for_each(|(name, arg)| by_name.entry(name).or_default()[side] = Some(arg));
        }
        let graphs = [old.site.graph, new.site.graph];
        let detail = |(name, args): (&str, [Option<&Arg>; 2])| {
            let differs =
                args[0].map(|arg| self.meaning(0, arg)) != args[1].map(|arg| self.meaning(1, arg));
            let parts = differs.then(|| self.differing_parts(args))?;
            let [old, mut new] = [0, 1].map(|side| {
                let text = commas(parts[side].iter().map(|arg| arg.repr(graphs[side]))).to_string();
                if text.is_empty() {
                    "nothing".to_owned()
                } else {
                    clip(&text, LONGEST_VALUE).into_owned()
                }
            });
            if old == new {
                new += ", another node";
            }
            Some(Detail {
                what: name.into(),
                old,
                new,
            })
        };
        by_name.into_iter().filter_map(detail).collect()
    }

    /// The whole of each argument, or of two long lists the items that differ.
    fn differing_parts<'x>(&self, args: [Option<&'x Arg>; 2]) -> [Vec<&'x Arg>; 2] {
        let lists = args[0]
            .and_then(Arg::items)
            .zip(args[1].and_then(Arg::items));
        let Some((ours, theirs)) =
            lists.filter(|(ours, theirs)| ours.len().max(theirs.len()) > SHORT_LIST)
        else {
            return args.map(Vec::from_iter);
        };
        let [ours, theirs]: [Vec<(_, &Arg)>; 2] = [(0, ours), (1, theirs)].map(|(side, items)| {
            items
                .iter()
                .map(|arg| (self.meaning(side, arg), arg))
                .collect()
        });
        [(&ours, &theirs), (&theirs, &ours)].map(|(own, other)| match own.len() == other.len() {
            true => own
                .iter()
                .zip(other)
                .filter(|(a, b)| a.0 != b.0)
                .map(|(a, _)| a.1)
                .collect(),
            false => surplus(own, other, |item| &item.0)
                .map(|item| item.1)
                .collect(),
        })
    }
}

/// The indices of a longest ascending subsequence.
fn longest_ascent(values: &[usize]) -> FxHashSet<usize> {
    let (mut ends, mut previous) = (Vec::<usize>::new(), vec![None; values.len()]);
    for (index, &value) in values.iter().enumerate() {
        let length = ends.partition_point(|&end| values[end] < value);
        previous[index] = ends[..length].last().copied();
        if length == ends.len() {
            ends.push(index)
        } else {
            ends[length] = index
        }
    }
    std::iter::successors(ends.last().copied(), |&index| previous[index]).collect()
}
