//! `fxi partition`

use std::io;

use super::report;
use crate::base::wording::{grouped, many};
use crate::command::batch::Batch;
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{Exit, Sink};
use crate::engines::partition::collisions::Points;
use crate::engines::partition::{Partitioning, partition};
use crate::output::File;

/// Cut graphs into fusible regions, and hash each
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Also print each region's canonical form
    #[arg(long)]
    canonical: bool,

    /// List where one pattern and shape hash stands for different computations
    #[arg(long)]
    collisions: bool,

    /// How to show the regions
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let is_json = arguments.format == TextOrJson::Json;
    let batch = Batch::of_reports(&arguments.inputs, sink, is_json);
    let render = |file: &File<'_>, _: &_| {
        let mut points = Points::default();
        let partitionings: Vec<Partitioning> = file
            .checked
            .graphs()
            .map(|(graph, inference)| partition(graph, inference))
            .collect();
        for ((graph, _), partitioning) in file.checked.graphs().zip(&partitionings) {
            points.add(file.path, graph, partitioning, arguments.collisions);
        }
        let text = match (is_json, arguments.collisions) {
            (true, _) => report::json(file, &partitionings, arguments.canonical),
            (false, false) => report::text(file, &partitionings, arguments.canonical),
            (false, true) => String::new(),
        };
        (
            text,
            (
                points,
                file.checked
                    .graphs()
                    .map(|(graph, _)| report::calls_in_subgraphs(graph))
                    .sum::<usize>(),
            ),
        )
    };
    let (mut points, mut nested) = (Points::default(), 0);
    let tally = batch.run(render, |(more, calls)| {
        points.merge(more);
        nested += calls;
    })?;

    let mut summary = totals(&points, tally.files, nested);
    let collisions = points.collisions();
    if !collisions.is_empty() {
        let hint = if arguments.collisions {
            ""
        } else {
            " (--collisions lists them)"
        };
        summary += &format!(
            " Different computations share {}{hint}.",
            many(collisions.len(), "point")
        );
    }
    if arguments.collisions && is_json {
        sink.json(&report::Collisions {
            collisions: &collisions,
        })?;
    } else if arguments.collisions {
        sink.text(&report::collisions(&collisions))?;
    }
    Ok(batch.conclude(&tally, &summary))
}

fn totals(points: &Points, files: usize, nested: usize) -> String {
    let mut summary = format!(
        "Partitioned {}: {} ({} with no hash), {}, {}.",
        many(files, "file"),
        many(points.regions, "region"),
        grouped(points.unhashed),
        many(points.patterns(), "pattern"),
        many(points.len(), "point"),
    );
    if nested > 0 {
        summary += &format!(" Left out {} in subgraphs.", many(nested, "call"));
    }
    summary
}
