//! A file's regions, as a table or as JSON.

use serde::Serialize;

use crate::base::wording::{clip, count, inert};
use crate::engines::partition::collisions::Collision;
use crate::engines::partition::{Partitioning, Region, Unhashed};
use crate::ir::Graph;
use crate::load::sidecar::accounting::NodeAccounting;
use crate::output::File;
use crate::output::json::{self, Findings};
use crate::output::table::table;

fn why(unhashed: Unhashed) -> &'static str {
    match unhashed {
        Unhashed::Symbolic => "symbolic",
        Unhashed::UnknownTypes => "unknown types",
    }
}

/// With `canonical`, each region's canonical form follows the table.
pub(crate) fn text(file: &File<'_>, partitionings: &[Partitioning], canonical: bool) -> String {
    let graph_text = |((graph, _), partitioning): ((&Graph, _), &Partitioning)| {
        let (accounting, regions) = (partitioning.accounting(), partitioning.regions());
        let [fused, left, other] = [
            &accounting.fusible_in_partition,
            &accounting.fusible_unpartitioned,
            &accounting.non_fusible,
        ]
        .map(|calls| calls.values().sum::<usize>());
        let mut text = format!(
            "{}: {} in {}, {left} fusible but in none, {other} not fusible\n",
            inert(file.path),
            count(fused, "call"),
            count(regions.len(), "region")
        );
        if !regions.is_empty() {
            let rows = (1..)
                .zip(regions)
                .map(|(number, region)| row(file, graph, number, region));
            text += &table(
                [
                    ">#", "pattern", "shape", "strict", "kind", ">nodes", ">line", "names",
                ],
                rows,
            );
        }
        for (number, region) in (1..).zip(regions).filter(|_| canonical) {
            text += &format!("\n# region {number}\n{}", region.canonical_form());
        }
        text
    };
    file.checked
        .graphs()
        .zip(partitionings)
        .map(graph_text)
        .collect::<Vec<_>>()
        .join("\n")
}

fn row(file: &File<'_>, graph: &Graph, number: usize, region: &Region) -> [String; 8] {
    let nodes = region.nodes();
    let (first, last) = (&graph[nodes[0]], &graph[nodes[nodes.len() - 1]]);
    [
        number.to_string(),
        region
            .pattern_hash()
            .or(region.unhashed().map(why))
            .unwrap_or_default()
            .into(),
        region.shape_hash().unwrap_or("-").into(),
        region.strict_hash().into(),
        region.label(),
        nodes.len().to_string(),
        file.positions(first.span()).0.line.to_string(),
        if nodes.len() == 1 {
            first.name().into()
        } else {
            format!("{} … {}", first.name(), last.name())
        },
    ]
}

pub(crate) fn json(file: &File<'_>, partitionings: &[Partitioning], canonical: bool) -> String {
    let graphs = file
        .checked
        .graphs()
        .zip(partitionings)
        .map(|((graph, _), partitioning)| {
            let (calls, regions) = (partitioning.accounting(), partitioning.regions());
            GraphRegions {
                partitions: regions
                    .iter()
                    .map(|region| RegionReport::new(graph, region, canonical))
                    .collect(),
                node_accounting: NodeAccounting::new(
                    &calls.fusible_in_partition,
                    &calls.fusible_unpartitioned,
                    &calls.non_fusible,
                ),
                calls_in_subgraphs: calls_in_subgraphs(graph),
            }
        });
    json::to_text(&FileRegions {
        path: &file.path_as_given(),
        graphs: graphs.collect(),
        findings: Findings::new(file),
    })
}

/// How many calls were not partitioned, because subgraphs are not entered.
pub(crate) fn calls_in_subgraphs(graph: &Graph) -> usize {
    let own = |inner: &Graph| {
        inner
            .nodes()
            .filter(|(_, node)| node.target.is_call())
            .count()
    };
    graph
        .subgraphs()
        .map(|inner| own(inner) + calls_in_subgraphs(inner))
        .sum()
}

#[derive(Serialize)]
pub(crate) struct Collisions<'a> {
    pub(crate) collisions: &'a [Collision],
}

#[derive(Serialize)]
struct FileRegions<'a> {
    path: &'a str,
    graphs: Vec<GraphRegions<'a>>,
    #[serde(flatten)]
    findings: Findings<'a>,
}

#[derive(Serialize)]
struct GraphRegions<'a> {
    partitions: Vec<RegionReport<'a>>,
    node_accounting: NodeAccounting<'a>,
    calls_in_subgraphs: usize,
}

#[derive(Serialize)]
struct RegionReport<'a> {
    pattern_hash: Option<&'a str>,
    shape_hash: Option<&'a str>,
    strict_hash: &'a str,
    unhashed: Option<&'static str>,
    label: String,
    nodes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    canonical: Option<String>,
}

impl<'a> RegionReport<'a> {
    fn new(graph: &'a Graph, region: &'a Region, canonical: bool) -> Self {
        RegionReport {
            pattern_hash: region.pattern_hash(),
            shape_hash: region.shape_hash(),
            strict_hash: region.strict_hash(),
            unhashed: region.unhashed().map(why),
            label: region.label(),
            nodes: region.nodes().iter().map(|&id| graph[id].name()).collect(),
            canonical: canonical.then(|| region.canonical_form().to_string()),
        }
    }
}

pub(crate) fn collisions(collisions: &[Collision]) -> String {
    let mut text = String::new();
    for Collision {
        pattern_hash,
        shape_hash,
        computations,
    } in collisions
    {
        text += &format!(
            "pattern {pattern_hash} at shape {shape_hash} stands for {} computations:\n",
            computations.len()
        );
        for each in computations {
            let place = format!(
                "{}, first at `{}` in {}",
                count(each.occurrences, "region"),
                each.node,
                each.path
            );
            text += &format!(
                "  {}  {}\n    {}\n",
                each.strict_hash,
                inert(&place),
                inert(&clip(&each.differs_in, 200))
            );
        }
    }
    text
}
