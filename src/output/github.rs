//! Findings as workflow commands, which GitHub Actions shows as annotations.

use super::human::traced_from;
use super::{File, Format};
use crate::base::wording::{count, inert};

pub(crate) struct Github;

impl Format for Github {
    fn file(&self, file: &File<'_>) -> String {
        let path = escape(file.path).replace(':', "%3A").replace(',', "%2C");
        let commands = file.checked.diagnostics().iter().map(|finding| {
            let (start, end) = file.positions(finding.span());
            // GitHub takes columns only for an annotation within one line.
            let columns = if start.line == end.line {
                format!(",col={},endColumn={}", start.column, end.column)
            } else {
                String::new()
            };
            let origin =
                finding.origin().map_or(String::new(), |origin| format!("%0Anote: {}", escape(&traced_from(origin))));
            format!(
                "::{} title=fxi ({}),file={path},line={},endLine={}{columns}::{}%0Ahelp: {}{origin}\n",
                finding.severity(),
                finding.code(),
                start.line,
                end.line,
                escape(finding.message()),
                escape(finding.help()),
            )
        });
        let omitted = Some(file.checked.omitted()).filter(|&omitted| omitted > 0);
        let notice = omitted.map(|omitted| {
            format!(
                "::notice title=fxi,file={path}::and {}\n",
                count(omitted, "more finding")
            )
        });
        commands.chain(notice).collect()
    }
}

/// Keeps text on its line, where it cannot begin a command of its own.
fn escape(text: &str) -> String {
    inert(text).replace('%', "%25")
}
