//! Chooses overloads by name.

use globset::{GlobBuilder, GlobSet};

use crate::base::wording::{clip, either};
use crate::config::Config;
use crate::ops::Operator;

/// Globs over overloads, each of which belongs to a numbered owner.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns {
    set: GlobSet,
    owners: Vec<usize>,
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
    let packet = overload.rsplit_once('.').map_or(overload, |(packet, _)| packet);
    [overload, packet, bare(overload), bare(packet)]
}

impl Patterns {
    pub(crate) fn new<'g>(globs: impl IntoIterator<Item = (usize, &'g str)>) -> Result<Patterns, String> {
        let (owners, globs): (Vec<usize>, Vec<&str>) = globs.into_iter().unzip();
        let glob = |text: &&str| {
            GlobBuilder::new(&plain(text))
                .empty_alternates(true)
                .build()
                .map_err(|error| format!("`{}` is not a glob: {}", clip(text, 60), error.kind()))
        };
        let set = GlobSet::new(globs.iter().map(glob).collect::<Result<Vec<_>, _>>()?);
        Ok(Patterns { set: set.map_err(|error| error.to_string())?, owners })
    }

    /// The owners of the globs that match, in order.
    pub(crate) fn matching(&self, overload: &str) -> Vec<usize> {
        let globs = spellings(overload).into_iter().flat_map(|spelling| self.set.matches(spelling));
        let mut owners: Vec<usize> = globs.map(|glob| self.owners[glob]).collect();
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}

/// Every overload that the dispatcher has, and those that `config` declares, by name.
pub(crate) fn overloads(config: &Config) -> Vec<&'static Operator> {
    let built_in = Operator::names("").filter_map(|name| config.operator(name));
    let mut all: Vec<_> =
        built_in.filter(|operator| !operator.has_tag("script_only")).chain(config.declared()).collect();
    all.sort_by_key(|operator| operator.name);
    all.dedup_by_key(|operator| operator.name);
    all
}

/// Those of `among` that match a glob, or all if there is none. Fails on a glob that matches nothing.
pub(crate) fn select<S: AsRef<str>>(
    globs: &[S],
    among: &[&'static Operator],
) -> Result<Vec<&'static Operator>, String> {
    let patterns = Patterns::new(globs.iter().map(AsRef::as_ref).enumerate())?;
    let mut used = vec![false; globs.len()];
    let mut matches = |operator: &&Operator| {
        let matching = patterns.matching(operator.name);
        matching.iter().for_each(|&glob| used[glob] = true);
        globs.is_empty() || !matching.is_empty()
    };
    let selected = among.iter().copied().filter(|operator| matches(operator)).collect();
    match used.iter().position(|used| !used).map(|glob| globs[glob].as_ref()) {
        Some(glob) => Err(format!("no operator matches `{}`{}", clip(glob, 100), suggestion(glob, among))),
        None => Ok(selected),
    }
}

fn suggestion(glob: &str, among: &[&'static Operator]) -> String {
    const SUGGESTIONS: usize = 3;
    let word: String = plain(glob).chars().filter(|c| !"*?".contains(*c)).take(100).collect();
    let is_open = glob.ends_with('*');
    let distance = |name: &str| {
        let start = name.get(..word.len()).filter(|_| is_open).unwrap_or(name);
        (strsim::osa_distance(&word, start), name.len())
    };
    let names = among.iter().flat_map(|operator| spellings(operator.name));
    let mut near: Vec<_> = names.map(|name| (distance(name), name)).collect();
    near.retain(|&((distance, _), _)| distance <= (word.len() / 4).clamp(1, 3) && distance < word.len());
    near.sort_unstable();
    near.dedup();
    match near.iter().take(SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect::<Vec<_>>() {
        names if names.is_empty() => ": `fxi ops` lists them".into(),
        names => format!(": did you mean {}?", either(names)),
    }
}
