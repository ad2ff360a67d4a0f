//! `fxi lsp`

use std::io::{self, BufReader};

use crate::command::{Exit, Sink, delivered};

/// Run the language server, on standard input and output
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Some clients pass this, and it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn run(_: &Arguments, _: &Sink) -> io::Result<Exit> {
    match super::serve(BufReader::new(io::stdin()), io::stdout().lock()) {
        // The protocol asks for status 1 after an `exit` that no `shutdown` came before.
        Ok(was_shut_down) => Ok(if was_shut_down { Exit::Clean } else { Exit::Faults }),
        Err(error) => delivered(Err(error)).map(|_| Exit::Faults),
    }
}
