//! `fxi completions`

use std::io;

use clap::CommandFactory;

use super::commands;
use crate::command::{Exit, Sink};

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub(super) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut commands::Arguments::command(),
        "fxi",
        &mut script,
    );
    sink.text(&String::from_utf8_lossy(&script))
}
