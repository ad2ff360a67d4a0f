//! The commands that compare, count and shrink graphs in tests.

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
