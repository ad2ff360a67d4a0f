//! The commands that run graphs and compare their values.

mod inputs;
pub(super) mod loaded;
pub(super) mod options;
mod run;

use std::io;

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Run a graph on given or generated inputs, and show or save its results
    Run(run::Arguments),
    /// Generate the inputs of a graph, and show or save them
    Inputs(inputs::Arguments),
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            Command::Run(arguments) => run::run(&arguments),
            Command::Inputs(arguments) => inputs::run(&arguments),
        }
    }
}
