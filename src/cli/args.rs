//! The flags. Their doc comments are the help text.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

const EXIT_STATUS: &str = "Exit status: 0 if nothing is wrong (warnings allowed), 1 if faults were found, \
    2 if the job could not be done.";

/// Checks PyTorch FX graph dumps and infers their types, without Python or a GPU
#[derive(Debug, Parser)]
#[command(name = "fxi", version, after_help = EXIT_STATUS)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub(super) color: Color,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Check that graphs are sound, and say where and why if not
    #[command(after_help = EXIT_STATUS)]
    Check {
        #[command(flatten)]
        inputs: Inputs,

        /// How to show the findings
        #[arg(long, default_value = "full")]
        format: CheckFormat,
    },
    /// Print graphs with the inferred type of every node
    #[command(after_help = EXIT_STATUS)]
    Infer {
        #[command(flatten)]
        inputs: Inputs,

        /// How to show the types
        #[arg(long, default_value = "text")]
        format: InferFormat,
    },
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
}

/// The flags of every command that reads graphs.
#[derive(Debug, Args)]
pub(super) struct Inputs {
    /// Files, folders to search, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,

    /// How many files to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(super) jobs: Option<NonZeroUsize>,

    /// Leave out the summary and the progress bar
    #[arg(short, long)]
    pub(super) quiet: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum CheckFormat {
    /// Each finding with the lines involved
    Full,
    /// A line for each finding
    Short,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum InferFormat {
    /// The graph, as PyTorch prints it
    Text,
    /// One JSON object
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Color {
    Auto,
    Always,
    Never,
}
