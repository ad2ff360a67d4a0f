//! Applies rules to a graph until none matches. Start at [`Rewriting::run`].
//!
//! Each application leaves a [`Window`]: its nodes before and after, as two small graphs. The caller compares those.
//! Where the rest of the graph could see that strides or sharing have changed, the whole graph is a window too.

mod clean;
mod edit;
mod exposure;
mod plan;
mod window;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::clean::CleanUp;
use self::edit::{Edit, each_graph};
use self::exposure::Outline;
use self::plan::Splice;
use super::border::Subject;
use super::{Rule, Rules};
use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::base::limits;
use crate::base::wording::grouped;
use crate::config::Config;
use crate::infer::{Inference, Typed, infer_with};
use crate::ir::{Annotation, Graph, Name};

/// A graph while it is rewritten. A finding about it has its span in the file of rules.
pub(crate) struct Rewriting<'a> {
    pub(crate) graph: Graph,
    inference: Inference,
    config: &'a Config,
    pub(crate) applications: Vec<Application>,
    /// Each once, in the order of their first applications.
    pub(crate) windows: Vec<Window>,
    known: FxHashMap<String, usize>,
    /// How many nodes [`CleanUp::Dead`] and [`CleanUp::Common`] took away.
    pub(crate) removed: usize,
    /// How many more nodes may be added.
    room: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Application {
    pub(crate) rule: Name,
    /// The last node that it replaced, and where the node that that came from is written.
    pub(crate) node: Name,
    pub(crate) span: Span,
    pub(crate) window: usize,
}

pub(crate) struct Window {
    /// The rule or the clean-up.
    pub(crate) cause: Name,
    /// The place of the first application that it is of. One of the whole graph has none.
    pub(crate) application: Option<usize>,
    pub(crate) graphs: [Graph; 2],
    /// What the replacement returns. A built-in rule has no place.
    pub(crate) span: Span,
}

