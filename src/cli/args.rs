//! The flags. Their doc comments are the help text.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::config::code_named;
use crate::corpus::ModelKey;
use crate::corpus::verdict::Shard;
use crate::diag::Code;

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
        format: TextOrJson,
    },
    /// Cut graphs into fusible regions, and hash each
    Partition(PartitionArguments),
    /// Write a region or a range of nodes as a repro.py that PyTorch runs
    Extract(ExtractArguments),
    /// Add graphs to a corpus, with their sidecars, manifest and patterns
    Ingest(IngestArguments),
    /// Check every graph and invariant of a corpus
    Sweep(SweepArguments),
    /// Count the operators, dtypes and patterns of a corpus, or estimate its models' times
    Stats(StatsArguments),
    /// Show operators' schemas and tags, and what fxi can do with them
    Ops(OpsArguments),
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

impl Command {
    /// Whether a script expects one JSON object even if the command cannot start.
    pub(super) fn wants_json(&self) -> bool {
        matches!(
            self,
            Command::Check { format: CheckFormat::Json, .. }
                | Command::Infer { format: TextOrJson::Json, .. }
                | Command::Partition(PartitionArguments { format: TextOrJson::Json, .. })
                | Command::Ops(OpsArguments { format: TextOrJson::Json, .. })
                | Command::Ingest(IngestArguments { format: TextOrJson::Json, .. })
                | Command::Stats(StatsArguments { format: TextOrJson::Json, .. })
                | Command::Sweep(SweepArguments { format: SweepFormat::Json, .. })
        )
    }
}

#[derive(Debug, Args)]
pub(super) struct PartitionArguments {
    #[command(flatten)]
    pub(super) inputs: Inputs,

    /// Also print each region's canonical form
    #[arg(long)]
    pub(super) canonical: bool,

    /// List where one pattern and shape hash stands for different computations
    #[arg(long)]
    pub(super) collisions: bool,

    /// How to show the regions
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,
}

#[derive(Debug, Args)]
pub(super) struct ExtractArguments {
    /// A file with one graph, or - for standard input
    pub(super) graph: PathBuf,

    /// A region: its number in `fxi partition`, its pattern or strict hash, or one of its nodes
    #[arg(long, conflicts_with = "nodes")]
    pub(super) region: Option<String>,

    /// One node, or a range with both ends included; either end may be left out [default: all]
    #[arg(long, value_name = "FIRST..LAST")]
    pub(super) nodes: Option<String>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,

    #[command(flatten)]
    pub(super) settings: Settings,
}

#[derive(Debug, Args)]
pub(super) struct IngestArguments {
    #[command(flatten)]
    pub(super) inputs: Inputs,

    /// The corpus, which is made if it does not exist
    #[arg(long, value_name = "ROOT")]
    pub(super) into: PathBuf,

    /// The model, such as hf/infer/Bert [default: each graph's path below its `models` folder]
    #[arg(long, value_name = "KEY")]
    pub(super) model: Option<ModelKey>,

    /// How to show what was done
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,
}

#[derive(Debug, Args)]
pub(super) struct SweepArguments {
    /// The corpus: a folder that holds models/ and canonical/
    #[arg(required_unless_present = "merge")]
    pub(super) root: Option<PathBuf>,

    /// Write each verdict into the graph's sidecar; nothing is written otherwise
    #[arg(long)]
    pub(super) stamp: bool,

    /// Do only part K of N
    #[arg(long, value_name = "K/N")]
    pub(super) shard: Option<Shard>,

    /// Sweep nothing, but merge the JSON reports of all shards
    #[arg(long, value_name = "REPORT", num_args = 1.., conflicts_with_all = ["root", "stamp", "shard"])]
    pub(super) merge: Vec<PathBuf>,

    /// How to show the verdicts
    #[arg(long, default_value = "text")]
    pub(super) format: SweepFormat,

    #[command(flatten)]
    pub(super) work: Work,
}

#[derive(Debug, Args)]
pub(super) struct StatsArguments {
    /// The corpus: a folder that holds models/ and canonical/
    pub(super) root: PathBuf,

    /// Count only the models that match, such as 'hf/train/*'
    #[arg(long, value_name = "GLOB")]
    pub(super) model: Option<globset::Glob>,

    /// Give a row for each model
    #[arg(long, group = "view")]
    pub(super) by_model: bool,

    /// List the models that use a pattern, given by its hash or any part of its folder's name
    #[arg(long, group = "view", value_name = "HASH")]
    pub(super) pattern: Option<String>,

    /// Estimate each model's time from this timing file
    #[arg(long, group = "view", value_name = "FILE")]
    pub(super) timings: Option<PathBuf>,

    /// How many rows each table of totals has
    #[arg(long, value_name = "N", default_value = "15")]
    pub(super) top: usize,

    /// How to show the counts
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,

    #[command(flatten)]
    pub(super) work: Work,
}

#[derive(Debug, Args)]
pub(super) struct OpsArguments {
    /// Which operators, such as mm, aten.add.Tensor or 'prims.*' [default: all]
    pub(super) glob: Option<String>,

    /// Count them by namespace and tag
    #[arg(long)]
    pub(super) coverage: bool,

    /// How to show them
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,

    #[command(flatten)]
    pub(super) settings: Settings,
}

#[derive(Debug, Default, Args)]

pub(super) struct Settings {
    /// Use this file [default: the nearest fxi.toml above each graph]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,

    /// Use no configuration file
    #[arg(long, conflicts_with = "config")]
    pub(super) isolated: bool,

    /// Report only these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = code_named)]
    pub(super) select: Vec<Code>,

    /// Do not report these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = code_named)]
    pub(super) ignore: Vec<Code>,
}

/// The flags of every command that reads graphs.
#[derive(Debug, Args)]
pub(super) struct Inputs {
    /// Files, folders to search, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) settings: Settings,

    #[command(flatten)]
    pub(super) work: Work,
}

#[derive(Clone, Copy, Debug, Args)]
pub(super) struct Work {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum SweepFormat {
    Text,
    Json,
    Junit,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Color {
    Auto,
    Always,
    Never,
}
