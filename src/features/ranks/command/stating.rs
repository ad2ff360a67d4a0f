//! What a user says of the ranks.

use std::cell::Cell;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use globset::GlobMatcher;
use serde::Deserialize;

use super::group;
use crate::base::wording::commas;
use crate::engines::distributed::groups::Groups;
use crate::engines::equivalence::sharding::{Mesh, Placements, Sharding};
use crate::engines::select::glob;
use crate::features::ranks::traced::Settled;
use crate::ir::OrderedMap;
use crate::source::Source;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Ranks")]
#[group(skip)]
pub(crate) struct Stating {
    /// How an input or output_N lies on the ranks: Replicate, Shard(0), Partial; NAME may have a * [default: as the shapes say]
    #[arg(long, value_name = "NAME=PLACEMENT", value_parser = named::<Placements>, requires = "ranks")]
    pub(crate) placement: Vec<(String, Placements)>,

    /// Take placements, and the other flags of this section, from a TOML file
    #[arg(long, value_name = "FILE", requires = "ranks")]
    pub(crate) placements: Option<PathBuf>,

    /// Say which input of a rank holds one of the single graph; several are micro-batches: x=x0,x1 [default: by name or place]
    #[arg(long, value_name = "NAME=INPUTS", value_parser = named::<String>, requires = "ranks")]
    pub(crate) pair: Vec<(String, String)>,

    /// The sizes of the device mesh: 2,4 [default: as the groups say]
    #[arg(long, value_name = "SIZES", value_delimiter = ',', requires = "ranks")]
    pub(crate) mesh: Vec<usize>,

    /// Say which ranks a group has, in order: tp=0,1 [default: those that name it]
    #[arg(long, value_name = "NAME=RANKS", value_parser = group, requires = "ranks")]
    pub(crate) group: Vec<(String, Vec<usize>)>,

    /// The number in a constant that the dumps do not print; NAME may have a *
    #[arg(long, value_name = "NAME=NUMBER", value_parser = named::<f64>, requires = "ranks")]
    pub(crate) constant: Vec<(String, f64)>,

    /// Compare only these results; 2=3 is the single graph's result 2 and the ranks' result 3
    #[arg(long, value_name = "PLACES", value_delimiter = ',', value_parser = places, requires = "ranks")]
    pub(crate) results: Vec<[usize; 2]>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    mesh: Vec<usize>,
    results: Vec<toml::Value>,
    placements: OrderedMap<String, String>,
    pairs: OrderedMap<String, String>,
    constants: OrderedMap<String, f64>,
    groups: OrderedMap<String, Vec<Vec<usize>>>,
}

/// Values by patterns of names. The last that matches holds.
struct Patterns<T>(Vec<(GlobMatcher, T, Cell<bool>)>);

/// The file and the flags together.
pub(crate) struct Stated {
    mesh: Option<Mesh>,
    pub(crate) groups: Groups,
    placements: Patterns<Placements>,
    pairs: Patterns<String>,
    constants: Patterns<f64>,
    results: Vec<[usize; 2]>,
}

pub(crate) fn named<T: std::str::FromStr<Err: std::fmt::Display>>(
    text: &str,
) -> anyhow::Result<(String, T)> {
    let (name, value) = text
        .split_once('=')
        .ok_or_else(|| anyhow!("write a name, `=` and the value"))?;
    Ok((
        name.trim().into(),
        value.trim().parse().map_err(|error| anyhow!("{error}"))?,
    ))
}

fn places(text: &str) -> anyhow::Result<[usize; 2]> {
    let (ours, theirs) = text.split_once('=').unwrap_or((text, text));
    let place = |text: &str| {
        text.trim()
            .trim_start_matches("output_")
            .parse()
            .map_err(|_| anyhow!("`{text}` is not the place of a result"))
    };
    Ok([place(ours)?, place(theirs)?])
}

impl<T: Clone> Patterns<T> {
    fn new(all: impl IntoIterator<Item = (String, T)>) -> anyhow::Result<Patterns<T>> {
        let pattern = |(name, value): (String, T)| Ok((glob(&name)?, value, Cell::new(false)));
        Ok(Patterns(
            all.into_iter()
                .map(pattern)
                .collect::<anyhow::Result<_>>()?,
        ))
    }

    fn get(&self, name: &str) -> Option<T> {
        let matching = self.0.iter().filter(|(pattern, ..)| pattern.is_match(name));
        let used = Vec::from_iter(matching.inspect(|(.., is_used)| is_used.set(true)));
        used.last().map(|(_, value, _)| value.clone())
    }

