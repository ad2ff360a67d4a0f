//! Guesses what a file with no graph is, for the message that says so.

/// The end of a sentence whose subject is the file.
pub(super) fn appearance(text: &str) -> &'static str {
    const SAMPLE_BYTES: usize = 1 << 16;
    let sample = text[..text.floor_char_boundary(SAMPLE_BYTES)].trim();
    let has_line = |starts: &[&str]| sample.lines().any(|line| starts.iter().any(|s| line.trim_start().starts_with(s)));
    let unreadable =
        sample.chars().filter(|&c| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace()));

    if text.trim().is_empty() {
        "is empty"
    } else if sample.starts_with("\u{1f}\u{fffd}") {
        "looks like a gzip archive"
    } else if sample.starts_with("PK\u{3}\u{4}") {
        "looks like a zip archive, such as a saved model"
    } else if sample.contains('\0') || unreadable.count() * 10 > sample.len() {
        "looks like binary data"
    } else if has_line(&["graph():", "opcode "]) {
        "looks like `print(graph)` or `print_tabular` output, which fxi does not read"
    } else if sample.contains("\u{1b}[") {
        "has terminal colour codes, which fxi does not read"
    } else if sample.lines().any(is_log_line) {
        "looks like a PyTorch log, and fxi reads only graphs that have no line prefixes"
    } else if sample.starts_with(['{', '[']) && sample.contains('"') {
        "looks like JSON"
    } else if has_line(&["def forward("]) {
        "looks like a model's own source, not the code that FX generates from it"
    } else if has_line(&["import ", "from ", "def ", "class "]) {
        "looks like ordinary Python"
    } else if sample.contains("torch.ops.") {
        "looks like lines of a graph without their `def forward(...)`"
    } else {
        "looks like plain text"
    }
}

/// Whether a line has a prefix such as `V0516 11:47:27.920000 812 torch/fx/x.py:12]`.
fn is_log_line(line: &str) -> bool {
    line.split_once("] ").is_some_and(|(prefix, _)| prefix.contains(" torch/") && prefix.contains(".py:"))
}
