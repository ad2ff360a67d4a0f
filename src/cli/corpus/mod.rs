//! The commands that cut graphs into patterns, and keep a corpus of them.

mod extract;
mod ingest;
mod partition;
mod stats;
mod sweep;

use std::io;

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Cut graphs into fusible regions, and hash each
    Partition(partition::Arguments),
    /// Write a region or a range of nodes as a repro.py that PyTorch runs
    Extract(extract::Arguments),
    /// Add graphs to a corpus, with their sidecars, manifest and patterns
    Ingest(ingest::Arguments),
    /// Check every graph and invariant of a corpus
    Sweep(sweep::Arguments),
    /// Count the operators, dtypes and patterns of a corpus, or estimate its models' times
    Stats(stats::Arguments),
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            Command::Partition(arguments) => partition::run(&arguments),
            Command::Extract(arguments) => extract::run(&arguments),
            Command::Ingest(arguments) => ingest::run(&arguments),
            Command::Sweep(arguments) => sweep::run(&arguments),
            Command::Stats(arguments) => stats::run(&arguments),
        }
    }
}
