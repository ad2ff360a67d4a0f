//! Findings that reach across files.

use serde::Serialize;

use super::{File, Format, Full, Sarif, json};
use crate::base::arrange::Arrange;
use crate::base::diag::{Diagnostic, Severity, Span};
use crate::base::limits;
use crate::ir::OrderedMap;
use crate::load::check::{Checked, Counts};
use crate::source::Source;

/// How many findings of one file are drawn with their places in other files.
const DRAWN_TOGETHER: usize = 50;

/// What is kept of a file once its graphs have been read. Those of a thousand ranks would not fit in memory together.
pub(crate) struct FileFindings {
    pub(crate) path: String,
    pub(crate) source: Source,
    /// Its errors and warnings are only those past the limit, which `findings` lacks.
    pub(crate) counts: Counts,
    selected: Option<usize>,
    pub(crate) findings: Vec<Finding>,
}

/// A finding, and the places in other files that it is about.
pub(crate) struct Finding {
    pub(crate) own: Diagnostic,
    /// Each with the number of its file.
    pub(crate) related: Vec<(usize, Span, String)>,
}

impl From<Diagnostic> for Finding {
    fn from(own: Diagnostic) -> Finding {
        Finding {
            own,
            related: Vec::new(),
        }
    }
}

impl FileFindings {
    pub(crate) fn new(path: String, source: Source, checked: &Checked) -> FileFindings {
        let mut counts = checked.counts();
        let errors = checked
            .diagnostics()
            .iter()
            .filter(|finding| finding.severity() == Severity::Error)
            .count();
        counts.errors -= errors;
        counts.warnings -= checked.diagnostics().len() - errors;
        FileFindings {
            path,
            source,
            counts,
            selected: checked.selected,
            findings: checked
                .diagnostics()
                .iter()
                .cloned()
                .map(Into::into)
                .collect(),
        }
    }

    fn render<T>(
        &self,
        format: impl Fn(&File<'_>) -> T,
        counts: Counts,
        findings: Vec<Diagnostic>,
    ) -> T {
        let mut checked = Checked::default();
        (checked.selected, checked.counts) = (self.selected, counts);
        checked.add(findings);
        format(&File {
            path: &self.path,
            source: &self.source,
            checked: &checked,
        })
    }

    fn render_all<T>(&self, format: impl Fn(&File<'_>) -> T) -> T {
        self.render(
            format,
            self.counts,
            self.findings
                .iter()
                .map(|finding| finding.own.clone())
                .collect(),
        )
    }

    fn draw(&self, finding: Diagnostic, color: bool) -> String {
        self.render(
            |file| Full { color }.file(file),
            Counts::default(),
            vec![finding],
        )
    }
}

/// How many errors there are, and how many warnings.
pub(crate) fn severities(dumps: &[FileFindings]) -> [usize; 2] {
    let count = |severity, omitted: fn(&FileFindings) -> usize| {
        let listed = dumps
            .iter()
            .flat_map(|dump| &dump.findings)
            .filter(|finding| finding.own.severity() == severity);
        listed.count() + dumps.iter().map(omitted).sum::<usize>()
    };
    [
        count(Severity::Error, |dump| dump.counts.errors),
        count(Severity::Warning, |dump| dump.counts.warnings),
    ]
}

/// In a format that has one place for each finding. The message names the other ranks.
pub(crate) fn plain(dumps: &[FileFindings], format: &dyn Format) -> String {
    let parts: Vec<String> = dumps
        .iter()
        .map(|dump| dump.render_all(|file| format.file(file)))
        .filter(|part| !part.is_empty())
        .collect();
    let frame = format.frame();
    parts.join(frame.separator) + frame.closing
}

/// One SARIF run, which says itself if it leaves findings out.
pub(crate) fn sarif(dumps: &[FileFindings]) -> String {
    let mut sarif = Sarif::default();
    dumps
        .iter()
        .for_each(|dump| sarif.append(dump.render_all(Sarif::of_file)));
    sarif.finish().0
}

/// With the lines of every file involved.
pub(crate) fn full(dumps: &[FileFindings], color: bool) -> String {
    let mut text = String::new();
    for dump in dumps {
        let related = dump
            .findings
            .iter()
            .enumerate()
            .filter(|(_, finding)| !finding.related.is_empty());
        let together: OrderedMap<usize, &Finding> = related.take(DRAWN_TOGETHER).collect();
        let alone = dump
            .findings
            .iter()
            .enumerate()
            .filter(|(index, _)| !together.contains_key(index));
        text += &dump.render(
            |file| Full { color }.file(file),
            dump.counts,
            alone.map(|(_, finding)| finding.own.clone()).collect(),
        );
        for Finding { own, related } in together.into_values() {
            text += dump.draw(own.clone(), color).trim_end_matches('\n');
            for (file, span, message) in related {
                let drawn =
                    dumps[*file].draw(Diagnostic::new(own.code(), "").label(*span, message), color);
                // The heading and the help have been given, and the help has an empty line before it.
                let lines: Vec<&str> = drawn.trim_end_matches('\n').lines().skip(1).collect();
                let kept = lines
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| ![2, 3].contains(&(lines.len() - index)));
                text.extend(kept.flat_map(|(_, line)| ["\n", line]));
            }
            text += "\n\n";
        }
    }
    text
}

/// A file as `fxi check` gives it, with `related` on each finding that has places in other files.
#[derive(Serialize)]
pub(crate) struct FileReport<'a> {
    path: String,
    graphs: usize,
    nodes: usize,
    unverified: usize,
    unverified_no_rule: usize,
    unverified_unknown_operands: usize,
    diagnostics: Vec<FindingReport<'a>>,
    omitted_diagnostics: usize,
}

#[derive(Serialize)]
struct FindingReport<'a> {
    #[serde(flatten)]
    own: json::Finding<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<RelatedReport<'a>>,
}

#[derive(Serialize)]
struct RelatedReport<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
}

pub(crate) fn reports(dumps: &[FileFindings]) -> Vec<FileReport<'_>> {
    dumps
        .iter()
        .map(|dump| FileReport::new(dump, dumps))
        .collect()
}

impl<'a> FileReport<'a> {
    fn new(dump: &'a FileFindings, dumps: &'a [FileFindings]) -> FileReport<'a> {
        let mut checked = Checked::default();
        checked.selected = dump.selected;
        let (file, counts) = (
            File {
                path: &dump.path,
                source: &dump.source,
                checked: &checked,
            },
            dump.counts,
        );
        let related = |(file, span, message): &'a (usize, Span, String)| {
            let at = dumps[*file].source.position(span.range().start);
            RelatedReport {
                path: &dumps[*file].path,
                line: at.line,
                column: at.column,
                message,
            }
        };
        let finding = |finding: &'a Finding| FindingReport {
            own: json::Finding::new(&file, &finding.own),
            related: finding.related.iter().map(related).collect(),
        };
        // Errors are the last to be left out.
        let mut listed: Vec<&Finding> = dump.findings.iter().collect();
        listed.arrange_by(|finding| finding.own.severity());
        listed.truncate(limits::FINDINGS);
        listed.arrange_by(|finding| finding.own.span());
        FileReport {
            path: file.path_as_given(),
            graphs: counts.graphs,
            nodes: counts.nodes,
            unverified: counts.unverified(),
            unverified_no_rule: counts.no_rule,
            unverified_unknown_operands: counts.unknown_operands,
            omitted_diagnostics: counts.errors + counts.warnings + dump.findings.len()
                - listed.len(),
            diagnostics: listed.into_iter().map(finding).collect(),
        }
    }
}
