//! Applies rules to a graph, and holds each application to `equiv`. Start at [`rewrite`].
//!
//! Values are compared on the nodes of each application alone, so a rule must be right for any operands of those
//! types. Strides and shared memory only matter where something sees them, and are compared on the whole graphs.

pub(crate) mod command;
mod report;

use std::fmt;

use crate::base::diag::{Diagnostic, Severity, Span};
use crate::config::Config;
use crate::engines::equivalence::{EdgeKind, Grade};
use crate::engines::rules::Rules;
use crate::engines::rules::rewrite::{Application, CleanUp, Rewriting, Window};
use crate::features::equiv::{Equiv, Equivalence};
use crate::infer::{Typed, infer_with};
use crate::ir::Graph;

const OF_VALUES: [EdgeKind; 4] = [
    EdgeKind::NonFinite,
    EdgeKind::SignedZero,
    EdgeKind::Precision,
    EdgeKind::Raises,
];
const STRUCTURAL: [EdgeKind; 2] = [EdgeKind::Aliasing, EdgeKind::Layout];

/// Applies `rules` until none matches, with the default options of [`Rewriter`].
///
/// ```
/// use fxi::testing::{Grade, RewriteError, rewrite};
///
/// let source = fxi::Source::from_text("def forward(self, x: 'f32[4]'):\n y = x ** 2\n return y")?;
/// let graph = &fxi::parse(&source).graphs[0];
///
/// let done = rewrite(graph, &fxi::rules! { Square(x) { x.pow(2) } => { x * x } }?)?;
/// assert_eq!(done.verdict, Grade::Proved);
/// assert!(done.graph.to_string().contains("= x * x"));
///
/// let wrong = rewrite(graph, &fxi::rules! { Square(x) { x.pow(2) } => { x + x } }?);
/// assert!(matches!(wrong, Err(RewriteError::Refused(_))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the graph or a rule has a fault, or an application is not shown to keep what the graph computes.
pub fn rewrite(graph: &Graph, rules: &Rules) -> Result<Rewritten, RewriteError> {
    Rewriter::new().apply(graph, rules)
}

/// How a graph is rewritten.
#[derive(Clone, Debug, Default)]
pub struct Rewriter {
    clean_ups: Vec<CleanUp>,
    config: Config,
    accepts_unknown: bool,
}

/// A graph after its rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewritten {
    /// The new graph. The nodes that no rule took keep their ids.
    pub graph: Graph,
    /// Of the new graph against the old one: the weakest that any change has.
    pub verdict: Grade,
    /// In the order in which they were made.
    pub applications: Vec<Applied>,
    /// How many nodes were dead, or repeated another.
    pub removed: usize,
}

/// One use of a rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applied {
    /// The name of the rule.
    pub rule: String,
    /// The name of the last node that it replaced.
    pub node: String,
    /// Where that node is written, or the one that it was made in place of.
    pub span: Span,
    /// Of the replacement against the matched nodes.
    pub verdict: Grade,
}

/// Why no graph was made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError {
    /// The first error of the graph that was given.
    #[error("the graph has an error: {0}")]
    Graph(Diagnostic),
    /// A rule does not fit a match, or never ends. The span is in the text of the rules.
    #[error("{0}")]
    Rule(Diagnostic),
    /// A change was not shown to keep what the graph computes.
    #[error("{0}")]
    Refused(Box<Refusal>),
}

/// A change that differs, has an edge, or could not be judged. It is displayed with its witness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The name of the rule or of the clean-up.
    pub rule: String,
    /// `None` if each application passed alone, and the whole graph did not.
    pub application: Option<Applied>,
    /// What was compared: the nodes before the change, and after it.
    pub graphs: [Graph; 2],
    /// What that found.
    pub found: Equivalence,
    /// The replacement, in the text of the rules.
    span: Span,
}

impl Rewriter {
    /// Makes no clean-up, and refuses every edge.
    pub fn new() -> Rewriter {
        Rewriter::default()
    }

    /// Also makes these clean-ups, after the rules in each round.
    pub fn clean(self, clean_ups: &[CleanUp]) -> Rewriter {
        Rewriter {
            clean_ups: clean_ups.into(),
            ..self
        }
    }

    /// Accepts the edges of one more kind.
    pub fn ignore(mut self, kind: EdgeKind) -> Rewriter {
        self.config.ignore.push(kind.code());
        self
    }

    /// The custom operators, and the kinds of edge that are accepted in place of any so far.
    pub fn config(self, config: Config) -> Rewriter {
        Rewriter { config, ..self }
    }

    /// Goes on where nothing could be shown, as with a custom operator. The verdict is then `Unknown`.
    pub fn accept_unknown(self, accepts_unknown: bool) -> Rewriter {
        Rewriter {
            accepts_unknown,
            ..self
        }
    }

    /// Applies each rule in turn at all of its matches, and repeats that until nothing changes.
    ///
    /// # Errors
    /// If the graph or a rule has a fault, or an application is not shown to keep what the graph computes.
    pub fn apply(&self, graph: &Graph, rules: &Rules) -> Result<Rewritten, RewriteError> {
        let inference = infer_with(graph, &self.config);
        let typed = Typed::new(graph, &inference);
        let findings = Vec::from_iter(
            typed
                .with_subgraphs()
                .flat_map(|own| own.inference.diagnostics()),
        );
        if let Some(error) = findings
            .into_iter()
            .find(|own| own.severity() == Severity::Error)
        {
            return Err(RewriteError::Graph(error.clone()));
        }
        let done = Rewriting::run(typed, rules, &self.clean_ups, &self.config)
            .map_err(RewriteError::Rule)?;
        let applied = |own: &Application, verdict| Applied {
            rule: own.rule.to_string(),
            node: own.node.to_string(),
            span: own.span,
            verdict,
        };
        let mut verdicts = Vec::new();
        for window in done.windows {
            let found = self.compare(&window);
            let is_accepted =
                self.accepts_unknown && found.verdict == Grade::Unknown && found.edges.is_empty();
            if !found.holds() && !is_accepted {
                return Err(RewriteError::Refused(Box::new(Refusal {
                    rule: window.cause.to_string(),
                    application: window
                        .application
                        .map(|place| applied(&done.applications[place], found.verdict)),
                    graphs: window.graphs,
                    found,
                    span: window.span,
                })));
            }
            verdicts.push(found.verdict);
        }
        Ok(Rewritten {
            graph: done.graph,
            verdict: verdicts.iter().copied().max().unwrap_or(Grade::Proved),
            applications: done
                .applications
                .iter()
                .map(|own| applied(own, verdicts[own.window]))
                .collect(),
            removed: done.removed,
        })
    }

    fn compare(&self, window: &Window) -> Equivalence {
        let ignored = if window.application.is_some() {
            &STRUCTURAL[..]
        } else {
            &OF_VALUES
        };
        let equiv = ignored
            .iter()
            .copied()
            .fold(Equiv::new().config(self.config.clone()), Equiv::ignore);
        let [before, after] = &window.graphs;
        equiv
            .compare(before, after)
            .unwrap_or_else(|error| Equivalence {
                notes: vec![error.to_string()],
                ..Equivalence::default()
            })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", report::heading(self), report::evidence(self))
    }
}
