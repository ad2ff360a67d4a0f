//! Finds where a rule matches in a graph, or else where it comes nearest.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::border::{Region, Subject};
use super::conditions::Bindings;
use super::evaluate::Halt;
use super::matcher::{Attempt, Matcher};
use super::obstacle::{Cause, Obstacle};
use super::sieve::Outline;
use super::{Rule, Rules};
use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::config::Config;
use crate::infer::{Typed, infer};
use crate::ir::{Arg, Graph, Name, NodeId};

/// A place with more obstacles than this is not near.
const MOST_OBSTACLES: usize = 3;

/// A place where the pattern of a rule fits.
#[derive(Clone, Debug)]
pub struct Match {
    pub(super) rule: Name,
    pub(super) region: Region,
    pub(super) results: Vec<NodeId>,
    pub(super) names: Vec<Name>,
    pub(super) bindings: Bindings,
}

/// A place where a pattern would fit, but for a few things.
#[derive(Clone, Debug)]
pub(crate) struct Miss {
    pub(crate) obstacles: usize,
    /// How many of the pattern's calls are there.
    pub(crate) fitting: usize,
    /// The node that the first obstacle is at.
    pub(crate) node: NodeId,
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) reason: String,
    /// In the file of rules.
    pub(crate) span: Span,
}

impl Match {
    /// The name of the rule.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The nodes that were matched, in the graph's order.
    pub fn nodes(&self) -> &[NodeId] {
        &self.region.nodes
    }

    /// Those of them that the pattern returns, in its order.
    pub fn results(&self) -> &[NodeId] {
        &self.results
    }

    /// Each parameter of the pattern, with the node or the literal that it stands for.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &Arg)> {
        let pairs = self.names.iter().zip(&self.bindings.parameters);
        pairs.filter_map(|(name, arg)| Some((&**name, arg.as_ref()?)))
    }
}

impl Miss {
    /// The least is the nearest.
    pub(crate) fn distance(&self) -> impl Ord + use<> {
        (self.obstacles, Reverse(self.fitting))
    }
}

impl Rules {
    /// The matches of each rule in turn, in the graph's order. They may overlap. Subgraphs are not searched.
    ///
    /// # Errors
    /// If a rule passes a limit.
    pub fn find(&self, graph: &Graph) -> Result<Vec<Match>, Diagnostic> {
        let (inference, mut found) = (infer(graph), None);
        Subject::each(
            Typed::new(graph, &inference),
            &Config::default(),
            |subject| {
                found.get_or_insert_with(|| {
                    self.rules
                        .iter()
                        .map(|rule| rule.matches(subject))
                        .collect::<Result<Vec<_>, _>>()
                });
            },
        );
        Ok(found.transpose()?.unwrap_or_default().concat())
    }
}

impl Rule {
    fn matcher<'a>(&'a self, subject: &Subject<'a>, tolerance: usize) -> Matcher<'a> {
        let (typed, written) = (subject.typed, subject.written.graph);
        Matcher {
            pattern: &self.pattern,
            typed,
            written,
            tolerance,
        }
    }

    pub(crate) fn matches(&self, subject: &Subject<'_>) -> Result<Vec<Match>, Diagnostic> {
        let (matcher, mut found, mut seen) =
            (self.matcher(subject, 0), Vec::new(), FxHashSet::default());
        let outline = Outline::of(&self.pattern, self.pattern.root);
        for root in subject.sieve().candidates(subject.typed.graph, &outline) {
            let settled = matcher.attempts(root, |attempt| match self.settle(&attempt, subject) {
                Ok(own)
                    if self.pattern.results.len() == 1 || seen.insert(own.region.nodes.clone()) =>
                {
                    ControlFlow::Break(Ok(own))
                }
                Err(Obstacle {
                    cause: Cause::Condition(Halt::Fault(fault)),
                    ..
                }) if fault.code() == Code::LimitExceeded => ControlFlow::Break(Err(fault)),
                _ => ControlFlow::Continue(()),
            });
            found.extend(settled?.transpose()?);
        }
        Ok(found)
    }

