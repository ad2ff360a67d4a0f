//! `fxi lsp`

use std::io::{self, BufReader};

use super::Ending;
use crate::command::{Exit, Sink, delivered};

/// Run the language server, on standard input and output
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Some clients pass this, and it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn run(_: &Arguments, _: &Sink) -> anyhow::Result<Exit> {
    match super::serve(BufReader::new(io::stdin()), io::stdout().lock()) {
        Ok(Ending::Orderly) => Ok(Exit::Clean),
        // The protocol asks for status 1 after an `exit` that no `shutdown` came before.
        Ok(Ending::Abrupt) => Ok(Exit::Faults),
        Ok(Ending::Unreadable(error)) => Err(error.into()),
        Err(error) => Ok(delivered(Err(error)).map(|_| Exit::Faults)?),
    }
}
