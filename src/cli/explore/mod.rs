//! The commands that show and compare graphs, and the language server.

mod diff;
mod view;

use std::io::{self, BufReader};

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Compare two graphs, or two folders of them, by their structure
    #[command(after_help = "Exit status: 0 if the graphs are the same, 1 if they differ, 2 if they could not be read.")]
    Diff(diff::Arguments),
    /// Draw a graph, as an HTML page that works offline or as DOT
    View(view::Arguments),
    /// Run the language server, on standard input and output
    Lsp {
        /// Some clients pass this, and it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            Command::Diff(arguments) => diff::run(&arguments),
            Command::View(arguments) => view::run(&arguments),
            Command::Lsp { .. } => match crate::lsp::serve(BufReader::new(io::stdin()), io::stdout().lock()) {
                // The protocol asks for status 1 after an `exit` that no `shutdown` came before.
                Ok(was_shut_down) => Ok(if was_shut_down { Exit::Clean } else { Exit::Faults }),
                Err(error) => super::delivered(Err(error)).map(|_| Exit::Faults),
            },
        }
    }
}