    /// For an attempt whose calls all fit.
    fn settle<'a>(
        &self,
        attempt: &Attempt<'a>,
        subject: &Subject<'a>,
    ) -> Result<Match, Obstacle<'a>> {
        let bindings = self.admit(attempt, subject.typed)?;
        let matched = Vec::from_iter(
            attempt
                .calls
                .iter()
                .flatten()
                .chain(&attempt.passed)
                .copied(),
        );
        let results = Vec::from_iter(
            self.pattern
                .results
                .iter()
                .filter_map(|id| attempt.calls[id.index()]),
        );
        let mut operands = Vec::new();
        for arg in bindings.parameters.iter().flatten() {
            arg.for_each_leaf(&mut |leaf| operands.extend(leaf.as_node()));
        }
        Ok(Match {
            rule: self.class.name.clone(),
            region: subject.region(&matched, &results, &operands)?,
            results,
            names: self
                .class
                .pattern
                .parameters
                .iter()
                .map(|own| own.name.clone())
                .collect(),
            bindings,
        })
    }

    /// The first of the places with the fewest obstacles, and among those with the most calls that fit.
    pub(crate) fn nearest_miss(
        &self,
        subject: &Subject<'_>,
        most_obstacles: usize,
    ) -> Option<Miss> {
        let (typed, exact) = (subject.typed, self.matcher(subject, 0));
        // A near place has the pattern's last call, or reads a call that this one reads in the pattern.
        let mut roots = Vec::from_iter(
            typed
                .sites()
                .filter(|&site| exact.may_be(self.pattern.root, site))
                .map(|site| site.id),
        );
        let parts = self.pattern.graph[self.pattern.root].operands();
        for site in typed.sites().filter(|&site| {
            parts
                .iter()
                .any(|&part| self.pattern.part(part).is_some() && exact.may_be(part, site))
        }) {
            roots.extend(
                site.users()
                    .filter(|reader| reader.node().target.is_call())
                    .map(|reader| reader.id),
            );
        }
        roots.arrange_by(|&id| subject.place(id));
        roots.dedup();
        (1..=most_obstacles.min(MOST_OBSTACLES)).find_map(|tolerance| {
            let (matcher, mut nearest) = (self.matcher(subject, tolerance), None::<Miss>);
            for &root in &roots {
                // A place with too many ways to try has no say.
                _ = matcher.attempts(root, |attempt| {
                    let miss = self.miss(&attempt, subject, nearest.as_ref());
                    nearest = miss.or(nearest.take());
                    ControlFlow::<()>::Continue(())
                });
            }
            nearest
        })
    }

    /// `None` unless the attempt is a miss, and is nearer than `rival`.
    fn miss<'a>(
        &self,
        attempt: &Attempt<'a>,
        subject: &Subject<'a>,
        rival: Option<&Miss>,
    ) -> Option<Miss> {
        let others = attempt
            .obstacles
            .iter()
            .filter(|own| matches!(own.cause, Cause::Operator));
        let fitting = attempt.calls.iter().flatten().count() - others.count();
        let obstacles = attempt.obstacles.len().max(1);
        if fitting == 0
            || rival.is_some_and(|own| {
                (own.obstacles, Reverse(own.fitting)) <= (obstacles, Reverse(fitting))
            })
        {
            return None;
        }
        let first = attempt
            .obstacles
            .first()
            .cloned()
            .or_else(|| self.settle(attempt, subject).err())?;
        let (node, matched) = (
            subject.as_written(first.node),
            attempt.calls.iter().flatten(),
        );
        let shown = matched
            .copied()
            .chain([first.node])
            .chain(first.other_node());
        let nodes = std::collections::BTreeMap::from_iter(
            shown
                .map(|id| subject.as_written(id))
                .map(|id| (subject.place(id), id)),
        );
        let (reason, span) = first.explain(self, subject);
        Some(Miss {
            obstacles,
            fitting,
            node,
            nodes: nodes.into_values().collect(),
            reason,
            span,
        })
    }
}
