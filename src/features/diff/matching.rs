//! Pairs the nodes of two graphs.
//!
//! Pairs spread from the inputs and the results to their neighbours. Each pair is tried once by
//! each rule, and a rule is used only while no stricter one has anything left to try.

use std::collections::VecDeque;

use super::outline::{Outline, digest, rough_type};
use super::seeds::Seed;
use crate::ir::OrderedMap;

/// How many unpaired nodes are searched, on each side, for a place where the graphs agree again.
const REACH: usize = 24;

/// What two nodes must have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    /// Everything that they are connected with.
    Context,
    /// Everything that they are computed from.
    History,
    Typed,
    Call,
    Target,
    /// Being calls that give the same dtype and shape.
    Result,
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    /// Neighbours in the same place, if no other is alike and no operand of theirs is paired elsewhere.
    Sure(Likeness),
    /// The same, whatever their other operands.
    Likely(Likeness),
    /// The same, and in order if several are alike.
    InOrder(Likeness),
    /// Different calls of the same operands, which are read in the same place or by the same calls.
    Replaced,
    /// The nearest later nodes that are alike.
    Bridge,
}

const RULES: [Rule; 12] = [
    Rule::InOrder(Likeness::Context),
    Rule::Sure(Likeness::History),
    Rule::Sure(Likeness::Typed),
    Rule::Sure(Likeness::Call),
    Rule::Sure(Likeness::Target),
    Rule::Replaced,
    Rule::Likely(Likeness::Typed),
    Rule::Likely(Likeness::Call),
    Rule::InOrder(Likeness::Call),
    Rule::Likely(Likeness::Target),
    Rule::Bridge,
    Rule::Sure(Likeness::Result),
];

/// For each side, each node's counterpart.
pub(super) type Pairing = [Vec<Option<usize>>; 2];

/// Nodes that are alike, on each side.
type Group = [VecDeque<usize>; 2];

struct Matcher<'o, 'a> {
    outlines: &'o [Outline<'a>; 2],
    pairing: Pairing,
    histories: [Vec<u64>; 2],
    contexts: [Vec<u64>; 2],
    /// The pairs, in the order in which they were made.
    pairs: Vec<[usize; 2]>,
    /// How many of the rules are in use. The last is so weak that it waits until all else has been tried.
    rules: usize,
    /// For each rule, how many of the pairs it has tried.
    tried: [usize; RULES.len()],
    /// For each rule, its ties. They are broken a pair at a time, since each pair may settle the rest.
    ties: [Vec<Group>; RULES.len()],
}

