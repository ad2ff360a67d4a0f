//! Behind a difference nothing matches. This guesses the two steps that stand for one value, by trying pairs until the
//! steps after them match again. A guess proves nothing: it only decides where a window ends.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Matching, State, StepId};
use crate::base::limits;

/// How long a chain of unmatched steps is followed at first.
const DEPTH: usize = 24;
/// How many steps after a guess are looked at.
const LOOKAHEAD: usize = 32;
/// How many steps are walked to find a step's likely partners, and how many of those are tried.
const REACH: usize = 96;
const PARTNERS: usize = 8;

struct Resumption {
    /// By twin.
    users: Vec<SmallVec<[StepId; 2]>>,
    /// The steps of A and B that must agree in the end, by their twins.
    ends: FxHashSet<[StepId; 2]>,
    is_tried: Vec<bool>,
    /// What is left of the steps that may be looked at.
    work: usize,
    depth: usize,
}

impl Matching<'_> {
    pub(super) fn resume(&mut self, ends: &[[StepId; 2]], unguessed: &[StepId]) {
        let count = self.ids.len();
        let mut search = Resumption {
            users: vec![SmallVec::new(); count],
            ends: ends
                .iter()
                .map(|end| end.map(|id| self.twin[id.index()]))
                .collect(),
            is_tried: vec![false; count],
            work: limits::GUESS_STEPS * (count + 1000),
            depth: DEPTH,
        };
        for &id in self.ids.iter().filter(|&&id| self.twin[id.index()] == id) {
            for operand in self.operands(id) {
                let users = &mut search.users[self.twin[operand.index()].index()];
                users.extend((users.last() != Some(&id)).then_some(id));
            }
        }
        loop {
            let doomed = self.doomed(ends);
            let mut open = doomed.into_iter().filter(|id| !unguessed.contains(id));
            let guess = open.find_map(|id| Some([self.partner(id, &mut search)?, id]));
            match guess {
                Some([ours, theirs]) => {
                    let is_proved = self.agrees([ours, theirs]);
                    let window = self.window(vec![[ours, theirs]], is_proved);
                    self.windows.push(window);
                    self.join(ours, theirs);
                    search.work = search.work.saturating_sub(count / 64);
                    self.renumber(Some(theirs), &mut search);
                }
                None if self.state.contains(&State::Postponed) => {
                    search.depth = if search.work == 0 {
                        usize::MAX
                    } else {
                        search.depth.saturating_mul(4)
                    };
                    self.renumber(None, &mut search);
                }
                None => return,
            }
        }
    }

    /// The open steps of B that no later match makes up for, in order.
    fn doomed(&mut self, ends: &[[StepId; 2]]) -> Vec<StepId> {
        let mut is_doomed = vec![false; self.ids.len()];
        for &end in ends {
            is_doomed[self.twin[end[1].index()].index()] |= !self.agrees(end);
        }
        let mut doomed = Vec::new();
        for &id in self.ids[self.first_of_b..].iter().rev() {
            if is_doomed[id.index()] && self.state[id.index()] != State::Matched {
                for operand in self.operands(id) {
                    is_doomed[self.twin[operand.index()].index()] = true;
                }
                doomed.extend(matches!(self.state[id.index()], State::Open(_)).then_some(id));
            }
        }
        doomed.reverse();
        doomed
    }

    /// Looks again at what comes after a step that has just been matched, and at what was postponed.
    fn renumber(&mut self, changed: Option<StepId>, search: &mut Resumption) {
        let mut is_changed = vec![false; self.ids.len()];
        changed.iter().for_each(|id| is_changed[id.index()] = true);
        for index in changed.map_or(self.first_of_b, |id| id.index() + 1)..self.ids.len() {
            let (id, state) = (self.ids[index], self.state[index]);
            if state == State::Matched || self.twin[index] != id {
                continue;
            }
            let mut operands = self
                .operands(id)
                .iter()
                .map(|it| self.twin[it.index()].index());
            let is_far = operands.clone().any(|operand| match self.state[operand] {
                State::Open(depth) => depth >= search.depth,
                state => state == State::Postponed,
            });
            if state != State::Postponed && !operands.any(|operand| is_changed[operand]) {
                continue;
            }
            is_changed[index] = true;
            for operand in &self.operands[index] {
                search.is_tried[self.twin[operand.index()].index()] &=
                    is_far || state != State::Postponed;
            }
            search.is_tried[index] = false;
            if is_far {
                self.state[index] = State::Postponed;
            } else {
                let same = self.calls.get(&self.key(id)).copied();
                self.find_match(id, same.unwrap_or(id));
            }
        }
    }

    /// The step of A with which the most steps after `id` match.
    fn partner(&mut self, id: StepId, search: &mut Resumption) -> Option<StepId> {
        let was_tried = std::mem::replace(&mut search.is_tried[id.index()], true);
        if was_tried || search.work == 0 || self.program.value(id).as_tensor().is_none() {
            return None;
        }
        let mut best = None;
        for ours in self.neighbours(id, search) {
            let matches = self.matches_after([ours, id], search);
            if matches > best.map_or(0, |(most, _)| most) {
                best = Some((matches, ours));
            }
        }
        best.map(|(_, ours)| ours)
    }

    /// The first unmatched steps of A that have the type of `id`, and come from the same matched values.
    fn neighbours(&self, id: StepId, search: &mut Resumption) -> Vec<StepId> {
        let (mut seen, mut behind, mut ahead) = (
            FxHashSet::default(),
            BinaryHeap::from([id]),
            BinaryHeap::new(),
        );
        while let Some(own) = behind.pop().filter(|_| seen.len() < REACH) {
            for operand in self
                .operands(own)
                .iter()
                .map(|&it| self.class(it))
                .filter(|&it| seen.insert(it))
            {
                match self.is_of_a(operand) {
                    true if self.program.value(operand).as_tensor().is_some() => {
                        ahead.push(Reverse(operand))
                    }
                    true => {}
                    false => behind.push(operand),
                }
            }
        }
        // What follows the latest of them comes first, since an early one such as a mask is read everywhere.
        let latest = ahead.iter().map(|it| it.0).max();
        let (mut found, mut visited) = (Vec::new(), 0);
        let (mut late, mut early): (BinaryHeap<_>, BinaryHeap<_>) =
            ahead.into_iter().partition(|it| Some(it.0) == latest);
        for queue in [&mut late, &mut early] {
            let (most, wanted) = (visited + REACH, found.len() + PARTNERS);
            while let Some(Reverse(own)) = queue
                .pop()
                .filter(|_| visited < most && found.len() < wanted)
            {
                let is_open = |user: &&StepId| self.is_of_a(**user) && !self.is_taken[user.index()];
                let users = search.users[own.index()].iter().filter(is_open);
                queue.extend(
                    users
                        .filter(|&&user| seen.insert(user))
                        .map(|&user| Reverse(user)),
                );
                found.extend(
                    (self.is_unmatched(own) && self.is_same_type([own, id])).then_some(own),
                );
                visited += 1;
            }
        }
        search.work = search.work.saturating_sub(visited / 8);
        found
    }

    /// How many of the next steps of B match steps of A, supposing that these two do.
    fn matches_after(&mut self, [ours, theirs]: [StepId; 2], search: &mut Resumption) -> usize {
        let given = self.views[ours.index()].clone();
        let mut supposed = FxHashMap::from_iter([(theirs, given.clone())]);
        let mut next = BTreeSet::from_iter(search.users[theirs.index()].iter().copied());
        let (mut matches, mut misses) = (0, 0);
        while let Some(id) = next
            .pop_first()
            .filter(|_| supposed.len() < LOOKAHEAD && misses < LOOKAHEAD / 2)
        {
            let is_known = |operand: &StepId| {
                let twin = self.twin[operand.index()];
                supposed.contains_key(&twin) || self.state[twin.index()] != State::Postponed
            };
            if self.state[id.index()] == State::Matched || !self.operands(id).iter().all(is_known) {
                continue;
            }
            search.work = search.work.saturating_sub(1);
            let (views, _) = self.meaning(id, &supposed);
            let is_match =
                |it: StepId| views[0].term != given[0].term || search.ends.contains(&[it, id]);
            match self.untaken_with(&views, id).any(is_match) {
                true => (matches, misses) = (matches + 1, 0),
                false => misses += 1,
            }
            supposed.insert(id, views);
            next.extend(&search.users[id.index()]);
        }
        matches
    }
}
