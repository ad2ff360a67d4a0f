//! The output of `fxi find`.

use serde::Serialize;

use crate::base::wording::{clip, inert};
use crate::engines::select::{Reason, Selection};
use crate::infer::{Site, Typed};
use crate::ir::print;
use crate::output::File;
use crate::output::json::to_text;

/// The most of one line that is shown. A `return` can list thousands of names.
pub(super) const LONGEST_LINE: usize = 400;

pub(crate) struct Found<'a> {
    /// The number of the top-level graph in its file.
    number: usize,
    subgraph: Option<&'a str>,
    site: Site<'a>,
    pub(crate) reason: Reason,
}

pub(crate) fn search<'a>(file: &File<'a>, selection: &Selection) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (number, top) in (file.checked.selected.unwrap_or(1)..).zip(file.checked.graphs()) {
        for (place, typed) in Typed::from(top).with_subgraphs().enumerate() {
            let subgraph = (place > 0).then(|| typed.graph.name());
            let selected = selection.apply(typed.graph, typed.inference).into_iter();
            found.extend(selected.map(|(id, reason)| Found {
                number,
                subgraph,
                site: typed.site(id),
                reason,
            }));
        }
    }
    found
}

impl Found<'_> {
    fn line(&self, file: &File<'_>) -> usize {
        file.source
            .position(self.site.node().span().range().start)
            .line
    }

    fn code(&self) -> String {
        print::line(self.site.graph, self.site.inference, self.site.id).to_string()
    }
}

/// As grep does: a colon follows the line number of a match, and a dash that of a neighbour.
pub(crate) fn text(file: &File<'_>, found: &[Found<'_>]) -> String {
    let line = |node: &Found<'_>| {
        let mark = if node.reason == Reason::Match {
            ':'
        } else {
            '-'
        };
        format!(
            "{}{mark}{}{mark} {}\n",
            inert(file.path),
            node.line(file),
            inert(&clip(&node.code(), LONGEST_LINE))
        )
    };
    found.iter().map(line).collect()
}

#[derive(Serialize)]
struct FileReport<'a> {
    path: String,
    nodes: Vec<NodeReport<'a>>,
}

#[derive(Serialize)]
struct NodeReport<'a> {
    graph: usize,
    subgraph: Option<&'a str>,
    name: &'a str,
    line: usize,
    reason: Reason,
    target: String,
    value: Option<String>,
    code: String,
    source: Option<String>,
}

pub(crate) fn json<'a>(file: &File<'_>, found: &[Found<'a>]) -> String {
    let node = |found: &Found<'a>| {
        let (node, value) = (found.site.node(), found.site.value());
        NodeReport {
            graph: found.number,
            subgraph: found.subgraph,
            name: node.name(),
            line: found.line(file),
            reason: found.reason,
            target: node.target().to_string(),
            value: value.is_known().then(|| value.to_string()),
            code: found.code(),
            source: node
                .origin()
                .map(|origin| format!("{}:{}", origin.file, origin.line)),
        }
    };
    to_text(&FileReport {
        path: file.path_as_given(),
        nodes: found.iter().map(node).collect(),
    })
}
