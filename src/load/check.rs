//! Checks one file: parses it, infers each graph, and gathers the findings. Start at [`check`].

use std::io;
use std::ops::AddAssign;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compilations::NotSelected;
use super::edge_dialect;
use super::pairing::Pairing;
use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::base::limits;
use crate::base::wording::cause;
use crate::config::Config;
use crate::infer::{Inference, Status, infer_with, retype_inputs};
use crate::ir::{Graph, Target};
use crate::source::Source;
use crate::syntax::{Parsed, parse};

/// How much was checked, and how much was found. Subgraphs count with their parents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Top-level graphs.
    pub graphs: usize,
    /// Nodes, inputs and outputs included.
    pub nodes: usize,
    /// Calls that are unverified because their operator has no rule.
    pub no_rule: usize,
    /// Calls that are unverified because too little is known of their operands.
    pub unknown_operands: usize,
    /// Errors, listed or not.
    pub errors: usize,
    /// Warnings, listed or not.
    pub warnings: usize,
}

impl Counts {
    /// Calls whose result was not inferred.
    pub fn unverified(&self) -> usize {
        self.no_rule + self.unknown_operands
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.graphs += other.graphs;
        self.nodes += other.nodes;
        self.no_rule += other.no_rule;
        self.unknown_operands += other.unknown_operands;
        self.errors += other.errors;
        self.warnings += other.warnings;
    }
}

/// Everything that is known of one file.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    graphs: Vec<(Graph, Inference)>,
    diagnostics: Vec<Diagnostic>,
    pub(crate) counts: Counts,
    /// The number of the graph, if one of the file's was picked.
    pub(crate) selected: Option<usize>,
}

/// Checks every graph in `source`. A text with no graph gets the finding [`Code::NoGraph`].
///
/// ```
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[8, 64]", w: "f32[10, 64]"):
///     mm = torch.ops.aten.mm.default(x, w);  x = w = None
///     return (mm,)
/// "#)?;
/// let checked = fxi::check(&source);
/// let finding = &checked.diagnostics()[0];
/// assert_eq!(finding.message(), "cannot multiply `x` [8, 64] by `w` [10, 64]");
/// assert_eq!(source.position(finding.span().range().start).line, 3);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(source: &Source) -> Checked {
    check_with(source, &Config::default())
}

/// Like [`check`], with the custom operators that `config` declares and only the findings that it wants.
pub fn check_with(source: &Source, config: &Config) -> Checked {
    check_parsed(source, parse(source), config)
}

pub(crate) fn check_parsed(source: &Source, parsed: Parsed, config: &Config) -> Checked {
    check_piece(source, parsed, config, &mut Pairing::default())
}

/// `pairing` has seen the earlier pieces of the same log.
pub(super) fn check_piece(
    source: &Source,
    mut parsed: Parsed,
    config: &Config,
    pairing: &mut Pairing,
) -> Checked {
    if parsed.graphs.is_empty() {
        return without_graphs(source, parsed.diagnostics, config);
    }
    if let Err(finding) = retype_inputs(&mut parsed.graphs, &config.input_types) {
        return Checked::failed(finding);
    }
    let (mut checked, mut findings) = (Checked::default(), parsed.diagnostics);
    for mut graph in parsed.graphs {
        edge_dialect::resolve(&mut graph, config);
        let inference = infer_with(&graph, config);
        checked.gather(&graph, &inference, &mut findings);
        // Other types of inputs reach a forward's results, and not the inputs of its backward.
        if config.input_types.is_empty() {
            findings.extend(pairing.visit(source, &graph, &inference));
        }
        findings.extend(crate::engines::advice::advise(&graph, &inference, config));
        checked.counts.graphs += 1;
        checked.graphs.push((graph, inference));
    }
    let ignores = ignore_comments(source);
    findings
        .retain(|finding| config.reports(finding.code()) && !is_ignored(finding, &ignores, source));
    findings.arrange_by(order);
    let mut reported = FxHashSet::default();
    findings.retain(|finding| {
        !is_reported_once(finding) || reported.insert(finding.message().to_owned())
    });
    checked.add(findings);
    checked
}

/// The reasons why no graph could be read, or else that there is none.
fn without_graphs(source: &Source, mut findings: Vec<Diagnostic>, config: &Config) -> Checked {
    // To select some codes is not to pass over a file in silence.
    findings.retain(|finding| !config.ignore.contains(&finding.code()));
    if findings.is_empty() {
        findings.push(Diagnostic::new(
            Code::NoGraph,
            format!("no FX graph found: the file {}", source.appearance()),
        ));
    }
    let mut checked = Checked::default();
    checked.add(findings);
    checked
}

