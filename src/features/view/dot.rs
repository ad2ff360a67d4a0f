//! Graphs in Graphviz's language, with a cluster for each group.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::View;
use super::nodes::Nodes;
use super::tree::{Group, Label, Member};
use crate::base::diag::{Severity, Span};
use crate::base::wording::{clip, inert};
use crate::ir::Target;

pub(super) fn dot(view: &View<'_>) -> String {
    let (graphs, subject) = (&view.graphs, &view.subjects[0]);
    let mut marks: FxHashMap<Span, Severity> = FxHashMap::default();
    for (finding, address) in view.findings(subject) {
        if let Some((graph, node)) = address {
            let gravest = marks
                .entry(graphs[graph].0.sites[node].node().span())
                .or_insert(finding.severity());
            *gravest = finding.severity().min(*gravest);
        }
    }
    let text = format!(
        "digraph {} {{\n  graph [fontname=\"sans-serif\", labeljust=l]\n  node [shape=box, style=rounded, fontname=\"sans-serif\"]\n",
        quoted(&[&view.path(subject)])
    );
    let mut writer = Writer {
        text,
        marks,
        clusters: 0,
        first: 0,
    };
    for (nodes, _) in graphs {
        let mut folds = nodes.folds(view.fold);
        let mut members = folds.trees.swap_remove(&folds.chosen).unwrap_or_default();
        if graphs.len() > 1 {
            members = vec![Label::new(nodes.typed.graph.name(), "").around(members)];
        }
        writer.members(nodes, &members, 1);
        for (place, operands) in nodes.operands.iter().enumerate() {
            for operand in operands {
                // Writing to a string cannot fail.
                let _ = writeln!(
                    writer.text,
                    "  n{} -> n{}",
                    writer.first + operand,
                    writer.first + place
                );
            }
        }
        writer.first += nodes.sites.len();
    }
    writer.text + "}\n"
}

struct Writer {
    text: String,
    marks: FxHashMap<Span, Severity>,
    clusters: usize,
    /// The number of the current graph's first node.
    first: usize,
}

impl Writer {
    fn members(&mut self, nodes: &Nodes<'_>, members: &[Member], depth: usize) {
        let margin = "  ".repeat(depth);
        for member in members {
            let _ = match member {
                Member::Group(Group {
                    label,
                    repeat,
                    members,
                }) => {
                    let times = repeat.map_or(String::new(), |_| format!(" × {}", members.len()));
                    let label = format!("{}{times}  {}", label.name, label.detail);
                    self.clusters += 1;
                    let _ = writeln!(
                        self.text,
                        "{margin}subgraph cluster_{} {{\n{margin}  label={}",
                        self.clusters,
                        quoted(&[label.trim_end()])
                    );
                    self.members(nodes, members, depth + 1);
                    writeln!(self.text, "{margin}}}")
                }
                &Member::Node(place) => {
                    let (node, value) = (nodes.sites[place].node(), nodes.sites[place].value());
                    let is_end = node.target.is_input() || node.target == Target::Output;
                    let operator = if is_end {
                        String::new()
                    } else {
                        node.target.to_string()
                    };
                    let ty = if value.is_known() {
                        value.to_string()
                    } else {
                        String::new()
                    };
                    let look = match self.marks.get(&node.span()) {
                        Some(Severity::Error) => ", color=red, penwidth=2",
                        Some(_) => ", color=orange, penwidth=2",
                        None if is_end => ", style=\"rounded,filled\", fillcolor=gray92",
                        None => "",
                    };
                    writeln!(
                        self.text,
                        "{margin}n{} [label={}{look}]",
                        self.first + place,
                        quoted(&[node.name(), &operator, &ty])
                    )
                }
            };
        }
    }
}

/// Graphviz reads backslashes and HTML entities even within quotes.
fn quoted(lines: &[&str]) -> String {
    let escape = |line: &&str| {
        inert(&clip(line, 200))
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    format!(
        "\"{}\"",
        lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(escape)
            .collect::<Vec<_>>()
            .join("\\n")
    )
}
