//! The commands that ask what a graph costs and how its ranks agree.

mod calls;
mod cost;
mod dry_run;
mod dumps;
mod each_graph;
mod flags;
mod ranks;
mod step;

use std::io;

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Count FLOPs, bytes moved and peak memory
    Cost(cost::Arguments),
    /// Report a step's memory and traffic on each rank, with data-dependent values from rules
    DryRun(dry_run::Arguments),
    /// Show the tree of modules, operators and collectives
    Calls(calls::Arguments),
    /// Compare the collectives of all ranks, and show where they would hang
    Ranks(ranks::Arguments),
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            Command::Cost(arguments) => cost::run(&arguments),
            Command::DryRun(arguments) => dry_run::run(&arguments),
            Command::Calls(arguments) => calls::run(&arguments),
            Command::Ranks(arguments) => ranks::run(&arguments),
        }
    }
}
