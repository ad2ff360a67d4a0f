//! The commands that build and judge op specs.

mod build;
mod case_files;
mod compare;
mod coverage;
mod flags;
mod mine;
mod workload;

use crate::command::{Exit, Sink};

/// Make a valid call of each operator, run them under a profiler, and judge what it saw
#[derive(Debug, clap::Args)]
#[command(arg_required_else_help = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Action {
    /// Make a small, valid call of each overload
    Build(build::Arguments),
    /// List the distinct calls of real graphs, with their strides and counts
    Mine(mine::Arguments),
    /// Count the overloads, and the calls of graphs, that have a case
    Coverage(coverage::Arguments),
    /// Write a Python script that runs the cases in PyTorch, and its manifest
    Workload(workload::Arguments),
    /// Give each case of a workload a verdict, from a profiler's trace
    #[command(
        after_help = "Exit status: 0 if some cases pass and none fails, 1 otherwise, 2 if a file cannot be read."
    )]
    Compare(compare::Arguments),
}

/// How cases are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum CaseFormat {
    /// Each call with its result
    Text,
    /// Each case as a graph
    Graph,
    /// One JSON object
    Json,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    match &arguments.action {
        Action::Build(arguments) => build::run(arguments, sink),
        Action::Mine(arguments) => mine::run(arguments, sink),
        Action::Coverage(arguments) => coverage::run(arguments, sink),
        Action::Workload(arguments) => workload::run(arguments, sink),
        Action::Compare(arguments) => compare::run(arguments, sink),
    }
}
