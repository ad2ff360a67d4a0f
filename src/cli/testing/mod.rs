//! The commands that compare, count and shrink graphs in tests.

mod count;
#[cfg(feature = "eval")]
mod equiv;
mod normalize;
mod reduce;
#[cfg(feature = "eval")]
mod same;

use std::io;

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Run two graphs on the same inputs, and say whether and where they differ
    #[cfg(feature = "eval")]
    Equiv(equiv::Arguments),
    /// Compare the tensors of two safetensors files
    #[cfg(feature = "eval")]
    Same(same::Arguments),
    /// Shrink a graph while a finding, a NaN or a command's failure still shows
    Reduce(reduce::Arguments),
    /// Count graphs and calls, and hold them to expected numbers
    Count(count::Arguments),
    /// Print a dump without its comments and other noise, for a snapshot or a diff
    Normalize(normalize::Arguments),
}

impl Command {
    pub(super) fn run(self) -> io::Result<Exit> {
        match self {
            #[cfg(feature = "eval")]
            Command::Equiv(arguments) => equiv::run(&arguments),
            #[cfg(feature = "eval")]
            Command::Same(arguments) => same::run(&arguments),
            Command::Reduce(arguments) => reduce::run(&arguments),
            Command::Count(arguments) => count::run(&arguments),
            Command::Normalize(arguments) => normalize::run(&arguments),
        }
    }
}
