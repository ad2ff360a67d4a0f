//! The commands that ask what a graph costs and how its ranks agree.

use std::io;

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {}
    }

    pub(super) fn wants_json(&self) -> bool {
        match *self {}
    }
}