impl<'a> Rewriting<'a> {
    pub(crate) fn run(
        typed: Typed<'_>,
        rules: &Rules,
        clean_ups: &[CleanUp],
        config: &'a Config,
    ) -> Result<Rewriting<'a>, Diagnostic> {
        if let Some(rule) = rules
            .rules
            .iter()
            .find(|rule| rule.class.replacement.is_none())
        {
            let finding = Diagnostic::new(
                Code::InvalidValue,
                format!("`{}` has no `replacement`", rule.class.name),
            );
            return Err(finding
                .label(rule.class.span, "this can only be searched for")
                .with_help("add one with the parameters of `pattern`"));
        }
        let nodes: usize = typed.with_subgraphs().map(|own| own.graph.len()).sum();
        let mut rewriting = Rewriting {
            graph: typed.graph.clone(),
            inference: typed.inference.clone(),
            config,
            applications: Vec::new(),
            windows: Vec::new(),
            known: FxHashMap::default(),
            removed: 0,
            room: limits::REWRITE_NODES + limits::REWRITE_GROWTH * nodes,
        };
        let mut last = None;
        for _ in 0..limits::REWRITE_ROUNDS {
            let before = (rewriting.applications.len(), rewriting.removed);
            for rule in &rules.rules {
                last = rewriting.apply(rule, false)?.then_some(rule).or(last);
            }
            clean_ups
                .iter()
                .try_for_each(|&clean_up| rewriting.clean(clean_up))?;
            if before == (rewriting.applications.len(), rewriting.removed) {
                return Ok(rewriting);
            }
        }
        Err(endless(
            last,
            &format!("after {} rounds", limits::REWRITE_ROUNDS),
        ))
    }

    fn typed(&self) -> Typed<'_> {
        Typed::new(&self.graph, &self.inference)
    }

    /// Applies a rule at each match that overlaps no earlier one. True if there was any.
    fn apply(&mut self, rule: &Rule, is_built_in: bool) -> Result<bool, Diagnostic> {
        let mut planned = Vec::new();
        Subject::each(self.typed(), self.config, |subject| {
            planned.push(plan::splices(rule, subject, is_built_in, self.config))
        });
        let planned: Vec<Vec<Splice>> = planned.into_iter().collect::<Result<_, _>>()?;
        if planned.iter().all(Vec::is_empty) {
            return Ok(false);
        }
        let span = if is_built_in {
            Span::NONE
        } else {
            rule.result_span()
        };
        planned
            .iter()
            .flatten()
            .try_for_each(|splice| self.record(rule, splice, span))?;
        let is_hidden = planned.iter().flatten().all(|splice| splice.is_hidden);
        let before = (!is_hidden).then(|| (self.graph.clone(), Outline::of(self.typed())));
        let edits = self
            .typed()
            .with_subgraphs()
            .zip(planned)
            .map(|(typed, splices)| Edit::of_splices(typed, splices));
        self.edit(edits.collect()).map_err(|error| {
            let message = format!(
                "after `{}`, `{}` has an error: {}",
                rule.class.name,
                error.node().unwrap_or_default(),
                error.message()
            );
            let finding = Diagnostic::new(error.code(), message).label(
                span,
                "this gives its result other strides than the pattern's",
            );
            finding.with_help(
                "end the replacement with `.contiguous()`, or take the later call into the pattern",
            )
        })?;
        if let Some((graph, outline)) = before
            && (outline.is_none() || outline != Outline::of(self.typed()))
        {
            self.leave_whole(rule.class.name.clone(), graph, span);
        }
        Ok(true)
    }

    fn record(&mut self, rule: &Rule, splice: &Splice, span: Span) -> Result<(), Diagnostic> {
        let too_many = || {
            endless(
                Some(rule).filter(|_| span != Span::NONE),
                &format!(
                    "after the rules have added more than {} nodes",
                    grouped(limits::REWRITE_NODES)
                ),
            )
        };
        self.room = self
            .room
            .checked_sub(splice.instance.graph.len())
            .ok_or_else(too_many)?;
        let text = format!(
            "{}{}{}",
            rule.class.name, splice.window[0], splice.window[1]
        );
        let window = *self.known.entry(text).or_insert_with(|| {
            self.windows.push(Window {
                cause: rule.class.name.clone(),
                application: Some(self.applications.len()),
                graphs: splice.window.clone(),
                span,
            });
            self.windows.len() - 1
        });
        let (rule, (node, span)) = (rule.class.name.clone(), splice.named.clone());
        self.applications.push(Application {
            rule,
            node,
            span,
            window,
        });
        Ok(())
    }

    fn leave_whole(&mut self, cause: Name, before: Graph, span: Span) {
        let graphs = [before, self.graph.clone()];
        self.windows.push(Window {
            cause,
            application: None,
            graphs,
            span,
        });
    }

    /// Takes an edit for the graph and for each subgraph. Only the annotations that may have changed are renewed.
    fn edit(&mut self, edits: Vec<Edit>) -> Result<(), Diagnostic> {
        let (mut edits, mut stale) = (edits.into_iter(), Vec::new());
        each_graph(&mut self.graph, &mut |graph| {
            stale.extend(edits.next().map(|edit| edit.apply(graph)))
        });
        self.inference = infer_with(&self.graph, self.config);
        let mut findings = self
            .typed()
            .with_subgraphs()
            .flat_map(|typed| typed.inference.diagnostics());
        if let Some(error) = findings.find(|finding| finding.severity() == Severity::Error) {
            return Err(error.clone());
        }
        drop(findings);
        let renewed = self
            .typed()
            .with_subgraphs()
            .zip(stale)
            .map(|(typed, ids)| {
                Vec::from_iter(
                    ids.into_iter()
                        .map(|id| (id, Annotation::of(typed.inference.value(id)))),
                )
            });
        let mut renewed = Vec::from_iter(renewed).into_iter();
        each_graph(&mut self.graph, &mut |graph| {
            for (id, annotation) in renewed.next().into_iter().flatten() {
                graph.node_mut(id).annotation = annotation.map(Arc::new);
            }
        });
        Ok(())
    }
}

fn endless(rule: Option<&Rule>, when: &str) -> Diagnostic {
    let subject = rule.map_or("a clean-up".into(), |rule| format!("`{}`", rule.class.name));
    Diagnostic::new(
        Code::LimitExceeded,
        format!("{subject} still matches {when}"),
    )
    .label(
        rule.map_or(Span::NONE, Rule::result_span),
        "this leads to another match",
    )
    .with_help("add an `assert` to the pattern that is false for what the rules make")
}

impl Rule {
    fn result_span(&self) -> Span {
        self.class
            .replacement
            .as_ref()
            .map_or(self.class.span, |own| own.result.span)
    }
}
