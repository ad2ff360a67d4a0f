//! `fxi extract`

use std::path::PathBuf;

use anyhow::bail;

use crate::base::atomic;
use crate::base::wording::{count, inert_lines, nearest};
use crate::command::configs::Configs;
use crate::command::flags::Settings;
use crate::command::inputs::Input;
use crate::command::outputs::{Kind, Overwrite};
use crate::command::sharing::Sharing;
use crate::command::{Exit, Sink, complain, short_findings};
use crate::engines::partition::partition;
use crate::engines::repro;
use crate::features::find::command::Criteria;
use crate::infer::Typed;
use crate::infer::{Inference, Status};
use crate::ir::{Graph, NodeId};
use crate::load::sidecar::Sidecar;
use crate::load::sidecar::agreement::Bindings;
use crate::output::{File, Format};

/// Write a region or a range of nodes as a repro.py that PyTorch runs
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A file with one graph, FILE#N for one of several, or - for standard input
    graph: PathBuf,

    /// A region: its number in `fxi partition`, its pattern or strict hash, or one of its nodes
    #[arg(long, conflicts_with_all = ["nodes", "criteria"])]
    region: Option<String>,

    /// One node, or a range with both ends included; either end may be left out [default: all]
    #[arg(long, value_name = "FIRST..LAST", conflicts_with = "criteria")]
    nodes: Option<String>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    sharing: Sharing,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    criteria: Criteria,
}

/// Why the flags pick no nodes.
#[derive(Debug, thiserror::Error)]
enum Unpicked {
    #[error("no node matches")]
    NoMatch,
    #[error(
        "no region has the number, hash or node `{wanted}`: `fxi partition` lists the graph's {regions}"
    )]
    NoRegion { wanted: String, regions: String },
    #[error("the graph has no node called `{name}`{hint}")]
    NoNode { name: String, hint: String },
    #[error("`{first}` comes after `{last}`")]
    Reversed { first: String, last: String },
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let read = arguments
        .settings
        .file
        .config
        .iter()
        .chain([&arguments.graph]);
    arguments
        .overwrite
        .permit(arguments.out.iter().map(|out| (out, Kind::Repro)), read)?;
    let input = Input::named(&arguments.graph);
    let (source, checked) = input
        .check(&Configs::new(&arguments.settings)?.of_input(&input)?, false)
        .unwrap_or_default();
    let findings = || {
        short_findings().file(&File {
            path: &input.path().to_string_lossy(),
            source: &source,
            checked: &checked,
        })
    };
    let (graph, inference) = match Vec::from_iter(checked.graphs())[..] {
        [only] => only,
        [] => {
            findings().lines().for_each(complain);
            return Ok(Exit::Failed);
        }
        ref several => {
            bail!(
                "the file holds {} graphs: pick one with PATH#N",
                several.len()
            );
        }
    };
    let nodes = match (&arguments.region, arguments.criteria.selection()) {
        (Some(region), _) => region_nodes(graph, inference, region),
        (_, Some(selection)) => Some(Vec::from_iter(
            selection
                .apply(graph, inference)
                .into_iter()
                .map(|(id, _)| id),
        ))
        .filter(|nodes| !nodes.is_empty())
        .ok_or(Unpicked::NoMatch),
        _ => node_range(graph, arguments.nodes.as_deref().unwrap_or("..")),
    }?;
    if let Some(&broken) = nodes
        .iter()
        .find(|&&id| inference.status(id) == Status::Rejected)
    {
        findings().lines().for_each(complain);
        complain(&format!(
            "error: `{}` has an error, so the repro would not run",
            graph[broken].name()
        ));
        return Ok(Exit::Faults);
    }

    let (excerpt, inputs) = Typed::new(graph, inference).excerpt(&nodes);
    if !excerpt.nodes().any(|(_, node)| node.target.is_call()) {
        bail!("those nodes hold no call");
    }
    let bindings = Bindings::new(
        graph,
        Sidecar::beside(input.path())
            .map_err(std::io::Error::from)?
            .as_ref(),
    );
    let script = repro::standalone(&excerpt, &inputs, &bindings, &arguments.sharing.redaction())?;
    match &arguments.out {
        Some(out) => atomic::write(out, &inert_lines(&script))?,
        None => _ = sink.text(&inert_lines(&script))?,
    }
    Ok(Exit::Clean)
}

/// The region with this number, hash or node.
fn region_nodes(
    graph: &Graph,
    inference: &Inference,
    wanted: &str,
) -> Result<Vec<NodeId>, Unpicked> {
    let (partitioning, node) = (partition(graph, inference), graph.find(wanted));
    let found = (1..)
        .zip(partitioning.regions())
        .find(|(number, region): &(usize, _)| {
            [
                Some(&*number.to_string()),
                region.pattern_hash(),
                Some(region.strict_hash()),
            ]
            .contains(&Some(wanted))
                || node.is_some_and(|node| region.nodes().contains(&node))
        });
    let regions = count(partitioning.regions().len(), "region");
    found
        .map(|(_, region)| region.nodes().to_vec())
        .ok_or(Unpicked::NoRegion {
            wanted: wanted.into(),
            regions,
        })
}

/// The nodes of `first..last`, both included. Either end may be left out.
fn node_range(graph: &Graph, range: &str) -> Result<Vec<NodeId>, Unpicked> {
    let (first, last) = range.split_once("..").unwrap_or((range, range));
    let names: Vec<&str> = graph.nodes().map(|(_, node)| node.name()).collect();
    let position = |name: &str, default: usize| match names.iter().position(|&own| own == name) {
        _ if name.is_empty() => Ok(default),
        Some(position) => Ok(position),
        None => {
            let hint = nearest(name, names.iter().copied())
                .map_or(String::new(), |near| format!(": did you mean `{near}`?"));
            Err(Unpicked::NoNode {
                name: name.into(),
                hint,
            })
        }
    };
    let (start, end) = (position(first, 0)?, position(last, names.len())?);
    if start > end {
        return Err(Unpicked::Reversed {
            first: first.into(),
            last: last.into(),
        });
    }
    Ok(graph
        .nodes()
        .map(|(id, _)| id)
        .take(end + 1)
        .skip(start)
        .collect())
}
