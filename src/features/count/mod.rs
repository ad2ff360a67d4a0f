//! Counts frames and calls, and holds them to what a test expects.

pub(crate) mod command;
pub(crate) mod report;
mod spelling;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;

use self::spelling::Spelling;
use crate::base::arrange::Arrange;
use crate::base::wording;
use crate::infer::higher_order::HigherOrder;
use crate::ir::Graph;

/// Counts graphs, and the nodes in them that call a function, a method or a module.
///
/// ```
/// use fxi::testing::{Expected, count};
///
/// let graphs = fxi::parse(&fxi::Source::read("corpus/compare/before.py")?).graphs;
/// let count = count(&graphs);
/// assert_eq!((count.frames(), count.ops(), count.calls_of("aten.copy_.default")), (1, 5, 2));
///
/// let unmet = Expected::new().frames(1).calls_of("aten.copy.default", 0).check(&count);
/// assert_eq!(unmet[0].to_string(), "expected 0 calls of aten.copy.default, found 1");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn count<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> Count {
    let mut total = Count::default();
    for graph in graphs {
        total.frames += 1;
        for (_, node) in graph.nodes().filter(|(_, node)| node.target.is_call()) {
            *total.targets.entry(node.target.to_string()).or_default() += 1;
            if let Some((operator, _)) = HigherOrder::wrapped_by(node) {
                *total.wrapped.entry(operator.into()).or_default() += 1;
            }
        }
        if !graph.subgraphs.is_empty() {
            let mut nested = count(Vec::from_iter(graph.subgraphs()));
            let deeper = nested.subgraphs.take();
            total += Count {
                subgraphs: Some(Box::new(nested)),
                ..Count::default()
            };
            total += Count {
                subgraphs: deeper,
                ..Count::default()
            };
        }
    }
    total
}

/// How many graphs and calls there are. Counts of several files add up with `+=`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Count {
    frames: usize,
    targets: BTreeMap<String, usize>,
    /// The operators that are called through a wrapper, such as `with_effects`.
    wrapped: BTreeMap<String, usize>,
    subgraphs: Option<Box<Count>>,
}

impl Count {
    /// The top-level graphs. A training step has two.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The calls in those graphs. Getitems and arithmetic on sizes count, and a `cond` is one.
    pub fn ops(&self) -> usize {
        self.targets.values().sum()
    }

    /// The calls of one target, such as `aten.mm.default` or `operator.getitem`. `aten.mm` stands for all of its
    /// overloads, and `mm` also for `torch.mm` and `Tensor.mm`.
    pub fn calls_of(&self, target: &str) -> usize {
        let wanted = Spelling::new(target);
        self.calls_where(|own| wanted.names(own))
    }

    /// The calls that keep a target from being absent: in subgraphs too, and as the Python API spells it.
    fn traces_of(&self, target: &str) -> usize {
        let wanted = Spelling::new(target);
        let everywhere = [self].into_iter().chain(self.subgraphs());
        everywhere
            .map(|count| count.calls_where(|own| wanted.names(own) || wanted.may_name(own)))
            .sum()
    }

    fn calls_where(&self, is_wanted: impl Fn(&str) -> bool) -> usize {
        self.targets
            .iter()
            .chain(&self.wrapped)
            .filter(|(own, _)| is_wanted(own))
            .map(|(_, calls)| calls)
            .sum()
    }

    /// Each target with its calls, the most called first.
    pub fn targets(&self) -> Vec<(&str, usize)> {
        let mut targets = Vec::from_iter(
            self.targets
                .iter()
                .map(|(target, &calls)| (&**target, calls)),
        );
        targets.arrange_by(|&(_, calls)| std::cmp::Reverse(calls));
        targets
    }

    /// The count of the subgraphs at every depth, each as a frame, if there are any.
    pub fn subgraphs(&self) -> Option<&Count> {
        self.subgraphs.as_deref()
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Count) {
        self.frames += other.frames;
        other
            .targets
            .into_iter()
            .for_each(|(target, calls)| *self.targets.entry(target).or_default() += calls);
        other
            .wrapped
            .into_iter()
            .for_each(|(target, calls)| *self.wrapped.entry(target).or_default() += calls);
        other
            .subgraphs
            .into_iter()
            .for_each(|nested| **self.subgraphs.get_or_insert_default() += *nested);
    }
}

/// The counts that a test expects.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    frames: Option<usize>,
    ops: Option<usize>,
    targets: Vec<(String, usize)>,
}

/// A count that is not as expected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmet {
    /// `frames`, `ops`, or a target.
    pub what: String,
    /// The number that was expected.
    pub expected: usize,
    /// The number that there is.
    pub found: usize,
}

impl Expected {
    /// Expects nothing.
    pub fn new() -> Expected {
        Expected::default()
    }

    /// Expects this many frames.
    pub fn frames(self, frames: impl Into<Option<usize>>) -> Expected {
        Expected {
            frames: frames.into(),
            ..self
        }
    }

    /// Expects this many calls in all.
    pub fn ops(self, ops: impl Into<Option<usize>>) -> Expected {
        Expected {
            ops: ops.into(),
            ..self
        }
    }

    /// Expects this many calls of one target. With 0 it must be absent from the subgraphs too.
    pub fn calls_of(mut self, target: impl Into<String>, calls: usize) -> Expected {
        self.targets.push((target.into(), calls));
        self
    }

    /// The expectations that do not hold.
    #[must_use]
    pub fn check(&self, count: &Count) -> Vec<Unmet> {
        let totals = [
            ("frames", self.frames, count.frames()),
            ("ops", self.ops, count.ops()),
        ];
        let found = |target, calls| {
            if calls == 0 {
                count.traces_of(target)
            } else {
                count.calls_of(target)
            }
        };
        let targets = self
            .targets
            .iter()
            .map(|(target, calls)| (&**target, Some(*calls), found(target, *calls)));
        let unmet = |(what, expected, found): (&str, Option<usize>, usize)| {
            Some(Unmet {
                what: what.into(),
                expected: expected.filter(|&expected| expected != found)?,
                found,
            })
        };
        totals
            .into_iter()
            .chain(targets)
            .filter_map(unmet)
            .collect()
    }
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let expected = match &*self.what {
            "frames" => wording::count(self.expected, "frame"),
            "ops" => wording::count(self.expected, "op"),
            target => format!("{} of {target}", wording::count(self.expected, "call")),
        };
        write!(f, "expected {expected}, found {}", self.found)
    }
}