    fn unused(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .filter(|it| !it.2.get())
            .map(|it| format!("`{}`", it.0.glob()))
    }
}

impl Stating {
    pub(crate) fn read(&self) -> anyhow::Result<Stated> {
        let mut written = Written::default();
        let (mut placements, mut results) = (Vec::new(), self.results.clone());
        if let Some(path) = &self.placements {
            let source = Source::read_pasted(path)?;
            written = toml::from_str(source.text()).map_err(|error| {
                let at = source.position(error.span().map_or(0, |span| span.start));
                anyhow!(
                    "{}:{}:{}: {}",
                    path.display(),
                    at.line,
                    at.column,
                    error.message()
                )
            })?;
            for (name, text) in &written.placements {
                placements.push((
                    name.clone(),
                    text.parse()
                        .with_context(|| format!("{}: `{name}`", path.display()))?,
                ));
            }
            for result in written.results.iter().filter(|_| self.results.is_empty()) {
                results.push(
                    places(&result.as_str().map_or(result.to_string(), Into::into))
                        .with_context(|| path.display().to_string())?,
                );
            }
        }
        let mut groups = Groups::default();
        let filed = written
            .groups
            .into_iter()
            .filter(|(name, _)| self.group.iter().all(|own| own.0 != *name));
        let filed =
            filed.flat_map(|(name, all)| all.into_iter().map(move |ranks| (name.clone(), ranks)));
        for (name, ranks) in filed.chain(self.group.iter().cloned()) {
            ensure!(!ranks.is_empty(), "group '{name}' has no ranks");
            groups
                .add(&name, ranks)
                .map_err(|rank| anyhow!("group '{name}' lists rank {rank} twice"))?;
        }
        let sizes = if self.mesh.is_empty() {
            written.mesh
        } else {
            self.mesh.clone()
        };
        ensure!(
            sizes.len() <= crate::base::limits::MESH_DIMENSIONS,
            "a mesh has at most {} dimensions",
            crate::base::limits::MESH_DIMENSIONS
        );
        Ok(Stated {
            mesh: (!sizes.is_empty()).then_some(Mesh(sizes)),
            groups,
            placements: Patterns::new(
                placements.into_iter().chain(self.placement.iter().cloned()),
            )?,
            pairs: Patterns::new(written.pairs.into_iter().chain(self.pair.iter().cloned()))?,
            constants: Patterns::new(
                written
                    .constants
                    .into_iter()
                    .chain(self.constant.iter().cloned()),
            )?,
            results,
        })
    }
}

impl Stated {
    pub(crate) fn places(&self, name: &str) -> bool {
        self.placements.0.iter().any(|it| it.0.is_match(name))
    }

    pub(crate) fn chooses_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// A rank's inputs that hold one of the single graph, if the user or the dumps say.
    pub(crate) fn pair(&self, settled: &Settled, rank: usize, name: &str) -> Option<Vec<String>> {
        let names = self
            .pairs
            .get(name)
            .or_else(|| settled.pairs.get(rank)?.get(name).cloned())?;
        Some(names.split(',').map(|it| it.trim().into()).collect())
    }

    pub(crate) fn with<T>(&self, settled: &Settled, work: impl FnOnce(Sharding<'_>) -> T) -> T {
        work(Sharding {
            mesh: self.mesh.as_ref(),
            groups: &self.groups,
            placements: &|name| {
                self.placements
                    .get(name)
                    .or_else(|| settled.placements.get(name).cloned())
            },
            pairs: &|rank, name| self.pair(settled, rank, name),
            constants: &|name| self.constants.get(name),
            results: &self.results,
        })
    }

    /// A placement under a wrong name would otherwise give way to a guess in silence.
    pub(crate) fn refuse_unused(&self) -> anyhow::Result<()> {
        let unused = Vec::from_iter(self.placements.unused());
        if !unused.is_empty() {
            bail!(
                "there is a placement for {}, but no input or compared result is called that; results are output_0, output_1 and so on",
                commas(&unused)
            );
        }
        Ok(())
    }

    pub(crate) fn refuse_unpaired(&self) -> anyhow::Result<()> {
        match self.pairs.unused().next() {
            Some(name) => {
                bail!("there is a pair for {name}, but no input of the single graph is called that")
            }
            None => Ok(()),
        }
    }
}
