//! `fxi infer`

use super::report;
use crate::command::batch::Batch;
use crate::command::flags::{Inputs, TextOrJson};
#[cfg(feature = "eval")]
use crate::command::rank_files::{self, RankFile};
use crate::command::{EXIT_STATUS, Exit, Sink};
#[cfg(feature = "eval")]
use crate::engines::equivalence::sharding::Placements;
#[cfg(feature = "eval")]
use crate::features::ranks::command::stating::{Stating, named};
#[cfg(feature = "eval")]
use crate::features::ranks::derived::Derived;
use crate::output::Format;

/// Print graphs with the inferred type of every node
#[derive(Debug, clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Print the ATen calls that calls of the Python API come to, in their place
    #[arg(long, conflicts_with = "format")]
    aten: bool,

    /// Take the graphs for those of all ranks, and show each node's placement
    #[cfg(feature = "eval")]
    #[arg(long, conflicts_with = "aten")]
    ranks: bool,

    /// How an input lies on the ranks: w=Shard(0) [default: as DTensor annotations say, or Replicate]
    #[cfg(feature = "eval")]
    #[arg(long, value_name = "NAME=PLACEMENT", value_parser = named::<Placements>, requires = "ranks")]
    placement: Vec<(String, Placements)>,

    /// Take placements, the mesh and the groups from a TOML file
    #[cfg(feature = "eval")]
    #[arg(long, value_name = "FILE", requires = "ranks")]
    placements: Option<std::path::PathBuf>,

    /// How to show the types
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[cfg(feature = "eval")]
impl Arguments {
    fn derived(&self) -> anyhow::Result<Derived> {
        let Inputs {
            paths, settings, ..
        } = &self.inputs;
        anyhow::ensure!(
            paths.iter().all(|path| path != "-"),
            "--ranks takes files, and not standard input"
        );
        let stating = Stating {
            placement: self.placement.clone(),
            placements: self.placements.clone(),
            ..Stating::default()
        };
        let (stated, files) = (stating.read()?, rank_files::discover(settings, paths)?);
        let derived = Derived::new(files.iter().filter_map(RankFile::read).collect(), &stated)?;
        // A file may be that of `equiv`, which has the placements of results too.
        if self.placements.is_none() {
            stated.refuse_unused()?;
        }
        Ok(derived)
    }
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let &Arguments {
        ref inputs,
        aten,
        format,
        ..
    } = arguments;
    #[cfg(feature = "eval")]
    let derived = arguments.ranks.then(|| arguments.derived()).transpose()?;
    #[cfg(feature = "eval")]
    let placed: report::Placed<'_> = &|path, place| derived.as_ref()?.of(path, place);
    #[cfg(not(feature = "eval"))]
    let placed: report::Placed<'_> = &|_, _| None;
    let with_paths = inputs.paths.len() > 1 || inputs.paths.iter().any(|path| path.is_dir());
    let findings_aside = format == TextOrJson::Text;
    let format: &dyn Format = if findings_aside {
        &report::Annotated {
            with_paths,
            aten,
            placed,
        }
    } else {
        &report::Json { placed }
    };
    Ok(Batch {
        sink,
        inputs,
        frame: format.frame(),
        findings_aside,
        findings_only: false,
    }
    .print(format)?)
}
