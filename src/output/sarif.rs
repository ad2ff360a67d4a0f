//! Findings as SARIF 2.1.0, for code scanning. Start at [`Sarif`].

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::File;
use super::human::traced_from;
use super::json::to_text;
use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::base::wording::many;

/// GitHub refuses a whole run that has more.
const RESULTS: usize = 25_000;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The findings of some files, as many as one run may hold. Errors displace warnings.
#[derive(Default)]
pub(crate) struct Sarif {
    results: Vec<Finding>,
    omitted: usize,
}

impl Sarif {
    pub(crate) fn of_file(file: &File<'_>) -> Sarif {
        let results = file
            .checked
            .diagnostics()
            .iter()
            .map(|finding| Finding::new(file, finding));
        Sarif {
            results: results.collect(),
            omitted: file.checked.omitted(),
        }
    }

    pub(crate) fn append(&mut self, later: Sarif) {
        self.results.extend(later.results);
        self.omitted += later.omitted;
        // Trimming for every file would take quadratic time.
        if self.results.len() > 2 * RESULTS {
            self.trim();
        }
    }

    fn trim(&mut self) {
        let is_error = |result: &Finding| result.severity == Severity::Error;
        let errors = self
            .results
            .iter()
            .filter(|result| is_error(result))
            .count()
            .min(RESULTS);
        let (mut room, found) = ([RESULTS - errors, errors], self.results.len());
        self.results.retain(|result| {
            let room = &mut room[usize::from(is_error(result))];
            room.checked_sub(1).map(|less| *room = less).is_some()
        });
        self.omitted += found - self.results.len();
    }

    /// The document, and a sentence about the findings that it leaves out, if there are any.
    pub(crate) fn finish(mut self) -> (String, Option<String>) {
        self.trim();
        let omission = (self.omitted > 0).then(|| {
            let (omitted, limit) = (many(self.omitted, "finding"), many(RESULTS, "result"));
            format!("The SARIF leaves out {omitted}: it has at most {limit}, errors first, and a limit for each file.")
        });
        let invocation = |omission: &String| Invocation {
            execution_successful: true,
            tool_execution_notifications: [Notification {
                level: "warning",
                message: Message::new(omission),
            }],
        };
        let rules = Code::ALL.iter().map(|&code| Rule::new(code)).collect();
        let run = Run {
            tool: Tool {
                driver: Driver {
                    name: "fxi",
                    version: env!("CARGO_PKG_VERSION"),
                    rules,
                },
            },
            column_kind: "unicodeCodePoints",
            invocations: omission.iter().map(invocation).collect(),
            results: self.results,
        };
        let log = Log {
            schema: "https://json.schemastore.org/sarif-2.1.0.json",
            version: "2.1.0",
            runs: [run],
        };
        (to_text(&log) + "\n", omission)
    }
}

#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Tool,
    column_kind: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    invocations: Vec<Invocation>,
    results: Vec<Finding>,
}

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Rule>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: &'static str,
    short_description: Message,
    help: Help,
    default_configuration: Configuration,
}

#[derive(Serialize)]
struct Help {
    text: String,
    markdown: String,
}

#[derive(Serialize)]
struct Configuration {
    level: String,
}

impl Rule {
    fn new(code: Code) -> Rule {
        let explanation = without_placeholders(&code.explanation());
        Rule {
            id: code.name(),
            short_description: Message::new(code.summary()),
            help: Help {
                text: explanation.clone(),
                markdown: explanation,
            },
            default_configuration: Configuration {
                level: code.severity().to_string(),
            },
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    tool_execution_notifications: [Notification; 1],
}

#[derive(Serialize)]
struct Notification {
    level: &'static str,
    message: Message,
}

/// What SARIF calls a result.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding {
    #[serde(skip)]
    severity: Severity,
    rule_id: &'static str,
    level: String,
    message: Message,
    locations: [Location; 1],
    related_locations: Vec<RelatedLocation>,
}

impl Finding {
    fn new(file: &File<'_>, finding: &Diagnostic) -> Finding {
        let related = finding
            .labels()
            .iter()
            .enumerate()
            .map(|(id, label)| RelatedLocation {
                id,
                physical_location: PhysicalLocation::new(file, label.span),
                message: Message::new(&label.message),
            });
        let origin = finding.origin().map_or(String::new(), |origin| {
            format!("\nnote: {}", traced_from(origin))
        });
        Finding {
            severity: finding.severity(),
            rule_id: finding.code().name(),
            level: finding.severity().to_string(),
            message: Message::new(&format!(
                "{}\nhelp: {}{origin}",
                finding.message(),
                finding.help()
            )),
            locations: [Location {
                physical_location: PhysicalLocation::new(file, finding.span()),
            }],
            related_locations: related.collect(),
        }
    }
}

#[derive(Serialize)]
struct Message {
    text: String,
}

impl Message {
    /// In SARIF's plain text, `[text](target)` is a link, so that one sequence is broken up.
    fn new(text: &str) -> Message {
        Message {
            text: without_placeholders(text).replace("](", "] ("),
        }
    }
}

/// `{0}` would stand for an argument, so SARIF doubles a brace that stands for itself.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RelatedLocation {
    id: usize,
    physical_location: PhysicalLocation,
    message: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

impl PhysicalLocation {
    fn new(file: &File<'_>, span: Span) -> PhysicalLocation {
        let (start, end) = file.positions(span);
        let path = file.path.replace(std::path::MAIN_SEPARATOR, "/");
        let scheme = if path.starts_with('/') { "file://" } else { "" };
        PhysicalLocation {
            artifact_location: ArtifactLocation {
                uri: format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED)),
            },
            region: Region {
                start_line: start.line,
                start_column: start.column,
                end_line: end.line,
                end_column: end.column,
            },
        }
    }
}
