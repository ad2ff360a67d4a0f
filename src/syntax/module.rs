//! Finds the graphs of a file: each `forward` that FX generated, how their classes nest, and what
//! the lines around them add.

use std::cell::LazyCell;
use std::iter::Peekable;
use std::ops::Range;

use super::companions::{self, Member};
use super::lines::{self, Line};
use super::shared::Shared;
use super::{body, export, recover};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::ir::{Graph, OrderedMap, Target};
use crate::source::begins_like_a_type;

/// The name for a graph that is printed without its class, as `gm.code` is.
pub(super) const DEFAULT_NAME: &str = "GraphModule";

/// A class whose body is being read.
struct Class<'a> {
    name: &'a str,
    start: usize,
    indent: usize,
    graph: Option<Graph>,
    nested: Vec<Graph>,
    members: OrderedMap<String, Member>,
}

pub(super) fn parse<'a>(shared: &mut Shared<'a>, start: usize) -> Vec<Graph> {
    let text = shared.text;
    let (mut graphs, mut classes) = (Vec::<Graph>::new(), Vec::<Class>::new());
    let mut lines = lines::split_from(text, start).peekable();
    while let Some(line) = lines.next() {
        close_classes(&mut classes, line.indent, &mut graphs);
        let code = &text[line.range.clone()];
        if let Some(name) = class_name(code) {
            if classes.len() == limits::CLASS_DEPTH {
                let message = format!("classes are nested more than {} deep", limits::CLASS_DEPTH);
                let finding = Diagnostic::new(Code::LimitExceeded, message);
                shared
                    .diagnostics
                    .push(finding.label(Span::new(line.range.clone()), "this one is not read"));
                block(&line, &mut lines).for_each(drop);
                continue;
            }
            let (start, indent) = (line.range.start, line.indent);
            classes.push(Class {
                name,
                start,
                indent,
                graph: None,
                nested: Vec::new(),
                members: OrderedMap::default(),
            });
        } else if is_forward(code) {
            let body = forward_body(text, &line, &mut lines);
            let is_subgraph = classes
                .iter()
                .rev()
                .skip(1)
                .any(|outer| outer.graph.is_some());
            let class = classes.last_mut().filter(|class| class.graph.is_none());
            let name = class.as_ref().map(|class| class.name);
            if is_subgraph || is_generated(text, name, &line, &body) {
                let graph = body::parse(shared, name.unwrap_or(DEFAULT_NAME), &line, &body);
                match class {
                    Some(class) => class.graph = Some(graph),
                    None => graphs.push(graph),
                }
            }
        } else if let Some(class) = classes.last_mut() {
            class.members.extend(companions::member(&line.code(text)));
        } else if let Some(graph) = graphs.last_mut() {
            if code.starts_with("def load_args(") {
                let statements = block(&line, &mut lines)
                    .inspect(|line| graph.printing.extent.end = line.range.end);
                let values = companions::loaded_arguments(statements.map(|line| line.code(text)));
                graph.complete_inputs(values);
            } else if code.starts_with("args = [") {
                graph.printing.extent.end = line.range.end;
                graph.complete_inputs(companions::listed_arguments(&line.code(text)));
            } else if code.starts_with("Graph signature:") {
                let end = block(&line, &mut lines)
                    .last()
                    .map_or(line.range.end, |last| last.range.end);
                graph.printing.lifted = export::signature(&text[line.range.start..end]);
            } else if code.starts_with("Range constraints:") {
                graph.printing.ranges = export::ranges(code);
            }
        }
    }
    close_classes(&mut classes, 0, &mut graphs);
    graphs
}

/// The lines that are indented below `header`.
fn block(
    header: &Line,
    lines: &mut Peekable<impl Iterator<Item = Line>>,
) -> impl Iterator<Item = Line> {
    std::iter::from_fn(|| lines.next_if(|inner| inner.indent > header.indent))
}

/// Those who shorten a dump put their `...` at any indentation.
fn forward_body(
    text: &str,
    header: &Line,
    lines: &mut Peekable<impl Iterator<Item = Line>>,
) -> Vec<Line> {
    let code = |line: &Line| &text[line.range.clone()];
    let mut body: Vec<Line> = block(header, lines).collect();
    while !body
        .last()
        .is_some_and(|last| code(last).starts_with("return"))
        && let Some(gap) = lines.next_if(|line| recover::is_elision(code(line)))
    {
        body.push(gap);
        body.extend(block(header, lines));
    }
    body
}

