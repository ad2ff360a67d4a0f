//! Guesses what a file with no graph is, for the message that says so.

pub(super) const SAMPLE_BYTES: usize = 1 << 16;

/// A zero byte this early marks a binary file. A log may have some further on, after a crash.
pub(super) const BINARY_BYTES: usize = 1024;

/// Whether this is text with zero bytes between its characters, which is what a wide encoding leaves undecoded.
pub(super) fn is_wide(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(BINARY_BYTES)];
    let zeros = memchr::memchr_iter(0, start).count();
    let letters = || {
        start
            .iter()
            .filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
            .count()
    };
    zeros > 0
        && (start.len() / 3..=start.len() * 4 / 5).contains(&zeros)
        && letters() * 10 >= (start.len() - zeros) * 9
}

/// The end of a sentence whose subject is the file.
pub(super) fn appearance(text: &str) -> &'static str {
    let sample = text[..text.floor_char_boundary(SAMPLE_BYTES)].trim();
    let has_line = |starts: &[&str]| {
        sample
            .lines()
            .any(|line| starts.iter().any(|s| line.trim_start().starts_with(s)))
    };
    let unreadable = sample
        .chars()
        .filter(|&c| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace()));

    if text.trim().is_empty() {
        "is empty"
    } else if sample.starts_with("PK\u{3}\u{4}") {
        "looks like a zip archive that is packed once more; unpack it"
    } else if is_wide(sample.as_bytes()) {
        "looks like UTF-32, or UTF-16 with no byte order mark; save it as UTF-8"
    } else if sample.starts_with("\u{fffd}7zXZ")
        || (sample.starts_with("BZh") && sample.contains("1AY&SY"))
    {
        "looks like an xz or bzip2 archive; unpack it, or pack it with gzip or zstd"
    } else if sample.contains('\0') || unreadable.count() * 10 > sample.len() {
        "looks like binary data"
    } else if sample
        .lines()
        .any(|line| super::prefix::split(line).is_logged())
    {
        "looks like a PyTorch log that was written without `TORCH_LOGS=graph_code,aot_graphs,post_grad_graphs`"
    } else if sample.contains("def call(") && sample.contains("async_compile") {
        "looks like the code that Inductor generates, which comes after the last FX graph"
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
