//! The text that a corpus keeps of a graph. A corpus is made to be shared, so paths lose the user's folders.

use crate::base::redact::Redaction;
use crate::ir::{ArgKind, Comment, Graph};

/// `written` is the graph's file, if that holds no other. It is kept to the letter, but for its comments, unless a
/// call has a private path in a string.
pub(super) fn of_graph(graph: &Graph, written: Option<&str>, redaction: &Redaction) -> String {
    match written.filter(|_| !has_private_string(graph, redaction)) {
        Some(text) => with_redacted_comments(text, redaction),
        None => graph.redacted(redaction).to_string(),
    }
}

/// What two copies of a graph have in common, however much each says of its source.
pub(super) fn identity(text: &str) -> String {
    let bare = with_redacted_comments(text, &Redaction::default().without_source());
    // The printer sets a blank line before each comment.
    bare.split_inclusive('\n')
        .filter(|line| !line.trim().is_empty())
        .collect()
}

fn with_redacted_comments(text: &str, redaction: &Redaction) -> String {
    let mut shared = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        if !content.starts_with('#') {
            shared += line;
            continue;
        }
        let redacted = match Comment::new(content) {
            Some(comment) if comment.place().is_some() => comment
                .redacted(redaction)
                .map(|comment| comment.lines().collect::<String>()),
            _ => Some(redaction.text(content)),
        };
        shared.extend(redacted.map(|redacted| line.replacen(content, &redacted, 1)));
    }
    shared
}

fn has_private_string(graph: &Graph, redaction: &Redaction) -> bool {
    let mut is_found = false;
    for (_, node) in graph.nodes() {
        node.for_each_leaf(|arg| {
            is_found |= matches!(&arg.kind, ArgKind::Str(text) if redaction.text(text) != **text)
        });
    }
    is_found
        || graph
            .subgraphs()
            .any(|inner| has_private_string(inner, redaction))
}
