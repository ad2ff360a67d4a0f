//! Hands a window to the search: as graphs with inputs, at sizes for its symbols, and each distinct one once.

use super::examine::Examiner;
use super::excerpt::{Excerpt, Sizes};
use super::findings::Witness;
use super::matching::Window;
use super::program::{Kind, StepId};
use super::search::{Goal, Search, Searched, Source, Subjects, sizes_to_try};
use crate::engines::eval::NamedData;
use crate::ir::Name;

impl Examiner<'_> {
    /// Each distinct window is searched once.
    pub(super) fn search(&self, window: &Window, goal: Goal) -> Searched {
        let excerpt = Excerpt::of(self.matching, window);
        let names = excerpt.named_inputs();
        let is_own = names
            .iter()
            .any(|(_, name)| self.study.given.get(name).is_some())
            || !self.fixed_sizes.is_empty();
        let key = (excerpt.key(), goal);
        let solved = || {
            self.study
                .solved
                .0
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner)
        };
        let known = solved().get(&key).filter(|_| !is_own).cloned();
        let mut searched = known.unwrap_or_else(|| {
            let searched = self.search_afresh(&excerpt, goal);
            solved().extend((!is_own).then(|| (key, searched.clone())));
            searched
        });
        let witnesses = searched.edges.iter_mut().map(|(_, witness)| witness);
        witnesses
            .chain(&mut searched.difference)
            .for_each(|witness| witness.rename(&names));
        searched
    }

    fn search_afresh(&self, excerpt: &Excerpt<'_>, goal: Goal) -> Searched {
        let search = Search {
            seed: self.study.seed,
            runner: self.study.runner,
            tolerance: None,
        };
        let mut all = Searched::default();
        for (subjects, _) in self.subjects(excerpt).take(if goal == Goal::Everything {
            2 + excerpt.bounded().len()
        } else {
            1
        }) {
            let searched = search.at_any_size(&subjects, goal);
            if searched.difference.is_some() || all.runs == 0 {
                all = searched;
            }
            if all.difference.is_some() {
                break;
            }
        }
        all
    }

    /// At each set of sizes at which both sides are well typed. If there is none, at the first.
    pub(super) fn subjects(
        &self,
        excerpt: &Excerpt<'_>,
    ) -> impl Iterator<Item = (Subjects, Sizes)> {
        let inputs = excerpt.named_inputs();
        let numbered = Vec::from_iter(
            inputs
                .iter()
                .enumerate()
                .map(|(place, &(id, _))| (id, Name::from(format!("input_{place}")))),
        );
        let mut given = NamedData::new();
        let source = |((id, name), (_, numbered)): (&(StepId, Name), &(StepId, Name))| {
            let own = self
                .study
                .given
                .get(name)
                .filter(|_| self.program.kind(*id).is_free());
            own.into_iter()
                .for_each(|data| given.insert(&**numbered, data.clone()));
            match self.program.kind(*id) {
                Kind::Draw {
                    is_normal: false, ..
                } if own.is_none() => Source::Uniform,
                Kind::Draw { .. } => Source::Fixed,
                _ if own.is_some() => Source::Fixed,
                _ => Source::Any,
            }
        };
        let sources = Vec::from_iter(inputs.iter().zip(&numbered).map(source));
        let has_functions = excerpt
            .all_steps()
            .any(|id| self.matching.usages[id.index()].has_functions);
        let at = move |sizes: Sizes| {
            (
                Subjects::new(
                    excerpt.graphs(&numbered, &sizes),
                    sources.clone(),
                    given.clone(),
                    has_functions,
                ),
                sizes,
            )
        };
        let choices = sizes_to_try(&excerpt.symbols(), &self.fixed_sizes, &excerpt.bounded());
        let mut typed = choices
            .clone()
            .into_iter()
            .map(at.clone())
            .filter(|(it, _)| it.is_well_typed())
            .peekable();
        let fallback = typed
            .peek()
            .is_none()
            .then(|| choices.into_iter().next().map(at));
        typed.chain(fallback.flatten())
    }
}

impl Witness {
    /// Gives the inputs their own names in place of their numbers.
    pub(super) fn rename(&mut self, names: &[(StepId, Name)]) {
        let own = |name: &str| names.get(name.strip_prefix("input_")?.parse::<usize>().ok()?);
        self.inputs = self
            .inputs
            .renamed(|name| own(name).map_or(name, |(_, own)| own).into());
    }
}
