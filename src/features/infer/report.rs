//! Inferred values: as the annotated graph, or as JSON.

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::wording::{inert, inert_lines};
use crate::engines::distributed::dtensor;
use crate::infer::{Inference, Status, infer};
use crate::ir::{Graph, Target};
use crate::output::json::{self, Findings};
use crate::output::{File, Format, Frame};

pub(crate) struct Annotated {
    /// Whether each file's graphs are headed by its path.
    pub(crate) with_paths: bool,
    /// Whether calls of the Python API are replaced by the ATen calls that they make.
    pub(crate) aten: bool,
}

impl Format for Annotated {
    fn file(&self, file: &File<'_>) -> String {
        let print = |(graph, inference): (&Graph, &Inference)| match self
            .aten
            .then(|| inference.lowered(graph))
            .flatten()
        {
            Some(lowered) => infer(&lowered).annotate(&lowered).to_string(),
            None => inference.annotate(graph).to_string(),
        };
        let graphs: Vec<String> = file.checked.graphs().map(print).collect();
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

pub(crate) struct Json;

impl Format for Json {
    fn file(&self, file: &File<'_>) -> String {
        let graphs = file
            .checked
            .graphs()
            .map(|(graph, inference)| GraphValues::new(graph, inference))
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
    /// Of the DTensors, as they are annotated.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    placements: IndexMap<&'a str, &'a str>,
    subgraphs: IndexMap<&'a str, GraphValues<'a>>,
}

impl<'a> GraphValues<'a> {
    fn new(graph: &'a Graph, inference: &Inference) -> Self {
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
                GraphValues::new(sub, inference.subgraph(sub.name())?),
            ))
        });
        GraphValues {
            values: named
                .clone()
                .map(|(id, node)| (node.name(), spelled(id)))
                .collect(),
            placements: named
                .clone()
                .filter_map(|(_, node)| Some((node.name(), dtensor::written(node)?)))
                .collect(),
            trusted: named
                .filter(|&(id, _)| is_trusted(id))
                .map(|(_, node)| node.name())
                .collect(),
            subgraphs: subgraphs.collect(),
        }
    }
}
