//! A file's regions, as a table or as JSON.

use serde::Serialize;

use crate::base::wording::{clip, count, inert};
use crate::engines::partition::collisions::Collision;
use crate::engines::partition::{Partitioning, Region, Unhashed};
use crate::ir::Graph;
use crate::load::sidecar;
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
        let [fused, left, other] =
            [&accounting.fusible_in_partition, &accounting.fusible_unpartitioned, &accounting.non_fusible]
                .map(|calls| calls.values().sum::<usize>());
        let mut text = format!(
            "{}: {} in {}, {left} fusible but in none, {other} not fusible\n",
            inert(file.path),
            count(fused, "call"),
            count(regions.len(), "region")
        );
        let row = |(number, region): (usize, &Region)| {
            let (first, last) = (&graph[region.nodes()[0]], &graph[region.nodes()[region.nodes().len() - 1]]);
            [
                number.to_string(),
                region.pattern_hash().or(region.unhashed().map(why)).unwrap_or_default().into(),
                region.shape_hash().unwrap_or("-").into(),
                region.strict_hash().into(),
                region.label(),
                region.nodes().len().to_string(),
                file.positions(first.span()).0.line.to_string(),
                if region.nodes().len() == 1 {
                    first.name().into()
                } else {
                    format!("{} … {}", first.name(), last.name())
                },
            ]
        };
        if !regions.is_empty() {
            text += &table(
                [">#", "pattern", "shape", "strict", "kind", ">nodes", ">line", "names"],
                (1..).zip(regions).map(row),
            );
        }
        for (number, region) in (1..).zip(regions).filter(|_| canonical) {
            text += &format!("\n# region {number}\n{}", region.canonical_form());
        }
        text
    };
    file.checked.graphs().zip(partitionings).map(graph_text).collect::<Vec<_>>().join("\n")
}

pub(crate) fn json(file: &File<'_>, partitionings: &[Partitioning], canonical: bool) -> String {
    let graphs = file.checked.graphs().zip(partitionings).map(|((graph, _), partitioning)| GraphRegions {
        partitions: partitioning.regions().iter().map(|region| RegionReport::new(graph, region, canonical)).collect(),
        node_accounting: sidecar::accounting(partitioning.accounting()),
    });
    json::to_text(&FileRegions { path: &file.path_as_given(), graphs: graphs.collect(), findings: Findings::new(file) })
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
    node_accounting: serde_json::Value,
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
    for Collision { pattern_hash, shape_hash, computations } in collisions {
        text +=
            &format!("pattern {pattern_hash} at shape {shape_hash} stands for {} computations:\n", computations.len());
        for each in computations {
            let place = format!("{}, first at `{}` in {}", count(each.occurrences, "region"), each.node, each.path);
            text +=
                &format!("  {}  {}\n    {}\n", each.strict_hash, inert(&place), inert(&clip(&each.differs_in, 200)));
        }
    }
    text
}
