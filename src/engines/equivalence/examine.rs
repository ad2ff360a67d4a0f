//! Grades each window alone.

use std::collections::BTreeMap;

use super::Study;
use super::edges::of_precision;
use super::excerpt::{Excerpt, Sizes};
use super::findings::{Change, EdgeFound, EdgeKind, Findings, Grade, Obstacle, Place, Witness};
use super::matching::{Matching, Window};
use super::pairing::{Pairing, Version};
use super::program::{Interface, Kind, Program, StepId, Token, sizes_of, spell_call};
use super::search::{Goal, Searched};
use crate::base::arrange::Arrange;
use crate::base::wording::count;
use crate::ir::Name;
use crate::ops::facts::effects::Copying;

pub(super) struct Examiner<'e> {
    pub(super) study: &'e Study<'e>,
    pub(super) matching: &'e Matching<'e>,
    pub(super) interface: &'e Interface,
    pub(super) program: &'e Program<'e>,
    pub(super) findings: Findings,
    /// The windows that differ alone, and among them any that is proved.
    pub(super) differing: Vec<&'e Window>,
    /// For each edge that only the whole graphs can confirm, the window that has it.
    pub(super) doubtful: Vec<&'e Window>,
    unsearched: usize,
    pub(super) fixed_sizes: Sizes,
}