/// Whether a finding says that a graph of the file may have been missed.
pub(crate) fn is_about_reading(finding: &Diagnostic) -> bool {
    matches!(
        finding.code(),
        Code::UnreadGraph | Code::ThinnedLog | Code::DamagedArchive
    )
}

/// That of the text, and then advice, which comes ranked.
fn order(finding: &Diagnostic) -> (bool, Span) {
    if finding.code().is_advice() {
        (true, Span::NONE)
    } else {
        (false, finding.span())
    }
}

/// Whether a finding is about an operator, and so stands once in a file.
pub(crate) fn is_reported_once(finding: &Diagnostic) -> bool {
    matches!(finding.code(), Code::NoRule | Code::UnknownOperator)
}

/// By line, the text after `# fxi: ignore`.
fn ignore_comments(source: &Source) -> FxHashMap<usize, &str> {
    const MARK: &str = "# fxi: ignore";
    let comments = memchr::memmem::find_iter(source.text().as_bytes(), MARK).map(|start| {
        let line = source.line_of(start);
        (
            line,
            &source.text()[start + MARK.len()..source.line_range(line).end],
        )
    });
    comments.collect()
}

/// A comment without a list of codes silences them all.
fn is_ignored(finding: &Diagnostic, comments: &FxHashMap<usize, &str>, source: &Source) -> bool {
    let comment = (!comments.is_empty())
        .then(|| comments.get(&source.line_of(finding.span().range().start)))
        .flatten();
    comment.is_some_and(|rest| match rest.trim_start().strip_prefix('[') {
        Some(list) => list
            .split(']')
            .next()
            .unwrap_or_default()
            .split(',')
            .any(|name| name.trim() == finding.code().name()),
        None => !rest.starts_with(|c: char| !c.is_whitespace()),
    })
}

impl Checked {
    /// The result for a file that could not be checked at all.
    pub(crate) fn failed(finding: Diagnostic) -> Checked {
        let mut checked = Checked::default();
        checked.add(vec![finding]);
        checked
    }

    pub(crate) fn unreadable(error: &io::Error) -> Checked {
        if error
            .get_ref()
            .is_some_and(|inner| inner.is::<NotSelected>())
        {
            let finding = Diagnostic::new(Code::NoGraph, error.to_string());
            return Checked::failed(finding.with_help("`fxi list` shows the graphs"));
        }
        let finding = Diagnostic::new(
            Code::UnreadableFile,
            format!("cannot read it: {}", cause(error)),
        );
        Checked::failed(match error.kind() {
            io::ErrorKind::FileTooLarge => {
                finding.with_help("docs/reference/limits.md lists the limits")
            }
            _ => finding,
        })
    }

    /// The top-level graphs, each with its values.
    pub fn graphs(&self) -> impl Iterator<Item = (&Graph, &Inference)> {
        self.graphs
            .iter()
            .map(|(graph, inference)| (graph, inference))
    }

    /// The findings, in the order of the text. At most 1,000 are listed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The totals.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Whether there was no sign of a graph.
    pub(crate) fn found_nothing(&self) -> bool {
        self.diagnostics
            .first()
            .is_some_and(|finding| finding.code() == Code::NoGraph)
    }

    /// How many findings are counted but not listed.
    pub(crate) fn omitted(&self) -> usize {
        self.counts.errors + self.counts.warnings - self.diagnostics.len()
    }

    fn gather(&mut self, graph: &Graph, inference: &Inference, findings: &mut Vec<Diagnostic>) {
        findings.extend_from_slice(inference.diagnostics());
        // To FX, an alias is just its input's other name.
        for (id, _) in graph
            .nodes()
            .filter(|(_, node)| node.target != Target::Alias)
        {
            self.counts.nodes += 1;
            self.counts.no_rule += usize::from(inference.status(id) == Status::NoRule);
            self.counts.unknown_operands +=
                usize::from(inference.status(id) == Status::UnknownOperands);
        }
        for subgraph in graph.subgraphs() {
            if let Some(inference) = inference.subgraph(subgraph.name()) {
                self.gather(subgraph, inference, findings);
            }
        }
    }

    /// Counts these findings, and lists them in order as far as the limit allows.
    pub(crate) fn add(&mut self, findings: Vec<Diagnostic>) {
        let errors = findings
            .iter()
            .filter(|finding| finding.severity() == Severity::Error)
            .count();
        self.counts.errors += errors;
        self.counts.warnings += findings.len() - errors;
        self.list(findings);
    }

    /// Lists findings that have been counted.
    pub(crate) fn list(&mut self, findings: Vec<Diagnostic>) {
        self.diagnostics.extend(findings);
        self.diagnostics.arrange_by(Diagnostic::severity);
        self.diagnostics.truncate(limits::FINDINGS);
        self.diagnostics.arrange_by(order);
    }
}
