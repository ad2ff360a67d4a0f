//! Numbers the values of a program, so that each step of B gets the step of A that has its value. Start at [`Matching::new`].
//!
//! A step is matched as the same call on matched operands, or by a proof. Where neither works, [`resume`] guesses the
//! pair from which matching goes on. What lies behind a proof or a guess is a [`Window`].

mod repeats;
mod resume;
mod window;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::window::Window;
use super::algebra::{Algebra, TermId, Usage, View, Views};
use super::findings::Place;
use super::program::{Interface, Kind, Program, StepId, Token, spell_call};
use crate::ir::meta::DType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// It is A's, or has the value of one of A's.
    Matched,
    /// With the length of the longest chain of such steps that ends in it.
    Open(usize),
    /// It lies too far behind a difference to be worth a look yet.
    Postponed,
}

pub(super) struct Matching<'p> {
    pub(super) program: &'p Program<'p>,
    first_of_b: usize,
    ids: Vec<StepId>,
    operands: Vec<SmallVec<[StepId; 3]>>,
    /// The first step of its own side that is the same call.
    twin: Vec<StepId>,
    /// For a step of A: how many more steps of B have its value than steps of A.
    surplus: Vec<isize>,
    /// The step of A with its value, or else its twin.
    class: Vec<StepId>,
    state: Vec<State>,
    /// For a step of A: whether B has its value.
    is_taken: Vec<bool>,
    calls: FxHashMap<Vec<Token>, StepId>,

    algebra: Algebra<'p>,
    /// By class. They are worked out at the first step that is not the same call.
    views: Vec<Views>,
    pub(super) usages: Vec<Usage>,
    values: FxHashMap<(View, Vec<Token>), SmallVec<[StepId; 1]>>,
    /// The first term that A does not have.
    novel: Option<TermId>,

    pub(super) windows: Vec<Window>,
}

