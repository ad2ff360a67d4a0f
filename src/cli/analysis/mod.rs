//! The commands that ask what a graph costs and how its ranks agree.

mod cost;
mod flags;

use std::io;

use super::Exit;
use super::args::TextOrJson;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Count FLOPs, bytes moved and peak memory
    Cost(cost::Arguments),
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            Command::Cost(arguments) => cost::run(&arguments),
        }
    }

    pub(super) fn wants_json(&self) -> bool {
        let Command::Cost(cost::Arguments { format, .. }) = self;
        *format == TextOrJson::Json
    }
}
