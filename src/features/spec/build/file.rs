//! A file of builders and skips. The built-in ones are in the same format as a user's.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::objection::Objection;
use super::syntax::{Arguments, SyntaxError};
use super::{Platform, Skip, SkipCategory};
use crate::base::arrange::Arrange;
use crate::features::spec::enum_names::ByName;
use crate::features::spec::select::{GlobError, Patterns, plain};

const VERSION: i64 = 1;

type Platforms = Vec<ByName<Platform>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<Spanned<i64>>,
    #[serde(default)]
    cases: BTreeMap<Spanned<String>, Builders>,
    #[serde(default)]
    skips: Vec<WrittenSkip>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a builder is a string of arguments, or a list of such strings"
)]
enum Builders {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSkip {
    overloads: Spanned<String>,
    category: ByName<SkipCategory>,
    reason: String,
    on: Option<Platforms>,
}

/// The globs before an entry, and where they stand in the file.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) globs: Vec<String>,
    pub(super) offset: usize,
}

impl Key {
    fn new(text: &Spanned<String>) -> Key {
        Key {
            globs: text.get_ref().split_whitespace().map(plain).collect(),
            offset: text.span().start,
        }
    }

    /// Whether one of the globs is this very overload.
    pub(super) fn names(&self, overload: &str) -> bool {
        self.globs
            .iter()
            .any(|glob| glob == overload || Some(&**glob) == overload.strip_prefix("aten."))
    }
}

#[derive(Clone, Debug)]
pub(super) struct File {
    /// In the order of the file.
    pub(super) builders: Vec<(Key, Vec<Arguments>)>,
    pub(super) skips: Vec<(Key, Skip, Option<Platforms>)>,
    builder_patterns: Patterns,
    skip_patterns: Patterns,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Mistake {
    #[error("{}", .0.message())]
    Toml(Box<toml::de::Error>),
    #[error("fxi reads version {VERSION}, not {0}")]
    Version(i64),
    #[error("the builder of `{key}`: {error}")]
    Syntax { key: String, error: SyntaxError },
    #[error("the builder of `{0}`: the list is empty")]
    NoBuilder(String),
    #[error("no operator is named")]
    NoOperator,
    #[error(transparent)]
    Glob(#[from] GlobError),
    #[error(transparent)]
    Builder(#[from] Objection),
}

/// A mistake, and its offset in the file.
pub(super) type Problem = (usize, Mistake);

impl File {
    pub(super) fn parse(text: &str) -> Result<File, Problem> {
        let written: Written = toml::from_str(text).map_err(|error| {
            (
                error.span().map_or(0, |span| span.start),
                Mistake::Toml(error.into()),
            )
        })?;
        if let Some(version) = written
            .version
            .filter(|version| *version.get_ref() != VERSION)
        {
            return Err((version.span().start, Mistake::Version(*version.get_ref())));
        }
        let mut builders = Vec::new();
        for (key, texts) in written.cases {
            let texts = match texts {
                Builders::One(text) => vec![text],
                Builders::Several(texts) => texts,
            };
            if texts.is_empty() {
                return Err((key.span().start, Mistake::NoBuilder(key.into_inner())));
            }
            let parsed = texts
                .iter()
                .map(|text| Arguments::parse(text))
                .collect::<Result<Vec<_>, _>>();
            let invalid = |error| {
                (
                    key.span().start,
                    Mistake::Syntax {
                        key: key.get_ref().clone(),
                        error,
                    },
                )
            };
            builders.push((Key::new(&key), parsed.map_err(invalid)?));
        }
        builders.arrange_by(|(key, _)| key.offset);
        let skip = |skip: WrittenSkip| {
            (
                Key::new(&skip.overloads),
                Skip::new(skip.category.0, skip.reason),
                skip.on,
            )
        };
        let skips: Vec<_> = written.skips.into_iter().map(skip).collect();
        Ok(File {
            builder_patterns: patterns(builders.iter().map(|entry| &entry.0).collect())?,
            skip_patterns: patterns(skips.iter().map(|entry| &entry.0).collect())?,
            builders,
            skips,
        })
    }

    pub(super) fn builders_of(
        &self,
        overload: &str,
    ) -> impl Iterator<Item = &(Key, Vec<Arguments>)> {
        self.builder_patterns
            .matching(overload)
            .into_iter()
            .map(|index| &self.builders[index])
    }

    pub(super) fn skip(&self, overload: &str, platform: Platform) -> Option<Skip> {
        let mut matching = self
            .skip_patterns
            .matching(overload)
            .into_iter()
            .map(|index| &self.skips[index]);
        let (_, skip, _) = matching
            .find(|(_, _, on)| on.as_ref().is_none_or(|on| on.contains(&ByName(platform))))?;
        let place = if skip.category == SkipCategory::KnownCrash {
            format!("on {platform}, ")
        } else {
            String::new()
        };
        Some(Skip::new(skip.category, place + &skip.reason))
    }
}

fn patterns(keys: Vec<&Key>) -> Result<Patterns, Problem> {
    fn owned((index, key): (usize, &Key)) -> impl Iterator<Item = (usize, &str)> {
        key.globs.iter().map(move |glob| (index, &**glob))
    }
    Patterns::new(keys.iter().copied().enumerate().flat_map(owned)).map_err(|problem| {
        let culprit = keys
            .iter()
            .find(|key| Patterns::new(owned((0, key))).is_err());
        (culprit.map_or(0, |key| key.offset), problem.into())
    })
}
