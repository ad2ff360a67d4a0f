//! Inferred values: as the annotated graph, or as JSON.

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::wording::{inert, inert_lines};
use crate::engines::distributed::dtensor;
use crate::infer::{Inference, Status, infer};
use crate::ir::meta::Value;
use crate::ir::print::{self, Types};
use crate::ir::{Graph, NodeId, Target};
use crate::output::json::{self, Findings};
use crate::output::{File, Format, Frame};

/// The placements that were derived for the graph at a place in a file, by name.
pub(crate) type Placed<'p> = &'p (dyn Fn(&str, usize) -> Option<&'p ByName> + Sync);

type ByName = rustc_hash::FxHashMap<String, String>;

/// Inferred types, with each placement as a comment.
struct WithPlacements<'a>(&'a Graph, &'a Inference, &'a ByName);

impl Types for WithPlacements<'_> {
    fn value(&self, node: NodeId) -> &Value {
        self.1.value(node)
    }

    fn remark(&self, node: NodeId) -> Option<&str> {
        let placed = self.2.get(self.0[node].name()).map(String::as_str);
        self.1.remark(node).or(placed)
    }

    fn of_subgraph(&self, name: &str) -> Option<&dyn Types> {
        self.1.of_subgraph(name)
    }
}

pub(crate) struct Annotated<'p> {
    pub(crate) placed: Placed<'p>,
    /// Whether each file's graphs are headed by its path.
    pub(crate) with_paths: bool,
    /// Whether calls of the Python API are replaced by the ATen calls that they make.
    pub(crate) aten: bool,
}

impl Format for Annotated<'_> {
    fn file(&self, file: &File<'_>) -> String {
        let print = |(place, (graph, inference)): (usize, (&Graph, &Inference))| match self
            .aten
            .then(|| inference.lowered(graph))
            .flatten()
        {
            Some(lowered) => infer(&lowered).annotate(&lowered).to_string(),
            None => match (self.placed)(&file.path_as_given(), place) {
                Some(placed) => {
                    print::with_types(graph, &WithPlacements(graph, inference, placed)).to_string()
                }
                None => inference.annotate(graph).to_string(),
            },
        };
        let graphs: Vec<String> = file.checked.graphs().enumerate().map(print).collect();
        let heading = if self.with_paths && !graphs.is_empty() {
            format!("# {}\n", inert(file.path))
        } else {
            String::new()
        };
        heading + &inert_lines(&graphs.join("\n"))
    }

    fn frame(&self) -> Frame {
        Frame {
            separator: "\n",
            ..Frame::default()
        }
    }
}

pub(crate) struct Json<'p> {
    pub(crate) placed: Placed<'p>,
}

impl Format for Json<'_> {
    fn file(&self, file: &File<'_>) -> String {
        let graphs = file
            .checked
            .graphs()
            .enumerate()
            .map(|(place, (graph, inference))| {
                GraphValues::new(
                    graph,
                    inference,
                    (self.placed)(&file.path_as_given(), place),
                )
            })
            .collect();
        json::to_text(&FileValues {
            path: &file.path_as_given(),
            graphs,
            findings: Findings::new(file),
        })
    }

    fn frame(&self) -> Frame {
        json::files_frame()
    }
}

#[derive(Serialize)]
struct FileValues<'a> {
    path: &'a str,
    graphs: Vec<GraphValues<'a>>,
    #[serde(flatten)]
    findings: Findings<'a>,
}

#[derive(Serialize)]
struct GraphValues<'a> {
    values: IndexMap<&'a str, Option<String>>,
    /// The nodes whose value is their own annotation.
    trusted: Vec<&'a str>,
    /// Of the DTensors as they are annotated, and those that were derived.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    placements: IndexMap<&'a str, &'a str>,
    subgraphs: IndexMap<&'a str, GraphValues<'a>>,
}

impl<'a> GraphValues<'a> {
    fn new(graph: &'a Graph, inference: &Inference, placed: Option<&'a ByName>) -> Self {
        let derived = |name: &str| placed?.get(name).map(String::as_str);
        let named = graph
            .nodes()
            .filter(|(_, node)| node.target != Target::Output);
        let spelled = |id| {
            Some(inference.value(id))
                .filter(|value| value.is_known())
                .map(ToString::to_string)
        };
        let is_trusted = |id| {
            inference.value(id).is_known()
                && !matches!(inference.status(id), Status::Given | Status::Inferred)
        };
        let subgraphs = graph.subgraphs().filter_map(|sub| {
            Some((
                sub.name(),
                GraphValues::new(sub, inference.subgraph(sub.name())?, None),
            ))
        });
        GraphValues {
            values: named
                .clone()
                .map(|(id, node)| (node.name(), spelled(id)))
                .collect(),
            placements: named
                .clone()
                .filter_map(|(_, node)| {
                    Some((
                        node.name(),
                        dtensor::written(node).or(derived(node.name()))?,
                    ))
                })
                .collect(),
            trusted: named
                .filter(|&(id, _)| is_trusted(id))
                .map(|(_, node)| node.name())
                .collect(),
            subgraphs: subgraphs.collect(),
        }
    }
}