impl<'e> Examiner<'e> {
    pub(super) fn new(
        study: &'e Study<'e>,
        matching: &'e Matching<'e>,
        interface: &'e Interface,
    ) -> Examiner<'e> {
        let program = matching.program;
        let mut fixed_sizes = Sizes::default();
        for id in program.ids().filter(|&id| program.kind(id).is_free()) {
            let given = study
                .given
                .get(program.node(id).name())
                .and_then(|it| it.as_tensor());
            for (axis, size) in sizes_of(program.value(id)).iter().enumerate() {
                let own = given
                    .and_then(|it| it.shape().get(axis))
                    .map(|&size| size as i64);
                fixed_sizes.extend(size.as_symbol().zip(own));
                let bound = |name: &'static str| {
                    Some((name, study.symbols.iter().find(|(own, _)| own == name)?.1))
                };
                fixed_sizes.extend(size.symbols().into_iter().filter_map(bound));
            }
        }
        let findings = Findings {
            results: interface
                .outputs
                .iter()
                .map(|it| {
                    (
                        it.name.clone(),
                        it.steps.map(|id| super::bare(program.value(id))),
                    )
                })
                .collect(),
            ..Findings::default()
        };
        Examiner {
            study,
            matching,
            interface,
            program,
            findings,
            differing: Vec::new(),
            doubtful: Vec::new(),
            unsearched: 0,
            fixed_sizes,
        }
    }

    pub(super) fn examine_all(&mut self) {
        let mut windows = Vec::from_iter(&self.matching.windows);
        windows.arrange_by(|window| {
            window
                .first_novel
                .unwrap_or(window.roots[0][1].max(window.roots[0][0]))
        });
        for window in windows {
            let mut change = self.change(window);
            if window.is_proved {
                self.examine_proved(window, &mut change);
            } else {
                self.examine_unproved(window, &mut change);
            }
            if let Some((message, side, step)) =
                of_precision(self.program, window).filter(|_| change.grade.passes())
            {
                let mut at = change.parting.clone();
                at[side] = self.program.place(step).unwrap_or(&at[side]).clone();
                self.add_edge(EdgeKind::Precision, message, at, None);
            }
            self.findings.changes.push(change);
        }
        self.examine_checks();
        self.examine_lone_effects();
        if self.unsearched > 0 {
            let stretches = count(self.unsearched, "proved change");
            self.findings.notes.push(format!(
                "{stretches} could not be run, and so may have edges that were not found"
            ));
        }
    }

    pub(super) fn differing_roots(&self) -> impl Iterator<Item = [StepId; 2]> {
        self.differing
            .iter()
            .flat_map(|window| window.roots.iter().copied())
    }

    /// Where a result is returned or written, for a side that has no step of its own there.
    fn end(&self, root: [StepId; 2], side: usize) -> Place {
        let outputs = self
            .interface
            .outputs
            .iter()
            .find(|outputs| outputs.steps == root);
        outputs
            .map_or(&self.interface.ends[side], |outputs| &outputs.places[side])
            .clone()
    }

    fn change(&self, window: &Window) -> Change {
        let root = window.roots[0];
        let place = |side: usize, step: Option<StepId>| {
            let is_own = |id: &StepId| {
                (id.index() >= self.interface.first_of_b) == (side == 1)
                    && !self.program.kind(*id).is_free()
            };
            let step = step.or(Some(root[side])).filter(is_own);
            step.and_then(|id| self.program.place(id).cloned())
                .unwrap_or_else(|| self.end(root, side))
        };
        // Where B goes astray before the end, A's first step of the same type stands for the same.
        let astray = window
            .first_novel
            .filter(|&id| !window.roots.iter().any(|root| root[1] == id));
        let counterpart = astray.and_then(|id| {
            window.own[0]
                .iter()
                .copied()
                .find(|&own| self.matching.is_lone([own, id]))
        });
        let mut rules = Vec::from_iter(
            window
                .own
                .iter()
                .flatten()
                .flat_map(|id| &self.matching.usages[id.index()].rules)
                .copied(),
        );
        rules.sort_unstable();
        rules.dedup();
        let repeated = self.matching.first_repeat(root).filter(|[_, theirs]| {
            !window.is_proved && window.first_novel.is_none_or(|novel| *theirs < novel)
        });
        let parting = match repeated {
            Some([ours, theirs]) => [place(0, Some(ours)), place(1, Some(theirs))],
            None => [place(0, counterpart), place(1, window.first_novel)],
        };
        Change {
            grade: Grade::Proved,
            nodes: window.own.each_ref().map(|steps| {
                steps
                    .iter()
                    .filter_map(|&id| self.program.place(id).cloned())
                    .collect()
            }),
            parting,
            obstacle: None,
            witness: None,
            rules,
        }
    }

    /// Whether both sides make the same computing calls, so that only views, copies or the order of operands differ.
    fn is_rearranged(&self, window: &Window) -> bool {
        let calls = |side: usize| {
            let sites = window.own[side].iter().map(|&id| self.program.site(id));
            let computing = sites.filter(|site| {
                site.operator
                    .is_some_and(|it| !it.returns_view() && it.copies() != Some(Copying::Layout))
            });
            Vec::from_iter(computing.map(|site| {
                let mut call = Vec::new();
                spell_call(site, &mut call, &mut |_, call| {
                    call.push(Token::Word("operand"))
                });
                call
            }))
        };
        calls(0) == calls(1)
    }

    fn examine_proved(&mut self, window: &'e Window, change: &mut Change) {
        let kinds = [
            EdgeKind::NonFinite,
            EdgeKind::SignedZero,
            EdgeKind::Precision,
            EdgeKind::Raises,
        ];
        if self.is_rearranged(window) || !kinds.iter().any(|&kind| self.study.reports(kind)) {
            return;
        }
        let completed = self.matching.completed(window);
        let searched = Some(&completed)
            .filter(|it| !it.is_cut)
            .map(|it| self.search(it, Goal::Edges));
        match searched.filter(|it| it.obstacle.is_none()) {
            // The proof may rest on how the window's inputs relate, which the whole graphs will show.
            Some(Searched {
                difference: Some(witness),
                ..
            }) => {
                self.differing
                    .extend((!witness.is_shrunk).then_some(window));
                self.unsearched += 1;
            }
            Some(searched) => self.keep_edges(window, &completed, searched, change),
            None => self.unsearched += 1,
        }
    }

    fn examine_unproved(&mut self, window: &'e Window, change: &mut Change) {
        let mut completed = self.matching.completed(window);
        let excerpt = Excerpt::of(self.matching, &completed);
        let mut searched = self.search(&completed, Goal::Everything);
        if (searched.difference.is_some() && !searched.needs_exact_values)
            || matches!(searched.obstacle, Some(Obstacle::NoResult))
        {
            let within = self
                .matching
                .in_context(&completed)
                .map(|it| (self.search(&it, Goal::Everything), it));
            if let Some((found, grown)) =
                within.filter(|(it, _)| it.is_thorough && it.obstacle.is_none())
            {
                (searched, completed) = (found, grown);
            }
        }
        let bodies = self.compare_bodies(&excerpt, change);
        change.obstacle = match (&searched.difference, self.unknown_constant(&excerpt, true)) {
            _ if !excerpt.is_in_step() => Some(Obstacle::Order),
            (Some(_), _) if self.may_draw_otherwise(&excerpt) => Some(Obstacle::Draws),
            (Some(_), Some(name)) => Some(Obstacle::Constant(name)),
            (Some(_), None) => None,
            _ => searched
                .obstacle
                .clone()
                .or((!bodies.passes()).then_some(Obstacle::Body)),
        };
        change.grade = match (&change.obstacle, &searched.difference) {
            (Some(_), _) => Grade::Unknown,
            (None, Some(_)) => Grade::Differs,
            (None, None) => Grade::Tested,
        };
        if change.grade == Grade::Differs {
            self.differing.push(window);
            change.witness = searched.difference.take();
        }
        self.keep_edges(window, &completed, searched, change);
    }

    /// Whether both sides read random numbers, and nothing says that they use the same ones for the same elements.
    fn may_draw_otherwise(&self, excerpt: &Excerpt<'_>) -> bool {
        let [ours, theirs] = [0, 1].map(|side| excerpt.last_draw(side));
        let Some(last) = ours.zip(theirs).map(|(ours, theirs)| ours.max(theirs)) else {
            return false;
        };
        // For each draw of a side: whether it is implied, unless fxi does not know its form.
        let mut forms = [BTreeMap::new(), BTreeMap::new()];
        for id in self.program.ids() {
            let own = &mut forms[usize::from(id.index() >= self.interface.first_of_b)];
            match *self.program.kind(id) {
                Kind::Draw {
                    ordinal,
                    is_implied,
                    ..
                } => _ = own.insert(ordinal, Some(is_implied)),
                Kind::Random(ordinal) => _ = own.insert(ordinal, None),
                _ => {}
            }
        }
        let [ours, theirs] = forms;
        ours.len() != theirs.len() || ours.range(..=last).ne(theirs.range(..=last))
    }

    /// The first constant among the inputs whose value is not known. With `or_shared`, also one that both sides read.
    pub(super) fn unknown_constant(&self, excerpt: &Excerpt<'_>, or_shared: bool) -> Option<Name> {
        let is_constant = |id: &&StepId| matches!(*self.program.kind(**id), Kind::Constant { is_shared } if or_shared || !is_shared);
        let mut names = excerpt
            .inputs
            .iter()
            .filter(is_constant)
            .map(|&id| self.program.node(id).name.clone());
        names.find(|name| self.study.given.get(name).is_none())
    }

    /// Compares the subgraphs that the two sides run, since a run may never reach them. The parting moves into them.
    fn compare_bodies(&self, excerpt: &Excerpt<'_>, change: &mut Change) -> Grade {
        let [ours, theirs] = excerpt.steps.each_ref().map(|steps| {
            Vec::from_iter(
                steps
                    .iter()
                    .filter_map(|&id| Some((id, self.program.body(id)?.original?))),
            )
        });
        let mut worst = Grade::Proved;
        for (&(a, first), &(b, second)) in
            ours.iter().zip(&theirs).filter(|((a, _), (b, _))| a != b)
        {
            let versions = [first, second].map(Version::from);
            let inner = Pairing::by_position(versions)
                .ok()
                .and_then(|pairing| self.study.compare(versions, &pairing));
            let parting = inner
                .as_ref()
                .and_then(Findings::parting)
                .filter(|_| worst.passes());
            for (side, (parting, typed)) in parting
                .iter()
                .flat_map(|it| it.parting.iter().zip([first, second]))
                .enumerate()
            {
                let body = [a, b][side];
                let reads_it = |id: &&StepId| {
                    self.matching
                        .operands(**id)
                        .iter()
                        .any(|&it| self.matching.class(it) == body)
                };
                if let Some(call) = excerpt.steps[side]
                    .iter()
                    .find(reads_it)
                    .and_then(|&id| self.program.place(id))
                {
                    let entered = [(call.node, typed.graph.name.clone())];
                    let calls = [&call.calls[..], &entered, &parting.calls].concat().into();
                    change.parting[side] = Place {
                        stage: call.stage,
                        calls,
                        node: parting.node,
                    };
                }
            }
            worst = worst.max(inner.map_or(Grade::Unknown, |it| it.grade));
        }
        worst
    }

    /// Adds those edges of a window that the steps before it do not rule out.
    fn keep_edges(
        &mut self,
        window: &'e Window,
        completed: &Window,
        mut searched: Searched,
        change: &Change,
    ) {
        searched.edges.retain(|(kind, _)| self.study.reports(*kind));
        let goal = if window.is_proved {
            Goal::Edges
        } else {
            Goal::Everything
        };
        let grown = (!searched.edges.is_empty())
            .then(|| self.matching.in_context(completed))
            .flatten();
        if let Some(within) = grown
            .map(|it| self.search(&it, goal))
            .filter(|it| it.obstacle.is_none() && it.difference.is_none())
        {
            searched
                .edges
                .retain(|(kind, _)| within.edges.iter().any(|(own, _)| own == kind));
        }
        for (kind, witness) in searched.edges {
            self.doubtful
                .extend((kind == EdgeKind::SignedZero).then_some(window));
            self.add_edge(kind, String::new(), change.parting.clone(), Some(witness));
        }
    }

    pub(super) fn add_edge(
        &mut self,
        kind: EdgeKind,
        message: String,
        at: [Place; 2],
        witness: Option<Witness>,
    ) {
        let edge = EdgeFound {
            kind,
            message,
            at,
            witness,
            adds_sharing: false,
        };
        self.findings.edges.push(edge);
    }
}
