//! A graph as it may be shared.

use std::sync::Arc;

use super::{Arg, ArgKind, Graph, Target};
use crate::base::redact::Redaction;

impl Graph {
    /// A copy with the same node ids, whose comments and strings have lost what is private. Subgraphs are included.
    pub(crate) fn redacted(&self, redaction: &Redaction) -> Graph {
        let mut copy = self.clone();
        copy.redact(redaction);
        copy
    }

    fn redact(&mut self, redaction: &Redaction) {
        // A run of nodes shares one comment, which is how the printer knows to write it once.
        let (mut written, mut shared) = (None, None);
        for id in Vec::from_iter(self.nodes().map(|(id, _)| id)) {
            let node = self.node_mut(id);
            if node.comment.as_ref().map(Arc::as_ptr) != written.as_ref().map(Arc::as_ptr) {
                shared = node
                    .comment
                    .as_ref()
                    .and_then(|comment| comment.redacted(redaction))
                    .map(Arc::new);
                written = node.comment.take();
            }
            node.comment.clone_from(&shared);
            if let Target::Broken(line) = &mut node.target {
                *line = redaction.text(line).into();
            }
            let keywords = node.keywords.values_mut().map(|keyword| &mut keyword.value);
            node.args
                .iter_mut()
                .chain(keywords)
                .for_each(|arg| redact_strings(arg, redaction));
        }
        self.subgraphs
            .values_mut()
            .for_each(|subgraph| subgraph.redact(redaction));
    }
}

fn redact_strings(arg: &mut Arg, redaction: &Redaction) {
    let each = |inner: &mut Arg| redact_strings(inner, redaction);
    match &mut arg.kind {
        ArgKind::Str(text) => *text = redaction.text(text).into(),
        ArgKind::List(items) | ArgKind::Tuple(items) => items.iter_mut().for_each(each),
        ArgKind::Dict(entries) => entries.iter_mut().flatten().for_each(each),
        ArgKind::Object(object) => {
            let keywords = object
                .keywords
                .values_mut()
                .map(|keyword| &mut keyword.value);
            object.args.iter_mut().chain(keywords).for_each(each);
        }
        _ => {}
    }
}
