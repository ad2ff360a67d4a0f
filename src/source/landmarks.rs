//! The lines by which a printed graph is known, before any grammar reads it.

use std::sync::LazyLock;

use memchr::memmem;

const MODULE: &str = "(torch.nn.Module):";
pub(super) const FORWARD: &str = "def forward(";
const LISTING: &str = "graph():";
/// How a title ends when AOTAutograd prints a graph that it has kept.
pub(super) const FROM_CACHE: &str = " (from cache)";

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

/// If this line may head a graph: its form, and where. Logs put a path or a label first.
pub(super) fn heading(line: &str) -> Option<(Form, usize)> {
    let line = line.trim_end();
    let word_at = |at: &usize| !line[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let found = if line.ends_with("Module):") {
        line.rfind("class ")
            .filter(word_at)
            .map(|at| (Form::Python, at))
    } else if line.ends_with(LISTING) {
        let at = Some(line.len() - LISTING.len()).filter(word_at);
        at.filter(|&at| !line[..at].ends_with("def "))
            .map(|at| (Form::Listing, at))
    } else if line.ends_with(" kwargs") && line.contains(" target ") {
        line.find("opcode ").map(|at| (Form::Table, at))
    } else {
        None
    };
    found.filter(|&(_, at)| !is_in_comment(&line[..at]))
}

/// If this line may be the first below a heading: that heading's form, and where its own text begins. Unlike a
/// heading, it has nothing before it but the label that every line of the graph has.
pub(super) fn first_line(line: &str) -> Option<(Form, usize)> {
    const LONGEST_LABEL: usize = 1024;
    let margin = line.len() - line.trim_start().len();
    let method = line.find("def ").filter(|&at| {
        [FORWARD, "def __init__("]
            .iter()
            .any(|own| line[at..].starts_with(own))
    });
    let has_no_rows = || {
        ["return ", "..."]
            .iter()
            .any(|start| line[margin..].starts_with(start))
            .then_some(margin)
    };
    let (form, at) = (method.map(|at| (Form::Python, at)))
        .or_else(|| {
            row(line)
                .map(|(at, _)| at)
                .or_else(has_no_rows)
                .map(|at| (Form::Listing, at))
        })
        .or_else(|| {
            line.ends_with("---")
                .then(|| line.find("---"))
                .flatten()
                .map(|at| (Form::Table, at))
        })?;
    let label = line[..at].trim_end();
    let is_quoted = line[..at].ends_with(['"', '\'', '`']) || label.ends_with("\\n");
    (label.len() <= LONGEST_LABEL && !is_quoted && !is_in_comment(label)).then_some((form, at))
}

/// Where `%name : [num_users=1] = ...` begins, and the name.
pub(super) fn row(line: &str) -> Option<(usize, &str)> {
    let (before, after) = line.split_once(" : ")?;
    let at = before.rfind('%').filter(|_| after.contains("users="))?;
    Some((at, &before[at + 1..]))
}

/// Where `===== title =====` begins, and the title. PyTorch 2.0 draws six signs.
pub(super) fn title(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_end();
    if let Some(before) = line.strip_suffix(FROM_CACHE) {
        let mut names = ["Joint graph", "Forward graph", "Backward graph"].iter();
        let at = names.find_map(|name| before.strip_suffix(name))?.len();
        return Some((at, &line[at..]));
    }
    let before_rule = line.strip_suffix("=====")?;
    let (before, title) = before_rule
        .strip_suffix('=')
        .unwrap_or(before_rule)
        .strip_suffix(' ')?
        .rsplit_once("===== ")?;
    Some((before.trim_end_matches('=').len(), title))
}

/// Whether what follows this text is within a comment. Docker's builder labels its lines `#12`.
pub(super) fn is_in_comment(before: &str) -> bool {
    before.trim_start().starts_with("//")
        || before
            .split('#')
            .skip(1)
            .any(|after| !after.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether `text` is meant as a tensor's or symbol's type, and not as one of Python's.
pub(crate) fn begins_like_a_type(text: &str) -> bool {
    let word = text
        .find(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit())
        .map(|end| text.split_at(end));
    text.starts_with("Sym(")
        || word.is_some_and(|(word, rest)| {
            let has_width = |prefix: &&str| {
                word.strip_prefix(prefix)
                    .is_some_and(|width| width.starts_with(char::is_numeric))
            };
            rest.starts_with('[')
                && ["f", "bf", "i", "u", "b", "c", "bc", "fp", "float", "int"]
                    .iter()
                    .any(has_width)
        })
}

/// Whether a line that is not indented below a graph's first still belongs to it.
pub(super) fn belongs(form: Form, line: &str) -> bool {
    let starts: &[&str] = match form {
        Form::Python => &[
            "#",
            ")",
            "]",
            "...",
            "def load_args(",
            "mod = ",
            "args = [",
            "Graph signature:",
            "Range constraints:",
        ],
        Form::Listing => &["..."],
        Form::Table => &[
            "---",
            "...",
            "placeholder ",
            "get_attr ",
            "call_",
            "output ",
        ],
    };
    starts.iter().any(|start| line.starts_with(start))
}

/// Whether a line of a graph stops within a bracket or a type. FX does that only just after a bracket.
pub(super) fn is_unfinished(line: &str) -> bool {
    let (line, count) = (line.trim(), |marks: &[char]| line.matches(marks).count());
    let is_open =
        count(&['(', '[']) > count(&[')', ']']) || count(&['"']) % 2 == 1 || line.ends_with('=');
    is_open && !line.starts_with('#') && !line.ends_with(['(', '['])
}

/// Whether a graph or its title may begin somewhere in this text.
pub(super) fn is_in(text: &str) -> bool {
    [FORWARD, "Module):", LISTING, "opcode  ", "===== "]
        .iter()
        .any(|landmark| text.contains(landmark))
}

/// Whether a line could matter while no graph is being read. Most lines of a long log do not.
pub(super) fn may_matter(line: &[u8]) -> bool {
    const WORDS: [&str; 9] = [
        "forward",
        "Module)",
        "graph()",
        "opcode",
        "=====",
        " = ",
        "has_payload",
        "[repeated ",
        FROM_CACHE,
    ];
    static FINDERS: LazyLock<[memmem::Finder<'_>; 9]> =
        LazyLock::new(|| WORDS.map(memmem::Finder::new));
    FINDERS.iter().any(|finder| finder.find(line).is_some())
}

/// Whether each graph of a text stands in it as plain Python, so that nothing need be taken out.
pub(super) fn is_plain(text: &str) -> bool {
    let befores = |landmark: &'static str| {
        // Searching back only to the last find keeps one long line from being searched again and again.
        let mut floor = 0;
        memmem::find_iter(text.as_bytes(), landmark).map(move |at| {
            let start = text[floor..at]
                .rfind(['\n', '\r'])
                .map_or(floor, |newline| floor + newline + 1);
            floor = at;
            &text[start..at]
        })
    };
    let begins =
        |before: &str, word: &str| before.trim_start().starts_with(word) || is_in_comment(before);
    let is_payload = |before: &str| before.starts_with("\t ") || before.starts_with("\tclass ");
    let forwards: Vec<&str> = befores(FORWARD).collect();
    memchr::memchr(0x1B, text.as_bytes()).is_none()
        && forwards
            .iter()
            .all(|before| before.trim_start().is_empty() || is_in_comment(before))
        && befores(MODULE).all(|before| begins(before, "class "))
        && befores(LISTING).all(|before| begins(before, "def "))
        && befores("opcode  ").next().is_none()
        && befores("===== Backward graph").next().is_none()
        && !(forwards.into_iter().any(is_payload) && text.contains("\"has_payload\""))
}
