//! Findings that reach across files.

use serde_json::{Value as Json, json};

use crate::check::{Checked, Counts};
use crate::diag::{Diagnostic, Span};
use crate::report::{self, File, Format, Full};
use crate::source::Source;

/// What is kept of a file once its graphs have been read. Those of a thousand ranks would not fit in memory together.
pub(crate) struct Dump {
    pub(crate) path: String,
    pub(crate) source: Source,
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
        Finding { own, related: Vec::new() }
    }
}

impl Dump {
    pub(crate) fn new(path: String, source: Source, checked: &Checked) -> Dump {
        Dump {
            path,
            source,
            counts: checked.counts(),
            selected: checked.selected,
            findings: checked.diagnostics().iter().cloned().map(Into::into).collect(),
        }
    }

    fn render(&self, format: &dyn Format, findings: Vec<Diagnostic>) -> String {
        let mut checked = Checked::default();
        checked.selected = self.selected;
        checked.add(findings);
        format.file(&File { path: &self.path, source: &self.source, checked: &checked })
    }

    fn own_findings(&self) -> Vec<Diagnostic> {
        self.findings.iter().map(|finding| finding.own.clone()).collect()
    }
}

/// In a format that has one place for each finding. The message names the other ranks.
pub(crate) fn plain(dumps: &[Dump], format: &dyn Format) -> String {
    let parts: Vec<String> =
        dumps.iter().map(|dump| dump.render(format, dump.own_findings())).filter(|part| !part.is_empty()).collect();
    let frame = format.frame();
    format!("{}{}{}", frame.opening, parts.join(frame.separator), frame.closing)
}

/// With the lines of every file involved.
pub(crate) fn full(dumps: &[Dump], color: bool) -> String {
    let mut text = String::new();
    for dump in dumps {
        let alone = dump.findings.iter().filter(|finding| finding.related.is_empty());
        text += &dump.render(&Full { color }, alone.map(|finding| finding.own.clone()).collect());
        for Finding { own, related } in dump.findings.iter().filter(|finding| !finding.related.is_empty()) {
            text += dump.render(&Full { color }, vec![own.clone()]).trim_end_matches('\n');
            for (file, span, message) in related {
                let drawn =
                    dumps[*file].render(&Full { color }, vec![Diagnostic::new(own.code(), "").label(*span, message)]);
                // The heading and the help have been given, and the help has an empty line before it.
                let lines: Vec<&str> = drawn.trim_end_matches('\n').lines().skip(1).collect();
                let kept = lines.iter().enumerate().filter(|(index, _)| ![2, 3].contains(&(lines.len() - index)));
                text.extend(kept.flat_map(|(_, line)| ["\n", line]));
            }
            text += "\n\n";
        }
    }
    text
}

/// The files as `fxi check` gives them, with `related` on each finding that has such places.
pub(crate) fn json(dumps: &[Dump]) -> Vec<Json> {
    let place = |(file, span, message): &(usize, Span, String)| {
        let at = dumps[*file].source.position(span.range().start);
        json!({"path": dumps[*file].path, "line": at.line, "column": at.column, "message": message})
    };
    let file = |dump: &Dump| {
        let mut object: Json =
            serde_json::from_str(&dump.render(&report::Json, dump.own_findings())).unwrap_or_default();
        let counts = dump.counts;
        for (name, count) in [
            ("graphs", counts.graphs),
            ("nodes", counts.nodes),
            ("unverified", counts.unverified()),
            ("unverified_no_rule", counts.no_rule),
            ("unverified_unknown_operands", counts.unknown_operands),
        ] {
            object[name] = count.into();
        }
        for finding in dump.findings.iter().filter(|finding| !finding.related.is_empty()) {
            let mut listed = object["diagnostics"].as_array_mut().into_iter().flatten();
            if let Some(listed) = listed.find(|listed| listed["message"] == finding.own.message()) {
                listed["related"] = finding.related.iter().map(place).collect();
            }
        }
        object
    };
    dumps.iter().map(file).collect()
}
