//! Finds the graphs of a file: each `forward` that FX generated, and how their classes nest.

use super::Parsed;
use super::body::{self, Shared};
use super::lines::{self, Line};
use crate::diag::{Code, Diagnostic, Span};
use crate::ir::Graph;
use crate::limits;

/// The name for a graph that is printed without its class, as `gm.code` is.
const DEFAULT_NAME: &str = "GraphModule";

/// A class whose body is being read.
struct Class<'a> {
    name: &'a str,
    indent: usize,
    graph: Option<Graph>,
    nested: Vec<Graph>,
}

pub(super) fn parse(text: &str) -> Parsed {
    let mut shared = Shared::new(text);
    let (mut graphs, mut classes) = (Vec::new(), Vec::<Class>::new());
    let mut lines = lines::split(text).peekable();
    while let Some(line) = lines.next() {
        close_classes(&mut classes, line.indent, &mut graphs);
        let code = &text[line.range.clone()];
        if let Some(name) = class_name(code) {
            if classes.len() == limits::CLASS_DEPTH {
                let message = format!("classes are nested more than {} deep", limits::CLASS_DEPTH);
                let span = Span::new(line.range.clone());
                shared
                    .diagnostics
                    .push(Diagnostic::new(Code::LimitExceeded, message).label(span, "this one is not read"));
                while lines.next_if(|inner| inner.indent > line.indent).is_some() {}
                continue;
            }
            classes.push(Class { name, indent: line.indent, graph: None, nested: Vec::new() });
        } else if is_forward(code) {
            let body: Vec<Line> = std::iter::from_fn(|| lines.next_if(|inner| inner.indent > line.indent)).collect();
            let is_subgraph = classes.iter().rev().skip(1).any(|outer| outer.graph.is_some());
            let class = classes.last_mut().filter(|class| class.graph.is_none());
            let name = class.as_ref().map(|class| class.name);
            if is_subgraph || is_generated(text, name, &line, &body) {
                let graph = body::parse(&mut shared, name.unwrap_or(DEFAULT_NAME), &line, &body);
                match class {
                    Some(class) => class.graph = Some(graph),
                    None => graphs.push(graph),
                }
            }
        }
    }
    close_classes(&mut classes, 0, &mut graphs);
    Parsed { graphs, diagnostics: shared.diagnostics }
}

/// Ends the classes that a line at `indent` is outside of.
fn close_classes(classes: &mut Vec<Class<'_>>, indent: usize, top_level: &mut Vec<Graph>) {
    while let Some(class) = classes.pop_if(|class| class.indent >= indent) {
        let outer = classes.last_mut().map_or(&mut *top_level, |outer| &mut outer.nested);
        match class.graph {
            Some(mut graph) => {
                for mut subgraph in class.nested {
                    // Submodules of one type print under one name, and each must still be checked.
                    if graph.subgraphs.contains_key(&subgraph.name) {
                        subgraph.name = format!("{}__{}", subgraph.name, graph.subgraphs.len() + 1).into();
                    }
                    graph.subgraphs.insert(subgraph.name.clone(), subgraph);
                }
                outer.push(graph);
            }
            None => outer.extend(class.nested),
        }
    }
}

/// The name is not always an identifier: FX prints `class <lambda>(torch.nn.Module):`.
fn class_name(code: &str) -> Option<&str> {
    let rest = code.strip_prefix("class ")?;
    Some(rest[..rest.find(['(', ':'])?].trim())
}

fn is_forward(code: &str) -> bool {
    let rest = code.strip_prefix("def ").and_then(|rest| rest.trim_start().strip_prefix("forward"));
    rest.is_some_and(|rest| rest.trim_start().starts_with('('))
}

/// Tells FX's `forward` from a model's own, by marks that only generated code has.
fn is_generated(text: &str, class: Option<&str>, header: &Line, body: &[Line]) -> bool {
    let code = |line: &Line| &text[line.range.clone()];
    let has_tensor_annotation = |line: &Line| {
        code(line)
            .split(':')
            .skip(1)
            .any(|rest| super::annotation::begins_like_a_type(rest.trim_start_matches([' ', '"', '\''])))
    };
    let releases = |line: &Line| code(line).contains(';') && code(line).ends_with("= None");
    let calls_an_overload = |line: &Line| code(line).contains("= torch.ops.") || code(line).starts_with("return ");
    matches!(class, Some("GraphModule" | "<lambda>" | "Repro"))
        || std::iter::once(header).chain(body).any(|line| has_tensor_annotation(line) || releases(line))
        || (body.len() > 1 && body.iter().all(calls_an_overload))
}
