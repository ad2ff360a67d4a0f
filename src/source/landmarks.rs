//! The lines by which a printed graph is known, before any grammar reads it.

use memchr::memmem;

const MODULE: &str = "(torch.nn.Module):";
const FORWARD: &str = "def forward(";
const LISTING: &str = "graph():";

/// How a graph is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    /// `print_readable` and `gm.code`
    #[default]
    Python,
    /// `print(graph)`
    Listing,
    /// `print_tabular`
    Table,
}

/// If a graph may begin on this line, without its margin: its form, and where. Logs put a path or a label first.
pub(super) fn opening(line: &str) -> Option<(Form, usize)> {
    let line = line.trim_end();
    let word_at = |at: &usize| !line[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    if line.starts_with('#') {
        None
    } else if line.starts_with(FORWARD) || (line.starts_with("class ") && line.ends_with("Module):")) {
        Some((Form::Python, 0))
    } else if line.ends_with(MODULE) {
        line.rfind("class ").filter(word_at).map(|at| (Form::Python, at))
    } else if line.ends_with(LISTING) && !line.starts_with("def ") {
        Some(line.len() - LISTING.len()).filter(word_at).map(|at| (Form::Listing, at))
    } else if line.ends_with(" kwargs") && line.contains(" target ") {
        line.find("opcode ").map(|at| (Form::Table, at))
    } else {
        None
    }
}

/// Whether a line that is not indented below a graph's first still belongs to it.
pub(super) fn belongs(form: Form, line: &str) -> bool {
    let starts: &[&str] = match form {
        Form::Python => {
            &["#", ")", "]", "...", "def load_args(", "mod = ", "args = [", "Graph signature:", "Range constraints:"]
        }
        Form::Listing => &["..."],
        Form::Table => &["---", "...", "placeholder ", "get_attr ", "call_", "output "],
    };
    starts.iter().any(|start| line.starts_with(start))
}

pub(super) fn has_forward(text: &str) -> bool {
    text.contains(FORWARD)
}

/// Whether each graph of a text stands in it as plain Python, so that nothing need be taken out.
pub(super) fn is_plain(text: &str) -> bool {
    let befores = |landmark: &'static str| {
        // Searching back only to the last find keeps one long line from being searched again and again.
        let mut floor = 0;
        memmem::find_iter(text.as_bytes(), landmark).map(move |at| {
            let start = text[floor..at].rfind(['\n', '\r']).map_or(floor, |newline| floor + newline + 1);
            floor = at;
            &text[start..at]
        })
    };
    let begins =
        |before: &str, word: &str| before.trim_start().starts_with(word) || before.trim_start().starts_with('#');
    let is_payload = |before: &str| before.starts_with("\t ") || before.starts_with("\tclass ");
    let forwards: Vec<&str> = befores(FORWARD).collect();
    memchr::memchr(0x1B, text.as_bytes()).is_none()
        && forwards.iter().all(|before| before.trim_start().is_empty() || begins(before, "#"))
        && befores(MODULE).all(|before| begins(before, "class "))
        && befores(LISTING).all(|before| begins(before, "def "))
        && befores("opcode  ").next().is_none()
        && !(forwards.into_iter().any(is_payload) && text.contains("\"has_payload\""))
}
