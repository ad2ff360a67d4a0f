//! Findings as SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use super::human::traced_from;
use super::{File, Format, Frame};
use crate::base::diag::{Code, Span};

pub(crate) struct Sarif;

impl Format for Sarif {
    fn file(&self, file: &File<'_>) -> String {
        let results = file.checked.diagnostics().iter().map(|finding| {
            let related = finding.labels().iter().enumerate().map(|(id, label)| {
                json!({"id": id, "physicalLocation": location(file, label.span), "message": message(&label.message)})
            });
            let origin = finding.origin().map_or(String::new(), |origin| format!("\nnote: {}", traced_from(origin)));
            let result = json!({
                "ruleId": finding.code().name(),
                "level": finding.severity().to_string(),
                "message": message(&format!("{}\nhelp: {}{origin}", finding.message(), finding.help())),
                "locations": [{"physicalLocation": location(file, finding.span())}],
                "relatedLocations": related.collect::<Vec<_>>(),
            });
            result.to_string()
        });
        results.collect::<Vec<_>>().join(",\n")
    }

    fn frame(&self) -> Frame {
        let rules = Code::ALL.iter().map(|code| {
            json!({
                "id": code.name(),
                "shortDescription": {"text": code.summary()},
                "help": {"text": code.explanation(), "markdown": code.explanation()},
                "defaultConfiguration": {"level": code.severity().to_string()},
            })
        });
        let tool = json!({"driver": {"name": "fxi", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}});
        let opening = format!(
            "{{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\",\
             \"runs\":[{{\"tool\":{tool},\"columnKind\":\"unicodeCodePoints\",\"results\":[\n"
        );
        Frame { list: None, opening, separator: ",\n", closing: "\n]}]}\n" }
    }
}

/// In SARIF's plain text, `[text](target)` is a link, so that one sequence is broken up.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}

fn location(file: &File<'_>, span: Span) -> Value {
    let (start, end) = file.positions(span);
    json!({
        "artifactLocation": {"uri": uri(file.path)},
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'\\' if cfg!(windows) => "/".into(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.bytes().map(encode).collect::<String>()
}
