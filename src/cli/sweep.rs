//! `fxi sweep`

use std::io;
use std::path::Path;

use super::args::{SweepArguments, SweepFormat};
use super::{Exit, complain, parallel, print};
use crate::corpus::sweep::Sweep;
use crate::corpus::verdict::Report;
use crate::corpus::{Corpus, document};
use crate::report::{json, sweep};

pub(super) fn run(arguments: &SweepArguments) -> io::Result<Exit> {
    let report = match &arguments.root {
        Some(root) => perform(root, arguments)?,
        None => {
            let shards = arguments.merge.iter().map(|path| document::require(path)).collect::<Result<_, _>>()?;
            Report::merge(shards).map_err(io::Error::other)?
        }
    };
    print(&match arguments.format {
        SweepFormat::Text => sweep::text(&report),
        SweepFormat::Json => json::to_text(&report) + "\n",
        SweepFormat::Junit => sweep::junit(&report).map_err(io::Error::other)?,
    })?;
    // A failure is loud even when the report goes to a file.
    if arguments.format != SweepFormat::Text && (arguments.stamp || !arguments.work.quiet) {
        sweep::text(&report).lines().for_each(complain);
    }
    if !arguments.work.quiet {
        complain(&sweep::summary(&report));
    }
    Ok(if report.ok { Exit::Clean } else { Exit::Faults })
}

fn perform(root: &Path, arguments: &SweepArguments) -> io::Result<Report> {
    let corpus = Corpus::open(root)?;
    let (sweep, mut done) = (Sweep::new(&corpus, arguments.shard, arguments.stamp)?, Vec::new());
    parallel::in_order(
        &sweep.tasks()?,
        &arguments.work,
        |task| sweep.run(task),
        |part, _| {
            done.push(part);
            Ok(())
        },
    )?;
    Ok(sweep.finish(done))
}
