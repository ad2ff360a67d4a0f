//! Findings as JSON. Objects may gain fields, and never lose or retype one.

use serde::Serialize;

use super::{File, Format, Frame};
use crate::base::diag::{Diagnostic, Span};

pub(crate) struct Json;

impl Format for Json {
    fn file(&self, file: &File<'_>) -> String {
        let counts = file.checked.counts();
        to_text(&FileReport {
            path: &file.path_as_given(),
            graphs: counts.graphs,
            nodes: counts.nodes,
            unverified: counts.unverified(),
            unverified_no_rule: counts.no_rule,
            unverified_unknown_operands: counts.unknown_operands,
            findings: Findings::new(file),
        })
    }

    fn frame(&self) -> Frame {
        files_frame()
    }
}

/// The list of files, in every command's JSON.
pub(crate) fn files_frame() -> Frame {
    Frame {
        list: Some("files"),
        separator: ",\n",
        closing: "\n",
    }
}

pub(crate) fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("reports have string keys, and so always serialize")
}

#[derive(Serialize)]
struct FileReport<'a> {
    path: &'a str,
    graphs: usize,
    nodes: usize,
    unverified: usize,
    unverified_no_rule: usize,
    unverified_unknown_operands: usize,
    #[serde(flatten)]
    findings: Findings<'a>,
}

#[derive(Serialize)]
pub(crate) struct Findings<'a> {
    diagnostics: Vec<Finding<'a>>,
    omitted_diagnostics: usize,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(file: &File<'a>) -> Self {
        let diagnostics = file
            .checked
            .diagnostics()
            .iter()
            .map(|finding| Finding::new(file, finding))
            .collect();
        Findings {
            diagnostics,
            omitted_diagnostics: file.checked.omitted(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Finding<'a> {
    code: &'static str,
    severity: String,
    message: &'a str,
    #[serde(flatten)]
    place: Place,
    node: Option<&'a str>,
    help: &'a str,
    labels: Vec<Label<'a>>,
    origin: Option<Origin<'a>>,
}

impl<'a> Finding<'a> {
    pub(super) fn new(file: &File<'_>, finding: &'a Diagnostic) -> Self {
        let labels = finding.labels().iter().map(|label| Label {
            message: &label.message,
            place: Place::new(file, label.span),
        });
        Finding {
            code: finding.code().name(),
            severity: finding.severity().to_string(),
            message: finding.message(),
            place: Place::new(file, finding.span()),
            node: finding.node(),
            help: finding.help(),
            labels: labels.collect(),
            origin: finding.origin().map(|origin| Origin {
                file: &origin.file,
                line: origin.line,
                function: origin.function.as_deref(),
                code: origin.code.as_deref(),
            }),
        }
    }
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Place {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl Place {
    fn new(file: &File<'_>, span: Span) -> Place {
        let (start, end) = file.positions(span);
        Place {
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}

#[derive(Serialize)]
struct Origin<'a> {
    file: &'a str,
    line: u32,
    function: Option<&'a str>,
    code: Option<&'a str>,
}