pub(super) fn pair(outlines: &[Outline<'_>; 2], seed: &Seed) -> Pairing {
    let histories =
        [0, 1].map(|side| histories(&outlines[side], seed.iter().map(|&(a, b)| [a, b][side])));
    let mut matcher = Matcher {
        outlines,
        pairing: [0, 1].map(|side| vec![None; outlines[side].items.len()]),
        contexts: [0, 1].map(|side| contexts(&outlines[side], &histories[side])),
        histories,
        pairs: Vec::new(),
        rules: RULES.len() - 1,
        tried: Default::default(),
        ties: Default::default(),
    };
    seed.iter().for_each(|&(a, b)| matcher.join([a, b]));
    matcher.ties[0] = matcher.unpaired_groups(Likeness::Context, |_, _| true);
    matcher.spread();
    // One more result shifts all the others, so their places are trusted last.
    outlines[0]
        .output
        .zip(outlines[1].output)
        .into_iter()
        .for_each(|(a, b)| matcher.join([a, b]));
    matcher.spread();
    matcher.ties[0] = matcher.unpaired_groups(Likeness::Typed, |side, node| {
        outlines[side].items[node].operands.is_empty()
    });
    matcher.spread();
    matcher.rules = RULES.len();
    matcher.spread();
    matcher.pairing
}

fn histories(outline: &Outline<'_>, seeded: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut histories: Vec<u64> = outline
        .items
        .iter()
        .map(|item| {
            if item.operands.is_empty() {
                item.typed
            } else {
                item.call
            }
        })
        .collect();
    seeded
        .enumerate()
        .for_each(|(number, input)| histories[input] = digest(number));
    inherit(outline, &mut histories);
    histories
}

/// Mixes into each node's digest those of all that it is computed from.
fn inherit(outline: &Outline<'_>, digests: &mut [u64]) {
    for (index, item) in outline.items.iter().enumerate() {
        digests[index] = item.operands.iter().fold(digests[index], |sum, &operand| {
            digest((sum, digests[operand]))
        });
    }
}

/// One pass upwards tells apart all that the results depend on. The others are for twins in dead code.
fn contexts(outline: &Outline<'_>, histories: &[u64]) -> Vec<u64> {
    let mut contexts = histories.to_vec();
    for _ in 0..2 {
        for (index, item) in outline.items.iter().enumerate().rev() {
            let future = item.users.iter().fold(0_u64, |sum, &(user, slot)| {
                sum.wrapping_add(digest((contexts[user], slot)))
            });
            contexts[index] = digest((contexts[index], future));
        }
        inherit(outline, &mut contexts);
    }
    contexts
}

impl Matcher<'_, '_> {
    fn is_free(&self, side: usize, node: usize) -> bool {
        self.pairing[side][node].is_none()
    }

    fn join(&mut self, [a, b]: [usize; 2]) {
        if self.is_free(0, a) && self.is_free(1, b) {
            (self.pairing[0][a], self.pairing[1][b]) = (Some(b), Some(a));
            self.pairs.push([a, b]);
        }
    }

    fn key(&self, likeness: Likeness, side: usize, node: usize) -> u64 {
        let item = &self.outlines[side].items[node];
        match likeness {
            Likeness::Context => self.contexts[side][node],
            Likeness::History => self.histories[side][node],
            Likeness::Typed => item.typed,
            Likeness::Call => item.call,
            Likeness::Target => item.target,
            Likeness::Result
                if item.site.node().target.is_call() && item.site.value().as_tensor().is_some() =>
            {
                rough_type(item.site.value())
            }
            Likeness::Result => digest((side, node)),
            Likeness::Nothing => 0,
        }
    }

    fn spread(&mut self) {
        let has_work = |own: &Self, rule: usize| {
            own.tried[rule] < own.pairs.len() || !own.ties[rule].is_empty()
        };
        while let Some(rule) = (0..self.rules).find(|&rule| has_work(self, rule)) {
            if let Some(&pair) = self.pairs.get(self.tried[rule]) {
                self.tried[rule] += 1;
                self.apply(rule, pair);
            } else if let Some(mut group) = self.ties[rule].pop() {
                let mut next = |side: usize| {
                    std::iter::from_fn(|| group[side].pop_front()).find(|&n| self.is_free(side, n))
                };
                if let (Some(a), Some(b)) = (next(0), next(1)) {
                    self.join([a, b]);
                    self.ties[rule].push(group);
                }
            }
        }
    }

    fn apply(&mut self, rule: usize, pair: [usize; 2]) {
        let likeness = match RULES[rule] {
            Rule::Replaced => return self.replace(pair),
            Rule::Bridge => return self.bridge(pair),
            Rule::Sure(likeness) | Rule::Likely(likeness) | Rule::InOrder(likeness) => likeness,
        };
        let items = [0, 1].map(|side| &self.outlines[side].items[pair[side]]);
        let has_places = items[0].operands.len() == items[1].operands.len();
        let neighbours = |side: usize| {
            let operands = items[side]
                .operands
                .iter()
                .enumerate()
                // Going backwards, a type alone would pair the end of one chain with the middle of another.
                .filter(move |_| likeness != Likeness::Result)
                .map(move |(slot, &node)| (node, (false, slot * usize::from(has_places))));
            let users = items[side]
                .users
                .iter()
                .map(|&(node, slot)| (node, (true, slot)));
            let output = self.outlines[side].output;
            operands.chain(users.filter(move |&(node, _)| Some(node) != output))
        };
        for group in self.groups(likeness, neighbours) {
            let (first, is_unique) = (
                [group[0][0], group[1][0]],
                group.iter().all(|nodes| nodes.len() == 1),
            );
            match RULES[rule] {
                Rule::InOrder(_) if !is_unique => self.ties[rule].push(group),
                Rule::Sure(_) if self.is_contradicted(first) => {}
                _ if is_unique => self.join(first),
                _ => {}
            }
        }
    }

    /// The unpaired candidates that are alike and in the same place, where both sides have some. The earliest come last.
    fn groups<P: std::hash::Hash + Eq, I>(
        &self,
        likeness: Likeness,
        candidates: impl Fn(usize) -> I,
    ) -> Vec<Group>
    where
        I: Iterator<Item = (usize, P)>,
    {
        let mut groups: OrderedMap<(u64, P), Group> = OrderedMap::default();
        for side in [0, 1] {
            for (node, place) in candidates(side).filter(|&(node, _)| self.is_free(side, node)) {
                groups
                    .entry((self.key(likeness, side, node), place))
                    .or_default()[side]
                    .push_back(node);
            }
        }
        groups
            .into_values()
            .rev()
            .filter(|group| group.iter().all(|nodes| !nodes.is_empty()))
            .collect()
    }

    fn unpaired_groups(
        &self,
        likeness: Likeness,
        takes: impl Fn(usize, usize) -> bool,
    ) -> Vec<Group> {
        let takes = &takes;
        self.groups(likeness, |side| {
            (0..self.pairing[side].len())
                .filter(move |&n| takes(side, n))
                .map(|n| (n, ()))
        })
    }

    /// Whether the two read different nodes in one place. A few places are enough to tell.
    fn is_contradicted(&self, [a, b]: [usize; 2]) -> bool {
        let places = self.outlines[0].items[a]
            .operands
            .iter()
            .zip(&self.outlines[1].items[b].operands);
        places.take(REACH).any(|(&a, &b)| {
            self.pairing[0][a] != Some(b) && !(self.is_free(0, a) && self.is_free(1, b))
        })
    }

    fn replace(&mut self, [a, b]: [usize; 2]) {
        let [old, new] = self.outlines;
        // A user is known by its operands, as the new graph numbers them, and by what its own users call.
        let surroundings = |side: usize, user: usize| {
            let (items, item) = (&self.outlines[side].items, &self.outlines[side].items[user]);
            let in_new = |&operand: &usize| {
                self.pairing[side][operand].map(|counterpart| [counterpart, operand][side])
            };
            let is_small = item.operands.len() <= REACH && (1..=REACH).contains(&item.users.len());
            let operands: Vec<usize> =
                is_small.then(|| item.operands.iter().map(in_new).collect::<Option<_>>())??;
            Some((
                operands,
                item.users
                    .iter()
                    .fold(0_u64, |sum, &(next, _)| sum.wrapping_add(items[next].call)),
            ))
        };
        let users = |side: usize| {
            let users = [old, new][side].items[[a, b][side]]
                .users
                .iter()
                .filter(|&&(user, _)| self.is_free(side, user));
            Vec::from_iter(
                users.filter_map(|&(user, slot)| Some((user, (slot, surroundings(side, user)?)))),
            )
            .into_iter()
        };
        for group in self
            .groups(Likeness::Nothing, users)
            .iter()
            .filter(|group| group.iter().all(|all| all.len() == 1))
        {
            self.join([group[0][0], group[1][0]]);
        }
        for (&a, &b) in old.items[a].operands.iter().zip(&new.items[b].operands) {
            let (ours, theirs) = (&old.items[a].operands, &new.items[b].operands);
            let agree = || {
                ours.iter()
                    .map(|&operand| self.pairing[0][operand])
                    .eq(theirs.iter().copied().map(Some))
            };
            if self.is_free(0, a)
                && self.is_free(1, b)
                && (1..=REACH).contains(&ours.len())
                && agree()
            {
                self.join([a, b]);
            }
        }
    }

    fn bridge(&mut self, pair: [usize; 2]) {
        let [ours, theirs] = [0, 1].map(|side| self.unpaired_after(side, pair[side]));
        let candidates = ours
            .iter()
            .flat_map(|&(a, near)| theirs.iter().map(move |&(b, far)| (near + far, [a, b])));
        let alike = candidates.filter(|&(_, [a, b])| {
            self.key(Likeness::Call, 0, a) == self.key(Likeness::Call, 1, b)
        });
        alike
            .min()
            .into_iter()
            .for_each(|(_, pair)| self.join(pair));
    }

    /// The nearest nodes that are reached from `start` through unpaired users, with their distances.
    fn unpaired_after(&self, side: usize, start: usize) -> Vec<(usize, usize)> {
        let (outline, mut found, mut next) = (&self.outlines[side], vec![(start, 0)], 0);
        while let Some(&(node, distance)) = found.get(next) {
            for &(user, _) in outline.items[node].users.iter().take(REACH) {
                let is_new = self.is_free(side, user)
                    && Some(user) != outline.output
                    && found.iter().all(|known| known.0 != user);
                found.extend((is_new && found.len() <= REACH).then_some((user, distance + 1)));
            }
            next += 1;
        }
        found.split_off(1)
    }
}
