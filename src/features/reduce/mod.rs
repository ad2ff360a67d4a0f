//! Shrinks a graph while a symptom still shows. Start at [`Reducer`].
//!
//! Invariants:
//! - A candidate is printed and read again before it is tested, so the result shows what it was tested for.
//! - A candidate has no error that the original lacks.
//! - Nodes keep their names, which is how findings and values are recognised.

mod candidate;
pub(crate) mod command;
mod nodes;
#[cfg(feature = "eval")]
mod pair;
pub(crate) mod report;
#[cfg(feature = "eval")]
mod running;
mod text;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use self::candidate::{Candidate, is_alike};
use crate::base::diag::{Code, Diagnostic};
use crate::config::Config;
use crate::engines::sizes;
use crate::infer::spell_out_autocast;
use crate::ir::Graph;

/// Shrinks a graph, by nodes and then by sizes.
///
/// ```
/// use fxi::testing::{Reducer, count};
///
/// let source = fxi::Source::read("corpus/models/tiny/infer/convnet/full_graph_000.py")?;
/// let graph = &fxi::parse(&source).graphs[0];
/// let reduced = Reducer::new().reduce(graph, |smaller| count([smaller]).calls_of("aten.addmm.default") > 0)?;
/// assert_eq!(count([&reduced.graph]).ops(), 1);
/// assert!(reduced.graph.to_string().contains(r#"addmm: "f32[2, 2][2, 1]cpu""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reducer {
    config: Config,
    most_tests: usize,
    keeps_sizes: bool,
}

/// The smallest graph that was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduction {
    /// The graph. Its spans are places in its own printed text.
    pub graph: Graph,
    /// The finding that it still gives, if the symptom was one.
    pub finding: Option<Diagnostic>,
    /// How many graphs were tested for the symptom.
    pub tests: usize,
    /// Whether no edit was left to try. If not, the limit on tests ended the search.
    pub is_complete: bool,
}

impl Default for Reducer {
    fn default() -> Reducer {
        Reducer {
            config: Config::default(),
            most_tests: Reducer::DEFAULT_TESTS,
            keeps_sizes: false,
        }
    }
}

impl Reducer {
    /// The most graphs that are tested, unless another limit is given.
    pub(crate) const DEFAULT_TESTS: usize = 5000;

    /// Shrinks nodes and sizes, with at most 5,000 tests.
    pub fn new() -> Reducer {
        Reducer::default()
    }

    /// The custom operators to check candidates with. Every error counts, whichever codes it selects.
    pub fn config(self, mut config: Config) -> Reducer {
        (config.select, config.ignore, config.input_types) = Default::default();
        Reducer { config, ..self }
    }

    /// Stops after this many tests.
    pub fn max_tests(self, most_tests: usize) -> Reducer {
        Reducer { most_tests, ..self }
    }

    /// Only takes nodes out.
    pub fn keep_sizes(self, keeps_sizes: bool) -> Reducer {
        Reducer {
            keeps_sizes,
            ..self
        }
    }

    /// Shrinks `graph` while `shows` is true of it. Each graph for which it is true is the smallest so far.
    ///
    /// # Errors
    /// If it is not true at the start.
    pub fn reduce(
        &self,
        graph: &Graph,
        mut shows: impl FnMut(&Graph) -> bool,
    ) -> Result<Reduction, Diagnostic> {
        self.search(graph, &mut |candidate| {
            shows(candidate.graph()).then_some(None)
        })
        .ok_or_else(|| {
            Diagnostic::new(
                Code::InvalidValue,
                "the symptom does not show on the whole graph",
            )
        })
    }

    /// Shrinks `graph` while [`check`](crate::check) gives this finding on the same node, in the same words but for
    /// sizes and names.
    ///
    /// # Errors
    /// If the finding is about how the text is written, so that printing the graph mends it.
    pub fn reduce_finding(
        &self,
        graph: &Graph,
        finding: &Diagnostic,
    ) -> Result<Reduction, Diagnostic> {
        let mut shows = |candidate: &Candidate| {
            candidate
                .findings()
                .iter()
                .find(|own| is_alike(own, finding))
                .cloned()
                .map(Some)
        };
        self.search(graph, &mut shows).ok_or_else(|| {
            Diagnostic::new(
                finding.code(),
                format!(
                    "the {} is gone once the graph is printed again",
                    finding.code()
                ),
            )
            .with_help("it is about the text, and only a graph can be reduced")
        })
    }

