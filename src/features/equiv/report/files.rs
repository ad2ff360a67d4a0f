//! Finds the nodes of a comparison in their files.

use serde::Serialize;

use crate::base::diag::{Origin, Span};
use crate::base::wording::{clip, inert};
use crate::engines::equivalence::Place;
use crate::infer::{Site, Typed};
use crate::ir::print;
use crate::output::human::traced_from;
use crate::source::Source;

#[derive(Clone, Copy)]
pub(crate) struct GraphFile<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: &'a Source,
    pub(crate) typed: Typed<'a>,
}

/// By side, and then by stage. A side without a backward has its forward twice.
#[derive(Clone, Copy)]
pub(crate) struct Files<'a>(pub(crate) [[GraphFile<'a>; 2]; 2]);

/// A node in its file.
#[derive(Clone, Serialize)]
pub(crate) struct Located {
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) graph: String,
    pub(crate) node: String,
    #[serde(skip)]
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) span: Span,
    #[serde(skip)]
    pub(crate) origin: Option<Origin>,
}

impl<'a> Files<'a> {
    pub(crate) fn site(&self, side: usize, place: &Place) -> Site<'a> {
        place
            .graph(self.0[side][place.stage].typed)
            .site(place.node)
    }

    pub(crate) fn line(&self, side: usize, place: &Place) -> usize {
        let start = self.site(side, place).node().span().range().start;
        self.0[side][place.stage].source.position(start).line
    }

    pub(crate) fn locate(&self, places: &[Place; 2]) -> [Located; 2] {
        [0, 1].map(|side| {
            let (place, site) = (&places[side], self.site(side, &places[side]));
            Located {
                path: self.0[side][place.stage].path.into(),
                line: self.line(side, place),
                graph: site.graph.name().into(),
                node: site.node().name().into(),
                text: clip(
                    &print::line(site.graph, site.inference, site.id).to_string(),
                    300,
                )
                .into(),
                span: site.node().span(),
                origin: site.node().origin(),
            }
        })
    }

    /// Both nodes, and the line of the model that they come from.
    pub(crate) fn lines(&self, places: &[Place; 2]) -> String {
        let [a, b] = self.locate(places);
        let origin = b.origin.as_ref().or(a.origin.as_ref()).map(traced_from);
        let nodes = [a, b].map(|it| format!("{}:{}: {}", it.path, it.line, it.text));
        nodes
            .iter()
            .chain(&origin)
            .map(|line| format!("  {}\n", inert(line)))
            .collect()
    }
}

/// The calls that lead to a pair of nodes, and then the pair, as far as both lie in subgraphs.
pub(super) fn levels(places: &[Place; 2]) -> Vec<[Place; 2]> {
    let shared = places[0].calls.len().min(places[1].calls.len());
    let at = |depth: usize, place: &Place| Place {
        stage: place.stage,
        calls: place.calls[..depth].into(),
        node: place.calls[depth].0,
    };
    let outer = (0..shared).map(|depth| places.each_ref().map(|place| at(depth, place)));
    outer.chain([places.clone()]).collect()
}
