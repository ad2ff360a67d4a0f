//! The differences between two files, as JSON. `docs/reference/commands.md` lists the fields.

use serde::Serialize;

use super::{Compared, Graphs, subgraph};
use crate::features::diff::runs::Placed;
use crate::features::diff::{Change, Detail, Kind, Totals};
use crate::infer::Site;
use crate::ir::sym::Dim;

/// An object with `old` and `new`, of which either may be missing.
#[derive(Serialize)]
struct Sides<T> {
    old: Option<T>,
    new: Option<T>,
}

impl<T> From<[Option<T>; 2]> for Sides<T> {
    fn from([old, new]: [Option<T>; 2]) -> Self {
        Sides { old, new }
    }
}

#[derive(Serialize)]
struct FileReport<'a> {
    #[serde(flatten)]
    paths: Sides<&'a str>,
    same: bool,
    graphs: Vec<GraphReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct GraphReport<'a> {
    #[serde(flatten)]
    totals: Sides<TotalsReport>,
    lowered: bool,
    changes: Vec<ChangeReport<'a>>,
}

#[derive(Serialize)]
struct ChangeReport<'a> {
    kind: Kind,
    respelling: bool,
    subgraph: Option<&'a str>,
    #[serde(flatten)]
    nodes: Sides<NodeReport<'a>>,
    details: &'a [Detail],
    consequences: Vec<Sides<NodeReport<'a>>>,
}

#[derive(Serialize)]
struct NodeReport<'a> {
    node: &'a str,
    line: Option<usize>,
    operator: String,
    r#type: Option<String>,
}

impl Compared<'_> {
    pub(crate) fn json(&self) -> impl Serialize {
        let graphs = self.graphs.iter().map(|graphs| GraphReport {
            totals: [0, 1]
                .map(|side| Some(totals(graphs.places[side].as_ref()?, &graphs.totals[side])))
                .into(),
            lowered: graphs.is_lowered,
            changes: graphs
                .changes
                .iter()
                .map(|change| self.change(graphs, change))
                .collect(),
        });
        let unread = self
            .files
            .iter()
            .flatten()
            .find(|file| file.checked.counts().graphs == 0);
        let error = unread.and_then(|file| {
            Some(format!(
                "{}: {}",
                file.path,
                file.checked.diagnostics().first()?.message()
            ))
        });
        let error = error.or_else(|| {
            self.is_partial
                .then(|| "lines of a graph are missing".into())
        });
        FileReport {
            paths: self.files.map(|file| file.map(|file| file.path)).into(),
            same: error.is_none()
                && !self.has_events
                && self.graphs.iter().all(|graphs| graphs.changes.is_empty()),
            graphs: graphs.collect(),
            error,
        }
    }

    fn change<'a>(&self, graphs: &Graphs<'_>, change: &'a Change<'a>) -> ChangeReport<'a> {
        ChangeReport {
            kind: change.kind(),
            respelling: change.is_respelling,
            subgraph: change
                .new
                .or(change.old)
                .and_then(|site| subgraph(graphs, site)),
            nodes: self.nodes([change.old, change.new]),
            details: &change.details,
            consequences: change
                .consequences
                .iter()
                .map(|sites| self.nodes(sites.map(Some)))
                .collect(),
        }
    }

    fn nodes<'a>(&self, sites: [Option<Site<'a>>; 2]) -> Sides<NodeReport<'a>> {
        let node = |side: usize| {
            sites[side].map(|site| NodeReport {
                node: site.node().name(),
                line: self.line(side, Some(site)),
                operator: site.node().target.to_string(),
                r#type: site.value().is_known().then(|| site.value().to_string()),
            })
        };
        [0, 1].map(node).into()
    }
}

#[derive(Serialize)]
struct TotalsReport {
    number: usize,
    name: Option<String>,
    nodes: usize,
    flops: Option<Figure>,
    peak_live_bytes: Option<Figure>,
    regions: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Figure {
    Number(i64),
    Formula(String),
}

fn totals(place: &Placed, totals: &Totals) -> TotalsReport {
    let figure = |own: Dim| {
        own.is_known().then(|| {
            own.as_int()
                .map_or_else(|| Figure::Formula(own.to_string()), Figure::Number)
        })
    };
    TotalsReport {
        number: place.number,
        name: place.name.clone(),
        nodes: totals.nodes,
        flops: figure(totals.flops),
        peak_live_bytes: figure(totals.peak_bytes),
        regions: totals.regions.len(),
    }
}
