//! Chooses overloads by name.

use std::io;

use globset::{GlobBuilder, GlobSet};

use crate::base::arrange::Arrange;
use crate::base::wording::{clip, either};
use crate::config::Config;
use crate::ops::Operator;

/// Globs over overloads, each of which belongs to a numbered owner.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns {
    set: GlobSet,
    owners: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GlobError {
    #[error("`{}` is not a glob: {}", clip(.glob, 60), .error.kind())]
    Malformed { glob: String, error: globset::Error },
    #[error(transparent)]
    TooLarge(globset::Error),
    #[error("no operator matches `{}`: {}", clip(.glob, 100), hint(.near))]
    NoMatch {
        glob: String,
        near: Vec<&'static str>,
    },
}

fn hint(near: &[&str]) -> String {
    match near {
        [] => "`fxi ops` lists them".into(),
        _ => format!(
            "did you mean {}?",
            either(near.iter().map(|name| format!("`{name}`")))
        ),
    }
}

impl From<GlobError> for io::Error {
    fn from(error: GlobError) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidInput, error)
    }
}

/// `aten::add` and `torch.ops.aten.add` are both `aten.add`.
pub(crate) fn plain(name: &str) -> String {
    name.trim_start_matches("torch.ops.").replace("::", ".")
}

/// What an overload answers to: `aten.add.Tensor`, `aten.add`, `add.Tensor` and `add`.
fn spellings(overload: &str) -> [&str; 4] {
    fn bare(name: &str) -> &str {
        name.split_once('.').map_or(name, |(_, rest)| rest)
    }
    let packet = overload
        .rsplit_once('.')
        .map_or(overload, |(packet, _)| packet);
    [overload, packet, bare(overload), bare(packet)]
}

impl Patterns {
    pub(crate) fn new<'g>(
        globs: impl IntoIterator<Item = (usize, &'g str)>,
    ) -> Result<Patterns, GlobError> {
        let (owners, globs): (Vec<usize>, Vec<&str>) = globs.into_iter().unzip();
        let glob = |text: &&str| {
            GlobBuilder::new(&plain(text))
                .empty_alternates(true)
                .build()
                .map_err(|error| GlobError::Malformed {
                    glob: text.to_string(),
                    error,
                })
        };
        let set = GlobSet::new(globs.iter().map(glob).collect::<Result<Vec<_>, _>>()?);
        Ok(Patterns {
            set: set.map_err(GlobError::TooLarge)?,
            owners,
        })
    }

    /// The owners of the globs that match, in order.
    pub(crate) fn matching(&self, overload: &str) -> Vec<usize> {
        let globs = spellings(overload)
            .into_iter()
            .flat_map(|spelling| self.set.matches(spelling));
        let mut owners: Vec<usize> = globs.map(|glob| self.owners[glob]).collect();
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}

/// Every overload that the dispatcher has, and those that `config` declares, by name.
pub(crate) fn overloads(config: &Config) -> Vec<&'static Operator> {
    let built_in = Operator::names("").filter_map(|name| config.operator(name));
    let mut all: Vec<_> = built_in
        .filter(|operator| !operator.has_tag("script_only"))
        .chain(config.declared())
        .collect();
    all.arrange_by(|operator| operator.name);
    all.dedup_by_key(|operator| operator.name);
    all
}

/// Those of `among` that match a glob, or all if there is none. Fails on a glob that matches nothing.
pub(crate) fn select<S: AsRef<str>>(
    globs: &[S],
    among: &[&'static Operator],
) -> Result<Vec<&'static Operator>, GlobError> {
    let patterns = Patterns::new(globs.iter().map(AsRef::as_ref).enumerate())?;
    let mut used = vec![false; globs.len()];
    let mut matches = |operator: &&Operator| {
        let matching = patterns.matching(operator.name);
        matching.iter().for_each(|&glob| used[glob] = true);
        globs.is_empty() || !matching.is_empty()
    };
    let selected = among
        .iter()
        .copied()
        .filter(|operator| matches(operator))
        .collect();
    match used
        .iter()
        .position(|used| !used)
        .map(|glob| globs[glob].as_ref())
    {
        Some(glob) => Err(GlobError::NoMatch {
            glob: glob.into(),
            near: near_names(glob, among),
        }),
        None => Ok(selected),
    }
}

fn near_names(glob: &str, among: &[&'static Operator]) -> Vec<&'static str> {
    const SUGGESTIONS: usize = 3;
    let word: String = plain(glob)
        .chars()
        .filter(|c| !"*?".contains(*c))
        .take(100)
        .collect();
    let is_open = glob.ends_with('*');
    let distance = |name: &str| {
        let start = name.get(..word.len()).filter(|_| is_open).unwrap_or(name);
        (strsim::osa_distance(&word, start), name.len())
    };
    let names = among.iter().flat_map(|operator| spellings(operator.name));
    let mut near: Vec<_> = names.map(|name| (distance(name), name)).collect();
    near.retain(|&((distance, _), _)| {
        distance <= (word.len() / 4).clamp(1, 3) && distance < word.len()
    });
    near.sort_unstable();
    near.dedup();
    near.into_iter()
        .take(SUGGESTIONS)
        .map(|(_, name)| name)
        .collect()
}
