//! The list of commands. Each is a module with its `Arguments` and a function `run`.

use crate::command::flags::Color;
use crate::command::{EXIT_STATUS, Exit, Sink};

macro_rules! commands {
    ($($heading:literal { $($(#[$only:meta])* $name:ident => $($module:ident)::+,)+ })+) => {
        #[derive(Debug, clap::Subcommand)]
        pub(super) enum Command {
            $($($(#[$only])* $name(Box<$($module)::+::Arguments>),)+)+
        }

        impl Command {
            pub(super) fn run(self, sink: &Sink) -> anyhow::Result<Exit> {
                match self {
                    $($($(#[$only])* Command::$name(arguments) => Ok($($module)::+::run(&arguments, sink)?),)+)+
                }
            }
        }

        /// The command of this name with its flags, if there is one.
        fn subcommand(name: &str) -> Option<clap::Command> {
            let variant = name.replace('-', "");
            $($($(#[$only])* if variant.eq_ignore_ascii_case(stringify!($name)) {
                return Some(<$($module)::+::Arguments as clap::Args>::augment_args(clap::Command::new(crate::base::intern::name(name))));
            })+)+
            None
        }

        /// The heading in the help of each command, in their order.
        pub(super) const HEADINGS: &[&str] = &[$($($(#[$only])* $heading,)+)+];
    };
}

commands! {
    "Most used" {
        Check => crate::features::check::command,
        #[cfg(feature = "eval")]
        Verify => crate::features::verify::command,
        List => crate::features::list::command,
        Infer => crate::features::infer::command,
        Cost => crate::features::cost::command,
        View => crate::features::view::command,
        #[cfg(feature = "eval")]
        Run => crate::features::run::command,
    }
    "Compare (diff: two graphs' nodes; equiv: what two graphs compute; same: two files of tensors)" {
        Diff => crate::features::diff::command,
        #[cfg(feature = "eval")]
        Equiv => crate::features::equiv::command,
        #[cfg(feature = "eval")]
        Same => crate::features::same::command,
    }
    "Distributed training" {
        Ranks => crate::features::ranks::command,
        DryRun => crate::features::dry_run::command,
        Calls => crate::features::calls::command,
    }
    "Search, rewrite and take apart" {
        Find => crate::features::find::command,
#[cfg(feature = "eval")]
        Rewrite => crate::features::rewrite::command,
        Split => crate::features::split::command,
        Extract => crate::features::extract::command,
        Reduce => crate::features::reduce::command,
    }
    "Test" {
        Count => crate::features::count::command,
        Normalize => crate::features::normalize::command,
        #[cfg(feature = "eval")]
        Inputs => crate::features::inputs::command,
        Spec => crate::features::spec::command,
    }
    "Keep a corpus" {
        Partition => crate::features::partition::command,
        Ingest => crate::features::corpus::ingest::command,
        Sweep => crate::features::corpus::sweep::command,
        Stats => crate::features::corpus::stats::command,
    }
    "Look up and set up" {
        Ops => crate::features::ops::command,
        Explain => crate::features::explain::command,
        Lsp => crate::lsp::command,
        Completions => super::completions,
        Man => super::man,
    }
}

/// Checks PyTorch FX graph dumps and infers their types, without Python or a GPU
#[derive(Debug, clap::Parser)]
#[command(name = "fxi", version, after_help = EXIT_STATUS)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,

    #[command(flatten)]
    pub(super) common: Common,
}

/// A parser that knows only the command that `word` names. Building the flags of all takes longer than checking a small file.
pub(super) fn parser_of(word: &str) -> Option<clap::Command> {
    let only = Some(word)
        .filter(|word| <Command as clap::Subcommand>::has_subcommand(word))
        .and_then(subcommand)?;
    Some(<Common as clap::Args>::augment_args(clap::Command::new("fxi")).subcommand(only))
}

#[derive(Debug, clap::Args)]
pub(super) struct Common {
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    pub(super) color: Color,

    /// Leave out summaries and progress bars
    #[arg(short, long, global = true, display_order = 100)]
    pub(super) quiet: bool,
}
