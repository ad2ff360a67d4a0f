//! Finds the node at a place in the text.

use super::check::Checked;
use crate::base::arrange::Arrange;
use crate::base::diag::Span;
use crate::infer::{Inference, Site, Typed};
use crate::ir::{Graph, Node};

impl Checked {
    /// Every graph with its values, each followed by its subgraphs.
    pub(crate) fn every_graph(&self) -> Vec<(&Graph, &Inference)> {
        let all = self
            .graphs()
            .flat_map(|top| Typed::from(top).with_subgraphs());
        all.map(|typed| (typed.graph, typed.inference)).collect()
    }
}

impl Node {
    /// From the first to the last thing that the node's statement is known to hold.
    pub(crate) fn extent(&self) -> Span {
        let args = self
            .args
            .iter()
            .chain(self.keywords.values().map(|keyword| &keyword.value));
        let spans = [self.name_span, self.annotation_span, self.target_span]
            .into_iter()
            .chain(args.map(|a| a.span));
        Span::around(spans).unwrap_or_default()
    }
}

/// The nodes of a file, by where they start.
pub(crate) struct Places<'a>(Vec<(usize, Site<'a>)>);

impl<'a> Places<'a> {
    pub(crate) fn new(checked: &'a Checked) -> Self {
        let mut places = Vec::new();
        for (graph, inference) in checked.every_graph() {
            let written = graph.nodes().filter(|(_, node)| node.span() != Span::NONE);
            places.extend(
                written.map(|(id, node)| {
                    (node.extent().range().start, Site::new(graph, inference, id))
                }),
            );
        }
        places.arrange_by(|&(start, _)| start);
        Places(places)
    }

    /// The last node that starts at or before `offset`.
    pub(crate) fn at(&self, offset: usize) -> Option<Site<'a>> {
        self.0[..self.0.partition_point(|&(start, _)| start <= offset)]
            .last()
            .map(|&(_, at)| at)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Site<'a>> {
        self.0.iter().map(|&(_, at)| at)
    }
}
