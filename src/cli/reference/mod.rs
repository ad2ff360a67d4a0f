//! The commands that describe fxi itself, and read no graph.

mod explain;
mod man;
mod ops;

use std::io;

use clap::CommandFactory;

use super::args::Arguments;
use super::{Exit, print};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Show operators' schemas and tags, and what fxi can do with them
    Ops(ops::Arguments),
    /// Explain the code of a finding, or list all codes
    Explain {
        /// A code, such as shape-mismatch
        code: Option<String>,

        /// Explain every code
        #[arg(long, conflicts_with = "code")]
        all: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            Command::Ops(arguments) => ops::run(&arguments),
            Command::Explain { code, all } => print(&explain::explain(code.as_deref(), all)?),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "fxi", &mut script);
                print(&String::from_utf8_lossy(&script))
            }
            Command::Man => print(&man::page()?),
        }
    }
}
