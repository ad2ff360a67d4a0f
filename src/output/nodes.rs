//! Describes one node.

use super::File;
use crate::base::diag::Span;
use crate::base::wording::{clip, commas};
use crate::infer::Site;
use crate::ir::Target;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;

/// What a node does, with its arguments: `aten.mm.default(x, w)`. It is cut after `limit` characters.
pub(crate) fn operation(site: Site<'_>, limit: usize) -> String {
    let node = site.node();
    let positional = node.args.iter().map(|arg| arg.repr(site.graph).to_string());
    let keywords = node
        .keywords()
        .map(|(name, arg)| format!("{name} = {}", arg.repr(site.graph)));
    let arguments = commas(Vec::from_iter(positional.chain(keywords))).to_string();
    let text = match &node.target {
        Target::Output => format!("return {arguments}"),
        Target::Broken(text) => text.to_string(),
        Target::Alias => arguments,
        target if target.is_call() => format!("{target}({arguments})"),
        target => target.to_string(),
    };
    clip(&text, limit).into_owned()
}

/// The line of the file on which a span starts. Its column is not counted, since one line may hold all the inputs.
pub(crate) fn line_of(file: &File<'_>, span: Span) -> usize {
    let source = file.source;
    source
        .position(source.line_range(source.line_of(span.range().start)).start)
        .line
}

/// The bytes of the value's elements, if it holds tensors.
pub(crate) fn element_bytes(value: &Value) -> Option<Dim> {
    match value {
        Value::Tensor(tensor) => Some(tensor.numel() * tensor.dtype.item_size()),
        Value::Tuple(items) => items.iter().filter_map(element_bytes).reduce(|a, b| a + b),
        _ => None,
    }
}