    fn search(&self, graph: &Graph, symptom: &mut Symptom<'_>) -> Option<Reduction> {
        let mut graph = self_contained(graph);
        // `<lambda>` is no name in Python.
        if !crate::ir::names::is_identifier(graph.name()) {
            graph.name = "GraphModule".into();
        }
        let best = Candidate::read(&graph.to_string(), &self.config)?;
        let (finding, errors) = (symptom(&best)?, best.errors().collect());
        let mut search = Search {
            reducer: self,
            symptom,
            best,
            finding,
            errors,
            seen: FxHashSet::default(),
            tests: 1,
        };
        loop {
            while search.cut() | search.hoist() | search.bypass() {}
            if self.keeps_sizes || !search.shrink() {
                break;
            }
        }
        let is_complete = !search.is_spent();
        Some(Reduction {
            graph: search.best.graph().clone(),
            finding: search.finding,
            tests: search.tests,
            is_complete,
        })
    }
}

/// Autocast that only the annotations show gets a line of its own, because edits renew those and PyTorch ignores them.
fn self_contained(graph: &Graph) -> Graph {
    let mut graph = graph.clone();
    spell_out_autocast(&mut graph);
    graph
}

/// `None` if it does not show, and otherwise its finding, if it is one.
type Symptom<'a> = dyn FnMut(&Candidate) -> Option<Option<Diagnostic>> + 'a;

/// Each pass says whether it got anywhere.
struct Search<'a, 's> {
    reducer: &'a Reducer,
    symptom: &'a mut Symptom<'s>,
    best: Candidate,
    finding: Option<Diagnostic>,
    /// Those of the original.
    errors: FxHashSet<(Code, Option<String>)>,
    /// The hash of each text that was tried.
    seen: FxHashSet<u64>,
    tests: usize,
}

impl Search<'_, '_> {
    fn is_spent(&self) -> bool {
        self.tests >= self.reducer.most_tests
    }

    /// Makes `graph` the best so far, if it is well typed and shows the symptom.
    fn adopts(&mut self, graph: &Graph) -> bool {
        let graph = &self_contained(graph);
        let text = graph.to_string();
        if self.is_spent()
            || !self.seen.insert(FxBuildHasher.hash_one(&text))
            || graph == self.best.graph()
        {
            return false;
        }
        let candidate = Candidate::read(&text, &self.reducer.config);
        let Some(candidate) =
            candidate.filter(|read| read.errors().all(|error| self.errors.contains(&error)))
        else {
            return false;
        };
        self.tests += 1;
        let Some(finding) = (self.symptom)(&candidate) else {
            return false;
        };
        (self.best, self.finding) = (candidate, finding);
        true
    }

    /// Takes out ever shorter runs of nodes, from the end, and then the outputs that are not needed.
    fn cut(&mut self) -> bool {
        let (mut progressed, mut run) = (false, self.best.graph().len());
        while run > 1 && !self.is_spent() {
            let mut end = nodes::body(self.best.graph()).len();
            run = run.min(end).div_ceil(2);
            while end > 0 && !self.is_spent() {
                let (body, start) = (nodes::body(self.best.graph()), end.saturating_sub(run));
                let removed = body.get(start..end.min(body.len())).unwrap_or_default();
                progressed |= self.adopts(&nodes::without(&self.best, removed, None));
                end = start;
            }
        }
        for place in (0..nodes::outputs(self.best.graph()).len()).rev() {
            let output = nodes::outputs(self.best.graph()).get(place).copied();
            progressed |= !self.is_spent() && self.adopts(&nodes::without(&self.best, &[], output));
        }
        progressed
    }

    fn hoist(&mut self) -> bool {
        nodes::hoisted(&self.best)
            .iter()
            .any(|subgraph| self.adopts(subgraph))
    }

    /// Takes nodes out of the middle of a chain whose ends are both needed.
    fn bypass(&mut self) -> bool {
        let mut progressed = false;
        for place in (0..nodes::body(self.best.graph()).len()).rev() {
            let Some(&id) = nodes::body(self.best.graph())
                .get(place)
                .filter(|_| !self.is_spent())
            else {
                continue;
            };
            progressed |= nodes::bypasses(&self.best, id)
                .into_iter()
                .any(|edited| self.adopts_reannotated(edited));
        }
        progressed
    }

    fn shrink(&mut self) -> bool {
        let (mut progressed, mut below) = (false, i64::MAX);
        while let Some(size) = sizes::of(self.best.graph())
            .into_iter()
            .find(|&size| size < below && !self.is_spent())
        {
            progressed |= sizes::shrinks(self.best.graph(), size)
                .into_iter()
                .any(|shrink| {
                    let mut edited = self.best.graph().clone();
                    shrink.apply(&mut edited);
                    self.adopts_reannotated(edited)
                });
            below = size;
        }
        progressed
    }

    fn adopts_reannotated(&mut self, edited: Graph) -> bool {
        self.adopts(&self.best.reannotated(edited, &self.reducer.config))
    }
}