impl<'p> Matching<'p> {
    /// No step in `unguessed` is guessed to have a value of A's.
    pub(super) fn new(
        program: &'p Program<'p>,
        interface: &Interface,
        unguessed: &[StepId],
    ) -> Matching<'p> {
        let (ids, count) = (Vec::from_iter(program.ids()), program.len());
        let is_double = |&id: &StepId| {
            program
                .value(id)
                .as_tensor()
                .is_some_and(|ty| ty.dtype.real() == DType::F64)
        };
        let mut matching = Matching {
            program,
            first_of_b: interface.first_of_b,
            operands: ids
                .iter()
                .map(|&id| program.node(id).operands().into())
                .collect(),
            twin: ids.clone(),
            surplus: vec![-1; count],
            class: ids.clone(),
            state: vec![State::Matched; count],
            is_taken: vec![false; count],
            calls: FxHashMap::default(),
            algebra: Algebra::new(&program.symbols, ids.iter().any(is_double)),
            views: vec![Views::new(); count],
            usages: vec![Usage::default(); count],
            values: FxHashMap::default(),
            novel: None,
            windows: Vec::new(),
            ids,
        };
        for index in 0..count {
            matching.number(matching.ids[index]);
        }
        let mut ends = Vec::from_iter(interface.outputs.iter().map(|outputs| outputs.steps));
        ends.extend(
            interface.effects[0]
                .iter()
                .zip(&interface.effects[1])
                .map(|(&a, &b)| [a, b]),
        );
        if ends.iter().any(|&end| !matching.agrees(end)) {
            matching.resume(&ends, unguessed);
        }
        matching.close(&ends);
        matching
    }

    pub(super) fn class(&self, id: StepId) -> StepId {
        self.class[self.twin[id.index()].index()]
    }

    pub(super) fn operands(&self, id: StepId) -> &[StepId] {
        &self.operands[id.index()]
    }

    /// Each step that is matched, beside one of the other side.
    pub(super) fn counterparts(&self) -> Vec<[Place; 2]> {
        let (ours, theirs) = self.ids.split_at(self.first_of_b);
        let matched = theirs
            .iter()
            .map(|&id| (self.class(id), id))
            .filter(|&(class, _)| self.is_of_a(class));
        let takers = FxHashMap::from_iter(matched.clone());
        let twins = ours.iter().filter(|&&id| self.class(id) != id);
        let twins = twins.filter_map(|&id| Some((id, *takers.get(&self.class(id))?)));
        let place = |id: StepId| self.program.place(id).cloned();
        twins
            .chain(matched)
            .filter_map(|(a, b)| Some([place(a)?, place(b)?]))
            .collect()
    }

    fn is_of_a(&self, id: StepId) -> bool {
        id.index() < self.first_of_b
    }

    fn key(&self, id: StepId) -> Vec<Token> {
        let mut key = self.program.identity(id);
        spell_call(
            self.program.site(id),
            &mut key,
            &mut |operand, key| match *self.program.kind(operand) {
                Kind::Size(size) => key.push(Token::Size(size)),
                _ => key.push(Token::Step(self.class(operand))),
            },
        );
        key
    }

    fn number(&mut self, id: StepId) {
        let first = *self.calls.entry(self.key(id)).or_insert(id);
        if first != id && self.is_of_a(first) == self.is_of_a(id) {
            self.twin[id.index()] = first;
            self.surplus[first.index()] -= 1;
        } else if !self.is_of_a(id) {
            self.find_match(id, first);
        }
    }

    /// `same` is the first step that makes the same call.
    fn find_match(&mut self, id: StepId, same: StepId) {
        // B reads inputs and sizes without a step of its own.
        for index in 0..self.operands(id).len() {
            let operand = self.class(self.operands(id)[index]);
            self.is_taken[operand.index()] |= self.is_of_a(operand);
        }
        if self.is_of_a(same) {
            return self.join(same, id);
        }
        self.interpret_a();
        (self.views[id.index()], self.usages[id.index()]) = self.meaning(id, &FxHashMap::default());
        // A step that only moves or converts its operand is left to the window of its reader.
        let equal = Vec::from_iter(self.untaken_with(&self.views[id.index()], id));
        let is_alike =
            |own: &&StepId| self.program.node(**own).target == self.program.node(id).target;
        if let Some(&ours) = equal.iter().find(is_alike).or(equal.last()) {
            let window = self.window(vec![[ours, id]], true);
            self.windows.push(window);
            return self.join(ours, id);
        }
        let depth = |&operand: &StepId| match self.state[self.twin[operand.index()].index()] {
            State::Open(depth) => depth,
            _ => 0,
        };
        let deepest = self.operands(id).iter().map(depth).max().unwrap_or(0);
        self.state[id.index()] = State::Open(if self.is_novel(id) { deepest + 1 } else { 0 });
    }

    fn join(&mut self, ours: StepId, theirs: StepId) {
        self.surplus[ours.index()] += 1;
        (self.class[theirs.index()], self.state[theirs.index()]) = (ours, State::Matched);
        self.is_taken[ours.index()] = true;
    }

    /// Whether a step of B has a value that A computes nowhere, not even within a call.
    fn is_novel(&self, id: StepId) -> bool {
        let mut views = self.views[self.class(id).index()].iter();
        views.any(|view| Some(view.term) >= self.novel)
    }

    fn typed(&self, view: &View, id: StepId) -> (View, Vec<Token>) {
        let mut ty = Vec::new();
        Token::spell_type(self.program.value(id), &mut ty);
        (view.clone(), ty)
    }

    /// The steps of A that have this value in the type of `like`, and that B has not matched yet.
    fn untaken_with(&self, views: &[View], like: StepId) -> impl Iterator<Item = StepId> {
        let found = views
            .first()
            .and_then(|view| self.values.get(&self.typed(view, like)));
        found
            .into_iter()
            .flatten()
            .copied()
            .filter(|id| !self.is_taken[id.index()])
    }

    fn interpret_a(&mut self) {
        if self.novel.is_some() {
            return;
        }
        for index in 0..self.first_of_b {
            let id = self.ids[index];
            if self.twin[index] == id {
                (self.views[index], self.usages[index]) = self.meaning(id, &FxHashMap::default());
                if self.program.value(id).as_tensor().is_some() && !self.program.kind(id).is_free()
                {
                    self.values
                        .entry(self.typed(&self.views[index][0], id))
                        .or_default()
                        .push(id);
                }
            }
        }
        self.novel = Some(self.algebra.next_term());
    }

    /// `supposed` has other values for some steps.
    fn meaning(&mut self, id: StepId, supposed: &FxHashMap<StepId, Views>) -> (Views, Usage) {
        let (twin, class, views) = (&self.twin, &self.class, &self.views);
        let operand = |operand: StepId| {
            let twin = twin[operand.index()];
            &supposed
                .get(&twin)
                .unwrap_or(&views[class[twin.index()].index()])[..]
        };
        self.algebra
            .meaning(self.program.site(id), &self.program.identity(id), &operand)
    }

    pub(super) fn is_same_type(&self, [a, b]: [StepId; 2]) -> bool {
        let [ours, theirs] = [a, b].map(|id| {
            let mut ty = Vec::new();
            Token::spell_type(self.program.value(id), &mut ty);
            ty
        });
        ours == theirs
    }

    /// Whether a step of A has the type of one of B, and a value that B computes nowhere.
    pub(super) fn is_lone(&self, [ours, theirs]: [StepId; 2]) -> bool {
        let of_b = &self.views[self.first_of_b..theirs.index()];
        self.is_same_type([ours, theirs])
            && !of_b
                .iter()
                .rev()
                .take(64)
                .any(|views| *views == self.views[ours.index()])
    }

    /// Whether the two are matched, or can be proved equal.
    fn agrees(&mut self, [a, b]: [StepId; 2]) -> bool {
        let [ours, theirs] = [a, b].map(|id| self.class(id).index());
        if ours == theirs {
            return true;
        }
        self.interpret_a();
        let is_known = self.state[self.twin[b.index()].index()] != State::Postponed;
        is_known
            && self.is_same_type([a, b])
            && self.algebra.equal(&self.views[ours], &self.views[theirs])
    }

    /// Makes windows of the results that are not matched. Those that share steps share a window.
    fn close(&mut self, ends: &[[StepId; 2]]) {
        let (mut groups, mut owners) = (
            Vec::<Vec<[StepId; 2]>>::new(),
            FxHashMap::<StepId, usize>::default(),
        );
        for &end in ends {
            if self.class(end[0]) == self.class(end[1]) {
                continue;
            }
            if self.agrees(end) {
                let window = self.window(vec![end], true);
                self.windows.push(window);
                continue;
            }
            let (mut pending, mut own, mut met) = (end.to_vec(), Vec::new(), None);
            while let Some(id) = pending.pop().map(|id| self.class(id)) {
                match owners.get(&id) {
                    Some(&group) => met = met.or(Some(group).filter(|&group| group < groups.len())),
                    None if self.is_unmatched(id) => {
                        owners.insert(id, groups.len());
                        own.push(id);
                        pending.extend(self.operands(id));
                    }
                    None => {}
                }
            }
            match met {
                Some(group) => {
                    owners.extend(own.into_iter().map(|id| (id, group)));
                    groups[group].push(end);
                }
                None => groups.push(vec![end]),
            }
        }
        for roots in groups {
            let window = self.window(roots, false);
            self.windows.push(window);
        }
    }

    /// Whether only one side computes this class.
    fn is_unmatched(&self, class: StepId) -> bool {
        let kind = self.program.kind(class);
        !self.is_taken[class.index()] && !kind.is_free() && !matches!(kind, Kind::Size(_))
    }
}
