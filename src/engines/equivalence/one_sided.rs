//! Assertions and effects that only one side has. No result depends on them, so no window holds them.

use super::examine::Examiner;
use super::findings::{Change, EdgeKind, Grade, Obstacle};
use super::search::Goal;
use crate::base::wording::count;

impl Examiner<'_> {
    /// Assertions that only one side makes.
    pub(super) fn examine_checks(&mut self) {
        let classes = self.interface.checks.each_ref().map(|it| {
            rustc_hash::FxHashSet::from_iter(it.iter().map(|&id| self.matching.class(id)))
        });
        let lone = [0, 1].map(|side| {
            let checks = self.interface.checks[side].iter().copied();
            Vec::from_iter(
                checks.filter(|&id| !classes[1 - side].contains(&self.matching.class(id))),
            )
        });
        let at = |side: usize, place: usize| {
            lone[side]
                .get(place)
                .copied()
                .unwrap_or(self.interface.nothing)
        };
        let roots = Vec::from_iter(
            (0..lone[0].len().max(lone[1].len())).map(|place| [at(0, place), at(1, place)]),
        );
        if roots.is_empty() || !self.study.reports(EdgeKind::Raises) {
            return;
        }
        let places = [0, 1].map(|side| {
            lone[side]
                .first()
                .and_then(|&id| self.program.place(id))
                .unwrap_or(&self.interface.ends[side])
                .clone()
        });
        let window = self.matching.completed(&self.matching.window(roots, false));
        let searched = self.search(
            &self.matching.in_context(&window).unwrap_or(window),
            Goal::Everything,
        );
        match searched
            .edges
            .into_iter()
            .find(|(kind, _)| *kind == EdgeKind::Raises)
        {
            Some((kind, witness)) => self.add_edge(kind, String::new(), places, Some(witness)),
            None if lone.iter().any(Vec::is_empty) => {
                let assertions = count(lone[0].len() + lone[1].len(), "assertion");
                self.findings.notes.push(format!(
                    "only one side makes {assertions}, which no input that was tried breaks"
                ));
            }
            None => {}
        }
    }

    /// Calls that act outside the graph, and that only one side makes.
    pub(super) fn examine_lone_effects(&mut self) {
        let [ours, theirs] = &self.interface.effects;
        let paired = ours.len().min(theirs.len());
        if ours.len() != theirs.len() {
            let lone = [ours, theirs].map(|it| {
                Vec::from_iter(
                    it[paired..]
                        .iter()
                        .filter_map(|&id| self.program.place(id).cloned()),
                )
            });
            self.findings.changes.push(Change {
                grade: Grade::Unknown,
                parting: [0, 1].map(|side| {
                    lone[side]
                        .first()
                        .unwrap_or(&self.interface.ends[side])
                        .clone()
                }),
                nodes: lone,
                obstacle: Some(Obstacle::Order),
                witness: None,
                rules: Vec::new(),
            });
        }
    }
}
