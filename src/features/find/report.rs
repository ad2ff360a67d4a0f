//! The output of `fxi find`.

use serde_json::{Value as Json, json};

use crate::base::wording::{clip, inert};
use crate::engines::select::{Reason, Selection};
use crate::infer::Inference;
use crate::ir::{Graph, NodeId, print};
use crate::output::File;

/// The most of one line that is shown. A `return` can list thousands of names.
const LONGEST_LINE: usize = 400;

pub(crate) struct Found<'a> {
    /// The number of the top-level graph in its file.
    number: usize,
    subgraph: Option<&'a str>,
    graph: &'a Graph,
    inference: &'a Inference,
    id: NodeId,
    pub(crate) reason: Reason,
}

pub(crate) fn search<'a>(file: &File<'a>, selection: &Selection) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (number, top) in (file.checked.selected.unwrap_or(1)..).zip(file.checked.graphs()) {
        let mut pending = vec![(None, top)];
        while let Some((subgraph, (graph, inference))) = pending.pop() {
            let selected = selection.apply(graph, inference).into_iter();
            found.extend(selected.map(|(id, reason)| Found { number, subgraph, graph, inference, id, reason }));
            let nested = graph.subgraphs.values().rev();
            pending.extend(nested.filter_map(|own| Some((Some(own.name()), (own, inference.subgraph(own.name())?)))));
        }
    }
    found
}

impl Found<'_> {
    fn line(&self, file: &File<'_>) -> usize {
        file.source.position(self.graph[self.id].span().range().start).line
    }

    fn code(&self) -> String {
        print::line(self.graph, self.inference, self.id).to_string()
    }
}

/// As grep does: a colon follows the line number of a match, and a dash that of a neighbour.
pub(crate) fn text(file: &File<'_>, found: &[Found<'_>]) -> String {
    let line = |node: &Found<'_>| {
        let mark = if node.reason == Reason::Match { ':' } else { '-' };
        format!("{}{mark}{}{mark} {}\n", inert(file.path), node.line(file), inert(&clip(&node.code(), LONGEST_LINE)))
    };
    found.iter().map(line).collect()
}

pub(crate) fn json(file: &File<'_>, found: &[Found<'_>]) -> String {
    let node = |found: &Found<'_>| {
        let (node, value) = (&found.graph[found.id], found.inference.value(found.id));
        json!({
            "graph": found.number,
            "subgraph": found.subgraph,
            "name": node.name(),
            "line": found.line(file),
            "reason": match found.reason { Reason::Match => "match", Reason::Ancestor => "ancestor", Reason::User => "user" },
            "target": node.target().to_string(),
            "value": value.is_known().then(|| value.to_string()),
            "code": found.code(),
            "source": node.origin().map(|origin| format!("{}:{}", origin.file, origin.line)),
        })
    };
    json!({"path": file.path_as_given(), "nodes": Json::from_iter(found.iter().map(node))}).to_string()
}
