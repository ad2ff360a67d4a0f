//! The verdict of each step, for people and for programs.

use serde::Serialize;

use super::steps::Step;
use super::{Loaded, Unverifiable, Verifier};
use crate::base::diag::{Code, Diagnostic, Severity};
use crate::base::wording::{commas, grouped, inert, many};
use crate::command::Exit;
use crate::engines::equivalence::{EdgeKind, Grade};
use crate::features::equiv::Equivalence;
use crate::features::equiv::report::json::{self, EdgeFields};
use crate::features::equiv::report::{self as shown, Files, Located, changes, witness};
use crate::load::check::Checked;
use crate::load::compilations::{Absence, Compilation, Gap, Stage};
use crate::output::File;
use crate::output::shell::quoted;
use crate::source::Source;

/// One compilation.
pub(crate) struct Verified {
    heading: String,
    pub(crate) steps: Vec<StepReport>,
    pub(crate) gaps: Vec<Gap>,
}

#[derive(Serialize)]
pub(crate) struct StepReport {
    pub(crate) frame: Option<String>,
    pub(crate) rank: Option<u32>,
    from: usize,
    to: usize,
    /// The backward, where `from` is the joint graph.
    to_backward: Option<usize>,
    from_path: String,
    to_path: String,
    from_stage: Stage,
    to_stage: Stage,
    pub(crate) verdict: Grade,
    reason: Option<String>,
    edges: Vec<EdgeFields>,
    /// In the later graph.
    line: Option<usize>,
    parting: Option<Nodes>,
    witness: Option<String>,
    /// The command that reduces a difference.
    reduce: Option<Vec<String>>,
    notes: Vec<String>,
    #[serde(skip)]
    pub(crate) title: String,
    #[serde(skip)]
    details: String,
    /// For the later graph and its backward, if they have any.
    #[serde(skip)]
    pub(crate) findings: Vec<Found>,
}

#[derive(Serialize)]
struct Nodes {
    a: Located,
    b: Located,
}

pub(crate) struct Found {
    path: String,
    source: Source,
    checked: Checked,
}

impl Found {
    pub(crate) fn file(&self) -> File<'_> {
        File {
            path: &self.path,
            source: &self.source,
            checked: &self.checked,
        }
    }
}

fn selector(graph: &Loaded<'_>) -> String {
    format!("{}#{}", graph.path, graph.printed.number)
}

fn at(finding: Diagnostic, [a, b]: &[Located; 2]) -> Diagnostic {
    let label = format!("in place of `{}` on line {}", a.node, a.line);
    finding
        .label(b.span, label)
        .with_node(Some(&b.node), b.origin.clone().or(a.origin.clone()))
}