/// Ends the classes that a line at `indent` is outside of.
fn close_classes(classes: &mut Vec<Class<'_>>, indent: usize, top_level: &mut Vec<Graph>) {
    while let Some(class) = classes.pop_if(|class| class.indent >= indent) {
        let outer = classes
            .last_mut()
            .map_or(&mut *top_level, |outer| &mut outer.nested);
        let Some(mut graph) = class.graph else {
            outer.extend(class.nested);
            continue;
        };
        graph.printing.extent.start = class.start;
        for subgraph in instantiated(&class.members, outer)
            .into_iter()
            .chain(class.nested)
        {
            adopt(&mut graph, subgraph);
        }
        if !class.members.is_empty() {
            give_attributes(&mut graph, &class.members);
        }
        outer.push(graph);
    }
}

/// A runnable file defines each subgraph's class just before the one whose `__init__` makes it a member.
fn instantiated(members: &OrderedMap<String, Member>, earlier: &mut Vec<Graph>) -> Vec<Graph> {
    let instances = members.iter().filter_map(|(name, member)| match member {
        Member::Instance(class) => Some((class.as_str(), name.as_str())),
        Member::Tensor(_) => None,
    });
    let names: OrderedMap<&str, &str> = instances.collect();
    let mut subgraphs = Vec::new();
    while let Some(mut subgraph) = earlier.pop_if(|graph| names.contains_key(graph.name())) {
        subgraph.name = names[subgraph.name()].into();
        subgraphs.push(subgraph);
    }
    subgraphs.reverse();
    subgraphs
}

fn adopt(graph: &mut Graph, mut subgraph: Graph) {
    let (Range { start, end }, own) =
        (subgraph.printing.extent.clone(), &mut graph.printing.extent);
    *own = own.start.min(start)..own.end.max(end);
    // Submodules of one type print under one name, and each must still be checked.
    if graph.subgraphs.contains_key(&subgraph.name) {
        subgraph.name = format!("{}__{}", subgraph.name, graph.subgraphs.len() + 1).into();
    }
    graph.subgraphs.insert(subgraph.name.clone(), subgraph);
}

fn give_attributes(graph: &mut Graph, members: &OrderedMap<String, Member>) {
    let typed = graph.nodes().filter_map(|(id, node)| match &node.target {
        Target::Attribute(path) => match members.get(path.strip_prefix("self.")?)? {
            Member::Tensor(value) => Some((id, value.clone())),
            Member::Instance(_) => None,
        },
        _ => None,
    });
    typed
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(id, value)| graph.node_mut(id).complete_claim(value));
}

/// The name is not always an identifier: FX prints `class <lambda>(torch.nn.Module):`.
fn class_name(code: &str) -> Option<&str> {
    let rest = code.strip_prefix("class ")?;
    Some(rest[..rest.find(['(', ':'])?].trim())
}

fn is_forward(code: &str) -> bool {
    let rest = code
        .strip_prefix("def ")
        .and_then(|rest| rest.trim_start().strip_prefix("forward"));
    rest.is_some_and(|rest| rest.trim_start().starts_with('('))
}

/// Tells FX's `forward` from a model's own, by marks that only generated code has.
fn is_generated(text: &str, class: Option<&str>, header: &Line, body: &[Line]) -> bool {
    let code = |line: &Line| &text[line.range.clone()];
    let has_tensor_annotation = |line: &Line| {
        code(line)
            .split(':')
            .skip(1)
            .any(|rest| begins_like_a_type(rest.trim_start_matches([' ', '"', '\''])))
    };
    // A formatter gives a release its own line. A model's code has such lines too, but among blocks and docstrings.
    let is_straight = || {
        body.iter()
            .all(|line| line.indent == body[0].indent && !lines::is_docstring(code(line)))
    };
    let is_straight = LazyCell::new(is_straight);
    let releases = |line: &Line| {
        let code = code(line);
        code.ends_with("= None")
            && (code.contains(";  ")
                || ((code.contains(';') || code.matches(" = ").count() > 2) && *is_straight))
    };
    let takes_dynamo_inputs = code(header).contains("L_")
        && body
            .iter()
            .any(|line| code(line).starts_with("l_") && code(line).contains("L_"));
    let calls_an_overload =
        |line: &Line| code(line).contains("= torch.ops.") || code(line).starts_with("return ");
    matches!(class, Some("GraphModule" | "<lambda>" | "Repro"))
        || takes_dynamo_inputs
        || body
            .first()
            .is_some_and(|line| text[line.comments.clone()].contains("# No stacktrace found"))
        || std::iter::once(header)
            .chain(body)
            .any(|line| has_tensor_annotation(line) || releases(line))
        || (body.len() > 1 && body.iter().all(calls_an_overload))
}