impl StepReport {
    pub(super) fn new(
        verifier: &Verifier<'_>,
        [[earlier, _], later]: [[&Loaded<'_>; 2]; 2],
        step: Step,
        found: Result<(Equivalence, Files<'_>), Unverifiable>,
    ) -> StepReport {
        // In a folder each graph has a file of its own, where it is the first.
        let is_numbered = earlier.path == later[0].path;
        let name = |graph: &Loaded<'_>| match is_numbered {
            true => format!("#{} {}", graph.printed.number, graph.printed.stage),
            false => graph.printed.stage.to_string(),
        };
        let backward = step
            .backward
            .map_or(String::new(), |_| format!(" + {}", name(later[1])));
        let mut report = StepReport {
            frame: None,
            rank: None,
            from: earlier.printed.number,
            to: later[0].printed.number,
            to_backward: step.backward.map(|_| later[1].printed.number),
            from_path: earlier.path.clone(),
            to_path: later[0].path.clone(),
            from_stage: step.from,
            to_stage: step.to,
            verdict: Grade::Unknown,
            reason: None,
            edges: Vec::new(),
            line: None,
            parting: None,
            witness: None,
            reduce: None,
            notes: Vec::new(),
            title: format!("{} → {}{backward}", name(earlier), name(later[0])),
            details: String::new(),
            findings: Vec::new(),
        };
        let findings = match found {
            Ok((found, files)) => {
                report.describe(verifier, &found, &files, [earlier, later[0]].map(selector))
            }
            Err(reason) => {
                (report.reason, report.details) = (
                    Some(reason.to_string()),
                    format!("It is unknown, because {reason}.\n"),
                );
                let finding = Diagnostic::new(
                    Code::UnverifiedStep,
                    format!("{} is not verified: {reason}", report.title),
                );
                let start = later[0]
                    .typed()
                    .and_then(|it| it.graph.nodes().next())
                    .map(|(_, node)| node.span());
                vec![(
                    0,
                    start.into_iter().fold(finding, |finding, span| {
                        finding.label(span, "this is the later graph")
                    }),
                )]
            }
        };
        for (stage, graph) in later.into_iter().enumerate() {
            let own = Vec::from_iter(
                findings
                    .iter()
                    .filter(|(own, _)| *own == stage)
                    .map(|(_, finding)| finding.clone()),
            );
            if !own.is_empty() {
                let mut checked = Checked::default();
                checked.add(own);
                report.findings.push(Found {
                    path: graph.path.clone(),
                    source: graph.source.clone(),
                    checked,
                });
            }
        }
        report
    }

    /// Gives each finding with the stage of the later side that it lies in.
    fn describe(
        &mut self,
        verifier: &Verifier<'_>,
        found: &Equivalence,
        files: &Files<'_>,
        graphs: [String; 2],
    ) -> Vec<(usize, Diagnostic)> {
        (self.verdict, self.reason, self.notes) =
            (found.verdict, found.doubt(), found.notes.clone());
        (self.edges, self.witness) = (json::edges(found, files), witness::alone(found));
        let (mut parts, mut findings) = (vec![shown::difference(found, files)], Vec::new());
        parts[0].extend(
            self.reason
                .iter()
                .map(|reason| format!("It is unknown, because {}.\n", inert(reason))),
        );
        let mut finding = match (&self.reason, found.comparison.differences().next()) {
            (Some(reason), _) => Some(Diagnostic::new(
                Code::UnverifiedStep,
                format!("{} is not verified: {reason}", self.title),
            )),
            (None, first) => first.map(|first| {
                Diagnostic::new(
                    Code::Miscompilation,
                    format!("{} differs: {first}", self.title),
                )
            }),
        };
        if self.witness.is_some() {
            let words = Vec::from_iter(["fxi".into(), "reduce".into()].into_iter().chain(graphs));
            let command = Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
            parts[0] += &format!("To reduce it: {}\n", inert(&command));
            finding = finding.map(|it| {
                it.with_help(format!(
                    "`{command}` shrinks both graphs to the nodes that differ"
                ))
            });
            self.reduce = Some(words);
        }
        if let Some(places) = &found.places {
            let nodes = files.locate(places);
            findings.extend(
                finding
                    .take()
                    .map(|finding| (places[1].stage, at(finding, &nodes))),
            );
            let [a, b] = nodes;
            (self.line, self.parting) = (Some(b.line), Some(Nodes { a, b }));
        }
        findings.extend(finding.map(|finding| (0, finding)));
        for (edge, fields) in found.findings.edges.iter().zip(&self.edges) {
            let is_error =
                verifier.is_strict || (edge.kind == EdgeKind::Aliasing && edge.adds_sharing);
            let finding = Diagnostic::new(
                edge.kind.code(),
                format!("in {}, {}", self.title, fields.message),
            );
            let finding = finding.with_severity(if is_error {
                Severity::Error
            } else {
                Severity::Warning
            });
            findings.push((
                edge.at[1].stage,
                at(finding, &[fields.a.clone(), fields.b.clone()]),
            ));
        }
        parts.extend(shown::edges(found, files));
        parts.extend(verifier.explains.then(|| {
            changes::text(&found.findings.changes, files)
                + &String::from_iter(self.notes.iter().map(|it| format!("note: {}\n", inert(it))))
        }));
        parts.retain(|part| !part.is_empty());
        self.details = parts.join("\n");
        findings
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.findings
            .iter()
            .any(|found| found.checked.counts().errors > 0)
    }

    fn line(&self, width: usize) -> String {
        let kinds =
            std::collections::BTreeSet::from_iter(self.edges.iter().map(|edge| edge.kind.name()));
        let edges = match self.edges.len() {
            0 => String::new(),
            count => format!(", with {} ({})", many(count, "edge"), commas(&kinds)),
        };
        format!("  {:width$}  {}{edges}\n", self.title, self.verdict.name())
    }
}

impl Verified {
    pub(super) fn new(compilation: &Compilation, mut steps: Vec<StepReport>) -> Verified {
        for step in &mut steps {
            (step.frame, step.rank) = (compilation.frame_id().map(Into::into), compilation.rank);
        }
        let frame = compilation
            .frame_id()
            .map_or("a compilation".into(), |id| format!("frame {id}"));
        let rank = compilation
            .rank
            .map_or(String::new(), |rank| format!(" on rank {rank}"));
        Verified {
            heading: format!("{frame}{rank}"),
            steps,
            gaps: compilation.gaps.clone(),
        }
    }

    /// Whether the compiler did something that the log does not show, although it was asked to.
    pub(crate) fn is_incomplete(&self) -> bool {
        let is_lost = |gap: &Gap| matches!(gap.cause, Absence::Cached | Absence::CutOff);
        self.gaps.iter().any(is_lost)
            || (self.steps.is_empty() && self.gaps.iter().all(|gap| gap.cause != Absence::Split))
    }

    pub(crate) fn remarks(&self) -> impl Iterator<Item = String> {
        self.gaps
            .iter()
            .map(|gap| format!("{}: {gap}", self.heading))
    }

    pub(crate) fn text(&self, path: &str) -> String {
        let width = self
            .steps
            .iter()
            .map(|step| step.title.chars().count())
            .max()
            .unwrap_or(0);
        let lines = self.steps.iter().map(|step| step.line(width));
        let gaps = self.gaps.iter().map(|gap| format!("  {gap}\n"));
        let detailed = self.steps.iter().filter(|step| !step.details.is_empty());
        let details = detailed.map(|step| {
            format!(
                "\n{}, with A the earlier and B the later:\n{}",
                step.title, step.details
            )
        });
        [format!("{}, {}\n", inert(path), inert(&self.heading))]
            .into_iter()
            .chain(lines)
            .chain(gaps)
            .chain(details)
            .collect()
    }
}

#[derive(Default)]
pub(crate) struct Totals {
    compilations: usize,
    incomplete: usize,
    /// By grade.
    steps: [usize; 4],
    edges: usize,
    has_errors: bool,
    /// Paths that could not be read whole, or that hold no compilation.
    pub(crate) failures: usize,
}

impl Totals {
    pub(crate) fn add(&mut self, verified: &Verified) {
        self.compilations += 1;
        self.incomplete += usize::from(verified.is_incomplete());
        for step in &verified.steps {
            self.steps[step.verdict as usize] += 1;
            self.edges += step.edges.len();
            self.has_errors |= step.has_errors();
        }
    }

    pub(crate) fn exit(&self) -> Exit {
        match self.steps[Grade::Unknown as usize] + self.incomplete + self.failures {
            _ if self.has_errors => Exit::Faults,
            0 => Exit::Clean,
            _ => Exit::Failed,
        }
    }

    pub(crate) fn summary(&self) -> String {
        let grades = [Grade::Differs, Grade::Unknown, Grade::Tested, Grade::Proved];
        let counts = grades
            .map(|grade| (grade, self.steps[grade as usize]))
            .into_iter()
            .filter(|&(_, count)| count > 0);
        let word = |grade: Grade, count| {
            if grade == Grade::Differs && count > 1 {
                "differ"
            } else {
                grade.name()
            }
        };
        let mut parts = Vec::from_iter(
            counts.map(|(grade, count)| format!("{} {}", grouped(count), word(grade, count))),
        );
        parts.extend((self.edges > 0).then(|| many(self.edges, "edge")));
        let compared = format!(
            "Compared {} of {}",
            many(self.steps.iter().sum(), "step"),
            many(self.compilations, "compilation")
        );
        let counts = if parts.is_empty() {
            String::new()
        } else {
            format!(": {}", commas(&parts))
        };
        let incomplete = match self.incomplete {
            0 => String::new(),
            count => format!(" The log lacks stages of {}.", many(count, "compilation")),
        };
        format!(
            "{compared}{counts}.{incomplete} Inductor's generated code is not a graph, and was not examined."
        )
    }
}
